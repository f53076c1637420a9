"""Calls to an Iceberg REST catalog. PyIceberg's session signs them, or gives them an OAuth token."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Literal
from urllib.parse import quote, urlsplit

import requests
from pyiceberg import exceptions
from pyiceberg.catalog.rest import RestCatalog

from headrace.sql.connection import bucket_options, catalog_options
from headrace.sql.model import ConnectionFault, Json, Table, brief

Collection = Literal["tables", "views"]
_TIMEOUTS = (10, 120)  # seconds to connect, and to wait for an answer
_CREDENTIALS = "check its catalog.credential, catalog.token or AWS keys, and what they are allowed to do"


class Conflict(Exception):
    """Another writer came first, or it is unknown whether the call took effect."""


class Rejected(ConnectionFault):
    """The catalog understood a call, and will not make it."""


class _Client(RestCatalog):
    def _config_headers(self, session: requests.Session) -> None:
        """PyIceberg calls this on each new session, and sets no time limit itself."""
        session.request = partial(session.request, timeout=_TIMEOUTS)  # type: ignore[method-assign]
        super()._config_headers(session)


class Catalog:
    def __init__(self, connection: Mapping[str, str]) -> None:
        options = {key: value for key, value in catalog_options(connection).items() if "impl" not in key}
        if options.get("rest.auth.type") == "sigv4":  # the newer of Java's two spellings
            options["rest.sigv4-enabled"] = "true"
        if region := bucket_options(os.environ).get("client.region"):
            options.setdefault("rest.signing-region", region)
        self._options = options
        self._address = urlsplit(options["uri"]).netloc.rpartition("@")[2]

    def open(self) -> None:
        with self._reaching():
            self._client = _Client("lake", **self._options)
        # Finding the proxy among the variables costs as much as a nearby catalog takes, so it is done once.
        self._route = self._client._session.merge_environment_settings(
            self._client.url(""), {}, None, None, None
        )
        self.properties: dict[str, str] = self._client.properties
        self.has_views = any(it.path.endswith("/views") for it in self._client._supported_endpoints)

    def path(self, schema: str, *rest: str) -> str:
        levels = self._client._namespace_separator.join(schema.split("."))
        return "/".join(quote(it, safe="") for it in ("namespaces", levels, *rest))

    def path_of(self, table: Table, collection: Collection = "tables") -> str:
        return self.path(table.schema or "", collection, table.name)

    def call(self, method: str, path: str, body: Json | None = None, **query: str) -> Json | None:
        """Return the answer, or None if the catalog has nothing at this path."""
        data = None if body is None else json.dumps(body).encode()
        request = requests.Request(method, self._client.url("") + path, params=query, data=data)

        def send() -> requests.Response:
            session = self._client._session
            return session.send(session.prepare_request(request), timeout=_TIMEOUTS, **self._route)

        with self._reaching():
            if (response := send()).status_code in (401, 419):  # the token may have expired
                self._client._refresh_token()
                response = send()
        if response.ok:
            return dict(response.json()) if response.content else {}
        if response.status_code == 404:
            return None
        raise self._fault(response, is_change=method != "GET")

    def names(self, schema: str, collection: Collection) -> list[str]:
        if collection == "views" and not self.has_views:
            return []
        pages = self._pages(self.path(schema, collection))
        return [it["name"] for page in pages for it in page.get("identifiers") or ()]

    def schemas(self, parent: str = "") -> list[str]:
        """Return the namespaces directly below this one, with dots between their levels."""
        query = {"parent": self._client._namespace_separator.join(parent.split("."))} if parent else {}
        return [".".join(it) for page in self._pages("namespaces", **query) for it in page["namespaces"]]

    def _pages(self, path: str, **query: str) -> Iterator[Json]:
        while page := self.call("GET", path, None, **query):
            yield page
            if not (token := page.get("next-page-token")):
                return
            query["pageToken"] = token

    def _fault(self, response: requests.Response, *, is_change: bool) -> Exception:
        try:
            said = brief(response.json()["error"]["message"], 300)
        except (ValueError, LookupError, TypeError):
            said = response.reason
        if (status := response.status_code) == 409 or (is_change and status in (429, 502, 503, 504)):
            return Conflict(said)
        if status in (401, 403, 419):
            return ConnectionFault(f"the catalog at {self._address} refused access ({said}); {_CREDENTIALS}")
        return Rejected(f"the catalog at {self._address} answered {status} ({said}); see its own log")

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        where = f"the catalog at {self._address}"
        try:
            yield
        except (exceptions.OAuthError, exceptions.UnauthorizedError, exceptions.ForbiddenError):
            raise ConnectionFault(f"{where} refused the credentials; {_CREDENTIALS}") from None
        except requests.exceptions.SSLError:
            raise ConnectionFault(
                f"{where} has a certificate that the pod does not trust; name its authority's file in the"
                " variable REQUESTS_CA_BUNDLE"
            ) from None
        except (requests.ConnectionError, requests.Timeout):
            raise ConnectionFault(
                f"{where} cannot be reached; check catalog.uri, and that the pod's network allows it"
            ) from None
        except (exceptions.RESTError, ValueError):
            raise ConnectionFault(
                f"{where} does not answer as an Iceberg REST catalog with this warehouse; check catalog.uri"
                " and catalog.warehouse"
            ) from None
