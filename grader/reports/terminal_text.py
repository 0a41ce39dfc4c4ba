"""Pieces of terminal output. click removes the colours when the output is piped."""

import re
import shutil
import sys
import unicodedata
from collections.abc import Iterator, Sequence

import click

_COLOURS = {
    **dict.fromkeys(("blocker", "fail", "error"), "bright_red"),
    **dict.fromkeys(("major", "needs-work", "inconsistent"), "red"),
    **dict.fromkeys(("minor", "incomplete", "stale", "ungraded"), "yellow"),
    **dict.fromkeys(("pass", "current", "resolved"), "green"),
    **dict.fromkeys(("note", "new"), "cyan"),
}
# Control characters and direction overrides would let a document or a model drive the terminal.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_WIDEST = 110
_INDENT = "    "


def safe(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def word(name: str) -> str:
    """A severity, verdict or status in its colour."""
    return click.style(name, fg=_COLOURS[name]) if name in _COLOURS else name


def dim(text: str) -> str:
    return click.style(text, dim=True)


def bold(text: str) -> str:
    return click.style(text, bold=True)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def notice_line(text: str) -> str:
    return f"{click.style('note:', fg='cyan')} {safe(text)}"


def error_line(text: str) -> str:
    return f"{click.style('error:', fg='red', bold=True)} " + "\n  ".join(map(safe, text.split("\n  ")))


def entry(head: str, message: str) -> Iterator[str]:
    """One line for a pipe, which grep can take whole; for a person, the message wrapped under its head."""
    if not sys.stdout.isatty():
        yield f"{head}  {safe(message)}"
        return
    from rich.console import Console
    from rich.text import Text

    yield head
    width = min(shutil.get_terminal_size().columns, _WIDEST) - len(_INDENT)
    yield from (_INDENT + line.plain.rstrip() for line in Text(safe(message)).wrap(Console(), max(width, 20)))


def _width(cell: str) -> int:
    text = click.unstyle(cell)
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


def table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int) -> Iterator[str]:
    """The columns after the first `text_columns` hold numbers, and line up on the right."""
    if not rows:
        return
    lines = [[dim(title) for title in header], *rows]
    sizes = [list(map(_width, line)) for line in lines]
    widths = [max(column) for column in zip(*sizes, strict=True)]
    for line, size in zip(lines, sizes, strict=True):
        gaps = (" " * (width - used) for width, used in zip(widths, size, strict=True))
        cells = (
            cell + gap if at < text_columns else gap + cell
            for at, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        )
        yield "  ".join(cells).rstrip()
    yield ""
