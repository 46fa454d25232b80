"""Settles a draft's amounts against the true interest, and rounds them where that costs next to nothing."""

from itertools import combinations, pairwise
from math import inf
from time import thread_time

import numpy as np

from triage.savings.search.offers import Floats, Problem
from triage.savings.search.options import UNIT, forgone
from triage.savings.search.tree import Draft

_ROUND = (100_000, 1_000_000)
_SPARE = 500  # Won of protection left unused, against floating-point error.
_MAX_STEPS = 60


def polish(problem: Problem, draft: Draft, deadline: float) -> Draft:
    """Shift money between two places while that helps. The gain then counts each transfer as a small loss."""
    judge, best = _Judge(problem, draft), draft._replace(gain=-inf)
    balances = draft.balances
    for _ in range(_MAX_STEPS):
        tried, scores, unprotected = judge.neighbours(balances)
        if unprotected[0]:  # The tables only estimate the interest: get under the limit at the least cost.
            relief = unprotected[0] - unprotected
            pick = np.where(relief > 0, (scores - scores[0]) / np.maximum(relief, 1), -inf).argmax()
        else:
            pick = np.where(unprotected, -inf, scores).argmax()
            best = draft._replace(gain=float(scores[pick]), balances=tried[pick])
            if scores[pick] <= scores[0] + 1 or thread_time() > deadline:
                break
        balances = tried[pick]
    return best


class _Judge:
    def __init__(self, problem: Problem, draft: Draft) -> None:
        self.problem, self.options, self.days = problem, draft.options, draft.days
        opens = np.array([[each.starts[0]] for each in draft.options])
        self.is_open, self.opening = opens <= draft.days[:-1], opens == draft.days[:-1]
        self.least = np.array([[each.least] for each in draft.options])
        self.most = np.array([[each.most] for each in draft.options])
        rooms = {each.offer.bank: each.offer.room for each in draft.options}
        self.at_bank = np.array([[each.offer.bank == bank for each in draft.options] for bank in rooms]) * 1.0
        self.rooms = np.array(list(rooms.values())) - _SPARE
        self.forgone = np.diff(forgone(problem, draft.days))
        self.bother = float(np.clip(30, draft.gain * 5e-5, draft.gain * 15e-5))

    def neighbours(self, balances: Floats) -> tuple[Floats, Floats, Floats]:
        """These balances, then all that are one shift away; their scores; and their won over protection."""
        shifts = self._shifts(balances)
        paths = balances[:, None] + np.vstack([shifts[:1] * 0, shifts, -shifts]) * self.is_open[:, None]
        earned = [each.earn(self.days, np.maximum(p, 0)) for each, p in zip(self.options, paths, strict=True)]
        picks = np.arange(len(balances)), _pairings(len(balances), len(shifts))
        tried = paths[picks]
        net = (np.array([each.net for each in earned]) - paths @ self.forgone - self._bother(paths))[picks]
        gross = np.array([each.gross for each in earned])[picks]
        waiting = self.problem.amount - tried.sum(axis=1)
        owed = self.at_bank @ (tried + gross[:, :, None])
        unprotected = np.maximum(owed - self.rooms[:, None], 0).sum(axis=(1, 2))
        crumbs = (waiting > 0) & (waiting < _ROUND[-1])
        scores = net.sum(axis=1) - 2 * self.bother * crumbs.sum(axis=1)
        return tried, np.where((waiting >= 0).all(axis=1), scores, -inf), unprotected

    def _bother(self, paths: Floats) -> Floats:
        """What each path's transfers and odd amounts count against it; infinite if it breaks a rule."""
        moved = np.diff(paths, prepend=0) != 0
        odd = sum((paths % unit != 0) & ((self.problem.amount - paths) % unit != 0) for unit in _ROUND)
        chores = (moved * (1 + odd)).sum(axis=2) + 1  # Opening the account is one more.
        may_be_empty = (paths == 0) & ~self.opening[:, None]
        allowed = (may_be_empty | (paths >= self.least[:, None])) & (paths <= self.most[:, None])
        return np.where(allowed.all(axis=2), chores * self.bother, inf)

    def _shifts(self, balances: Floats) -> Floats:
        """Amounts to move, by period: steps of every size, and those that round or level a balance."""
        periods = balances.shape[1]
        ladder = {size * UNIT * 10**power for power in range(5) for size in (1, 3)}
        ladder = {won for won in ladder if won <= max(self.problem.amount / 20, UNIT)}
        places = np.vstack([balances, self.problem.amount - balances.sum(axis=0)])
        shifts = []
        for first, stop in self._spans(balances):
            held = places[:, first] if self.problem.lift else places[:, -1]
            rests = np.concatenate([held[:-1], -held[:-1]])
            sizes = ladder.union(*((rests % unit).tolist() for unit in (UNIT, *_ROUND)))
            for beside in (max(first - 1, 0), min(stop, periods - 1)) if self.problem.lift else ():
                sizes.update(abs(places[:, beside] - held).tolist())
            span = (first <= np.arange(periods)) & (np.arange(periods) < stop)
            shifts.append(np.outer(sorted({*sizes, held[-1]} - {0}), span))
        return np.vstack(shifts)

    def _spans(self, balances: Floats) -> list[tuple[int, int]]:
        """Each period, and each run of periods in which an account's or a bank's balance stays the same."""
        periods = balances.shape[1]
        if not self.problem.lift:
            return [(0, periods)]
        spans = {(period, period + 1) for period in range(periods)}
        for row in [*balances, *(self.at_bank @ balances)]:
            edges = [0, *(np.flatnonzero(np.diff(row)) + 1).tolist(), periods]
            spans.update(pairwise(edges))
        return sorted(spans)


def _pairings(accounts: int, shifts: int) -> np.typing.NDArray[np.intp]:
    """For each neighbour, which path each account takes: 0 stays, then the shifts in, then the shifts out."""
    into = np.arange(1, 2 * shifts + 1)
    blocks = [np.zeros((1, accounts + 1), dtype=np.intp)]
    for one, other in combinations(range(accounts + 1), 2):  # The last place is the present account.
        blocks.append(np.zeros((2 * shifts, accounts + 1), dtype=np.intp))
        blocks[-1][:, one], blocks[-1][:, other] = into, np.roll(into, shifts)
    return np.vstack(blocks)[:, :-1]
