import re

import duckdb
import numpy as np
import openpyxl
import pytest

from codelength.errors import DataError
from codelength.tables import Request, read_columns

OPEN = np.nan
ENDS = [OPEN, 2, 5], [3, 4.5, OPEN]


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("a,b\n,3\n2,4.5\n5,\n", 0),
        ("a,b\n,3\n,\nNA,NA\n2,4.5\n5\n", 2),
        ("a,b\n-inf,inf\n-Inf,3\n2,4.5\n5,Infinity\n", 1),
        ("a;b\n-∞;3\n2;4,5\n5;+inf\n", 0),
        ("a\tb\n\t3\n2\t4.5\n5\t\n", 0),
        ("Inspections\n\nunit,a,b\n,h,h\np,,3\nq,2,4.5\nr,5,\n\nSource: plant log\n", 0),
    ],
)
def test_only_a_row_without_either_end_is_skipped(read, either_path, text, skipped):
    columns = read(text, upper="b")
    np.testing.assert_equal((columns.values, columns.upper), ENDS)
    assert (columns.name, columns.skipped, columns.censored) == ("a", skipped, None)


def test_ends_in_parquet_and_workbooks(tmp_path):
    duckdb.sql(
        "FROM (VALUES (NULL, 3, NULL), (2, 4.5, NULL), (5, 'inf'::DOUBLE, NULL)) t(a, b, none)"
    ).write_parquet(f"{tmp_path}/a.parquet")
    book = openpyxl.Workbook()
    for row in (["a", "b", "none"], [None, 3], [2, 4.5], [5, "inf"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    for name in ("a.parquet", "a.xlsx"):
        columns = read_columns(tmp_path / name, Request("a", upper="b"))
        np.testing.assert_equal((columns.values, columns.upper), ENDS)
        assert np.isnan(read_columns(tmp_path / name, Request("none", upper="a")).values).all()


@pytest.mark.parametrize("empty", ["", "-inf"])
@pytest.mark.parametrize(("end", "unit"), [("7", None), ("7:00:00", "days")])
@pytest.mark.parametrize("later", [0, 1])
def test_the_lower_ends_may_start_or_stay_empty(read, either_path, empty, end, unit, later):
    text = "unit,a,b,n\n" + f"p,{empty},{end},2\n" * 450 + f"q,{end},,1\n" * later
    columns = read(text, upper="b", weights="n")
    assert (columns.name, columns.skipped, columns.notes) == ("a", 0, ())
    assert columns.unit == unit
    assert np.isnan(columns.values).tolist() == [True] * 450 + [False] * later


def test_an_open_end_is_no_header(read):
    assert read("-inf,4\n-inf,10\n4,inf\n5,inf\n", upper="2").upper[:2].tolist() == [4, 10]


def test_inspections_at_doubling_ages_are_no_total(read):
    text = "a,b\n100,200\n100,200\n200,400\n400,800\n800,\n"
    assert len(read(text, upper="b").values) == 5


def test_entry(read, either_path):
    columns = read("e,x\n0,5\n,\n2.5,7+\n", entry="e")
    assert (columns.entry.tolist(), columns.skipped) == ([0, 2.5], 1)
    assert read("e,x\n30 min,1 h\n2 h,3 h\n", entry="e").entry[0] == 0.5


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,e\n1,0\n2,\n", {"entry": "e"}, "The empty cell in column 'e' at row 3"),
        ("a,e\n1,0\n2,-inf\n", {"entry": "e"}, "'-inf' in column 'e' at row 3"),
        ("a,b,e\n1,2,0\n,2,\n", {"upper": "b", "entry": "e"}, "column 'e' at row 3"),
        ("a,b,n\n1,2,1\n,2,\n", {"upper": "b", "weights": "n"}, "column 'n' at row 3"),
        ("a,b\n1,2\ninf,3\n", {"upper": "b"}, "'inf' in column 'a' at row 3 has the wrong sign"),
        ("a,b\n1,2\n2,soon\n3,4\n", {"upper": "b"}, "'soon' in column 'b' at row 3"),
        (
            "a,b\n1,2:00:00\n",
            {"upper": "b"},
            "'2:00:00' in column 'b' at row 2 is not in the unit of '1'",
        ),
        ("a,e\n5,2020-01-01\n", {"entry": "e"}, "'e' has dates"),
        ("a,b,n\n,2,1\n,3,4\n", {"upper": "b"}, "--column: 'a', 'n'"),
        ("a,b\n,\n-inf,inf\n", {"upper": "b"}, "no values"),
    ],
)
def test_a_fault_is_named(read, either_path, text, options, message):
    with pytest.raises(DataError, match=re.escape(message)):
        read(text, **options)


@pytest.mark.parametrize(
    ("name", "cell", "option"),
    [
        ("entry", "1", "entry"),
        ("Age at entry", "1", "entry"),
        ("upper", "9", "upper"),
        ("upper_bound", "9", "upper"),
        ("nondetect", "yes", "below"),
        ("entry", "by hand", None),
        ("supper", "9", None),
    ],
)
def test_an_unused_column_gets_a_note(read, name, cell, option):
    text = f"x,{name}\n5,{cell}\n6,{cell}\n"
    notes = read(text, column="x").notes
    assert [note.split()[-1] for note in notes] == ([f"--{option}."] if option else [])
    assert not (option and read(text, **{option: name}).notes)


@pytest.mark.parametrize(("name", "rows", "units"), [("turbine", 22, 432), ("cracks", 9, 167)])
def test_public_inspections(public_data, name, rows, units):
    columns = read_columns(public_data / f"{name}.csv", Request(upper="by", weights="count"))
    assert (len(columns.values), columns.weights.sum(), columns.notes) == (rows, units, ())
