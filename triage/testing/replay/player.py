"""Playing conversations, one after another or all at once, and checking what comes back."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from triage.engine.messages import Message, Reply
from triage.engine.sessions.handles import handle_of
from triage.errors import InvalidInput, TriageError
from triage.language.masking import mask
from triage.testing.replay.conversation import Conversation, Entry
from triage.testing.replay.targets import Target

MAX_ANSWERS = 50
IN_FLIGHT = 32

Show = Callable[[str], None]


@dataclass
class Played:
    """One session of a play."""

    last_reply: Reply
    texts: list[str] = field(default_factory=list)
    """What the user, the agents and any person said, in order."""

    @property
    def id(self) -> str:
        return self.last_reply.session_id


@dataclass(eq=False)
class Play:
    """One run of one conversation."""

    conversation: Conversation
    desk: str
    copy: int = 1
    skipped: str | None = None
    failures: list[str] = field(default_factory=list)
    sessions: list[Played] = field(default_factory=list)
    current: Played | None = None
    memory_id: str | None = None
    seconds: float = 0

    @property
    def outcome(self) -> str:
        return "skipped" if self.skipped else "failed" if self.failures else "passed"


def prepare(conversations: list[Conversation], target: Target, desk: str | None, copies: int) -> list[Play]:
    """`desk` is for the files that name none."""
    plays = []
    for conversation in conversations:
        key = conversation.desk or desk or next(iter(target.desks))
        if key not in target.desks:
            where = f"{conversation.path}: line {conversation.desk_line}" if conversation.desk else "--desk"
            hint = f"there are {', '.join(target.desks)}. For your own agents, give --desk MODULE:NAME"
            raise InvalidInput(f"{where}: no desk {key!r}; {hint}")
        skipped = target.desks[key] or target.obstacle(conversation)
        plays += [Play(conversation, key, copy + 1, skipped) for copy in range(copies)]
    return plays


class Player:
    def __init__(self, target: Target, show: Show = lambda line: None) -> None:
        self._target, self._service, self._show = target, target.service, show
        # Waiters are served in order, so every conversation takes a turn before any takes its next.
        self._turnstile = asyncio.Semaphore(IN_FLIGHT)
        self._owners: dict[str, Play] = {}

    async def in_order(self, plays: list[Play]) -> AsyncIterator[Play]:
        for play in plays:
            self._show(f"── {play.conversation.path} · {play.desk} · model {self._target.model}")
            self._target.pin(play.conversation)
            yield await self._play(play)

    async def interleaved(self, plays: list[Play]) -> AsyncIterator[Play]:
        """Yields each as it ends. An engine has one set of settings, so files run with those that agree."""

        def pinned(play: Play) -> str:
            return str(self._target.settings_for(play.conversation))

        for _, group in groupby(sorted(plays, key=pinned), pinned):
            together = list(group)
            self._target.pin(together[0].conversation)
            for ended in asyncio.as_completed([asyncio.create_task(self._play(play)) for play in together]):
                yield await ended

    async def _play(self, play: Play) -> Play:
        if play.skipped:
            return play
        started, line, remembered = time.perf_counter(), 1, play.conversation.memory
        unmet, faults = [], []
        try:
            if remembered:
                play.memory_id = (await self._service.create_memory(play.desk, remembered))["memory_id"]
            for entry in play.conversation.turns:
                line = entry.line
                unmet += [f"line {line}: {each}" async for each in self._enter(play, entry)]
            for session in play.sessions:
                faults += [f"read back: {each}" async for each in self._read_back(play, session)]
        except TriageError as error:
            faults.append(f"line {line}: {error}")
        # Most files hold on any date, so one is played before its date is blamed.
        other_date = self._target.other_date(play.conversation)
        if other_date and unmet and not faults:
            play.skipped = f"{other_date} ({unmet[0]})"
        else:
            play.failures = unmet + faults
        play.seconds = time.perf_counter() - started
        return play

    async def _enter(self, play: Play, entry: Entry) -> AsyncIterator[str]:
        if entry.new_session:
            self._show("\n(a new session)")
            play.current = None
        if entry.say:
            await self._send(play, entry.say, entry.set)
        if play.current is None:
            return
        if entry.is_a_persons:
            await self._act_as_a_person(play.current, entry)
            return
        reply = play.current.last_reply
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

    async def _send(self, play: Play, text: str, changes: dict[str, Any] | None = None) -> Reply:
        session_id = play.current.id if play.current else None
        message = Message(
            message=text, set=changes, session_id=session_id, desk=play.desk, memory_id=play.memory_id
        )
        self._show(f"\n> {text}")
        async with self._turnstile:
            reply = await self._service.chat(message)
        if play.current is None:
            play.current = Played(reply)
            play.sessions.append(play.current)
        play.current.last_reply, play.memory_id = reply, reply.memory_id
        play.current.texts += [text, reply.answer]
        for line in _described(reply):
            self._show(f"  {line}".rstrip())
        return reply

    async def _act_as_a_person(self, session: Played, entry: Entry) -> None:
        async with self._turnstile:
            if entry.take:
                self._show("\n(a person takes it)")
                await self._service.inbox.take(handle_of(session.id), "Replay")
            if entry.person:
                self._show(f"\nperson: {entry.person}")
                await self._service.inbox.reply(handle_of(session.id), entry.person)
                session.texts.append(entry.person)
            if entry.release:
                self._show(f"\n(released to {entry.release.to or 'the desk'})")
                await self._service.inbox.release(handle_of(session.id), entry.release.to, entry.release.note)

    async def _read_back(self, play: Play, session: Played) -> AsyncIterator[str]:
        """The stored session must hold this conversation, whole, and nothing of any other."""
        async with self._turnstile:
            stored = await self._service.session(session.id)
        if self._owners.setdefault(session.id, play) is not play:
            yield f"another conversation was given session {session.id}"
        if _comparable([message["text"] for message in stored["messages"]]) != _comparable(session.texts):
            yield f"session {session.id} doesn't hold exactly this conversation's messages"
        if stored["state"] != session.last_reply.state:
            yield f"session {session.id} holds another state than its last reply"


def _comparable(texts: list[str]) -> list[str]:
    """A desk may keep what others mask, and agents that stay silent add no message."""
    return [mask(text) for text in texts if text]


def _described(reply: Reply) -> Iterator[str]:
    yield from (f"handoff: {handoff['from']} → {handoff['to']}" for handoff in reply.handoffs)
    yield from reply.answer.split("\n") if reply.answer else ["(left for the person)"]
    yield f"[last_agent: {reply.agent} · previous_response_id: {reply.previous_response_id or 'null'}]"
