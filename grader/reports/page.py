"""The shell of every HTML page: one file that works offline, loads nothing and runs no script but its own.

A page is a Jinja template that extends `page.html` and fills its `header` and `main` blocks.
"""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from json import dumps
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

ASSETS = Path(__file__).with_name("assets")
TEMPLATES = Path(__file__).with_name("templates")


def render_page(
    template: Path,
    *,
    title: str,
    data: object = None,
    styles: Sequence[Path] = (),
    scripts: Sequence[Path] = (),
    **context: object,
) -> str:
    """`context` reaches the template, escaped. `data` reaches the scripts as `DATA`, beside the helpers in page.js."""
    script = _joined(ASSETS / "page.js", *scripts)
    environment = Environment(
        loader=FileSystemLoader([template.parent, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template.name).render(
        title=title,
        style=_joined(ASSETS / "page.css", *styles),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        # Without "<", nothing in the data can end its element or open a comment.
        data=dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
        **context,
    )
    # A file name that isn't UTF-8 holds lone surrogates, which could not be saved.
    return page.encode(errors="replace").decode()


def _joined(*files: Path) -> str:
    return "\n".join(file.read_text(encoding="utf-8") for file in files)
