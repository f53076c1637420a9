"""A reprocess queues what its preview showed, and does so once."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.support.manifests import pipeline, step
from tests.support.waiting import eventually
from tests.support.web import serving

INSTANT = [step(**{"if": False})]


@pytest.fixture
def ask(api, operator):
    url = f"{operator.url}/v1/namespaces/{api.namespace}/pipelines/plates:reprocess"
    headers = {"Authorization": api.holding("headrace-file-sender").authorization}
    return lambda **body: requests.post(url, json={"files": "all"} | body, headers=headers)


def test_the_route_queues_only_previewed_versions_and_answers_a_repeat_alike(folder, ask):
    def names(reply):
        return sorted(it["uri"].removeprefix(folder.uri) for it in reply.json()["files"])

    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    for name in ("kept", "replaced", "deleted"):
        folder.put(name)
    folder.counts(succeeded=3)
    shown = ask(dryRun=True).json()["files"]
    folder.delete("deleted")
    for name in ("replaced", "new"):
        folder.put(name, b"later")
    folder.counts(succeeded=5)
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(lambda _: names(ask(only=shown)), range(3))) == [["kept"]] * 3
    eventually(lambda: ask(dryRun=True, key="*/kept").json()["files"])  # its new run has ended
    assert names(ask(only=shown)) == ["kept"]
    assert names(ask(only=[])) == []
    assert {it["round"] for it in ask(dryRun=True, key="*/kept").json()["files"]} == {1}
    for bad in (
        shown * 67,
        [{"uri": "s3://a/b"}],
        [shown[0] | {"version": "\0"}],
        [shown[0] | {"uri": "\ud800"}],
    ):
        assert ask(only=bad).status_code == 400


@pytest.mark.slow
def test_the_command_confirms_a_dry_run_or_shows_a_new_one(api, folder):
    def reprocess(*options, expect=0):
        return api.headrace("reprocess", "plates", "--all", *options, expect=expect)

    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    folder.put("a")
    folder.counts(succeeded=1)
    first = json.loads(reprocess("--dry-run", "-o", "json").stdout)["previewId"]
    folder.put("b")
    folder.counts(succeeded=2)
    refused = reprocess("--confirm", first, expect=1)
    assert refused.stdout.split() == [folder.uri + it for it in "ab"]
    assert "Nothing was queued" in refused.stderr
    assert folder.started() == ["a", "b"]
    second = refused.stderr.split()[-1]
    assert "Queued 2" in reprocess("--confirm", second).stderr
    folder.counts(succeeded=2)
    reprocess("--confirm", second, expect=1)
    assert Counter(folder.started()) == {"a": 2, "b": 2}


@pytest.mark.slow
def test_the_command_queues_once_when_a_reply_is_lost(api, folder, operator, monkeypatch):
    lost = []

    def relay(request):
        headers = {"Authorization": request.headers["Authorization"]}
        reply = requests.post(operator.url + request.path, data=request.body, headers=headers)
        if lost or json.loads(request.body).get("dryRun"):
            return reply.status_code, {}, reply.content
        lost.append(api.until("workflowinvocations", "", "items.1.status.state", "SUCCEEDED"))
        return 504, {}, ""

    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    folder.put("a")
    folder.counts(succeeded=1)
    with serving(relay) as url:
        monkeypatch.setenv("HEADRACE_URL", url)
        assert "Queued 1" in api.headrace("reprocess", "plates", "--all").stderr
    folder.counts(succeeded=1)
    assert (len(lost), folder.started()) == (1, ["a", "a"])
