"""Sums that change nothing: plain interest, a plan against a rival, and what-ifs."""

from decimal import Decimal
from typing import Any, Literal

from triage.desks.parking import words
from triage.desks.parking.tools.request import as_arguments, as_values, edited
from triage.desks.parking.visit import Paragraph, Visit
from triage.engine.desk import Call
from triage.errors import InvalidInput
from triage.savings import Advice, Saver, calculator, law, plan
from triage.savings.calculator import Rival
from triage.savings.plans import WeighedPlan
from triage.savings.quote import MAX_MONTHS, check_range
from triage.savings.ranking import EXAMPLE_AMOUNT, EXAMPLE_MONTHS, RankingQuery, rank
from triage.savings.rates import add_months
from triage.savings.what_ifs import (
    Outcome,
    if_changed,
    if_only,
    if_rate_becomes,
    if_rates_fall,
    if_tax_free,
    replan_at_rate,
)

LARGE_SUM = 90_000_000  # About the most that one institution protects, with its interest.


def or_example(visit: Visit, amount: int | None = None, months: int | None = None) -> Saver:
    """The request, or if its amount or period is missing or replaced, a lump sum within its limits."""
    state = visit.state
    if not state.missing and amount in (None, state.amount) and months in (None, state.months):
        return visit.saver()
    lump_sum = {"amount": amount or state.amount or EXAMPLE_AMOUNT, "flows": (), "held": (), "on_call": 0}
    period = {"months": months or state.months or EXAMPLE_MONTHS, "ends_on": None, "all_at_once": None}
    return state.model_copy(update=lump_sum | period).saver()


async def calculate(
    visit: Visit,
    what: Literal["interest", "sum_needed", "deposit", "cma", "loan"],
    rate: float | None = None,
    amount: int | None = None,
    months: int | None = None,
    days: int | None = None,
    rates_move_by: float | None = None,
) -> Paragraph:
    """A calculator. A null amount or period is the saver's own, or else a stated example.

    Args:
        what: interest: on `amount` at `rate`. sum_needed: the deposit that nets `amount` a month.
            deposit, cma, loan: the saver's plan against a fixed deposit, a CMA or repaying a loan at `rate`.
        rate: Annual percent, as the saver gave it.
        rates_move_by: For deposit, cma and loan: points on the plan's rates; negative for a fall.
    """
    if what in ("interest", "sum_needed"):
        rate = visit.progress.looked_up_rate = visit.progress.looked_up_rate if rate is None else rate
    percent = None if rate is None else Decimal(str(rate))
    if what == "sum_needed" and amount:
        return Paragraph(_sum_needed(visit, amount, percent))
    if percent is None or what == "sum_needed":
        raise InvalidInput("give the rate, and for sum_needed the monthly amount", code="rate_or_sum_missing")
    if what == "interest":
        return Paragraph(_interest(visit, percent, amount, months, days))
    saver = or_example(visit, amount, months)
    advice = await visit.solve(plan, saver)
    chosen, lines = _chosen(visit, advice), []
    if rates_move_by:
        outcome = if_rates_fall(visit.catalog, saver, visit.today, chosen, -Decimal(str(rates_move_by)))
        chosen = chosen.model_copy(update={"net": outcome.net})
        lines.append(_rates_moved(visit, rates_move_by, outcome))
    lines.append(rival_line(visit, saver, chosen, what, percent))
    if not visit.progress.plans_are_current:
        visit.progress.rival = (what, float(percent))
        sums = {"amount": words.short_won(saver.amount, visit.say), "period": words.period(advice, visit.say)}
        lines.insert(0, visit.say("calculator.provisional", **sums))
    return Paragraph("\n".join(lines))


def _interest(visit: Visit, rate: Decimal, amount: int | None, months: int | None, days: int | None) -> str:
    say, state, today = visit.say, visit.state, visit.today
    amount = visit.sum_to_look_up(amount) or EXAMPLE_AMOUNT
    if not days:
        months = months or state.months or EXAMPLE_MONTHS
        check_range("months", months, 1, MAX_MONTHS)
        days = (add_months(today, months) - today).days
    earned = calculator.interest_on(amount, rate, days)
    sums = {key: words.won(won, say) for key, won in (dict(earned) | {"daily": earned.net // days}).items()}
    return say(
        "calculator.interest" if days > 1 else "calculator.interest_a_day",
        amount=words.short_won(amount, say),
        rate=words.rate(rate),
        days=days,
        **sums,
    )


def _sum_needed(visit: Visit, monthly: int, rate: Decimal | None) -> str:
    say, lines = visit.say, []
    if rate is None:
        best = rank(visit.catalog, RankingQuery(amount=LARGE_SUM, limit=1), visit.today).products[0]
        rate, visit.has_figures = Decimal(words.rate(best.rate)), True
        lines.append(say("calculator.example_rate", rate=words.rate(rate)))
    needed = calculator.amount_for_monthly(monthly, rate)
    sums = {"monthly": words.short_won(monthly, say), "needed": words.short_won(needed, say)}
    lines.append(say("calculator.sum_needed", rate=words.rate(rate), **sums))
    if needed > LARGE_SUM:
        lines.append(say("calculator.over_protection"))
    if needed * rate / 100 > law.HEALTH_INSURANCE_THRESHOLD:
        lines.append(
            say("calculator.over_threshold", limit=words.short_won(law.HEALTH_INSURANCE_THRESHOLD, say))
        )
    return " ".join(lines)


def rival_line(visit: Visit, saver: Saver, chosen: WeighedPlan, rival: Rival, rate: Decimal) -> str:
    say = visit.say
    result = calculator.against(saver, visit.today, chosen, rival, rate)
    sums = {"rival": result.rival_net, "plan": result.plan_net, "difference": abs(result.difference)}
    worded = {key: words.won(won, say) for key, won in sums.items()}
    verdict = "plan_wins" if result.difference >= 0 else f"{rival}_wins"
    sentences = [say(f"rival.{rival}", rate=words.rate(rate), **worded), say(f"rival.{verdict}", **worded)]
    return " ".join([*sentences, say(f"rival.{rival}_caveat")])


def tax_free_line(visit: Visit, chosen: WeighedPlan) -> str:
    outcome = if_tax_free(visit.catalog, visit.saver(), visit.today, chosen)
    return visit.say("what_if.tax_free", outcome=_in_words(visit, outcome))


async def what_if(
    visit: Visit,
    changes: Any = None,
    clear: list[str] | None = None,
    no_bonus: bool | None = None,
    tax_free: bool | None = None,
    rates_move_by: float | None = None,
    product_id: str | None = None,
    product_rate: float | None = None,
) -> Paragraph:
    """Price a supposition against the saver's plan, changing nothing.

    Args:
        changes: As for update_request.
        no_bonus: If the saver meets no bonus condition.
        tax_free: Under 비과세종합저축.
        rates_move_by: Percentage points on every rate; negative for a fall.
        product_rate: What the rate of `product_id` becomes.
    """
    advice, say = await visit.advice(), visit.say
    chosen = _chosen(visit, advice)
    same_steps = (visit.catalog, visit.saver(), visit.today, chosen)
    lines = []
    if no_bonus:
        lines.append(say("what_if.no_bonus", outcome=_in_words(visit, if_only(*same_steps, set()))))
    if tax_free:
        lines.append(tax_free_line(visit, chosen))
    if rates_move_by:
        outcome = if_rates_fall(*same_steps, -Decimal(str(rates_move_by)))
        lines.append(_rates_moved(visit, rates_move_by, outcome))
    if product_id and product_rate is not None:
        lines += await _at_another_rate(visit, chosen, product_id, Decimal(str(product_rate)))
    if values := as_values(changes, clear):
        lines += await _with_changes(visit, chosen, values)
    return Paragraph("\n".join([*lines, say("what_if.unchanged")]))


def _rates_moved(visit: Visit, points: float, outcome: Outcome) -> str:
    key = "what_if.rates_fall" if points < 0 else "what_if.rates_rise"
    return visit.say(key, points=words.rate(abs(points)), outcome=_in_words(visit, outcome))


async def _at_another_rate(visit: Visit, chosen: WeighedPlan, product_id: str, rate: Decimal) -> list[str]:
    say, saver = visit.say, visit.saver()
    name = words.name(visit.catalog.product(product_id), say)
    outcome = if_rate_becomes(visit.catalog, saver, visit.today, chosen, product_id, rate)
    other = await visit.solve(replan_at_rate, saver, product_id, rate)
    visit.note_rates_of(other)
    visit.note_rates(product_id, float(rate))
    return [
        say("what_if.rate_becomes", name=name, rate=words.rate(rate), outcome=_in_words(visit, outcome)),
        say("what_if.then_best", net=words.won(other.starred.net, say)),
        *words.account_lines(other.starred, say),
    ]


async def _with_changes(visit: Visit, chosen: WeighedPlan, values: dict[str, Any]) -> list[str]:
    say = visit.say
    supposed, refused = edited(visit, values)
    if refused:
        return [words.problem(error, say) for error in refused]
    if supposed.missing:
        return [say("problem.not_ready")]
    premise = ", ".join(words.changes(visit.state, supposed, visit.catalog, say))
    if "max_accounts" in values and not premise:
        premise = say("fact.max_accounts", count=supposed.max_accounts)
    lines = []
    yeses = {fact for fact, answer in supposed.answers.items() if answer == "yes"}
    if any(
        fact not in yeses
        for account in chosen.accounts
        for fact in account.relies_on
        if fact in supposed.answers
    ):
        outcome = if_only(visit.catalog, visit.saver(), visit.today, chosen, yeses)
        lines.append(say("what_if.same_steps", outcome=_in_words(visit, outcome)))
    outcome = await visit.solve(if_changed, visit.saver(), supposed.to_plan(), chosen)
    if supposed.is_shared:
        lines.append(say("what_if.for_each"))
    lines.append(
        say("what_if.replanned", premise=premise or say("what_if.as_now"), outcome=_in_words(visit, outcome))
    )
    visit.suggest("adopt", Call("update_request", as_arguments(values)))
    return lines


def _chosen(visit: Visit, advice: Advice) -> WeighedPlan:
    pinned = visit.progress.pinned
    return words.plans_by_key(advice).get(pinned.chosen if pinned else "", advice.starred)


def _in_words(visit: Visit, outcome: Outcome) -> str:
    key = "same" if outcome.net == outcome.before else "more" if outcome.net > outcome.before else "less"
    sums = {"net": outcome.net, "before": outcome.before, "difference": abs(outcome.net - outcome.before)}
    return visit.say(f"what_if.{key}", **{name: words.won(won, visit.say) for name, won in sums.items()})
