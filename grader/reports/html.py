"""The page that `grade report` writes. This gathers its data; the scripts in assets/ draw it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from json import loads
from pathlib import Path

from grader.errors import FileError, GradeError
from grader.grading.findings import rank
from grader.grading.similarity import similar
from grader.pipeline.results import CheckedDocument, CheckResult, ShownFinding
from grader.project.project import Project
from grader.project.workers import in_workers
from grader.reports.page import ASSETS, TEMPLATES, render_page
from grader.reports.problems import remedy_parts, worst_documents_first
from grader.reports.prose import Prose, render_prose
from grader.storage.files import work_dir, write_bytes

_KANA = re.compile("[\u3041-\u30fa]")


def write_report(result: CheckResult, project: Project, output: Path | None = None) -> Path:
    """Returns the absolute path of the page."""
    output = output.resolve() if output else work_dir(project.root) / "report.html"
    # Otherwise `--output docs/*.md`, a slip of the shell, would replace the first document.
    if output.suffix.lower() not in (".html", ".htm"):
        raise GradeError(f"{output}: the report's name must end in .html")
    write_bytes(output.parent, output.name, render_report(result, project).encode(), durable=False)
    return output


def render_report(result: CheckResult, project: Project) -> str:
    documents = worst_documents_first(result.documents)
    in_use = {
        rule: None
        for document in documents
        for rule in (
            *(document.grade.levels if document.grade else ()),
            *document.outdated,
            *(finding.rule for finding in (*document.findings, *document.dismissed)),
        )
    }
    return render_page(
        TEMPLATES / "report.html",
        title=project.root.name,
        styles=[ASSETS / "report.css"],
        scripts=[ASSETS / f"report-{part}.js" for part in ("state", "overview", "document", "main")],
        data={
            "made": datetime.now(UTC).isoformat(timespec="seconds"),
            "rules": [[rule, result.rules.get(rule, "")] for rule in result.rules | in_use if rule in in_use],
            "documents": list(in_workers(lambda at: _document(documents[at], project), range(len(documents)))),
            "words": loads((ASSETS / "report-words.json").read_text(encoding="utf-8")),
        },
    )


def group(findings: Iterable[ShownFinding]) -> list[list[ShownFinding]]:
    """Joins those findings of one place that are one problem seen from several viewpoints. The worst leads."""
    groups: list[list[ShownFinding]] = []
    for finding in sorted(findings, key=lambda finding: (bool(finding.dismissed), rank(finding.severity))):
        for members in groups:
            if (
                all(member.rule != finding.rule for member in members)
                and bool(members[0].dismissed) == bool(finding.dismissed)
                and any(similar(member.message, finding.message) for member in members)
            ):
                members.append(finding)
                break
        else:
            groups.append([finding])
    return groups


def _document(checked: CheckedDocument, project: Project) -> dict[str, object]:
    findings = (*checked.findings, *checked.dismissed)
    try:
        prose = render_prose(project.store.load(checked.path).document, [finding.line for finding in findings])
    except FileError:
        if checked.status != "error":
            raise
        prose = Prose()  # its failure gives the cause
    by_place: defaultdict[int, list[ShownFinding]] = defaultdict(list)
    for finding, place in zip(findings, prose.places, strict=True):
        by_place[place].append(finding)
    grade = checked.grade
    return {
        "path": checked.path,
        "title": prose.title,
        # Without it, browsers draw kanji in their Chinese shapes.
        "lang": "ja" if _KANA.search(prose.html) else "",
        "status": checked.status,
        "verdict": grade and grade.verdict,
        "score": grade and grade.score,
        "categories": list(grade.categories.items()) if grade else [],
        "graded": list(grade.levels) if grade else [],
        "outdated": list(checked.outdated.items()),
        "failures": [
            {"reason": failure.reason, "remedy": remedy_parts(failure.remedy)} for failure in checked.failures
        ],
        "groups": [
            {"place": place, "findings": [finding._asdict() for finding in members]}
            for place in sorted(by_place)
            for members in group(by_place[place])
        ],
        "frontmatter": prose.frontmatter,
        "html": prose.html,
    }
