"""A result with every kind of document, and text that means something in each format."""

from grader.grading.score import Grade
from grader.pipeline.results import CheckedDocument, CheckResult, Failure, ShownFinding

RULES = {"verifiability": "Can each claim be checked?", "clarity": "Is it clear?", "links": "Do links lead anywhere?"}
AWKWARD = (
    "Ask @docs-team/leads about #12, <img src=x> & <!-- [a](http://example.com) {0} | `x` ``y`` *b* _c_ ~~d~~ $e$ "
    "\\ &amp; 100%0A ::error::x ##[group] ]]> :tada: www.example.com a@example.com 「日本語」"
)
AWKWARD_PATH = "docs/a, b: 100% `日本語` #1.md"


def finding(severity="major", line=7, message="No limit is given.", rule="verifiability", id="F001"):
    return ShownFinding(id, rule, severity, line, message)


def document(path="docs/a.md", *findings):
    serious = [each for each in findings if each.severity in ("blocker", "major")]
    grade = Grade("needs-work" if serious else "pass", 90, {}, {})
    failures = (Failure(f"{len(serious)} major findings", f"grade fix {path}", "findings"),) if serious else ()
    return CheckedDocument(path, "current", grade, findings, failures=failures)


def result(*documents):
    return CheckResult(documents, RULES)


def out_of_date(status):
    grade = None if status == "error" else Grade("incomplete", None, {}, {})
    failure = Failure(f"the reason for {status}", f"grade run docs/{status}.md", "status")
    return CheckedDocument(f"docs/{status}.md", status, grade, failures=(failure,))


STATUSES = ("stale", "ungraded", "inconsistent", "error")
MIXED = result(
    document("docs/clean.md"),
    document("docs/minor.md", finding("minor", 3, "Wordy.", "clarity"), finding("note", 9, "An aside.", id="F002")),
    document(AWKWARD_PATH, finding(message=AWKWARD)),
    document("docs/worst.md", finding("blocker", 12, "Bell \x07, escape \x1b[2J and \ufffe.")),
    *map(out_of_date, STATUSES),
    CheckedDocument(
        "docs/low.md", "current", Grade("pass", 80, {}, {}), failures=(Failure("80, under 95", "grade fix", "score"),)
    ),
)
