"""The parking desk: six agents, the order of their jobs, and what happens around a turn."""

from dataclasses import dataclass
from typing import Any

from agents import custom_span

from triage.desks.parking import comparator, eligibility, formatter, front_desk, question, strategy, words
from triage.desks.parking.changes import with_memory, without_the_unlisted
from triage.desks.parking.reading import Context, read
from triage.desks.parking.state import Consultation, Preferences
from triage.desks.parking.visit import Job, Visit
from triage.engine.context import Turn
from triage.engine.desk import Desk
from triage.errors import InvalidInput
from triage.savings import Catalog, screen
from triage.savings.live import LiveCatalog
from triage.settings import Settings

AGENDA: tuple[tuple[str, Job], ...] = (
    # First what the message changes,
    ("eligibility", eligibility.restarts),
    ("question", question.replies),
    ("eligibility", eligibility.updates),
    ("front_desk", front_desk.memory_requests),
    # then what it asks,
    ("front_desk", front_desk.courtesies),
    ("front_desk", front_desk.lookups),
    ("front_desk", front_desk.riddles),
    ("eligibility", eligibility.product_questions),
    ("comparator", comparator.explanations),
    ("comparator", comparator.hypotheticals),
    ("formatter", formatter.details),
    # and then the consultation goes on from wherever it stands.
    ("eligibility", eligibility.gaps),
    ("question", question.interview),
    ("strategy", strategy.plans),
    ("comparator", comparator.weighing),
    ("formatter", formatter.presenting),
)


@dataclass(kw_only=True, eq=False)
class ParkingDesk(Desk[Consultation]):
    catalog: LiveCatalog

    async def begin(self, turn: Turn[Consultation]) -> None:
        catalog, say, news = self.catalog.current(), words.texts(turn.language), []
        progress = turn.state.progress
        if progress.catalog_revision not in (None, self.catalog.revision):
            turn.state = without_the_unlisted(turn.state, catalog)
            if turn.state.is_ready:
                news.append(say("notice.rates_changed"))
                progress.plans_are_current = False
        progress.catalog_revision = self.catalog.revision
        if turn.memory.values not in ({}, progress.remembered):
            with custom_span("apply_memory", turn.memory.values):
                before, turn.state = (
                    turn.state,
                    with_memory(turn.state, turn.memory.values, catalog, turn.today),
                )
                if facts := words.new_facts(before, turn.state, say):
                    news.append(say("memory.applied", facts=", ".join(facts)))
                    progress.plans_are_current = False
        context = _context(turn, catalog)
        turn.work = Visit(turn, catalog, AGENDA, read(turn.message, context), news, context.question)
        progress.supposed, progress.last_changes = {}, {}
        if turn.work.best_reading.references and turn.work.best_reading.products:
            progress.last_product = turn.work.best_reading.products[0]

    def finish(self, turn: Turn[Consultation], answer: str) -> str:
        visit: Visit = turn.work
        progress, say = turn.state.progress, visit.say
        if progress.question:
            turn.question = question.as_question(visit, progress.question)
        if turn.data:  # An LLM may reword anything but the plans, whose shape and warnings are fixed.
            turn.ai_generated = False
            return (
                dict(visit.paragraphs)["present_plans"]
                if turn.state.output_format == "json"
                else visit.text()
            )
        news = [each for each in visit.news if each not in answer]
        if turn.question and "next_question" not in visit.done and turn.question.text not in answer:
            answer += (
                f"\n\n{turn.question.text}"  # Else the next "네" might be meant for the LLM's own question.
            )
        notices = [say("notice.ai")] if turn.ai_generated else []
        dates = {str(product.as_of) for product in visit.catalog.products}
        if visit.has_figures and not any(day in answer for day in dates):
            notices.append(say("notice.dated", sources=words.sources(visit.catalog.products, say)))
        return "\n\n".join(filter(None, [*news, answer, " ".join(notices)]))

    def facts(self, turn: Turn[Consultation]) -> list[str]:
        return words.everything(turn.state, turn.work.catalog, words.texts(turn.language))

    def summary(self, turn: Turn[Consultation]) -> dict[str, Any]:
        try:
            eligible = len(screen(turn.work.catalog, turn.state.saver(), turn.today).eligible)
        except InvalidInput:
            eligible = 0
        return {"eligible_products": eligible, "conditions_known": dict(turn.state.answers)}


def _context(turn: Turn[Consultation], catalog: Catalog) -> Context:
    state, progress = turn.state, turn.state.progress
    was_asked = progress.wants_advice and not state.is_ready
    return Context(
        today=turn.today,
        catalog=catalog,
        amount=state.amount,
        months=state.months,
        max_accounts=state.max_accounts,
        asked=("months" if state.amount else "amount") if was_asked else None,
        question=progress.question.fact if progress.question else None,
        plans_shown=bool(progress.shown),
        shown=tuple(progress.shown),
        last_product=progress.last_product,
        accounts_used=progress.accounts_used,
        supposed=progress.supposed,
        amount_before=progress.before.get("amount") if progress.last_changes else None,
        last_changes=progress.last_changes,
        last_answered=next(reversed(state.answers), None),
        left_out=(
            *state.excluded_banks,
            *(p.institution for p in catalog.products if state.only_banks),
            *(catalog.product(id).institution for id in state.excluded_products),
        ),
        holding=tuple(state.existing),
        savings_banks=state.savings_banks,
    )


def build(settings: Settings) -> ParkingDesk:
    agents = [module.AGENT for module in (front_desk, eligibility, question, strategy, comparator, formatter)]
    ko, en = words.texts("ko"), words.texts("en")
    return ParkingDesk(
        key="parking",
        title={"ko": ko("title"), "en": en("title")},
        openers={"ko": ko("openers").splitlines(), "en": en("openers").splitlines()},
        agents=agents,
        state=Consultation,
        memory=Preferences,
        catalog=LiveCatalog(settings.catalog),
    )
