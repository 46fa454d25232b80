"""From what the reader made of a message to the tools that answer it, and who calls each."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

from triage.desks.parking import words
from triage.desks.parking.notes import notes
from triage.desks.parking.reader import Ask, Reading
from triage.desks.parking.state import PLAN_NUMBERS, Preferences
from triage.desks.parking.tools import products
from triage.desks.parking.tools.following import steps_due
from triage.desks.parking.tools.request import already_holds, as_arguments, if_edited
from triage.desks.parking.visit import Errand, Visit
from triage.engine.desk import Call, Say
from triage.savings.eligibility import products_by_fact
from triage.savings.facts import AGES, kind

STEPS_DONE = "steps_done"
"""The id of the question put to a saver who comes back to a plan."""

_OWNERS = {
    "update_request": "eligibility",
    "go_back": "eligibility",
    "rank_products": "eligibility",
    "answer_question": "question",
    "compare_products": "comparator",
    "calculate": "comparator",
    "what_if": "comparator",
    "explain_plan": "formatter",
    "mark_done": "formatter",
    "look_up": "front_desk",
    "manage_memory": "front_desk",
}
_RECALCULATED = {"amount", "months", "ends_on"}
"""To suppose another sum or period is to ask for plans for it, which can be undone."""
_WEIGHED_PARTS = ("why", "comparison", "gain")
_ABOUT_PRODUCTS = ("product", "why_excluded", "side_by_side")
_PLEASANTRIES = ("greeting", "thanks", "help")
_COURTESIES = (*_PLEASANTRIES, "are_you_human", "off_topic", "data_date", "recap")

# The intents that are one side of the plans, and those that are always the same call.
_PARTS = {
    "choose": "steps",
    "steps": "steps",
    "next_step": "next_step",
    "explain_calculation": "calculation",
    "explain_why": "why",
    "compare": "comparison",
    "gain_over_present": "gain",
    "balances": "balances",
    "can_withdraw": "withdrawal",
    "summary": "summary",
    "calendar": "calendar",
}
_PLAIN_CALLS = {
    "skip_questions": Call("answer_question", {"answer": "skip"}),
    "undo": Call("go_back", {"to": "before_last_change"}),
    "restart": Call("go_back", {"to": "start"}),
    "remember": Call("manage_memory", {"action": "remember"}),
    "show_memory": Call("manage_memory", {"action": "show"}),
    "forget": Call("manage_memory", {"action": "forget"}),
    "no_bonus": Call("what_if", {"no_bonus": True}),
    "detailed": Call("update_request", {"changes": {"output_format": "detailed"}}),
    "json": Call("update_request", {"changes": {"output_format": "json"}}),
}


def errands_for(steps: Iterable[Call | Say]) -> list[Errand]:
    """A remark is made by whoever did the errand before it."""
    errands: list[Errand] = []
    for step in steps:
        speaker = errands[-1].agent if errands else "front_desk"
        errands.append(Errand(speaker, step) if isinstance(step, Say) else _errand(step))
    return errands


def _errand(step: Call) -> Errand:
    if step.tool == "explain_plan" and step.arguments["part"] in _WEIGHED_PARTS:
        return Errand("comparator", step)
    if step.tool == "look_up" and step.arguments.get("names"):
        return Errand("eligibility", step)
    return Errand(_OWNERS[step.tool], step)


def steps_for(visit: Visit, reading: Reading) -> Iterator[Call | Say]:
    """First what the message changes, and then what it asks."""
    ask = reading.ask
    if ask and ask.intent == "undo" and _supposed(visit):
        yield Say(visit.say("what_if.unchanged"))
        ask = None
    if ask and ask.intent in ("restart", "undo"):
        yield _PLAIN_CALLS[ask.intent]
        ask = None
    if ask and ask.intent == "forget" and (named := reading.changes.keys() & Preferences.model_fields):
        yield Call("manage_memory", {"action": "forget", "only": sorted(named)})
        return
    if reading.answer and visit.turn.asked:
        yield _answer(visit, reading.answer)
    values = _values(visit, reading)
    stated = list(_stated(visit, reading, values))
    yield from stated
    if ask and ask.intent in ("next_step", "steps") and any(isinstance(step, Say) for step in stated[:1]):
        return  # What comes next depends on the answer.
    if ask is None or ((stated or reading.answer) and ask.intent in (*_PLEASANTRIES, "advise")):
        return
    is_unlisted = any(each.why == "unlisted" for each in reading.unused)
    if _names(visit, ask) or not (is_unlisted and ask.intent in _ABOUT_PRODUCTS):
        yield from _asked(visit, ask, is_ready=not if_edited(visit, values).missing)


def _stated(visit: Visit, reading: Reading, values: dict[str, Any]) -> Iterator[Call | Say]:
    """What follows from the facts in a message, whether they are new, supposed or said once more."""
    is_ready, is_a_question = not visit.state.missing, reading.ask and reading.ask.intent != "advise"
    is_repeated = already_holds(visit, values)
    if values.keys() == {"last_opened_on"} and _may_be_planned(visit, values["last_opened_on"]):
        yield _which_was_opened(visit, values["last_opened_on"])
    elif values.keys() - _RECALCULATED and reading.supposing and is_ready:
        yield Call("what_if", as_arguments(values))
    elif values and not (is_repeated and is_a_question):
        yield Call("update_request", as_arguments(values))
        if reading.open_ended:
            yield Say(visit.say("circumstance.open_ended"))
        if is_repeated and visit.progress.plans_are_current:
            is_about_access = values.keys() & {"on_call", "all_at_once"}
            yield Call("explain_plan", {"part": "withdrawal" if is_about_access else "summary"})
    elif reading.tax_free and is_ready:
        yield Call("what_if", {"tax_free": True})
    elif is_a_question:
        return
    elif reading.on_call and is_ready:
        yield Call("explain_plan", {"part": "withdrawal"})
    elif reading.on_call:
        yield Call("update_request")
        yield Say(visit.say("circumstance.on_call"))
    elif reading.couple and visit.progress.plans_are_current:
        yield Call("explain_plan", {"part": "plans"})
    elif reading.minor or reading.couple:
        yield Say(visit.say("circumstance.minor" if reading.minor else "circumstance.couple"))


def _next_to_open(visit: Visit) -> str | None:
    steps = visit.progress.pinned.followed.steps if visit.progress.pinned else ()
    return next((step.target for step in steps if step.action == "open"), None)


def _may_be_planned(visit: Visit, opened_on: date | None) -> bool:
    """An account opened before the plan was made is not one of its steps."""
    pinned = visit.progress.pinned
    return bool(opened_on and pinned and opened_on >= pinned.made_on and _next_to_open(visit))


def _which_was_opened(visit: Visit, day: date) -> Say:
    """Taking the plan's own account for another would have the saver wait a month to open it again."""
    product = visit.catalog.product(str(_next_to_open(visit)))
    held = [account.model_dump(mode="json") for account in visit.state.held]
    held.append({"product_id": product.id, "amount": 0, "opened_on": str(day), "limited": True})
    name = words.name(product, visit.say)
    visit.suggestions[visit.say("suggest.opened_planned", name=name)] = [
        Call("update_request", {"changes": {"held": held}}),
        Call("explain_plan", {"part": "next_step"}),
    ]
    visit.suggest("opened_another", Call("update_request", {"changes": {"last_opened_on": str(day)}}))
    return Say(visit.say("due.which_was_opened", name=name))


def _answer(visit: Visit, answer: str) -> Call:
    if visit.turn.asked and visit.turn.asked.id == STEPS_DONE:
        if answer == "unsure":
            return Call("explain_plan", {"part": "steps"})
        return Call("mark_done", {"steps": steps_due(visit) if answer == "yes" else 0})
    return Call("answer_question", {"answer": answer})


def _values(visit: Visit, reading: Reading) -> dict[str, Any]:
    known = visit.state.circumstances
    told = {"couple": reading.couple, "minor": reading.minor, "tax_free": reading.tax_free}
    new = [name for name, is_told in told.items() if is_told and name not in known]
    values = dict(reading.changes)
    if new:
        values["circumstances"] = [*known, *new]
    amount = values.get("amount", visit.state.amount)
    was_promised = visit.progress.keeps_all_on_call and visit.state.amount is None
    if amount and (reading.open_ended or was_promised):
        values.setdefault("on_call", amount)
    if values.get("held"):
        values["held"] = [_limited_if_new(visit, account) for account in values["held"]]
    if answers := values.pop("answers", None):
        values |= _worth_keeping(answers, visit, is_minor=reading.minor)
    return values


def _limited_if_new(visit: Visit, account: dict[str, Any]) -> dict[str, Any]:
    """An empty account that we recommended has just been opened, so its transfer limit still holds."""
    product_id = account.get("product_id")
    is_known = any(each.product_id == product_id for each in visit.state.held)
    is_new = product_id in visit.progress.shown and not (is_known or account["amount"])
    return (
        account | {"limited": True}
        if is_new and not visit.catalog.product(str(product_id)).pocket
        else account
    )


def _worth_keeping(answers: dict[str, str], visit: Visit, *, is_minor: bool) -> dict[str, Any]:
    """An age settles facts that no plan uses, and each would count as one of the few questions."""
    used = set() if is_minor else products_by_fact(visit.catalog).keys()
    kept = {fact: answer for fact, answer in answers.items() if kind(fact) not in AGES or fact in used}
    return {"answers": kept} if kept else {}


def _asked(visit: Visit, ask: Ask, is_ready: bool) -> Iterator[Call | Say]:
    intent, names = ask.intent, _names(visit, ask)
    if intent in _COURTESIES:
        yield Say(_courtesy(visit, intent))
    elif intent in _PLAIN_CALLS:
        yield _PLAIN_CALLS[intent]
    elif intent == "advise":
        yield Call("explain_plan", {"part": "plans"}) if is_ready else Call("update_request")
    elif intent == "adopt":
        yield from _adopted(visit)
    elif intent == "done":
        yield _done(visit, ask.count)
    elif intent == "about_question":
        yield Call("answer_question", {"answer": "explain"}) if visit.progress.question else _help(visit)
    elif intent == "can_withdraw" and not is_ready:
        yield _note("transfer_limit")
    elif intent == "explain_calculation" and not is_ready:
        yield _note("accrual")
    elif intent == "side_by_side" and not names and _sums(ask) and len(visit.progress.shown) > 1:
        yield Call("compare_products", {"names": visit.progress.shown} | _sums(ask))
    elif intent in ("compare", "side_by_side", "interest") and names:
        yield Call("compare_products", {"names": names} | _sums(ask))
    elif intent in _PARTS:
        yield from _about_a_plan(visit, ask)
    elif intent == "note":
        is_known = ask.topic in notes(visit.turn.language)
        yield _note(str(ask.topic)) if is_known else _no_note(visit)
    elif intent == "headline_gap":
        yield Say(products.headline_gap(visit, names, ask.rate))
    elif intent == "ranking":
        yield _ranking(ask)
    elif intent in _ABOUT_PRODUCTS:
        yield from _about_products(visit, names)
        if intent == "product" and len(ask.products) == 1 and ask.amount:
            yield Call("compare_products", {"names": names} | _sums(ask))
    else:
        yield from _calculation(visit, ask, is_ready)


def _supposed(visit: Visit) -> list[Call]:
    """The change that the last answer only priced, if it did."""
    offers = (words.texts(language)("suggest.adopt") for language in ("ko", "en"))
    return next(filter(None, map(visit.progress.suggested.get, offers)), [])


def _adopted(visit: Visit) -> Iterator[Call | Say]:
    if calls := _supposed(visit):
        yield from calls
    elif visit.progress.pinned:
        yield Call("explain_plan", {"part": "steps"})
    else:
        yield Call("update_request")


def _done(visit: Visit, count: int | None) -> Call | Say:
    if visit.progress.pinned is None:
        return Say(visit.say("due.no_plan"))
    if steps := count or steps_due(visit):
        return Call("mark_done", {"steps": steps})
    return Call("explain_plan", {"part": "steps"})  # None is due yet, so they must say which.


def _about_a_plan(visit: Visit, ask: Ask) -> Iterator[Call | Say]:
    if ask.plan and ask.plan not in PLAN_NUMBERS:
        yield Say(visit.say("problem.no_such_plan"))
    else:
        yield Call("explain_plan", {"part": _PARTS[ask.intent], "plan": PLAN_NUMBERS.get(ask.plan or 0)})


def _about_products(visit: Visit, names: list[str]) -> Iterator[Call | Say]:
    if names:
        yield Call("look_up", {"names": names})
    else:
        for product_id in visit.progress.shown[:3]:
            name = words.name(visit.catalog.product(product_id), visit.say)
            visit.suggest("product", Call("look_up", {"names": [product_id]}), name=name)
        yield Say(visit.say("product.which"))


def _calculation(visit: Visit, ask: Ask, is_ready: bool) -> Iterator[Call | Say]:
    rate = None if ask.rate is None else float(ask.rate)
    if ask.intent == "needed_sum":
        yield Call("calculate", {"what": "sum_needed", "amount": ask.amount, "rate": rate})
    elif ask.intent == "against":
        if ask.rival in (None, "other"):
            yield _note("investments")
        elif rate is None:
            yield _note(str(ask.rival))
        else:
            move = float(ask.points) if ask.points else None
            yield Call("calculate", {"what": ask.rival, "rate": rate, "rates_move_by": move} | _sums(ask))
    elif ask.intent == "rate_change":
        yield from _rate_change(visit, ask, is_ready)
    elif ask.intent != "interest":
        yield _help(visit)
    elif rate is not None:
        yield Call("calculate", {"what": "interest", "rate": rate} | _sums(ask))
    elif is_ready and not _sums(ask):
        yield Call("explain_plan", {"part": "interest"})
    else:
        yield Call("rank_products", {"count": 3} | _sums(ask))


def _rate_change(visit: Visit, ask: Ask, is_ready: bool) -> Iterator[Call]:
    listed = [visit.catalog.product(each) for each in visit.progress.shown]
    meant = [*ask.products, *(product.id for product in listed if product.institution in ask.banks)]
    if not ask.products and not ask.banks and visit.progress.last_product:
        meant.append(visit.progress.last_product)
    if is_ready and ask.points:
        yield Call("what_if", {"rates_move_by": float(ask.points)})
    elif is_ready and meant and ask.rate is not None:
        yield Call("what_if", {"product_id": meant[0], "product_rate": float(ask.rate)})
    else:
        yield _note("variable_rate")
        if is_ready:
            yield Call("what_if", {"rates_move_by": -0.5})


def _ranking(ask: Ask) -> Call:
    filters = {
        "count": ask.count,
        "daily_payout": ask.daily_payout,
        "branch_only": ask.branch_only,
        "condition": ask.condition,
        "min_rate": ask.rate and float(ask.rate),
    }
    given = {name: value for name, value in filters.items() if value} | _sums(ask)
    return Call("rank_products", given if ask.savings_banks else given | {"savings_banks": False})


def _names(visit: Visit, ask: Ask) -> list[str]:
    covered = {visit.catalog.product(each).institution for each in ask.products}
    return [*ask.products, *(bank for bank in ask.banks if bank not in covered)]


def _sums(ask: Ask) -> dict[str, Any]:
    sums = {"amount": ask.amount, "months": ask.months, "days": ask.days}
    return {name: value for name, value in sums.items() if value}


def _note(topic: str) -> Call:
    return Call("look_up", {"topics": [topic]})


def _no_note(visit: Visit) -> Say:
    visit.turn.flag("not_understood")
    return Say(visit.say("notes.nothing"))


def _help(visit: Visit) -> Say:
    return Say(_courtesy(visit, "help"))


def _courtesy(visit: Visit, intent: str) -> str:
    say = visit.say
    if intent == "recap":
        facts = ", ".join(words.facts(visit.state, visit.catalog, say))
        return say("courtesy.recap", facts=facts or say("fact.none"))
    if intent == "data_date":
        return say("courtesy.data_date", sources=words.sources(visit.catalog.products, say))
    if intent in ("greeting", "help") and visit.state.missing:
        visit.suggest("ranking", Call("rank_products"))
    is_known = intent == "greeting" and (visit.progress.wants_advice or not visit.state.missing)
    return say("courtesy.hello_again" if is_known else f"courtesy.{intent}")
