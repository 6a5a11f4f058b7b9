"""From whatever the user passed to data that can be fitted."""

from codelength.data.columns import UserColumn
from codelength.data.sample import COLUMNS, Data, Sample, checked_step
from codelength.errors import DataError
from codelength.families.base.catalogue import Families
from codelength.intake import unordered
from codelength.intake.partitioned import is_partitioned, summarize_partitions
from codelength.selection.candidates import Candidates
from codelength.summary import Summary


def intake(x: UserColumn, families: Families, **options: UserColumn) -> tuple[Data, Candidates]:
    data, candidates = _opened(x, families, options)
    return data, candidates.out_of(data.out_of)


def _opened(
    x: UserColumn, families: Families, options: dict[str, UserColumn]
) -> tuple[Data, Candidates]:
    if isinstance(x, list | tuple) and x and isinstance(x[0], Summary):
        raise DataError("x holds several summaries. Merge them first, with sum(x).")
    if isinstance(x, Summary):
        data, candidates = _reopened(x, options), x.candidates_for(families)
    else:
        candidates = Candidates.of(families)
        if not is_partitioned(x):
            if candidates.listed and (
                prepared := unordered.prepare(x, candidates.families, options)
            ):
                return prepared[0], candidates._replace(families=prepared[1])
            return Sample(x, **options), candidates
        data = summarize_partitions(
            x, candidates._replace(checked="passing" not in options), options
        )
    if not data.n:
        raise DataError("There is no data: every row is missing a value, or there are none.")
    return data, candidates


def _reopened(summary: Summary, options: dict[str, UserColumn]) -> Summary:
    for name in (*COLUMNS, "unit"):
        if options.get(name) is not None:
            raise DataError(f"A summary no longer has its rows. Pass {name}= to summarize instead.")
    step = checked_step(options.get("step"))
    return summary if step is None else Summary(summary.contents._replace(step=step))
