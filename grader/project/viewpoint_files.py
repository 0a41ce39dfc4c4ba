"""Viewpoints as Markdown files: the defaults, and a project's own in the same form."""

import re
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import frontmatter
from frontmatter.default_handlers import YAMLHandler

from grader.errors import FileError
from grader.grading.viewpoints import CHECKS_GROUP, RECHECK, Reads, Viewpoint
from grader.project.validation import decode, load_yaml, validated
from grader.storage.files import read_bytes

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; a checkout has them at its top.
DEFAULTS_FOLDER = next(filter(Path.is_dir, (_PACKAGE / "default_viewpoints", _PACKAGE.parent / "viewpoints")))


@dataclass(frozen=True)
class Header:
    """The frontmatter of a viewpoint file."""

    id: str
    category: str = ""
    summary: str = ""
    reads: tuple[Reads, ...] = ()
    paths: tuple[str, ...] = ()
    needs_template: bool = False
    enabled: bool = True

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}", self.id) or self.id in (RECHECK, CHECKS_GROUP):
            raise ValueError("id must be made of letters, digits, `-`, `_` and `.`, and not be `checks` or `recheck`")
        if self.enabled and not self.category:
            raise ValueError("category is missing")

    def viewpoint(self, text: str) -> Viewpoint:
        summary = self.summary or self.id
        reads, paths = tuple(self.reads), tuple(self.paths)
        return Viewpoint(self.id, self.category, summary, text, reads, paths, self.needs_template)


def default_viewpoints() -> list[Viewpoint]:
    posts = (frontmatter.loads(file.read_text(encoding="utf-8")) for file in sorted(DEFAULTS_FOLDER.glob("*.md")))
    return [Header(**post.metadata).viewpoint(post.content) for post in posts]  # type: ignore[arg-type]


def read_viewpoint(root: Path, path: str) -> tuple[Header, Viewpoint]:
    text = normalize("NFC", re.sub(r"\r\n?", "\n", decode(read_bytes(root, path), path)))
    handler = YAMLHandler()
    try:
        head, body = handler.split(text) if handler.detect(text) else ("", "")
    except ValueError:
        raise FileError(path, "the frontmatter is never closed with `---`", 1) from None
    if not head.strip():
        raise FileError(path, "a viewpoint starts with frontmatter that gives its `id` and `category`", 1)
    header = validated(Header, load_yaml(head, path), path)
    if header.enabled and not body.strip():
        raise FileError(path, "the viewpoint has no text after its frontmatter")
    return header, header.viewpoint(body.strip())
