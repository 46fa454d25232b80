"""What a message means to a desk's actions: a value, a correction, a yes, or giving up."""

import re
from collections.abc import Mapping

from triage.desks.file.actions.action import Action, key_for
from triage.desks.file.actions.fields import is_named, names_of, share_out
from triage.desks.file.actions.tools import DROP, FILL_IN
from triage.desks.file.phrases import gives_up
from triage.desks.file.state import Attempt, DeskState, DeskTurn, Form, texts_of, work_of
from triage.engine.desk import Call
from triage.language.answers import read_answer
from triage.language.masking import MASK, mask
from triage.language.words import words

_ANYTHING = re.compile(r"(?s).+")
_SHORT_REPLY = 4  # Words.


class Dialogue:
    def __init__(self, actions: Mapping[str, Action]) -> None:
        self.actions = actions

    def open_form(self, state: DeskState) -> tuple[Action, Form] | None:
        """A form that an edit of the desk file has outdated counts as closed."""
        form = state.form
        action = self.actions.get(form.agent) if form else None
        return (action, form) if form and action and form.values.keys() <= action.table.ask.keys() else None

    def begin(self, turn: DeskTurn) -> None:
        if not self.open_form(turn.state):
            turn.state.form = None
        if name := turn.unsettled_effect:
            turn.state.attempts.setdefault(name, Attempt(key=key_for(turn, name))).may_have_acted = True
            turn.flag("outcome_unknown")
            work_of(turn).notices.append(texts_of(turn)("action.interrupted"))

    def kept_from_masking(self, message: str, state: DeskState, wanted: str | None) -> list[re.Pattern[str]]:
        """The fields of the open form, and of the action that the message asks for."""
        kept = []
        actions = [self.actions[wanted]] if wanted and wanted in self.actions else []
        if opened := self.open_form(state):
            action, form = opened
            actions.append(action)
            asked = action.table.ask.get(action.missing(form) or "")
            if asked and not asked.pattern and mask(message).strip() == MASK:
                kept.append(_ANYTHING)  # Nothing but a number or an address: it is the answer itself.
        return kept + [f.pattern for action in actions for f in action.table.ask.values() if f.pattern]

    def certain_step(self, turn: DeskTurn) -> Call | None:
        """For a message that needs no judgement: a button, a plain yes or no, or bare values."""
        if not (opened := self.open_form(turn.state)):
            return None
        action, form = opened
        texts, asked = texts_of(turn), action.missing(form)
        if turn.message == texts("action.never_mind"):
            return Call(DROP)
        if turn.asked and turn.asked.id == action.confirmation_id(form):
            answer = read_answer(turn.message)
            if answer == "no":
                return Call(DROP)
            if answer == "yes":
                work_of(turn).confirmed = action.call_name(form)
                return Call(FILL_IN)
        for key in action.table.ask:
            if turn.message == texts("action.change", name=action.label(turn, key)):
                form.values.pop(key, None)
                return Call(FILL_IN)
        if asked and action.table.ask[asked].is_free_text:
            return None
        given, rest = share_out(action.table.ask, turn.message, form.values, asked, turn.today)
        return Call(FILL_IN, given) if given and not words(rest) else None

    def likely_step(self, turn: DeskTurn, fits_elsewhere: bool) -> Call | None:
        """The built-in model's reading, or None if the message is about something else."""
        if not (opened := self.open_form(turn.state)):
            return None
        action, form = opened
        fields, asked = action.table.ask, action.missing(form)
        if labelled := self._labelled_text(action, turn.message):
            return Call(FILL_IN, labelled)
        given, _ = share_out(fields, turn.message, form.values, asked, turn.today)
        if asked and fields[asked].is_free_text:
            return self._free_text(turn, action, asked, given, fits_elsewhere)
        if given and (asked in given or not fits_elsewhere):
            return Call(FILL_IN, given)
        if gives_up(turn.message) and (not fits_elsewhere or len(words(turn.message)) <= _SHORT_REPLY):
            return Call(DROP)
        if fits_elsewhere:
            return None
        if asked:
            return Call(FILL_IN, {asked: turn.message})  # It is refused, with the reason.
        named = [key for key, field in fields.items() if is_named(key, field, turn.message)]
        if len(named) == 1:
            del form.values[named[0]]
        else:
            turn.flag("not_understood")
            work_of(turn).notices.append(texts_of(turn)("action.yes_or_no"))
        return Call(FILL_IN)

    def first_step(self, turn: DeskTurn, agent: str) -> Call:
        """Open the form, with whatever the message already gives."""
        action = self.actions[agent]
        given, _ = share_out(action.table.ask, turn.message, {}, None, turn.today)
        return Call(FILL_IN, given | self._labelled_text(action, turn.message))

    def _free_text(
        self, turn: DeskTurn, action: Action, asked: str, given: Mapping[str, str], fits_elsewhere: bool
    ) -> Call | None:
        """Anything may be the answer, so only what plainly isn't is taken otherwise."""
        fields = action.table.ask
        corrections = {
            key: text
            for key, text in given.items()
            if fields[key].pattern or is_named(key, fields[key], turn.message)
        }
        if corrections:
            return Call(FILL_IN, corrections)
        if gives_up(turn.message) and len(words(turn.message)) <= _SHORT_REPLY:
            return Call(DROP)
        if fits_elsewhere and turn.message.endswith("?"):
            return None
        return Call(FILL_IN, {asked: turn.message})

    def _labelled_text(self, action: Action, message: str) -> dict[str, str]:
        """Free text can be given early, or changed, as "reason: it leaks"."""
        for key, field in action.table.ask.items():
            names = "|".join(map(re.escape, names_of(key, field)))
            if field.is_free_text and (found := re.search(rf"(?is)\b(?:{names})\s*:\s*(.+)", message)):
                return {key: found[1]}
        return {}
