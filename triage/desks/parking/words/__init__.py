"""Putting the state and the plans into words. The sentences themselves are in `ko.toml` and `en.toml`."""

from triage.desks.parking.words.layout import text, view
from triage.desks.parking.words.plans import (
    account,
    calculation,
    chosen_plan,
    conditions,
    recommendation,
    recommended,
    steps,
    total,
    waiting_and_bonus_ends,
    warning,
    warnings,
)
from triage.desks.parking.words.request import change, everything, facts, new_facts, problem, provisional
from triage.desks.parking.words.units import months, name, rate, short_won, sources, texts, won

__all__ = [
    "account", "calculation", "change", "chosen_plan", "conditions", "everything", "facts", "months", "name",
    "new_facts", "problem", "provisional", "rate", "recommendation", "recommended", "short_won", "sources",
    "steps", "text", "texts", "total", "view", "waiting_and_bonus_ends", "warning", "warnings", "won",
]  # fmt: skip
