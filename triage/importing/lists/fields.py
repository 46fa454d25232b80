"""One record as a `Listing`: each cell is used, or named as one that may hide a limit."""

import re
import unicodedata
from collections import defaultdict
from datetime import date
from decimal import Decimal

from triage.errors import InvalidInput
from triage.formats.cells import day_in, is_missing, read_date, read_number
from triage.importing.listing import BANKS, NAVER, SAVINGS_BANKS, Listing
from triage.importing.lists.kinds import may_be_a_term_deposit
from triage.importing.lists.records import Record
from triage.importing.lists.titles import REQUIRED, field_of, is_known, plain, unit_in, won_in
from triage.savings.catalog import MAX_RATE
from triage.savings.facts import institution

_SINGLE = (*REQUIRED, "changed_on", "top_range")
_TEXTS = ("top_range", "rates", "notes", "who", "who_limited", "channels", "payout")
_LEAST_BARE_LIMIT = 100_000  # Below this, a number with no unit more likely counts 만원 than won.

# An unknown column is only reported, unless it looks like a limit on the deposit or on who may open.
_LIMITING_TITLE = r"한도|상한|제한|종료|마감|대상|자격|연령|나이|limit|cap$|eligib|restrict"
_LIMITING_TEXT = (
    r"\d\s?(?:[십백천]?만|억|천?\s?원)|^\d{2,}0000(?:\.0+)?$"
    r"|\d세|전용|한정|사업자|법인|만\s?가입|판매\s?(?:종료|중[단지])"
)
_OTHER_MATTERS = r"이체|출금|인출|보호|수수료|과세|세후|자산|자본|id$|code$|코드|번호|url"
_NOTHING = r"(?:[가-힣]{0,4}\s?없음|무제한|none|no|false|x)\.?"


def texts_by_field(record: Record) -> dict[str, list[str]]:
    """With sums written out in won, where a title or the table gives their unit."""
    known = {field_of(title) for title, _ in record.cells if is_known(title)}
    found = defaultdict(list)
    for title, text in record.cells:
        field = field_of(title)
        if field and not (field in _SINGLE and field in known and not is_known(title)):
            own_unit = unit_in(title)
            found[field].append(_in_won(field, text, record.unit if own_unit is None else own_unit))
    return dict(found)


def unused_titles(record: Record) -> list[str]:
    known = {field_of(title) for title, _ in record.cells if is_known(title)}.intersection(_SINGLE)
    return [
        title
        for title, text in record.cells
        if text and not is_known(title) and field_of(title) in {None, *known}
    ]


def to_listing(record: Record, date_orders: list[bool]) -> Listing:
    found = texts_by_field(record)
    for field in _SINGLE:
        if len(set(found.get(field, ())) - {""}) > 1:
            title = next(title for title, _ in record.cells if field_of(title) == field)
            raise InvalidInput(f"two columns are titled {title!r}")
    texts = defaultdict(
        str, {field: "\n".join(dict.fromkeys(filter(None, all_))) for field, all_ in found.items()}
    )
    for field in ("bank", "name", "base"):
        if not texts[field]:
            raise InvalidInput(f"{REQUIRED[field]} is missing")
    base = _rate(texts["base"])
    top = _rate(texts["top"]) if texts["top"].strip("-") else base
    if top < base:
        raise InvalidInput(f"the top rate {top} is below the base rate {base}")
    bank, source = _bank_and_source(_name(texts["bank"]), record, "top_range" in found)
    return Listing(
        bank,
        _name(texts["name"]),
        base,
        top,
        source,
        _day(texts["changed_on"], date_orders),
        bonuses=tuple(found.get("bonuses", [""])),
        limit="\n".join(filter(None, [texts["least"], texts["limit"]])),
        has_terms=bool(found.keys() & {"rates", "bonuses", "notes"}),
        unread=_unread(record, texts),
        **{field: texts[field] for field in _TEXTS},
    )


def _in_won(field: str, text: str, unit: str | None) -> str:
    if field in ("rates", "bonuses", "notes") and unit and re.search(r"\d", text):
        return f"(단위: {unit}원)\n{text}"
    if field not in ("limit", "least", "top_range"):
        return text
    number = read_number(text) or read_number(text, decimal_comma=True)
    if number and number.unit in ("", "원") and number.value >= 0:
        won = int(number.value * (1 if number.unit else won_in(unit or "")))
        if field == "least":
            return f"최소 {won}원"
        is_bare = field == "limit" and not number.unit and (unit is None or won >= _LEAST_BARE_LIMIT)
        return str(won) if is_bare else f"{won:,}원"
    if unit is not None:  # "5,000 이하"
        text = re.sub(
            r"(?<![\d,.])\d[\d,.]*(?=\s*(?:이[하상내]|초과|미만|까지|~|$))", rf"\g<0>{unit}원", text
        )
    return f"최소 {text}" if field == "least" and re.search(r"\d", text) else text


def _unread(record: Record, texts: dict[str, str]) -> tuple[str, ...]:
    unused = set(unused_titles(record))
    cells = [
        f"{title}: {text}" for title, text in record.cells if title in unused and _may_limit(title, text)
    ]
    if may_be_a_term_deposit(texts):
        cells.append("whether it is a parking account or a term deposit")
    limit = texts["limit"]
    if limit.isdecimal() and len(limit) < len(str(_LEAST_BARE_LIMIT)):
        cells.append(f"a limit of {limit}, in no unit")
    return tuple(cells)


def _may_limit(title: str, text: str) -> bool:
    if is_missing(text) or re.fullmatch(_NOTHING, text.casefold()) or re.search(_OTHER_MATTERS, plain(title)):
        return False
    return bool(re.search(_LIMITING_TITLE, plain(title)) or re.search(_LIMITING_TEXT, text.replace(",", "")))


def _bank_and_source(bank: str, record: Record, has_top_range: bool) -> tuple[str, str]:
    """Each publisher has titles of its own, and 저축은행중앙회 leaves 저축은행 off its members' names."""
    titles = {plain(title) for title, _ in record.cells}
    is_savings_list = has_top_range or titles & {"저축은행", "저축은행명", "spclcnd"}
    if is_savings_list and not re.search("은행|뱅크|우체국", institution(bank)):
        bank = bank.removesuffix("저축") + "저축은행"
    if "companyname" in titles and not is_savings_list:
        return bank, NAVER
    return bank, SAVINGS_BANKS if "저축은행" in institution(bank) else BANKS


def _name(text: str) -> str:
    """As published, but for spacing and full-width letters."""
    text = re.sub("[！-～]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    if len(text) > 200:
        raise InvalidInput(f"the name {text[:20]!r}… is longer than 200 characters")
    return " ".join(text.split())


def _rate(text: str) -> Decimal:
    bare = re.sub(r"\s|\((세전|연|%)\)|^'", "", unicodedata.normalize("NFKC", text[:50]))
    # With three digits after it, a comma could as well group thousands.
    found = re.fullmatch(r"[연年]?\+?([0-9]*\.?[0-9]+(?:[eE][-+]?\d\d?)?|[0-9]+,[0-9]{1,2})%?", bare)
    if not found or (rate := Decimal(found[1].replace(",", "."))) > MAX_RATE:
        raise InvalidInput(f"{text[:50]!r} is not a rate; write an annual percentage up to 30, such as 3.5")
    return round(rate, 4)


def _day(text: str, orders: list[bool]) -> date | None:
    if is_missing(text):
        return None
    readings = {read_date(day_in(text), day_first=order, is_expected=True) for order in orders}
    days = {moment.date() for moment in readings if moment}
    if len(days) != 1:
        raise InvalidInput(f"{text[:50]!r} is not one clear date; write the year first, as in 2026-11-21")
    return days.pop()
