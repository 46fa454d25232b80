"""What the reader is told and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, Field

from triage.desks.parking.reading.answers import Answer
from triage.savings.catalog import Catalog

Intent = Literal[
    "greeting",
    "thanks",
    "help",
    "recap",
    "advise",
    "skip_questions",
    "undo",
    "restart",
    "explain_why",
    "explain_calculation",
    "compare",
    "steps",
    "data_date",
    "headline_gap",
    "gain_over_present",
    "why_excluded",
    "product_question",
    "concept",
    "about_question",
    "are_you_human",
    "human",
    "off_topic",
    "remember",
    "show_memory",
    "forget",
    "what_if",
]


class Existing(BaseModel):
    bank: str = Field(description="The institution's name; empty when the saver didn't say which.")
    amount: int = Field(description="Won that the saver already holds there; 0 if no longer any.")


class Fact(BaseModel):
    fact: str = Field(description="A fact's id, such as marketing_consent or first_customer:OK저축은행.")
    answer: Answer = Field(description="Whether the saver meets it.")


class Changes(BaseModel):
    """What the saver wants changed. Null leaves a value as it is."""

    amount: int | None = Field(default=None, description="The whole deposit in won.")
    months: int | None = Field(default=None, description="The whole period in months.")
    max_accounts: int | None = Field(default=None, description="The most accounts to open.")
    min_rate: float | None = Field(default=None, description="The lowest acceptable annual rate, in percent.")
    savings_banks: bool | None = Field(default=None, description="False leaves out every savings bank.")
    app_only: bool | None = Field(default=None, description="True keeps only accounts opened remotely.")
    exclude_banks: list[str] | None = Field(default=None, description="Institutions to leave out.")
    only_banks: list[str] | None = Field(default=None, description="Use no institutions but these.")
    include_banks: list[str] | None = Field(default=None, description="Left-out institutions to take back.")
    exclude_products: list[str] | None = Field(default=None, description="Ids of products to leave out.")
    current_rate: float | None = Field(default=None, description="What the money earns now, in percent.")
    last_opened_on: date | None = Field(default=None, description="When an account was last opened anywhere.")
    none_opened: bool | None = Field(default=None, description="True if no account was opened lately.")
    existing: list[Existing] | None = Field(default=None, description="Deposits already held, by bank.")
    facts: list[Fact] | None = Field(default=None, description="Conditions volunteered or revised.")
    output_format: Literal["short", "detailed", "json"] | None = Field(
        default=None, description="How the saver wants plans shown."
    )

    def __bool__(self) -> bool:
        return any(value is not None for _, value in self)


@dataclass(frozen=True)
class Context:
    today: date
    catalog: Catalog
    amount: int | None = None
    months: int | None = None
    max_accounts: int = 3
    asked: Literal["amount", "months"] | None = None
    question: str | None = None  # The fact id of the open yes/no question.
    plans_shown: bool = False
    shown: tuple[str, ...] = ()  # Ids of the products that "첫 번째 통장" counts, in order.
    last_product: str | None = None  # The id of the product that "그거" means.
    accounts_used: int | None = None  # By the recommended plan.
    supposed: Mapping[str, Any] = field(default_factory=dict)  # The what-if that "그렇게 해줘" adopts.
    amount_before: int | None = None  # Before the last message, which this one may correct.
    last_changes: dict[str, Any] = field(default_factory=dict)  # What the last message asked to change.
    last_answered: str | None = None  # The fact id of the latest answer.
    left_out: tuple[str, ...] = ()  # Institutions that are excluded, or have a product that is.
    holding: tuple[str, ...] = ()  # Institutions where the saver has a deposit.
    savings_banks: bool = True


@dataclass(frozen=True)
class Reference:
    """ "그거" is `last`; "두 번째 통장" and "2안" have the `number` 2, and "마지막 통장" has -1."""

    kind: Literal["last", "account", "plan"]
    number: int = 0


@dataclass(frozen=True)
class Doubt:
    """Something to ask about. The candidates are won, or months for a code about the period."""

    code: Literal[
        "which_amount",
        "which_period",
        "foreign_currency",
        "under_a_month",
        "which_bank",
        "which_count",
        "one_sum",
        "own_split",
    ]
    candidates: tuple[int, ...] = ()


@dataclass(frozen=True)
class WhatIf:
    """A hypothetical to price without keeping it."""

    changes: Changes = field(default_factory=Changes)
    no_bonus: bool = False


@dataclass(frozen=True)
class Reading:
    changes: Changes = field(default_factory=Changes)
    answer: Answer | None = None
    intents: frozenset[Intent] = frozenset()
    what_if: WhatIf | None = None
    forgotten: tuple[str, ...] = ()  # The preferences that "forget" is about; none means all.
    products: tuple[str, ...] = ()  # Ids, named or referred to.
    banks: tuple[str, ...] = ()  # Institutions.
    references: tuple[Reference, ...] = ()
    means_an_answer: bool = False  # What "undo" is about, rather than the last change.
    doubt: Doubt | None = None
    is_rounded: bool = False  # The period was given to the day, and cut down to whole months.
    complete: bool = False  # Nothing but politeness is left unexplained.
