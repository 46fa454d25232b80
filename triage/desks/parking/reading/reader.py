"""Reads one message, step by step: intents, names, limits, the amount and the period, then yes or no."""

from collections.abc import Iterator
from typing import Any, cast

from triage.desks.parking.reading import gist
from triage.desks.parking.reading.follow_ups import read_follow_up
from triage.desks.parking.reading.intents import (
    claim_intents,
    find_intents,
    intent_features,
    last_resort,
    second_opinion,
    veto,
)
from triage.desks.parking.reading.limits import began_the_plan, rate_where_it_is, read_limits, referred_banks
from triage.desks.parking.reading.reply import read_reply
from triage.desks.parking.reading.sheet import WORDS, Sheet, Token
from triage.desks.parking.reading.types import Changes, Context, Doubt, Intent, Reading, Reference, WhatIf
from triage.desks.parking.reading.values import read_values
from triage.language.text import rx

_ORDINALS = {
    "첫|1|위|처음|앞|first|^a": 1,
    "두|둘|2|second|^b": 2,
    "세|셋|3|third|^c": 3,
    "네|넷|4|fourth": 4,
    "5": 5,
}


def read(message: str, context: Context) -> Reading:
    sheet = Sheet(message, context)
    if leaning := read_follow_up(sheet):
        return Reading(_changes(leaning), complete=True)
    if began_the_plan(sheet):
        return Reading(intents=frozenset({"steps"}))
    names = [token.value for token in sheet.tokens("ⒷⓉ")]
    periods = sheet.tokens("ⓅⒹ")
    references = dict(_references(sheet))
    fields = read_limits(sheet)
    _drop_referred(sheet, references, fields)
    intents = find_intents(sheet, references)
    odds = gist.classifier("intent").odds(intent_features(sheet)) if context.amount and context.months else {}
    found = read_values(sheet, change=odds["change"] + odds["exclude"] / 2 if odds else 0.5)
    found = _beyond_the_planner(sheet) or found
    if values := {name: value for name, value in found.items() if value is not None}:
        fields |= values
        intents.discard("off_topic")
    doubt = _doubt(fields)
    if (amount := fields.get("amount") or context.amount or 0) > 0 and fields["current_rate"] is None:
        fields["current_rate"] = rate_where_it_is(sheet, amount)
    if doubt and doubt.code == "own_split":
        return Reading(doubt=doubt)
    what_if = _what_if(sheet, fields)
    if what_if:
        intents.add("what_if")
    elif odds and context.plans_shown and not (context.question or values or doubt):
        veto(sheet, odds, intents, fields)
        if not _changes(fields | _adopted(sheet)):
            intents = second_opinion(sheet, odds, intents, fields)
    forgotten = _forgotten(sheet) if "forget" in intents else ()
    changes = Changes() if forgotten else _changes(fields | _adopted(sheet))
    answer = read_reply(sheet, intents, changes) if context.question else None
    if (changes.facts or answer) and sheet.find("fact.limit_lift") and not sheet.has_question():
        intents.discard("concept")
    if not (intents or changes or answer or doubt):
        intents = last_resort(sheet)
    intents = claim_intents(sheet, intents)
    products = [id for name in names for id in name.products]
    products += [id for reference in references.values() for id in _referred(reference, context)]
    return Reading(
        changes=changes,
        answer=answer,
        intents=frozenset(cast(set[Intent], intents)),
        what_if=what_if,
        forgotten=forgotten,
        products=tuple(dict.fromkeys(products)),
        banks=tuple(dict.fromkeys(bank for name in names for bank in name.banks)),
        references=tuple(dict.fromkeys(references.values())),
        means_an_answer=bool(sheet.find("of_an_answer")),
        doubt=doubt,
        is_rounded=any(t.value.is_rounded and changes.months in t.value.months for t in periods),
        complete=bool(intents or changes or answer) and not doubt and sheet.is_explained(),
    )


def _references(sheet: Sheet) -> Iterator[tuple[Token, Reference]]:
    for match in sheet.find("ordinal"):
        token = Token(match.start(), "", None, len(match[0]))
        number = next((n for words, n in _ORDINALS.items() if rx(words).search(match[0])), -1)
        for rule, what in (("a_plan", "plan"), ("an_account", "account")):
            if sheet.context.plans_shown and sheet.take_cue(rule, token):
                yield token, Reference("plan" if what == "plan" else "account", number)
                break
    for title in WORDS.names("plan_called") if sheet.context.plans_shown else ():
        for match in sheet.find(f"plan_called.{title}"):
            sheet.claim(*match.span())
            yield Token(match.start(), "", None, len(match[0])), Reference("plan", int(title))
    for match in sheet.find("that"):
        sheet.claim(*match.span())
        yield Token(match.start(), "", match[0], len(match[0])), Reference("last")


def _referred(reference: Reference, context: Context) -> tuple[str, ...]:
    if reference.kind == "account":
        return context.shown[-1:] if reference.number < 0 else context.shown[reference.number - 1 :][:1]
    return (context.last_product,) if reference.kind == "last" and context.last_product else ()


def _drop_referred(sheet: Sheet, references: dict[Token, Reference], fields: dict[str, Any]) -> None:
    """ "두 번째 통장은 빼줘", "그 은행 말고". While a question is open, "그건 빼줘" answers it instead."""
    for token, reference in references.items():
        is_bank = bool(rx("은행|bank|거기").search(sheet.text, token.at, token.at + token.length + 5))
        if reference.kind == "plan" or not (is_bank or not sheet.context.question):
            continue
        if sheet.take_cue("reference_dropped", token):
            ids = _referred(reference, sheet.context)
            found = [sheet.context.catalog.product(id).institution if is_bank else id for id in ids]
            if is_bank and reference.kind == "last":
                found = list(referred_banks(sheet, token.value))
                fields["savings_banks"] = None
            fields["exclude_banks" if is_bank else "exclude_products"] += found if len(found) == 1 else []
            fields["unclear_bank"] = len(found) != 1


def _beyond_the_planner(sheet: Sheet) -> dict[str, Any] | None:
    """The numbers in such a message describe a part of the money, so none of them is taken."""
    has_request = sheet.context.amount and sheet.context.months
    takes_part_out = has_request and sheet.find("part_taken_out")
    if takes_part_out or (sheet.find("several_horizons") and not sheet.find("one_horizon")):
        return {"amount": Doubt("one_sum")}
    return {"amount": Doubt("own_split")} if has_request and sheet.find("own_split") else None


def _doubt(fields: dict[str, Any]) -> Doubt | None:
    doubts = [value for value in fields.values() if isinstance(value, Doubt)]
    fields |= {name: None for name, value in fields.items() if isinstance(value, Doubt)}
    unnamed = [each for each in fields["existing"] if not each.bank]
    fields["existing"] = [each for each in fields["existing"] if each.bank]
    if fields.pop("unclear_bank", False) or unnamed:
        doubts.append(Doubt("which_bank"))
    return doubts[0] if doubts else None


def _changes(fields: dict[str, Any]) -> Changes:
    return Changes(**{name: value for name, value in fields.items() if value != []})


def _what_if(sheet: Sheet, fields: dict[str, Any]) -> WhatIf | None:
    """Moves what is only supposed out of `fields`. A supposed amount or period is an ordinary change."""
    is_about_one_bonus = sheet.context.question and not rx("하나도|전부|any|none").search(sheet.text)
    no_bonus = [] if is_about_one_bonus else sheet.find("no_bonus")
    supposed = ["facts"] if sheet.find("supposed") else []
    if sheet.find("asks_the_difference") or (sheet.find("supposed") and sheet.find("one_more")):
        supposed += ["max_accounts", "savings_banks", "app_only", "exclude_banks", "include_banks"]
        supposed += ["exclude_products", "min_rate"]
    changes = _changes({name: fields[name] for name in supposed})
    fields |= {name: [] if isinstance(fields[name], list) else None for name in supposed}
    if not (changes or no_bonus):
        return None
    for match in (*no_bonus, *sheet.find("asks_the_difference")):
        sheet.take(*match.span())
    return WhatIf(changes, bool(no_bonus))


def _adopted(sheet: Sheet) -> dict[str, Any]:
    for match in sheet.find("adopting") if sheet.context.supposed else ():
        sheet.take(*match.span())
        return dict(sheet.context.supposed)
    return {}


def _forgotten(sheet: Sheet) -> tuple[str, ...]:
    return tuple(name for name in WORDS.names("preference") if sheet.find(f"preference.{name}"))
