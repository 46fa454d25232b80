"""A tool that needs approval: the run is stored, the user is asked, and a plain yes runs it once."""

import json
import secrets
from typing import Any

from agents import Agent, RunContextWrapper, RunResult, RunState, ToolApprovalItem, UserError

from triage.engine.messages import Question
from triage.engine.models.items import for_history
from triage.engine.run import Run, Stop
from triage.language.answers import read_answer


def pause(run: Run, result: RunResult) -> str:
    """Asks about the first call that waits. Any others are asked about in turn."""
    text = run.text("approval.question", call=_described(result.interruptions[0]))
    waiting = {call.name for call in result.interruptions}
    choices = [run.text("approval.yes"), run.text("approval.no")]
    run.turn.question = Question(id=f"approve_{secrets.token_hex(4)}", text=text, choices=choices)
    for step in run.steps:  # The SDK traces a call that waits as if it had run.
        if step["kind"] == "tool" and not step["result"] and step["name"] in waiting:
            step["kind"] = "approval"
    # The context is stored with the session, as its state.
    state = result.to_state().to_json(context_serializer=lambda _: {})
    if run.chain.carried:  # Until the run goes on, the history that it holds must be the session's too.
        run.chain.rewrite(for_history(result.to_input_list(mode="normalized")[: run.chain.carried]))
    run.paused = {"state": state, "notes": run.notes, "carried": run.chain.carried}
    return text


def is_answered(run: Run) -> bool:
    return read_answer(run.turn.message) in ("yes", "no") or run.turn.unsettled_effect is not None


def ask_again(run: Run) -> str:
    run.turn.question = run.turn.asked
    return f"{run.text('approval.yes_or_no')}\n\n{run.turn.asked.text if run.turn.asked else ''}"


async def resume(run: Run, paused: dict[str, Any], front: Agent[Any], context: object) -> RunState[Any]:
    turn = run.turn
    if turn.unsettled_effect:
        turn.flag("outcome_unknown")
        raise Stop(run.text("outcome_unknown"), undo=True)
    try:
        state = await RunState.from_json(front, paused["state"], context_override=RunContextWrapper(context))
    except UserError as error:  # The agents or the SDK have changed since the question was asked.
        raise Stop(run.text("approval.expired"), undo=True) from error
    run.notes, run.chain.carried = paused["notes"] or [], paused["carried"]
    if run.chain.carried:
        run.chain.rewrite([])
    waiting = state.get_interruptions()[0]
    if read_answer(turn.message) == "yes":
        await turn.begin_effect(waiting.name or "tool")
        state.approve(waiting)
    else:
        state.reject(waiting, rejection_message="The user said no, so this was not done.")
    return state


def _described(call: ToolApprovalItem) -> str:
    try:
        arguments = dict(json.loads(call.arguments or "{}"))
    except (ValueError, TypeError):
        arguments = {"input": call.arguments}
    lines = [f"· {name}: {_worded(value)}" for name, value in arguments.items()]
    return "\n".join([call.name or "", *lines])


def _worded(value: object) -> str:
    """On one line, so that a value can't pass for another argument."""
    return " ".join(value.split()) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
