"""Who may open a product, and how."""

import re

from triage.importing.listing import Listing
from triage.importing.terms.draft import Draft
from triage.importing.terms.phrases import ages_in, facts_in, lines, statements
from triage.savings.facts import institution

_BY_NAME = {
    "group": r"모임|동호회|커플",
    "business": r"사업자|법인|기업(?!은행)|사장님|소호|soho|비즈|biz|가맹점",
    "challenge": r"챌린지|도전",
    "auto_save": r"저금통|잔돈",
    "other": r"압류방지|생계비|지킴이|외국인|미성년|청소년|어린이|키즈|유스|youth|주니어",
}
_BY_TARGET = {
    "business": r"^사업자등록증",
    "group": r"(?<!단체\()(?:모임|동호회)",
    "occupation": (
        r"군인|장병|공무원|교직원|임직원|의사|약사|근로자|소득자|직장인|재직|근무|종사자|학생"
        r"|농업인|어업인|라이더|프리랜서|소상공인"
    ),
    "other": (
        r"대상자|수급|수령|미성년|청소년|어린이|아동|자녀|부모|임산부|장애인|유공자|조합원|여성|남성"
        r"|주민(?!등록)|시민|도민|서민|대출|신용카드|추천|초대|당첨|선정|(?<![및,·/내])(?<!또는)외국인"
        r"|(?<=[가-힣])(?<![비및는상의한국된])(?<![민개국]인)(?<!국내)(?<!국내에)(?<!국에)거주"
        r"|(?<!전)지역|소재|관내|[구군]민|다문화|신혼|한부모|무주택|(?<!뱅킹)(?<!앱)회원(?!가입)"
        r"|(?:서울|부산|대구|인천|광주|대전|울산|세종|경기|강원|충[북남청]|전[북남라]|경[북남상]|제주)(?!.{0,4}(?:은행|뱅))"
    ),
}
_THOSE_WHO = r"(?<![없또])(?:[는둔된]|받은|중인)(?:실명|개인|고객|만\d|자|분)"
# What banks ask of everyone who signs up. A phrase of these words alone keeps nobody out.
_SIGNING_UP = (
    r"금융거래|거래|목적|증빙|서류|제출|확인|본인|인증서?|실명|명의|절차|고객확인|제도|심사|통과|완료"
    r"|휴대[폰전]화?|스마트폰|신분증|주민등록증|운전면허증|소지|보유|가지고|공동|공인|영상통화"
    r"|비대면|모바일|스마트|인터넷|전자금융|뱅[킹크]|앱|어플|서비스|당행|영업점|창구|방문|설치"
    r"|회원가입|약관|약정|체결|동의|의무|이행|입출금(?:통장|계좌)"
    r"|이용|사용|가입|개설|신규|희망|가능|국내|거주|개인|고객|손님|내국인|또는|마친|거친|통해|통한|으로"
    r"|[이가은는을를의에서로와과및한된하고있중인받친자분할수려]"
)
_POCKET = r"세이프박스|플러스박스|나눠모으기"
_ANYONE = (
    r"개인(?!사업|기업|형)|제한없|없음|누구나|내국인|거주자|세이상|모든|전체|실명"
    r"|국민|비대면|뱅[킹크]|카드|앱|톡톡|두지않|^전고객|^일반|^[-|]*$"
)
_BY_NAME_ALONE = r"청년|시니어|실버|연금|군인|장병|학생|아이|자녀|근로자|직장인|young"
# Who may not open it says nothing of who may.
_EXCLUDED = (
    r"\([^()]*(?:제외|불가|포함|제한[^없])[^()]*\)"
    r"|\(?(?:단,)?(?:외국인|미성년자|법인)(?:은|는|도|의경우|(?:가입)?가능).*|(?:비거주)?외국인외"
    r"|(?<=제한없음)\(.*|(?:(?<=[,/)])|^|단,)(?:(?!개인(?!사업))[^()/]){0,80}"
    r"(?:제외|불가|제한(?!없))[^()/]*"
)
# Outside its own field, who may open it is said in so many words.
_ONLY = (
    r"^[•※]*가입(?:대상|자격)[:은는]*(.+)"
    r"|^(.+?)(?:(?:(?<![서로좌개])만|에한[해하]여?|에게만)(?:신규|가입|개설|판매)+(?:[이가]?가능|할수|$)"
    r"|(?<=세이[상하])가입가능$|에한함$|(?:전용|한정|대상)(?:상품|통장)?(?:입니다|임)?$)"
)


def read_access(draft: Draft) -> None:
    listing = draft.listing
    who = lines(listing.who)
    allowed = "|".join(
        re.sub(_EXCLUDED, "", line.lstrip("•"))
        for line in who
        if line[0] != "※" or line == who[0] or re.search("[하상]만가입", line)
    )
    only = _only_for(listing)
    text, ways = "|".join(who), "".join(lines(listing.channels))
    # Later ages are rules for other ways to sign up.
    ages = {age.partition(":")[0]: age for age in reversed(ages_in(allowed)[:2] + ages_in(only)[:2])}
    parent = re.search(r"(?:통장|계좌|예금)[을를]?(?:보유|가입)(?:한|중|고객|하고)(?!이력)", allowed)
    first = [fact for fact in facts_in(f"{allowed}|{only}") if fact == "first_customer"]
    is_pocket = bool(re.search(_POCKET, "".join(lines(listing.name))))
    allowed, only = _beyond_signing_up(allowed), _beyond_signing_up(only)
    draft.fields |= {
        "restricted_to": _restriction(listing, allowed) or _target(only),
        "requires": [*reversed(ages.values()), *first],
        "needs_parent": bool(parent) or is_pocket,
        "pocket": is_pocket,
        "channel": _channel(ways),
    }
    if re.search(r"(?:보통예금|입출금(?:통장|계좌|예금))[을를이가]?(?:보유하지않|미보유|없는)", text):
        draft.fields["exclusion_group"] = institution(listing.bank)
    is_understood = re.search(_ANYONE, allowed) and not re.search(_THOSE_WHO, f"{allowed}|{only}")
    if not (is_understood or draft.fields["restricted_to"]):
        draft.close_as_unread(f"who may open it: {listing.who or only}")


def _beyond_signing_up(allowed: str) -> str:
    """With each phrase that only describes signing up cut down to one word that keeps nobody out."""

    def plainly(phrase: re.Match[str]) -> str:
        rest = re.sub(rf"만?\d\d세이상|1인1계?좌|{_SIGNING_UP}|[\W_]", "", phrase[0])
        if rest:
            return phrase[0]
        return "개인" if "개인" in phrase[0] else "실명"

    return re.sub(
        r"(?<![^|,()/])[^|,()/]*(?:[는둔된한]|받은|중인|마친|거친|소지|완료|고객)[^|,()/]*", plainly, allowed
    )


def _only_for(listing: Listing) -> str:
    texts = listing.rates, listing.notes
    parts = [part for text in texts for line in statements(text) for part in line.split(",")]
    found = [
        re.search(_ONLY, part)
        for part in parts
        if not re.search("우대|금리|이율|%|과세|수수료|카드|보호|이벤트|혜택", part)
    ]
    said = [who[1] or who[2] for who in found if who] + lines(listing.who_limited[:200])
    return "|".join(re.sub(_EXCLUDED, "", who).lstrip("•※") for who in said)


def _target(allowed: str) -> str | None:
    for restriction, words in _BY_TARGET.items():
        if re.search(words, allowed):
            return restriction
    individuals = re.search("개인(?!사업|기업)|제한없|누구나", allowed)
    return "business" if re.search("사업자|법인|기업|단체", allowed) and not individuals else None


def _restriction(listing: Listing, allowed: str) -> str | None:
    name = "".join(lines(listing.name))
    if target := _target(allowed):
        return target
    if re.search("모임[장원]", listing.rates + listing.notes):
        return "group"
    if "도전" in listing.limit:
        return "challenge"
    for restriction, words in _BY_NAME.items():
        says_individuals = restriction == "business" and re.search("개인(?!사업|기업|\\(사업)", allowed)
        if re.search(words, name) and not says_individuals:
            return restriction
    is_for_some = not listing.who and re.search(_BY_NAME_ALONE, name)
    return "other" if is_for_some else None


def _channel(ways: str) -> str:
    app = re.search("모바일|스마트|앱|app|비대면|휴대폰|뱅크|톡톡", ways)
    if re.search("(?:영업점|창구|지점)(?!방문없)", ways):
        return "any" if app else "branch"
    return "app" if app else "web" if "인터넷" in ways else "unstated"
