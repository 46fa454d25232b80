"""The figures are what release ea5aac9 gave on its own catalog: staying put, then the three plans."""

from datetime import date
from pathlib import Path

import pytest

from triage.savings import load_catalog, plan
from triage.savings.saver import Saver

RELEASED = load_catalog(Path(__file__).with_name("catalog-1.toml"))


@pytest.mark.parametrize(
    ("fields", "nets"),
    [
        ({"amount": 500000, "months": 6}, [229, 10692, 10710, 10710]),
        ({"amount": 3000000, "months": 12, "assume": "all"}, [2559, 145736, 185627, 185627]),
        ({"amount": 30000000, "months": 6}, [12680, 452106, 455134, 455134]),
        (
            {"amount": 30000000, "months": 6, "assume": "all", "savings_banks": False},
            [12680, 393210, 424986, 457331],
        ),
        ({"amount": 52345678, "months": 12, "assume": "all"}, [44340, 1567290, 1702809, 1702809]),
        (
            {"amount": 80000000, "months": 3, "current_rate": "2.5", "existing": {"케이뱅크": 60000000}},
            [417210, 584100, 585882, 585882],
        ),
        (
            {"amount": 230000000, "months": 24, "last_opened_on": "2026-12-18"},
            [390058, 5750156, 13020839, 13020839],
        ),
        (
            {
                "amount": 150000000,
                "months": 9,
                "answers": {"limit_lift": "yes", "salary": "yes"},
                "max_accounts": 4,
            },
            [95326, 2214967, 3280815, 3280815],
        ),
    ],
)
def test_a_request_without_dates_gives_the_released_figures(fields, nets):
    advice = plan(RELEASED, Saver(**fields), date(2026, 12, 25))
    assert [advice.present.net, *(each.net for each in advice.plans)] == nets
