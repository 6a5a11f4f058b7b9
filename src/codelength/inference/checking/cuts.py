"""Where to cut the axis into cells, so that rounding moves no value across a cut."""

from typing import NamedTuple

import numpy as np

from codelength.data.empirical import Empirical, Frequencies
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special

CUTS = 25
# A record may be rounded to the nearest step, down (whole days) or up (found at inspection).
ROUNDINGS = np.array([0.0, 0.5, -0.5])


class Cuts(NamedTuple):
    """Each cell ends at a cut, and the last cell has no end."""

    recorded: Floats
    true: Floats
    """Of shape (cuts, roundings): where each cut lay before the values were rounded."""
    heaped: bool


def cut_shares(failures: float) -> Floats:
    reach = -special.ndtri(0.1 / max(failures, 10))
    shares: Floats = special.ndtr(np.sinh(np.linspace(-1, 1, CUTS) * np.arcsinh(reach)))
    return shares


def cuts_for(law: Law, data: Empirical) -> Cuts:
    """Quantiles of the fit, moved to where they fall between recorded values."""
    events, running, spans = data.events, data.running, data.spans
    shares = cut_shares(data.failures)
    last = max(events.values.max(initial=-np.inf), spans.upper.max(initial=-np.inf))
    cut_short = len(running.values) and running.values[-1] >= last
    ends = np.array([[data.first_entry], [running.values[-1] if cut_short else np.inf]])
    first, top = law.beyond(ends, False)[:, 0]
    cuts = law.inverse((first + shares * (top - first))[:, None], False)[:, 0]
    cuts = np.append(cuts[:-1], running.values[-1]) if cut_short else cuts
    if spans.total > events.total:
        # The data says most about where its own intervals end.
        seen = np.union1d(spans.upper, np.append(spans.lower, running.values))
        seen = seen[np.isfinite(seen)]
        cuts = seen[np.searchsorted((seen[1:] + seen[:-1]) / 2, cuts[np.isfinite(cuts)])]
    cuts, shifts, heaps = cuts[np.isfinite(cuts)], ROUNDINGS[:1], None
    if law.support.discrete:
        cuts = np.append(cuts.min(initial=np.inf) - 1, cuts)
    elif events.total >= spans.total:
        step = data.step()
        if (heaps := _heaps(events, step)) is not None:
            cuts = _between_heaps(cuts, law, heaps, events.total)
        if step:
            origin = events.values[0]
            cuts = origin + step * (np.floor((cuts - origin) / step + 1e-6) + 0.5)
            shifts = ROUNDINGS * step
    cuts = np.append(data.first_entry, cuts[cuts > data.first_entry])
    cuts = np.unique(
        cuts[np.isfinite(cuts) & (cuts >= law.support.low) & (cuts < law.support.high)]
    )
    return Cuts(cuts, cuts[:, None] + shifts, heaps is not None)


def _heaps(events: Frequencies, step: float) -> Frequencies | None:
    """The favourite values, if most of the data was rounded to such, more coarsely than `step`.

    One or two spikes, such as zeros or a timeout, are a misfit and not a habit of rounding.
    """
    values, counts = events
    near = events.up_to(values + 1.5 * step) - events.up_to(values - 1.5 * step, inclusive=False)
    heaped = counts >= 2 + 1.5 * (near - counts)
    if np.count_nonzero(heaped) < 3 or counts[heaped].sum() < events.total / 2:
        return None
    return Frequencies(values[heaped], counts[heaped])


def _between_heaps(cuts: Floats, law: Law, heaps: Frequencies, total: float) -> Floats:
    """A heap draws values from as far, in the fit's shares, as its own share of the data."""
    places, reach = law.beyond(heaps.values[:, None], False)[:, 0], heaps.counts / total
    major = np.ones(len(places), dtype=bool)
    for at in np.argsort(-reach)[:CUTS]:
        major &= (np.abs(places - places[at]) > reach[at]) | (2 * reach > reach[at])
    values, places, reach = heaps.values[major], places[major], reach[major]
    if len(values) < 2:
        return cuts
    shares = law.beyond(cuts[:, None], False)[:, 0]
    above = np.clip(values.searchsorted(cuts), 1, len(values) - 1)
    below = above - 1
    drawn = (np.abs(shares - places[below]) < reach[below]) | (
        np.abs(shares - places[above]) < reach[above]
    )
    return np.where(drawn, (values[below] + values[above]) / 2, cuts)
