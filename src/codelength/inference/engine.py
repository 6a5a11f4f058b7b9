"""Any family's fit, integrals, predictive and limits, from its likelihood and its prior."""

import copy

import numpy as np

from codelength.data.batch import Batch
from codelength.data.ragged import LONG
from codelength.distributions.compound import Mixture, settled_mean
from codelength.distributions.law import Law
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.cutoff import Cutoff
from codelength.families.base.family import Family
from codelength.families.base.parametrisation import Params
from codelength.inference import posterior
from codelength.inference.likelihood import Likelihood
from codelength.inference.posterior import Anchor, Density, Nodes
from codelength.numerics.arrays import Floats, Ints, anywhere
from codelength.numerics.importance import sampled
from codelength.numerics.maximising import Mode, by_compass, by_newton
from codelength.numerics.quadrature import GAUSSIAN_SIZE, heaviest
from codelength.numerics.special import log_sum_exp

# A rule for the posterior of n values serves down to this many times fewer.
_SHARED = 1.6
_EPSILON = np.finfo(float).eps


def cutoff_for(family: Family, batch: Batch, fitted: Law) -> Cutoff | None:
    """A proper prior is left as it is: it may say that the survivors will never fail."""
    return None if family.proper_prior or not batch.running else Cutoff.of(batch, fitted)


class Engine:
    """One family on one batch. Each integral is worked out when it is first needed, and kept.

    If it is `predicting`, the posterior's nodes will be needed, so a length uses them too.
    """

    def __init__(self, family: Family, batch: Batch, predicting: bool = False) -> None:
        self.family, self.predicting = family, predicting
        self._read(batch)
        start = np.zeros((family.dimension, len(batch.n)))
        self.mode = self._maximum(self.likelihood, start, None)
        self._nodes: Nodes | None = None
        self._find_cutoff()

    def _find_cutoff(self) -> None:
        self.cutoff = cutoff_for(self.family, self.batch, self.coordinates.law(*self.mode.at))

    def _read(self, batch: Batch) -> None:
        self.batch, self.data = batch, batch.representative(self.family.support)
        self.coordinates = self.family.parametrisation(batch, self.data)
        self.likelihood = Likelihood(
            self.family, batch, self.coordinates, self.data, batch.distinct_rest()
        )
        noise = np.zeros_like(batch.n)
        if not self.coordinates.keeps_digits:
            # Values far from 0 beside their spread have few digits to spare for finite differences.
            sd = self.data.sd
            noise = _EPSILON * np.where(sd > 0, np.fmin(np.abs(self.data.mean) / sd, 1e11), 0.0)
        self.nudge = np.maximum((4 * noise) ** 0.25, 3e-4)
        self.size = np.minimum(batch.n, np.clip(1e-4 / noise, 100, GAUSSIAN_SIZE))
        """The posterior is integrated at this size, and scaled from there to a larger n."""
        self._rough: tuple[Likelihood, Mode] | None = None

    def take(self, groups: Ints, batch: Batch) -> "Engine":
        """For some of the groups, whose rows are in `batch`."""
        part = copy.copy(self)
        part._read(batch)
        part.mode, part._nodes = self.mode.take(groups), self._nodes and self._nodes.take(groups)
        part._find_cutoff()
        if self._rough:
            likelihood, mode = self._rough
            part._rough = (
                (part.likelihood if likelihood is self.likelihood else part._condensed()),
                mode.take(groups),
            )
        return part

    def _maximum(self, likelihood: Likelihood, start: Floats, axes: Floats | None) -> Mode:
        def penalised(*at: Floats) -> Floats:
            return likelihood(*at) + self.coordinates.log_penalty(*at) / self.batch.n

        if self.family.has_corners:
            mode = by_compass(penalised, start)
        else:
            mode = by_newton(penalised, start, self.nudge, axes)
        penalty = self.coordinates.log_penalty(*mode.at) / self.batch.n
        return mode._replace(height=mode.height - penalty)

    def estimate(self) -> Estimate:
        mode, batch, height = self.mode, self.batch, self.mode.height
        if every := batch.every_pair():
            # A sketch of pairs has the likelihood's shape, but only nearly its height.
            height = Likelihood(self.family, batch, self.coordinates, self.data, every)(*mode.at)
        params = self.coordinates.params(*mode.at)
        unbounded = ~mode.found | (mode.levels_off & (not self.family.fits_at_edge))
        return Estimate(
            {name: params[name] for name in self.family.parameters},
            batch.n * height,
            self.coordinates.law(*mode.at),
            unbounded & (height > -np.inf),
            self.cutoff,
        )

    def _condensed(self) -> Likelihood:
        rest = self.likelihood.rest.condensed()
        return Likelihood(self.family, self.batch, self.coordinates, self.data, rest, True)

    def _surface(self) -> tuple[Likelihood, Mode]:
        """What to integrate: a likelihood of few rows if that has the same shape, with its mode."""
        if self._rough is None:
            self._rough = full, mode = self.likelihood, self.mode
            if full.terms > 40 and not (self.family.moving_support or self.family.has_corners):
                few = self._condensed()
                sound = mode.found & ~mode.levels_off
                if 2 * few.terms < full.terms and anywhere(sound):
                    own = self._maximum(few, mode.at, mode.axes)
                    change = np.linalg.solve(mode.axes, own.axes)
                    errors = np.abs(change @ change.mT - np.eye(len(mode.at))).max((1, 2))
                    if (errors[sound] < 0.01).all():
                        self._rough = few, own
        return self._rough

    def _density(self, size: Floats, predictive: bool, cutoff: Cutoff | None = None) -> Density:
        family, batch, rest = self.family, self.batch, self.batch.rest
        anchor, anchored = None, np.zeros_like(size)
        if not (
            family.proper_prior
            or batch.right_censored
            or rest.out_of
            or (family.dimension == 1 and not rest.entries)
        ):
            closed = batch.n - rest.count_open_below(family.support.low - family.support.discrete)
            closed = closed - (rest.entries.n if rest.entries else 0.0)
            share, m = np.maximum(closed, 0.0) / batch.n, family.dimension
            anchored = np.maximum(m - share * batch.n if predictive else m * (1 - 2 * share), 0.0)
            if anywhere(anchored > 0):
                anchor = Anchor.of(self.coordinates.law(*self.mode.at))
        # For a code, they take the place of as many of the usual artificial values.
        size = size if predictive else size - anchored
        cutoff = (cutoff or self.cutoff) if predictive else None
        return Density(*self._surface(), size, predictive, anchor, anchored, cutoff)

    def _nodes_at(self, size: Floats, predictive: bool, refine: bool = False) -> Nodes:
        density = self._density(size, predictive)
        nodes = posterior.nodes_of(density, *density.bulk(self.nudge), refine or len(size) == 1)
        hard = np.flatnonzero(np.isnan(nodes.log_total))
        if refine or len(size) == 1 or not len(hard):
            return nodes
        # The few groups that need a finer rule get it on their own.
        part = self.take(hard, self.batch.take(hard))
        return nodes.replacing(hard, part._nodes_at(size[hard], predictive, True))

    def _posterior(self) -> Nodes:
        if self._nodes is None:
            self._nodes = self._nodes_at(self.size, True)
        return self._nodes

    def _true_coordinates(self, at: Floats | list[Floats]) -> list[Floats]:
        """From the surface that was integrated, at its size, to the likelihood's own at n."""
        own, shrink = self._surface()[1], np.sqrt(self.size / self.batch.n)
        sound = self.mode.found & ~self.mode.levels_off
        return [
            np.where(sound, true + (each - rough) * shrink, each)
            for each, rough, true in zip(at, own.at, self.mode.at, strict=True)
        ]

    def log_volume(self, size: Floats) -> Floats:
        """As for `ClosedForms`, at one size for each group."""
        if self.family.dimension > 2 and self.batch.n.min() > LONG and not self.predicting:
            # Each point is dear here, and a few hundredths of a nat decide nothing.
            capped = np.minimum(size, self.size)
            density = self._density(capped, False)
            rough = sampled(density, *density.bulk(self.nudge), rough=True)[2]
            scaled: Floats = rough - self.family.dimension / 2 * np.log(np.fmax(size / capped, 1.0))
            return scaled
        if anywhere(size < self.batch.n / _SHARED):
            return self._nodes_at(size, False).log_total
        capped = np.where(self.size < self.batch.n, self.size, size)
        density, scaling = (
            self._density(capped, False),
            self.family.dimension / 2 * np.log(size / capped),
        )
        if (
            self._nodes is None
            and not self.predicting
            and (total := density.if_gaussian()) is not None
        ):
            return total - scaling
        # The posterior's own nodes serve for a size near its own.
        at, weights, heights, log_total = self._posterior()
        gain = density.given(heights, *at) - self._density(self.size, True).given(heights, *at)
        terms = np.where(weights > 0, np.fmax(gain + np.log(weights), -np.inf), -np.inf)
        return log_total + log_sum_exp(terms, 0) - scaling

    def statement(self) -> Floats:
        """log √det F less the log of the prior, at the estimate, with F from the data itself.

        The prior's own curvature is added to F, so that a flat direction never shortens a message.
        """
        widths = np.linalg.svd(np.nan_to_num(self.mode.axes), compute_uv=False).T
        precision: Floats = np.log(self.batch.n / widths**2 + 0.5).sum(0) / 2
        return precision - self.coordinates.log_prior(*self.mode.at, predictive=False)

    def weighted_params(self, cutoff: Cutoff | None) -> tuple[Floats, Params]:
        """The posterior, as weights and the parameters that have them."""
        at, weights, _, _ = self._posterior()
        if cutoff and self.cutoff:
            log_total = self.coordinates.law(*at).log_cumulative_hazard(cutoff.age)
            gain = np.exp((cutoff.added - self.cutoff.added) * log_total)
            weights = np.nan_to_num(weights * gain, posinf=0.0)
        return weights / weights.sum(0), self.coordinates.params(*self._true_coordinates(at))

    def predictive(self) -> Law:
        nodes = self._posterior()
        weights, *at = heaviest(nodes.weights, *nodes.at, loss=1e-8)
        components = self.coordinates.law(*self._true_coordinates(at))
        mean = settled_mean(components, weights) if self.family.may_have_mean else np.inf
        heaviest_node = self.coordinates.law(*(each[-1] for each in self._true_coordinates(at)))
        return Mixture(components, weights, heaviest_node, mean)

    def at_scores(self, scores: Floats, cutoff: Cutoff | None) -> Params:
        """The only parameter, at a column of normal scores of its posterior."""
        density = self._density(self.size, True, cutoff)
        found = posterior.at_scores(density, *density.bulk(self.nudge), scores)
        return self.coordinates.params(*self._true_coordinates([found]))

    def posterior_grid(self, cutoff: Cutoff | None) -> Params:
        """As for `ClosedForms`."""
        density = self._density(self.size, True, cutoff)
        grid = posterior.on_grid(density, *density.bulk(self.nudge))
        return self.coordinates.params(*self._true_coordinates(grid))
