"""`codelength monitor`, in this process and as a real one."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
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


def test_training_picks_the_family_and_primes_the_model(write):
    past = np.random.default_rng(0).negative_binomial(3, 0.1, 500)
    arguments = ("-", "--train", write(text(past)))
    name = f"negative_binomial(size={cl.fit(past, 'negative_binomial').params['size']:.3g})"
    assert name in codelength("monitor", *arguments, stdin="90\n").err
    assert tails(*arguments, stdin="90\n") == [pytest.approx(cl.predict(past, name).sf(89))]


def test_a_file_picks_a_family_that_holds_all_its_values(write):
    values = [*np.random.default_rng(0).lognormal(size=150).round(2), -1]
    assert "Picked normal" in codelength("monitor", write(text(values))).err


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
        ('"version":1', '"version":2', "newer"),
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
        ("1\n2\n", [], "--family", -1),
        ("1\n2\n", ["-f", "normal", "--plot", "x.png"], "draws a file", -1),
        ("1\n2\n", ["-f", "normal", "--now", "2026-01-01"], "calls for times", 0),
    ],
    ids=["negative", "text", "order", "no family", "plot", "now"],
)
def test_bad_input_exits_2_and_keeps_the_values_before_it(content, arguments, words, taken, state):
    status, _, err = codelength("monitor", "-", *arguments, "--state", state, stdin=content)
    assert (status, seen(state)) == (2, taken)
    assert words in err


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
