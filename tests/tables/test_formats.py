import datetime
import io
import sys
import zipfile

import duckdb
import numpy as np
import openpyxl
import pytest
import xlwt

from codelength.errors import DataError
from codelength.tables import Request, Source, parquet, read_columns, stream_columns, workbook

ROWS = [["part", "when", "hours"], [7, datetime.date(2020, 3, 4), 1.234], ["b", None, 2.345]]


def save_xlsx(path, stray=None):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Data")
    for row in [[], *ROWS]:
        sheet.append(row)
    if stray:
        sheet[stray] = 1
    book.save(path)
    return path


def test_xlsx(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx")
    columns = read_columns(path, Request(by="part", time="when"), Source(decimal=","))
    assert columns.values.tolist() == [1.234, 2.345]
    assert (columns.by_labels, columns.place(0)) == (["7", "b"], "row 3")
    assert columns.times[0] == np.datetime64("2020-03-04")
    with pytest.raises(DataError, match="'Sheet', 'Data'"):
        read_columns(path, source=Source(sheet="other"))


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, value in enumerate(["hours", 1.5, 2]):
        sheet.write(row, 0, value)
    book.save(tmp_path / "a.xls")
    assert read_columns(tmp_path / "a.xls", source=Source("data")).values.tolist() == [1.5, 2]


def test_oversized_workbooks_are_refused(tmp_path, monkeypatch):
    with pytest.raises(DataError, match="stray cell"):
        read_columns(save_xlsx(tmp_path / "a.xlsx", stray="XFD1048576"))
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "b.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2 * 10**6))
    with pytest.raises(DataError, match="unpacks"):
        read_columns(tmp_path / "b.xlsx")


def test_parquet(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 2)
    path = tmp_path / "it's [1].parquet"
    duckdb.sql(
        "FROM (VALUES (1.234, 'b', true, TIMESTAMPTZ '2020-01-01 01:00:00+01', 1), "
        "(NULL, 'c', true, NULL, 1), (3, 'a', false, NULL, 'inf'::DOUBLE)) t(x, g, e, t, y)"
    ).write_parquet(str(path))
    columns = read_columns(path, Request("x", event="e", by="g", time="t"))
    assert (columns.values.tolist(), columns.skipped) == ([1.234, 3], 1)
    assert (columns.by_labels, columns.censored.tolist()) == (["b", "a"], [False, True])
    assert columns.times[0] == np.datetime64("2020-01-01")
    with pytest.raises(DataError, match="'inf' in column 'y' at row 3"):
        read_columns(path, Request("y"))


def lines(pattern):
    return "".join(pattern.format(i=i, g="ba"[i % 2], e=i % 2) + "\n" for i in range(1, 260))


BODY = lines("{g},{i}.5,{e}")
LARGE = {
    "clean": "g,x,e\n" + BODY,
    "name on two lines": 'g,"x\n(h)",e\n' + BODY,
    "title and total": '\ufeff"Pumps, all",,\n\ng,x,e\n,h,\n' + BODY + "\nTotal,9,\n,,\n",
    "CRLF": ("Title\n\ng,x,e\n" + BODY + "\nTotal,9,\n\n").replace("\n", "\r\n"),
    "odd cells": "g,x,e\n" + BODY + 'NA,"1,200.5",yes\n\nc,NA,\n,2,0\nd\n b ,3,1\n' + BODY,
    "comments and blanks": "g,x,e\n" + BODY + "# a, b, c\n\n  \n,,\n#7,1,1\n" + BODY,
    "blank in a label": "g,x,e\n" + BODY + '"p\n\nq",,1\n\n' + BODY,
    "missing": "g,x,e\n" + BODY + "NA,1,1\nc,NA,\nc,nan,\n,2,0\n" + BODY,
    "late subtotal": "g,x,e\n" + BODY + "a Total,9,1\n" + BODY + "Grand Total,9,\n",
    "lone subtotal": "g,x,e\n" + BODY + '"SUBTOTAL",9,1\n' + BODY,
    "a word that is no total": "g,x,e\n" + BODY + "Totally,9,1\n" + BODY + "Total,9,\n",
    "comment under a total": "g,x,e\n" + BODY + "Total,9,\n# end\n",
    "quoted newline": "g,x,e\n" + BODY + '"p\nq",1,1\n' + BODY,
    "spaced quotes": "x,g,e\n" + lines('{i}, "{g}", {e}'),
    "trailing separators": "g,x,e\n" + lines("{g},{i}.5,{e},"),
    "late decimal comma": "g;x;e\n" + lines("{g};{i};{e}") + "a;1.234;1\na;2,5;0\n",
    "late doubt": "g;x;e\n" + lines("{g};{i};{e}") + "a;1.234;1\n",
    "decimal commas": "g;x;e\n" + lines("{g};{i},5;{e}") + "a;1.234;1\n",
    "bad cell": "g,x,e\n" + BODY + "\na,oops,1\n" + BODY,
    "infinity": "g,x,e\n" + BODY + "a,inf,1\n" + BODY,
    "extra cell": "g,x,e\n" + BODY + "a,1,1,5\n" + BODY,
    "times": "g,x,e\n" + lines("{g},2020-01-01 10:00:00.{i},{e}") + "a,3 May 2020,1\n",
    "offsets": "g,x,e\n" + lines("{g},2020-01-01T10:00:00.{i}+05:30,{e}"),
    "one column": "x\n" + lines("{i},5") + "\nNA\n7\n\n\n",
}


@pytest.mark.parametrize("name", LARGE)
def test_the_size_of_the_blocks_changes_nothing(read, small_blocks, name):
    def outcome():
        try:
            got = read(LARGE[name], **({} if name == "one column" else {"by": "g", "event": "e"}))
        except DataError as error:
            return str(error)
        arrays = got.values, got.rows, got.censored, got.by_codes
        places = [got.place(at) for at in (0, 250, -1)]
        return [np.asarray(a).tolist() for a in arrays], got.by_labels, got.skipped, places

    expected = outcome()
    assert isinstance(expected, str) == (
        name
        in ("late doubt", "bad cell", "infinity", "extra cell", "late subtotal", "lone subtotal")
    )
    small_blocks()
    assert outcome() == expected


def test_several_files_share_their_group_codes(tmp_path, monkeypatch):
    (tmp_path / "a1.csv").write_text("g,x\np,1\nq,2\n")
    (tmp_path / "a2.csv").write_text("x;g;y\n3,5;q;0\n")
    (tmp_path / "b[1].csv").write_text("g,x\nr,4\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"g,x\np,5\n")))
    shares = []
    paths = [tmp_path / "a*.csv", tmp_path / "b[1].csv", "-"]
    blocks = list(stream_columns(paths, Request(by="g"), progress=shares.append))
    assert [b.values.tolist() for b in blocks] == [[1, 2], [3.5], [4], [5]]
    assert [b.by_codes.tolist() for b in blocks] == [[0, 1], [1], [2], [0]]
    assert blocks[1].place(0).endswith("a2.csv")
    assert shares == sorted(shares) and shares[-1] == 1
    with pytest.raises(DataError, match="no file"):
        read_columns(tmp_path / "c*.csv")


@pytest.mark.parametrize(
    ("name", "column", "count", "mean"),
    [
        ("sao_paulo_traffic.csv", "Slowness in traffic (%)", 135, 10.051852),
        ("smard_generation.csv", "Wind Onshore [MWh] Berechnete Auflösungen", 2192, 285095.5276),
        ("purdue_outage.xlsx", "OUTAGE.DURATION", 1476, 2625.398),
    ],
)
def test_untidy_public_files(public_data, name, column, count, mean):
    values = read_columns(public_data / "untidy" / name, Request(column)).values
    assert (len(values), values.mean()) == (count, pytest.approx(mean, rel=1e-6))


def test_public_day_first_dates(public_data):
    dates = read_columns(public_data / "untidy/pump_work_orders.csv", Request("Date")).values
    assert np.ptp(dates) / np.timedelta64(26, "D") == pytest.approx(112.692, abs=1e-3)


def test_tidy_public_files_match_numpy(public_data):
    for path in public_data.glob("*.csv"):
        if "<" in path.read_text(encoding="utf-8"):
            continue  # NumPy cannot read non-detects
        table = np.genfromtxt(path, delimiter=",", names=True)
        for name in table.dtype.names:
            if not np.isnan(table[name]).any():
                assert read_columns(path, Request(name)).values.tolist() == table[name].tolist()
