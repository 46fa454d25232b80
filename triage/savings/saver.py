"""The released path to `Saver` and its bounds, which are declared in `request`."""

from triage.savings.request import MAX_ACCOUNTS, MAX_GAP_DAYS, Answer, Saver

__all__ = ["MAX_ACCOUNTS", "MAX_GAP_DAYS", "Answer", "Saver"]
