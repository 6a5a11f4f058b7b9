"""A continuous distribution as its values would be recorded."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import Support
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats
from codelength.numerics.interpolation import rows_at, segments


@dataclass
class AsRecorded(Law):
    """A value in the cell of one that was `seen` is that value, and any other is rounded to `step`.

    A group with no step and no cells is left as it is. The density is that of `law`.
    """

    law: Law
    seen: Floats
    step: Floats
    width: Floats

    @property
    def support(self) -> Support:
        return self.law.support._replace(has_spike=True)

    def _recorded(self, x: Floats) -> tuple[Floats, Floats]:
        """With the width of its cell."""
        at = segments(self.seen, x)
        left, right = (
            rows_at(self.seen, at),
            rows_at(self.seen, np.minimum(at + 1, len(self.seen) - 1)),
        )
        nearest = np.where(x - left < right - x, left, right)
        rounded = nearest + self.step * np.rint((x - nearest) / self.step)
        # Rounding to seven digits of the step gives 0.3, and not 0.30000000000000004.
        digits = 10 ** np.maximum(7 - np.floor(np.log10(self.step)), 0)
        rounded = np.where(
            np.abs(rounded) * digits < 1e15, np.rint(rounded * digits) / digits, rounded
        )
        rounded = np.where(rounded < self.support.low, rounded + self.step, rounded)
        seen, on_step = np.abs(x - nearest) <= 0.5001 * self.width, np.isfinite(rounded)
        return np.where(seen, nearest, np.where(on_step, rounded, x)), self.width * (seen | on_step)

    def log_density(self, x: Floats) -> Floats:
        return self.law.logpdf(np.where(x == self.support.low, x + self.width / 4, x))

    def tail(self, x: Floats, upper: bool) -> Floats:
        value, width = self._recorded(x)
        return self.law.beyond(
            value + np.where(x >= value - 1e-4 * width, width, -width) / 2, upper
        )

    def quantile(self, p: Floats, upper: bool) -> Floats:
        return self._recorded(self.law.quantile(p, upper))[0]

    def mean(self) -> Floats:
        return self.law.mean()

    def bulk(self) -> tuple[Floats, Floats]:
        return self.law.bulk()

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return self._recorded(self.law.sample(rng, shape))[0]
