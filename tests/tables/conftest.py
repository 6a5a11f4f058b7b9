import pytest

from codelength.tables import Request, Source, bulk, read_columns, text


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file. Keywords go to the Request or the Source that has them."""

    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        how = {key: options.pop(key) for key in list(options) if hasattr(Source, key)}
        return read_columns(path, Request(**options), Source(**how))

    return read


@pytest.fixture(params=["row by row", "in bulk"])
def either_path(request, monkeypatch):
    """Run a test again with text going through DuckDB, in blocks of 200 rows."""
    if request.param == "in bulk":
        monkeypatch.setattr(text, "BULK_BYTES", 0)
        monkeypatch.setattr(bulk, "BLOCK_ROWS", 200)
