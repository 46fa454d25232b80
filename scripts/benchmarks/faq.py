"""How well the built-in model answers from an FAQ: `scripts/bench faq FAQ [QUESTIONS…] [--misses]`.

FAQ        a table of questions and answers. Each of its questions is first asked word for word.
QUESTIONS  one JSON object a line: {"question", "original"}, where "original" is the FAQ's own question,
           or null if the FAQ has no answer.
Every question starts a session of its own at a desk with one specialist.
"""

import argparse
import asyncio
import json
import tempfile
from pathlib import Path

import tomli_w

from triage import Engine, Settings, load_desks
from triage.desks.file.knowledge import read_faq


async def score(engine, answers, path, show_misses):
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]
    answerable = given = suggested = wrong = 0
    for row in rows:
        reply = await engine.chat(row["question"], desk="faq")
        original = " ".join((row["original"] or "").split())
        answerable += original in answers
        if original in answers and answers[original] in reply.answer:
            given += 1
            continue
        is_wrong = reply.answer.startswith("Q. ")
        wrong += is_wrong
        suggested += original in reply.suggestions
        if show_misses and (is_wrong or (original and original not in reply.suggestions)):
            print(f"  {row['question']} → {reply.answer.splitlines()[0]} {reply.suggestions}")
    print(
        f"{path.name}: of {answerable} that have an answer, {given} got it and {suggested} had it suggested"
        f" ({(given + suggested) / max(answerable, 1):.1%});"
        f" of all {len(rows)}, {wrong} got a wrong one outright ({wrong / max(len(rows), 1):.1%})"
    )


async def main(arguments, folder):
    desk = {"title": "FAQ", "specialists": {"help": {"faq": str(arguments.faq.resolve())}}}
    (folder / "faq.toml").write_text(tomli_w.dumps(desk), encoding="utf-8")
    settings = Settings(model="builtin", desks=folder, database_url=f"sqlite:///{folder / 'triage.db'}")
    entries = read_faq(arguments.faq)
    async with Engine(load_desks(settings).values(), settings) as engine:
        found = [entry.text in (await engine.chat(entry.title, desk="faq")).answer for entry in entries]
        print(f"Word for word: {sum(found)} of {len(entries)} found their own answer")
        for path in arguments.questions:
            await score(engine, {entry.title: entry.text for entry in entries}, path, arguments.misses)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("faq", type=Path)
    parser.add_argument("questions", type=Path, nargs="*")
    parser.add_argument("--misses", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args(), Path(scratch)))
