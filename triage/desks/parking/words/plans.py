"""The parts of a plan in words. Nothing is computed here."""

from collections.abc import Iterator
from typing import Any

from triage.desks.parking.words.units import months, name, rate, short_won, won
from triage.savings import Advice, Catalog, law, wording
from triage.savings.banks import bank_name
from triage.savings.plans import Account, Caution, WeighedPlan
from triage.texts import Texts

# Most important first. A text plan shows all but the last two.
_CAUTIONS = (
    "lift_now",
    "lift_before_deposit",
    "kept_for_deadline",
    "leaves_early",
    "final_withdrawal_limit",
    "move_needs_lift",
    "unprotected",
    "moved_for_protection",
    "unplaced",
    "new_customers_only",
    "comprehensive_tax",
    "health_insurance",
    "opened_on_unknown",
    "rate_assumed_flat",
    "stale",
)
_FINE_PRINT = _CAUTIONS[-2:]
_SAID_ONCE = ("lift_before_deposit", "final_withdrawal_limit", "move_needs_lift", "leaves_early")


def starred_key(advice: Advice) -> str:
    return advice.recommended if advice.starred_is_listed else "starred"


def plans_by_key(advice: Advice) -> dict[str, WeighedPlan]:
    listed: dict[str, WeighedPlan] = {plan.kind: plan for plan in advice.plans}
    return listed if advice.starred_is_listed else {"starred": advice.starred, **listed}


def title(advice: Advice, key: str, say: Texts) -> str:
    if key == "single" and any(account.held for account in advice.plans[0].accounts):
        return say("plan.single_beside_held")
    if key != "starred":
        return say(f"plan.{key}")
    if not advice.starred.steps:
        return say("plan.staying")
    count = len(advice.starred.new_accounts)
    return say("plan.simple", count=count) if count else say("plan.held_only")


def period(advice: Advice, say: Texts) -> str:
    if advice.months and advice.ends_on.day == advice.starts_on.day:
        return months(advice.months, say)
    return say("one_day" if advice.days == 1 else "days", count=advice.days)


def recommendation(advice: Advice, say: Texts) -> str:
    starred = advice.starred
    values = {
        "amount": short_won(advice.amount, say),
        "period": period(advice, say),
        "net": won(starred.net, say),
    }
    outcome = say("reason.outcome_with_flows" if advice.flows else "reason.outcome", **values)
    if not starred.steps:
        return f"{say('reason.stay')} {outcome}"
    return f"{say('reason.recommended', title=title(advice, starred_key(advice), say))} {outcome}"


def gain_and_risk(advice: Advice, say: Texts) -> list[str]:
    starred, lines = advice.starred, []
    if starred.steps and starred.gain_over_present > 0:
        lines.append(say("reason.gain", gain=won(starred.gain_over_present, say)))
    if starred.net_without_bonuses < starred.net:
        lines.append(say("reason.bare", bare=won(starred.net_without_bonuses, say)))
    return lines


def why_not_another(advice: Advice, say: Texts) -> list[str]:
    starred, single = advice.starred, advice.plans[0]
    forgone = max(plan.net for plan in advice.plans) - starred.net
    lines = []
    if len(starred.new_accounts) > 1 and starred.net > single.net:
        lines.append(say("reason.over_single", won=won(starred.net - single.net, say)))
    if forgone > 0:
        lines.append(say("reason.forgone", won=won(forgone, say)))
    elif not starred.steps:
        is_held_back = has_caution(starred, "kept_for_deadline")
        lines.append(say("reason.held_back" if is_held_back else "reason.nothing_better"))
    elif not lines:
        lines.append(say("reason.one_allowed" if advice.assumptions.max_accounts == 1 else "reason.best"))
    return lines


def account_view(account: Account, say: Texts) -> dict[str, Any]:
    most = max(balance.amount for balance in account.balances)
    amount = short_won(account.stays, say)
    if most > account.stays:
        key = "account.at_most" if account.stays else "account.emptied"
        amount = say(key, amount=amount, most=short_won(most, say))
    notes = []
    if rate(account.rate_without_bonuses) != rate(account.rate):
        notes.append(say("account.bare", rate=rate(account.rate_without_bonuses)))
    if account.rate_after_bonus is not None:
        notes.append(say("account.until", day=account.bonus_ends_on, rate=rate(account.rate_after_bonus)))
    return {
        "product_id": account.product_id,
        "name": name(account, say),
        "amount": amount,
        "rate": say("account.rate", rate=rate(account.rate)),
        "note": ", ".join(notes),
        "held": account.held,
    }


def accounts(plan: WeighedPlan, say: Texts) -> list[dict[str, Any]]:
    """An empty account that only says where the saver banks is not worth a line."""
    used = (each for each in plan.accounts if any(balance.amount for balance in each.balances))
    return [account_view(account, say) for account in used]


def account_line(account: dict[str, Any]) -> str:
    line = f"· {account['name']}: {account['amount']}, {account['rate']}"
    return f"{line} ({account['note']})" if account["note"] else line


def account_lines(plan: WeighedPlan, say: Texts) -> list[str]:
    rest = [f"· {left(plan, say)}"] if plan.unplaced else []
    return [*map(account_line, accounts(plan, say)), *rest]


def left(plan: WeighedPlan, say: Texts) -> str:
    return say("account.unplaced", amount=short_won(plan.unplaced, say)) if plan.unplaced else ""


def conditions(plan: WeighedPlan, catalog: Catalog, say: Texts) -> list[str]:
    labels = (
        wording.fact_label(fact, say.language, catalog.product(account.product_id))
        for account in plan.accounts
        for fact in account.relies_on
    )
    return list(dict.fromkeys(labels))


def warnings(plan: WeighedPlan, say: Texts) -> list[str]:
    """Those that can cost money or a deadline. Of several about the transfer limit, the largest stands."""
    lines = []
    for code in _CAUTIONS:
        found = sorted((each for each in plan.warnings if each.code == code), key=lambda c: -(c.amount or 0))
        is_moot = code == "unplaced" and (not plan.steps or has_caution(plan, "kept_for_deadline"))
        if code not in _FINE_PRINT and not is_moot:
            lines += [warning(each, plan, say) for each in found[: 1 if code in _SAID_ONCE else None]]
    return lines + waiting_unprotected(plan, say)


def waiting_unprotected(plan: WeighedPlan, say: Texts) -> list[str]:
    """We don't know the present account's bank, or whether it is only one."""
    most = max((balance.amount for balance in plan.waiting_balances), default=0)
    if most <= law.PROTECTION_LIMIT:
        return []
    sums = {"amount": short_won(most, say), "limit": short_won(law.PROTECTION_LIMIT, say)}
    return [say("warning.waiting_unprotected", **sums)]


def has_caution(plan: WeighedPlan, code: str) -> bool:
    return any(caution.code == code for caution in plan.warnings)


def fine_print(plan: WeighedPlan, catalog: Catalog, say: Texts) -> list[str]:
    lines = [warning(each, plan, say) for each in plan.warnings if each.code in _FINE_PRINT]
    if not plan.proven_best:
        lines.append(say("warning.not_proven"))
    for account in plan.accounts:
        if account.name and (caveats := wording.caveats(catalog.product(account.product_id), say.language)):
            lines.append(f"{name(account, say)}: {' '.join(caveats)}")
    return lines


def warning(caution: Caution, plan: WeighedPlan, say: Texts) -> str:
    names = {account.product_id: name(account, say) for account in plan.accounts}
    key: str = caution.code
    if key == "final_withdrawal_limit" and has_caution(plan, "lift_before_deposit"):
        key = "another_limit"  # The limit has just been explained.
    elif key == "final_withdrawal_limit" and caution.days == 1:
        key = "small_withdrawal"
    return say(
        f"warning.{key}",
        name=names.get(caution.product_id or ""),
        bank=bank_name(caution.bank, say.language) if caution.bank else say("steps.present"),
        amount=short_won(caution.amount or 0, say),
        days=caution.days,
        year=caution.year,
        daily=short_won(law.DAILY_TRANSFER_LIMIT, say),
        health=short_won(law.HEALTH_INSURANCE_THRESHOLD, say),
        comprehensive=short_won(law.COMPREHENSIVE_TAX_THRESHOLD, say),
    )


def unsure(advice: Advice, say: Texts) -> list[str]:
    return [
        say("warning.unsure", label=wording.fact_label(each.fact, say.language), gain=won(each.gain, say))
        for each in advice.unsure
        if each.gain
    ]


def assumptions(advice: Advice, say: Texts) -> str:
    starred = advice.starred
    is_moot = {
        "current_rate": not (starred.waiting.gross or any(step.source is None for step in starred.steps)),
        "last_opened_on": not starred.new_accounts or starred.new_accounts[0].opens_on > advice.starts_on,
        "existing": not starred.steps,
    }
    guessed = [each for each in advice.assumptions.defaults if not is_moot.get(each)]
    assumed = [say(f"assumed.{each}", rate=rate(advice.assumptions.current_rate)) for each in guessed]
    return say("assumed.line", assumed=", ".join(assumed)) if assumed else ""


def calculation(plan: WeighedPlan, say: Texts) -> list[str]:
    lines = [
        line for account in plan.accounts if account.gross for line in _account_calculation(account, say)
    ]
    if plan.waiting.gross:
        sums = {"gross": won(plan.waiting.gross, say), "net": won(plan.waiting.net, say)}
        lines.append(say("calculation.waiting", **sums))
    return [*lines, total(plan, say), say("calculation.rule")]


def total(plan: WeighedPlan, say: Texts) -> str:
    return say("calculation.total", **{key: won(getattr(plan, key), say) for key in ("gross", "tax", "net")})


def _account_calculation(account: Account, say: Texts) -> Iterator[str]:
    breakdown = account.breakdown
    yield say("calculation.account", name=name(account, say), day=account.balances[0].since)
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
