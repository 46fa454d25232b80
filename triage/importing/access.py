"""Who may open a product, how, with how much, and when it pays."""

from typing import Any

from triage.importing.listings import Listing
from triage.importing.phrases import ages_in, facts_in, lines, ranges, statements
from triage.language.text import rx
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
    "occupation": r"""군인|장병|공무원|교직원|임직원|의사|약사|근로자|소득자|직장인|재직|근무|종사자|학생
        |농업인|어업인|라이더|프리랜서|소상공인""",
    "other": r"""대상자|수급|수령|미성년|청소년|어린이|아동|자녀|부모|임산부|장애인|유공자|조합원|여성|남성
        |주민(?!등록)|시민|도민|서민|대출|추천|초대|당첨|선정|받은|중인|(?<![및,·/내])(?<!또는)외국인
        |(?<=[가-힣])(?<![비및는상의한국된])(?<![민개국]인)(?<!국내)(?<!국내에)(?<!국에)거주
        |(?<!전)지역|소재|관내|[구군]민|다문화|신혼|한부모|무주택|(?<!뱅킹)(?<!앱)회원(?!가입)
        |(?:서울|부산|대구|인천|광주|대전|울산|세종|경기|강원|충[북남청]|전[북남라]|경[북남상]|제주)(?!.{0,4}(?:은행|뱅))
        # Any other "those who …", unless all they do is sign up.
        |(?<![없또])(?<!이용하|사용하|거주하|가입하|개설하|거래하|신규하|희망하|하고있|명확인|지고있)(?<![스킹]에가입)
         [는둔된](?:실명|개인|고객|만\d|자|분)""",
}
_ANYONE = r"""개인(?!사업|기업|형)|제한없|없음|누구나|내국인|거주자|세이상|모든|전체|실명
    |국민|비대면|뱅[킹크]|카드|앱|톡톡|두지않|^전고객|^일반|^[-|]*$"""
_BY_NAME_ALONE = r"청년|시니어|실버|연금|군인|장병|학생|아이|자녀|근로자|직장인|young"
# Who may not open it says nothing of who may.
_EXCLUDED = r"""\([^()]*(?:제외|불가|포함|제한[^없])[^()]*\)
    | \(?(?:단,)?(?:외국인|미성년자|법인)(?:은|는|도|의경우|(?:가입)?가능).* | (?:비거주)?외국인외
    | (?<=제한없음)\(.* | (?:(?<=[,/)])|^|단,)(?:(?!개인(?!사업))[^()/]){0,80}
      (?:제외|불가|제한(?!없))[^()/]*"""
# Outside its own field, who may open it is said in so many words.
_ONLY = r"""^[•※]*가입(?:대상|자격)[:은는]*(.+)
    |^(.+?)(?:(?:(?<![서로좌개])만|에한[해하]여?|에게만)(?:신규|가입|개설|판매)+(?:[이가]?가능|할수|$)
    |(?<=세이[상하])가입가능$|에한함$|(?:전용|한정|대상)(?:상품|통장)?(?:입니다|임)?$)"""
_PAYOUTS = {  # The least frequent first: it earns least.
    "end": r"만기|해지시",
    "yearly": r"(?<!반)[연년](?:1회|지급)|매년",
    "half_yearly": r"반기|[연년]2회",
    "quarterly": r"분기|[연년]4회",
    "monthly": r"월지급|매월|월1회|월복리",
    "daily": r"매일|일지급|일복리",
}


def read_access(listing: Listing) -> dict[str, Any]:
    """Fields of a `Product`."""
    who = lines(listing.who)
    allowed = "|".join(
        rx(_EXCLUDED).sub("", line.lstrip("•"))
        for line in who
        if line[0] != "※" or line == who[0] or rx("[하상]만가입").search(line)
    )
    only = _only_for(listing)
    text, ways = "|".join(who), "".join(lines(listing.channels))
    # Later ages are rules for other ways to sign up.
    ages = {age.partition(":")[0]: age for age in reversed(ages_in(allowed)[:2] + ages_in(only)[:2])}
    parent = rx(r"(?:통장|계좌|예금)[을를]?(?:보유|가입)(?:한|중|고객|하고)(?!이력)").search(allowed)
    first = [fact for fact in facts_in(f"{allowed}|{only}") if fact == "first_customer"]
    fields: dict[str, Any] = {
        "restricted_to": _restriction(listing, allowed) or _target(only),
        "requires": [*reversed(ages.values()), *first],
        "needs_parent": bool(parent),
        "channel": _channel(ways),
    }
    if rx(r"(?:보통예금|입출금(?:통장|계좌|예금))[을를이가]?(?:보유하지않|미보유|없는)").search(text):
        fields["exclusion_group"] = institution(listing.bank)
    return fields | _balance_limits(listing)


def read_payout(text: str) -> str | None:
    """수시지급 is paid on request, so it names no cycle."""
    text = "".join(lines(text))
    return next((payout for payout, words in _PAYOUTS.items() if rx(words).search(text)), None)


def _only_for(listing: Listing) -> str:
    texts = listing.rates, listing.notes, listing.who_limited[:200]
    parts = [part for text in texts for line in statements(text) for part in line.split(",")]
    found = [
        rx(_ONLY).search(part)
        for part in parts
        if not rx("우대|금리|이율|%|과세|수수료|카드|보호|이벤트|혜택").search(part)
    ]
    return "|".join(rx(_EXCLUDED).sub("", who[1] or who[2]).lstrip("•※") for who in found if who)


def _target(allowed: str) -> str | None:
    for restriction, words in _BY_TARGET.items():
        if rx(words).search(allowed):
            return restriction
    individuals = rx("개인(?!사업|기업)|제한없|누구나").search(allowed)
    return "business" if rx("사업자|법인|기업|단체").search(allowed) and not individuals else None


def _restriction(listing: Listing, allowed: str) -> str | None:
    name = "".join(lines(listing.name))
    if target := _target(allowed):
        return target
    if rx("모임[장원]").search(listing.rates + listing.notes):
        return "group"
    if "도전" in listing.limit:
        return "challenge"
    for restriction, words in _BY_NAME.items():
        says_individuals = restriction == "business" and rx("개인(?!사업|기업|\\(사업)").search(allowed)
        if rx(words).search(name) and not says_individuals:
            return restriction
    unknown = not rx(_ANYONE).search(allowed) or (not listing.who and rx(_BY_NAME_ALONE).search(name))
    return "other" if unknown or "서민" in listing.who_limited else None


def _channel(ways: str) -> str:
    app = rx("모바일|스마트|앱|app|비대면|휴대폰|뱅크|톡톡").search(ways)
    if rx("(?:영업점|창구|지점)(?!방문없)").search(ways):
        return "any" if app else "branch"
    return "app" if app else "web" if "인터넷" in ways else "unstated"


def _balance_limits(listing: Listing) -> dict[str, int]:
    stated = r"""(?:가입|예치|입금|보관|저축|납입)(?:가능)?(?:한도|금액)
        |최[저소](?:가입|예치|입금|신규|개설)|최[고대]한도|까지(?:입금|예치|보관)|이상(?:부터|으로)?(?:가입|신규|개설)
        |(?:(?:신규|가입|개설)(?:시|할때|금액)|(?:최초|초회|첫)(?:입금|예치))[^₩]{0,8}₩\d+이상"""
    unrelated = r"%|이체|출금|과세|보호|지정|우대|금리|이율|[1매]일|[1매]회|월|수수료|증정|경품|혜택"
    found = [line for line in lines(f"{listing.rates}\n{listing.notes}") if rx(stated).search(line)]
    lows, highs = [], []
    for line in found + lines(listing.limit):
        if rx(unrelated).search(rx(r"\(.*?\)").sub("", line)):
            continue
        line = rx(r"\([^()]*(?:과세|금리|이율|우대)[^()]*\)").sub("", line)
        line = rx(r"^₩?(\d{4,15})$").sub(r"₩\1이하", line.replace(",", "") if "₩" not in line else line)
        line = rx(r"(최[저소][가-힣:]{0,8}₩\d+)(?![\d이])").sub(r"\1이상", line)
        spans = list(ranges(line))
        lows += [span.over + 1 for span in spans if span.over and not rx("초과|넘").search(line)]
        if tops := [span.up_to for span in spans if span.up_to]:
            highs.append(max(tops) if "증액" in line else min(tops))
    limits = {"min_balance": min(lows, default=0)}
    if highs and (most := max(highs) if "증액" in listing.limit else min(highs)) >= limits["min_balance"]:
        limits["max_balance"] = most
    return limits
