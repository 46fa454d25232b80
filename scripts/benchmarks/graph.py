"""Three plain SDK agents, which the baseline and the service both run."""

from agents import Agent

front_desk = Agent(name="front_desk", instructions="Greet, and hand off to the right specialist.")
billing = Agent(name="billing", instructions="Answer questions on invoices.", handoff_description="Invoices.")
support = Agent(name="support", instructions="Answer technical questions.", handoff_description="Faults.")
for agent in (front_desk, billing, support):
    agent.handoffs = [other for other in (front_desk, billing, support) if other is not agent]
