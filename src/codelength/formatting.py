"""Numbers and users' text, as a person should read them."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

# The limits that every prediction shows.
LEVELS = (0.01, 0.05, 0.5, 0.95, 0.99)


def number(value: float, digits: int = 4) -> str:
    """Round for reading, without an exponent at everyday sizes."""
    if math.isfinite(value) and 10**digits <= float(f"{abs(value):.{digits}g}") < 1e7:
        return f"{value:.0f}"
    return f"{value:.{digits}g}"


def distinct_numbers(values: Sequence[float], digits: int = 4) -> list[str]:
    """Round with enough digits that different values still read differently."""
    while digits < 17 and len({number(v, digits) for v in values}) < len(set(values)):
        digits += 1
    return [number(value, digits) for value in values]


def fine_percents(shares: Sequence[float]) -> list[str]:
    """With three digits of each share or, near 1, two of what it leaves."""
    digits = (1 - math.floor(math.log10(1 - each)) if 0.9 < each < 1 else 3 for each in shares)
    return [
        f"{number(100 * each, min(size, 9))}%" for each, size in zip(shares, digits, strict=True)
    ]


def percent(share: float) -> str:
    """A stated level, such as 99% or 99.9%."""
    return f"{100 * share:.12g}%"


def chance(share: float) -> str:
    if share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def rough_percent(share: float) -> str:
    """Two digits of the share or, near 1, of what it leaves."""
    left = float(f"{100 * (1 - share):.2g}")
    return f"{100 - left:.10g}%" if share > 0.9 else f"{100 * share:.2g}%"


def listing(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def omission(omitted: int) -> list[str]:
    return [f"Skipped {counted(omitted, 'row')} with a missing value."] if omitted else []


def parameters(params: Mapping[str, Any]) -> str:
    """Parameters on one line, such as `shape 2.102, scale 81.87`."""
    return ", ".join(f"{name} {_nested(value)}" for name, value in params.items())


def _nested(value: Any) -> str:
    if getattr(value, "ndim", 0) or isinstance(value, list):
        shown = [_nested(item) for item in value[:8]]
        return "[" + ", ".join(shown + ["..."] * (len(value) > 8)) + "]"
    return number(value)


def printable(text: str) -> str:
    """Spell out control characters, so that users' text cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs") else char for char in text
    )
