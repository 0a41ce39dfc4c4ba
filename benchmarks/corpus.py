"""Folders of documents to measure on: real ones, and generated ones of any number."""

import random
import shutil
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from pathlib import Path

_DOCUMENTS_A_FOLDER = 50
_SYLLABLES = [start + end for start in "bcdfglmnprstv" for end in ("a", "en", "i", "or", "us")]
_WORDS = ["".join(random.Random(seed).choices(_SYLLABLES, k=1 + seed % 3)) for seed in range(4000)]
_FREQUENCIES = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))  # Zipf's law
_SECTIONS = ("Purpose", "Before you start", "Steps", "Limits", "Troubleshooting")


def markdown_files(folder: Path) -> list[str]:
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*.md"))


def copy(source: Path, names: Iterable[str], folder: Path) -> None:
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, folder / name)


def path_of(number: int) -> str:
    return f"docs/area-{number // _DOCUMENTS_A_FOLDER}/page-{number}.md"


def generate(folder: Path, count: int) -> None:
    """Pages of about 4 KB, the same each time, with frontmatter, lists, a table, code and links to three others.

    One in twenty has a broken link, and one in twenty a placeholder.
    """
    for number in range(count):
        file = folder / path_of(number)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n\n".join(_blocks(number, count)) + "\n", encoding="utf-8")


def generate_long(folder: Path, pages: int) -> None:
    """One document with the text of that many pages."""
    blocks = (block for number in range(pages) for block in islice(_blocks(number, pages), 1, None))
    (folder / "long.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


def _blocks(number: int, count: int) -> Iterator[str]:
    chance = random.Random(number)

    def words(how_many: int) -> str:
        return " ".join(chance.choices(_WORDS, cum_weights=_FREQUENCIES, k=how_many))

    def sentences(how_many: int) -> str:
        return " ".join(f"{words(chance.randint(8, 20)).capitalize()}." for _ in range(how_many))

    def link(other: int, anchor: str = "") -> str:
        return f"See [{words(2)}](../../{path_of(other)}{anchor})."

    title = words(3).capitalize()
    yield f"---\ntitle: {title}\nid: page-{number}\ntags: [{words(1)}, {words(1)}]\n---"
    yield f"# {title}"
    details = (
        f"{link((number + 1) % count)} {link(chance.randrange(count), '#limits')}",
        "\n".join(f"- **{words(2)}**: {sentences(1)}" for _ in range(4)),
        "\n".join(f"{step}. Run `{words(2)}`. {sentences(1)}" for step in range(1, 5)) + f"\n\n```sh\n{words(9)}\n```",
        "| Name | Value | Meaning |\n|---|---|---|\n"
        + "\n".join(f"| `{words(1)}` | {chance.randrange(999)} | {words(6)} |" for _ in range(5)),
        link(count if number % 20 == 7 else chance.randrange(count)) + ("\n\nTODO" if number % 20 == 13 else ""),
    )
    for heading, detail in zip(_SECTIONS, details, strict=True):
        yield from (f"## {heading}", sentences(chance.randint(3, 9)), detail)
