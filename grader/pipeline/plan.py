"""`plan`: one task file for each document and agent viewpoint."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.errors import FileError
from grader.grading.block import StoredGrade
from grader.grading.findings import one_line
from grader.grading.viewpoints import RECHECK
from grader.pipeline.plan_files import (
    ANSWER_SUFFIX,
    MANIFEST,
    STEM_DIGITS,
    Manifest,
    PlanEntry,
    PlanFolder,
    Plans,
    record_digest,
)
from grader.pipeline.renames import follow_renames
from grader.pipeline.replies import RejectedError, parse_reply
from grader.pipeline.results import PlannedTask, PlanResult
from grader.pipeline.selection import Selection, select
from grader.pipeline.standing import Standing
from grader.pipeline.tasks import Task, build_tasks, left_out_notices
from grader.pipeline.validate import Answer
from grader.project.project import Project
from grader.project.summary import Summary
from grader.project.tree import TASK_SUFFIX

DEFAULT_CONTEXT = 100_000


def plan(
    project: Project, selection: Selection, *, directory: Path | None = None, context: int = DEFAULT_CONTEXT
) -> PlanResult:
    """`context` is the most tokens that a task may have."""
    paths = select(project, replace(selection, changed_only=False))
    only = project.lineup.choose(selection.viewpoints)
    plans = Plans(project, directory)
    _clear_spent(project, plans)
    result = PlanResult(notices=follow_renames(project, paths))
    for path in paths:
        folder = plans.of(path)
        try:
            if selection.changed_only and Standing(project, project.summary(path)).status(only) == "current":
                folder.clear()
                continue
            stored, summary = project.load(path)
            standing = Standing(project, summary)
            standing.require_intact()
            names = standing.to_grade(only, selection.changed_only)
            tasks = build_tasks(project, standing, stored.document, standing.review, names, context)
            result.tasks += _write(folder, standing, tasks)
        except FileError as error:
            result.errors.append(str(error))
            continue
        result.documents.append(path)
        result.notices += [f"{path}: {notice}" for notice in (*standing.notices, *left_out_notices(tasks))]
    return result


def _write(folder: PlanFolder, standing: Standing, tasks: list[Task]) -> list[PlannedTask]:
    entries = [
        PlanEntry(
            stem=f"{task.name}.{task.digest[:STEM_DIGITS]}",
            viewpoint=task.question.viewpoint,
            previous=list(task.question.previous),
            part=(part.start, part.stop) if (part := task.question.part) else None,
        )
        for task in tasks
    ]
    # An answer that someone has paid for stays for as long as its task is the same.
    answers = {entry.stem + ANSWER_SUFFIX for entry in entries}
    planned = tuple(f"{entry.viewpoint}." for entry in entries)
    folder.clear(keep=lambda name: name in answers or (name.endswith(ANSWER_SUFFIX) and not name.startswith(planned)))
    for task, entry in zip(tasks, entries, strict=True):
        folder.write(entry.stem + TASK_SUFFIX, task.shared + task.own)
    manifest = Manifest(
        content_hash=standing.summary.content_hash,
        record=record_digest(standing.summary.record),
        bases={
            rule: str(standing.due[rule]) for entry in entries for rule in sorted(standing.rules_of(entry.viewpoint))
        },
        tasks=entries,
    )
    folder.write(MANIFEST, manifest.model_dump_json(indent=2) + "\n")
    place = folder.file("")
    return [
        PlannedTask(
            standing.path,
            entry.viewpoint,
            place,
            entry.stem + TASK_SUFFIX,
            entry.stem + ANSWER_SUFFIX,
            tuple(entry.previous),
        )
        for entry in entries
    ]


def _clear_spent(project: Project, plans: Plans) -> None:
    """Removes plans that have been applied, so that their answers can't stand in for the next agent's."""
    for path in plans.documents():
        folder = plans.of(path)
        if not (project.root / path).exists():
            folder.clear()
            continue
        with suppress(FileError):
            manifest = folder.manifest()
            if manifest and _is_spent(folder, manifest, project.summary(path)):
                folder.clear()


def _is_spent(folder: PlanFolder, manifest: Manifest, summary: Summary) -> bool:
    record = summary.record
    stored = StoredGrade(record).bases
    if manifest.record == record_digest(record) or (manifest.bases and not stored.keys() & manifest.bases.keys()):
        return False
    if any(str(stored.get(rule, basis)) != basis for rule, basis in manifest.bases.items()):
        return False
    if summary.content_hash != manifest.content_hash:
        return True

    # The record also changes by a dismissal, or by a run or an `apply` of some viewpoints. The rest is still wanted.
    held = {finding.key for finding in record.findings}
    for entry in manifest.tasks:
        if entry.viewpoint != RECHECK and entry.viewpoint not in stored:
            return False
        with suppress(RejectedError):
            raised = parse_reply(folder.read(entry.stem + ANSWER_SUFFIX) or "", Answer).findings
            if any((entry.viewpoint, one_line(new.message)) not in held for new in raised):
                return False
    return True
