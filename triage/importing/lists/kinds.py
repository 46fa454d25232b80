"""Telling parking accounts from the other products that lists mix in."""

import re
import unicodedata

TERM_DEPOSIT, INSTALMENTS, CMA = "정기예금", "적금", "CMA or fund"

_NAMES = {
    CMA: r"(?<![a-z])(?:cma|mmf|mmw|rp|etf)(?![a-z])|발행어음|펀드|신탁|채권",
    INSTALMENTS: r"적금|적립(?:식|예금)|부금|청약|^savings?$|instal",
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
    if re.search(_PARKING, said.get("kind", "") + name) and not name.endswith(("적금", "정기예금")):
        return None
    if named := _named(re.sub(_PARKING, "", name)) or _named(_squeezed(heading)):
        return named
    has_term = re.search("[1-9]", said.get("term", "") + said.get("after_maturity", ""))
    has_term = has_term or re.search("만기일시", said.get("payout", ""))
    terms = said.get("rates", "") + said.get("notes", "")
    # A 통장 that names a period is more often an account whose rate ends, as its terms then show.
    return TERM_DEPOSIT if has_term or (re.search(_MATURES, terms) and "예금" in name) else None


def may_be_a_term_deposit(fields: dict[str, str]) -> bool:
    """A name such as 플러스예금, where nothing says that the money can be taken out at any time."""
    everything = _squeezed(" ".join(fields.values()))
    return _squeezed(fields["name"]).endswith("예금") and not re.search(f"{_PARKING}|수시", everything)


def _named(text: str) -> str | None:
    if re.search(_PARKING, text):
        return None
    return next((kind for kind, words in _NAMES.items() if re.search(words, text)), None)


def _squeezed(text: str) -> str:
    """A space stays only between Latin words, so that "KB CMA" still has the word CMA."""
    text = unicodedata.normalize("NFKC", text[:10_000]).casefold().replace("_", " ")
    return re.sub(r"(?<![a-z])\s|\s(?![a-z])|\(주\)", "", text)
