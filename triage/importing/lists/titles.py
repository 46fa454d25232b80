"""What a column's title, or a JSON key, says: the field that it fills and the unit of its sums."""

import re
import unicodedata
from functools import lru_cache

REQUIRED = {"bank": "은행 or 저축은행", "name": "상품명", "base": "기본금리", "top": "최고금리"}

# The titles in published lists, as `plain` writes them.
_KNOWN = {
    "bank": "은행 은행명 저축은행 저축은행명 금융회사 금융회사명 금융기관 금융기관명 bank companyname",
    "name": "상품명 상품 name product productname",
    "base": "기본금리 기본이율 base baserate interestrate",
    "top": "최고금리 최고이율 최고우대금리 max maxrate primeinterestrate",
    "top_range": "최고금리적용가능금액 최고금리적용금액 maxrateamount maxratecondition",
    "rates": "ratenotes basicrateinfo 금리구간 구간별금리",
    "bonuses": "우대조건 우대금리조건 spclcnd preferentialdetails",
    "notes": "기타유의사항 유의사항 비고 details",
    "who": "가입대상 jointarget targetcustomer",
    "who_limited": "가입제한조건 가입제한",
    "limit": "최고한도 가입한도 amountlimit",
    "channels": "가입방법 signupmethod",
    "payout": "이자지급방식 이자지급주기 이자지급 paymentcycle payout",
    "changed_on": "비교공시일 은행최종제공일 최종제공일 공시일 disclosedon disclosedat",
    "kind": "type 종류 유형 구분 상품종류 상품유형 상품구분",
    "term": "savetrm term 가입기간 저축기간 계약기간 예치기간 만기",
    "after_maturity": "만기후금리 만기후이자율 만기후이율 mtrtint",
}
_FIELDS = {title: field for field, titles in _KNOWN.items() for title in titles.split()}

# Titles that people write themselves. The first that fits wins.
_SUM = "(?:가입|예치|입금|보관|예금|저축|가능)*(?:한도액?|금액|잔액|예치금|액)"
_SIMILAR = {
    "bank": r"(?:취급|판매)(?:은행|기관)|은행이름|금융사명?|기관명|bankname|institution",
    "name": r"(?:금융|예금)?(?:상품|통장)(?:명칭?|이름)",
    "base": r"(?:세전|연|금리)?(?:기본|최저)(?:연?(?:금리|이율|이자율))?",
    "top": r"(?:세전|연|금리)?최[고대](?:연?(?:금리|이율|이자율))?|toprate",
    "top_range": r"(?:최[고대]|우대)(?:금리|이율)(?:적용|가능)*(?:한도|금액|구간)",
    "rates": r"(?:금액|잔액|구간)+별(?:금리|이율)|tiers",
    "bonuses": r"우대(?:금리|이율)?(?:적용)?(?:조건|요건|사항|내용)+",
    "notes": r"(?:기타|유의|주의|참고|특이)+사항|notes?|remarks?",
    "who": r"(?:가입|판매|가능)*(?:대상자?|자격|고객|요건)+|가입조건|eligibility|joinmember",
    "least": rf"최[소저]{_SUM}|min(?:imum)?(?:deposit|balance|amount)",
    "limit": rf"최[고대]{_SUM}|(?=.*한도){_SUM}|가입금액|(?:max|maximum|deposit|balance)?limit"
    r"|max(?:imum)?(?:deposit|balance|amount)",
    "channels": r"가입(?:채널|경로|방식)",
    "payout": r"(?:이자)?지급(?:방법|방식|주기|시기)",
    "changed_on": r"(?:비교)?공시(?:일자|기준일)",
}

_UNIT = r"([십백천]?[만억]|천|)\s?원"
_SIZES = {"십": 10, "백": 100, "천": 1_000, "만": 10_000, "억": 100_000_000}


@lru_cache(maxsize=1000)
def plain(title: str) -> str:
    """Without case, spaces, punctuation, brackets and a unit."""
    title = unicodedata.normalize("NFKC", title[:200]).casefold()
    title = re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", title)
    return re.sub(rf"(?:단위)?{_UNIT}$", "", title)


def is_known(title: str) -> bool:
    return plain(title) in _FIELDS


@lru_cache(maxsize=1000)
def field_of(title: str) -> str | None:
    key = plain(title)
    similar = (field for field, pattern in _SIMILAR.items() if re.fullmatch(pattern, key))
    return _FIELDS.get(key) or next(similar, None)


def has_required(titles: list[str]) -> bool:
    return REQUIRED.keys() <= {field_of(title) for title in titles[:100]}


def unit_in(title: str) -> str | None:
    """만 for "최고한도(만원)" and for "(단위: 만원)"; an empty text for won."""
    title = unicodedata.normalize("NFKC", title[:200])
    found = re.search(
        rf"(?<![\d십백천만억])(?<!\d )(?:{_UNIT}|([십백천]?[만억]|천))\s*(?:단위)?\s*(?:[)\],/]|$)", title
    )
    return (found[1] or found[2] or "") if found else None


def won_in(unit: str) -> int:
    won = 1
    for syllable in unit:
        won *= _SIZES[syllable]
    return won
