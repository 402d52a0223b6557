import pytest

from kddsem.model.errors import UsageError
from kddsem.model.times import parse_time, zone_of


@pytest.mark.parametrize(
    ("text", "instant", "precision", "day", "assumed"),
    [
        ("2013", "2013-01-01T00:00:00", "year", "2013", True),
        ("201302", "2013-02-01T00:00:00", "month", "2013-02", True),
        ("2013-02", "2013-02-01T00:00:00", "month", "2013-02", True),
        ("20240229", "2024-02-29T00:00:00", "day", "2024-02-29", True),
        ("2024030423-05", "2024-03-05T04:00:00", "hour", "2024-03-04", False),
        ("202403042330-500", "2024-03-05T04:30:00", "minute", "2024-03-04", False),
        ("20240304233000.250+0530", "2024-03-04T18:00:00.250000", "second", "2024-03-04", False),
        ("2024-03-04 23:30:00Z", "2024-03-04T23:30:00", "second", "2024-03-04", False),
        ("2024-03-04T24:00:00Z", "2024-03-05T00:00:00", "second", "2024-03-04", False),
    ],
)
def test_a_time_keeps_its_precision_and_its_written_day(text, instant, precision, day, assumed):
    moment = parse_time(text)
    assert moment.instant.isoformat() == instant + "+00:00"
    assert (moment.precision, moment.partial_date, moment.assumed) == (precision, day, assumed)


@pytest.mark.parametrize(
    "text", ["", "20230229", "200130311", "03/04/2024", "2024-13", "202403042500", "2024-03-04+50"]
)
def test_what_is_no_time_is_not_guessed(text):
    assert parse_time(text) is None


def test_a_declared_zone_follows_summer_time_and_yields_to_an_offset():
    assert parse_time("2024-01-15T12:00", "Europe/Madrid").instant.hour == 11
    assert parse_time("2024-07-15T12:00", "Europe/Madrid").instant.hour == 10
    assert parse_time("2024-07-15T12:00Z", "Europe/Madrid").instant.hour == 12


@pytest.mark.parametrize("name", ["Mars/Olympus", "../etc", "Europe", "+99"])
def test_an_unknown_zone_is_a_wrong_call(name):
    with pytest.raises(UsageError, match="no time zone"):
        zone_of(name)
