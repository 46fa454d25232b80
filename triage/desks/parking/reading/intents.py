"""What a message asks for, besides changes: by the grammar, and after the plans by a classifier too."""

from collections.abc import Set
from typing import Any

from triage.desks.parking.reading import gist
from triage.desks.parking.reading.limits import exclude_whatever_is_named
from triage.desks.parking.reading.sheet import WORDS, Sheet, Token
from triage.desks.parking.reading.types import Reference
from triage.language.linear import Features
from triage.language.text import rx

_BROAD = {"explain_why", "compare", "concept", "product_question", "off_topic", "thanks", "help", "human"}
_COURTESIES = {"greeting", "thanks", "help"}


def find_intents(sheet: Sheet, references: dict[Token, Reference]) -> set[str]:
    matches = ((name, match) for name in WORDS.names("intent") for match in sheet.find(f"intent.{name}"))
    intents = {name for name, match in matches if not WORDS["declined"].match(sheet.text, match.end())}
    if not sheet.context.question:
        intents.discard("about_question")
    elif "explain_why" in intents and not sheet.context.plans_shown:
        intents = intents - {"explain_why"} | {"about_question"}
    kinds = {reference.kind for reference in references.values()}
    if _is_about_a_product(sheet, set() if sheet.context.question or "explain_why" in intents else kinds):
        intents.add("product_question")
    if sheet.find("bank_fails") and "concept" in intents:
        intents.discard("product_question")
    if sheet.find("only_there") and sheet.tokens("ⒷⓉ"):
        intents = intents - {"product_question", "advise"} | {"compare"}
    is_recommended = sheet.context.last_product in sheet.context.shown[: sheet.context.accounts_used]
    if is_recommended and sheet.find("choosing_that") and not sheet.context.supposed:
        intents.add("steps")
    if "plan" in kinds and not intents - _COURTESIES:
        intents.add("steps" if sheet.find("choosing") else "compare")
    if "off_topic" in intents and (sheet.find("park") or rx("파킹|park|[ⒷⓉ]").search(sheet.text)):
        intents.remove("off_topic")
    return intents


def intent_features(sheet: Sheet) -> Features:
    found = [name for name in WORDS.names("intent") if sheet.find(f"intent.{name}")]
    found += [rule for rule in ("ordinal", "that", "drop", "drop_en", "in_the_trade") if sheet.find(rule)]
    return gist.features(sheet.text, [*found, f"asks {sheet.has_question()}"])


def veto(sheet: Sheet, odds: dict[str, float], intents: set[str], fields: dict[str, Any]) -> None:
    """Drops what the grammar found in a message that is clearly about something else."""
    if odds["restart"] < 0.05:
        intents.discard("restart")  # "공유기 초기화하는 방법 알아?"
    is_asking = sheet.has_question() or odds["product_question"] > 0.5
    if odds["change"] + odds["exclude"] < 0.05 and is_asking and not sheet.find("supposed"):
        # "마케팅 동의는 뭘 동의하는 거야" agrees to nothing, but "OK 통장 있는데 돼요?" tells of an account.
        fields |= {"app_only": None, "facts": [each for each in fields["facts"] if ":" in each.fact]}
        fields |= {"exclude_banks": [], "only_banks": [], "exclude_products": []}


def second_opinion(
    sheet: Sheet, odds: dict[str, float], intents: set[str], fields: dict[str, Any]
) -> set[str]:
    """After the plans, a classifier names the intent that the grammar missed or may have mistaken."""
    label = max(odds, key=odds.__getitem__)
    is_open = intents <= _BROAD or (label == "off_topic" and odds[label] > 0.95)
    least = 0.8 if intents or label in ("restart", "exclude") else 0.4
    if odds[label] < least or label in ("change", "reply") or not is_open or sheet.find("called_off"):
        return intents
    if label == "exclude":
        return (
            set() if not sheet.find("no_exclusion") and exclude_whatever_is_named(sheet, fields) else intents
        )
    if label == "explain":
        label = "explain_calculation" if sheet.find("arithmetic") else "explain_why"
    return intents if label in intents and label != "off_topic" else {label}


def _is_about_a_product(sheet: Sheet, references: Set[str]) -> bool:
    is_asking = sheet.has_question() or bool(sheet.find("tell"))
    if sheet.tokens("Ⓣ") or (sheet.tokens("Ⓑ") and is_asking):
        return True
    if not (references & {"account", "last"} and (sheet.context.plans_shown or sheet.context.last_product)):
        return False
    return [is_asking, "account" in references, bool(sheet.find("product_detail"))].count(True) > 1


def last_resort(sheet: Sheet) -> set[str]:
    """A question that nothing else explains is about the open question, the trade, or neither."""
    if not sheet.has_question() and not sheet.find("request"):
        return set()
    if sheet.context.question:
        return {"about_question"} if sheet.has_question() or sheet.find("tell") else set()
    if sheet.find("in_the_trade"):
        return {"concept"}
    # Beside a plan on the screen, words that aren't known are more often about it than about something else.
    is_unclear = sheet.context.asked or (sheet.context.plans_shown and sheet.find("about_the_plans"))
    return set() if is_unclear or sheet.is_explained() or len(sheet.text) < 7 else {"off_topic"}


def claim_intents(sheet: Sheet, intents: set[str]) -> set[str]:
    for name in intents & set(WORDS.names("intent")):
        for match in sheet.find(f"intent.{name}"):
            sheet.claim(*match.span())
    if "product_question" in intents:
        for token in sheet.tokens("ⒷⓉ"):
            sheet.claim(token.at, token.at + 1)
    return intents - {loser for name in intents for loser in WORDS.rules.get(f"overrides.{name}", "").split()}
