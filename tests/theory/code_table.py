"""The table of family against code in docs/codes.md.

To rewrite it, run `python -m theory.code_table` from the tests folder.
"""

import re
from pathlib import Path

import numpy as np
from theory.members import MEMBERS, draws

import codelength as cl
from codelength.codes import CODES

PAGE = Path(__file__).parents[2] / "docs" / "codes.md"
PLACE = re.compile(r"^\| Family \| `bayes`.*?\n\n", re.MULTILINE | re.DOTALL)


def _row(family, params):
    x = draws(family, params, 12)
    batch = cl.fit(x, family).batch_fit.batch
    weighted = cl.fit(x, family, weights=np.full(12, 2)).batch_fit.batch

    def cell(code):
        if code.obstacle(family, batch):
            return (
                "range" if code.name == "nml" and getattr(family, "takes_ranges", False) else "no"
            )
        return "order" if code.obstacle(family, weighted) else "yes"

    known = "".join(f", known {name}" for name in family.known if name != "categories")
    title = "your own" if isinstance(family, cl.families.Custom) else f"`{family.title}`{known}"
    return [title, *map(cell, CODES.values())]


def table():
    header = ["Family", *(f"`{name}`" for name in CODES)]
    rows = dict.fromkeys(tuple(_row(*member)) for member in MEMBERS)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def updated_page():
    return PLACE.sub(lambda _: table() + "\n", PAGE.read_text(encoding="utf-8"), count=1)


if __name__ == "__main__":
    PAGE.write_text(updated_page(), encoding="utf-8")
