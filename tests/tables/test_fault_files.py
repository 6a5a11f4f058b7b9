"""Exports that release 0.1 misread, each with its right result."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from running import codelength

from codelength.tables import Request, read_columns, read_series
from codelength.tables.spec import Source

FAULTS = Path(__file__).parents[1] / "fixtures" / "faults"


def run(line, *more):
    command, name, *options = line.split()
    return codelength(command, FAULTS / name, *options, *more)


def test_a_unit_after_the_number():
    found = run("segment unit_suffix.csv --json").json()
    assert (found["change_times"], found["unit"]) == (["2026-01-01T00:30:00"], "°C")
    data = read_series(FAULTS / "unit_suffix.csv", Request(), Source())
    means = [part.mean() for part in np.split(data.values, found["changes"])]
    assert means == pytest.approx([20.4, 30.2], abs=0.05)


def test_unix_times_newest_first():
    alarm = run("monitor epoch_newest_first.csv -c latency --time Time --json -f normal").json()
    assert alarm["before"]["mean"] == pytest.approx(200.5, abs=0.5)
    assert alarm["after"]["mean"] > 280
    found = run("segment epoch_newest_first.csv --json").json()
    assert found["sorted_by_time"] and found["change_times"][0].startswith("2026-01-01")


def test_json_lines():
    data = read_series(FAULTS / "requests.jsonl", Request(), Source())
    assert (data.name, len(data.values)) == ("timing.ms", 20)
    assert data.times[0] == np.datetime64("2026-01-01")
    assert run("predict requests.jsonl --json").json()["n"] == 20


@pytest.mark.parametrize("column", ["Time began", "Date began"])
def test_a_date_and_a_time_of_day_join(column):
    frame = pd.read_csv(FAULTS / "outage_log.csv")
    times = pd.to_datetime(frame["Date began"] + " " + frame["Time began"])
    assert (read_columns(FAULTS / "outage_log.csv", Request(column)).values == times).all()
    assert "24 waits" in run("predict outage_log.csv -c", column).out


def test_unknown_is_missing():
    found = run("predict outage_log.csv -c Customers --json").json()
    assert (found["n"], found["omitted"]) == (22, 3)


def test_true_and_false():
    assert run("segment true_false.csv -c success --json").json()["changes"] == [40]


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("predict call_length.csv", ["'2:40'", "--durations"]),
        ("rank mixed_marks.csv", ["'$12'", "'€13'"]),
        ("rank mixed_percent.csv", ["'5%'", "'0.07'"]),
        ("rank thousands.csv", ["'1.234'", "'987'", "--decimal"]),
        ("rank hugedur.xlsx", ["cell A", "too large"]),
    ],
)
def test_a_doubt_names_its_cells(line, parts):
    status, out, err = run(line)
    assert (status, out) == (2, "") and all(part in err for part in parts)


def test_a_repeated_hour():
    found = run("segment clock_change.csv --time t --time-zone Europe/Paris --json").json()
    assert found["changes"] == [180]


def test_labels_fold_and_sort():
    outcome = run("rank labels.csv --by part --json")
    assert outcome.json()["group"] == ["PN-2", "PN-10", "seal"]
    assert outcome.json()["n"][-1] == 5 and "--exact-labels" in outcome.err
    assert len(run("rank labels.csv --by part --json --exact-labels").json()["group"]) == 6


@pytest.mark.parametrize(
    ("name", "unit", "values"),
    [
        ("whole_days.csv", "days", [1, 2, 50, 48]),
        ("duration.parquet", "hours", [3, 5, 7, 18, 43]),
    ],
)
def test_durations(name, unit, values):
    data = read_columns(FAULTS / name, Request(unit=unit))
    assert (data.values.tolist(), data.unit) == (values, unit)


@pytest.mark.parametrize(
    ("line", "subject"),
    [
        ("rank negnan.parquet", "4 values"),
        ("rank latenull.parquet", "4 waits"),
        ("rank hmm_long.xlsx", "5 waits"),
        ("rank othersheet.xlsx --sheet Sheet", "values"),
    ],
)
def test_typed_files(line, subject):
    assert subject in run(line).out.partition("\n")[0]


def test_parquet_names_keep_their_case():
    assert read_columns(FAULTS / "case.parquet", Request("T")).values.mean() == pytest.approx(
        310, abs=15
    )


def test_a_label_with_a_line_break_is_written(tmp_path):
    assert run("predict newline_label.csv --by g -o", tmp_path / "o.parquet").status == 0
    assert "a\nb" in pd.read_parquet(tmp_path / "o.parquet").group.tolist()
