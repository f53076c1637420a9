"""etcd, an API server and a controller manager on loopback, with the chart installed. There is no node."""

from contextlib import ExitStack, contextmanager

from headrace.dev.control_plane import ControlPlane
from headrace.dev.shell import succeeds
from headrace.dev.stack import CHART
from tests.support.api import connect
from tests.support.processes import free_port, running
from tests.support.waiting import eventually

# With PostgreSQL, the chart gives the operator the right to its Lease.
CHART_VALUES = ("--set=store.postgresqlSecret=unused",)
LEASE = {"namespace": "headrace-system", "name": "headrace"}


class Plane:
    def __init__(self, folder, flags):
        self._folder, self._flags, self.api_server = folder, flags, ExitStack()
        self.parts = ControlPlane(folder, free_port(), (free_port(), free_port()), "127.0.0.1")
        self.parts.create_credentials()
        self.kubeconfig, self.certificate = self.parts.kubeconfig, self.parts.certificate
        self.host = f"https://127.0.0.1:{self.parts.api_port}"
        self.cluster = {"server": self.host, "certificate-authority": str(self.certificate)}

    def restart_api_server(self, *more_flags):
        self.api_server.close()
        argv = [*self.parts.api_server(), *self._flags, *more_flags]
        self.api_server.enter_context(running(argv, self._folder / "api-server.log"))
        eventually(lambda: succeeds(*self.parts.client_of_api("kubectl"), "get", "--raw=/readyz"), 120)


@contextmanager
def control_plane_in(folder, *api_server_flags, controllers="*"):
    plane = Plane(folder, api_server_flags)
    # Left on, these two would remove the pods of a node that never reports.
    chosen = f"--controllers={controllers},-node-lifecycle-controller,-pod-garbage-collector-controller"
    with running(plane.parts.etcd(), folder / "etcd.log"), plane.api_server:
        plane.restart_api_server()
        connect(plane.kubeconfig).new_namespace("headrace-system").helm(
            "install", "headrace", CHART, *CHART_VALUES
        )
        with running([*plane.parts.controller_manager(), chosen], folder / "manager.log"):
            yield plane


def operator_token(admin):
    return admin.kubectl(
        "create", "token", "headrace", "-n", "headrace-system", "--duration=4h"
    ).stdout.strip()
