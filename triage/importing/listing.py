"""A product as it is published, and who publishes it."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

BANKS, SAVINGS_BANKS, NAVER = "은행연합회", "저축은행중앙회", "네이버페이"
OWN_PAGE = "은행 홈페이지"
# The source of rules that the operator typed. It differs by list, so that list can still say they are gone.
ENTERED = {
    BANKS: f"{OWN_PAGE}(운영자 입력)",
    SAVINGS_BANKS: "저축은행 홈페이지(운영자 입력)",
    NAVER: "금융회사 홈페이지(운영자 입력)",
}


@dataclass(frozen=True)
class Listing:
    """One product as published. The texts are the bank's own words."""

    bank: str
    name: str
    base: Decimal
    top: Decimal
    source: str = BANKS
    changed_on: date | None = None
    top_range: str = ""  # The balances that can earn the top rate.
    rates: str = ""
    bonuses: tuple[str, ...] = ()
    notes: str = ""
    who: str = ""
    who_limited: str = ""
    limit: str = ""
    channels: str = ""
    payout: str = ""
    has_terms: bool = True  # False in a list of headline rates only.
    unread: tuple[str, ...] = ()  # Cells that may limit it, and that could not be understood.
