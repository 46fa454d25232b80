"""Reads one message. Until the model is fitted, only sums, periods and plain answers."""

from triage.desks.parking.reader.types import Context, Reading
from triage.language.amounts import find_amounts
from triage.language.answers import read_answer
from triage.language.periods import find_periods
from triage.language.text import normalize


def read(message: str, context: Context) -> Reading:
    text = normalize(message)
    changes = {"amount": int(each.value) for each in find_amounts(text) if each.form != "bare"}
    changes |= {"months": each.months[0] for each in find_periods(text, context.today)}
    answer = read_answer(message) if context.question else None
    return Reading(changes=changes, answer=answer, is_bare=bool(changes or answer))
