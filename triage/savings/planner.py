"""The three plans: found by the search, then priced in whole won and laid out as dated steps."""

from collections.abc import Iterator, Set
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import lru_cache
from time import thread_time

from triage.savings import law, rates
from triage.savings.calendar import next_opening
from triage.savings.catalog import Catalog, Product
from triage.savings.eligibility import Screening, no_product, pays_min_rate, room, screen
from triage.savings.facts import LIMIT_LIFT, institution, kind
from triage.savings.interest import Balances, Interest, earn, earn_flat
from triage.savings.plans import Account, Balance, Breakdown, Earnings, Kind, Plan, Step
from triage.savings.quote import quoted_parts
from triage.savings.saver import Saver
from triage.savings.search.offers import Offer, Problem, offers_of
from triage.savings.search.polish import polish
from triage.savings.search.tree import Draft, can_switch, drafts

TIME_LIMIT = 2.0  # Seconds of CPU for each kind of plan, so that a busy machine gives the same plans.
_DRAFTS = 3  # The search's figures are close, not exact, so its runners-up are priced too.
_TIE = 3e-4


def build_plans(
    catalog: Catalog, saver: Saver, today: date, time_limit: float = TIME_LIMIT
) -> tuple[Plan, ...]:
    """The best `single`, `split` and `switch`, in that order. Each nets at least what the one before does."""
    screening = screen(catalog, saver, today)
    problem = pose(saver, screening, screening.held)
    if not problem.offers:
        raise no_product("below_min_rate")
    return _solve(problem, today, time_limit)


def pose(saver: Saver, screening: Screening, held: Set[str]) -> Problem:
    offers = [
        offer
        for product in screening.eligible
        for offer in offers_of(product, product.facts & held, room(product, saver, screening.existing))
        if pays_min_rate(product, saver, offer.facts, screening.first_opening, screening.end)
    ]
    return Problem(
        offers=tuple(offers),
        amount=saver.amount,
        start=screening.start,
        end=screening.end,
        first_opening=screening.first_opening,
        gap_days=saver.opening_gap_days,
        max_accounts=saver.max_accounts,
        current_rate=saver.current_rate,
        lift=LIMIT_LIFT in held,
    )


def holdings(draft: Draft) -> Iterator[tuple[Offer, Balances]]:
    for each, row in zip(draft.options, draft.balances.tolist(), strict=True):
        changed = zip(draft.days, row, [0, *row], strict=False)
        yield (
            each.offer,
            [(date.fromordinal(day), round(won)) for day, won, before in changed if won != before],
        )


def needed_facts(offer: Offer, balances: Balances, end: date) -> frozenset[str]:
    """The offer's facts less those that add nothing, as when either of two would do."""
    facts, gross = offer.facts, earn(offer.product, offer.facts, balances, end).gross
    for fact in sorted(offer.facts, reverse=True):
        if earn(offer.product, facts - {fact}, balances, end).gross >= gross:
            facts -= {fact}
    return facts


def left_waiting(rate: Decimal, balances: Balances, end: date) -> Earnings:
    """The present account's payout cycle is unknown, so it is taken as the commonest."""
    interest = earn_flat(rate, "quarterly", balances, end)
    return Earnings(gross=interest.gross, tax=interest.tax, net=interest.net)


@lru_cache(maxsize=128)
def _solve(problem: Problem, today: date, seconds: float) -> tuple[Plan, ...]:
    stay = _lay_out("single", problem, [], today)
    single = _improve(stay, "single", replace(problem, max_accounts=1, lift=False), today, seconds)
    split = _improve(single, "split", problem, today, seconds)
    if not can_switch(problem):
        return single, split, split.model_copy(update={"kind": "switch"})
    switch = _improve(split, "switch", problem, today, seconds)
    if _is_split(switch, problem):  # Among near ties, the wider search may happen on a better split.
        split = switch.model_copy(update={"kind": "split", "proven_best": split.proven_best})
    return single, split, switch


def _is_split(plan: Plan, problem: Problem) -> bool:
    opened = [account.opens_on for account in plan.accounts]
    earliest = [problem.first_opening, *(next_opening(day, problem.gap_days) for day in opened)]
    return opened == earliest[:-1] and all(step.on in opened for step in plan.steps)


def _improve(simpler: Plan, name: Kind, problem: Problem, today: date, seconds: float) -> Plan:
    """The best plan of this kind, which is the simpler one again unless another earns more."""
    began = thread_time()
    found, proven = drafts(
        problem, "all" if name == "switch" else "none", keep=_DRAFTS, seconds=seconds * 0.7
    )
    polished = [polish(problem, draft, began + seconds) for draft in found[: None if proven else 1]]
    proven = proven and thread_time() <= began + seconds
    plans = (
        _lay_out(name, problem, list(holdings(d)), today) for d in sorted(polished, key=lambda d: -d.gain)
    )
    best = next((plan for plan in plans if _is_protected(plan, problem)), simpler)
    # Rounded-off tax differs by a few won between plans that are as good as each other.
    best = best if best.net - simpler.net > (best.net - best.waiting.net) * _TIE else simpler
    return best.model_copy(update={"kind": name, "proven_best": proven})


def _is_protected(plan: Plan, problem: Problem) -> bool:
    rooms = {offer.bank: offer.room for offer in problem.offers}
    return all(won <= rooms[bank] for bank, won in owed(plan).items())


def owed(plan: Plan) -> dict[str, int]:
    """What protection must cover, by institution: the highest principal, and all interest before tax."""
    totals = {}
    for bank in sorted({institution(account.bank) for account in plan.accounts}):
        accounts = [account for account in plan.accounts if institution(account.bank) == bank]
        paths = [account.path for account in accounts]
        peak = max(sum(_held_on(day, each) for each in paths) for path in paths for day, _ in path)
        totals[bank] = peak + sum(account.gross for account in accounts)
    return totals


def _lay_out(name: Kind, problem: Problem, held: list[tuple[Offer, Balances]], today: date) -> Plan:
    accounts = [_account(offer, balances, problem.end, today) for offer, balances in held]
    days = sorted({problem.start, *(day for _, balances in held for day, _ in balances)})
    left = [(day, problem.amount - sum(_held_on(day, balances) for _, balances in held)) for day in days]
    waiting = left_waiting(problem.current_rate, left, problem.end)
    places: dict[str | None, Balances] = {offer.product.id: balances for offer, balances in held}
    return Plan(
        kind=name,
        gross=sum(part.gross for part in [waiting, *accounts]),
        tax=sum(part.tax for part in [waiting, *accounts]),
        net=sum(part.net for part in [waiting, *accounts]),
        proven_best=True,
        unplaced=min(won for _, won in left),
        waiting=waiting,
        accounts=tuple(accounts),
        steps=tuple(_steps({None: left, **places}, problem.amount)),
    )


def _held_on(day: date, balances: Balances) -> int:
    return next((won for since, won in reversed(balances) if since <= day), 0)


def _steps(places: dict[str | None, Balances], amount: int) -> Iterator[Step]:
    held: dict[str | None, int] = {None: amount}
    for day, _ in places[None]:
        short = {place: _held_on(day, balances) - held.get(place, 0) for place, balances in places.items()}
        for target in places:
            while short[target] > 0:
                source = min(short, key=short.__getitem__)
                won = min(short[target], -short[source])
                yield Step(
                    on=day,
                    action="move" if target in held else "open",
                    source=source,
                    target=target,
                    amount=won,
                )
                short[source], short[target] = short[source] + won, short[target] - won
                held[source], held[target] = held[source] - won, held.get(target, 0) + won


def _account(offer: Offer, balances: Balances, end: date, today: date) -> Account:
    product, opened = offer.product, balances[0][0]
    facts = needed_facts(offer, balances, end)
    interest = earn(product, facts, balances, end)
    fullest = [(opened, max(won for _, won in balances))]
    paid = {part.bonus for part in interest.parts if part.bonus}
    stop = min((day for bonus in paid if (day := rates.bonus_period(bonus, opened)[1]) < end), default=None)
    later = rates.blended_rate(rates.schedule(product, facts, opened, stop or opened), fullest[0][1])
    return Account(
        product_id=product.id,
        bank=product.bank,
        name=product.name,
        as_of=product.as_of,
        stale=(today - product.as_of).days > law.STALE_AFTER_DAYS,
        opens_on=opened,
        balances=tuple(Balance.model_validate({"from": day, "amount": won}) for day, won in balances),
        gross=interest.gross,
        tax=interest.tax,
        net=interest.net,
        rate=float(round(earn(product, facts, fullest, end).rate, 4)),
        rate_without_bonuses=float(round(earn(product, frozenset(), fullest, end).rate, 4)),
        top_rate=_top_rate(product, opened),
        bonus_ends_on=stop,
        rate_after_bonus=float(round(later, 4)) if stop else None,
        relies_on=tuple(sorted(facts.union(f for f in product.requires if kind(f) == "first_customer"))),
        caveats=product.caveats,
        breakdown=_breakdown(interest),
    )


def _top_rate(product: Product, opened: date) -> float:
    days = (opened, *rates.change_days(product, product.facts, opened))
    return float(max(rates.top_rate(rates.schedule(product, product.facts, opened, day)) for day in days))


def _breakdown(interest: Interest) -> Breakdown:
    return Breakdown(
        parts=tuple(quoted_parts(interest)),
        payout=interest.product.payout,
        payouts=len(interest.payments),
        income_tax=sum(payment.income_tax for payment in interest.payments),
        local_tax=sum(payment.local_tax for payment in interest.payments),
    )
