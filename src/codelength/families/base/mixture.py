"""Any families, mixed."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np

from codelength.data.batch import Batch
from codelength.data.clusters import Clustering
from codelength.data.points import Points
from codelength.distributions.law import Law
from codelength.distributions.parts import Populations
from codelength.families.base.composite import (
    SHARE,
    Component,
    Composite,
    about,
    log_logistic_prior,
)
from codelength.families.base.family import Family
from codelength.families.base.parametrisation import Parametrisation, Params
from codelength.formatting import distinct_numbers, listing, rough_percent
from codelength.numerics.arrays import Floats

MOST_COMPONENTS = 6
_COUNTS = dict(enumerate(("Two", "Three", "Four", "Five", "Six"), 2))


class _Coordinates(Parametrisation):
    """The log-odds of each weight against the last, and then each part's own coordinates."""

    keeps_digits = False

    def __init__(self, family: "MixtureFamily", batch: Batch) -> None:
        clustering = Clustering(batch.failures(family.support), family.support)
        clusters, size = clustering.into(len(family.parts)), len(family.parts)
        members = [Points(clustering.points.values, each) for each in clusters.members]
        if running := batch.running:
            lasted = running.values > members[-1].quantile(0.5)[0]
            ages = np.where(lasted, running.values, members[-1].values[-1])
            members[-1] = members[-1].joined(Points(ages, running.frequencies() * lasted))
        self._parts = list(map(about, family.parts, members))
        self._ends = list(
            pairwise(accumulate((p.dimension for p in family.parts), initial=size - 1))
        )
        self._odds = [each.n / members[-1].n for each in members[:-1]]
        self._resolutions, self._n = clusters.resolution * (not family.support.discrete), batch.n
        # The weights are uniform, each part may lie anywhere in the data, and like parts may swap.
        orders = sum(math.lgamma(family.parts.count(part) + 1) for part in set(family.parts))
        self._constant = math.lgamma(size) + orders - np.log(clusters.places / 4).sum(0)

    def _weights(self, at: Sequence[Floats]) -> list[Floats]:
        odds = [each * np.exp(move) for each, move in zip(self._odds, at, strict=False)]
        last = 1 / sum(odds, np.ones(()))
        return [*(each * last for each in odds), last]

    def _members(self, at: Sequence[Floats]) -> list[tuple[Params, Law]]:
        return [part.member(*at[a:b]) for part, (a, b) in zip(self._parts, self._ends, strict=True)]

    def member(self, *at: Floats) -> tuple[Params, Law]:
        weights, members = self._weights(at), self._members(at)
        params = {f"weight_{k}": weight for k, weight in enumerate(weights[:-1], 1)}
        for k, (own, _) in enumerate(members, 1):
            params |= {f"{name}_{k}": value for name, value in own.items()}
        return params, Populations([law for _, law in members], weights)

    def log_penalty(self, *at: Floats) -> Floats:
        """It stops a part at half its resolution, and is nothing to a part a few times wider."""
        parts = zip(self._weights(at), self._resolutions, self._members(at), strict=True)
        terms = (w * (resolution / (2 * law.bulk()[1])) ** 4 for w, resolution, (_, law) in parts)
        return -self._n / 4 * sum(terms, np.zeros(()))

    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        own = log_logistic_prior(at[len(self._odds) :], predictive) + self.log_penalty(*at)
        log_prior: Floats = self._constant + sum(map(np.log, self._weights(at))) + own
        return log_prior


class MixtureFamily(Composite):
    """Each part's parameters end in its number, as do the weights, of which the last is implied."""

    def __init__(self, parts: Sequence[Family]) -> None:
        super().__init__(*parts)
        if not 2 <= len(parts) <= MOST_COMPONENTS:
            raise ValueError(f"A mixture has 2 to {MOST_COMPONENTS} components, not {len(parts)}.")
        if len({part.support.discrete for part in parts}) > 1:
            raise ValueError("A mixture's families must all be of counts, or all continuous.")
        self.parts, names = list(parts), [part.name for part in parts]
        self.title = (
            f"mixture({', '.join(names if len(set(names)) > 1 else [names[0], str(len(names))])})"
        )
        self.support = max((part.support for part in parts), key=lambda s: (s.low, -s.high, s.open))
        self.domains = {f"weight_{k}": SHARE for k in range(1, len(parts))} | {
            f"{name}_{k}": domain
            for k, part in enumerate(parts, 1)
            for name, domain in part.domains.items()
        }
        self.predictive_has_mean = all(part.may_have_mean for part in parts)
        self.moving_support = any(part.moving_support for part in parts)
        self.has_corners = any(part.has_corners for part in parts)

    def law(self, **params: Floats) -> Law:
        weights = [params[f"weight_{k}"] for k in range(1, len(self.parts))]
        laws = [
            part.law(**{name: params[f"{name}_{k}"] for name in part.domains})
            for k, part in enumerate(self.parts, 1)
        ]
        return Populations(laws, [*weights, np.maximum(1 - sum(weights, np.zeros(())), 0.0)])

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        return _Coordinates(self, batch)

    def components(self, params: Mapping[str, float]) -> list[Component]:
        weights = [params[f"weight_{k}"] for k in range(1, len(self.parts))]
        return [
            Component(part, weight, {name: params[f"{name}_{k}"] for name in part.domains})
            for k, (part, weight) in enumerate(
                zip(self.parts, [*weights, 1 - sum(weights)], strict=True), 1
            )
        ]

    def in_words(self, params: Mapping[str, float]) -> str:
        parts = sorted((each.median, each.weight) for each in self.components(params))
        middles = distinct_numbers([median for median, _ in parts], 2)
        each = [
            f"{rough_percent(weight)} around {at}"
            for (_, weight), at in zip(parts, middles, strict=True)
        ]
        return f"{_COUNTS[len(parts)]} populations: {listing(each)}."
