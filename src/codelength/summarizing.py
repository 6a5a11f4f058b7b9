"""From whatever the user passed to data that can be fitted."""

from typing import Any

from codelength.data.sample import Data, Sample, checked_step
from codelength.data.summary.contents import of_sample
from codelength.errors import DataError
from codelength.families.catalogue import Families
from codelength.intake import unordered as unusual
from codelength.intake.partitioned import COLUMNS, is_partitioned, summarize_partitions
from codelength.selection.candidates import Candidates
from codelength.summary import Summary


def intake(x: Any, families: Families, **options: Any) -> tuple[Data, Candidates]:
    if isinstance(x, list | tuple) and x and isinstance(x[0], Summary):
        raise DataError("x holds several summaries. Merge them first, with sum(x).")
    if isinstance(x, Summary):
        data, candidates = _reopened(x, options), x.candidates_for(families)
    else:
        candidates = Candidates.of(families)
        if not is_partitioned(x):
            if candidates.listed and (prepared := unusual.prepare(x, candidates.families, options)):
                return prepared[0], candidates._replace(families=prepared[1])
            return Sample(x, **options), candidates
        data = summarize_partitions(x, candidates, options)
    if not data.n:
        raise DataError("There is no data: every row is missing a value, or there are none.")
    return data, candidates


def _reopened(summary: Summary, options: dict[str, Any]) -> Summary:
    for name in (*COLUMNS, "unit"):
        if options.get(name) is not None:
            raise DataError(f"A summary no longer has its rows. Pass {name}= to summarize instead.")
    step = checked_step(options.get("step"))
    return summary if step is None else Summary(summary.contents._replace(step=step))


def summarize(
    x: Any,
    families: Families = None,
    *,
    censored: Any = None,
    weights: Any = None,
    by: Any = None,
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
        weights=weights,
        by=by,
        nan_policy=nan_policy,
        step=step,
        unit=unit,
    )
    if isinstance(data, Summary):
        return data
    if type(data) is not Sample:
        raise DataError("Only a column of numbers can be summarized, not labels or vectors.")
    return Summary(of_sample(data, candidates))
