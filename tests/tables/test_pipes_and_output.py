import io
import os

import duckdb
import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from codelength.atomic import replacing
from codelength.cli import options
from codelength.errors import DataError
from codelength.tables import Request, Source, follow_columns, write_table


def rows_of(blocks):
    for block in blocks:
        times = [None] * len(block.rows) if block.times is None else block.times
        yield from zip(block.values, times, block.rows, strict=True)


def test_a_value_is_yielded_before_the_next_line_exists():
    reading, writing = os.pipe()
    os.set_blocking(reading, False)  # Reading ahead then fails instead of hanging.
    with open(reading, "rb") as pipe, open(writing, "wb", buffering=0) as feed:
        values = rows_of(follow_columns(pipe, Request(time="t"), Source()))
        feed.write(b"t;x\n10:00;1,5\n")
        assert next(values) == (1.5, "10:00", 2)
        feed.write(b"10:01;NA\n10:02;1.200\n")
        assert next(values) == (1200, "10:02", 4)
        feed.write(b"10:03;oops\n")
        with pytest.raises(DataError, match="'oops' in column 'x' at row 5"):
            next(values)


def test_following_bare_numbers():
    values = rows_of(follow_columns(io.BytesIO(b"1.234\n\n2\n"), Request(), Source()))
    assert list(values) == [(1.234, None, 1), (2, None, 3)]


TABLE = {"=g": ["=1+1", "-2", "@a", "", None], "x": np.array([-1.5, np.nan, 0.1, 2, np.inf])}


def test_csv_is_inert_in_a_spreadsheet(tmp_path):
    write_table(tmp_path / "a.csv", TABLE)
    assert (tmp_path / "a.csv").read_text() == "'=g,x\n'=1+1,-1.5\n-2,\n'@a,0.1\n,2.0\n,inf\n"


def test_parquet_keeps_text_as_typed(tmp_path):
    write_table(tmp_path / "a.parquet", {**TABLE, "n": [1, 2, None, 4, 5]})
    rows = duckdb.read_parquet(str(tmp_path / "a.parquet")).fetchall()
    assert list(zip(*rows, strict=True)) == [
        tuple(TABLE["=g"]),
        (-1.5, None, 0.1, 2, np.inf),
        (1, 2, None, 4, 5),
    ]


def test_replacing_is_all_or_nothing(tmp_path):
    path = tmp_path / "state.json"
    path.write_text("old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    with replacing(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
    with pytest.raises(DataError, match="folder does not exist"):
        write_table(tmp_path / "nowhere" / "a.csv", TABLE)


def test_a_command_gets_its_reading_options_as_one_source():
    app, seen = typer.Typer(), []

    @app.command()
    @options.with_source
    def command(file: options.File, source: Source, column: options.Column = None):
        seen.extend([file, column, source])

    CliRunner().invoke(app, ["-", "-c", "x", "--decimal", ",", "--no-header"])
    assert seen == ["-", "x", Source(decimal=",", header=False)]
