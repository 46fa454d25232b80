"""The days on which a plan may open an account."""

from collections.abc import Iterator
from datetime import date
from typing import Literal

from triage.savings.calendar import business_day, last_business_day, next_opening, previous_opening
from triage.savings.search.options import changes
from triage.savings.search.problem import Offer, Problem
from triage.savings.search.pruning import may_trail_present_account

_LARGE_INFLOWS = 2

# What a plan may do when a rate changes: nothing; move money, or open an account whose own rate changes;
# move money, or open any account.
Freedom = Literal["none", "most", "all"]


def can_switch(problem: Problem) -> bool:
    """Money that can't be moved loses by waiting, unless it waits at a better rate or isn't there yet."""
    timed = [offer for offer in (*problem.offers, *problem.pockets) if offer.is_timed]
    if problem.lift or problem.pockets or cues(problem):
        return bool(timed)
    return any(may_trail_present_account(offer, problem) for offer in timed)


def ready_by(problem: Problem) -> date:
    """The last day on which an account can open and still miss no interest."""
    money_arrives = next(day for day, won in problem.line.money if won)
    return max(problem.first_opening, last_business_day(money_arrives))


def first_days(problem: Problem) -> set[date]:
    """For the first account: just early enough for one, two or more to be open when the money arrives."""
    days = [ready_by(problem)]
    while len(days) < problem.max_accounts and days[-1] > problem.first_opening:
        days.append(max(problem.first_opening, previous_opening(days[-1], problem.gap_days)))
    if any(offer.rewards_an_early_opening for offer in problem.offers):
        days.append(problem.first_opening)
    return set(days)


def cues(problem: Problem) -> set[date]:
    """Days worth starting a bonus's clock on: a held account's rate changes, or the money doubles."""
    line = problem.line
    large = sorted(((won, day) for day, won in line.flows if 2 * won >= line.money_on(day) > 0), reverse=True)
    days = {day for _, day in large[:_LARGE_INFLOWS]}
    for *_, fullest in problem.held:
        assert fullest.holding
        days.update(changes(fullest, fullest.holding.opened, line.start, line.end))
    return {business_day(day) for day in days if ready_by(problem) < business_day(day) < line.end}


def openings(problem: Problem, offers: list[Offer], freedom: Freedom) -> Iterator[tuple[date, Offer]]:
    """Each day and offer that a plan may open, in order: as early as allowed, or when a rate changes."""
    early = _as_early_as_allowed(problem)
    timed = [offer for offer in offers if offer.is_timed and freedom != "none"]
    # An account that may open empty loses nothing by opening early.
    may_wait = {*timed, *(offer for offer in offers if offer.product.min_balance and not problem.is_lump_sum)}
    later = _when_a_rate_changes(problem, timed) if timed else set()
    for day in sorted(early | later):
        yield from ((day, offer) for offer in offers if freedom == "all" or day in early or offer in may_wait)


def _as_early_as_allowed(problem: Problem) -> set[date]:
    days = first_days(problem)
    for _ in range(problem.max_accounts - 1):
        days |= {next_opening(day, problem.gap_days) for day in days}
    return {day for day in days if day < problem.line.end}


def _when_a_rate_changes(problem: Problem, timed: list[Offer]) -> set[date]:
    line, gap = problem.line, problem.gap_days
    days = first_days(problem)
    second = next_opening(min(days), gap)
    for _ in range(problem.max_accounts - 1):
        stops = (stop for day in days for offer in timed for stop in changes(offer, day, day, line.end))
        reached = {business_day(stop) for stop in stops} | {next_opening(day, gap) for day in days}
        days |= {day for day in reached if second <= day < line.end}
    days |= {each for day in cues(problem) for each in (day, next_opening(day, gap))}
    return {day for day in days if day < line.end}
