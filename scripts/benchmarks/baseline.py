"""The service that a tutorial gives: the SDK behind FastAPI and a dict, with no durability and no traces."""

import secrets

from agents import RunConfig, Runner, set_default_openai_client, set_trace_processors
from fastapi import FastAPI
from openai import AsyncOpenAI
from pydantic import BaseModel

from scripts.benchmarks.graph import front_desk

set_trace_processors([])
set_default_openai_client(AsyncOpenAI(), use_for_tracing=False)
config = RunConfig(model="scripted", tracing_disabled=True)

app = FastAPI()
sessions = {}


class Message(BaseModel):
    message: str
    session_id: str | None = None


@app.post("/api/chat")
async def chat(body: Message):
    session_id = body.session_id or secrets.token_hex(16)
    agent, previous = sessions.get(session_id, (front_desk, None))
    result = await Runner.run(agent, body.message, previous_response_id=previous, run_config=config)
    sessions[session_id] = (result.last_agent, result.last_response_id)
    return {"answer": result.final_output, "session_id": session_id, "agent": result.last_agent.name}


@app.get("/healthz")
async def health():
    return {"status": "ok"}
