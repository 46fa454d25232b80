"""A linear program, solved by HiGHS."""

from collections.abc import Mapping, Sequence

import numpy as np

from triage.savings.search.options import Floats

_LEAST_SECONDS = 1.0  # Even past the time limit there must be one plan.


class Program:
    """Columns run from zero to a bound. After `maximise`, `value` and the rows' `prices` are known."""

    def __init__(self) -> None:
        self._gains: list[float] = []
        self._most: list[float] = []
        self._whole: list[bool] = []
        self._limits: list[float] = []
        self._starts = [0]
        self._columns: list[int] = []
        self._factors: list[float] = []
        self._solution: list[float] = []
        self.value = 0.0
        self.prices: Floats = np.empty(0)

    def column(self, gain: float, most: float, *, whole: bool = False) -> int:
        self._gains.append(gain)
        self._most.append(most)
        self._whole.append(whole)
        return len(self._gains) - 1

    def at_most(self, limit: float, terms: Mapping[int, float]) -> None:
        self._limits.append(limit)
        self._columns.extend(terms)
        self._factors.extend(terms.values())
        self._starts.append(len(self._columns))

    def total(self, columns: Sequence[int]) -> float:
        return sum(self._solution[column] for column in columns)

    def maximise(self, seconds: float) -> bool:
        """Whether a solution was found."""
        import highspy

        self.column(0, 0)  # HiGHS doesn't judge a program without columns.
        model = highspy.HighsLp()
        model.sense_ = highspy.ObjSense.kMaximize
        model.num_col_, model.num_row_ = len(self._gains), len(self._limits)
        model.col_cost_, model.col_upper_ = np.array(self._gains), np.array(self._most)
        model.col_lower_ = np.zeros(len(self._gains))
        model.row_lower_, model.row_upper_ = np.full(len(self._limits), -np.inf), np.array(self._limits)
        matrix = model.a_matrix_
        matrix.format_ = highspy.MatrixFormat.kRowwise
        matrix.start_, matrix.index_, matrix.value_ = self._starts, self._columns, self._factors
        solver = highspy.Highs()
        solver.setOptionValue("output_flag", False)
        solver.setOptionValue("threads", 1)
        solver.setOptionValue("time_limit", max(seconds, _LEAST_SECONDS))
        if any(self._whole):
            kinds = highspy.HighsVarType
            model.integrality_ = [kinds.kInteger if whole else kinds.kContinuous for whole in self._whole]
        else:
            solver.setOptionValue("presolve", "off")  # It takes longer than so small a program.
        solver.passModel(model)
        solver.run()
        solution, info = solver.getSolution(), solver.getInfo()
        self._solution, self.prices = solution.col_value, np.array(solution.row_dual)
        self.value = info.objective_function_value
        return bool(info.primal_solution_status == highspy.kSolutionStatusFeasible)
