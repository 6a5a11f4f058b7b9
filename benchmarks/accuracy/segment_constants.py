"""What halving or doubling each constant of `series/constants.py` does to `segment` on real data.

Run with the folder that `segment_real` takes.
"""

import sys
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.accuracy import segment_real
from benchmarks.accuracy.simulated import print_header, print_row
from codelength.series import constants

# These bear only on forecasts or on event logs, of which this data has none.
UNUSED = ("FEWEST_ERRORS", "ONE_OFFS", "POWER_LAW", "POWER_SD")


def figures(folder, columns):
    views = [segment_real.turing(folder, view) for view in ("as given", "reversed", "halved")]
    false = np.mean(segment_real.false_changes(columns, 100, 2) > 0)
    found = segment_real.found_share(segment_real.planted(columns, 1))
    return [*(f"{score:.3f}" for score in np.mean(views, 0)), f"{false:.1%}", f"{found:.0%}"]


def scaled(name, factor):
    value = getattr(constants, name)
    if name == "WANDERING":
        return 1 - (1 - value) * factor
    return int(np.ceil(value * factor)) if isinstance(value, int) else value * factor


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    columns = segment_real.columns(folder)
    print_header("Halved / doubled", "Cover", "F1", "False changes", "Planted found")
    print_row("none", *figures(folder, columns))
    for name in (name for name in vars(constants) if name.isupper() and name not in UNUSED):
        both = []
        for factor in (0.5, 2):
            with mock.patch.object(constants, name, scaled(name, factor)):
                both.append(figures(folder, columns))
        print_row(f"`{name}`", *map(" / ".join, zip(*both, strict=True)))
