"""The least and the most that an account takes."""

import re

from triage.importing.terms.draft import Draft
from triage.importing.terms.phrases import Range, lines, ranges

_STATED = (
    r"(?:가입|예치|입금|보관|저축|납입)(?:가능)?(?:한도|금액)"
    r"|최[저소](?:가입|예치|입금|신규|개설)|최[고대]한도|까지(?:입금|예치|보관)|이상(?:부터|으로)?(?:가입|신규|개설)"
    r"|(?:(?:신규|가입|개설)(?:시|할때|금액)|(?:최초|초회|첫)(?:입금|예치))[^₩]{0,8}₩\d+이상"
)
_UNRELATED = r"%|이체|출금|과세|보호|지정|우대|금리|이율|[1매]일|[1매]회|월|수수료|증정|경품|혜택"
_NO_LIMIT = r"없|무제한|자유|않|^\W*(?:無|x|n/?a|null|nan|none|nolimit|unlimited|₩[01](?!\d).*)?\W*$"


def read_deposit_limits(draft: Draft) -> list[str]:
    """Set them, and return what may be a limit but could not be read."""
    listing = draft.listing
    unread = list(listing.unread)
    parts = [part for line in lines(listing.limit) for part in re.split(r",(?!\d{3})(?![^(]*\))", line)]
    in_field = [_as_ceiling(part) for part in parts if not _is_unrelated(part)]
    elsewhere = [line for line in lines(f"{listing.rates}\n{listing.notes}") if re.search(_STATED, line)]
    lows, highs = [], []
    for line in in_field + [line for line in elsewhere if not _is_unrelated(line)]:
        spans = _ranges(line)
        lows += [span.over + 1 for span in spans if span.over and not re.search("초과|넘", line)]
        if tops := [span.up_to for span in spans if span.up_to]:
            highs.append(max(tops) if "증액" in line else min(tops))
    least = draft.fields["min_balance"] = min(lows, default=0)
    most = max(highs, default=None) if "증액" in listing.limit else min(highs, default=None)
    if most is not None and most >= least:
        draft.fields["max_balance"] = most
    elif most is not None or not _says_no_ceiling(in_field):
        unread.append(f"the limit: {listing.limit or 'its most is below its least'}")
    allowed = "".join(lines(listing.top_range))
    if not (re.search(_NO_LIMIT, allowed) or _ranges(_as_ceiling(allowed))):
        unread.append(f"the top rate's range: {listing.top_range}")
    return unread


def _is_unrelated(line: str) -> bool:
    return bool(re.search(_UNRELATED, re.sub(r"\(.*?\)", "", line)))


def _as_ceiling(line: str) -> str:
    """In the field for limits, one sum with no word for its side is the most."""
    line = re.sub(r"(₩\d+)[을를]?초과[^₩]{0,8}(?:불가|할수없)", r"\1이하", line)
    bare = re.sub(r"\(.*?\)", "", line)
    bare = re.sub(r"^\d{4,15}$", r"₩\g<0>", bare.replace(",", ""))
    if bare.count("₩") != 1 or re.search(r"단위|₩\d{1,3}(?!\d)", bare) or _ranges(bare):
        return line
    return re.sub(r"₩\d+", r"\g<0>이하", bare)


def _ranges(line: str) -> list[Range]:
    line = re.sub(r"\([^()]*(?:과세|금리|이율|우대)[^()]*\)", "", line)
    return list(ranges(re.sub(r"(최[저소][가-힣:]{0,8}₩\d+)(?![\d이])", r"\1이상", line)))


def _says_no_ceiling(field: list[str]) -> bool:
    """Whether it says so, or gives only a least sum, and has no figure that was passed over."""
    has_least = any(map(_ranges, field))
    least = r"₩\d+(?:이상|부터|~)|최[저소][가-힣:]{0,8}₩\d+|₩[01](?!\d)"
    rest = re.sub(rf"{least}|1인당?|1계?좌", "", "|".join(field))
    says_none = not rest.strip("|") or any(re.search(_NO_LIMIT, line) for line in field)
    return not re.search(r"\d", rest) and (has_least or says_none)
