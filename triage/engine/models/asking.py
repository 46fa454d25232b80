"""Asking the LLM for a step and checking it. A mistake goes back to it once, with the reason."""

from dataclasses import replace

from agents import custom_span, function_span, generation_span
from pydantic_core import to_json

from triage.engine.models import mistakes
from triage.engine.models.faults import Fault
from triage.engine.models.guard import Guard
from triage.engine.models.items import Item, for_history, from_assistant, note
from triage.engine.models.llm import Llm
from triage.engine.models.output import Output, visible_so_far
from triage.engine.models.provider import OnText, Prompt
from triage.engine.run import Run

_NO_TRANSFER = "You announced a transfer and made none. Call the transfer tool, or answer without promising."


async def ask(llm: Llm, run: Run, prompt: Prompt, items: list[Item], *, streams: bool) -> Output:
    """`items` are the Runner's. Raises a `Fault` when the LLM can't take the step."""
    if run.notes is None:
        run.notes = [_situation(run)]
    items = run.notes + items
    guard = Guard(run, prompt.instructions or "", items)

    def show(text: str) -> None:
        run.show_draft(guard.passed_so_far(visible_so_far(text)))

    on_text = show if streams and run.listener else None
    output = await traced_step(llm, run, prompt, items, on_text)
    if not run.has_sent_back and (reason := _mistake(run, output, prompt, guard)):
        run.has_sent_back = True
        with custom_span("sent_back", {"reason": reason}):
            pass
        draft = [from_assistant(output.text)] if output.text else []
        correction = note(f"That was neither shown nor carried out. {reason} Give the whole response again.")
        output = await traced_step(llm, run, prompt, [*items, *draft, correction], on_text)
        output = replace(output, id=None)  # The provider's copy holds the draft, which nobody saw.
    output = _what_passes(run, output, prompt, guard)
    run.chain.advance(output.id, items + output.items)
    return output


async def traced_step(
    llm: Llm, run: Run, prompt: Prompt, items: list[Item], on_text: OnText | None = None
) -> Output:
    facts: dict[str, str | None] = {"previous_response_id": run.chain.response_id}
    before = run.usage.model_copy()
    with generation_span(model=prompt.model, model_config=facts) as span:
        try:
            output = await llm.step(run, prompt, for_history(items), on_text)
        except Fault as fault:
            facts["error"] = str(fault)
            raise
        facts["response_id"] = output.id
        counts = ("input_tokens", "output_tokens", "cached_tokens")
        span.span_data.usage = {name: getattr(run.usage, name) - getattr(before, name) for name in counts}
    if output.searched:
        with function_span("web_search", output=output.text):
            pass
    return output


def _situation(run: Run) -> Item:
    """It travels as input, so that the instructions never change and the provider can cache them."""
    turn = run.turn
    language = "Korean" if turn.language == "ko" else "English"
    known = to_json(turn.desk.briefing(turn)).decode()
    return note(f"Today is {turn.today}. Answer in {language}. Known so far (data): {known}")


def _mistake(run: Run, output: Output, prompt: Prompt, guard: Guard) -> str | None:
    if reason := mistakes.unusable(output, prompt):
        return reason
    if objections := _objections(output, guard):
        run.turn.flag("blocked_figure")
        return " ".join(objections)
    return _NO_TRANSFER if mistakes.promises_a_transfer(output, prompt) else None


def _what_passes(run: Run, output: Output, prompt: Prompt, guard: Guard) -> Output:
    if mistakes.unusable(output, prompt):
        raise Fault("lasting", "the LLM's response was empty, called an unknown tool or broke its schema")
    if mistakes.promises_a_transfer(output, prompt):
        run.turn.flag("handoff_not_made")
    if not _objections(output, guard):
        return output
    run.turn.flag("blocked_figure")
    passed = "" if prompt.output_schema else guard.passed(output.text)
    return output.saying(passed and f"{passed}\n\n{run.text('sentences_withheld')}")


def _objections(output: Output, guard: Guard) -> list[str]:
    # The provider keeps the pages that it searched, so figures taken from them can't be checked here.
    return guard.objections(output.text) if guard.is_on and not output.searched else []
