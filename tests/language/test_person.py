import pytest

from triage.language.person import asks_for_a_person

REQUESTS = """
상담원
상담원과 상담하고 싶어요
직원 없나요?
상담원 연결해 주세요
상담사연결
사람 좀 바꿔줘
챗봇 말고 사람
봇이랑 얘기하기 싫어요. 사람 불러 주세요
어제도 문의했는데 답이 없네요 담당자 연결해 주세요
상담원 연결 안 되나요?
직원분이랑 통화할 수 있을까요
담당자가 전화 좀 주세요
상담원 연결해 주시지 않겠어요?
상담원 연결해주세요 주문 2건 환불이요
왜 상담원 연결 안 해 줘요
I want a human
I need help from a human
human please
Agent!
Can I speak to a real person?
I don't want a bot, get me a human
I don't understand so let me talk to someone
Why can't I talk to a human?
Is there anyone I can talk to?
"""
MENTIONS = """
I don't want to talk to a human
No need to transfer me to an agent
I'd rather not speak with a person
I don't need a human, just tell me the rate
I was talking to an agent yesterday
Do I have to talk to someone at the bank?
Can I transfer this to someone else?
I feel like I can't talk to anyone
담당자 바꿔도 되나요
상담원 연결 3
Are you a human?
Am I talking to a real person?
Is the limit per person?
I need a staff discount
The agent was rude
상담원 연결 요청 3건
결제 2건, 상담원 연결 오류 5건
상담원 연결하지 마세요
상담원 연결은 필요 없어요
상담원 연결 안 해도 돼요
상담원 연결 안 해 줘도 돼요
사람이랑 얘기하고 싶지 않아요
상담원 말고 네가 알려줘
상담원이랑 통화했는데 여기서 하래요
은행 직원한테 물어볼게요
다른 사람한테 물어볼게요
119 상담원과 통화 중이에요
직원 월급 3천만원을 두 달 맡기려고요
사람이에요?
상담 원해요
직원 할인 되나요?
"""


@pytest.mark.parametrize("message", REQUESTS.strip().splitlines())
def test_a_request_for_a_person_is_heard(message):
    assert asks_for_a_person(message)


@pytest.mark.parametrize("message", MENTIONS.strip().splitlines())
def test_denying_reporting_or_mentioning_is_no_request(message):
    assert not asks_for_a_person(message)
