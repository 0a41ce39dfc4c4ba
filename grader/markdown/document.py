"""A Markdown file, split into what its author wrote and what `grade` keeps in it."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from grader.errors import FileError
from grader.grading.findings import Finding, Record
from grader.markdown import fingerprint
from grader.markdown.body import read_body
from grader.markdown.frontmatter import read_frontmatter
from grader.markdown.grade_block import add_block, find_block, obstacle, remove_block, update_block
from grader.markdown.limits import MAX_BYTES, TOO_LARGE, Unreadable
from grader.markdown.source import Row, decode, is_blank
from grader.markdown.yaml_text import DEFAULT_STYLE, Style

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # JSON can spell one, but no file can hold it


def parse(data: bytes, path: str, *, namespace: str = "specdojo", mdx: bool = False) -> "Document":
    if len(data) > MAX_BYTES:
        raise FileError(path, TOO_LARGE)
    try:
        return Document(data, path, namespace, mdx)
    except Unreadable as fault:
        raise FileError(path, fault.cause, fault.index + 1) from None


class Document:
    """Made by `parse`, and never changed."""

    def __init__(self, data: bytes, path: str, namespace: str, mdx: bool) -> None:
        self.data = data
        self.path = path
        self.namespace = namespace
        self.mdx = mdx
        self.form, rows = decode(data, path)

        front = read_frontmatter([row.text for row in rows])
        self._stored_head, rows = rows[: front.size], rows[front.size :]
        self._block = find_block(self._stored_head, front, namespace)
        self._gap: list[Row] = []  # the blank line after frontmatter that is wholly ours
        self.head = self._stored_head  # the author's frontmatter
        if self._block:
            self.head = remove_block(self.head, front, namespace, self._block)
            front = read_frontmatter([row.text for row in self.head])
            if not self.head and rows and is_blank(rows[0].text):
                self._gap, rows = rows[:1], rows[1:]
        self._front = front
        self._obstacle = obstacle(front, namespace)
        self._stored_body = rows
        self.body = read_body(rows, namespace, mdx)

        self.metadata = front.metadata
        self.lines = self.body.lines
        self.tokens = self.body.tokens
        self.env = self.body.env

    @cached_property
    def frontmatter_text(self) -> str:
        return "".join([row.text + "\n" for row in self.head])

    @cached_property
    def text(self) -> str:
        """What an agent is shown."""
        return self.frontmatter_text + "".join([line + "\n" for line in self.lines])

    @cached_property
    def content_hash(self) -> str:
        return fingerprint.content_hash(self._front, self.lines, self.tokens, self.mdx)

    @cached_property
    def record(self) -> Record:
        return Record(self._block.grade if self._block else None, self.body.findings())

    @cached_property
    def unspliceable(self) -> str:
        """Why the record can't be kept in this document, if it can't."""
        return self._obstacle or ("" if self.body.places.safe else "it has no safe place for a comment")

    def disk_line(self, line: int) -> int:
        """The line of the file that holds this line of `lines`."""
        return self.body.numbers[self.body.clamp(line) - 1] if self.lines else 1

    def in_order(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        """Findings as either store keeps them."""
        clamped = (
            found._replace(
                line=self.body.clamp(found.line),
                message=_HALF_CHARACTER.sub("\ufffd", found.message),
                dismissed=_HALF_CHARACTER.sub("\ufffd", found.dismissed),
            )
            for found in findings
        )
        return tuple(sorted(clamped, key=lambda finding: (finding.line, finding.id)))

    def render(self, record: Record, style: Style = DEFAULT_STYLE) -> bytes:
        """The file with this record in place of its own. An empty record gives the file as its author wrote it."""
        findings = self.in_order(record.findings)
        same_comments = Counter(findings) == Counter(self.record.findings) and all(
            comment.mdx == self.mdx for comment in self.body.comments
        )
        if same_comments and record.grade == self.record.grade:
            return self.data
        if record != Record() and self.unspliceable:
            raise FileError(self.path, f"the grade can't be kept in this document: {self.unspliceable}")
        body = self._stored_body if same_comments else self.body.with_comments(findings, self.namespace, self.head)
        data = self.form.encode(self.form.join(self._with_grade(body, record, style)))
        self._verify(data, Record(record.grade, findings))
        return data

    def _with_grade(self, body: list[Row], record: Record, style: Style) -> list[Row]:
        if record.grade is None:
            return self.head + body
        if not self._block:
            return add_block(self.head + body, self._front, self.namespace, record.grade, style)
        return update_block(self._stored_head, record.grade, self._block, style) + (self._gap + body if body else [])

    def _verify(self, data: bytes, record: Record) -> None:
        try:
            again = parse(data, self.path, namespace=self.namespace, mdx=self.mdx)
        except FileError as error:
            raise FileError(self.path, f"left alone, since it could not be read back: {error.cause}") from None
        if again.text != self.text or again.metadata != self.metadata:
            raise FileError(self.path, "left alone, since writing the grade would change its content")
        if again.record.grade != record.grade or Counter(again.record.findings) != Counter(record.findings):
            raise FileError(self.path, "left alone, since its grade would not read back the same")
