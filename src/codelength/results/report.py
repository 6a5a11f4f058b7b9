"""A result as a title, a table and a few sentences, in plain text or HTML."""

import html
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from codelength.formatting import printable

if TYPE_CHECKING:
    import pandas

MAX_ROWS = 40

Plain = dict[str, Any]
"""What JSON can hold, by name."""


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


def columns_of(rows: Iterable[Mapping[str, Any]]) -> Plain:
    """From rows to columns, with one for each of any `params`, and None where a row lacks one."""
    flat = [{**row, **row.get("params", {})} for row in rows]
    names = dict.fromkeys(name for row in flat for name in row if name != "params")
    return {name: [row.get(name) for row in flat] for name in names}


class Result(ABC):
    """Prints as a table, shows as HTML in a notebook, and converts to plain data."""

    @abstractmethod
    def report(self) -> Report:
        """What to show a person."""

    @abstractmethod
    def to_dict(self) -> Plain:
        """The result as plain data."""

    def to_table(self) -> Plain:
        """Its main figures, as columns of one length. This default has a single row."""
        return columns_of([self.to_dict()])

    def time_index(self) -> Any:
        """The time of each row of `to_table`, where rows have one."""
        return None

    def to_frame(self) -> "pandas.DataFrame":
        """`to_table`, as a pandas frame. It is indexed by time if the data was."""
        try:
            import pandas
        except ImportError:
            raise ImportError("to_frame needs pandas. Install it, or use to_dict.") from None
        return pandas.DataFrame(self.to_table(), self.time_index())

    def __repr__(self) -> str:
        return self.report().text()

    def _repr_html_(self) -> str:
        return self.report().html()
