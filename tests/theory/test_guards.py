import pytest

import codelength as cl
from codelength.families import Exponential, Gamma, Normal


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Normal().fisher([1, -1, 3]), "last axis of length 2"),
        (lambda: Exponential().to_mean(1.0), "outside the domain"),
        (lambda: Normal().to_natural(mean=0, sd=-1), "No member"),
        (lambda: Gamma().to_natural(shape=-2, rate=2), "No member"),
        (lambda: Gamma().to_natural(shape=2, scale=2), "are shape, rate"),
        (lambda: Normal().from_mean([2, 1]), "No member"),
        (lambda: cl.parametric_complexity("poisson", 1, mean=(0.2, 0.3)), "Widen"),
    ],
)
def test_arguments_outside_the_family_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
