"""Writes our own YAML, laid out as Prettier would, and meaning the same in YAML 1.1 and 1.2."""

import re
from collections.abc import Mapping
from typing import Any

_WIDTH = 80  # Prettier refolds a longer flow mapping, and leaves a block mapping alone
_LONGEST_KEY = 250  # YAML wants a `?` before a key of over 1,024 bytes
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null|[0-9a-f]{6,})\Z)[A-Za-z][A-Za-z0-9_./-]*")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def scalar(value: Any) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool | int):
        return str(value).lower()
    if isinstance(value, float):
        return re.sub(r"^(-?\d+)e", r"\1.0e", repr(value))
    text = str(value)
    if _PLAIN.fullmatch(text):
        return text
    if '"' in text and not _UNPRINTABLE.search(text):
        return "'" + text.replace("'", "''") + "'"
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04X}", text) + '"'


def entry(key: str, value: Any, indent: int, step: int = 2, *, flow: bool = True) -> list[str]:
    """The lines of `key: value`. With `flow`, a short mapping of scalars takes one line."""
    margin, name = " " * indent, scalar(key)
    if len(name) > _LONGEST_KEY:
        return [f"{margin}? {name}", *_lines(margin + ":", value, indent + step, step, flow)]
    return _lines(f"{margin}{name}:", value, indent + step, step, flow)


def _is_collection(value: Any) -> bool:
    return isinstance(value, Mapping | list | tuple)


def _lines(lead: str, value: Any, indent: int, step: int, flow: bool = True) -> list[str]:
    if not _is_collection(value):
        return [f"{lead} {scalar(value)}"]
    if not value:
        return [lead + (" {}" if isinstance(value, Mapping) else " []")]
    if not isinstance(value, Mapping):
        return [lead, *(line for item in value for line in _item(item, indent, step))]
    if flow and not any(map(_is_collection, value.values())):
        line = lead + " { " + ", ".join(f"{scalar(key)}: {scalar(item)}" for key, item in value.items()) + " }"
        if len(line) <= _WIDTH and line.isascii():
            return [line]
    return [lead, *(line for key, item in value.items() for line in entry(key, item, indent, step))]


def _item(value: Any, indent: int, step: int) -> list[str]:
    dash = " " * indent + "-"
    if not (_is_collection(value) and value):
        return _lines(dash, value, indent, step)
    if isinstance(value, Mapping):
        lines = [line for key, item in value.items() for line in entry(key, item, indent + 2, step)]
    else:
        lines = [line for item in value for line in _item(item, indent + 2, step)]
    return [dash + lines[0][len(dash) :], *lines[1:]]
