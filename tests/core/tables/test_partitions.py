"""Lists of partitions, and which of them a change concerns."""

from datetime import date, timedelta
from random import Random

import pytest

from headrace.api.changes import FollowedTable
from headrace.core.tables.index import Changes, TableState
from headrace.core.tables.joins import Input, Join
from headrace.sql import ranges

ODD = ["a..b", "=x", "", "null", "007", "-0", "2030-02-30", "1..3", "2030-01-01T24:00:00Z", "Zürich/1"]


def day(number):
    return (date(2029, 12, 31) + timedelta(number)).isoformat()


def days(*numbers):
    return set(map(day, numbers))


def followed(present, changed=(), *, emptied=(), by="day", **entry):
    table = TableState(lake="l", name="s.t", partitioning=by, present=ranges.pack(present))
    changes = Changes(bool(changed or emptied), set(changed), set(emptied))
    return Input(FollowedTable(name="s.t", **entry), table, changes)


@pytest.mark.parametrize("seed", range(20))
def test_any_set_of_partitions_comes_back_from_its_ranges(seed):
    hours = [f"{day(it // 24)}T{it % 24:02}:00:00Z" for it in range(60)]
    values = set(Random(seed).sample([*ODD, *hours, *map(day, range(-5, 70)), *map(str, range(-9, 9))], 110))
    assert ranges.unpack(ranges.pack(values)) == values


def test_ten_years_are_one_entry():
    assert ranges.pack(days(*range(1, 3653))) == ["2030-01-01..2039-12-31"]


@pytest.mark.parametrize("entry", ["3..1", "a..b", "1..2030-01-01", "1..999999999999"])
def test_a_range_that_is_none_or_too_long_is_refused(entry):
    with pytest.raises(ValueError, match=r"rising range|over 100,000"):
        ranges.unpack([entry])


TEN = days(*range(1, 11))
CASES = {
    "a join waits": ([followed(TEN, days(2, 9)), followed(days(1, 2))], None, days(2)),
    "the other table arrives": ([followed(TEN), followed(days(9, 12), days(9, 12))], None, days(9)),
    "optional": ([followed(TEN, days(9)), followed(days(1), optional=True)], None, days(9)),
    "a table with no partitions": ([followed(days(1, 2)), followed([], ["*"], by="")], None, days(1, 2)),
    "a window": ([followed(TEN - days(4), days(2), window="4d")], None, days(2, 3, 5)),
    "a window stops at the last day": ([followed(TEN, days(9), window="7d")], None, days(9, 10)),
    "a month": ([followed(TEN | days(40), days(2, 9))], "MONTH", days(1)),
    "a week starts on Monday": ([followed(TEN, days(6, 7))], "WEEK", days(0, 7)),
    "a window into the next month": ([followed(days(30, 40), days(30), window="3d")], "MONTH", days(1, 32)),
    "a month's days": (
        [followed(days(3, 40)), followed(days(1, 32), days(32), by="month(d)")],
        None,
        days(40),
    ),
    "hours": ([followed(["2030-01-02T05:00:00Z"], ["2030-01-02T05:00:00Z"], by="hour(t)")], "DAY", days(2)),
    "an emptied day": ([followed(days(1), days(2), emptied=days(2))], None, days(2)),
    "ignored removals": ([followed(days(1), days(2), emptied=days(2), ignore_removals=True)], None, set()),
}


@pytest.mark.parametrize(("inputs", "grain", "due"), CASES.values(), ids=CASES)
def test_the_partitions_that_are_due(inputs, grain, due):
    assert Join(inputs, grain).due() == due


@pytest.mark.parametrize("seed", range(30))
def test_windows_and_joins_agree_with_counting_days(seed):
    random = Random(seed)
    flights, weather = (set(random.sample(range(60), 45)) for _ in range(2))
    changed, window = random.sample(sorted(flights), 4), random.randint(1, 9)
    inputs = [followed(days(*flights), days(*changed), window=f"{window}d"), followed(days(*weather))]
    expected = {it for it in flights & weather if any(0 <= it - one < window for one in changed)}
    assert Join(inputs, None).due() == days(*expected)


@pytest.mark.parametrize(
    ("table", "grain", "message"),
    [
        (followed([], by=""), None, "none of its tables has partitions"),
        (followed(["EWR"], by="origin", window="2d"), None, "not dates or times"),
        (followed(days(1), by="month(d)"), "DAY", "is finer than"),
    ],
)
def test_a_trigger_that_cannot_work_is_named(table, grain, message):
    assert message in str(next(Join([table], grain).problems()))
