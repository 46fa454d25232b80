"""One action's course. Either model only hands in values: code checks them, asks, calls and reports."""

import hashlib
import json
import logging
from collections.abc import Mapping
from typing import Any

from agents import custom_span

from triage.desks.file.actions.calling import Caller, Outcome
from triage.desks.file.actions.fields import MAX_TEXT_LENGTH, Problem, read_value
from triage.desks.file.actions.schema import ActionTable
from triage.desks.file.state import Attempt, DeskTurn, Form, texts_of, work_of
from triage.desks.file.templates import fill, lacks_user, look_up, paths_in
from triage.engine.desk import worded
from triage.engine.messages import Question
from triage.errors import InvalidInput
from triage.language.masking import MASK

logger = logging.getLogger(__name__)


class Action:
    def __init__(self, agent: str, table: ActionTable, caller: Caller) -> None:
        self.agent = agent
        self.table = table
        self._caller = caller

    def missing(self, form: Form) -> str | None:
        return next((key for key in self.table.ask if key not in form.values), None)

    def call_name(self, form: Form) -> str:
        """The same for the same request, and no other."""
        digest = hashlib.sha256(json.dumps(form.values, sort_keys=True).encode()).hexdigest()
        return f"{self.agent} {digest[:12]}"

    def confirmation_id(self, form: Form) -> str:
        return f"{self.call_name(form)} {form.tries}".replace(" ", "-")

    def label(self, turn: DeskTurn, key: str) -> str:
        return worded(self.table.ask[key].name, turn.language) or key.replace("_", " ")

    def shown(self, turn: DeskTurn, form: Form) -> dict[str, str]:
        """The values as the user reads them."""
        shown = {}
        for key, value in form.values.items():
            choices = self.table.ask[key].choices
            if not isinstance(value, str):
                shown[key] = f"{value:,}"
            else:
                shown[key] = worded(choices[value], turn.language) if value in choices else value
        return shown

    async def advance(self, turn: DeskTurn, given: Mapping[str, str]) -> str:
        """Take the values, then ask for the next thing, or make the call. Gives the words for the user."""
        if lacks_user(self.table.templates, turn.user):
            return texts_of(turn)("action.needs_user")
        form = self._form(turn)
        problems = self._take(turn, form, given)
        needs_a_yes = bool(self.table.confirm or form.tries)
        is_confirmed = not needs_a_yes or work_of(turn).confirmed == self.call_name(form)
        if problems or self.missing(form) or not is_confirmed:
            return "\n".join([*problems, self.ask(turn, form)])
        return await self._send(turn, form)

    def ask(self, turn: DeskTurn, form: Form) -> str:
        """The question that the form waits on, also set as the turn's question if it has choices."""
        texts = texts_of(turn)
        if key := self.missing(form):
            field = self.table.ask[key]
            text = worded(field.question, turn.language)
            choices = [worded(wording, turn.language) for wording in field.choices.values()]
            if choices:
                turn.question = Question(id=f"{self.agent}-{key}", text=text, choices=choices)
            turn.suggestions = [*turn.suggestions[:3], texts("action.never_mind")]
            return text
        text = self._word(turn, form, self.table.confirm) or texts("action.send_again")
        choices = [texts("action.yes"), texts("action.no")]
        turn.question = Question(id=self.confirmation_id(form), text=text, choices=choices)
        if not turn.suggestions:
            turn.suggestions = [texts("action.change", name=self.label(turn, key)) for key in self.table.ask]
        return text

    def drop(self, turn: DeskTurn) -> str:
        turn.state.form = None
        attempts = turn.state.attempts.items()
        is_in_doubt = any(name.rpartition(" ")[0] == self.agent and a.may_have_acted for name, a in attempts)
        return texts_of(turn)("action.dropped_in_doubt" if is_in_doubt else "action.dropped")

    def _form(self, turn: DeskTurn) -> Form:
        form = turn.state.form
        if form and form.agent != self.agent:
            work_of(turn).notices.append(texts_of(turn)("action.set_aside"))
        if not form or form.agent != self.agent:
            form = turn.state.form = Form(agent=self.agent)
        return form

    def _take(self, turn: DeskTurn, form: Form, given: Mapping[str, str]) -> list[str]:
        """Store the valid values, and say what is wrong with the others, whose fields are left empty."""
        texts, problems = texts_of(turn), []
        for key, text in given.items():
            value = read_value(self.table.ask[key], text, turn.today)
            if isinstance(value, Problem):
                form.values.pop(key, None)
                choices = [worded(each, turn.language) for each in self.table.ask[key].choices.values()]
                details = {
                    "name": self.label(turn, key),
                    "choices": ", ".join(choices),
                    "most": MAX_TEXT_LENGTH,
                }
                problems.append(texts(f"invalid.{value.text_key}", **details))
            else:
                form.values[key] = value
        if problems:
            turn.flag("not_understood")
        elif turn.was_masked and (self.missing(form) or MASK in str(form.values)):
            problems.append(texts("action.masked"))
        return problems

    async def _send(self, turn: DeskTurn, form: Form) -> str:
        name, attempts = self.call_name(form), turn.state.attempts
        attempt = attempts.setdefault(name, Attempt(key=key_for(turn, name)))
        if self.table.has_effect:
            await turn.begin_effect(name)
        try:
            outcome = await self._caller.call(form.values, _known(turn), attempt.key)
        except InvalidInput as error:
            outcome = Outcome("failed", str(error))
        if name == turn.unsettled_effect:  # What this call says replaces the notice of the interrupted one.
            work_of(turn).notices.clear()
        record = {"outcome": outcome.kind, "cause": outcome.cause, "idempotency_key": attempt.key}
        with custom_span("action", {"method": self.table.method, **record}):
            pass

        if outcome.kind == "done" or not self.table.has_effect:
            del attempts[name]
        if outcome.kind == "done":
            turn.state.form = None
            return self._word(turn, form, self.table.reply, outcome) or self._unreadable(turn)
        logger.warning("The action of %s ended as %s: %s", self.agent, outcome.kind, outcome.cause)
        attempt.may_have_acted |= outcome.kind == "unknown"
        return self._not_done(turn, form, outcome, attempt)

    def _not_done(self, turn: DeskTurn, form: Form, outcome: Outcome, attempt: Attempt) -> str:
        """Once a call may have acted, no later failure shows that it didn't."""
        texts = texts_of(turn)
        turn.flag("outcome_unknown" if attempt.may_have_acted else "action_failed")
        if outcome.kind == "refused" and not attempt.may_have_acted:
            turn.state.form = None
            stock = texts("action.refused" if self.table.has_effect else "action.not_found")
            return self._word(turn, form, self.table.refused, outcome) or stock
        form.tries += 1
        cause = texts("action.unknown" if attempt.may_have_acted else "action.failed")
        return f"{cause}\n{self.ask(turn, form)}"

    def _unreadable(self, turn: DeskTurn) -> str:
        logger.warning("The action of %s succeeded, but its result lacks what `reply` names.", self.agent)
        turn.flag("action_failed")
        return texts_of(turn)("action.done" if self.table.has_effect else "action.unreadable")

    def _word(
        self, turn: DeskTurn, form: Form, wording: Mapping[str, str], outcome: Outcome | None = None
    ) -> str:
        """Empty if the text names something that the result doesn't have."""
        template = worded(wording, turn.language)
        values = {**_known(turn), **self.shown(turn, form), "result": outcome.result if outcome else None}
        if any(look_up(path, values) is None for path in paths_in([template])):
            return ""
        return fill(template, values)


def key_for(turn: DeskTurn, call_name: str) -> str:
    """The turn's key alone would be shared by a request that was corrected after a failure."""
    return hashlib.sha256(f"{turn.idempotency_key} {call_name}".encode()).hexdigest()[:32]


def _known(turn: DeskTurn) -> dict[str, Any]:
    return {**turn.memory.values, "user": turn.user}
