"""Applying what a saver wants changed to what the desk knows."""

from datetime import date
from typing import Any

from triage.desks.parking.reading import Changes
from triage.desks.parking.state import Consultation
from triage.errors import InvalidInput
from triage.savings import Catalog, screen
from triage.savings.facts import AGES, institution, kind


def applied(
    state: Consultation, changes: Changes, catalog: Catalog, today: date
) -> tuple[Consultation, list[InvalidInput]]:
    return _one_by_one(state, _new_values(state, changes, catalog), catalog, today)


def replaced(before: Consultation, after: Consultation) -> dict[str, Any]:
    """The old values, which `restored` puts back. A first request replaces nothing."""
    old, new = (each.model_dump(mode="json", exclude={"progress"}) for each in (before, after))
    return {name: value for name, value in old.items() if value != new[name]} if before.is_ready else {}


def restored(state: Consultation, catalog: Catalog) -> Consultation:
    old, state.progress.before = Consultation(**state.progress.before), {}
    values = {name: getattr(old, name) for name in old.model_fields_set}
    return without_the_unlisted(state.model_copy(update=values), catalog)


def with_memory(state: Consultation, values: dict[str, Any], catalog: Catalog, today: date) -> Consultation:
    """Apply what has changed in the memory, as far as the catalog allows."""
    fresh = {key: value for key, value in values.items() if state.progress.remembered.get(key) != value}
    listed = without_the_unlisted(state.model_copy(update=fresh), catalog)
    state.progress.remembered = values
    return _one_by_one(state, {key: getattr(listed, key) for key in fresh}, catalog, today)[0]


def _one_by_one(
    state: Consultation, values: dict[str, object], catalog: Catalog, today: date
) -> tuple[Consultation, list[InvalidInput]]:
    """Each change is tried by itself, so that one bad value doesn't lose the others."""
    refused = []
    for name, value in values.items():
        candidate = state.model_copy(update={name: value})
        try:
            screen(catalog, candidate.saver(), today)
        except InvalidInput as error:
            refused.append(error)
            if error.code != "no_product_below_min_rate" or name == "min_rate":
                continue
            candidate.min_rate = None  # It is the earlier minimum that can no longer be met.
        state = candidate
    return state, refused


def without_the_unlisted(state: Consultation, catalog: Catalog) -> Consultation:
    """Drop what refers to a product or a bank that the catalog doesn't have."""
    banks, ids = {p.institution for p in catalog.products}, {p.id for p in catalog.products}
    facts = {"limit_lift"}.union(*(product.facts for product in catalog.products))
    facts |= {f"first_customer:{bank}" for bank in banks}
    progress = state.progress
    progress.shown = [each for each in progress.shown if each in ids]
    progress.last_product = progress.last_product if progress.last_product in ids else None
    progress.question = progress.question if progress.question and progress.question.fact in facts else None
    listed = {
        "excluded_banks": [institution(bank) for bank in state.excluded_banks if institution(bank) in banks],
        "only_banks": [bank for bank in state.only_banks if bank in banks],
        "excluded_products": [each for each in state.excluded_products if each in ids],
        "existing": {bank: won for bank, won in state.existing.items() if bank in banks},
        "answers": {fact: answer for fact, answer in state.answers.items() if fact in facts},
    }
    return state.model_copy(update=listed)


def _new_values(state: Consultation, changes: Changes, catalog: Catalog) -> dict[str, object]:
    values = {
        name: value for name, value in changes if value is not None and name in Consultation.model_fields
    }
    if changes.none_opened:
        values["last_opened_on"] = None
    if changes.exclude_banks or changes.include_banks or changes.only_banks:
        banks = dict.fromkeys(state.excluded_banks + _listed(changes.exclude_banks or [], catalog))
        taken_back = set(map(institution, (changes.include_banks or []) + (changes.only_banks or [])))
        values["excluded_banks"] = [bank for bank in banks if bank not in taken_back]
        kept = [id for id in state.excluded_products if catalog.product(id).institution not in taken_back]
        values["excluded_products"] = kept
    if changes.only_banks:
        del values["only_banks"]  # It goes last, once these banks are no longer excluded.
        values["only_banks"] = _listed(changes.only_banks, catalog)
    elif changes.include_banks and state.only_banks:
        only = list(dict.fromkeys(state.only_banks + _listed(changes.include_banks, catalog)))
        values["only_banks"] = [] if {p.institution for p in catalog.products} <= set(only) else only
    if changes.exclude_products:
        values["excluded_products"] = list(dict.fromkeys(state.excluded_products + changes.exclude_products))
    if changes.existing is not None:
        held = state.existing | {institution(each.bank): each.amount for each in changes.existing}
        values["existing"] = {bank: won for bank, won in held.items() if won}
    if changes.facts:
        # An age or a saver's own bank settles facts that no plan uses, and each would count as a question.
        used = frozenset[str]().union(*(p.facts for p in catalog.products if p.open_to_all))
        stated = [f for f in changes.facts if f.fact in used or kind(f.fact) not in (*AGES, "first_customer")]
        values["answers"] = state.answers | {each.fact: each.answer for each in stated}
    return values


def _listed(banks: list[str], catalog: Catalog) -> list[str]:
    """A brand such as 신한 names several institutions, of which the catalog may list only some."""
    named = [institution(bank) for bank in banks]
    return [bank for bank in named if any(p.institution == bank for p in catalog.products)] or named
