"""The fixed shape of the advice: a view that a page can lay out, and the same as text for a phone."""

from typing import Any

from triage.desks.parking.words import plans
from triage.desks.parking.words.steps import step_lines
from triage.desks.parking.words.units import short_won, sources, texts, won
from triage.savings import Advice, Catalog
from triage.texts import Language, Texts

View = dict[str, Any]

_STEPS_ON_A_SCREEN = 5


def view(advice: Advice, catalog: Catalog, say: Texts, *, with_notice: bool = True) -> View:
    shown = {key: plan_view(advice, key, catalog, say) for key in plans.plans_by_key(advice)}
    starred = plans.starred_key(advice)
    used = [catalog.product(each.product_id) for plan in advice.plans for each in plan.accounts if each.name]
    notices = [say("notice.dated", sources=sources(used or catalog.products, say))]
    if with_notice:
        notices.append(say("notice.first"))
    return {
        "heading": f"{short_won(advice.amount, say)} · {plans.period(advice, say)}",
        "period": f"{advice.starts_on} ~ {advice.ends_on}",
        "recommended": starred,
        "starred_key": starred,
        "recommendation": plans.recommendation(advice, say),
        "reasons": [*plans.gain_and_risk(advice, say), *plans.why_not_another(advice, say)],
        "next_step": next((dated(step) for step in shown[starred]["steps"]), None),
        "plans": shown,
        "unsure": plans.unsure(advice, say),
        "assumptions": plans.assumptions(advice, say),
        "notice": " ".join(notices),
    }


def plan_view(advice: Advice, key: str, catalog: Catalog, say: Texts) -> View:
    plan = plans.plans_by_key(advice)[key]
    names = {account.product_id: (account.bank, account.name) for account in plan.accounts}
    lines = [(line.on, line.text) for line in step_lines(plan.steps, names, say)]
    if lines:
        lines.append((advice.ends_on, say("steps.end")))
    warnings = plans.warnings(plan, say)
    return {
        "title": plans.title(advice, key, say),
        "net": won(plan.net, say),
        "same_as": None if key == plans.starred_key(advice) else plan.same_as,
        "remark": "" if plan.steps else say("plan.stay"),
        "accounts": plans.accounts(plan, say),
        "left": plans.left(plan, say),
        "steps": [{"on": str(day), "text": text, "done": False} for day, text in lines],
        "conditions": plans.conditions(plan, catalog, say),
        "warnings": warnings + plans.fine_print(plan, catalog, say),
        "serious_warnings": len(warnings),
        "calculation": plans.calculation(plan, say),
    }


def dated(step: View) -> str:
    return f"{step['on']} {step['text']}"


def numbered_steps(plan: View) -> list[str]:
    return [f"{number}. {dated(step)}" for number, step in enumerate(plan["steps"], 1)]


def section(title: str, lines: list[str]) -> list[str]:
    return [title, *lines] if lines else []


def bullets(lines: list[str]) -> list[str]:
    return [f"· {line}" for line in lines]


def balances(plan: View, say: Texts) -> list[str]:
    lines = [*map(plans.account_line, plan["accounts"]), *bullets([plan["left"]] if plan["left"] else [])]
    return section(say("section.accounts"), lines)


def conditions(plan: View, say: Texts) -> list[str]:
    return [say("section.conditions", conditions=", ".join(plan["conditions"]))] if plan["conditions"] else []


def plan_text(advice: Advice, catalog: Catalog, language: Language) -> str:
    """The advice in full, for a terminal."""
    say = texts(language)
    return text(view(advice, catalog, say), "detailed", say)


def text(shown: View, style: str, say: Texts) -> str:
    starred = shown["plans"][shown["recommended"]]
    steps, warnings = numbered_steps(starred), starred["warnings"]
    if style != "detailed":
        warnings = warnings[: starred["serious_warnings"]]
        if len(steps) > _STEPS_ON_A_SCREEN + 1:
            steps[_STEPS_ON_A_SCREEN:] = [say("steps.more", count=len(steps) - _STEPS_ON_A_SCREEN)]
    if style == "unchanged":
        sections = [
            [say("plan.unchanged"), f"★ {shown['recommendation']}"],
            bullets(warnings),
            [shown["notice"]],
        ]
    elif style == "short":
        sections = [
            [f"★ {shown['recommendation']}"],
            steps,
            bullets(warnings[:1]),
            _others(shown, say),
            [shown["notice"]],
        ]
    else:
        sections = [
            [f"★ {shown['recommendation']}", " ".join(shown["reasons"])],
            section(say("section.steps"), steps),
            [*balances(starred, say), *conditions(starred, say)],
            section(say("section.warnings"), bullets(warnings + shown["unsure"])),
            _others(shown, say),
            section(say("section.calculation"), starred["calculation"] if style == "detailed" else []),
            [shown["assumptions"], shown["notice"]],
        ]
    return "\n\n".join("\n".join(filter(None, lines)) for lines in sections if lines)


def _others(shown: View, say: Texts) -> list[str]:
    """One line for the plans that aren't starred, where those that are equal share their figure."""
    if not any(plan["steps"] for plan in shown["plans"].values()):
        return []
    titles: dict[str, list[str]] = {}
    for key, plan in shown["plans"].items():
        titles.setdefault(plan["same_as"] or key, []).append(plan["title"])
    others = [
        f"{' = '.join(equal)} {shown['plans'][key]['net']}"
        for key, equal in titles.items()
        if key != shown["recommended"]
    ]
    if same := titles[shown["recommended"]][1:]:
        others.append(say("plan.same", titles="·".join(same)))
    return [say("section.others", plans=" / ".join(others))]
