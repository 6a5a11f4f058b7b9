import csv
import gzip
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from running import codelength
from scipy import stats

import codelength as cl
from codelength.cli import loading

EXAMPLES = Path(__file__).parents[1] / "examples"
WARRANTY = (EXAMPLES / "warranty.csv", "--event", "failed")
PIPED = "hours\n3\n5\nNA\n7\n18\n43\n"


def test_rank_json_is_the_functions_answer():
    answer = codelength("rank", "-", "--json", stdin=PIPED).json()
    expected = cl.rank([3, 5, np.nan, 7, 18, 43], nan_policy="omit").to_dict()
    assert answer == expected
    assert answer["omitted"] == 1
    assert {"family", "length", "probability", "log_likelihood", "params"} <= set(
        answer["ranking"][0]
    )


def test_predict_says_it_plainly_and_adds_levels():
    arguments = ("predict", "-", "--family", "exponential")
    assert "99% of future values should fall below 115." in codelength(*arguments, stdin=PIPED).out
    answer = codelength(*arguments, "--level", 0.999, "--json", stdin=PIPED).json()
    assert answer["quantiles"]["0.999"] == pytest.approx(76 * (1000**0.2 - 1))


def test_close_families_are_called_close():
    assert "cannot tell" in codelength("rank", "-", stdin=PIPED).out


def test_remaining_life_and_horizon():
    options = ("-f", "exponential", "--age", 24, "--horizon", 10, "--json")
    answer = codelength("predict", "-", *options, stdin=PIPED).json()
    assert answer["chance_within_horizon"] == pytest.approx(1 - (100 / 110) ** 5)


def test_an_infinite_limit_is_null_in_json():
    options = ("-f", "lognormal", "--level", 0.9999, "--json")
    assert (
        codelength("predict", "-", *options, stdin="1\n90\n").json()["quantiles"]["0.9999"] is None
    )


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["rank", "absent.csv"], "", "no file"),
        (["rank", "-", "-f", "gama"], PIPED, "Did you mean 'gamma'"),
        (["rank", "-", "-c", "days"], PIPED, "hours"),
        (["rank", "-", "-f", "gamma"], "x\n1\nNA\n-2\n", "-2 at row 4"),
        (["rank", "-", "--weights", "w"], "x,w\n1,1\n2,0.5\n", "0.5 at row 3"),
        (["rank", "-", "--event", "e", "-f", "weibull"], "x,e\n1,0\n2,0\n", "fix it"),
        (["rank", "-", "--plot", "a.bmp"], PIPED, ".png"),
        (["rank", "-", "--unit", "hours"], PIPED, "applies to dates"),
        (["rank", "-"], '{"format": "codelength-summary"}', "damaged"),
        (["predict", "-", "--level", "99"], PIPED, "such as 0.99"),
        (["predict", "-", "--age", "-1"], PIPED, "age"),
    ],
)
def test_mistakes_exit_2_with_one_message(arguments, stdin, message):
    status, out, err = codelength(*arguments, stdin=stdin)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize("command", ["rank", "predict"])
@pytest.mark.parametrize(("suffix", "read"), [(".csv", pd.read_csv), (".parquet", pd.read_parquet)])
def test_tables_are_written(tmp_path, command, suffix, read):
    path = tmp_path / f"out{suffix}"
    answer = codelength(command, *WARRANTY, "--by", "part", "-o", path, "--json").json()
    assert list(read(path)) == list(answer)
    assert read(path).group.tolist() == ["bearing", "seal", "valve"]
    assert codelength(command, *WARRANTY, "-o", path).status == 0
    assert len(read(path)) >= 5


def test_labels_are_shown_as_typed_and_inert_in_a_table(tmp_path):
    labels = ["<b>x</b>", "=1+1", "[red]"]
    rows = "".join(f"{label},{value}.5\n" for label in labels for value in (1, 4, 9))
    shown = codelength("rank", "-", "--by", "g", "-o", tmp_path / "t.csv", stdin="g,x\n" + rows).out
    assert all(f"\n{label} " in shown for label in labels)
    with (tmp_path / "t.csv").open() as file:
        assert [row["group"] for row in csv.DictReader(file)] == ["<b>x</b>", "'=1+1", "[red]"]


def test_the_input_is_never_overwritten(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text(PIPED)
    assert codelength("rank", path, "-o", path).status == 2
    assert path.read_text() == PIPED


def test_summaries_and_streams_stand_in_for_the_table(tmp_path, monkeypatch):
    frame = pd.read_csv(WARRANTY[0]).sample(frac=1, random_state=0)
    options = (*WARRANTY[1:], "--by", "part")
    for at, part in enumerate((frame[:50], frame[50:])):
        part.to_csv(tmp_path / f"{at}.csv", index=False)
        codelength("summarize", tmp_path / f"{at}.csv", *options, "-o", tmp_path / f"{at}.json")
    whole = codelength("predict", WARRANTY[0], *options, "--json").json()
    piped = codelength("summarize", tmp_path / "*.json").out
    monkeypatch.setattr(loading, "ROWS_IN_MEMORY", 10)
    for arguments in (
        [tmp_path / "*.json"],
        ["-"],
        [tmp_path / "*.csv", *options],
        [tmp_path / "0.json", tmp_path / "1.csv", *options],
    ):
        answer = codelength("predict", *arguments, "--json", stdin=piped).json()
        assert (answer["n"], answer["family"]) == (whole["n"], whole["family"])
        assert answer["q0.99"] == pytest.approx(whole["q0.99"], rel=1e-5)


def test_a_small_ranking_imports_nothing_heavy():
    script = (
        "import atexit, sys; from codelength.cli import main; "
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    words = [sys.executable, "-c", script, "rank", EXAMPLES / "lifetimes.csv"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    heavy = {"numba", "matplotlib", "scipy.stats", "scipy.optimize", "pandas", "dask"}
    assert not heavy & set(done.stderr.split())


def test_a_reader_that_has_had_enough_is_no_failure():
    words = [sys.executable, "-m", "codelength", "summarize", EXAMPLES / "lifetimes.csv"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("command", ["rank", "predict"])
def test_groups_with_zeros_print(command):
    found = codelength(command, "-", "--by", "g", stdin="g,x\na,0\na,1.5\na,4.2\n")
    assert "allow for the rounding of the values in 1 group" in found.out


def test_running_out_of_memory_is_one_message(monkeypatch):
    monkeypatch.setattr(loading.Input, "ask", lambda *_, **__: np.empty(1 << 57))
    status, _, err = codelength("rank", EXAMPLES / "lifetimes.csv")
    assert (status, err.startswith("Error: Out of memory")) == (2, True)


def test_version_and_help():
    assert codelength("--version").out.startswith("codelength 0.")
    assert all(
        name in codelength("--help").out for name in ("rank", "segment", "--show-completion")
    )


def test_no_file_is_counted_twice(tmp_path):
    (tmp_path / "a.csv").write_text(PIPED)
    assert "given twice" in codelength("rank", tmp_path / "a.csv", tmp_path / "*.csv").err
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(PIPED.encode()))
    assert "is the same as" in codelength("rank", tmp_path / "a.csv", tmp_path / "b.csv.gz").err
    codelength("summarize", tmp_path / "a.csv", "-o", tmp_path / "a.json")
    assert "count twice" in codelength("rank", tmp_path / "a.csv", tmp_path / "a.json").err
    merge = ("summarize", tmp_path / "*.json", "-o", tmp_path / "all.json")
    assert [codelength(*merge).status for _ in range(2)] == [0, 2]
    (tmp_path / "c.csv").write_text(PIPED + "77\n")
    codelength("summarize", tmp_path / "a.json", tmp_path / "c.csv", "-o", tmp_path / "both.json")
    for part in ("a.json", "c.csv"):
        assert "count twice" in codelength("rank", tmp_path / "both.json", tmp_path / part).err


@pytest.mark.parametrize("command", ["rank", "predict"])
def test_a_group_that_nothing_fits_is_named(command):
    quantiles = -np.log(np.linspace(0.01, 0.99, 60))
    groups = {"sound": quantiles, "split": np.append(quantiles + 5, quantiles + 50)}
    rows = "g,x\n" + "".join(f"{g},{v}\n" for g, values in groups.items() for v in values)
    arguments = command, "-", "--by", "g", "-f", "gamma,weibull"
    assert "In 1 group (split), the family does not fit" in codelength(*arguments, stdin=rows).out
    answer = codelength(*arguments, "--check", "--json", stdin=rows).json()
    assert answer["check"] == ["fits", "fails"]
    assert [bool(doubt) for doubt in answer["doubt"]] == [False, True]


def test_intervals_by_group_span_the_close_rivals():
    table = codelength("rank", *WARRANTY, "--by", "part", "--intervals", "--json").json()
    seals = pd.read_csv(WARRANTY[0]).query("part == 'seal'")
    close = cl.rank(seals.hours, censored=seals.failed == 0).intervals().families.values()
    assert len(close) > 1
    assert table["B10_lower"][1] == pytest.approx(
        min(each["B10"].lower for each in close), rel=1e-3
    )


def test_a_label_merged_down_a_sheet_holds_for_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [("part", "hours"), ("A", 1.5), (None, 2.5), ("B", 4), (None, 6), (None, 9)]:
        book.active.append(row)
    for cells in ("A2:A3", "A4:A6"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "m.xlsx")
    answer = codelength("rank", tmp_path / "m.xlsx", "--by", "part", "--json").json()
    assert (answer["group"], answer["n"]) == (["A", "B"], [2, 3])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_a_terminated_run_leaves_no_copy_of_its_input(tmp_path):
    words, settings = [sys.executable, "-m", "codelength", "rank", "-"], {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(words, stdin=subprocess.PIPE, env=os.environ | settings) as process:
        # More than a pipe holds, so the copy has begun when this returns.
        process.stdin.write(b"1.5\n" * 200_000)
        process.stdin.flush()
        assert list(tmp_path.iterdir())
        process.terminate()
        process.stdin.close()
        assert process.wait(60) == 143
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("cell", "least", "most"),
    [(">=3", 3, 50), ("3+", 3, 50), (">3", 4, 50), ("<=2", 0, 2), ("<2", 0, 1), ("<=0", 0, 0)],
)
def test_a_mark_on_a_count_says_whether_it_includes_its_limit(cell, least, most):
    found = codelength("rank", "-", "-f", "poisson", "--json", stdin=f"k\n1\n2\n{cell}\n")
    fit = json.loads(found.out)["ranking"][0]
    law = stats.poisson(fit["params"]["rate"])
    expected = law.logpmf([1, 2]).sum() + np.log(law.cdf(most) - law.cdf(least - 1))
    assert fit["log_likelihood"] == pytest.approx(expected)


def test_groups_count_their_non_detects():
    found = codelength("rank", "-", "--by", "g", "--json", stdin="g,x\na,<1\na,2.5\nb,3.5\na,4\n")
    assert json.loads(found.out)["below"] == [1, 0]


def in_a_shell(line, **environment):
    command = f"{shlex.quote(sys.executable)} -m codelength {line}"
    done = subprocess.run(
        command,
        shell=True,
        capture_output=True,
        text=True,
        cwd=EXAMPLES,
        env=os.environ | environment,
    )
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_notes_that_cannot_be_written_cost_nothing(redirection):
    status, out, _ = in_a_shell(f"rank warranty.csv -c hours --json {redirection}")
    assert status == 0 and json.loads(out)["n"]


@pytest.mark.parametrize(
    ("line", "environment"),
    [
        ("rank lifetimes.csv >&-", {}),
        ("rank lifetimes.csv >/dev/full", {"PYTHONUNBUFFERED": ""}),
        ("rank - <&-", {}),
        ("monitor - -f normal <&-", {}),
        ("segment lifetimes.csv", {"NUMBA_DISABLE_JIT": "1"}),
    ],
)
def test_a_broken_setting_gives_one_line(line, environment):
    status, out, err = in_a_shell(line, **environment)
    assert (status, out, err.count("\n")) == (2, "", 1) and err.startswith("Error: ")
