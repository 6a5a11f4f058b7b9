import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from fixtures.kinds_of_row import KINDS, rows_of
from running import codelength

import codelength as cl
from codelength.tables import opening, parquet


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "hours": rng.weibull(1.5, 20_000),
            "part": np.sort(rng.choice(["a", "b"], 20_000)),
            "count": rng.integers(1, 3, 20_000),
            "running": rng.random(20_000) < 0.2,
        }
    )


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(host="127.0.0.1", processes=True, silence_logs=50, **options) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


def answer(x, **columns):
    return cl.fit(x, "weibull", **columns).length()


def test_collections_give_the_in_memory_answer(frame):
    names = {"by": "part", "weights": "count", "censored": "running"}
    expected = answer(frame.hours, **{role: frame[name] for role, name in names.items()})
    table = dd.from_pandas(frame, npartitions=11)
    arrays = {role: da.from_array(frame[name].to_numpy(), 7000) for role, name in names.items()}
    for found in (
        answer(table.hours, **{role: table[name] for role, name in names.items()}),
        answer(table, **names),
        answer(da.from_array(frame.hours.to_numpy(), 3000), **arrays),
    ):
        assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_row_gives_the_in_memory_answer(kind):
    columns = rows_of(kind, 200) | {"by": np.arange(200) // 120}
    arrays = {name: da.from_array(column, 70) for name, column in columns.items()}
    table = dd.from_pandas(pd.DataFrame(columns), npartitions=3)
    expected = pytest.approx(answer(**columns), abs=5e-3)
    assert answer(**arrays) == expected
    assert answer(table, **{name: name for name in columns if name != "x"}) == expected


def test_empty_partitions_and_unknown_lengths(frame):
    table = dd.from_pandas(frame, npartitions=4)
    kept, expected = table[table.part == "a"], answer(frame.hours[frame.part == "a"])
    assert answer(kept.hours) == pytest.approx(expected)
    assert answer(kept.hours.values) == pytest.approx(expected)
    assert answer(kept.hours, by=kept.part) == pytest.approx([expected])
    with pytest.raises(cl.DataError, match="no data"):
        cl.rank(table[table.part == "z"].hours)


def test_a_bad_value_names_its_partition():
    with pytest.raises(cl.DataError, match=r"partition 1: .* at index 1"):
        cl.rank(da.from_array(np.array([1, 2, 3, np.nan]), 2))
    with pytest.raises(cl.DataError, match=r"partition 1: The upper end 1 .* at index 1"):
        cl.rank(da.from_array(np.array([1, 2, 3, 4]), 2), upper=np.array([2, 3, 4, 1]))


def test_the_commands_read_files_on_a_cluster(client, frame, tmp_path):
    for at in range(3):
        frame[at::3].to_parquet(tmp_path / f"{at}.parquet", index=False)
    arguments = ("predict", tmp_path / "*.parquet", "-c", "hours", "--by", "part", "--json")
    remote = codelength(*arguments, "--scheduler", client.scheduler.address).json()
    assert remote["q0.99"] == pytest.approx(codelength(*arguments).json()["q0.99"], rel=1e-7)


def test_one_long_parquet_file_is_shared_between_workers(client, frame, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "PIECE_ROWS", 6000)
    path, gaps = tmp_path / "long.parquet", frame.copy()
    gaps.loc[6000:11_999, "hours"] = None
    gaps.to_parquet(path, index=False, row_group_size=3000)
    assert len(opening.pieces(str(path))) == 4
    arguments = ("rank", path, "-c", "hours", "--json", "--scheduler", client.scheduler.address)
    remote, local = codelength(*arguments).json(), codelength(*arguments[:-2]).json()
    assert (remote["n"], remote["omitted"]) == (14_000, 6000)
    assert remote["ranking"][0]["length"] == pytest.approx(local["ranking"][0]["length"])
    gaps.loc[19_000, "hours"] = np.inf
    gaps.to_parquet(path, index=False, row_group_size=3000)
    assert "at row 19001" in codelength(*arguments).err


def test_a_worker_killed_in_mid_run_costs_nothing(client, frame, tmp_path):
    def fatal_once(block, block_id=None):
        if block_id == (12,) and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    x = frame.hours.to_numpy()
    blocks = da.from_array(x, 1000).map_blocks(fatal_once, meta=x[:0])
    with dask.config.set(scheduler=client):
        ranking = cl.rank(blocks)
    assert (tmp_path / "killed").exists()
    assert ranking.n == len(x)
    assert ranking[0].length() == pytest.approx(cl.rank(x)[0].length(), rel=1e-12)
