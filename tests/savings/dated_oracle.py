"""Random requests with dates, and a saver who follows a plan day by day, with no code of the planner's."""

import random
from collections import Counter
from datetime import date
from types import SimpleNamespace

from tests.savings.plan_oracle import (
    DAY,
    MILLION,
    account,
    after_gap,
    catalog_of,
    months_later,
    present_account,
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
    waiting = interest(present_account(saver), set(), start, end, closing[None])
    assert plan.net == waiting[1] + sum(each.net for each in plan.accounts)
