"""The tools that a desk file can give a specialist."""

import asyncio
from typing import Any

from agents import RunContextWrapper, Tool

from triage.desks.file.library import Library
from triage.desks.file.tables import Tables
from triage.engine.context import Turn
from triage.engine.desk import tool
from triage.language.retrieval import Passage


def source_of(passage: Passage) -> str:
    return ", ".join(filter(None, (passage.source, passage.title, passage.date)))


def documents_tool(library: Library, agent: str) -> Tool:
    async def search_documents(query: str) -> str:
        """Search the documents and the FAQ by keywords. Answer only from what fits, and name its source."""
        hits = await asyncio.to_thread(library.search, [agent], query, 5)
        found = [hit.passage for hit in hits]
        if titled := library.titled(query, agent):
            found = list(dict.fromkeys([titled[1], *found]))
        if not found:
            titles = "; ".join(passage.title for passage in library.shelves[agent][:40])
            return f"Nothing fits. Try the words of a heading, or say that you don't know. Headings: {titles}"
        return "\n\n".join(f"Source: {source_of(passage)}\n{passage.text}" for passage in found)

    return tool(search_documents)


def tables_tool(tables: Tables) -> Tool:
    async def query_tables(sql: str) -> str:
        return await asyncio.to_thread(tables.query, sql)

    querying = tool(query_tables)
    querying.description = f"Run one SQLite SELECT, and let it do all arithmetic. Tables:\n{tables.schema}"
    return querying


def remember(context: RunContextWrapper[Turn[Any]], key: str, value: str) -> str:
    """Keep one of the remembered values for later sessions, only if the user asks. Commas separate a list."""
    memory = context.context.memory
    is_list = isinstance(memory.values.get(key), list)
    memory.remember({key: [item.strip() for item in value.split(",")] if is_list else value})
    return f"{key} = {value}"
