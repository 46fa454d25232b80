"""Excel workbooks, with each cell as the text that it shows."""

import io
import re
import zipfile
import zlib

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from triage.errors import InvalidInput
from triage.formats.rows import Row, Sheet, check_size, numbered

MAX_UNPACKED_BYTES = 50_000_000

_XLSX_CELL = re.compile(
    rb"""<(?:\w{1,9}:)?c\s
    (?=[^<>]{0,99}?\br="(?P<column>[A-Z]{1,3})(?P<row>\d{1,9})")
    (?:(?=[^<>]{0,99}?\bs="(?P<style>\d{1,9})"))?
    [^<>]{0,199}(?<!/)>
    (?:<f[^<>]{0,199}(?:/>|>[^<>]{0,999}</f>))?
    (?:<v>(?P<value>-?\d+(?:\.\d+)?(?:[eE]-?\d+)?)</v>)?""",
    re.VERBOSE,
)

Percentages = set[tuple[int, int, float]]  # Row, column and value.


def read_workbook(data: bytes) -> list[Sheet]:
    try:
        percentages = _inspect_xlsx(data) if data.startswith(b"PK") else set()
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = workbook.sheet_names
        return [
            Sheet(_rows(workbook.get_sheet_by_name(name), percentages), name if len(names) > 1 else "")
            for name in names
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InvalidInput(f"not a readable workbook ({error}); save it again as xlsx or CSV") from error


def _inspect_xlsx(data: bytes) -> Percentages:
    """Refuse what would exhaust memory, and find the cells shown as percentages (0.035 for 3.5%)."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InvalidInput(f"the workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes")
        # A member that is larger than it claims fails its checksum here, having cost only the claimed size.
        parts = {m.filename: archive.open(m).read(m.file_size + 1) for m in archive.infolist()}
    styles = _percent_styles(parts.get("xl/styles.xml", b""))
    percentages = set()
    for part in parts.values():
        height = width = 0
        for cell in _XLSX_CELL.finditer(part):
            row, column = int(cell["row"]) - 1, _column(cell["column"])
            height, width = max(height, row + 1), max(width, column + 1)
            check_size(height * width)
            if cell["value"] and int(cell["style"] or 0) in styles:
                percentages.add((row, column, float(cell["value"])))
    return percentages


def _percent_styles(styles: bytes) -> set[int]:
    custom = re.findall(rb'<numFmt numFmtId="(\d+)" formatCode="[^"\\&]{0,99}%', styles)
    formats = re.findall(rb'<xf [^<>]*?numFmtId="(\d+)"', styles.partition(b"<cellXfs")[2])
    return {index for index, number in enumerate(formats) if number in {b"9", b"10", *custom}}


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _rows(sheet: CalamineSheet, percentages: Percentages) -> list[Row]:
    last_row, last_column = sheet.end or (0, 0)
    check_size((last_row + 1) * (last_column + 1))
    grid = [
        [_text(value, (y, x, value) in percentages) for x, value in enumerate(row)]
        for y, row in enumerate(sheet.to_python(skip_empty_area=False))
    ]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return numbered(grid)


def _text(value: object, is_percentage: bool) -> str:
    if isinstance(value, float):
        return f"{value * 100:.10g}%" if is_percentage else f"{value:.15g}"
    return str(value).replace("_x000D_", "")
