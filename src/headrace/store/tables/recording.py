"""Takes what attempts and probes report into the index."""

from collections import defaultdict
from dataclasses import dataclass, field

from sqlalchemy import Connection, update

from headrace.api.table_reports import Probed, Write
from headrace.core.tables import index
from headrace.core.tables.builds import Ending
from headrace.core.tables.index import Claim, TableState
from headrace.store.database import upsert
from headrace.store.schema import CONNECTIONS, LAKE_TABLES
from headrace.store.tables import builds
from headrace.store.tables.chains import Chain, lake_of, states

_MOST_CLAIMS = 20
_CLAIMED_BACK = 50  # versions that a probe may have found while the attempt was still running


@dataclass
class Recorded:
    moved: set[str] = field(default_factory=set)  # the tables whose followers have something to look at
    doubted: dict[str, float] = field(default_factory=dict)  # those that need a probe, and from when


def record(connection: Connection, ending: Ending) -> Recorded:
    """It is safe to repeat."""
    namespace, report, recorded = ending.place.namespace, ending.report, Recorded()
    known = lake_of(connection, namespace, ending.place.connection)
    if report.lake and report.lake != known:
        upsert(
            connection,
            CONNECTIONS,
            [{"namespace": namespace, "name": ending.place.connection, "lake": report.lake}],
        )
    if ending.build:
        builds.save(connection, namespace, ending.build)
    if not (lake := report.lake or known):
        recorded.doubted = dict.fromkeys(report.named, ending.end)
        return recorded
    writes: defaultdict[str, list[Write]] = defaultdict(list)
    for write in report.writes:
        writes[write.name].append(write)
    probed = {it.name: it for it in report.probed}
    reads = {it.name: it.version for it in report.reads if it.version and it.order is not None}
    first_reads = reads.keys() - {
        it.name for it in states(connection, namespace, lake, reads) if it.version is not None
    }
    idle = {
        it.name for it in states(connection, namespace, lake, probed) if _is_as_probed(it, probed[it.name])
    }
    for name in sorted(
        {*writes, *report.named, *first_reads, *(probed.keys() - idle)}
    ):  # one order rules out deadlocks
        chain = Chain(connection, namespace, lake, name)
        table = chain.locked()
        table.connection = (
            table.connection if ending.is_probe and table.connection else ending.place.connection
        )
        if name in reads and name not in writes:
            chain.append(index.note_read(table, reads[name]))
        for write in writes.get(name, ()):
            chain.append(index.add_write(table, write, chain, ending.end))
        if name in report.named:
            _claim(chain, table, Claim(by=ending.by, start=ending.start, end=ending.end))
        if name in probed:
            _add_probed(chain, table, probed[name], ending)
        chain.save(table)
        recorded.moved.add(name)
        if (due := table.probe_due) is not None and not table.problem:
            recorded.doubted[name] = due
    return recorded


def _is_as_probed(table: TableState, found: Probed) -> bool:
    is_news = found.moves or found.problem or found.columns is not None or found.present is not None
    return not (is_news or table.problem) and table.probe_due is None and table.version == found.version


def _claim(chain: Chain, table: TableState, claim: Claim) -> None:
    table.claims, table.doubted = [*table.claims, claim][-_MOST_CLAIMS:], claim.end
    for version in filter(claim.covers, chain.latest(_CLAIMED_BACK)):
        version.by = claim.by
        table.by = claim.by if version.number == table.number else table.by
        chain.rewrite(version)


def _add_probed(chain: Chain, table: TableState, found: Probed, ending: Ending) -> None:
    chain.append(index.add_probed(table, found, chain, ending.report.asked, ending.end))
    if (
        found.present is not None
        and table.present is None
        and (number := chain.number_of(found.version, table.number))
    ):
        index.set_present(table, found, chain.after(number, table.number))


def doubt(connection: Connection, namespace: str, name: str, since: float) -> None:
    """Note that an attempt may have written any table through this connection."""
    if lake := lake_of(connection, namespace, name):
        ours = (LAKE_TABLES.c.namespace == namespace) & (LAKE_TABLES.c.lake == lake)
        connection.execute(update(LAKE_TABLES).where(ours).values(doubted=since))
