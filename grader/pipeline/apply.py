"""`apply`: validates the answers to a plan and rewrites the documents."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.agents.base import Reply
from grader.errors import FileError, GradeError, about
from grader.grading.carry import Judgement, carry_over
from grader.grading.findings import Finding, counted, one_line
from grader.markdown.document import Document
from grader.pipeline.batch import custom_id, read_batch
from grader.pipeline.outcome import advanced, commit, refresh
from grader.pipeline.plan_files import ANSWER_SUFFIX, Manifest, PlanEntry, PlanFolder, Plans
from grader.pipeline.replies import RejectedError
from grader.pipeline.results import GradedDocument, GradeResult
from grader.pipeline.selection import Selection, from_start, select
from grader.pipeline.standing import Review, Standing
from grader.pipeline.tasks import evidence_for
from grader.pipeline.validate import validate
from grader.project.project import Project

UNNAMED_AGENT = "answer files"
_PLAN_AGAIN = "since the plan; run `grade plan` again"


def apply(
    project: Project,
    selection: Selection,
    *,
    directory: Path | None = None,
    by: str | None = None,
    batch: Sequence[Path] = (),
    dry_run: bool = False,
) -> GradeResult:
    """The results in the `batch` files are read where a task has no answer file."""
    replies, models = read_batch(batch)
    by = one_line(by or ", ".join(models)) or UNNAMED_AGENT
    plans = Plans(project, directory)
    planned = plans.documents()
    if not planned:
        raise GradeError(f"there is no plan in {plans.directory}; run `grade plan` first")
    only = project.lineup.choose(selection.viewpoints)
    result = GradeResult(dry_run=dry_run)
    for path in _chosen(project, selection, planned):
        try:
            folder = plans.of(path)
            manifest = folder.manifest()
            if manifest is None:
                raise FileError(path, "it has no plan; run `grade plan` first")
            if only:
                manifest.tasks = [entry for entry in manifest.tasks if entry.viewpoint in only]
            document = _Application(project, path, folder, manifest, replies).run(by, dry_run)
        except FileError as error:
            document = GradedDocument(path, error=about(path, error))
        result.documents.append(document)
    return result


def _chosen(project: Project, selection: Selection, planned: list[str]) -> list[str]:
    """Those of the selection that have a plan. A file that is named outright is not passed over in silence."""
    selected = select(project, selection, default=planned)
    named = {(project.start / each).resolve() for each in selection.paths}
    has_plan = set(planned)
    chosen = [path for path in selected if path in has_plan or project.root / path in named]
    if selected and not chosen:
        raise GradeError("none of the selected documents has a plan; run `grade plan` first")
    return chosen


class _Application:
    def __init__(
        self, project: Project, path: str, folder: PlanFolder, manifest: Manifest, replies: Mapping[str, Reply]
    ) -> None:
        self._project = project
        self._path = path
        self._folder = folder
        self._manifest = manifest
        self._replies = replies

    def run(self, by: str, dry_run: bool) -> GradedDocument:
        stored, summary = self._project.load(self._path)
        if summary.content_hash != self._manifest.content_hash:
            raise FileError(self._path, f"its text has changed {_PLAN_AGAIN}")
        standing = Standing(self._project, summary)
        standing.require_intact()
        review, rules = standing.review, self._rules(standing)
        by_viewpoint: dict[str, list[PlanEntry]] = {}
        for entry in self._manifest.tasks:
            by_viewpoint.setdefault(entry.viewpoint, []).append(entry)
        # Each viewpoint by itself, since `--viewpoint` may have applied some of them already.
        entries = [
            entry
            for group in by_viewpoint.values()
            if self._is_waiting(standing, stored.document, group)
            for entry in group
        ]
        if not entries:
            return refresh(self._project, standing, dry_run=dry_run)
        judgements = self._judgements(standing, stored.document, review, entries, dry_run)
        turn = carry_over(review.findings, judgements, stored.document.lines, standing.same_text(review))
        review = advanced(standing, review, turn, rules)
        return commit(self._project, stored, standing, review, graded_by=by, turns=[turn], dry_run=dry_run)

    def _is_waiting(self, standing: Standing, document: Document, entries: Sequence[PlanEntry]) -> bool:
        """Whether one viewpoint's findings are still those that its tasks asked about."""
        review = standing.review
        asked = [finding for entry in entries for finding in entry.previous]
        rules = standing.rules_of(entries[0].viewpoint) | {finding.rule for finding in asked}
        held = Counter(finding.carried for finding in counted(review.findings) if finding.rule in rules)
        if held == Counter(asked):
            return True

        # The findings have changed. That is fine only if these very answers are what changed them.
        accepted = [finding for finding in review.findings if finding.dismissed]
        then = [Finding("", finding.rule, finding.severity, 1, finding.message) for finding in asked]
        if not standing.outdated(review).keys() & rules:
            judgements = self._judgements(standing, document, Review(tuple(then), {}), entries, dry_run=True)
            outcome = counted(carry_over([*then, *accepted], judgements, document.lines).findings)
            accepted_keys = {finding.key for finding in accepted}
            if held == Counter(finding.carried for finding in outcome if finding.key not in accepted_keys):
                return False
        raise FileError(self._path, f"its findings have changed {_PLAN_AGAIN}")

    def _rules(self, standing: Standing) -> set[str]:
        """The rules that the plan answers for, once it is sure that they still rest on the same things."""
        rules = {rule for entry in self._manifest.tasks for rule in standing.rules_of(entry.viewpoint)}
        for rule in sorted(rules):
            if rule not in standing.due or self._manifest.bases.get(rule) != str(standing.due[rule]):
                raise FileError(self._path, f"the viewpoint {rule} or one of its references has changed {_PLAN_AGAIN}")
        return rules

    def _judgements(
        self, standing: Standing, document: Document, review: Review, entries: Sequence[PlanEntry], dry_run: bool
    ) -> list[Judgement]:
        judgements, faults, valid = [], [], {}
        for entry in entries:
            evidence = evidence_for(self._project, standing, document, review, entry.viewpoint)
            try:
                reply = self._reply(entry)
                judgements.append(validate(reply, entry.question, evidence))
                valid[entry.stem + ANSWER_SUFFIX] = reply
            except RejectedError as rejection:
                file = from_start(self._project, str(self._folder.file(entry.stem + ANSWER_SUFFIX)))
                faults.append(f"{entry.viewpoint}: {rejection} ({file})")
        if faults:
            # What a batch got right is kept, so that the next batch holds only the rest.
            for name, reply in valid.items():
                if not dry_run and not self._folder.file(name).exists():
                    self._folder.write(name, reply)
            raise FileError(self._path, "\n  ".join(["left as it was", *faults]))
        return judgements

    def _reply(self, entry: PlanEntry) -> str:
        text = self._folder.read(entry.stem + ANSWER_SUFFIX)
        if text is not None:
            return text
        reply = self._replies.get(custom_id(entry.stem))
        if reply is None:
            raise RejectedError("the answer is missing")
        if reply.problem:
            raise RejectedError(reply.problem)
        return reply.text
