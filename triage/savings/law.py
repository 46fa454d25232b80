"""Every rule that the law or the banks' common practice may change, as it stood in December 2026."""

from fractions import Fraction

DAYS_A_YEAR = 365
ADULT_AGE = 19

INCOME_TAX = Fraction(14, 100)
LOCAL_TAX = Fraction(10, 100)  # Of the income tax.
NET_SHARE = 1 - INCOME_TAX * (1 + LOCAL_TAX)
TAX_UNIT = 10  # Each tax is cut down to a multiple of this by itself.
TAX_FREE_PRINCIPAL = 50_000_000  # 비과세종합저축, across all institutions.

# Financial income a year above which it counts for health insurance, and falls under 종합과세.
HEALTH_INSURANCE_THRESHOLD = 10_000_000
COMPREHENSIVE_TAX_THRESHOLD = 20_000_000

PROTECTION_LIMIT = 100_000_000  # Per person and institution, interest included, since 2025-09-01.
FULLY_PROTECTED = frozenset({"우체국"})

DAILY_TRANSFER_LIMIT = 1_000_000  # Out of a new account (한도제한계좌).
MOST_DAYS_TO_LEAVE = 10  # Our own rule: nobody is asked to make that transfer on more days than this.
OPENING_GAP_DAYS = 20  # Business days; the opening day is the first.
STALE_AFTER_DAYS = 45


def taxes(gross: int) -> tuple[int, int]:
    """Income tax and local tax on one payout."""
    income = _cut(gross, INCOME_TAX)
    return income, _cut(income, LOCAL_TAX)


def protection_limit(institution: str) -> int | None:
    return None if institution in FULLY_PROTECTED else PROTECTION_LIMIT


def _cut(won: int, share: Fraction) -> int:
    return won * share.numerator // (share.denominator * TAX_UNIT) * TAX_UNIT
