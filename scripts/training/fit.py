"""Fits the parking desk's reader on the labelled messages beside this file: `scripts/train`."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date

from scripts.training.joining import joined
from scripts.training.messages import FOLDER, Message, load
from triage.desks.parking.reader import Context
from triage.desks.parking.reader.features import Outline
from triage.desks.parking.reader.labels import HEADS, NONE, ROLES
from triage.desks.parking.reader.model import ROLE_HEADS, WEIGHTS, Model
from triage.desks.parking.reader.things import Thing, find_things
from triage.language.classifier import Classifier, Example
from triage.savings import load_catalog

CONTEXT = Context(date(2026, 12, 28), load_catalog())  # The day on which the messages were written.
JOINED = 12_000
# Nearly every message is NONE to most heads. Of the plentiful kinds, one in three is enough to learn that.
PLENTIFUL, ONE_IN = ("general", "joined"), 3
RARE, MOST_REPEATS = 300, 6  # A label with fewer examples than this has them repeated.
FITTED_ON = WEIGHTS / "messages.sha256"


def all_messages() -> list[Message]:
    return [message for path in sorted(FOLDER.glob("*.txt")) for message in load(path)]


def digest(messages: Iterable[Message]) -> str:
    content = [(each.stage, each.labels, each.text, each.spans) for each in messages]
    return hashlib.sha256(repr(content).encode()).hexdigest()


def labelled_things(message: Message) -> list[Thing]:
    """What the parsers find, each with the role of the mark that it touches."""
    things = []
    for thing in find_things(message.text, CONTEXT):
        marks = [span.role for span in message.spans if span.start < thing.end and thing.start < span.end]
        things.append(replace(thing, role=marks[0] if marks else NONE))
    return things


def examples(message: Message) -> Iterator[tuple[str, Example]]:
    """What one message teaches, and to which classifier."""
    things = labelled_things(message)
    outline = Outline(message.text, things, message.stage, CONTEXT.today)
    of_message = outline.of_message(things)
    for head, label in message.labels.items():
        if head != "answer" or message.stage == "question":
            yield head, (of_message, label)
    for index, thing in enumerate(things):
        if thing.kind in ROLES and thing.role in (NONE, *ROLES[thing.kind]):
            yield ROLE_HEADS[thing.kind], (outline.of_thing(things, index), thing.role)


def fit(messages: Iterable[Message]) -> Model:
    by_head = defaultdict(list)
    for number, message in enumerate(messages):
        is_spare = message.place.startswith(PLENTIFUL) and number % ONE_IN > 0
        for head, (features, label) in examples(message):
            if not (is_spare and label == NONE and head in HEADS and head != "answer"):
                by_head[head].append((features, label))
    return Model({head: _fit_head(each) for head, each in by_head.items()})


def _fit_head(examples: list[Example]) -> Classifier:
    counts = Counter(label for _, label in examples)
    repeats = {label: max(1, min(RARE // count, MOST_REPEATS)) for label, count in counts.items()}
    balanced = [(features, label) for features, label in examples for _ in range(repeats[label])]
    return Classifier.fit(balanced, passes=8, rate=0.7, dropout=0.35, min_count=2, min_weight=0.05)


if __name__ == "__main__":
    messages = all_messages()
    fit([*messages, *joined(messages, JOINED)]).save(WEIGHTS)
    FITTED_ON.write_text(digest(messages) + "\n")
    print(f"Fitted on {len(messages):,} messages.")
