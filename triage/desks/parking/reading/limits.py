"""What a saver says besides the amount and the period: limits, holdings, conditions they meet."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from triage.desks.parking.reading.answers import Answer, find_signs, weigh
from triage.desks.parking.reading.names import Name
from triage.desks.parking.reading.roles import won
from triage.desks.parking.reading.sheet import WORDS, Sheet, Token
from triage.desks.parking.reading.types import Doubt, Existing, Fact
from triage.language.periods import latest_day
from triage.language.text import rx
from triage.savings import rates
from triage.savings.facts import AGES, kind, subject


def read_limits(sheet: Sheet) -> dict[str, Any]:
    """Fields of `Changes`. The order matters: each step takes its words away from the later ones."""
    return {
        "existing": list(_existing(sheet)),
        "last_opened_on": _last_opened(sheet),
        "none_opened": _none_opened(sheet),
        "current_rate": _rate(sheet, "current_rate"),
        "min_rate": _rate(sheet, "min_rate"),
        "facts": list({f.fact: f for f in (*_customer(sheet), *_facts(sheet), *_age(sheet))}.values()),
        **_exclusions(sheet),
        "savings_banks": _switch(sheet, "savings_banks"),
        "app_only": _switch(sheet, "app_only"),
        "max_accounts": _count_without_a_number(sheet),
        "output_format": _choice(sheet, "format"),
    }


def _choice(sheet: Sheet, table: str) -> str | None:
    for name in WORDS.names(table):
        for match in sheet.find(f"{table}.{name}"):
            sheet.take(*match.span())
            return name
    return None


def _switch(sheet: Sheet, table: str) -> bool | None:
    if not sheet.find(f"{table}_topic") or sheet.find("asks_about_limit"):
        return None
    choice = _choice(sheet, table)
    return None if choice is None else choice == "yes"


def _count_without_a_number(sheet: Sheet) -> int | Doubt | None:
    if _choice(sheet, "no_split"):
        return 1
    return Doubt("which_count") if sheet.find("any_count") else None


def _rate(sheet: Sheet, rule: str) -> float | None:
    tokens = [token for token in sheet.tokens("Ⓡ") if not sheet.says("quoted_rate", token)]
    tokens = [token for token in tokens if rule == "min_rate" or not sheet.says("anothers_rate", token)]
    return next((float(token.value) for token in tokens if sheet.take_cue(rule, token)), None)


def rate_where_it_is(sheet: Sheet, amount: int) -> float | None:
    """Money that is said to sit in a listed product earns at least that product's base rate."""
    for token in sheet.tokens("Ⓣ"):
        if len(token.value.products) == 1 and not sheet.is_asking(token.at) and sheet.says("kept_in", token):
            sheet.take(token.at, token.at + 1)
            product = sheet.context.catalog.product(token.value.products[0])
            return round(float(rates.blended_rate(rates.schedule_with(product), amount)), 2)
    return None


def _existing(sheet: Sheet) -> Iterator[Existing]:
    for bank in sheet.context.holding if sheet.find("no_longer_held") else ():
        named = [each for token in sheet.tokens("ⒷⓉ") for each in token.value.banks]
        if bank in named or (not named and len(sheet.context.holding) == 1):
            sheet.take(0, len(sheet.text))
            yield Existing(bank=bank, amount=0)
    for token in sheet.tokens("ⒶⓃ"):
        if not sheet.says("held", token) or sheet.says("to_be_moved", token, wide=True):
            continue
        is_the_deposit = sheet.context.amount is None and len(sheet.tokens("ⒶⓃ")) == 1
        if is_the_deposit and not sheet.says("already", token):
            continue
        start, end = sheet.clause(token.at)
        names = sheet.tokens("ⒷⓉ", (start, token.at))[-1:] or sheet.tokens("ⒷⓉ", (token.at, end))
        banks = names[0].value.banks if names else referred_banks(sheet, sheet.around(token))
        sheet.take_cue("held", token)
        yield Existing(bank=_likeliest(banks) if names or len(banks) == 1 else "", amount=won(token)[0])


def _likeliest(banks: tuple[str, ...]) -> str:
    """Someone who says just "신한" of their own account means the bank, not the savings bank."""
    return min(banks, key=lambda bank: ("저축" in bank, len(bank)))


def referred_banks(sheet: Sheet, words: str) -> tuple[str, ...]:
    """What "그 은행" could mean: the one being asked about or last spoken of, else those in the plans."""
    context = sheet.context
    if context.question and kind(context.question) not in AGES and subject(context.question):
        return (subject(context.question),)
    for ids in ([context.last_product], context.shown):
        products = [
            p for p in context.catalog.products if p.id in ids and (p.savings_bank or "저축" not in words)
        ]
        if products:
            return tuple(dict.fromkeys(product.institution for product in products))
    return ()


def began_the_plan(sheet: Sheet) -> bool:
    """Whoever has just opened the recommended plan's first account needs its next step, not a new plan."""
    context = sheet.context
    if not (context.shown and sheet.find("opened") and sheet.find("just_now")):
        return False
    first = context.catalog.product(context.shown[0])
    return any(first.institution in token.value.banks for token in sheet.tokens("ⒷⓉ"))


def _last_opened(sheet: Sheet) -> date | None:
    for match in sheet.find("opened"):
        start, end = sheet.clause(match.start())
        if any(WORDS[rule].search(sheet.text, start, end) for rule in ("no_demand_account", "none_opened")):
            continue
        times = [sheet.plain[t.value.start : t.value.end] for t in sheet.tokens("ⓅⒹ", (start, end))]
        words = rx("[ⓅⒹ]").sub(times[0] if times else "", sheet.text[start:end])
        if day := latest_day(words, sheet.context.today):
            for found in (*WORDS["when"].finditer(sheet.text, start, end), match):
                sheet.take(*found.span())
            return day
    return None


def _none_opened(sheet: Sheet) -> bool | None:
    """While a question on being new to a bank is open, the same words answer it."""
    is_an_answer = kind(sheet.context.question or "") == "first_customer" and not sheet.find("when")
    if is_an_answer or sheet.tokens("ⒷⓉ") or not (found := sheet.find("none_opened")):
        return None
    sheet.take(*found[0].span())
    return True


def _customer(sheet: Sheet) -> Iterator[Fact]:
    for token in sheet.tokens("ⒷⓉ"):
        fact = f"first_customer:{_likeliest(token.value.banks)}"
        if sheet.is_asking(token.at) or sheet.says("exclude", token, wide=True):
            continue
        is_bank = token.symbol == "Ⓑ"
        if is_bank and sheet.take_cue("never_said_new", token):
            yield Fact(fact=fact, answer="unsure")
        elif is_bank and sheet.take_cue("new_customer", token):
            yield Fact(fact=fact, answer="yes")
        elif sheet.take_cue("in_use", token) or (is_bank and sheet.take_cue("customer", token)):
            yield Fact(fact=fact, answer="no")


def _facts(sheet: Sheet) -> Iterator[Fact]:
    """Conditions spoken of by name. Several may share one verb: "카드랑 급여이체는 못 해요"."""
    if not sheet.find("fact_topic"):
        return
    mentions = [(name, match) for name in WORDS.names("fact") for match in sheet.find(f"fact.{name}")[:3]]
    for name, match in mentions:
        start, end = sheet.clause(match.start())
        answer, span = _stance(sheet, start, match.start(), match.end(), end)
        if answer and name != sheet.context.question:
            sheet.take(*match.span())
            sheet.claim(*span)
            yield Fact(fact=name, answer=answer)
        elif name == sheet.context.question:
            sheet.claim(*match.span())


def _stance(
    sheet: Sheet, start: int, first: int, last: int, end: int
) -> tuple[Answer | None, tuple[int, int]]:
    text = sheet.text
    if revised := WORDS["revised"].match(text, last, last + 48):
        start, end = (revised.end(), sheet.clause(min(revised.end() + 1, len(text) - 1))[1])
    elif stop := WORDS["next_subject"].search(text, last, end):
        end = stop.end()
    supposed = WORDS["supposed"].search(text, start, end)
    if supposed or WORDS["retracted"].search(text, start, end):
        is_negative = WORDS["retracted"].search(text, start, end) or WORDS["without"].search(text, start, end)
        return "no" if is_negative else "yes", (start, end)
    if sheet.is_asking(first):
        return None, (start, start)
    offset = start if revised or rx("[a-z]").match(text, first) else last
    words = text[offset:end]
    signs = [sign for sign in find_signs(words) if sign.weight != 2]
    return weigh(words, signs), (offset + signs[0].start, offset + signs[-1].end) if signs else (start, start)


def _age(sheet: Sheet) -> Iterator[Fact]:
    for match in sheet.find("age")[:1]:
        if sheet.find("someone_else"):
            continue
        token = sheet.token_at(match.end() - 1)
        age = int(token.value.value) if token else int(rx(r"\d+").findall(match[0])[0])
        youngest = age - 2 if "살" in match[0] and "만" not in match[0] else age  # The Korean count.
        sheet.claim(*match.span())
        for fact in sorted({f for p in sheet.context.catalog.products for f in p.facts if kind(f) in AGES}):
            limit = int(subject(fact))
            meets = {
                years >= limit if kind(fact) == "age_min" else years <= limit for years in (youngest, age)
            }
            if len(meets) == 1:
                yield Fact(fact=fact, answer="yes" if meets.pop() else "no")


def _exclusions(sheet: Sheet) -> dict[str, list[str]]:
    lists = ("exclude_banks", "include_banks", "only_banks", "exclude_products")
    found: dict[str, list[str]] = {name: [] for name in lists}
    if sheet.find("intent.why_excluded"):
        return found
    for token in sheet.tokens("ⒷⓉ"):
        name: Name = token.value
        if sheet.take_cue("include", token):
            found["include_banks"] += name.banks
        elif sheet.take_cue("exclude", token) or sheet.says("exclude_later", token, wide=True):
            found["exclude_products" if name.products else "exclude_banks"] += name.products or name.banks
            sheet.take(token.at, token.at + 1)
        elif not name.products and not _tells_a_habit(sheet, token) and sheet.take_cue("only_these", token):
            found["only_banks"] += name.banks
    return {field: list(dict.fromkeys(names)) for field, names in found.items()}


def _tells_a_habit(sheet: Sheet, token: Token) -> bool:
    """ "국민은행만 써요" and "급여 이체는 국민은행만 해요" set no limit on the plans."""
    return sheet.says("in_the_habit", token) or sheet.says("fact_topic", token)


def exclude_whatever_is_named(sheet: Sheet, fields: dict[str, Any]) -> bool:
    """For a message that is known to turn something down, in words that the grammar lacks."""
    for token in sheet.tokens("ⒷⓉ"):
        name: Name = token.value
        fields["exclude_products" if name.products else "exclude_banks"] += name.products or name.banks
    if not sheet.tokens("ⒷⓉ") and sheet.find("savings_banks_topic"):
        fields["savings_banks"] = False
    return bool(sheet.tokens("ⒷⓉ") or sheet.find("savings_banks_topic"))
