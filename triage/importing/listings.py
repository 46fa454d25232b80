"""Published product lists, whatever their shape, as `Listing`s."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from triage.errors import InvalidInput
from triage.formats.text import decode, read_bytes
from triage.importing.tables import UNCLOSED_QUOTE, Table, is_workbook, text_tables, workbook_tables
from triage.savings.facts import institution

BANKS, SAVINGS_BANKS, NAVER = "은행연합회", "저축은행중앙회", "네이버페이"
OWN_PAGE = "은행 홈페이지"
# The source of rules that the operator typed. It differs by list, so that list can still say they are gone.
ENTERED = {
    BANKS: f"{OWN_PAGE}(운영자 입력)",
    SAVINGS_BANKS: "저축은행 홈페이지(운영자 입력)",
    NAVER: "금융회사 홈페이지(운영자 입력)",
}
MAX_PRODUCTS = 10_000

# Column titles and JSON keys, without spaces, underscores and brackets, by the field that they fill.
_TITLES = {
    "bank": "은행 은행명 저축은행 저축은행명 금융회사 금융회사명 금융기관 금융기관명 bank companyname",
    "name": "상품명 상품 name product productname",
    "base": "기본금리 기본이율 base baserate interestrate",
    "top": "최고금리 최고이율 최고우대금리 max maxrate primeinterestrate",
    "top_range": "최고금리적용가능금액 최고금리적용금액 maxrateamount maxratecondition",
    "rates": "ratenotes basicrateinfo 금리구간 구간별금리",
    "bonuses": "우대조건 우대금리조건 spclcnd preferentialdetails",
    "notes": "기타유의사항 유의사항 비고",
    "who": "가입대상 jointarget targetcustomer",
    "who_limited": "가입제한조건 가입제한",
    "limit": "최고한도 가입한도 amountlimit",
    "channels": "가입방법 signupmethod",
    "payout": "이자지급방식 이자지급주기 이자지급 paymentcycle payout",
    "changed_on": "비교공시일 은행최종제공일 최종제공일 공시일 disclosedon disclosedat",
}
_INVISIBLE = r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\ud800-\udfff\ufeff]"
_REQUIRED = {"bank": "은행 or 저축은행", "name": "상품명", "base": "기본금리", "top": "최고금리"}


@dataclass(frozen=True)
class Listing:
    """One product as published. The texts are the bank's own words."""

    bank: str
    name: str
    base: Decimal
    top: Decimal
    source: str = BANKS
    changed_on: date | None = None
    top_range: str = ""  # The balances that can earn the top rate.
    rates: str = ""
    bonuses: tuple[str, ...] = ()
    notes: str = ""
    who: str = ""
    who_limited: str = ""
    limit: str = ""
    channels: str = ""
    payout: str = ""
    has_terms: bool = True  # False in a list of headline rates only.


def read_listings(path: Path) -> list[Listing]:
    data = read_bytes(path)
    text = "" if is_workbook(data) else decode(data, path).lstrip("\ufeff")
    try:
        if re.match(r'\s*(\{|\[\s*[\[{\]"])', text):
            records = list(_json_records(text))
        else:
            records = _table_records(workbook_tables(data) if is_workbook(data) else text_tables(text))
        if not records:
            raise InvalidInput(
                "the list has no products; these sources do publish empty lists, so fetch it again"
            )
        if len(records) > MAX_PRODUCTS:
            raise InvalidInput(f"the list is longer than the limit of {MAX_PRODUCTS:,} products")
        listings = [_listing(place, record) for place, record in records]
        if 0 < max(listing.top for listing in listings) < Decimal("0.1"):
            raise InvalidInput("every rate is below 0.1, so they look like fractions; write 3.5 for 3.5%")
        return listings
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from error


Record = tuple[str, dict[str, Any]]  # Where it stands in the file, and its values by title.


def _key(title: str) -> str:
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", unicodedata.normalize("NFKC", title[:200])).casefold()


def _field(title: str) -> str | None:
    key = _key(title)
    return next((name for name, titles in _TITLES.items() if key in titles.split()), None)


def _json_records(text: str) -> Iterator[Record]:
    try:
        data = json.loads(text, parse_float=Decimal, strict=False)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"not valid JSON: {error}") from error
    products = data.get("products") if isinstance(data, dict) else data
    if not isinstance(products, list):
        raise InvalidInput('expected a list of products, or an object with a "products" list')
    for number, product in enumerate(products, 1):
        if not isinstance(product, dict):
            raise InvalidInput(f"product {number}: expected an object")
        guides = [product.get(key) for key in ("product_guide", "interest_guide")]
        nested = {key: value for guide in guides if isinstance(guide, dict) for key, value in guide.items()}
        yield f"product {number}", product | nested


def _table_records(tables: list[Table]) -> list[Record]:
    found = [(table, start) for table in tables if (start := _header_row(table)) is not None]
    if not found and any(cell.strip() for table in tables for row in table for cell in row):
        raise InvalidInput(f"no row has the column titles {', '.join(_REQUIRED.values())}")
    return [record for table, start in found for record in _rows(table, start)]


def _header_row(table: Table) -> int | None:
    is_header = (_REQUIRED.keys() <= {_field(cell) for cell in row[:100]} for row in table[:50])
    return next((number for number, found in enumerate(is_header) if found), None)


def _rows(table: Table, start: int) -> Iterator[Record]:
    titles = table[start]
    fields = [_field(title) for title in titles]
    last = max(number for number, row in enumerate(table, 1) if row)
    for number, row in enumerate(table[start + 1 :], start + 2):
        if row == [UNCLOSED_QUOTE]:
            raise InvalidInput(f"row {number}: a quotation mark is never closed")
        cells = {name: cell.strip() for name, cell in zip(fields, row, strict=False)}
        is_remark = len({cell.strip() for cell in row} - {""}) < 2  # A footnote, or a blank line.
        if is_remark or not any(map(cells.get, ("name", "base", "top"))) or _field(cells.get("name", "")):
            continue
        if not cells.get("name") and re.fullmatch("합계|총계|소계|계|평균|total|sum", _key(row[0])):
            continue
        if any(cell.strip() for cell in row[len(titles) :]):
            raise InvalidInput(
                f"row {number}: more cells than titles; quote text that contains the delimiter"
            )
        if len(row) < len(titles) and any(fields[len(row) :]) and number >= last:
            raise InvalidInput(f"row {number}: fewer cells than titles; the file seems to be cut short")
        for name in set(filter(None, fields)):
            if len({cell for its, cell in zip(fields, row, strict=False) if its == name}) > 1:
                raise InvalidInput(f"row {number}: two columns are titled {titles[fields.index(name)]!r}")
        yield f"row {number}", dict(zip(titles, row + [""] * len(titles), strict=False))


def _listing(place: str, record: dict[str, Any]) -> Listing:
    values = {name: value for title, value in record.items() if (name := _field(title))}
    keys = set(map(_key, record))
    source = NAVER if "companyname" in keys else BANKS
    if "top_range" in values or keys & {"저축은행", "저축은행명", "spclcnd"}:
        source = SAVINGS_BANKS
    try:
        texts = {name: _text(value) for name, value in values.items() if name != "bonuses"}
        for name, title in _REQUIRED.items():
            if not texts.get(name) and name != "top":
                raise InvalidInput(f"{title} is missing")
        base = _rate(texts.pop("base"))
        top = _rate(text) if (text := texts.pop("top", "")).strip("-") else base
        if top < base:
            raise InvalidInput(f"the top rate {top} is below the base rate {base}")
        bank, name = _name(texts.pop("bank")), _name(texts.pop("name"))
        if source == SAVINGS_BANKS and not re.search("은행|뱅크", institution(bank)):
            bank = bank.removesuffix("저축") + "저축은행"
        if source == BANKS and "저축은행" in institution(bank):
            source = SAVINGS_BANKS
        changed_on = _date(texts.pop("changed_on", ""))
        bonuses = _blocks(values.get("bonuses"))
    except InvalidInput as error:
        raise InvalidInput(f"{place}: {error}") from error
    except RecursionError as error:
        raise InvalidInput(f"{place}: nested too deeply") from error
    has_terms = bool(values.keys() & {"rates", "bonuses", "notes"})
    return Listing(bank, name, base, top, source, changed_on, bonuses=bonuses, has_terms=has_terms, **texts)


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case {"relation": "제한없음"}:
            return "제한없음"
        case {"relation": relation, "amount": amount}:
            return f"{amount or 0}원 {relation}"
        case {"condition": condition, "rate": rate}:
            return f"{_text(condition)} : {_text(rate)}"
        case dict():
            return " ".join(map(_text, value.values()))
        case list():
            return "\n".join(map(_text, value))
    return unicodedata.normalize("NFC", re.sub(_INVISIBLE, "", str(value))).strip()


def _blocks(value: object) -> tuple[str, ...]:
    if not isinstance(value, dict):
        return (_text(value),)
    entries = value.get("conditions")
    blocks = []
    for entry in [value.get("intro"), *(entries if isinstance(entries, list) else [entries])]:
        text = _text(entry.get("description") if isinstance(entry, dict) else entry)
        # Naver puts a condition's rate after its last footnote.
        body, _, rate = text.rpartition(" : ")
        if text.count("%") == 1 and re.fullmatch(r"[\d.]+%", rate):
            text = re.sub(r"(?=\n| [※*] |$)", f" : {rate}", body, count=1)
        blocks.append(text.removeprefix("1 "))
    return tuple(blocks)


def _name(text: str) -> str:
    """As published, but for spacing and full-width letters."""
    text = re.sub("[！-～]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    if len(text) > 200:
        raise InvalidInput(f"the name {text[:20]!r}… is longer than 200 characters")
    return " ".join(text.split())


def _rate(text: str) -> Decimal:
    plain = re.sub(r"\s|\((세전|연|%)\)|^'", "", unicodedata.normalize("NFKC", text[:50]))
    # With three digits after it, a comma could as well group thousands.
    found = re.fullmatch(r"[연年]?\+?([0-9]*\.?[0-9]+(?:[eE][-+]?\d\d?)?|[0-9]+,[0-9]{1,2})%?", plain)
    if not found or (rate := Decimal(found[1].replace(",", "."))) > 30:
        raise InvalidInput(f"{text[:50]!r} is not a rate; write an annual percentage up to 30, such as 3.5")
    return round(rate, 4)


def _date(text: str) -> date | None:
    plain = unicodedata.normalize("NFKC", text[:50]).strip("-' ")
    if not plain:
        return None
    if re.fullmatch(r"[45]\d{4}(\.\d+)?", plain):  # A spreadsheet's day number.
        return date(1899, 12, 30) + timedelta(int(plain[:5]))
    if len(readings := _date_readings(plain)) != 1:
        raise InvalidInput(f"{text[:50]!r} is not one clear date; write the year first, as in 2026-11-21")
    return readings.pop()


def _date_readings(text: str) -> set[date]:
    months = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)", r"\1-\2-\3 ", text)
    numbers = re.findall(r"\d+", text)
    if named := [str(n) for n, month in enumerate(months, 1) if month in text.lower()]:
        orders, numbers = ["mdy", "myd"][: 1 + bool(re.match(r"\d{4}", text))], named + numbers
    else:
        orders = ["mdy", "dmy"] if len(numbers) > 2 and len(numbers[2]) == 4 else ["ymd"]
    readings = set()
    for order in orders:
        part = dict(zip(order, map(int, numbers), strict=False))
        with suppress(ValueError, KeyError, OverflowError):
            readings.add(date(part["y"] + 2000 * (part["y"] < 100), part["m"], part["d"]))
    return readings
