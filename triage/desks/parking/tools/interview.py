"""The questions on bonus conditions, one a turn, in five steps that each show in the trace."""

from typing import Literal

from agents import ModelBehaviorError, custom_span

from triage.desks.parking import words
from triage.desks.parking.state import OpenQuestion
from triage.desks.parking.tools.request import keep
from triage.desks.parking.visit import Paragraph, Visit
from triage.engine.messages import Question
from triage.savings import choose_question, open_conditions, screen, wording
from triage.savings.facts import LIMIT_LIFT, kind
from triage.savings.request import Answer


async def next_question(visit: Visit) -> Paragraph:
    """Find the yes/no question that matters most, or end the interview when none can change the plan."""
    progress = visit.progress
    must_ask = progress.has_a_new_deadline and LIMIT_LIFT not in visit.state.answers
    if progress.question is None and (must_ask or not progress.skips_questions):
        found = await _find_question(visit)
        progress.question = (
            found if found and (found.fact == LIMIT_LIFT or not progress.skips_questions) else None
        )
    visit.has_asked = True
    if progress.question is None:
        with custom_span("pass_result", {"answers": dict(visit.state.answers)}):
            visit.is_interviewed = True
        return Paragraph("")
    with custom_span("word_question"):
        return Paragraph(in_full(visit, progress.question), is_verbatim=True)


async def _find_question(visit: Visit) -> OpenQuestion | None:
    saver = visit.saver()
    with custom_span("extract_conditions") as span:
        span.span_data.data = {"open_conditions": len(open_conditions(visit.catalog, saver, visit.today))}
    with custom_span("find_shared_condition") as span:
        found = await visit.solve(choose_question, saver)
        if found is None:
            return None
        span.span_data.data = {"fact": found.fact, "worth": found.worth}
    products = [product.id for product in found.products]
    visit.progress.last_product = next(iter(products), None)
    return OpenQuestion(fact=found.fact, worth=found.worth, products=products)


def as_question(visit: Visit, asked: OpenQuestion) -> Question:
    # A yes will count for every eligible product, so the strictest of their terms words the question.
    products = screen(visit.catalog, visit.saver(), visit.today).eligible
    text = wording.fact_question(asked.fact, products, visit.turn.language)
    choices = [visit.say(f"choice.{answer}") for answer in ("yes", "no", "unsure")]
    return Question(id=asked.fact, text=text, choices=choices)


def in_full(visit: Visit, asked: OpenQuestion) -> str:
    """The question, and what a yes is worth."""
    say, lines = visit.say, [as_question(visit, asked).text]
    if asked.fact == LIMIT_LIFT and visit.saver().has_deadline:
        lines.insert(0, say("question.deadline"))
    if asked.worth:
        behind = [visit.catalog.product(each) for each in asked.products[:2]]
        day = min((product.as_of for product in behind), default=visit.catalog.as_of)
        names = "".join(f"{words.name(product, say)} · " for product in behind)
        lines.append(say("question.worth", worth=words.won(asked.worth, say), products=names, day=day))
    return "\n".join(lines)


async def answer_question(
    visit: Visit, answer: Literal["yes", "no", "unsure", "skip", "explain"]
) -> Paragraph:
    """The saver's plain reply to the open question. skip: ask no more, plan now. explain: its terms."""
    asked = visit.progress.question
    if answer == "skip":
        return Paragraph(_skip(visit))
    if asked is None or visit.has_asked:
        raise ModelBehaviorError("the saver has seen no open question; give facts to update_request")
    if answer == "explain":
        return Paragraph(_explanation(visit, asked))
    return Paragraph(_take(visit, asked.fact, answer), is_verbatim=True)


def _skip(visit: Visit) -> str:
    starts_empty = visit.state.amount is None and any(flow.amount > 0 for flow in visit.state.flows)
    if starts_empty:
        keep(visit, visit.state.model_copy(update={"amount": 0}))
    progress = visit.progress
    was_asking = progress.question is not None
    progress.skips_questions = progress.wants_advice = True
    progress.has_a_new_deadline = False
    progress.question, progress.plans_are_current, visit.has_asked = None, False, False
    if starts_empty:
        return visit.say("question.starts_empty")
    return visit.say("question.skipped") if was_asking else ""


def _take(visit: Visit, fact: str, answer: Answer) -> str:
    with custom_span("take_answer", {"fact": fact, "answer": answer}):
        keep(visit, visit.state.answering(fact, answer))
    return visit.say(f"question.noted_{answer}", label=wording.fact_label(fact, visit.turn.language))


def _explanation(visit: Visit, asked: OpenQuestion) -> str:
    say = visit.say
    meaning = f"meaning.{kind(asked.fact)}"
    lines = [say(meaning)] if meaning in say else []
    lines.append(say("question.why"))
    for product in map(visit.catalog.product, asked.products):
        lines += [
            f"· {words.name(product, say)} {wording.bonus_line(bonus, product, say.language, visit.today)}"
            for bonus in product.bonuses
            if asked.fact in bonus.facts
        ]
    return "\n".join([*lines, say("question.optional")])
