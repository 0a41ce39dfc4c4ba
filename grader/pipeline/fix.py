"""`fix`: an agent proposes replacements that mend findings. Only a regrade can then say that they did."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import unified_diff
from functools import partial

from grader.agents.base import Agent, AgentError, AgentUnusableError, Request, Usage
from grader.errors import FileError, GradeError, about
from grader.grading.findings import Finding, Severity, counted, rank
from grader.grading.tokens import estimate_tokens
from grader.pipeline.asking import Ask, Asker, Meter
from grader.pipeline.dismiss import by_ids
from grader.pipeline.excerpts import Excerpt, around
from grader.pipeline.fix_answer import FixAnswer, Proposal, validate_fixes
from grader.pipeline.loop import gather_all, run_to_end
from grader.pipeline.plan_files import Plans
from grader.pipeline.replies import RejectedError, schema_of
from grader.pipeline.results import GradeResult, ShownFinding, shown
from grader.pipeline.run import Progress, RunOptions, has_agents, run
from grader.pipeline.selection import Selection, from_start, select
from grader.pipeline.session import open_panel
from grader.pipeline.standing import Standing
from grader.pipeline.tasks import ShownReferences, references_of
from grader.project.project import Project
from grader.prompts import render
from grader.storage.store import Stored
from grader.tracing.spans import recording, span

_FIX_FOLDER = "fix"
_HEADROOM = 300
_DOCUMENTS_AT_ONCE = 32


@dataclass(frozen=True)
class FixOptions:
    ids: Sequence[str] = ()  # of one document's findings; none means all of `severity` or worse
    severity: Severity = "major"
    facts: Sequence[str] = ()  # the author's answers to earlier questions
    write: bool = False


@dataclass(frozen=True)
class FixedDocument:
    path: str
    diff: str = ""
    mended: tuple[ShownFinding, ...] = ()
    questions: tuple[tuple[ShownFinding, str], ...] = ()
    written: bool = False
    error: str = ""


@dataclass
class FixResult:
    documents: list[FixedDocument] = field(default_factory=list)
    regrade: GradeResult | None = None
    usage: dict[str, Usage] = field(default_factory=dict)  # the regrade's included
    stopped: str = ""  # why the work ended early

    @property
    def exit_code(self) -> int:
        if self.stopped or any(each.error for each in self.documents):
            return 2
        return self.regrade.exit_code if self.regrade else 0


def fix(
    project: Project, selection: Selection, options: RunOptions, wanted: FixOptions, progress: Progress | None = None
) -> FixResult:
    if not has_agents(project, options):
        raise GradeError("`grade fix` needs an agent: add --agent MODEL, or set default_agents in grade.yaml")
    paths = select(project, selection)
    if wanted.ids and len(paths) != 1:
        raise GradeError("--finding needs exactly one document, as each numbers its own findings")
    fixer = _Fixer(project, project.lineup.choose(selection.viewpoints), options, wanted)
    result = FixResult()
    with recording(project.root, project.settings), span("run", {"grade.command": "fix"}):
        try:
            run_to_end(fixer.fix_all(paths))
        except AgentUnusableError as error:
            if not fixer.documents:
                raise
            result.stopped = str(error)  # what has been edited by now must still be shown
    result.documents = sorted(fixer.documents, key=lambda document: document.path)
    usage = fixer.meter.usage

    written = [from_start(project, each.path) for each in result.documents if each.written]
    if written and result.stopped:
        result.stopped += f"\n  edited, but not graded again: {', '.join(written)}"
    elif written:
        spent = sum(usage.values(), Usage()).cost or 0
        left = None if options.max_cost is None else max(options.max_cost - spent, 0)
        with Project(project.root, project.settings, project.start) as edited:
            result.regrade = run(edited, Selection(written), replace(options, again=False, max_cost=left), progress)
        for name, used in result.regrade.usage.items():
            usage[name] += used
    result.usage = dict(usage)
    return result


class _Fixer:
    def __init__(self, project: Project, only: frozenset[str], options: RunOptions, wanted: FixOptions) -> None:
        self._project = project
        self._only = only
        self._options = options
        self._wanted = wanted
        self._plans = Plans(project, options.directory)
        self.meter = Meter()
        self.documents: list[FixedDocument] = []

    async def fix_all(self, paths: Sequence[str]) -> None:
        queue, documents = iter(paths), self.documents

        async def work(agent: Agent) -> None:
            for path in queue:
                try:
                    if chosen := self._chosen(Standing(self._project, self._project.summary(path))):
                        with span("document", {"grade.document": path}):
                            documents.append(await self._fix(agent, path, [finding.id for finding in chosen]))
                except (FileError, AgentError) as error:
                    documents.append(FixedDocument(path, error=about(path, error)))

        async with open_panel(self._project, self._options) as panel:
            await gather_all(work(panel.agents[0]) for _ in range(_DOCUMENTS_AT_ONCE))

    def _chosen(self, standing: Standing) -> list[Finding]:
        if self._wanted.ids:
            return by_ids(standing, self._wanted.ids)
        return [
            finding
            for finding in counted(standing.review.findings)
            if rank(finding.severity) <= rank(self._wanted.severity) and (not self._only or finding.rule in self._only)
        ]

    async def _fix(self, agent: Agent, path: str, ids: Sequence[str]) -> FixedDocument:
        project = self._project
        stored, summary = project.load(path)
        standing = Standing(project, summary)
        standing.require_intact()
        findings = sorted(by_ids(standing, ids), key=lambda finding: (finding.line, finding.id))
        request, references = self._request(standing, stored, findings, await agent.prompt_limit())

        def accept(reply: str) -> tuple[Proposal, Stored]:
            sources = [each.path + "\n" + each.text for each in references.shown]
            text, namespace = stored.document.text, project.settings.namespace
            proposal = validate_fixes(reply, text, findings, sources, self._wanted.facts, namespace)
            try:
                return proposal, project.store.edited(stored, proposal.edits) if proposal.edits else stored
            except FileError as error:
                raise RejectedError(f"the replacements would break the document: {error.cause}") from None

        # The answer is saved, so `--write` applies the very diff that was shown before, and costs nothing more.
        folder = self._plans.of(path).subfolder(_FIX_FOLDER)
        asker = Asker(self.meter, folder, reuse=not self._options.again)
        proposal, edited = await asker.ask(agent, Ask("fix", request, accept))
        written = self._wanted.write and bool(proposal.edits)
        if written:
            project.store.replace(stored, edited)
            folder.clear()
        place = partial(shown, disk_line=stored.document.disk_line)
        questions = tuple((place([finding])[0], question) for finding, question in proposal.questions)
        return FixedDocument(path, _diff(path, stored, edited), place(proposal.mended), questions, written)

    def _request(
        self, standing: Standing, stored: Stored, findings: Sequence[Finding], limit: int
    ) -> tuple[Request, ShownReferences]:
        language, carried = self._project.settings.language, [finding.carried for finding in findings]
        text = partial(render, "fix", findings=carried, facts=self._wanted.facts, language=language)
        room = limit - estimate_tokens(text(excerpt=Excerpt(standing.path, ""), references=ShownReferences()))
        excerpt = around(stored.document, {finding.line for finding in findings}, room - _HEADROOM)
        references = references_of(self._project, standing, standing.references)
        references = references.within(room - _HEADROOM - estimate_tokens(excerpt.text + excerpt.outline))
        return Request("", text(excerpt=excerpt, references=references), schema_of(FixAnswer)), references


def _diff(path: str, before: Stored, after: Stored) -> str:
    """Of the text as the author wrote it, without our comments."""
    old, new = (each.document.text.split("\n") for each in (before, after))
    return "\n".join(unified_diff(old, new, f"a/{path}", f"b/{path}", n=2, lineterm=""))
