"""What a regression's picture shows. Importing this imports Matplotlib."""

import numpy as np

from codelength.data.groups import Groups
from codelength.distributions.normal import NormalLaw
from codelength.inference.checking.residuals import as_sample
from codelength.numerics.parallel import quiet
from codelength.plots import Panels, canvas
from codelength.plots.charts import Curve
from codelength.plots.effect import Effect, plot_effect
from codelength.plots.single import Subject, axis_label, probability_panel
from codelength.regression import residuals
from codelength.regression.coefficients import estimated
from codelength.regression.covariates import Covariate
from codelength.regression.fits import Fitted
from codelength.regression.study import Study
from codelength.results.check import Check


def _strongest_effect(study: Study, fit: Fitted, label: str) -> Effect:
    """With the other covariates at their means, and the rows moved there too."""
    design, block, at = study.fitter.design, study.fitter.some, fit.best.point
    matrix, model, coefficients = block.design[at.columns], fit.model, estimated(fit)
    names = np.array(
        ["", *(design.terms[owner].covariate for owner in design.owners[at.columns[1:]])]
    )
    name = max(
        dict.fromkeys(names[1:]),
        key=lambda n: (coefficients[names == n] @ matrix[names == n]).std(),
    )
    own, (least, greatest, levels) = names == name, study.outline.ranges[name]
    rest = coefficients[~own] @ matrix[~own]
    along: Covariate
    if levels is None:
        along = x = np.linspace(least, greatest, 60)
        places = np.asarray(study.some.covariates[name])
    else:
        along, x = Groups(list(levels), np.arange(len(levels))), np.arange(len(levels), dtype=float)
        places = x[1:] @ matrix[own] + np.random.default_rng(0).uniform(-0.15, 0.15, len(rest))
    level = coefficients[own] @ design.matrix({name: along}, len(x))[at.columns[own]] + rest.mean()
    law = model.law(level, at.log_spread[0] + 0 * level)
    marks = []
    for kind in block.rows.kinds:
        values = kind.values
        if values.ndim > 1:
            values = np.divide(*values) if kind.name == "out_of" else values.mean(0)
        if not model.of_counts or model.link.scale == "log":
            values = residuals.moved(values, (rest.mean() - rest)[kind.owners], model.link)
        if kind.name != "entries":
            marks.append(Curve(kind.name, places[kind.owners], values))
    middle = model.centre(level, at.log_spread[0])
    limits = None if model.of_counts else law.inverse(np.array([[0.05], [0.95]]), False)
    line = Curve("mean" if model.of_counts else "median", x, middle)
    label += f" per {study.some.sample.out_of}".removesuffix("s") * bool(study.some.sample.out_of)
    logarithmic = not model.of_counts and model.link.scale == "log"
    return Effect(str(name), levels, label, line, limits, marks, logarithmic, len(set(names)) > 2)


def plot_regression(
    study: Study, fit: Fitted, check: Check, ax: "Panels | None", label: str | None
) -> Panels:
    data, count = study.some.sample, 1 + bool(fit.chosen)
    label = axis_label(label or data.column, data.unit)
    name = fit.model.family.name + " (does not fit)" * (check.verdict == "fails")
    ax = canvas.new_figure(1 + 4.6 * count, 4).subplots(1, count) if ax is None else ax
    panels = canvas.each_panel(ax)
    with quiet():
        if fit.chosen:
            plot_effect(panels.pop(0), _strongest_effect(study, fit, label))
        if not panels or (fit.model.of_counts and data.lifetimes):
            return ax
        if fit.model.of_counts:
            rows, law = (
                as_sample(residuals.count_scores(study, fit)),
                NormalLaw(np.zeros(1), np.ones(1)),
            )
            subject = Subject({name: law}, rows, 0.0, rows.n, 0.0, "normal score of each count")
        else:
            rows, params = residuals.at_the_middle(study, fit)
            laws = {name: fit.model.family.law(**params)}
            subject = Subject(laws, rows, 0.0, rows.n, 0.0, f"{label}, at the mean level")
        probability_panel(panels[0], subject)
    canvas.legend(panels[0])
    return ax
