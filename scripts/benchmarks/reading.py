"""How well messages are read: `python scripts/benchmarks/reading.py FOLDER [--misses]`.

The folder holds labelled messages, one JSON object a line:
  openings.jsonl   {"message", "amount", "months", "kind"}; small talk has the kind "distractor_only"
  answers.jsonl    {"message", "means"}: yes, no, unsure or other
  followups.jsonl  {"message", "intent", "amount", "months", "max_accounts"}, said after plans for
                   30,000,000 won over 12 months; null means unchanged
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from triage.desks.parking.reading import Context, Reading, read
from triage.savings.catalog import load_catalog

Row = dict[str, Any]
Check = Callable[[Row, Reading], bool]

INTENTS = {
    "explain": {"explain_why", "explain_calculation", "headline_gap", "why_excluded"},
    "compare": {"compare", "gain_over_present"},
    "concept": {"concept", "data_date"},
}


def values_right(row: Row, reading: Reading) -> bool:
    return (reading.changes.amount, reading.changes.months) == (row["amount"], row["months"])


def value_wrong(row: Row, reading: Reading) -> bool:
    return any(getattr(reading.changes, name) not in (None, row[name]) for name in ("amount", "months"))


def answer_right(row: Row, reading: Reading) -> bool:
    return bool(row["means"] == (reading.answer or "other"))


def answer_wrong(row: Row, reading: Reading) -> bool:
    return reading.answer in ("yes", "no") and reading.answer != row["means"]


def excludes(reading: Reading) -> bool:
    changes = reading.changes
    return bool(changes.exclude_banks or changes.exclude_products or changes.savings_banks is False)


def state_right(row: Row, reading: Reading) -> bool:
    before = {"amount": 30_000_000, "months": 12, "max_accounts": 3}
    return (
        all((getattr(reading.changes, name) or old) == (row[name] or old) for name, old in before.items())
        and ("restart" in reading.intents) == (row["intent"] == "restart")
        and (row["intent"] == "change" or excludes(reading) == (row["intent"] == "exclude"))
    )


def intent_right(row: Row, reading: Reading) -> bool:
    if row["intent"] in ("change", "exclude"):
        return bool(reading.changes)
    return bool(reading.intents & INTENTS.get(row["intent"], {row["intent"]}))


def read_all(path: Path, context: Context) -> list[tuple[Row, Reading]]:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    return [(row, read(row["message"], context)) for row in rows]


def report(title: str, results: list[tuple[Row, Reading]], check: Check, show_misses: bool = False) -> None:
    hits = sum(check(*result) for result in results)
    print(f"{title:<34}{hits:>4} of {len(results):<4} {hits / max(len(results), 1):6.1%}")
    for row, reading in results:
        if show_misses and not check(row, reading):
            found = [reading.changes.model_dump(exclude_none=True), reading.answer, reading.doubt]
            print("   ", *row.values(), "→", *filter(None, found), *sorted(reading.intents))


def milliseconds(message: str, context: Context) -> float:
    started = time.process_time()
    read(message, context)
    return (time.process_time() - started) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each message that was misread")
    parser.add_argument("--today", type=date.fromisoformat, default=date(2026, 12, 28))
    args = parser.parse_args()

    start = Context(args.today, load_catalog())
    known = replace(start, amount=30_000_000, months=12)
    shown = tuple(product.id for product in start.catalog.products[:3])
    planned = replace(known, plans_shown=True, shown=shown, last_product=shown[0])
    openings = read_all(args.folder / "openings.jsonl", start)
    answers = read_all(args.folder / "answers.jsonl", replace(known, question="marketing_consent"))
    followups = read_all(args.folder / "followups.jsonl", planned)
    small_talk = [result for result in openings if result[0]["kind"] == "distractor_only"]

    report("first messages read right", openings, values_right, args.misses)
    report("  with a wrong value", openings, value_wrong)
    report("  small talk that sets a value", small_talk, value_wrong)
    report("replies read right", answers, answer_right, args.misses)
    report("  with a wrong yes or no", answers, answer_wrong)
    report("follow-ups with the right state", followups, state_right, args.misses)
    report("  with the labelled intent", followups, intent_right, args.misses)
    times = [milliseconds(row["message"], planned) for row, _ in openings + answers + followups]
    print(f"CPU per message: median {statistics.median(times):.2f} ms, longest {max(times):.2f} ms")


if __name__ == "__main__":
    main()
