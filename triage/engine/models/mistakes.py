"""What makes an LLM's response unusable, worded so that the LLM can mend it."""

import json
import re

from agents import ModelBehaviorError
from pydantic_core import from_json

from triage.engine.models.output import Output
from triage.engine.models.provider import Prompt

_PROMISES_A_TRANSFER = re.compile(
    r"(?:(?:연결|이관)\s*(?:해|시켜)?\s*(?:드리겠|드릴게|하겠|할게)"
    r"|(?:담당|전문)\S*(?:에게|께|로)\s*(?:안내|전달|넘겨)"
    r"|\b(?:I'll|I will|I'm|I am|let me)(?: now)? (?:transfer|connect|hand|pass|rout|put)\w* you\b"
    r"|\b(?:transferring|connecting) you\b|transfer_to_)"
    r"(?![^.!\n]*\?)",  # An offer is no promise.
    re.IGNORECASE,
)


def unusable(output: Output, prompt: Prompt) -> str | None:
    """What would otherwise end the whole run."""
    if output.is_empty:
        return "Your response was empty."
    names = {tool.name for tool in prompt.tools} | {handoff.tool_name for handoff in prompt.handoffs}
    for call in output.calls:
        if call["name"] not in names:
            return f"You have no tool {json.dumps(call['name'])}. Yours are: {', '.join(sorted(names))}."
        if not _is_json_object(call["arguments"]):
            return f"The arguments of {call['name']} were not a JSON object."
    if prompt.output_schema and not prompt.output_schema.is_plain_text() and output.text and not output.calls:
        try:
            prompt.output_schema.validate_json(output.text)
        except ModelBehaviorError:
            return "Your answer didn't fit the required JSON schema."
    return None


def promises_a_transfer(output: Output, prompt: Prompt) -> bool:
    return bool(prompt.handoffs and not output.calls and _PROMISES_A_TRANSFER.search(output.text))


def _is_json_object(text: str) -> bool:
    try:  # This parser also refuses what no database can hold, such as a lone surrogate.
        return isinstance(from_json(text, allow_inf_nan=False), dict) and "\\u0000" not in text
    except ValueError:
        return False
