"""Credentials that the API server stops accepting, while the operator or a command is at work."""

import json
from dataclasses import replace

import pytest

from tests.support.commands import Command
from tests.support.exec_plugin import Plugin
from tests.support.manifests import invocation, task
from tests.support.operator import Operator
from tests.support.waiting import eventually


class Rotating:
    """An account's tokens, given out by an exec plugin. Each is good until the next is made."""

    def __init__(self, api, account, folder):
        self._api, self._account, self._secret, self.plugin = api, account, None, Plugin(folder)
        self.rotate()

    def rotate(self):
        old, self._secret = (
            self._secret,
            self._api.create({"kind": "Secret", "metadata": {"generateName": "t-"}}),
        )
        bound = {"apiVersion": "v1", "kind": "Secret", "name": self._secret["metadata"]["name"]}
        self.plugin.gives(token=self._api.token(self._account, boundObjectRef=bound))
        if old:
            self._api.delete("secrets", old["metadata"]["name"])

    def write_into(self, kubeconfig, source):
        config = json.loads(source.read_text())
        config["users"][0]["user"] = self.plugin.user
        kubeconfig.write_text(json.dumps(config))


@pytest.mark.slow
def test_a_watch_that_is_answered_with_401_is_opened_again(api, kubelet, operator, proxy):
    with operator.configured(watchSilenceSeconds=1):
        fault = proxy.fail("GET", "^/apis/headrace.dev/v1/workflowinvocations$", 401, times=3)
        eventually(lambda: len(fault.hits) == 3, describe=lambda: operator.log.read_text()[-3000:])
        api.create(invocation())
        kubelet.end(kubelet.next_pod())
        assert api.ended()["state"] == "SUCCEEDED"


@pytest.mark.slow
def test_the_operator_goes_on_with_a_new_token(api, admin, kubelet, operator, control_plane, tmp_path):
    tokens = Rotating(admin.in_namespace("headrace-system"), "headrace", tmp_path)
    own = Operator(tmp_path, control_plane, "unused", watchSilenceSeconds=1)
    tokens.write_into(own.kubeconfig, own.kubeconfig)
    with operator.down():
        try:
            own.start()
            runs = tokens.plugin.runs
            tokens.rotate()
            eventually(lambda: tokens.plugin.runs > runs, describe=own.log.read_text)
            api.create(invocation())
            kubelet.end(kubelet.next_pod())
            assert api.ended()["state"] == "SUCCEEDED"
        finally:
            own.kill()
    assert "Traceback" not in own.log.read_text()


@pytest.mark.slow
def test_waiting_for_a_run_outlasts_the_plugins_token(api, kubelet, control_plane, tmp_path):
    api.kubectl("create", "serviceaccount", "person")
    subject = f"--serviceaccount={api.namespace}:person"
    api.kubectl("create", "rolebinding", "person", "--clusterrole=headrace-editor", subject)
    tokens = Rotating(api, "person", tmp_path)
    tokens.write_into(kubeconfig := tmp_path / "kubeconfig", control_plane.kubeconfig)
    api.create(task(trigger={"type": "RECURRING", "schedule": "0 0 1 1 *"}))
    with Command(replace(api, flags=(f"--kubeconfig={kubeconfig}",)), "run", "job", "--wait") as command:
        pod = kubelet.next_pod()
        tokens.rotate()
        eventually(lambda: tokens.plugin.runs > 1 or command.process.poll())
        kubelet.end(pod)
        command.exits(0)
