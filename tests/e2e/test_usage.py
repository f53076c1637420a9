"""Real pods report their own usage, and not their node's."""

import pytest

from tests.support.burning import assert_used, burn, burning_script
from tests.support.manifests import action, config_map, invocation, python


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["JOB", "WORKERS"])
def test_a_pod_reports_what_its_program_allocated_and_burnt(api, mode):
    api.create(config_map("code", {"main.py": burning_script(80, 1)}))
    actions = [
        action("large", container=python(burn(200, 2)) | {"measureUsage": True}, memory="1Gi"),
        action("small", script={"uri": "configmap://code/main.py"}, memory="1Gi", dependsOn=["large"]),
    ]
    api.create(invocation(*actions, execution={"mode": mode}))
    status = api.ended(seconds=180)
    assert status["state"] == "SUCCEEDED"
    large, small = (it["usage"] for it in status["actions"])
    assert_used(large, 200, 2, start_seconds=1.5)
    assert_used(small, 80, 1, start_seconds=1.5)
    for usage in (large, small):
        assert (usage["measure"], usage["requestedMemoryBytes"]) == ("FULL", 2**30)
        assert usage.get("containerPeakBytes", 0) < 2**29
    assert "would do" in api.headrace("list", "--usage").stdout
