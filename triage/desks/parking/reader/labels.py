"""All that the model can say, of a whole message and of each thing found in it. See docs/reading.md."""

from typing import Literal, get_args

Stage = Literal["first", "asked_amount", "asked_period", "question", "plans"]

Intent = Literal[
    # About the conversation
    "greeting",
    "thanks",
    "help",
    "recap",
    "about_question",
    "skip_questions",
    "undo",
    "restart",
    "are_you_human",
    "human",
    "off_topic",
    "remember",
    "show_memory",
    "forget",
    # About the plans
    "advise",
    "choose",
    "adopt",
    "explain_why",
    "explain_calculation",
    "compare",
    "steps",
    "next_step",
    "done",
    "balances",
    "can_withdraw",
    "gain_over_present",
    "headline_gap",
    "why_excluded",
    "no_bonus",
    "rate_change",
    "summary",
    "detailed",
    "json",
    "calendar",
    # Answered with no interview
    "product",
    "side_by_side",
    "ranking",
    "interest",
    "needed_sum",
    "against",
    "data_date",
    "note",
]

Topic = Literal[
    "parking_account",
    "withdrawing",
    "tax",
    "combined_tax",
    "tax_free",
    "protection",
    "cma_protection",
    "soundness",
    "twenty_days",
    "brokerage_account",
    "opening_ahead",
    "transfer_limit",
    "limit_exit",
    "tiers",
    "accrual",
    "compounding",
    "annual_rate",
    "variable_rate",
    "bonuses",
    "first_customer",
    "rejoining",
    "salary",
    "consent",
    "savings_banks",
    "signing_up",
    "foreigners",
    "english",
    "minors",
    "family",
    "gift_tax",
    "fees",
    "autopay",
    "credit_score",
    "plans",
    "memory",
    "policy_rate",
    "pockets",
    "other",
]

# Each head gives a message one of its labels, or NONE.
NONE = "none"
HEADS: dict[str, tuple[str, ...]] = {
    "ask": (
        *(intent for intent in get_args(Intent) if intent != "note"),
        *(f"note:{topic}" for topic in get_args(Topic)),
    ),
    "answer": ("yes", "no", "unsure"),
    "access": ("all_at_once", "in_parts", "on_call"),
    "horizon": ("open_ended",),
    "person": ("couple", "minor", "tax_free"),
    "channel": ("app_only", "branch_only", "any_channel"),
    "payout": ("daily",),
    "opening": ("just_opened", "none_opened"),
    "mood": ("supposing",),
}

# What a found thing of each kind can be for. With the role NONE, it is only mentioned.
UNSURE = "?"  # Never learnt: the role of a thing that the model can't place.
_SUM = (
    *("amount", "part", "more", "less", "each"),
    *("in", "out", "monthly_in", "monthly_out"),
    *("balance", "elsewhere", "reserve", "wanted", "cap", "replaced"),
)
_TIME = ("end", "start", "longer", "shorter", "on", "opened", "replaced")
_COUNT = ("accounts", "more_accounts", "fewer_accounts", "top", "plan", "step", "age", "replaced")
_RATE = ("current", "least", "given", "fall", "rise", "becomes", "replaced")
ROLES: dict[str, tuple[str, ...]] = {
    "sum": _SUM,
    "period": _TIME,
    "date": tuple(role for role in _TIME if role not in ("longer", "shorter")),
    "rate": _RATE,
    "count": _COUNT,
    "number": tuple(dict.fromkeys((*_SUM, "end", *_COUNT, *_RATE))),
    "factor": ("amount_times", "period_times", "reserve"),
    "name": ("about", "held", "other_deposit", "customer", "new", "exclude", "include", "only"),
    "condition": ("can", "cannot", "filter"),
}
