"""Repeating back what the saver asked for, and naming what can't be done."""

from collections.abc import Iterator

from triage.desks.parking.state import Consultation
from triage.desks.parking.words.units import full_name, months, name, rate, short_won
from triage.errors import InvalidInput
from triage.savings import Catalog, wording
from triage.savings.banks import bank_name
from triage.savings.quote import MAX_AMOUNT, MAX_MONTHS
from triage.savings.request import MAX_ACCOUNTS, MAX_FLOWS, MAX_HELD, Flow, Held
from triage.texts import Texts

Statements = Iterator[tuple[object, str]]
"""Each with a key for what it is about, so that a changed value can be told from a removed one."""

_DEFAULTS = Consultation()


def facts(state: Consultation, catalog: Catalog, say: Texts) -> list[str]:
    return changes(_DEFAULTS, state, catalog, say)


def changes(before: Consultation, after: Consultation, catalog: Catalog, say: Texts) -> list[str]:
    old, new = (dict(_statements(state, catalog, say)) for state in (before, after))
    stated = [text for key, text in new.items() if old.get(key) != text]
    return stated + [say("fact.removed", fact=text) for key, text in old.items() if key not in new]


def held_name(account: Held, catalog: Catalog, say: Texts) -> str:
    if account.product_id:
        return name(catalog.product(account.product_id), say)
    return full_name(account.bank or "", "", say)


def problem(error: InvalidInput, say: Texts) -> str:
    limits = {"months": MAX_MONTHS, "accounts": MAX_ACCOUNTS, "flows": MAX_FLOWS, "held": MAX_HELD}
    key = f"problem.{error.code}"
    if error.code.startswith("no_product_"):
        return say("problem.no_product", cause=say(key if key in say else "problem.no_product_other"))
    if key in say:
        return say(key, amount=short_won(MAX_AMOUNT, say), **limits)
    return say("problem.other", detail=error)


def _statements(state: Consultation, catalog: Catalog, say: Texts) -> Statements:
    yield from _money(state, catalog, say)
    yield from _limits(state, catalog, say)
    for fact, answer in state.answers.items():
        yield fact, say(f"fact.{answer}", label=wording.fact_label(fact, say.language))
    for circumstance in state.circumstances:
        yield circumstance, say(f"fact.{circumstance}")
    yield "output_format", say(f"format.{state.output_format}")


def _money(state: Consultation, catalog: Catalog, say: Texts) -> Statements:
    if state.amount is not None:
        yield "amount", say("fact.amount", amount=short_won(state.amount, say))
    if state.starts_on:
        yield "starts_on", say("fact.starts_on", day=state.starts_on)
    if state.ends_on:
        yield "period", say("fact.ends_on", day=state.ends_on)
    elif state.months:
        yield "period", say("fact.months", months=months(state.months, say))
    if state.all_at_once or (state.all_at_once is None and state.ends_on):
        yield "all_at_once", say("fact.all_at_once")
    if state.on_call:
        yield "on_call", say("fact.on_call", amount=short_won(state.on_call, say))
    for place, flow in enumerate(state.flows):
        repeats = state.flows[:place].count(flow)
        yield (flow, repeats), _flow(flow, say)
    for place, account in enumerate(state.held):
        yield ("held", account.product_id or place), _held(account, catalog, say)
    yield "current_rate", say("fact.current_rate", rate=rate(state.current_rate))
    opened = state.last_opened_on
    yield "last_opened_on", say("fact.last_opened_on", day=opened) if opened else say("fact.none_opened")
    for bank, won in state.existing.items():
        bank = bank_name(bank, say.language)
        yield ("existing", bank), say("fact.existing", bank=bank, amount=short_won(won, say))


def _flow(flow: Flow, say: Texts) -> str:
    key = ("monthly_" if flow.monthly else "") + ("in" if flow.amount > 0 else "out")
    return say(f"fact.{key}", day=flow.on, amount=short_won(abs(flow.amount), say))


def _held(account: Held, catalog: Catalog, say: Texts) -> str:
    details = [short_won(account.amount, say) if account.amount else say("fact.empty")]
    if account.rate is not None:
        details.append(say("account.rate", rate=rate(account.rate)))
    if account.opened_on:
        details.append(say("fact.opened_on", day=account.opened_on))
    if account.limited:
        details.append(say("fact.limited"))
    return say("fact.held", name=held_name(account, catalog, say), details=" · ".join(details))


def _limits(state: Consultation, catalog: Catalog, say: Texts) -> Statements:
    """Defaults too, so that a return to one is repeated back as well."""
    most = state.max_accounts
    yield "max_accounts", say("fact.max_accounts", count=most) if most else say("fact.no_new_accounts")
    yield (
        "min_rate",
        say("fact.min_rate", rate=rate(state.min_rate)) if state.min_rate else say("fact.any_rate"),
    )
    yield "savings_banks", say("fact.savings_banks" if state.savings_banks else "fact.no_savings_banks")
    channel = "app_only" if state.app_only else "branch_only" if state.branch_only else "any_channel"
    yield "channel", say(f"fact.{channel}")
    only = "·".join(bank_name(bank, say.language) for bank in state.only_banks)
    yield "only_banks", say("fact.only", banks=only) if only else say("fact.any_bank")
    for bank in state.excluded_banks:
        yield ("excluded", bank), say("fact.excluded", name=bank_name(bank, say.language))
    for product_id in state.excluded_products:
        yield ("excluded", product_id), say("fact.excluded", name=name(catalog.product(product_id), say))
    yield "protected", say("fact.protected" if state.protected else "fact.unprotected")
    yield "assume", say(f"fact.assume_{state.assume}")
    yield "opening_gap_days", say("fact.opening_gap_days", days=state.opening_gap_days)
