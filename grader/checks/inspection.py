"""Runs the checks on one document."""

from grader.checks import placeholders, repetition, spelling_variants, structure, targets
from grader.checks.anchors import anchors_of
from grader.checks.page import Page
from grader.checks.problem import Inspection, shortlist
from grader.markdown.document import Document


def inspect(document: Document, language: str | None) -> Inspection:
    """`language` is the user's setting for messages; without one they are in the document's own."""
    page = Page(document, language)
    anchors = anchors_of(page)
    checks = (
        structure.check(page),
        targets.check(page),
        placeholders.check(page),
        repetition.check(page),
        spelling_variants.check(page),
    )
    return Inspection(
        problems=tuple(problem for found in checks for problem in shortlist(found)),
        links=(*targets.local_links(page, anchors), *targets.undefined_labels(page)),
        anchors=anchors,
        language=page.language,
    )
