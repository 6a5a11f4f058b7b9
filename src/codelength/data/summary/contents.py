"""What a summary holds, and how that is taken from a sample and merged."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from codelength.data.batch import Points, Statistics
from codelength.data.groups import Groups
from codelength.data.ragged import LONG, Ragged
from codelength.data.sample import Sample
from codelength.data.summary.tally import Tally
from codelength.errors import DataError
from codelength.families.base.family import Family
from codelength.numerics.arrays import Ints
from codelength.numerics.parallel import quiet
from codelength.selection.candidates import Candidates


class Contents(NamedTuple):
    """It has `events`, a sketch, if some family needs values; otherwise `statistics`."""

    candidates: Candidates
    labels: list[Any] | None
    unit: str | None
    step: float | None
    omitted: int
    tally: Tally
    events: Ragged | None
    running: Ragged | None
    statistics: dict[str, Statistics]


def of_sample(sample: Sample, candidates: Candidates) -> Contents:
    size = len(sample.unstarted)
    tally, statistics = Tally.empty(size), {}
    with quiet():
        for groups in sample.similar_groups():
            batch = sample.batch(groups, False)
            tally.put(groups, Tally.of(batch, sample.unstarted[groups], sample.spread[groups]))
        if not candidates.needs_values:
            statistics = _statistics(sample, candidates.families, bool(tally.zeros.any()))
    events = _bounded(sample.events) if candidates.needs_values else None
    running = sample.running and _bounded(sample.running)
    return Contents(
        candidates,
        sample.labels,
        sample.unit,
        sample.step,
        sample.omitted,
        tally,
        events,
        running,
        statistics,
    )


def _bounded(rows: Ragged) -> Ragged:
    # A lone group is always sketched, which merges its ties and forgets its order.
    return rows.sketched(LONG if len(rows.sizes) > 1 else 0)


def _statistics(sample: Sample, families: list[Family], has_zeros: bool) -> dict[str, Statistics]:
    sample = copy.copy(sample)
    sample.running = None
    if has_zeros:
        sample.events = sample.events.without_zeros()
    statistics = {family.name: blank(family, len(sample.unstarted)) for family in families}
    for groups in sample.similar_groups():
        batch = sample.batch(groups, False)
        for family in families:
            _put(statistics[family.name], groups, batch.statistics(family))
    return statistics


def blank(family: Family, size: int) -> Statistics:
    """The family's statistics for groups without a value."""
    with quiet():
        return family.statistics(Points(np.ones((1, size)), np.zeros((1, size))))


def _put(whole: Statistics, places: Ints, part: Statistics) -> Statistics:
    for target, source in zip((*whole[:2], *whole.gaps), (*part[:2], *part.gaps), strict=True):
        target[..., places] = source
    return whole


def pooled(parts: Sequence[Contents]) -> Contents:
    first = parts[0]
    for part in parts[1:]:
        _check_alike(first, part)
    names = [[None] if part.labels is None else part.labels for part in parts]
    if first.labels is None:
        labels, codes = names[0], np.zeros(len(parts), dtype=np.int64)
    else:
        labels, codes = Groups.of_labels([label for some in names for label in some])
        _check_distinct(labels)
    places = np.split(codes, np.cumsum([len(some) for some in names])[:-1])

    def joined(rows: list[Ragged | None]) -> Ragged | None:
        present = [(part, at) for part, at in zip(rows, places, strict=True) if part is not None]
        return _bounded(Ragged.pooled(present, labels)) if present else None

    statistics = {}
    with quiet():
        for family in first.candidates.families if first.events is None else ():
            spread = [
                _put(blank(family, len(labels)), at, part.statistics[family.name])
                for part, at in zip(parts, places, strict=True)
            ]
            statistics[family.name] = family.merge(spread)
    return first._replace(
        labels=None if first.labels is None else labels,
        omitted=sum(part.omitted for part in parts),
        tally=Tally.pooled([part.tally for part in parts], places, len(labels)),
        events=joined([part.events for part in parts]),
        running=joined([part.running for part in parts]),
        statistics=statistics,
    )


def _check_distinct(labels: list[Any]) -> None:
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
            "families": sorted(f.name for f in part.candidates.families)
            if part.candidates.chosen
            else "default",
            "grouping": "none" if part.labels is None else "by group",
            "unit of time": part.unit,
            "recording step": part.step,
        }

    for (trait, ours), theirs in zip(traits(one).items(), traits(other).values(), strict=True):
        if ours != theirs:
            raise DataError(
                f"These summaries differ in their {trait} ({ours} and {theirs}), so they cannot "
                "be merged. Summarize each part with the same options."
            )
