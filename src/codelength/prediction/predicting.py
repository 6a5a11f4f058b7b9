"""What comes next?"""

from collections.abc import Hashable, Iterable
from typing import Literal, Unpack, overload

from codelength import codes
from codelength.data.columns import UserColumn, Values
from codelength.data.sample import Options, Sample
from codelength.families.base.catalogue import Families
from codelength.intake.opening import intake
from codelength.pooling.lengths import pooled_lengths
from codelength.prediction.by_group import Predictives
from codelength.prediction.forecast import Basis, project
from codelength.prediction.mixing import ForSNML
from codelength.prediction.predictive import Predictive
from codelength.prediction.unordered import LabelPredictive, RowPredictive, unordered
from codelength.selection.lengths import code_lengths
from codelength.selection.widening import widen_if_incomplete
from codelength.summary import Summary

# Each method, and the code that weighs the families for it.
METHODS = {"universal": codes.resolve("bayes"), "plugin": codes.resolve("aic"), "snml": ForSNML()}
AnyPredictive = Predictive | Predictives | LabelPredictive | RowPredictive


@overload
def predict(  # type: ignore[overload-overlap]
    x: Values,
    families: Literal["categorical"],
    *,
    method: str = ...,
    times: UserColumn = None,
    ahead: int = 1,
    ignore_order: bool = False,
    by: None = None,
    **options: Unpack[Options],
) -> LabelPredictive: ...


@overload
def predict(  # type: ignore[overload-overlap]
    x: Values,
    families: Literal["multivariate_normal"],
    *,
    method: str = ...,
    times: UserColumn = None,
    ahead: int = 1,
    ignore_order: bool = False,
    by: None = None,
    **options: Unpack[Options],
) -> RowPredictive: ...


@overload
def predict(
    x: Summary,
    families: Families = None,
    *,
    method: str = ...,
    times: UserColumn = None,
    ahead: int = 1,
    ignore_order: bool = False,
    by: None = None,
    pool: bool = False,
    **options: Unpack[Options],
) -> Predictive | Predictives: ...


@overload
def predict(
    x: Values,
    families: Families = None,
    *,
    method: str = ...,
    times: UserColumn = None,
    ahead: int = 1,
    ignore_order: bool = False,
    by: None = None,
    **options: Unpack[Options],
) -> Predictive: ...


@overload
def predict(
    x: Values,
    families: Families = None,
    *,
    method: str = ...,
    times: UserColumn = None,
    ahead: int = 1,
    ignore_order: bool = False,
    by: Iterable[object],
    pool: bool = False,
    **options: Unpack[Options],
) -> Predictives: ...


def predict(
    x: UserColumn,
    families: Families = None,
    *,
    method: str = "universal",
    times: UserColumn = None,
    ahead: int = 1,
    ignore_order: bool = False,
    censored: UserColumn = None,
    upper: UserColumn = None,
    below: UserColumn = None,
    entry: UserColumn = None,
    weights: UserColumn = None,
    exposure: UserColumn = None,
    trials: UserColumn = None,
    by: UserColumn = None,
    pool: bool = False,
    nan_policy: str = "raise",
    step: float | None = None,
    unit: str | None = None,
) -> AnyPredictive:
    """The distribution of the next value, allowing for what the data leaves unknown.

    `method="universal"` mixes each family's predictive by its probability and, unless the
    families are named one by one, a flexible code that follows the data. `"plugin"` is the usual
    practice, for comparison: the ML fit with the least AIC. `"snml"` is Schmidt and Makalic's
    sequential NML predictive.

    With `times` the values are a series. The prediction is then a forecast `ahead` steps on, from
    the current segment with its trend, cycle and correlation. An event log is a series too. With
    `ignore_order`, all the values count alike. The rest is as for `rank`.

    Returns a `Predictive` or, with `by`, a `Predictives` mapping. Labels and rows, which have no
    limits, get a `LabelPredictive` and a `RowPredictive`.
    """
    if method not in METHODS:
        raise ValueError(f"Unknown method {method!r}. The methods are {', '.join(METHODS)}.")
    columns = {"censored": censored, "upper": upper, "below": below, "entry": entry}
    columns |= {"weights": weights, "exposure": exposure, "trials": trials}
    options: dict[str, UserColumn] = {"nan_policy": nan_policy, "step": step, "unit": unit}
    is_series = times is not None and not ignore_order
    if is_series and any(column is not None for column in columns.values()):
        raise ValueError(
            "A forecast takes plain values: no censoring, weights, exposure or trials."
        )
    bases: dict[Hashable, Basis] = {}
    if not is_series:
        data, candidates = intake(x, families, by=by, **columns, **options)
        is_series = isinstance(data, Sample) and data.event_log and not ignore_order
    if is_series:
        x, by, bases = project(x, times, by, ahead, **options)
        data, candidates = intake(x, families, by=by, **options)
    elif ahead != 1:
        raise ValueError("ahead needs times, which say that the values are in order.")
    if pool:
        return Predictives(pooled_lengths(data, candidates, METHODS[method], True), method, bases)
    lone = len(candidates.families) == 1 and method == "universal"
    widen = widen_if_incomplete if method == "universal" else None
    batches = code_lengths(data, candidates, None if lone else METHODS[method], True, widen)
    if candidates.families[0].unordered:
        return unordered(batches, method)
    if data.labels is None:
        return Predictive(batches[0], method, bases.get(None))
    return Predictives(batches, method, bases)
