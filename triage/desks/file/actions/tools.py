"""An action as two tools, which the built-in model calls just as an LLM does."""

import json
from typing import Any

from agents import FunctionTool, RunContextWrapper, Tool

from triage.desks.file.actions.action import Action
from triage.desks.file.actions.schema import FieldTable
from triage.desks.file.state import DeskTurn, texts_of, work_of
from triage.engine.desk import worded

FILL_IN = "fill_in_request"
DROP = "drop_request"

INSTRUCTIONS = f"""\
Call {FILL_IN} as soon as the user wants this done, and whenever they give or correct a value. \
It asks for what is missing, has the user confirm, sends the request and reports the result, \
so do none of that yourself. It ends your turn: answer any other question in text beside it."""

_FORMATS = {
    "date": "A day, as YYYY-MM-DD.",
    "amount": "A sum, in digits.",
    "text": "In the user's own words.",
}


def action_tools(action: Action) -> list[Tool]:
    async def fill_in(context: RunContextWrapper[DeskTurn], arguments: str) -> str:
        turn, work = context.context, work_of(context.context)
        try:
            values = dict(json.loads(arguments or "{}"))
        except (ValueError, TypeError):
            return "Error: the arguments must be one JSON object."
        if work.said is not None:
            return "Error: this request has already been handled in this turn."
        work.said = ""  # Before the first await, since calls that are made together run together.
        given = {key: str(values[key]) for key in action.table.ask if values.get(key) not in (None, "")}
        work.said = await action.advance(turn, given)
        return work.said

    async def drop(context: RunContextWrapper[DeskTurn], _: str) -> str:
        turn, work = context.context, work_of(context.context)
        if work.said is None:
            work.said = action.drop(turn) if turn.state.form else texts_of(turn)("action.none_open")
        return work.said

    fields = {key: _property(field) for key, field in action.table.ask.items()}
    return [
        FunctionTool(
            FILL_IN, "Give the values that the user stated; null for the rest.", _object(fields), fill_in
        ),
        FunctionTool(
            DROP, "The user no longer wants the request that is being filled in.", _object({}), drop
        ),
    ]


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _property(field: FieldTable) -> dict[str, Any]:
    question = worded(field.question, "en")
    if field.choices:
        return {"type": ["string", "null"], "enum": [*field.choices, None], "description": question}
    return {"type": ["string", "null"], "description": f"{question} {_FORMATS[field.type]}"}
