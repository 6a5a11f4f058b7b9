"""`segment`, for one series or for each of many."""

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import TypedDict, Unpack, overload

import numpy as np

from codelength.data.columns import FILL_IN, UserColumn, check_same_order, refuse
from codelength.data.groups import Groups, as_groups
from codelength.data.out_of import given_sizes
from codelength.data.sample import checked_step, omits_missing
from codelength.errors import DataError
from codelength.families.base.catalogue import FamilyLike
from codelength.numerics.parallel import quiet
from codelength.results.by_group import Unfitted
from codelength.segmentation.groups import Segmentations
from codelength.segmentation.models import Model, model_of
from codelength.segmentation.result import Segmentation
from codelength.series.clock import Length, Period
from codelength.series.columns import SeriesColumns
from codelength.series.resolution import LeastChange
from codelength.series.values import Series
from codelength.summary import Summary


class _Options(TypedDict, total=False):
    times: UserColumn
    penalty: float | None
    min_size: int | None
    nan_policy: str
    step: float | None
    unit: str | None
    min_change: float | str | None
    period: Period | None
    exposure: UserColumn
    trials: UserColumn
    cumulative: bool
    progress: Callable[[float], None] | None


@overload
def segment(
    x: UserColumn, family: FamilyLike | None = None, *, by: None = None, **options: Unpack[_Options]
) -> Segmentation: ...
@overload
def segment(
    x: UserColumn, family: FamilyLike | None = None, *, by: UserColumn, **options: Unpack[_Options]
) -> Segmentations: ...
def segment(
    x: UserColumn,
    family: FamilyLike | None = None,
    *,
    times: UserColumn = None,
    penalty: float | None = None,
    min_size: int | None = None,
    min_change: float | str | None = None,
    period: Period | None = None,
    exposure: UserColumn = None,
    trials: UserColumn = None,
    cumulative: bool = False,
    by: UserColumn = None,
    nan_policy: str = "raise",
    step: float | None = None,
    unit: str | None = None,
    progress: Callable[[float], None] | None = None,
) -> Segmentation | Segmentations:
    """Find where a series changed, as the segmentation with the shortest code.

    Args:
        x: The values in order. Dates are read as an event log, and the gaps are segmented.
        family: A family, or `normal`, `lognormal` or `ranks` followed by any of `_trend`, `_ar1`
            and `_shared_sd`; `shifted_lognormal`; or `power_law`. By default the shortest.
        times: When each value was recorded. A pandas index serves too.
        penalty: Nats for each change, to minimise the penalised negative log-likelihood instead.
        min_size: The fewest values in a segment.
        min_change: The smallest change that matters, in the data's units or as in `"5%"`.
        period: A cycle to allow for, in rows or as a time such as `"1w"`. Found by default.
        exposure: For counts, the hours, miles or the like that each was out of.
        trials: For counts, the number of tries that each was out of.
        cumulative: The values are the running time at each event, counted from 0.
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
    model = None if family is None else model_of(family, exposure is not None, trials is not None)
    length = None if period is None else Length.of(period)
    least_change = None if min_change is None else LeastChange.of(min_change)
    if penalty is not None and not (isinstance(penalty, Real) and 0 <= float(penalty) < math.inf):
        raise ValueError(f"penalty is the nats for each change: 0 or more, not {penalty!r}.")
    if min_size is not None and not (isinstance(min_size, Integral) and min_size >= 1):
        raise ValueError(f"min_size is a whole number of 1 or more, not {min_size!r}.")
    omit = omits_missing(nan_policy)
    check_same_order(x, times=times, by=by, exposure=exposure, trials=trials)
    columns = SeriesColumns.of(x, times, omit, checked_step(step), unit)
    kind, sizes = given_sizes(exposure, trials)
    if kind:
        columns = columns.counted_out_of(sizes, kind, omit)
    if cumulative:
        columns = columns.as_running_times()
    if model is not None and not model.out_of:
        _refuse_outside(columns, model)
    groups = None if by is None else as_groups(by, len(columns.values))

    def one(series: Series, progress: Callable[[float], None] | None) -> Segmentation:
        # Numba is imported only for data that has passed its checks.
        from codelength.segmentation.choice import solve
        from codelength.segmentation.problem import Settings
        from codelength.segmentation.pruning import pruned

        series.least_change = least_change
        if length and (series.is_event_log or (model and (model.shifted or not model.is_gaussian))):
            raise ValueError("period goes with values, under a normal, lognormal or ranks model.")
        if model is not None:
            _refuse_unsuited(series, model)
        nats = None if penalty is None else min(float(penalty), 1e100)
        with quiet():
            settings = Settings(nats, min_size and int(min_size))
            return Segmentation(pruned(solve(series, model, length, settings, progress)))

    if groups is None or not len(columns.values):
        return one(columns.series(), progress)
    return _each_group(columns, groups, omit, one, progress)


def _each_group(
    columns: SeriesColumns,
    groups: Groups,
    omit: bool,
    one: Callable[[Series, None], Segmentation],
    progress: Callable[[float], None] | None,
) -> Segmentations:
    unlabelled = groups.codes < 0
    if not omit:
        refuse(unlabelled, groups.codes, "The group label is missing", FILL_IN)
    results: list[Segmentation | Unfitted] = []
    done = np.count_nonzero(unlabelled)
    for _, rows in groups.rows():
        try:
            results.append(one(columns.series(rows), None))
        except DataError as error:
            results.append(Unfitted(str(error)))
        if progress:
            progress((done := done + len(rows)) / len(unlabelled))
    skipped = unlabelled if columns.absent is None else unlabelled | columns.absent
    return Segmentations(groups.labels, results, int(skipped.sum()))


def _refuse_outside(columns: SeriesColumns, model: Model) -> None:
    support, values = model.family.support, columns.values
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
    if model.power_law and not series.is_event_log:
        raise DataError(
            "power_law is for events. Give their dates, or running times with cumulative."
        )
    if model.family.support.open and series.is_minute:
        raise DataError(f"{model.name} needs positive values above 1e-150. Rescale the data.")
    needed = model.coefficients + model.ar1
    if len(series) < needed:
        raise DataError(
            f"{model.name} needs {needed} values or more, but there are {len(series)}. "
            "Give more, or name no family."
        )
