"""Writes our own YAML, laid out as Prettier would, and meaning the same in YAML 1.1 and 1.2."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_WIDTH = 80  # Prettier refolds a longer flow mapping, and leaves a block mapping alone
_LONGEST_KEY = 250  # YAML wants a `?` before a key of over 1,024 bytes
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null|[0-9a-f]{6,})\Z)[A-Za-z][A-Za-z0-9_./-]*")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")

_QUOTED = re.compile(r""": (["'])[^"'\\\n]*\1""")


class Style(NamedTuple):
    """The two choices in which projects' formatters differ."""

    quote: str = '"'
    step: int = 2

    def like(self, text: str) -> "Style":
        """With the quotes that this YAML of ours has, since a formatter may have chosen them."""
        found = _QUOTED.search(text)
        return self._replace(quote=found[1]) if found else self

    def scalar(self, value: Any) -> str:
        if value is None:
            return "null"
        if isinstance(value, bool | int):
            return str(value).lower()
        if isinstance(value, float):
            return re.sub(r"^(-?\d+)e", r"\1.0e", repr(value))
        text = str(value)
        if _PLAIN.fullmatch(text):
            return text
        single = '"' in text or "\\" in text or (self.quote == "'" and "'" not in text)
        if single and not _UNPRINTABLE.search(text):
            return "'" + text.replace("'", "''") + "'"
        text = text.replace("\\", "\\\\").replace('"', '\\"')
        return '"' + _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04X}", text) + '"'

    def entry(self, key: str, value: Any, indent: int, *, flow: bool = True) -> list[str]:
        """The lines of `key: value`. With `flow`, a short mapping of scalars takes one line."""
        margin, name = " " * indent, self.scalar(key)
        if len(name) > _LONGEST_KEY:
            return [f"{margin}? {name}", *self._lines(margin + ":", value, indent + self.step, flow)]
        return self._lines(f"{margin}{name}:", value, indent + self.step, flow)

    def _lines(self, lead: str, value: Any, indent: int, flow: bool = True) -> list[str]:
        if not _is_collection(value):
            return [f"{lead} {self.scalar(value)}"]
        if not value:
            return [lead + (" {}" if isinstance(value, Mapping) else " []")]
        if flow and isinstance(value, Mapping) and not any(map(_is_collection, value.values())):
            pairs = ", ".join(f"{self.scalar(key)}: {self.scalar(item)}" for key, item in value.items())
            line = f"{lead} {{ {pairs} }}"
            if len(line) <= _WIDTH and line.isascii():
                return [line]
        return [lead, *self._members(value, indent)]

    def _members(self, value: Any, indent: int) -> list[str]:
        if isinstance(value, Mapping):
            return [line for key, item in value.items() for line in self.entry(key, item, indent)]
        return [line for item in value for line in self._item(item, indent)]

    def _item(self, value: Any, indent: int) -> list[str]:
        dash = " " * indent + "-"
        if not (_is_collection(value) and value):
            return self._lines(dash, value, indent)
        first, *rest = self._members(value, indent + 2)
        return [dash + first[len(dash) :], *rest]


DEFAULT_STYLE = Style()


def _is_collection(value: Any) -> bool:
    return isinstance(value, Mapping | list | tuple)
