"""What counts as the same place in a document, and how a place is named in a suite."""

from grader.markdown import quotes
from grader.markdown.document import Document

_LEAF_BLOCKS = ("paragraph_open", "tr_open", "fence", "code_block", "html_block", "math_block")


def place_of(document: Document, line: int) -> range:
    """The paragraph, table row or code block around a line. A heading stands for the text up to the next one."""
    spans = [(token.type, range(token.map[0] + 1, token.map[1] + 1)) for token in document.tokens if token.map]
    headings = [lines for kind, lines in spans if kind == "heading_open"]
    if heading := next((lines for lines in headings if line in lines), None):
        end = next((lines.start for lines in headings if lines.start > line), len(document.lines) + 1)
        return range(heading.start, end)
    return next((lines for kind, lines in spans if kind in _LEAF_BLOCKS and line in lines), range(line, line + 1))


def quote_at(document: Document, line: int) -> tuple[str, int]:
    """A quote and its occurrence that lead back to this line."""
    quote = "".join(document.lines[line - 1 : line]).strip()
    return quote, quotes.count(document, quote, range(1, line)) + 1
