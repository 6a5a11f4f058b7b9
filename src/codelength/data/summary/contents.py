"""What a summary holds, and how that is taken from a sample and merged."""

import copy
import hashlib
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from codelength.data.groups import Groups
from codelength.data.out_of import OutOf
from codelength.data.points import Points
from codelength.data.ragged import LONG, Ragged, RowsByKind, no_rows
from codelength.data.sample import Sample
from codelength.data.statistics import Statistics, Summarises
from codelength.data.summary.tally import Tally
from codelength.errors import DataError
from codelength.numerics.arrays import Ints
from codelength.numerics.coarse_sketch import FEWEST_POINTS
from codelength.numerics.parallel import quiet

# The groups share these, so that past a thousand of them each has a coarser sketch.
_MOST_POINTS = 1 << 21


class Purpose(Protocol):
    """The families that a summary is made for, as far as it needs to know them."""

    @property
    def names(self) -> list[str] | None:
        """None for the defaults."""

    @property
    def listed(self) -> bool: ...

    @property
    def checked(self) -> bool: ...

    @property
    def summarised(self) -> Sequence[Summarises]:
        """All of them if all have statistics of fixed size, and otherwise none."""

    @property
    def any_continuous(self) -> bool: ...


class Period(NamedTuple):
    """When one event log ran, and a digest of its groups' labels."""

    groups: str
    first: int
    last: int


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


class Contents(NamedTuple):
    """It has `statistics` if they serve every family, and `rows.events` wherever they may not."""

    purpose: Purpose
    labels: list[Hashable] | None
    column: str | None
    unit: str | None
    event_log: bool
    lifetimes: bool
    step: float | None
    omitted: int
    tally: Tally
    rows: RowsByKind
    statistics: dict[str, Statistics]
    periods: tuple[Period, ...] = ()
    sources: tuple[str, ...] = ()
    """Digests of the inputs that a command made it from."""
    out_of: OutOf | None = None


def of_sample(sample: Sample, purpose: Purpose) -> Contents:
    tally = Tally.empty(len(sample.unstarted))
    with quiet():
        for groups in sample.similar_groups():
            tally.put(groups, Tally.of(sample.batch(groups, False), sample.unstarted[groups]))
        statistics = _statistics(sample, purpose.summarised, bool(tally.zeros.any()))
    contents = Contents(
        purpose,
        sample.labels,
        sample.column,
        sample.unit,
        sample.event_log,
        sample.lifetimes,
        sample.step,
        sample.omitted,
        tally,
        sample.rows,
        statistics,
        (Period(digest(repr(sample.labels).encode()), *sample.period),) if sample.period else (),
        out_of=sample.out_of,
    )
    return _bounded(contents)


def _bounded(contents: Contents) -> Contents:
    """With a sketch of each kind of row."""
    events, tally = contents.rows.events, contents.tally
    if contents.statistics:
        # Statistics cannot tell cells apart, so values that may be read as cells are kept too.
        rounded = tally.divisor > 0 if contents.step is None else contents.step > 0
        kept = np.full(len(tally.events), contents.purpose.any_continuous) & rounded
        kept |= contents.purpose.checked
        if kept.any():
            kept &= np.isclose(events.totals(), tally.events, rtol=1e-9, atol=0)
        events = events.where(np.repeat(kept, events.sizes)) if kept.any() else no_rows(len(kept))
    groups = len(tally.events)
    # A lone group is always sketched, which merges its ties and forgets its order.
    most = min(max(_MOST_POINTS // groups, FEWEST_POINTS), LONG) if groups > 1 else 0
    return contents._replace(rows=contents.rows._replace(events=events).shortened(most))


def _statistics(
    sample: Sample, families: Sequence[Summarises], has_zeros: bool
) -> dict[str, Statistics]:
    if not families:
        return {}
    sample, events = copy.copy(sample), sample.rows.events
    sample.rows = RowsByKind(events.where(events.values != 0) if has_zeros else events)
    statistics = {family.name: blank(family, len(sample.unstarted)) for family in families}
    for groups in sample.similar_groups():
        batch = sample.batch(groups, False)
        for family in families:
            _put(statistics[family.name], groups, batch.statistics(family))
    return statistics


def blank(family: Summarises, size: int) -> Statistics:
    """The family's statistics for groups without a value."""
    with quiet():
        return family.statistics(Points(np.ones((1, size)), np.zeros((1, size))))


def _put(whole: Statistics, places: Ints, part: Statistics) -> Statistics:
    for target, source in zip((*whole[:2], *whole.gaps), (*part[:2], *part.gaps), strict=True):
        target[..., places] = source
    return whole


def pooled(parts: Sequence[Contents], any_column: bool) -> Contents:
    first = parts[0]
    column, unit = _shared_column(parts, any_column)
    for part in parts[1:]:
        _check_alike(first, part)
    names: list[list[Hashable]] = [[None] if part.labels is None else part.labels for part in parts]
    if first.labels is None:
        labels, codes = names[0], np.zeros(len(parts), dtype=np.int64)
    else:
        labels, codes = Groups.of_labels([label for some in names for label in some])
        _check_distinct(labels)
    places = np.split(codes, np.cumsum([len(some) for some in names])[:-1])

    def joined(rows: Sequence[Ragged | None]) -> Ragged | None:
        present = [(part, at) for part, at in zip(rows, places, strict=True) if part is not None]
        return Ragged.pooled(present, labels) if present else None

    statistics = {}
    with quiet():
        for family in first.purpose.summarised:
            spread = [
                _put(blank(family, len(labels)), at, part.statistics[family.name])
                for part, at in zip(parts, places, strict=True)
            ]
            statistics[family.name] = family.merge(spread)
        tally = Tally.pooled([part.tally for part in parts], places, len(labels))
    events, *others = map(joined, zip(*(part.rows for part in parts), strict=True))
    assert events is not None
    total = first._replace(
        labels=None if first.labels is None else labels,
        column=column,
        unit=unit,
        event_log=any(part.event_log for part in parts),
        lifetimes=any(part.lifetimes for part in parts),
        omitted=sum(part.omitted for part in parts),
        tally=tally,
        rows=RowsByKind(events, *others),
        statistics=statistics,
        periods=_apart([period for part in parts for period in part.periods]),
        sources=tuple(sorted({source for part in parts for source in part.sources})),
    )
    return _bounded(total)


def _shared_column(parts: Sequence[Contents], any_column: bool) -> tuple[str | None, str | None]:
    """The name and the unit. A column with no name goes with any other."""
    names = {" ".join(p.column.casefold().split()): p.column for p in parts[::-1] if p.column}
    units = list(dict.fromkeys(part.unit for part in parts if part.tally.has_rows))
    known = [unit for unit in units if unit]
    if len(known) > 1 or (len(units) > 1 and not any_column):
        one, other = (known if len(known) > 1 else units)[:2]
        raise DataError(
            f"These summaries differ in their unit ({one or 'none'} and {other or 'none'}), so "
            "they cannot be merged. Summarize each part in the same unit."
        )
    if len(names) > 1 and not any_column:
        other, one, *_ = names.values()
        raise DataError(
            f"These summaries are of different columns, {one!r} and {other!r}. If they measure the "
            "same thing, give --any-column, or any_column=True to Summary.merged."
        )
    return next(iter(names.values())) if len(names) == 1 else None, known[0] if known else parts[
        0
    ].unit


def _apart(periods: list[Period]) -> tuple[Period, ...]:
    periods.sort()
    if any(
        one.groups == other.groups and other.first < one.last for one, other in pairwise(periods)
    ):
        raise DataError(
            "These summaries are of event logs that overlap in time, so their gaps are not those "
            "of the whole. Read them together or, if they are separate, give each its own group."
        )
    return tuple(periods)


def _check_distinct(labels: list[Hashable]) -> None:
    texts = {label for label in labels if isinstance(label, str)}
    for label in labels if 0 < len(texts) < len(labels) else ():
        if not isinstance(label, str) and str(label) in texts:
            raise DataError(
                f"One summary has the group {label!r} and another {str(label)!r}. Labels from "
                "files are text, so convert the others with str before summarizing."
            )


def _check_alike(one: Contents, other: Contents) -> None:
    def traits(part: Contents) -> dict[str, object]:
        return {
            "families": sorted(part.purpose.names or ()) or "default",
            "grouping": "none" if part.labels is None else "by group",
            "recording step": part.step,
            "exposure or trials": part.out_of,
        }

    for (trait, ours), theirs in zip(traits(one).items(), traits(other).values(), strict=True):
        if ours != theirs:
            raise DataError(
                f"These summaries differ in their {trait} ({ours} and {theirs}), so they cannot "
                "be merged. Summarize each part with the same options."
            )
