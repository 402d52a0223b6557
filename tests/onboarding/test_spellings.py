import pytest

from kddsem.mapping import dates
from kddsem.mapping.functions import FUNCTIONS
from kddsem.onboarding import unit_names


@pytest.mark.parametrize(
    ("text", "spelling", "expected"),
    [
        ("03.08.1965", "day first", "1965-08-03"),
        ("01/30/2024 12:14 AM", "month first", "2024-01-30T00:14"),
        ("Tue, 5 Mar 2024 14:05:09 GMT", "year first", "2024-03-05T14:05:09+00:00"),
        ("March 5, 2024 2 pm", "year first", "2024-03-05T14:00"),
        ("5 de marzo de 2024 a las 9h30", "year first", "2024-03-05T09:30"),
        ("1er août 2023", "year first", "2023-08-01"),
        ("05MAR2024:14:05:09", "year first", "2024-03-05T14:05:09"),
        ("20240305140509+0100", "year first", "2024-03-05T14:05:09+0100"),
        ("05032024", "day first", "2024-03-05"),
        ("2024/03/05", "day first", "2024-03-05"),
        ("00.03.2024", "day first", "2024-03"),
        ("1709647509", "unix seconds", "2024-03-05T14:05:09+00:00"),
        ("/Date(1709647509000+0100)/", "year first", "2024-03-05T14:05:09+00:00"),
        ("45356,5", "spreadsheet days", "2024-03-05T12:00:00"),
        ("13/02/2024", "unknown", "2024-02-13"),
        ("02/02/2024", "unknown", "2024-02-02"),
        ("01/02/2024", "unknown", None),
        ("01/02/2024", "year first", None),
        ("02/13/2024", "day first", None),
        ("30.02.2024", "day first", None),
        ("05.03.2024 25:00", "day first", None),
        ("1e400", "unix seconds", None),
    ],
)
def test_dates(text, spelling, expected):
    assert dates.iso(text, spelling) == expected


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        ("time", ("2024-03-05T22:00+01:00", "year first", "0115"), "2024-03-06T01:15+01:00"),
        ("time", ("2024-03-05T22:00", "year first", "", "PT2H30M"), "2024-03-06T00:30:00"),
        ("time", ("2024-03-05", "year first", "", "7", "d"), "2024-03-12"),
        ("time", ("01022024", "unknown"), "?01022024"),
        ("birth", ("01.02.48", "day first", 2026), "1948-02-01"),
        ("number", ("< 1.234,50", "comma"), "<1234.50"),
        ("number", ("0.5", "comma"), "0.5"),
        ("number", ("1,234.5 mg", "point", True), "1234.5"),
        ("number", ("1,5", "point"), "1,5"),
        ("number", ("2 or more", "comma"), "2 or more"),
        ("unit", ("4,2 L", "mL"), "L"),
        ("unit", ("120/80", "mmHg"), "mmHg"),
        ("end", ("-2,0 - 2,0", 1, "comma"), "-2.0"),
        ("end", ("<5", 2, "point"), "5"),
        ("rate", ("4", "ms"), "250.0"),
        ("samples", (["1,5; ;-99;2"], "", "|-99|"), "1.5 NaN NaN 2"),
        ("samples", (["AQD//w=="], "int16le", "|"), "1 -1"),
        ("samples", (["AQD/"], "int16le", "|"), ""),
        ("pace", (["0", "10", "35"], "ms"), ""),
    ],
)
def test_functions(function, arguments, expected):
    assert FUNCTIONS[function](None, *arguments) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("glucose_mg_dl", ("glucose", "mg/dl")),
        ("bpMmHg", ("bp", "MmHg")),
        ("eGFR (mL/min/1.73m²)", ("eGFR", "mL/min/1.73m²")),
        ("Kalium mmol/l", ("Kalium", "mmol/l")),
        ("resp_per_min", ("resp", "/min")),
        ("temp_c", ("temp", "c")),
        ("hb_g_dL", ("hb", "g/dL")),
        ("wbc_10e9_L", ("wbc", "10e9/L")),
        ("bodyWater_l", ("bodyWater", "l")),
        ("GewichtGram", ("Gewicht", "Gram")),
        ("pulse_min", ("pulse_min", "")),
        ("vitamin_c", ("vitamin_c", "")),
        ("Glucose (fasting)", ("Glucose (fasting)", "")),
    ],
)
def test_units_in_names(name, expected):
    assert unit_names.in_name(name) == expected


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Protein in g/24h", "g/24h"),
        ("Torque in Nm", "Nm"),
        ("Temperature in degrees Celsius", "degrees Celsius"),
        ("Sphère, en dioptries", "dioptries"),
        ("Loudness, expressed in sones", "sones"),
        ("Pas en µs", "µs"),
        ("Weight in clinic", ""),
    ],
)
def test_units_in_documentation(note, expected):
    assert unit_names.in_documentation(note) == expected
