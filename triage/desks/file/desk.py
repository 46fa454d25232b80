"""A desk file, run: an LLM routes and answers, or else the examples route and the file's own texts answer."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx2 as httpx
from agents import custom_span

from triage.desks.contract import enforce, object_in
from triage.desks.file import steps, urgency
from triage.desks.file.actions import tools as action_tools
from triage.desks.file.actions.dialogue import Dialogue
from triage.desks.file.answers import Answers, filled, paragraphs
from triage.desks.file.loading import load
from triage.desks.file.matching import Match, Matcher
from triage.desks.file.schema import FRONT_DESK, AgentTable
from triage.desks.file.state import DeskState, DeskTurn, Work, texts_of, work_of
from triage.desks.file.templates import look_up, paths_in
from triage.desks.file.watching import Watch
from triage.engine.desk import Desk, Say, Specialist, Step
from triage.errors import ConfigError
from triage.language.masking import mask
from triage.language.person import asks_for_a_person

logger = logging.getLogger(__name__)


class FileDesk(Desk[DeskState]):
    def __init__(
        self,
        key: str,
        path: Path,
        transport: httpx.AsyncBaseTransport | None = None,
        watch: Watch | None = None,
    ) -> None:
        """`transport` answers the actions' calls in place of the network."""
        self._path, self._transport = path.absolute(), transport
        self._watch = watch or Watch()
        self._contents = load(self._path, self._watch, transport)
        self._file = self._contents.file
        self._urgent = {key: agent for key, agent in self._file.agents.items() if agent.urgent}
        self._dialogue = Dialogue(self._contents.actions)
        self._matcher: Matcher | None = None
        # A thread of its own, so that messages waiting for a long fit hold up no other desk.
        self._thread = ThreadPoolExecutor(1, f"match-{key}")
        self._is_reloading = False
        self._latest = self
        super().__init__(
            key=key,
            title=self._file.title,
            agents=[self._specialist(*entry) for entry in self._file.agents.items()],
            state=DeskState,
            memory=self._file.memory_model(),
            openers=self._file.openers,
            greeting=self._file.greeting,
            color=self._file.color,
            stream_text=not self._file.output,
        )

    @property
    def needs_llm(self) -> bool:
        """A desk with an FAQ or an action is of use without one, whatever else it has."""
        agents = self._file.agents
        return any(map(self._needs_llm, agents)) and not any(a.faq or a.action for a in agents.values())

    def describe(self) -> dict[str, Any]:
        described = super().describe()
        for agent in described["agents"]:
            agent["needs_llm"] = self._needs_llm(agent["key"])
        return described

    async def refreshed(self) -> Desk[Any]:
        """While one turn waits for an edit to be read and fitted, the others go on with the old desk."""
        if self._watch.has_changed() and not self._is_reloading:
            self._is_reloading = True
            try:
                self._latest = await asyncio.to_thread(self._reloaded)
            except ConfigError as error:
                logger.error("The desk %s stays as it was, since its edit has a mistake: %s", self.key, error)
            finally:
                self._is_reloading = False
        # `mask` needs the matcher, and can't wait for it.
        if self._contents.actions and not self._latest._matcher:
            await asyncio.get_running_loop().run_in_executor(self._thread, self._fitted)
        return self._latest

    def mask(self, message: str, state: DeskState) -> str:
        masked = mask(message, keep=self._file.keep)
        if masked == message or self._contents.library.titled(message, None):
            return message
        wanted = self._fitted().match(masked, None, "ko").agent if self._contents.actions else None
        return mask(
            message, keep=[*self._file.keep, *self._dialogue.kept_from_masking(message, state, wanted)]
        )

    async def begin(self, turn: DeskTurn) -> None:
        work = turn.work = Work()
        self._dialogue.begin(turn)
        if self._urgent or turn.is_choice:
            match = await self._match(turn)
            urgency.update(turn, match, self._urgent)
            work.is_certain |= turn.is_choice and match.is_exact
        if turn.state.emergency:
            work.is_certain |= asks_for_a_person(turn.message)
        else:
            work.call = self._dialogue.certain_step(turn)

    def intercept(self, turn: DeskTurn) -> Step | None:
        work, state = work_of(turn), turn.state
        if turn.agent in self._urgent and turn.handoffs and not state.emergency:
            urgency.raise_by_handoff(turn)
        if state.emergency:
            # No model may delay the reply, soften it, or pass the conversation on.
            code_answers = work.is_certain or bool(turn.handoffs)
            return steps.in_an_emergency(turn, state.emergency, self._file) if code_answers else None
        if work.said:
            return Say(work.said)
        if work.call:
            return steps.to_the_form(turn, work.call, self._file)
        return self._by_the_match(turn, work.match) if work.is_certain and work.match else None

    def briefing(self, turn: DeskTurn) -> dict[str, Any]:
        """Of the user, the LLM is told only what some agent's instructions name."""
        told: dict[str, Any] = {"remembered": turn.memory.values, "user_is_signed_in": bool(turn.user)}
        for path in paths_in(agent.instructions for agent in self._file.agents.values()):
            if path.startswith("user."):
                told[f"{{{path}}}"] = look_up(path, {"user": turn.user})
        if form := turn.state.form:
            told["request_being_filled_in"] = {"agent": form.agent, "values": form.values}
        if any(attempt.may_have_acted for attempt in turn.state.attempts.values()):
            told["warning"] = "An earlier request may or may not have been carried out."
        if turn.state.emergency:
            told["emergency"] = "It holds. Its standard reply is shown above your answer. Don't transfer."
        return told

    def finish(self, turn: DeskTurn, answer: str) -> str:
        given = object_in(answer) if self._file.output else {}
        answer = paragraphs(*work_of(turn).notices, self._with_what_is_open(turn, answer))
        if not (keys := self._file.output):
            return answer
        known = {"date": str(turn.today), "agent": turn.agent, "message": turn.message, **turn.memory.values}
        return enforce(turn, keys, known | (given if given.keys() & set(keys) else {keys[-1]: answer}))

    def facts(self, turn: DeskTurn) -> list[str]:
        if not (opened := self._dialogue.open_form(turn.state)):
            return []
        action, form = opened
        return [f"{action.label(turn, key)}: {value}" for key, value in action.shown(turn, form).items()]

    def _with_what_is_open(self, turn: DeskTurn, answer: str) -> str:
        """An emergency's reply goes before any answer, and an open form's question after it."""
        if emergency := turn.state.emergency:
            turn.suggestions = [texts_of(turn)("not_an_emergency")]
            reply = filled(turn, urgency.reply(turn, emergency, self._urgent[emergency.agent]))
            answer = paragraphs(reply, answer.replace(reply, "").strip())
            has_just_begun = work_of(turn).has_raised_emergency
            return answer if has_just_begun else paragraphs(answer, texts_of(turn)("how_to_withdraw"))
        opened = self._dialogue.open_form(turn.state)
        # After a question of the LLM's own, a yes would answer that one.
        if not opened or work_of(turn).said or (turn.ai_generated and "?" in answer):
            return answer
        action, form = opened
        return paragraphs(answer, action.ask(turn, form))

    async def _guess(self, turn: DeskTurn) -> Step | None:
        work = work_of(turn)
        match = work.match or await self._match(turn)
        if turn.state.emergency:
            return steps.in_an_emergency(turn, turn.state.emergency, self._file)
        if self.memory and (step := steps.remembering(turn)):
            return step
        if (form := turn.state.form) and not turn.handoffs and not match.is_exact:
            work.call = self._dialogue.likely_step(turn, match.agent not in (None, form.agent, FRONT_DESK))
            if work.call and (step := steps.to_the_form(turn, work.call, self._file)):
                return step
        return self._by_the_match(turn, match)

    def _by_the_match(self, turn: DeskTurn, match: Match) -> Step:
        answers = Answers(self._file, self._contents.library, self._fitted())
        return steps.by_the_match(turn, match, self._file, self._dialogue, answers)

    async def _match(self, turn: DeskTurn) -> Match:
        current = None if turn.agent == FRONT_DESK else turn.agent
        match = work_of(turn).match = await asyncio.get_running_loop().run_in_executor(
            self._thread, lambda: self._fitted().match(turn.message, current, turn.language)
        )
        with custom_span("routing", match.for_the_trace()):
            return match

    def _fitted(self) -> Matcher:
        self._matcher = self._matcher or Matcher(self._file, self._contents.library)
        return self._matcher

    def _reloaded(self) -> "FileDesk":
        """A broken edit is reported once: the files are then watched as they now are."""
        self._watch = Watch()
        desk = type(self)(self.key, self._path, self._transport, self._watch)
        desk._fitted()
        logger.info("The desk %s was reloaded from %s.", self.key, self._path)
        return desk

    def _needs_llm(self, key: str) -> bool:
        agent = self._file.agents[key]
        return agent.has_llm_tools if key == FRONT_DESK else agent.needs_llm

    def _specialist(self, key: str, agent: AgentTable) -> Specialist:
        instructions = [agent.instructions]
        if agent.reply and not agent.instructions:
            instructions.append(f"Answer by this text: {' / '.join(agent.reply.values())}")
        if agent.action:
            instructions.append(action_tools.INSTRUCTIONS)
        if keys := self._file.output:
            instructions.append(f"Answer with one JSON object only, with the keys {', '.join(keys)}.")
        return Specialist(
            key=key,
            name=agent.name or ({"ko": "안내", "en": "Front desk"} if key == FRONT_DESK else key),
            description=agent.description or self._described_by_examples(key, agent),
            instructions="\n".join(instructions).strip(),
            tools=self._contents.tools[key],
            handoffs=self._file.handoffs_of(key),
            consults=list(dict.fromkeys(agent.consults)),
            guess=self._guess,
            urgent=agent.urgent,
        )

    def _described_by_examples(self, key: str, agent: AgentTable) -> str:
        if key == FRONT_DESK:
            return "Whatever no other specialist is for."
        titles = [passage.title for passage in self._contents.library.shelves.get(key, ())]
        sample = [*agent.examples[:3], *titles[:: max(len(titles) // 5, 1)][:5]]
        return f"For messages such as: {'; '.join(sample)}" if sample else ""
