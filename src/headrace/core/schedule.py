"""Cron schedules: which instants are slots.

croniter picks the dates and expands the fields; the clock changes are handled here. A schedule whose
minute or hour starts with `*` follows the clock: it fires in both copies of a repeated hour and not in a
missing one. Any other names times of day, and each fires once: at its first occurrence, or at the end of
the gap that swallowed it.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from croniter import CroniterBadDateError, CroniterError, croniter

from headrace.api.problems import quote

_DAY = timedelta(days=1)
_MINUTE = timedelta(minutes=1)
_FIELDS = ("minute", "hour", "day of the month", "month", "day of the week")
_MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


class ScheduleError(ValueError):
    pass


@dataclass(frozen=True)
class Schedule:
    zone: ZoneInfo
    times: tuple[time, ...]
    dates: str
    follows_clock: bool

    def after(self, instant: datetime) -> Iterator[datetime]:
        """The slots later than an instant, in order."""
        for day in self._days(self._day_of(instant) - _DAY):
            slots = _slots_on(self, day)
            for slot in slots[bisect_right(slots, instant) :]:
                if slot > instant:  # a gap at midnight can give two days the same slot
                    yield (instant := slot)

    def next(self, instant: datetime) -> datetime:
        return next(self.after(instant))

    def latest(self, instant: datetime) -> datetime:
        """The last slot that is not later than an instant."""
        days = self._days(self._day_of(instant) + _DAY, backwards=True)
        return next(slot for day in days for slot in reversed(_slots_on(self, day)) if slot <= instant)

    def before(self, instant: datetime) -> datetime:
        return self.latest(instant - timedelta(microseconds=1))

    def count(self, after: datetime, through: datetime) -> int:
        """The number of slots in (after, through]. Its cost grows with days, not slots."""
        first, last = self._day_of(after), self._day_of(through)
        plain, others = 0, set[datetime]()
        for day in self._days(first - _DAY):
            if day > last + _DAY:
                break
            if first + _DAY < day < last - _DAY and not self._clock_changes_near(day):
                plain += len(self.times)
            else:
                others.update(slot for slot in _slots_on(self, day) if after < slot <= through)
        return plain + len(others)

    def _day_of(self, instant: datetime) -> date:
        return instant.astimezone(self.zone).date()

    def _days(self, start: date, *, backwards: bool = False) -> Iterator[date]:
        day = start + (_DAY if backwards else -_DAY)
        while True:
            yield (day := _adjacent_day(self.dates, day, backwards))

    def _clock_changes_near(self, day: date) -> bool:
        midnight = datetime.combine(day, time(), self.zone)
        return (midnight - _DAY).utcoffset() != (midnight + 2 * _DAY).utcoffset()


@lru_cache(maxsize=8192)
def _adjacent_day(dates: str, day: date, backwards: bool) -> date:
    if dates == "* * *":
        return day + (-_DAY if backwards else _DAY)
    search = croniter(f"0 0 {dates}", datetime.combine(day, time()))
    return (search.get_prev(datetime) if backwards else search.get_next(datetime)).date()


@lru_cache(maxsize=256)
def _slots_on(schedule: Schedule, day: date) -> tuple[datetime, ...]:
    slots = set()
    for time_of_day in schedule.times:
        wall = datetime.combine(day, time_of_day, schedule.zone)
        instants = _instants(wall)
        if schedule.follows_clock:
            slots.update(instants)
            continue
        while not instants:
            wall += _MINUTE
            instants = _instants(wall)
        slots.add(instants[0])
    return tuple(sorted(slots))


def _instants(wall: datetime) -> list[datetime]:
    """When the clock shows this time: once, twice or, in a gap, never."""
    first, second = wall.astimezone(UTC), wall.replace(fold=1).astimezone(UTC)
    if first == second:
        return [first]
    return [first, second] if first < second else []


@lru_cache(maxsize=4096)
def parse_schedule(text: str) -> Schedule:
    words = text.split()
    zone = ZoneInfo("UTC")
    if words and (prefix := re.fullmatch(r"(?:CRON_)?TZ=(.*)", words[0], re.IGNORECASE)):
        zone = _zone(prefix[1])
        words = words[1:]
    fields = _MACROS.get(" ".join(words).lower(), " ".join(words)).split()
    if len(fields) != len(_FIELDS):
        raise ScheduleError(
            f"expected five fields ({', '.join(_FIELDS)}) but found {len(fields)}; '0 2 * * *' is 02:00 daily"
        )
    fields = [_checked_field(index, field) for index, field in enumerate(fields)]
    dates = " ".join(fields[2:])
    try:
        _adjacent_day(dates, date(2000, 1, 1), False)
    except CroniterBadDateError:
        raise ScheduleError(f"no date matches {quote(dates)}; check the day and the month") from None
    minutes, hours = croniter.expand(" ".join(fields))[0][:2]
    times = tuple(
        time(int(hour), int(minute))
        for hour in (range(24) if hours == ["*"] else hours)
        for minute in (range(60) if minutes == ["*"] else minutes)
    )
    return Schedule(zone, times, dates, follows_clock=fields[0][0] == "*" or fields[1][0] == "*")


def _checked_field(index: int, field: str) -> str:
    if re.search(r"(?<![a-z])[rh](?![a-z])", field, re.IGNORECASE):
        raise ScheduleError(f"{quote(field)} asks for a random {_FIELDS[index]}; name a fixed one")
    # croniter reads a range of one value, such as 5-5, as the whole cycle.
    field = ",".join(re.sub(r"(?i)^0*(\w+)-0*\1(/\d+)?$", r"\1", part) for part in field.split(","))
    try:
        croniter.expand(" ".join(field if place == index else "*" for place in range(len(_FIELDS))))
    except (CroniterError, ValueError):
        raise ScheduleError(f"{quote(field)} is not a valid {_FIELDS[index]}") from None
    return field


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}


def _zone(name: str) -> ZoneInfo:
    if name.lower() not in _zone_names():
        raise ScheduleError(f"unknown time zone {quote(name)}; use an IANA name such as Europe/Berlin")
    return ZoneInfo(_zone_names()[name.lower()])
