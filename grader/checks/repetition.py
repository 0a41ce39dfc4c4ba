"""Nothing is said twice by accident.

| Finds | Severity |
|---|---|
| The same item twice in one list, or the same row twice in one table | minor |
| The same sentence or paragraph twice in a stretch of prose | minor |
| A long paragraph that stands in two sections | note |
| A doubled word, such as `the the` or `をを` | minor |

Changelogs and templates may repeat themselves, and so may parallel sections, as in an API reference,
and the steps of a procedure.

Fails:

```markdown
# Backups

Backups run every night at two. They are kept for a month. Backups run every night at two.

- Check the the free space.
- Tell the team on call.
- Tell the team on call.
```

Fails:

```markdown
# バックアップ

バックアップは毎晩2時に自動で実行されます。

バックアップは毎晩2時に自動で実行されます。
```

Passes:

```markdown
# API

## `start()`

Raises an error if the job does not exist.

## `stop()`

Raises an error if the job does not exist.
```
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from grader.checks.page import Page, Passage, located
from grader.checks.problem import Fault, Problem

ITEM = Fault(
    "repetition",
    "minor",
    'The list under "{heading}" has the item "{text}" twice; remove one, or correct it.',
    "「{heading}」のリストで項目「{text}」が重複しています。一方を削除するか、内容を修正してください。",
)
ROW = Fault(
    "repetition",
    "minor",
    'The table under "{heading}" has the row "{text}" twice; remove one, or correct it.',
    "「{heading}」の表で行「{text}」が重複しています。一方を削除するか、内容を修正してください。",
)
SENTENCE = Fault(
    "repetition",
    "minor",
    'The text "{text}" stands twice under "{heading}"; remove one.',
    "「{heading}」で「{text}」が繰り返されています。一方を削除してください。",
)
PARAGRAPH = Fault(
    "repetition",
    "note",
    'The paragraph "{text}" under "{heading}" repeats the one under "{other}"; keep one, and refer to it.',
    "「{heading}」の段落「{text}」は「{other}」の段落と同じです。一方にまとめて参照してください。",
)
WORD = Fault(
    "repetition",
    "minor",
    'A word is doubled in "{text}"; remove one.',
    "「{text}」で同じ語が連続しています。一方を削除してください。",
)

# In UTF-8 bytes, which weigh a Japanese character as about the three letters that it is worth.
_SHORTEST_ITEM, _SHORTEST_SENTENCE, _SHORTEST_PARAGRAPH = 4, 28, 150
_SENTENCE = re.compile(r"\S(?:[^.!?。]|[.!?](?=\S))*+[.!?。]?")
_DOUBLED = re.compile(
    r" (the|an?|to|of|and|for|with|be|are|from|by|can|will|as|or|is)[ \n]\1(?= [a-zA-Z\ufffc\ufff9])|をを"
)
_MARKUP = re.compile(r"\{[{%:]|:::|^(?:[<|]|!!!|\?\?\?|===|\$\$|///)", re.M)
_LETTER = re.compile(r"[^\W\d_]")
_CONTEXT = 20
_VERBS_WITH_TO = ("talk", "speak", "go", "connect", "listen", "refer", "access", "write", "subscribe", "ed", "ing")
_SIMPLE_ITEM = ["inline", "list_item_close"]
_FILLER = re.compile(r"\{[{%]|^\| \||\.\.\.|…|<[^<>]{1,80}>|\$[a-z]|^(?:TBD|TODO|N/A)")
_GROUP_LABEL = re.compile(r"^\|[^|]++(?:\| )++\|$|^\*\*[^*]++\*\*$|:$")
# A speaker's reply, a step, a branch, or a row so short that it is a value in a series.
_MAY_RECUR = re.compile(
    r"\S{1,30}[:：] |(?:Click|Press|Select|Run|Wait|Repeat|Save|Restart|If|Else|Then)\b|(?=.*\|).{1,30}$"
)
_SEQUENCE = re.compile(r"flow|steps|process|procedure|sequence|algorithm|example|手順|フロー|流れ|例", re.I)
_WORD = re.compile(r"[a-z]{4,}|[ァ-ヺー]{3,}|[一-龠]{2}")


class _Use(NamedTuple):
    position: int  # of its paragraph
    number: int  # among the page's sentences
    whole: bool  # it is all of its paragraph


def check(page: Page) -> Iterator[Problem]:
    yield from _doubled_words(page)
    if page.is_changelog or page.is_template:
        return
    yield from _items_and_rows(page)
    paragraphs = [
        passage
        for passage in page.passages
        if page.tokens[passage.position - 1].type == "paragraph_open"
        and not passage.quoted
        and not _MARKUP.search(passage.token.content)
    ]
    yield from _sentences(page, paragraphs)
    yield from _distant_paragraphs(page, paragraphs)


def _doubled_words(page: Page) -> Iterator[Problem]:
    for line, match in located(page.prose, _DOUBLED.finditer(page.prose)):
        if match[1] != "to" or not page.sides(match, _CONTEXT)[0].endswith(_VERBS_WITH_TO):
            yield WORD.at(line + match[0].count("\n"), page.language, text=page.around(match, _CONTEXT))


def _items_and_rows(page: Page) -> Iterator[Problem]:
    groups: list[list[tuple[int, str]]] = []
    steps: list[Problem] = []
    for position, token in enumerate(page.tokens):
        kind = token.type
        if kind in ("bullet_list_open", "ordered_list_open", "tbody_open"):
            groups.append([])
        elif kind == "tr_open" and token.map and page.tokens[position + 1].type == "td_open":
            groups[-1].append((token.map[0] + 1, " ".join(page.lines[token.map[0]].split())))
        elif kind == "list_item_open" and token.map:
            # An item with more than its text, such as a sublist, is a heading for that.
            simple = [inner.type for inner in page.tokens[position + 2 : position + 5 : 2]] == _SIMPLE_ITEM
            groups[-1].append((token.map[0] + 1, page.tokens[position + 2].content if simple else ""))
        elif kind in ("bullet_list_close", "ordered_list_close", "tbody_close"):
            entries = groups.pop()
            ordered = kind == "ordered_list_close" or (
                entries and _SEQUENCE.search(page.section_of(entries[0][0])[:200])
            )
            for line, text in _repeats(entries, only_adjacent=bool(ordered)):
                if line not in page.verbatim:
                    fault = ROW if kind == "tbody_close" else ITEM
                    problem = fault.at(line, page.language, heading=page.section_of(line), text=text)
                    if kind == "ordered_list_close":
                        steps.append(problem)
                    else:
                        yield problem
    # Where several numbered lists repeat an item, the numbers stand for cases, such as a function's overloads.
    if len(steps) == 1:
        yield from steps


def _repeats(entries: list[tuple[int, str]], *, only_adjacent: bool) -> Iterator[tuple[int, str]]:
    """What stands exactly twice. More often than that, it is a filler or a pattern."""
    counts = Counter(text for _, text in entries)
    # Entries may come again under another group's label.
    if len(counts) < len(entries) and any(_GROUP_LABEL.search(text) for text in counts):
        only_adjacent = True
    last: dict[str, int] = {}
    for index, (line, text) in enumerate(entries):
        if counts[text] != 2:
            continue
        if text in last and _says_something(text):
            adjacent = last[text] == index - 1
            if adjacent or not (only_adjacent or _MAY_RECUR.match(text)):
                yield line, text
        last[text] = index


def _says_something(entry: str) -> bool:
    return len(entry.encode()) >= _SHORTEST_ITEM and bool(_LETTER.search(entry)) and not _FILLER.search(entry)


def _sentences(page: Page, paragraphs: list[Passage]) -> Iterator[Problem]:
    """Within paragraphs that follow each other, with no heading, list or code between them to say it again for."""
    seen: dict[str, _Use] = {}
    previous, count = -1, 0
    for passage in paragraphs:
        source, reported = passage.token.content, False
        if passage.position != previous + 3 or source.startswith(("**", "__", "![")):
            seen = {}
        previous = passage.position
        for line, match in located(source, _SENTENCE.finditer(source), passage.line):
            sentence = " ".join(match[0].split())
            count += 1
            use = _Use(passage.position, count, whole=len(match[0]) == len(source))
            earlier = seen.get(sentence)
            if earlier and not reported and _is_slip(sentence, earlier, use) and _is_prose(sentence, passage):
                reported = True
                yield SENTENCE.at(line, page.language, heading=page.section_of(line), text=sentence)
            seen[sentence] = use


def _is_slip(sentence: str, earlier: _Use, use: _Use) -> bool:
    """Two paragraphs on parallel cases share sentences on purpose."""
    if sentence[-1] not in ".!?。":
        return earlier.whole and use.whole and use.number == earlier.number + 1
    return use.position == earlier.position or use.number == earlier.number + 1 or earlier.whole or use.whole


def _is_prose(sentence: str, passage: Passage) -> bool:
    """Long enough to be no formula, in a paragraph that is more than an image or code."""
    return len(sentence.encode()) >= _SHORTEST_SENTENCE and len(passage.prose) >= _SHORTEST_SENTENCE // 3


def _distant_paragraphs(page: Page, paragraphs: list[Passage]) -> Iterator[Problem]:
    copies: dict[str, list[Passage]] = {}
    for passage in paragraphs:
        if passage.token.level == 1:
            copies.setdefault(" ".join(passage.token.content.split()), []).append(passage)
    repeated = [same for same in copies.values() if len(same) > 1]
    # A page that repeats several paragraphs, or one several times, is a reference whose entries stand alone.
    if len(repeated) != 1 or len(repeated[0]) != 2:
        return
    first, second = repeated[0]
    heading, other = page.section_of(second.line), page.section_of(first.line)
    parallel = set(_WORD.findall(heading.lower())) & set(_WORD.findall(other.lower()))
    is_reference = sum(entry.level > 2 or "`" in page.lines[entry.line - 1] for entry in page.headings) > 1
    if heading != other and not (parallel or is_reference) and len(second.prose.encode()) >= _SHORTEST_PARAGRAPH:
        yield PARAGRAPH.at(second.line, page.language, heading=heading, other=other, text=second.token.content)
