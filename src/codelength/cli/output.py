"""Results go to standard output; notes and errors go to standard error."""

import datetime
import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from codelength.display.report import printable


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def _strict(value: Any) -> Any:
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


def json_line(value: Any) -> str:
    return json.dumps(_strict(value), allow_nan=False)


def draw(plot: Callable[[], Any], path: Path) -> None:
    """Save the figure of the axes that `plot` returns, without opening a window."""
    import matplotlib

    from codelength.display import canvas

    canvas.picture_format(path)
    matplotlib.use("agg")
    canvas.save(np.ravel(plot())[0].figure, path)
