async def talk(engine, *messages, **fields):
    """The replies to the messages, sent in one session."""
    replies = []
    for message in messages:
        replies.append(await engine.chat(message, **fields))
        fields["session_id"] = replies[-1].session_id
    return replies


async def last_turn(engine, reply):
    return (await engine.trace(reply.session_id))["turns"][-1]
