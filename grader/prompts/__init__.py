"""The prompts, as template files. Values are inserted as text and never read as templates themselves."""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment


def fenced(text: str, label: str = "markdown") -> str:
    """A code block that nothing in `text` can close."""
    fence = "`" * max(map(len, ["````", *re.findall(r"`{4,}", text)]), default=0) + "`"
    return f"{fence}{label}\n{text.rstrip()}\n{fence}"


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters["fenced"] = fenced
    return environment


def render(template: str, /, **values: Any) -> str:
    text = _environment().get_template(f"{template}.jinja").render(values)
    # File names that the locale can't decode arrive as surrogates, which no file or request can hold.
    return text.encode(errors="surrogateescape").decode(errors="replace")
