"""Fits the parking desk's classifiers on the messages beside this file: `scripts/train`.

The messages are model-written and model-labelled. `amount` (won), `months` and `max_accounts` are the totals
that a message sets, and are empty when it leaves them as they are.
"""

import csv
from dataclasses import replace
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import get_args

from triage.desks.parking.reading import Context, gist, intents, reply, roles, values
from triage.desks.parking.reading.limits import read_limits
from triage.desks.parking.reading.sheet import Sheet
from triage.language.linear import Classifier
from triage.savings import load_catalog

FIRST = Context(date(2026, 12, 28), load_catalog())
KNOWN = replace(FIRST, amount=30_000_000, months=12)
# Each file's messages are said at one point of a consultation.
CONTEXTS = {
    "first": FIRST,
    "asked_amount": replace(FIRST, asked="amount"),
    "asked_months": replace(FIRST, amount=30_000_000, asked="months"),
    "question": replace(KNOWN, question="marketing_consent"),
    "plans": replace(KNOWN, plans_shown=True),
}


def labelled(name):
    with Path(__file__).with_name(f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def explanations(numbers, present, total):
    """The simplest sets of roles that lead to the labelled value."""
    ways = values.castings(numbers, present) if len(numbers) <= values.MOST_NUMBERS else ()
    found = [cast for cast, totals in ways if (total in totals if total is not None else not totals)]
    most = max((cast.count("other") for cast in found), default=0)
    return [cast for cast in found if cast.count("other") == most]


def sheets(name, context=None):
    for row in labelled(name):
        yield row, Sheet(row["message"], context or CONTEXTS[name])


def restated(context):
    """A first message with one sum and one period means the same at any later point."""
    whole = (each for each in sheets("first", context) if each[0]["amount"] and each[0]["months"])
    return islice((each for each in whole if len(each[1].tokens("ⒶⓃⓅⒹ")) == 2), 0, None, 4)


def role_examples(kind):
    """Messages whose label no roles explain, such as "두 배로", teach nothing."""
    for row, sheet in chain(*map(sheets, CONTEXTS), restated(CONTEXTS["plans"])):
        read_limits(sheet)
        numbers = roles.numbers(sheet, kind)
        ways = explanations(numbers, getattr(sheet.context, kind), int(row[kind]) if row[kind] else None)
        for index, right in enumerate(zip(*ways, strict=True)):
            yield roles.features(sheet, kind, numbers, index), set(right)


def intent_examples():
    for row, sheet in chain(sheets("plans"), sheets("question"), restated(CONTEXTS["plans"])):
        is_change = any(row[kind] for kind in get_args(roles.Kind))
        yield intents.intent_features(sheet), {row.get("intent") or ("change" if is_change else "reply")}


def examples():
    return {
        **{kind: role_examples(kind) for kind in get_args(roles.Kind)},
        "intent": intent_examples(),
        "reply": (
            (reply.features(sheet.text), {row["means"]})
            for row, sheet in sheets("replies", CONTEXTS["question"])
        ),
    }


if __name__ == "__main__":
    for name, each in examples().items():
        Classifier.fit(list(each)).save(gist.WEIGHTS / f"{name}.json.gz")
        print(f"Fitted {name}.")
