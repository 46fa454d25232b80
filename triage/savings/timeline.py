"""A request's days, and how much money there is on each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import count, takewhile

from triage.errors import InvalidInput
from triage.savings.calendar import business_day
from triage.savings.interest import held_on
from triage.savings.quote import MAX_AMOUNT, MAX_MONTHS
from triage.savings.rates import add_months
from triage.savings.request import Flow, Request, Saver

MAX_FLOW_DAYS = 130  # Ten years of one monthly flow, and a few more.
MAX_START_MONTHS = 24


@dataclass(frozen=True)
class Timeline:
    start: date
    end: date  # The day of the withdrawal, which earns nothing.
    amount: int  # Before any flow.
    flows: tuple[tuple[date, int], ...] = ()  # Each day's sum, in order. The last may fall on the end.

    @property
    def days(self) -> int:
        return (self.end - self.start).days

    @cached_property
    def money(self) -> list[tuple[date, int]]:
        """All the principal, from each day on."""
        totals, total = {self.start: self.amount}, self.amount
        for day, won in self.flows:
            total += won
            if day < self.end:
                totals[day] = total
        return list(totals.items())

    def money_on(self, day: date) -> int:
        return held_on(day, self.money)

    @cached_property
    def peak(self) -> int:
        return max(won for _, won in self.money)


def timeline(saver: Saver, today: date) -> Timeline:
    """Raises `InvalidInput` if the dates or the sums don't fit together."""
    start = first_day(saver, today)
    end = _last_day(saver, start, today)
    by_day: Counter[date] = Counter()
    for flow in saver.flows:
        _check_day(flow, start, end, today)
        for day in flow_days(flow, end):
            by_day[day] += flow.amount
    if len(by_day) > MAX_FLOW_DAYS:
        raise InvalidInput(
            f"too many flows: they fall on {len(by_day)} days, and a plan takes at most {MAX_FLOW_DAYS}",
            code="too_many_flows",
        )
    line = Timeline(start, end, saver.amount, tuple(sorted(each for each in by_day.items() if each[1])))
    _check_money(line, saver.on_call)
    return line


def first_day(request: Request, today: date) -> date:
    """Money that is there today starts on the next business day, unless something falls due before it."""
    stated = request.starts_on or today
    if stated < today:
        raise InvalidInput(f"starts_on is in the past: today is {today}", code="starts_on_in_past")
    if stated > add_months(today, MAX_START_MONTHS):
        raise InvalidInput(f"starts_on must be within {MAX_START_MONTHS} months", code="starts_on_too_late")
    if stated > today:
        return stated
    start = business_day(today)
    ends_first = request.ends_on is not None and request.ends_on <= start
    return today if ends_first or any(flow.on < start for flow in request.flows) else start


def flow_days(flow: Flow, end: date) -> Iterator[date]:
    """A repeat on the last day would earn nothing, so repeats stop before it."""
    yield flow.on
    if flow.monthly:
        yield from takewhile(lambda day: day < end, (add_months(flow.on, n) for n in count(1)))


def whole_months(start: date, end: date) -> int:
    months = (end.year - start.year) * 12 + end.month - start.month
    return months if add_months(start, months) <= end else months - 1


def _last_day(saver: Saver, start: date, today: date) -> date:
    end = saver.ends_on
    if end is None:
        return add_months(start, saver.months or 0)
    if end < today:
        raise InvalidInput(f"ends_on is in the past: today is {today}", code="ends_on_in_past")
    if end < start + timedelta(1):
        raise InvalidInput(f"ends_on must be after the first day, {start}", code="ends_on_too_early")
    if end > add_months(start, MAX_MONTHS):
        raise InvalidInput(f"ends_on must be within {MAX_MONTHS} months", code="ends_on_too_late")
    if saver.months not in (None, whole_months(start, end)):
        raise InvalidInput("months and ends_on disagree: give one of them", code="two_periods")
    return end


def _check_day(flow: Flow, start: date, end: date, today: date) -> None:
    if flow.on < today:
        raise InvalidInput(f"the flow on {flow.on} is in the past: today is {today}", code="flow_in_past")
    if flow.on < start:
        raise InvalidInput(f"the flow on {flow.on} is before starts_on, {start}", code="flow_before_start")
    if flow.on > end:
        raise InvalidInput(f"the flow on {flow.on} is after the last day, {end}", code="flow_after_end")


def _check_money(line: Timeline, on_call: int) -> None:
    total = line.amount
    for day, won in line.flows:
        if total + won < 0:
            raise InvalidInput(
                f"the outflow of {-won:,} won on {day} is more than the money by then, {total:,} won",
                code="outflow_too_large",
            )
        total += won
    if not line.peak:
        raise InvalidInput("no money stays for even a day", code="amount_too_small")
    if line.peak > MAX_AMOUNT:
        raise InvalidInput(f"amount and flows must stay within {MAX_AMOUNT:,}", code="amount_too_large")
    if on_call > max(line.peak, line.amount):
        raise InvalidInput(f"on_call is more than the money, {line.peak:,} won", code="on_call_above_amount")
