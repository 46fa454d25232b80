"""A small desk that exercises every part of the engine."""

from agents import RunContextWrapper
from pydantic import BaseModel

from triage import Call, Desk, HandOff, Say, Specialist, tool


class Notes(BaseModel):
    notes: list[str] = []


class Preferences(BaseModel):
    tone: str = "plain"
    nickname: str | None = None


@tool
async def note(context: RunContextWrapper, text: str) -> str:
    """Write something down."""
    turn = context.context
    turn.state.notes.append(text)
    if text == "bug":
        raise RuntimeError("a bug in a tool")
    if text.startswith("call me "):
        turn.memory.remember({"nickname": text.removeprefix("call me ")})
    return f"Noted: {text}. The fee is 523,400 won at 3.12%."


def take_notes(turn):
    if "note" in turn.results:
        return Say(f"{len(turn.state.notes)} noted")
    if turn.message.startswith("note "):
        return Call("note", {"text": turn.message.removeprefix("note ")})
    return None


def notes_desk(**options):
    front = Specialist(
        key="front_desk",
        instructions="Greet.",
        routine=lambda turn: HandOff("clerk", "a note") if turn.message.startswith("note ") else None,
        guess=lambda turn: Say("Hello from the built-in model."),
    )
    clerk = Specialist(key="clerk", instructions="Take notes.", tools=[note], routine=take_notes)
    poet = Specialist(key="시인", instructions="Rhyme.", guess=lambda turn: Say("A rhyme."))
    return Desk(
        key="notes", title="Notes", agents=[front, clerk, poet], state=Notes, memory=Preferences, **options
    )


def llm_only_desk():
    lead = Specialist(key="lead", instructions="Lead.", consults=["clerk"])
    return Desk(key="llm", title="LLM", agents=[lead, Specialist(key="clerk", instructions="Report.")])


desk = notes_desk()
