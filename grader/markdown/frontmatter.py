"""Tells frontmatter from body, in the forms that site generators read."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from grader.markdown.limits import MAX_DEPTH, TOO_DEEP, Unreadable
from grader.markdown.source import is_blank
from grader.markdown.yaml_tree import BrokenYaml, Node, read_yaml

_LANGUAGES = {
    "---": "YAML",
    "---yaml": "YAML",
    "+++": "TOML",
    "---toml": "TOML",
    ";;;": "JSON",
    "---json": "JSON",
    "---js": "JavaScript",
    "---javascript": "JavaScript",
}
_KEY = re.compile(r"""\s*(?:[\w$][\w.$/-]*|"[^"]*"|'[^']*') *:(?:\s|$)""")
# Pandoc's title block, and the `Key: value` header of MkDocs and Pelican, count only on a file's first line.
_BARE_HEADER = re.compile(r"% |[A-Za-z0-9_-]+:[ \t]+\S")


@dataclass
class Frontmatter:
    size: int = 0  # lines, delimiters included
    root: Node | None = None  # YAML only; its lines count from the one after the opening delimiter
    metadata: dict[str, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)  # words that `metadata` leaves out, such as comments
    unspliceable: str = ""


def read_frontmatter(lines: list[str]) -> Frontmatter:
    start = next((index for index, line in enumerate(lines) if not is_blank(line)), None)
    if start is None:
        return Frontmatter()
    try:
        found = _read(lines[start:])
    except Unreadable as fault:
        if start and isinstance(fault, BrokenYaml):
            return Frontmatter()
        raise Unreadable(fault.cause, fault.index + start) from None
    if found and start:
        # Some generators read this as frontmatter and others as text, so neither it nor the top of the file is safe.
        return Frontmatter(
            start + found.size, None, found.metadata, found.remarks, "blank lines precede its frontmatter"
        )
    if not found and _BARE_HEADER.match(lines[0]):
        return Frontmatter(unspliceable="it begins with a metadata header that must stay on the first line")
    return found or Frontmatter()


def _read(lines: list[str]) -> Frontmatter | None:
    opener = lines[0].rstrip()
    if opener.startswith("{"):
        return _bare_json(lines)
    language = _LANGUAGES.get(opener)
    if not language:
        return None
    closers = (opener[:3], "...") if language == "YAML" else (opener[:3],)
    close = next((index for index in range(1, len(lines)) if lines[index].rstrip() in closers), None)
    if close is None:
        if language == "YAML" and len(lines) > 1 and _KEY.match(lines[1]):
            raise BrokenYaml("the frontmatter is never closed; end it with a line of ---", 0)
        return None
    inside = lines[1:close]
    if language == "YAML":
        return _yaml(inside)
    metadata, remarks = _foreign(language, "\n".join(inside))
    return Frontmatter(close + 1, None, metadata, remarks, f"its frontmatter is {language}")


def _yaml(inside: list[str]) -> Frontmatter | None:
    try:
        tree = read_yaml(inside)
    except Unreadable as fault:
        if _meant_as_yaml(inside):
            raise type(fault)(f"frontmatter: {fault.cause}", fault.index + 1) from None
        return None
    root = tree.root
    if root is None:
        return Frontmatter(len(inside) + 2, remarks=tree.comments)
    if root.kind != "mapping":
        return None  # prose between two rules
    keys = [key.text for key, _ in root.pairs()]
    # Of a repeated key, `metadata` holds only the last value.
    repeats = inside if len(set(keys)) < len(keys) else []
    reason = "its frontmatter is in flow style" if root.flow else ""
    return Frontmatter(len(inside) + 2, root, root.data(typed=False), tree.comments + repeats, reason)


def _meant_as_yaml(inside: list[str]) -> bool:
    """Whether lines that don't parse are broken frontmatter, rather than prose between two rules."""
    said = [line for line in inside if not is_blank(line) and not line.lstrip().startswith("#")]
    keys = [line for line in said if _KEY.match(line)]
    if not is_blank(inside[0]):
        return bool(keys)
    return bool(keys) and keys[0] == said[0] and (keys[0][0].islower() or len(keys) * 2 > len(said) > 1)


def _bare_json(lines: list[str]) -> Frontmatter | None:
    """Hugo's form: an object at the top of the file."""
    text = "\n".join(lines)
    if not re.match(r'\s*\{\s*"', text):
        return None
    try:
        value, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return None
    size = text.count("\n", 0, end) + 1
    if not lines[size - 1].rstrip().endswith("}") or text[end:].partition("\n")[0].strip():
        return None
    return Frontmatter(size, None, _as_strings(value), [], "its frontmatter is JSON")


def _foreign(language: str, text: str) -> tuple[dict[str, Any], list[str]]:
    import tomllib

    try:
        if language == "TOML":
            return _as_strings(tomllib.loads(text + "\n")), re.findall(r"(?m)^[ \t]*#(.*)", text)
        if language == "JSON":
            # Hexo leaves the braces out.
            return _as_strings(json.loads(text if text.lstrip().startswith("{") else "{" + text + "}")), []
    except ValueError as error:
        line = re.search(r"line (\d+)", str(error))
        cause = re.sub(r"(: line \d| \(at ).*", "", str(error))
        raise Unreadable(f"frontmatter: broken {language}: {cause}", int(line[1]) if line else 0) from None
    except RecursionError:
        raise Unreadable(f"the frontmatter is {TOO_DEEP}", 0) from None
    return {}, [text]


def _as_strings(value: Any, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        raise Unreadable(f"the frontmatter is {TOO_DEEP}", 0)
    if isinstance(value, dict):
        return {key: _as_strings(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_strings(item, depth + 1) for item in value]
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)
