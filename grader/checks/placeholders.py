"""Nothing stands in for content that is still to be written.

| Finds | Severity |
|---|---|
| A section that holds nothing but a placeholder | major |
| `TODO`, `TBD`, `FIXME`, `[insert ...]`, lorem ipsum, `要確認`, `後で書く` and the like, used as a mark | minor |

Code, comments, quotations and templates may hold them, and so may a sentence that only speaks of one.

Fails:

```markdown
# Backups

Backups are kept for TBD days. TODO: ask the storage team.

## Restoring

Coming soon.
```

Fails:

```markdown
# バックアップ

保存期間は30日です（要確認）。

## 復元

あとで書く
```

Passes:

```markdown
# Style

Leave no TODO comments in a release. The linter looks for `FIXME` and "TBD" too.

<!-- TODO: link the linter's manual. -->
```
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from grader.checks.page import Page, is_quoted, located
from grader.checks.problem import Fault, Problem

UNWRITTEN = Fault(
    "placeholders",
    "major",
    'The section "{heading}" holds only the placeholder "{text}"; write the section, or remove it.',
    "節「{heading}」にはプレースホルダー「{text}」しかありません。内容を書くか、節を削除してください。",
)
LEFT_IN = Fault(
    "placeholders",
    "minor",
    'A placeholder is left in "{text}" under "{heading}"; replace it with the content, or remove it.',
    "「{heading}」の「{text}」にプレースホルダーが残っています。実際の内容に置き換えるか、削除してください。",
)

_MARK = re.compile(
    r"TODO|TBD|TBA|FIXME|T\.B\.D|XXX|Todo|ToDo|todo|Lorem ipsum|lorem ipsum|Coming [sS]oon|Under [cC]onstruction"
    r"|To [bB]e (?:[wW]ritten|[dD]etermined|[dD]ecided|[aA]dded|[cC]ompleted|[dD]ocumented|[dD]efined)"
    r"|\[(?:[iI]nsert|INSERT|[fF]ill in|FILL IN|placeholder|PLACEHOLDER)\b[^\[\]\n]{0,80}\]"
    r"|要確認|要追記|要記入|要検討|未記入|未定|執筆中|準備中|工事中|後で書く|あとで書く|後日追記|後日記載|追記予定|ＴＯＤＯ|ＴＢＤ"
)
_OPENERS, _CLOSERS = "([<（【［〈＜", ")]>）】］〉＞"
_ENDINGS = ".!…。 \t"
_NEAR = 120
_STANDS_FOR_A_VALUE = re.compile(r"(?:\b(?:is|are|be|still|for|by|on|at|in|to|within)|[:：=はが]) ?$")
_SPOKEN_OF = re.compile(
    r" ?(?:(?:comments?|items?|markers?|marks?|entries|status|labels?|values?|placeholders?|or|and|means)\b"
    r"|[/、をやがはのでに]|と[しい書記]|など|等|また)"
)
_AN_EXAMPLE = re.compile(r"(?:例[:：]|e\.g\.,?|such as|like) ?$|(?:[\"”]|etermined) \($")
_MOST_LOREM = 3


def check(page: Page) -> Iterator[Problem]:
    if page.is_template:
        return
    prose = page.prose
    # A page that shows what a theme looks like is full of lorem ipsum, or has it in its code too.
    is_showcase = not prose.count("orem ipsum") == page.source.count("orem ipsum") <= _MOST_LOREM
    heading_lines = [heading.line for heading in page.headings]
    for line, match in located(prose, _MARK.finditer(prose)):
        if is_showcase and match[0].endswith("ipsum"):
            continue
        before, after = page.sides(match, _NEAR)
        index = bisect_left(heading_lines, line)
        in_heading = heading_lines[index : index + 1] == [line]
        in_table = "|" in page.lines[line - 1][:_NEAR]
        if is_quoted(before) or not _is_placeholder(match[0], before, after, listed=in_heading or in_table):
            continue
        text = page.lines[line - 1] if in_table else page.around(match, _NEAR // 4)
        heading = page.section_of(line)
        if (
            index
            and not in_heading
            and match[0] != "未定"
            and len(after) < _NEAR
            and _is_whole_section(page, index - 1, before)
        ):
            yield UNWRITTEN.at(line, page.language, heading=heading, text=text)
        else:
            yield LEFT_IN.at(line, page.language, heading=heading, text=text)


def _is_placeholder(mark: str, before: str, after: str, *, listed: bool) -> bool:
    """`listed`: in a heading or a table, where these words also name a state or a list of tasks."""
    if mark[0] == "[":
        return not before.endswith("]") and not after.startswith(("[", "("))
    if _continues_word(before[-1:]) or _continues_word(after[:1]) or _AN_EXAMPLE.search(before):
        return False
    if after.startswith("()"):  # Go's context.TODO()
        return False
    if mark.lower() == "lorem ipsum":
        return after.startswith(" dolor")
    first, last = not before.strip(), not after.strip(_ENDINGS)
    bracketed = before.endswith(tuple(_OPENERS)) and after.startswith((*_CLOSERS, ":", "："))
    if mark in ("TBD", "TBA", "T.B.D", "ＴＢＤ"):
        return not _SPOKEN_OF.match(after) and (first or bracketed or bool(_STANDS_FOR_A_VALUE.search(before)))
    if mark in ("TODO", "FIXME", "ＴＯＤＯ"):
        opens = first or before.rstrip().endswith((*_OPENERS, *".。:：-,)"))
        marks = after.startswith((":", "：", "(", " -", " @")) and not _SPOKEN_OF.match(after.lstrip(":："))
        return bracketed or (opens and (marks or (last and not listed)))
    if mark in ("Todo", "ToDo", "todo", "XXX"):
        return first and not listed and not last and after.startswith(": ")
    if mark in ("未定", "未記入", "要記入", "要追記") and last and before.rstrip().endswith((":", "：")):
        return True
    return not listed and ((first and last) or bracketed)


def _continues_word(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character in ("_", "/"))


def _is_whole_section(page: Page, index: int, before: str) -> bool:
    """Whether a heading is followed by one paragraph of one line, which starts with the mark, and no subsection."""
    heading = page.headings[index]
    following = page.headings[index + 1] if index + 1 < len(page.headings) else None
    end = following.position if following else len(page.tokens)
    return (
        end == heading.position + 6
        and not (following and following.level > heading.level)
        and not before.strip(_OPENERS + " ")
        and "\n" not in page.tokens[end - 2].content
    )
