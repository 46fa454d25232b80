"""The facts about a saver that terms depend on, and the institutions that some of them refer to.

A fact's id is its kind (`salary`), or its kind and a subject (`first_customer:OK저축은행`, `age_max:39`).
One answer serves every product that names the same id.
"""

import re
import unicodedata
from functools import lru_cache

from triage.savings.law import ADULT_AGE

SHARED = (
    "marketing_consent",
    "salary",
    "pension",
    "monthly_deposit",  # Unlike a salary, it may come from oneself.
    "pay_app",
    "card",  # A debit card, which the bank issues to anyone.
    "autopay",
    "open_banking",
    "app_transfer",
    "paperless",
)
PER_INSTITUTION = (
    "first_customer",  # The strictest of the banks' definitions: no account there, ever.
    "credit_card",
    "own_autopay",  # Pays that bank's own loan or instalment savings.
    "vip",
    "other",
)
AGES = ("age_min", "age_max")  # Inclusive, in full years.
COUNTED = ("autopay", "app_transfer")  # Their monthly minimum is a count; any other is in won.
ONE_BANK_ONLY = frozenset({"salary", "pension"})
LIMIT_LIFT = "limit_lift"  # Asked by the planner; no product names it.

# Each institution's present name, then its former names and other spellings.
ALIASES = {
    "교보SBI저축은행": ("SBI저축은행", "에스비아이저축은행"),
    "iM뱅크": ("대구은행", "DGB대구은행", "아이엠뱅크"),
    "다올저축은행": ("유진저축은행",),
    "키움YES저축은행": ("키움예스저축은행",),
    "에스앤티저축은행": ("S&T저축은행", "SNT저축은행"),
    "OK저축은행": ("오케이저축은행",),
    "한국산업은행": ("산업은행", "KDB산업은행"),
    "KB국민은행": ("국민은행",),
    "NH농협은행": ("농협은행", "NH농협"),
    "IBK기업은행": ("기업은행", "중소기업은행"),
    "Sh수협은행": ("수협은행",),
    "SC제일은행": ("제일은행", "한국스탠다드차타드은행"),
    "하나은행": ("KEB하나은행",),
    "BNK부산은행": ("부산은행",),
    "BNK경남은행": ("경남은행",),
    "전북은행": ("JB전북은행",),
    "케이뱅크": ("K뱅크",),
    "우체국": ("우체국예금", "우정사업본부"),
}


@lru_cache(maxsize=4096)  # Every question reads every bank's name.
def institution(bank: str) -> str:
    """The key for deposit protection and per-institution facts: the bank's present name."""
    name = re.sub(r"\(.*?\)|주식회사|\s", "", unicodedata.normalize("NFKC", bank))
    name = name.replace("상호저축", "저축").upper()
    for present, others in ALIASES.items():
        if name == present.upper() or name in others:
            return present
    return name


def kind(fact: str) -> str:
    return fact.partition(":")[0]


def subject(fact: str) -> str:
    return fact.partition(":")[2]


def true_of_every_adult(fact: str) -> bool:
    return kind(fact) == "age_min" and int(subject(fact)) <= ADULT_AGE


def qualify(fact: str, bank: str) -> str:
    """The full id of a fact as a product of this bank states it, where the institution may be left out."""
    if kind(fact) in PER_INSTITUTION:
        return f"{kind(fact)}:{institution(subject(fact) or bank)}"
    if fact in SHARED or re.fullmatch(r"age_(min|max):[1-9][0-9]?", fact):
        return fact
    known = ", ".join([*SHARED, *PER_INSTITUTION, *(f"{age}:YEARS" for age in AGES)])
    raise ValueError(f"unknown fact {fact!r}; use one of {known}")
