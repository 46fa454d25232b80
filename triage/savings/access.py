"""When money must be within reach, and what that means for an account with a daily transfer limit."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from math import ceil

from triage.savings import law
from triage.savings.timeline import Timeline


@dataclass(frozen=True)
class Access:
    line: Timeline
    all_at_once: bool
    on_call: int

    @cached_property
    def needs(self) -> dict[date, int]:
        """The won that must be ready to send on each day, in order."""
        needs = {day: -won for day, won in self.line.flows if won < 0}
        if self.all_at_once:
            needs[self.line.end] = self.line.money[-1][1]
        return needs

    @cached_property
    def leaving_days(self) -> dict[date, date]:
        """The days on which a limited account may let out its daily limit, each with the day it is for.

        They come before that day, whose own limit is left for the interest that the account has paid.
        """
        leaving: dict[date, date] = {}
        for due, won in reversed(self.needs.items()):
            before = (due - timedelta(n) for n in range(1, law.MOST_DAYS_TO_LEAVE + 1))
            unused = [day for day in before if day >= self.line.start and day not in leaving]
            leaving |= dict.fromkeys(unused[: ceil(won / law.DAILY_TRANSFER_LIMIT)], due)
        return leaving

    def most_locked(self, days: Sequence[date]) -> list[int]:
        """The most that limited accounts may hold together, from each of these days until the next."""
        most = []
        for day, following in zip(days, [*days[1:], self.line.end], strict=True):
            ready = max(self.on_call, self.needs.get(following, 0))
            most.append(max(self.line.money_on(day) - ready, 0))
        return most
