from datetime import date

import numpy as np
import pytest

from memwarden_gateway.governance.reading.ranking.dates import Date, dates_in, nearness

SPELLINGS = ["8 May 2024", "8th of May, 2024", "MAY 8, 2024", "May the 8th 2024", "2024-05-08T10:00Z", "2024/5/8"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((f"What came on {spelling}?", [(2024, 5, 8)]) for spelling in SPELLINGS),
        ("2024年5月8日", [(2024, 5, 8)]),
        ("25.12.2023", [(2023, 12, 25)]),
        ("5/8/2024", [(2024, 5, 8), (2024, 8, 5)]),
        ("Sept. 2021 or 2022-03", [(2022, 3, 0), (2021, 9, 0)]),
        ("in May 2024", [(2024, 5, 0)]),
        ("in March, or on Dec 3", [(0, 12, 3), (0, 3, 0)]),
        ("during 2019", [(2019, 0, 0)]),
        ("May I march with April in June's band?", []),
        ("invoice 2024, order-2024-05-08, v1.2.2024, 2024-13-01, 31/31/2024, 3 mayors, in 20245", []),
    ],
)
def test_dates_are_read_as_people_write_them(text, expected):
    assert dates_in(text, is_english=True) == expected


def test_only_numbers_are_dates_in_other_languages():
    assert dates_in("in May, 2024-05-08", is_english=False) == [(2024, 5, 8)]


def test_only_a_few_dates_of_a_query_count():
    assert len(dates_in(" ".join(f"in {year}" for year in range(1900, 2100)), is_english=True)) == 8


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ([(0, 12, 0)], {"2023-11-30": 0, "2023-12-01": 1, "2023-12-31": 1, "2024-01-07": 0.5, "2024-01-08": 0}),
        ([(0, 2, 29)], {"2023-03-01": 0, "2024-02-29": 1}),
        ([(2024, 0, 0), (2024, 3, 1)], {"2024-10-01": 1, "0001-01-01": 0, "9999-12-31": 0}),
        ([(2024, 4, 31)], {"2024-04-30": 0, "2024-05-01": 0}),
    ],
)
def test_a_date_covers_its_days_and_half_covers_the_next_week(dates, expected):
    days = np.array([(date.fromisoformat(day) - date(1970, 1, 1)).days for day in expected], np.int32)
    assert nearness([Date(*each) for each in dates], days, [0, 2023, 2024]).tolist() == list(expected.values())
