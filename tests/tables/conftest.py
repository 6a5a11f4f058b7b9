import pytest

from codelength.tables import Request, Source, decoding, read_columns, streaming, text


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file. Keywords go to the Request or the Source that has them."""

    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        how = {key: options.pop(key) for key in list(options) if hasattr(Source, key)}
        return read_columns(path, Request(**options), Source(**how))

    return read


@pytest.fixture(params=["whole", "in small blocks"])
def either_path(request, small_blocks):
    if request.param != "whole":
        small_blocks()


@pytest.fixture
def small_blocks(monkeypatch):
    """Call this to have small files read as large ones are: in parts, and by column."""

    def shrink():
        monkeypatch.setattr(decoding, "READ_BYTES", 300)
        monkeypatch.setattr(streaming, "BLOCK_ROWS", 70)
        monkeypatch.setattr(text, "FOOTER_LINES", 8)

    return shrink
