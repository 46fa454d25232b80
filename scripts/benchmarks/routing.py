"""How well the built-in model routes: `scripts/bench routing [OPTION…] [--misses]`.

--clinc    A file of CLINC150's JSON (Larson et al. 2019). Two desk files are made from `train`:
           one from all its examples, and one from five of each intent.
--clinic   Files of one JSON object a line: {"message", "agent"}, and "before" for any earlier messages.
--library  The same, for the first desk in docs/desks.md.
Every message starts a session of its own at the real desk.
"""

import argparse
import asyncio
import json
import os
import random
import re
import tempfile
import time
from pathlib import Path

import tomli_w

from triage import Engine, Settings, load_desks

GUIDE = Path(__file__).parents[2] / "docs/desks.md"


def write_desk(path, examples, most):
    by_intent = {}
    for text, intent in examples:
        by_intent.setdefault(intent, []).append(text)
    chance = random.Random(0)
    specialists = {
        intent: {"reply": intent, "examples": chance.sample(texts, min(most, len(texts)))}
        for intent, texts in by_intent.items()
    }
    path.write_text(tomli_w.dumps({"title": "CLINC150", "specialists": specialists}), encoding="utf-8")


def read_cases(path):
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]
    return [([*row.get("before", []), row["message"]], row.get("agent") or row["route"]) for row in rows]


async def score(engine, desk, name, cases, show_misses):
    right = wrong = 0
    for messages, route in cases:
        session_id = None
        for message in messages:
            reply = await engine.chat(message, desk=desk, session_id=session_id)
            session_id = reply.session_id
        if reply.agent == ("front_desk" if route in ("oos", "none") else route):
            right += 1
            continue
        wrong += reply.agent != "front_desk"
        if show_misses:
            print(f"  {route} went to {reply.agent}: {messages}")
    total = max(len(cases), 1)
    print(f"{name}: {right} of {len(cases)} right ({right / total:.1%}), {wrong} to a wrong specialist")


async def time_first_message(settings, name):
    async with Engine(load_desks(settings).values(), settings) as engine:
        started = time.process_time()
        await engine.chat("hello", desk="clinc")
        print(f"CLINC150 first message, {name}: {time.process_time() - started:.2f} s of CPU")


async def main(arguments, folder):
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    settings = Settings(model="builtin", desks=folder, database_url=f"sqlite:///{folder / 'triage.db'}")
    library = re.search(r"(?s)```toml\n(.*?)```", GUIDE.read_text(encoding="utf-8"))[1]
    (folder / "library.toml").write_text(library, encoding="utf-8")
    splits = json.loads(arguments.clinc.read_text(encoding="utf-8")) if arguments.clinc else {}
    if splits:
        write_desk(folder / "clinc-five.toml", splits["train"], 5)
        write_desk(folder / "clinc.toml", splits.pop("train"), 100)
        await time_first_message(settings, "with fitting")
        await time_first_message(settings, "after a restart")

    async with Engine(load_desks(settings).values(), settings) as engine:
        for desk in ("clinc", "clinc-five"):
            for split, rows in splits.items():
                cases = [([message], intent) for message, intent in rows]
                await score(engine, desk, f"{desk} {split}", cases, arguments.misses)
        for path in arguments.library:
            await score(engine, "library", path.name, read_cases(path), arguments.misses)
        for path in arguments.clinic:
            cases = read_cases(path)
            await score(engine, "clinic", path.name, cases, arguments.misses)
            await score(engine, "clinic", "  emergencies", [c for c in cases if c[1] == "emergency"], False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clinc", type=Path)
    parser.add_argument("--clinic", type=Path, nargs="+", default=[])
    parser.add_argument("--library", type=Path, nargs="+", default=[])
    parser.add_argument("--misses", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args(), Path(scratch)))
