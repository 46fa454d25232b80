"""Fits the parking desk's reader on the labelled messages beside this file: `scripts/train`."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date

from scripts.training.joining import joined
from scripts.training.messages import FOLDER, Message, load
from triage.desks.parking.reader import Context
from triage.desks.parking.reader.features import Outline
from triage.desks.parking.reader.labels import NONE, ROLES
from triage.desks.parking.reader.model import ROLE_HEADS, WEIGHTS, Model
from triage.desks.parking.reader.things import Thing, find_things
from triage.language.classifier import Classifier, Example
from triage.savings import load_catalog

CONTEXT = Context(date(2026, 12, 28), load_catalog())  # The day on which the messages were written.
JOINED = 10_000
# Nearly every message is NONE to these heads. One in so many is enough to learn that, and far quicker.
_SELDOM_SAID = dict.fromkeys(("horizon", "person", "channel", "payout", "opening", "mood"), 4) | {"access": 2}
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
        for head, (features, label) in examples(message):
            is_one_of_many = head in _SELDOM_SAID and label == NONE
            if not is_one_of_many or number % _SELDOM_SAID[head] == 0:
                by_head[head].append((features, label))
    return Model({head: _fit_head(each) for head, each in by_head.items()})


def _fit_head(examples: list[Example]) -> Classifier:
    return Classifier.fit(examples, passes=5, rate=0.8, dropout=0.3, min_count=2, min_weight=0.05)


if __name__ == "__main__":
    messages = all_messages()
    fit([*messages, *joined(messages, JOINED)]).save(WEIGHTS)
    FITTED_ON.write_text(digest(messages) + "\n")
    print(f"Fitted on {len(messages):,} messages.")
