"""Finds the API server and the credentials for it, and renews the credentials.

The kubernetes package reads a kubeconfig and runs its exec plugin once. Such a token lasts 15 minutes on EKS
and an hour on GKE, so a login reads the kubeconfig again when the token expires or is refused.
"""

import asyncio
import copy
import math
import os
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from kubernetes.aio import config
from kubernetes.aio.client import ApiClient, Configuration

_EARLY_SECONDS = 10  # a token must still be good when its request arrives
_POD_NAMESPACE = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"


@dataclass(frozen=True)
class _Loaded:
    configuration: Any
    context: str | None = None
    namespace: str = "default"
    expiry: float = math.inf
    certificate: bytes = b""


class Login:
    def __init__(self, loaded: _Loaded, load: Callable[[], Awaitable[_Loaded]] | None = None) -> None:
        self._loaded, self._load, self._renewing = loaded, load, asyncio.Lock()
        # A connection keeps the certificate that it began with, so each certificate has its own pool.
        self._pools = [ApiClient(loaded.configuration)]
        self.namespace, self.renewals = loaded.namespace, 0

    @property
    def configuration(self) -> Any:
        return self._loaded.configuration

    @property
    def api(self) -> Any:
        return self._pools[-1]

    async def authorization(self) -> str | None:
        """Return the value for the Authorization header, if the credentials are not a certificate."""
        if time.time() > self._loaded.expiry - _EARLY_SECONDS:
            await self.renew(self.renewals)
        header: str | None = await self.configuration.get_api_key_with_prefix("BearerToken")
        return header

    async def renew(self, renewals: int) -> None:
        """Load the credentials again, unless another caller has done so since `self.renewals` was read.

        If they cannot be loaded the old ones stay, so that the caller reports the API server's refusal.
        """
        async with self._renewing:
            if not self._load or renewals != self.renewals:
                return
            try:
                new = await self._load()
            except (config.ConfigException, OSError):
                return
            finally:
                self.renewals += 1
            is_usable = new.configuration.api_key or new.certificate
            if is_usable and new.configuration.host == self.configuration.host:
                if new.certificate != self._loaded.certificate:
                    self._pools.append(ApiClient(new.configuration))
                self._loaded = new

    def with_token(self, token: str) -> "Login":
        """Return a login to the same API server that has this token, and none of this one's credentials."""
        theirs = copy.copy(self.configuration)
        theirs.cert_file = theirs.key_file = theirs.refresh_api_key_hook = None
        theirs.api_key = {"BearerToken": f"Bearer {token}"}
        return Login(_Loaded(theirs))

    async def close(self) -> None:
        for pool in self._pools:
            await pool.close()


async def log_in(kubeconfig: str | None, context: str | None) -> Login:
    """Log in as kubectl would: from a kubeconfig if there is one, and otherwise as the pod's account."""
    kubeconfig = kubeconfig or os.environ.get("KUBECONFIG")
    if _in_pod() and not (kubeconfig or context):
        return Login(await _as_pod(), _as_pod)
    first = await _from_kubeconfig(kubeconfig, context)
    # The context is named from here on, because the user may switch to another while a command waits.
    return Login(first, partial(_from_kubeconfig, kubeconfig, first.context))


def _in_pod() -> bool:
    return "KUBERNETES_SERVICE_HOST" in os.environ and not (Path.home() / ".kube/config").exists()


async def _as_pod() -> _Loaded:
    """A pod reaches the API server directly, whatever proxy it has for other hosts."""
    config.load_incluster_config(configuration := _configuration(uses_proxy=False))
    return _Loaded(configuration, namespace=_content(_POD_NAMESPACE).decode())


async def _from_kubeconfig(kubeconfig: str | None, context: str | None) -> _Loaded:
    # Looking for proxy settings on every call costs more than the call.
    configuration = _configuration(uses_proxy="HTTPS_PROXY" in map(str.upper, os.environ))
    loader = await config.load_kube_config(kubeconfig, context, configuration, persist_config=False)
    chosen, expiry = loader.current_context, getattr(loader, "exec_plugin_expiry", None)
    return _Loaded(
        configuration,
        chosen["name"],
        str(chosen["context"].get("namespace", "default")),
        expiry.timestamp() if expiry else math.inf,
        _content(configuration.cert_file),
    )


def _content(file: str | None) -> bytes:
    return Path(file).read_bytes() if file else b""


def _configuration(*, uses_proxy: bool) -> Any:
    configuration = Configuration(connection_pool_maxsize=256)  # more than the queues ask for at once
    configuration.client_session_kwargs = {"trust_env": uses_proxy}
    configuration.disable_strict_ssl_verification = True  # for the reason that headrace.pod.trust gives
    return configuration
