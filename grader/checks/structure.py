"""The outline holds together, and tables and code blocks render as they were meant to.

| Finds | Severity |
|---|---|
| A code fence that is never closed, and so swallows the text after it | major |
| A table whose header and delimiter rows differ, which shows as plain text | major |
| A table row with more cells than the header, or the odd row with fewer | minor |
| A section number that repeats, skips or doesn't continue its parent's | minor |
| A heading more than one level below the one before | minor |
| An empty section | minor |
| Sections with no title above them, in the frontmatter or from a site's navigation | note |

Templates may have empty sections. Version numbers are not section numbers.

Fails:

```markdown
# Backups

## 1. Schedule

Backups run every night.

## 3. Restoring

## 4. Limits

| Plan | Days kept |
|---|---|
| Free | 7 | No restore on weekends |
```

Fails:

```markdown
# バックアップ

## 手順1 対象を選ぶ

対象のデータベースを選びます。

#### 注意

停止中のものは選べません。

## 手順2 実行する

実行ボタンを押します。

## 手順2 確認する

完了の通知を確認します。
```

Passes:

```markdown
# Releases

## 2.4 (March)

### Fixed

Restores no longer time out.

## 2.1 (January)

### Fixed

Backups start on time.
```
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from grader.checks import fences, numbering, tables, titles
from grader.checks.page import Heading, Page
from grader.checks.problem import Fault, Problem

SKIPPED_LEVEL = Fault(
    "structure",
    "minor",
    'The heading "{heading}" skips a level below "{parent}"; make it "{marks}", or add the heading that is missing.',
    "見出し「{heading}」は「{parent}」から見出しレベルが飛んでいます。「{marks}」にするか、間の見出しを追加してください。",
)
EMPTY_SECTION = Fault(
    "structure",
    "minor",
    'The section "{heading}" is empty; write it, put the sections that belong to it below it, or remove it.',
    "節「{heading}」に本文がありません。内容を書くか、属する節を下位の見出しにするか、見出しを削除してください。",
)

_HTML_HEADING = re.compile(r"<[hH][1-6]\b")
_BRANCH = re.compile(r"\{%-? ?(?:if|else|tab)|\{\{[<%] ?tab|<Tab|^=== |\{tab|^::: ?(?:zone|moniker)|\]\(#tab/", re.M)
# A heading that is a sentence, a link or a value is its own content, and names in code are stacked to share one text.
_STATEMENT = re.compile(r"[\[`<(!。]|\{\{|[:：] ?\S|\.$|\d{4}|^(?:\S++ ){5}|^[^ ]{20}|(?:ます|です|さい)$")
_MOST_EMPTY = _HABIT = 3


def check(page: Page) -> Iterator[Problem]:
    yield from tables.check(page)
    if unclosed := list(fences.check(page)):
        yield from unclosed
        return  # some headings are lost in code, and some code is taken for headings
    headings = page.outline
    # Neither tabs nor conditions show all their headings at once, and HTML headings are not in the outline.
    if not _BRANCH.search(page.source) and not _HTML_HEADING.search(page.source):
        yield from titles.check(page, headings)
        if not page.is_changelog:
            yield from _skipped_levels(page, headings)
            for parent, children in page.families.items():
                yield from numbering.check(page, parent, children)
    if not (page.is_template or page.is_changelog or page.is_fragment):
        yield from _empty_sections(page, headings)


def _skipped_levels(page: Page, headings: list[Heading]) -> Iterator[Problem]:
    skips: dict[tuple[int, int], list[tuple[Heading, Heading]]] = {}
    for parent, heading in pairwise(headings):
        if heading.level > parent.level + 1 and not page.has_inclusions:
            skips.setdefault((parent.level, heading.level), []).append((parent, heading))
    for alike in skips.values():
        # The same skip again and again is one habit, and is named once.
        for parent, heading in alike if len(alike) < _HABIT else alike[:1]:
            marks = "#" * (parent.level + 1)
            yield SKIPPED_LEVEL.at(heading.line, page.language, heading=heading.text, parent=parent.text, marks=marks)


def _empty_sections(page: Page, headings: list[Heading]) -> list[Problem]:
    end = Heading(len(page.lines) + 1, 0, "", len(page.tokens), nested=False)
    empty = [
        heading
        for before, heading, following in zip(headings, headings[1:], [*headings[2:], end], strict=False)
        if _is_empty(page, before, heading, following)
    ]
    # A run of bare headings is a list. The first heading is a title, below which a site may put the content.
    if len(empty) > max(_MOST_EMPTY, len(headings) / 2):
        return []
    return [
        EMPTY_SECTION.at(heading.line, page.language, heading=heading.text)
        for heading in empty
        if not _STATEMENT.search(page.tokens[heading.position + 1].content)
    ]


def _is_empty(page: Page, before: Heading, heading: Heading, following: Heading) -> bool:
    is_parents_text = before.position + 3 == heading.position and 1 < before.level < heading.level
    return (
        not (is_parents_text and following.level <= before.level)
        and following.level <= heading.level
        and following.position == heading.position + 3
        and page.tokens[heading.position].markup.startswith("#")
    )
