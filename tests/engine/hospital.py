"""A script in plain SDK terms, which knows nothing of the service."""

from agents import Agent, set_tracing_disabled

set_tracing_disabled(True)

internal = Agent(name="내과", handoff_description="Coughs and fevers.", instructions="내과 안내를 하세요.")
surgery = Agent(name="외과", handoff_description="Cuts and bones.", instructions="외과 안내를 하세요.")
front_agent = Agent(name="안내", instructions="알맞은 과로 넘기세요.", handoffs=[internal, surgery])
