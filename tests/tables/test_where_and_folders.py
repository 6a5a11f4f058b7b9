import gzip
import json
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from running import codelength

from codelength.errors import DataError
from codelength.tables import Request, Source, read_columns

LOG = """t,path,status,size,x
2026-01-01 10:00,/a,200,5 kB,1
2026-01-01 23:00,/A ,500,2 MB,2
2026-01-02 01:00,/b,200.0,,3
2026-01-03 01:00,' OR 1=1 --,timeout,900 B,4
"""


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        (["path=/a"], [1, 2]),
        (["path != /a"], [3, 4]),
        (["path=/a", "path=/b", "status=200"], [1, 3]),
        (["status<300", "status!=timeout"], [1, 3]),
        (["size>1 kB"], [1, 2]),
        (["size="], [3]),
        (["x>=2", "x<4"], [2, 3]),
        (["t=2026-01-01"], [1, 2]),
        (["t>2026-01-01"], [3, 4]),
        (["t<=2026-01-01 10:00"], [1]),
        (["path=' OR 1=1 --"], [4]),
    ],
)
def test_where(read, where, kept):
    columns = read(LOG, column="x", where=tuple(where))
    assert columns.values.tolist() == kept and f"kept {len(kept)} of 4" in columns.notes[-1]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("path", "COLUMN=VALUE"),
        ("route=/a", "no column 'route'"),
        ("path=/c", "None of the 4 rows.*'/b'"),
        ("status<300", "'timeout' in column 'status' at row 5"),
        ("x>big", "'big' is not a number"),
        ("size>3 s", "not in the unit"),
    ],
)
def test_a_bad_condition_is_named(read, where, message):
    with pytest.raises(DataError, match=message):
        read(LOG, column="x", where=(where,))


@pytest.mark.parametrize("command", ["rank", "predict", "codes", "summarize", "segment", "monitor"])
@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_every_command_filters_a_file_or_a_pipe_alike(tmp_path, command, form):
    values = np.random.default_rng(0).lognormal(3, 0.2, 80).round(2)
    frame = pd.DataFrame({"metric": ["cpu", "wait"] * 40, "x": values})

    def save(rows):
        if form == "csv":
            return rows.to_csv(index=False)
        return rows.to_json(orient="records", lines=True)

    (tmp_path / "all").write_text(save(frame))
    (tmp_path / "some").write_text(save(frame[1::2]))
    options = ["--json", *(["-f", "normal", "--all"] if command == "monitor" else [])]

    def answer(*arguments, **more):
        status, out, err = codelength(command, *arguments, *options, **more)
        assert status == 0, err
        return [json.loads(line) | {"row": None, "sources": None} for line in out.splitlines()]

    expected = answer(tmp_path / "some")
    assert answer(tmp_path / "all", "--where", "metric=wait") == expected
    assert answer("-", "--where", "metric=wait", stdin=save(frame)) == expected


def test_json_lines_as_k6_writes_them(tmp_path):
    lines = [{"type": "Metric", "data": {"name": "wait", "thresholds": []}}] * 1100
    point = {"time": "2026-01-01T10:00:00+01:00", "tags": {"ok": True}}
    lines += [{"type": "Point", "data": point | {"value": value}} for value in (1.234, None, 3)]
    text = "\n".join(map(json.dumps, lines)) + "\n\n"
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(text.encode()))
    request = Request("data.value", by="data.tags.ok", time="data.time")
    columns = read_columns(tmp_path / "a.json.gz", request, Source(where=("type=Point",)))
    assert (columns.values.tolist(), columns.skipped, columns.place(1)) == (
        [1.234, 3],
        1,
        "row 1103",
    )
    (tmp_path / "a.json").write_text(text)
    assert codelength("rank", tmp_path / "a.json", "-c", "data.value", "--json").json()["n"] == 2


@pytest.mark.parametrize("text", ['{"x": 1}\n{"x": \n', '[{"x": 1},\n{"x": 2}]\n', '{"x": 1}\n5\n'])
def test_other_json_is_named(read, text):
    with pytest.raises(DataError, match="is not one whole JSON object"):
        read(text)


def test_a_partitioned_folder(tmp_path):
    table = pa.table({"year": [2025, 2026, 2026], "site": ["a/b", "c", None], "x": [1.0, 2, 3]})
    pq.write_to_dataset(table, tmp_path / "data", ["year", "site"])
    (tmp_path / "data" / "_SUCCESS").touch()
    columns = read_columns(tmp_path / "data", Request(by="site"))
    labels = [columns.by_labels[code] for code in columns.by_codes]
    assert dict(zip(columns.values, labels, strict=True)) == {1: "a/b", 2: "c", 3: "(blank)"}
    assert read_columns(tmp_path / "data", source=Source(where=("year<2026",))).values == [1]
    assert "count twice" in codelength("rank", tmp_path / "data", tmp_path / "data/year=2025").err


def test_parquet_is_read_by_its_own_types(tmp_path):
    times = np.datetime64("2026-01-01", "ns") + np.array([0, 5, 12])
    columns = {"t": times, "id": [2**53, 2**53 + 1, None], "s": [{"ms": 1.234}] * 3}
    columns |= {"list": [[1]] * 3, "price": pa.array(["0.1"] * 3).cast(pa.decimal128(5, 2))}
    pq.write_table(pa.table(columns), path := tmp_path / "a.parquet")
    found = read_columns(path, Request("s.ms", time="t", by="id"), Source(decimal=","))
    assert (found.times == times).all() and found.values[0] == 1.234
    assert found.by_labels == [str(2**53), str(2**53 + 1), "(blank)"]
    assert read_columns(path, Request("price")).values[0] == 0.1


def test_only_the_chosen_columns_of_parquet_are_touched(tmp_path):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"a": [1.0, 2], "b": [3.0, 4], "c": [5.0, 6]}), path)
    with path.open("r+b") as file:
        for at in (0, 1):
            chunk = pq.read_metadata(path).row_group(0).column(at)
            file.seek(chunk.dictionary_page_offset)
            file.write(b"\xff" * chunk.total_compressed_size)
    assert read_columns(path, Request("c")).values.tolist() == [5, 6]
    with pytest.raises(DataError, match="cannot be read as Parquet"):
        read_columns(path, Request("a"))


def test_ods(tmp_path):
    cells = ['office:value-type="string" office:string-value="wait"']
    cells += [f'office:value-type="time" office:time-value="PT{h}H30M00S"' for h in ("01", "26")]
    rows = "".join(
        f"<table:table-row><table:table-cell {c}></table:table-cell></table:table-row>"
        for c in cells
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>")
        table = f'<table:table table:name="Data">{rows}</table:table>'
        archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")
    assert read_columns(tmp_path / "a.ods", Request(unit="hours")).values.tolist() == [1.5, 26.5]


def test_a_folder_is_read_in_natural_order(tmp_path):
    pq.write_to_dataset(pa.table({"month": [9, 10], "x": [1.0, 2]}), tmp_path, ["month"])
    assert read_columns(tmp_path).values.tolist() == [1, 2]


def test_single_precision_is_compared_as_it_was_written(tmp_path):
    pq.write_table(pa.table({"x": np.float32([-999.9, 0.1, 0.3, 0.5])}), tmp_path / "a.parquet")
    source = Source(where=("x<=0.3",), missing_words=("-999.9",))
    assert read_columns(tmp_path / "a.parquet", source=source).values == pytest.approx([0.1, 0.3])
    assert len(read_columns(tmp_path / "a.parquet", source=Source(where=("x=0.3",))).values) == 1


def test_parts_by_where_merge_with_each_other_but_not_with_the_whole(tmp_path):
    (path := tmp_path / "log.csv").write_text(LOG)
    for name in "ab":
        codelength(
            "summarize",
            path,
            "-c",
            "x",
            "--where",
            f"path=/{name}",
            "-o",
            tmp_path / f"{name}.json",
        )
    assert codelength("summarize", tmp_path / "*.json").json()["n"] == 3
    assert "count twice" in codelength("rank", path, tmp_path / "a.json", "-c", "x").err


def test_a_pipe_names_its_unit_and_refuses_rows_that_run_newest_first():
    rows = [f"2026-01-{day:02},{100 + day % 3} ms\n" for day in range(1, 29)]
    forwards, backwards = (
        codelength("monitor", "-", "-f", "normal", stdin="t,x\n" + "".join(rows[::step]))
        for step in (1, -1)
    )
    assert "in milliseconds" in forwards.err and "newest first" in backwards.err
