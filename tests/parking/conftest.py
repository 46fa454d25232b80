from datetime import date

import pytest

from triage import Settings
from triage.desks.parking.desk import build


class Saver:
    """One conversation with the parking desk."""

    def __init__(self, engine, memory_id=None, session_id=None):
        self.engine, self.session_id, self.memory_id = engine, session_id, memory_id

    async def say(self, text, **fields):
        reply = await self.engine.chat(text, session_id=self.session_id, memory_id=self.memory_id, **fields)
        self.session_id, self.memory_id, self.last = reply.session_id, reply.memory_id, reply
        return reply

    async def set(self, **values):
        return await self.say("…", set=values)

    async def plan(self, **values):
        """Plans at once, with no interview."""
        return await self.set(skip_questions=True, **{"amount": 30_000_000} | values)

    async def consult(self, opening="3천만원 12개월", answer="네"):
        replies = [await self.say(opening)]
        while replies[-1].question:
            replies.append(await self.say(answer))
        return replies

    async def turns(self):
        return (await self.engine.trace(self.session_id))["turns"]

    def comes_back(self):
        return Saver(self.engine, self.memory_id)


@pytest.fixture(scope="session")
def desk():
    return build(Settings())


@pytest.fixture
def visit(start, desk):
    async def visit(catalog=None, **settings):
        return Saver(await start(build(Settings(catalog=catalog)) if catalog else desk, **settings))

    return visit


@pytest.fixture
def later(visit):
    """The same conversation on another day."""

    async def later(saver, day):
        return Saver((await visit(today=date.fromisoformat(day))).engine, session_id=saver.session_id)

    return later


@pytest.fixture
async def saver(visit):
    return await visit()


@pytest.fixture
async def advised(saver):
    """A saver who has been shown plans for 30,000,000 won over 12 months."""
    answers = {"limit_lift": "yes", "marketing_consent": "yes", "first_customer:HB저축은행": "yes"}
    saver.plans = (await saver.plan(months=12, answers=answers)).data
    return saver


@pytest.fixture
def reads(monkeypatch):
    """`reads(Reading(…))` fixes what the reader makes of every message, to test the desk by itself."""

    def reads(reading):
        monkeypatch.setattr("triage.desks.parking.listening.read", lambda *_: reading)

    return reads
