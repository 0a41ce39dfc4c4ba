"""The content hash: what a document says, whichever way a formatter spells it."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

from grader.markdown.frontmatter import Frontmatter

# Structure is written with NUL, which no document holds.
_BLOCK = "\0|"
_EMPHASIS = {"em": "\0e", "strong": "\0b", "s": "\0s"}
_EMPHASIS_RUN = re.compile("(?:\0[ebs]){2,}")
# Chinese and Japanese wrap anywhere, and formatters add and remove the spaces beside their characters.
_WIDE = "\u2e80-\u30ff\u3190-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff9f\U00020000-\U0003ffff"
_IDLE_SPACE = re.compile(f" (?:(?=[{_WIDE}]|\0\\|)|(?<=[{_WIDE}] )|(?<=\0\\| ))")
_SCRIPT_LAYOUT = re.compile(r"""\{["'] ["']\}|[;,()]|\s+""")


def content_hash(front: Frontmatter, lines: list[str], tokens: list[Token], mdx: bool) -> str:
    prose, code = _body(lines, tokens, mdx)
    prose = _EMPHASIS_RUN.sub(lambda run: "\0".join(sorted(run[0].split("\0"))), prose)
    prose = prose.replace(f"{_BLOCK}[X] ", f"{_BLOCK}[x] ")
    said = [_values(front.metadata), _words(" ".join(front.remarks))]
    parts = [json.dumps(said, ensure_ascii=False), _words(prose), *map(_composed, code)]
    return hashlib.sha256("\0\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _words(text: str) -> str:
    return _IDLE_SPACE.sub("", " ".join(_composed(text).split()))


def _values(value: Any) -> Any:
    if isinstance(value, dict):
        return {_words(key): _values(item) for key, item in value.items()}
    return [_values(item) for item in value] if isinstance(value, list) else _words(value)


def _script(text: str) -> str:
    return _SCRIPT_LAYOUT.sub("", text).replace("'", '"')


def _body(lines: list[str], tokens: list[Token], mdx: bool) -> tuple[str, list[str]]:
    """The prose with its structure, in which white space is only layout, and the code, in which it counts."""
    out: list[str] = []
    code: list[str] = []
    row, cells = "", 0
    for token in _as_prettier_sees(tokens):
        kind = token.type
        if kind == "inline":
            _inline(token.children or [], out, mdx)
        elif kind in ("td_open", "th_open"):
            cells += 1
            out.append(f"{_BLOCK}{token.attrs.get('style', '') if kind == 'th_open' else ''}{_BLOCK}")
        elif kind in ("td_close", "th_close", "paragraph_close"):
            continue
        elif kind == "tr_open" and token.map:
            row, cells = lines[token.map[0]], 0
        elif kind == "tr_close":
            out.append(_surplus_cells(row, cells))
        elif kind in ("fence", "code_block"):
            out.append(f"{_BLOCK}code {token.info}{_BLOCK}")
            text = token.content.replace("\xa0", " ")
            code.append("\n".join([line.rstrip() for line in text.split("\n")]).strip("\n"))
        elif kind == "definition":
            out.append(f"{_BLOCK}[{token.meta['id']}\0{token.meta['url']}\0{token.meta['title']}{_BLOCK}")
        elif kind == "mdx_esm" or (mdx and kind == "html_block"):
            out.append(_script(token.content))
        else:
            label = token.info if kind in ("admonition_open", "footnote_open") else token.attrs.get("start", "")
            out.append(f"{_BLOCK}{kind} {token.tag} {label}{_BLOCK}{token.content}")
    return "".join(out) + _BLOCK, code


def _as_prettier_sees(tokens: list[Token]) -> Iterator[Token]:
    """An admonition with no blank line after its opening is one paragraph to a formatter, which unindents it."""
    merged: list[bool] = []  # for each open admonition
    for index, token in enumerate(tokens):
        if token.type == "admonition_open" and token.map:
            first = tokens[index + 1]
            is_text = first.type == "paragraph_open" and first.map is not None and first.map[0] == token.map[0] + 1
            merged.append(is_text or first.type == "admonition_close")
            if merged[-1]:
                yield Token("paragraph_open", "p", 1)
                yield Token("inline", "", 0, children=[Token("text", "", 0, content=token.info + " ")])
                continue
        elif token.type == "admonition_close":
            if merged.pop():
                continue
        elif merged and merged[-1] and tokens[index - 1].type == "admonition_open":
            continue
        yield token


def _surplus_cells(row: str, shown: int) -> str:
    """The parser drops cells beyond the header's, but their words are still in the file."""
    row = row.strip().lstrip("> \t").removeprefix("|")
    surplus = escapedSplit(row)[shown:] if row.removesuffix("|").count("|") >= shown else []
    return f"{_BLOCK}{' '.join(surplus)}{_BLOCK}"


def _inline(tokens: list[Token], out: list[str], mdx: bool) -> None:
    for token in tokens:
        kind = token.type
        if kind in ("text", "text_special"):
            out.append(token.content)
        elif kind in ("softbreak", "hardbreak"):
            out.append(" ")  # two stray spaces at the end of a line make a hard break
        elif token.tag in _EMPHASIS:
            out.append(_EMPHASIS[token.tag])
        elif kind == "code_inline":
            out.append(f"\0`{token.content.strip()}\0`")
        elif kind == "html_inline":
            out.append(_script(token.content) if mdx else f"\0<{token.content}")
        else:
            attrs = token.attrs
            out.append(f"\0{kind}\0({attrs.get('href', attrs.get('src', ''))}\0({attrs.get('title', '')}\0)")
            if kind == "image":
                _inline(token.children or [], out, mdx)
                out.append("\0)")
