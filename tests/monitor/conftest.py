import numpy as np
import pytest

DRAWS = {
    "exponential": lambda rng, n, k: rng.exponential(3 * k, n),
    "gamma(shape=2)": lambda rng, n, k: rng.gamma(2, 5 * k, n),
    "normal": lambda rng, n, k: rng.normal(4 * k, 2, n),
    "normal(sd=2)": lambda rng, n, k: rng.normal(4 * k, 2, n),
    "lognormal": lambda rng, n, k: k * rng.lognormal(1, 0.5, n),
    "poisson": lambda rng, n, k: rng.poisson(4 * k, n),
    "geometric": lambda rng, n, k: rng.geometric(1 / (1 + 4 * k), n) - 1,
    "negative_binomial(size=3)": lambda rng, n, k: rng.negative_binomial(3, 3 / (3 + 7 * k), n),
    "bernoulli": lambda rng, n, k: rng.random(n) < 0.2 * k,
}


@pytest.fixture(params=DRAWS)
def family(request):
    return request.param


@pytest.fixture
def draw(family):
    """Seeded values of the family, with the mean multiplied by `times`."""
    rng = np.random.default_rng(0)
    return lambda n, times=1: DRAWS[family](rng, n, times).astype(float)
