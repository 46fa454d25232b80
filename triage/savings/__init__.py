"""Advice on Korean parking accounts, as plain functions over a catalog and a date.

catalog = load_catalog()
advice = plan(catalog, Saver(amount=30_000_000, months=6), date.today())
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from triage.savings.catalog import Catalog, Product, load_catalog
    from triage.savings.comparison import compare, plan
    from triage.savings.eligibility import Screening, screen
    from triage.savings.interview import Condition, Question, choose_question, open_conditions
    from triage.savings.planner import build_plans
    from triage.savings.plans import Advice, Plan
    from triage.savings.request import Saver

__all__ = [
    "Advice",
    "Catalog",
    "Condition",
    "Plan",
    "Product",
    "Question",
    "Saver",
    "Screening",
    "build_plans",
    "choose_question",
    "compare",
    "load_catalog",
    "open_conditions",
    "plan",
    "screen",
]

# Loaded on first use, lightest first, so that reading a catalog doesn't import NumPy.
_MODULES = ("catalog", "request", "eligibility", "plans", "planner", "comparison", "interview")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module in _MODULES if name in __all__ else ():
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
