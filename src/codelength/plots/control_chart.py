"""A control chart, from plain arrays."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from codelength.data.columns import Column
from codelength.numerics.arrays import Bools, Floats
from codelength.plots import charts
from codelength.plots.canvas import COLOURS, DATA_COLOUR, literal, new_figure

LIMIT = 0.001
_FLOOR = 1e-8
# More lines than this would hide the values.
_MOST_LINES = 12
_BLUE, _RED, _, _, _AMBER = COLOURS[:5]


def _points(ax: Axes, at: Column, y: Floats, outlier: Bools) -> None:
    shown = charts.outline(y)
    ax.plot(at[shown], y[shown], ".", color=DATA_COLOUR, markersize=5 if len(y) < 200 else 2.5)
    if outlier.any():
        ax.plot(at[outlier], y[outlier], "o", color=_AMBER, fillstyle="none", label="outlier")
    ax.spines[["top", "right"]].set_visible(False)


def _segments(ax: Axes, at: Column, values: Floats, outlier: Bools, starts: list[int]) -> None:
    lines = []
    for first, end in zip([0, *starts], [*starts, len(values)], strict=True):
        usual = values[first:end][~outlier[first:end]]
        if len(usual):
            lines.append((usual.mean(), at[first], at[end - 1]))
    if lines:
        ax.hlines(*zip(*lines, strict=True), color=_BLUE, zorder=3, label="segment mean")


def control_chart(
    ax: Axes | None,
    at: Column,
    values: Floats,
    tail: Floats,
    outlier: Bools,
    changes: Sequence[tuple[int, int]],
    *,
    title: str,
    label: str,
    place: str,
) -> Axes:
    """The values, and under them their tails unless `ax` is given. A change is (start, alarm)."""
    if ax is None:
        ax, last = new_figure(9, 5.5).subplots(2, sharex=True, height_ratios=(2, 1))
        _points(last, at, np.maximum(np.nan_to_num(tail, nan=1.0), _FLOOR), outlier)
        last.axhline(LIMIT, color=_RED, linestyle="--", linewidth=1, label=f"1 in {1 / LIMIT:,.0f}")
        last.set(yscale="log", ylim=(2, _FLOOR / 3), ylabel="chance of one\nso far out")
    else:
        last = ax
    _points(ax, at, values, outlier)
    starts, alarms = [start for start, _ in changes], [alarm for _, alarm in changes]
    _segments(ax, at, values, outlier, starts)
    if changes:
        across = ax.get_xaxis_transform()
        few = len(changes) <= _MOST_LINES
        if few:
            ax.vlines(
                at[starts], 0, 1, _BLUE, ":", label="change began", transform=across, linewidth=1
            )
        ax.vlines(
            at[alarms], 0 if few else 0.96, 1, _RED, label="alarm", transform=across, linewidth=1
        )
    if len(values) and values.min() > 0 and values.max() > 20 * np.median(values):
        ax.set_yscale("log")
    ax.set_ylabel(literal(charts.short(label)))
    last.set_xlabel(literal(place))
    if at.dtype.kind == "M":
        last.xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator()))  # type: ignore[no-untyped-call]
    charts.title(ax, title)
    for each in {ax, last} if len(values) else ():
        each.legend(frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
    return ax
