"""The rows with the effect of their covariates taken out, to check and to draw."""

import numpy as np

from codelength.data.empirical import Empirical
from codelength.data.long_batch import batch_of
from codelength.data.ragged import Ragged, RowsByKind, no_rows
from codelength.families.base.link import Link
from codelength.families.base.parametrisation import Params
from codelength.inference.checking import residuals
from codelength.numerics.arrays import Floats
from codelength.regression.coefficients import estimated
from codelength.regression.fits import Fitted
from codelength.regression.study import Study


def moved(values: Floats, shifts: Floats, link: Link) -> Floats:
    return values + shifts if link.scale == "identity" else values * np.exp(shifts)


def levels_of(study: Study, fit: Fitted) -> Floats:
    return estimated(fit) @ study.fitter.some.design[fit.best.point.columns]


def at_the_middle(study: Study, fit: Fitted) -> tuple[Empirical, Params]:
    """For a continuous family: every row moved to the mean level, and the parameters there."""
    levels, parts = levels_of(study, fit), dict[str, list[tuple[Floats, Floats]]]()
    for kind in study.fitter.some.cells.kinds:
        values, shifts = kind.values, levels.mean() - levels[kind.owners]
        values = np.maximum(values, fit.model.family.support.low)
        parts.setdefault(kind.name, []).append(
            (moved(values, shifts, fit.model.link), kind.frequencies())
        )
    kinds = {}
    for name, both in parts.items():
        values, weights = (np.concatenate(each, -1) for each in zip(*both, strict=True))
        kinds[name] = Ragged.of(values, weights, None)
    rows = RowsByKind(**{"events": no_rows(1)} | kinds)
    data = Empirical.of(batch_of(rows, np.zeros(1, np.int64)), 0, None if not fit.chosen else 0.0)
    assert data is not None
    return data, fit.model.params(levels.mean(keepdims=True), fit.best.point.log_spread[0])


def count_scores(study: Study, fit: Fitted) -> Floats:
    """Normal scores of the counts that are exact."""
    levels, kind = levels_of(study, fit), study.some.rows.kinds[0]
    kind = kind.where(residuals.some_rows(kind.frequencies()))
    law, counts = fit.model.law(levels[kind.owners], fit.best.point.log_spread[0]), kind.values
    if kind.name == "out_of":
        law, counts = law.over(counts[1]), counts[0]
    return residuals.normal_scores(law, counts - 1, counts)
