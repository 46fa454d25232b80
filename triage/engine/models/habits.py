"""What a worker has learned of its provider, so that it doesn't pay for the same refusal on every step."""

import time
from dataclasses import dataclass

LESSON_SECONDS = 600
"""A lesson runs out, since it may have come from one odd session or from a provider since replaced."""
LOST_CHAINS_TO_GIVE_UP = 3


@dataclass
class Habits:
    _unchained_until: float = 0.0
    _simple_until: float = 0.0
    _chains_lost_in_a_row: int = 0
    thinks_aloud: bool = False
    """Its thoughts begin with no tag, so its text can't be shown until it ends."""

    @property
    def chains(self) -> bool:
        return time.monotonic() > self._unchained_until

    @property
    def wants_simple_input(self) -> bool:
        return time.monotonic() < self._simple_until

    def cannot_chain(self) -> None:
        self._unchained_until = time.monotonic() + LESSON_SECONDS

    def lost_a_chain(self) -> None:
        self._chains_lost_in_a_row += 1
        if self._chains_lost_in_a_row >= LOST_CHAINS_TO_GIVE_UP:
            self.cannot_chain()

    def kept_a_chain(self) -> None:
        self._chains_lost_in_a_row = 0

    def took_only_simple_input(self) -> None:
        self._simple_until = time.monotonic() + LESSON_SECONDS
