"""Rows laid end to end, each with an owner whose level it has: its group, or itself."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from codelength.data.ragged import RowsByKind
from codelength.data.rounding import Rounding
from codelength.families.base.cutoff import Cutoff
from codelength.inference.likelihood import row_terms
from codelength.inference.linked.model import Linked
from codelength.numerics.arrays import Bools, Floats, Ints, totals_at

_HALF_A_FAILURE = np.ones(()), np.ones(()), np.full((), 0.5)


class Kind:
    """Rows of one kind of `RowsByKind`, in order of their owners.

    Or they are `cutoffs`: ages at which a prior puts half a failure.
    """

    def __init__(
        self, name: str, values: Floats, weights: Floats | None, owners: Ints, offset: float = 0.0
    ) -> None:
        self.name, self.values, self.weights, self.owners = name, values, weights, owners
        self.offset = offset
        """Added to each term, so that a cell's chance compares with a density."""

    @cached_property
    def firsts(self) -> Ints:
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    def frequencies(self) -> Floats:
        return np.ones(len(self.owners)) if self.weights is None else self.weights

    def where(self, rows: Bools | Ints | slice, owners: Ints | None = None) -> "Kind":
        weights = None if self.weights is None else self.weights[rows]
        owners = self.owners[rows] if owners is None else owners
        return Kind(self.name, self.values[..., rows], weights, owners, self.offset)

    def terms(self, model: Linked, level: Floats, log_spread: Floats, quick: bool) -> Floats:
        if quick and self.name in ("events", "out_of"):
            counts, sizes = self.values if self.name == "out_of" else (self.values, 1.0)
            if (kernel := model.family.log_kernel(counts, level, sizes)) is not None:
                return kernel
        law = model.law(level, log_spread)
        if self.name == "cutoffs":
            return Cutoff(self.values, *_HALF_A_FAILURE).log_factor(law)
        terms = row_terms(self.name, law, self.values)
        return terms + self.offset if self.offset else terms


class Rough(NamedTuple):
    """A level for each row, from which a search can start."""

    levels: Floats
    weights: Floats
    owners: Ints


class OwnedRows:
    def __init__(self, kinds: list[Kind], size: int) -> None:
        self.kinds, self.size = [kind for kind in kinds if len(kind.owners)], size

    @classmethod
    def of(cls, rows: RowsByKind) -> "OwnedRows":
        owners = np.arange(len(rows.events.sizes))
        kinds = [
            Kind(
                name, each.values.astype(float, copy=False), each.weights, owners.repeat(each.sizes)
            )
            for name, each in rows._asdict().items()
            if each and each.values.size
        ]
        return cls(kinds, len(owners))

    def with_cells(self, rounding: Rounding | None) -> "OwnedRows":
        """The rounding is that of all the rows as one group."""
        if rounding is None:
            return self

        def read(kind: Kind) -> Iterator[Kind]:
            if kind.name != "events":
                yield kind
                return
            rounded, step = kind.values < rounding.reach, float(rounding.step[0])
            cells = kind.where(rounded)
            ends = cells.values + np.array([[-step / 2], [step / 2]])
            yield kind.where(~rounded)
            yield Kind("between", ends, cells.weights, cells.owners, -np.log(step))

        return OwnedRows([each for kind in self.kinds for each in read(kind)], self.size)

    def take(self, owners: Ints) -> "OwnedRows":
        """These become the owners 0, 1, and so on."""
        kinds = []
        for kind in self.kinds:
            starts, ends = (kind.owners.searchsorted(owners, side) for side in ("left", "right"))
            sizes = ends - starts
            own = np.arange(len(owners)).repeat(sizes)
            kinds.append(kind.where(np.arange(len(own)) + (ends - np.cumsum(sizes))[own], own))
        return OwnedRows(kinds, len(owners))

    def span(self, start: int, stop: int) -> "OwnedRows":
        """The same for a run of owners, without a copy of their values."""
        runs = (slice(*kind.owners.searchsorted([start, stop])) for kind in self.kinds)
        kinds = [
            k.where(run, k.owners[run] - start) for k, run in zip(self.kinds, runs, strict=True)
        ]
        return OwnedRows(kinds, min(stop, self.size) - start)

    def count(self, *names: str) -> Floats:
        """The weight of each owner's rows of these kinds."""
        parts = (
            totals_at(k.owners, k.frequencies(), self.size) for k in self.kinds if k.name in names
        )
        return sum(parts, np.zeros(self.size))

    @cached_property
    def failures(self) -> Floats:
        """Each owner's rows that have an upper end."""
        return self.count("events", "below", "between", "out_of")

    @property
    def length(self) -> int:
        return sum(len(kind.owners) for kind in self.kinds)

    def totals(
        self, model: Linked, level: Floats, log_spread: Floats, quick: bool = False
    ) -> Floats:
        """Each owner's log-likelihood, on the last axis; if `quick`, only up to a constant."""
        total = np.zeros(np.broadcast_shapes(level.shape, log_spread.shape, (self.size,)))
        for kind in self.kinds:
            everyone, one_each = len(kind.firsts) == self.size, len(kind.firsts) == len(kind.owners)
            own_level, own_spread = (
                each if each.shape[-1] == 1 or (everyone and one_each) else each[..., kind.owners]
                for each in (level, log_spread)
            )
            terms = kind.terms(model, own_level, own_spread, quick)
            terms = terms if kind.weights is None else terms * kind.weights
            terms = terms if one_each else np.add.reduceat(terms, kind.firsts, -1)
            total[..., slice(None) if everyone else kind.owners[kind.firsts]] += terms
        # Far from the data the terms overflow, either way, where the likelihood is nil.
        total[~(total < np.inf)] = -np.inf
        return total

    def rough(self, model: Linked) -> Rough:
        parts = []
        for kind in self.kinds:
            values, sizes = (
                kind.values,
                np.full(len(kind.owners), model.family.known.get("trials", 1.0)),
            )
            if kind.name == "out_of":
                values, sizes = values
            elif kind.name == "between":
                values = np.maximum(values, model.family.support.low).mean(0)
            if kind.name != "entries":
                parts.append([values, sizes, kind.frequencies(), kind.owners])
        values, sizes, weights, owners = map(np.concatenate, zip(*parts, strict=True))
        if model.of_counts:
            # Halfway to the overall rate, which keeps a count of 0 in sight.
            overall = (values @ weights + 0.5) / (sizes @ weights + (model.link.scale == "logit"))
            values = (values / sizes + overall) / 2
        levels = model.link.forward(values)
        usable = np.isfinite(levels)
        return Rough(levels[usable], weights[usable], owners[usable])
