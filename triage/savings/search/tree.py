"""Branch and bound over which accounts to open, in which order and on which days.

Surpluses add up (see `tables`), so one array operation bounds every way of adding an account.
"""

from collections.abc import Iterator
from datetime import date
from itertools import combinations, pairwise, product
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.savings.calendar import business_day, next_opening
from triage.savings.search import openings
from triage.savings.search.allocation import allocate
from triage.savings.search.limited import LimitedAccounts
from triage.savings.search.openings import Freedom
from triage.savings.search.options import Floats, Option, forgone, option_of
from triage.savings.search.problem import Clock, Problem
from triage.savings.search.pruning import contenders
from triage.savings.search.tables import Tables

_MOST_DAYS = 48
_MOST_CELLS = 150_000  # Options times periods, which is what the tables' memory grows with.
_MOST_DATED_CELLS = 50_000  # A dated plan keeps more tables.
_NOTHING = 1e-4  # Of the best gain: an account that adds less is a tie, and ties go to fewer accounts.
_MARGIN = 3e-3  # How far the tables may misjudge a plan that moves money.

Indices = NDArray[np.intp]
Chosen = tuple[int, ...]


class Draft(NamedTuple):
    gain: float  # For a lump sum, net interest over leaving it where it is; otherwise all net interest.
    options: tuple[Option, ...]
    days: list[int]  # On which money may move, and the end.
    balances: Floats  # By account and period.

    @property
    def dates(self) -> list[date]:
        """The first day of each period."""
        return [date.fromordinal(day) for day in self.days[:-1]]


def drafts(
    problem: Problem, freedom: Freedom, keep: int, clock: Clock, *, rough: bool = False
) -> tuple[list[Draft], bool]:
    """Up to `keep` plans that are close to the best, best first, and whether the search came to its end.

    A `rough` search may overrate limited accounts' plans a little, and is only for comparing with its like.
    """
    options, complete = _options(problem, freedom)
    if not options:
        return [], complete
    for option in options if freedom != "none" else ():
        option.tabulate()
        if clock.has_run_out:
            return [], False
    tree = _Tree(problem, options, freedom, keep, clock, rough)
    tree.search()
    return [draft for _, draft in tree.found.values()], complete and not tree.timed_out


def fixed_days(problem: Problem) -> set[int]:
    """The days on which any plan may move money, whatever it holds. A lump sum has none."""
    if problem.is_lump_sum:
        return set()
    days = [day for day, _ in problem.line.money]
    if not problem.lift:
        days += problem.access.leaving_days
    return {day.toordinal() for day in days}


def _options(problem: Problem, freedom: Freedom) -> tuple[list[Option], bool]:
    """Held accounts, pockets, then new accounts by day; and whether those are all there are."""
    line = problem.line
    given = [
        option_of(offer, offer.holding.opened, line)
        for each in problem.held
        for offer in each
        if offer.holding
    ]
    if problem.max_accounts:
        given += [option_of(offer, line.start, line) for offer in problem.pockets]
    found = list(openings.openings(problem, contenders(problem), freedom))
    # The tables grow with the square of the days. Past their size, the latest go untried.
    days = sorted({day for day, _ in found})[:_MOST_DAYS]
    moves, new = fixed_days(problem), list[Option]()
    most_cells = _MOST_CELLS if problem.is_lump_sum else _MOST_DATED_CELLS
    for day, offer in found:
        if day > days[-1] or len(new) * len(moves) > most_cells:
            break
        new.append(option_of(offer, day, line))
        moves.update(new[-1].starts if problem.lift else new[-1].starts[:1])
    return given + new, len(new) == len(found)


class _Tree:
    def __init__(
        self, problem: Problem, options: list[Option], freedom: Freedom, keep: int, clock: Clock, rough: bool
    ) -> None:
        self.problem, self.options, self.freedom, self.keep, self.clock = (
            problem,
            options,
            freedom,
            keep,
            clock,
        )
        offers = list(dict.fromkeys(option.offer for option in options))
        number = {offer: index for index, offer in enumerate(offers)}
        self.offer_of = [number[option.offer] for option in options]
        self.follows = np.array([[later.may_follow(each) for later in offers] for each in offers])[
            :, self.offer_of
        ]
        # Zero for an account that needs no wait.
        self.opens = np.array(
            [0 if o.offer.holding or o.offer.pocket else o.opened.toordinal() for o in options]
        )
        self.first_days, self.cues = openings.first_days(problem), openings.cues(problem)
        self.ready_by = openings.ready_by(problem)
        self.fixed_days = fixed_days(problem)

        self.one_deposit = problem.is_lump_sum and not problem.lift
        days = self._move_days(options)
        self.tables = Tables(problem, options, [days[0], days[-1]] if self.one_deposit else days)
        self.total_surplus = self.tables.surplus.sum(axis=2)
        is_limited = not problem.is_lump_sum and any(problem.is_limited(offer) for offer in offers)
        self.limited = LimitedAccounts(self.tables, self.opens, clock, rough) if is_limited else None
        self.baseline = 0.0 if problem.is_lump_sum else self._present_interest() + 1

        self.found: dict[object, tuple[float, Draft]] = {}
        self.best = self.bar = 0.0
        self.timed_out = False

    def search(self) -> None:
        cost = self.tables.cost + self.baseline / self.tables.cost.shape[1]
        for root in self._roots():
            priced = cost + self.tables.surplus[:, root].sum(axis=1)
            if root and priced.min(axis=0).sum() > self.bar:
                self._weigh(root)
            fits = self.follows[[self.offer_of[index] for index in root]].all(axis=0)
            self._grow(root, priced, np.flatnonzero(fits & (self.opens > 0)))
            if self._out_of_time():
                return

    def _roots(self) -> Iterator[Chosen]:
        """Each way to start: every held account, with the salary at no more than one, and some pockets."""
        index_of = {option.offer: index for index, option in enumerate(self.options)}
        counts = range(min(len(self.problem.pockets), self.problem.max_accounts) + 1)
        pocket_sets = [each for count in counts for each in combinations(self.problem.pockets, count)]
        for held in product(*(reversed(offers) for offers in self.problem.held)):
            for pockets in pocket_sets:
                if all(later.may_follow(earlier) for earlier, later in combinations((*held, *pockets), 2)):
                    yield tuple(index_of[offer] for offer in (*held, *pockets))

    def _grow(self, chosen: Chosen, priced: Floats, rest: Indices) -> None:
        """Try each account that can be next. `priced` is the bound on `chosen`, by price and period."""
        slots, surplus = self._slots(chosen), self.tables.surplus
        if not slots or not len(rest) or self._bound_at_one_price(priced, rest, slots) <= self.bar:
            return
        bound = priced.min(axis=0).sum()
        adds = _least_over_prices(priced, surplus, rest).sum(axis=1) - bound
        # An account adds no more to a larger plan than it does to this one.
        later = sum(adds[self.opens[rest] >= day].max(initial=0) for day in slots[1:])
        others = later + adds.max() * (len(slots) > 1)
        hopeful = self._is_hopeful(bound + others, adds)
        rest, adds = rest[hopeful], adds[hopeful]
        places = np.flatnonzero(np.isin(self.opens[rest], self._next_days(chosen, slots[0])))
        for place in self._in_order(chosen, rest[places], adds[places], slots, places):
            index = int(rest[place])
            if self._out_of_time():
                return
            if self._is_hopeful(bound + later, adds[place]) and self._limits_allow(chosen, index, slots[1:]):
                if self._is_hopeful(bound, adds[place]) and self._limits_allow(chosen, index, []):
                    self._weigh((*chosen, index))
                if len(slots) > 1:
                    self._grow((*chosen, index), priced + surplus[:, index], self._after(index, rest))

    def _in_order(
        self, chosen: Chosen, nexts: Indices, adds: Floats, slots: list[int], places: Indices
    ) -> Indices:
        if self.limited:
            adds = self.limited.bounds(chosen, nexts, slots[1:]) + self.baseline
            hopeful = adds > self.bar
            nexts, places, adds = nexts[hopeful], places[hopeful], adds[hopeful]
        # The bound flatters an account that shares its bank's protection, so try those last.
        banks = {self.options[index].offer.bank for index in chosen}
        shares_a_bank = np.array([self.options[index].offer.bank in banks for index in nexts])
        return places[np.lexsort((-adds, shares_a_bank))]

    def _is_hopeful(self, others: float, adds: Any) -> Any:
        """An account that seems to add nothing may supply a day to move on, but that must clearly pay."""
        matters = (adds > self.best * _NOTHING) | (others > self.best * (1 + _MARGIN))
        return (others + adds > self.bar) & matters

    def _limits_allow(self, chosen: Chosen, index: int, later: list[int]) -> bool:
        if not self.limited:
            return True
        bound = self.limited.bounds(chosen, np.array([index]), later)[0] + self.baseline
        return bool(bound * (1 - _NOTHING * (len(chosen) + 1)) > self.bar * (1 + _NOTHING))

    def _bound_at_one_price(self, priced: Floats, rest: Indices, slots: list[int]) -> float:
        past = max(int(np.searchsorted(self.tables.days, slots[0], "right")) - 1, 0)
        total = priced[:, past:].sum(axis=1)
        for day in slots:
            total += self.total_surplus[:, rest[self.opens[rest] >= day]].max(axis=1, initial=0)
        return float(priced[:, :past].min(axis=0).sum() + total.min())

    def _out_of_time(self) -> bool:
        self.timed_out = bool(self.found) and self.clock.has_run_out
        return self.timed_out

    def _last_opened(self, chosen: Chosen) -> date | None:
        return self.options[chosen[-1]].opened if chosen and self.opens[chosen[-1]] else None

    def _slots(self, chosen: Chosen) -> list[int]:
        """The earliest day for each account that may still be opened."""
        problem, slots, last = self.problem, [], self._last_opened(chosen)
        for _ in range(problem.max_accounts + len(problem.held) - len(chosen)):
            last = next_opening(last, problem.gap_days) if last else min(self.first_days)
            if last < problem.line.end:
                slots.append(last.toordinal())
        return slots

    def _next_days(self, chosen: Chosen, earliest: int) -> list[int]:
        days = set() if self._last_opened(chosen) else set(self.first_days)
        if self.freedom != "none":
            changes = (day for index in chosen for day in self.options[index].starts[1:])
            days |= self.cues | {business_day(date.fromordinal(day)) for day in changes}
        return [earliest, *(day.toordinal() for day in days if day.toordinal() > earliest)]

    def _after(self, index: int, rest: Indices) -> Indices:
        earliest = next_opening(self.options[index].opened, self.problem.gap_days).toordinal()
        fits: NDArray[np.bool_] = self.follows[self.offer_of[index], rest]
        return rest[fits & (rest > index) & (self.opens[rest] >= earliest)]

    def _move_days(self, options: list[Option]) -> list[int]:
        days = set(self.fixed_days)
        for option in options:
            follows_its_rate = self.freedom != "none" or option.offer.holding
            days.update(option.starts if follows_its_rate else option.starts[:1])
        return [*sorted(days), options[0].end]

    def _present_interest(self) -> float:
        return float(np.diff(forgone(self.problem, self.tables.days)) @ list(self.tables.money.values()))

    def _weigh(self, chosen: Chosen) -> None:
        options = [self.options[index] for index in chosen]
        new = [option for option in options if not option.offer.holding]
        if any(len(option.levels) == 1 for option in new):  # Its least balance would not be protected.
            return
        last = self._last_opened(chosen)
        if last and last < self.ready_by and not any(option.offer.rewards_an_early_opening for option in new):
            return  # The same accounts are also tried on later days, which are as good.
        days = self._move_days(options)
        rooms = {
            each.offer.bank: each.protected for each in sorted(options, key=lambda each: -each.protected)
        }
        if self.limited and any(self.problem.is_limited(option.offer) for option in options):
            gain, balances = self.limited.allocate(chosen, days, rooms, self.bar - self.baseline)
        else:
            gain, balances = self._allocate_by_period(chosen, days, rooms)
        self._remember(Draft(gain + self.baseline, tuple(options), days, balances))

    def _allocate_by_period(
        self, chosen: Chosen, days: list[int], rooms: dict[str, int]
    ) -> tuple[float, Floats]:
        """Where money moves freely, each period is a problem of its own."""
        firsts = [self.options[index].starts[0] for index in chosen]
        gain, balances = 0.0, np.zeros((len(chosen), len(days) - 1))
        for period, (first, stop) in enumerate(pairwise(self.tables.days if self.one_deposit else days)):
            curves = [
                self.tables.curve(i, first, stop) for i, day in zip(chosen, firsts, strict=True) if day < stop
            ]
            more, held = allocate(curves, self.tables.money[first], rooms) if curves else (0, [])
            if (gain := gain + more) == -inf:
                break
            balances[: len(held), period:] = np.array(held)[:, None]
        return gain, balances * (np.array(firsts)[:, None] <= days[:-1])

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


def _least_over_prices(priced: Floats, surplus: Floats, rest: Indices) -> Floats:
    """The bound by period with each of `rest` added, worked out in pieces that fit the processor's cache."""
    size = max(20_000 // priced.size, 1) * 4
    pieces = [
        (priced[:, None] + surplus[:, rest[at : at + size]]).min(axis=0) for at in range(0, len(rest), size)
    ]
    return np.concatenate(pieces)
