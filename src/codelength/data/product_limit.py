"""The share that survives, estimated with no family, after Kaplan and Meier or Turnbull."""

import numpy as np

from codelength.data.empirical import Empirical
from codelength.numerics.arrays import Floats, totals_at

_MOST_ROWS_VISITED = 2e7


def product_limit(data: Empirical) -> tuple[Floats, Floats]:
    """The ages at which the estimate falls, and the share that outlasts each.

    Each interval is shared among those ages in proportion to the last estimate, until that settles.
    With late entry, the shares are of the units that reach the first entry age.
    """
    times, (lower, upper, counts) = _innermost_ends(data), data.spans
    exact = totals_at(times.searchsorted(data.events.values), data.events.counts, len(times))
    # A unit that lasted at least 6 is held as above the float before, and was still there at 6.
    absent = data.running.up_to(np.nextafter(times, -np.inf), inclusive=False)
    absent = absent + data.entries.total - data.entries.up_to(times, inclusive=False)

    def survival_after(failed: Floats) -> Floats:
        at_risk = data.n - absent - (np.cumsum(failed) - failed)
        return np.cumprod(1 - failed / np.maximum(at_risk, failed + 1e-300), dtype=np.float64)

    if not data.spans.total:
        return times, survival_after(exact)
    first, stop = times.searchsorted(lower, "right"), times.searchsorted(upper, "right")
    masses = np.full(len(times), 1 / len(times))
    for _ in range(int(min(5000, 50 + _MOST_ROWS_VISITED / (len(counts) + len(times))))):
        below = np.append(0.0, np.cumsum(masses))
        shares = counts / np.maximum(below[stop] - below[first], 1e-15)
        edges = totals_at(first, shares, len(below)) - totals_at(stop, shares, len(below))
        survival = survival_after(exact + masses * np.maximum(np.cumsum(edges)[:-1], 0.0))
        previous, masses = masses, -np.diff(survival, prepend=1.0) + 1e-15
        if np.abs(masses - previous).max() < 1e-8:
            break
    return times, survival


def _innermost_ends(data: Empirical) -> Floats:
    """Every exact value, and each upper end that comes straight after a lower end."""
    if not data.spans.total:
        return data.events.values
    uppers = np.union1d(data.spans.upper, data.events.values)
    lowers = np.sort(np.append(data.spans.lower, data.running.values))
    follows_a_lower = np.diff(lowers.searchsorted(uppers), prepend=0) > 0
    return np.union1d(uppers[follows_a_lower], data.events.values)
