"""A namespace with a lake, and the manifests that its tests share."""

import itertools
import json

import yaml

from tests.support.manifests import invocation, table, task
from tests.support.waiting import dig, eventually

_numbers = itertools.count()


def days(*pairs):
    """Return a query for rows of a day in January and a number."""
    listed = ", ".join(f"(DATE '2030-01-{day:02}', {n})" for day, n in pairs)
    return f"FROM (VALUES {listed}) AS v(day, n)"


def by_day(name, query, **fields):
    """An action that replaces the day in its argument."""
    sql = {
        "type": "INCREMENTAL",
        "query": query,
        "partitionBy": "day",
        "replaceWhere": "day = CAST($day AS DATE)",
    }
    return table(name, sql=sql | fields.pop("sql", {}), **fields)


def copier(name="copy", source="raw.t", *, n="n", entry=None, sql=None, **trigger):
    """A task that copies each changed day of a table to `clean.NAME`."""
    action = by_day(
        f"clean.{name}", f"SELECT day, {n} AS n FROM {source} WHERE day = CAST($day AS DATE)", sql=sql or {}
    )
    trigger = {"tables": [{"name": source, **(entry or {})}], "eachPartition": True, **trigger}
    return task(name, trigger=trigger, args={"day": "${partition}"}, workflow={"actions": [action]})


class Site:
    def __init__(self, api, lake, node):
        self.api, self.lake, self.node = api, lake, node

    def run(self, *actions, state="SUCCEEDED", **spec):
        """Run actions as an invocation, and return its status."""
        self.api.create(invocation(*actions, name=(name := spec.pop("name", f"run{next(_numbers)}")), **spec))
        status = self.api.ended(name, 90)
        assert status["state"] == state, yaml.safe_dump(status) + self.node.logs()
        return status

    def write(self, *pairs, name="raw.t"):
        sql = {
            "type": "INCREMENTAL",
            "query": days(*pairs),
            "partitionBy": "day",
            "strategy": "INSERT_OVERWRITE",
        }
        return self.run(table(name, sql=sql))

    def rows(self, name):
        return [(day.day, n) for day, n in sorted(self.lake.rows(f"SELECT day, n FROM {name}"))]

    def runs(self, name="copy"):
        """Return the days that a task's runs were for, in the order in which they were made."""
        runs = self.api.list("workflowinvocations", f"headrace.dev/task={name}")
        runs.sort(key=lambda it: it["metadata"]["creationTimestamp"])
        return [int(day[-2:]) if (day := it["spec"]["cause"].get("partition")) else None for it in runs]

    def settled(self, name="copy", runs=0, seconds=90):
        """Wait until a task has made so many runs and has covered its tables, and return `status.changes`."""

        def probe():
            found = self.api.get("laketasks", name)
            changes = dig(found, "status.changes") or {}
            is_idle = changes.get("generation") == found["metadata"]["generation"] and not (
                changes["queued"] or changes["active"]
            )
            return is_idle and len(self.runs(name)) >= runs and changes

        return eventually(
            probe,
            seconds,
            lambda: yaml.safe_dump(self.api.get("laketasks", name)["status"]) + self.node.logs(),
        )

    def covered(self, name, status):
        """Wait until a task's cursor has passed the write of a finished run."""
        version = dig(status, "actions.0.tables.wrote.0.version")
        self.api.until(
            "laketasks",
            name,
            "status.changes.cursors",
            lambda cursors: version in [it["version"] for it in cursors],
            60,
        )
        return self.settled(name)

    def json(self, *arguments):
        return json.loads(self.api.headrace(*arguments, "-ojson").stdout)

    def why(self, *arguments):
        return self.api.headrace("why", *arguments).stdout
