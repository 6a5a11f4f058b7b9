"""A result as a title, a table and a few sentences, in plain text or HTML."""

import html
import math
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

MAX_ROWS = 40
# The limits that every prediction shows.
LEVELS = (0.01, 0.05, 0.5, 0.95, 0.99)


def number(value: float, digits: int = 4) -> str:
    """Round for reading, without an exponent at everyday sizes."""
    if math.isfinite(value) and 10**digits <= float(f"{abs(value):.{digits}g}") < 1e15:
        return f"{value:.0f}"
    return f"{value:.{digits}g}"


def distinct_numbers(values: Sequence[float], digits: int = 4) -> list[str]:
    """Round with enough digits that different values still read differently."""
    while digits < 17 and len({number(v, digits) for v in values}) < len(set(values)):
        digits += 1
    return [number(value, digits) for value in values]


def percent(share: float) -> str:
    """A stated level, such as 99% or 99.9%."""
    return f"{100 * share:.12g}%"


def chance(share: float) -> str:
    if share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def listing(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def omission(omitted: int) -> list[str]:
    return [f"Skipped {counted(omitted, 'row')} with a missing value."] if omitted else []


def parameters(params: Mapping[str, Any]) -> str:
    """Parameters on one line, such as `shape 2.102, scale 81.87`."""
    return ", ".join(f"{name} {_nested(value)}" for name, value in params.items())


def _nested(value: Any) -> str:
    if getattr(value, "ndim", 0) or isinstance(value, list):
        shown = [_nested(item) for item in value[:8]]
        return "[" + ", ".join(shown + ["..."] * (len(value) > 8)) + "]"
    return number(value)


def printable(text: str) -> str:
    """Spell out control characters, so that users' text cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs") else char for char in text
    )


@dataclass(frozen=True)
class Report:
    """What a result shows. `align` has an `l` or an `r` for each column."""

    title: str
    header: Sequence[str] = ()
    align: str = ""
    rows: Sequence[Sequence[str]] = ()
    sentences: Sequence[str] = ()

    def text(self) -> str:
        blocks = [printable(self.title), self._text_table()]
        blocks.append("\n".join(printable(sentence) for sentence in self.sentences))
        return "\n\n".join(block for block in blocks if block)

    def _text_table(self) -> str:
        from rich.cells import cell_len

        if not self.rows:
            return ""
        lines = [[printable(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

        def padded(cell: str, width: int, side: str) -> str:
            gap = " " * (width - cell_len(cell))
            return cell + gap if side == "l" else gap + cell

        return "\n".join(
            "  ".join(map(padded, line, widths, self.align)).rstrip() for line in lines
        )

    def html(self) -> str:
        def row(cells: Sequence[str], tag: str) -> str:
            sides = ({"l": "left", "r": "right"}[side] for side in self.align)
            inner = "".join(
                f'<{tag} style="text-align:{side}">{html.escape(cell)}</{tag}>'
                for cell, side in zip(cells, sides, strict=True)
            )
            return f"<tr>{inner}</tr>"

        body = "".join(row(cells, "td") for cells in self.rows)
        table = f"<table>{row(self.header, 'th')}{body}</table>" if self.rows else ""
        sentences = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in self.sentences)
        # The classes stop a notebook from typesetting a label that holds dollar signs.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{html.escape(self.title)}</strong></p>{table}{sentences}</div>"
        )


class Result(ABC):
    """Prints as a table, shows as HTML in a notebook, and converts to plain data."""

    @abstractmethod
    def report(self) -> Report:
        """What to show a person."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The result as plain data."""

    def __repr__(self) -> str:
        return self.report().text()

    def _repr_html_(self) -> str:
        return self.report().html()
