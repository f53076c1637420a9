"""Configuration files and command lines of the embedded node."""

import json
import sys

from headrace.dev.control_plane import NODE_IP, POD_NETWORK, ControlPlane
from headrace.dev.layout import API, RELAYS, STATE
from headrace.dev.tools import tool

PAUSE_IMAGE = "localhost/headrace/pause:1"
CONTAINERD_SOCKET = STATE / "containerd.sock"
CONTROL_PLANE = ControlPlane(STATE, API.node_port)

_CONTAINERD = f"""
version = 2
root = {json.dumps(str(STATE / "containerd"))}
state = "/run/containerd"
grpc.address = {json.dumps(str(CONTAINERD_SOCKET))}

[plugins."io.containerd.internal.v1.opt"]
path = "/run/containerd-opt"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{PAUSE_IMAGE}"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
cni.bin_dir = "/usr/lib/cni"
cni.conf_dir = {json.dumps(str(STATE / "cni"))}

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options.BinaryName = {json.dumps(str(STATE / "runc"))}
"""

_POD_NETWORK = {
    "cniVersion": "1.0.0",
    "name": "headrace",
    "plugins": [
        {
            "type": "bridge",
            "bridge": "pods",
            "isDefaultGateway": True,
            "hairpinMode": True,
            "ipam": {"type": "host-local", "subnet": POD_NETWORK, "dataDir": "/run/pod-addresses"},
        }
    ],
}

_KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "containerRuntimeEndpoint": f"unix://{CONTAINERD_SOCKET}",
    "authentication": {
        "x509": {"clientCAFile": str(CONTROL_PLANE.certificate)},
        "webhook": {"enabled": False},
    },
    "authorization": {"mode": "AlwaysAllow"},
    "clusterDNS": [NODE_IP],
    "clusterDomain": "cluster.local",
    "resolvConf": "",
    "maxPods": 250,
    "volumePluginDir": str(STATE / "flex"),
    # The host's cgroups are read-only here, and the kubelet's rlimit changes may be refused.
    "cgroupDriver": "cgroupfs",
    "cgroupsPerQOS": False,
    "enforceNodeAllocatable": [],
    "failCgroupV1": False,
    "failSwapOn": False,
    "featureGates": {"KubeletInUserNamespace": True},
    # There is no registry to pull a collected image from.
    "imageGCHighThresholdPercent": 100,
    "evictionHard": {"memory.available": "100Mi"},
}

_COREDNS = f"""
.:53 {{
  bind {NODE_IP}
  kubernetes cluster.local in-addr.arpa {{
    kubeconfig "{CONTROL_PLANE.kubeconfig}" headrace-dev
    pods insecure
  }}
}}
"""


def write() -> None:
    """Write the node's files, and with them the command lines that its first process runs."""
    (STATE / "cni").mkdir()
    (STATE / "log").mkdir()
    CONTROL_PLANE.create_credentials()
    (STATE / "containerd.toml").write_text(_CONTAINERD)
    (STATE / "cni/pods.conflist").write_text(json.dumps(_POD_NETWORK))
    (STATE / "kubelet.json").write_text(json.dumps(_KUBELET))
    (STATE / "Corefile").write_text(_COREDNS)
    # In rootless mode runc accepts a cgroup tree that it cannot write.
    (STATE / "runc").write_text('#!/bin/sh\nexec runc --rootless=true "$@"\n')
    (STATE / "runc").chmod(0o755)
    (STATE / "programs.json").write_text(json.dumps(_programs()))


def _programs() -> dict[str, dict[str, list[str]]]:
    client = CONTROL_PLANE.client_of_api
    return {
        "host": {
            f"{relay.name}-relay": [
                "socat",
                f"TCP-LISTEN:{relay.host_port},bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=128",
                f"UNIX-CONNECT:{relay.name}.sock",
            ]
            for relay in RELAYS
        },
        "first": {
            "etcd": CONTROL_PLANE.etcd(),
            "api-server": CONTROL_PLANE.api_server(),
            "containerd": ["containerd", "--config=containerd.toml"],
            **{
                f"{relay.name}-socket": [
                    "socat",
                    f"UNIX-LISTEN:{relay.name}.sock,fork,unlink-early,backlog=128",
                    f"TCP:{NODE_IP}:{relay.node_port},nodelay",
                ]
                for relay in RELAYS
            },
        },
        "probe": {"api-server": [*client("kubectl"), "get", "--raw=/readyz"]},
        "then": {
            "controller-manager": CONTROL_PLANE.controller_manager(),
            "scheduler": [*client("kube-scheduler"), "--leader-elect=false", "--secure-port=0"],
            "kubelet": [
                *client("kubelet"),
                f"--config={STATE / 'kubelet.json'}",
                f"--root-dir={STATE / 'kubelet'}",
                f"--cert-dir={STATE / 'kubelet/pki'}",
                f"--node-ip={NODE_IP}",
            ],
            "proxy": [
                *client("kube-proxy"),
                f"--cluster-cidr={POD_NETWORK}",
                "--conntrack-max-per-core=0",  # the one setting that it would change for the whole host
            ],
            "coredns": [str(tool("coredns")), "-conf=Corefile"],
            "volumes": [sys.executable, "-m", "headrace.dev.volumes", *client("kubectl")],
        },
    }
