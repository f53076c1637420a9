"""Decides how the operator gets a namespace's access to a cloud, when the namespace's Secret has no keys.

The operator exchanges a token of one of the namespace's accounts. The token's audience is always a cloud's,
and never text of the namespace's choice, so neither the API server nor any other service accepts it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.meta import DEFAULT_ACCOUNT, STORAGE_SECRET, USABLE_LABEL
from headrace.api.problems import quote
from headrace.pod.schemes import SCHEMES

ACCOUNT_KEY = "HEADRACE_SERVICE_ACCOUNT"
ROLE_KEY, ROLE_ANNOTATION = "AWS_ROLE_ARN", "eks.amazonaws.com/role-arn"
PROVIDER_KEY, GOOGLE_ANNOTATION = "GOOGLE_WORKLOAD_IDENTITY_PROVIDER", "iam.gke.io/gcp-service-account"

_POOL = r"projects/\d+/locations/global/workloadIdentityPools/[-a-z0-9]+/providers/[-a-z0-9]+"
_GKE_CLUSTER = r"projects/([-a-z0-9]+)/locations/[-a-z0-9]+/clusters/[-a-z0-9]+"
_GOOGLE_ACCOUNT = r"[-a-z0-9]+@[-.a-z0-9]+\.gserviceaccount\.com"


class NoIdentity(Exception):
    """The message says what the namespace lacks, and what to do."""


@dataclass(frozen=True)
class AwsRole:
    name: str  # its ARN
    audience = "sts.amazonaws.com"


@dataclass(frozen=True)
class GooglePool:
    audience: str  # of the account's token
    provider: str  # as Google's STS names it
    account: str | None  # a Google service account to act as

    @property
    def name(self) -> str:
        return self.account or self.provider


def account_name(values: Mapping[str, str]) -> str:
    """Return the account as which the operator reads for a namespace, given its storage Secret."""
    return values.get(ACCOUNT_KEY) or DEFAULT_ACCOUNT


def has_keys(scheme: str, values: Mapping[str, str]) -> bool:
    """Half of a key counts too, so that the error names the other half."""
    return any(map(values.get, SCHEMES[scheme].secret_keys))


def target_of(scheme: str, values: Mapping[str, str], account: Json | None) -> str | None:
    """Return the role or the provider that a namespace names for a cloud, if it names one."""
    if scheme == "s3":
        return values.get(ROLE_KEY) or _annotation(account, ROLE_ANNOTATION)
    return values.get(PROVIDER_KEY)


def _annotation(account: Json | None, name: str) -> str | None:
    return account["metadata"].get("annotations", {}).get(name) if account else None


def identity_for(scheme: str, values: Mapping[str, str], account: Json | None) -> AwsRole | GooglePool:
    """Return what to exchange the account's token for. Raise NoIdentity, or ValueError for a bad value."""
    name, metadata = quote(account_name(values)), (account or {}).get("metadata", {})
    wanted = target_of(scheme, values, account)
    if metadata.get("labels", {}).get(USABLE_LABEL) != "true" and (wanted or values.get(ACCOUNT_KEY)):
        raise NoIdentity(
            f'there is no ServiceAccount {name} with the label {USABLE_LABEL}: "true"; '
            f"run `headrace init namespace --service-account {account_name(values)}`"
        )
    if not wanted:
        keys = " and ".join(SCHEMES[scheme].secret_keys)
        other = f"the annotation {ROLE_ANNOTATION} on the account {name}" if scheme == "s3" else PROVIDER_KEY
        raise NoIdentity(f"the operator needs {keys} in the Secret {STORAGE_SECRET}, or {other}")
    return (
        AwsRole(wanted) if scheme == "s3" else _google_pool(wanted, _annotation(account, GOOGLE_ANNOTATION))
    )


def _google_pool(provider: str, account: str | None) -> GooglePool:
    if account and not re.fullmatch(_GOOGLE_ACCOUNT, account):
        raise ValueError(f"the annotation {GOOGLE_ANNOTATION} is not the address of a Google service account")
    if re.fullmatch(_POOL, provider, re.ASCII):
        return GooglePool(
            f"https://iam.googleapis.com/{provider}", f"//iam.googleapis.com/{provider}", account
        )
    if cluster := re.fullmatch(_GKE_CLUSTER, provider):
        pool = f"{cluster[1]}.svc.id.goog"
        issuer = f"https://container.googleapis.com/v1/{provider}"
        return GooglePool(pool, f"identitynamespace:{pool}:{issuer}", account)
    raise ValueError(
        f"{PROVIDER_KEY} in the Secret {STORAGE_SECRET} must be projects/ID/locations/LOCATION/clusters/NAME "
        "on GKE, or else projects/NUMBER/locations/global/workloadIdentityPools/POOL/providers/NAME"
    )


def grant_commands(namespace: str, account: str, operator: str) -> str:
    """Return the commands that let the operator get an account's token. `operator` is its NAMESPACE:NAME."""
    name = f"headrace-token-{account}"
    return (
        f"`kubectl create role {name} -n {namespace} --verb create --resource serviceaccounts/token "
        f"--resource-name {account}` and `kubectl create rolebinding {name} -n {namespace} --role {name} "
        f"--serviceaccount {operator}`"
    )
