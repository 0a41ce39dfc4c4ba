"""Putting a server's or a program's words into an error message."""

import re

from grader.tracing.keys import HIDDEN, key_hider

_SHORTEST_KEY = 6
_LENGTH = 300


def quotable(text: str, *, key: str | None = None, tail: bool = False) -> str:
    """One short line, without keys or terminal escapes."""
    # A provider's error may echo a key that is too short, or too well starred out, for `key_hider` to know it.
    text = key_hider()(text.replace(key, HIDDEN) if key and len(key) >= _SHORTEST_KEY else text)
    text = re.sub(r"\bsk-[\w*.-]{6,}|(?<=://)[^/\s@]+(?=@)", HIDDEN, text)
    text = " ".join(re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x1f\x7f-\x9f]", " ", text).split())
    if len(text) <= _LENGTH:
        return text
    return "..." + text[-_LENGTH:] if tail else text[:_LENGTH] + "..."
