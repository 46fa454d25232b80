"""The plans in words. Nothing is computed here."""

from collections.abc import Iterator

from triage.desks.parking.words.units import months, name, rate, short_won, won
from triage.savings import Advice, Catalog, law, wording
from triage.savings.comparison import WORTH_AN_ACCOUNT
from triage.savings.plans import Account, Caution, WeighedPlan
from triage.texts import Texts


def recommended(advice: Advice) -> WeighedPlan:
    return next(plan for plan in advice.plans if plan.kind == advice.recommended)


def chosen_plan(advice: Advice, number: int | None) -> WeighedPlan:
    """The plan that the saver picked by its number, or else the recommended one."""
    return advice.plans[number - 1] if number in (1, 2, 3) else recommended(advice)


def heading(advice: Advice, say: Texts) -> str:
    period = {"months": months(advice.months, say), "start": advice.starts_on, "end": advice.ends_on}
    return say("plan.heading", amount=short_won(advice.amount, say), **period)


def remark(advice: Advice, plan: WeighedPlan, say: Texts) -> str:
    """Stands in for the accounts of a plan that has none of its own."""
    if not plan.accounts:
        return say("plan.stay")
    if plan.kind == "switch" and advice.switch_equals_split:
        is_free = advice.assumptions.limit_lift or advice.amount <= law.DAILY_TRANSFER_LIMIT
        return say("plan.same_as_split" if is_free else "plan.same_without_lift")
    if plan.kind == "split" and plan.accounts == advice.plans[0].accounts:
        return say("plan.same_as_single" if advice.assumptions.max_accounts > 1 else "plan.one_allowed")
    return ""


def account(account: Account, say: Texts) -> str:
    amounts = short_won(max(balance.amount for balance in account.balances), say)
    if len(account.balances) > 1:
        amounts = say("account.at_most", amount=amounts)
    bare, paid = rate(account.rate_without_bonuses), rate(account.rate)
    line = say("account.plain", name=name(account), amounts=amounts, rate=paid)
    line = line if bare == paid else say("account.bonus", line=line, bare=bare)
    if account.rate_after_bonus is None:
        return line
    return say("account.until", line=line, day=account.bonus_ends_on, later=rate(account.rate_after_bonus))


def recommendation(advice: Advice, say: Texts) -> str:
    chosen = recommended(advice)
    sums = {
        "over_single": chosen.net - advice.plans[0].net,
        "forgone": advice.plans[-1].net - chosen.net,
        "per_account": chosen.gain_per_extra_account or 0,
        "threshold": WORTH_AN_ACCOUNT,
        "gain": chosen.gain_over_present,
        "bare": chosen.net_without_bonuses,
    }
    is_capped = advice.reason == "single_is_best" and advice.assumptions.max_accounts == 1
    keys: list[str] = ["one_allowed" if is_capped else advice.reason]
    keys += ["per_account"] * (len(chosen.accounts) > 2)
    keys += ["simpler"] * (chosen.kind == "split" and sums["forgone"] > 0)
    if chosen.accounts:
        plain = "new_customer" if any(each.relies_on for each in chosen.accounts) else "no_conditions"
        keys += ["gain", plain if chosen.net_without_bonuses == chosen.net else "bare"]
    values = {key: won(value, say) for key, value in sums.items()}
    sentences = [say(f"reason.{key}", title=say(f"plan.{chosen.kind}"), **values) for key in keys]
    return " ".join([*sentences, *_middle_way(advice, say)])


def _middle_way(advice: Advice, say: Texts) -> list[str]:
    """Names the split with one account fewer, when it is worth the effort and the last account isn't."""
    single, split, _ = advice.plans
    count, net, worth = len(split.accounts) - 1, advice.net_with_one_fewer, WORTH_AN_ACCOUNT * advice.months
    if net is None or split.net - net >= worth or net - single.net < worth * (count - 1):
        return []
    return [say("reason.one_fewer", count=count, net=won(net, say), last=won(split.net - net, say))]


def steps(advice: Advice, plan: WeighedPlan, say: Texts) -> list[str]:
    names = {None: say("steps.present")} | {each.product_id: name(each) for each in plan.accounts}
    lines = [
        say(
            f"steps.{step.action}",
            day=step.on,
            source=names[step.source],
            target=names[step.target],
            amount=short_won(step.amount, say),
        )
        for step in plan.steps
    ]
    return [*lines, say("steps.end", day=advice.ends_on)] if lines else []


def waiting_and_bonus_ends(advice: Advice, plan: WeighedPlan, say: Texts) -> list[str]:
    lines = []
    if len(plan.accounts) > 1:
        lines.append(say("steps.gap", days=advice.assumptions.opening_gap_days))
    if plan.waiting.gross:
        lines.append(say("steps.waiting", rate=rate(advice.assumptions.current_rate)))
    if plan.unplaced and plan.accounts:
        lines.append(say("warning.unplaced", amount=short_won(plan.unplaced, say)))
    ending = [account for account in plan.accounts if account.bonus_ends_on]
    lines += [say("steps.bonus_ends", name=name(each), day=each.bonus_ends_on) for each in ending]
    if not ending:
        return [*lines, say("steps.no_bonus_ends")]
    if not advice.assumptions.limit_lift:
        return [*lines, say("steps.needs_lift")]
    return [*lines, say("steps.staying_is_best" if advice.switch_equals_split else "steps.see_switch")]


def conditions(plan: WeighedPlan, catalog: Catalog, say: Texts) -> list[str]:
    labels = (
        wording.fact_label(fact, say.language, catalog.product(account.product_id))
        for account in plan.accounts
        for fact in account.relies_on
    )
    return list(dict.fromkeys(labels))


def warnings(advice: Advice, plan: WeighedPlan, catalog: Catalog, say: Texts) -> list[str]:
    """The transfer limit comes first, and once, for the account that takes longest to empty."""
    if not plan.accounts:
        return []
    withdrawals = [each for each in plan.warnings if each.code == "final_withdrawal_limit"]
    shown = sorted(withdrawals, key=lambda each: -(each.amount or 0))[:1]
    lines = [warning(each, plan, say) for each in shown + [w for w in plan.warnings if w not in withdrawals]]
    lines += _brief_stays(advice, plan, say)
    lines += [say("warning.not_proven")] * (not plan.proven_best)
    for account in plan.accounts:
        if caveats := wording.caveats(catalog.product(account.product_id), say.language):
            lines.append(f"{name(account)}: {' '.join(caveats)}")
    return list(dict.fromkeys(lines))


def _brief_stays(advice: Advice, plan: WeighedPlan, say: Texts) -> Iterator[str]:
    """Accounts that would take longer to empty than the money stays in them."""
    takes = {each.product_id: each.days for each in plan.warnings if each.code == "final_withdrawal_limit"}
    for each in plan.accounts[1:]:
        held, days = (advice.ends_on - each.opens_on).days, takes.get(each.product_id) or 0
        if held < days:
            yield say("warning.brief_stay", name=name(each), held=held, days=days, net=won(each.net, say))


def warning(caution: Caution, plan: WeighedPlan, say: Texts) -> str:
    names = {account.product_id: name(account) for account in plan.accounts}
    quick = caution.code == "final_withdrawal_limit" and caution.days == 1
    return say(
        "warning.small_withdrawal" if quick else f"warning.{caution.code}",
        name=names.get(caution.product_id or ""),
        bank=caution.bank,
        amount=short_won(caution.amount or 0, say),
        days=caution.days,
        year=caution.year,
        daily=short_won(law.DAILY_TRANSFER_LIMIT, say),
        health=short_won(law.HEALTH_INSURANCE_THRESHOLD, say),
        comprehensive=short_won(law.COMPREHENSIVE_TAX_THRESHOLD, say),
    )


def unsure(advice: Advice, say: Texts) -> list[str]:
    return [
        say(
            "warning.unsure" if each.gain else "warning.unsure_harmless",
            label=wording.fact_label(each.fact, say.language),
            gain=won(each.gain, say),
        )
        for each in advice.unsure
    ]


def assumptions(advice: Advice, say: Texts) -> str:
    assumed = [
        say(f"assumed.{each}", rate=rate(advice.assumptions.current_rate))
        for each in advice.assumptions.defaults
    ]
    return say("assumed.line", assumed=", ".join(assumed)) if assumed else say("assumed.nothing")


def calculation(plan: WeighedPlan, say: Texts) -> list[str]:
    lines = [line for account in plan.accounts for line in _account_calculation(account, say)]
    if plan.waiting.gross:
        lines.append(
            say("calculation.waiting", gross=won(plan.waiting.gross, say), net=won(plan.waiting.net, say))
        )
    return [*lines, total(plan, say), say("calculation.rule")]


def total(plan: WeighedPlan, say: Texts) -> str:
    return say("calculation.total", **{key: won(getattr(plan, key), say) for key in ("gross", "tax", "net")})


def _account_calculation(account: Account, say: Texts) -> Iterator[str]:
    breakdown = account.breakdown
    yield say("calculation.account", name=name(account), day=account.opens_on)
    for part in breakdown.parts:
        needs = ", ".join(wording.fact_label(fact, say.language) for fact in part.needs)
        span = wording.span(part.over, part.up_to, say.language)
        values = {"span": span, "rate": f"{part.rate:g}", "gross": won(part.gross, say)}
        yield say(f"calculation.{part.kind}", needs=f" ({needs})" if needs else "", **values)
    sums = {
        "gross": account.gross,
        "income": breakdown.income_tax,
        "local": breakdown.local_tax,
        "net": account.net,
    }
    yield say(
        "calculation.tax", payouts=breakdown.payouts, **{key: won(each, say) for key, each in sums.items()}
    )
