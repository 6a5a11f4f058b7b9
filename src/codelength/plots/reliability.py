"""Survival, hazard and Weibull charts with their bands, for one fit or several together."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np
from matplotlib.axes import Axes

from codelength.families.base.quantity import Quantity
from codelength.formatting import parameters, percent
from codelength.inference.fit import BatchFit
from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import quiet
from codelength.plots import Chart, Panels, canvas, charts
from codelength.plots.charts import Curve
from codelength.plots.estimate import Estimate
from codelength.plots.scale import Scale
from codelength.plots.single import Subject, band_of

MOST_OVERLAID = 12
_WEIBULL_TICKS = [0.632, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 0.9, 0.99, 0.999, 0.3, 0.05, 0.02, 0.005]
_WEIBULL_TICKS += [0.5, 0.2, 0.002, 5e-4, 2e-4, 1e-6]


class Overlay(NamedTuple):
    """A fit to one group, and its name in the legend."""

    name: str
    fit: BatchFit
    subject: Subject


def _on_weibull_paper(shares: Floats) -> Floats:
    return np.log(-np.log1p(-shares))


def _scale_for(overlays: Sequence[Overlay], chart: Chart) -> Scale:
    spans = [each.subject.span() for each in overlays]
    low, middle, high = min(s[0] for s in spans), min(s[1] for s in spans), max(s[2] for s in spans)
    if chart == "weibull":
        if high <= 0 or low < 0:
            raise ValueError("Weibull paper has a log axis, so it needs values above 0.")
        first = min(each.subject.first_failure() for each in overlays)
        return Scale((first or high / 1e3) / 2, high * 1.5, True)
    scale = Scale.showing(low, middle, high)
    return (
        scale
        if scale.logarithmic
        else Scale(min(low, 0.0), high + (high - min(low, 0)) / 20, False)
    )


def _draw_data(ax: Axes, subject: Subject, chart: Chart, left: float, colour: str) -> Floats:
    """Returns the heights that it drew."""
    if chart == "hazard" or not subject.has_failures:
        return np.empty(0)
    estimate = Estimate.of(subject.without_zeros(), subject.best)
    if chart == "survival":
        _, x, y = estimate.curve(left)
        style = "default" if estimate.data.spans.total else "steps-post"
        ax.plot(x, y, drawstyle=style, color=colour, linewidth=0.9)
        return y
    x, shares = estimate.plotting_positions(0.0)
    heights = _on_weibull_paper(shares)
    ax.plot(x, heights, "o", color=colour, markersize=3.5, zorder=4)
    return heights


def plot_overlaid(
    overlays: Sequence[Overlay], chart: Chart, ax: "Panels | None", title: str
) -> Panels:
    if chart not in get_args(Chart):
        raise ValueError(f"The charts are {', '.join(get_args(Chart))}, not {chart!r}.")
    ax = canvas.new_figure(7.5, 4.6).subplots() if ax is None else ax
    panel, lines, seen = canvas.each_panel(ax)[0], [], []
    with quiet():
        scale = _scale_for(overlays, chart)
        for at, (name, fit, subject) in enumerate(overlays):
            colour = canvas.COLOURS[at % len(canvas.COLOURS)]
            # A group's curve stops soon after its own data does.
            end = (
                min(scale.high, max(1.5 * subject.span()[2], 2 * scale.low))
                if scale.low >= 0
                else scale.high
            )
            x = scale._replace(high=end).spaced(61)[chart == "hazard" :]
            ages = np.unique(np.floor(x)) if fit.family.support.discrete else x
            quantity = Quantity("hazard" if chart == "hazard" else "survival", age=ages)
            figures = np.vstack([fit.value(quantity), band_of(fit, quantity)])
            if chart == "weibull":
                figures = np.clip(_on_weibull_paper(1 - figures), -50, 50)
                params = {each: value[0] for each, value in fit.estimate.params.items()}
                name += f"; {parameters(params)}" * (subject.has_failures and len(params) < 3)
            charts.band(panel, ages, figures[1:], colour)
            lines.append(Curve(name, ages, figures[0]))
            drawn = _draw_data(panel, subject, chart, scale.low, colour)
            seen += [drawn if chart == "weibull" else np.append(drawn, figures[0])]
            if not subject.has_failures or (chart == "hazard" and len(overlays) == 1):
                seen.append(figures[1:, len(ages) // 2 :].ravel())
        charts.curves(panel, lines)
    heights, lives = np.concatenate(seen), any(each.fit.lifetimes for each in overlays)
    _rule(panel, chart, heights[np.abs(heights) < (50 if chart == "weibull" else np.inf)], lives)
    panel.set_xlim(scale.low, scale.high)
    canvas.axis_for_values(panel, overlays[0].subject.label, scale.logarithmic)
    charts.title(panel, title, "Bands hold each point with 95% confidence, if the family is right")
    canvas.legend(panel)
    return ax


def _rule(ax: Axes, chart: Chart, heights: Floats, lives: bool) -> None:
    heights = heights if len(heights) else np.array([0.0, 1.0])
    if chart == "survival":
        charts.survival_axis(
            ax,
            max(1 - 1.3 * (1 - heights.min()), 0.0),
            "share surviving" if lives else "share above",
        )
    elif chart == "hazard":
        charts.density_axis(
            ax, "hazard: failures per unit of age", 1.3 * np.quantile(heights, 0.97) or 1.0, False
        )
    else:
        ticks = dict(zip(_WEIBULL_TICKS, _on_weibull_paper(np.array(_WEIBULL_TICKS)), strict=True))
        charts.paper(ax, heights.min() - 0.8, heights.max() + 0.8, ticks, "share failed")


def plot_failures(
    ax: "Panels | None", times: Floats, figures: Floats, level: float, title: str, unit: str | None
) -> Panels:
    """`figures` has a row for the mean, and one for each limit."""
    ax = canvas.new_figure(7, 4).subplots() if ax is None else ax
    panel = canvas.each_panel(ax)[0]
    charts.band(panel, times, figures[1:], canvas.COLOURS[0], f"{percent(level)} range")
    charts.curves(panel, [Curve("expected", times, figures[0])])
    panel.set_xlim(0, times[-1] or 1)
    canvas.axis_for_values(panel, f"{unit or 'time'} from now", False)
    charts.density_axis(panel, "failures from now on", max(figures.max(), 1.0), False)
    charts.title(panel, title)
    canvas.legend(panel, "upper left")
    return ax
