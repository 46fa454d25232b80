"""The best plan with dates, by trying every balance on every day. It shares no code with the planner."""

from itertools import permutations
from math import ceil
from types import SimpleNamespace

import numpy as np

from tests.savings.dated_oracle import (
    bonuses_on,
    days_between,
    flows_by_day,
    held_accounts,
    interest,
    needs_by_day,
)
from tests.savings.plan_oracle import DAY, MILLION, after_gap, months_later, present_account, workday, yearly


def brute_force(catalog, saver, today, unit):
    """The most net interest with balances in whole units, which may change on any day."""
    start, end = saver.starts_on, saver.ends_on
    held = list(held_accounts(catalog, saver, start).values())
    yes = {fact for fact, answer in saver.answers.items() if answer == "yes"}
    groups = {each.item.exclusion_group for each in held}
    usable = [
        item
        for item in catalog.products
        if item not in [each.item for each in held]
        and not (item.exclusion_group and (item.bank in saver.existing or item.exclusion_group in groups))
    ]
    best = 0
    for items in (each for count in range(3) for each in permutations(usable, count)):
        if sum(bool(item.exclusion_group) for item in items) > 1:
            continue
        for days in _opening_days(items, saver, today):
            new = [
                SimpleNamespace(item=item, opened=day, first=0, limited=True, is_held=False)
                for item, day in zip(items, days, strict=True)
            ]
            for facts in _fact_choices([*held, *new], yes, saver):
                best = max(best, _best_balances([*held, *new], facts, saver, start, end, unit))
    return best


def _opening_days(items, saver, today):
    """As early as allowed, or just in time for the money; the second also when the first's bonus ends."""
    gap, start = saver.opening_gap_days, saver.starts_on
    earliest = max([today, *(after_gap(held.opened_on, gap) for held in saver.held if held.opened_on)])
    ahead = [day for day in days_between(earliest, start + DAY) if day == workday(day)]
    in_time = [day for day in ahead if ahead and after_gap(day, gap) <= ahead[-1]]
    if not items:
        yield ()
        return
    for first in {*ahead[-1:], *(in_time[-1:] or [earliest])}:
        second = after_gap(first, gap)
        met = (bonus for bonus in items[0].bonuses if all(fact in saver.answers for fact in bonus.needs))
        ends = (workday(months_later(first, bonus.months)) for bonus in met if bonus.months)
        for days in {(first, max(second, day))[: len(items)] for day in (second, *ends)}:
            if days[-1] < saver.ends_on:
                yield days


def _fact_choices(accounts, yes, saver):
    takers = [n for n, each in enumerate(accounts) if "salary" in each.item.facts & yes]
    for taker in takers or [None]:
        choice = []
        for n, each in enumerate(accounts):
            known = [*(() if each.is_held else saver.existing), *(other.item.bank for other in accounts[:n])]
            choice.append(
                yes - {f"first_customer:{bank}" for bank in known} - ({"salary"} if n != taker else set())
            )
        yield choice


def _best_balances(accounts, facts, saver, start, end, unit):
    """Dynamic programming over days, on simple interest. Its best path is then priced exactly."""
    days, flows, needs = days_between(start, end), flows_by_day(saver, end), needs_by_day(saver, end)
    money = dict(zip(days, saver.amount + np.cumsum([flows[day] for day in days]), strict=True))
    is_limited = [each.limited and saver.answers["limit_lift"] != "yes" for each in accounts]
    leaving = set()
    for due in sorted(needs, reverse=True):
        leaving |= set(
            [due - n * DAY for n in range(1, 11) if due - n * DAY not in leaving][
                : ceil(needs[due] / MILLION)
            ]
        )
    size = max(*money.values(), saver.amount) // unit + 1
    grid = list(np.indices([size] * len(accounts), sparse=True))
    won = [axis * unit for axis in grid]
    total, locked = sum(won), sum(each for each, limited in zip(won, is_limited, strict=True) if limited)
    fits = np.ones([size] * len(accounts), dtype=bool)
    for each, held in zip(accounts, won, strict=True):
        fits &= (held == 0) | ((held >= each.item.min_balance) & (held <= (each.item.max_balance or held)))
        at_bank = sum(other for n, other in enumerate(won) if accounts[n].item.bank == each.item.bank)
        fits &= (
            at_bank * (1 + 0.08 * len(days) / 365) + saver.existing.get(each.item.bank, 0) <= 100 * MILLION
        )
    values = [np.full(fits.shape, -np.inf)]
    values[0][tuple(each.first // unit for each in accounts)] = 0
    for day in days:
        best = values[-1]
        for axis, limited in enumerate(is_limited):
            best = np.maximum.accumulate(best, axis) if limited else best.max(axis, keepdims=True)
            if limited and day in leaving:
                best = best.take(np.minimum(np.arange(size) + 1, size - 1), axis)
        ready = max(saver.on_call, needs.get(day + DAY, 0))
        allowed = fits & (total <= money[day]) & (locked <= max(money[day] - ready, 0))
        gain = (money[day] - total) * float(saver.current_rate) * 100
        for each, held, met in zip(accounts, won, facts, strict=True):
            gain = gain + yearly(each.item, bonuses_on(each.item, met, each.opened, day), held + (held > 0))
            allowed = allowed & ((held == 0) | (day >= each.opened))
            if each.item.min_balance and not each.is_held and day == max(each.opened, start):
                allowed = allowed & (held > 0) & (each.opened >= start)
        values.append(np.where(allowed, best + gain, -np.inf))
    if values[-1].max() == -np.inf:
        return 0
    paths, reachable = {}, True
    for day, value in zip(reversed(days), reversed(values), strict=False):
        paths[day] = np.unravel_index(np.where(reachable, value, -np.inf).argmax(), value.shape)
        reachable = True
        for axis, level, limited in zip(grid, paths[day], is_limited, strict=True):
            reachable = reachable & (axis <= (level + (day in leaving) if limited else size))
    left = {day: int(money[day] - sum(paths[day]) * unit) for day in days}
    net = interest(present_account(saver), set(), start, end, left)[1]
    for n, (each, met) in enumerate(zip(accounts, facts, strict=True)):
        net += interest(each.item, met, each.opened, end, {day: int(paths[day][n]) * unit for day in days})[1]
    return net
