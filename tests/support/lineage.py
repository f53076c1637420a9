"""Builds for lineages, and an index of any size that is filled without a lake."""

import time
from random import Random

from headrace.api.table_reports import Author, TablesReport, Write
from headrace.core.tables.builds import Build, Ending
from headrace.core.tables.probes import Place
from headrace.store.tables import recording


def build(table, *reads, owner="", **fields):
    """The record of an action that read some tables, and wrote one unless that is None."""
    names = {"owner": owner, "action": table or "check", "connection": "sql", "lake": "lake", "run": "load"}
    used = {"reads": dict.fromkeys(reads), "wrote": {table: "1"} if table else {}, "table": table}
    rest = {"time": time.time(), "definition": "", "arguments": "", "only_reads": not table}
    return Build(**names | used | rest | fields)


def record(connection, namespace, made, columns=(), number=1, file=""):
    """Record a build as the end of an attempt does, with its table's version of this number."""
    by = Author(run=made.run, action=made.action, owner=made.owner, file=file)
    move = {"version": str(number), "parent": str(number - 1) if number > 1 else None, "time": made.time}
    described = {"columns": [(it, "INTEGER") for it in columns] or None, "rows": number}
    writes = [Write(name=it, changed=True, everything=True, by=by, **move, **described) for it in made.wrote]
    place, report = Place(namespace, made.connection, "{}"), TablesReport(lake=made.lake, writes=writes)
    recording.record(connection, Ending(place, by, report, made.time, made.time, made))


def fill_warehouse(connection, namespace, tables, layers=10):
    """Record layers of tables with ten columns, each joined from three of the two layers before it.

    A table's `id` is that of its first source, and the first source of a layer's `t0` is the `t0` before it.
    """
    random, width, values = Random(1), tables // layers, [f"v{it}" for it in range(9)]
    for layer in range(layers):
        for number in range(width):
            name, reads, query = f"layer{layer}.t{number}", [], None
            if layer:
                first = f"layer{layer - 1}.t{random.randrange(width) if number else 0}"
                others = (f"layer{max(layer - it, 0)}.t{random.randrange(width)}" for it in (1, 2))
                reads = [first, *others]
                sums = ", ".join(f"a.{it} + b.{it} + c.{it} AS {it}" for it in values)
                joins = f"{reads[0]} a JOIN {reads[1]} b ON a.id = b.id JOIN {reads[2]} c ON a.id = c.id"
                query = f"SELECT a.id, {sums} FROM {joins}"
            record(connection, namespace, build(name, *reads, query=query), ["id", *values])


def fill_chain(connection, namespace, length):
    for number in range(length):
        reads = [f"deep.t{number - 1}"] * (number > 0)
        query = f"SELECT n + 1 AS n FROM {reads[0]}" if reads else "SELECT 1 AS n"
        record(connection, namespace, build(f"deep.t{number}", *reads, query=query), ["n"])
