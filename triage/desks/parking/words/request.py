"""Repeating back what the saver asked for, and naming what can't be done."""

from triage.desks.parking.state import Consultation
from triage.desks.parking.words.units import months, name, rate, short_won
from triage.errors import InvalidInput
from triage.savings import Catalog, wording
from triage.savings.quote import MAX_AMOUNT, MAX_MONTHS
from triage.savings.saver import MAX_ACCOUNTS
from triage.texts import Texts

_DEFAULTS = Consultation()


def facts(state: Consultation, say: Texts) -> list[str]:
    return new_facts(_DEFAULTS, state, say)


def everything(state: Consultation, catalog: Catalog, say: Texts) -> list[str]:
    return facts(state, say) + _dropped(_DEFAULTS, state, catalog, say)


def new_facts(before: Consultation, after: Consultation, say: Texts) -> list[str]:
    known = _statements(before, say)
    taken_back = [bank for bank in before.excluded_banks if bank not in after.excluded_banks]
    new = [statement for statement in _statements(after, say) if statement not in known]
    return new + [say("fact.included", bank=bank) for bank in taken_back]


def change(before: Consultation, after: Consultation, catalog: Catalog, say: Texts) -> str:
    stated = new_facts(before, after, say) + _dropped(before, after, catalog, say)
    back = [each for each in before.excluded_products if each not in after.excluded_products]
    stated += [say("fact.included", bank=name(catalog.product(each))) for each in back]
    stated += [say("fact.no_existing", bank=bank) for bank in before.existing if bank not in after.existing]
    return say("request.understood", facts=", ".join(stated)) if stated else ""


def _dropped(before: Consultation, after: Consultation, catalog: Catalog, say: Texts) -> list[str]:
    dropped = [each for each in after.excluded_products if each not in before.excluded_products]
    return [say("fact.excluded", name=name(catalog.product(each))) for each in dropped]


def problem(error: InvalidInput, say: Texts) -> str:
    limits = {"amount": short_won(MAX_AMOUNT, say), "months": MAX_MONTHS, "accounts": MAX_ACCOUNTS}
    key = f"problem.{error.code}"
    if error.code.startswith("no_product_"):
        return say("problem.no_product", cause=say(key if key in say else "problem.no_product_other"))
    return say(key, **limits) if key in say else say("problem.other", detail=error)


def provisional(state: Consultation, say: Texts) -> list[str]:
    return [say("request.provisional")] if state.progress.question or not state.progress.shown else []


def _statements(state: Consultation, say: Texts) -> list[str]:
    """Everything that the state holds, defaults too, so that a return to one is repeated back as well."""
    label = wording.fact_label
    statements = [
        state.amount and say("fact.amount", amount=short_won(state.amount, say)),
        state.months and say("fact.months", months=months(state.months, say)),
        say("fact.max_accounts", count=state.max_accounts),
        say("fact.min_rate", rate=rate(state.min_rate)) if state.min_rate else say("fact.any_rate"),
        say("fact.savings_banks" if state.savings_banks else "fact.no_savings_banks"),
        say("fact.app_only" if state.app_only else "fact.any_channel"),
        say("fact.only" if state.only_banks else "fact.any_bank", banks="·".join(state.only_banks)),
        *(say("fact.excluded", name=bank) for bank in state.excluded_banks),
        say("fact.current_rate", rate=rate(state.current_rate)),
        say("fact.last_opened_on" if state.last_opened_on else "fact.none_opened", day=state.last_opened_on),
        *(
            say("fact.existing", bank=bank, amount=short_won(won, say))
            for bank, won in state.existing.items()
        ),
        *(say(f"fact.{answer}", label=label(fact, say.language)) for fact, answer in state.answers.items()),
        say(f"format.{state.output_format}"),
    ]
    return [statement for statement in statements if isinstance(statement, str)]
