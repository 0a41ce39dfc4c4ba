"""Which file an address in a link stands for, on GitHub or on a built site."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from grader.checks.files import Entry, Files, ancestors, follow, join, parent
from grader.checks.generators import build_of

MARKDOWN = (".md", ".mdx", ".markdown")

_PAGES = (*MARKDOWN, ".rst", ".ipynb", ".html", ".adoc")
_INDEXES = ("index.md", "README.md", "_index.md", "index.mdx", "readme.md")
_STATIC = ("", "static", "public")
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_BUILT = (".zip", ".gz", ".pdf", ".epub", ".xml", ".json", ".txt")  # downloads and feeds that a build may add
_LOCALE = r"(?:ja|jp|zh|ko|kr|fr|de|es|pt|ru|it|tr|uk|pl|nl|vi|id|fa|ar|he|hi|bn|th|cs|sv|hu|en)(?:[-_][A-Za-z]{2,4})?"
_LOCALE_FOLDER = re.compile(rf"(?<![^/]){_LOCALE}/")
_LOCALE_SUFFIX = re.compile(rf"\.({_LOCALE})\.mdx?$")
_GITHUB_PAGE = re.compile(r"(?:\.\./)++(?:blob|tree|raw|issues|pulls?|wiki|releases|actions|discussions|labels)(?:/|$)")


class Addresses:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.build_of = cache(lambda folder: build_of(files, folder))
        self._page = cache(self._find_page)
        self._from_folder = cache(lambda folder, address: self._first(self._bases(folder, address), address))

    def find(self, path: str, address: str) -> Entry | None:
        """What a link in the document `path` leads to."""
        return self._from_folder(parent(path), address) or self._first(self._other_bases(path, address), address)

    def _first(self, bases: Iterable[str], address: str) -> Entry | None:
        paths = (path for base in bases if (path := follow(base, address)) is not None)
        return next(filter(None, map(self._page, paths)), None)

    def _bases(self, folder: str, address: str) -> list[str]:
        if not address.startswith("/"):
            return [folder]
        # The site's root may be any folder above. A site's own folders come before the repository's.
        homes = ancestors(folder)[::-1]
        site = self.build_of(folder).folder
        inside = homes.index(site) if site in homes else 0
        return [join(home, static) for home in homes[inside:] + homes[:inside] for static in _STATIC]

    def _other_bases(self, path: str, address: str) -> Iterator[str]:
        if address.startswith("/"):
            return
        folder = parent(path)
        if (itself := self._files.find(path)) and itself.path != path:
            yield parent(itself.path)  # a symbolic link's text was written for its real place
        generator = self.build_of(folder).generator
        if not address.endswith(MARKDOWN) and (generator.directory_urls if generator else address.endswith("/")):
            yield path.rpartition(".")[0]  # guide/setup.md is served as guide/setup/
        if generator and generator.searches_upward:
            yield from ancestors(folder)
        if _LOCALE_FOLDER.search(path):  # a site takes what isn't translated from the original
            originals = (parent(_LOCALE_FOLDER.sub(original, path, count=1)) for original in ("en/", ""))
            yield from (original for original in originals if generator or self.build_of(original).generator)

    def _find_page(self, path: str) -> Entry | None:
        """The file itself, the source of the page with that address, or a folder's index."""
        exact = self._files.find(path)
        if exact and exact.kind != "folder":
            return exact
        stem = path.removesuffix(".html")
        sources = [stem + suffix for suffix in _PAGES]
        sources += [join(parent(stem) if stem.rpartition("/")[2] == "index" else stem, name) for name in _INDEXES]
        return next(filter(None, map(self._files.find, sources)), exact)

    def must_be_on_disk(self, path: str, address: str) -> bool:
        """Whether a link that leads to no file is known to be broken."""
        build = self.build_of(parent(path))
        if address.startswith("/"):
            # A site may be served below a prefix, or redirect; GitHub reads these from the repository's root.
            wanted = follow("", address)
            top = self._files.find(address.split("/")[1])
            if build.generator or not address.endswith(MARKDOWN) or not top:
                return False
        else:
            wanted = follow(parent(path), address)
        if wanted is None or build.makes_pages or _GITHUB_PAGE.match(address):
            return False
        if ".md." in address:  # such as page.md.html: a build's own notation
            return False
        if build.generator:
            if address.endswith(_BUILT):
                return False
            if build.generator.own_urls and not self._names_a_source(address, wanted, build.folder):
                return False
            if _LOCALE_SUFFIX.search(path) or "i18n/" in path or self._is_made_from_another(wanted):
                return False
            if not address.endswith(MARKDOWN) and not wanted.startswith(build.pages):
                return False  # beside the site on its server, such as the output of an API documenter
        return not self._files.is_left_out_of_git(wanted)

    def _names_a_source(self, address: str, wanted: str, site: str) -> bool:
        """Where addresses are free, only a Markdown file's name, or an image that is nowhere, can be judged."""
        if address.lower().endswith(_IMAGES):
            return wanted.rpartition("/")[2] not in self._files.names_below(site)
        return address.endswith(MARKDOWN)

    def _is_made_from_another(self, wanted: str) -> bool:
        """Such as setup.md from setup.en.md, setup.ipynb or setup.md.jinja."""
        stem, _, extension = wanted.rpartition(".")
        endings = (f".en.{extension}", f".{extension}.jinja", f".{extension}.in", ".ipynb", ".py", ".rst")
        return any(self._files.find(stem + ending) for ending in endings)

    def may_have_other_anchors(self, path: str, address: str) -> bool:
        """Whether the page may be built by slug rules unknown here, or shown in another language than was found."""
        found = self.find(path, address)
        if not found or not self.build_of(parent(path)).generator:
            return address.endswith(".html")
        if _LOCALE_SUFFIX.search(path):
            return not _LOCALE_SUFFIX.search(found.path)
        return _LOCALE_FOLDER.findall(path) != _LOCALE_FOLDER.findall(found.path)

    def needs_a_site(self, path: str, address: str) -> bool:
        """Whether a link was evidently not written for browsing the repository."""
        if address.startswith("/"):
            return not self._files.find(address.split("/")[1])
        literal = follow(parent(path), address)
        return literal is not None and not self._files.find(literal) and bool(self.find(path, address))
