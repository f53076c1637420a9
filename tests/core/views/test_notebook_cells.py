import json

import pytest

from headrace.core.views.notebook_cells import cells_of


def stream(name, text):
    return {"output_type": "stream", "name": name, "text": text}


def shown(data):
    return {"output_type": "display_data", "data": data}


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        (
            [
                stream("stderr", "\r 0%"),
                stream("stderr", "\r100%\n"),
                stream("stdout", "done"),
                stream("stderr", "\n"),
            ],
            [{"type": "text", "content": "100%\n"}, {"type": "text", "content": "done"}],
        ),
        (
            [shown({"application/json": {"id": 2**63}, "text/plain": "<JSON object>"})],
            [{"type": "text", "content": '{\n  "id": 9223372036854775808\n}'}],
        ),
        ([shown({"text/latex": "$x$", "text/plain": "<Math object>"})], [{"type": "text", "content": "$x$"}]),
        ([shown({"text/html": "<SCRIPT>"})], [{"type": "html", "content": "<SCRIPT>", "hasScripts": True}]),
    ],
    ids=["a progress bar", "JSON", "a formula", "a chart that needs scripts"],
)
def test_an_output_is_shown_as_its_author_would_see_it_or_says_why_not(outputs, expected):
    (cell,) = cells_of(json.dumps({"cells": [{"cell_type": "code", "outputs": outputs}]}).encode())
    assert cell["outputs"] == expected
