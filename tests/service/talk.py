"""Speaking to the service, in process or over a socket."""

import json


def post(http, message, session=None, route="/api/chat", **fields):
    return http.post(route, json={"message": message, "session_id": session, **fields})


async def say(http, message, session=None, **fields):
    response = await post(http, message, session, **fields)
    assert response.status_code == 200, response.text
    return response.json()


async def stream(http, message, session=None, **fields):
    response = await post(http, message, session, "/api/chat/stream", **fields)
    assert response.headers["content-type"].startswith("text/event-stream"), response.text
    blocks = [block.split("\n") for block in response.text.strip().split("\n\n")]
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in blocks]


def refusal(response):
    """The status and code of a well-formed problem."""
    assert response.headers["content-type"] == "application/problem+json", response.text
    body = response.json()
    assert body.keys() == {"type", "title", "status", "code", "detail"}
    assert body["status"] == response.status_code
    return body["status"], body["code"]
