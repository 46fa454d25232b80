"""How well the parking desk reads: `scripts/bench reading [FOLDER…] [--misses]`.

Every message is a real turn of the engine, judged by the request that it leaves. The held-out messages in
tests/reading are always measured. A folder holds more, one JSON object a line:
  requests.jsonl   as the held-out file: {"before", "message", "request", "unused"}
  openings.jsonl   {"message", "amount", "months", "kind"}; small talk has the kind "distractor_only"
  answers.jsonl    {"message", "means"}: yes, no, unsure or other, said when asked for marketing consent
  followups.jsonl  {"message", "intent", "amount", "months", "max_accounts"}, said after plans for
                   30,000,000 won over 12 months; null means unchanged
"""

import argparse
import asyncio
import json
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from triage import Engine, Settings
from triage.desks.parking.desk import build
from triage.savings import load_catalog
from triage.savings.request import Request

HELD_OUT = Path(__file__).parents[2] / "tests" / "reading" / "held-out.jsonl"
TODAY = date(2026, 12, 25)  # The day from which the labels count.
QUESTION = "marketing_consent"
EXCLUSIONS = {"excluded_banks", "excluded_products", "savings_banks"}
PRODUCT_IDS = {f"{product.bank} {product.name}": product.id for product in load_catalog().products}


@dataclass
class Outcome:
    label: dict[str, Any]
    before: dict[str, Any]
    after: dict[str, Any]
    unused: list[str]

    def differences(self) -> set[str]:
        """The fields of the request that aren't as labelled."""
        expected, left = comparable(self.before | self.label["request"]), comparable(self.after)
        return {name for name in expected if expected[name] != left[name]}

    def changed(self) -> set[str]:
        before, after = comparable(self.before), comparable(self.after)
        return {name for name in before if before[name] != after[name]}

    def request_right(self) -> bool:
        return not self.differences()

    def silently_wrong(self) -> bool:
        """A value that wasn't said, or a fact that was neither taken nor quoted back."""
        expected, left = comparable(self.before | self.label["request"]), comparable(self.after)
        short_lists = {name for name in ("flows", "held") if set(left[name]) < set(expected[name])}
        invented = self.differences() & self.changed() - short_lists
        unquoted = [fact for fact in self.label["unused"] if not self._quotes(fact)]
        return bool(invented or unquoted or (self.differences() and not self.unused))

    def _quotes(self, fact: str) -> bool:
        return any(quote in fact or fact in quote for quote in self.unused)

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
            and bool(self.changed() & EXCLUSIONS) == (intent == "exclude")
            and self.changed() <= {*values, *EXCLUSIONS}
            and self.before["answers"].items() <= self.after["answers"].items()
        )


def comparable(state: dict[str, Any]) -> dict[str, Any]:
    """The request in one spelling. Answers are left out: the labels don't give those that an age settles."""
    request = Request().model_dump(mode="json") | {
        k: v for k, v in state.items() if k in Request.model_fields
    }
    del request["answers"]
    if request["all_at_once"] is None:
        request["all_at_once"] = request["ends_on"] is not None
    if request["ends_on"]:
        request["months"] = None
    request["flows"] = sorted((each["on"], each["amount"], each["monthly"]) for each in request["flows"])
    request["held"] = sorted((_product_of(each), each["amount"]) for each in request["held"])
    for name in ("excluded_banks", "only_banks", "excluded_products"):
        request[name] = sorted(request[name])
    return request


def _product_of(account: dict[str, Any]) -> str:
    return str(account.get("product_id") or PRODUCT_IDS.get(account.get("name", "")) or account.get("rate"))


async def play(engine: Engine, label: dict[str, Any], before: Sequence[str]) -> Outcome:
    session, state = None, {}
    for message in before:
        reply = await engine.chat(message, session_id=session)
        session, state = reply.session_id, reply.state
    reply = await engine.chat(label["message"], session_id=session)
    return Outcome(label, state, reply.state, list(reply.unused))


async def play_requests(engine: Engine, path: Path) -> list[Outcome]:
    return [await play(engine, label, label["before"]) for label in labelled(path)]


async def saying_no(engine: Engine, until: str | None) -> list[str]:
    """The messages that say no to every question, up to the given one or to the plans."""
    messages = ["3천만원 12개월"]
    reply = await engine.chat(messages[0])
    while reply.question and reply.state["progress"]["question"]["fact"] != until:
        messages.append("아니요")
        reply = await engine.chat(messages[-1], session_id=reply.session_id)
    return messages


def labelled(path: Path) -> list[dict[str, Any]]:
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines if line.strip()]


def report(
    title: str, outcomes: list[Outcome], check: Callable[[Outcome], bool], show: bool | None = None
) -> None:
    """`show` prints the messages for which the check gives that result."""
    if not outcomes:
        return
    hits = sum(map(check, outcomes))
    print(f"{title:<42}{hits:>4} of {len(outcomes):<4} {hits / len(outcomes):6.1%}")
    for each in outcomes:
        if check(each) is show:
            left = {name: each.after[name] for name in each.changed()}
            print("   ", each.label["message"], "→", left, each.unused)


async def measure_folder(engine: Engine, folder: Path, misses: bool) -> None:
    async def play_all(name: str, before: Sequence[str]) -> list[Outcome]:
        return [await play(engine, label, before) for label in labelled(folder / name)]

    missed, wrong = (False, True) if misses else (None, None)
    requests = await play_requests(engine, folder / "requests.jsonl")
    report("messages that leave the right request", requests, Outcome.request_right, missed)
    report("  with a wrong value or a dropped fact", requests, Outcome.silently_wrong, wrong)
    openings = await play_all("openings.jsonl", [])
    small_talk = [each for each in openings if each.label["kind"] == "distractor_only"]
    report("first messages read right", openings, Outcome.values_right, missed)
    report("  with a wrong value", openings, Outcome.value_wrong)
    report("  small talk that sets a value", small_talk, Outcome.value_wrong)
    answers = await play_all("answers.jsonl", await saying_no(engine, QUESTION))
    report("replies read right", answers, Outcome.answer_right, missed)
    report("  with a wrong yes or no", answers, Outcome.answer_wrong)
    followups = await play_all("followups.jsonl", await saying_no(engine, None))
    report("follow-ups with the right state", followups, Outcome.state_right, missed)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--misses", action="store_true", help="print the folders' misread messages")
    parser.add_argument("--today", type=date.fromisoformat, default=TODAY)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(database_url=f"sqlite:///{scratch}/reading.db", today=args.today)
        async with Engine([build(settings)], settings) as engine:
            # Only totals: a held-out message that has been looked at is no longer held out.
            held_out = await play_requests(engine, HELD_OUT)
            report("held out: the right request", held_out, Outcome.request_right)
            report("  with a wrong value or a dropped fact", held_out, Outcome.silently_wrong)
            for folder in args.folders:
                await measure_folder(engine, folder, args.misses)


if __name__ == "__main__":
    asyncio.run(main())
