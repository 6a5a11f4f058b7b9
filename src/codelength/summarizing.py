"""Reduce data to a summary."""

from codelength.data.columns import UserColumn
from codelength.data.sample import Sample
from codelength.data.summary.contents import of_sample
from codelength.errors import DataError
from codelength.families.base.catalogue import Families
from codelength.intake.opening import intake
from codelength.selection.candidates import Candidates
from codelength.summary import Summary


def summarize(
    x: UserColumn,
    families: Families = None,
    *,
    censored: UserColumn = None,
    upper: UserColumn = None,
    below: UserColumn = None,
    entry: UserColumn = None,
    weights: UserColumn = None,
    exposure: UserColumn = None,
    trials: UserColumn = None,
    by: UserColumn = None,
    nan_policy: str = "raise",
    step: float | None = None,
    unit: str | None = None,
) -> Summary:
    """Reduce data to a `Summary`, which merges with others and stands in for the data.

    For families with fixed-size statistics it holds those. Otherwise, as by default, it holds a
    bounded sketch of the values, which serves every family. The arguments are as for `rank`.
    """
    data, candidates = intake(
        x,
        families,
        censored=censored,
        upper=upper,
        below=below,
        entry=entry,
        weights=weights,
        exposure=exposure,
        trials=trials,
        by=by,
        nan_policy=nan_policy,
        step=step,
        unit=unit,
        passing=True,
    )
    if isinstance(data, Summary):
        return data
    if type(data) is not Sample:
        raise DataError("Only a column of numbers can be summarized, not labels or vectors.")
    return Summary(of_sample(data, candidates if families is not None else Candidates.of(None)))
