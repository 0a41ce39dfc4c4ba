"""What the checks hand to the pipeline."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from grader.grading.findings import Severity, one_line, rank

MOST_PER_CHECK = 20
_LONGEST_EXCERPT = 80


class Problem(NamedTuple):
    rule: str
    severity: Severity
    line: int  # from 1, in `Document.lines`
    message: str


class Link(NamedTuple):
    target: str  # as written; "[label]" for a label that the document doesn't define
    line: int


class Inspection(NamedTuple):
    """All that can be known from one document. It depends on the document's path as well as on its text."""

    problems: tuple[Problem, ...]  # all that no other file bears on
    links: tuple[Link, ...]  # for `links.Site` to follow
    anchors: frozenset[str]
    language: str  # of the messages: "en" or "ja"

    def to_data(self) -> dict[str, Any]:
        return {
            "problems": [list(problem) for problem in self.problems],
            "links": [list(link) for link in self.links],
            "anchors": sorted(self.anchors),
            "language": self.language,
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            tuple(map(Problem._make, data["problems"])),
            tuple(map(Link._make, data["links"])),
            frozenset(data["anchors"]),
            data["language"],
        )


class Fault(NamedTuple):
    """One kind of problem, and how to say it in each language."""

    rule: str
    severity: Severity
    en: str
    ja: str

    def at(self, line: int, language: str, **words: str) -> Problem:
        template = self.ja if language == "ja" else self.en
        message = template.format_map({name: _excerpt(text) for name, text in words.items()})
        return Problem(self.rule, self.severity, line, message)


def _excerpt(text: str) -> str:
    """Keeps both ends, since two long paths or sentences tend to differ at one of them."""
    if len(text) > 10 * _LONGEST_EXCERPT:
        text = text[: 5 * _LONGEST_EXCERPT] + text[-5 * _LONGEST_EXCERPT :]
    text = one_line(text)
    half = _LONGEST_EXCERPT // 2
    return text if len(text) <= _LONGEST_EXCERPT else f"{text[:half]}…{text[-half:]}"


def shortlist(problems: Iterable[Problem]) -> list[Problem]:
    """One check's problems by line: each message once, and of too many, the worst."""
    first: dict[str, Problem] = {}
    for problem in sorted(problems, key=lambda problem: (rank(problem.severity), problem.line)):
        first.setdefault(problem.message, problem)
    return sorted(list(first.values())[:MOST_PER_CHECK], key=lambda problem: problem.line)
