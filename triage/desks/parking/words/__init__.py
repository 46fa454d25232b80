"""Putting the state and the plans into words. The sentences themselves are in `ko.toml` and `en.toml`."""

from triage.desks.parking.words.layout import plan_text, plan_view, text, view
from triage.desks.parking.words.plans import account_lines, accounts, period, plans_by_key, starred_key
from triage.desks.parking.words.request import changes, facts, held_name, problem
from triage.desks.parking.words.steps import pinned_steps
from triage.desks.parking.words.units import months, name, rate, short_won, sources, texts, won

__all__ = [
    "account_lines", "accounts", "changes", "facts", "held_name", "months", "name", "period", "pinned_steps",
    "plan_text", "plan_view", "plans_by_key", "problem", "rate", "short_won", "sources", "starred_key",
    "text", "texts", "view", "won",
]  # fmt: skip
