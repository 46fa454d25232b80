"""A desk that writes down every message, and that a test can stop in the middle of a turn."""

import asyncio
import random
import string
from pathlib import Path

from pydantic import BaseModel

from triage import Desk, HandOff, Say, Specialist


class Ledger(BaseModel):
    lines: list[str] = []


class Preferences(BaseModel):
    tone: str = "plain"
    nickname: str | None = None


class Gate:
    """A turn with `gate.message` waits until the gate opens. As a file, it works across processes."""

    def __init__(self, folder=".", name=None):
        name = name or "".join(random.SystemRandom().choices(string.ascii_lowercase, k=12))
        self.message = f"hold {name}"
        self._reached, self._opened = Path(folder, f"{name}.reached"), Path(folder, f"{name}.opened")

    @property
    def passes(self):
        return len(self._reached.read_text()) if self._reached.exists() else 0

    async def reached(self):
        await until(lambda: self.passes)

    def open(self):
        self._opened.touch()

    async def pass_through(self):
        self._reached.write_text("x" * (self.passes + 1))
        await until(self._opened.exists)


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def keep(turn):
    """`hold NAME` waits at a gate, `fail` is a bug, `call me NAME` is remembered, and `ask` is the LLM's."""
    turn.state.lines.append(turn.message)
    words = turn.message.split()
    if turn.message.startswith("call me "):
        turn.memory.remember({"nickname": words[2]})
    if words[0] == "hold":
        await Gate(name=words[1]).pass_through()
    if "fail" in words:
        raise RuntimeError(f"a bug that quotes the user: {turn.message}")
    return None if words[0] == "ask" else Say(f"Line {len(turn.state.lines)}: {turn.message}")


def ledger(state=Ledger, keeper="keeper", key="ledger"):
    front = Specialist(key="front_desk", instructions="Pass it on.", routine=lambda turn: HandOff(keeper))
    writer = Specialist(key=keeper, instructions="Answer.", routine=keep, guess=lambda turn: Say("No LLM."))
    return Desk(key=key, title="Ledger", agents=[front, writer], state=state, memory=Preferences)


desk = ledger()
