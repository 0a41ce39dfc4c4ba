"""Building tasks: the text that an agent is given."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from grader.grading.basis import digest
from grader.grading.findings import Carried, Finding
from grader.grading.tokens import estimate_tokens
from grader.grading.viewpoints import Viewpoint
from grader.markdown.document import Document
from grader.pipeline.excerpts import Excerpt, split, whole
from grader.pipeline.results import UNREAD
from grader.pipeline.standing import Review, Standing
from grader.pipeline.validate import Evidence, Question
from grader.project.project import Project
from grader.prompts import render

_HEADROOM = 300  # tokens, for fences, the note on parts and the names of references left out
_REFERENCE_SHARE = 3  # of a part's room, a third is kept for references


class ShownReference(NamedTuple):
    path: str
    text: str


class ShownReferences(NamedTuple):
    shown: tuple[ShownReference, ...] = ()
    left_out: tuple[str, ...] = ()

    def within(self, room: int) -> "ShownReferences":
        shown, left_out = [], list(self.left_out)
        for reference in self.shown:
            size = estimate_tokens(reference.path + reference.text) + 10
            if size <= room:
                room -= size
                shown.append(reference)
            else:
                left_out.append(f"{reference.path} (past the agent's context)")
        return ShownReferences(tuple(shown), tuple(left_out))


class Task(NamedTuple):
    question: Question
    name: str  # unique among a document's tasks
    shared: str
    own: str
    left_out: tuple[str, ...]

    @property
    def digest(self) -> str:
        return digest(self.shared, self.own)


def references_of(project: Project, standing: Standing, viewpoints: Iterable[str]) -> ShownReferences:
    chosen = [standing.references[name] for name in viewpoints if name in standing.references]
    paths = dict.fromkeys(each.path for references in chosen for each in references.read)
    left_out = dict.fromkeys(each for references in chosen for each in references.left_out)
    return ShownReferences(tuple(ShownReference(path, project.text(path)) for path in paths), tuple(left_out))


def evidence_for(project: Project, standing: Standing, document: Document, review: Review, name: str) -> Evidence:
    def reference_texts() -> list[str]:
        return [reference.text for reference in references_of(project, standing, [name]).shown]

    return Evidence(document, reference_texts, standing.unchanged(review))


def findings_for(standing: Standing, review: Review, name: str, *, dismissed: bool = False) -> list[Finding]:
    rules = standing.rules_of(name)
    chosen = (each for each in review.findings if each.rule in rules and bool(each.dismissed) == dismissed)
    return sorted(chosen, key=lambda finding: (finding.line, finding.id, finding.message))


def left_out_notices(tasks: Iterable[Task]) -> list[str]:
    left_out = {task.question.viewpoint: task.left_out for task in tasks if task.left_out}
    return [f"{name} {UNREAD} {', '.join(names)}" for name, names in left_out.items()]


def _own_text(
    viewpoint: Viewpoint | None,
    references: ShownReferences,
    previous: Sequence[Carried],
    accepted: Sequence[Carried],
    unchanged: bool,
) -> str:
    """Takes `Carried`, never `Finding`, so that no id, line or grade can reach an agent."""
    return render(
        "task_own",
        viewpoint=viewpoint,
        references=references,
        findings=previous,
        accepted=accepted,
        unchanged=unchanged,
    )


def build_tasks(
    project: Project, standing: Standing, document: Document, review: Review, names: Sequence[str], limit: int
) -> list[Task]:
    """One task for each viewpoint in `names`, or one for each part too if the document is past `limit` tokens."""
    unchanged = standing.unchanged(review)

    def shared_text(excerpt: Excerpt) -> str:
        return render("task_shared", excerpt=excerpt, language=project.settings.language)

    def writer(name: str) -> Callable[[ShownReferences, Sequence[Finding]], str]:
        accepted = [finding.carried for finding in findings_for(standing, review, name, dismissed=True)]
        viewpoint, is_unchanged = standing.viewpoints.get(name), standing.rules_of(name) <= unchanged
        return lambda references, previous: _own_text(
            viewpoint, references, [finding.carried for finding in previous], accepted, is_unchanged
        )

    writers = {name: writer(name) for name in names}
    previous = {name: findings_for(standing, review, name) for name in names}
    references = {name: references_of(project, standing, [name]) for name in names}
    own_size = {name: estimate_tokens(writers[name](ShownReferences(), previous[name])) + _HEADROOM for name in names}

    room = limit - estimate_tokens(shared_text(Excerpt(document.path, ""))) - max(own_size.values(), default=0)
    excerpts = [whole(document)]
    if names and estimate_tokens(document.text) > room:
        wanted = max(sum(estimate_tokens(each.text) for each in references[name].shown) for name in names)
        excerpts = split(document, room - min(wanted, room // _REFERENCE_SHARE))

    tasks = []
    for number, excerpt in enumerate(excerpts, 1):
        shared = shared_text(excerpt)
        for name in names:
            here = [each for each in previous[name] if _falls_in(each.line, excerpt.part, len(document.lines))]
            shown = references[name].within(limit - estimate_tokens(shared) - own_size[name])
            question = Question(name, tuple(finding.carried for finding in here), excerpt.part)
            task_name = f"{name}.part{number}" if excerpt.part else name
            tasks.append(Task(question, task_name, shared, writers[name](shown, here), shown.left_out))
    return tasks


def _falls_in(line: int, part: range | None, last_line: int) -> bool:
    return part is None or min(max(line, 1), last_line) in part
