"""A brute force and a rule checker that share no code with the planner, and random cases to try them on."""

import random
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from itertools import pairwise, permutations, product
from math import comb, prod

import holidays
import numpy as np

from triage.savings import Catalog, Product, Saver

DAY = timedelta(1)
MILLION = 1_000_000
HOLIDAYS = holidays.country_holidays("KR", categories=("public", "bank"))


def account(name, tiers, **fields):
    """`tiers` is one rate, or pairs of upper bound and rate."""
    tiers = tiers if isinstance(tiers, list) else [(None, tiers)]
    fields = {"bank": f"{name.upper()}은행", "payout": "monthly", "as_of": date(2026, 12, 1), **fields}
    tiers = [{"up_to": up_to, "rate": str(rate)} for up_to, rate in tiers]
    return Product(id=name, name=name, source="test", tiers=tiers, **fields)


def catalog_of(*products):
    return Catalog(products=products)


def random_case(seed):
    dice = random.Random(seed)
    unit = dice.choice([2, 5, 10, 20]) * MILLION
    products = [random_product(dice, f"p{number}", unit) for number in range(dice.choice([3, 4]))]
    facts = ["salary", "marketing_consent", "limit_lift", *{f"first_customer:{p.bank}" for p in products}]
    today = date(2026, 12, 1) + dice.randrange(300) * DAY
    saver = Saver(
        amount=unit * dice.choice([4, 6, 12]),
        months=dice.choice([3, 4, 6, 12]),
        answers={fact: "yes" for fact in sorted(facts) if dice.random() < 0.7},
        max_accounts=dice.choice([2, 2, 3]),
        opening_gap_days=dice.choice([0, 20, 20, 20]),
        protected=dice.random() < 0.85,
        current_rate=dice.choice(["0.1", "0.1", "2.5"]),
        last_opened_on=dice.choice([None, None, today - 9 * DAY]),
        existing=dice.choice([{}, {}, {products[0].bank: 60 * MILLION}]),
    )
    return catalog_of(*products), saver, today


def random_product(dice, name, unit):
    bounds = sorted(dice.sample(range(1, 7), dice.choice([0, 1, 1, 2])))
    rates = [dice.randrange(5, 50) / 10 for _ in range(len(bounds) + 1)]
    bonuses = [
        {
            "rate": str(dice.randrange(5, 30) / 10),
            "needs": dice.choice([[], ["salary"], ["marketing_consent"], ["first_customer"]]),
            **dice.choice([{}, {"months": dice.choice([1, 2, 3])}, {"months": 3}]),
            **dice.choice(
                [{}, {"up_to": unit * dice.randint(1, 3)}, {"max_balance": unit * dice.randint(1, 3)}]
            ),
        }
        for _ in range(dice.choice([0, 1, 1, 2]))
    ]
    return account(
        name,
        list(zip([*(bound * unit for bound in bounds), None], rates, strict=True)),
        bank=dice.choice("ABC") + "은행",
        payout=dice.choice(["monthly", "quarterly"]),
        tiering=dice.choice(["marginal", "whole"]),
        bonuses=bonuses,
        exclusion_group=dice.choice([None, None, None, "only one"]) if name != "p0" else None,
        min_balance=dice.choice([0, 0, 0, 2 * unit]),
        max_balance=dice.choice([None, None, None, 3 * unit]),
    )


def months_later(day, months):
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    last = date(year + (month == 11), (month + 1) % 12 + 1, 1) - DAY
    return last.replace(day=min(day.day, last.day))


def workday(day):
    return workday(day + DAY) if day.weekday() > 4 or day in HOLIDAYS else day


def after_gap(day, gap):
    return after_gap(workday(day) + DAY, gap - 1) if gap else workday(day)


def period(saver, today):
    """The start, the first day for an opening, and the end."""
    start = workday(today)
    first = (
        max(start, after_gap(saver.last_opened_on, saver.opening_gap_days)) if saver.last_opened_on else start
    )
    return start, first, months_later(start, saver.months)


def price(item, facts, days, end, principals):
    """Gross and net for each row of principals, one column for each of `days`, walked day by day."""
    principals = np.array(principals, dtype=np.int64)
    cycle = {"monthly": 1, "quarterly": 3}[item.payout]
    paydays = {months_later(days[0], n * cycle) for n in range(1, 25)} | {end}
    gross, net, accrued = (np.zeros(len(principals), dtype=np.int64) for _ in range(3))
    met = [(b, months_later(days[0], b.months or 999)) for b in item.bonuses if set(b.needs) <= facts]
    day, changes = days[0], {*days, *paydays, *(stop for _, stop in met)}
    while day < end:
        if day in changes:
            balance = principals[:, sum(since <= day for since in days) - 1] + net
            daily = yearly(item, [bonus for bonus, stop in met if day < stop], balance)
        accrued += daily
        if (day := day + DAY) in paydays:
            paid = accrued // (365 * 10_000)
            income_tax = paid * 14 // 1000 * 10
            gross, net, accrued = gross + paid, net + paid - income_tax - income_tax // 100 * 10, accrued * 0
    return gross, net


def yearly(item, bonuses, balance):
    total, low = 0, 0
    for tier in item.tiers:
        high = tier.up_to or 10**15
        whole = balance * ((low < balance) & (balance <= high))
        total += int(tier.rate * 100) * (
            whole if item.tiering == "whole" else np.clip(balance, low, high) - low
        )
        low = high
    for bonus in bonuses:
        covered = np.minimum(balance, bonus.up_to or 10**15) * (balance <= (bonus.max_balance or 10**15))
        total += int(bonus.rate * 100) * covered
    return total


def present_account(saver):
    return account("present", Decimal(saver.current_rate), payout="quarterly")


def brute_force(catalog, saver, today, kind, budget=20_000):
    """The most net interest of any plan whose balances lie on a grid, as fine as the budget allows."""
    start, first, end = period(saver, today)
    yes = {fact for fact, answer in saver.answers.items() if answer == "yes"}
    yes -= {f"first_customer:{bank}" for bank in saver.existing}
    usable = [p for p in catalog.products if not (p.exclusion_group and p.bank in saver.existing)]
    best = price(present_account(saver), set(), [start], end, [[saver.amount]])[1][0]
    for count in range(1, 2 if kind == "single" else saver.max_accounts + 1):
        for items in permutations(usable, count):
            if sum(bool(item.exclusion_group) for item in items) > 1:
                continue
            for facts in _fact_choices(items, yes):
                for openings, moves in _timetables(items, facts, saver, first, end, kind):
                    lift = "limit_lift" in yes and kind != "single"
                    held = list(zip(items, facts, openings, strict=True))
                    best = max(best, _best_amounts(held, moves if lift else None, saver, start, end, budget))
    return int(best)


def _fact_choices(items, yes):
    takers = [n for n, item in enumerate(items) if "salary" in item.facts & yes]
    for taker in takers or [None]:
        yield [
            frozenset(item.facts & yes)
            - {f"first_customer:{earlier.bank}" for earlier in items[:n]}
            - ({"salary"} if n != taker else set())
            for n, item in enumerate(items)
        ]


def _timetables(items, facts, saver, first, end, kind):
    tables = [([], set())]
    for item, held in zip(items, facts, strict=True):
        longer = []
        for openings, ends in tables:
            earliest = after_gap(openings[-1], saver.opening_gap_days) if openings else first
            for day in {earliest, *(max(earliest, workday(stop)) for stop in ends)}:
                timed = [b for b in item.bonuses if b.months and set(b.needs) <= held and kind == "switch"]
                longer.append(([*openings, day], ends | {months_later(day, b.months) for b in timed}))
        tables = [table for table in longer if table[0][-1] < end]
    return [(openings, sorted(day for day in {*openings, *ends} if day < end)) for openings, ends in tables]


def _best_amounts(held, moves, saver, start, end, budget):
    days = moves or sorted({opened for *_, opened in held})
    counts = [sum(opened <= day for *_, opened in held) for day in days]
    free = counts if moves else counts[-1:]
    fits = (n for n in (48, 24, 12, 6, 4, 3, 2) if prod(comb(n + count, count) for count in free) <= budget)
    parts = next(fits, 1)
    units = _ways(parts, tuple(free), len(held))  # By way, period and account.
    units = units if moves else units * (np.arange(len(held)) < np.array(counts)[:, None])
    step = saver.amount // parts
    left = np.insert(parts - units.sum(axis=2), 0, parts, axis=1)
    total = _price_units(
        present_account(saver), frozenset(), [start, *days], end, left, saver.amount / parts
    )[1]
    allowed, owed, at_bank = np.ones(len(units), dtype=bool), Counter(), Counter()
    for n, (item, facts, opened) in enumerate(held):
        own = units[:, days.index(opened) :, n]
        gross, net = _price_units(item, facts, days[days.index(opened) :], end, own, step)
        inside = (own * step >= item.min_balance) & (own * step <= (item.max_balance or saver.amount))
        allowed &= (inside | (own == 0)).all(axis=1) & (own[:, 0] > 0)
        total, owed[item.bank] = total + net, owed[item.bank] + gross
        at_bank[item.bank] = at_bank[item.bank] + units[:, :, n] * step
    for bank in owed if saver.protected else ():
        allowed &= at_bank[bank].max(axis=1) + owed[bank] + saver.existing.get(bank, 0) <= 100 * MILLION
    return total[allowed].max(initial=0)


@cache
def _ways(parts, counts, accounts):
    by_period = [
        np.array(
            [
                (*way, *[0] * (accounts - count))
                for way in product(range(parts + 1), repeat=count)
                if sum(way) <= parts
            ]
        )
        for count in counts
    ]
    picks = np.indices([len(ways) for ways in by_period]).reshape(len(counts), -1)
    return np.stack([ways[pick] for ways, pick in zip(by_period, picks, strict=True)], axis=1)


def _price_units(item, facts, days, end, units, step):
    _, first, where = np.unique(units @ 49 ** np.arange(len(days)), return_index=True, return_inverse=True)
    gross, net = price(item, facts, days, end, units[first] * step)
    return gross[where], net[where]


def check_rules(catalog, saver, today, advice):
    single, split, switch = advice.plans
    assert (single.kind, split.kind, switch.kind) == ("single", "split", "switch")
    assert single.net <= split.net <= switch.net
    assert len(single.accounts) <= 1
    for plan in advice.plans:
        _check_days(saver, today, plan)
        _check_products(catalog, saver, plan)
        _check_money(catalog, saver, plan)
        assert plan.net == plan.gross - plan.tax == plan.waiting.net + sum(a.net for a in plan.accounts)


def _check_days(saver, today, plan):
    _, earliest, end = period(saver, today)
    for held in plan.accounts:
        assert earliest <= held.opens_on == workday(held.opens_on) == held.balances[0].since < end
        assert plan.kind == "switch" or held.opens_on == earliest
        earliest = after_gap(held.opens_on, saver.opening_gap_days)
    openings = {held.opens_on for held in plan.accounts}
    assert plan.kind == "switch" or {step.on for step in plan.steps} <= openings


def _check_products(catalog, saver, plan):
    items = [catalog.product(held.product_id) for held in plan.accounts]
    groups = [item.exclusion_group or item.id for item in items]
    assert len(set(groups)) == len(groups) <= saver.max_accounts
    assert sum("salary" in held.relies_on for held in plan.accounts) <= 1
    for n, (item, held) in enumerate(zip(items, plan.accounts, strict=True)):
        assert item.open_to_all
        for fact in held.relies_on:
            assumed = "yes" if saver.assume == "all" or fact in item.requires else "no"
            assert saver.answers.get(fact, assumed) == "yes"
        known = [*saver.existing, *(earlier.institution for earlier in items[:n])]
        assert not {f"first_customer:{bank}" for bank in known} & {*held.relies_on, *item.requires}
        amounts = [balance.amount for balance in held.balances]
        assert all(item.min_balance <= won <= (item.max_balance or won) for won in amounts if won)
        if saver.answers.get("limit_lift", "yes" if saver.assume == "all" else "no") != "yes":
            assert all(before <= after for before, after in pairwise(amounts))


def _check_money(catalog, saver, plan):
    """Follow the steps as a saver would."""
    held, least_left = {None: saver.amount}, saver.amount
    banks = {a.product_id: catalog.product(a.product_id).institution for a in plan.accounts}
    for day in sorted({step.on for step in plan.steps}):
        for step in (step for step in plan.steps if step.on == day):
            assert (step.action == "open") == (step.target not in held)
            assert 0 < step.amount <= held[step.source]
            held[step.source] -= step.amount
            held[step.target] = held.get(step.target, 0) + step.amount
        least_left = min(least_left, held[None])
        for each in plan.accounts:
            stated = [0, *(balance.amount for balance in each.balances if balance.since <= day)]
            assert held.get(each.product_id, 0) == stated[-1]
            bank = banks[each.product_id]
            owed = sum(
                held.get(a.product_id, 0) + a.gross for a in plan.accounts if banks[a.product_id] == bank
            )
            assert not saver.protected or owed + saver.existing.get(bank, 0) <= 100 * MILLION
    assert plan.unplaced == least_left
