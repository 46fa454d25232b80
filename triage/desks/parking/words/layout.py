"""The fixed shape of the answer: a view that a page can lay out, and the same as text."""

from typing import Any

from triage.desks.parking.words import plans
from triage.desks.parking.words.units import short_won, sources, won
from triage.savings import Advice, Catalog
from triage.savings.plans import WeighedPlan
from triage.texts import Texts


def view(advice: Advice, catalog: Catalog, say: Texts, *, with_notice: bool = True) -> dict[str, Any]:
    used = [catalog.product(account.product_id) for each in advice.plans for account in each.accounts]
    notice = [say("notice.first")] if with_notice else []
    return {
        "heading": plans.heading(advice, say),
        "plans": {each.kind: _plan_view(advice, each, catalog, say) for each in advice.plans},
        "recommendation": plans.recommendation(advice, say),
        "unsure": plans.unsure(advice, say),
        "assumptions": plans.assumptions(advice, say),
        "notice": " ".join([say("notice.dated", sources=sources(used or catalog.products, say)), *notice]),
    }


def _plan_view(advice: Advice, plan: WeighedPlan, catalog: Catalog, say: Texts) -> dict[str, Any]:
    left = [say("account.unplaced", amount=short_won(plan.unplaced, say))] * bool(
        plan.unplaced and plan.accounts
    )
    return {
        "title": say(f"plan.{plan.kind}"),
        "net": won(plan.net, say),
        "remark": plans.remark(advice, plan, say),
        "accounts": [plans.account(account, say) for account in plan.accounts] + left,
        "steps": plans.steps(advice, plan, say),
        "conditions": plans.conditions(plan, catalog, say),
        "warnings": plans.warnings(advice, plan, catalog, say),
        "calculation": plans.calculation(plan, say),
    }


def text(view: dict[str, Any], recommended: str, style: str, say: Texts) -> str:
    chosen, overview = view["plans"][recommended], [view["heading"]]
    for kind, plan in view["plans"].items():
        mark = say("plan.recommended") if kind == recommended else ""
        overview.append(f"{plan['title']}: {plan['net']}{mark}")
        details = [plan["remark"]] if plan["remark"] else plan["accounts"]
        overview += [f"   · {line}" for line in details if style not in ("short", "unchanged")]
    if style == "unchanged":
        return "\n".join([say("plan.unchanged"), *overview[1:], view["notice"]])
    conditions = [say("section.conditions", conditions=", ".join(chosen["conditions"]))]
    steps = [f"{number}. {step}" for number, step in enumerate(chosen["steps"], 1)]
    warnings = chosen["warnings"][:1] if style == "short" else chosen["warnings"] + view["unsure"]
    sections = [
        overview,
        [view["recommendation"]] * (style != "short"),
        [say("section.warnings"), *(f"· {line}" for line in warnings)] * bool(warnings),
        [say("section.steps"), *steps, *conditions * bool(chosen["conditions"])] * bool(steps),
        [say("section.calculation"), *chosen["calculation"]] * (style == "detailed"),
        [view["assumptions"], view["notice"]],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)
