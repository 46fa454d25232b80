"""The parking desk: what happens before and after its six agents have a turn."""

from dataclasses import dataclass, replace
from typing import Any

from triage.desks.parking import arrival, listening, rate_check, replies, team, words
from triage.desks.parking.reader.model import shipped
from triage.desks.parking.state import Consultation, Preferences
from triage.desks.parking.tools import interview
from triage.desks.parking.tools.calculators import or_example
from triage.desks.parking.visit import Visit
from triage.engine.context import Turn
from triage.engine.desk import Desk, Step
from triage.errors import InvalidInput
from triage.savings import screen
from triage.savings.live import LiveCatalog
from triage.settings import Settings


@dataclass(kw_only=True, eq=False)
class ParkingDesk(Desk[Consultation]):
    catalog: LiveCatalog
    catalog_revision: str
    """The one whose ids the tools' schemas list."""

    async def refreshed(self) -> "ParkingDesk":
        catalog = self.catalog.current()
        if self.catalog.revision == self.catalog_revision:
            return self
        return replace(self, agents=team.specialists(catalog), catalog_revision=self.catalog.revision)

    async def begin(self, turn: Turn[Consultation]) -> None:
        turn.work = visit = Visit(turn, self.catalog.current())
        arrival.catch_up(visit, self.catalog.revision)
        listening.listen(visit)

    def intercept(self, turn: Turn[Consultation]) -> Step | None:
        return team.routine(turn) if turn.work.is_typed else None

    def briefing(self, turn: Turn[Consultation]) -> dict[str, Any]:
        visit: Visit = turn.work
        state, progress = turn.state, turn.state.progress
        known = {
            "request": state.model_dump(mode="json", exclude={"progress"}, exclude_defaults=True),
            "remembered": turn.memory.values,
            "shown_above_your_answer": visit.news,
        }
        if progress.question:
            asked = interview.as_question(visit, progress.question)
            was_put = turn.asked is not None and turn.asked.id == asked.id
            key = "open_question" if was_put else "question_waiting_to_be_put"
            known[key] = {"fact": asked.id, "text": asked.text}
        if pinned := progress.pinned:
            lines = words.pinned_steps(pinned, visit.say)
            known["plans_shown"] = {
                "made_on": str(pinned.made_on),
                "ends_on": str(pinned.followed.ends_on),
                "net": pinned.nets,
                "chosen": pinned.chosen,
                "steps": [f"{number}. {line.on} {line.text}" for number, line in enumerate(lines, 1)],
            }
        if visit.asks_what_is_done:
            known["due"] = "Unless you call mark_done, the desk lists the steps due and asks which are done."
        return {key: value for key, value in known.items() if value}

    def objection(self, turn: Turn[Consultation], sentence: str, earlier: str) -> str | None:
        return rate_check.objection(sentence, earlier, turn.work.catalog, turn.state.progress.rates_told)

    def finish(self, turn: Turn[Consultation], answer: str) -> str:
        visit: Visit = turn.work
        text = replies.finished(visit, answer)
        if turn.data and turn.state.output_format == "json":
            text, turn.ai_generated = visit.plan_text, False
        replies.keep_suggestions(visit)
        turn.view = replies.view(visit, text)
        return text

    def facts(self, turn: Turn[Consultation]) -> list[str]:
        return words.facts(turn.state, turn.work.catalog, words.texts(turn.language))

    def summary(self, turn: Turn[Consultation]) -> dict[str, Any]:
        try:
            eligible = len(screen(turn.work.catalog, or_example(turn.work), turn.today).eligible)
        except InvalidInput:
            eligible = 0
        return {"eligible_products": eligible, "conditions_known": dict(turn.state.answers)}


def build(settings: Settings) -> ParkingDesk:
    catalog = LiveCatalog(settings.catalog)
    shipped()  # Load the weights now, rather than in the first turn.
    ko, en = words.texts("ko"), words.texts("en")
    return ParkingDesk(
        key="parking",
        title={"ko": ko("title"), "en": en("title")},
        openers={"ko": ko("openers").splitlines(), "en": en("openers").splitlines()},
        agents=team.specialists(catalog.current()),
        state=Consultation,
        memory=Preferences,
        takes_set=True,
        catalog=catalog,
        catalog_revision=catalog.revision,
    )
