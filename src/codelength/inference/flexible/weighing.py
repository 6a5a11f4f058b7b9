"""How much the flexible code's prediction counts, against the families'."""

import numpy as np

from codelength.data.distinct import Distinct
from codelength.inference.flexible.constants import Constants
from codelength.inference.flexible.evidence import Saving
from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.deferred import special
from codelength.numerics.special import softplus

# Under 30 values, hard ends are mostly chance, so their odds fall by this power of n.
_EVEN_GROWTH = 4.0
# Where nothing was learned, the flexible code must earn its place.
_OTHER_ODDS = 0.05


def evenness(data: Distinct, length: Floats, constants: Constants) -> Floats:
    """The log-odds that the values are spread evenly between two hard ends.

    That is against the best family, of this `length`, by the uniform family's own `bayes` length.
    """
    n, span = data.n, data.values[-1] - data.values[0] + data.step
    saved = length - n * np.log(span) - np.log((n + 2) * (n + 3) / 6)
    log_odds: Floats = (
        saved + np.log(constants.even_odds) + _EVEN_GROWTH * np.log(np.minimum(n / 30, 1.0))
    )
    return log_odds


def weight(
    saving: Saving, even: Floats, n: Floats, recorded: Bools, constants: Constants
) -> Floats:
    """The flexible code's probability against the families'.

    The constants were learned on values that are predicted as `recorded`, and serve only for those.
    """
    ties = softplus(saving.ties + np.log(constants.tie_odds))
    learned = np.log(constants.odds * np.sqrt(n / 30)) + np.logaddexp(saving.shape + ties, even)
    share: Floats = special.expit(
        np.where(recorded, learned, np.log(_OTHER_ODDS) + np.maximum(*saving))
    )
    return share
