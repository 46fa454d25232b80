"""A scripted stand-in for an LLM, to run this desk against `triage.loopback` with no key.

It sees only what a real one would: the instructions, the tools and the chain. It reads an amount, a period
or a yes/no from the saver, and otherwise just does what each tool result says comes next.
"""

import json
import re
from datetime import date
from functools import cache

from triage.desks.parking.reading import Context, read
from triage.engine.desk import Call, HandOff, Say, Step
from triage.savings import load_catalog
from triage.testing.loopback import Seen

_catalog = cache(load_catalog)
_FIRST_TOOLS = ("next_question", "build_plans", "weigh_plans", "present_plans", "ask_for_missing")


def script(seen: Seen) -> Step:
    start = max(n for n, item in enumerate(seen.history) if item.get("role") == "user")
    outputs = [item["output"] for item in seen.history[start:] if item.get("type") == "function_call_output"]
    results = [result for result in map(json.loads, outputs) if "next" in result]
    if not results:
        return _first_step(seen)
    wanted = results[-1]["next"]
    if wanted == "reply":
        return Say("\n\n".join(result["say"] for result in results if result["say"]))
    if wanted not in seen.tools:  # It was a transfer, and has been made.
        return Call(next(name for name in _FIRST_TOOLS if name in seen.tools))
    return Call(wanted, {"reason": "the last result says so"} if wanted.startswith("transfer_to_") else {})


def _first_step(seen: Seen) -> Step:
    asked = re.search(r'"question":\{"fact":"([^"]+)"', seen.body.get("instructions", ""))
    reading = read(seen.user_messages[-1], Context(date.today(), _catalog(), question=asked and asked[1]))
    if reading.changes:
        agent, call = "eligibility", Call("update_request", {"changes": reading.changes.model_dump()})
    elif reading.answer and asked:
        agent, call = "question", Call("record_reply", {"replies": [reading.answer]})
    else:
        agent, call = "front_desk", Call("look_up", {"question": seen.user_messages[-1]})
    return call if call.tool in seen.tools else HandOff(agent, f"needs {call.tool}")
