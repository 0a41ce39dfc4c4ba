"""Which language the checks' messages are in."""

import re

_KANA = re.compile(r"[ぁ-ヺ]+")
_JAPANESE = re.compile(r"(?:ja|jp|jpn|japanese|日本語)(?![a-z])", re.I)
_SAMPLE = 5000
# Japanese technical prose is about a third kana; an English page that quotes some has far less.
_LEAST_KANA = 0.05


def message_language(prose: str, setting: str | None) -> str:
    """Any language but Japanese gets English messages."""
    if setting:
        return "ja" if _JAPANESE.match(setting.strip()) else "en"
    sample = "".join(prose[:: len(prose) // _SAMPLE + 1].split())
    return "ja" if sum(map(len, _KANA.findall(sample))) > _LEAST_KANA * len(sample) else "en"
