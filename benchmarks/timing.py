"""Time one piece of work beside its peers."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class Command:
    """A Python child process, whose own peak memory is the one reported."""

    arguments: tuple

    def __call__(self):
        # A child's ru_maxrss starts from its parent's, so a small go-between does the measuring.
        go_between = (
            "import os, sys; "
            "quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]; "
            "pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet); "
            "_, status, usage = os.wait4(pid, 0); print(usage.ru_maxrss); sys.exit(status != 0)"
        )
        words = [sys.executable, "-Sc", go_between, sys.executable, *map(os.fspath, self.arguments)]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return int(done.stdout) * (1 if sys.platform == "darwin" else 1024)


def command(*arguments):
    return Command(("-m", "codelength", *arguments))


def script(code, *arguments):
    return Command(("-c", code, *arguments))


@contextmanager
def csv_file(**columns):
    """A file that is alone in its folder, so that outputs can go beside it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        pd.DataFrame(columns).to_csv(path, index=False, float_format="%.6g")
        yield path


@dataclass(frozen=True)
class Peer:
    """Another tool doing the same work.

    `target` is the least speed ratio that we aim for. A slow peer may do one `scale`-th of the
    work, and its time is multiplied up.
    """

    name: str
    run: Callable
    target: float | None = None
    scale: float = 1


@dataclass(frozen=True)
class Case:
    work: str
    interface: str
    size: str
    run: Callable
    peers: list[Peer] = field(default_factory=list)


def _seconds(run):
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def best_times(runs, budget=1.5):
    """The best time of each, taken in turns so that a busy machine slows all alike."""
    best = [_seconds(run) for run in runs]
    spent = [0.0] * len(runs)
    for turn in range(200):
        for index, run in enumerate(runs):
            # The first call warms caches; only very slow work goes without a second.
            if spent[index] < budget and (turn or best[index] < 10):
                seconds = _seconds(run)
                spent[index] += seconds
                best[index] = min(best[index], seconds)
            else:
                spent[index] = budget
    return best


def peak_bytes(run):
    """A command's peak resident memory, or what a function allocates beyond its input."""
    if isinstance(run, Command):
        return run()
    tracemalloc.start()
    try:
        run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def case(work, size, function, *arguments, peers=(), interface="function", **options):
    return Case(work, interface, size, partial(function, *arguments, **options), list(peers))
