"""Pictures: what they draw, and that users' text stays text."""

import io
import xml.etree.ElementTree as ET

import matplotlib
import numpy as np
import pytest
from fixtures import kinds_of_row
from matplotlib import pyplot
from scipy import stats

import codelength as cl

matplotlib.use("agg")
RNG = np.random.default_rng(0)
X = RNG.gamma(3, 10, 60)
RUNNING = np.arange(60) % 3 == 0
LABELS = ["=1+1", "<b>x</b>", "[red]", "$x$", "_a", r"$\nothing$"]
KINDS = {
    "counts": {"x": [0, 1, 2, 3], "weights": [109, 65, 22, 4]},
    "zero or one": {"x": [0, 1, 1]},
    "one value": {"x": [2.5]},
    "zeros": {"x": np.floor(RNG.lognormal(1, 2, 300)) / 10},
    "signed heavy tails": {"x": RNG.standard_cauchy(500)},
    "narrow": {"x": 1e7 + X / 100},
    "few failures": {"x": [1, 2, 3, 6], "censored": [0, 0, 0, 1], "weights": [1, 1, 1, 100]},
    "statistics only": {"x": cl.summarize(X, "gamma")},
}


def line(ax, start):
    return next(each for each in ax.lines if each.get_label().startswith(start)).get_data()


def texts(axes):
    picture = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        np.ravel(axes)[0].figure.savefig(picture, format="svg")
    return {node.text for node in ET.fromstring(picture.getvalue()).findall(".//{*}text")}


def test_a_fit_is_drawn_over_a_histogram_of_area_one():
    fit = cl.fit(X, "gamma")
    density, paper = fit.plot()
    x, y = line(density, "gamma")
    assert y[1:] == pytest.approx(fit.to_scipy().pdf(x[1:]))
    heights, edges, _ = density.patches[0].get_data()
    assert heights == pytest.approx(np.histogram(X, edges, density=True)[0])
    x, y = line(paper, "data")
    assert x == pytest.approx(np.sort(X))
    assert 10**y == pytest.approx(fit.to_scipy().ppf((np.arange(60) + 0.5) / 60))


def test_censored_data_is_drawn_as_kaplan_meier():
    ranking, (_, ax) = cl.rank(X, censored=RUNNING), pyplot.subplots()
    assert ranking.plot(ax) is ax
    x, y = line(ax, "Kaplan-Meier")
    assert y == pytest.approx(
        stats.ecdf(stats.CensoredData.right_censored(X, RUNNING)).sf.evaluate(x)
    )
    x, y = line(ax, ranking[0].family.name)
    assert y == pytest.approx(ranking[0].to_scipy().sf(x))


def test_inspections_are_drawn_falling_across_each_interval():
    fit = cl.fit([0, 10, 30, 40], "weibull", upper=[10, 20, 40, np.inf], weights=[1, 3, 4, 2])
    x, y = line(fit.plot(pyplot.subplots()[1]), "Turnbull")
    assert np.interp([5, 10, 20, 30, 35, 40], x, y) == pytest.approx(
        [0.95, 0.9, 0.6, 0.6, 0.4, 0.2]
    )


def test_the_failure_of_a_lone_early_entrant_does_not_sink_the_estimate():
    rows = kinds_of_row.rows_of("entry", 600)
    rows = kinds_of_row.some_of(rows, rows["entry"] > 20)
    early = {"x": 12, "entry": 10, "censored": False}
    fit = cl.fit(family="weibull", **{name: np.append(rows[name], early[name]) for name in rows})
    x, y = line(fit.plot(pyplot.subplots()[1]), "Kaplan-Meier from 2")
    assert y == pytest.approx(fit.to_scipy().sf(x), abs=0.08)


@pytest.mark.parametrize("kind", kinds_of_row.KINDS)
def test_every_kind_of_row_is_checked_and_drawn_near_its_true_family(kind):
    rows = kinds_of_row.rows_of(kind, 300)
    fit = cl.fit(family="weibull", **rows)
    assert fit.check().verdict == "fits"
    assert cl.fit(family="exponential", **rows).check().verdict == "fails"
    for ax in fit.plot()[0], cl.predict(families="weibull", **rows).plot(pyplot.subplots()[1]):
        x, y = line(ax, "Kaplan-Meier" if kind == "entry" else "Turnbull")
        assert y == pytest.approx(fit.to_scipy().sf(x), abs=0.12)


@pytest.mark.parametrize("age", [None, 20])
def test_a_prediction_is_drawn_with_its_limits(age):
    predictive = cl.predict(X, "weibull")
    predictive = predictive if age is None else predictive.after(age)
    ax = predictive.plot()
    assert line(ax, "99%")[0][0] == pytest.approx(predictive.ppf(0.99))
    assert ax.get_xlim()[1] > predictive.ppf(0.99)
    x, y = line(ax, "prediction")
    assert y[1:] == pytest.approx((predictive.pdf if age is None else predictive.sf)(x[1:]))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("question", [cl.rank, cl.predict])
def test_every_kind_of_data_has_a_curve_in_view(kind, question):
    for ax in np.ravel(question(**KINDS[kind]).plot()):
        assert np.isfinite([*ax.get_xlim(), *ax.get_ylim()]).all()
        assert any(np.isfinite(each.get_ydata()).any() for each in ax.lines)


def test_long_data_is_drawn_with_few_points():
    axes = cl.fit(RNG.lognormal(0, 2, 400_000), "lognormal").plot()
    assert axes[0].get_xscale() == "log"
    assert max(len(each.get_xdata()) for ax in axes for each in ax.lines) < 500


def test_labels_show_as_typed():
    fits = cl.fit(X, "gamma", by=np.repeat(LABELS, 10))
    assert {*LABELS, "$ per $"} <= texts(fits.plot(pyplot.subplots()[1], label="$ per $"))
    assert {"$x$", "_a"} <= texts(fits.plot(groups=["$x$", "_a"]))


def test_an_unfitted_group_shows_its_reason():
    rankings = cl.rank(np.append(X, 0), censored=[0] * 60 + [1], by=[0] * 60 + [1])
    assert "every unit" in rankings.plot()[1].texts[0].get_text()
    with pytest.raises(ValueError, match="no group 7"):
        rankings.plot(groups=[7])


def test_hundreds_of_groups_share_one_chart():
    predictives = cl.predict(RNG.exponential(size=3000), "exponential", by=np.arange(3000) % 300)
    assert line(predictives.plot(), "median")[0] == pytest.approx(np.sort(predictives.median()))
