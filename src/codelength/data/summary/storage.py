"""A summary as versioned JSON. docs/scale.md describes the format."""

import base64
import datetime
import json
from typing import Any

import numpy as np

from codelength.data.batch import Statistics
from codelength.data.events import SECONDS
from codelength.data.groups import Groups
from codelength.data.ragged import Ragged
from codelength.data.sample import checked_step
from codelength.data.summary.contents import Contents, blank
from codelength.data.summary.tally import Tally
from codelength.errors import DataError
from codelength.families import catalogue
from codelength.numerics.arrays import Floats
from codelength.selection.candidates import Candidates

FORMAT = "codelength-summary"
VERSION = 1
MOST_BYTES = 1 << 29


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise DataError(
            f"The summary takes {size / 2**20:,.0f} MiB, past the limit of {MOST_BYTES >> 20} MiB. "
            "Use fewer groups, or name only families with fixed-size statistics."
        )


def encode(contents: Contents) -> dict[str, Any]:
    candidates = contents.candidates
    return {
        "format": FORMAT,
        "version": VERSION,
        "families": [family.name for family in candidates.families] if candidates.chosen else None,
        "listed": candidates.listed,
        "groups": None if contents.labels is None else [_label(each) for each in contents.labels],
        "unit": contents.unit,
        "step": contents.step,
        "omitted": contents.omitted,
        "tally": {name: _numbers(column) for name, column in contents.tally._asdict().items()},
        "statistics": {
            name: {"centre": _numbers(each.centre), "gaps": [_numbers(gap) for gap in each.gaps]}
            for name, each in contents.statistics.items()
        },
        "events": _sketch(contents.events),
        "running": _sketch(contents.running),
    }


def _numbers(column: Floats) -> Any:
    return np.where(np.isfinite(column), column, np.array(None)).tolist()


def _sketch(rows: Ragged | None) -> dict[str, Any] | None:
    if rows is None:
        return None
    values, weights = (
        base64.b64encode(column.astype("<f8").tobytes()).decode()
        for column in (rows.values, rows.frequencies())
    )
    return {"sizes": rows.sizes.tolist(), "values": values, "weights": weights}


def _label(label: Any) -> Any:
    label = label.item() if isinstance(label, np.generic) else label
    if isinstance(label, str | int | float):
        return label
    if isinstance(label, tuple):
        return [_label(part) for part in label]
    if isinstance(label, datetime.date):
        return {"datetime" if isinstance(label, datetime.datetime) else "date": label.isoformat()}
    raise DataError(f"The group label {label!r} cannot be saved. Use text, numbers or dates.")


def _read_label(label: Any) -> Any:
    if isinstance(label, list):
        return tuple(map(_read_label, label))
    if isinstance(label, dict):
        ((kind, text),) = label.items()
        return {"date": datetime.date, "datetime": datetime.datetime}[kind].fromisoformat(text)
    return label


def decode(text: str | bytes, own_families: catalogue.Families = None) -> Contents:
    check_size(len(text))
    if text[:100].lstrip()[:1] not in ("{", b"{"):
        raise DataError(
            "This is not a saved codelength summary. Give the JSON itself, not its path."
        )
    try:
        saved = json.loads(text)
        if not isinstance(saved, dict) or saved.get("format") != FORMAT:
            raise DataError("This is not a saved codelength summary.")
        if saved["version"] != VERSION:
            raise DataError(
                f"This summary has format version {saved['version']!r:.20}, and this release of "
                f"codelength reads version {VERSION}. Upgrade codelength."
            )
        return _contents(saved, own_families)
    except DataError:
        raise
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise DataError(f"The summary is damaged or cannot be read: {cause}") from None


def _require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"its {what} make no sense")


def _contents(saved: dict[str, Any], own_families: catalogue.Families) -> Contents:
    candidates = Candidates.of(None)
    if saved["families"] is not None:
        own = {f.name: f for f in catalogue.resolve_all(own_families)} if own_families else {}
        families = catalogue.resolve_all([own.get(name, name) for name in saved["families"]])
        candidates = Candidates(families, True, bool(saved["listed"]))
    labels = saved["groups"]
    if labels is not None:
        labels = [_read_label(label) for label in labels]
        _require(labels and len(Groups.of_labels(labels).labels) == len(labels), "group labels")
    omitted, unit = saved["omitted"], saved["unit"]
    _require(type(omitted) is int and 0 <= omitted < 2**63 and unit in (None, *SECONDS), "options")
    tally = _tally(saved["tally"], 1 if labels is None else len(labels))
    events, statistics = None, {}
    if candidates.needs_values:
        events = _ragged(saved["events"], tally.events)
        least, greatest = (np.repeat(end, events.sizes) for end in (tally.least, tally.greatest))
        _require(((least <= events.values) & (events.values <= greatest)).all(), "values")
    else:
        for family in candidates.families:
            kept, shape = saved["statistics"][family.name], blank(family, len(tally.events))
            pairs = zip([kept["centre"], *kept["gaps"]], [shape.centre, *shape.gaps], strict=True)
            centre, *gaps = (_column(column, like.shape) for column, like in pairs)
            statistics[family.name] = Statistics(tally.events - tally.zeros, centre, tuple(gaps))
    running = _ragged(saved["running"], tally.running) if tally.running.any() else None
    return Contents(
        candidates,
        labels,
        unit,
        checked_step(saved["step"]),
        omitted,
        tally,
        events,
        running,
        statistics,
    )


def _column(saved: Any, shape: tuple[int, ...]) -> Floats:
    column = np.array(saved, dtype=float)
    _require(column.shape == shape, "sizes")
    return column


def _tally(saved: dict[str, Any], size: int) -> Tally:
    saved = {"spread": np.zeros(size), **saved}
    columns = (_column(saved[name], (size,)) for name in Tally._fields)
    tally = Tally(
        *(
            np.where(np.isnan(c), fill, c)
            for c, fill in zip(columns, Tally.empty(size), strict=True)
        )
    )
    counts = np.array([*tally[:4], tally.spread, tally.events - tally.zeros])
    _require(((counts >= 0) & (counts < 1e30) & (counts == np.rint(counts))).all(), "counts")
    ranged = (
        np.isfinite(tally.least) & np.isfinite(tally.greatest) & (tally.least <= tally.greatest)
    )
    _require((ranged == (tally.events > 0)).all(), "ranges")
    _require(((tally.least_size > 0) & (tally.divisor >= 0)).all(), "recording steps")
    return tally


def _ragged(saved: dict[str, Any], totals: Floats) -> Ragged:
    values, weights = (
        np.frombuffer(base64.b64decode(saved[name], validate=True), "<f8")
        for name in ("values", "weights")
    )
    sizes = np.array(saved["sizes"], dtype=np.int64)
    fits = sizes.shape == totals.shape and (sizes >= 0).all() and (sizes <= len(values)).all()
    _require(fits and sizes.sum() == len(values) == len(weights), "sizes")
    _require(np.isfinite(values).all() and (weights > 0).all(), "values")
    sums = np.bincount(np.repeat(np.arange(len(sizes)), sizes), weights, len(sizes))
    _require(np.allclose(sums, totals, rtol=1e-9, atol=0), "weights")
    return Ragged(values, weights, np.append(0, np.cumsum(sizes)))
