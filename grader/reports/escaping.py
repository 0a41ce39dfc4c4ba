"""Users' text inside GitHub's Markdown, where it must not format, link, load an image or notify anyone."""

import re

_SYNTAX = r"[\\`*_\[\]<>&|~$]"
# GitHub acts on these after rendering, so a backslash doesn't stop it. Only code is left alone.
_ACTIVE = r"@[\w/.-]+|#\d+|GH-\d+|(?:[a-z]{0,8}://|www\.)[\w./%-]*|:[a-z_+-][a-z0-9_+-]*:"
_SPECIAL = re.compile(rf"((?:{_ACTIVE})+)|{_SYNTAX}", re.ASCII | re.IGNORECASE)


def code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def escaped(text: str) -> str:
    """One line of text that renders as itself, anywhere but at the start of a line."""
    return _SPECIAL.sub(lambda match: f"<code>{_references(match[1])}</code>" if match[1] else f"\\{match[0]}", text)


def verbatim(text: str) -> str:
    """Like `escaped`, but it also reads well where it is not rendered."""
    return code(text) if _SPECIAL.search(text) else text


def _references(text: str) -> str:
    return "".join(character if character.isalnum() else f"&#{ord(character)};" for character in text)
