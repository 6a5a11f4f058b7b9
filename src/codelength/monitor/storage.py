"""A monitor as JSON. Compiled code checks no bounds, so everything read is checked here."""

import base64
import json
import os
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from codelength.errors import DataError
from codelength.families import Family, resolve
from codelength.monitor.free.layout import NOTHING, WINDOW
from codelength.monitor.layout import MOST_STARTS, NORMAL, Memory
from codelength.monitor.settings import LARGEST, Settings
from codelength.results.report import Plain

FORMAT, VERSION = "codelength-monitor", 2
# A state is under 50 kB.
MOST_BYTES = 1_000_000
_MOST_VALUES = 2**53
_DERIVED = {"false_alarm_every", "direction", "least_change", "relative", "timed", "named"}
_DERIVED |= {"cycles.period", "cycles.phases", "ordered"}
_PATH = re.compile(r'[^\s{\["][^{"\n]{0,4096}')

# A field's least and greatest value, both whole if it is; or the same for each field of a record.
Limits: TypeAlias = dict[str, "tuple[float, float] | Limits"]


def live_starts(state: np.void) -> list[np.void]:
    return [*state["starts"][: state["count"]], *[state["held"]] * int(state["holding"])]


def _limits(state: np.void) -> tuple[Limits, Limits]:
    """What is saved of the state and of each start, and the range that each field can reach."""
    lowest, highest = float(state["lowest"]), float(state["highest"])
    value = (-750.0, 750.0) if state["logged"] else (lowest, highest)
    enough = 2 if state["kind"] == NORMAL else 1
    whole, size = (0, _MOST_VALUES), (0.0, 2 * LARGEST)
    moments: Limits = {"n": whole, "mean": value, "squares": (0.0, 1e220)}
    start: Limits = {
        "index": whole,
        "before": moments | {"n": (enough, _MOST_VALUES)},
        "after": moments,
        "blur": (0.0, 1e201),
        "near": (1e-50, 1e50),
        "far": (1e-50, 1e50),
        "weight": (1.0, 1e50),
        "evidence": (1e-200, 1e250),
    }
    stream: Limits = {
        "seen": whole,
        "began": whole,
        "clock": whole,
        "segment": moments,
        "tied": (0, 1),
        "wilds": (0, 3),
        "burst_began": whole,
        "burst": moments,
    }
    rounding: Limits = {"previous": (lowest, highest), "least_size": size, "least_move": size}
    return stream | rounding | {"held_value": value}, start


def _plain(record: np.void, limits: Limits) -> Plain:
    return {
        name: _plain(record[name], limit)
        if isinstance(limit, dict)
        else type(limit[0])(record[name])
        for name, limit in limits.items()
    }


def _learnt(state: NDArray[Any], path: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """Each array of a monitor with no family that its settings and its ring do not give."""
    for name in state.dtype.names or ():
        if state[name].dtype.names:
            yield from _learnt(state[name], f"{path}{name}.")
        elif path + name not in _DERIVED:
            yield path + name, state[name]


def _packed(array: NDArray[Any]) -> str:
    """Little-endian doubles, without the zeros at the end."""
    flat = array.astype("<f8").ravel()
    return base64.b64encode(flat[: np.flatnonzero(flat).max(initial=-1) + 1].tobytes()).decode()


def describe(family: Family | None, settings: Settings, memory: Memory, spacing: Memory) -> Plain:
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "family": family and family.title,
        "known": dict(family.known) if family else {},
        **settings.to_dict(),
        "spacing": {name: array.item() for name, array in _learnt(spacing)},
    }
    if family is None:
        return saved | {"state": {name: _packed(array) for name, array in _learnt(memory)}}
    state = memory[0]
    limits, start_limits = _limits(state)
    return saved | {
        "state": _plain(state, limits),
        "held": _plain(state["held"], start_limits) if state["holding"] else None,
        "starts": [_plain(start, start_limits) for start in state["starts"][: state["count"]]],
    }


def dumps(saved: Plain) -> str:
    return json.dumps(saved, allow_nan=False, separators=(",", ":"))


def damaged(reason: str) -> DataError:
    return DataError(f"The saved monitor is damaged: {reason}. Restore a copy, or start a new one.")


def loads(text: str | bytes, form: str = FORMAT, most: int = MOST_BYTES) -> Plain:
    """The JSON object, once it is known to be of this format and version."""
    if isinstance(text, os.PathLike) or (isinstance(text, str) and _PATH.fullmatch(text)):
        raise DataError(
            "from_json takes the JSON text, not a path. Give it Path(name).read_text()."
        )
    if not isinstance(text, str | bytes | bytearray):
        raise DataError(f"A saved monitor is the text from to_json, not {type(text).__name__}.")
    if len(text) > most:
        raise DataError(f"This is not a saved monitor: it is longer than {most:,} bytes.")
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError):
        raise damaged("it is not complete JSON") from None
    if not isinstance(saved, dict) or saved.get("format") != form:
        raise DataError(f'This is not a saved monitor: it lacks "format": "{form}".')
    version = saved.get("version")
    if type(version) is not int or version < 1:
        raise damaged("it has no version")
    if version > VERSION:
        raise DataError(
            f"The monitor was saved by a newer release, in version {version!s:.20} of the format. "
            f"This one reads up to version {VERSION}. Upgrade codelength."
        )
    return saved


def _fill(record: np.void, given: object, limits: Limits, where: str) -> None:
    if not isinstance(given, dict) or given.keys() != limits.keys():
        raise damaged(f"{where} should have the fields {', '.join(limits)}")
    for name, limit in limits.items():
        value = given[name]
        if isinstance(limit, dict):
            _fill(record[name], value, limit, f"{where}.{name}")
        elif type(value) in (int, type(limit[0])) and limit[0] <= value <= limit[1]:
            record[name] = value
        else:
            raise damaged(f"{where}.{name} is {value!r:.40}")


def _check_counts(state: np.void) -> None:
    n, began, seen = state["segment"]["n"], state["began"], state["seen"]
    if not min(seen, 1) <= n <= seen - began or state["clock"] > seen:
        raise damaged("its counts disagree")
    indices = state["starts"]["index"][: state["count"]]
    if (indices[1:] <= indices[:-1]).any():
        raise damaged("its starts are out of order")
    for start in live_starts(state):
        if not began < start["index"] < seen or start["before"]["n"] + start["after"]["n"] != n:
            raise damaged(f"the start at index {start['index']} disagrees with the counts")


def settings_of(saved: Plain) -> tuple[Family | None, Plain]:
    title, known = saved.get("family", 0), saved.get("known")
    if not (title is None or (isinstance(title, str) and len(title) <= 40)) or not isinstance(
        known, dict
    ):
        raise damaged("it names no family")
    try:
        family = (
            None if title is None else type(resolve(title))(**known) if known else resolve(title)
        )
    except (ValueError, TypeError, OverflowError) as error:
        raise damaged(f"its settings are unusable ({error!s:.200})") from None
    names = Settings._fields[:1] if saved.get("version") == 1 else Settings._fields
    return family, {name: saved.get(name, "") for name in names}


def _restore_free(saved: object, memory: Memory) -> None:
    arrays = dict(_learnt(memory))
    if not isinstance(saved, dict) or saved.keys() != arrays.keys():
        raise damaged("its state has other fields than it should")
    for name, array in arrays.items():
        try:
            flat = np.frombuffer(base64.b64decode(saved[name], validate=True), "<f8")
        except (ValueError, TypeError):
            raise damaged(f"state.{name} is unreadable") from None
        is_count = name in ("seen", "began", "channels.tracks.calm")
        least, most = (0, _MOST_VALUES) if is_count else (-NOTHING, NOTHING)
        if len(flat) > array.size or not ((least <= flat) & (flat <= most)).all():
            raise damaged(f"state.{name} is out of range")
        array[...] = np.append(flat, np.zeros(array.size - len(flat))).reshape(array.shape)
    n = min(memory["seen"].item(), WINDOW)
    memory["ordered"][0, :n] = np.sort(memory["ring"][0, :n])


def restore(saved: Plain, memory: Memory, spacing: Memory, is_free: bool) -> None:
    """Fill in a new monitor's memory. Version 1 had no spacing, and no count of wild values."""
    if saved.get("version") != 1:
        limits: Limits = dict.fromkeys(spacing.dtype.names or (), (-2 * LARGEST, 2 * LARGEST))
        _fill(spacing[0], saved.get("spacing"), limits, "spacing")
    elif isinstance(saved.get("state"), dict):
        no_burst = {"wilds": 0, "burst_began": 0, "burst": {"n": 0, "mean": 0.0, "squares": 0.0}}
        saved = saved | {"state": saved["state"] | no_burst}
    if is_free:
        _restore_free(saved.get("state"), memory)
        return
    starts = saved.get("starts")
    if not isinstance(starts, list) or len(starts) >= MOST_STARTS or "held" not in saved:
        raise damaged(f"it should have a held start or null, and under {MOST_STARTS} others")
    state = memory[0]
    limits, start_limits = _limits(state)
    _fill(state, saved.get("state"), limits, "state")
    state["count"], state["holding"] = len(starts), saved["held"] is not None
    for place, start in enumerate(starts):
        _fill(state["starts"][place], start, start_limits, f"starts[{place}]")
    if state["holding"]:
        _fill(state["held"], saved["held"], start_limits, "held")
    _check_counts(state)
