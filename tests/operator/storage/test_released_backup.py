"""A backup file that the first release wrote."""

import re

from headrace.api.meta import INVOCATION_LABEL
from tests.operator.folder import Folder
from tests.operator.kubelet import Kubelet
from tests.support import released
from tests.support.waiting import dig

RUNS, KINDS = "workflowinvocations", ("laketasks", "pipelines", "workflowinvocations")


def test_a_backup_of_the_first_release_is_restored_whole_and_its_run_goes_on(admin, operator, s3):
    api = admin.new_namespace("released")
    api.headrace("init", "namespace")
    Folder(api, s3, operator)
    api.create({"kind": "Secret", "metadata": {"name": "headrace-sql"}, "stringData": {"engine": "ducklake"}})
    api.headrace("restore", released.RELEASED / "backup.jsonl")
    kubelet = Kubelet(api)
    for action in ("shop.under_way", "shop.load"):
        kubelet.end(kubelet.pod_of(action))
    status = api.ended("mid-run")
    assert (status["counts"], dig(status, "actions.0.output")) == ({"succeeded": 3}, {"output": {"rows": 3}})
    for old in released.objects():
        new = api.until(f"{old['kind'].lower()}s", old["metadata"]["name"], "status.observedGeneration", 1)
        assert new["spec"] == old["spec"]
        if dig(old, "status.archived"):
            assert new["status"]["actions"] == old["status"]["actions"]
    owners, runs = [it["metadata"]["labels"][INVOCATION_LABEL] for it in api.list("jobs")], api.names(RUNS)
    # The yearly task may catch up on a slot that has come since the backup was made.
    later = [it for it in runs if re.match(r"yearly-(?!2026)\d{4}0101-0000-", it)]
    assert len(runs) - len(later) == 5 and len(later) <= 1
    assert [it for it in owners if it not in later] == ["mid-run"] * 2
    for plural in KINDS:
        api.delete(plural, "")
