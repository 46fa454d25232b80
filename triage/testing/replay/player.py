"""Playing conversations, one after another or all at once, and checking what comes back."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from triage.engine.messages import Message, Reply
from triage.errors import InvalidInput, TriageError
from triage.language.masking import mask
from triage.testing.replay.conversation import Conversation, Entry
from triage.testing.replay.targets import Service, Target

MAX_ANSWERS = 50
IN_FLIGHT = 32

Show = Callable[[str], None]


@dataclass(eq=False)
class Play:
    """One run of one conversation."""

    conversation: Conversation
    desk: str
    skipped: str | None = None
    failures: list[str] = field(default_factory=list)
    sessions: list[list[tuple[str, Reply]]] = field(default_factory=lambda: [[]])
    """Each session's messages with their replies."""
    memory_id: str | None = None


def prepare(conversations: list[Conversation], target: Target, desk: str | None, copies: int) -> list[Play]:
    """`desk` is for the files that name none."""
    plays = []
    for conversation in conversations:
        key = conversation.desk or desk or next(iter(target.desks))
        if key not in target.desks:
            where = f"{conversation.path}: line {conversation.desk_line}" if conversation.desk else "--desk"
            raise InvalidInput(f"{where}: no desk {key!r}; there are {', '.join(target.desks)}")
        plays += [Play(conversation, key, target.desks[key]) for _ in range(copies)]
    return plays


class Player:
    def __init__(self, target: Target, show: Show = lambda line: None) -> None:
        self._target, self._show = target, show
        self._service: Service = target.service
        self._usual_date = target.settings.today if target.settings else None
        # Waiters are served in order, so every conversation takes a turn before any takes its next.
        self._turnstile = asyncio.Semaphore(IN_FLIGHT)
        self._owners: dict[str, Play] = {}

    async def in_order(self, plays: list[Play]) -> AsyncIterator[Play]:
        for play in plays:
            self._show(f"── {play.conversation.path} · {play.desk} · model {self._target.model}")
            self._pin_date(play.conversation)
            yield await self._play(play)

    async def interleaved(self, plays: list[Play]) -> AsyncIterator[Play]:
        """Yields each as it ends. An engine has one date, so only files with the same one run together."""

        def date(play: Play) -> str:
            return str(self._target.settings and (play.conversation.today or self._usual_date))

        for _, group in groupby(sorted(plays, key=date), date):
            together = list(group)
            self._pin_date(together[0].conversation)
            for ended in asyncio.as_completed([asyncio.create_task(self._play(play)) for play in together]):
                yield await ended

    def _pin_date(self, conversation: Conversation) -> None:
        if self._target.settings:
            self._target.settings.today = conversation.today or self._usual_date
        elif conversation.today:
            self._show(f"The service keeps its own date; the file's is {conversation.today}.")

    async def _play(self, play: Play) -> Play:
        if play.skipped:
            return play
        line, remembered = 1, play.conversation.memory
        try:
            if remembered:
                play.memory_id = (await self._service.create_memory(play.desk, remembered))["memory_id"]
            for entry in play.conversation.turns:
                line = entry.line
                play.failures += [f"line {line}: {each}" async for each in self._enter(play, entry)]
            for exchanges in filter(None, play.sessions):
                play.failures += [f"read back: {each}" async for each in self._read_back(play, exchanges)]
        except TriageError as error:
            play.failures.append(f"line {line}: {error}")
        return play

    async def _enter(self, play: Play, entry: Entry) -> AsyncIterator[str]:
        if entry.new_session:
            self._show("\n(a new session)")
            play.sessions.append([])
        if entry.say:
            await self._send(play, entry.say)
        if not play.sessions[-1]:
            return
        reply = play.sessions[-1][-1][1]
        for _ in range(MAX_ANSWERS):
            if entry.answer_all and reply.question:
                reply = await self._send(play, entry.answer_all)
        if entry.answer_all and reply.question:
            yield f"answer_all: {reply.question.id} is still open after {MAX_ANSWERS} answers"
        flags = []
        if entry.expect.flags is not None:
            flags = (await self._service.trace(reply.session_id))["turns"][-1]["flags"]
        for difference in entry.expect.differences(reply, flags):
            self._show(f"✗ {difference}")
            yield difference

    async def _send(self, play: Play, text: str) -> Reply:
        exchanges = play.sessions[-1]
        session_id = exchanges[0][1].session_id if exchanges else None
        self._show(f"\n> {text}")
        async with self._turnstile:
            reply = await self._service.chat(
                Message(message=text, session_id=session_id, desk=play.desk, memory_id=play.memory_id)
            )
        exchanges.append((text, reply))
        play.memory_id = reply.memory_id
        for line in _described(reply):
            self._show(f"  {line}".rstrip())
        return reply

    async def _read_back(self, play: Play, exchanges: list[tuple[str, Reply]]) -> AsyncIterator[str]:
        """The stored session must hold this conversation, whole, and nothing of any other."""
        session_id = exchanges[0][1].session_id
        async with self._turnstile:
            stored = await self._service.session(session_id)
        if self._owners.setdefault(session_id, play) is not play:
            yield f"another conversation was given session {session_id}"
        own = [text for said, reply in exchanges for text in (mask(said), reply.answer)]
        if [message["text"] for message in stored["messages"]] != own:
            yield f"session {session_id} doesn't hold exactly this conversation's messages"
        if stored["state"] != exchanges[-1][1].state:
            yield f"session {session_id} holds another state than its last reply"


def _described(reply: Reply) -> Iterator[str]:
    yield from (f"handoff: {handoff['from']} → {handoff['to']}" for handoff in reply.handoffs)
    yield from reply.answer.split("\n")
    yield f"[last_agent: {reply.agent} · previous_response_id: {reply.previous_response_id or 'null'}]"
