"""A linear program, solved by HiGHS."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from triage.savings.search.options import Floats

_LEAST_SECONDS = 1.0  # Even past the time limit there must be one plan.
# On programs this small, each of these takes longer than the branching that it would save.
_SMALL_MIP: dict[str, bool | float] = {
    "mip_rel_gap": 2e-4,
    "mip_pscost_minreliable": 0,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_allow_restart": False,
    "mip_detect_symmetry": False,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
}


class Program:
    """Columns run from zero to a bound. After `maximise`, `value` and the rows' `prices` are known."""

    def __init__(self) -> None:
        self._gains: list[float] = []
        self._most: list[float] = []
        self._switches: dict[Hashable, int] = {}
        self._limits: list[float] = []
        self._starts = [0]
        self._columns: list[int] = []
        self._factors: list[float] = []
        self._solution: list[float] = []
        self.value = 0.0
        self.prices: Floats = np.empty(0)

    def column(self, gain: float, most: float) -> int:
        self._gains.append(gain)
        self._most.append(most)
        return len(self._gains) - 1

    def switch(self, name: Hashable) -> int:
        """A column that is zero or one. The same name gives the same column."""
        if name not in self._switches:
            self._switches[name] = self.column(0, 1)
        return self._switches[name]

    def at_most(self, limit: float, terms: Mapping[int, float]) -> None:
        self._limits.append(limit)
        self._columns.extend(terms)
        self._factors.extend(terms.values())
        self._starts.append(len(self._columns))

    def total(self, columns: Sequence[int]) -> float:
        return sum(self._solution[column] for column in columns)

    def maximise(self, seconds: float, to_beat: float) -> bool:
        """Whether a solution was found. With switches, those under `to_beat` may be passed over."""
        import highspy

        self.column(0, 0)  # HiGHS doesn't judge a program without columns.
        model = highspy.HighsLp()  # It minimises, so gains go in as negative costs.
        model.num_col_, model.num_row_ = len(self._gains), len(self._limits)
        model.col_cost_, model.col_upper_ = -np.array(self._gains), np.array(self._most)
        model.col_lower_ = np.zeros(len(self._gains))
        model.row_lower_, model.row_upper_ = np.full(len(self._limits), -np.inf), np.array(self._limits)
        matrix = model.a_matrix_
        matrix.format_ = highspy.MatrixFormat.kRowwise
        matrix.start_, matrix.index_, matrix.value_ = self._starts, self._columns, self._factors
        solver = highspy.Highs()  # type: ignore[no-untyped-call]
        solver.setOptionValue("output_flag", False)
        solver.setOptionValue("threads", 1)
        solver.setOptionValue("time_limit", max(seconds, _LEAST_SECONDS))
        if self._switches:
            kinds = [highspy.HighsVarType.kContinuous] * len(self._gains)
            for column in self._switches.values():
                kinds[column] = highspy.HighsVarType.kInteger
            model.integrality_ = kinds
            solver.setOptionValue("objective_bound", -to_beat)
            for name, value in _SMALL_MIP.items():
                solver.setOptionValue(name, value)
        else:
            solver.setOptionValue("presolve", "off")  # It takes longer than so small a program.
        solver.passModel(model)
        solver.run()
        solution, info = solver.getSolution(), solver.getInfo()
        self._solution, self.prices = solution.col_value, -np.array(solution.row_dual)
        self.value = -info.objective_function_value
        return bool(info.primal_solution_status == highspy.kSolutionStatusFeasible)
