"""`segment`, for one series or for each of many."""

import math
from collections.abc import Callable
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np

from codelength.display.report import MAX_ROWS, Report, counted, omission
from codelength.errors import DataError
from codelength.families.catalogue import FamilyLike
from codelength.grouped import ByGroup, Unfitted
from codelength.numerics.parallel import quiet
from codelength.sample.checked import checked_step, omits_missing
from codelength.sample.columns import FILL_IN, check_same_order, refuse
from codelength.sample.groups import Groups, as_groups
from codelength.segmentation.models import Model, model_named
from codelength.segmentation.result import Segmentation
from codelength.segmentation.series import Rows, Series
from codelength.summary import Summary

_MOST_PANELS = 12


class Segmentations(ByGroup[Segmentation]):
    """A segmentation for each group. Indices count the rows of that group."""

    def __init__(self, labels: list[Any], results: list[Segmentation | Unfitted], omitted: int):
        super().__init__(labels)
        self._results, self._omitted = results, omitted

    def at(self, index: int) -> Segmentation | Unfitted:
        return self._results[index]

    def to_dict(self) -> dict[str, Any]:
        """Columns of one length, with None where a group could not be segmented."""
        rows = [result.to_dict() for result in self._results]
        names = dict.fromkeys(["n", "changes", "segments", *(name for row in rows for name in row)])
        names = {name: None for name in (*names, "reason") if name != "skipped"}
        return {"group": list(self.labels)} | {key: [row.get(key) for row in rows] for key in names}

    def report(self) -> Report:
        def cells(result: Segmentation | Unfitted) -> list[str]:
            if isinstance(result, Unfitted):
                return ["-", "-", "-", "-", result.reason]
            at = ", ".join(result.places(result.changes[:4])) + ", ..." * (len(result.changes) > 4)
            counts = (f"{len(found):,}" for found in (result.outliers, result.changes))
            return [f"{result.n:,}", result.model, *counts, at]

        pairs = zip(self.labels[:MAX_ROWS], self._results, strict=False)
        changed = sum(bool(result and result.changes) for result in self._results)
        more = [f"These are the first {MAX_ROWS}. --json or to_dict() has all."]
        return Report(
            f"Changes in {changed:,} of {counted(len(self), 'group')}",
            ["group", "n", "model", "outliers", "changes", "at"],
            "lrlrrl",
            [[str(label), *cells(result)] for label, result in pairs],
            more * (len(self) > MAX_ROWS) + omission(self._omitted),
        )

    def plot(self, *, label: str | None = None) -> Any:
        """Draw a panel for each group; of more than 12, for those with the most changes."""
        from codelength.display.canvas import literal, new_figure

        fitted = [(group, result) for group, result in self.items() if result]
        if not fitted:
            raise DataError("No group could be segmented, so there is nothing to draw.")
        if len(fitted) > _MOST_PANELS:
            fitted = sorted(fitted, key=lambda pair: -len(pair[1].changes))[:_MOST_PANELS]
        figure = new_figure(9, 0.4 + 2.2 * len(fitted))
        if len(fitted) < len(self):
            figure.suptitle(f"{len(fitted)} of {counted(len(self), 'group')}")
        axes = figure.subplots(len(fitted), squeeze=False)[:, 0]
        for ax, (group, result) in zip(axes, fitted, strict=True):
            result.plot(ax, label=label)
            ax.set_title(f"{literal(group)}: {ax.get_title('left')}", loc="left")
        return axes


def segment(
    x: Any,
    family: FamilyLike | None = None,
    *,
    times: Any = None,
    penalty: float | None = None,
    min_size: int | None = None,
    by: Any = None,
    nan_policy: str = "raise",
    step: float | None = None,
    unit: str | None = None,
    progress: Callable[[float], None] | None = None,
) -> Any:
    """Find where a series changed, as the segmentation with the shortest code.

    Args:
        x: The values in order. Dates are read as an event log, and the gaps are segmented.
        family: A family, or `normal` or `lognormal` followed by any of `_trend`, `_ar1` and
            `_shared_sd`, or `shifted_lognormal`. By default the code length chooses.
        times: When each value was recorded. A pandas index serves too.
        penalty: Nats for each change, to minimise the penalised negative log-likelihood instead.
        min_size: The fewest values in a segment.
        by: A group label for each value. Each group is segmented apart.
        nan_policy: `"omit"` skips missing values, without shifting the positions.
        step: The precision of the records, inferred by default.
        unit: The unit for dates and durations: days by default.
        progress: Called with the share done of the current pass, or of the groups.

    Returns:
        A `Segmentation`, or with `by` a mapping from each label to one.
    """
    if isinstance(x, Summary):
        raise DataError("A summary does not keep the order of its values. Give the values.")
    model = None if family is None else model_named(family)
    if penalty is not None and not (isinstance(penalty, Real) and 0 <= float(penalty) < math.inf):
        raise ValueError(f"penalty is the nats for each change: 0 or more, not {penalty!r}.")
    if min_size is not None and not (isinstance(min_size, Integral) and min_size >= 1):
        raise ValueError(f"min_size is a whole number of 1 or more, not {min_size!r}.")
    omit = omits_missing(nan_policy)
    check_same_order(x, times=times, by=by)
    rows = Rows.of(x, times, omit, checked_step(step), unit)
    if model is not None:
        _refuse_outside(rows, model)
    groups = None if by is None else as_groups(by, len(rows.values))

    def one(series: Series, progress: Callable[[float], None] | None) -> Segmentation:
        # Numba is imported only for data that has passed its checks.
        from codelength.segmentation.choice import solve
        from codelength.segmentation.trial import Settings

        if model is not None:
            _refuse_unsuited(series, model)
        nats = None if penalty is None else min(float(penalty), 1e100)
        with quiet():
            return Segmentation(
                solve(series, model, Settings(nats, min_size and int(min_size)), progress)
            )

    if groups is None or not len(rows.values):
        return one(rows.series(), progress)
    return _each_group(rows, groups, omit, one, progress)


def _each_group(
    rows: Rows,
    groups: Groups,
    omit: bool,
    one: Callable[[Series, None], Segmentation],
    progress: Callable[[float], None] | None,
) -> Segmentations:
    unlabelled = groups.codes < 0
    if not omit:
        refuse(unlabelled, groups.codes, "The group label is missing", FILL_IN)
    order = np.argsort(groups.codes, kind="stable")
    starts = np.searchsorted(groups.codes[order], np.arange(len(groups.labels) + 1))
    results: list[Segmentation | Unfitted] = []
    for start, stop in pairwise(starts):
        try:
            results.append(one(rows.series(order[start:stop]), None))
        except DataError as error:
            results.append(Unfitted(str(error)))
        if progress:
            progress(stop / len(order))
    skipped = unlabelled if rows.absent is None else unlabelled | rows.absent
    return Segmentations(groups.labels, results, int(skipped.sum()))


def _refuse_outside(rows: Rows, model: Model) -> None:
    support, values = model.family.support, rows.values
    if values.dtype.kind == "M" or support.low == -math.inf:
        return
    outside = (values < 0) | (values > support.high)
    if support.discrete:
        outside |= values > np.floor(values)
    what = f"The {model.family.name} family needs {support}, but there is {{}}"
    refuse(outside, values, what, "Correct the value, or use another family.")


def _refuse_unsuited(series: Series, model: Model) -> None:
    if series.is_event_log and model.family.support.discrete:
        raise DataError(
            f"The gaps between events are not counts, as {model.name} needs. "
            "Use exponential, which gives each segment's rate of events."
        )
    if model.family.support.open and series.is_minute:
        raise DataError(f"{model.name} needs positive values above 1e-150. Rescale the data.")
    needed = model.coefficients + model.ar1
    if len(series) < needed:
        raise DataError(
            f"{model.name} needs {needed} values or more, but there are {len(series)}. "
            "Give more, or name no family."
        )
