"""`codelength monitor`, in this process and as a real one."""

import json
import operator
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from running import codelength

import codelength as cl

VALUES = np.r_[np.random.default_rng(0).normal(np.repeat([50, 58], 150), 2)].round(3)
EVENTS = np.datetime64("2026-01-01T00:00") + np.cumsum(
    np.random.default_rng(0).integers(1, 600, 40)
)
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def text(values, name="x"):
    return "".join(f"{value}\n" for value in (name, *values))


def lines(*arguments, stdin=""):
    status, out, err = codelength("monitor", *arguments, "--json", stdin=stdin)
    assert status == 0, err
    return [json.loads(line) for line in out.splitlines()]


def tails(*arguments, stdin=""):
    return [line["tail"] for line in lines(*arguments, "--all", stdin=stdin)]


@pytest.fixture
def write(tmp_path):
    def written(content, name="data.csv"):
        (tmp_path / name).write_text(content)
        return tmp_path / name

    return written


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state.json"


def seen(state):
    return cl.Monitor.from_json(state.read_bytes()).n if state.exists() else -1


def test_a_file_and_a_pipe_give_the_librarys_readings(write):
    wanted = cl.Monitor("normal").update_many(VALUES)
    content = text([*VALUES[:9], "NA", *VALUES[9:]])
    found = lines(write(content), "-f", "normal", "--all")
    assert found == lines("-", "-f", "normal", "--all", stdin=content)
    assert [line["tail"] for line in found] == [None, None, *wanted.tail[2:]]
    (alarm,) = lines(write(content), "-f", "normal")
    assert alarm.items() >= wanted.changes[0].to_dict().items()
    assert alarm["start_row"] == alarm["start"] + 3
    assert "Skipped 1 row" in codelength("monitor", "-", "-f", "normal", stdin=content).err


def test_the_start_is_named_from_an_earlier_batch(write, monkeypatch):
    whole = codelength("monitor", write(text(VALUES)), "-f", "normal").out
    monkeypatch.setattr("codelength.cli.watching.session.BATCH_ROWS", 1)
    assert codelength("monitor", write(text(VALUES)), "-f", "normal").out == whole
    assert "began at row 152" in whole


def test_an_event_log_is_sorted_and_its_silence_judged(write):
    gaps = np.diff(EVENTS) / np.timedelta64(1, "h")
    now = EVENTS[-1] + np.timedelta64(30, "h")
    (line,) = lines(write(text(EVENTS[::-1], "opened")), "--now", now, "--unit", "hours")
    assert (line["silence"], line["unit"]) == (30, "hours")
    assert line["tail"] == pytest.approx((1 + 30 / gaps.sum()) ** -len(gaps))


@pytest.mark.parametrize("values", [VALUES, EVENTS], ids=["numbers", "events"])
def test_a_run_resumes_where_it_stopped(values, write, state):
    family = ("-f", "lognormal")
    whole = tails(write(text(values)), *family)
    parts = tails(write(text(values[:10])), *family, "--state", state)
    # The same file grown longer, the same again, another file, and a pipe.
    for _ in range(2):
        parts += tails(write(text(values[:20])), "--state", state)
    parts += tails(write(text(values[20:30])), "--state", state)
    parts += tails("-", "--state", state, stdin=text(values[30:]))
    assert parts == whole


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version":2', '"version":3', "newer"),
        ('"starts"', "", "damaged"),
        ('"unit":null', '"unit":[]', "damaged"),
        ('"family":"normal"', '"family":"lognormal"', "saved with --family lognormal"),
    ],
)
def test_an_unusable_state_is_left_untouched(old, new, words, write, state):
    arguments = ("monitor", write(text(VALUES[:9])), "-f", "normal", "--state", state)
    codelength(*arguments)
    state.write_text(content := state.read_text().replace(old, new))
    status, out, err = codelength(*arguments)
    assert (status, out, state.read_text()) == (2, "", content)
    assert words in err


@pytest.mark.parametrize(
    ("content", "arguments", "words", "taken"),
    [
        ("x\n1\n2\n-3\n4\n", ["-f", "exponential"], "-3 at row 4", 2),
        ("x\n1\n2\noops\n", ["-f", "exponential"], "row 4", 2),
        (text(EVENTS[[0, 1, 3, 2]]), [], "earlier than the one before it, at row 5", 2),
        ("1\n2\n", ["-f", "normal", "--plot", "x.png"], "draws a file", -1),
        ("1\n2\n", ["-f", "normal", "--now", "2026-01-01"], "calls for times", 0),
    ],
    ids=["negative", "text", "order", "plot", "now"],
)
def test_bad_input_exits_2_and_keeps_the_values_before_it(content, arguments, words, taken, state):
    status, _, err = codelength("monitor", "-", *arguments, "--state", state, stdin=content)
    assert (status, seen(state)) == (2, taken)
    assert words in err


def test_wild_values_are_printed_but_in_json_only_on_request():
    content = text([*VALUES[:50], 150, *VALUES[50:55], 150, *VALUES[55:60]])
    out = codelength("monitor", "-", "-f", "normal", stdin=content).out.splitlines()
    assert [(line[:11], line[-7:]) for line in out] == [
        (f"row {n}: 150", "outlier") for n in (52, 58)
    ]
    assert lines("-", "-f", "normal", stdin=content) == []
    assert [line["row"] for line in lines("-", "-f", "normal", "--outliers", stdin=content)] == [
        52,
        58,
    ]


def test_a_pipe_without_its_header_is_told_how_to_resume(state):
    arguments = ("-", "-f", "normal", "--column", "ms", "--state", state)
    lines(*arguments, stdin="n,ms\n1,5\n2,6\n")
    status, _, err = codelength("monitor", *arguments, stdin="3,7\n")
    assert (status, "head -n 1" in err) == (2, True)
    assert [line["index"] for line in lines(*arguments, "--all", stdin="n,ms\n3,7\n")] == [2]


def test_a_newest_first_file_is_turned_round_and_other_disorder_is_noted(write):
    rows = [f"{np.datetime64('2026-01-01') + n // 2},{x}" for n, x in enumerate(VALUES[:40])]
    wanted = tails(write(text(rows, "day,x")), "-f", "normal")
    backwards = write(text(rows[::-1], "day,x"), "backwards.csv")
    assert tails(backwards, "-f", "normal") == wanted
    assert "--time" in codelength("monitor", write(text(rows[9:] + rows[:9], "day,x"))).err


@pytest.mark.parametrize("column", ["x", "day"])
def test_a_rolling_export_counts_each_row_once(column, write, state):
    rows = [f"{np.datetime64('2026-01-01') + n // 3},{x}" for n, x in enumerate(VALUES[:90])]
    options = ("-c", column, "-f", "exponential")
    found = []
    for window in (rows[:40], rows[10:62], rows[10:70], rows[10:70], rows[30:]):
        found += tails(write(text(window, "day,x")), *options, "--state", state)
    assert found == tails(write(text(rows, "day,x")), *options)


def test_dates_alone_bring_no_alarm_at_ties_and_no_silence_on_their_day(write):
    log = write(text(["2026-01-01", *["2026-01-02"] * 3]))
    (only,) = lines(log, "--now", "2026-01-02 15:00")
    assert (only["silence"], only["tail"]) == (0, 1)


def test_a_lone_column_of_times_is_an_event_log(write):
    log = write(text(EVENTS, "opened"))
    assert tails(log, "--time", "opened") == tails(log)


@pytest.mark.parametrize(
    ("name", "figure"), [("lognormal", "median"), ("gamma(shape=600)", "mean")]
)
def test_an_alarm_is_told_in_the_units_of_the_data(name, figure, write):
    out = codelength("monitor", write(text(VALUES)), "-f", name).out
    assert float(out.split(f"Before: {figure} ")[1].split(",")[0]) == pytest.approx(50, abs=0.5)


@pytest.mark.parametrize(("between", "row"), [("", 152), ("58\n", None)])
def test_a_start_is_named_in_the_part_of_a_file_seen_before(between, row, write, state):
    arguments = ("-f", "normal", "--state", state)
    assert lines(write(text(VALUES[:151])), *arguments) == []
    assert lines("-", *arguments, stdin=between) == []
    assert lines(write(text(VALUES)), *arguments)[0]["start_row"] == row


def test_the_chart_counts_rows_after_training(write, tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(
        "codelength.cli.watching.session.draw", lambda plot, _: drawn.append(plot())
    )
    past = write(text(VALUES[:100]), "past.csv")
    lines(write(text(VALUES[100:110])), "--train", past, "--plot", tmp_path / "chart.png")
    assert drawn[0].lines[0].get_xdata().tolist() == list(range(2, 12))


@pytest.mark.parametrize("times", [EVENTS, EVENTS.tolist(), np.diff(EVENTS)])
def test_the_library_says_how_to_give_times(times):
    with pytest.raises(cl.DataError, match="timedelta64"):
        cl.Monitor("exponential").update_many(times)


def test_the_chart_shows_the_alarm_and_keeps_text_as_text(write, tmp_path):
    chart = tmp_path / "chart.svg"
    assert codelength("monitor", write(text(VALUES, r"$\cost$")), "--plot", chart).status == 0
    assert all(words in chart.read_text() for words in ("change began", "1 alarm", "cost"))


@contextmanager
def started(*arguments):
    words = [sys.executable, "-m", "codelength", "monitor", "-", *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(words, bufsize=0, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def answer(process, content):
    process.stdin.write(content.encode())
    assert select.select([process.stdout], [], [], 120)[0]
    return process.stdout.readline().decode()


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_alarm_comes_while_the_pipe_is_open_and_a_signal_saves(name, state):
    stop = cl.Monitor("normal").update_many(VALUES).changes[0].index + 1
    with started("-f", "normal", "--state", state, "--save-every", 1e6) as process:
        assert answer(process, text(VALUES[:stop])).startswith("ALARM")
        assert seen(state) == 0
        process.send_signal(getattr(signal, name))
        assert process.wait(60) == 0
    assert seen(state) == stop


@posix
def test_a_quiet_pipe_is_reported_and_saved_and_a_closed_one_ends_quietly(state):
    ticks = np.datetime64("2026-01-01T00:00:00.000") + 10 * np.arange(50)
    with started("--silence", "--unit", "s", "--state", state, "--save-every", 0.05) as process:
        assert answer(process, text(ticks)).startswith("No event for")
        deadline = time.monotonic() + 60
        while seen(state) < 49 and time.monotonic() < deadline:
            time.sleep(0.02)
        assert seen(state) == 49
        process.stdout.close()
        process.stdin.write(b"2026-01-02T00:00:00\n2026-01-03T00:00:00\n")
        assert process.wait(60) == 0
        assert process.stderr.read() == b""


FAULTS = Path(__file__).parents[1] / "fixtures" / "faults"


@pytest.mark.parametrize(
    ("name", "rows"), [("latency_floor", []), ("fill_weights", [204]), ("quiet_start", [106])]
)
def test_files_that_no_family_suits(name, rows):
    assert [line["row"] for line in lines(FAULTS / f"{name}.csv")] == pytest.approx(rows, abs=2)


def test_interleaved_streams_are_parted_or_pointed_out():
    arguments = FAULTS / "long_metrics.csv", "-c", "metric_value"
    found = {line["group"]: line["start"] for line in lines(*arguments, "--by", "metric_name")}
    assert found["http_req_duration"] == pytest.approx(30, abs=1)
    assert "'metric_name' seems to tell" in codelength("monitor", *arguments).err


def test_training_primes_the_monitor_whatever_its_values(write):
    past = np.random.default_rng(0).integers(0, 2, 500)
    (line,) = lines("-", "--train", write(text(past)), "--outliers", stdin="50\n")
    assert line["outlier"] and line["index"] == 500


def test_groups_resume_from_one_state(write, state):
    rows = [f"{g},{x}" for x in VALUES for g in ("a", "B")]
    options = ("--by", "g", "--all")
    whole = lines(write(text(rows, "g,x")), *options)
    parts = lines(write(text(rows[:301], "g,x")), *options, "--state", state)
    parts += lines(write(text(rows, "g,x")), *options, "--state", state)
    key = operator.itemgetter("group", "index", "tail", "alarm")
    assert sorted(map(key, parts), key=str) == sorted(map(key, whole), key=str)
    assert cl.Monitors.from_json(state.read_text())["a"].n == 300
    assert "with --by" in codelength("monitor", write(text(VALUES)), "--state", state).err


def test_options_for_operators(write):
    path = write(text(VALUES))
    options = ([], ["--direction", "down"], ["--min-change", "50%"])
    assert [codelength("monitor", path, "--fail-on-alarm", *o).status for o in options] == [1, 0, 0]
    times = np.datetime64("2026-01-01T00:00") + np.delete(np.arange(60), range(40, 50))
    out = codelength("monitor", "-", stdin=text([f"{t},5" for t in times], "t,x")).out
    assert out == "HOLE before row 42 (2026-01-01T00:50:00): values are missing.\n"


def test_a_broken_family_is_said_to_be(write):
    walk = write(text(np.random.default_rng(0).normal(size=2000).cumsum()))
    assert (
        "does not behave as independent normal" in codelength("monitor", walk, "-f", "normal").err
    )


def test_an_alarm_that_could_not_be_written_comes_again(write, state, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    path = write(text(VALUES))
    with monkeypatch.context() as patch:
        patch.setattr("codelength.cli.watching.session.print", full, raising=False)
        assert codelength("monitor", path, "--state", state).status == 2
    assert len(lines(path, "--state", state)) == 1
    assert lines(path, "--state", state) == []


def test_a_half_written_line_waits_for_its_end(write, state):
    content = text(VALUES)
    cut = len(text(VALUES[:200])) + 1
    found = tails(write(content[:cut]), "--state", state) + tails(write(content), "--state", state)
    assert found == tails(write(content))


@pytest.mark.parametrize("typed", ["2062-01-01", "2026-10-01", "2026-01-02"])
@pytest.mark.parametrize("row", [50, 99])
def test_a_mistyped_date_does_not_hide_later_files(write, state, typed, row):
    rows = [f"{np.datetime64('2026-01-01T00:00') + at},{x}" for at, x in enumerate(VALUES)]
    rows[row] = rows[row].replace("2026-01-01", typed)
    lines(write(text(rows[:100], "t,x")), "--time", "t", "--state", state)
    assert len(lines(write(text(rows[100:], "t,x"), "next.csv"), "--state", state)) == 1
    assert seen(state) == 300


def test_a_state_has_one_writer_and_one_source(write, state):
    path = write(text([f"{x},{x}" for x in VALUES], "x,y"))
    with FileLock(f"{state}.lock"):
        assert "Another monitor" in codelength("monitor", path, "-c", "x", "--state", state).err
    lines(path, "-c", "x", "--state", state)
    assert "built with --column 'x'" in codelength("monitor", path, "-c", "y", "--state", state).err


@pytest.mark.parametrize("named", ["folder", "pattern", "each"])
def test_each_file_of_a_folder_has_its_own_monitor(tmp_path, named):
    folder = tmp_path / "metrics"
    folder.mkdir()
    (folder / "calm.csv").write_text(text(VALUES[:100]))
    (folder / "queue.csv").write_text(text(VALUES))
    given = {"folder": [folder], "pattern": [folder / "*.csv"], "each": sorted(folder.iterdir())}
    words = "monitor", *given[named], "--state", folder / "state", "--fail-on-alarm"
    first, second = codelength(*words), codelength(*words)
    assert (first.status, second.status, second.out) == (1, 0, "")
    alone = codelength("monitor", folder / "queue.csv").out
    assert first.out == "".join(f"queue.csv: {line}\n" for line in alone.splitlines())
    assert seen(folder / "state" / "calm.csv.json") == 100


def test_a_bad_file_does_not_stop_the_others(tmp_path):
    (tmp_path / "a.csv").write_text("x\n1\noops\n3\n")
    (tmp_path / "b.csv").write_text(text(VALUES))
    done = codelength("monitor", tmp_path, "--json")
    assert (done.status, json.loads(done.out)["file"]) == (2, "b.csv")
    assert "Error in a.csv" in done.err
    assert "just for them" in codelength("monitor", tmp_path, "--state", tmp_path).err


def test_files_may_come_and_go_between_runs(tmp_path):
    folder, options = tmp_path / "metrics", ("--state", tmp_path / "state", "--fail-on-alarm")
    folder.mkdir()
    (folder / "a.csv").write_text(text(VALUES))
    assert codelength("monitor", folder / "*.csv", *options).status == 1
    (folder / "b.csv").write_text("x\n")
    (folder / "README.txt").write_text("Collected every minute.\n")
    (folder / "a.csv.1").write_text(text(VALUES))
    for given in (folder / "*.csv", folder, folder / "a.csv"):
        done = codelength("monitor", given, *options)
        assert (done.status, done.out) == (0, "")
        assert ("Left out 2 files" in done.err) == (given == folder)


def test_a_missing_time_column_is_named_by_its_option(write):
    assert "for --time" in codelength("monitor", write(text(VALUES)), "--time", "when").err
