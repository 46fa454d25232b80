"""Strategy builds the three plans: one account, a split, and one that switches over time."""

from triage import savings
from triage.desks.parking.visit import HOW_TOOLS_WORK, Visit, routine, speaking_tool
from triage.engine.desk import Call, Specialist


@speaking_tool
async def build_plans(visit: Visit) -> str:
    """Find the best plan of each kind. Conditions that the saver hasn't confirmed count as not met."""
    visit.plans = await visit.solve(savings.build_plans, visit.interviewed or visit.saver())
    visit.state.progress.question = None
    visit.done.add("next_question")
    return ""


def plans(visit: Visit) -> Call | None:
    return Call("build_plans") if visit.interviewed else None


AGENT = Specialist(
    key="strategy",
    name={"ko": "플랜 설계 담당", "en": "Planning"},
    description="Builds the three plans once the questions are over.",
    instructions="You build the plans with build_plans and pass them to comparator. Design none yourself."
    + HOW_TOOLS_WORK,
    tools=[build_plans],
    routine=routine,
)
