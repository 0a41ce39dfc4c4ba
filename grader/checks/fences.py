"""Part of `structure`: a code fence is closed before the text goes on."""

import re
from collections.abc import Iterator

from markdown_it.token import Token

from grader.checks.page import Page
from grader.checks.problem import Fault, Problem
from grader.markdown.parser import is_unclosed_fence

SWALLOWS_TEXT = Fault(
    "structure",
    "major",
    'The code block that begins "{code}" is not closed, so the text after it shows as code; add the closing fence.',
    "「{code}」で始まるコードブロックが閉じられておらず、後続の本文がコードとして表示されます。閉じるフェンスを追加してください。",
)
UNCLOSED = Fault(
    "structure",
    "minor",
    'The code block that begins "{code}" is not closed; add the closing fence.',
    "「{code}」で始まるコードブロックが閉じられていません。閉じるフェンスを追加してください。",
)
STRAY = Fault(
    "structure",
    "minor",
    "The document ends with a code fence that closes nothing; remove it, or add the fence that should open it.",
    "文書の末尾に対応する相手のないコードフェンスがあります。削除するか、開始のフェンスを追加してください。",
)

_OPENER = re.compile(r"^(`{3,}+|~{3,}+) ?[A-Za-z][^`\n]*+$", re.M)
_HEADING = re.compile(r"\n\n#{2,6} \S")
_SENTENCE = re.compile(r"\n\n(?:[A-Z][a-z]*+,?(?: [^\s=(){};]++){3}|[ぁ-ヺ一-龠])")
_HOLDS_MARKDOWN = ("md", "markdown", "{")


def check(page: Page) -> Iterator[Problem]:
    for token in page.tokens:
        # A nested fence ends with its list item or quote, which bounds the harm.
        if token.type != "fence" or token.level or not token.map or token.map[0] + 1 in page.verbatim:
            continue
        if fault := _fault(token):
            yield fault.at(token.map[0] + 1, page.language, code=token.content.lstrip().partition("\n")[0])
            return  # from here on, every fence is read the wrong way round


def _fault(fence: Token) -> Fault | None:
    if is_unclosed_fence(fence):
        if not fence.content.strip():
            return STRAY
        return _by_harm(fence, fence.content)
    # The next block's closing fence closed this one.
    if fence.markup in fence.content and not fence.info.strip().startswith(_HOLDS_MARKDOWN):
        for opener in _OPENER.finditer(fence.content):
            if opener[1] == fence.markup:
                return _by_harm(fence, fence.content[: opener.start()])
    return None


def _by_harm(fence: Token, code: str) -> Fault:
    """Sentences may belong in a block that names no programming language."""
    holds_text = fence.info.strip() in ("", "text", "txt", "md", "markdown")
    swallowed = _HEADING.search(f"\n{code}") or (not holds_text and _SENTENCE.search(code))
    return SWALLOWS_TEXT if swallowed else UNCLOSED
