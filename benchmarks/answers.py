"""Scripted replies that pass the validator. They exercise the plumbing, and say nothing of quality."""

import json
import re
from zlib import crc32

_TASKS_A_FINDING = 4
_FENCED = re.compile(r"^(`{5,})markdown\n(.*?)\n\1$", re.DOTALL | re.MULTILINE)
_LISTED = re.compile(r"^(\d+)\. \[\w+\] ", re.MULTILINE)


def to_grade(task: str) -> str:
    """Keeps each previous finding, and raises a minor in one task of four."""
    document = next(_FENCED.finditer(task))[2]
    passages = [line for line in document.rpartition("\n---\n")[2].split("\n") if len(line) > 30] or [document]
    chance = crc32(task.encode())
    quote = passages[chance % len(passages)].strip()[:40]
    numbers = list(map(int, _LISTED.findall(task.rpartition("\n## ")[2])))
    if task.startswith("# Mending"):
        return json.dumps({"fixes": [{"number": number, "question": "Which is meant?"} for number in numbers]})
    previous = [
        {"number": number, "reason": "Unchanged.", "status": "unresolved", "quote": quote} for number in numbers
    ]
    message = f'The passage that begins "{quote}" can be read in two ways; say which of them is meant.'
    raises = not numbers and chance // len(passages) % _TASKS_A_FINDING == 0
    findings = [{"quote": quote, "message": message, "severity": "minor"}] if raises else []
    return json.dumps({"previous": previous, "findings": findings}, ensure_ascii=False)


def to_promptfoo(prompt: str) -> str:
    passes = crc32(prompt.encode()) % _TASKS_A_FINDING > 0
    return json.dumps({"reason": "A scripted verdict.", "pass": passes, "score": int(passes)})
