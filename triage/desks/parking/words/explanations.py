"""Answers to questions about a plan."""

from triage.desks.parking.words import layout, plans
from triage.desks.parking.words.layout import View
from triage.desks.parking.words.units import name, rate, short_won, won
from triage.savings import Advice, Catalog, law, wording
from triage.savings.plans import Caution, WeighedPlan
from triage.texts import Texts


def steps(plan: View, say: Texts) -> list[str]:
    heading = f"{plan['title']}: {plan['net']}"
    if not plan["steps"]:
        return [heading, plan["remark"]]
    warnings = layout.section(say("section.warnings"), layout.bullets(plan["warnings"]))
    details = [*layout.balances(plan, say), *layout.conditions(plan, say)]
    return [heading, *layout.numbered_steps(plan), "", *details, *([""] if warnings else []), *warnings]


def next_step(plan: View, say: Texts) -> str:
    return say("steps.next", step=layout.dated(plan["steps"][0])) if plan["steps"] else plan["remark"]


def summary(plan: View, say: Texts) -> list[str]:
    lines = [say("plan.summary", title=plan["title"], net=plan["net"]), next_step(plan, say)]
    return [*lines, plan["warnings"][0]] if plan["serious_warnings"] else lines


def balances(plan: View, say: Texts) -> list[str]:
    return [f"{plan['title']}: {plan['net']}", *layout.balances(plan, say)]


def why(advice: Advice, say: Texts) -> list[str]:
    reasons = [*plans.gain_and_risk(advice, say), *plans.why_not_another(advice, say)]
    lead = " ".join([plans.recommendation(advice, say), *reasons])
    return [lead, say("why.method"), *plans.account_lines(advice.starred, say)]


def comparison(advice: Advice, catalog: Catalog, say: Texts) -> list[str]:
    lines = []
    for key, plan in plans.plans_by_key(advice).items():
        is_starred = key == plans.starred_key(advice)
        title = plans.title(advice, key, say) + (" ★" if is_starred else "")
        if plan.same_as and not is_starred:
            lines.append(say("compare.same", title=title, other=say(f"plan.{plan.same_as}")))
            continue
        sums = {"net": won(plan.net, say), "bare": won(plan.net_without_bonuses, say)}
        counts = {"accounts": len(plan.new_accounts), "transfers": len(plan.steps)}
        conditions = ", ".join(plans.conditions(plan, catalog, say)) or say("compare.no_conditions")
        lines.append(say("compare.plan", title=title, conditions=conditions, **sums, **counts))
    return [*lines, " ".join(plans.why_not_another(advice, say))]


def gain(advice: Advice, plan: WeighedPlan, say: Texts) -> str:
    if not plan.steps:
        return " ".join([plans.recommendation(advice, say), *plans.why_not_another(advice, say)])
    sums = {"present": advice.present.net, "net": plan.net, "gain": abs(plan.gain_over_present)}
    key = "why.gain" if plan.gain_over_present >= 0 else "why.loss"
    line = say(key, **{name: won(value, say) for name, value in sums.items()})
    is_guessed = "current_rate" in advice.assumptions.defaults and not any(
        each.held for each in plan.accounts
    )
    return f"{line} {say('why.guessed', rate=rate(advice.assumptions.current_rate))}" if is_guessed else line


def average_interest(advice: Advice, plan: WeighedPlan, say: Texts) -> str:
    daily, monthly = plan.net // advice.days, plan.net * law.DAYS_A_YEAR // (12 * advice.days)
    return say("notes.per_month", average=won(monthly, say), daily=won(daily, say))


def slowest_withdrawal(plan: WeighedPlan) -> Caution | None:
    slow = (each for each in plan.warnings if each.code == "final_withdrawal_limit" and (each.days or 0) > 1)
    return max(slow, key=lambda each: each.days or 0, default=None)


def withdrawal(advice: Advice, plan: WeighedPlan, say: Texts) -> list[str]:
    """Whether the money can be had on the day, in a plain yes or no."""
    daily = short_won(law.DAILY_TRANSFER_LIMIT, say)
    is_all_on_call = advice.on_call >= advice.amount > 0 and not advice.flows
    day = say("withdrawal.any_day") if is_all_on_call else say("withdrawal.on_day", day=advice.ends_on)
    if slowest := slowest_withdrawal(plan):
        lines = [
            say("withdrawal.no", daily=daily, amount=short_won(slowest.amount or 0, say), days=slowest.days)
        ]
        if advice.on_call or any(flow.amount < 0 for flow in advice.flows):
            lines.append(say("withdrawal.but_what_is_due"))
        return lines
    if to_lift := [name(account, say) for account in plan.accounts if account.needs_lift]:
        return [say("withdrawal.if_lifted", day=day, names=", ".join(to_lift), daily=daily)]
    if plans.has_caution(plan, "leaves_early"):
        return [say("withdrawal.if_moved_early", day=day, daily=daily), say("withdrawal.check_present")]
    return [say("withdrawal.yes", day=day), say("withdrawal.check_present")]


def for_a_note(topic: str, advice: Advice, catalog: Catalog, say: Texts) -> list[str]:
    """What a general note means for this saver's plan."""
    plan = advice.starred
    if topic == "tiers":
        products = [catalog.product(account.product_id) for account in plan.accounts if account.name]
        return [f"· {name(each, say)} {wording.tier_line(each, say.language)}" for each in products]
    if topic == "english":
        return plans.account_lines(plan, say)
    if topic == "protection":
        return _protection(plan, say)
    if topic == "tax":
        return [plans.total(plan, say)]
    if topic == "accrual":
        return [average_interest(advice, plan, say)]
    if topic == "bonus_ends":
        ending = [account for account in plan.accounts if account.bonus_ends_on]
        lines = [say("notes.bonus_ends", name=name(each, say), day=each.bonus_ends_on) for each in ending]
        return lines or [say("notes.no_bonus_ends")]
    crossed = [each for each in plan.warnings if each.code in ("health_insurance", "comprehensive_tax")]
    sums = {"gross": won(plan.gross, say), "limit": short_won(law.HEALTH_INSURANCE_THRESHOLD, say)}
    return [plans.warning(each, plan, say) for each in crossed] or [say("notes.under_thresholds", **sums)]


def _protection(plan: WeighedPlan, say: Texts) -> list[str]:
    lines = [plans.warning(each, plan, say) for each in plan.warnings if each.code == "unprotected"]
    return lines + plans.waiting_unprotected(plan, say) or [say("notes.all_protected")]
