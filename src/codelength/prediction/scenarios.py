"""From the families' posteriors to the failures that each value of the parameters would bring."""

from collections.abc import Iterator

import numpy as np

from codelength.data.incomplete import few_values
from codelength.data.points import Points
from codelength.data.ragged import Ragged
from codelength.distributions.fleet import Scenarios, stabilised
from codelength.distributions.law import Law
from codelength.inference.fit import BatchFit
from codelength.inference.flexible.constants import LEARNED
from codelength.inference.linked.rows import Kind
from codelength.numerics import scores
from codelength.numerics.arrays import Floats, anywhere
from codelength.numerics.deferred import special
from codelength.pooling.lengths import Pool
from codelength.prediction import flexible, mixing
from codelength.selection.lengths import BatchLengths

# A family this improbable moves no limit of the count.
_SLIGHT = 1e-4
_GROUPS_AT_ONCE = 16
_MOST_NODES = 60_000


def _hazard_ahead(law: Law, ages: Floats, horizon: float) -> Floats:
    """A unit that the law says cannot be alive fails at once."""
    ahead = law.log_beyond(ages, True) - law.log_beyond(ages + horizon, True)
    return np.where(np.isnan(ahead), np.inf, np.maximum(ahead, 0.0))


def _moments(hazards: Floats, ages: Points) -> Floats:
    chances = -np.expm1(-hazards)
    return np.array([ages.total(chances), ages.total(chances * np.exp(-hazards))])


def _factor_from_the_data(coded: BatchLengths, method: str, ages: Points, horizon: float) -> Floats:
    """How many times the families' hazard the whole prediction gives to these units."""
    totals = np.ones((2, len(coded.groups)))
    if anywhere(flexible.flexible_weights(coded, method, LEARNED) > 0):
        for total, families_only in zip(totals, (False, True), strict=True):
            for groups, law in mixing.parts(coded, method, families_only=families_only):
                rows = np.flatnonzero(np.isin(coded.groups, groups))
                own = ages.take(rows)
                total[rows] = own.total(np.minimum(_hazard_ahead(law, own.values, horizon), 5.0))
    return np.where(totals[1] > 0, totals[0] / totals[1], 1.0)


def _filled_in(moments: Floats, units: float) -> Scenarios:
    """From a grid of scores to one so fine that the count's own noise covers its gaps."""
    means, variances = moments
    axes, inner = means.ndim, (slice(4, -4),) * means.ndim
    gap = max(np.abs(np.diff(stabilised(means[inner], units), axis=at)).max() for at in range(axes))
    times = int(np.clip(np.ceil(gap), 1, _MOST_NODES ** (1 / axes) / len(means)))
    logits = np.clip(special.logit(np.fmin(means / units, 1.0)), -200.0, 30.0)
    evenness = np.fmin(variances / (means * (1 - means / units)), 1.0)
    weights = np.ones(())
    for _ in range(axes):
        logits, evenness = (scores.refined(each, times).T for each in (logits, evenness))
        weights = np.multiply.outer(weights, scores.finer(times)[1])
    means = units * special.expit(logits)
    variances = means * special.expit(-logits) * np.clip(evenness, 0.0, 1.0)
    return Scenarios(weights.ravel(), means.ravel(), variances.ravel())


def _of_family(
    fit: BatchFit, plugin: bool, ages: Points, horizon: float, factor: Floats
) -> Iterator[Scenarios]:
    """For each group of the fit."""
    weights, params = (
        (np.ones((1, len(fit.rows))), fit.estimate.params) if plugin else fit.posterior()
    )
    law = fit.family.law(**{name: np.atleast_2d(v)[..., None, :] for name, v in params.items()})
    moments = _moments(factor * _hazard_ahead(law, ages.values, horizon), ages)
    for at, units in enumerate(ages.n.tolist()):
        if weights is None:
            yield _filled_in(moments[..., at], units)
        else:
            yield Scenarios(weights[:, at], *moments[..., at])


def few_ages(ages: Points) -> Points:
    """New units stay apart, since other ages are condensed on a log scale."""
    new = ages.values == 0
    if not anywhere(new) or new.all():
        return few_values(ages)
    count, weights = ages.total(1.0 * new)[None], ages.frequencies() * ~new
    older = Points(np.where(new, np.maximum(ages.values.max(0), 1e-300), ages.values), weights)
    return few_values(older).joined(Points(0 * count, count))


def scenarios_of(
    coded: BatchLengths, method: str, ages: Points, horizon: float
) -> list[Scenarios | None]:
    """For each group of the batch; None where nothing was fitted."""
    plugin, few = method == "plugin", few_ages(ages)
    factors = _factor_from_the_data(coded, method, ages, horizon)
    found: list[list[Scenarios]] = [[] for _ in coded.groups]
    for family, shares in zip(coded.families, mixing.mixing_weights(coded, plugin), strict=True):
        wanted = np.flatnonzero((shares > _SLIGHT) & (ages.n > 0))
        for at in range(0, len(wanted), _GROUPS_AT_ONCE):
            rows, fit = wanted[at : at + _GROUPS_AT_ONCE], coded.fits[family.name]
            own = _of_family(
                fit.take(fit.rows.searchsorted(rows)),
                plugin,
                few.take(rows),
                horizon,
                factors[rows],
            )
            for row, each in zip(rows.tolist(), own, strict=True):
                each = each.binned(ages.n[row])
                found[row].append(each._replace(weights=each.weights * shares[row]))
    none_running = Scenarios(np.ones(1), np.zeros(1), np.zeros(1))
    return [
        Scenarios(*np.concatenate(parts, 1)).binned(units)
        if parts
        else none_running
        if has_fit
        else None
        for parts, units, has_fit in zip(found, ages.n, coded.has_fit, strict=True)
    ]


def pooled_total(pool: Pool, ages: Ragged, horizon: float) -> Scenarios:
    """Of all the groups, which share their doubt about the family and the population.

    Given those, their levels are independent, so the sum of their means is taken as lognormal.
    """
    owners, units = np.arange(len(ages.sizes)).repeat(ages.sizes), ages.frequencies()
    running, (at, chances) = Kind("running", ages.values, units, owners), scores.finer(1)
    found = []
    for population in pool.populations.values():
        if (share := np.exp(pool.best.length - population.length)) < _SLIGHT:
            continue
        weights, given = population.draws
        levels = population.levels.take(owners[running.firsts])
        places = np.repeat(
            np.arange(len(running.firsts)), np.diff(running.firsts, append=len(owners))
        )
        for draw, weight in enumerate(weights.tolist()):
            one = given.take(slice(draw, draw + 1))
            rule = levels.rule(one)
            law = population.model.law(rule.nodes[..., places], one.log_spread)
            failing = -np.expm1(-_hazard_ahead(law, ages.values, horizon))
            means, variances = np.add.reduceat(
                [failing * units, failing * (1 - failing) * units], running.firsts, -1
            )
            each = (rule.weights * means).sum(0)
            mean, doubt = max(each.sum(), 1e-300), (rule.weights * (means - each) ** 2).sum()
            sd = np.sqrt(np.log1p(doubt / mean / mean))
            totals = np.minimum(mean * np.exp(sd * at - sd * sd / 2), units.sum())
            found.append(
                [
                    share * weight * chances,
                    totals,
                    totals * ((rule.weights * variances).sum() / mean),
                ]
            )
    return Scenarios(*np.concatenate(found, 1)).binned(units.sum())
