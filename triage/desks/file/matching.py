"""Where a message belongs and what answers it, by the examples, the patterns and the search."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from triage.desks.file.library import Library, bare, in_language
from triage.desks.file.phrases import follow_up_odds, without_withdrawals
from triage.desks.file.schema import FRONT_DESK, DeskFile
from triage.engine.desk import worded
from triage.language.retrieval import Hit, Passage, clear_winner
from triage.language.routing import Router
from triage.language.text import normalize
from triage.language.words import keywords, pieces, words

_CLAUSE_END = r"[.,;!?\n]+|\b(?:and|but|also)\b|(?<=[가-힣][고데])\s|(?<=지만)\s"
_MOST_CLAUSES = 30
_LEAD = 1.15  # How many times the runner-up's odds a fit must have.
_CLOSE = 0.75  # The share of the best odds that an urgent specialist must have.
_SURE = 0.8  # The odds needed of a mere clause.
_FEW_EXAMPLES = 30  # With more, a specialist's subject is too wide to tell what lies outside it.
_ANSWERS_IT_WELL = 0.6


@dataclass
class Match:
    agent: str | None = None
    """Where the message belongs. None if it is a follow-up, or fits nobody."""
    is_exact: bool = False
    """It is a specialist's name, or a passage's question or heading."""
    is_off_subject: bool = False
    passage: Passage | None = None
    hits: list[Hit] = field(default_factory=list)
    odds: dict[str, float] = field(default_factory=dict)
    signs: list[tuple[str | None, str]] = field(default_factory=list)
    """What an urgent specialist's patterns found: the name of their case, if any, and the words."""
    ignored: list[str] = field(default_factory=list)

    def for_the_trace(self) -> dict[str, Any]:
        return {
            "chosen": self.agent,
            "exact": self.is_exact,
            "scores": {key: round(chance, 3) for key, chance in list(self.odds.items())[:4]},
            "passages": [
                {"title": hit.passage.title, "score": round(hit.score, 2), "coverage": round(hit.coverage, 2)}
                for hit in self.hits[:4]
            ],
            "danger_signs": [found for _, found in self.signs],
            "ignored": self.ignored,
        }


class Matcher:
    """Making one fits the router, and matching takes milliseconds: keep both off the event loop."""

    def __init__(self, file: DeskFile, library: Library) -> None:
        self._file, self._library = file, library
        self._agents = {key: agent for key, agent in file.agents.items() if key not in file.backstage}
        self._examples = {key: self._examples_of(key) for key in self._agents}
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "triage"
        self._router = Router(self._examples, cache)
        self._by_label = {
            bare(self.label(key, language)): key
            for key in list(self._agents)[1:]
            for language in ("ko", "en")
        }

    def match(self, message: str, current: str | None, language: str) -> Match:
        """`current` is the specialist that has the conversation, if one does."""
        current = current if current in self._agents else None
        if titled := self._library.titled(message, current):
            return Match(titled[0], is_exact=True, passage=titled[1])
        text, ignored = self._without_ignored(message)
        match = Match(ignored=ignored)
        # The more a message looks like a follow-up, the better it must fit to move the conversation.
        follows_up = follow_up_odds(text) if current else 0
        if keywords(text) or not ignored:
            match.odds = self._router.odds(text)
            match.agent = self._urgent(text, match, follows_up)
        if not match.agent and (named := self._by_label.get(bare(message))):
            return Match(named, is_exact=True)
        if not match.agent and match.odds:
            match.agent = self._fitting(text, match.odds, current, follows_up)
        self._look_up(match, message, current, language)
        if current and not match.agent and not match.passage:
            match.is_off_subject = self._is_off_subject(text, current)
        return match

    def label(self, key: str, language: str) -> str:
        """What a user sends to reach the specialist."""
        agent = self._agents[key]
        return worded(agent.name, language) or next(iter(in_language(language, agent.examples)), key)

    def nearest(self, match: Match, here: str, language: str) -> list[str]:
        """Three messages that the user may have meant: questions that have an answer, and specialists."""
        titles = list(dict.fromkeys(hit.passage.title for hit in match.hits))
        others = [
            key
            for key in dict.fromkeys([*match.odds, *self._agents])
            if key not in (FRONT_DESK, here) and not (self._agents[key].urgent or self._agents[key].needs_llm)
        ]
        # A specialist that only answers questions is better suggested by its questions.
        if titles:
            others = [key for key in others if key not in self._library.open_to_all]
        likely = [key for key in others[:1] if match.odds.get(key, 0) > self._router.enough / 2]
        labels = [self.label(key, language) for key in others]
        return list(dict.fromkeys([*labels[: len(likely)], *titles, *labels]))[:3]

    def _examples_of(self, key: str) -> list[str]:
        agent = self._agents[key]
        written = list(agent.examples)
        if key in self._library.open_to_all:
            written += [passage.title for passage in self._library.shelves[key]]
        if key != FRONT_DESK and not agent.urgent:
            written += [*agent.name.values(), agent.description]
        return list(dict.fromkeys(normalize(text) for text in written if text))

    def _without_ignored(self, message: str) -> tuple[str, list[str]]:
        text, ignored = normalize(message), []
        for pattern in self._file.ignore:
            ignored += [found[0] for found in pattern.finditer(text)]
            text = pattern.sub(",", text)
        return without_withdrawals(text), ignored

    def _urgent(self, text: str, match: Match, follows_up: float) -> str | None:
        """An urgent specialist needn't fit best, or fit the whole message."""
        needed = max(follows_up, 0.5 if self._by_pattern(text) else self._router.enough)
        for key, agent in self._agents.items():
            if not agent.urgent:
                continue
            groups = {None: agent.patterns} | {name: case.patterns for name, case in agent.cases.items()}
            for case, patterns in groups.items():
                found = (pattern.search(text.replace("\n", " ")) for pattern in patterns)
                match.signs += [(case, each[0]) for each in found if each]
            best = max(match.odds.values(), default=0)
            is_close = match.odds.get(key, 0) >= max(needed, best * _CLOSE)
            if match.signs or (is_close and keywords(text)) or key in self._sure_clauses(text):
                return key
        return None

    def _fitting(
        self, text: str, odds: Mapping[str, float], current: str | None, follows_up: float
    ) -> str | None:
        """Of several that fit, a new subject beats the one under way."""
        ranked = [key for key in dict.fromkeys([*odds, *self._agents]) if not self._agents[key].urgent]
        by_pattern = sorted(self._by_pattern(text), key=ranked.index)
        if by_pattern:
            return next((key for key in by_pattern if key != current), current)

        best, runner_up = [*(odds.get(key, 0) for key in ranked), 0][:2]
        if ranked[0] == FRONT_DESK and follows_up >= 0.5:
            return None  # Its examples are small talk, which mid-conversation is no reason to leave.
        whole = ranked[:1] if best >= max(self._router.enough, follows_up, runner_up * _LEAD) else []
        parts = [key for key in self._sure_clauses(text) if key in ranked and key != FRONT_DESK]
        changed = [key for key in parts if key != current] if current else []
        return next(iter([*changed, *whole, *parts]), None)

    def _by_pattern(self, text: str) -> list[str]:
        line = text.replace("\n", " ")
        return [
            key
            for key, agent in self._agents.items()
            if not agent.urgent and any(pattern.search(line) for pattern in agent.patterns)
        ]

    def _sure_clauses(self, text: str) -> list[str]:
        """The agents that single clauses plainly fit, the last clause first."""
        clauses = [clause for clause in re.split(_CLAUSE_END, text) if keywords(clause)]
        if len(clauses) < 2:
            return []
        odds = map(self._router.odds, reversed(clauses[-_MOST_CLAUSES:]))
        return [key for each in odds for key, chance in each.items() if chance >= _SURE]

    def _look_up(self, match: Match, message: str, current: str | None, language: str) -> None:
        """Find the passage that answers, which may also settle where the message belongs."""
        library, fitting = self._library, self._agents.get(match.agent or "")
        if current and current in library.shelves and current not in library.open_to_all:
            hits = self._hits([current], message, language)
            is_answered = clear_winner(hits) and (
                match.agent == FRONT_DESK or hits[0].coverage >= _ANSWERS_IT_WELL
            )
            may_stay = not fitting or not (fitting.urgent or fitting.action or match.agent == current)
            if is_answered and may_stay:
                match.agent = None
            if self._agents[current].urgent:  # Here a passage that is beside the point does harm.
                match.passage = clear_winner(hits) if hits and hits[0].coverage >= _ANSWERS_IT_WELL else None
                return
            if match.agent in (None, current):
                match.hits, match.passage = hits, clear_winner(hits)
                if match.passage or match.agent or not library.open_to_all:
                    return

        if match.agent is None or match.agent in library.open_to_all:
            match.hits = self._hits(library.open_to_all, message, language) or match.hits
            # With no word from the router, the passage alone must bear it out.
            if match.agent or (match.hits and match.hits[0].coverage >= _ANSWERS_IT_WELL):
                match.passage = clear_winner(match.hits)
            if match.passage:
                match.agent = library.owner(match.passage)
        elif match.agent in library.shelves:
            match.hits = self._hits([match.agent], message, language)
            if match.hits and match.hits[0].coverage >= _ANSWERS_IT_WELL:
                match.passage = clear_winner(match.hits)

    def _hits(self, agents: Sequence[str], message: str, language: str) -> list[Hit]:
        hits = self._library.search(agents, message)
        readable = in_language(language, [hit.passage.title for hit in hits])
        return [hit for hit in hits if hit.passage.title in readable]

    def _is_off_subject(self, text: str, current: str) -> bool:
        """Whether a message that fits nobody is plainly about something else."""
        agent = self._agents[current]
        is_fragment = len(words(text)) < (3 if text.isascii() else 2)
        if len(self._examples[current]) >= _FEW_EXAMPLES or agent.urgent or is_fragment:
            return False
        if follow_up_odds(text) >= 0.5:
            return False
        own = " ".join([*self._examples[current], agent.instructions, *agent.reply.values()])
        return _stems(text).isdisjoint(_stems(own))


def _stems(text: str) -> set[str]:
    return {pieces(word)[0] for word in keywords(text)}
