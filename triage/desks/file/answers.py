"""The built-in model's words: a reply, a passage, or the nearest things that the user may have meant."""

from collections.abc import Sequence

from triage.desks.file.library import Library, in_language
from triage.desks.file.matching import Match, Matcher
from triage.desks.file.phrases import is_thanks
from triage.desks.file.schema import FRONT_DESK, DeskFile
from triage.desks.file.state import DeskTurn, texts_of
from triage.desks.file.templates import fill, lacks_user
from triage.desks.file.tools import source_of
from triage.engine.desk import worded
from triage.language.retrieval import Passage


class Answers:
    def __init__(self, file: DeskFile, library: Library, matcher: Matcher) -> None:
        self._file, self._library, self._matcher = file, library, matcher

    def answer(self, turn: DeskTurn, match: Match) -> str:
        agent, texts = self._file.agents[turn.agent], texts_of(turn)
        if not (turn.is_first or turn.handoffs) and is_thanks(turn.message):
            return texts("welcome")
        reply = filled(turn, worded(agent.reply, turn.language))
        is_new_subject = bool(turn.handoffs) or match.agent == turn.agent
        is_here = match.agent in (None, turn.agent)

        if match.passage and is_here:
            if not match.is_exact:
                close = [hit.passage for hit in match.hits[1:3] if hit.score > match.hits[0].score / 2]
                turn.suggestions = _titles(close, but=match.passage)
            if agent.faq:
                return texts("faq", question=match.passage.title, answer=match.passage.text)
            return paragraphs(reply if is_new_subject else "", passage_text(turn, match.passage))
        if agent.needs_llm and turn.agent != FRONT_DESK:
            return paragraphs(reply, texts("needs_llm"))
        if turn.agent == FRONT_DESK:
            return self._at_the_front_desk(turn, match, reply)
        if turn.agent in self._library.open_to_all and match.hits and not match.is_exact:
            return paragraphs(reply if turn.handoffs else "", self._did_you_mean(turn, match))
        if reply and is_new_subject:
            return reply
        if turn.agent in self._library.shelves:
            return self._from_the_shelf(turn, match)
        turn.flag("not_understood")
        turn.suggestions = self._matcher.nearest(match, "" if agent.action else turn.agent, turn.language)
        return paragraphs(reply, texts("nothing_more")) if reply else texts("what_next")

    def _at_the_front_desk(self, turn: DeskTurn, match: Match, reply: str) -> str:
        if match.agent != FRONT_DESK:
            turn.flag("not_understood")
            if match.hits:
                return self._did_you_mean(turn, match)
            turn.suggestions = self._matcher.nearest(match, FRONT_DESK, turn.language)
        names = [worded(agent.name, turn.language) or key for key, agent in self._file.specialists.items()]
        return reply or texts_of(turn)("front_desk", names=", ".join(names[:12]))

    def _did_you_mean(self, turn: DeskTurn, match: Match) -> str:
        turn.flag("not_understood")
        turn.suggestions = self._matcher.nearest(match, turn.agent, turn.language)
        return texts_of(turn)("did_you_mean", titles=_listed(turn.suggestions))

    def _from_the_shelf(self, turn: DeskTurn, match: Match) -> str:
        """No passage is clearly right: name the nearest, and then others."""
        others = in_language(turn.language, _titles(self._library.shelves[turn.agent]))
        titles = list(dict.fromkeys([*_titles([hit.passage for hit in match.hits]), *others]))[:3]
        turn.suggestions = titles
        if match.is_exact:
            return texts_of(turn)("topics", titles=_listed(titles))
        turn.flag("not_understood")
        return texts_of(turn)("did_you_mean" if match.hits else "not_found", titles=_listed(titles))


def filled(turn: DeskTurn, reply: str) -> str:
    if lacks_user([reply], turn.user):
        return texts_of(turn)("action.needs_user")
    return fill(reply, {**turn.memory.values, "user": turn.user})


def passage_text(turn: DeskTurn, passage: Passage) -> str:
    return texts_of(turn)("passage", text=passage.text, source=source_of(passage))


def paragraphs(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text)


def _titles(passages: Sequence[Passage], but: Passage | None = None) -> list[str]:
    return list(dict.fromkeys(p.title for p in passages if not but or p.title != but.title))


def _listed(titles: Sequence[str]) -> str:
    return "".join(f"\n- {title}" for title in titles)
