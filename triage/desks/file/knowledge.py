"""Reading a specialist's `documents` and `faq` as passages to search."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from triage.errors import InvalidInput
from triage.formats.rows import Row
from triage.formats.tables import read_sheets
from triage.formats.text import read_text
from triage.language.retrieval import Passage

logger = logging.getLogger(__name__)

_LONGEST_PASSAGE = 1500
_QUESTION_HEADING = r"q|questions?|faq|title|(?:자주\s?[묻하]는\s?)?(?:질문|문의)\s?(?:내용|사항)?|제목"
_ANSWER_HEADING = r"a|answers?|reply|response|(?:답변?|응답)\s?(?:내용)?|내용"


def read_folder(folder: Path) -> list[Passage]:
    """One passage for each heading of each .md and .txt file. A line `date: 2026-11-21` dates its file."""
    if not folder.is_dir():
        raise InvalidInput(f"{folder}: no such folder")
    paths = sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in (".md", ".txt"))
    passages = [p for path in paths for p in _passages(read_text(path), path.relative_to(folder))]
    if not passages:
        raise InvalidInput(f"{folder}: no .md or .txt file with text in it")
    return passages


def _passages(text: str, path: Path) -> Iterator[Passage]:
    dated = re.search(r"(?im)^date: *(\d{4}-\d\d(?:-\d\d)?) *$", text)
    text = text.replace(dated[0], "", 1) if dated else text
    for title, lines in _sections(text, path.stem):
        for chunk in _chunks(lines):
            yield Passage(title, chunk, path.as_posix(), dated[1] if dated else None)


def _sections(text: str, first_title: str) -> list[tuple[str, list[str]]]:
    sections: list[tuple[str, list[str]]] = [(first_title, [])]
    fence = ""
    for line in text.splitlines(keepends=True):
        if mark := re.match(r" {0,3}(`{3,}(?!.*`)|~{3,})", line):
            if not fence:
                fence = mark[1]
            elif mark[1].startswith(fence):
                fence = ""
        if not fence and (heading := re.match(r"#{1,6} +(.+)", line)):
            sections.append((heading[1].strip(), []))
        else:
            sections[-1][1].append(line)
    return sections


def _chunks(lines: list[str]) -> list[str]:
    """A long section is cut between lines, so that an answer stays readable."""
    chunks = [""]
    for line in lines:
        if len(chunks[-1]) + len(line) > _LONGEST_PASSAGE:
            chunks.append("")
        chunks[-1] += line
    return [chunk.strip() for chunk in chunks if chunk.strip()]


def read_faq(path: Path) -> list[Passage]:
    """One passage for each row, whose title is the question."""
    sheets = [[row for row in sheet.rows if row.filled] for sheet in read_sheets(path)]
    passages = [passage for rows in sheets if rows for passage in _entries(rows, path)]
    if not passages:
        raise InvalidInput(f"{path}: no question with an answer in it")
    return passages


def _entries(rows: list[Row], path: Path) -> Iterator[Passage]:
    question, answer, rows = _by_headings(rows) or _by_position(rows, path)
    for row in rows:
        if row.cell(question) and row.cell(answer):
            yield Passage(" ".join(row.cell(question).split()), row.cell(answer), path.name)
        elif row.cell(question) or row.cell(answer):
            lacking = "an answer" if row.cell(question) else "a question"
            logger.warning("%s, row %d is left out: it lacks %s.", path, row.number, lacking)


def _by_headings(rows: list[Row]) -> tuple[int, int, list[Row]] | None:
    """The columns that a header names, and the rows below it. A title may stand above the header."""
    for index, row in enumerate(rows[:5]):
        questions = [n for n, cell in enumerate(row.cells) if re.fullmatch(_QUESTION_HEADING, cell, re.I)]
        answers = [n for n, cell in enumerate(row.cells) if re.fullmatch(_ANSWER_HEADING, cell, re.I)]
        if questions and answers:
            return questions[-1], answers[-1], rows[index + 1 :]
    return None


def _by_position(rows: list[Row], path: Path) -> tuple[int, int, list[Row]]:
    """The two columns with the most text are the question and its answer; a number or a category has less."""
    width = max(len(row.cells) for row in rows)
    sizes = [sum(map(len, {row.cell(column) for row in rows})) for column in range(width)]
    largest = sorted(range(width), key=lambda column: -sizes[column])[:2]
    if len(largest) < 2 or not sizes[largest[1]]:
        raise InvalidInput(f"{path}: it needs a column of questions and a column of answers")
    if any(re.fullmatch(f"{_QUESTION_HEADING}|{_ANSWER_HEADING}", rows[0].cell(n), re.I) for n in largest):
        raise InvalidInput(f"{path}: its header must name both a column `question` and a column `answer`")
    # Of the two, the questions have more question marks, or else come first.
    question, answer = sorted(largest, key=lambda n: (-sum(row.cell(n).endswith("?") for row in rows), n))
    return question, answer, rows
