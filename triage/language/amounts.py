"""Sums of money and rates as people write them: 2억5천, 삼천오백만원, 1.5m won, 연 3.5프로.

These functions take normalized text and say what is written, not what it is for.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from re import Match
from typing import Literal

from triage.language.text import any_of, rx

SINO = dict(zip("영일이삼사오육칠팔구", range(10), strict=True))
UNITS = {"십": 10, "백": 100, "천": 1000, "만": 10**4, "억": 10**8, "조": 10**12}
_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_ONES += " sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = {word: n for n, word in enumerate(_ONES.split())}
WORDS |= {word: 20 + 10 * n for n, word in enumerate(_TENS.split())}
SCALES = {"k": 10**3, "t": 10**3, "g": 10**3, "m": 10**6, "b": 10**9, "tr": 10**12}

DIGITS = r"(?<!\d)(?<!\d\.)(?:\d{1,3}(?:,\d{3}){1,7}(?!\d)|\d{1,24}(?!\d))(?:\.\d{1,8}(?!\d))?"
ENGLISH = rf"\b(?:{any_of(_TENS)}(?:[\s-]?{any_of(_ONES)})?|{any_of(_ONES)})\b"
# What a number counts when it isn't money.
_COUNTED = r"""개 게월 달(?!러) 년 주(?![세시고면는]) 일(?![단까]|\s?[때경]) 월(?!급) 살 세(?![금후전])
    시(?!작) 분(?!산) 명 번 회(?!사) 건(?!데) 곳 군데 가지(?![고구]) 위 안(?!\s?[되돼넘쓰쓸써]) 차 등 층
    평(?!생) 호 점 배 프로 퍼 영업일 금융 학년 대(?![출략비])"""
_COUNTED_EN = """mos? mn?ths? mon[a-z]{2,4} y yrs? years? days? weeks? wks? percent accounts? banks?
    times business st nd rd th am pm bps? x"""
COUNTER = rf"\s?(?:%|{any_of(_COUNTED)}|-?{any_of(_COUNTED_EN)}(?![a-z]))"

# Words that merely begin with a unit's syllable.
_NOT_A_UNIT = r"""만[들드든약족료큼나났] | 만기(?![간준]) | 만일(?![천백십원년])
    | 만\s?\d{2}\s?[세살] | 조[건금회정언합아은용심차절]
    | 천[천안국재] | 천사(?![백십]) | 천만에 | 백[수화업신] | 억[지울] | 십[시니]"""
_UNIT = rf"(?!{_NOT_A_UNIT})[십백천만억조]"
_PIECE = rf"""(?:{DIGITS}\s?|[일이삼사오육칠팔구])?{_UNIT}
    (?!(?<=십)[일이삼사오육칠팔구]?(?:개월|달(?!러)|년))"""
# The 만 of "한달만 칠백만원" is "only": it clings to a word that is blanked out, or a larger sum follows.
_ONLY = r"(?<=\0)만(?!\s?원) | 만\s?(?:\d|[일이삼사오육칠팔구십백천]{1,7}\s?[만억])"
_KOREAN = rf"""
    (?!{_ONLY})(?: (?=\d) | (?<![가-힣])
      | (?!(?<=[돈금액산])이 | (?<=[추밑])천)(?=[일이삼사오육칠팔구십백천]{{1,7}}[만억])  # no spaces
      | (?<![일이사구십백천])(?=[삼오육칠팔][천백] | (?<![추밑])천[이삼사오육칠팔구]백) )
    {_PIECE}(?:\s?{_PIECE}){{0,11}}
    (?:(?<!만)\s?{DIGITS}(?!{COUNTER}|[.,/]\d) | \s?{DIGITS}(?=\s?원) | [일이삼사오육칠팔구](?=\s?원))?"""
_SCALE = r"(?:thousand|grand|mill?i?ons?|milllion|millon|mill?|mio|mn|mm|bill?ion|bn|trillion|[kmb])(?![a-z])"
_HUNDREDS = rf"(?:(?:{ENGLISH}|\ba|\d)\s?hundred(?:\s(?:and\s)?{ENGLISH})?|{ENGLISH}(?:\spoint\s{ENGLISH})?)"
_GROUP = rf"(?:{DIGITS}(?!\shundred)|{_HUNDREDS}|\bhalf\sa(?=\s)|\ba(?=\s))(?:\sand\sa\shalf)?"
_ENGLISH = rf"{_GROUP}\s?{_SCALE}(?:\s{_GROUP}\s?{_SCALE}){{0,2}}|{_HUNDREDS}(?=\s(?:won|dollars))"
_FOREIGN = r"""(?:달러|딸라|불(?![가안편리러렀])|엔화|엔(?![가-힣])|엔(?=[도은을이])|유로|위안|파운드
    |pounds|yuan|(?:us\s)?dollars?|bucks|usd|euros?|eur\b|yen|jpy|\$)"""
_MONEY = rf"""
    (?P<minus>(?<![^\s(])-(?=[\d₩])|마이너스\s?|minus\s)?
    (?:(?P<won_sign>₩|\\|krw)\s?|(?P<foreign_sign>[$€£¥]|usd)\s?)?
    (?:(?P<english>{_ENGLISH})|(?P<korean>{_KOREAN})|(?P<digits>{DIGITS})(?![.,]?\d))
    (?:\s?(?P<won>원(?![래금하해])|(?:korean\s)?won(?![a-z'])|krw|₩)|\s?(?P<foreign>{_FOREIGN}))?"""

_SINO_NUMBER = r"(?<![가-힣])(?:[이삼사오육칠팔구]?십[일이삼사오육칠팔구]?|[영일이삼사오육칠팔구])"
_PERCENT = (
    r"(?:%(?:\s?p(?![a-z])|\s?포인트)?|퍼센트|퍼센|프로(?![그모필])|퍼|per\s?cent(?:age\spoints?)?|pct|pp\b)"
)
_RATE = rf"""
    (?P<number>{DIGITS}|{_SINO_NUMBER}(?:\s?[점쩜]\s?[영일이삼사오육칠팔구]{{1,3}})?|{_HUNDREDS})
    (?P<half>\sand\sa\shalf)?\s?(?:{_PERCENT}|(?P<basis>bps?\b|basis\spoints?))
  | (?P<low>{DIGITS})(?=\s?[~–-]\s?{DIGITS}\s?{_PERCENT})
  | (?:(?<![가-힣])연|금리|이율|rate\s(?:of|is)|apy|apr)[은는이가:]?\s?
    (?P<bare>\d{{1,2}}(?:\.\d{{1,4}})?)(?![.,]?\d|{COUNTER}|\s?[십백천만억원~–-])"""


@dataclass(frozen=True)
class Amount:
    """`form` is "won" when the size is explicit, "spoken" when 만 was left out (3천 for 3천만) and has been
    supplied, and "bare" for digits alone. `step` is the last unit shown: 10,000 for 52만원."""

    start: int
    end: int
    value: Decimal
    step: Decimal
    form: Literal["won", "spoken", "bare", "foreign"]


@dataclass(frozen=True)
class Rate:
    start: int
    end: int
    value: Decimal


def find_amounts(text: str) -> Iterator[Amount]:
    position = 0
    while match := rx(_MONEY).search(text, position):
        amount = _amount(match)
        position = amount.end if amount else match.end()
        if amount:
            yield amount


def find_rates(text: str) -> Iterator[Rate]:
    for match in rx(_RATE).finditer(text):
        value = number(match["number"] or match["low"] or match["bare"] or "")
        value += Decimal("0.5") if match["half"] else 0
        start = match.start("bare") if match["bare"] else match.start()
        yield Rate(start, match.end(), value / 100 if match["basis"] else value)


def number(text: str) -> Decimal:
    """A number below a thousand in Sino-Korean or English words, or any in digits."""
    if rx(DIGITS).fullmatch(text):
        return Decimal(text.replace(",", ""))
    whole, *fraction = rx(r"[점쩜]|point").split(text)
    total = Decimal(0)
    for word in rx(rf"{DIGITS}|half|hundred|{any_of(_TENS + ' ' + _ONES)}|[가-힣]").findall(whole):
        if word in ("십", "백", "hundred"):
            size = UNITS.get(word, 100)
            total += (total % 10 or 1) * size - total % 10
        else:
            total += Decimal("0.5") if word == "half" else Decimal(_digit(word))
    places = "".join(_digit(word) for word in rx("[a-z]+|[가-힣]").findall("".join(fraction)))
    return Decimal(1) if whole.strip() == "a" else total + Decimal(f"0.{places}" if places else 0)


def last_place(value: Decimal) -> Decimal:
    return Decimal(10) ** min(int(value.as_tuple().exponent), 0)


def _digit(word: str) -> str:
    return str(SINO.get(word, WORDS.get(word, word))).replace(",", "")


def _amount(match: Match[str]) -> Amount | None:
    won, foreign = match["won"] or match["won_sign"], match["foreign"] or match["foreign_sign"]
    form: Literal["won", "spoken", "bare"] = "won"
    end = match.end()
    if match["korean"]:
        value, step, length = _korean(match["korean"])
        if length < len(match["korean"]):
            end, won, foreign = match.start("korean") + length, None, None
        written = match["korean"][:length]
        if not (won or foreign) and not _is_numeral(written, match.string[end : end + 8]):
            return None
        if not rx("[만조]").search(written) and ("억" in written or not (won or foreign)):
            value, step, form = *_supply_man(value, step), "won" if "억" in written else "spoken"
    elif match["english"]:
        value, step = _english(match["english"])
    else:
        value = number(match["digits"])
        step, form = last_place(value), "won" if won else "bare"
        if not (won or foreign) and rx(COUNTER).match(match.string, end):
            return None
    return Amount(
        match.start(), end, -value if match["minus"] else value, step, "foreign" if foreign else form
    )


def _is_numeral(written: str, after: str) -> bool:
    """Without 원, syllables such as 만, 이만, 오십 and 일조 are more often words than sums."""
    if rx(COUNTER).match(after) and not rx(r"\s|대").match(after):
        return False
    if rx(r"\d").search(written):
        return True
    if written in ("천", "백"):
        return bool(rx(r"$|[^가-힣]|정도|쯤|으로|이[요면야]|[은을]|넣|있").match(after))
    return len(written) > 1 and bool(rx("[백천억]|십.?만").search(written))


def _supply_man(value: Decimal, step: Decimal) -> tuple[Decimal, Decimal]:
    """1억 2천 and 1억2 are 1억 2천만, and 3천5백 is 3천5백만."""
    rest = value % UNITS["억"]
    if value > rest and 0 < rest < 10:
        return value - rest + rest * 10**7, Decimal(10**7)
    return (value + rest * 9999, step * 10**4) if 0 < rest < 10**4 else (value, step)


def _korean(text: str) -> tuple[Decimal, Decimal, int]:
    """The value, its last unit, and the length read: units must fall, so "3천 5천" ends after 3천."""
    total = group = Decimal(0)
    step, big, small, length = Decimal(1), 10**16, 10**4, 0
    before_group = (total, step, length)
    for piece in rx(rf"\s?(?=\S)({DIGITS}|[일이삼사오육칠팔구])?\s?([십백천만억조])?").finditer(text):
        count, unit = number(piece[1]) if piece[1] else None, UNITS.get(piece[2] or "", 1)
        is_particle = piece[2] == "만" and total and not (count or group)  # 3억만 is "only 3억".
        if is_particle or unit >= big or (big == 10**4 and unit == 1 and (count or 0) >= big):
            return before_group
        if (unit < 10**4 and unit >= small) or (group and (count or 0) >= small):
            return before_group if big == 10**4 else (total + group, step, length)
        place = last_place(count) if count is not None else step if group and unit >= 10**4 else Decimal(1)
        step, length = place * unit, piece.end()
        if unit >= 10**4:
            total += (group + count if count is not None else group or 1) * unit
            group, big, small = Decimal(0), unit, 10**4
            before_group = (total, step, length)
        else:
            group, small = group + (1 if count is None else count) * unit, unit
    return total + group, step, length


def _english(text: str) -> tuple[Decimal, Decimal]:
    total, step = Decimal(0), Decimal(1)
    for group in rx(rf"({_GROUP})(?:\s?({_SCALE}))?").finditer(text):
        scale = SCALES.get((group[2] or "")[:2]) or SCALES.get((group[2] or "")[:1], 1)
        count = number(group[1])
        total, step = total + count * scale, last_place(count) * scale
    return total, step
