"""The operator as a process on loopback."""

import json
import os
import sys
from contextlib import ExitStack, contextmanager

import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import free_port, running
from tests.support.waiting import eventually


class Operator:
    module = "headrace.operator"
    wrapper = ()  # a command that runs it, such as `env`

    def __init__(self, folder, route, token, store=None, **settings):
        """`route` is a proxy, or the control plane itself."""
        folder.mkdir(exist_ok=True)
        self.log, self.port, self.process = folder / "operator.log", free_port(), None
        self.store = store or f"sqlite:///{folder / 'store.db'}"
        self.url, self.authority = f"http://127.0.0.1:{self.port}", True
        self.settings = {
            "run": {"defaults": {"retryBackoff": "0.2s"}},
            "allowedHosts": ["127.0.0.1"],
            **settings,
        }
        self.kubeconfig, self._running = folder / "kubeconfig", ExitStack()
        config = {
            "current-context": "it",
            "clusters": [{"name": "it", "cluster": route.cluster}],
            "users": [{"name": "it", "user": {"token": token}}],
            "contexts": [
                {"name": "it", "context": {"cluster": "it", "user": "it", "namespace": "headrace-system"}}
            ],
        }
        self.kubeconfig.write_text(json.dumps(config))

    def launch(self, store=None, **changes):
        settings = {"address": "127.0.0.1"} | self.settings | changes | {"port": self.port}
        env = {
            "KUBECONFIG": str(self.kubeconfig),
            "HEADRACE_SETTINGS": json.dumps(settings),
            "HEADRACE_STORE": store or self.store,
            "HEADRACE_RUNNER_IMAGE": "runner:1",
            "HEADRACE_SPARK_IMAGE": "spark:1",
        }
        argv = [*self.wrapper, sys.executable, "-m", self.module]
        self.process = self._running.enter_context(running(argv, self.log, env=os.environ | env))

    def start(self, store=None, **changes):
        self.launch(store, **changes)
        eventually(self.is_ready, 60, self.log.read_text)
        return self

    def is_ready(self):
        try:
            return requests.get(f"{self.url}/readyz", verify=self.authority).ok
        except requests.ConnectionError:  # it is starting, or ending
            return False

    def metric(self, name, **labels):
        """The sum of its samples that have these labels."""
        text = requests.get(f"{self.url}/metrics", verify=self.authority).text
        samples = (it for family in text_string_to_metric_families(text) for it in family.samples)
        return sum(it.value for it in samples if it.name == name and labels.items() <= it.labels.items())

    def kill(self):
        self._running.close()

    @contextmanager
    def down(self):
        self.kill()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def configured(self, **changes):
        with self.down():
            self.start(**changes)
            try:
                yield
            finally:
                self.kill()
