"""The parts of the pictures of fits and predictions, drawn from plain arrays."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from codelength.formatting import distinct_numbers, percent
from codelength.numerics.arrays import Floats, Ints
from codelength.plots.canvas import COLOURS, DATA_COLOUR, legend, literal

MOST_LABELS = 40
MOST_PANELS = 12
_MOST_RUNS = 3000
_BAR_COLOUR = "#D0D0D0"
_BOX_COLOUR = "#E6E6E6"
_DASHES = ("-", "--", ":", "-.")
_LONGEST_LABEL = 60


class Curve(NamedTuple):
    name: str
    x: Floats
    y: Floats


def title(ax: Axes, *lines: object) -> None:
    ax.set_title("\n".join(map(literal, lines)), fontsize="medium", loc="left")


def short(label: object) -> str:
    text = str(label)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 3] + "..."


def outline(y: Floats) -> Ints:
    """The places worth drawing: all, or the ends and the least and greatest of each short run."""
    width = len(y) // _MOST_RUNS
    if width < 3:
        return np.arange(len(y))
    runs = np.pad(y, (0, -len(y) % width), mode="edge").reshape(-1, width)
    starts = np.arange(0, len(y), width)
    return np.unique([0, len(y) - 1, *(starts + runs.argmin(1)), *(starts + runs.argmax(1))])


def curves(ax: Axes, lines: Sequence[Curve], dotted: bool = False) -> None:
    """The first is drawn on top. `dotted` marks each point, as for counts."""
    for at, (name, x, y) in enumerate(lines):
        ax.plot(
            x,
            y,
            _DASHES[at % len(_DASHES)],
            color=COLOURS[at % len(COLOURS)],
            marker="o" if dotted else "",
            markersize=4,
            linewidth=1.0 if dotted else 1.8,
            label=literal(name),
            zorder=3 - at / 10,
        )


def band(ax: Axes, x: Floats, limits: Floats, colour: str, name: str | None = None) -> None:
    low, high = np.clip(limits, -1e100, 1e100)
    ax.fill_between(x, low, high, color=colour, alpha=0.13, lw=0, label=name, zorder=1)
    ax.plot(x, low, x, high, color=colour, alpha=0.5, lw=0.6, zorder=1, scaley=False)


def parts(ax: Axes, areas: Sequence[Curve]) -> None:
    """The populations of a mixture, under its curve."""
    for at, (name, x, y) in enumerate(areas, 3):
        ax.fill_between(
            x, y, color=COLOURS[at % len(COLOURS)], alpha=0.35, lw=0, label=name, zorder=1.5
        )


def past_the_data(ax: Axes, end: float) -> None:
    low, high = ax.get_xlim()
    if end < high:
        ax.axvspan(max(end, low), high, color="#F4F4F4", lw=0, label="past the data", zorder=0)


def histogram(ax: Axes, edges: Floats, heights: Floats, name: str) -> None:
    ax.stairs(heights, edges, fill=True, color=_BAR_COLOUR, label=name)


def survival_steps(ax: Axes, steps: Curve) -> None:
    ax.step(steps.x, steps.y, where="post", color=DATA_COLOUR, linewidth=1.2, label=steps.name)


def survival_ramps(ax: Axes, corners: Curve) -> None:
    """A line across each fall, in a box: the data does not say where within it the fall is."""
    name, x, y = corners
    ax.plot(x, y, color=DATA_COLOUR, linewidth=1.2, label=name)
    tops, bottoms = np.repeat(y[:-1], 2), np.repeat(y[1:], 2)
    ax.fill_between(
        np.repeat(x, 2)[1:-1], bottoms, tops, color=_BOX_COLOUR, lw=0, label="or anywhere in here"
    )


def running_marks(ax: Axes, running: Curve) -> None:
    if len(running.x):
        ax.plot(running.x, running.y, "|", color=DATA_COLOUR, markersize=7, label=running.name)


def survival_axis(ax: Axes, lowest: float, name: str) -> None:
    margin = (1 - lowest) / 25 or 0.01
    ax.set_ylim(max(lowest - margin, 0.0), 1 + margin)
    ax.yaxis.set_major_formatter(PercentFormatter(1.0))
    ax.set_ylabel(name)


def density_axis(ax: Axes, name: str, highest: float, whole_numbers: bool) -> None:
    ax.set_ylim(0, 1.08 * highest)
    ax.set_ylabel(name)
    if whole_numbers:
        ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))


def points(ax: Axes, data: Curve, marker: str = "o", alpha: float = 1.0) -> None:
    ax.plot(
        data.x,
        data.y,
        marker,
        color=DATA_COLOUR,
        markersize=3.5,
        alpha=alpha,
        label=data.name,
        zorder=4,
    )


def probability_paper(ax: Axes, data: Curve, ticks: Mapping[float, float]) -> None:
    """`ticks` has the height of each share that could be marked, most wanted first."""
    points(ax, data)
    margin = max(np.ptp(data.y), 1e-3 * np.ptp(list(ticks.values()))) / 8
    paper(ax, data.y.min() - margin, data.y.max() + margin, ticks, "share at or below")


def paper(ax: Axes, low: float, high: float, ticks: Mapping[float, float], name: str) -> None:
    kept: dict[float, float] = {}
    for share, height in ticks.items():
        if low <= height <= high and all(
            abs(height - h) > (high - low) / 13 for h in kept.values()
        ):
            kept[share] = height
    ax.set_yticks(list(kept.values()), list(map(percent, kept)))
    ax.set_ylim(low, high)
    ax.set_ylabel(name)
    ax.grid(color="#EEEEEE")


def limit_marks(ax: Axes, limits: Mapping[float, float], near: bool) -> None:
    """A line at each limit, with its value in the legend, where no two can collide.

    With `near`, those past the end of the axis are left out.
    """
    shown = distinct_numbers(list(limits.values()), 3)
    for (level, limit), value in zip(limits.items(), shown, strict=True):
        outer = abs(level - 0.5) > 0.46
        colour = COLOURS[2 if level == 0.5 else 1 if outer else 4]
        if np.isfinite(limit) and (limit <= ax.get_xlim()[1] or not near):
            name = f"{percent(level)} limit: {value}"
            ax.axvline(limit, color=colour, ls="--" if outer else "-", lw=1.1, label=name)


def ranges(ax: Axes, labels: Sequence[str], limits: Floats, levels: Sequence[float]) -> None:
    """A row for each group, from five limits. Too many to name are sorted by their medians."""
    named = len(labels) <= MOST_LABELS
    order = np.arange(len(labels)) if named else np.argsort(limits[2], kind="stable")
    rows, limits = np.arange(1, len(labels) + 1), limits[:, order]
    for low, high, shade, width in ((0, 4, "#A6CEE3", 2), (1, 3, COLOURS[0], 5)):
        name = f"{percent(levels[low])} to {percent(levels[high])}"
        if named:
            ax.hlines(rows, limits[low], limits[high], shade, linewidth=width, label=name)
        else:
            ax.fill_betweenx(
                rows, limits[low], limits[high], step="mid", color=shade, lw=0, label=name
            )
    ax.plot(limits[2], rows, "o" if named else "-", color=COLOURS[1], label="median")
    if named:
        ax.set_yticks(rows, list(map(literal, labels)))
    else:
        ax.set_ylabel("groups, in order of their medians")
    ax.set_ylim(len(labels) + 0.7, 0.3)
    legend(ax, "upper left").set_bbox_to_anchor((1, 1))
