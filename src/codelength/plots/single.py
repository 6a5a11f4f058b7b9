"""One group's picture: its data with the leading fits, or with the prediction."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from codelength.data.empirical import Empirical, Frequencies
from codelength.distributions.law import Law
from codelength.families.base.composite import Component
from codelength.families.base.quantity import Quantity
from codelength.formatting import LEVELS, number, rough_percent
from codelength.inference.fit import BatchFit
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.parallel import quiet
from codelength.plots import Panels, canvas, charts
from codelength.plots import scale as scales
from codelength.plots.charts import Curve
from codelength.plots.estimate import Estimate
from codelength.plots.scale import Scale
from codelength.selection.lengths import BatchLengths

_TICKS = [0.5, 0.1, 0.9, 0.01, 0.99, 1e-3, 0.999, 1e-4, 0.9999, 1e-5, 0.99999]
_TICKS += [0.25, 0.75, 0.05, 0.95, 0.02, 0.005, 0.002, 5e-4, 2e-4, 1e-6]


def axis_label(label: object, unit: str | None) -> str:
    if unit:
        return unit if label is None else f"{label} ({unit})"
    return "value" if label is None else str(label)


class Subject(NamedTuple):
    """What is drawn: laws by their names in the legend, best first, and any data."""

    laws: Mapping[str, Law]
    data: Empirical | None
    step: float
    n: float
    zero: float
    """Where zeros are drawn on a logarithmic axis, if they were read as cells."""
    label: str
    parts: Sequence[Component] = ()
    """The populations of the best law, if it has several."""
    fit: BatchFit | None = None
    """That of the best law, which gives its band."""

    @classmethod
    def of(cls, coded: BatchLengths, row: int, laws: Mapping[str, Law], label: object) -> "Subject":
        if not coded.single_numbers:
            raise ValueError("There is no picture of labels or vectors, only of single numbers.")
        data, cell = Empirical.of(coded.batch, row, coded.data.step), coded.cells()[0][row]
        discrete = next(iter(laws.values())).support.discrete
        step = 1.0 if discrete else data.step() if data else 0.0
        zero = float(np.nan_to_num(cell)) / 2
        return cls(laws, data, step, coded.batch.n[row], zero, axis_label(label, coded.data.unit))

    def with_best(self, fit: BatchFit, components: Sequence[Component]) -> "Subject":
        return self._replace(fit=fit, parts=components if len(components) > 1 else ())

    @property
    def has_failures(self) -> bool:
        return bool(self.data and self.data.failures)

    def first_failure(self) -> float:
        if not self.has_failures:
            return self.span()[2] / 4
        data = self.without_zeros()
        return float(np.append(data.events.values, data.spans.upper).min())

    def span(self) -> tuple[float, float, float]:
        """The least age, a middle one among the failures, and the greatest."""
        if self.data is None:
            low, middle, high = _limits(self.best, [0.002, 0.5, 0.998]).tolist()
            return low, middle, high
        data = self.without_zeros()
        ends = np.sort(np.append(data.events.values, data.spans.upper))
        ages = np.concatenate([ends, data.running.values])
        return ages.min(), ends[len(ends) // 2] if len(ends) else ages.max(), ages.max()

    @property
    def best(self) -> Law:
        return next(iter(self.laws.values()))

    @property
    def data_name(self) -> str:
        return "a sample of the data" if self.data and self.data.sampled else "data"

    def without_zeros(self) -> Empirical:
        """With zeros at the top of their cell, so that a logarithmic axis has a place for them."""
        assert self.data is not None
        values, counts = self.data.events
        if self.best.support.discrete or not self.zero:
            return self.data
        values = np.where(values == 0, self.zero, values)
        return self.data._replace(events=Frequencies.of(values, counts))


def _limits(law: Law, shares: Sequence[float] | Floats) -> Floats:
    return law.inverse(np.array(shares)[:, None], False)[:, 0]


def band_of(fit: BatchFit, quantity: Quantity) -> Floats:
    """Its 95% limits at each age. Where the support starts or ends, they are the estimate."""
    limits = fit.limits(quantity, 0.95)
    return np.where(np.isnan(limits), fit.value(quantity), limits)


def _law_scale(law: Law, tail: float) -> Scale:
    # Of units that may never fail, it shows those that do.
    failing = law.beyond(np.full(1, 1e300), False)[0]
    shares = np.array([tail, 0.5, 1 - tail]) * (failing if failing < 1 - tail / 2 else 1.0)
    low, middle, high = np.clip(_limits(law, shares), -1e150, 1e150)
    scale = Scale.showing(low, middle, high)
    return scale._replace(low=max(low, 1e-150)) if scale.logarithmic else scale


def _part_name(part: Component) -> str:
    return f"{rough_percent(part.weight)} around {number(part.median, 3)}"


def _density_panel(ax: Axes, subject: Subject, scale: Scale, bulk: Scale | None) -> None:
    """With a histogram over `bulk`, if there is one."""
    best, tallest = subject.best, 0.0
    if subject.data and bulk:
        data = subject.without_zeros() if scale.logarithmic else subject.data
        edges, heights = scales.bars(data, bulk, subject.step)
        inside = float(np.diff(scale.forward(edges)) @ heights)
        hidden = round((1 - inside) * subject.n) * (not data.sketched)
        about = "about " * data.sampled
        charts.histogram(
            ax,
            edges,
            heights,
            subject.data_name + f" ({about}{hidden:,} out of view)" * (hidden > 0),
        )
        tallest = heights.max()
        scale = scale._replace(low=min(scale.low, edges[0]), high=max(scale.high, edges[-1]))
    scale = scale.padded(best)
    lines = []
    for name, law in subject.laws.items():
        x = scale.points(law.support.discrete)
        lines.append(Curve(name, x, scale.density(law, x)))
    dotted = best.support.discrete and scale.high - scale.low <= scales.MOST_BARS
    charts.curves(ax, lines, dotted)
    x = lines[0].x
    charts.parts(
        ax,
        [
            Curve(_part_name(each), x, each.weight * scale.density(each.law, x))
            for each in subject.parts
        ],
    )
    # A density may be infinite at its edge.
    peaks = [np.nanmax(y[0 if dotted else 2 :], initial=0.0) for _, _, y in lines]
    room = tallest or np.inf
    highest = max(tallest, min(peaks[0], 4 * room), min(max(peaks), 1.6 * room)) or 1.0
    name = "probability" if best.support.discrete else "density"
    _finish(ax, subject, scale)
    charts.density_axis(ax, "density per decade" if scale.logarithmic else name, highest, dotted)


def _survival_panel(ax: Axes, subject: Subject, scale: Scale) -> None:
    scale = scale.padded(subject.best)
    x = scale.points(False)
    lines = [
        Curve(name, x, law.beyond(x[:, None], True)[:, 0]) for name, law in subject.laws.items()
    ]
    lowest = lines[0].y[-1]
    if subject.fit:
        ages = scale.spaced(40)
        limits = band_of(subject.fit, Quantity("survival", age=ages))
        charts.band(ax, ages, limits, canvas.COLOURS[0], "95% band")
        lowest = min(lowest, (lowest + limits[0, -1]) / 2)
    if subject.has_failures:
        estimate = Estimate.of(subject.without_zeros(), subject.best)
        draw = charts.survival_ramps if estimate.data.spans.total else charts.survival_steps
        draw(ax, estimate.curve(scale.low))
        charts.running_marks(ax, estimate.running_marks())
        lowest = min(lowest, estimate.survival[-1])
    for part in subject.parts:
        lines.append(
            Curve(_part_name(part), x, 1 - part.weight * part.law.beyond(x[:, None], False)[:, 0])
        )
    charts.curves(ax, lines)
    _finish(ax, subject, scale)
    lives = not subject.data or subject.data.running.total or subject.data.entries.total
    charts.survival_axis(ax, lowest, "share surviving" if lives else "share above")


def _finish(ax: Axes, subject: Subject, scale: Scale) -> None:
    ax.set_xlim(scale.low, scale.high)
    canvas.axis_for_values(ax, subject.label, scale.logarithmic)


def _lifetime_scale(subject: Subject, reach: float) -> Scale:
    """From the first age that was watched, to so many times the last."""
    assert subject.data is not None
    low, middle, high = subject.span()
    scale = Scale.showing(low, middle, high)
    low = low if scale.logarithmic else min(low, max(subject.data.first_entry, 0))
    return Scale(
        low, max(scale.high * (low == high), low + reach * (high - low)), scale.logarithmic
    )


def _data_panel(ax: Axes, subject: Subject) -> None:
    """A histogram with the densities or, under censoring, steps with the survival curves."""
    if subject.data is None:
        _density_panel(ax, subject, _law_scale(subject.best, 0.002), None)
    elif not subject.data.complete:
        _survival_panel(ax, subject, _lifetime_scale(subject, 1.0))
    else:
        bulk = scales.bulk_of(subject.without_zeros().events)
        bulk = bulk if bulk.logarithmic else scales.bulk_of(subject.data.events)
        _density_panel(ax, subject, bulk, bulk)
    canvas.legend(ax)


def probability_panel(ax: Axes, subject: Subject) -> None:
    """On paper ruled so that the best fit is a straight line; for counts, on normal paper."""
    best = subject.best
    assert subject.data is not None
    step = subject.step if subject.zero and not best.support.discrete else 0.0
    data = subject.data if step else subject.without_zeros()
    x, shares = Estimate.of(data, best).plotting_positions(step)
    logarithmic = best.support.low == 0 and not best.support.discrete and x[-1] > 3 * x[0] > 0
    scale = Scale.showing(x[0], x[-1], x[-1])._replace(logarithmic=logarithmic).padded(best)

    def height(shares: Floats) -> Floats:
        shares = np.where((shares > 0) & (shares < 1), shares, np.nan)
        return (
            special.ndtri(shares) if best.support.discrete else scale.forward(_limits(best, shares))
        )

    lines = []
    for name, law in subject.laws.items():
        at = scale.points(law.support.discrete)
        below = law.beyond(at[:, None], False)[:, 0]
        # The data is at the middle of each step, so a count's curve must be too.
        middle = below - np.exp(law.logpdf(at[:, None]))[:, 0] / 2 * law.support.discrete
        lines.append(Curve(name, at, height(middle if law.support.discrete else below)))
    heights, ticks = height(shares), height(np.array(_TICKS))
    points = Curve(subject.data_name, x[np.isfinite(heights)], heights[np.isfinite(heights)])
    charts.curves(ax, lines)
    _finish(ax, subject, scale)
    if len(points.x):
        marks = {share: at for share, at in zip(_TICKS, ticks, strict=True) if np.isfinite(at)}
        charts.probability_paper(ax, points, marks)
    charts.title(ax, "Probability plot: a good fit follows the points")


def plot_fits(subject: Subject, ax: "Panels | None", title: str) -> Panels:
    """Both panels, or as many as there are axes. Without the values there is only the first."""
    if ax is None:
        panels = 1 + subject.has_failures
        ax = canvas.new_figure(1 + 4.6 * panels, 4).subplots(1, panels)
    first, *others = canvas.each_panel(ax)
    with quiet():
        _data_panel(first, subject)
        charts.title(first, title)
        if others and subject.has_failures:
            probability_panel(others[0], subject)
    return ax


def _prediction_panel(
    ax: Axes, subject: Subject, as_survival: bool, data_end: float, age: float
) -> None:
    limits = dict(zip(LEVELS, _limits(subject.best, LEVELS).tolist(), strict=True))
    scale = _law_scale(subject.best, 0.007)
    reach = 3 * max(data_end, age)
    if (as_survival or limits[LEVELS[-1]] == np.inf) and 0 < reach < scale.high:
        # Far past the data a curve shows only the model, and would squeeze the data out of sight.
        has_ages = subject.data is not None and subject.span()[0] >= 0
        scale = _lifetime_scale(subject, 3.0) if has_ages else Scale(0.0, reach, False)
    if as_survival:
        _survival_panel(ax, subject, scale)
    else:
        bulk = None
        if subject.data:
            events = (subject.without_zeros() if scale.logarithmic else subject.data).events
            shown = events.values[events.values > 0] if scale.logarithmic else events.values
            near = scales.bulk_of(events)
            low, high = max(near.low, shown.min(initial=np.inf)), near.high
            if events.total < 5 or low >= high:
                # Bars this narrow would tower over the prediction.
                low, high = min(low, scale.low), max(high, scale.high)
            bulk = Scale(low, high, scale.logarithmic)
        _density_panel(ax, subject, scale, bulk)
    charts.limit_marks(ax, limits, as_survival)
    charts.past_the_data(ax, data_end - age)
    canvas.legend(ax, "upper right" if not scale.logarithmic else "best")


def plot_prediction(
    subject: Subject, ax: "Panels | None", title: list[str], age: float | None, data_end: float
) -> Panels:
    """A density over the histogram or, with censoring or after an age, a survival curve."""
    if aged := age is not None:
        subject = subject._replace(data=None, label=f"further {subject.label}")
    ax = canvas.new_figure(7, 4).subplots() if ax is None else ax
    with quiet():
        censored = subject.data is not None and not subject.data.complete
        _prediction_panel(canvas.each_panel(ax)[0], subject, aged or censored, data_end, age or 0.0)
    charts.title(canvas.each_panel(ax)[0], *title)
    return ax
