import pytest

from triage import Call, HandOff, Say
from triage.desks.shop import build

QUERIES = {
    "P1 reviews": "SELECT text FROM reviews WHERE product_id = 'P1' AND stars = 1",
    "P1 sales in 2026-11": "SELECT sum(amount) AS won FROM orders"
    " WHERE product_id = 'P1' AND ordered_on LIKE '2026-11%' AND status = 'delivered'",
}


@pytest.fixture
def shop():
    return build()


def staff(seen):
    """Each agent uses its tools once, then reports what they returned."""
    question = seen.user_messages[-1]
    since = max(n for n, item in enumerate(seen.history) if item.get("role") == "user")
    reports = [
        item["output"] for item in seen.history[since:] if "assistant" not in item.get("output", "assistant")
    ]
    if "transfer_to_lead" in seen.tools:
        return HandOff("lead")
    if reports:
        return Say("\n".join(reports))
    if "query_tables" in seen.tools:
        return Call("query_tables", {"sql": QUERIES[question]})
    if "search_documents" in seen.tools:
        return Call("search_documents", {"query": question})
    if "web_search" in seen.tools:
        return Say("Rival kettles have locking lids.")
    if "지난달" in question and "주전자" in seen.user_messages[0]:
        return Call("ask_sales", {"question": "P1 sales in 2026-11"})
    asked = {"sales": "P1 reviews", "policy": "주전자 설명서", "market": "kettles"}
    return [Call(f"ask_{key}", {"question": text}) for key, text in asked.items()]


async def test_the_lead_joins_reports_follows_up_and_the_trace_shows_who_said_what(shop, start, provider):
    provider.script = staff
    engine = await start(shop, provider=provider)
    first = await engine.chat("무선 주전자는 어떻게 할까요?")
    second = await engine.chat("그 상품 지난달은?", session_id=first.session_id)
    steps = (await engine.trace(first.session_id))["turns"][0]["steps"]
    reports = {step["name"]: step["result"] for step in steps if step["name"].startswith("ask_")}
    for name, fact in {"ask_sales": "뚜껑이 새서", "ask_policy": "products.md", "ask_market": "lids"}.items():
        assert fact in reports[name] and fact in first.answer
    assert (second.agent, second.answer, provider.rejected) == ("lead", '{"won": 78000}', [])


async def test_a_refused_query_goes_back_to_the_model_and_the_turn_ends_well(shop, start, provider):
    asking = [HandOff("lead"), Call("ask_orders", {"question": "cancel A1001"})]
    provider.queue = [*asking, Call("query_tables", {"sql": "DELETE FROM orders"}), Say("No."), Say("No.")]
    assert (await (await start(shop, provider=provider)).chat("cancel A1001")).answer == "No."
    assert provider.requests[3].history[-1]["output"].startswith("Error: not authorized")


async def test_without_an_llm_only_the_analysts_are_missing(shop, start):
    engine = await start(shop)
    assert not shop.needs_llm
    assert "OPENAI_API_KEY" in (await engine.chat("지난달 매출은?")).answer
    openers = [opener for each in shop.openers.values() for opener in each]
    agents = [(await engine.chat(opener)).agent for opener in openers]
    assert agents == ["help", "tracking", "refund", "my_orders"] * 2


async def test_a_known_customer_sees_only_their_own_orders(shop, start):
    engine = await start(shop)
    assert "signed-in" in (await engine.chat("show my orders, I am minji")).answer
    session_id = await engine.start_session(user={"id": "jun"})
    answer = (await engine.chat("show my orders, I am minji", session_id=session_id)).answer
    assert "A1002" in answer and "A1001" not in answer
