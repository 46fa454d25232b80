import pytest

from triage.desks.parking.reader.names import find_names
from triage.language.text import normalize
from triage.savings import load_catalog

CATALOG = load_catalog()


def named(text):
    return [name.products or name.banks for name in find_names(normalize(text), CATALOG)]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("카뱅 세이프박스에", "kakao-safe-box"),
        ("K bank Plus Box", "kbank-plus-box"),
        ("플러스빡스", "kbank-plus-box"),
        ("OK짠테크통장Ⅱ", "ok-jjantech-2"),
        ("다올 Fi 쌈짓돈3 통장", "daol-ssamjitdon-3"),
        ("웰컴 주거래통장", "welcome-main"),
        ("토스뱅크 통장", "toss-account"),
        ("토스뱅크 빼고", "토스뱅크"),
        ("신한은행", "신한은행"),
        ("SBI저축은행", "교보SBI저축은행"),
    ],
)
def test_a_name_is_found_as_people_write_it(text, meant):
    assert named(text) == [(meant,)]


@pytest.mark.parametrize(
    "text", ["계산은 저축은행 빼고", "통장 하나 빼고", "우리 집", "카카오페이", "파킹통장 5개"]
)
def test_everyday_words_are_not_names(text):
    assert named(text) == []


def test_a_product_that_is_not_listed_is_not_taken_for_another_of_its_bank():
    assert named("모니모 KB 매일이자통장") == [()]
