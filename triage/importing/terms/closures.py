"""Fine print that keeps a product out of plans: it isn't on sale, or it takes no lump sum."""

import re
from datetime import date, timedelta
from itertools import chain

from triage.importing.listing import Listing
from triage.importing.terms.dates import dates_in, every_date, with_year
from triage.importing.terms.draft import Draft
from triage.importing.terms.phrases import INTEREST, lines, statements

OFF_SALE = "the terms say that it is not on sale, so closed to plans"
_NO_LUMP_SUM = "deposits are limited and may take no lump sum, so closed to plans"

_STOPPED = (
    r"(?:판매|신규|가입|모집|개설|접수|취급|특판)(?:기간|한도)?[이가은는을를:]?"
    r"(?:일시|잠정|조기|전면|현재)*(?:종료|중단|중지|마감|정지|소진|끝"
    r"|만료(?<!가입기간만료)(?<!가입기간이만료))"
    r"|판매완료|완판|단종|판매(?:하지|되지|하고있지)않|^[•※(]*(?:종료|폐지)된?상품"
    r"|(?:(?:^|[•※(]|상품[은는]|예금은|통장은)신규|더이상|현재|\d[.일]?(?:부터|이후)[에는]*)"
    r"(?:신규|계좌|가입|개설|판매)+[이가은는을를]?(?:불가|받지않|할수없|제한(?:된|됨|됩))"
    r"|(?:^|[•※(])신규[는은]?불가"
    r"|기존(?:가입자|가입고객|고객)(?:만(?:이용|거래|가입)|전용)"
)
_MAY_STOP = (
    r"(?:소진|달성|초과|도달|마감|종료|중단|중지)"
    r"(?:시|될|할|되면|되는|되더라도|되어도|된경우|가능|후|이후|전|여부)"
    r"|경우|따라|예정|수있|(?:종료|마감|중단)일"
)
_HAS_STOPPED = r"(?:종료|중단|중지|마감)(?:되었|됐|하였|했|된?상품)"
_SALE_DATES = (
    r"(?:판매|모집|가입|신규|개설|접수|특판)(?:가능)?(?:기간|기한|개시|시작)"
    r"|판매일|출시(?!일?~|일부터)|한정판매|한시판매"
    r"|(?:까지|부터|이전|\d일?)[만에]?(?:한시|한정|적으로)*"
    r"(?:판매|모집|(?:신규|가입|개설)+(?:[이가]?가능|할수|$))"
)
_NOT_THE_PRODUCT = r"과세|수수료|카드|서비스|경품|쿠폰|(?:우대|이벤트|특별금리|혜택)(?!통장|예금|상품)"
_OTHER_PRODUCT = r"\([^()]*\)[과와]|판매(?:종료|중단|중지)된[^,]*(?:중복|전환|보유)"

_PERIOD = (
    r"매[일주월달년회]|하루|한달|한번|분기|반기|[건회]당|(?<![\d.])1(?:일|회|주일?|개월|년)"
    r"|(?<![\d개입규설])[일주월연년](?![\d.]+%)"
)
_DEPOSIT = r"입금|입출금(?=한도)|납입|불입|저축|적립|예치|예입|저금|넣을수|가입(?=한도|금액)"
_CEILING = r"최[대고]|한도|까지|이[내하]|미만|초과|가능|제한|범위|~"
_FILLER = (
    r"최[소저]|금?액|(?<=입)금|(?<=[:한도])\d{1,3}(?=~₩)"
    r"|합[계산]|누적|기준|추가|자유롭게|자유|1인|계좌|이상|부터|할수|하여|으?로|에서"
    r"|[은는이가의에을를간별당씩만총내:()/]"
)
_RUN = rf"(?:{_DEPOSIT}|{_PERIOD}|{_CEILING}|₩\d+|{_FILLER})+"
_PERIODIC = (
    rf"(?:{_PERIOD}).*(?:₩\d+(?!\d|이상|부터)|이상(?:{_DEPOSIT})?[은는]?$)"
    rf"|₩\d+[^₩]*[/(](?:{_PERIOD})\)?$"
)
_GOING_OUT = (
    rf"(?:{_PERIOD})?(?:이체|출금(?<!입출금)|인출|송금|결제)(?:한도|금액)?"
    rf"(?:{_PERIOD}|최[대고]|[은는:()])*₩\d+(?!\d|[^,]*입금$)"
)
_BARE_LIMIT = r"^[•※]*(?=(?:매?월|1일|하루)(?:한도:?₩\d+|(?:최대)?₩\d+한도)$)"
_ONLY_SOME_MONEY = r"(?:급여|연금|수당|지원금|잔돈|자동저축)[가-힣]{0,8}만입금(?:이?가능|할수)"
_A_CONDITION = r"[시인일]?경우|시|하면|한?고객|실적|에?대[해하]|적용|우대|연?[\d.]+%|이?체|출금|인출|송금"
_OTHER_LIMITS = r"atm|자동화기기|현금|무통장|과세|한도제한|포인트|캐시백"


def heed_closures(draft: Draft) -> None:
    listing, today = draft.listing, draft.fields["as_of"]
    if draft.fields["restricted_to"]:
        return
    said = [x for text in (listing.rates, *listing.bonuses, listing.notes) for x in statements(text)]
    said += statements(listing.who)
    limits = [f"입금한도{line.lstrip('•※')}" for line in lines(listing.limit)]
    first, last = _sale_window(listing, said, today)
    if any(map(_limits_deposits, said + limits)):
        draft.close(_NO_LUMP_SUM)
    elif not first <= today <= last:
        draft.close(OFF_SALE)
    elif last < date.max:
        draft.doubts[f"its sale ends on {last}"] = None


def _sale_window(listing: Listing, said: list[str], today: date) -> tuple[date, date]:
    """The first and the last day on which it can be opened."""
    first, last = date.min, date.max
    others = map(lines, (listing.name, listing.limit, listing.channels, listing.who_limited[:200]))
    for line in chain(said, *others):
        for part in _parts(with_year(re.sub(_OTHER_PRODUCT, "", line), today.year)):
            stopped, days = re.search(_STOPPED, part), dates_in(part)
            is_for_sale = re.search(f"판매(?:기간|종료|중단|중지)(?!.*(?:{_NOT_THE_PRODUCT}))", part)
            if re.search(_NOT_THE_PRODUCT, part) and not is_for_sale:
                continue
            if stopped or re.search(_SALE_DATES, part):
                ends = [day for key, day in days.items() if key != "open_from"]
                if stopped and not ends and not re.search("~|부터.*소진", part):
                    ends = every_date(part)[-1:]
                if stopped and not ends and (re.search(_HAS_STOPPED, part) or not re.search(_MAY_STOP, part)):
                    return first, date.min
                is_too_late = stopped and len(every_date(part)) == 1 and re.search("부터|이후", part)
                last = min([last, *(day - timedelta(bool(is_too_late)) for day in ends)])
                starts = [days["open_from"]] if "open_from" in days and not is_too_late else []
                if not ends and re.search("개시|시작|출시", part):
                    starts = every_date(part)[:1]
                first = max([first, *starts])
    return first, last


def _parts(line: str) -> list[str]:
    """An aside that only warns, as in "(한도 소진 시 조기 종료)", doesn't soften the rest."""
    return re.split(r"(?<!시)(?<!경우),(?!\d)|\((?=[^()\d]*(?:소진|조기|우대|이벤트))", line)


def _limits_deposits(line: str) -> bool:
    if re.search(_ONLY_SOME_MONEY, line):
        return True
    line = re.sub(_GOING_OUT, "|", re.sub(_BARE_LIMIT, "입금", line))
    for part in re.split(r",(?![월연매]|1[일회]|최대)", line):
        part = part.replace(",", "")
        if re.search(_OTHER_LIMITS, part):
            continue
        for run in re.finditer(_RUN, part):
            words, after = run[0], part[run.end() :]
            is_refused = re.match("불가|할?수?없", after)
            if not (re.search(_DEPOSIT, words) and "₩" in words and re.search(_PERIODIC, words)):
                continue
            if not is_refused and not re.search(r"₩\d+(?!\d|이상|부터|초과)", words):
                continue
            is_stated = is_refused or re.search(
                f"(?:{_DEPOSIT})[이가]?(?:한도|가능).*₩|(?:가능|제한)$", words
            )
            if is_stated or not (re.match(_A_CONDITION, after) or re.search(f"{INTEREST}|수수료", part)):
                return True
    return False
