"""From what the reader made of a message to the steps that take in its facts and answer it."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from triage.desks.parking import words
from triage.desks.parking.intents import ABOUT_PRODUCTS, PLEASANTRIES, named, steps_asked, supposed
from triage.desks.parking.reader import Reading
from triage.desks.parking.state import Preferences
from triage.desks.parking.tools.following import steps_due
from triage.desks.parking.tools.request import GO_BACK, already_holds, as_arguments, if_edited
from triage.desks.parking.visit import Visit
from triage.engine.desk import Call, Say
from triage.savings.eligibility import products_by_fact
from triage.savings.facts import AGES, kind

STEPS_DONE = "steps_done"
"""The id of the question put to a saver who comes back to a plan."""

_RECALCULATED = {"amount", "months", "ends_on"}
"""To suppose another sum or period is to ask for plans for it, which can be undone."""


def steps_for(visit: Visit, reading: Reading) -> Iterator[Call | Say]:
    """First what the message changes, and then what it asks."""
    ask = reading.ask
    if ask and ask.intent == "undo" and supposed(visit):
        yield Say(visit.say("what_if.unchanged"))
        ask = None
    if ask and ask.intent in GO_BACK:
        yield GO_BACK[ask.intent]
        ask = None
    if ask and ask.intent == "forget" and (fields := reading.changes.keys() & Preferences.model_fields):
        yield Call("manage_memory", {"action": "forget", "only": sorted(fields)})
        return
    if reading.answer and visit.turn.asked:
        yield _answer(visit, reading.answer)
    values = _values(visit, reading)
    stated = list(_stated(visit, reading, values))
    yield from stated
    if ask and ask.intent in ("next_step", "steps") and any(isinstance(step, Say) for step in stated[:1]):
        return  # What comes next depends on the answer.
    if ask is None or ((stated or reading.answer) and ask.intent in (*PLEASANTRIES, "advise")):
        return
    is_unlisted = any(each.why == "unlisted" for each in reading.unused)
    if named(visit, ask) or not (is_unlisted and ask.intent in ABOUT_PRODUCTS):
        yield from steps_asked(visit, ask, is_ready=not if_edited(visit, values).missing)


def _stated(visit: Visit, reading: Reading, values: dict[str, Any]) -> Iterator[Call | Say]:
    """What follows from the facts in a message, whether they are new, supposed or said once more."""
    is_ready, is_a_question = not visit.state.missing, reading.ask and reading.ask.intent != "advise"
    is_repeated = bool(values) and already_holds(visit, values)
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
