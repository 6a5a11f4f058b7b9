"""What every plot shares. Importing this imports Matplotlib."""

from pathlib import Path

from matplotlib.figure import Figure

from codelength.atomic import replacing
from codelength.display.report import printable

FORMATS = ("png", "svg", "pdf")
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00")
DATA_COLOUR = "#555555"


def literal(text: object) -> str:
    """Users' text, escaped so that Matplotlib does not typeset it as mathematics."""
    return printable(str(text)).replace("$", r"\$")


def new_figure(width: float, height: float) -> Figure:
    """A figure, sized in inches, that a notebook or `pyplot.show` will display."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained")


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
