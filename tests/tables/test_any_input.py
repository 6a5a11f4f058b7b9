import contextlib
import csv
import io

import numpy as np
import pyarrow as pa
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from codelength.errors import DataError
from codelength.tables import Request, Source, decoding, follow_columns, text
from codelength.tables.amounts import Amounts
from codelength.tables.readers import BadCell

PIECES = [*',;\t "#-.x', "\n", "\n", "\n", "\r", "1", "25", "234", "1e999", "NA", "Total", "sep="]
PIECES += ["2020-01-02", "3/4/20", "1:30", "Z", "é", "²", "٣", "\x1f", "\x85", "F", "0"]
PIECES += ["ms", "$", "%", "{", "yes", "PT1H", "1767225600", "<", ">=", "+", "inf"]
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
        for seen in follow_columns(io.BytesIO(content), Request(**options), Source()):
            assert np.isfinite(seen.values).all()


@reusing_a_file
@given(
    rows=st.lists(
        st.tuples(st.text('ab,;"\n|=é', min_size=1), st.floats(-1e300, 1e300)), min_size=1
    ),
    delimiter=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
)
def test_a_written_table_reads_back_exactly(read, rows, delimiter, mark):
    saved = io.StringIO()
    cells = [(label, repr(value).replace(".", mark)) for label, value in rows]
    csv.writer(saved, delimiter=delimiter).writerows([("g", "x"), *cells])
    columns = read(
        saved.getvalue(), column="x", by="g", decimal=mark, footer_rows=0, exact_labels=True
    )
    assert columns.values.tolist() == [value for _, value in rows]
    labels = [columns.by_labels[code] for code in columns.by_codes]
    assert labels == [label for label, _ in rows]


@settings(reusing_a_file, max_examples=150)
@given(middle=st.lists(st.sampled_from(PIECES), max_size=12).map("".join), by=st.booleans())
def test_a_row_means_the_same_wherever_the_blocks_end(read, monkeypatch, middle, by):
    body = ("a,1.5\n" if by else "1.5\n") * 210
    content = ("g,x\n" if by else "x\n") + body + middle + "\n" + body

    def outcome(read_bytes, footer_lines):
        monkeypatch.setattr(decoding, "READ_BYTES", read_bytes)
        monkeypatch.setattr(text, "FOOTER_LINES", footer_lines)
        try:
            got = read(content, by="g" if by else None)
        except DataError as error:
            return str(error)
        return got.values.tolist(), got.rows.tolist(), got.skipped, got.by_labels

    assert outcome(10**6, 1000) == outcome(10**6, 8) == outcome(631, 8)


@settings(max_examples=500)
@given(cell=st.text("0123456789.,+-eEinfa_x ", max_size=7), mark=st.sampled_from([".", ",", None]))
def test_arrow_reads_a_number_as_the_cell_reader_does(cell, mark):
    def outcome(column):
        try:
            return str(Amounts("x", [], Source(decimal=mark), ".", None).read_all(column)[0])
        except BadCell as problem:
            return str(problem)

    assert outcome(pa.array([cell])) == outcome(np.array([cell], object))
