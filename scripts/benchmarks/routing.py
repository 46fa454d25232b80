"""How well the built-in model routes: `scripts/bench routing [--clinc FILE] [--clinic FILE…] [--misses]`.

--clinc   CLINC150's JSON (Larson et al. 2019). A desk file is made from `train`, with default settings.
--clinic  one JSON object a line: {"message", "route"}, where "none" means the front desk.
Every message starts a session of its own at the real desk.
"""

import argparse
import asyncio
import json
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import tomli_w

from triage import Engine, Settings, load_desks

Labelled = Sequence[Sequence[str]]


def write_desk(path: Path, examples: Labelled) -> None:
    specialists: dict[str, dict[str, list[str] | str]] = {}
    for intent in dict.fromkeys(intent for _, intent in examples):
        specialists[intent] = {"reply": intent, "examples": [text for text, i in examples if i == intent]}
    path.write_text(tomli_w.dumps({"title": "CLINC150", "specialists": specialists}), encoding="utf-8")


async def score(engine: Engine, desk: str, name: str, messages: Labelled, show_misses: bool) -> None:
    right = 0
    for message, route in messages:
        agent = (await engine.chat(message, desk=desk)).agent
        is_right = agent == ("front_desk" if route in ("oos", "none") else route)
        right += is_right
        if show_misses and not is_right:
            print(f"  {route} went to {agent}: {message}")
    print(f"{name}: {right} of {len(messages)} ({right / max(len(messages), 1):.1%})")


async def main(arguments: argparse.Namespace, folder: Path) -> None:
    splits = json.loads(arguments.clinc.read_text(encoding="utf-8")) if arguments.clinc else {}
    if splits:
        write_desk(folder / "clinc.toml", splits.pop("train"))
    settings = Settings(model="builtin", desks=folder, database_url=f"sqlite:///{folder / 'triage.db'}")
    async with Engine(load_desks(settings).values(), settings) as engine:
        if splits:
            started = time.process_time()
            await engine.chat("hello", desk="clinc")
            print(f"CLINC150 first message, with fitting: {time.process_time() - started:.1f} s of CPU")
        for split, messages in splits.items():
            await score(engine, "clinc", f"CLINC150 {split}", messages, arguments.misses)
        for path in arguments.clinic:
            rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]
            messages = [(row["message"], row["route"]) for row in rows]
            await score(engine, "clinic", str(path), messages, arguments.misses)
            await score(
                engine, "clinic", "  emergencies", [m for m in messages if m[1] == "emergency"], False
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clinc", type=Path)
    parser.add_argument("--clinic", type=Path, nargs="+", default=[])
    parser.add_argument("--misses", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args(), Path(scratch)))
