"""Telling whether a message asks to talk to a person.

A request names a person and a way of reaching them, or is nothing but the name. The words around it can
take it back: a denial ("I don't want…"), a report of the past, a count of tickets, or someone else's staff.
"""

import re

from triage.language.text import normalize

_KO_STAFF = (
    r"상[담딤] ?[원사언웡](?!해|합|하[는시])|직원|담당자|실무자|책임자|관리자|운영자|매니저|윗사람|간호사"
)
_KO_ANYONE = r"(?:(?<![가-힣])|(?<=진짜)|(?<=실제)|(?<=말고)|(?<=제발)|(?<=그냥))(?:사람|인간)"
_KO_DESK = r"고객 ?센터|콜 ?센터|cs ?팀"
_EN_STAFF = (
    r"human(?: being)?s?|agents?|operator|representative|rep|staff(?: member)?|member of staff|employee"
    r"|manager|supervisor|advis[eo]r|receptionist|nurse|(?:real|live|actual) (?:person|people)"
    r"|customer (?:service|support|care)"
)
_EN_ANYONE = r"person|some(?:one|body)(?! else)|anyone|support"
_WHICH = r"(?:(?:an?|the|your|some|one of your|real|live|actual|human|support|service|\w+-speaking) )*"

_KO_PERSON = rf"(?:{_KO_STAFF}|{_KO_ANYONE}|human|agent|person) ?(?:분|님)?"
_KO_FILLER = r"(?: ?(?:좀|직접|바로|빨리|지금|당장|제발|다시|얼른|잠깐|한 ?번|한 ?명만?|[있계][으시]면))* ?"
_KO_WISH = (
    r"[가-힣 ]{0,8}?(?:싶|[할볼을]래|할란다|[할볼]게|하겠|원[해합]|희망|부탁|요청|신청|가능|수 ?있|수 ?없"
    r"|필요|해 ?[주줘]|[돼되][요나죠]|될까|좋겠|려면|하자|합시다|please)"
)
_KO_BRING = (
    r"연[결걸]|바[꿔꺼까](?![도야])|바꾸(?:[라세시어]|십)|불러|부르라|호출|데려|넘겨|이관|전환|붙여 ?[주줘]"
    r"|이어 ?[주줘]|대기 ?걸"
)
_KO_TALK = r"통화|[얘애]기|이야기|대화|상담|채팅|면담|소통|문의|전화|말(?=[하할씀 ])|물어|여쭤|확인 ?받|도움"

_REQUESTS = (
    # 상담원 연결해 주세요, 사람 좀 바꿔줘, 고객센터로 넘겨 주세요
    rf"(?:{_KO_PERSON}|{_KO_DESK})(?:[을를과와랑]|이랑|하고|한테|에게|께|으?로| ?상담(?:으로)?| ?전화)?"
    rf"{_KO_FILLER}(?:{_KO_BRING})",
    # 직원과 통화하고 싶어요, 사람한테 물어볼래
    rf"{_KO_PERSON}(?:[과와랑]|이랑|하고|한테|에게|께)?{_KO_FILLER}(?:{_KO_TALK})(?:{_KO_WISH}|\W*$)",
    # 사람 나와, 직원 없나요?, 상담원이 필요해요, 사람으로 부탁해요
    rf"{_KO_PERSON}(?:[은는이가을를]|으?로)?{_KO_FILLER}(?:나와(?:라|요|봐| ?주세요)?\W*$|나오라|ㄱㄱ"
    r"|계[세신시]|없(?:나요?|냐|니|습니까|소|어요?\?)|있(?:나요?|습니까|어요?\?)|부탁"
    r"|(?:필요|요청|원)(?:해|합니|드|\W*$))",
    # 직원이 답해줬으면 해요, 담당자가 전화 좀 주세요
    rf"{_KO_PERSON}[이가]{_KO_FILLER}(?:답변?|대답|응대|상담|전화|연락|콜백|받아|봐)[을를]?{_KO_FILLER}"
    r"해? ?(?:주[세시십실]|줘|줬으면|줄 ?수)",
    rf"(?:봇|ai|기계|너|자동 ?응답)[은는]? ?(?:말고|빼고|됐고|그만|필요 ?없고),? ?"
    rf"(?:진짜 |실제 |너네 )?{_KO_PERSON}(?:\W*$|이?요|이?랑|하고|한테)",
    r"유인 ?상담",
    rf"\b(?:no|not an?) (?:ro|chat)?bots?(?: please)?, {_WHICH}(?:{_EN_STAFF}|person)\b",
    rf"(?<!can't )\b(?:talk|speak|chat|discuss \w+|call|connect|transfer|switch|escalate|through|over)"
    rf"(?:ed|red)?(?: me| us| this| it| directly)* (?:to|with) {_WHICH}(?:{_EN_STAFF}|{_EN_ANYONE})\b",
    rf"\b(?:want|need|(?:woul)?d like|prefer|get|give|bring|fetch|reach|contact|help from"
    rf"|(?:can|may|could) i have)(?: me| us)? {_WHICH}"
    rf"(?:{_EN_STAFF}|(?<=a )person)"
    r"(?=\W*$|,| (?:please|pls|now|right|to|who|here|on|instead|not|asap|help))",
    rf"\b(?:is|are) there (?:any )?{_WHICH}(?:{_EN_STAFF}|{_EN_ANYONE})"
    r"(?=\W*$| (?:here|there|available|around|online|(?:that |who )?i (?:can|could) (?:talk|speak|chat)))",
    rf"\b(?:can|could|have) {_WHICH}(?:{_EN_STAFF}|{_EN_ANYONE})(?: from your \w+)?"
    r" (?:call|phone|contact) me",
    rf"\b(?:can|could) {_WHICH}(?:{_EN_STAFF}|person) (?:help|take over|answer|look)",
)
# These run over one clause at a time.
# Slow to compile, and needed only once a message names a person.
_REQUEST = "|".join(_REQUESTS)
_ONLY_THE_NAME = (
    rf"\W*(?:(?:please|just|진짜|실제|그냥|제발) )*{_WHICH}(?:{_KO_PERSON}|{_EN_STAFF}|person)"
    r"(?:\W*(?:이?요|좀|제발|주세요|please|pls|plz|now|help|support))*[\Wㅠㅜ]*"
)
_ANY_NAME = re.compile(f"{_KO_STAFF}|사람|인간|유인|{_KO_DESK}|{_EN_STAFF}|{_EN_ANYONE}")
_CLAUSE_END = re.compile(r"(?<=[.?!\n;])|\bbut\b|(?<=[는은]데 )|(?<=지만 )")

_TAKEN_BACK_BEFORE = (
    # I don't want to…, no need to…; but "why can't I talk to a human" asks for one.
    r"(?:(?<!why )\b(?:do|does|did|would|wo)(?: not|n'?t)|\b(?:never|without|no need|rather not|not \w+ing)"
    r"|\bstop|\binstead of|\bno longer)(?: (?!so\b|just\b|and\b|i\b)[\w']+){0,6} $"
    # I already…, my bank told me to…, should I…, I'll…
    r"|\b(?:already|was|were|after|told me to|said to|should i|(?:do|will) i (?:have|need) to|i'll|i will)"
    r"(?: \w+)? $"
    # Someone else's staff, or people in general: 은행 직원, 119 상담원, 다른 사람, 아는 사람
    r"|(?:은행|창구|지점|회사|가게|매장|카드사|보험사|택배|우리|저희|119|[0-9]명의?) ?$"
)
_DESCRIBED_PEOPLE = (
    r"(?:[하되받없아쓰사타주가오보]는|(?<!살아)(?<!살아 )있는|[같많좋젊]은|[한된픈던른그딴할될줄갈올]) $"
)
# Nothing that follows "…해 주세요" takes it back.
_OUTRIGHT = r" ?(?:좀 )?(?:해|시켜)? ?(?:주세요|주십|주실|주시지 ?않겠|줘(?![서도])|부탁)"
_TAKEN_BACK_AFTER = (
    # 연결하지 마세요, 연결은 필요 없어요, 얘기하고 싶지 않아요; but 왜 연결 안 해 줘요 asks for one.
    r"[가-힣]* ?(?:[가-힣]+ )??(?:[가-힣]*[지진][는도]? ?(?:마|말|않)|필요[는가도]? ?없|말고|싫|취소"
    r"|됐|괜찮|없이|안 ?(?:해|하|할|바꿔|불러)(?! ?(?:주면|줘(?!도)))|원[치하]지? ?않)"
    # 연결했는데, 바꿔 줬어요, 연결 오류, 연결 가능 시간
    r"|[가-힣]* ?(?:[가-힣]*(?:했|줬|졌|었|더니|라던|라고 [하해했])(?!으면)"
    r"|오류|실패|지연|불만|문의|기능|버튼|시간|비용)"
    r"|.{0,12}\d+ ?건| \d+ ?(?:분|시간)째? 기다|\W*(?:requests?|tickets?|errors?)\b|\W*x?\d+ ?(?:,|$)"
    r"| (?:at|from|in) (?:the|my|a) (?:bank|branch|store)| (?:yesterday|earlier|last \w+)"
)


def asks_for_a_person(message: str) -> bool:
    text = normalize(message)
    if not _ANY_NAME.search(text):
        return False
    return bool(re.fullmatch(_ONLY_THE_NAME, text)) or any(map(_has_a_request, _CLAUSE_END.split(text)))


def _has_a_request(clause: str) -> bool:
    for request in re.finditer(_REQUEST, clause):
        before = clause[max(0, request.start() - 60) : request.start()]
        if re.search(_TAKEN_BACK_BEFORE, before):
            continue
        after = clause[request.end() :]
        if re.match(_TAKEN_BACK_AFTER, after) and not re.match(_OUTRIGHT, after):
            continue
        if request[0].startswith(("사람", "인간")) and re.search(_DESCRIBED_PEOPLE, before):
            continue
        return True
    return False
