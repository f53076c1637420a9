"""Fills the index of tables without a lake."""

from headrace.api.table_reports import Author, TablesReport, Write
from headrace.core.tables.builds import Build, Ending
from headrace.core.tables.probes import Place
from headrace.store.tables import recording


def record_write(connection, name, number, reads=(), namespace="ns"):
    """Record a table's version of this number, which changed the partition of that number."""
    by, version = Author(run=f"run{number}", action=name), str(number)
    move = {"version": version, "parent": str(number - 1), "partitioning": "n", "partitions": [version]}
    write = Write(name=name, changed=True, everything=number == 1, rows=number, by=by, **move)
    names = {"owner": "", "action": name, "connection": "sql", "lake": "lake", "run": by.run}
    build = Build(
        **names, time=1, definition="", arguments="", reads=dict.fromkeys(reads), wrote={name: version}
    )
    report = TablesReport(lake="lake", writes=[write])
    recording.record(connection, Ending(Place(namespace, "sql", "{}"), by, report, 0, 1, build))
