"""A file's products as text under titles, whether it is a table or JSON."""

import html
import json
import re
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from triage.errors import InvalidInput
from triage.formats.rows import Row, tidy
from triage.formats.tables import Table, find_table, is_workbook, naming, sheets_in
from triage.formats.text import decode, read_bytes
from triage.importing.lists.titles import REQUIRED, field_of, has_required, unit_in

_PROSE = ("rates", "bonuses", "notes", "who", "limit")
_RELATIONS = {"1": "이상", "2": "이하", "3": "초과", "4": "미만", "5": "제한없음"}
_PAYOUTS = {"1": "수시지급", "2": "월지급", "3": "분기지급", "4": "반기지급", "5": "연지급"}


@dataclass
class Record:
    place: str
    cells: list[tuple[str, str]]  # Title and text. A title may come twice.
    heading: str = ""  # What stands above its table.
    unit: str | None = None  # Of sums, where the table states one for all its columns.
    code: str = ""  # The publisher's own, which tells apart two products that read alike.


@dataclass
class Contents:
    records: list[Record] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    whole_size: int | None = None  # For one page of a longer list: how many products all its pages hold.


def read_contents(path: Path) -> Contents:
    data = read_bytes(path)
    text = "" if is_workbook(data) else decode(data, path).lstrip("\ufeff")
    if re.match(r'\s*(\{|\[\s*[\[{\]"])', text):
        with naming(path):
            return _json_contents(text)
    contents, has_table = Contents(), False
    sheets = sheets_in(data, path)
    with naming(path):
        for sheet in sheets:
            if table := find_table(sheet, has_required):
                has_table = True
                _add_table(table, contents)
            else:
                contents.left_out.append(f"{sheet.name}: it has no row with the titles of a list")
        if sheets and not has_table:
            raise InvalidInput(f"no row has the column titles {', '.join(REQUIRED.values())}")
    return contents


def _add_table(table: Table, contents: Contents) -> None:
    titles = [
        f"{title} ({unit})" if unit else title for title, unit in zip(table.titles, table.units, strict=True)
    ]
    remarks = [each for each in table.left_out if each.reason in ("a heading", "a note")]
    stated = {each: unit_in(each.text.partition("단위")[2]) for each in remarks}
    unit = next((unit for unit in stated.values() if unit is not None), None)
    heading = " ".join([table.sheet.name, *(each.text for each in remarks if each.reason == "a heading")])
    contents.left_out += [str(each) for each in table.left_out if stated.get(each) is None]
    above: Record | None = None
    for row in table.rows:
        place = table.sheet.place(row)
        cells = [(title or f"column {n + 1}", row.cell(n)) for n, title in enumerate(titles)]
        filled = {field_of(title) for title, text in cells if text}
        if above and filled.isdisjoint(REQUIRED) and filled.intersection(_PROSE):
            above.cells += [cell for cell in cells if cell[1]]  # Terms that run on below a merged name.
        elif len(set(row.filled)) < 2 or filled.isdisjoint(("name", "base", "top")):
            contents.left_out.append(f"{place}, no product: {' '.join(row.filled)[:200]}")
        else:
            _refuse_if_cut_short(table, row)
            above = Record(place, cells, heading, unit)
            contents.records.append(above)


def _refuse_if_cut_short(table: Table, row: Row) -> None:
    is_last = row is table.rows[-1] and not any(
        later.cells for later in table.sheet.rows if later.number > row.number
    )
    if is_last and any(map(field_of, table.titles[len(row.cells) :])):
        raise InvalidInput(
            f"{table.sheet.place(row)}: fewer cells than titles; the file seems to be cut short"
        )


def _json_contents(text: str) -> Contents:
    try:
        data = json.loads(text, parse_float=Decimal, strict=False)
        if isinstance(data, dict) and data.keys() & {"ANYM_REC", "COMMON_HEAD"}:
            return _savings_banks_reply(data)
        products = data.get("products") if isinstance(data, dict) else data
        if not isinstance(products, list):
            raise InvalidInput('expected a list of products, or an object with a "products" list')
        return Contents([_json_record(f"product {n}", product) for n, product in enumerate(products, 1)])
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"not valid JSON: {error}") from error


def _json_record(place: str, product: object) -> Record:
    if not isinstance(product, dict):
        raise InvalidInput(f"{place}: expected an object")
    cells = []
    for key, value in product.items():
        is_section = key in ("product_guide", "interest_guide") and isinstance(value, dict)  # Naver Pay's.
        for title, inner in value.items() if is_section else [(key, value)]:
            is_listed = field_of(title) == "bonuses" and isinstance(inner, dict)
            cells += [(tidy(title), text) for text in (_conditions(inner) if is_listed else [_text(inner)])]
    return Record(place, cells)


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
    return tidy(str(value))


def _conditions(details: dict[str, Any]) -> list[str]:
    """Naver Pay lists them one by one, and puts each one's rate after its last footnote."""
    entries = details.get("conditions")
    texts = []
    for entry in [details.get("intro"), *(entries if isinstance(entries, list) else [entries])]:
        text = _text(entry.get("description") if isinstance(entry, dict) else entry)
        body, _, rate = text.rpartition(" : ")
        if text.count("%") == 1 and re.fullmatch(r"[\d.]+%", rate):
            text = re.sub(r"(?=\n| [※*] |$)", f" : {rate}", body, count=1)
        texts.append(text.removeprefix("1 "))
    return texts


def _savings_banks_reply(reply: dict[str, Any]) -> Contents:
    """One page from 저축은행중앙회, under the titles of its Excel export."""
    head, rows = reply.get("COMMON_HEAD"), reply.get("ANYM_REC") or []
    if isinstance(head, dict) and str(head.get("ERROR") or "false").lower() != "false":
        raise InvalidInput(f"the reply reports an error: {_text(head)[:200]}")
    try:
        records = [
            Record(f"product {n}", _savings_banks_cells(row), code=_text(row.get("FINAN_PROD_CODE")))
            for n, row in enumerate(rows, 1)
        ]
        return Contents(records, whole_size=int(rows[0]["CNT"]) if rows else None)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InvalidInput(f"the reply has an unknown form ({error!r})") from error


def _savings_banks_cells(row: dict[str, Any]) -> list[tuple[str, str]]:
    def text(key: str) -> str:
        markup = re.sub(r"\\n|<br\s*/?>|</p>", "\n", _text(row[key]), flags=re.IGNORECASE)
        return tidy(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", " ", markup)))

    relation = _RELATIONS.get(text("RNG_CODE"), "(unknown relation)")
    payouts = (_PAYOUTS.get(code, "기타") for code in re.findall(r"\d", text("DEPO_INTS_PRVS_MTHD_CD")))
    return [
        ("저축은행", text("BANK_NAME")),
        ("상품명", text("PRODUCT_NAME")),
        ("기본금리", text("RATE_LOW")),
        ("최고금리", text("RATE_HIGH")),
        ("최고금리 적용 가능 금액", _text({"amount": text("HGST_INTR_APL_AMT"), "relation": relation})),
        # The bundled catalog's `terms_hash` was taken with these words where the field is empty.
        ("우대조건", text("SWEETENER") or "공시된 우대조건 없음"),
        ("금리구간", text("ETC_NOTE_MATTER")),
        ("가입대상", text("JOIN_TARGET")),
        ("이자지급방식", ", ".join(payouts)),
        ("비교공시일", text("START_DATE")),
    ]
