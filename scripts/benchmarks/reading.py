"""How well the parking desk reads: `scripts/bench reading FOLDER… [--misses]`.

Every message is a real turn of the engine, judged by the state and the trace that it leaves.
A folder holds labelled messages, one JSON object a line:
  openings.jsonl   {"message", "amount", "months", "kind"}; small talk has the kind "distractor_only"
  answers.jsonl    {"message", "means"}: yes, no, unsure or other, said when asked for marketing consent
  followups.jsonl  {"message", "intent", "amount", "months", "max_accounts"}, said after plans for
                   30,000,000 won over 12 months; null means unchanged
"""

import argparse
import asyncio
import json
import secrets
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from triage import Engine, Settings
from triage.desks.parking.desk import build
from triage.engine.sessions import store

QUESTION = "marketing_consent"
EXCLUSIONS = ("excluded_banks", "excluded_products", "savings_banks")
UNTOUCHED = ("min_rate", "app_only", "current_rate", "last_opened_on", "existing")
# A tool call, or an argument of one, that shows an answer to be on the labelled subject.
SUBJECTS = {
    "change": ("update_request",),
    "exclude": ("update_request",),
    "restart": ("start_over",),
    "explain": ("explain_why", "explain_calculation", "headline_gap"),
    "compare": ('"compare"', "gain_over_present"),
    "concept": ("look_up", "data_date"),
    "product_question": ("describe_products",),
}


@dataclass
class Outcome:
    label: dict[str, Any]
    before: dict[str, Any]
    after: dict[str, Any]
    trace: dict[str, Any]

    def changed(self, *names: str) -> dict[str, Any]:
        return {name: self.after[name] for name in names if self.after[name] != self.before.get(name)}

    @property
    def calls(self) -> str:
        return " ".join(f"{s['name']} {s['arguments']}" for s in self.trace["steps"] if s["kind"] == "tool")

    def values_right(self) -> bool:
        return all(self.after[name] == self.label[name] for name in ("amount", "months"))

    def value_wrong(self) -> bool:
        return any(self.after[name] not in (None, self.label[name]) for name in ("amount", "months"))

    def answer_right(self) -> bool:
        return bool(self.after["answers"].get(QUESTION, "other") == self.label["means"])

    def answer_wrong(self) -> bool:
        return self.after["answers"].get(QUESTION) in ("yes", "no") and not self.answer_right()

    def state_right(self) -> bool:
        intent, values = self.label["intent"], ("amount", "months", "max_accounts")
        if intent == "restart":
            return self.after["amount"] is None and not self.after["answers"]
        return (
            all(self.after[name] == (self.label[name] or self.before[name]) for name in values)
            and (intent == "change" or bool(self.changed(*EXCLUSIONS)) == (intent == "exclude"))
            and not self.changed(*UNTOUCHED)
            and self.before["answers"].items() <= self.after["answers"].items()
        )

    def on_subject(self) -> bool:
        signs = SUBJECTS.get(self.label["intent"], (f'"{self.label["intent"]}"',))
        return any(sign in self.calls for sign in signs) and "not_understood" not in str(self.trace["flags"])


async def consult(engine: Engine, until: str | None) -> store.Session:
    """A session that said no to every question, up to the given one or to the plans."""
    reply = await engine.chat("3천만원 12개월")
    while reply.question and reply.question.id != until:
        reply = await engine.chat("아니요", session_id=reply.session_id)
    return await engine.database.read(lambda connection: store.load(connection, reply.session_id))


async def play(engine: Engine, label: dict[str, Any], start: store.Session) -> Outcome:
    copy = replace(start, id=secrets.token_hex(16), updated_at=None)
    await engine.database.write(lambda connection: store.save(connection, copy))
    reply = await engine.chat(label["message"], session_id=copy.id)
    return Outcome(label, start.state, reply.state, (await engine.trace(copy.id))["turns"][-1])


def report(
    title: str, outcomes: list[Outcome], check: Callable[[Outcome], bool], misses: bool = False
) -> None:
    hits = sum(map(check, outcomes))
    print(f"{title:<34}{hits:>4} of {len(outcomes):<4} {hits / max(len(outcomes), 1):6.1%}")
    for outcome in outcomes:
        if misses and not check(outcome):
            print("   ", *outcome.label.values(), "→", outcome.calls[:160], *outcome.trace["flags"])


async def measure(engine: Engine, folders: list[Path], misses: bool) -> None:
    async def play_all(name: str, start: store.Session) -> list[Outcome]:
        lines = [line for folder in folders for line in (folder / name).read_text("utf-8").splitlines()]
        return [await play(engine, json.loads(line), start) for line in lines if line.strip()]

    openings = await play_all("openings.jsonl", store.Session("parking"))
    small_talk = [each for each in openings if each.label["kind"] == "distractor_only"]
    report("first messages read right", openings, Outcome.values_right, misses)
    report("  with a wrong value", openings, Outcome.value_wrong)
    report("  small talk that sets a value", small_talk, Outcome.value_wrong)
    answers = await play_all("answers.jsonl", await consult(engine, QUESTION))
    report("replies read right", answers, Outcome.answer_right, misses)
    report("  with a wrong yes or no", answers, Outcome.answer_wrong)
    followups = await play_all("followups.jsonl", await consult(engine, None))
    report("follow-ups with the right state", followups, Outcome.state_right, misses)
    report("  answered on their subject", followups, Outcome.on_subject, misses)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--misses", action="store_true", help="print each message that was misread")
    parser.add_argument("--today", type=date.fromisoformat, default=date(2026, 12, 28))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(database_url=f"sqlite:///{scratch}/reading.db", today=args.today)
        async with Engine([build(settings)], settings) as engine:
            await measure(engine, args.folders, args.misses)


if __name__ == "__main__":
    asyncio.run(main())
