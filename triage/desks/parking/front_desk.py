"""The front desk greets, answers from the notes, and keeps the saver's memory."""

from typing import Literal

from triage.desks.parking import notes, words
from triage.desks.parking.state import Consultation, Preferences
from triage.desks.parking.visit import HOW_TOOLS_WORK, Visit, routine, speaking_tool
from triage.engine.desk import Call, Specialist
from triage.language.answers import read_answer
from triage.savings import law, wording

Courtesy = Literal["greeting", "thanks", "help", "are_you_human", "human", "off_topic", "data_date", "recap"]
Preference = Literal[
    "max_accounts", "min_rate", "savings_banks", "app_only", "excluded_banks", "output_format"
]


@speaking_tool
async def stock_answer(visit: Visit, kinds: list[Courtesy]) -> str:
    """Greet, thank, offer help, refuse another subject, give a contact or the data's date, or recap."""
    if "human" in kinds:
        visit.turn.flag("human_requested")
    contact = visit.turn.settings.contact
    keys = ["no_contact" if kind == "human" and not contact else kind for kind in kinds]
    sources = words.sources(visit.catalog.products, visit.say)
    facts = ", ".join(words.everything(visit.state, visit.catalog, visit.say)) or visit.say("fact.none")
    return "\n".join(visit.say(f"courtesy.{k}", contact=contact, sources=sources, facts=facts) for k in keys)


@speaking_tool
async def ask_to_rephrase(visit: Visit) -> str:
    """Say that the message wasn't understood."""
    progress = visit.state.progress
    visit.turn.flag("not_understood")
    if not visit.state.is_ready:
        return visit.say("not_understood.values" if progress.wants_advice else "not_understood.request")
    return visit.say("not_understood.answer" if progress.question else "not_understood.more")


@speaking_tool
async def look_up(visit: Visit, question: str) -> str:
    """Search the notes on tax, protection, the 20-day rule, transfer limits, tiers and how interest works."""
    note = notes.find(question, visit.turn.language)
    if note is None:
        visit.turn.flag("not_understood")
        return visit.say("notes.nothing")
    lines = [note.text, visit.say("notes.source", source=note.source, date=notes.CHECKED)]
    if note.about and visit.state.progress.shown and visit.state.is_ready:
        lines[1:1] = await _for_this_saver(visit, note.about)
    return "\n".join(lines)


async def _for_this_saver(visit: Visit, about: str) -> list[str]:
    advice = await visit.advice()
    chosen = words.recommended(advice)
    if about == "tiers":
        products = [visit.catalog.product(account.product_id) for account in chosen.accounts]
        return [f"· {words.name(p)} {wording.tier_line(p, visit.turn.language)}" for p in products]
    if about == "protection":
        return [words.warning(each, chosen, visit.say) for each in chosen.warnings if each.code == "unplaced"]
    if about == "tax":
        return [words.total(chosen, visit.say)]
    if about == "payouts":
        spans = {"average": advice.months, "daily": (advice.ends_on - advice.starts_on).days}
        averages = {key: words.won(chosen.net // span, visit.say) for key, span in spans.items()}
        return [visit.say("notes.per_month", **averages)]
    crossed = [w for w in chosen.warnings if w.code in ("health_insurance", "comprehensive_tax")]
    limit = wording.won_short(law.HEALTH_INSURANCE_THRESHOLD, visit.turn.language)
    under = visit.say("notes.under_thresholds", gross=words.won(chosen.gross, visit.say), limit=limit)
    return [words.warning(each, chosen, visit.say) for each in crossed] or [under]


@speaking_tool
async def manage_memory(
    visit: Visit, action: Literal["remember", "show", "forget"], only: list[Preference]
) -> str:
    """Only when asked: keep the present preferences, show what is kept, or erase it all or `only` some."""
    memory = visit.turn.memory
    if action == "forget" and only:
        visit.turn.state = visit.state.model_copy(update={key: getattr(Consultation(), key) for key in only})
        visit.reopen()
        if memory.id:
            memory.remember(dict.fromkeys(only))
        left = ", ".join(words.facts(Consultation(**memory.values), visit.say))
        return visit.say("memory.forgotten_some" if left else "memory.forgotten", facts=left)
    if action == "forget":
        had_one = memory.id is not None
        memory.forget()
        return visit.say("memory.forgotten" if had_one else "memory.empty")
    if action == "remember":
        stated = visit.state.model_dump(include=set(Preferences.model_fields), exclude_defaults=True)
        memory.remember(dict.fromkeys(memory.values) | stated)
        visit.state.progress.remembered = memory.values
    kept = words.facts(Consultation(**memory.values), visit.say)
    if not kept:
        return visit.say("memory.nothing_yet" if action == "remember" else "memory.empty")
    return visit.say(f"memory.{action}", facts=", ".join(kept))


def courtesies(visit: Visit) -> Call | None:
    kinds = visit.asks("are_you_human", "human", "off_topic", "data_date", "recap")
    # Pleasantries need no words of their own when the message also has business.
    has_business = visit.reading.changes or visit.reading.answer or visit.reading.doubt
    pleasantries = visit.asks("help", "thanks", "greeting")
    if not has_business and len(pleasantries) == len(visit.reading.intents):
        kinds += pleasantries[:1]
    return Call("stock_answer", {"kinds": kinds}) if kinds else None


def lookups(visit: Visit) -> Call | None:
    message, state = visit.turn.message, visit.state
    general = visit.asks("headline_gap") and not state.is_ready
    unread = visit.understood_nothing and not visit.done
    if visit.asks("product_question", "what_if") and not notes.find(message, visit.turn.language):
        return None  # Another agent has the answer.
    if visit.asks("concept") or (unread and notes.find(message, visit.turn.language, strictly=True)):
        return Call("look_up", {"question": message})
    return Call("look_up", {"question": visit.say("notes.headline_query")}) if general else None


def riddles(visit: Visit) -> Call | None:
    """A bare "네" with no question open just means "go on"."""
    progress = visit.state.progress
    if not visit.understood_nothing or visit.done:
        return None
    is_bare_yes = len(visit.turn.message) <= 6 and read_answer(visit.turn.message) == "yes"
    return (
        None if is_bare_yes and progress.wants_advice and not progress.question else Call("ask_to_rephrase")
    )


def memory_requests(visit: Visit) -> Call | None:
    actions = [intent.removesuffix("_memory") for intent in visit.asks("forget", "remember", "show_memory")]
    return Call("manage_memory", {"action": actions[0], "only": visit.reading.forgotten}) if actions else None


AGENT = Specialist(
    key="front_desk",
    name={"ko": "안내 데스크", "en": "Front desk"},
    description="Greetings, general questions, memory, requests for a person, other subjects.",
    instructions="You are the front desk. Greet briefly and work out what is wanted. Transfer anyone who "
    "wants advice or names a sum or a period to eligibility. Answer general questions only from look_up."
    + HOW_TOOLS_WORK,
    tools=[stock_answer, look_up, manage_memory, ask_to_rephrase],
    routine=routine,
)
