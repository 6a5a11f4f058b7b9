"""The outcome of a contest, in sentences."""

from collections.abc import Mapping

from codelength.formatting import listing
from codelength.selection.eligibility import ROUTINE
from codelength.selection.lengths import by_reason, close_to_best
from codelength.selection.unexplained import DOUBTFUL


def verdict(probabilities: Mapping[str, float]) -> str:
    """One sentence on families in order of probability."""
    close = close_to_best(probabilities)
    if len(probabilities) == 1:
        return f"Only {close[0]} could be fitted, so it is assumed and not chosen."
    if len(close) == 1:
        return f"Of these, {close[0]} fits best."
    return f"The data cannot tell {listing(close)} apart."


def skipped_sentences(skipped: Mapping[str, str], everything: bool) -> list[str]:
    """Unless `everything` is wanted, a count family's absence from other data goes unsaid."""
    shown = {
        name: reason
        for name, reason in skipped.items()
        if everything or not (reason in ROUTINE or name == "bernoulli")
    }
    return [f"Skipped {listing(names)}: {reason}." for reason, names in by_reason(shown).items()]


def unexplained_sentences(name: str, nats: float | None) -> list[str]:
    if nats is None or nats <= DOUBTFUL:
        return []
    return [
        f"The data has a shape that {name} misses: with no family, its length is {nats:,.1f} less."
    ]
