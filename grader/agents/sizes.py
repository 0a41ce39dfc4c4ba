"""Sharing a context between prompt and reply, and noticing a prompt that a server cut short."""

import re

UNKNOWN_CONTEXT = 128_000  # where it is smaller, the server's refusal makes the pipeline split the document
REPLY_ROOM = 16_384

_FILLER = re.compile(r"(\W)\1+")  # runs of spaces and dashes, of which a token can hold dozens
_CJK = re.compile("[\u3040-\u9fff\uac00-\ud7af]")


def prompt_room(context: int, max_output_tokens: int | None = None) -> int:
    if max_output_tokens and max_output_tokens < context:
        return context - max_output_tokens
    return context - min(context // 4, REPLY_ROOM)


class CutDetector:
    """Judges the prompt sizes that one server reports.

    A low count alone proves nothing: stand-in servers report a constant, and some real ones leave out cached tokens.
    A cut prompt's count is also a ceiling, which no other count has passed.
    """

    def __init__(self) -> None:
        self._counts: set[int] = set()

    def was_cut(self, prompt: str, count: int) -> bool:
        self._counts = {count, min(self._counts, default=count), max(self._counts, default=count)}
        if count < 500 or count < max(self._counts) - 8:
            return False
        text = _FILLER.sub(r"\1", prompt)
        # Default contexts are powers of two, and Ollama cuts to one, give or take a few tokens.
        if any(abs(count - 2**power) <= 2 for power in range(11, 18)):
            cjk = len(_CJK.findall(text))
            return count < (len(text) - cjk) / 5 + cjk / 2
        server_counts = min(self._counts) < count - 8
        return server_counts and count < len(text) / 8
