import contextlib
import csv
import io

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from codelength.errors import DataError
from codelength.tables import Request, Source, follow_column

PIECES = [*',;\t "#-.x', "\n", "\n", "\n", "\r", "1", "25", "234", "1e999", "NA", "Total", "sep="]
PIECES += ["2020-01-02", "3/4/20", "1:30", "Z", "é", "²", "٣", "\x1f", "\x85", "F", "0"]
PIECES += ["<", ">=", "+", "inf"]
STARTS = [b"", b"PAR1", b"PK\3\4", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=30).map(lambda parts: "".join(parts).encode())
BINARY = st.builds(lambda a, b: a + b + a, st.sampled_from(STARTS), st.binary())
REQUESTS = [{}, {"column": "1"}, {"by": "1"}, {"event": "2"}, {"weights": "x"}, {"time": "1"}]
REQUESTS += [{"below": "2"}, {"entry": "2"}]
reusing_a_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@settings(reusing_a_file, max_examples=300)
@given(content=TEXT | BINARY, options=st.sampled_from(REQUESTS))
def test_any_input_gives_finite_values_or_a_data_error(read, content, options):
    with contextlib.suppress(DataError):
        columns = read(content, **options)
        assert np.isfinite(columns.values).all()
        assert columns.place(-1).startswith("row ")
    with contextlib.suppress(DataError):
        for seen in follow_column(io.BytesIO(content), Request(**options), Source()):
            assert np.isfinite(seen.value)


@reusing_a_file
@given(
    rows=st.lists(
        st.tuples(st.text('ab,;"\n|=é', min_size=1), st.floats(-1e300, 1e300)), min_size=1
    ),
    delimiter=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
)
def test_a_written_table_reads_back_exactly(read, rows, delimiter, mark):
    text = io.StringIO()
    cells = [(label, repr(value).replace(".", mark)) for label, value in rows]
    csv.writer(text, delimiter=delimiter).writerows([("g", "x"), *cells])
    columns = read(text.getvalue(), column="x", by="g", decimal=mark, footer_rows=0)
    assert columns.values.tolist() == [value for _, value in rows]
    labels = [columns.by_labels[code] for code in columns.by_codes]
    assert labels == [label.strip() or "(blank)" for label, _ in rows]
