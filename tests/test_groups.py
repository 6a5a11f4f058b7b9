import numpy as np
import pandas as pd
import pytest

import codelength as cl


@pytest.fixture(scope="module", params=["plain", "censored and weighted"])
def fleet(request):
    """Groups of many sizes and kinds, in shuffled rows."""
    rng = np.random.default_rng(4)
    parts = [rng.gamma(2, 5, n) for n in (2, 3, 9, 10, 11, 30, 33, 2500)]
    parts += [rng.poisson(2, 10), rng.integers(0, 2, 10), rng.normal(0, 1, 11), [4.5] * 9]
    parts += [np.round(rng.exponential(1, 31), 1), rng.negative_binomial(2, 0.1, 30)]
    by = np.repeat([f"g{at:02}" for at in range(len(parts))], [len(part) for part in parts])
    columns = {"x": np.concatenate(parts), "by": by}
    if request.param != "plain":
        columns["censored"] = (rng.random(len(by)) < 0.2) & (by > "g02")
        columns["weights"] = rng.integers(1, 3, len(by))
    order = rng.permutation(len(by))
    return {name: column[order] for name, column in columns.items()}


def alone(fleet, label):
    return {name: column[fleet["by"] == label] for name, column in fleet.items() if name != "by"}


def test_each_group_is_ranked_as_it_would_be_alone(fleet):
    rankings = cl.rank(**fleet)
    table = pd.DataFrame(rankings.to_dict()).set_index("group")
    assert list(rankings) == sorted(set(fleet["by"]))
    for label, ranking in rankings.items():
        single = cl.rank(**alone(fleet, label))
        assert ranking.probabilities == pytest.approx(single.probabilities, abs=1e-4)
        assert ranking.skipped == single.skipped
        expected = {"n": single.n, "length": single[0].length(), **single[0].params}
        assert dict(table.loc[label, list(expected)]) == pytest.approx(expected, rel=1e-5)
        assert table.family[label] == single[0].family.name


def test_each_group_is_predicted_as_it_would_be_alone(fleet):
    predictives = cl.predict(**fleet)
    limits = predictives.ppf([[0.1], [0.9]])
    for at, label in enumerate(predictives):
        expected = cl.predict(**alone(fleet, label)).ppf([0.1, 0.9])
        assert limits[:, at] == pytest.approx(expected, rel=1e-3)
    assert predictives["g05"].ppf(0.9) == pytest.approx(limits[1, 5], rel=1e-4)
    below = predictives.rvs(600, random_state=0) <= limits[1]
    assert below.mean(0) == pytest.approx(predictives.cdf(limits[1]), abs=0.05)


def test_a_group_that_cannot_be_fitted_carries_its_reason():
    x, by = [1.5, 2.5, 4.0, 3.0, 3.0, 9.0], [1, 1, 1, 2, 2, 3]
    options = {"by": by, "censored": [0, 0, 0, 0, 0, 1]}
    fits, predictives = cl.fit(x, "gamma", **options), cl.predict(x, "gamma", **options)
    assert fits[1].params == pytest.approx(cl.fit(x[:3], "gamma").params)
    assert "two distinct" in fits[2].reason
    assert "no unit has failed" in predictives.reasons[3]
    assert np.isnan(predictives.ppf(0.9)).tolist() == [False, True, True]
    assert fits.to_dict()["shape"][1:] == [None, None]
    assert "two distinct" in str(fits)
    with pytest.raises(cl.DataError, match="two distinct"):
        predictives[2].ppf(0.9)


@pytest.mark.parametrize(
    "labels",
    [[7, -3], [2**40, 5], [1.5, 0.5], [True, False], [("a", 2), ("a", 1)], ["b", 1]],
)
def test_labels_keep_their_type(labels):
    fits = cl.fit([1, 4, 3, 4], "exponential", by=labels * 2)
    assert [1 / fits[label].params["rate"] for label in labels] == [2, 4]
    assert list(fits) == labels[::-1]


@pytest.mark.parametrize("question", [cl.rank, cl.predict, cl.summarize])
def test_labels_stay_text(question):
    labels = ["=1+1", "<b>x</b>", "[red]", "\x1b[2J"]
    result = question(np.arange(1.5, 13), by=labels * 3)
    assert all(label in str(result) for label in labels[:3])
    assert "\x1b" not in str(result)
    assert "&lt;b&gt;x&lt;/b&gt;" in result._repr_html_()


def test_checks_of_many_groups_agree_with_each_alone():
    rng, by = np.random.default_rng(0), np.repeat(np.arange(60), [20, 22] * 30)
    x = np.where(by % 5, rng.gamma(1 + by % 7), rng.pareto(1, len(by)))
    fits = cl.fit(x, "gamma", by=by)
    assert fits.checks() == [each.check().verdict for each in fits.values()]
    assert 3 < fits.checks().count("fails") < 20
