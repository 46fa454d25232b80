"""The tools that answer each thing a saver can ask for."""

from collections.abc import Iterator
from typing import Any

from triage.desks.parking import words
from triage.desks.parking.notes import notes
from triage.desks.parking.reader import Ask
from triage.desks.parking.state import PLAN_NUMBERS
from triage.desks.parking.tools import products
from triage.desks.parking.tools.following import steps_due
from triage.desks.parking.tools.request import GO_BACK
from triage.desks.parking.visit import Visit
from triage.engine.desk import Call, Say

ABOUT_PRODUCTS = ("product", "why_excluded", "side_by_side")
PLEASANTRIES = ("greeting", "thanks", "help")
_COURTESIES = (*PLEASANTRIES, "are_you_human", "off_topic", "data_date", "recap")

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
    **GO_BACK,
    "remember": Call("manage_memory", {"action": "remember"}),
    "show_memory": Call("manage_memory", {"action": "show"}),
    "forget": Call("manage_memory", {"action": "forget"}),
    "no_bonus": Call("what_if", {"no_bonus": True}),
    "detailed": Call("update_request", {"changes": {"output_format": "detailed"}}),
    "json": Call("update_request", {"changes": {"output_format": "json"}}),
}


def steps_asked(visit: Visit, ask: Ask, is_ready: bool) -> Iterator[Call | Say]:
    intent, names = ask.intent, named(visit, ask)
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
    elif intent in ABOUT_PRODUCTS:
        yield from _about_products(visit, names)
        if intent == "product" and len(ask.products) == 1 and ask.amount:
            yield Call("compare_products", {"names": names} | _sums(ask))
    else:
        yield from _calculation(visit, ask, is_ready)


def supposed(visit: Visit) -> list[Call]:
    """The change that the last answer only priced, if it did."""
    offers = (words.texts(language)("suggest.adopt") for language in ("ko", "en"))
    return next(filter(None, map(visit.progress.suggested.get, offers)), [])


def _adopted(visit: Visit) -> Iterator[Call | Say]:
    if calls := supposed(visit):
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


def named(visit: Visit, ask: Ask) -> list[str]:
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
