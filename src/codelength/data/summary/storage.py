"""A summary as versioned JSON. docs/scale.md describes the format."""

import base64
import datetime
import json
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from codelength.data.groups import Groups
from codelength.data.ragged import Ragged, RowsByKind, no_rows
from codelength.data.sample import checked_step
from codelength.data.statistics import Statistics
from codelength.data.summary.contents import Contents, Period, Purpose, blank
from codelength.data.summary.tally import Tally
from codelength.errors import DataError
from codelength.numerics.arrays import Floats

FORMAT = "codelength-summary"
VERSION = 4
MOST_BYTES = 1 << 29
_ADDED_IN: dict[int, dict[str, Any]] = {
    3: {"column": None, "periods": (), "sources": ()},
    4: {"counted_by": None, "out_of": None},
}


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise DataError(
            f"The summary takes {size / 2**20:,.0f} MiB, past the limit of {MOST_BYTES >> 20} MiB. "
            "Use fewer groups, or name only families with fixed-size statistics."
        )


def encode(contents: Contents) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "families": contents.purpose.names,
        "listed": contents.purpose.listed,
        "groups": None
        if contents.labels is None
        else [label_to_json(each) for each in contents.labels],
        "column": contents.column,
        "unit": contents.unit,
        "event_log": contents.event_log,
        "lifetimes": contents.lifetimes,
        "counted_by": contents.out_of,
        "periods": [list(period) for period in contents.periods],
        "sources": list(contents.sources),
        "step": contents.step,
        "omitted": contents.omitted,
        "tally": {name: _numbers(column) for name, column in contents.tally._asdict().items()},
        "statistics": {
            name: {"centre": _numbers(each.centre), "gaps": [_numbers(gap) for gap in each.gaps]}
            for name, each in contents.statistics.items()
        },
        **{kind: _sketch(rows) for kind, rows in contents.rows._asdict().items()},
    }


def _numbers(column: Floats) -> object:
    return np.where(np.isfinite(column), column, np.array(None)).tolist()


def _sketch(rows: Ragged | None) -> dict[str, Any] | None:
    if rows is None or not rows.values.size:
        return None
    values, weights = (
        base64.b64encode(column.astype("<f8").tobytes()).decode()
        for column in (rows.values, rows.frequencies())
    )
    return {"sizes": rows.sizes.tolist(), "values": values, "weights": weights}


def label_to_json(label: object) -> object:
    label = label.item() if isinstance(label, np.generic) else label
    if isinstance(label, str | int | float):
        return label
    if isinstance(label, tuple):
        return [label_to_json(part) for part in label]
    if isinstance(label, datetime.date):
        return {"datetime" if isinstance(label, datetime.datetime) else "date": label.isoformat()}
    raise DataError(f"The group label {label!r} cannot be saved. Use text, numbers or dates.")


def label_from_json(label: object) -> Hashable:
    if isinstance(label, list):
        return tuple(map(label_from_json, label))
    if isinstance(label, dict):
        ((kind, text),) = label.items()
        return {"date": datetime.date, "datetime": datetime.datetime}[kind].fromisoformat(text)
    return label


PurposeOf = Callable[[list[str] | None, bool], Purpose]
"""From the saved names of the families, and whether they were listed."""


def decode(text: str | bytes, purpose_of: PurposeOf) -> Contents:
    check_size(len(text))
    if text[:100].lstrip()[:1] not in ("{", b"{"):
        raise DataError(
            "This is not a saved codelength summary. Give the JSON itself, not its path."
        )
    try:
        saved = json.loads(text)
        if not isinstance(saved, dict) or saved.get("format") != FORMAT:
            raise DataError("This is not a saved codelength summary.")
        if saved["version"] not in range(1, VERSION + 1):
            raise DataError(
                f"This summary has format version {saved['version']!r:.20}, and this release of "
                f"codelength reads up to version {VERSION}. Upgrade codelength."
            )
        saved = _from_version_1(saved) if saved["version"] == 1 else saved
        for version, lacked in _ADDED_IN.items():
            saved |= lacked if saved["version"] < version else {}
        return _contents(saved, purpose_of)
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


def _from_version_1(saved: dict[str, Any]) -> dict[str, Any]:
    """It had only exact values and units still running, and its first files no `spread`."""
    tally = saved["tally"]
    none = [0] * len(tally["events"])
    return {
        **saved,
        **dict.fromkeys(("below", "between", "entries")),
        "event_log": False,
        "lifetimes": any(tally["running"]) or any(tally["unstarted"]),
        "tally": {"spread": none, **tally, "bounded": none},
    }


def _contents(saved: dict[str, Any], purpose_of: PurposeOf) -> Contents:
    purpose = purpose_of(saved["families"], bool(saved["listed"]))
    labels = saved["groups"]
    if labels is not None:
        labels = [label_from_json(label) for label in labels]
        _require(labels and len(Groups.of_labels(labels).labels) == len(labels), "group labels")
    omitted, column, unit = saved["omitted"], saved["column"], saved["unit"]
    _require(all(isinstance(text, str | None) for text in (column, unit)), "names")
    _require(
        saved["counted_by"]
        in (("exposure", "trials") if saved["out_of"] else (None, "exposure", "trials")),
        "options",
    )
    _require(type(omitted) is int and 0 <= omitted < 2**63, "options")
    tally = _tally(saved["tally"], 1 if labels is None else len(labels))
    statistics = {}
    for family in purpose.summarised:
        kept, shape = saved["statistics"][family.name], blank(family, len(tally.events))
        pairs = zip([kept["centre"], *kept["gaps"]], [shape.centre, *shape.gaps], strict=True)
        centre, *gaps = (_column(column, like.shape) for column, like in pairs)
        statistics[family.name] = Statistics(tally.events - tally.zeros, centre, tuple(gaps))
    return Contents(
        purpose,
        labels,
        column,
        unit,
        bool(saved["event_log"]),
        bool(saved["lifetimes"]),
        checked_step(saved["step"]),
        omitted,
        tally,
        _rows(saved, tally, bool(statistics)),
        statistics,
        tuple(
            Period(str(groups), int(first), int(last)) for groups, first, last in saved["periods"]
        ),
        tuple(map(str, saved["sources"])),
        saved["counted_by"],
    )


def _rows(saved: dict[str, Any], tally: Tally, events_optional: bool) -> RowsByKind:
    size = len(tally.events)
    events, running, below, between, entries, out_of = (
        None if saved[kind] is None else _ragged(saved[kind], size, kind in ("between", "out_of"))
        for kind in RowsByKind._fields
    )
    events = events or no_rows(size)
    least, greatest = (np.repeat(end, events.sizes) for end in (tally.least, tally.greatest))
    _require(((least <= events.values) & (events.values <= greatest)).all(), "values")
    _require(not between or (between.values[0] < between.values[1]).all(), "intervals")
    _require(not out_of or ((out_of.values[0] >= 0) & (out_of.values[1] > 0)).all(), "counts")
    for parts, counted in (
        ([events], tally.events * (events.sizes > 0) if events_optional else tally.events),
        ([running], tally.running),
        ([below, between, out_of], tally.bounded),
    ):
        totals = sum(part.totals() for part in parts if part)
        _require(np.allclose(totals, counted, rtol=1e-9, atol=0), "weights")
    return RowsByKind(events, running, below, between, entries, out_of)


def _column(saved: object, shape: tuple[int, ...]) -> Floats:
    column = np.array(saved, dtype=float)
    _require(column.shape == shape, "sizes")
    return column


def _tally(saved: dict[str, Any], size: int) -> Tally:
    columns = (_column(saved[name], (size,)) for name in Tally._fields)
    tally = Tally(
        *(
            np.where(np.isnan(c), fill, c)
            for c, fill in zip(columns, Tally.empty(size), strict=True)
        )
    )
    counts = np.array([*tally[:4], tally.spread, tally.bounded, tally.events - tally.zeros])
    _require(((counts >= 0) & (counts < 1e30) & (counts == np.rint(counts))).all(), "counts")
    ranged = (
        np.isfinite(tally.least) & np.isfinite(tally.greatest) & (tally.least <= tally.greatest)
    )
    _require((ranged == (tally.events > 0)).all(), "ranges")
    _require(((tally.least_size > 0) & (tally.divisor >= 0)).all(), "recording steps")
    return tally


def _ragged(saved: dict[str, Any], groups: int, pairs: bool) -> Ragged:
    values, weights = (
        np.frombuffer(base64.b64decode(saved[name], validate=True), "<f8")
        for name in ("values", "weights")
    )
    sizes = np.array(saved["sizes"], dtype=np.int64)
    values = values.reshape(2, -1) if pairs else values
    fits = sizes.shape == (groups,) and (sizes >= 0).all() and (sizes <= len(weights)).all()
    _require(fits and sizes.sum() == values.shape[-1] == len(weights), "sizes")
    _require(np.isfinite(values).all() and ((weights > 0) & (weights < np.inf)).all(), "values")
    return Ragged(values, weights, np.append(0, np.cumsum(sizes)))
