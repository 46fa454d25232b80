"""Telling parking accounts from the other products that lists mix in."""

import re
import unicodedata

TERM_DEPOSIT, INSTALMENTS, CMA = "정기예금", "적금", "CMA or fund"

_NAMES = {
    CMA: r"(?<![a-z])(?:cma|mmf|mmw|rp|etf)(?![a-z])|발행어음|펀드|신탁|채권",
    INSTALMENTS: r"적금|적립식|부금|청약|^savings?$|instal",
    TERM_DEPOSIT: r"정기예[금탁]|회전식?예금|거치식|만기|^deposits?$|(?:term|time|fixed) ?deposit",
    "loan": r"대출|마이너스|^loans?$",
    "ISA or pension": r"(?<![a-z])(?:isa|irp)(?![a-z])|연금저축|퇴직연금|보험",
}
_PARKING = r"파킹|parking|입출금|보통예금|저축예금|자유예금"
_NO_BANK = r"(?:증권|종금|종합금융|금융투자|자산운용|securities)$"
_MATURES = r"만기후|만기일시|(?:가입|계약)기간[:은]*\d+(?:개월|년)"


def other_kind(fields: dict[str, str], heading: str = "") -> str | None:
    """What it is instead of a parking account. What the list states counts for more than a name."""
    said = {name: _squeezed(text) for name, text in fields.items()}
    name = said.get("name", "")
    if stated := _named(said.get("kind", "")):
        return stated
    if re.search(_NO_BANK, said.get("bank", "")) or re.search(r"(?<![a-z])cma", name):
        return CMA
    if re.search("외화|달러|엔화", said.get("kind", "") + name):
        return "foreign currency account"
    if re.search(_PARKING, said.get("kind", "") + name):
        return None
    if named := _named(name) or _named(_squeezed(heading)):
        return named
    has_term = re.search("[1-9]", said.get("term", "") + said.get("after_maturity", ""))
    terms = "|".join(said.get(field, "") for field in ("rates", "notes", "payout"))
    # A 통장 that names a period is more often an account whose rate ends, as its terms then show.
    return TERM_DEPOSIT if has_term or (re.search(_MATURES, terms) and "예금" in name) else None


def _named(text: str) -> str | None:
    if re.search(_PARKING, text):
        return None
    return next((kind for kind, words in _NAMES.items() if re.search(words, text)), None)


def _squeezed(text: str) -> str:
    """A space stays only between Latin words, so that "KB CMA" still has the word CMA."""
    text = unicodedata.normalize("NFKC", text[:10_000]).casefold().replace("_", " ")
    return re.sub(r"(?<![a-z])\s|\s(?![a-z])|\(주\)", "", text)
