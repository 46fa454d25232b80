"""When the money is there, when it is needed, and what comes and goes between."""

from datetime import date, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta

from triage.desks.parking.reader.tally import Tally, pair
from triage.desks.parking.reader.things import Thing
from triage.language.dates import Range
from triage.language.durations import whole_months

OPEN_ENDED_MONTHS = 12
_FLOWS = {"in": 1, "monthly_in": 1, "out": -1, "monthly_out": -1}
_MONTH = relativedelta(months=1)


def read_period(tally: Tally) -> None:
    if start := tally.take_one("start"):
        day = _day(tally, start, is_arriving=True)
        if day > tally.context.today or tally.value("starts_on"):
            tally.changes["starts_on"] = day
    if end := tally.take_one("end"):
        _set_end(tally, end)
    _stretch(tally)
    if tally.says("open_ended") and not _has_an_end(tally):
        tally.changes["months"] = OPEN_ENDED_MONTHS
    if tally.says("all_at_once") or tally.says("in_parts"):
        tally.changes["all_at_once"] = tally.says("all_at_once")


def read_flows(tally: Tally) -> None:
    sums = tally.take(*_FLOWS)
    if not sums:
        return
    corrected = {won for each in tally.things if each.role == "replaced" for won in each.won}
    flows = [dict(flow) for flow in tally.value("flows") or () if abs(flow["amount"]) not in corrected]
    for each, near in pair(sums, tally.having("on")).items():
        days = [day for day in near if len(near) == 1 or not tally.has_a_sum_between(day, each)]
        tally.used.update(days)
        amount, monthly = _FLOWS[each.role] * each.won[0], each.role.startswith("monthly")
        if not days and any((flow["amount"], flow["monthly"]) == (amount, monthly) for flow in flows):
            continue  # It is spoken of again.
        if monthly and (
            tally.outside("interval") or (tally.outside("daily") and "interest" not in tally.cues)
        ):
            tally.refuse([each, *days], "unsupported")  # A request has no weekly or quarterly flows.
            continue
        if monthly and not tally.is_unsure_of("date"):
            dates = [_first_payment(tally, each, days)]
        else:
            dates = [] if monthly else [_day(tally, day, is_arriving=amount > 0) for day in days]
        if not dates:
            tally.refuse([each], "incomplete")
        for on in dates:
            flow = {"on": on, "amount": amount, "monthly": monthly}
            flows = flows if flow in flows else [*flows, flow]
    if flows != list(tally.value("flows") or ()):
        tally.changes["flows"] = flows
        _fold_into_the_period(tally, flows)
        if (
            tally.value("amount") is None
            and tally.outside("nothing")
            and not tally.is_unsure_of("sum", "number")
        ):
            tally.changes["amount"] = 0


def days_of(thing: Thing, today: date) -> Range:
    """The days that a date could mean, or the day that a period from today ends on."""
    if thing.day and thing.day.future:
        return thing.day.future
    return Range(today + thing.lengths[0], today + thing.lengths[0])


def first_day(tally: Tally) -> date:
    return tally.value("starts_on") or tally.context.today


def _day(tally: Tally, thing: Thing, *, is_arriving: bool) -> date:
    """The safe day of those that "3월" could mean: money comes on the last, and is needed on the first."""
    days = days_of(thing, tally.context.today)
    if days.first != days.last:
        tally.rough.append(thing)
    has_begun = days.first <= tally.context.today
    return days.last if is_arriving or has_begun else days.first


def _set_end(tally: Tally, end: Thing) -> None:
    if end.lengths:
        _set_length(tally, end.lengths[0])
        return
    days, start = days_of(end, tally.context.today), first_day(tally)
    months = (days.first.year - start.year) * 12 + days.first.month - start.month
    is_a_whole_month = days.first + _MONTH == days.last + timedelta(1)
    if is_a_whole_month and months > 0 and not tally.says("all_at_once"):
        tally.changes["months"] = months
    else:
        tally.changes["ends_on"] = _day(tally, end, is_arriving=False)


def _set_length(tally: Tally, length: relativedelta) -> None:
    if length.days:
        tally.changes["ends_on"] = first_day(tally) + length
    else:
        tally.changes["months"] = whole_months(length)


def _stretch(tally: Tally) -> None:
    """ "3개월 더", "두 달 줄여", "기간 두 배". A period given outright in the same message is the result."""
    if not _has_an_end(tally) or tally.changes.keys() & {"months", "ends_on"}:
        return
    ends_on, months = tally.value("ends_on"), tally.value("months")
    for each in tally.take("longer", "shorter"):
        step = each.lengths[0] if each.role == "longer" else -each.lengths[0]
        if ends_on:
            tally.changes["ends_on"] = ends_on + step
        else:
            _set_length(tally, relativedelta(months=months) + step)
    if not ends_on and (factor := tally.take_one("period_times")):
        tally.changes["months"] = round(months * factor.number)


def _first_payment(tally: Tally, payment: Thing, days: list[Thing]) -> date:
    """ "2월부터 매달 8일" gives the month and the day apart. With neither, it is a month after the start."""
    start = first_day(tally)
    ranges = [days_of(each, tally.context.today) for each in days]
    exact = [each.first for each in ranges if each.first == each.last]
    if not exact:
        tally.rough.append(payment)
    earliest = max([start + timedelta(1), *(each.first for each in ranges)])
    anchor = min(exact, default=start)
    on = earliest + relativedelta(day=anchor.day)
    return on if on >= earliest else earliest + relativedelta(months=1, day=anchor.day)


def _fold_into_the_period(tally: Tally, flows: list[dict[str, Any]]) -> None:
    """Money that arrives when there is none is the start, and a payment that takes the rest is the end."""
    if not flows or any(flow["monthly"] for flow in flows):
        return
    flows.sort(key=lambda flow: flow["on"])
    amount = tally.value("amount")
    if not amount and flows[0]["amount"] > 0:
        first = flows.pop(0)
        tally.changes |= {"amount": first["amount"], "starts_on": first["on"]}
    elif amount and amount + sum(flow["amount"] for flow in flows) == 0 and not _has_an_end(tally):
        tally.changes |= {"ends_on": flows.pop()["on"], "all_at_once": True}


def _has_an_end(tally: Tally) -> bool:
    return bool(tally.value("months") or tally.value("ends_on"))
