"""A load of daily files, which reach two more tables through triggers, on warm workers and a real
DuckLake."""

import contextlib

import duckdb

from tests.operator.tables.site import by_day, copier
from tests.support.lake import plain_ducklake
from tests.support.manifests import invocation, pipeline, step, table, task
from tests.support.waiting import dig

DAYS = 4
_PATIENT = {"retry": {"maxRetries": 20}}  # the catalog shares the store's server, and is restarted with it
_WARM = {"execution": {"workers": 1}, **_PATIENT}
_SUMS = """
    SELECT CAST($day AS DATE) AS day, sum(n) AS n FROM clean.silver
    WHERE day BETWEEN CAST($day AS DATE) - 1 AND CAST($day AS DATE)
    HAVING bool_or(day = CAST($day AS DATE))
"""


class LakeLoad:
    """Create it before the operator starts."""

    def __init__(self, stage, random, lake):
        self._api, self._bucket, self._random, self._lake = stage.api, stage.s3.bucket(), random, lake
        self.files, self.factor, self.rollbacks, self._sent = {}, 1, [], 0
        self._api.create(
            {"kind": "Secret", "metadata": {"name": "headrace-sql"}, "stringData": lake.connection}
        )
        sql = {"type": "INCREMENTAL", "query": "FROM read_csv($file)", "partitionBy": "day"}
        target = {"schema": "raw", "name": "t"}
        load = step("load", target=target, sql=sql | {"strategy": "INSERT_OVERWRITE"}, **_PATIENT)
        self._api.create(pipeline("files", uri=f"s3://lake/{self._api.namespace}/", steps=[load]))
        self._api.create(self._silver())
        trigger = {"tables": [{"name": "clean.silver", "window": "2d"}], "eachPartition": True}
        workflow = {"actions": [by_day("clean.gold", _SUMS)], **_PATIENT}
        self._api.create(task("gold", trigger=trigger, args={"day": "${partition}"}, workflow=workflow))

    def _silver(self):
        manifest = copier("silver", n=f"n * {self.factor}", maxParallel=2, historyLimit=1)
        manifest["spec"]["workflow"] |= _WARM
        return manifest

    def add(self):
        self._random.choices([self.send, self.edit, self.roll_back], [10, 1, 1])[0]()

    def send(self, day=None):
        """A day that has been sent before is a late correction."""
        day, self._sent = day or self._random.randint(1, DAYS), self._sent + 1
        self.files[day] = self._sent
        self._bucket.put(
            f"{self._api.namespace}/{day}.csv", f"day,n\n2030-01-{day:02},{self._sent}\n".encode()
        )

    def edit(self):
        self.factor += 1
        self._api.patch("laketasks", "silver", {"spec": self._silver()["spec"]})

    def roll_back(self):
        """Take the raw table back to a version that a pipeline's run wrote, if there is one yet."""
        runs = self._api.list("workflowinvocations", "headrace.dev/pipeline")
        if versions := list(
            filter(None, (dig(it, "status.actions.0.tables.wrote.0.version") for it in runs))
        ):
            action = table("undo", rollback={"table": "raw.t", "to": self._random.choice(versions)})
            self.rollbacks.append(f"undo{len(self.rollbacks)}")
            self._api.create(invocation(action, name=self.rollbacks[-1], **_PATIENT))

    def rebuilt(self):
        """Return each table as the files give it."""
        silver = {day: n * self.factor for day, n in self.files.items()}
        gold = {day: n + silver.get(day - 1, 0) for day, n in silver.items()}
        tables = {"raw.t": self.files, "clean.silver": silver, "clean.gold": gold}
        return {name: sorted(rows.items()) for name, rows in tables.items()}

    def rows(self):
        found = {}
        with contextlib.suppress(duckdb.Error), plain_ducklake(self._lake) as db:
            for name in self.rebuilt():
                found[name] = db.sql(f"SELECT day(day), n FROM {name} ORDER BY ALL").fetchall()
        return found

    def changes(self, name):
        """Return the snapshots that changed each day of a table, found by reading it at every snapshot."""
        found, before = {}, set()
        with plain_ducklake(self._lake) as db:
            for (snapshot,) in db.sql("SELECT snapshot_id FROM lake.snapshots() ORDER BY 1").fetchall():
                with contextlib.suppress(duckdb.CatalogException, duckdb.BinderException):
                    rows = set(
                        db.sql(f"SELECT day(day), n FROM {name} AT (VERSION => {snapshot})").fetchall()
                    )
                    for day in {day for day, _ in rows ^ before}:
                        found.setdefault(day, []).append(snapshot)
                    before = rows
        return found
