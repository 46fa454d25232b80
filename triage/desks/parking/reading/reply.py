"""The answer to the open question, from what the rest of the message's business leaves."""

from collections.abc import Set
from typing import cast

from triage.desks.parking.reading import gist
from triage.desks.parking.reading.answers import WORDS as ANSWER_WORDS
from triage.desks.parking.reading.answers import Answer, Sign, find_signs, weigh
from triage.desks.parking.reading.sheet import WORDS, Sheet, is_filler
from triage.desks.parking.reading.types import Changes
from triage.language.linear import Features
from triage.language.text import blank, jamo, rx
from triage.savings.facts import kind, subject

LIKELY = 0.7  # From here on, the classifier's answer stands against the grammar's.
POSSIBLE = 0.35  # Below this, the grammar's answer doesn't stand either.
# These leave their clause free to be an answer too.
_HARMLESS = {"greeting", "thanks", "help", "about_question", "explain_why", "product_question"}


def read_reply(sheet: Sheet, intents: Set[str], changes: Changes) -> Answer | None:
    text = _left_over(sheet, intents)
    stated = [fact.answer for fact in changes.facts or () if fact.fact == sheet.context.question]
    if stated := stated + _as_a_newcomer(sheet, text):
        _claim(sheet, find_signs(text))
        return stated[0]
    # Whoever asks what the question means hasn't answered it, unless they open with a plain yes or no.
    if {"about_question", "concept"} <= intents and not WORDS["leading_answer"].match(sheet.text):
        return None
    found = find_signs(text)
    signs = [sign for sign in found if not _is_about_something_else(sheet, sign)]
    answer = weigh(text, signs)
    # The classifier doesn't know the question, so it has no say on what only some questions need.
    is_having = any(WORDS["having"].match(text, sign.start) for sign in signs)
    depends = signs != found or (is_having and _names_a_need(sheet, text))
    if not (changes or intents - _HARMLESS or depends):
        odds = gist.classifier("reply").odds(features(text))
        likeliest = max(odds, key=odds.__getitem__)
        if likeliest != "other" and odds[likeliest] >= LIKELY and likeliest != answer:
            return cast(Answer, likeliest)
        answer = answer if odds[answer or "other"] >= POSSIBLE else None
    _claim(sheet, signs if answer else [])
    return answer


def features(text: str) -> Features:
    signs = find_signs(text)
    each = [f"{sign.answer} {sign.weight}" for sign in signs]
    found = gist.features(text, [str(weigh(text, signs)), *each, f"last {each[-1:]}", f"all {each[:3]}"])
    # A reply's meaning is in its verb ending, which letters show better than syllables do, typos included.
    letters = jamo(rx(r"[^가-힣ㄱ-ㅣa-z?]").sub("", text)[-100:])
    runs = (f"letters:{letters[at : at + size]}" for size in (3, 4, 5) for at in range(len(letters)))
    edges = (edge for size in range(1, 9) for edge in (f"^{letters[:size]}", f"{letters[-size:]}$"))
    return {**found, **dict.fromkeys(runs, 0.3), **dict.fromkeys(edges, 0.5)}


def _claim(sheet: Sheet, signs: list[Sign]) -> None:
    for sign in signs:
        sheet.claim(sign.start, sign.end)


def _left_over(sheet: Sheet, intents: Set[str]) -> str:
    text, question = sheet.unspent(), sheet.context.question or ""
    for name in (intents - _HARMLESS) & set(WORDS.names("intent")):
        for match in sheet.find(f"intent.{name}"):
            text = blank(text, *sheet.clause(match.start()))
    for token in sheet.tokens("ⒷⓉ"):  # "월급은 국민은행으로 받아요" tells nothing of another bank.
        names_it = f"fact.{question}" in WORDS.rules and sheet.says(f"fact.{question}", token)
        if subject(question) not in token.value.banks and not names_it:
            start, end = sheet.clause(token.at)
            # What follows "…받는데" goes on about that bank, and only some words can tell of being new here.
            goes_on = kind(question) == "first_customer" and WORDS["goes_on"].search(sheet.text, start, end)
            is_news = goes_on and not any(
                WORDS[f"newcomer.{each}"].search(text, end) for each in ("yes", "no")
            )
            text = blank(text, start, sheet.clause(min(end, len(text) - 1))[1] if is_news else end)
    for match in sheet.find("picking_a_number"):
        text = blank(text, *sheet.clause(match.start()))
    if opener := WORDS["leading_answer"].match(sheet.text):
        text = opener[0] + text[opener.end() :]
    if text != sheet.text:
        text = WORDS["leading_correction"].sub(lambda match: " " * len(match[0]), text)
    return text


def _as_a_newcomer(sheet: Sheet, text: str) -> list[Answer]:
    stated = []
    for meaning in WORDS.names("newcomer") if kind(sheet.context.question or "") == "first_customer" else ():
        for match in WORDS[f"newcomer.{meaning}"].finditer(text):
            if not sheet.is_asking(match.start()) and not ANSWER_WORDS["unsure"].search(text):
                sheet.claim(*match.span())
                stated.append(cast(Answer, meaning))
    return stated


def _is_about_something_else(sheet: Sheet, sign: Sign) -> bool:
    """ "시간이 없어요" is no answer, but "직장이 없어요" is one to a question on salary."""
    if sign.weight > 1 or not WORDS["having"].match(sheet.text, sign.start):
        return False
    lacked = sheet.text[sheet.clause(sign.start)[0] : sign.start]
    return not (WORDS["willingness"].search(lacked) or _names_a_need(sheet, lacked) or is_filler(lacked))


def _names_a_need(sheet: Sheet, text: str) -> bool:
    rule = f"needed_for.{kind(sheet.context.question or '')}"
    return rule in WORDS.rules and bool(WORDS[rule].search(text))
