"""Reads one message, step by step: intents, names, limits, the amount and the period, then yes or no."""

from collections.abc import Iterator, Set
from typing import Any, cast

from triage.desks.parking.reading.limits import read_limits, referred_banks
from triage.desks.parking.reading.sheet import WORDS, Sheet, Token, is_filler
from triage.desks.parking.reading.types import Changes, Context, Doubt, Intent, Reading, Reference, WhatIf
from triage.desks.parking.reading.values import read_values
from triage.language.answers import WORDS as ANSWER_WORDS
from triage.language.answers import Answer, Sign, find_signs, weigh
from triage.language.text import blank, rx
from triage.savings.facts import kind

_ORDINALS = {
    "첫|1|위|처음|앞|first|^a": 1,
    "두|둘|2|second|^b": 2,
    "세|셋|3|third|^c": 3,
    "네|넷|4|fourth": 4,
    "5": 5,
}
# Numbers in these are part of the question, not a new deposit.
_QUESTIONS = {"concept", "product_question", "headline_gap", "why_excluded", "steps", "explain_why"}
_QUESTIONS |= {"about_question"}
_COURTESIES = {"greeting", "thanks", "help"}


def read(message: str, context: Context) -> Reading:
    sheet = Sheet(message, context)
    names = [token.value for token in sheet.tokens("ⒷⓉ")]
    references = dict(_references(sheet))
    fields = read_limits(sheet)
    _drop_referred(sheet, references, fields)
    intents = _intents(sheet, references)
    if "off_topic" not in intents:
        fields["amount"], fields["months"] = read_values(sheet, _needs_explicit_change(sheet, intents))
    doubt = _doubt(fields)
    what_if = _what_if(sheet, fields)
    forgotten = _forgotten(sheet) if "forget" in intents else ()
    changes = Changes() if forgotten else _changes(fields | _adopted(sheet))
    answer = _answer(sheet, intents, changes) if context.question else None
    if what_if:
        intents.add("what_if")
    if (changes.facts or answer) and sheet.find("fact.limit_lift") and not sheet.has_question():
        intents.discard("concept")
    if not (intents or changes or answer or doubt):
        intents = _last_resort(sheet)
    intents = _claim_intents(sheet, intents)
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
        doubt=doubt,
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


def _intents(sheet: Sheet, references: dict[Token, Reference]) -> set[str]:
    matches = ((name, match) for name in WORDS.names("intent") for match in sheet.find(f"intent.{name}"))
    intents = {name for name, match in matches if not WORDS["declined"].match(sheet.text, match.end())}
    if not sheet.context.question:
        intents.discard("about_question")
    elif "explain_why" in intents and not sheet.context.plans_shown:
        intents = intents - {"explain_why"} | {"about_question"}
    kinds = {reference.kind for reference in references.values()}
    if _is_about_a_product(sheet, set() if sheet.context.question or "explain_why" in intents else kinds):
        intents.add("product_question")
    if "plan" in kinds and not intents - _COURTESIES:
        intents.add("steps" if sheet.find("choosing") else "compare")
    if "off_topic" in intents and (sheet.find("park") or rx("파킹|park|[ⒷⓉ]").search(sheet.text)):
        intents.remove("off_topic")
    return intents


def _is_about_a_product(sheet: Sheet, references: Set[str]) -> bool:
    is_asking = sheet.has_question() or bool(sheet.find("tell"))
    if sheet.tokens("Ⓣ") or (sheet.tokens("Ⓑ") and is_asking):
        return True
    if not (references & {"account", "last"} and (sheet.context.plans_shown or sheet.context.last_product)):
        return False
    return [is_asking, "account" in references, bool(sheet.find("product_detail"))].count(True) > 1


def _needs_explicit_change(sheet: Sheet, intents: set[str]) -> bool:
    """ "네, 50만원은 넣을 수 있어요" answers a question, and "1억 넣어도 보호돼요?" asks one."""
    if sheet.context.question and ANSWER_WORDS["able"].search(
        WORDS["leading_correction"].sub("", sheet.text)
    ):
        return True
    is_question = intents & _QUESTIONS or sheet.find("about_a_part")
    return bool(sheet.context.amount and sheet.context.months and is_question)


def _doubt(fields: dict[str, Any]) -> Doubt | None:
    doubts = [fields.pop(name) for name in ("amount", "months") if isinstance(fields.get(name), Doubt)]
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
    changes = _changes({name: fields.pop(name) for name in supposed})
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


def _answer(sheet: Sheet, intents: set[str], changes: Changes) -> Answer | None:
    question = sheet.context.question or ""
    text = sheet.unspent()
    for name in intents - _COURTESIES - {"about_question", "explain_why", "product_question"}:
        for match in sheet.find(f"intent.{name}"):
            start, end = sheet.clause(match.start())
            text = blank(text, start, end)
    if opener := WORDS["leading_answer"].match(sheet.text):
        text = opener[0] + text[opener.end() :]
    if text != sheet.text:
        text = WORDS["leading_correction"].sub(lambda match: " " * len(match[0]), text)
    stated = [fact.answer for fact in changes.facts or () if fact.fact == question]
    for meaning in WORDS.names("newcomer") if kind(question) == "first_customer" else ():
        for match in WORDS[f"newcomer.{meaning}"].finditer(text):
            if not sheet.is_asking(match.start()) and not ANSWER_WORDS["unsure"].search(text):
                sheet.claim(*match.span())
                stated.append(cast(Answer, meaning))
    # Whoever asks what the question means hasn't answered it, unless they open with a plain yes or no.
    signs = [] if "about_question" in intents and "concept" in intents and not opener else find_signs(text)
    signs = [sign for sign in signs if not _is_about_something_else(sheet, sign)]
    answer = stated[0] if stated else weigh(text, signs)
    for sign in signs if answer else ():
        sheet.claim(sign.start, sign.end)
    return answer


def _is_about_something_else(sheet: Sheet, sign: Sign) -> bool:
    """ "시간이 없어요" is no answer, but "직장이 없어요" is one to a question on salary."""
    if sign.weight > 1 or not WORDS["having"].match(sheet.text, sign.start):
        return False
    subject, rule = sheet.text[sheet.clause(sign.start)[0] : sign.start], kind(sheet.context.question or "")
    is_asked_about = any(
        WORDS[name].search(subject) for name in ("willingness", f"needed_for.{rule}") if name in WORDS.rules
    )
    return not (is_asked_about or is_filler(subject))


def _last_resort(sheet: Sheet) -> set[str]:
    """A question that nothing else explains is about the open question, the trade, or neither."""
    for name in WORDS.names("about_plans") if sheet.context.plans_shown else ():
        if sheet.find(f"about_plans.{name}"):
            return {name}
    if not sheet.has_question() and not sheet.find("request"):
        return set()
    if sheet.context.question:
        return {"about_question"}
    if sheet.find("in_the_trade"):
        return {"concept"}
    # Beside a plan on the screen, words that aren't known are more often about it than about something else.
    is_unclear = sheet.context.asked or (sheet.context.plans_shown and sheet.find("about_the_plans"))
    return set() if is_unclear or sheet.is_explained() or len(sheet.text) < 7 else {"off_topic"}


def _claim_intents(sheet: Sheet, intents: set[str]) -> set[str]:
    for name in intents & set(WORDS.names("intent")):
        for match in sheet.find(f"intent.{name}"):
            sheet.claim(*match.span())
    if "product_question" in intents:
        for token in sheet.tokens("ⒷⓉ"):
            sheet.claim(token.at, token.at + 1)
    return intents - {loser for name in intents for loser in WORDS.rules.get(f"overrides.{name}", "").split()}
