"""The small parts of Korean terms: ranges of money and conditions."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from triage.language.amounts import find_amounts

# Patterns here are written for `lines`: no spaces, every sum as ₩ and digits.
_BOUND = r"₩(\d+)(?:[을를가]|이(?=넘))?(이하|이내|까지|한도|미만|초과|넘|이상|부터)?"
_PART = (
    r"(?:분|부분|(?:구간)?[의인]?금액|[하되는한된]{1,2}(?:금액|부분|잔액|분|돈|예치금|원금)"
    r"|하여[가-힣]{0,5}금액|액)"
)
_RANGE = (
    rf"(?P<cap>(?:최대|최고|한도)[는은:(]?|(?<![\d상과터])~)?{_BOUND}(?P<part>{_PART})?"
    rf"(?:(?<![하내지도만])(?P<to>[~-]|,(?!₩\d+(?:한도|까지))|에서|이고)?{_BOUND}(?P<last_part>{_PART})?|(?P<open>~))?"
)
BALANCE = r"잔액|잔고|평잔|예치금?|예금액|보관"
ACTIVITY = (
    r"실적|이체|결제|입금|사용|이용|급여|연금|납부|납입|불입|승인|건당|건별|송금|충전|매출|소득"
    r"|출금|대출|적금|정기예금|펀드|자산|수신|지정금액|총|카드|페이|(?<!\d)월$"
)
DENIED = (
    r"미적용|미제공|미지급|않|제외|불가|없음|없습|없어|아닙|아님|사라|빠[지집져]|못받"
    r"|기본(?:금리|이율|이자율)(?![+에])"
)
EVERY_WON = (
    r"(?:잔액|금액|예치금|원금)(?:전[체액부]|모두)|(?:전체|모든)(?:잔액|금액|예치금)(?!중|구간)|전액에"
)
EVERY_TIER = (
    rf"(?:전|모든|전체|각)(?:잔액|금액|예치금?)?구간|구간(?:공통|모두|전체)|{EVERY_WON}"
    r"|(?:금액|잔액|구간)[에과의]?(?:(?:제한|관계|상관|구분|한도|상한)[이은는]?없|무관)|[은는(,]한도없"
)
ALL_BONUSES = r"^[•※(]*(?:(?:조건별|항목별|모든|각|위|상기|아래)*|.{0,6}우대[와과및].{0,6})우대"
INTEREST = r"우대|금리|이율|이자(?!소득)"
_OTHER_MATTERS = (
    r"보호|예금보험|과세|소득세|(?:수수료|환율|환전)(?:우대)?|한도제한"
    r"|(?:이체|출금|인출|송금|거래|판매|카드[월일]?)한도|까지만?(?:이체|출금|인출|송금)"
    r"|atm|거래중지|휴면|종전약관|심의|절사|증정|경품|캐시백"
)
_LIST_MARK = r"[▪■□▶▷●○◦•◆◇]|(?<![^\s,%])(?:\(?\d\)|\d\.(?!\d)|[가나다라]\.)|(?m:^[ ]*[-·ㆍᆞ])"
_UNIT = (
    r"(?:[(\[]?단위[ :]*(?:연? ?%[ ,/]*)?|(?<=[액간]) ?\((?=[십백천만억]{1,2} ?원\)))"
    r"([십백천]?만|천|억|) ?원[ ,/연%세전]*[)\]]?"
)
_BARE_SUM = (
    r"(?<![\d.,/건])(?<!\d-)(?![1-9]\))\d{1,9}(?:,\d{3}){0,3}"
    r"(?:(?:\.\d)?(?= ?(?:이[하상내]|초과|미만|까지|한도))|(?= *(?:[~:|)\n]|$)| +[연\d]))"
)
_NUMBER = r"(?:[①-⑨]|(?<!\d)\(?[1-9]\))"
_ITEM_NUMBERS = rf"{_NUMBER}(?:[ ]?[,~과와및·][ ]?{_NUMBER}){{1,8}}(?=[ ]?[은는의중번항조우])"
_PLAIN_WORDS = (
    r"매일|매월말?|일별|월말|최종|예금|예치금?|잔액|잔고|평잔|평균"
    r"|해당|금액|구간|단계|차등|상이|적용|금리|이[율자]"
    r"|기본|약정|우대(?!형)|추가|가산|제공|지급|드리고|드립니다|합니다"
    r"|됩니다|대하여|대해서?|대한"
    r"|따라|따른|한해|한하여|이[하상내]|미만|초과|까지|부터"
    r"|경우|유지|부분|전[액체]|세전|변동|결산|계산|기간|기준|아래|다음|계좌|통장|한도|최[대고]|각각|소액|고액|넘는|하는|되는|이면"
    r"|[이가은는을를의에인일시때분별중연월율본만로및함됨총]"
)

# The first match wins its words, so "자동이체" isn't also an app transfer.
FACT_WORDS = {
    "first_customer": (
        r"첫(?:거래|고객|가입|계좌|예금|신규)|최초(?:고객|거래|(?:가입|신규|개설)(?!일))"
        r"|신규(?:고객|손님|회원)|처음(?:거래|가입)|(?:보유|가입|거래)[한된]?이력(?:\([^()]*\))?이?(?:전혀)?없"
        r"|미보유|신규가입고객"
    ),
    "vip": r"vip|우수고객|고객등급",
    "marketing_consent": r"마케팅|수신동의|광고성|(?:상품|서비스)안내|개인\(?(?:신용)?\)?정보|혜택알림",
    "open_banking": r"오픈뱅킹",
    "monthly_deposit": r"생활비|소득이체",
    "salary": r"급여|월급",
    "pension": r"연금",
    "other": r"멤버[십쉽]|가맹점|쿠폰|추천|제휴|증권(?!사)|펀드|청약|출석|미션|소상공인",
    "own_autopay": r"(?:대출|적금|적립식).{0,40}자동이체",
    "autopay": r"자동(?:이체|납부)|공과금|cms|지로|출금이체|관리비",
    "pay_app": r"간편결제|페이(?!지)|pay",
    "credit_card": r"신용카드(?!.{0,4}체크)",
    "card": r"카드",
    "app_transfer": r"(?:앱|뱅킹).{0,30}이체",
    "paperless": r"종이통장|무통장|통장미발[행급]",
}


@dataclass(frozen=True)
class Range:
    """Sums above `over`, up to and including `up_to`."""

    start: int
    end: int
    over: int | None
    up_to: int | None
    is_part: bool  # 이하분, 초과 금액: a slice of the balance, not a test of the whole.


def lines(text: str) -> list[str]:
    """Split at line ends, list marks and full stops. A list item starts with •, a footnote with ※."""
    text = re.sub(_ITEM_NUMBERS, _name_items, text)
    text = re.sub(r"(?<![,~건])[①-⒇❶-❿➀-➓](?![,~]|번|중|의)|[Ⅰ-Ⅹ]\.", "\n•", text)
    text = unicodedata.normalize("NFKC", text).casefold()
    text = re.sub(r"(?<!\d)((?:20)?[23]\d)\.[ ]+(\d\d?)\.[ ]*(\d\d?)(?![\d%])", r"\1.\2.\3", text)
    text = re.sub(r"<br\s?/?>|(?<=[다음함됨])\.(?!\d)", "\n", text)
    text = re.sub(r"※|(?<!\S)\*+|☞", "\n※", text)
    text = re.sub(_LIST_MARK, "\n•", text)
    text = re.sub(r"[∼〜～]", "~", re.sub(r"%\s?(?:포인트|point)", "%p", text)).replace("퍼센트", "%")
    text = _with_units(text.replace("↓", "이하").replace("↑", "초과"))
    text = re.sub(r"(?<![\d,])(20[23]\d)([01]\d)([0-3]\d)(?!\d|\s?원)", r"\1.\2.\3", text)
    found = (_squeeze(_mark_sums(" ".join(line.split()))) for line in text.splitlines())
    # A rate on a line of its own belongs to the range above it.
    text = re.sub(r"(?<=[하과만상분:])\n+•?(?=연?[\d.]+%p?(?:\n|$))", "", "\n".join(found))
    return [line for line in _name_the_rest(text).split("\n") if line.strip("•※")]


def statements(text: str) -> list[str]:
    """The `lines`, with a bare title such as 판매기간 joined to the line below it."""
    title = r"(?m)^([^\d\n]{0,12}(?:기간|기한|한도|가입대상|종료일)[:)\]]*)\n•?"
    return re.sub(title, r"\1", "\n".join(lines(text))).splitlines()


def _name_items(match: re.Match[str]) -> str:
    """In ①과 ② the numbers refer to items of a list, and start none."""
    numbers = re.sub(r"[()\s]", "", unicodedata.normalize("NFKC", match[0]))
    return f"조건{re.sub('[과와및·]', ',', numbers)}번 "


def _with_units(text: str) -> str:
    """Under "(단위: 만원)" the bounds of a table are bare numbers."""
    if not (unit := re.search(_UNIT, text)):
        return text
    return re.sub(_BARE_SUM, lambda n: f"{n[0]}{'' if n[0] == '0' else unit[1]}원", re.sub(_UNIT, "", text))


def _mark_sums(line: str) -> str:
    pieces, done = [], 0
    for amount in find_amounts(line):
        bounded = amount.value >= 10_000 and re.compile(r"\s?(?:이[하상]|초과|미만|까지)").match(
            line, amount.end
        )
        if amount.form != "foreign" and (amount.form != "bare" or bounded):
            dash = "-" if amount.value < 0 else ""
            pieces += [line[done : amount.start], f"{dash}₩{min(int(abs(amount.value)), 10**14)} "]
            done = amount.end
    return "".join(pieces) + line[done:]


def _squeeze(line: str) -> str:
    line = re.sub(r"(?<=\d)[ ]+(?=\d)", ":", line)
    line = re.sub(r"\s|[「」『』‘’“”'\"`\u200b\ufeff]", "", line)
    asides = r"(?<=평잔)실적|(?<=잔액)실적|\((?:[연,]|세전|단리|변동금리|세금(?:공제|납부)전)+\)"
    return _spell_out(re.sub(asides, "", line))


def _spell_out(line: str) -> str:
    """Supply what writers leave out: a percent sign, a rate of zero, the sum in "the rest"."""
    line = re.sub(r"(?<=[:=|연하과분만상율리본대])(\d\.\d{1,3})(?![\d.%일월년개배])", r"\1%", line)
    line = re.sub(r"(?<![\d.₩])(\d\.\d{1,3}|\d)(?=~연?\d{1,2}(?:\.\d{1,3})?%)", r"\1%", line)
    line = re.sub(r"(₩\d+초과)(?:시|하는경우)에?는?,?(?:\1|그?초과)(?=분|금액|하는|한)", r"\1", line)
    line = re.sub(r"(?:최초|처음|첫)(₩\d+)(?:까지|(?=[은는에:연]))", r"\1이하분", line)
    line = re.sub(r"(₩\d+(?:이하|미만)(?:분|금액)?)(?:[과와,·]|또는|이?나)(?=₩\d+초과)", r"\1및", line)
    line = re.sub(r"₩\d+(?=범위|에대[해하]|에만|\)구간)|(?:(?<=%\()|(?<=%p\())₩\d+(?=\))", r"\g<0>이하", line)
    line = re.sub(r"^([•※]?연?[\d.]+%)(?=\((₩\d+)초과(?:분|금액))", r"\2이하분\1", line)
    cut = r"(?<![\d.])(\d\d?(?:\.\d{1,4})?)%p?(?:→|->|⇒|에서)연?(?=(\d\d?(?:\.\d{1,4})?)%)"
    line = re.sub(cut, lambda old: "" if float(old[2]) < float(old[1]) else old[0], line)
    unpaid = r"무이자|이자[가를는]?(?:미지급|없음|(?:지급|붙지)(?:하지|되지)?(?:않|아니|안))"
    return re.sub(rf"(₩\d+(?:미만|이하|초과)(?:(?!우대)[^₩%\d]){{0,14}}?)(?:{unpaid})", r"\1:0%", line)


def _name_the_rest(text: str) -> str:
    last = ""

    def name(match: re.Match[str]) -> str:
        nonlocal last
        if match["sum"]:
            last = match["sum"] + ("이상" if match[0].endswith("미만") else "초과")
        return match[0] if match["sum"] or not last else last + (match["part"] or "")

    rest = r"(?<=[\n•,/%()용])(?:(?:그|한도)?초과|그?이상|그외|나머지(?P<part>금액)?)(?=[분금액시은는:연\d])"
    return re.sub(rf"(?P<sum>₩\d+)(?:이하|까지|이내|미만|한도)|{rest}", name, text)


def is_plain(text: str) -> bool:
    """Whether it speaks only of balances and rates, so that no unknown condition can hide in it."""
    return "동의" not in text and len(re.sub("[^가-힣]", "", re.sub(_PLAIN_WORDS, "", text))) < 2


def about_interest(line: str) -> str:
    """Without what it says of fees, tax, deposit protection and the like."""
    if not re.search(_OTHER_MATTERS, line):
        return line
    parts = re.split(r"(?<!\d),|,(?!\d)|및|이며|/(?!\d)", line)
    pieces = (piece for part in parts for piece in re.split(_OTHER_MATTERS, part))
    return ",".join(piece for piece in pieces if re.search("우대|금리|이율", piece))


def ranges(line: str) -> Iterator[Range]:
    for match in re.finditer(_RANGE, line):
        over, up_to = _bounds(match)
        if over is not None or up_to is not None:
            yield Range(match.start(), match.end(), over, up_to, bool(match["part"] or match["last_part"]))


def _bounds(match: re.Match[str]) -> tuple[int | None, int | None]:
    first, first_word, second, second_word = match.group(2, 3, 6, 7)
    if not first_word and (match["to"] in ("~", "-", "에서") or match["open"]):
        first_word = "초과"
    over = up_to = None
    for won, word in ((first, first_word or (match["cap"] and "이하")), (second, second_word or "이하")):
        if won and word in ("초과", "넘", "이상", "부터"):
            over = max(int(won) - (word in ("이상", "부터")), 0)
        elif won and word:
            up_to = max(int(won) - (word == "미만"), 0)
    return (over if over is None or over > 1 else 0), up_to


def is_about_balance(found: Range, line: str, heading: str = "") -> bool:
    """Whether a range tests the balance, rather than spending, salary and the like."""
    before, after = line[: found.start], line[found.end :]
    if re.compile(r"(?:이체|출금|인출)(?:한도|최대)[는은:(]?₩").search(
        line, max(found.start - 6, 0), found.end
    ):
        return False
    if found.is_part and not re.match(rf"[을를이]?(?:{ACTIVITY})", after):
        return True
    is_denied = found.over and re.match(rf"[^%₩]{{0,8}}(?:{DENIED})", after)
    if is_denied or re.match(rf"[의인]?(?:{BALANCE}|유지)", after):
        return True
    words = re.findall(rf"({BALANCE})|{ACTIVITY}", before[-40:] if before.strip("•※(,/;") else heading)
    if found.over is None and "미만" not in line[found.start : found.end]:
        return True  # Banks ask for at least so much activity, never for at most.
    if words:
        return bool(words[-1])
    return not re.search(ACTIVITY, after[:10])


def facts_in(text: str) -> list[str]:
    found = []
    text = re.sub(r"\([^()]*(?:제외|불가)\)|\((?:ex|예[:시)])[^()]*\)", "", text)
    for fact, words in FACT_WORDS.items():
        text, count = re.subn(words, "|", text)
        if count:
            found.append(fact)
    implied = {"autopay"} if "own_autopay" in found else {"card"} if "credit_card" in found else set()
    return [fact for fact in found if fact not in implied] + ages_in(text)


def ages_in(text: str) -> list[str]:
    text = re.sub(r"(?<!\d)(\d\d?)세?[~-]만?(\d\d?)세(미만)?", r"\1세이상\2세\3까지", text)
    return [
        f"age_min:{int(age) + (word == '초과')}"
        if word in ("이상", "초과", "부터")
        else f"age_max:{int(age) - (word == '미만')}"
        for age, word in re.findall(r"(?<!\d)([2-9]|[1-8]\d)세(이상|초과|부터|이하|미만|까지)", text)
    ]
