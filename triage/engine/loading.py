"""The start of a turn: what is read from the store under the session's lock, and the `Run` made from it."""

import asyncio
import hashlib
from copy import deepcopy
from dataclasses import dataclass
from types import MappingProxyType

from sqlalchemy import Connection

from triage.engine import states
from triage.engine.context import Effects, Turn
from triage.engine.graph import Graph
from triage.engine.memory import Memory
from triage.engine.messages import Listener, Message, Question, Reply
from triage.engine.models.chain import Chain
from triage.engine.models.items import Item, text_of
from triage.engine.parts import Parts
from triage.engine.run import Run
from triage.engine.sessions import log, memories, store
from triage.engine.sessions.store import Session
from triage.errors import Busy, InvalidInput
from triage.language.detect import detect_language
from triage.texts import Language


@dataclass
class Loaded:
    session: Session
    memory: Memory
    history: list[Item]


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def load(connection: Connection, parts: Parts, message: Message, request_key: str | None) -> Reply | Loaded:
    """The stored reply if this request was already answered."""
    if request_key and (reply := store.stored_reply(connection, request_key, message)):
        return reply
    session = (
        store.load(connection, message.session_id) if message.session_id else Session(parts.default_desk)
    )
    if message.desk and message.desk != session.desk:
        parts.graph(message.desk)
        if session.message_count or session.user_id:
            raise InvalidInput(f"desk: this session belongs to {session.desk}.", code="wrong_desk")
        session.desk = message.desk
    graph = parts.graph(session.desk)
    _refuse_what_cannot_be_taken(message, session, graph, parts.settings.max_turns)
    # A first message has no session to name it yet, so its retry is known by its request id.
    session.effect_key = session.effect_key or digest(
        f"effect {message.session_id or request_key or session.id}"
    )
    needs_history = session.message_count and (graph.has_llm or session.previous_response_id)
    history = log.history(connection, session) if needs_history else []
    return Loaded(session, _memory(connection, graph, session, message.memory_id), history)


def _refuse_what_cannot_be_taken(message: Message, session: Session, graph: Graph, max_turns: int) -> None:
    if session.message_count >= 2 * max_turns:
        raise InvalidInput(
            f"This session has had its {max_turns} turns: start a new one.", code="session_full"
        )
    if message.set is not None and not graph.desk.takes_set:
        raise InvalidInput(f"set: the {session.desk} desk takes no typed changes.")
    if message.question_id and message.question_id != (session.question or {}).get("id"):
        raise Busy("question_id: that question is no longer open, so nothing changed.", code="stale_question")


def _memory(connection: Connection, graph: Graph, session: Session, named_id: str | None) -> Memory:
    memory_id = named_id or session.memory_id
    # A memory that the caller names must exist; the session's own may have been erased since.
    found = (memories.load if named_id else memories.find)(connection, memory_id) if memory_id else None
    if found and found[0] != session.desk:
        raise InvalidInput(f"memory_id: it belongs to the {found[0]} desk.", code="wrong_desk")
    return Memory(graph.desk.memory, memory_id, found[1]) if found else Memory(graph.desk.memory)


def begin(parts: Parts, graph: Graph, loaded: Loaded, message: Message, listener: Listener | None) -> Run:
    session, settings = loaded.session, parts.settings

    async def record_effect(name: str) -> None:
        await parts.database.write(lambda connection: store.begin_effect(connection, session, name))

    state = states.restore(graph.desk.state, session.state)
    text = graph.desk.mask(message.message, state)
    asked = Question(**session.question) if session.question else None
    is_choice = text in (*session.suggestions, *(asked.choices if asked else ()))
    turn = Turn(
        desk=graph.desk,
        settings=settings,
        today=settings.date(),
        message=text,
        was_masked=text != message.message,
        set=message.set,
        asked=asked,
        is_choice=is_choice,
        language=_language(message, text, session, is_closed=is_choice or message.set is not None),
        state=state,
        memory=loaded.memory,
        user=MappingProxyType(deepcopy(session.user_data or {})),
        agent=graph.resume_at(session.last_agent),
        is_first=session.message_count == 0,
        has_llm=graph.has_llm,
        user_messages=[text_of(item) for item in loaded.history if item.get("role") == "user"],
        session_label=session.id[:8],
        _effects=Effects(str(session.effect_key), session.unsettled_effect, record_effect),
    )
    return Run(
        turn=turn,
        chain=Chain(loaded.history, session.previous_response_id, session.seen),
        # The LLM's time ends early enough for the built-in model to finish the turn.
        deadline=asyncio.get_running_loop().time()
        + settings.turn_timeout
        - min(3.0, settings.turn_timeout / 4),
        nested_models=graph.nested_models,
        listener=listener,
        paused=session.paused,
        notes=[] if graph.desk.front else None,  # Plain SDK agents are told only what their author wrote.
    )


def _language(message: Message, text: str, session: Session, is_closed: bool) -> Language:
    """A button's words aren't the user's own, so they tell nothing."""
    told = detect_language(text, in_mid_conversation=session.language is not None)
    if is_closed and (session.language or message.language):
        told = None
    return message.answer_in or told or session.language or message.language or "ko"
