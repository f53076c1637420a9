"""The probe: asks a catalog what has happened to some tables since given versions."""

from itertools import pairwise

from headrace.pod.plan import RunnerError
from headrace.sql.engine import Engine
from headrace.sql.model import MOST_EXAMINED, Json, brief
from headrace.sql.versions.history import History, Point
from headrace.sql.versions.survey import Survey

_LISTED = 20  # the earlier versions that are listed for a table that Headrace does not know


def probe(engine: Engine, history: History, body: Json, index: Json) -> Json:
    """`index` has what Headrace already knows: its `lake`, and the last version of some of its `tables`."""
    known = index.get("tables", {}) if index.get("lake") == history.lake else {}
    latest = history.latest(it["name"].lower() for it in body["tables"])
    found = []
    for asked in body["tables"]:
        name = asked["name"].lower()
        try:
            whole = (
                known.get(name, {}) | asked | ({"isUndescribed": True} if "freshnessColumn" in asked else {})
            )
            found.append(_Look(engine, history, name, latest[name]).answer(whole))
        except Exception as error:  # the engines' errors share no base class
            cause = engine.describe_error(error)
            print(f"{name}: {cause}")
            is_ours = isinstance(error, RunnerError)
            found.append({"name": name, "problem": brief(cause, 300) if is_ours else _kind_of(cause)})
    return {"lake": history.lake, "probed": found, "asked": index.get("asked", 0)}


def _kind_of(cause: str) -> str:
    """An engine's message may quote rows, so only its first words leave the log."""
    return f"it cannot be read ({brief(cause.partition(':')[0])}); try it with `headrace sql`"


class _Look:
    def __init__(self, engine: Engine, history: History, name: str, latest: Point) -> None:
        self._engine, self._history, self._name, self._latest = engine, history, name, latest
        self._survey = Survey(engine, history, name)
        self._moves: dict[tuple[str, str], Json] = {}

    def answer(self, asked: Json) -> Json:
        survey, latest, known = self._survey, self._latest, asked.get("known")
        answer: Json = {"name": self._name}
        if known is None:
            answer["moves"] = self._recent()
        else:
            answer["moves"] = self._since(known, asked.get("rows"))
        answer["version"] = answer["moves"][-1]["version"] if answer["moves"] else known
        is_lacking = asked.get("isPresentUnknown") and asked.get("partitions")
        answer["more"] = len(answer["moves"]) == MOST_EXAMINED
        answer["since"] = {it: self._since(it) for it in asked.get("since", [])}
        answer["fates"] = {it: self._fate(it) for it in asked.get("appends", [])}
        if (answer["moves"] or asked.get("isUndescribed")) and not answer["more"]:
            answer |= survey.state(latest, asked.get("freshnessColumn"))
        if is_lacking and not answer["more"]:
            answer |= {"kind": latest.kind}
            answer |= {"present": survey.present(latest), "partitioning": str(survey.scheme(latest))}
        return answer

    def _recent(self) -> list[Json]:
        """List the last versions. Only the latest is examined, as if it had written the whole table."""
        moves: list[Json] = []
        before = None
        for point in self._history.recent(self._name, _LISTED):
            if point.version == self._latest.version:
                break
            moves.append(self._survey.listed(before, point))
            before = point
        whole = {"parent": before and before.version, "added": None, "isFirstSight": True}
        return [*moves, self._survey.move(None, self._latest) | whole]

    def _since(self, version: str, rows: int | None = None) -> list[Json]:
        if version == self._latest.version:
            return []
        points = self._history.after(self._name, version, rows)
        if points is None:
            return [self._survey.move(None, self._latest) | {"parent": version}]
        # A commit that came after this probe began is left to the next one.
        ends = [at for at, it in enumerate(points) if at and it.version == self._latest.version]
        pairs = list(pairwise(points[: ends[0] + 1] if ends else points))[:MOST_EXAMINED]
        for before, after in pairs:
            if (before.version, after.version) not in self._moves:
                self._moves[before.version, after.version] = self._survey.move(before, after)
        return [self._moves[before.version, after.version] for before, after in pairs]

    def _fate(self, version: str) -> str:
        """Say whether the rows that a version added are still in the table: ALL, SOME, NONE or UNKNOWN."""
        survey, latest = self._survey, self._latest
        if latest.kind != "TABLE":
            return "NONE"
        if not (around := self._history.around(self._name, version)):
            return "UNKNOWN"
        before, after = around
        later = self._since(version)
        only_grew = len(later) < MOST_EXAMINED and not any(
            it.get("removed") or it.get("everything") for it in later
        )
        if after.kind != "TABLE" or only_grew:
            return "ALL"
        points = [it for it in (before, after, latest) if it.kind == "TABLE"]
        shared = [it for it in survey.columns(after) if all(it in survey.columns(other) for other in points)]
        if not shared:
            return "UNKNOWN"
        texts = ", ".join(f"CAST({self._engine.quote(it)} AS VARCHAR)" for it in shared)
        now, added, *earlier = (f"SELECT {texts} FROM ({survey.rows_at(it)})" for it in reversed(points))
        added = " EXCEPT ALL ".join([added, *earlier])
        total, missing = self._engine.count(added), self._engine.count(f"{added} EXCEPT ALL {now}")
        return "ALL" if not missing else "NONE" if missing == total else "SOME"
