"""The values against one covariate, with the fit."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes

from codelength.numerics.arrays import Floats
from codelength.plots import canvas, charts
from codelength.plots.charts import Curve

_MARKS = {
    "running": ("^", "still running"),
    "below": ("v", "below"),
    "between": ("s", "middle of an interval"),
}


class Effect(NamedTuple):
    covariate: str
    levels: Sequence[Hashable] | None
    label: str
    line: Curve
    limits: Floats | None
    marks: list[Curve]
    """The rows, named by their kind."""
    logarithmic: bool
    adjusted: bool


def plot_effect(ax: Axes, effect: Effect) -> None:
    line, colour, band = effect.line, canvas.COLOURS[0], "5% to 95% of the fit"
    for kind, x, y in effect.marks:
        marker, name = _MARKS.get(kind, ("o", "data"))
        charts.points(ax, Curve(name, x, y), marker, min(1.0, 15 / len(x) ** 0.5))
    if effect.levels is None:
        charts.curves(ax, [line])
        if effect.limits is not None:
            charts.band(ax, line.x, effect.limits, colour, band)
    else:
        ax.hlines(line.y, line.x - 0.3, line.x + 0.3, colour, linewidth=2, label=line.name)
        if effect.limits is not None:
            low, high = effect.limits
            ax.bar(line.x, high - low, 0.6, low, color=colour, alpha=0.15, label=band)
    canvas.axis_for_values(ax, effect.covariate, False)
    if effect.levels is not None:
        names = [canvas.literal(charts.short(level)) for level in effect.levels]
        ax.set_xticks(line.x, names, rotation=90 * (sum(map(len, names)) > 45))
    ax.set_yscale("log" if effect.logarithmic else "linear")
    ax.set_ylabel(canvas.literal(effect.label))
    charts.title(ax, "The strongest effect" + ", with the others taken out" * effect.adjusted)
    canvas.legend(ax)
