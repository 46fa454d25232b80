"""A list of counts, such as "어제 환불 3건, 로그인 오류 7건", and the days that they belong to."""

import datetime as dt
import re
from dataclasses import dataclass, field

from triage.language.dates import Day, find_dates
from triage.language.durations import NATIVE, count
from triage.language.text import rx

Counts = list[tuple[str, int]]

_DAY = "\0"  # Stands in the text for a date that has been read.
_COMPARISON = r"""(?i)(?<=[\d건a-z])\s?
        \([^()]{0,60}(?:\d\s?건|보다|대비|증가|감소|\+|▲|▼|than|from|vs)[^()]{0,60}\)
    | (?:지난\s?)?(?<!\w)\w{1,10}\s?(?:보다|대비)(?:\s\d+\s?[건%])?\s(?:늘|줄|증가|감소|많|적)\w*
    | \b(?:up|down)\s(?:\d+%?\s)?from\s(?:last\s)?\w+"""
_ITEM_ENDS = r"""(?<=\d)\s?(?:건|개|회|명)
    (?:이고|이랑|하고|과|와|이?요|이야|이에요|입니다|이었\w*|\s?(?:있었|들어왔|접수[됐되])\w*)?
    (?!월|\s?이[상하])"""
_SEPARATOR = r"""[,;\n!|] | (?<=\?) | \.(?!\d) | \s/\s | \band\b | :(?!\s*\d+\s*(?:건|[,;\n]|$))
    | (?:(?<=[가-힣]\d)|(?<=[가-힣]\d\d)|(?<=[가-힣]\s\d)|(?<=[가-힣]\s\d\d))\s(?=[가-힣])"""
_NUMBER = r"(?P<number>(?<![\d.~-])\d{1,9})"
_COUNT_LAST = rf"(?P<issue>.{{0,120}}?){_NUMBER}(?:건|\s(?:tickets?|cases?))?"
_COUNT_FIRST = rf"""(?i)(?:(?:we\s)?(?:had|got|have)\s|there\s(?:were|are)\s|[-*•]\s)?
    {_NUMBER}x?\s(?P<issue>[a-z].*)"""
_PADDING = r"""(?i)^(?:\W | (?:그리고|및)\s
        | (?:들어온\s|접수된\s)?(?:문의|접수|티켓|내역|현황|건수)[은는]\s(?=\w))+
    | (?:[^\w)]|(?<=\w\w)(?<!추|평)[은는이가]|\b(?:tickets?|cases?|x))+$"""
_SENTENCE = r"""(?i)\?|\w[은는]\s|(?:아니|말|없|빼|었|았|였)(?:고|라|는데)|보다|대비
    |(?<!\w)(?:그?\s?중|더|약)(?!\w)
    |\b(?:i|me|my|you|it|is|are|was|were|what|how|why|at|than|more|fewer|of\s(?:them|which))\b"""
_TOTAL = r"(?i)(?:문의\s)?(?:총|총계|전체|합계|모두|(?:in\s)?total)(?:\s문의)?"
_COURTESY = r"""(?i)(?:\W | 안녕(?:하세요)? | 감사합니다 | 고마워요?
    | 문의 | 접수 | 티켓 | 내역 | 현황 | 건수 | [은는]
    | (?:정리|요약|기억)\s?(?:좀\s)?해\s?(?:줘요?|주세요) | 부탁(?:해요?|합니다|드립니다) | 도움말
    | \b(?:hi|hello|help|thanks|thank\syou|please|summari[sz]e|tickets|counts)\b)*+"""
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)\w*|.요일"
_AROUND_A_DAY = (
    rf"(?i)(?:\b(?:on|for)\s)?{_DAY}(?:일?자?(?:에는|[은는에엔의])?(?![가-힣])|'s)?(?:\s?\(\w{{1,3}}\))?"
)


@dataclass
class Tally:
    entries: list[Day | tuple[str, int]] = field(default_factory=list)
    """Dates and counts, in the order of the message."""
    remarks: list[str] = field(default_factory=list)
    """Comparisons, breakdowns, and a total that the counts don't add up to: none changes a count."""
    unread: list[str] = field(default_factory=list)
    stray_days: list[Day] = field(default_factory=list)
    """Dates in the unread clauses, which may or may not be those of the counts."""

    @property
    def counts(self) -> Counts:
        return [entry for entry in self.entries if not isinstance(entry, Day)]

    @property
    def days(self) -> list[Day]:
        return [entry for entry in self.entries if isinstance(entry, Day)]


def read_counts(text: str, today: dt.date) -> Tally:
    tally = Tally(remarks=[remark.strip() for remark in rx(_COMPARISON).findall(text)])
    text = _with_plain_dates(rx(_COMPARISON).sub(",", text))
    days = _days(text, today)
    dates = [(day, text[day.start : day.end]) for day in days]
    for day in reversed(days):
        text = text[: day.start] + _DAY + text[day.end :]

    totals = []
    for clause in _clauses(text):
        own = [dates.pop(0) for _ in range(clause.count(_DAY))]
        words = " ".join(rx(_AROUND_A_DAY).sub(" ", clause).split())
        quoted = clause
        for _, date_words in own:
            quoted = quoted.replace(_DAY, date_words, 1)

        counted, entries = _count(words), [day for day, _ in own]
        if counted is None and rx(_COURTESY).fullmatch(words):
            tally.entries += entries
        elif counted is None:
            tally.unread.append(quoted)
            tally.stray_days += entries
        elif rx(_TOTAL).fullmatch(counted[0]):
            tally.entries += entries
            totals.append((quoted, counted[1]))
        else:
            tally.entries += [counted, *entries] if clause.endswith(_DAY) else [*entries, counted]
    tally.remarks += [words for words, total in totals if total != sum(n for _, n in tally.counts)]
    return tally


def by_day(tally: Tally, today: dt.date) -> dict[dt.date, Counts]:
    """Dates stand before their counts, or all after them. Empty if it can't be told whose a count is."""
    if not tally.days:
        is_today = all(day.exact and _reported_day(day, today) == today for day in tally.stray_days)
        return {today: tally.counts} if is_today else {}
    dates_lead = isinstance(tally.entries[0], Day)
    days: dict[dt.date, Counts] = {}
    current = None
    for entry in tally.entries if dates_lead else reversed(tally.entries):
        if isinstance(entry, Day):
            if not entry.exact:
                return {}
            current = days.setdefault(_reported_day(entry, today), [])
        elif current is None:
            return {}
        else:
            current.insert(len(current) if dates_lead else 0, entry)
    return dict(sorted(days.items())) if all(days.values()) else {}


def _with_plain_dates(text: str) -> str:
    """At the head of a report, 12.24 and 20261224 are dates. Anywhere else they are numbers."""
    text = re.sub(r"^(\W*)(1[0-2]|0?[1-9])[-.](\d\d?)(?=[\s:,])", r"\1\2/\3", text)
    return re.sub(r"^(\W*)(20\d\d)([01]\d)([0-3]\d)(?!\d)", r"\1\2-\3-\4", text)


def _days(text: str, today: dt.date) -> list[Day]:
    lowered = re.sub("[A-Z]+", lambda capitals: capitals[0].lower(), text)
    days: list[Day] = []
    for day in find_dates(lowered, today):
        if lowered.endswith(("black ", "cyber "), 0, day.start):
            continue
        if days and (both := _joined(days[-1], day, lowered)):
            days[-1] = both
        else:
            days.append(day)
    # Beside a day, the 연말 of "연말 이벤트 3건" is part of an issue's name.
    has_a_day = any(day.exact for day in days)
    return [day for day in days if day.exact or day.past is None or not has_a_day]


def _joined(one: Day, other: Day, text: str) -> Day | None:
    """A date with its own weekday, as in "12월 3일 목요일" and "Thu, Dec 3", is one day."""
    if not (one.past and other.past) or text[one.end : other.start].strip(" ,"):
        return None
    is_weekday_first = rx(_WEEKDAY).fullmatch(text, one.start, one.end)
    is_weekday_last = rx(_WEEKDAY).fullmatch(text, other.start, other.end)
    if one.past.first.weekday() != other.past.first.weekday() or not (is_weekday_first or is_weekday_last):
        return None
    date = other if is_weekday_first else one
    return Day(one.start, other.end, date.past, date.future)


def _reported_day(day: Day, today: dt.date) -> dt.date:
    """Reports look back, but 12/26 on the 25th is tomorrow rather than a year ago."""
    assert day.past and day.future
    return day.future.first if (today - day.past.first).days > 335 else day.past.first


def _clauses(text: str) -> list[str]:
    text = re.sub(r"(?m)^\d\d?[.)] ", "", text)  # A numbered list.
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text)
    text = rx(rf"(?<!\S)({NATIVE})\s?(?=[건개])").sub(lambda word: str(count(word[1])), text)
    text = rx(_ITEM_ENDS).sub("건,", text)  # After a counted unit a new item begins, comma or not.
    return [clause.strip() for clause in rx(_SEPARATOR).split(text)]


def _count(words: str) -> tuple[str, int] | None:
    found = rx(_COUNT_FIRST).fullmatch(words)
    if not found or words.endswith("건"):
        found = rx(_COUNT_LAST).fullmatch(words)
    if not found:
        return None
    issue = rx(_PADDING).sub("", found["issue"][:120])
    is_a_name = 0 < len(issue.split()) <= 5 and len(issue) <= 80 and not rx(_SENTENCE).search(issue)
    return (issue, int(found["number"])) if is_a_name else None
