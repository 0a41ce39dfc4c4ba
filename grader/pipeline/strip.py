"""`strip`: removes all that `grade` wrote."""

from grader.errors import FileError
from grader.grading.findings import Record
from grader.pipeline.results import StripResult
from grader.pipeline.selection import Selection, select
from grader.project.project import Project


def strip(project: Project, selection: Selection, *, dry_run: bool = False) -> StripResult:
    result = StripResult()
    for path in select(project, selection, read_ahead=False):
        try:
            changed = project.store.save(project.store.load(path), Record(), dry_run=dry_run)
        except FileError as error:
            result.errors.append(str(error))
        else:
            (result.stripped if changed else result.untouched).append(path)
    return result
