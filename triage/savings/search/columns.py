"""A curve of gain by principal, as columns of a linear program."""

from collections.abc import Hashable

from triage.savings.search.allocation import Curve
from triage.savings.search.options import UNIT
from triage.savings.search.program import Program

MILLION = 1e6  # The program's unit of money, which keeps its numbers near one.
_SAME_RATE = 3e-3
_DENT = 0.03  # Of the curve's best rate: a smaller rise is left to `polish`.

Stretches = list[tuple[float, float]]  # Each one's rate and width.


def add_hull(program: Program, curve: Curve) -> list[int]:
    """A column for each straight stretch, with the dents filled in. Their sum is the principal."""
    return _columns(program, _joined(curve.hull))


def add_exactly(program: Program, curve: Curve, group: Hashable) -> list[int]:
    """With its dents: no stretch after one may fill before those ahead of it.

    Curves of one `group` are on the same side of each dent, which saves most of the branching.
    """
    has_gap = len(curve.levels) > 1 and not curve.levels[0] and curve.levels[1] > UNIT  # A least balance.
    stretches = curve.stretches[:1] + _joined(curve.stretches[1:]) if has_gap else _joined(curve.stretches)
    columns = _columns(program, stretches)
    widths = [width / MILLION for _, width in stretches]
    least_rise = _DENT * max((rate for rate, _ in curve.slices), default=0)
    gates = {n for n in range(1, len(stretches)) if stretches[n][0] > stretches[n - 1][0] + least_rise}
    for gate in sorted(gates | {1} if has_gap else gates):
        ahead = sum(widths[:gate])
        is_past = program.switch((group, round(curve.levels[0] / MILLION + ahead, 3)))
        program.at_most(0, {is_past: ahead} | dict.fromkeys(columns[:gate], -1))
        first = 0 if has_gap and gate == 1 else gate
        for column, width in zip(columns[first:], widths[first:], strict=True):
            program.at_most(0, {column: 1, is_past: -width})
    return columns


def _columns(program: Program, stretches: Stretches) -> list[int]:
    return [program.column(rate * MILLION, width / MILLION) for rate, width in stretches]


def _joined(stretches: Stretches) -> Stretches:
    """Neighbours whose rates differ only by rounded-off tax become one."""
    joined = stretches[:1]
    for rate, width in stretches[1:]:
        before, wide = joined[-1]
        is_first_crumb = len(joined) == 1 and wide <= UNIT and before >= 0
        if is_first_crumb or abs(rate - before) <= _SAME_RATE * abs(rate):
            joined[-1] = (before * wide + rate * width) / (wide + width), wide + width
        else:
            joined.append((rate, width))
    return joined
