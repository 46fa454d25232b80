"""Who takes a message: code takes closed forms, and the LLM the rest, or with none, the built-in reader."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, get_args

from triage.desks.parking import words
from triage.desks.parking.errands import errands_for
from triage.desks.parking.notes import notes
from triage.desks.parking.reader import Context, Reading, read
from triage.desks.parking.steps import STEPS_DONE, steps_for
from triage.desks.parking.tools.following import PlanKey, pinned_plans
from triage.desks.parking.tools.request import GO_BACK, as_arguments, as_values, edited, if_edited
from triage.desks.parking.visit import Errand, Visit
from triage.engine.desk import Call, Say
from triage.errors import InvalidInput
from triage.language.answers import Answer, read_answer
from triage.savings.banks import bank_name
from triage.savings.edits import EMERGENCY_MONTHS
from triage.savings.request import Request

_SHOWN = ("plans", "steps", "calculation", "ranking")


def listen(visit: Visit) -> None:
    turn = visit.turn
    if turn.set is not None:
        visit.errands, visit.is_typed = errands_for(_typed(visit, turn.set)), True
    elif turn.message in visit.progress.suggested:
        visit.errands, visit.is_typed = errands_for(visit.progress.suggested[turn.message]), True
    else:
        reading = _read(visit)
        visit.llm_leads = turn.has_llm and not (turn.settings.shortcuts and _is_closed(visit, reading))
        if not visit.llm_leads:
            visit.errands = _errands(visit, reading)


def take_over(visit: Visit) -> None:
    """The LLM has failed. If it had begun, code only finishes; else the reader does as it would alone."""
    visit.llm_leads = False
    if visit.called:
        return
    reading = _read(visit)
    if reading.changes and visit.progress.llm_asked:  # The reader doesn't know what was asked.
        reading = Reading(alternatives=(reading,))
    visit.errands = _errands(visit, reading)


def _read(visit: Visit) -> Reading:
    turn, state, progress = visit.turn, visit.state, visit.progress
    if turn.asked and turn.message in turn.asked.choices:
        answer = get_args(Answer)[turn.asked.choices.index(turn.message)]
        return _unless_stale(visit, Reading(answer=answer, is_bare=True))
    was_asked = progress.wants_advice and state.missing
    context = Context(
        today=turn.today,
        catalog=visit.catalog,
        request=state.model_dump(include=set(Request.model_fields)),
        asked=("amount" if "amount" in state.missing else "period") if was_asked else None,
        question=turn.asked.id if turn.asked else None,
        plans_shown=progress.plans_are_current or progress.pinned is not None,
        shown=tuple(progress.shown),
        last_product=progress.last_product,
        accounts_used=progress.accounts_used,
    )
    reading = read(turn.message, context)
    if reading.ask and reading.answer and read_answer(turn.message.split()[0]) != reading.answer:
        reading = replace(reading, answer=None)  # A question answers ours only if it opens with a yes or no.
    is_general = reading.ask is not None and reading.ask.intent == "note"
    if is_general and not state.missing and reading.changes.keys() & {"amount", "months", "ends_on"}:
        # A sum or a period inside a general question is more often its example than a new request.
        reading = replace(reading, changes={}, alternatives=(Reading(changes=reading.changes),))
    return _unless_stale(visit, reading)


def _unless_stale(visit: Visit, reading: Reading) -> Reading:
    """An answer counts only for the question that was put, and only while that one still stands."""
    asked, progress = visit.turn.asked, visit.progress
    standing = progress.question.fact if progress.question else STEPS_DONE if progress.pinned else None
    return reading if asked and asked.id == standing else replace(reading, answer=None)


def _is_closed(visit: Visit, reading: Reading) -> bool:
    is_an_opener = any(visit.turn.message in openers for openers in visit.turn.desk.openers.values())
    return (reading.is_bare or is_an_opener) and reading.is_understood and not visit.progress.llm_asked


def _typed(visit: Visit, given: Mapping[str, Any]) -> Iterator[Call]:
    """The calls that a `set` stands for. A bad value raises, so that none of it is applied."""
    values = dict(given)
    switches = [call for key, call in GO_BACK.items() if _is_on(values, key)]
    skips = _is_on(values, "skip_questions")
    plan, show = _one_of(values, "plan", get_args(PlanKey)), _one_of(values, "show", _SHOWN)
    note, done = _one_of(values, "note", tuple(notes("en"))), values.pop("done", None)
    if values and (switches or done is not None):
        raise InvalidInput("undo, restart and done can't go with changes to the request")
    _check(visit, values)
    yield from switches
    if values:
        yield Call("update_request", as_arguments(values))
    if skips:
        yield Call("answer_question", {"answer": "skip"})
    if done is not None:
        steps = len(words.pinned_steps(pinned_plans(visit, plan), visit.say))
        if type(done) is not int or not 0 <= done <= steps:
            raise InvalidInput(f"done must be a number of steps, from 0 to {steps}", code="no_such_step")
        yield Call("mark_done", {"steps": done, "plan": plan})
    elif plan or show in ("steps", "calculation"):
        yield Call("explain_plan", {"part": show if show == "calculation" else "steps", "plan": plan})
    if note:
        yield Call("look_up", {"topics": [note]})
    if show == "ranking":
        yield Call("rank_products")
    is_unchanged = not (switches or skips or plan or show or note) and done is None
    if show == "plans" or (is_unchanged and visit.progress.plans_are_current):
        yield Call("explain_plan", {"part": "plans"})


def _check(visit: Visit, values: Mapping[str, Any]) -> None:
    """The page shows the cause as it is, so a Korean saver gets it in Korean where there are words for it."""
    if not (refused := edited(visit, values)[1]):
        return
    error = refused[0]
    if visit.turn.language == "ko" and f"problem.{error.code}" in visit.say:
        raise InvalidInput(f"{words.problem(error, visit.say)} ({error.code})", code=error.code)
    raise error


def _one_of(values: dict[str, Any], key: str, allowed: tuple[str, ...]) -> str | None:
    value: str | None = values.pop(key, None)
    if value not in (None, *allowed):
        raise InvalidInput(f"{key} must be one of {', '.join(allowed)}")
    return value


def _is_on(values: dict[str, Any], key: str) -> bool:
    value = values.pop(key, False)
    if not isinstance(value, bool):
        raise InvalidInput(f"{key} must be true or false")
    return value


def _errands(visit: Visit, reading: Reading) -> list[Errand]:
    """What the message asks for, and then a word on whatever of it can't be used."""
    if reading.ask and reading.ask.intent == "human":
        return [Errand("person", Say(""))]
    errands = errands_for(steps_for(visit, reading))
    others = (_beyond(visit, reading, each) for each in reading.alternatives)
    offers = list(dict.fromkeys(f"· {text}" for each in others if (text := _offer(visit, each))))
    visit.turn.unused = [each.quote for each in reading.unused]
    # Beside the amount itself, even what looks like a passing remark may be a day or a sum that matters.
    visit.has_unused_fact = any(
        each.is_about_the_money or "amount" in reading.changes for each in reading.unused
    )
    if (reading.on_call or reading.open_ended) and visit.state.amount is None:
        visit.progress.keeps_all_on_call = "amount" not in reading.changes
    remarks = [visit.say("request.rough", quote="’, ‘".join(reading.rough))] if reading.rough else []
    remarks += _unused(visit, reading)
    if offers:
        key = "not_understood.also" if errands else "not_understood.choose"
        remarks.append(visit.say(key, offers="\n".join(offers)))
    elif not errands and not any(each.why not in ("aside", "unsure") for each in reading.unused):
        remarks += _not_understood(visit)
    if offers and not errands:
        visit.turn.flag("not_understood")
    if remarks:
        errands.append(Errand(errands[-1].agent if errands else visit.turn.agent, Say("\n".join(remarks))))
    return errands


def _unused(visit: Visit, reading: Reading) -> list[str]:
    quotes: dict[str, list[str]] = {}
    is_general = reading.ask is not None and reading.ask.intent == "note" and not reading.changes
    for each in reading.unused:
        if each.why == "spouse" and visit.state.is_shared:
            continue  # The plans are for both already.
        # In a general question, a loan or a spouse is its subject and no fact that the plan lacks.
        why = "aside" if is_general and each.why in ("loan", "spouse") else each.why
        quotes.setdefault(why, []).append(each.quote)
    return [visit.say(f"unused.{why}", quote="’, ‘".join(quoted)) for why, quoted in quotes.items()]


def _not_understood(visit: Visit) -> list[str]:
    state, progress = visit.state, visit.progress
    if not visit.turn.asked and read_answer(visit.turn.message) and progress.wants_advice:
        return []  # A bare "네" with no question open only means "go on".
    visit.turn.flag("not_understood")
    if visit.turn.asked:
        return [visit.say("not_understood.answer")]
    if state.missing:
        if progress.wants_advice and state.amount:
            a_year = {"months": EMERGENCY_MONTHS, "on_call": state.amount}
            visit.suggest("open_ended", Call("update_request", {"changes": a_year}))
        visit.suggest("ranking", Call("rank_products"))
        return [visit.say("not_understood.values" if progress.wants_advice else "not_understood.request")]
    visit.suggestions = dict(list(progress.suggested.items())[-4:])
    return [visit.say("not_understood.more")]


def _beyond(visit: Visit, sure: Reading, likely: Reading) -> Reading:
    """What a likely reading adds to the sure one. An answer needs no offer: its question has choices."""
    changes = {name: value for name, value in likely.changes.items() if sure.changes.get(name, ...) != value}
    if if_edited(visit, {**sure.changes, **changes}) == if_edited(visit, sure.changes):
        changes = {}
    flags = ("open_ended", "on_call", "couple", "minor", "tax_free")
    new: dict[str, Any] = {name: getattr(likely, name) and not getattr(sure, name) for name in flags}
    return replace(
        likely, changes=changes, answer=None, ask=None if likely.ask == sure.ask else likely.ask, **new
    )


def _offer(visit: Visit, reading: Reading) -> str:
    """Suggest a likely reading, in words that say exactly what choosing it does."""
    # Working out its steps mustn't leave marks on this turn.
    trial = replace(visit, turn=replace(visit.turn, flags=[]), suggestions={})
    calls = [step for step in steps_for(trial, reading) if isinstance(step, Call)]
    phrases = [phrase for call in calls if (phrase := _in_words(visit, call))]
    if not calls or len(phrases) < len(calls):
        return ""
    text = " ".join(phrases)
    visit.suggestions[text] = calls
    return text


def _in_words(visit: Visit, call: Call) -> str:
    say, arguments = visit.say, call.arguments
    if arguments.get("changes") or arguments.get("clear"):
        after = if_edited(visit, as_values(arguments.get("changes"), arguments.get("clear")))
        changed = ", ".join(words.changes(visit.state, after, visit.catalog, say))
        return say(f"offer_of.{call.tool}", facts=changed) if changed else ""
    if topics := arguments.get("topics"):
        return notes(say.language)[topics[0]].question
    if names := arguments.get("names"):
        ids = {product.id: product for product in visit.catalog.products}
        named = [
            words.name(ids[each], say) if each in ids else bank_name(each, say.language) for each in names
        ]
        return say(f"offer_of.{call.tool}", names=", ".join(named))
    detail = next(
        (arguments[key] for key in ("part", "to", "action", "answer", "what") if key in arguments), ""
    )
    key = f"offer.{call.tool}_{detail}".removesuffix("_")
    phrase = say(key) if key in say else ""
    return f"{say(f'plan.{plan}')} {phrase}" if phrase and (plan := arguments.get("plan")) else phrase
