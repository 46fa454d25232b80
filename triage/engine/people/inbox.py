"""What operators do with a conversation: take it, write to its user, and give it back.

Each act holds the session's lock, as a turn does, so the log has one order whoever writes to it.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlalchemy import Connection

from triage.engine.models.items import from_assistant, note
from triage.engine.parts import Parts
from triage.engine.people import TEXTS, queue
from triage.engine.people.watch import Watch
from triage.engine.sessions import log, remarks, store
from triage.engine.sessions.handles import HANDLE_LENGTH, whole_id
from triage.engine.sessions.schema import sessions
from triage.engine.sessions.store import Session
from triage.errors import Busy, InvalidInput, NotFound, TriageError
from triage.texts import Texts

logger = logging.getLogger(__name__)

LOOK_SECONDS = 1
NAMELESS = "Staff"
"""Who has a conversation that was answered with the token alone."""


class Inbox:
    def __init__(self, parts: Parts, watch: Watch) -> None:
        self._parts, self._watch = parts, watch

    async def listing(self, limit: int = 200, offset: int = 0) -> dict[str, Any]:
        found = await self._parts.database.read(partial(queue.listing, limit=limit, offset=offset))
        return found | self._parts.settings.model_dump(include={"staffed", "wait_minutes"})

    async def take(self, handle: str, operator: str, force: bool = False) -> None:
        def take(connection: Connection, session: Session) -> None:
            if not force:
                _refuse_anothers(session, operator)
            if session.operator != operator:
                _give_to(session, operator)
                session.unanswered_since = time.time()
                remarks.add_event(connection, session.id, "take", operator=operator)

        await self._change(await self._session_id(handle), take)

    async def reply(
        self, handle: str, text: str, operator: str | None = None, request_id: str | None = None
    ) -> int:
        """Gives the message's number in the log."""
        n = 0

        def reply(connection: Connection, session: Session) -> None:
            nonlocal n
            if request_id and (n := remarks.sent_before(connection, session.id, request_id, text)):
                return
            _refuse_anothers(session, operator)
            _give_to(session, session.operator or operator or NAMELESS)
            told = note(f"A member of staff, not you, wrote this to the user:\n{text}")
            _append(connection, session, log.Entry(role="person", author=operator, text=text, items=[told]))
            session.unanswered_since, n = None, session.message_count
            details = {"operator": operator, "text": text, "n": n, "request_id": request_id}
            remarks.add_event(connection, session.id, "reply", **details)

        await self._change(await self._session_id(handle), reply)
        return n

    async def release(
        self, handle: str, to: str | None = None, note: str | None = None, operator: str | None = None
    ) -> None:
        def release(connection: Connection, session: Session) -> None:
            if session.waiting_since is None:
                raise Busy("The agents already have this conversation.", code="not_with_person")
            _refuse_anothers(session, operator)
            if to:
                self._refuse_unknown_agent(session.desk, to)
            session.last_agent = to or session.last_agent
            _tell_the_llm(connection, session, note)
            _give_back(session)
            remarks.add_event(connection, session.id, "release", operator=operator, to=to, note=note)

        await self._change(await self._session_id(handle), release)

    async def keep_returning(self) -> None:
        """Gives back to the desk whatever has waited too long. Every worker looks, and the lock picks one."""
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            before = time.time() - 60 * self._parts.settings.wait_minutes
            try:
                for session_id in await self._parts.database.read(partial(queue.overdue, before=before)):
                    await self._change(session_id, partial(self._time_out, before))
            except TriageError as error:
                logger.warning("A conversation that waited too long will go back later. %s", error)

    def _time_out(self, before: float, connection: Connection, session: Session) -> None:
        if session.unanswered_since is None or session.unanswered_since >= before:
            return
        contact = self._parts.settings.contact
        texts = Texts(TEXTS, session.language or "ko")
        apology = texts("timed_out")
        if contact:
            apology += "\n" + texts("reach", contact=contact)
        items = [
            note("No member of staff answered in time, so you have the user again."),
            from_assistant(apology),
        ]
        entry = log.Entry(role="assistant", author=session.last_agent, text=apology, items=items)
        _append(connection, session, entry)
        _give_back(session)
        remarks.add_event(connection, session.id, "timeout", text=apology)

    def _refuse_unknown_agent(self, desk: str, key: str) -> None:
        keys = [agent["key"] for agent in self._parts.graph(desk).desk.describe()["agents"]]
        if key not in keys:
            raise InvalidInput(f"to: no agent {key!r}; there are {', '.join(keys)}.", code="unknown_agent")

    async def _session_id(self, handle: str) -> str:
        # A slip must not write to whichever session happens to begin so.
        if len(handle) < HANDLE_LENGTH:
            raise NotFound("No such conversation: give its whole id from the inbox.", code="unknown_session")
        return await self._parts.database.read(lambda c: whole_id(c, sessions.c.id, handle))

    async def _change(self, session_id: str, change: Callable[[Connection, Session], None]) -> None:
        async with self._parts.locks.hold(session_id, lambda _: None) as (lease, _):

            def commit(connection: Connection) -> None:
                session = store.load(connection, session_id)
                store.release_or_fail(connection, lease, session)
                change(connection, session)
                store.save(connection, session)

            await self._parts.database.write(commit)
            lease.spent = True
        self._watch.look_now()


def _refuse_anothers(session: Session, operator: str | None) -> None:
    """A caller who gives no name acts for whoever has the conversation."""
    if operator and session.operator not in (None, operator):
        raise Busy(f"{session.operator} has taken this conversation.", code="taken")


def _give_to(session: Session, operator: str) -> None:
    session.operator = operator
    if session.waiting_since is None:
        session.waiting_since, session.waiting_reason = time.time(), "stepped_in"
        session.question, session.suggestions, session.misses = None, [], 0
    if session.paused:  # The provider's chain ends in a call that is never answered.
        session.paused = session.previous_response_id = None


def _give_back(session: Session) -> None:
    session.waiting_since = session.waiting_reason = session.unanswered_since = session.operator = None


def _append(connection: Connection, session: Session, entry: log.Entry) -> None:
    log.append(connection, session, [entry])
    session.message_count += 1


def _tell_the_llm(connection: Connection, session: Session, operators_note: str | None) -> None:
    """The log holds only what the user saw, so this goes with the history that stands in for it."""
    text = "The member of staff has given the conversation back to you."
    if operators_note:
        text += f" Their note for you, which the user hasn't seen:\n{operators_note}"
    session.prelude = [*log.history(connection, session), note(text)]
    session.prelude_covers = session.message_count
