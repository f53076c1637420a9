import json

import pytest
import yaml

FORMS = [
    ["task"],
    ["task", "--schedule", "CRON_TZ=Europe/Berlin */5 * * * *"],
    ["task", "--program=spark"],
    ["task", "--program=notebook"],
    ["invocation"],
    ["pipeline"],
    ["pipeline", "--protocol=no", "--source", 'gs://lake/a "b": #é %{name}/'],
    ["protocol"],
]


@pytest.mark.parametrize("form", FORMS, ids=" ".join)
@pytest.mark.parametrize("name", ["daily", "2030", "yes", "a" * 63])
def test_a_scaffold_is_valid_and_has_its_name_and_namespace(headrace, form, name):
    text = headrace("init", *form, name, "-n", "null").stdout
    assert f"/{name}: valid" in headrace("validate", "-", stdin=text).stdout
    documents = list(yaml.safe_load_all(text))
    assert {it["metadata"]["namespace"] for it in documents} == {"null"}
    as_json = json.loads(headrace("init", *form, name, "-n", "null", "-ojson").stdout)
    assert as_json.get("items", [as_json]) == documents


def test_a_source_stays_as_it_was_given(headrace):
    made = yaml.safe_load(headrace("init", *FORMS[6]).stdout)
    assert made["spec"]["sources"][0]["uri"] == FORMS[6][-1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["task", "My Task"], "lower-case"),
        (["task", "a" * 64], "up to 63"),
        (["task", "--schedule=daily"], "--schedule"),
        (["task", "-n", "a}"], "--namespace"),
        (["pipeline", "--source=/data"], "s3://"),
    ],
)
def test_bad_input_prints_no_manifest(headrace, arguments, words):
    result = headrace("init", *arguments, expect=2)
    assert words in result.stderr
    assert result.stdout == ""
