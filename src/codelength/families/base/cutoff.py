"""What the prior must allow for when the watch ends before the units do.

The priors that predict give exact limits if a test stops at a failure. One that stops at a set age
has not yet seen that last failure. So part of one is added, at the age where the survivors stand.
"""

from typing import NamedTuple

import numpy as np

from codelength.data.batch import Batch
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats, anywhere


class Cutoff(NamedTuple):
    """The prior gains the factor (h/H)^share · H^added, with H the cumulative hazard at `age`.

    For a location and a scale, at a share of 1, that makes it flat in log H and in the log of the
    scale when nothing is added, and Jeffreys' for the count of failures when ½ is.
    """

    age: Floats
    share: Floats
    """The survivors' part of the hazard that all units have met: 0 for complete data."""
    most: Floats
    """The failures to add for the cautious end of an interval."""
    added: Floats

    @classmethod
    def of(cls, batch: Batch, fitted: Law) -> "Cutoff | None":
        """As for a prediction, midway between the two ends of an interval."""
        running, extent = batch.running, batch.extent
        if running is None:
            return None
        last_failure = np.where(extent.exact > 0, extent.greatest, -np.inf)
        hazards = -fitted.log_beyond(running.values, True) * (running.values != last_failure)
        hazards = np.nan_to_num(hazards, posinf=0.0)
        met = running.total(hazards)
        if not anywhere(some := met > 0):
            return None
        age = np.where(some, running.total(hazards * running.values) / met, running.values[0])
        share = np.minimum(met / batch.n, 1.0)
        outlasted = some & (running.values.max(0) > last_failure)
        return cls(age, share, np.where(outlasted, 1.0, share), share / 2)

    def ends(self) -> tuple["Cutoff", "Cutoff"]:
        """The next failure may have been far off, or just about to come."""
        return self._replace(added=0 * self.most), self._replace(added=self.most)

    def log_factor(self, law: Law) -> Floats:
        log_total = law.log_cumulative_hazard(self.age)
        slope = law.log_hazard(self.age) - log_total
        factor = np.where(self.share > 0, self.share * slope + self.added * log_total, 0.0)
        return np.where(factor < np.inf, factor, -np.inf)
