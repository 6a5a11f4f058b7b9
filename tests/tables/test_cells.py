import re

import numpy as np
import pytest

from codelength.errors import DataError


def column(*cells, name="x"):
    return "\n".join(["g;" + name, *(f"a;{cell}" for cell in cells)]) + "\n"


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["45 ms", "1.2 s", "80ms", "500 µs", "0"], [45, 1200, 80, 0.5, 0], "milliseconds"),
        (["1m2.5s", "45s", "2m", "7s"], [62.5, 45, 120, 7], "seconds"),
        (["5 m", "7 m"], [5, 7], "m"),
        (["1.5 MiB", "512 KiB", "2 MiB", "1048576 B"], [1.5, 0.5, 2, 1], "MiB"),
        (["2 kB/s", "1 MB/s", "3 KB/s"], [2, 1000, 3], "kB/s"),
        (["19,5 °C", "−3 °C"], [19.5, -3], "°C"),
        (["12 req/s", "1e3 req/s"], [12, 1000], "req/s"),
        (["5 m3", "6 m3"], [5, 6], "m3"),
        (["2 cycles", "1 cycle", "3 cycles"], [2, 1, 3], "cycles"),
        (["5%", "6.5 %"], [5, 6.5], "%"),
        (["13", "-$12", "14"], [13, -12, 14], "$"),
        (["PT12H", "P1DT6H", "P1W", "PT0S"], [0.5, 1.25, 7, 0], "days"),
        (["1 day", "2 days 12:00:00", "1.06:00:00", "1d 6h"], [1, 2.5, 1.25, 1.25], "days"),
        (["true", "No", "YES", "0"], [1, 0, 1, 0], None),
        (["4", "Unknown", "no data", "-nan", "5"], [4, 5], None),
    ],
)
def test_cells_and_their_unit(read, either_path, cells, values, unit):
    columns = read(column(*cells * 30))
    assert (columns.values.tolist(), columns.unit) == (pytest.approx(values * 30), unit)


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        (["5 ms", "6 ms", "7"], ("7", "5 ms")),
        (["5"] * 300 + ["7 ms"], ("7 ms", "5")),
        (["5 kg", "6 kg", "7 lb"], ("7 lb", "5 kg")),
        (["5 MB", "6 MB", "7 s"], ("7 s", "5 MB")),
        (["5 mW", "6 mW", "7 MW"], ("7 MW", "5 mW")),
        (["900", "950", "1.2k"], ("1.2k", "900")),
        (["0"] * 300 + ["5%", "0.07"], ("0.07", "5%")),
        (["4"] * 300 + ["$5", "6 €"], ("6 €", "$5")),
    ],
)
def test_units_that_do_not_convert_are_named(read, cells, named):
    with pytest.raises(DataError, match=".*".join(re.escape(repr(cell)) for cell in named)):
        read(column(*cells), column="x")


@pytest.mark.parametrize(
    ("cells", "name", "options", "seconds"),
    [
        (["2:40"], "x", {"durations": "h:mm"}, 9600),
        (["2:40"], "x", {"durations": "m:ss"}, 160),
        (["2:40"], "Length (mm:ss)", {}, 160),
        (["2:40"], "wait_hh_mm", {}, 9600),
        (["2:40"] * 300 + ["1:02:03"], "x", {}, 160),
        (["2:40", "1:15.5"], "x", {}, 160),
        (["2:40", "1 day, 3:00"], "x", {}, 9600),
    ],
)
def test_what_settles_two_parts(read, cells, name, options, seconds):
    assert read(column(*cells, name=name), unit="seconds", **options).values[0] == seconds


@pytest.mark.parametrize("name", ["x", "x (hh:mm:ss)", "x_ms"])
def test_two_parts_beside_padded_three_stay_in_doubt(read, name):
    with pytest.raises(DataError, match="--durations"):
        read(column("2:40", "01:30:00", name=name))


def test_missing_words_and_sentinels(read, either_path):
    cells = ["4", "k. A.", "-999", "K. A.", "-999.0", "5"] * 40
    columns = read(column(*cells), missing_words=("k. a.", "-999"))
    assert (set(columns.values), columns.skipped) == ({4, 5}, 160)
    assert read(column("-999 ms", "5 ms"), missing_words=("-999",)).skipped == 1


@pytest.mark.parametrize(
    ("text", "options", "skipped"),
    [
        ('x\n""\n3\n5\n""\n9\n12\n""\n', {}, 3),
        ('""\n3\n5\nNA\n\n\n', {}, 2),
        ("x,n\n3,1\n,12\n5,2\nNA,?\n,0\n", {"weights": "n"}, 13),
        ("g,x\na,3\n\n,\nb,5\n,\n,\n", {}, 1),
    ],
)
def test_skipped_rows_are_counted_in_full(read, text, options, skipped):
    assert read(text, **options).skipped == skipped


@pytest.mark.parametrize(
    ("cell", "when"),
    [
        ("1767225600.25", "2026-01-01T00:00:00.25"),
        ("1767225600123", "2026-01-01T00:00:00.123"),
        ("1767225600123456", "2026-01-01T00:00:00.123456"),
        ("1767225600123456789", "2026-01-01T00:00:00.123456789"),
        ("2026-01-01T00:00:00.123456789Z", "2026-01-01T00:00:00.123456789"),
        ("20260301", "2026-03-01"),
        ("46023.75", "2026-01-01T18:00"),
    ],
)
def test_times_as_numbers(read, cell, when):
    assert read(f"a,x\n{cell},1\n", time="a").times[0] == np.datetime64(when)
    assert read(f"timeStamp\n{cell}\n").values[0] == np.datetime64(when)
    assert read(f"a\n{cell}\n", unit="hours").values[0] == np.datetime64(when)


def test_numbers_that_only_could_be_times_stay_numbers(read):
    assert read("response_time\n1700000000\n900000000\n1200000000\n").values.dtype == float
    assert read("time\n40000\n41000\n45000\n").values.dtype == float
    assert read("hours,x\n40000,1\n", time="hours").times[0] == 40000
    with pytest.raises(DataError, match="'1767225600' in column 'ts' at row 302 is not a time"):
        read("ts,x\n" + "1767225600123,1\n" * 300 + "1767225600,1\n", time="ts")


@pytest.mark.parametrize("step", [10, 60])
@pytest.mark.parametrize("direction", [1, -1])
def test_the_rows_tell_a_repeated_hour_apart(read, either_path, step, direction):
    import pandas as pd

    times = pd.date_range("2026-10-24 20:00", periods=60, freq=f"{step}min", tz="UTC")[::direction]
    local = times.tz_convert("Europe/Paris").strftime("%Y-%m-%d %H:%M")
    text = "t,g,x\n" + "".join(f"{t},{g},1\n" for t in local for g in "ab")
    for by in ("g", None) if step < 60 else ("g",):
        found = read(text, column="x", time="t", by=by, time_zone="Europe/Paris").times
        assert (found == times.tz_localize(None).repeat(2)).all()


@pytest.mark.parametrize("cell", ["USD 12", "12 (est.)", "yes", ""])
def test_dates_are_not_taken_over_what_may_be_the_values(read, cell):
    with pytest.raises(DataError, match="--column: 't', 'x'"):
        read(f"t,x\n2026-01-01,{cell}\n2026-01-02,{cell}\n")


def test_a_column_that_is_passed_over_is_named(read):
    assert "'state'" in read("t,state\n2026-01-01,up\n2026-01-02,down\n").notes[0]
    assert "'cost'" in read("x,cost\n1,USD 12\n2,USD 9\n").notes[0]


def test_durations_beside_dates_can_be_kept_apart(read):
    text = "Date,Time\n2026-01-01,00:42:10\n2026-01-02,00:41:00\n"
    assert "--durations" in read(text).notes[0]
    assert read(text, durations="h:mm", unit="seconds").values.tolist() == [2530, 2460]


def test_labels_fold_by_unicode_form(read):
    columns = read("g,x\nCafe\u0301,1\nCAFÉ,2\nCafé,3\nCafé,4\nＡ  1,5\na 1,6\n", by="g")
    assert (columns.by_labels[0], columns.by_codes.tolist()) == ("Café", [0, 0, 0, 0, 1, 1])
