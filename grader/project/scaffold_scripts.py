"""Adds our scripts to a package.json by splicing text, so that every other byte stays as it is."""

import json
import re
from typing import NamedTuple

from grader.errors import FileError

GATE = "grade check"
SCRIPTS = {"grade": "grade run", "grade:check": GATE, "grade:report": "grade report"}

_GATES = re.compile(r"\bgrade[ :]check\b")
_FILLER = re.compile(r"[\s:,]*")
_FIRST_MEMBER = re.compile(r'\{(\s*)"(?:[^"\\]|\\.)*"(\s*:\s*)')


class Spliced(NamedTuple):
    text: str
    added: dict[str, str]
    gated: bool  # whether `npm run check` now runs the gate


def add_scripts(text: str, path: str, runs_hooks: bool) -> Spliced:
    """`runs_hooks` says whether the package manager runs `precheck` and `postcheck` around `check`."""
    try:
        package = json.loads(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise FileError(path, f"not valid JSON: {error.msg}", error.lineno) from None
    if not isinstance(package, dict) or not isinstance(scripts := package.get("scripts", {}), dict):
        raise FileError(path, "it must be a JSON object, and so must its `scripts`")

    added = {name: command for name, command in SCRIPTS.items() if name not in scripts}
    places = ["check", "postcheck", "precheck"] if runs_hooks else ["check"]
    gated = "check" in scripts and any(_GATES.search(str(scripts.get(name, ""))) for name in places)
    if not gated and (free := next((name for name in places if name not in scripts), None)):
        added[free], gated = GATE, True
    return Spliced(_splice(text, added) if added else text, added, gated)


def _splice(text: str, added: dict[str, str]) -> str:
    top = text.index("{")
    first = _FIRST_MEMBER.match(text, top)
    gap, colon = first.groups() if first else ("\n  ", ": ")
    indent = gap.rpartition("\n")[2]
    newline = ("\r\n" if "\r\n" in text else "\n") if "\n" in gap else ""
    outer, inner = (newline + indent, newline + indent * 2) if newline else (gap, gap)
    members = [f'"{name}"{colon}"{command}"' for name, command in added.items()]

    values = _value_spans(text, top)
    if "scripts" in values:
        return _append(text, values["scripts"][0], members, inner, outer)
    scripts = "{" + ",".join(inner + member for member in members) + outer + "}"
    return _append(text, top, [f'"scripts"{colon}{scripts}'], outer, newline)


def _append(text: str, brace: int, members: list[str], gap: str, closing_gap: str) -> str:
    """Adds members to the object that opens at `brace`, spaced like its own, or by the gaps if it is empty."""
    if first := _FIRST_MEMBER.match(text, brace):
        end = max(end for _, end in _value_spans(text, brace).values())
        return text[:end] + "".join(f",{first[1]}{member}" for member in members) + text[end:]
    body = ",".join(gap + member for member in members) + closing_gap
    return text[: brace + 1] + body + text[text.index("}", brace) :]


def _value_spans(text: str, brace: int) -> dict[str, tuple[int, int]]:
    """Where the value of each member starts and ends, in an object that is known to be valid."""

    def skip(at: int) -> int:
        filler = _FILLER.match(text, at)
        return filler.end() if filler else at

    decoder = json.JSONDecoder()
    spans = {}
    at = skip(brace + 1)
    while text[at] != "}":
        name, at = decoder.raw_decode(text, at)
        start = skip(at)
        _, end = decoder.raw_decode(text, start)
        spans[name] = start, end
        at = skip(end)
    return spans
