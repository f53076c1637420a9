"""Credentials and command lines of etcd, the API server and the controller manager."""

import json
import secrets
from dataclasses import dataclass
from pathlib import Path

from headrace.dev.shell import run
from headrace.dev.tools import tool

NODE_IP = "10.223.0.1"
POD_NETWORK = "10.224.0.0/16"
SERVICE_NETWORK = "10.225.0.0/16"
_API_SERVICE_IP = "10.225.0.1"
CONTEXT = "headrace-dev"


@dataclass(frozen=True)
class ControlPlane:
    """One key pair serves as the authority, the serving certificate and the token signer."""

    folder: Path
    api_port: int
    etcd_ports: tuple[int, int] = (2379, 2380)
    address: str = "0.0.0.0"

    @property
    def certificate(self) -> Path:
        return self.folder / "cluster.crt"

    @property
    def key(self) -> Path:
        return self.folder / "cluster.key"

    @property
    def kubeconfig(self) -> Path:
        return self.folder / "kubeconfig.direct"

    @property
    def token(self) -> str:
        return (self.folder / "tokens.csv").read_text().partition(",")[0]

    def create_credentials(self) -> None:
        run(
            *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "365"),
            *("-subj", "/CN=headrace-dev", "-keyout", self.key, "-out", self.certificate),
            *("-addext", "keyUsage=digitalSignature,keyEncipherment,keyCertSign"),
            "-addext",
            f"subjectAltName=IP:127.0.0.1,IP:{NODE_IP},IP:{_API_SERVICE_IP},DNS:kubernetes.default.svc",
        )
        (self.folder / "tokens.csv").write_text(f"{secrets.token_hex(24)},admin,admin,system:masters\n")
        self.write_kubeconfig(self.kubeconfig, self.api_port)

    def write_kubeconfig(self, path: Path, port: int, token: str | None = None) -> None:
        cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(self.certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": CONTEXT,
            "clusters": [{"name": CONTEXT, "cluster": cluster}],
            "users": [{"name": CONTEXT, "user": {"token": token or self.token}}],
            "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": CONTEXT}}],
        }
        path.touch(mode=0o600)
        path.write_text(json.dumps(config))

    def etcd(self) -> list[str]:
        clients, peers = (f"http://127.0.0.1:{port}" for port in self.etcd_ports)
        return [
            str(tool("etcd")),
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={clients}",
            f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}",
            "--unsafe-no-fsync",  # the cluster does not outlive its host's uptime
        ]

    def api_server(self) -> list[str]:
        return [
            str(tool("kube-apiserver")),
            f"--etcd-servers=http://127.0.0.1:{self.etcd_ports[0]}",
            # Streaming lists need a newer etcd, and Spark's pod watch never recovers from their error.
            "--feature-gates=WatchList=false",
            f"--bind-address={self.address}",
            f"--secure-port={self.api_port}",
            f"--advertise-address={NODE_IP}",
            f"--service-cluster-ip-range={SERVICE_NETWORK}",
            f"--tls-cert-file={self.certificate}",
            f"--tls-private-key-file={self.key}",
            f"--token-auth-file={self.folder / 'tokens.csv'}",
            f"--client-ca-file={self.certificate}",
            "--authorization-mode=RBAC",
            "--allow-privileged",  # as real clusters do, so that the chart's policy is what refuses
            f"--service-account-key-file={self.key}",
            f"--service-account-signing-key-file={self.key}",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--kubelet-client-certificate={self.certificate}",
            f"--kubelet-client-key={self.key}",
            "--kubelet-preferred-address-types=InternalIP",
        ]

    def controller_manager(self) -> list[str]:
        return [
            *self.client_of_api("kube-controller-manager"),
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
            f"--service-account-private-key-file={self.key}",
            f"--cluster-signing-cert-file={self.certificate}",
            f"--cluster-signing-key-file={self.key}",
            f"--root-ca-file={self.certificate}",
            f"--flex-volume-plugin-dir={self.folder / 'flex'}",
        ]

    def client_of_api(self, program: str) -> list[str]:
        return [str(tool(program)), f"--kubeconfig={self.kubeconfig}"]
