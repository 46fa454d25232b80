"""Which rows of a table only add up the others."""

import re
from decimal import Decimal

from triage.formats.cells import is_missing, read_number
from triage.formats.rows import Row

# No item is called this.
_TOTAL = re.compile(
    r"""(?: (?:grand\ |sub[ -]?)?totals? | sum | 계 | (?:전체\ ?)?평균 | 총\ ?합
          | 총?\ ?[합총소]\ *계 (?:\ ?\(.*\))? | .*\ (?:총?[합총소]계|sub-?total) ):?""",
    re.VERBOSE | re.IGNORECASE,
)
# An item may be called this, as "Colgate Total" is, so the figures must add up too.
_MAYBE_TOTAL = re.compile(r"total|\b(?:sum|all|overall)\b|계$|합계|합산|^총|전체|전국|요약", re.IGNORECASE)

Figures = dict[int, Decimal]  # By column.


def total_rows(rows: list[Row]) -> set[int]:
    """Their numbers. A total adds up the rows since the last total, all those above, or all those below."""
    totals = {row.number for row in rows if _is_called_a_total(row)}
    others = [row for row in rows if row.number not in totals and len(row.filled) > 1]
    if others and _label(others[-1]).lower() == "average":  # Anywhere but at the foot, it may be a grade.
        totals.add(others[-1].number)
    suspects = {row.number for row in rows if _MAYBE_TOTAL.search(_label(row))}
    if len(rows) > 2 and [row for row in rows if not row.cell(0)] == [rows[-1]]:
        suspects.add(rows[-1].number)  # A sum typed under its column has no label.
    if suspects <= totals:
        return totals
    for ordered in (rows, rows[::-1]):
        passed: Figures = {}
        group: Figures = {}
        for row in ordered:
            figures = _figures(row)
            if row.number in suspects and (_adds_up(figures, group) or _adds_up(figures, passed)):
                totals.add(row.number)
            if row.number in totals:
                group = {}
            else:
                passed, group = _plus(passed, figures), _plus(group, figures)
    return totals


def _label(row: Row) -> str:
    """Its first cell, unless that is a figure."""
    first = row.filled[0][:80]
    return "" if read_number(first) else first


def _is_called_a_total(row: Row) -> bool:
    """A label, perhaps after the name of its group, and then nothing but figures."""
    words = [cell for cell in dict.fromkeys(row.filled) if not is_missing(cell) and not cell[0].isdigit()]
    words = [cell for cell in words if not read_number(cell)]
    if not words:
        return bool(_TOTAL.fullmatch(_label(row)))  # 1월 합계
    if len(words) == 2:  # 서울, 소계.
        return bool(re.fullmatch(r"[합총소] ?계|sub-?total", words[1], re.IGNORECASE))
    return len(words) == 1 and bool(_TOTAL.fullmatch(_label(row)))


def _figures(row: Row) -> Figures:
    return {index: number.value for index, cell in enumerate(row.cells) if (number := read_number(cell))}


def _plus(sums: Figures, figures: Figures) -> Figures:
    return sums | {index: sums.get(index, 0) + figure for index, figure in figures.items()}


def _adds_up(figures: Figures, sums: Figures) -> bool:
    """In most columns: a rate or a year beside the sums is not added."""
    agreeing = sum(figure == sums.get(index) for index, figure in figures.items() if figure)
    return agreeing > 0 and agreeing * 2 >= sum(map(bool, figures.values()))
