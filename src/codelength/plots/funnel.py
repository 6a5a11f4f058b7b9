"""Rates against the exposure or the trials behind them, with the limits that a law gives."""

import numpy as np

from codelength.distributions.law import Law
from codelength.numerics.parallel import quiet
from codelength.plots import Panels, canvas, charts
from codelength.plots.charts import Curve
from codelength.selection.lengths import BatchLengths


def plot_funnel(
    coded: BatchLengths, row: int, law: Law, ax: "Panels | None", label: str | None, name: str
) -> Panels:
    rows, kind = coded.batch.rest.out_of, coded.data.out_of
    assert rows is not None and kind is not None
    counts, sizes = rows.values[:, rows.frequencies()[:, row] > 0, row]
    along = np.geomspace(sizes.min(), sizes.max(), 30)
    along = np.unique(np.rint(along)) if kind == "trials" else along
    with quiet():
        levels = np.array([[0.025], [0.975]])
        limits = np.hstack([law.over(size[None]).inverse(levels, False) for size in along]) / along
    ax = canvas.new_figure(7, 4).subplots() if ax is None else ax
    panel = canvas.each_panel(ax)[0]
    charts.band(panel, along, limits, canvas.COLOURS[0], canvas.literal(f"{name}: 95% of rows"))
    charts.points(panel, Curve("data", sizes, counts / sizes))
    canvas.axis_for_values(panel, kind, along[-1] > along[0])
    per = "trial" if kind == "trials" else "unit of exposure"
    highest = max((counts / sizes).max(), np.median(limits[1])) or 1.0
    charts.density_axis(panel, canvas.literal(f"{label or 'count'} per {per}"), highest, False)
    panel.set_ylim(bottom=-highest / 30)
    charts.title(panel, f"Rates against their {kind}")
    canvas.legend(panel)
    return ax
