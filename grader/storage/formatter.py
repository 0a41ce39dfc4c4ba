"""Reads the project's Prettier settings, so that the YAML we write passes its format check."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from grader.errors import FileError
from grader.markdown.yaml_text import DEFAULT_STYLE, Style
from grader.storage import files

_PACKAGE_SETTINGS = re.compile(r'"prettier"\s*:\s*\{([^}]*)')


@lru_cache(maxsize=1024)
def style_in(root: Path, folder: Path) -> Style:
    """The style that applies in this folder, given from the root."""
    settings = _settings(root, folder)
    if settings is None:
        return style_in(root, folder.parent) if folder.parts else DEFAULT_STYLE
    # The file may be JSON, YAML, TOML or a script. It is searched, never run.
    settings = re.sub(r"(?m)^\s*(#|//).*", "", settings).partition("overrides")[0]
    width = re.search(r"tabWidth\W+([2-8])\b", settings)
    return Style("'" if re.search(r"singleQuote\W+true", settings) else '"', int(width[1]) if width else 2)


def _settings(root: Path, folder: Path) -> str | None:
    for pattern in ("package.json", ".prettierrc*", "prettier.config.*"):
        for file in sorted((root / folder).glob(pattern)):
            with suppress(FileError):
                text = files.read_bytes(root, (folder / file.name).as_posix()).decode(errors="replace")
                if pattern != "package.json":
                    return text
                if found := _PACKAGE_SETTINGS.search(text):
                    return found[1]
    return None
