"""Marking a commit in an Iceberg or Delta table, so that of two attempts only one can make it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from headrace.sql.engines.spark.session import in_jvm
from headrace.sql.layout import Partition
from headrace.sql.writes import marks


class Commits(ABC):
    """Its methods take a table's name as SQL."""

    mark_setting: str

    def __init__(self, spark: Any) -> None:
        self.spark = spark

    def has(self, table: str, mark: str) -> bool | None:
        """Return whether a commit carries the mark, or None if the table is of another format."""
        if not self.spark.catalog.tableExists(table):
            return False
        if not self._is_of_format(table):
            return None
        return any(marks.carries(row[0], mark) for row in self._marks(table).collect())

    def marked(self, mark: str, statement: Callable[[], None]) -> None:
        with self._settings({self.mark_setting: marks.pack([mark])}):
            statement()

    def once(self, table: str, mark: str, statement: Callable[[], None], check: Callable[[], None]) -> None:
        """Run a statement unless the table has its mark. `check` may raise to keep it from committing."""
        found = self.has(table, mark)
        if found is None or not self.spark.catalog.tableExists(table):
            statement()
        elif not found:
            self.marked(mark, lambda: self._fenced(table, mark, statement, check))

    def _is_of_format(self, table: str) -> bool:
        described = self.spark.sql(f"DESCRIBE TABLE EXTENDED {table}").collect()
        return ("Provider", type(self).__name__.lower()) in {(row[0], row[1]) for row in described}

    @contextmanager
    def _settings(self, settings: dict[str, str]) -> Iterator[None]:
        for name, value in settings.items():
            self.spark.conf.set(name, value)
        try:
            yield
        finally:
            for name in settings:
                self.spark.conf.unset(name)

    @abstractmethod
    def _marks(self, table: str) -> Any:
        """Return a DataFrame with the marks of each commit."""

    @abstractmethod
    def _fenced(
        self, table: str, mark: str, statement: Callable[[], None], check: Callable[[], None]
    ) -> None:
        """Run the statement so that it changes nothing, or raises a conflict, if the mark comes first."""


class Delta(Commits):
    mark_setting = "spark.databricks.delta.commitInfo.userMetadata"

    def _marks(self, table: str) -> Any:
        return self.spark.sql(f"DESCRIBE HISTORY {table}").select("userMetadata")

    def _fenced(
        self, table: str, mark: str, statement: Callable[[], None], check: Callable[[], None]
    ) -> None:
        """Delta commits each transaction id once."""
        prefix = "spark.databricks.delta.write"
        check()
        with self._settings({f"{prefix}.txnAppId": f"headrace/{mark}", f"{prefix}.txnVersion": "1"}):
            statement()


class Iceberg(Commits):
    mark_setting = "spark.sql.iceberg.snapshot-property.headrace-run"

    def has(self, table: str, mark: str) -> bool | None:
        found = super().has(table, mark)
        if found is False and self.spark.catalog.tableExists(table):
            return marks.digest(mark) in (self._load(table).properties().get(marks.EXPIRED) or "")
        return found

    def _is_of_format(self, table: str) -> bool:
        """A branch has no history of its own."""
        is_branch = table.count(".") > 1 and table.rpartition(".")[2].strip("`").startswith("branch_")
        return not is_branch and super()._is_of_format(table)

    def _marks(self, table: str) -> Any:
        """A snapshot that was staged counts once it is in the history, or a later one has published it."""
        return self.spark.sql(
            f"SELECT COALESCE(summary['headrace-run'], summary['published-wap-id']) FROM {table}.snapshots"
            " WHERE NOT (summary['wap.id'] <=> summary['headrace-run']) OR summary['wap.id'] IS NULL"
            f" OR snapshot_id IN (SELECT snapshot_id FROM {table}.history)"
        )

    def _fenced(
        self, table: str, mark: str, statement: Callable[[], None], check: Callable[[], None]
    ) -> None:
        """Appends never conflict, so the statement is staged. Iceberg publishes each staged id once."""
        if self.spark.conf.get("spark.wap.id", None) or self.spark.conf.get("spark.wap.branch", None):
            statement()  # its author stages it, and publishes it later
            return
        loaded, identity = self._load(table), marks.pack([mark])
        if loaded.properties().get("write.wap.enabled") != "true":
            loaded.updateProperties().set("write.wap.enabled", "true").commit()
        before = self._staged(table, identity)
        with self._settings({"spark.wap.id": identity}):
            statement()
        if (staged := self._staged(table, identity) - before) and not self.has(table, mark):
            check()
            loaded.refresh()
            loaded.manageSnapshots().cherrypick(staged.pop()).commit()
            self.spark.catalog.refreshTable(table)

    def repartition(self, table: str, partitions: list[Partition]) -> None:
        """Give a table these partitions for its new files, unless it has them already."""
        loaded, terms = self._load(table), in_jvm(self.spark)[0].org.apache.iceberg.expressions.Expressions
        schema = loaded.schema()
        have = {
            (schema.findColumnName(it.sourceId()), it.transform().toString()): it
            for it in loaded.spec().fields()
        }
        have = {key: field for key, field in have.items() if key[1] != "void"}  # a field that was dropped
        wanted = {}
        for it in partitions:
            column = schema.caseInsensitiveFindField(it.column).name()
            make = getattr(terms, "ref" if it.transform == "identity" else it.transform)
            transform = f"bucket[{it.buckets}]" if it.buckets else it.transform
            wanted[column, transform] = make(column, it.buckets) if it.buckets else make(column)
        if wanted.keys() != have.keys():
            update = loaded.updateSpec()
            for key in have.keys() - wanted.keys():
                update.removeField(have[key].name())
            for key in [it for it in wanted if it not in have]:
                update.addField(wanted[key])
            update.commit()
            self.spark.catalog.refreshTable(table)

    def _load(self, table: str) -> Any:
        jvm, session = in_jvm(self.spark)
        return jvm.org.apache.iceberg.spark.Spark3Util.loadIcebergTable(session, table)

    def _staged(self, table: str, identity: str) -> set[int]:
        snapshots = self.spark.table(f"{table}.snapshots")
        found = snapshots.where(snapshots["summary"]["wap.id"] == identity).select("snapshot_id")
        return {row[0] for row in found.collect()}
