"""A file as rows of text, which turn back into exactly the same bytes."""

import codecs
import re
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from grader.errors import FileError

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# Not str.splitlines(), which also splits where Markdown does not.
LINE_END = re.compile(r"(\r\n|\r|\n)")


class Row(NamedTuple):
    text: str
    end: str
    number: int  # in the file as it was read, from 1; 0 for a row that we add


class Form(NamedTuple):
    """How a file was saved."""

    mark: bytes
    encoding: str
    final_newline: bool

    def join(self, rows: Sequence[Row]) -> str:
        text = "".join([row.text + row.end for row in rows])
        return text if self.final_newline or not rows else text.removesuffix(rows[-1].end)

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding)


def decode(data: bytes, path: str) -> tuple[Form, list[Row]]:
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    encoding = _MARKS.get(mark, "utf-8")
    advice = "save the file as UTF-8"
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError as error:
        line = _last_line(error.object[: error.start].decode(encoding))
        cause = f"byte 0x{error.object[error.start]:02X} is not valid {encoding.upper()}; {advice}"
        raise FileError(path, cause, line) from None
    if "\0" in text:
        cause = f"a NUL byte: this is binary data, UTF-32, or UTF-16 without its byte order mark; {advice}"
        raise FileError(path, cause, _last_line(text[: text.index("\0")]))

    if "\r" in text:
        parts = LINE_END.split(text)
        texts, ends = parts[::2], parts[1::2]
    else:
        texts = text.split("\n")
        ends = ["\n"] * (len(texts) - 1)
    final_newline = not texts[-1]
    if not final_newline:
        ends.append(ends[-1] if ends else "\n")
    return Form(mark, encoding, final_newline), list(map(Row, texts, ends, count(1)))


def _last_line(text: str) -> int:
    return len(LINE_END.findall(text)) + 1


def is_blank(text: str) -> bool:
    return not text.strip(" \t")


def new_rows(texts: Iterable[str], rows: Sequence[Row], index: int) -> list[Row]:
    """Rows to insert at `index`, which end as their neighbour does."""
    end = rows[min(index, len(rows) - 1)].end if rows else "\n"
    return [Row(text, end, 0) for text in texts]


def text_span(rows: Sequence[Row]) -> tuple[int, int]:
    """The first row of text, and the one after the last."""
    start, stop = 0, len(rows)
    while stop and is_blank(rows[stop - 1].text):
        stop -= 1
    while start < stop and is_blank(rows[start].text):
        start += 1
    return start, stop
