"""A segmentation for each group."""

import math
from collections.abc import Hashable

from codelength.errors import DataError
from codelength.formatting import counted, omission
from codelength.plots import Panels
from codelength.results.by_group import ByGroup, Unfitted
from codelength.results.report import MAX_ROWS, Plain, Report, columns_of
from codelength.segmentation.result import CHANGE_COLUMNS, Segmentation


class Segmentations(ByGroup[Segmentation]):
    """A segmentation for each group. Indices count the rows of that group."""

    def __init__(
        self, labels: list[Hashable], results: list[Segmentation | Unfitted], omitted: int
    ):
        super().__init__(labels)
        self._results, self.omitted = results, omitted

    def at(self, index: int) -> Segmentation | Unfitted:
        return self._results[index]

    def to_dict(self) -> Plain:
        """Columns of one length, with None where a group could not be segmented."""
        rows = [result.to_dict() for result in self._results]
        names = dict.fromkeys(["n", "changes", "segments", *(name for row in rows for name in row)])
        names = {name: None for name in (*names, "reason") if name != "skipped"}
        return {"group": list(self.labels)} | {key: [row.get(key) for row in rows] for key in names}

    def to_table(self) -> Plain:
        """A row for each segment, and one with the reason for a group that has none."""
        rows: list[Plain] = []
        for label, result in self.items():
            if isinstance(result, Unfitted):
                rows.append({"group": label, "reason": result.reason})
            else:
                named = {"group": label, "model": result.model}
                rows += [named | row for row in result.segment_rows()]
        table = columns_of(rows)
        reasons = table.pop("reason", [None] * len(rows))
        return table | {"reason": reasons}

    def to_change_table(self) -> Plain:
        """A row for each change."""
        rows = [
            {"group": label, **row}
            for label, result in self.items()
            if isinstance(result, Segmentation)
            for row in result.change_rows()
        ]
        return columns_of(rows) or {name: [] for name in ("group", *CHANGE_COLUMNS)}

    def report(self) -> Report:
        def largest(result: Segmentation) -> tuple[float, int]:
            sizes = (math.inf if p is None else abs(p) for p in result.percent_change)
            return max(zip(sizes, range(len(result.changes)), strict=True))

        def priority(result: Segmentation | Unfitted) -> tuple[int, float]:
            if isinstance(result, Unfitted):
                return 1, 0.0
            return (0, -largest(result)[0]) if result.changes else (2, result.pattern == "steady")

        def cells(result: Segmentation | Unfitted) -> list[str]:
            if isinstance(result, Unfitted):
                return ["-", "-", "-", "-", result.reason, ""]
            counts = (f"{len(found):,}" for found in (result.outliers, result.changes))
            if not result.changes:
                return [f"{result.n:,}", result.model, *counts, result.pattern, ""]
            at = largest(result)[1]
            place = result.places([result.changes[at]])
            return [f"{result.n:,}", result.model, *counts, result.size_text(at), *place]

        pairs = sorted(self.items(), key=lambda pair: priority(pair[1]))[:MAX_ROWS]
        changed = sum(bool(result and result.changes) for result in self._results)
        more = [f"These are the first {MAX_ROWS}. --json, --output or to_dict() has all."]
        return Report(
            f"Changes in {changed:,} of {counted(len(self), 'group')}",
            ["group", "n", "model", "outliers", "changes", "largest", "at"],
            "lrlrrll",
            [[str(label), *cells(result)] for label, result in pairs],
            more * (len(self) > MAX_ROWS) + omission(self.omitted),
        )

    def plot(self, ax: "Panels | None" = None, *, label: str | None = None) -> Panels:
        """Draw a panel for each group; of more than 12, or than the axes given, for those with the
        most changes. Returns the axes.
        """
        from codelength.plots import canvas, charts

        fitted = [(group, result) for group, result in self.items() if result]
        if not fitted:
            raise DataError("No group could be segmented, so there is nothing to draw.")
        if len(fitted) > (room := charts.MOST_PANELS if ax is None else len(canvas.each_panel(ax))):
            fitted = sorted(fitted, key=lambda pair: -len(pair[1].changes))[:room]
        if ax is None:
            figure = canvas.new_figure(9, 0.4 + 2.2 * len(fitted))
            if len(fitted) < len(self):
                figure.suptitle(f"{len(fitted)} of {counted(len(self), 'group')}")
            ax = figure.subplots(len(fitted), squeeze=False)[:, 0]
        for panel, (group, result) in zip(canvas.each_panel(ax), fitted, strict=False):
            result.plot(panel, label=label)
            charts.title(panel, f"{charts.short(group)}: {panel.get_title('left')}")
        return ax
