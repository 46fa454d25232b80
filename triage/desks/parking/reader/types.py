"""What the reader is told, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from triage.desks.parking.reader.labels import Intent, Stage, Topic
from triage.language.answers import Answer
from triage.savings.catalog import Catalog

Changes = Mapping[str, Any]
"""Fields of the request, as the chat's `set` takes them: only those that change, and lists whole."""

Rival = Literal["deposit", "cma", "loan", "other"]
Why = Literal[
    "aside",  # It seems to be mentioned in passing.
    "unsure",  # The model can't tell what it is for.
    "incomplete",  # A flow with no day, a day with no sum, a deposit at no bank.
    "unlisted",  # A product or bank that the catalog lacks.
    "unsupported",  # The request has no field for it.
    "loan",
    "spouse",
    "currency",
    "too_long",  # The whole message has more in it than can be read.
]


@dataclass(frozen=True)
class Context:
    today: date
    catalog: Catalog
    request: Mapping[str, Any] = field(default_factory=dict)  # The request so far, from `model_dump()`.
    asked: Literal["amount", "period"] | None = None  # What the desk has just asked for.
    question: str | None = None  # The id of the open yes/no question; a fact's id, if it is about one.
    plans_shown: bool = False
    shown: tuple[str, ...] = ()  # Ids of the products that "두 번째 통장" counts, in order.
    last_product: str | None = None  # The id of the product that "그거" means.
    accounts_used: int | None = None  # By the recommended plan, which "하나 더" counts from.

    @property
    def stage(self) -> Stage:
        if self.question:
            return "question"
        if self.asked:
            return "asked_amount" if self.asked == "amount" else "asked_period"
        return "plans" if self.plans_shown else "first"


@dataclass(frozen=True)
class Ask:
    """What is asked, with the arguments that the message gave for it. The rest come from the request."""

    intent: Intent
    topic: Topic | None = None  # Of a note. "other" is a question about money that no note answers.
    products: tuple[str, ...] = ()  # Ids. A bank named alone is in `banks` only.
    banks: tuple[str, ...] = ()  # Institutions.
    plan: int | None = None  # Counted from 1.
    amount: int | None = None  # For needed_sum, the interest wanted each month.
    months: int | None = None
    days: int | None = None
    rate: Decimal | None = None  # To calculate with; the rival's; a ranking's least; what a rate becomes.
    points: Decimal | None = None  # How far rates move; negative for a fall.
    rival: Rival | None = None
    count: int | None = None  # Rows of a ranking, or how many steps are done.
    daily_payout: bool = False
    savings_banks: bool = True
    branch_only: bool = False
    condition: str | None = None  # The kind of fact that a ranking is narrowed to.


@dataclass(frozen=True)
class Unused:
    """A part of the message that changed nothing and is no argument of what is asked."""

    quote: str
    why: Why

    @property
    def is_about_the_money(self) -> bool:
        """A plan made without it may be the wrong plan."""
        return self.why != "aside"


@dataclass(frozen=True)
class Reading:
    changes: Changes = field(default_factory=dict)
    answer: Answer | None = None  # To the open question.
    ask: Ask | None = None
    supposing: bool = False  # Price `changes`, but don't keep them.
    open_ended: bool = False  # The money has no end; `changes` gives it a year, which must be said.
    on_call: bool = False  # All of it must be within reach; `changes` says so too if the amount is known.
    couple: bool = False  # The amount is two people's, to be planned apart.
    minor: bool = False
    tax_free: bool = False  # Asks for figures under 비과세종합저축.
    unused: tuple[Unused, ...] = ()
    rough: tuple[str, ...] = ()  # Quotes such as "3월", for which the safest day was chosen.
    alternatives: tuple["Reading", ...] = ()  # When unsure, the likely readings, the likeliest first.
    is_bare: bool = False  # A closed form: a plain yes or no, or a sum and a period with nothing else.

    @property
    def is_understood(self) -> bool:
        flags = (self.open_ended, self.on_call, self.couple, self.minor, self.tax_free)
        return bool(self.changes or self.answer or self.ask or any(flags))
