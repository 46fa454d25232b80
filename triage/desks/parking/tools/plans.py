"""Building the plans, weighing them and showing them: one tool for each of three agents."""

import json
from decimal import Decimal

from triage import savings
from triage.desks.parking import words
from triage.desks.parking.state import PLAN_NUMBERS, ShownPlans
from triage.desks.parking.tools import calculators, products
from triage.desks.parking.visit import Paragraph, Visit
from triage.engine.desk import Call
from triage.savings import Advice
from triage.savings.facts import LIMIT_LIFT
from triage.savings.progress import pin
from triage.savings.what_ifs import as_couple


async def build_plans(visit: Visit) -> Paragraph:
    """Find the best plan of each kind. Conditions that the saver hasn't confirmed count as not met."""
    visit.plans = await visit.solve(savings.build_plans, visit.saver())
    visit.progress.question = None
    return Paragraph("")


async def weigh_plans(visit: Visit) -> Paragraph:
    """Weigh the plans on net interest, effort, conditions and protection, and recommend one."""
    if visit.plans:
        visit.weighed = await visit.solve(savings.compare, visit.saver(), visit.plans)
    else:
        visit.weighed = await visit.advice()
    return Paragraph("")


async def present_plans(visit: Visit) -> Paragraph:
    """Show the plans to the saver."""
    advice, progress, say = await visit.advice(), visit.progress, visit.say
    view = words.view(advice, visit.catalog, say, with_notice=not progress.notice_given)
    view["reasons"] += await _for_this_saver(visit, advice)
    visit.turn.data, visit.turn.view = advice.model_dump(mode="json"), view
    pin_plans(visit, advice)
    progress.question, progress.plans_are_current, progress.notice_given = None, True, True
    _suggest_what_next(visit, advice)
    if visit.state.output_format == "json":
        visit.plan_text = json.dumps(visit.turn.data, ensure_ascii=False)
    else:
        style = "unchanged" if _is_unchanged(visit, advice) else visit.state.output_format
        visit.plan_text = words.text(view, style, say)
    lead = _before_the_plans(visit, advice)
    progress.earlier_plan = None
    visit.paragraphs.append(Paragraph(lead, is_verbatim=True))
    return Paragraph(f"{lead}\n\n{visit.plan_text}".strip(), is_verbatim=True)


def pin_plans(visit: Visit, advice: Advice) -> None:
    plans, progress = words.plans_by_key(advice), visit.progress
    accounts = [account for each in (advice.starred, *advice.plans) for account in each.accounts]
    progress.pinned = ShownPlans(
        made_on=visit.today,
        request=visit.saver().model_dump(mode="json", exclude_defaults=True),
        plans={key: pin(advice, each) for key, each in plans.items()},
        nets={key: each.net for key, each in plans.items()},
        chosen=PLAN_NUMBERS.get(progress.chosen_plan or 0) or words.starred_key(advice),
        accounts={account.product_id: (account.bank, account.name) for account in accounts},
    )
    progress.shown = list(dict.fromkeys(account.product_id for account in accounts if account.name))
    progress.last_product = next(iter(progress.shown), None)
    progress.accounts_used = len(advice.starred.new_accounts)
    visit.asks_what_is_done = False


async def _for_this_saver(visit: Visit, advice: Advice) -> list[str]:
    """What the saver mentioned earlier, and only a plan can answer."""
    state, say, starred, lines = visit.state, visit.say, advice.starred, []
    if state.is_shared:
        couple = await visit.solve(as_couple, state.saver())
        theirs = couple.partner.starred
        sums = {"theirs": theirs.net, "net": starred.net + theirs.net, "alone": couple.alone}
        accounts = ", ".join(f"{each['name']} {each['amount']}" for each in words.accounts(theirs, say))
        worded = {key: words.won(won, say) for key, won in sums.items()}
        lines.append(say("circumstance.couple_total", accounts=accounts or say("steps.present"), **worded))
    if "tax_free" in state.circumstances:
        lines.append(calculators.tax_free_line(visit, starred))
    if say.language == "en" and not visit.progress.notice_given:
        lines.append(say("reason.foreigners"))
    trusted = [each for each in starred.accounts if (each.held or each.pocket) and each.stays]
    if trusted and visit.saver().all_at_once:
        names = ", ".join(words.name(account, say) for account in trusted)
        lines.append(say("reason.check_own_limits", names=names))
    if _is_held_back(advice) and not state.held:
        lines.append(f"{say('reason.pockets')} {products.best_pocket(visit)}".strip())
    return lines


def _before_the_plans(visit: Visit, advice: Advice) -> str:
    """What a change cost, and what may matter more than which account to open."""
    lines, earlier = [], visit.progress.earlier_plan
    if earlier and (shift := advice.starred.net - earlier.net):
        key = "plan.now_more" if shift > 0 else "plan.now_less"
        lines.append(visit.say(key, won=words.won(abs(shift), visit.say)))
    warning = visit.say("circumstance.minor")
    if "minor" in visit.state.circumstances and not any(warning in each.text for each in visit.paragraphs):
        lines.append(warning)
    if visit.progress.rival:
        rival, rate = visit.progress.rival
        lines.append(calculators.rival_line(visit, visit.saver(), advice.starred, rival, Decimal(str(rate))))
    return "\n".join(lines)


def _is_unchanged(visit: Visit, advice: Advice) -> bool:
    earlier, starred = visit.progress.earlier_plan, advice.starred
    return earlier is not None and (earlier.net, earlier.steps) == (starred.net, starred.steps)


def _is_held_back(advice: Advice) -> bool:
    return any(caution.code == "kept_for_deadline" for caution in advice.starred.warnings)


def _suggest_what_next(visit: Visit, advice: Advice) -> None:
    starred = advice.starred
    if _is_held_back(advice) and visit.state.answers.get(LIMIT_LIFT) != "no":
        visit.suggest("can_lift", Call("update_request", {"changes": {"answers": {LIMIT_LIFT: "yes"}}}))
    if any(caution.code == "lift_before_deposit" for caution in starred.warnings):
        visit.suggest("no_lift", Call("update_request", {"changes": {"answers": {LIMIT_LIFT: "no"}}}))
    if _is_held_back(advice) and not visit.state.held:
        pockets = (product for product in visit.catalog.products if product.pocket and product.open_to_all)
        for product in sorted(pockets, key=lambda each: -(each.top_rate or 0))[:3]:
            customer = {"rate": float(visit.state.current_rate), "bank": product.institution, "amount": 0}
            call = Call("update_request", {"changes": {"held": [customer]}})
            visit.suggest("customer", call, bank=product.bank_name(visit.turn.language))
    if visit.state.is_shared:
        others = [each for each in visit.state.circumstances if each != "couple"]
        alone = {"changes": {"circumstances": others}, "clear": ["circumstances"]}
        visit.suggest("alone", Call("update_request", alone))
    if starred.steps:
        visit.suggest("steps", Call("explain_plan", {"part": "steps"}))
    visit.suggest("explain_why", Call("explain_plan", {"part": "why"}))
    visit.suggest("compare", Call("explain_plan", {"part": "comparison"}))
    visit.suggest("explain_calculation", Call("explain_plan", {"part": "calculation"}))
