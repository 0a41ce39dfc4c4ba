"""Where a document stands: which viewpoints apply, which are out of date, and what it holds."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from grader.checks.catalog import CHECKS
from grader.errors import FileError
from grader.grading.basis import Basis
from grader.grading.block import StoredGrade, build_record
from grader.grading.carry import numbered, recomputed, without_copies
from grader.grading.findings import Finding, Record, counted
from grader.grading.score import Grade, Rubric, score
from grader.grading.viewpoints import RECHECK, Viewpoint
from grader.pipeline.results import Status
from grader.project.project import Project
from grader.project.references import References
from grader.project.summary import Summary
from grader.project.tree import matcher

BY_CHECKS = "built-in checks"
NEVER_GRADED = "never graded"
_KATA_TYPES = ("rulebook", "recipe", "sample", "template")
_RECHECK_DEFINITION = "000000"


class Review(NamedTuple):
    """A document's findings, and what each rule's grade rests on. Agents' answers lead from one to the next."""

    findings: tuple[Finding, ...]
    bases: Mapping[str, Basis]


class Standing:
    def __init__(self, project: Project, summary: Summary) -> None:
        self.summary = summary
        self.path = summary.path
        self._project = project
        self._stored = StoredGrade(summary.record)
        self.mismatch = self._stored.mismatch

        target = self._target()
        self.rubric: Rubric = project.lineup.rubrics[target]
        self.viewpoints = {name: each for name, each in project.lineup.active.items() if self._applies(each, target)}
        self.references: dict[str, References] = {
            name: project.library.references(summary, viewpoint.reads)
            for name, viewpoint in self.viewpoints.items()
            if viewpoint.reads
        }
        # The basis that a valid answer would give each rule now.
        self.due = {name: self._basis(each) for name, each in self.viewpoints.items() if each.by_agent}

        stored = numbered(without_copies(summary.record.findings))
        checks = {name for name, viewpoint in self.viewpoints.items() if not viewpoint.by_agent}
        carried = [each for each in stored if each.rule in self.due or each.rule not in project.lineup.known]
        self.unknown_rules = frozenset(finding.rule for finding in counted(carried)) - self.due.keys()
        if self.due:  # a team without agents has nobody to recheck them
            self.due |= dict.fromkeys(sorted(self.unknown_rules), Basis.of(summary.content_hash, _RECHECK_DEFINITION))

        self._raised_by_checks = self._run_checks(checks)
        of_checks = recomputed([finding for finding in stored if finding.rule in checks], self._raised_by_checks)
        findings = numbered([*carried, *of_checks], taken=stored)
        bases = {rule: basis for rule, basis in self._stored.bases.items() if rule in self.due}
        self.review = Review(tuple(findings), bases)

    def rules_of(self, task_viewpoint: str) -> frozenset[str]:
        """The rules whose findings the tasks of a viewpoint, or the recheck task, answer for."""
        return self.unknown_rules if task_viewpoint == RECHECK else frozenset([task_viewpoint])

    def to_grade(self, only: Collection[str], changed_only: bool) -> list[str]:
        """The viewpoints that need a task, `RECHECK` among them."""
        rules = self.outdated(self.review) if changed_only else self.due
        names = dict.fromkeys(RECHECK if rule in self.unknown_rules else rule for rule in rules)
        return [name for name in names if not only or name in only]

    def outdated(self, review: Review) -> dict[str, str]:
        """Each rule that needs an agent, and why."""
        waiting = {finding.rule for finding in counted(review.findings)} | self.viewpoints.keys()
        return {
            rule: self._why(rule, review.bases.get(rule))
            for rule, basis in self.due.items()
            if review.bases.get(rule) != basis and rule in waiting
        }

    def unchanged(self, review: Review) -> frozenset[str]:
        """The rules that were last graded on this very text and these very references."""
        return frozenset(rule for rule, basis in review.bases.items() if basis.same_material(self.due[rule]))

    def same_text(self, review: Review) -> frozenset[str]:
        return frozenset(rule for rule, basis in review.bases.items() if basis.content == self.due[rule].content)

    @property
    def text_changed(self) -> bool:
        return self._stored.content_hash != self.summary.content_hash

    @property
    def lost_serious(self) -> bool:
        return self._stored.lost_serious and not self.text_changed

    @property
    def notices(self) -> list[str]:
        return [f"{self.mismatch}; going by the comments"] if self.mismatch else []

    def still_raised(self, finding: Finding) -> bool:
        """False for a finding that its built-in check no longer makes."""
        by_check = finding.rule in self.viewpoints and not self.viewpoints[finding.rule].by_agent
        return not by_check or any(each.key == finding.key for each in self._raised_by_checks)

    def require_intact(self) -> None:
        """Deleting a comment must not be a way past the gate."""
        if self.lost_serious:
            raise FileError(
                self.path,
                f"a major or blocker is gone although the text is unchanged ({self.mismatch}); "
                "restore the comment, or start afresh with `grade strip`",
            )

    def status(self, only: Collection[str] = ()) -> Status:
        if self.summary.record.grade is None:
            return "ungraded"
        if self.mismatch:
            return "inconsistent"
        if self.text_changed:
            return "stale"
        if not any(not only or rule in only for rule in self.outdated(self.review)):
            return "current"
        return "stale" if self.review.bases else "ungraded"

    def grade(self, review: Review, only: Collection[str] = ()) -> Grade:
        categories = {name: each.category for name, each in self.viewpoints.items() if not only or name in only}
        findings = [finding for finding in review.findings if not only or finding.rule in only]
        return score(findings, categories, [r for r in self.outdated(review) if not only or r in only], self.rubric)

    def record(self, review: Review, graded_by: str | None = None) -> Record:
        """What to store. Without `graded_by`, no agent took part, and the last one to do so keeps the credit."""
        old = self.summary.record
        if graded_by is None:
            by_agents = review.bases or any(finding.rule not in CHECKS for finding in review.findings)
            graded_by = str((old.grade or {}).get("graded_by", BY_CHECKS)) if by_agents else BY_CHECKS
        held = {finding.rule for finding in counted(review.findings)} | self.viewpoints.keys()
        return build_record(
            old,
            review.findings,
            self.grade(review),
            {rule: basis for rule, basis in review.bases.items() if rule in held},
            rubric=self.rubric.id,
            content_hash=self.summary.content_hash,
            graded_by=graded_by,
        )

    def _target(self) -> str:
        """The kind of document, which in a SpecDojo catalogue picks the viewpoints and the weights."""
        rubrics = self._project.lineup.rubrics
        metadata = self._project.library.metadata(self.summary)
        is_kata = metadata.get("type") in _KATA_TYPES or str(metadata.get("id", "")).endswith(_KATA_TYPES)
        said = [(self.summary.record.grade or {}).get("target"), metadata.get("target")]
        candidates = (*said, "kata" if is_kata else "deliverable", *rubrics)
        return next(target for target in candidates if isinstance(target, str) and target in rubrics)

    def _applies(self, viewpoint: Viewpoint, target: str) -> bool:
        return (
            (not viewpoint.targets or target in viewpoint.targets)
            and (not viewpoint.paths or matcher(viewpoint.paths)(self.path))
            and (not viewpoint.needs_template or self._project.library.names_template(self.summary))
        )

    def _read_by(self, rule: str) -> Sequence[Summary]:
        return self.references[rule].read if rule in self.references else ()

    def _basis(self, viewpoint: Viewpoint) -> Basis:
        hashes = (reference.content_hash for reference in self._read_by(viewpoint.id))
        return Basis.of(self.summary.content_hash, viewpoint.definition, hashes)

    def _run_checks(self, checks: Collection[str]) -> list[Finding]:
        site, inspection = self._project.site, self.summary.inspection
        problems = [problem for problem in inspection.problems if not site.excuses(self.path, problem)]
        if "links" in checks:
            problems += site.problems(self.path, inspection)
        chosen = sorted((each for each in problems if each.rule in checks), key=lambda each: (each.line, each.rule))
        return [Finding("", each.rule, each.severity, each.line, each.message) for each in chosen]

    def _why(self, rule: str, stored: Basis | None) -> str:
        due = self.due[rule]
        if stored is None:
            return "its findings were never rechecked" if rule in self.unknown_rules else NEVER_GRADED
        if stored.content != due.content:
            return "the text changed"
        reasons = ["the viewpoint changed"] if stored.definition != due.definition else []
        if stored.references != due.references:
            changed = [each.path for each in self._read_by(rule) if not stored.has_read(each.content_hash)]
            reasons.append(f"reference {', '.join(changed)} changed" if changed else "a reference is gone")
        return " and ".join(reasons)
