"""One finding as one comment, and back."""

import re
from html.entities import html5

from grader.grading.findings import SEVERITIES, Finding, one_line
from grader.markdown.limits import Unreadable

_NAMES = "id|severity|rule|line|reason"
_ATTRIBUTE = re.compile(rf'\s*({_NAMES})=(?:"([^"]*)"|(\S*))')
_REFERENCE = re.compile(r"&(?:#([0-9]{1,7})|#[xX]([0-9a-fA-F]{1,6})|([A-Za-z][A-Za-z0-9]{1,31}));")
_ALWAYS = [
    r"&(?=#?[A-Za-z0-9]+;)",  # would read back as a reference
    r"(?:(?<=--)|(?<=--[! ]))>|\A>",  # would end an HTML comment
    r"<(?=!--|[%?])",  # would begin another, or run as ERB or PHP
    r"\{(?=[{%#]|/\*)",  # Liquid, Jinja, Hugo, Vue
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]",  # can't be seen
]
# `*/` would end the comment. And Prettier takes one in a `.md` file for prose, whose markup it respells.
_IN_MDX = [r"[*~]|(?<![^\W_])_|_(?![^\W_])|\\(?![^\W_])|\$(?=\$)"]
_SHORT = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}


def _escape(text: str, mdx: bool, *more: str) -> str:
    pattern = "|".join([*_ALWAYS, *(_IN_MDX if mdx else ()), *more])
    return re.sub(pattern, lambda match: "".join(_SHORT.get(char, f"&#{ord(char)};") for char in match[0]), text)


def _character(match: re.Match[str]) -> str:
    # Not html.unescape(), which drops control characters and reads `&copy=1` as a reference.
    decimal, hexadecimal, name = match.groups()
    if name:
        return html5.get(name + ";", match[0])
    code = int(decimal) if decimal else int(hexadecimal, 16)
    return chr(code) if code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else match[0]


def _unescape(text: str) -> str:
    return one_line(_REFERENCE.sub(_character, text))


def opener(namespace: str) -> re.Pattern[str]:
    """Matches the start of a comment of ours, in either syntax."""
    return re.compile(rf"(<!--|\{{/\*)[ \t]*{re.escape(namespace)}:(finding|dismissed)(?![\w-]*\w)")


def closer(opening: str) -> str:
    return "-->" if opening == "<!--" else "*/}"


def write_comment(finding: Finding, namespace: str, mdx: bool) -> str:
    fields = {"id": finding.id, "severity": finding.severity, "rule": finding.rule, "line": str(finding.line)}
    words = [f"{namespace}:{'dismissed' if finding.dismissed else 'finding'}"]
    words += [name + "=" + _escape(value, mdx, r'[\s"]') for name, value in fields.items() if value]
    if finding.dismissed:
        words.append('reason="' + _escape(finding.dismissed, mdx, '"') + '"')
    words.append(re.sub(rf"^({_NAMES})=", r"\1&#61;", _escape(finding.message, mdx)))
    text = " ".join(words)
    return f"{{/* {text} */}}" if mdx else f"<!-- {text} -->"


def read_comment(kind: str, inside: str, index: int) -> Finding:
    """The finding in what follows `namespace:kind`. Its line is 0 unless the comment states one."""
    fields: dict[str, str] = {}
    position = 0
    while (match := _ATTRIBUTE.match(inside, position)) and match[1] not in fields:
        if match[1] == "reason" and kind != "dismissed":
            break
        fields[match[1]] = _unescape(match[2] or match[3] or "")
        position = match.end()
    fields["message"] = _unescape(inside[position:])
    return checked_finding(fields, dismissed=kind == "dismissed", index=index)


def checked_finding(fields: dict[str, str], *, dismissed: bool, index: int) -> Finding:
    """A finding from its stored fields. What may be a finding is never skipped, so a missing one is an error."""
    for name in ("severity", "rule", "message", *(["reason"] if dismissed else [])):
        if not fields.get(name):
            raise Unreadable(f"this finding has no {name}; mend it or delete it", index)
    severity = next((known for known in SEVERITIES if known == fields["severity"]), None)
    if severity is None:
        raise Unreadable(
            f"this finding's severity is {fields['severity']!r}, not one of {', '.join(SEVERITIES)}", index
        )
    line = int(fields["line"]) if re.fullmatch("[0-9]{1,9}", fields.get("line", "")) else 0
    return Finding(fields.get("id", ""), fields["rule"], severity, line, fields["message"], fields.get("reason", ""))
