"""Putting a server's or a program's words into an error message."""

import os
import re

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_LENGTH = 300


def quotable(text: str, *, key: str | None = None, tail: bool = False) -> str:
    """One short line, without keys or terminal escapes."""
    secrets = {value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)}
    for secret in sorted(secrets | {key or ""}, key=len, reverse=True):
        if len(secret) >= 6:
            text = text.replace(secret, "[hidden]")
    text = re.sub(r"\bsk-[\w*.-]{6,}|(?<=://)[^/\s@]+(?=@)", "[hidden]", text)
    text = " ".join(re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x1f\x7f-\x9f]", " ", text).split())
    if len(text) <= _LENGTH:
        return text
    return "..." + text[-_LENGTH:] if tail else text[:_LENGTH] + "..."
