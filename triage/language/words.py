"""The words of a Korean or English text, as routing and search see them."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

# Words that make a sentence a question but say nothing of its subject.
_FILLER = re.compile(
    r"a|an|the|i|me|my|we|our|you|your|it|its|this|that|there|is|are|am|was|be|do|does|did|can|could|should"
    r"|would|will|have|has|get|to|of|in|on|at|for|with|about|and|or|if|so|any|what|how|when|where|which|why|ok|okay"
    r"|who|please|tell|explain|mean|need|want|know|like|been|s|t|m|d|ve|ll|re"
    r"|today|tomorrow|yesterday|now|still|오늘[은도]?|내일[은도]?|어제|지금|이제|아직도?"
    r"|(?:뭐|뭔|뭘|무엇|무슨|어떻|어떤|어때|어떡|얼마|언제|알려|설명|궁금|그럼|그러|그리고|그런|혹시|어디|싶).*"
    r"|[이그저](?:거|건|게|것.?)?|좀|왜|몇|수|때|거|것|제가?|내가?|[나저]는|줘요?|주세요"
    r"|[하해할한합되돼될된됩있없](?:[나까니어야면도는지고]*[요다죠]?)"
)
_ENDING = re.compile(
    r"(?<=.)(?:[은는을를]요?|[하되인]?(?:나요|가요|까요)|이?에요|이야|예요|입니다|[해돼어아]요)$"
    r"|(?<=..)(?:에서|으로|까지|부터|이란|이랑|[하되]면|하(?:고|려[고면]|는)|[해돼][야도]|[이가에의도로란랑와과만요])$"
)
# Neither is about books: "booking" is reserving, and the subject of "book a room" is the room.
_BOOKING = re.compile(r"\bbook(?:ings?|ed|able)\b")
_BOOK_A = re.compile(r"\bbook(?= (?:an?|me|us|my|one)\b)")


def words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).casefold()
    text = _BOOK_A.sub("get", _BOOKING.sub("reserve", text))
    return re.findall(r"[가-힣]+|\d+|[^\W\d_가-힣]+", text)


def keywords(text: str) -> list[str]:
    """The words that carry the subject, without their Korean particles."""
    return [_ENDING.sub("", word) for word in words(text) if not _FILLER.fullmatch(word)]


def pieces(word: str) -> list[str]:
    """Pairs of syllables find Korean words however they are spaced; English words go by their stem."""
    if word.isdigit():
        return [word]
    if word.isascii():
        return [_stem(word)[:6]]
    return [word[start : start + 2] for start in range(max(len(word) - 1, 1))]


@lru_cache(maxsize=20_000)
def meanings(word: str) -> tuple[str, ...]:
    """A name for each line of synonyms.txt that the word belongs to."""
    if word.isascii():
        parts = [_stem(word)]
    else:
        marked = f"^{word}"
        parts = [marked[start : start + size] for start in range(len(marked)) for size in range(1, 5)]
    return tuple(dict.fromkeys(_synonyms()[part] for part in parts if part in _synonyms()))


def _stem(word: str) -> str:
    stem = re.sub(r"(?<=...)(?:ing|ed|es|(?<!s)s|e|y|ies)$", "", word)
    return re.sub(r"(.)\1$", r"\1", stem)


@cache
def _synonyms() -> dict[str, str]:
    lines = Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines()
    groups = [line.split() for line in lines if not line.startswith("#")]
    return {_stem(entry) if entry.isascii() else entry: f"≈{group[0]}" for group in groups for entry in group}
