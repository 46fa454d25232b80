"""Question asks about bonus conditions, one a turn, in five steps that each show in the trace."""

from collections.abc import Sequence
from typing import Literal

from agents import ModelBehaviorError, custom_span

from triage.desks.parking import words
from triage.desks.parking.changes import restored
from triage.desks.parking.eligibility import update_request
from triage.desks.parking.state import OpenQuestion
from triage.desks.parking.visit import HOW_TOOLS_WORK, Visit, routine, speaking_tool
from triage.engine.desk import Call, Specialist
from triage.engine.messages import Question
from triage.savings import Condition, Saver, choose_question, open_conditions, screen, wording
from triage.savings.facts import kind

Reply = Literal["yes", "no", "unsure", "undo", "skip", "explain"]


def extract_conditions(visit: Visit) -> Sequence[Condition]:
    with custom_span("extract_conditions") as span:
        conditions = open_conditions(visit.catalog, visit.saver(), visit.turn.today)
        span.span_data.data = {"open_conditions": len(conditions)}
    return conditions


async def find_shared_condition(visit: Visit, conditions: Sequence[Condition]) -> OpenQuestion | None:
    with custom_span("find_shared_condition") as span:
        found = await visit.solve(choose_question, visit.saver(), conditions)
        if found is None:
            return None
        span.span_data.data = {"fact": found.fact, "worth": found.worth}
    return OpenQuestion(fact=found.fact, worth=found.worth, products=[p.id for p in found.products])


def word_question(visit: Visit, asked: OpenQuestion) -> str:
    with custom_span("word_question"):
        worth = words.won(asked.worth, visit.say)
        behind = [visit.catalog.product(each) for each in asked.products]
        names, day = ", ".join(map(words.name, behind)), min(product.as_of for product in behind)
        stakes = visit.say("question.worth", worth=worth, products=names, day=day)
        return "\n".join([as_question(visit, asked).text, *[stakes] * bool(asked.worth)])


def take_answer(visit: Visit, fact: str, answer: Literal["yes", "no", "unsure"]) -> str:
    with custom_span("take_answer", {"fact": fact, "answer": answer}):
        visit.state.answers[fact], visit.state.progress.before = answer, {}
        return visit.say(f"question.noted_{answer}", label=wording.fact_label(fact, visit.turn.language))


def pass_result(visit: Visit) -> Saver:
    with custom_span("pass_result", {"answers": dict(visit.state.answers)}):
        return visit.saver()


def as_question(visit: Visit, asked: OpenQuestion) -> Question:
    # A yes will count for every eligible product, so the strictest of their terms words the question.
    products = screen(visit.catalog, visit.saver(), visit.turn.today).eligible
    text = wording.fact_question(asked.fact, products, visit.turn.language)
    return Question(
        id=asked.fact, text=text, choices=[visit.say(f"choice.{c}") for c in ("yes", "no", "unsure")]
    )


@speaking_tool
async def record_reply(visit: Visit, replies: list[Reply]) -> str:
    """The reply to the open question. undo: the last answer or change. skip: ask no more. explain: why?"""
    return "\n".join(filter(None, [_take(visit, reply) for reply in replies]))


def _take(visit: Visit, reply: Reply) -> str:
    progress, answers, say = visit.state.progress, visit.state.answers, visit.say
    asked = progress.question
    if reply == "explain":
        return _explanation(visit, asked) if asked else ""
    if reply == "undo" and progress.before and not (answers and visit.best_reading.means_an_answer):
        return _undo_the_change(visit)
    if reply == "undo" and not answers:
        return say("question.nothing_to_undo")
    if reply not in ("undo", "skip") and asked and asked.fact != visit.seen_question:
        raise ModelBehaviorError("the saver hasn't seen this question yet; ask it, and wait for the reply")
    visit.reopen()
    progress.question, progress.skips_questions = None, reply == "skip"
    if reply == "undo":
        return say("question.undone", label=wording.fact_label(answers.popitem()[0], visit.turn.language))
    if reply == "skip":
        return say("question.skipped")
    return take_answer(visit, asked.fact, reply) if asked else ""


def _undo_the_change(visit: Visit) -> str:
    changed, visit.turn.state = visit.state, restored(visit.state, visit.catalog)
    visit.reopen()
    restated = words.change(changed, visit.state, visit.catalog, visit.say)
    return f"{visit.say('request.undone')} {restated}".strip()


def _explanation(visit: Visit, asked: OpenQuestion) -> str:
    products = [product for product in visit.catalog.products if product.id in asked.products]
    lines = [
        f"· {words.name(product)} {wording.bonus_line(bonus, product, visit.turn.language, visit.turn.today)}"
        for product in products
        for bonus in product.bonuses
        if asked.fact in bonus.facts
    ]
    meaning = f"meaning.{kind(asked.fact)}"
    lines += [visit.say(meaning)] if meaning in visit.say else []
    return "\n".join([visit.say("question.why"), *lines, visit.say("question.optional")])


@speaking_tool
async def next_question(visit: Visit) -> str:
    """Ask the yes/no question that matters most, or end the interview when none can change the plan."""
    progress = visit.state.progress
    if progress.skips_questions:
        progress.question = None
    else:
        progress.question = await find_shared_condition(visit, extract_conditions(visit))
    if progress.question:
        progress.last_product = progress.question.products[0]
        return word_question(visit, progress.question)
    visit.interviewed = pass_result(visit)
    return ""


def replies(visit: Visit) -> Call | None:
    is_open = visit.state.progress.question is not None
    if not is_open and visit.reading.changes and "update_request" not in visit.done:
        return None  # Eligibility goes first, as it would in any consultation.
    said = {
        "explain": is_open and visit.asks("about_question"),
        visit.reading.answer: is_open and visit.reading.answer and not visit.asks("undo"),
        "undo": visit.asks("undo"),
        "skip": visit.asks("skip_questions"),
    }
    given = [reply for reply, was_said in said.items() if was_said]
    return Call("record_reply", {"replies": given}) if given else None


def interview(visit: Visit) -> Call | None:
    goes_on = visit.state.is_ready and not visit.state.progress.plans_are_current and not visit.waits
    return Call("next_question") if goes_on else None


AGENT = Specialist(
    key="question",
    name={"ko": "우대 조건 담당", "en": "Bonus conditions"},
    description="Asks yes/no questions on bonus conditions, takes answers or takes one back, or skips.",
    instructions="You ask about bonus conditions: one question a turn, and only the one from next_question. "
    "Record the saver's reply with record_reply; a reply that is not clearly yes or no is unsure, or needs "
    "asking again. Record any other change in the same message with update_request." + HOW_TOOLS_WORK,
    tools=[record_reply, next_question, update_request],
    routine=routine,
)
