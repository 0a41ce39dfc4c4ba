"""Validating proposed fixes: exact, small, and free of facts that nobody supplied."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pydantic import Field

from grader.grading.findings import Finding, one_line
from grader.pipeline.replies import RejectedError, Shape, parse_reply
from grader.pipeline.validate import excerpt, numbering_faults

MOST_GROWTH_PER_FINDING = 400  # characters
MOST_GROWTH_SHARE = 10  # all fixes together may add a tenth to a document, or what two findings may if that is more
_URL = r"https?://[^\s<>()\[\]\"'`]*[^\s<>()\[\]\"'`.,;:!?。、]"
_ADDRESS = r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_FACT = re.compile(rf"{_URL}|{_ADDRESS}|\d+(?:[.,:]\d+)*", re.ASCII)
_CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
_LIST_NUMBER = re.compile(r"^[ \t]*\d+[.)] ", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\b(?:TODO|TBD|FIXME)\b")


class _Replacement(Shape):
    old: str
    occurrence: int = Field(0, ge=0, strict=True)
    new: str


class _Fix(Shape):
    number: int = Field(strict=True)
    replacements: tuple[_Replacement, ...] = ()
    question: str = ""


class FixAnswer(Shape):
    fixes: list[_Fix]


class Edit(NamedTuple):
    start: int
    end: int
    new: str

    @property
    def growth(self) -> int:
        return len(self.new) - (self.end - self.start)


class Proposal(NamedTuple):
    edits: tuple[Edit, ...]
    mended: tuple[Finding, ...]
    questions: tuple[tuple[Finding, str], ...]


def validate_fixes(
    reply: str, text: str, findings: Sequence[Finding], sources: Sequence[str], facts: Sequence[str], namespace: str
) -> Proposal:
    """`text` is the document, `sources` its references, and `facts` what the author has added."""
    fixes = parse_reply(reply, FixAnswer).fixes
    faults = numbering_faults((fix.number for fix in fixes), len(findings), "finding")
    if faults:
        raise RejectedError(*faults)
    established = "\n".join([text, *sources, *facts])
    allowance = sum(map(len, facts))
    edits: set[Edit] = set()
    mended, questions = [], []
    for fix in sorted(fixes, key=lambda fix: fix.number):
        finding, question = findings[fix.number - 1], one_line(fix.question)
        own_edits: list[Edit] = []
        own_faults: list[str] = []
        for replacement in fix.replacements:
            try:
                own_edits.append(_edit(text, replacement))
            except RejectedError as rejection:
                own_faults += rejection.reasons
            # A count or a section number is worked out from the text, and the finding's message gives it.
            own_faults += _additions(replacement, f"{established}\n{finding.message}", namespace)
        if bool(fix.replacements) == bool(question):
            own_faults.append("give either replacements or a question")
        if (growth := sum(edit.growth for edit in own_edits)) > MOST_GROWTH_PER_FINDING + allowance:
            own_faults.append(f"it adds {growth} characters; add at most {MOST_GROWTH_PER_FINDING}, or ask the author")
        faults += [f"finding {fix.number}: {fault}" for fault in own_faults]
        edits.update(own_edits)
        if question:
            questions.append((finding, question))
        else:
            mended.append(finding)

    ordered = sorted(edits)
    faults += [
        f"two replacements overlap at {excerpt(text[second.start : first.end])}; give one, under each finding"
        for first, second in pairwise(ordered)
        if second.start < first.end
    ]
    most = max(2 * MOST_GROWTH_PER_FINDING, len(text) // MOST_GROWTH_SHARE) + allowance
    if (growth := sum(edit.growth for edit in ordered)) > most:
        faults.append(f"together the replacements add {growth} characters; add at most {most}")
    if faults:
        raise RejectedError(*faults)
    return Proposal(tuple(ordered), tuple(mended), tuple(questions))


def _edit(text: str, replacement: _Replacement) -> Edit:
    old, occurrence = replacement.old, replacement.occurrence
    starts = [match.start() for match in re.finditer(re.escape(old), text)] if old else []
    if not starts:
        raise RejectedError(f"`old` {excerpt(old)} is not in the document; copy it exactly, line breaks included")
    if occurrence > len(starts) or (not occurrence and len(starts) > 1):
        raise RejectedError(f"`old` {excerpt(old)} stands {len(starts)} time(s); say which with `occurrence`")
    if old == replacement.new:
        raise RejectedError(f"the replacement of {excerpt(old)} changes nothing")
    start = starts[max(occurrence, 1) - 1]
    return Edit(start, start + len(old), replacement.new)


def _additions(replacement: _Replacement, established: str, namespace: str) -> list[str]:
    """What the new text brings in that it must not."""
    old, new = replacement.old, replacement.new
    invented = set(_FACT.findall(_LIST_NUMBER.sub("", new))) - set(_FACT.findall(established))
    invented |= {
        code for code in _CODE.findall(new) if any(word not in established for word in re.findall(r"\w+", code))
    }
    faults = [
        f"{excerpt(fact)} is nowhere in the document or its references; invent nothing, ask the author instead"
        for fact in sorted(invented)
    ]
    if len(_PLACEHOLDER.findall(new)) > len(_PLACEHOLDER.findall(old)):
        faults.append("a placeholder mends nothing; ask the author instead")
    if any(new.count(mark) > old.count(mark) for mark in (f"{namespace}:", "<!--", "<script", "{/*")):
        faults.append("a fix can't add comments, scripts or grades")
    return faults
