import io
import sys

import numpy as np
import pytest

from codelength.errors import DataError
from codelength.tables import Request, Source, read_series

DAYS = np.datetime64("2026-01-01") + np.arange(3).repeat(300)


@pytest.fixture(params=["file", "pipe"])
def series(request, tmp_path, monkeypatch):
    def read(header, *columns, **options):
        text = "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])
        (tmp_path / "a.csv").write_text(text)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        name = tmp_path / "a.csv" if request.param == "file" else "-"
        return read_series(name, Request(**options), Source())

    return read


def test_dates_in_order_are_the_times_unless_some_are_missing(series):
    assert (series("day,x", DAYS, range(900)).times == DAYS).all()
    assert series("day,x", [*DAYS[:-1], ""], range(900)).times is None


def test_newest_first_shows_even_after_many_ties(series):
    assert series("day,x", DAYS[::-1], range(900)).times.tolist()[-1].day == 1


def test_order_is_judged_within_groups(series):
    days, groups = np.tile(DAYS[::-300], 2), "aaabbb"
    assert series("day,x,g", days, range(6), groups, by="g").times is not None
    assert "--time" in series("day,x,g", days, range(6), groups).notes[-1]


def test_one_column_in_order_is_enough(series):
    assert series("due,day,x", np.roll(DAYS, 5), DAYS, range(900), column="x").notes == ()


def test_unreadable_dates_matter_only_if_the_order_rests_on_them(series):
    days = ["01/02/2026", "01/03/2026", "01/04/2026"]
    assert series("day,x", days, [5, 6, 7]).values.tolist() == [5, 6, 7]
    with pytest.raises(DataError, match="--date-order"):
        series("day,x", days[::-1], [5, 6, 7])


def test_a_time_beside_nothing_but_text_is_an_event_log(series):
    assert series("day,who", DAYS, "a" * 900, time="day").values.dtype.kind == "M"


@pytest.mark.parametrize(("start", "clock"), [(46_000, "spreadsheet"), (1_800_000_000, "Unix")])
def test_times_written_as_numbers_are_pointed_out(series, start, clock):
    assert clock in series("opened", range(start, start + 20)).notes[0]
    assert series("x", [start + 7 * at % 20 for at in range(20)]).notes == ()
