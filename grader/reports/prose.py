"""A document as inert HTML. Its raw HTML is shown as source, and its links and images become plain labels."""

from bisect import bisect_right
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from markdown_it.token import Token

from grader.markdown.document import Document

# The only elements that a document can bring about. None gets an attribute from it but a label's title.
_ELEMENTS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "blockquote", "em", "strong", "s", "hr"}
_ELEMENTS |= {"table", "thead", "tbody", "tr", "th", "td"}
_LONGEST_ADDRESS = 300  # an image can be a data URL of any size


class Prose(NamedTuple):
    title: str = ""
    frontmatter: str = ""
    html: str = ""
    places: tuple[int, ...] = ()  # for each marked line, the `data-place` of the innermost element that holds it


def render_prose(document: Document, marked: Iterable[int]) -> Prose:
    """`marked` are lines of the file on disk."""
    starts = {
        at: document.disk_line(token.map[0] + 1)
        for at, token in enumerate(document.tokens)
        if token.map and not token.hidden and token.type != "inline"
    }
    blocks, lines = list(starts), list(starts.values())
    places = tuple(blocks[max(bisect_right(lines, line) - 1, 0)] if blocks else 0 for line in marked)
    marks = {at: f' data-place="{at}"' for at in places}
    html = "".join([_block(token, marks.get(at, ""), document.lines) for at, token in enumerate(document.tokens)])
    return Prose(_title(document), document.frontmatter_text, html, places)


def _title(document: Document) -> str:
    if isinstance(title := document.metadata.get("title"), str):
        return title
    for opening, content in zip(document.tokens, document.tokens[1:], strict=False):
        if opening.tag == "h1":
            words = "".join(word.content for word in content.children or () if word.type in ("text", "code_inline"))
            return words.partition("{#")[0].strip()
    return ""


def _block(token: Token, mark: str, lines: list[str]) -> str:
    if token.hidden or (token.type == "definition" and not mark):
        return ""
    if token.type == "inline":
        return "".join(map(_inline, token.children or ()))
    if token.tag in _ELEMENTS:
        start = f' start="{int(token.attrs["start"])}"' if "start" in token.attrs else ""
        return f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}{start}{mark}>"
    if token.nesting:  # an admonition or a footnote
        label = escape(f"[^{token.info}]" if token.type == "footnote_open" else token.info)
        return "</blockquote>" if token.nesting < 0 else f'<blockquote{mark}><p class="source">{label}</p>'
    if token.type in ("fence", "code_block"):
        return f"<pre{mark}>{escape(token.content.rstrip())}</pre>"
    source = "\n".join(lines[slice(*token.map)]) if token.map and token.type == "definition" else token.content
    return f'<pre class="source"{mark}>{escape(source.rstrip())}</pre>'


def _inline(token: Token) -> str:
    match token.type:
        case "softbreak":
            return "\n"
        case "hardbreak":
            return "<br>"
        case "code_inline":
            return f"<code>{escape(token.content)}</code>"
        case "html_inline":
            return f'<span class="source">{escape(token.content)}</span>'
        case "link_open":
            return _label("link", token.attrs["href"])
        case "link_close":
            return "</span>"
        case "image":
            return f"{_label('image', token.attrs['src'])}{escape(token.content)}</span>"
    if token.tag in _ELEMENTS:
        return f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>"
    return escape(token.content)


def _label(kind: str, address: object) -> str:
    return f'<span class="{kind}" title="{escape(str(address)[:_LONGEST_ADDRESS])}">'
