"""Branch and bound over which accounts to open, in which order and on which days.

The bound puts a price on money. At any price, a plan gains no more than the price of the whole amount plus
what each account could gain by itself over that price. These surpluses add up, so one array operation
bounds every way of adding an account.
"""

from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from math import inf
from time import thread_time
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.savings.calendar import business_day, next_opening
from triage.savings.search.allocation import Curve, allocate
from triage.savings.search.offers import Floats, Offer, Problem, contenders, may_trail_present_account
from triage.savings.search.options import Option, changes, forgone, option

_PRICES = 40
_MOST_DAYS = 48
_NOTHING = 1e-4  # Of the best gain: an account that adds less is a tie, and ties go to fewer accounts.
_MARGIN = 3e-3  # How far the tables may misjudge a plan that moves money.

Indices = NDArray[np.intp]
# What a plan may do when a rate changes: nothing; move money, or open an account whose own rate changes;
# move money, or open any account.
Freedom = Literal["none", "most", "all"]


class Draft(NamedTuple):
    gain: float  # Net interest over leaving the money where it is.
    options: tuple[Option, ...]
    days: list[int]  # On which money may move, and the end.
    balances: Floats  # By account and period.


def drafts(problem: Problem, freedom: Freedom, *, keep: int, seconds: float) -> tuple[list[Draft], bool]:
    """Up to `keep` plans that are close to the best, best first, and whether the search came to its end."""
    if problem.first_opening >= problem.end or not problem.offers:
        return [], True
    tree = _Tree(problem, freedom, keep, thread_time() + seconds)
    tree.grow((), tree.cost, np.arange(len(tree.options)))
    return [draft for _, draft in tree.found.values()], tree.complete and not tree.timed_out


def can_switch(problem: Problem) -> bool:
    """Money that can't be moved loses by waiting, unless it waits at a better rate."""
    timed = [offer for offer in problem.offers if offer.is_timed]
    return bool(timed) and (problem.lift or any(may_trail_present_account(o, problem) for o in timed))


class _Tree:
    def __init__(self, problem: Problem, freedom: Freedom, keep: int, deadline: float) -> None:
        self.problem, self.freedom, self.keep, self.deadline = problem, freedom, keep, deadline
        offers = contenders(problem)
        openings = list(_openings(problem, offers, freedom))
        # The tables grow with the square of the days. Past this many, the latest go untried.
        days = sorted({day for day, _ in openings})
        self.complete = len(days) <= _MOST_DAYS
        openings = [(day, n) for day, n in openings if day <= days[:_MOST_DAYS][-1]]
        self.options = [option(offers[n], day, problem.end, problem.amount) for day, n in openings]
        self.opens = np.array([day.toordinal() for day, _ in openings])
        self.offer_of = [n for _, n in openings]
        self.follows = np.array([[later.may_follow(o) for later in offers] for o in offers])[:, self.offer_of]
        self.days = self._move_days(self.options) if problem.lift else [self.opens[0], self.options[0].end]
        self.levels, self.gains = _tables(problem, self.options, self.days)
        self.cost, self.surplus = _surpluses(self.levels, self.gains, problem.amount)
        self.total_surplus = self.surplus.sum(axis=2)
        self.curves: dict[tuple[int, int, int], Curve] = {}
        self.found: dict[object, tuple[float, Draft]] = {}
        self.best = self.bar = 0.0
        self.timed_out = False

    def grow(self, chosen: tuple[int, ...], priced: Floats, rest: Indices) -> None:
        """Try each account that can be next. `priced` is the bound on `chosen`, by price and period."""
        slots = self._slots(chosen)
        if not slots or not len(rest) or self._bound_at_one_price(priced, rest, slots) <= self.bar:
            return
        bound = priced.min(axis=0).sum()
        adds = (priced[:, None] + self.surplus[:, rest]).min(axis=0).sum(axis=1) - bound
        # An account adds no more to a larger plan than it does to this one.
        later = sum(adds[self.opens[rest] >= day].max(initial=0) for day in slots[1:])
        others = later + adds.max() * (len(slots) > 1)
        hopeful = self._is_hopeful(bound + others, adds)
        rest, adds = rest[hopeful], adds[hopeful]
        next_days = self._next_days(chosen, slots[0])
        # The bound flatters an account that shares its bank's protection, so try those last.
        banks = {self.options[index].offer.bank for index in chosen}
        for place in np.lexsort((-adds, [self.options[index].offer.bank in banks for index in rest])):
            index = int(rest[place])
            if self._out_of_time():
                return
            if self.opens[index] in next_days and self._is_hopeful(bound + later, adds[place]):
                if self._is_hopeful(bound, adds[place]):
                    self._weigh((*chosen, index))
                if len(slots) > 1:
                    self.grow((*chosen, index), priced + self.surplus[:, index], self._after(index, rest))

    def _is_hopeful(self, others: float, adds: Any) -> Any:
        """An account that seems to add nothing may supply a day to move on, but that must clearly pay."""
        return (others + adds > self.bar) & (
            (adds > self.best * _NOTHING) | (others > self.best * (1 + _MARGIN))
        )

    def _bound_at_one_price(self, priced: Floats, rest: Indices, slots: list[int]) -> float:
        past = max(int(np.searchsorted(self.days, slots[0], "right")) - 1, 0)
        total = priced[:, past:].sum(axis=1)
        for day in slots:
            total += self.total_surplus[:, rest[self.opens[rest] >= day]].max(axis=1, initial=0)
        return float(priced[:, :past].min(axis=0).sum() + total.min())

    def _out_of_time(self) -> bool:
        self.timed_out = bool(self.found) and thread_time() > self.deadline
        return self.timed_out

    def _slots(self, chosen: tuple[int, ...]) -> list[int]:
        """The earliest day for each account that may still be opened."""
        problem, slots = self.problem, list[int]()
        last = self.options[chosen[-1]].opened if chosen else None
        for _ in range(problem.max_accounts - len(chosen)):
            last = next_opening(last, problem.gap_days) if last else problem.first_opening
            slots += [last.toordinal()] if last < problem.end else []
        return slots

    def _next_days(self, chosen: tuple[int, ...], earliest: int) -> set[int]:
        ends = [day for index in chosen for day in self.options[index].starts[1:]]
        later = (business_day(date.fromordinal(day)).toordinal() for day in ends)
        return {earliest, *(day for day in later if day > earliest and self.freedom != "none")}

    def _after(self, index: int, rest: Indices) -> Indices:
        earliest = next_opening(self.options[index].opened, self.problem.gap_days).toordinal()
        fits: NDArray[np.bool_] = self.follows[self.offer_of[index], rest]
        return rest[fits & (rest > index) & (self.opens[rest] >= earliest)]

    def _move_days(self, options: list[Option]) -> list[int]:
        moves = {day for each in options for day in each.starts[: 1 if self.freedom == "none" else None]}
        return [*sorted(moves), options[0].end]

    def _weigh(self, chosen: tuple[int, ...]) -> None:
        options = [self.options[index] for index in chosen]
        if any(len(each.levels) == 1 for each in options):  # Its least balance would not be protected.
            return
        days = self._move_days(options)
        rooms = {each.offer.bank: each.protected for each in sorted(options, key=lambda o: -o.protected)}
        gain, balances = 0.0, np.zeros((len(chosen), len(days) - 1))
        for period, (first, stop) in enumerate(pairwise(days if self.problem.lift else self.days)):
            curves = [self._curve(i, first, stop) for i in chosen if self.opens[i] < stop]
            more, held = allocate(curves, self.problem.amount, rooms)
            if (gain := gain + more) == -inf:
                return
            balances[: len(held), period:] = np.array(held)[:, None]
        balances *= self.opens[list(chosen), None] <= days[:-1]
        self._remember(Draft(gain, tuple(options), days, balances))

    def _curve(self, index: int, first: int, stop: int) -> Curve:
        if (key := (index, first, stop)) not in self.curves:
            each = self.options[index]
            span = slice(int(each.starts[0] >= first), len(each.levels))  # It can't open empty.
            gains = self.gains[index, span, self.days.index(first) : self.days.index(stop)].sum(axis=1)
            self.curves[key] = Curve(each.offer.bank, each.levels[span].tolist(), gains.tolist())
        return self.curves[key]

    def _remember(self, draft: Draft) -> None:
        score = draft.gain * (1 - _NOTHING * len(draft.options))
        key = frozenset((each.offer.product.id, each.opened) for each in draft.options)
        if score <= max(self.bar, self.found[key][0] if key in self.found else 0):
            return
        self.found[key] = score, draft
        self.best = max(self.best, score)
        ranked = sorted(self.found.items(), key=lambda item: -item[1][0])[: self.keep]
        self.found = {key: entry for key, entry in ranked if entry[0] >= self.best * (1 - _MARGIN)}
        self.bar = max(self.best * (1 - _MARGIN), ranked[-1][1][0] if len(ranked) == self.keep else 0)


def _openings(problem: Problem, offers: list[Offer], freedom: Freedom) -> Iterator[tuple[date, int]]:
    """Each day and offer that a plan may open, in order: as early as allowed, or when a rate changes."""
    first, end = problem.first_opening, problem.end
    timed = [offer for offer in offers if freedom != "none" and offer.is_timed]
    days, early = {first}, [first]
    for _ in range(problem.max_accounts - 1):
        early.append(next_opening(early[-1], problem.gap_days))
        ends = {business_day(stop) for day in days for offer in timed for stop in changes(offer, day, end)}
        reached = ends | {next_opening(day, problem.gap_days) for day in days}
        days |= {day for day in reached if early[1] <= day < end}
    for day in sorted(days):
        yield from ((day, n) for n, o in enumerate(offers) if freedom == "all" or day in early or o in timed)


def _tables(problem: Problem, options: list[Option], days: list[int]) -> tuple[Floats, Floats]:
    """Levels by option, and their gain over the present account by period. Short rows repeat their end."""
    size, at = max(len(each.levels) for each in options), np.array(days, dtype=float)
    levels, worth = np.empty((len(options), size)), np.empty((len(options), size, len(days)))
    for index, each in enumerate(options):
        rows = np.minimum(np.arange(size), len(each.levels) - 1)
        levels[index], worth[index] = each.levels[rows], each.worth(at)[rows]
    waiting = {
        day: forgone(problem, np.maximum(days, day).tolist()) for day in {o.starts[0] for o in options}
    }
    worth -= levels[:, :, None] * np.array([waiting[each.starts[0]] for each in options])[:, None]
    return levels, np.diff(worth)


def _surpluses(levels: Floats, gains: Floats, amount: int) -> tuple[Any, Any]:
    """The amount's cost by price and period, and each option's surplus by price, option and period."""
    widths = np.diff(levels)
    wide = widths >= widths.max(initial=0) / 10
    # The bound is exact when the price is the rate that the last won earns, so take prices from the rates.
    offered = np.diff(gains, axis=1)[wide] / np.maximum(widths[wide], 1)[:, None]
    prices = np.zeros((_PRICES + 1, gains.shape[2]))
    for period, column in enumerate(offered.T):
        if len(rates := np.sort(column[column > 0])):
            prices[1:, period] = rates[(np.linspace(0, 1, _PRICES) ** 0.6 * (len(rates) - 1)).astype(int)]
    price, held, gain = (each.astype(np.float32) for each in (prices, levels, gains))  # Twice as fast.
    surplus = np.zeros((_PRICES + 1, len(gains), gains.shape[2]), dtype=np.float32)
    for level in range(1, levels.shape[1]):
        np.maximum(surplus, gain[:, level] - price[:, None] * held[:, level, None], out=surplus)
    return prices * amount, surplus
