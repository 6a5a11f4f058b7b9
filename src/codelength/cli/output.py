"""Results go to standard output; notes and errors go to standard error."""

import datetime
import json
import math
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np

from codelength.formatting import printable
from codelength.plots import Panels


def note(text: str) -> None:
    """A note that cannot be written must not cost the result."""
    try:
        print(printable(text), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Else Python fails again when it flushes on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def progress_bar(task: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with the share done. The bar shows on a terminal, after a while."""
    started, bar = time.monotonic(), None

    def advance(share: float) -> None:
        nonlocal bar
        if bar is None and sys.stderr.isatty() and time.monotonic() - started > 0.5:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            bar.add_task(task, total=1.0)
            bar.start()
        if bar is not None:
            bar.update(bar.task_ids[0], completed=share)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.stop()


def _strict(value: object) -> object:
    """JSON has no infinity or NaN, so they become null."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, datetime.date):
        return value.isoformat()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def json_line(value: object) -> str:
    return json.dumps(_strict(value), allow_nan=False)


def draw(plot: Callable[[], Panels], path: Path) -> None:
    """Save the figure of the axes that `plot` returns, without opening a window."""
    import matplotlib

    from codelength.plots import canvas

    canvas.picture_format(path)
    matplotlib.use("agg")
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always", UserWarning)
        canvas.save(canvas.figure_of(plot()), path)
    if any("Glyph" in str(each.message) for each in raised):
        note("The font lacks some characters of the labels, so the picture shows boxes there.")
