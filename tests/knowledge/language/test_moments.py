from datetime import UTC, datetime

import pytest

from knowledge.language.moments import moment_of

NOW = datetime(2027, 1, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2026/12/31 21:00:00", "2026-12-31 21:00"),
        ("Fri, 01 Jan 2027 09:00:00 JST", "2027-01-01 00:00"),
        ("2026年12月31日(木) 午後9時30分", "2026-12-31 12:30"),
        ("令和８年１２月３１日 21:00", "2026-12-31 12:00"),
        ("木, 31 12月 2026 21:00:00 +0900", "2026-12-31 12:00"),
        ("2026-12-31T21:00:00.123-05:00", "2027-01-01 02:00"),
        ("20261231T210000Z", "2026-12-31 21:00"),
        ("Thursday, December 31, 2026 9:05 PM EST", "2027-01-01 02:05"),
        ("Thu Dec 31 21:00:00 CET 2026", "2026-12-31 20:00"),
        ("Thu, 31 Dec 26 21:00 GMT+5:30", "2026-12-31 15:30"),
        ("31.12.2026 21:00", "2026-12-31 21:00"),
        ("1798750800", "2026-12-31 21:00"),
        # Where the words leave room, the latest moment that they allow.
        ("2026/12/31", "2026-12-31 23:59"),
        ("2027-01-01", "2027-01-01 12:00"),
        ("01/02/2020", "2020-02-01 23:59"),
        ("3 janvier 2019", "2019-12-31 23:59"),
        ("soon", None),
        ("21:00", None),
        (None, None),
    ],
)
def test_a_date_is_read_as_its_publisher_meant(written, moment):
    assert moment_of(written, now=NOW) == (moment and datetime.fromisoformat(f"{moment}Z"))
