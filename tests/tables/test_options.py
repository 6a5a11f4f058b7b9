import pytest

from codelength.cli.data_options import families_named


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (["gev(location=0, scale=1),weibull"], ["gev(location=0, scale=1)", "weibull"]),
        (["mixture(normal, gamma(shape=2), 2)"], "mixture(normal, gamma(shape=2), 2)"),
        (["normal,gamma,", "weibull"], ["normal", "gamma", "weibull"]),
        (["gamma(shape=2,weibull"], "gamma(shape=2,weibull"),
        (None, None),
    ],
)
def test_families_are_split_at_commas_outside_parentheses(given, names):
    assert families_named(given) == names
