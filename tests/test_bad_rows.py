"""A row that makes no sense is refused by its place: an index in Python, a line in a file."""

import numpy as np
import pytest
from running import codelength

import codelength as cl

# The bad row's x, upper and entry, and what is said of it.
FAULTS = {
    "ends reversed": ((9, 4, 0), "The upper end 4 is below the lower end"),
    "entry after an exact exit": ((4, 4, 7), "The entry age 7 is after the unit's exit"),
    "entry after an interval": ((4, 6, 7), "The entry age 7 is after the unit's exit"),
    "entry after the last sighting": ((4, np.inf, 7), "The entry age 7 is after the unit's exit"),
    "outside the support": ((-3, -1, -5), "needs values above 0, but there is a value below -1"),
}
MALFORMED = [name for name in FAULTS if name != "outside the support"]
QUESTIONS = [cl.rank, cl.fit, cl.predict]


def with_fault(fault, n):
    """The bad row is the last but one. The first is missing, so that a shifted count would show."""
    x = np.random.default_rng(0).uniform(1, 20, n)
    table = np.column_stack([x, x + 2, x / 4])
    table[0, :2], table[-2] = np.nan, FAULTS[fault][0]
    return dict(zip(("x", "upper", "entry"), table.T, strict=True))


def ask(question, columns, **options):
    others = {name: column for name, column in columns.items() if name != "x"}
    return question(columns["x"], "weibull", nan_policy="omit", **others, **options)


@pytest.mark.parametrize("n", [8, 5000])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_row_is_named_by_its_index(fault, n):
    for question in QUESTIONS:
        with pytest.raises(cl.DataError, match=rf"{FAULTS[fault][1]} at index {n - 2}\."):
            ask(question, with_fault(fault, n))


@pytest.mark.parametrize("n", [8, 5000])
@pytest.mark.parametrize("fault", MALFORMED)
def test_the_index_counts_the_rows_of_every_group(fault, n):
    for question in [*QUESTIONS, cl.summarize]:
        with pytest.raises(cl.DataError, match=rf"{FAULTS[fault][1]} at index {n - 2}\."):
            ask(question, with_fault(fault, n), by=np.arange(n) % 2)


def test_a_row_outside_the_support_costs_only_its_own_group():
    fits = ask(cl.fit, with_fault("outside the support", 20), by=np.arange(20) % 2)
    assert list(fits.reasons) == [0] and fits[1].n == 10
    with pytest.raises(cl.DataError, match="needs values above 0"):
        fits[0].length()


def written(columns, path):
    """With a title above the header, and a column of groups."""
    rows = enumerate(zip(*(column.tolist() for column in columns.values()), strict=True))
    lines = [",".join([*map(str, row), "ab"[at % 2]]).replace("nan", "") for at, row in rows]
    path.write_text("\n".join(["Inspections", "", ",".join([*columns, "site"]), *lines, ""]))
    return path


@pytest.mark.parametrize(
    ("fault", "n", "grouping"),
    [
        *((fault, 8, ()) for fault in FAULTS),
        *((fault, 8, ("--by", "site")) for fault in MALFORMED),
        ("ends reversed", 9000, ("--by", "site")),
        ("outside the support", 9000, ()),
    ],
)
def test_the_command_names_the_line(fault, n, grouping, tmp_path):
    path = written(with_fault(fault, n), tmp_path / "rows.csv")
    options = "-c", "x", "--upper", "upper", "--entry", "entry", "-f", "weibull", *grouping
    outcome = codelength("rank", path, *options)
    assert outcome.status and not outcome.out
    assert f"{FAULTS[fault][1]} at row {n + 2}" in outcome.err


UNBOUNDED = {
    "censored": (lambda n: np.ones(n, bool), "no unit has failed, so the shape"),
    "upper": (lambda n: np.full(n, np.inf), "no unit has failed, so the shape"),
    "below": (lambda n: np.ones(n, bool), "only to be below a limit, so no row bounds"),
}


@pytest.mark.parametrize("n", [8, 5000])
@pytest.mark.parametrize("option", UNBOUNDED)
def test_rows_that_are_all_open_the_same_way_bound_no_fit(option, n):
    column, why = UNBOUNDED[option]
    columns, message = {"x": np.linspace(1, 9, n), option: column(n)}, why
    for question in QUESTIONS:
        with pytest.raises(cl.DataError, match=message):
            ask(question, columns)
        assert message in ask(question, columns, by=np.arange(n) % 2).reasons[1]


@pytest.mark.parametrize("cells", ["<5 <2 <5", ">0 0+ >0"])
def test_the_command_says_that_no_row_bounds_the_fit(cells):
    outcome = codelength("predict", "-", stdin="\n".join(["x", *cells.split(), ""]))
    assert outcome.status and "so no row bounds the fit" in outcome.err


def test_a_row_outside_every_named_support_is_named():
    with pytest.raises(cl.DataError, match="a value below -1 at index 2"):
        cl.rank([1, 2, -3], ["weibull", "gamma"], upper=[2, 3, -1])
    with pytest.raises(cl.DataError, match="a value below 0 at index 2"):
        cl.fit([1, 2, 0], "weibull", below=[0, 0, 1])


@pytest.mark.parametrize("question", [cl.rank, cl.predict])
def test_units_that_were_watched_for_no_time_fit_nothing(question):
    x = np.arange(1, 7) / 10
    with pytest.raises(cl.DataError, match="no row bounds the fit"):
        question(x, entry=x)
