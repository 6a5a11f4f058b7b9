import io
import re

import duckdb
import numpy as np
import openpyxl
import pytest

from codelength.errors import DataError
from codelength.tables import Request, Source, follow_columns, read_columns, read_series


def written(columns):
    """The values as text, each with the mark that its flags amount to."""
    none = [False] * len(columns.values)
    below, above = (none if f is None else f.tolist() for f in (columns.below, columns.censored))
    rows = zip(below, above, columns.values.tolist(), strict=True)
    return " ".join("<" * low + ">" * high + f"{value:g}" for low, high, value in rows)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("x\n<5\n< 0.5\n<=5\n≤5\n7\n", {}, "<5 <0.5 <5 <5 7"),
        ("x\n7\n>10\n>= 10\n≥10\n10+\n", {}, "7 >10 >10 >10 >10"),
        ("<5\n6\n", {}, "<5 6"),
        ("< 5\n< 2\n", {}, "<5 <2"),
        ("Lead ppb\n< 5\n< 2\n", {}, "<5 <2"),
        ("x\n<0,5\n1,5\n", {}, "<0.5 1.5"),
        ("x\n<-2\n<1e-3\n+4\n<NA>\n", {}, "<-2 <0.001 4"),
        ('site,x\na,"1,200.5+"\nb,">1,000"\nc,3\n', {}, ">1200.5 >1000 3"),
        ("site;x\na;1.234\nb;<0,5\nc;> 1 000\n", {}, "1234 <0.5 >1000"),
        ("Wells\n\nsite,x\n,mg/l\na,<5\nb,<5\nc,6\n\nSource: our lab\n", {}, "<5 <5 6"),
        ("region,65+\na,1\nb,4\n", {"column": "65+"}, "1 4"),
        ("x\n6\n\n≥9\n", {}, "6 >9"),
        ("x\n100\n200\n300\n400\n1000+\n", {}, "100 200 300 400 >1000"),
        ("x,f\n>5,1\n6,1\n7,0\n>8,\n<9,0\n", {"censored": "f"}, ">5 >6 7 >8 <9"),
        ("x,f\n5+,running\n<6,failed\n7,failed\n", {"event": "f"}, ">5 <6 7"),
        ("x,f\n<5,ND\n6,<\n7,detected\n<8,\n>9,0\n", {"below": "f"}, "<5 <6 7 <8 >9"),
    ],
)
def test_marked_cells(read, either_path, text, options, expected):
    assert written(read(text, **options)) == expected


def test_marked_durations(read, either_path):
    columns = read("d\n>01:30:00\n<0:01\n2:00+\n0:02\n", durations="h:mm", unit="minutes")
    assert columns.values.tolist() == [90, 1, 120, 2]
    assert columns.censored.tolist() == [True, False, True, False]
    assert columns.below.tolist() == [False, True, False, False]


def test_the_first_mark_may_come_late(read, either_path):
    columns = read("g;x\n" + "a;1.234\n" * 450 + "a;<0,5\n" + "a;2\n" * 200 + "a;7+\n")
    assert columns.values[[0, 450, -1]].tolist() == pytest.approx([1234, 0.5, 7], rel=1e-15)
    assert np.flatnonzero(columns.below).tolist() == [450]
    assert np.flatnonzero(columns.censored).tolist() == [651]


def test_unmarked_values_have_no_flags(read, either_path):
    columns = read("x\n1\nNA\n2\n")
    assert columns.below is None and columns.censored is None


def test_marks_in_parquet_and_workbooks(tmp_path):
    duckdb.sql("SELECT unnest(['<5', '6.5', NULL, '9+']) x").write_parquet(f"{tmp_path}/a.parquet")
    book = openpyxl.Workbook()
    for cell in ("x", "<5", 6.5, None, "9+"):
        book.active.append([cell])
    book.save(tmp_path / "a.xlsx")
    for name in ("a.parquet", "a.xlsx"):
        assert written(read_columns(tmp_path / name)) == "<5 6.5 >9"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x,f\n1,failed\n>5,failed\n", {"event": "f"}, "'>5' in column 'x' at row 3 contradicts"),
        ("x,f\n1,0\n5+,0\n", {"censored": "f"}, "'5+' in column 'x' at row 3 contradicts"),
        ("x,f\n<5,detected\n", {"below": "f"}, "at row 2 contradicts its flag in column 'f'"),
        ("x,f\n<5,\n6,\n", {"below": "f"}, "The empty cell in column 'f' at row 3"),
        ("x,f\n1,2\n2,<5\n", {"weights": "f"}, "'<5' in column 'f' at row 3 is a limit"),
        ("x,f\n1,2\n2,<5\n", {"entry": "f"}, "'<5' in column 'f' at row 3 is a limit"),
        ("x,f\n1,2\n2,5+\n", {"upper": "f"}, "'5+' in column 'f' at row 3 is a limit"),
        ("x,f\n1,2\n2,>5\n", {"time": "f"}, "'>5' in column 'f' at row 3 is a limit"),
        ("x,f\n1,1:00\n2,>2:00\n", {"time": "f"}, "'>2:00' in column 'f' at row 3 is a limit"),
        ("g;x\na;<1.234\n", {}, "'<1.234' in column 'x' at row 2 could have decimals"),
        ("w x\na < 5\nb 7\nc 8\n", {}, "Row 2 has more cells"),
        ("x\n1\n<LOD\n2\n", {}, "give its limit"),
        ("x\n1\n<5+\n2\n", {}, "'<5+' in column 'x' at row 3"),
        ("x\n1\n<NA\n2\n", {}, "'<NA' in column 'x' at row 3"),
        ("x\n1\n>1:30\n2\n", {}, "'>1:30' in column 'x' at row 3"),
        ("x\n10\n<5\n12\n9\n14\n45\n", {}, "at row 7 is the sum"),
    ],
)
def test_a_mark_that_cannot_be_used_is_named(read, either_path, text, options, message):
    with pytest.raises(DataError, match=re.escape(message)):
        read(text, **options)


@pytest.mark.parametrize(
    ("text", "time"),
    [("x\n<5\n1\n", None), ("x\n1:00:00\n2:00:00+\n", None), ("t,x\n1,1\n>2,1\n", "t")],
)
def test_a_series_refuses_marks(tmp_path, either_path, text, time):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(DataError, match=r"at row \d is a limit"):
        read_series(tmp_path / "a.csv", Request(time=time, missing="keep"), Source())
    with pytest.raises(DataError, match=r"at row \d is a limit"):
        list(follow_columns(io.BytesIO(text.encode()), Request(time=time), Source()))


@pytest.mark.parametrize(
    ("below", "exact"),
    [("1", "0"), ("Yes", "no"), ("T", "F"), ("<", "="), ("ND", "D"), ("non-detect", "Detected")],
)
def test_below_flags(read, either_path, below, exact):
    assert written(read(f"x,f\n5,{below}\n6,{exact}\n", below="f")) == "<5 6"


@pytest.mark.parametrize("word", ["failed", "running", "censored", ">"])
def test_below_takes_no_words_of_lifetimes(read, word):
    with pytest.raises(DataError, match="at row 3 does not say whether the value is below"):
        read(f"x,f\n5,1\n6,{word}\n", below="f")


@pytest.mark.parametrize("text", ["remark,x\n<,5\n,6\n", "a < 5\nb < 6\n"])
def test_marks_in_a_column_of_their_own_get_a_note(read, text):
    assert "holds '<', but was not used" in read(text).notes[-1]


def test_public_non_detects(public_data):
    columns = read_columns(public_data / "manganese.csv")
    assert (len(columns.values), columns.below.sum()) == (25, 6)
