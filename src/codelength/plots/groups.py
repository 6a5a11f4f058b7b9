"""Many groups: a panel each for a few, or one chart of everyone's range."""

import textwrap
from collections.abc import Callable, Container, Hashable, Iterable

import numpy as np
from matplotlib.axes import Axes

from codelength.formatting import LEVELS
from codelength.numerics.arrays import Floats, Ints
from codelength.plots import Panels, canvas, charts
from codelength.plots.single import axis_label


def picked(everyone: list[Hashable], groups: Iterable[Hashable] | None) -> list[Hashable]:
    labels, known = everyone if groups is None else list(groups), set(everyone)
    if missing := [each for each in labels if each not in known]:
        raise ValueError(f"There is no group {missing[0]!r}.")
    if not labels:
        raise ValueError("Name at least one group to draw.")
    return labels


def plot_groups(
    everyone: list[Hashable],
    groups: Iterable[Hashable] | None,
    ax: "Panels | None",
    name_and_unit: tuple[object, str | None],
    title: str,
    panel: Callable[[Hashable, Axes], str | None],
    limits: Callable[[Floats], Floats],
    doubted: Container[Hashable],
) -> Panels:
    """`panel` draws one group, or says why not. `limits` gives quantiles at a column of levels."""
    labels, places = picked(everyone, groups), {each: at for at, each in enumerate(everyone)}
    names = [charts.short(each) + " (in doubt)" * (each in doubted) for each in labels]
    if len(labels) <= (charts.MOST_PANELS if ax is None else len(canvas.each_panel(ax))):
        return _panels(dict(zip(labels, names, strict=True)), ax, panel)
    found = limits(np.array(LEVELS)[:, None])
    found = found[:, [places[each] for each in labels]]
    if ax is None:
        height = 1.5 + 0.22 * len(labels) if len(labels) <= charts.MOST_LABELS else 5
        ax = canvas.new_figure(8, height).subplots()
    chart, unfitted = canvas.each_panel(ax)[0], int(np.isnan(found[2]).sum())
    _, lows, medians, _, highs = found[:, ~np.isnan(found[2])]
    # A few normal fits may reach below 0 without calling for a linear axis.
    positive = len(medians) and medians.min() > 0 and np.mean(lows > 0) > 0.9
    logarithmic = bool(positive and highs.max() > 25 * np.median(medians))
    charts.ranges(chart, names, found, LEVELS)
    chart.set_xscale("log" if logarithmic else "linear")
    if logarithmic and highs.max() > (edge := 30 * np.quantile(highs, 0.75, method="lower")):
        # A group with two failures can reach 1e200, and must not flatten the rest.
        chart.set_xlim(
            np.quantile(lows[lows > 0], 0.1) / 10,
            max(edge, 2 * np.quantile(medians, 0.9, method="lower")),
        )
    canvas.axis_for_values(chart, axis_label(*name_and_unit), logarithmic)
    counts = {"not fitted": unfitted, "in doubt": sum(each in doubted for each in labels)}
    left_out = "".join(f" ({count:,} {what})" for what, count in counts.items() if count)
    charts.title(chart, f"{title} in each of {len(labels):,} groups{left_out}")
    return ax


def _panels(
    labels: dict[Hashable, str], ax: "Panels | None", draw: Callable[[Hashable, Axes], str | None]
) -> Panels:
    if ax is None:
        columns = 2 if len(labels) == 4 else min(len(labels), 3)
        rows = -(-len(labels) // columns)
        figure = canvas.new_figure(4.2 * columns, 3.1 * rows)
        ax = np.array([figure.add_subplot(rows, columns, at + 1) for at in range(len(labels))])
    for group, panel in zip(labels, canvas.each_panel(ax), strict=False):
        if why_not := draw(group, panel):
            reason = textwrap.wrap(why_not, 45, max_lines=8)
            text = "\n".join(map(canvas.literal, reason))
            panel.text(0.5, 0.5, text, ha="center", va="center", transform=panel.transAxes)
            panel.set_axis_off()
        charts.title(panel, labels[group])
    return ax


def plot_centres(
    labels: list[Hashable],
    clusters: Ints,
    figures: Floats,
    ax: "Panels | None",
    name_and_unit: tuple[object, str | None],
    title: str,
) -> Panels:
    """Each group's estimate and its two limits, in order, and coloured by cluster."""
    named, order = len(labels) <= charts.MOST_LABELS, np.lexsort((figures[0], clusters))
    ax = (
        canvas.new_figure(8, 1.8 + 0.22 * len(labels) if named else 5).subplots()
        if ax is None
        else ax
    )
    chart, rows, (middles, lows, highs) = (
        canvas.each_panel(ax)[0],
        np.arange(len(labels)),
        figures[:, order],
    )
    colours = np.take(canvas.COLOURS, clusters[order], mode="wrap").tolist()
    chart.hlines(rows, lows, highs, colours, alpha=1.0 if named else 0.25)
    chart.scatter(middles, rows, 20 if named else 3, colours, zorder=3)
    chart.set_yticks(
        *((rows, [canvas.literal(charts.short(labels[at])) for at in order]) if named else ([],))
    )
    chart.set_ylim(len(labels) - 0.3, -0.7)
    if logarithmic := bool(np.nanmin(lows) > 0):
        chart.set_xlim(np.nanmin(lows) / 1.2, min(np.nanmax(highs) * 1.2, 30 * np.nanmax(middles)))
    canvas.axis_for_values(chart, axis_label(*name_and_unit), logarithmic)
    charts.title(chart, title, "Two standard errors each way, with a colour for each cluster")
    return ax
