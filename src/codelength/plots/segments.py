"""A series with its segments."""

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes

from codelength.data.columns import Column
from codelength.numerics.arrays import Floats, Ints
from codelength.plots import charts
from codelength.plots.canvas import COLOURS, DATA_COLOUR, literal, new_figure

# More changes than this would hide the data, and the levels show them anyway.
_MOST_MARKED = 100


def draw_segments(
    ax: Axes | None,
    x: Column,
    values: Floats,
    levels: Floats,
    *,
    changes: Ints,
    intervals: Ints,
    outliers: Ints,
    title: str,
    labels: tuple[str, str],
) -> Axes:
    """`changes`, `intervals` and `outliers` index the three arrays."""
    ax = new_figure(9, 3.8).subplots() if ax is None else ax
    shown = charts.outline(values)
    (data,) = ax.plot(x[shown], values[shown], color=DATA_COLOUR, linewidth=0.6, alpha=0.7)
    if len(values) <= 300:
        data.set(marker=".", markersize=3)
    shown, marked = charts.outline(levels), len(changes) <= _MOST_MARKED
    if marked:
        shown = np.union1d(shown, np.append(changes, changes - 1))
    breaks = np.searchsorted(shown, changes if marked else changes[:0])
    line = np.insert(x[shown], breaks, x[shown][breaks]), np.insert(levels[shown], breaks, np.nan)
    ax.plot(*line, color=COLOURS[0], linewidth=2, label="level")
    for at, (change, (low, high)) in enumerate(
        zip(changes, intervals, strict=True) if marked else ()
    ):
        name = None if at else "change, with its interval"
        ax.axvline(x[change], color=COLOURS[1], linewidth=1, label=name)
        ax.axvspan(x[low], x[high], color=COLOURS[1], alpha=0.15, linewidth=0)
    if len(outliers):
        (rings,) = ax.plot(x[outliers], values[outliers], "o", color=COLOURS[3], label="outlier")
        rings.set(fillstyle="none", markeredgewidth=1.5)
    if x.dtype.kind == "M":
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(ax.xaxis.get_major_locator()))  # type: ignore[no-untyped-call]
    charts.title(ax, title)
    ax.set(xlabel=literal(labels[0]), ylabel=literal(labels[1]))
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
    return ax
