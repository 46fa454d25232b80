"""A plan's steps as numbered lines. A run of like transfers makes one line."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import groupby, pairwise
from typing import NamedTuple

from triage.desks.parking.state import ShownPlans
from triage.desks.parking.words.units import full_name, short_won
from triage.savings import law
from triage.savings.plans import Step
from triage.texts import Texts

Accounts = Mapping[str, tuple[str, str]]
"""Each account's bank and name, by id."""

_LEAST_MONTHLY_RUN = 3


class Line(NamedTuple):
    on: date
    text: str
    steps: tuple[Step, ...] = ()


def pinned_steps(pinned: ShownPlans, say: Texts) -> list[Line]:
    return step_lines(pinned.followed.steps, pinned.accounts, say)


def step_lines(steps: Sequence[Step], accounts: Accounts, say: Texts) -> list[Line]:
    lines = []
    for _, group in groupby(steps, key=_likeness):
        run = tuple(group)
        if run[0].purpose == "daily_limit" and len(run) > 1:
            lines.append(Line(run[0].on, _daily(run, accounts, say), run))
        elif _is_monthly(run):
            text = say(
                "steps.monthly", step=step_text(run[0], accounts, say), last=run[-1].on, count=len(run)
            )
            lines.append(Line(run[0].on, text, run))
        else:
            lines += [Line(step.on, step_text(step, accounts, say), (step,)) for step in run]
    return lines


def step_text(step: Step, accounts: Accounts, say: Texts) -> str:
    key: str = step.action if step.amount else "open_empty"
    if step.lift_first:
        key += "_lift"
    source, target = (_name(each, accounts, say) for each in (step.source, step.target))
    text = say(f"steps.{key}", source=source, target=target, amount=short_won(step.amount, say))
    return text if step.purpose == "earn" else say("steps.for_outflow", step=text, day=step.due_on or step.on)


def _likeness(step: Step) -> tuple[object, ...]:
    if step.purpose == "daily_limit":
        return (step.purpose, step.due_on)
    return (step.purpose, step.action, step.source, step.target, step.amount)


def _is_monthly(run: tuple[Step, ...]) -> bool:
    gaps = [(later.on - earlier.on).days for earlier, later in pairwise(run)]
    return len(run) >= _LEAST_MONTHLY_RUN and all(28 <= days <= 31 for days in gaps)


def _daily(run: tuple[Step, ...], accounts: Accounts, say: Texts) -> str:
    by_source: dict[str | None, list[Step]] = {}
    for step in run:
        by_source.setdefault(step.source, []).append(step)
    sources = (
        say(
            "steps.daily_source" if own[0].on == run[0].on else "steps.daily_source_later",
            source=_name(source, accounts, say),
            amount=short_won(sum(step.amount for step in own), say),
            first=own[0].on,
        )
        for source, own in by_source.items()
    )
    daily = short_won(law.DAILY_TRANSFER_LIMIT, say)
    target = " · ".join(dict.fromkeys(_name(step.target, accounts, say) for step in run))
    return say("steps.daily", last=run[-1].on, daily=daily, target=target, sources=", ".join(sources))


def _name(account_id: str | None, accounts: Accounts, say: Texts) -> str:
    return full_name(*accounts[account_id], say) if account_id else say("steps.present")
