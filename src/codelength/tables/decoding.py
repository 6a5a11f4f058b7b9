"""Bytes into runs of whole lines."""

import codecs
import io
from collections.abc import Callable, Iterator
from pathlib import Path

from codelength.errors import DataError
from codelength.tables.spec import MAX_LINE

# No more than the longest line, so that only a line that spans two reads can be too long.
READ_BYTES = MAX_LINE
Texts = Callable[[Callable[[float], None]], Iterator[str]]
"""Starts at the top of the input, given a function to tell of the share that has been read."""

_CURE = "Save it as UTF-8, or give its encoding, as in --encoding cp1252 or --encoding utf-16."


def ignore(share: float) -> None:
    """For a reading whose progress is not shown."""


def whole_lines(stream: io.BufferedIOBase, encoding: str, growing: bool = False) -> Iterator[str]:
    """As many as have arrived, each ending in a line feed."""
    try:
        "".encode(encoding)
    except LookupError:
        raise DataError(f"There is no encoding {encoding!r}. Try cp1252.") from None
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    rest, ended = "", False
    while not ended:
        ended = not (data := stream.read1(READ_BYTES))
        try:
            text = rest + decoder.decode(data, ended).replace("\ufeff", "")
        except UnicodeError:
            raise DataError(f"The file is not text in the expected encoding. {_CURE}") from None
        if "\0" in text:
            raise DataError(f"The file holds a NUL character, so it is not plain text. {_CURE}")
        if len(text) > MAX_LINE and text.find("\n", 0, MAX_LINE + 1) < 0:
            raise DataError(f"A line is longer than the limit of {MAX_LINE:,} characters.")
        end = text.rfind("\n") + 1
        if end:
            yield text[:end]
        rest = text[end:]
    if rest and not growing:
        yield rest + "\n"


def texts_of(path: Path, encoding: str, growing: bool) -> Texts:
    def texts(done: Callable[[float], None]) -> Iterator[str]:
        size = path.stat().st_size
        with path.open("rb") as file:
            for text in whole_lines(file, encoding, growing):
                done(file.tell() / size)
                yield text

    return texts


def lines_of(texts: Iterator[str]) -> Iterator[str]:
    return (line for text in texts for line in io.StringIO(text))
