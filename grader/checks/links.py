"""Each link leads somewhere. The network is never used.

| Finds | Severity |
|---|---|
| A relative link or image whose file is missing, or is spelt in another case | major |
| A link to a missing page or folder, written without an extension or as `.html` | minor |
| A web or mail address without `https://` or `mailto:` | minor |
| An anchor that matches no heading or id, in this document or another | minor |
| An undefined link label or footnote, or an empty target | minor |

A link is sound if GitHub, or the site generator whose settings file lies above the document, can follow it.
That takes in addresses without an extension or with `.html`, directory URLs, paths from the site's root,
`{#id}`, HTML ids, and the heading slugs of GitHub, GitLab, MkDocs, Docusaurus, Hugo, Jekyll, VitePress, mdBook,
Sphinx and Pandoc.

The check says nothing where only a build can tell: targets with template syntax, outside the project, in a submodule
or ignored by git; addresses that a site may choose freely; pages that a translation takes from the original; anchors
in a page that includes or generates text; a table of contents of which no entry matches; and links in templates and
partials.

Fails:

```markdown
# Backups

See [the schedule](#schedules), [the limits](limits.md) and [the price list][prices].

## Schedule

Backups run every night.
```

Fails:

```markdown
# バックアップ

詳しくは[復元手順](#復元の手順)を参照してください。

## 復元手順

管理画面から復元します。
```

Passes:

```markdown
# Backups

See [the questions](#q--a), [the limits](#limits) and [the plans]({{ site.url }}/plans/).

## Q & A

Ask the storage team.

## How much is kept {#limits}

Thirty days.
```
"""

import re
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from grader.checks import kinds
from grader.checks.addresses import MARKDOWN, Addresses
from grader.checks.files import Files, follow, parent
from grader.checks.problem import Fault, Inspection, Link, Problem, shortlist
from grader.checks.slugs import has_anchor
from grader.checks.titles import NO_TITLE

NO_FILE = Fault(
    "links",
    "major",
    'The link to "{target}" leads to no file; correct the path, or remove the link.',
    "リンク先「{target}」のファイルがありません。パスを修正するか、リンクを削除してください。",
)
NO_PAGE = NO_FILE._replace(severity="minor")
WRONG_CASE = Fault(
    "links",
    "major",
    'The link to "{target}" differs in case from the file\'s name, so it fails on most servers; match the case.',
    "リンク先「{target}」は実際のファイル名と大文字・小文字が異なり、多くのサーバーで開けません。表記を合わせてください。",
)
NO_SCHEME = Fault(
    "links",
    "minor",
    'The link to "{target}" is read as a file path; put "https://" or "mailto:" before it.',
    "リンク先「{target}」はファイルのパスとして解釈されます。先頭に「https://」または「mailto:」を付けてください。",
)
NO_ANCHOR = Fault(
    "links",
    "minor",
    'The link to "{target}" matches no heading or anchor; point it at one that exists.',
    "リンク先「{target}」に対応する見出しやアンカーがありません。実在する見出しを指すよう修正してください。",
)
NO_LABEL = Fault(
    "links",
    "minor",
    'The link label "{target}" is not defined, so the link shows as plain text; define it, or correct the label.',
    "リンクラベル「{target}」が定義されておらず、リンクになりません。定義を追加するか、ラベルを修正してください。",
)

_EXTENSION = re.compile(r"\.(?!html?$)[A-Za-z][A-Za-z0-9]{0,7}$")
_WEB_ADDRESS = re.compile(r"www\.|[\w.+@-]{1,100}\.(?:com|org|net|io|dev|edu|gov|jp)(?:/|$)")


class Site:
    """The project's files, as links see them. It remembers what it has seen, so make one for each command."""

    def __init__(self, root: Path, anchors_of: Callable[[str], Collection[str] | None]) -> None:
        self._files = Files(root)
        self._addresses = Addresses(self._files)
        self._anchors_of = cache(anchors_of)

    def resolve(self, path: str, target: str) -> str | None:
        """The file inside the root that a link in `path` leads to."""
        address = _split(target)[0]
        entry = self._addresses.find(path, address) if address else None
        return entry.path if entry and entry.kind == "file" else None

    def problems(self, path: str, inspection: Inspection) -> list[Problem]:
        faults = [(link, fault) for link in inspection.links if (fault := self._fault(path, link.target, inspection))]
        if not faults or kinds.FRAGMENT.search(path) or kinds.TEMPLATE.search(path):
            return []
        # A changelog is often included in a site whose settings lie elsewhere.
        if kinds.CHANGELOG.search(path) or self._is_built_elsewhere(path, inspection.links):
            faults = [(link, fault) for link, fault in faults if fault is not NO_PAGE]
        return shortlist(
            fault.at(link.line, inspection.language, target=unquote(link.target)) for link, fault in faults
        )

    def excuses(self, path: str, problem: Problem) -> bool:
        """Whether the site mends one of `Inspection.problems`: its navigation gives every page a title."""
        return problem.message in (NO_TITLE.en, NO_TITLE.ja) and bool(self._addresses.build_of(parent(path)).generator)

    def _fault(self, path: str, target: str, inspection: Inspection) -> Fault | None:
        if target[0] == "[":
            return None if self._addresses.build_of(parent(path)).shares_labels else NO_LABEL
        address, fragment = _split(target)
        if not address:
            if has_anchor(inspection.anchors, fragment) or self._addresses.build_of(parent(path)).shares_anchors:
                return None
            return NO_ANCHOR
        entry = self._addresses.find(path, address)
        if entry is None:
            return self._absence(path, address)
        if not fragment or entry.kind != "file" or not entry.path.endswith(MARKDOWN):
            return None
        anchors = self._anchors_of(entry.path)
        if anchors is None or has_anchor(anchors, fragment) or self._addresses.may_have_other_anchors(path, address):
            return None
        return NO_ANCHOR

    def _absence(self, path: str, address: str) -> Fault | None:
        if _WEB_ADDRESS.match(address):
            return NO_SCHEME
        if not self._addresses.must_be_on_disk(path, address):
            return None
        if self._files.exists_in_any_case(follow(parent(path), address) or ""):
            return WRONG_CASE if _EXTENSION.search(address) else NO_PAGE
        return NO_FILE if _EXTENSION.search(address) and address[0] != "/" else NO_PAGE

    def _is_built_elsewhere(self, path: str, links: tuple[Link, ...]) -> bool:
        """Whether a page has links that only a site could follow, though no site's settings are to be seen."""
        if self._addresses.build_of(parent(path)).generator:
            return False
        addresses = {_split(link.target)[0] for link in links if link.target[0] not in "#["}
        return any(self._addresses.needs_a_site(path, address) for address in addresses)


def _split(target: str) -> tuple[str, str]:
    address, _, fragment = target.partition("#")
    return unquote(address.partition("?")[0]), fragment
