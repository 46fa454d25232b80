"""Telling what a message denies from what it complains of."""

import re
from collections.abc import Sequence, Set
from functools import cache

# "No fever", "my knee is fine now", "열은 없고", "무릎은 다 나았고". A verb that fails ("can't breathe",
# "안 멈춰요") is a complaint, and none of these forms takes it.
_WORD = r"(?!(?:but|and|just|only|though|so|now|i|me|my|he|she|it|is|that)\b)[a-z]+"
_ENGLISH_DENIALS = (
    r"(?:(?<!oh )no|without|(?:do|does|did)(?: not|n'?t) have"
    r"|not (?:having|about)|ha(?:ve|s)(?: not|n'?t) had)"
    rf" (?:any |an? )?(?P<en>{_WORD}(?:(?<!fever)(?<!pain) {_WORD}| (?:or|in) (?:my )?{_WORD}){{0,3}})",
    r"not (?:suicidal|bleeding|dizzy|choking|coughing|vomiting|short of breath|an emergency)|false alarm",
    r"did(?: not|n'?t) (?:(?:hit|hurt|break) [a-z]+ [a-z]+|faint|pass out)",
    rf"(?:{_WORD} ){{1,2}}(?:(?:does|do)(?: not|n'?t) hurt|no longer hurts?|stopped hurting"
    r"|(?:is|are|feels?|has|have) (?:all |now |totally )?(?:fine|ok(?:ay)?|better(?! off)|healed))\b",
    r"(?:[a-z]+ )?[a-z]*(?:pain|ache|fever|cough) (?:is gone|has gone|went away)",
)
_KOREAN_DENIALS = (
    r"(?:[은는도이가] ?)?(?:전혀 |별로 |딱히 |이제 |통 |영 |하나도 )?"
    r"(?<!수 )(?<!수가 )(?<!수)(?P<없>없)(?!이|을|어지|어져)",
    r"안 ?(?:아[프파픈픕]|부딪[혔쳤]|다[쳤치]|부었)",
    r"아프[지진][는도]? ?않|(?:차|나|어지럽|다치)(?:진|지[는도]) ?않",
    r"(?:다 )?(?<!안 )(?<!안)나았|말고|(?<!장난이 )(?<!정상이 )(?<=[건게은는이가] )아(?:니(?=[고라에])|닌)",
    r"[은는도] ?(?:이제 |다 |많이 )?(?:안 ?(?:나(?=[고요는])|납|[하해차])"
    r"|괜찮(?!을|나|아요\?|지[가는 ]?않)|멀쩡|멈췄)",
)
_DENIAL = (
    rf"\b(?:{'|'.join(_ENGLISH_DENIALS)})"
    # The subject reaches back to the end of the clause before.
    r"|(?P<ko>(?:(?![고데만서며요]|[어아다해파함음픔져워임] )[가-힣 ]){1,16}?)"
    rf"(?:{'|'.join(_KOREAN_DENIALS)})(?P<ending>[어아고구는은데지만습니다라에요]*)"
)
# Things whose absence is the trouble. A desk's examples and patterns add their own.
_NEEDED = (
    r"\b(?:idea|one|longer|matter|way|signal|internet|power|sound|response|access|energy|appetite|water"
    r"|relief|warning|improvement|help|choice|hope|meaning|future)\b"
    r"|(?:소리|신호|반응|답|소식|연락|힘|기운|핏기|[입밥]맛|재고|자리|권한)$"
    r"|(?:기미|차도|효과|소용|방법|틀림|밖에)$"
)
# Worded like good news ("피는 멈췄어요", "기침도 안 해요"), but the opposite.
_FAILING = r"(?:숨|호흡|심장|맥박?)[은는도] ?멈|(?:호흡|대답|반응|말|정신|[꼼꿈][짝쩍])[은는도] ?안"


def things_lacked(text: str) -> set[str]:
    return {_lacked(denial) for denial in re.finditer(_DENIAL, text)}


def without_denials(text: str, needed: Set[str], patterns: Sequence[re.Pattern[str]]) -> str:
    """A lack is kept when it is of something `needed`, or when a pattern spells it out ("no pulse")."""

    @cache
    def is_spelled_out(denial: str) -> bool:
        named = (found[0] for pattern in patterns for found in pattern.finditer(denial))
        return any(re.search(r"없|\b(?:no|without|have)\b", words) for words in named)

    def kept(denial: re.Match[str]) -> str:
        lacked, said = _lacked(denial), denial[0]
        is_missed = lacked and (lacked in needed or re.search(_NEEDED, lacked) or is_spelled_out(said))
        return said if is_missed or re.search(_FAILING, said) else ","

    return re.sub(_DENIAL, kept, text)


def _lacked(denial: re.Match[str]) -> str:
    return " ".join(denial["ko"].split()[-1:] if denial["없"] else (denial["en"] or "").split()[:2])
