import gzip
import re

import numpy as np
import pytest

from codelength.errors import DataError

SAVED = {
    "plain": "x\n1200.5\n3\n40.25\n",
    "no header": "1200.5\n3\n40.25",
    "one line": "1200.5 3 40.25\n",
    "BOM and CRLF": "\ufeffx\r\n1200.5\r\n3\r\n40.25\r\n\r\n",
    "semicolons": "a;x\np;1.200,5\nq;3\nr;40,25\n",
    "tabs": "a\tx\np, q\t1,200.5\nq\t3\nr\t40.25\n",
    "lone decimal commas": "x\n1200,5\n3\n40,25\n",
    "lone decimal commas, no header": "1200,5\n3\n40,25\n",
    "spaced thousands": "x\n1 200,5\n3\n40,25\n",
    "currency": 'x\n"$1,200.50"\n$3\n$40.25\n',
    "padded title": "Pump report,\n,\na,x\np,1200.5\nq,3\nr,40.25\n",
    "facts on top": "Site,North\nUnits,3\n\na,x\np,1200.5\nq,3\nr,40.25\n",
    "title over one column": "Hours between two failures\nx\n1200.5\n3\n40.25\n",
    "units": "a,x\n,h\np,1200.5\nq,3\nr,40.25\n",
    "short and empty rows": "a,x,b\np,1200.5\n\nq,3,z\n,,\nr,40.25\n",
    "trailing separators": "a,x\np,1200.5,\nq,3,\nr,40.25,\n",
    "comments": "# made, today\nx\n1200.5\n# pause\n3\n40.25\n",
    "sep line": "sep=;\na;x\np;1200,5\nq;3\nr;40,25\n",
    "whitespace": "a    x\np  1200.5\n  q  3\nr 40.25\n",
    "total": "a,x\np,1200.5\nq,3\nr,40.25\nTotal,1243.75\n" + ",\n" * 300,
    "footnote": "a,x\np,1200.5\nq,3\nr,40.25\n\nSource: plant log\n",
    "a unit named Max": "a,x\nAnn,1200.5\nBo,3\nMax,40.25\n",
    "semicolons in text": "x,note\n1200.5,a;b\n3,c;d\n40.25,e;f\n",
    "pandas index": ",x\n0,1200.5\n1,3\n2,40.25\n",
    "pandas series": ",0\n0,1200.5\n1,3\n2,40.25\n",
    "R row names": '"x"\n"1" 1200.5\n"2" 3\n"3" 40.25\n',
    "beside dates": "t,x\n01/02/2020,1200.5\n02/02/2020,3\n03/02/2020,40.25\n",
    "gzip": gzip.compress(b"x\n1200.5\n3\n40.25\n", mtime=0),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_saved_gives_the_clean_values(read, name):
    assert read(SAVED[name]).values.tolist() == [1200.5, 3, 40.25]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x\n1\nabc\n3\n", {}, "'abc' in column 'x' at row 3"),
        ("x\nabc\n1\n3\n", {}, "at row 2"),
        ("x\n1\n3\nabout 12 hours\n", {}, "at row 4"),
        ("Title\n\na,x\np,1\n\nq,inf\nr,2\n", {"column": "x"}, "'inf' in column 'x' at row 6"),
        ("a;x\np;1.234\nq;2.345\n", {}, "--decimal"),
        ("x\n1,234\n2,345\n", {}, "--decimal"),
        ("1,5\n2,5\n", {}, "--decimal"),
        ("100 200\n300 400\n", {}, "--column"),
        ("x\n1.5\n2,5\n3.5\n", {}, "at row 3"),
        ("a,x\np,1\nq,2,5\nr,3\n", {}, "Row 3 has more cells"),
        ("t\n03/04/2020\n05/04/2020\n", {}, "--date-order"),
        ("t\n2020-01-01 10:00\n2020-01-01 11:00Z\n", {}, "--time-zone"),
        ("t\n2020-01-01\n", {"time_zone": "Mars"}, "no time zone"),
        ("a,b\n1,2\n", {}, "--column: 'a', 'b'"),
        ("a,b\n1,2\n", {"column": "c"}, "Choose from 'a', 'b'"),
        ("a,a\n1,2\n", {"column": "a"}, "--column 1 or 2"),
        ("x,e\n1,1\n2,2\n", {"event": "e"}, "'2' in column 'e' at row 3"),
        ("x,e\n1,1\n2,\n", {"event": "e"}, "The empty cell in column 'e' at row 3"),
        ("x,e\n1,F\n2,F\n", {"event": "e"}, "false or failed"),
        ("x,w\n1,1\n2,-1\n", {"weights": "w"}, "'-1' in column 'w' at row 3"),
        ("x\n10\n12\n9\n14\n45\n", {}, "--footer-rows 1"),
        ("a,x\np,900\nq,12\nr,40\n,952\n", {}, "--footer-rows 1"),
        ("a,x\np,1\np,2\nSubtotal,3\nq,4\n", {}, "Row 4"),
        ('a,x\n"p,1\nq,2\n', {}, "quotation mark"),
        ("é\n1\n".encode("cp1252"), {}, "--encoding"),
        ("x\n1\n".encode("utf-16"), {}, "--encoding"),
        (gzip.compress(b"x\n1\n", mtime=0)[:-6], {}, "Cannot read"),
        ("", {}, "empty"),
        ("x\n", {}, "no values"),
        pytest.param("1" * 1_000_001, {}, "longer than the limit", id="long line"),
        pytest.param("1," * 20_000 + "\n1\n", {}, "16,384 columns", id="wide"),
    ],
)
def test_a_fault_is_named(read, text, options, message):
    with pytest.raises(DataError, match=re.escape(message)):
        read(text, **options)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("x\n1.234\n2.345\n", {}, [1.234, 2.345]),
        ("a;x\np;1.234\n", {"decimal": ","}, [1234]),
        ("1,5\n2,5\n", {"decimal": ","}, [1.5, 2.5]),
        ("a;x\n" + "p;1.234\n" * 300 + "q;0,5\n", {}, [1234] * 300 + [0.5]),
        ("2019\n5\n", {"header": True}, [5]),
        ("7,8\nx\n5\n6\n", {"skip_rows": 1, "footer_rows": 1}, [5]),
        ("é\n1\n".encode("utf-16"), {"encoding": "utf-16"}, [1]),
        (" Run  Hours ,b\n1,2\n", {"column": "run hours"}, [1]),
    ],
    ids=range(8),
)
def test_the_column_or_an_option_settles_a_doubt(read, text, options, expected):
    assert read(text, **options).values.tolist() == expected


@pytest.mark.parametrize(
    ("cells", "options", "first"),
    [
        ("03/04/2020\n13/04/2020", {}, "2020-04-03"),
        ("03/04/2020\n04/13/2020", {}, "2020-03-04"),
        ("3/4/20 1:05 PM", {"date_order": "mdy"}, "2020-03-04T13:05"),
        ("03.04.2020", {}, "2020-04-03"),
        ("3-Apr-20", {}, "2020-04-03"),
        ("April 3, 2020", {}, "2020-04-03"),
        ("2020-04-03T01:00:00+05:30", {}, "2020-04-02T19:30"),
        ("2020-07-01 12:00", {"time_zone": "Europe/Paris"}, "2020-07-01T10:00"),
    ],
)
def test_dates(read, cells, options, first):
    assert read(f"t\n{cells}\n", **options).values[0] == np.datetime64(first)


def test_durations(read):
    assert read("d\n01:30:00\n2 days 0:00:01.5\n", unit="seconds").values.tolist() == [
        5400,
        172801.5,
    ]


@pytest.mark.parametrize(
    ("role", "failed", "running"),
    [
        ("event", "1", "0"),
        ("censored", "no", "Yes"),
        ("censored", "F", "T"),
        ("event", "T", "F"),
        ("event", "F", "S"),
        ("censored", "F", "S"),
        ("event", "failed", "Censored"),
    ],
)
def test_flags(read, role, failed, running):
    columns = read(f"x,s\n5,{failed}\n6,{running}\n", **{role: "s"})
    assert columns.censored.tolist() == [False, True]


def test_skipped_cells_keep_the_other_rows_in_place(read):
    text = "Log\n\nyear,g,x,w\n2001,b,1,2\n2002,gone,NA,?\n2003,,3,1\n2004,NA,4,0\n2005,b,5,1\n"
    columns = read(text, by="g", weights="w", time="year")
    assert (columns.name, columns.skipped, columns.place(1)) == ("x", 1, "row 6")
    assert columns.rows.tolist() == [4, 6, 7, 8]
    assert columns.by_labels == ["b", "(blank)", "NA"]
    assert columns.by_codes.tolist() == [0, 1, 2, 0]
    assert columns.weights.tolist() == [2, 1, 0, 1]
    assert columns.times.tolist() == [2001, 2003, 2004, 2005]
    assert "'Log'" in columns.notes[0]
    assert np.isnan(read(text, column="x", missing="keep").values[1])


def test_unused_flags_and_counts_get_a_note(read):
    notes = read("x,event,count\n5,1,3\n6,0,2\n", column="x").notes
    assert "--event" in notes[0] and "--weights" in notes[1]
