"""Settles a draft's amounts against the true interest, and drops what isn't worth the bother."""

from math import inf

import numpy as np

from triage.savings.search.limited import limits
from triage.savings.search.moves import ROUND, Moves, every_shift, likely_shifts, merged_transfers
from triage.savings.search.options import Floats, forgone
from triage.savings.search.problem import Clock, Problem
from triage.savings.search.tree import Draft

_SPARE = 500  # Won of protection left unused, against floating-point error.
_MAX_STEPS = 60
_CELLS_AT_ONCE = 200_000


def polish(problem: Problem, draft: Draft, clock: Clock, transfer_cost: int = 0) -> Draft:
    """Shift money between two places while that helps. The gain then counts each chore as a small loss.

    With a `transfer_cost`, it only does away with transfers that earn less. The gain is minus infinity if
    the draft can't be made to keep the rules.
    """
    judge, best = _Judge(problem, draft, transfer_cost), draft._replace(gain=-inf)
    propose = every_shift if problem.is_lump_sum else likely_shifts
    if transfer_cost:
        propose = merged_transfers
    balances = draft.balances
    for _ in range(_MAX_STEPS):
        moves = propose(problem, draft._replace(balances=balances))
        scores, unprotected = judge.weigh(balances, moves)
        if unprotected[0]:  # The tables only estimate the interest: get under the limit at the least cost.
            relief = unprotected[0] - unprotected
            costs = np.where(relief > 0, (scores - scores[0]) / np.maximum(relief, 1), -inf)
            if not (pick := int(costs.argmax())):
                break
            balances = judge.after(balances, moves, [pick])[0]
            continue
        scores[unprotected > 0] = -inf
        pick = int(scores.argmax())
        best = draft._replace(gain=float(scores[pick]), balances=judge.after(balances, moves, [pick])[0])
        if scores[pick] <= scores[0] + judge.least_step or clock.has_run_out:
            break
        if not problem.is_lump_sum:
            best = max(best, judge.together(balances, moves, scores), key=lambda each: each.gain)
        balances = best.balances
    return best


def keeps_the_rules(problem: Problem, draft: Draft) -> bool:
    return _Judge(problem, draft, 0).score(draft.balances) > -inf


class _Judge:
    def __init__(self, problem: Problem, draft: Draft, transfer_cost: int) -> None:
        self.problem, self.draft, self.options = problem, draft, draft.options
        self.limits = limits(problem, draft.days)
        self.is_open = np.array([[each.starts[0]] for each in self.options]) <= draft.days[:-1]
        self.is_limited = np.array([problem.is_limited(each.offer) for each in self.options]) * 1.0
        rooms = {each.offer.bank: each.offer.room for each in self.options}
        self.at_bank = np.array([[each.offer.bank == bank for each in self.options] for bank in rooms]) * 1.0
        self.rooms = np.maximum(np.array(list(rooms.values())) - _SPARE, 0)
        self.forgone = np.diff(forgone(problem, draft.days))
        self.transfer_cost = transfer_cost
        # A dated plan has many more chores, which together must cost no more.
        self.bother = max(draft.gain * 3e-5, 1.0)
        self.least_step = self.bother / 2
        if problem.is_lump_sum:
            self.least_step = 1
            self.bother = float(np.clip(30, draft.gain * 5e-5, draft.gain * 15e-5))

    def after(self, balances: Floats, moves: Moves, which: list[int] | np.ndarray) -> Floats:
        """By move, account and period."""
        shifted: Floats = balances + moves.shifts[moves.picks[which]] * self.is_open
        return shifted

    def weigh(self, balances: Floats, moves: Moves) -> tuple[Floats, Floats]:
        """Each move's score, and its won over protection. One that can't beat the first may score nothing."""
        values, gross = np.empty(moves.picks.shape), np.empty(moves.picks.shape)
        for account, picks in enumerate(moves.picks.T):
            used, where = np.unique(picks, return_inverse=True)
            value, paid = self._value(account, balances[account] + moves.shifts[used] * self.is_open[account])
            values[:, account], gross[:, account] = value[where], paid[where]
        totals = values.sum(axis=1)
        scores, unprotected = np.full(len(totals), -inf), np.zeros(len(totals))

        def settle(which: np.ndarray) -> None:
            losses, unprotected[which] = self._as_a_whole(self.after(balances, moves, which), gross[which])
            scores[which] = totals[which] - losses

        settle(np.array([0]))
        worth_a_look = np.flatnonzero(totals > (-inf if unprotected[0] else scores[0]))
        size = max(_CELLS_AT_ONCE // balances.size, 1)
        for at in range(0, len(worth_a_look), size):
            settle(worth_a_look[at : at + size])
        return scores, unprotected

    def together(self, balances: Floats, moves: Moves, scores: Floats) -> Draft:
        """All the helpful moves that keep out of each other's way, made at once to save rounds."""
        helpful = np.flatnonzero(scores > scores[0] + 1)
        shifted, busy = balances.copy(), np.zeros(balances.shape, dtype=bool)
        for pick in helpful[np.argsort(-scores[helpful], kind="stable")][:_MAX_STEPS]:
            change = moves.shifts[moves.picks[pick]] * self.is_open
            touched = change != 0
            touched[:, 1:] |= change[:, :-1] != 0  # The transfer that ends it.
            if not (busy & touched).any() and self._fits((shifted + change)[None])[0]:
                shifted += change
                busy |= touched
        return self.draft._replace(gain=self.score(shifted), balances=shifted)

    def score(self, balances: Floats) -> float:
        none = Moves(np.zeros((1, balances.shape[1])), np.zeros((1, len(balances)), dtype=np.intp))
        scores, unprotected = self.weigh(balances, none)
        return -inf if unprotected[0] else float(scores[0])

    def _value(self, account: int, paths: Floats) -> tuple[Floats, Floats]:
        """For each of one account's paths: its gain less its bother, and its interest before tax."""
        option, problem = self.options[account], self.problem
        earned = option.earn(self.draft.days, np.maximum(paths, 0))
        transfers = np.diff(paths, prepend=option.offer.initial)

        may_be_empty = paths == 0
        if not option.may_start_empty(problem):
            may_be_empty &= np.array(self.draft.days[:-1]) != option.starts[0]
        least = option.least if problem.is_lump_sum else min(option.least, option.offer.product.min_balance)
        allowed = (may_be_empty | (paths >= least)) & (paths <= option.offer.most)
        if self.is_limited[account]:
            allowed &= transfers >= -self.limits.leaving

        odd = sum(self._is_odd(paths, transfers, unit) for unit in ROUND)
        moved = transfers != 0
        chores = (moved * (1 + odd)).sum(axis=1) + 1  # Opening the account is one more.
        bother = chores * self.bother + moved.sum(axis=1) * self.transfer_cost
        return earned.net - paths @ self.forgone - np.where(allowed.all(axis=1), bother, inf), earned.gross

    def _is_odd(self, paths: Floats, transfers: Floats, unit: int) -> np.ndarray:
        """Neither the balance nor the rest of the money is a round sum."""
        held = paths.astype(np.int64)
        odd: np.ndarray = (held % unit != 0) & ((self.limits.money.astype(np.int64) - held) % unit != 0)
        return odd if self.problem.is_lump_sum else odd & (transfers.astype(np.int64) % unit != 0)

    def _fits(self, tried: Floats) -> np.ndarray:
        """Whether each set of balances is within the money, and leaves enough of it within reach."""
        within = (tried.sum(axis=1) <= self.limits.money) & (self.is_limited @ tried <= self.limits.locked)
        return np.asarray(within.all(axis=1))

    def _as_a_whole(self, tried: Floats, gross: Floats) -> tuple[Floats, Floats]:
        """What counts against each set of balances, infinite if it breaks a rule; and its unprotected won."""
        waiting = self.limits.money - tried.sum(axis=1)
        crumbs = (waiting > 0) & (waiting < ROUND[-1]) & self.problem.is_lump_sum
        owed = self.at_bank @ (tried + gross[:, :, None])
        unprotected = np.maximum(owed - self.rooms[:, None], 0).sum(axis=(1, 2))
        return np.where(self._fits(tried), 2 * self.bother * crumbs.sum(axis=1), inf), unprotected
