"""Finds Headrace's server, by its Service in the cluster or at the address in HEADRACE_URL."""

import os
import ssl
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from headrace.api.meta import SERVICE_ANNOTATION
from headrace.cli.options import BadInput
from headrace.kube.client import Client
from headrace.kube.resources import CLUSTER_ROLES, SERVICES
from headrace.pod.trust import trusting


@dataclass(frozen=True)
class Service:
    namespace: str
    scheme: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def proxy_path(self) -> str:
        return SERVICES.path(self.namespace, f"{self.scheme}:{self.name}:http", "proxy")


async def find_service(client: Client) -> Service | None:
    """Return the Service that HEADRACE_SERVICE names, or else the one noted on a ClusterRole.

    Only a cluster's administrator can write a ClusterRole, so no one else can redirect users' tokens.
    """
    if not (text := os.environ.get("HEADRACE_SERVICE")):
        pointer = await client.get(CLUSTER_ROLES, None, "headrace-server") or {"metadata": {}}
        text = pointer["metadata"].get("annotations", {}).get(SERVICE_ANNOTATION, "")
    namespace, _, rest = text.partition("/")
    scheme, _, name = rest.rpartition(":")
    return Service(namespace, scheme or "https", name) if name else None


def trust_for(url: str) -> ssl.SSLContext:
    """Return the TLS context that verifies HEADRACE_URL.

    An address that would expose the token is refused.
    """
    address = urlsplit(url)
    if address.scheme == "http" and not _is_loopback(address.hostname or ""):
        raise BadInput(
            f"HEADRACE_URL, {url}, would send your token in the clear; use https://, or unset it to go"
            " through the API server"
        )
    authority = os.environ.get("HEADRACE_CA") or None
    try:
        return trusting(authority)
    except OSError as error:
        raise BadInput(f"HEADRACE_CA, {authority}, is not a file of PEM certificates: {error}") from None


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
