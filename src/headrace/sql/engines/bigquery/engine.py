"""BigQuery. An action's jobs share a session, and a write's job is named after its mark.

BigQuery finds a job outside the US and the EU only if it is told the job's location. If the connection names
none, jobs go where the target's dataset is. Operations may work elsewhere, so BigQuery places the first of
them by its tables. A retry that then looks in the wrong place learns the right one when the name is taken.
"""

from __future__ import annotations

import json
import re
import signal
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from google.api_core.exceptions import Conflict, GoogleAPIError, NotFound
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery
from google.oauth2 import service_account

from headrace.pod.plan import RunnerError
from headrace.sql.connection import setting
from headrace.sql.engine import Columns, Engine, Kind
from headrace.sql.engines.bigquery import clauses
from headrace.sql.engines.bigquery.jobs import Jobs
from headrace.sql.layout import Layout
from headrace.sql.model import Json, Table
from headrace.sql.steps import Step
from headrace.sql.types import Type, of_bigquery
from headrace.sql.writes.changes import Overtaken, may_create

_TYPES = {bool: "BOOL", int: "INT64", float: "FLOAT64"}
_TRIES = 5


class BigQuery(Engine):
    dialect = "bigquery"

    def __init__(self, connection: Mapping[str, str], arguments: Json) -> None:
        super().__init__(arguments)
        self.connection = connection
        self.session: str | None = None
        self.running: Any = None
        self._location = setting(connection, "location", "") or None
        self._dataset_location: str | None = None
        self.has_written = self._operating = False

    def open(self) -> None:
        endpoint, key = (setting(self.connection, name, "") for name in ("endpoint", "credentials"))
        credentials: Any = None  # the pod's own, as with Workload Identity
        if key:
            read: Any = service_account.Credentials.from_service_account_info
            credentials = read(json.loads(key))
        elif endpoint.startswith("http://"):  # an emulator; no token may travel in the clear
            credentials = AnonymousCredentials()  # type: ignore[no-untyped-call]
        self.client: Any = bigquery.Client(
            project=setting(self.connection, "project"),
            location=self._location,
            credentials=credentials,
            client_options={"api_endpoint": endpoint} if endpoint else None,
        )

    def perform(self, step: Step) -> Json:
        for _ in range(_TRIES):
            self._jobs = Jobs(self.client, step.run_keys[0], self._location or self._dataset_location)
            self._table, self._is_new = step.table, False
            try:
                return self._cancelling(step.run)
            except Overtaken:
                print("Starting over: another writer came first")
                self.close()
                self.session = None
        raise RunnerError(f"gave up after {_TRIES} conflicts with other writers")

    def run_operations(self, part: str, run: Callable[[], None]) -> bool:
        self._operating = True
        try:
            return self._jobs.run(part, run)
        finally:
            self._operating = False

    def _cancelling(self, work: Callable[[], Json]) -> Json:
        """A job would outlive the pod, so SIGTERM cancels it."""
        if threading.current_thread() is not threading.main_thread():
            return work()

        def cancel(number: int, _: object) -> None:
            with suppress(GoogleAPIError):
                if self.running:
                    self.running.cancel(timeout=10, retry=None)
            signal.signal(number, before)
            signal.raise_signal(number)

        before = signal.signal(signal.SIGTERM, cancel)
        try:
            return work()
        finally:
            signal.signal(signal.SIGTERM, before)

    def _send(self, sql: str, job_id: str | None = None, *, reported: bool = False) -> Any:
        config = bigquery.QueryJobConfig(
            query_parameters=[
                _parameter(name, value)
                for name, value in self.arguments.items()
                if re.search(rf"@`?{re.escape(name)}\b", sql, re.IGNORECASE)
            ]
        )
        if self.session:
            config.connection_properties = [bigquery.ConnectionProperty("session_id", self.session)]
        else:
            config.create_session = True
        may_name_tables = self._operating and "." in sql
        location = self._location or (None if may_name_tables else self._dataset_location)
        try:
            self.running = job = self.client.query(
                sql, job_config=config, job_id=job_id, location=location, job_retry=None
            )
        except Conflict as error:  # an attempt that was thought lost has taken the job's name
            if where := re.search(rf":([-\w]+)\.{job_id}", error.message):  # PROJECT:LOCATION.JOB
                self._location = where[1]
            raise Overtaken from error
        self._location = self._location or job.location
        if reported:
            self.job_id = job.job_id
            print(f"BigQuery job {job.job_id}")
        try:
            return job.result()
        except GoogleAPIError:
            self.job_id = job.job_id
            raise
        finally:
            self.running = None
            self.session = self.session or (job.session_info and job.session_info.session_id)

    def rows(self, sql: str) -> list[Json]:
        return [dict(row.items()) for row in self._send(sql, reported=self.script[-1:] == [sql])]

    def head(self, query: str, limit: int) -> list[Json]:
        """Send the query as it is, because BigQuery ignores the order of a subquery."""
        return [dict(row.items()) for row in islice(self._send(query), limit)]

    def execute(self, sql: str) -> None:
        name = self._jobs.next_name(sql) if self._operating else None
        self._is_new = self._is_new and not (self._operating and may_create(sql, self._table))
        if name or not self._operating:
            self.script.append(sql)
            self._send(sql, name, reported=not self.has_written)

    def write(self, sql: str, mark: str) -> None:
        self.script.append(sql)
        if not self._has_succeeded(mark):
            self._jobs.require_session()
            try:
                self._send(sql, self._jobs.tries(mark).next_name, reported=True)
            except Conflict as error:  # the table has been created meanwhile
                raise Overtaken from error
        self.has_written = True

    def execute_in_turn(self, sql: str, name: str) -> None:
        self.script.append(sql)
        self._send(sql, self._jobs.tries(name).next_name)

    def wrote(self, table: Table, mark: str) -> bool:
        return self._has_succeeded(mark)

    def _has_succeeded(self, mark: str) -> bool:
        if job_id := self._jobs.written_by(mark):
            self.job_id, self.has_written = job_id, True
        return bool(job_id)

    def _dataset(self, table: Table) -> Any:
        if not (schema := table.schema or setting(self.connection, "schema", "")):
            raise RunnerError("BigQuery needs a dataset; set the target's schema, or the connection's")
        return bigquery.DatasetReference(table.database or self.client.project, schema)

    def name(self, table: Table) -> str:
        dataset = self._dataset(table)
        return self.quote(f"{dataset.project}.{dataset.dataset_id}.{table.name}")

    def kind(self, table: Table) -> Kind | None:
        try:
            found = self.client.get_table(self._dataset(table).table(table.name))
        except NotFound:
            return None
        return "VIEW" if found.table_type == "VIEW" else "TABLE"

    def types(self, query: str) -> dict[str, Type]:
        return {it.name: of_bigquery(it) for it in self._send(f"SELECT * FROM (\n{query}\n) LIMIT 0").schema}

    def columns(self, query: str) -> Columns:
        return {name: type_.sql for name, type_ in self.types(query).items()}

    def create_schema(self, table: Table) -> None:
        try:  # an account that may write to a dataset often may not create one
            dataset = self.client.get_dataset(self._dataset(table))
        except NotFound:
            wanted = bigquery.Dataset(self._dataset(table))
            wanted.location = self._location or self._dataset_location
            dataset = self.client.create_dataset(wanted, exists_ok=True)
        self._dataset_location = self._dataset_location or dataset.location

    def expect_new_table(self) -> None:
        self._is_new = True

    def create_table(self, table: Table, query: str, layout: Layout) -> str:
        what = f"TABLE {self.name(table)}{clauses.of_layout(self, layout, query)}"
        return f"CREATE{'' if self._is_new else ' OR REPLACE'} {what} AS\n{query}"

    def comparable(self, value: str, type_: Type) -> str:
        is_plain = type_.shape == "scalar" and type_.sql not in ("JSON", "GEOGRAPHY")
        return value if is_plain else f"TO_JSON_STRING({value})"

    def describe_error(self, error: Exception) -> str:
        return str(getattr(error, "message", error)).partition("\n\nLocation:")[0]

    def close(self) -> None:
        if self.session:
            reported = self.job_id
            with suppress(GoogleAPIError):  # it also ends by itself, within a day
                self._send("CALL BQ.ABORT_SESSION()")
            self.job_id = reported


def _parameter(name: str, value: Any) -> Any:
    if isinstance(value, list):
        return bigquery.ArrayQueryParameter(name, _TYPES.get(type(next(iter(value), "")), "STRING"), value)
    return bigquery.ScalarQueryParameter(name, _TYPES.get(type(value), "STRING"), value)
