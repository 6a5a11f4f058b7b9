"""Pick a family to monitor from past values."""

import numpy as np

from codelength.errors import DataError
from codelength.families import Family, resolve
from codelength.monitor.settings import KNOWN_RANGES, needs_known
from codelength.numerics.arrays import Floats
from codelength.ranking import rank


def choose_family(
    past: Floats, *, durations: bool = False, to_come: Floats | None = None
) -> Family:
    """The shortest-coding family that a monitor takes, with any shape or size fixed at its fit.

    It must also be able to hold the values `to_come`.
    """
    if len(past) < 2 or np.ptp(past) == 0:
        raise DataError("It takes two different values to pick a family. Name one with --family.")
    later = past if to_come is None else to_come
    for families in ("continuous",) if durations else (None, "counts", "continuous"):
        if families == "counts" and not resolve("poisson").support.holds(later).all():
            continue
        ranking = rank(past, families)
        for fit in (ranking[place] for place in range(len(ranking))):
            names = needs_known(fit.family.title)
            if names is not None and fit.family.support._replace(open=False).holds(later).all():
                # Three digits, so that the name that is printed gives the same monitor.
                known = (f"{n}={np.clip(fit.params[n], *KNOWN_RANGES[n]):.3g}" for n in names)
                return resolve(f"{fit.family.title}({','.join(known)})")
    raise DataError("No family that a monitor takes fits these values. Name one with --family.")
