import json

import pytest

from triage import Call, Say
from triage.desks.parking.rate_check import objection
from triage.desks.parking.rehearsal import script
from triage.savings import load_catalog
from triage.testing.loopback import Refusal

RAMBLING = "음 저희 집 강아지가 그러는데 쌈짓돈을 어디 좀 묻어 두래요"
REQUEST = {"amount": 7_000_000, "months": 4}


@pytest.fixture
async def saver(visit, provider):
    return await visit(provider=provider)


def update(**changes):
    return Call("update_request", {"changes": changes})


def results(seen):
    return [item["output"] for item in seen.history if item.get("type") == "function_call_output"]


async def test_an_llm_taking_every_step_reaches_the_same_plans(visit, provider):
    provider.script = script
    by_routine = await (await visit()).consult("500만원 3개월")
    by_llm = await (await visit(provider=provider, shortcuts=False)).consult("500만원 3개월")
    assert by_llm[-1].data == by_routine[-1].data
    assert by_llm[-1].agent == "formatter"
    turn_two = provider.requests[by_llm[0].usage.model_requests].body
    assert turn_two["previous_response_id"] == by_llm[0].previous_response_id
    assert not provider.rejected


async def test_a_bare_request_buttons_suggestions_and_the_editor_need_no_llm(saver, provider):
    await saver.consult("500만원 3개월")
    await saver.say(saver.last.suggestions[0])
    assert (await saver.set(months=4, skip_questions=True)).data
    assert provider.requests == []


async def test_the_llm_sees_the_chains_results_and_writes_above_the_plan(saver, provider):
    calls = [update(**REQUEST), Call("answer_question", {"answer": "skip"})]
    provider.queue = [[Say("바로 계산할게요."), *calls], Say("넉 달이면 한 통장으로 충분해요.")]
    reply = await saver.say(RAMBLING)
    assert (reply.usage.model_requests, reply.ai_generated) == (2, True)
    assert [handoff["to"] for handoff in reply.handoffs] == [
        "question",
        "strategy",
        "comparator",
        "formatter",
    ]
    net = f"{reply.data['starred']['net']:,}원"
    assert net in results(provider.requests[1])[-1]
    assert reply.answer.startswith("바로 계산할게요.\n\n넉 달이면") and reply.answer.count("★") == 1
    assert "AI" in reply.view["tail"]


async def test_a_note_is_material_for_the_llm_and_is_not_pasted(saver, provider):
    provider.queue = [Call("look_up", {"topics": ["cma"]}), Say("CMA는 대부분 보호되지 않아요.")]
    reply = await saver.say(RAMBLING)
    assert "종금형" in results(provider.requests[1])[0] and "종금형" not in reply.answer


async def test_the_llms_own_question_makes_the_pending_one_wait(saver, provider):
    asked = (await saver.set(**REQUEST)).question
    provider.queue = [Say("예금자보호도 설명해 드릴까요?"), Say("한 사람당 금융회사마다 따로 보호돼요.")]
    aside = await saver.say(RAMBLING)
    assert aside.question is None and asked.text not in aside.answer
    reply = await saver.say("네")
    assert (reply.usage.model_requests, reply.state["answers"], reply.question) == (1, {}, asked)


async def test_a_strict_schemas_nulls_and_empty_lists_change_nothing(saver, provider):
    before = (await saver.set(**REQUEST, excluded_banks=["토스뱅크"], savings_banks=False)).state

    def fill_in_everything(seen):
        if results(seen)[-1:] and "900만원" in "".join(results(seen)):
            return Say("바꿨어요.")
        [schema] = [tool["parameters"] for tool in seen.body["tools"] if tool["name"] == "update_request"]
        fields = dict.fromkeys(schema["properties"]["changes"]["anyOf"][0]["required"])
        changes = fields | {"amount": 9_000_000, "excluded_banks": []}
        changes["answers"] = [{"fact": "salary", "answer": "no"}]
        return Call("update_request", {"changes": changes, "clear": None})

    provider.script = fill_in_everything
    after = (await saver.say(RAMBLING)).state
    assert {name for name in before if before[name] != after[name]} == {"amount", "answers", "progress"}


async def test_instructions_and_tools_never_change_and_list_their_ids(saver, provider):
    await saver.set(**REQUEST)
    await saver.say(RAMBLING)
    await saver.set(amount=50_000_000)
    await saver.say(RAMBLING)
    first, second = ([seen.body["instructions"], seen.body["tools"]] for seen in provider.requests)
    assert first == second
    assert all(each in json.dumps(first) for each in ('"autopay"', '"toss-account"', '"limit_exit"'))
    assert "catalog_revision" not in json.dumps(provider.requests[1].body)


async def test_an_llm_that_never_stops_calling_is_cut_short(saver, provider):
    provider.script = lambda seen: Call("look_up", {"topics": ["tax"]})
    reply = await saver.say(RAMBLING)
    assert reply.usage.model_requests <= 4 and "15.4%" in reply.answer


@pytest.mark.parametrize("changes", [{"current_rate": 9.9}, {"answers": [{"fact": "wages", "answer": "no"}]}])
async def test_what_the_llm_made_up_changes_nothing_and_it_is_told_why(saver, provider, changes):
    provider.queue = [update(**changes), Say("다시 알려 주세요.")]
    state = (await saver.say(RAMBLING)).state
    assert (state["current_rate"], state["answers"]) == (0.1, {})
    assert any(why in results(provider.requests[1])[0] for why in ("no rate of 9.9", "wages"))


async def test_an_llm_cannot_answer_a_question_that_the_saver_never_saw(saver, provider):
    asked = (await saver.set(amount=30_000_000, months=6)).question
    yes = Call("answer_question", {"answer": "yes"})
    provider.queue = [yes, yes, Say("다음이에요.")]
    assert (await saver.say(RAMBLING)).state["answers"] == {asked.id: "yes"}


async def test_when_the_llm_fails_midway_code_finishes_without_reading_the_message(saver, provider):
    provider.queue = [update(**REQUEST), Refusal(429, "insufficient_quota")]
    reply = await saver.say(f"{RAMBLING} 1억 2년 얘기는 잊으세요")
    assert (reply.degraded, reply.state["amount"], reply.state["months"]) == (True, 7_000_000, 4)
    assert reply.question.text in reply.answer


async def test_when_the_llm_fails_at_once_the_built_in_model_answers(visit, provider):
    provider.queue = [Refusal(429, "insufficient_quota")]
    reply = await (await visit(provider=provider, shortcuts=False)).say("3천만원 6개월")
    assert reply.degraded and reply.question


@pytest.mark.parametrize("streams", [False, True])
async def test_another_products_rate_never_reaches_the_saver(saver, provider, streams):
    wrong = Say("토스뱅크 통장은 연 1.8%예요. 둘 다 앱으로 가입해요.")
    provider.queue = [Call("look_up", {"names": ["토스뱅크 통장", "세이프박스"]}), wrong, wrong]
    events = []
    listener = (lambda *event: events.append(event)) if streams else None
    answer = (await saver.say(RAMBLING, listener=listener)).answer
    assert "1.8%" not in answer and "둘 다 앱으로 가입해요." in answer
    deltas = [data["text"] for event, data in events if event == "delta"]
    assert bool(deltas) == streams and "1.8%" not in "".join(deltas)


@pytest.mark.parametrize(
    ("earlier", "sentence", "is_true"),
    [
        ("", "토스뱅크 통장은 연 1%, 세이프박스는 연 1.8%예요.", True),
        ("", "토스뱅크 통장은 연 1.8%, 세이프박스는 연 1%예요.", False),
        ("", "토스뱅크 통장과 세이프박스는 각각 **1.8%**와 1%예요.", False),
        ("", "You get 1.8% at Safe Box and 1% at Toss Bank.", True),
        ("", "You get 1% at Safe Box and 1.8% at Toss Bank.", False),
        ("", "다올 쌈짓돈은 평균 연 3.55%로, 마통 5.2%보다 낮아요.", True),
        ("", "다올 쌈짓돈은 3.8%짜리 정기예금보다 0.25%p 낮고, 세금 15.4%를 떼요.", True),
        ("", "다올 쌈짓돈은 연 4%예요.", False),
        ("세이프박스를 추천해요. ", "금리는 연 7%예요.", False),
        ("세이프박스를 추천해요.\n\n", "광고의 7%는 소액에만 붙어요.", True),
    ],
)
def test_a_rate_must_be_that_of_the_product_beside_it(earlier, sentence, is_true):
    told = {"daol-ssamjitdon-3": [3.55]}
    assert (objection(sentence, earlier, load_catalog(), told) is None) == is_true
