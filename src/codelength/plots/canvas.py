"""What every plot shares. Importing this imports Matplotlib."""

from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from codelength.atomic import replacing
from codelength.formatting import printable
from codelength.plots import Panels

FORMATS = ("png", "svg", "pdf")
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DATA_COLOUR = "#555555"


def literal(text: object) -> str:
    """Users' text, escaped so that Matplotlib does not typeset it as mathematics."""
    return printable(str(text)).replace("$", r"\$")


def new_figure(width: float, height: float) -> Figure:
    """A figure, sized in inches, that a notebook or `pyplot.show` will display."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained")


def each_panel(ax: Panels) -> list[Axes]:
    panels = list(np.array(ax, dtype=object).flat)
    if not all(isinstance(each, Axes) for each in panels):
        raise TypeError("plot takes Matplotlib axes. To save, use plot().figure.savefig(path).")
    return panels


def figure_of(ax: Panels) -> Figure:
    figure = each_panel(ax)[0].figure
    assert isinstance(figure, Figure)
    return figure


def picture_format(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise ValueError(f"Cannot draw to {path.name!r}. End the name in .png, .svg or .pdf.")
    return kind


def save(figure: Figure, path: Path) -> None:
    """Write the whole file or none of it."""
    kind = picture_format(path)
    with replacing(path) as temporary:
        figure.savefig(temporary, format=kind, dpi=130)


def axis_for_values(ax: Axes, label: str, logarithmic: bool) -> None:
    """Label the x axis and tidy the frame."""
    ax.set_xlabel(literal(label))
    ax.spines[["top", "right"]].set_visible(False)
    if logarithmic:
        ax.set_xscale("log")
        low, high = ax.get_xlim()
        if high < 300 * low:
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        if high < 10 * low:
            ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        ax.xaxis.set_major_formatter(
            lambda value, _: f"{value:.10g}" if high < 1e6 else f"{value:g}"
        )
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        ax.locator_params(axis="x", nbins=6)


def legend(ax: Axes, place: Literal["best", "upper left", "upper right"] = "best") -> Legend:
    return ax.legend(edgecolor="none", framealpha=0.9, fontsize="small", loc=place)
