"""For requests with dates: a saver who follows the steps day by day, and a brute force over every day's
balances. Neither shares code with the planner.
"""

import random
from collections import Counter
from datetime import date
from itertools import permutations
from math import ceil
from types import SimpleNamespace

import numpy as np

from tests.savings.plan_oracle import (
    DAY,
    MILLION,
    account,
    after_gap,
    catalog_of,
    months_later,
    random_product,
    workday,
    yearly,
)
from triage.savings import Saver


def random_dated_case(seed):
    dice = random.Random(seed)
    lift = dice.random() < 0.5
    unit = MILLION * (dice.choice([1, 5, 10]) if lift else 1)
    products = [random_product(dice, f"p{n}", unit * dice.choice([1, 2])) for n in range(4)]
    today = workday(date(2026, 12, 1) + dice.randrange(300) * DAY)
    start = today + dice.choice([0, 0, 0, 12, 45]) * DAY
    days = dice.choice([6, 25, 70, 100, 150])
    units = dice.randint(6, 14)
    flows, spare = [], units
    for _ in range(dice.choice([0, 1, 2, 2])):
        size = dice.choice([-5, -3, -1, 2, 4])
        if spare + min(size, 0) > 0:
            spare += min(size, 0)
            flows.append({"on": start + dice.randint(1, days) * DAY, "amount": size * unit})
    if dice.random() < 0.3:
        flows.append({"on": start + dice.randrange(min(days, 28)) * DAY, "amount": unit, "monthly": True})
    held = []
    if dice.random() < 0.6:
        named = {"product_id": "p0", "opened_on": today - dice.choice([5, 40, 70]) * DAY}
        amount = dice.choice([0, 2, 4]) * unit
        is_its_size = products[0].min_balance <= amount <= (products[0].max_balance or amount)
        kind = named if is_its_size and dice.random() < 0.7 else {"rate": dice.choice(["1.5", "3.2"])}
        held.append({"amount": amount, "limited": days > 6 and amount < spare * unit / 2, **kind})
    facts = ["salary", "marketing_consent", *sorted({f"first_customer:{p.bank}" for p in products})]
    saver = Saver(
        amount=units * unit,
        starts_on=start,
        ends_on=start + days * DAY,
        flows=flows,
        held=held,
        all_at_once=dice.random() < 0.7,
        on_call=dice.choice([0, 0, spare // 3 * unit]),
        answers={fact: "yes" for fact in facts if dice.random() < 0.7}
        | {"limit_lift": "yes" if lift else "no"},
        max_accounts=2,
        opening_gap_days=dice.choice([0, 20, 20]),
        current_rate=dice.choice(["0.1", "0.1", "2"]),
        existing=dice.choice([{}, {}, {products[1].bank: 100 * MILLION - min(7 * unit, 60 * MILLION)}]),
    )
    return catalog_of(*products), saver, today, unit


def days_between(start, end):
    return [start + n * DAY for n in range((end - start).days)]


def flows_by_day(saver, end):
    flows = Counter()
    for flow in saver.flows:
        for n in range(200 if flow.monthly else 1):
            if n == 0 or months_later(flow.on, n) < end:
                flows[months_later(flow.on, n)] += flow.amount
    return flows


def needs_by_day(saver, end):
    flows = flows_by_day(saver, end)
    needs = {day: -won for day, won in flows.items() if won < 0}
    if saver.all_at_once:
        needs[end] = saver.amount + sum(won for day, won in flows.items() if day < end)
    return needs


def held_accounts(catalog, saver, start):
    """By id: the terms, the opening day, the first balance, and whether it has a limit."""
    accounts = {}
    for number, held in enumerate(saver.held, 1):
        if held.product_id:
            item = catalog.product(held.product_id)
        else:
            item = account(f"held-{number}", held.rate, payout="quarterly", bank=held.bank or f"none{number}")
        accounts[item.id] = SimpleNamespace(
            item=item, opened=held.opened_on or start, first=held.amount, limited=held.limited, is_held=True
        )
    return accounts


def bonuses_on(item, facts, opened, day):
    met = (bonus for bonus in item.bonuses if set(bonus.needs) <= facts)
    return [bonus for bonus in met if day < months_later(opened, bonus.months or 999)]


def interest(item, facts, opened, end, principals):
    """Gross and net, for a principal on each day."""
    cycle = {"monthly": 1, "quarterly": 3}[item.payout]
    paydays = {months_later(opened, n * cycle) for n in range(1, 40)} | {end}
    gross = net = accrued = 0
    for day, won in principals.items():
        accrued += int(yearly(item, bonuses_on(item, facts, opened, day), won + net))
        if day + DAY in paydays:
            paid = accrued // (365 * 10_000)
            income_tax = paid * 14 // 1000 * 10
            gross, net, accrued = gross + paid, net + paid - income_tax - income_tax // 100 * 10, 0
    return gross, net


def follow(catalog, saver, today, advice, plan, *, reprice=True):
    """Do what the steps say, lifting a limit only when told to, and fail where a real saver would."""
    start, end = advice.starts_on, advice.ends_on
    assert start >= (saver.starts_on or today)
    assert end == (saver.ends_on or months_later(start, saver.months))
    can_lift = saver.answers.get("limit_lift", "yes" if saver.assume == "all" else "no") == "yes"
    flows, needs = flows_by_day(saver, end), needs_by_day(saver, end)
    accounts = held_accounts(catalog, saver, start)
    for warning in plan.warnings:
        if warning.code == "lift_now":
            assert can_lift
            accounts[warning.product_id].limited = False
    money = {name: each.first for name, each in accounts.items()}
    present = saver.amount - sum(money.values())
    openings = [day for day in (saver.last_opened_on, *(held.opened_on for held in saver.held)) if day]
    closing = {name: {} for name in (None, *(each.product_id for each in plan.accounts))}
    assert all(today <= step.on < end for step in plan.steps)

    def at_hand():
        return present + sum(won for name, won in money.items() if not accounts[name].limited)

    for day in days_between(today, end + DAY):
        assert at_hand() >= needs.get(day, 0), f"the money isn't ready on {day}"
        if day == end:
            break
        present += flows[day]
        sent = Counter()
        for step in (step for step in plan.steps if step.on == day):
            assert (step.action == "open") == (step.target is not None and step.target not in accounts)
            assert step.amount > 0 or step.action == "open"
            assert day >= start or not step.amount, "the money isn't there yet"
            assert can_lift or not step.lift_first
            if step.action == "open":
                accounts[step.target] = _open(catalog, saver, step, accounts, openings)
                money[step.target] = 0
            for name in (step.source, step.target):
                if step.lift_first and name and (accounts[name].is_held or accounts[name].opened == day):
                    accounts[name].limited = False
            if step.source:
                money[step.source] -= step.amount
                sent[step.source] += step.amount
                assert money[step.source] >= 0
            if step.target:
                money[step.target] += step.amount
            present += step.amount * ((step.target is None) - (step.source is None))
        assert present >= 0, f"the present account is overdrawn on {day}"
        for name, won in sent.items():
            if accounts[name].limited:
                assert won <= MILLION
                assert any(0 < (due - day).days <= 10 for due in needs)
        if day >= start:
            assert at_hand() >= min(saver.on_call, present + sum(money.values()))
            for name, won in {None: present, **money}.items():
                closing[name][day] = won
    assert len(accounts) - len(saver.held) <= (1 if plan.kind == "single" else saver.max_accounts)
    _check_accounts(saver, plan, accounts, closing)
    if reprice:
        _check_figures(saver, plan, accounts, closing, start, end)


def _open(catalog, saver, step, accounts, openings):
    item = catalog.product(step.target)
    customer_at = {*saver.existing, *(each.item.bank for each in accounts.values() if each.is_held)}
    at_once = (item.pocket or item.needs_parent) and item.bank in customer_at
    if not at_once:
        assert step.on == workday(step.on)
        assert all(step.on >= after_gap(day, saver.opening_gap_days) for day in openings)
        openings.append(step.on)
    groups = {each.item.exclusion_group for each in accounts.values()}
    assert item.open_to_all and not (item.exclusion_group and item.exclusion_group in groups)
    return SimpleNamespace(item=item, opened=step.on, first=0, limited=not at_once, is_held=False)


def _check_accounts(saver, plan, accounts, closing):
    assert {each.product_id for each in plan.accounts} == accounts.keys()
    assert sum("salary" in each.relies_on for each in plan.accounts) <= 1
    banks, owed = set(saver.existing), {}
    for stated in plan.accounts:
        real, days = accounts[stated.product_id], closing[stated.product_id]
        assert (stated.held, stated.opens_on) == (real.is_held, real.opened)
        assert real.is_held or not {f"first_customer:{bank}" for bank in banks} & set(stated.relies_on)
        assert saver.assume == "all" or all(
            saver.answers.get(fact) == "yes" for fact in stated.relies_on if fact not in real.item.requires
        )
        banks.add(real.item.bank)
        for day, won in days.items():
            assert won == [each.amount for each in stated.balances if each.since <= day][-1]
            assert won in (0, real.first) or real.item.min_balance <= won <= (real.item.max_balance or won)
        peaks, gross = owed.get(real.item.bank, (Counter(), 0))
        peaks.update(days)
        owed[real.item.bank] = peaks, gross + stated.gross
    warned = {warning.bank for warning in plan.warnings if warning.code == "unprotected"}
    for bank, (peaks, gross) in owed.items():
        is_protected = max(peaks.values()) + gross + saver.existing.get(bank, 0) <= 100 * MILLION
        stuck = any(each.is_held and each.limited and each.item.bank == bank for each in accounts.values())
        assert is_protected or not saver.protected or bank == "우체국" or (stuck and bank in warned)


def _check_figures(saver, plan, accounts, closing, start, end):
    for stated in plan.accounts:
        real = accounts[stated.product_id]
        earned = interest(real.item, set(stated.relies_on), real.opened, end, closing[stated.product_id])
        assert (stated.gross, stated.net) == earned
    waiting = interest(_present(saver), set(), start, end, closing[None])
    assert plan.net == waiting[1] + sum(each.net for each in plan.accounts)


def _present(saver):
    return account("present", saver.current_rate, payout="quarterly")


def brute_force(catalog, saver, today, unit):
    """The most net interest with balances in whole units, each free to change on any day that the rules let it."""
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
        ends = (workday(months_later(first, bonus.months)) for bonus in items[0].bonuses if bonus.months)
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
    net = interest(_present(saver), set(), start, end, left)[1]
    for n, (each, met) in enumerate(zip(accounts, facts, strict=True)):
        net += interest(each.item, met, each.opened, end, {day: int(paths[day][n]) * unit for day in days})[1]
    return net
