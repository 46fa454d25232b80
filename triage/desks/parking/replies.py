"""Putting a turn's answer together: its text, its question, its suggestions and the page's view."""

import hashlib
from typing import Any

from triage.desks.parking import words
from triage.desks.parking.steps import STEPS_DONE
from triage.desks.parking.tools import interview
from triage.desks.parking.tools.following import pinned_plans, steps_due
from triage.desks.parking.visit import Paragraph, Visit
from triage.engine.desk import Call
from triage.engine.messages import Question
from triage.savings import wording

MOST_SUGGESTIONS_KEPT = 12
_STEPS_AHEAD = 2


def by_code(visit: Visit) -> str:
    """The whole answer, when no LLM has the last word."""
    visit.is_written_by_code = True
    said = [paragraph.text for paragraph in visit.paragraphs]
    parts = [*visit.news, *said, visit.plan_text, _question(visit) or _what_is_needed(visit)]
    return _joined([*parts, _notice(visit, " ".join(parts))]) or visit.say("courtesy.anything_else")


def finished(visit: Visit, written: str) -> str:
    """`written` is by code, by an LLM, or one of the engine's stock answers."""
    visit.progress.llm_asked = False
    if visit.is_written_by_code or not written:
        return written
    if visit.turn.ai_generated:
        return _around(visit, written)
    if {"step_limit", "refused"}.intersection(visit.turn.flags):  # The engine has taken the turn's work back.
        visit.paragraphs, visit.plan_text, visit.suggestions = [], "", {}
    if not (visit.plan_text or any(paragraph.text for paragraph in visit.paragraphs)):
        visit.paragraphs.append(Paragraph(written))
    return by_code(visit)


def _around(visit: Visit, own_words: str) -> str:
    """An LLM's words above what only code may write. If it asks something, the desk's question waits."""
    pending = visit.progress.question
    has_put_it = bool(pending and interview.as_question(visit, pending).text in own_words)
    visit.progress.llm_asked = not has_put_it and any(mark in own_words for mark in "?？")
    question = "" if visit.progress.llm_asked else _question(visit)
    verbatim = [paragraph.text for paragraph in visit.paragraphs if paragraph.is_verbatim]
    blocks = [text for text in (*verbatim, visit.plan_text) if text not in own_words]
    parts = [*visit.news, own_words, *blocks, "" if has_put_it else question]
    return _joined([*parts, f"{visit.say('notice.ai')}\n{_notice(visit, ' '.join(parts))}".strip()])


def _joined(parts: list[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, parts)))


def _notice(visit: Visit, text: str) -> str:
    """Figures need their date, unless the text has one."""
    products = visit.catalog.products
    if not visit.has_figures or any(str(day) in text for day in {product.as_of for product in products}):
        return ""
    listed = [product for product in products if product.id in visit.progress.shown]
    return visit.say("notice.dated", sources=words.sources(listed or products, visit.say))


def _question(visit: Visit) -> str:
    """Puts the open question, if there is one, and gives its text."""
    asked = visit.progress.question
    if visit.asks_what_is_done:
        return _what_is_due(visit)
    if asked is None or visit.is_refused:
        return ""
    visit.turn.question = interview.as_question(visit, asked)
    visit.suggest("skip_questions", Call("answer_question", {"answer": "skip"}))
    return interview.in_full(visit, asked)


def _what_is_due(visit: Visit) -> str:
    say, pinned, due = visit.say, pinned_plans(visit), steps_due(visit)
    lines = [f"{n}. {line.on} {line.text}" for n, line in enumerate(words.pinned_steps(pinned, say), 1)]
    choices = [say("choice.yes"), say("choice.no")]
    visit.turn.question = Question(id=STEPS_DONE, text=say("due.question"), choices=choices)
    for count in range(due - 1, 0, -1):
        visit.suggest("done_some", Call("mark_done", {"steps": count}), count=count)
    ahead = lines[due : due + _STEPS_AHEAD]
    parts = [say("due.heading", day=pinned.made_on, end=pinned.followed.ends_on), *lines[:due]]
    if ahead:
        parts += [say("due.ahead"), *ahead]
    return "\n".join([*parts, "", say("due.question")])


def _what_is_needed(visit: Visit) -> str:
    progress, missing = visit.progress, visit.state.missing
    if visit.is_refused or not progress.wants_advice:
        return ""
    if "amount" in missing and any(flow.amount > 0 for flow in visit.state.flows):
        visit.suggest("nothing_yet", Call("update_request", {"changes": {"amount": 0}}))
        return visit.say("request.ask_starting_amount")
    if missing:
        return visit.say(f"request.ask_{'_and_'.join(missing)}")
    if visit.has_unused_fact and not progress.plans_are_current:
        visit.suggest("go_on", Call("update_request"))
        return visit.say("unused.before_plans")
    return ""


def keep_suggestions(visit: Visit) -> None:
    """Earlier ones stay understood, for a saver who scrolls back, but "do that" means the latest only."""
    visit.turn.suggestions = list(visit.suggestions)[:4]
    adopt = {words.texts(language)("suggest.adopt") for language in ("ko", "en")}
    earlier = {
        text: calls
        for text, calls in visit.progress.suggested.items()
        if text not in adopt and text not in visit.suggestions
    }
    offered = {text: visit.suggestions[text] for text in visit.turn.suggestions}
    visit.progress.suggested = dict(list((earlier | offered).items())[-MOST_SUGGESTIONS_KEPT:])


def view(visit: Visit, answer: str) -> dict[str, Any]:
    shown = dict(visit.turn.view or {})
    if visit.plan_text:
        lead, _, tail = answer.partition(visit.plan_text)
        shown |= {"lead": lead.strip(), "tail": tail.strip()}
    return shown | {"editor": _editor(visit)}


def _editor(visit: Visit) -> dict[str, Any]:
    state, pinned, language = visit.state, visit.progress.pinned, visit.turn.language
    open_to_all = [product for product in visit.catalog.products if product.open_to_all]
    answers = [
        {
            "fact": fact,
            "label": wording.fact_label(fact, language),
            "question": wording.fact_question(fact, open_to_all, language),
            "answer": answer,
        }
        for fact, answer in state.answers.items()
    ]
    request = state.model_dump_json(exclude={"progress", "output_format"})
    return {
        "answers": answers,
        "held": [words.held_name(account, visit.catalog, visit.say) for account in state.held],
        "can_undo": bool(visit.progress.undo),
        "has_plan": pinned is not None,
        "chosen": pinned.chosen if pinned else None,
        "revision": hashlib.sha256(request.encode()).hexdigest()[:12],
    }
