"""`codelength predict --fleet`."""

from pathlib import Path

import numpy as np

from codelength.cli.loading import Input
from codelength.cli.output import draw, note
from codelength.data.groups import Groups
from codelength.formatting import counted
from codelength.prediction.by_group import Predictives
from codelength.prediction.failures import Failures, FailuresByGroup
from codelength.prediction.predictive import Predictive
from codelength.tables import Columns, write_table
from codelength.tables.joining import joined


class InService:
    """Keeps the rows where a censored unit may have been removed, and so cannot fail again."""

    def __init__(self, data: Input) -> None:
        self._blocks: list[Columns] = []
        request = data.request
        if "=" in (request.event or "") or (request.start and (request.event or request.censored)):
            if data.scheduler:
                raise ValueError("Units may have been removed, so --fleet takes no --scheduler.")
            data.seen = self._blocks.append

    def failures(
        self, life: Predictive | Predictives, horizon: float
    ) -> Failures | FailuresByGroup:
        rows = joined(self._blocks) if self._blocks else None
        if rows is None or rows.removed is None or rows.censored is None or not rows.removed.any():
            return life.failures(horizon)
        weights = np.ones(len(rows.values)) if rows.weights is None else rows.weights
        note(
            f"{counted(weights[rows.removed].sum(), 'unit')} ended in another way, and cannot fail."
        )
        weights = weights * (rows.censored & ~rows.removed)
        if isinstance(life, Predictive):
            return life.failures(horizon, rows.values, weights)
        labels = Groups(rows.by_labels or [], np.asarray(rows.by_codes))
        return life.failures(horizon, rows.values, weights * (labels.codes >= 0), by=labels)


def show(
    data: Input,
    count: Failures | FailuresByGroup,
    level: float,
    json: bool,
    output: Path | None,
    plot: Path | None,
) -> None:
    if plot:
        draw(lambda: count.plot(level=level), plot)
    if output:
        write_table(output, count.to_table(level))
    data.show(count.to_dict(level) if json else None, lambda: count.report(level).text())
