import pytest

from triage import Settings
from triage.desks.parking.desk import build


class Saver:
    """One conversation with the parking desk."""

    def __init__(self, engine, memory_id=None):
        self.engine, self.session_id, self.memory_id = engine, None, memory_id

    async def say(self, text):
        reply = await self.engine.chat(text, session_id=self.session_id, memory_id=self.memory_id)
        self.session_id, self.memory_id = reply.session_id, reply.memory_id
        return reply

    async def consult(self, opening="3천만원 12개월", answer="네"):
        replies = [await self.say(opening)]
        while replies[-1].question:
            replies.append(await self.say(answer))
        return replies

    async def turns(self):
        return (await self.engine.trace(self.session_id))["turns"]

    def comes_back(self):
        return Saver(self.engine, self.memory_id)


@pytest.fixture
def visit(start):
    async def visit(catalog=None, **settings):
        return Saver(await start(build(Settings(catalog=catalog)), **settings))

    return visit


@pytest.fixture
async def saver(visit):
    return await visit()


@pytest.fixture
async def advised(saver):
    """A saver who has been shown plans for 30,000,000 won over 12 months."""
    saver.plans = (await saver.consult())[-1].data
    return saver
