"""Which site generator builds a folder, and so what may be concluded from a file's absence."""

import re
from itertools import pairwise
from typing import NamedTuple

from grader.checks.files import Files, ancestors, join


class Generator(NamedTuple):
    name: str
    markers: str  # a pattern for the names of its settings files
    pages: str = ""  # the usual folder of its pages
    own_urls: bool = False  # a page's address need not follow from its file's name
    directory_urls: bool = True
    searches_upward: bool = False  # a relative link may start from the site's root instead
    proof: str = ""  # a pattern that its settings hold, where the file's name alone says little


class Build(NamedTuple):
    generator: Generator | None = None
    folder: str = ""
    pages: str = ""  # the folder that is served, ending in "/" unless it is the root
    makes_pages: bool = False  # a plugin adds pages that are not on disk
    shares_labels: bool = False  # link labels are defined for the whole site
    shares_anchors: bool = False  # `#name` may be on any page


GENERATORS = (
    Generator("MkDocs", r"(?:mkdocs|properdocs)[\w.-]*\.ya?ml|zensical\.toml", pages="docs"),
    Generator("mdBook", r"book\.toml", pages="src", directory_urls=False),
    Generator("VitePress", r"\.v(?:ite|ue)press", directory_urls=False),
    Generator("GitBook", r"book\.js(?:on)?|\.gitbook\.ya?ml"),
    Generator("Sphinx", r"conf\.py|myst\.yml|_toc\.yml", own_urls=True),
    Generator("Docusaurus", r"docusaurus\.config\.\w+", own_urls=True, searches_upward=True),
    Generator("Hugo", r"hugo\.(?:toml|ya?ml|json)|archetypes|config\.toml", own_urls=True, searches_upward=True),
    Generator("Jekyll", r"_config\.ya?ml", own_urls=True),
    Generator("docsify", r"_sidebar\.md", own_urls=True, searches_upward=True),
    Generator("others", r"\.?(?:astro|next|nuxt|gatsby|eleventy|rspress)[.-](?:config\.)?\w*[jt]s", own_urls=True),
    Generator("hosted", r"(?:docfx|mint|docs|sidebars)\.json|sidebars\.[jt]s", own_urls=True),
    Generator("docsify", r"index\.html", own_urls=True, searches_upward=True, proof="docsify|[dD]ocute"),
)
_MARKER = re.compile("|".join(f"({generator.markers})" for generator in GENERATORS))
# Sites often keep their settings beside the folder of pages, not above it.
_SIDE_FOLDERS = ("website", "site")
_MAKES_PAGES = re.compile(
    r"gen-files|monorepo|multirepo|api-autonav|autoapi|autolinks|ezlinks|roamlinks|typedoc|remote-content|\bmounts\b"
)
_SHARES_LABELS = re.compile(r"autorefs|mkdocstrings|auto_append|INHERIT")


def build_of(files: Files, folder: str) -> Build:
    above = ancestors(folder)
    for child, home in pairwise(["", *above]):
        below = child.rpartition("/")[2]
        for side in _SIDE_FOLDERS if below else ():
            if build := _build_at(files, join(home, side), above, mounting="" if below == "docs" else f"../{below}"):
                return build
        if build := _build_at(files, home, above):
            return build
    return Build()


def _build_at(files: Files, home: str, above: list[str], mounting: str = "") -> Build | None:
    """The site whose settings are in `home`, provided that they name `mounting`."""
    entry = files.find(home)
    names = files.listing(entry.path) if entry and entry.kind == "folder" else None
    marker = min(filter(None, map(_MARKER.fullmatch, names or ())), key=_precedence, default=None)
    if marker is None or mounting not in (settings := files.text(join(home, marker[0]))):
        return None
    generator = GENERATORS[(marker.lastindex or 1) - 1]
    if not re.search(generator.proof, settings):
        return None
    pages = join(home, generator.pages)
    return Build(
        generator,
        home,
        pages=f"{pages}/" if pages and pages in above else "",
        makes_pages=bool(_MAKES_PAGES.search(settings)),
        shares_labels=bool(_SHARES_LABELS.search(settings)),
        shares_anchors=generator.name == "Sphinx",
    )


def _precedence(marker: re.Match[str]) -> tuple[int, int, str]:
    return marker.lastindex or 0, len(marker[0]), marker[0]
