"""Student's t family."""

from collections.abc import Mapping

import numpy as np

from codelength.data.points import Points
from codelength.distributions.normal import StudentLaw
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.location_scale import LocationScale
from codelength.families.base.parameters import Positive, Real
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special


class StudentT(LocationScale):
    """(x − location)/scale is Student's t on `df` degrees of freedom.

    The prior on log(df) is normal, about log 6 with sd 1.2. For tails that are no heavier than a
    normal's, the fitted `df` is merely very large.
    """

    title = "student_t"
    location, scale, df = Real(), Positive(), Positive()
    not_jeffreys = "its prior on the degrees of freedom is not Jeffreys'"
    fits_at_edge = True

    def logpdf(self, x: Floats, location: Floats, scale: Floats, df: Floats) -> Floats:
        return StudentLaw(df, location, scale).log_density(x)

    def logcdf(self, x: Floats, location: Floats, scale: Floats, df: Floats) -> Floats:
        log_cdf: Floats = np.log(special.stdtr(df, (x - location) / scale))
        return log_cdf

    def logsf(self, x: Floats, location: Floats, scale: Floats, df: Floats) -> Floats:
        return self.logcdf(x, location, -scale, df)

    def ppf(self, p: Floats, location: Floats, scale: Floats, df: Floats) -> Floats:
        return location + scale * special.stdtrit(df, p)

    def expectation(self, location: Floats, scale: Floats, df: Floats) -> Floats:
        return np.where(df > 1, location + 0 * scale, np.nan)

    def start(self, data: Points) -> Mapping[str, Floats | float]:
        location, spread = data.centre_and_spread()
        return {"location": location, "scale": 1.35 * spread, "df": 4.0}

    def log_prior(self, location: Floats, scale: Floats, df: Floats, *, predictive: bool) -> Floats:
        over_df = -((np.log(df / 6) / 1.2) ** 2) / 2 - np.log(df)
        if not predictive:
            # Below ½, a code's few artificial values would not stop the scale from falling to 0.
            over_df = over_df + 2 * np.log(np.maximum(1 - 0.5 / df, 0.0))
        return super().log_prior(scale=scale, predictive=predictive) + over_df

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().t(params["df"], params["location"], params["scale"])
