"""Part of `structure`: each row of a table has the header's number of cells."""

import re
from collections.abc import Iterator

from grader.checks.page import Page
from grader.checks.problem import Fault, Problem

TOO_MANY = Fault(
    "structure",
    "minor",
    'The table row "{row}" has more cells than the header, so its end is not shown; add a column, or escape the "|".',
    "表の行「{row}」は見出し行よりセルが多く、末尾が表示されません。列を追加するか、「|」をエスケープしてください。",
)
TOO_FEW = Fault(
    "structure",
    "minor",
    'The table row "{row}" has fewer cells than the header; add the missing cell, even if it is empty.',
    "表の行「{row}」は見出し行よりセルが少なくなっています。空欄であっても不足しているセルを追加してください。",
)
NOT_A_TABLE = Fault(
    "structure",
    "major",
    'The table headed "{row}" shows as plain text, since its header and its "---" row differ in cells; match them.',
    "「{row}」で始まる表は見出し行と区切り行のセル数が異なるため、表として表示されません。セル数を揃えてください。",
)

_DELIMITER = re.compile(r"\|(?: *+:?-++:? *+\|)++")
_CODE_SPAN = re.compile(r"`[^`]*+`")
_QUOTE_MARKS = " \t>"
# Template tags, comments and math may hold a "|" that is gone before the table is parsed.
_PREPROCESSED = re.compile(r"\{[{%]|<!--|\$[^$]*+\$|\[\[|<code")


def check(page: Page) -> Iterator[Problem]:
    if "|" not in page.source:
        return
    for token in page.tokens:
        if token.type == "table_open" and token.map and token.map[0] + 1 not in page.verbatim:
            yield from _ragged_rows(page, *token.map)
    for passage in page.passages:
        if passage.token.content.startswith("|"):
            header, _, rest = passage.token.content.partition("\n")
            delimiter = rest.partition("\n")[0].strip()
            if not _DELIMITER.fullmatch(delimiter) or _PREPROCESSED.search(header):
                continue
            if len(_cells(_CODE_SPAN.sub("x", header))) != len(_cells(delimiter)):
                yield NOT_A_TABLE.at(passage.line, page.language, row=header)


def _ragged_rows(page: Page, start: int, end: int) -> Iterator[Problem]:
    columns = len(_cells(page.lines[start + 1]))
    short = []
    for line, row in enumerate(page.lines[start + 2 : end], start + 3):
        cells = _cells(row)
        if len(cells) == columns or _PREPROCESSED.search(row):
            continue
        # MkDocs and Jekyll let code hold a bare "|".
        if any(cell.strip() for cell in _cells(_CODE_SPAN.sub("x", row))[columns:]):
            yield TOO_MANY.at(line, page.language, row=row)
        elif 1 < len(cells) + _ends_in_an_empty_cell(row) < columns:
            short.append(TOO_FEW.at(line, page.language, row=row))
    # Where several rows stop early, the author leaves out empty cells on purpose.
    if len(short) == 1:
        yield from short


def _ends_in_an_empty_cell(row: str) -> bool:
    """In a row that doesn't open with "|", the last one is no border."""
    return not row.lstrip(_QUOTE_MARKS).startswith("|") and row.rstrip().endswith("|")


def _cells(row: str) -> list[str]:
    return row.replace("\\|", "").lstrip(_QUOTE_MARKS).rstrip().removeprefix("|").removesuffix("|").split("|")
