"""Exchanges the token of a namespace's account for short-lived access to a cloud.

The result has the form of a storage Secret's values, so the rest of the operator treats both alike.
"""

import asyncio
import json
import re
import time
from dataclasses import dataclass, replace
from datetime import datetime
from urllib.parse import urlencode
from xml.etree import ElementTree

import aiohttp
from cachetools import LRUCache

from headrace.api import identity
from headrace.api.base import Json
from headrace.api.identity import AwsRole, GooglePool
from headrace.kube.client import ApiError
from headrace.kube.resources import ACCOUNTS
from headrace.operator.cluster.view import Cluster
from headrace.operator.storage.calls import Denied, Failed, call, new_session
from headrace.pod.schemes import gcs, s3
from headrace.pod.schemes.base import Credentials

GOOGLE_STS = "https://sts.googleapis.com"
GOOGLE_IAM = "https://iamcredentials.googleapis.com"
_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}
_TOKEN_SECONDS = 600  # the least that Kubernetes allows
_RETRY_SECONDS = 5

_Grant = tuple[dict[str, str], float]  # values, and when they expire


@dataclass
class _Held:
    lock: asyncio.Lock
    values: dict[str, str] | None = None
    failure: tuple[type[Exception], str] = (OSError, "")
    renew_at: float = 0
    expires_at: float = 0


# A key starts with the account's UID, so a namespace that is made again inherits nothing.
_HELD: LRUCache[tuple[object, ...], _Held] = LRUCache(4096)


async def with_access(cluster: Cluster, namespace: str, credentials: Credentials, scheme: str) -> Credentials:
    """Return credentials that have keys or a token for a cloud. Raise Denied, OSError or ValueError."""
    values = credentials.values
    if identity.has_keys(scheme, values):
        return credentials
    account = cluster.caches[ACCOUNTS].get(namespace, identity.account_name(values)) or {}
    try:
        wanted = identity.identity_for(scheme, values, account)
    except identity.NoIdentity as error:
        raise Denied(str(error)) from None
    server = s3.service_url(credentials, "sts") if isinstance(wanted, AwsRole) else GOOGLE_STS
    held = _HELD.setdefault((account["metadata"]["uid"], wanted, server), _Held(asyncio.Lock()))
    async with held.lock:
        if held.renew_at <= time.time():
            try:
                held.values, held.expires_at = await _exchange(cluster, account["metadata"], wanted, server)
                held.renew_at = (time.time() + held.expires_at) / 2
            except (Denied, OSError) as error:
                held.failure = Denied if isinstance(error, Denied) else OSError, str(error)
                held.renew_at = time.time() + _RETRY_SECONDS
    if not held.values or held.expires_at <= time.time():
        kind, message = held.failure
        raise kind(message or "the cloud's keys had expired when they came; check the node's clock")
    return replace(credentials, values={**values, **held.values})


async def _exchange(cluster: Cluster, account: Json, wanted: AwsRole | GooglePool, server: str) -> _Grant:
    token = await _token(cluster, account["namespace"], account["name"], wanted.audience)
    doing = f"the ServiceAccount {account['name']} cannot act as {wanted.name}"
    try:
        async with new_session() as session:
            if isinstance(wanted, AwsRole):
                return await _at_amazon(session, server, token, wanted, account["namespace"])
            return await _at_google(session, token, wanted)
    except Failed as error:
        # STS reports a rate limit, and a cluster's keys that it could not fetch, as a 400 too.
        is_final = error.status in (400, 401, 403, 404) and not re.search("Throttl|IDPComm", str(error))
        raise (Denied if is_final else OSError)(f"{doing}: {error}".replace(token, "***")) from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise OSError(f"{doing}: {str(error) or 'timed out'}") from None
    except (ValueError, LookupError, TypeError, ElementTree.ParseError):
        raise OSError(f"{doing}: the reply of {server} holds no credentials") from None


async def _token(cluster: Cluster, namespace: str, account: str, audience: str) -> str:
    body = {"spec": {"audiences": [audience], "expirationSeconds": _TOKEN_SECONDS}}
    chunks = cluster.client.stream(ACCOUNTS.path(namespace, account, "token"), None, body)
    try:
        return str(json.loads(b"".join([it async for it in chunks]))["status"]["token"])
    except ApiError as error:
        if user := re.search(r'User "system:serviceaccount:(\S+)" cannot', str(error)):
            remedy = identity.grant_commands(namespace, account, user[1])
            raise Denied(
                f"the operator may not get a token for the account {account}; run {remedy}"
            ) from None
        raise OSError(f"cannot get a token for the account {account}: {error}") from None


async def _at_amazon(
    session: aiohttp.ClientSession, server: str, token: str, role: AwsRole, namespace: str
) -> _Grant:
    form = {
        "Action": "AssumeRoleWithWebIdentity",
        "Version": "2011-06-15",
        "RoleArn": role.name,
        "RoleSessionName": f"headrace-{namespace}"[:64],
        "WebIdentityToken": token,
        "DurationSeconds": 3600,  # otherwise some servers' keys end with the token
    }
    reply = ElementTree.fromstring(await call(session, server, urlencode(form), _FORM))
    found = {it.tag.rpartition("}")[2]: it.text or "" for it in reply.iterfind(".//{*}Credentials/*")}
    values = {
        "AWS_ACCESS_KEY_ID": found["AccessKeyId"],
        "AWS_SECRET_ACCESS_KEY": found["SecretAccessKey"],
        "AWS_SESSION_TOKEN": found["SessionToken"],
    }
    return values, datetime.fromisoformat(found["Expiration"]).timestamp()


async def _at_google(session: aiohttp.ClientSession, token: str, pool: GooglePool) -> _Grant:
    form = {
        "grant_type": "urn:ietf:params:oauth:grant-type:token-exchange",
        "audience": pool.provider,
        "scope": _SCOPE,
        "requested_token_type": "urn:ietf:params:oauth:token-type:access_token",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "subject_token": token,
    }
    reply = json.loads(await call(session, f"{GOOGLE_STS}/v1/token", urlencode(form), _FORM))
    if not pool.account:
        return {gcs.TOKEN: reply["access_token"]}, time.time() + reply.get("expires_in", _TOKEN_SECONDS)
    url = f"{GOOGLE_IAM}/v1/projects/-/serviceAccounts/{pool.account}:generateAccessToken"
    headers = {"Authorization": f"Bearer {reply['access_token']}", "Content-Type": "application/json"}
    reply = json.loads(await call(session, url, json.dumps({"scope": [_SCOPE]}), headers))
    return {gcs.TOKEN: reply["accessToken"]}, datetime.fromisoformat(reply["expireTime"]).timestamp()
