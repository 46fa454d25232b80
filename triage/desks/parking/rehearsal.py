"""A scripted stand-in for an LLM, to run this desk against `triage.loopback` with no key.

It sees only what a real one would: the tools and the chain. It reads an amount, a period or a yes/no from the
saver, and otherwise just does what each tool result says comes next.
"""

import json
from datetime import date
from functools import cache

from triage.desks.parking.errands import errands_for
from triage.desks.parking.reader import Context, read
from triage.desks.parking.tools.request import as_arguments
from triage.engine.desk import Call, HandOff, Say, Step
from triage.language.answers import read_answer
from triage.savings import load_catalog
from triage.testing.loopback import Seen

_catalog = cache(load_catalog)


def script(seen: Seen) -> Step:
    start = max(n for n, item in enumerate(seen.history) if item.get("role") == "user")
    outputs = [item["output"] for item in seen.history[start:] if item.get("type") == "function_call_output"]
    if all(output.startswith('{"assistant"') for output in outputs):  # Nothing but a transfer, if that.
        call = _first_call(seen.user_messages[-1])
        owner = errands_for([call])[0].agent
        return HandOff(owner, f"needs {call.tool}") if f"transfer_to_{owner}" in seen.tools else call
    results = [json.loads(output) for output in outputs if output.startswith('{"result"')]
    if results and "next" in results[-1]:
        transfer, _, tool = results[-1]["next"].rpartition(", then ")
        return Call(tool) if tool in seen.tools else Call(transfer, {"reason": "the last result says so"})
    own = [each["result"] for each in results if each["result"] != "done" and not each.get("shown")]
    return Say("\n\n".join(own) or "OK.")


def _first_call(message: str) -> Call:
    if answer := read_answer(message):
        return Call("answer_question", {"answer": answer})
    reading = read(message, Context(date.today(), _catalog()))
    if reading.changes:
        return Call("update_request", as_arguments(reading.changes))
    if reading.ask and reading.ask.topic:
        return Call("look_up", {"topics": [reading.ask.topic]})
    return Call("answer_question", {"answer": "skip"})
