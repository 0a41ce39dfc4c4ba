"""`strip`: removes all that `grade` wrote."""

from dataclasses import astuple

from grader.errors import FileError, GradeError
from grader.grading.findings import Record
from grader.pipeline.renames import orphans
from grader.pipeline.results import StripResult
from grader.pipeline.selection import Selection, select
from grader.project.project import Project
from grader.storage import files
from grader.storage.store import sidecar_path


def strip(project: Project, selection: Selection, *, dry_run: bool = False) -> StripResult:
    if selection.viewpoints:
        raise GradeError(
            "`grade strip` can't remove one viewpoint alone; list it under viewpoints.disable in grade.yaml, "
            "and `grade run` drops its findings"
        )
    result = StripResult()
    for path in select(project, selection, read_ahead=False, excluded_too=True):
        try:
            changed = project.store.save(project.store.load(path), Record(), dry_run=dry_run)
        except FileError as error:
            result.errors.append(str(error))
        else:
            (result.stripped if changed else result.untouched).append(path)
    if not any(astuple(selection)):  # the whole project
        for path in map(sidecar_path, orphans(project)):
            if not dry_run:
                files.remove(project.root, path)
            result.stripped.append(path)
    return result
