"""Summaries, streamed files and Dask."""

import tempfile
from functools import partial
from pathlib import Path

import dask
import dask.array
import duckdb
import numpy as np
from distributed import Client, LocalCluster

import codelength as cl
from benchmarks.timing import Case, Peer, case, command, script

SUM = """import duckdb, sys; duckdb.sql(f"SELECT sum(hours) FROM '{sys.argv[1]}'").fetchall()"""
GROUPED = SUM.replace("sum(hours)", "part, sum(hours)").replace("'\")", "' GROUP BY part\")")
IMPORTS = "import pyarrow.compute, scipy.special, typer"


def write(path, rows):
    lifetimes = "round(900 * pow(-ln(1 - random()), 0.6), 3)"
    query = f"SELECT range AS id, range % 100 AS part, {lifetimes} AS hours FROM range({rows})"
    with duckdb.connect() as database:
        database.execute(f"SET enable_progress_bar = false; COPY ({query}) TO '{path}'")
    return path


def duckdb_sum(path, target=None):
    return Peer("DuckDB's sum", script(SUM, path), target)


def summaries(rng):
    for n in (1000, 10**6, 10**7):
        x = rng.lognormal(3, 1, n)
        yield case(
            "summarize",
            f"{n:,}",
            cl.summarize,
            x,
            peers=[Peer("NumPy's sort", partial(np.sort, x))],
        )
        yield case(
            "summarize, 100 groups",
            f"{n:,}",
            cl.summarize,
            x,
            by=np.arange(n) % 100,
            interface="by=",
            peers=[Peer("no groups", partial(cl.summarize, x), 1 / 3)],
        )


def files():
    with tempfile.TemporaryDirectory() as folder:
        for rows in (1000, 10**6, 10**7):
            path = write(Path(folder, f"{rows}.csv"), rows)
            if rows == 10**7:
                loaded = Peer("the same after our imports", script(f"{IMPORTS}; {SUM}", path))
                peers = [duckdb_sum(path, 1 / 1.5), loaded]
                run = command("rank", path, "-c", "hours")
                yield Case("rank, .csv", "command", f"{rows:,}", run, peers)
            for options in ((), ("--by", "part")):
                run = command("summarize", path, "-c", "hours", *options)
                work = " ".join(["summarize", *options[:1]]) + ", .csv"
                target = (1 / 2 if options else 1 / 1.5) if rows == 10**7 else None
                grouped = Peer("DuckDB's grouped sum", script(GROUPED, path), target)
                peer = grouped if options else duckdb_sum(path, target)
                yield Case(work, "command", f"{rows:,}", run, [peer])
        for rows in (10**7, 10**8):
            path = write(Path(folder, f"{rows}.parquet"), rows)
            run = command("rank", path, "-c", "hours")
            yield Case("rank, .parquet", "command", f"{rows:,}", run, [duckdb_sum(path)])


def rank_on(client, x):
    with dask.config.set(scheduler=client):
        return cl.rank(x)


def cluster():
    n = 2 * 10**8
    x = dask.array.random.default_rng().weibull(1.5, n, chunks=n // 40)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, **options) as single,
        LocalCluster(n_workers=2, **options) as double,
        Client(single, set_as_default=False) as one,
        Client(double, set_as_default=False) as two,
    ):
        peer = Peer("one worker", partial(rank_on, one, x), 1.6)
        yield case("rank, two Dask workers", f"{n:,}", rank_on, two, x, peers=[peer])


def cases():
    yield from summaries(np.random.default_rng())
    yield from files()
    yield from cluster()
