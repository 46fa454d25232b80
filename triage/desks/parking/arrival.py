"""Before a message is read, the state catches up with the catalog, the calendar and the saver's memory."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from agents import custom_span

from triage.desks.parking import words
from triage.desks.parking.state import Consultation, ShownPlans
from triage.desks.parking.visit import Visit
from triage.errors import InvalidInput
from triage.savings import Catalog, edits
from triage.savings.facts import ALIASES, PER_INSTITUTION, institution, kind, subject
from triage.savings.progress import resume
from triage.savings.rates import add_months
from triage.savings.request import Flow, Held


def catch_up(visit: Visit, catalog_revision: str) -> None:
    progress = visit.progress
    if progress.catalog_revision not in (None, catalog_revision):
        _follow_the_catalog(visit)
    if progress.last_seen_on not in (None, visit.today):
        _follow_the_calendar(visit)
    if visit.turn.memory.values not in ({}, progress.remembered):
        _follow_the_memory(visit)
    progress.catalog_revision, progress.last_seen_on = catalog_revision, visit.today


def _follow_the_catalog(visit: Visit) -> None:
    visit.turn.state = without_the_unlisted(visit.state, visit.catalog)
    progress, ids = visit.progress, {product.id for product in visit.catalog.products}
    progress.shown = [each for each in progress.shown if each in ids]
    progress.last_product = progress.last_product if progress.last_product in ids else None
    progress.rates_told, progress.suggested = {}, {}
    if progress.question and not ids.issuperset(progress.question.products):
        progress.question = None
    if not visit.state.missing:
        visit.news.append(visit.say("notice.rates_changed"))
        # A plan that is under way waits until the saver has said how far they got.
        progress.plans_are_current = progress.plans_are_current and is_under_way(progress.pinned, visit.today)


def is_under_way(pinned: ShownPlans | None, today: date) -> bool:
    """Since the plans were made, the day of a step has come."""
    if pinned is None or today <= pinned.made_on:
        return False
    return any(step.on <= today for step in pinned.followed.steps)


def without_the_unlisted(state: Consultation, catalog: Catalog) -> Consultation:
    """Drop what refers to a product or a bank that the catalog doesn't have."""
    banks = {product.institution for product in catalog.products} | ALIASES.keys()
    ids = {product.id for product in catalog.products}
    listed = {
        "excluded_banks": tuple(institution(b) for b in state.excluded_banks if institution(b) in banks),
        "only_banks": tuple(bank for bank in state.only_banks if institution(bank) in banks),
        "excluded_products": tuple(each for each in state.excluded_products if each in ids),
        "existing": {bank: won for bank, won in state.existing.items() if institution(bank) in banks},
        "answers": {
            fact: answer
            for fact, answer in state.answers.items()
            if kind(fact) not in PER_INSTITUTION or subject(fact) in banks
        },
        # The money is still there, at a rate that is no longer known.
        "held": tuple(
            each if each.product_id in (None, *ids) else Held(rate=state.current_rate, amount=each.amount)
            for each in state.held
        ),
    }
    return state.model_copy(update=listed)


def _follow_the_calendar(visit: Visit) -> None:
    pinned = visit.progress.pinned
    visit.progress.suggested = {
        text: calls for text, calls in visit.progress.suggested.items() if calls[0].tool != "update_request"
    }
    if pinned is None:
        _drop_past_days(visit)
        return
    if visit.today > pinned.followed.starts_on:
        try:
            visit.turn.state = resumed(visit, pinned, steps_done=0)
        except InvalidInput:
            _close_the_plan(visit, pinned)
            return
        visit.progress.undo = []  # Its values are of days that have passed.
    visit.asks_what_is_done = is_under_way(pinned, visit.today)


def resumed(visit: Visit, pinned: ShownPlans, steps_done: int) -> Consultation:
    """The request from today to the plan's end. From here on, each of a couple follows their own half."""
    saver = pinned.saver
    changes = resume(saver, pinned.followed, visit.today, steps_done)
    alone = tuple(each for each in visit.state.circumstances if each != "couple")
    planned = without_the_unlisted(
        visit.state.model_copy(update=dict(saver) | {"circumstances": alone}), visit.catalog
    )
    state, refused = edits.apply(planned, changes, visit.catalog, visit.today)
    if refused:
        raise refused[0][1]
    return state


def _close_the_plan(visit: Visit, pinned: ShownPlans) -> None:
    is_over = visit.today >= pinned.followed.ends_on
    visit.news.append(visit.say("due.over" if is_over else "due.lost", day=pinned.followed.ends_on))
    over = (
        "amount",
        "months",
        "ends_on",
        "starts_on",
        "all_at_once",
        "flows",
        "held",
        "on_call",
        "max_accounts",
    )
    visit.turn.state = visit.state.model_copy(update={name: getattr(Consultation(), name) for name in over})
    visit.reopen()
    visit.progress.undo = []


def _drop_past_days(visit: Visit) -> None:
    before, today = visit.state, visit.today
    current: dict[str, Any] = {"flows": tuple(_flows_to_come(before.flows, today))}
    if before.starts_on and before.starts_on < today:
        current["starts_on"] = None
    if before.ends_on and before.ends_on <= today:
        current |= {"ends_on": None, "months": None}
    visit.turn.state = before.model_copy(update=current)
    if changed := words.changes(before, visit.state, visit.catalog, visit.say):
        visit.news.append(visit.say("due.days_passed", facts=", ".join(changed)))
        visit.reopen()
        visit.progress.undo = []


def _flows_to_come(flows: tuple[Flow, ...], today: date) -> Iterator[Flow]:
    for flow in flows:
        months = 0
        while flow.monthly and add_months(flow.on, months) < today:
            months += 1
        if (day := add_months(flow.on, months)) >= today:
            yield flow.model_copy(update={"on": day})


def _follow_the_memory(visit: Visit) -> None:
    values, before = visit.turn.memory.values, visit.state
    with custom_span("apply_memory", values):
        fresh = {key: value for key, value in values.items() if visit.progress.remembered.get(key) != value}
        visit.turn.state = with_preferences(before, fresh, visit.catalog, visit.today)
        visit.progress.remembered = values
        if facts := words.changes(before, visit.state, visit.catalog, visit.say):
            visit.news.append(visit.say("memory.applied", facts=", ".join(facts)))
            visit.progress.plans_are_current, visit.progress.question = False, None


def with_preferences(
    state: Consultation, values: Mapping[str, Any], catalog: Catalog, today: date
) -> Consultation:
    """Apply what is remembered, as far as the catalog allows."""
    limits = dict(values)
    state = state.model_copy(update={"output_format": limits.pop("output_format", state.output_format)})
    if "excluded_banks" in limits:
        wished = state.model_copy(update={"excluded_banks": limits["excluded_banks"]})
        limits["excluded_banks"] = without_the_unlisted(wished, catalog).excluded_banks
    return edits.apply(state, edits.setting(**limits), catalog, today)[0]
