"""Sizing text without a tokenizer, which would differ by model and be slow to load."""


def estimate_tokens(text: str) -> int:
    """Errs high for today's tokenizers: 3.5 ASCII characters a token, and a token for any other character."""
    ascii_characters = len(text.encode("ascii", "ignore"))
    return int(ascii_characters / 3.5) + len(text) - ascii_characters + 1
