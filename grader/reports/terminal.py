"""Results as lines for a person."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import click

from grader.agents.base import Usage
from grader.grading.findings import SEVERITIES, Carried, Severity
from grader.grading.score import VERDICTS, Grade
from grader.pipeline.results import (
    CheckedDocument,
    CheckResult,
    Failure,
    GradedDocument,
    GradeResult,
    PlanResult,
    ShownFinding,
    StripResult,
)
from grader.pipeline.selection import as_argument, from_start
from grader.project.project import Project
from grader.reports.terminal_text import bold, dim, entry, plural, safe, table, word

if TYPE_CHECKING:
    from grader.pipeline.estimate import Estimate
    from grader.pipeline.fix import FixResult

_FEW_DOCUMENTS = 20  # past this, those with nothing to act on are only counted
_FEW_FAILURES = 3
_RULINGS = {
    "rejected": "rejected by the referee",
    "lowered": "lowered by the referee",
    "restored": "kept by the referee",
}


def _name(project: Project, path: str) -> str:
    return safe(from_start(project, path))


def _finding(name: str, finding: ShownFinding, state: str = "") -> Iterator[str]:
    head = f"{bold(f'{name}:{finding.line}')}  {word(finding.severity)}  {safe(finding.rule)}  {dim(safe(finding.id))}"
    return entry(f"{head}  {state}" if state else head, finding.message)


def _gone(name: str, finding: Carried, state: str, reason: str = "") -> Iterator[str]:
    head = f"{dim(name)}  {dim(finding.severity)}  {dim(safe(finding.rule))}  {word(state)}"
    return entry(head, f"{finding.message} (Referee: {reason})" if reason else finding.message)


def _paragraph(lines: Iterable[str]) -> list[str]:
    lines = list(lines)
    return [*lines, ""] if lines else []


def _grade_cells(grade: Grade | None) -> list[str]:
    return [
        word(grade.verdict) if grade else word("error"),
        "-" if not grade or grade.score is None else str(grade.score),
    ]


def _count_cells(counts: Iterable[int]) -> list[str]:
    return [str(count) if count else dim("-") for count in counts]


def _severity_cells(findings: Sequence[ShownFinding]) -> list[str]:
    counts = Counter(finding.severity for finding in findings)
    return _count_cells(counts[severity] for severity in SEVERITIES)


def check(project: Project, result: CheckResult, verbose: bool) -> Iterator[str]:
    everything = verbose or len(result.documents) <= _FEW_DOCUMENTS
    listed = [document for document in result.documents if everything or document.failures]
    rows = []
    for document in listed:
        name = _name(project, document.path)
        lines = [line for finding in document.findings for line in _finding(name, finding)]
        for finding in document.dismissed if verbose else ():
            lines += _finding(name, finding, dim(f"dismissed: {safe(finding.dismissed)}"))
        yield from _paragraph(lines)
        rows.append([name, word(document.status), *_grade_cells(document.grade), *_severity_cells(document.findings)])
    yield from table(["Document", "Status", "Verdict", "Score", *map(str.title, SEVERITIES)], rows, 3)

    failed = [document for document in result.documents if document.failures]
    yield from _failures(project, failed, verbose)
    total = plural(len(result.documents), "document")
    if failed:
        yield "\n" + click.style(f"Gate not met: {len(failed):,} of {total}.", fg="red", bold=True)
    else:
        yield click.style(f"Gate met: {total}.", fg="green", bold=True)


def _failures(project: Project, documents: Sequence[CheckedDocument], verbose: bool) -> Iterator[str]:
    """Documents that only want grading, for one reason, share an entry: the table has named them."""
    alike: dict[tuple[str, str], list[tuple[str, Failure]]] = {}
    for document in documents:
        for failure in document.failures:
            foldable = failure.kind == "status" and failure.remedy.startswith("grade run ") and not verbose
            remedy = failure.remedy.replace(f" {as_argument(project, document.path)}", "", 1)
            key = (failure.reason, remedy if foldable else document.path)
            alike.setdefault(key, []).append((_name(project, document.path), failure))
    for (reason, remedy), group in alike.items():
        if len(group) > _FEW_FAILURES:
            group = [(plural(len(group), "document"), Failure(reason, remedy))]
        for name, failure in group:
            yield f"{bold(name)}: {safe(failure.reason)}"
            yield f"  {dim('to mend:')} {safe(failure.remedy)}"


def _changes(name: str, document: GradedDocument) -> Iterator[str]:
    for finding in document.findings:
        yield from _finding(name, finding, word("new") if finding.id in document.new else dim("kept"))
    for state, findings in (("resolved", document.resolved), ("withdrawn", document.withdrawn)):
        for gone in findings:
            yield from _gone(name, gone, state)
    for ruling in document.second_look:
        if ruling.outcome in _RULINGS:
            yield from _gone(name, ruling.finding, _RULINGS[ruling.outcome], ruling.reason)


def _is_news(document: GradedDocument) -> bool:
    closed = document.grade is None or document.grade.verdict in ("needs-work", "fail")
    return closed or bool(document.new or document.resolved or document.withdrawn or document.second_look)


def grades(project: Project, result: GradeResult, verbose: bool = False) -> Iterator[str]:
    everything = verbose or len(result.documents) <= _FEW_DOCUMENTS
    rows = []
    for document in filter(lambda document: everything or _is_news(document), result.documents):
        name = _name(project, document.path)
        yield from _paragraph(_changes(name, document))
        changes = len(document.new), len(document.findings) - len(document.new), len(document.resolved)
        rows.append([name, *_grade_cells(document.grade), *_severity_cells(document.findings), *_count_cells(changes)])
    yield from table(["Document", "Verdict", "Score", *map(str.title, SEVERITIES), "New", "Kept", "Resolved"], rows, 2)
    yield from _relay(result.documents)

    verdicts = Counter(document.grade.verdict if document.grade else "error" for document in result.documents)
    tally = ", ".join(f"{verdicts[name]:,} {word(name)}" for name in (*VERDICTS, "error") if verdicts[name])
    written = f"{sum(document.written for document in result.documents):,} {'would be ' * result.dry_run}written"
    if result.documents:
        yield f"{bold(plural(len(result.documents), 'document'))}: {tally}; {written}."
    elif not result.stopped:
        yield "No document is selected, so there is nothing to do."


def _relay(documents: Sequence[GradedDocument]) -> Iterator[str]:
    """What each agent added, kept and dropped, where there was more than one turn."""
    totals: dict[tuple[int, int, str], list[int]] = {}
    for document in documents:
        for position, (agent, round_number, *counts) in enumerate(document.contributions):
            before = totals.get((round_number, position, agent), [0, 0, 0])
            totals[round_number, position, agent] = [sum(pair) for pair in zip(before, counts, strict=True)]
    if len(totals) > 1:
        rows = [
            [safe(agent), str(number), *_count_cells(counts)] for (number, _, agent), counts in sorted(totals.items())
        ]
        yield from table(["Agent", "Round", "Added", "Kept", "Dropped"], rows, 1)
    if outcomes := Counter(ruling.outcome for document in documents for ruling in document.second_look):
        yield "Second look: " + ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items())) + "."


def usage(by_agent: Mapping[str, Usage], about: str = "") -> Iterator[str]:
    named = [*by_agent.items(), *([("Total", sum(by_agent.values(), Usage()))] if len(by_agent) > 1 else [])]
    for name, used in named:
        cached = f" ({used.cached_tokens:,} cached)" if used.cached_tokens else ""
        tokens = f"{about}{used.input_tokens:,} tokens in{cached}, {used.output_tokens:,} out"
        cost = "cost unknown" if used.cost is None else f"{about}${used.cost:,.{2 if used.cost >= 1 else 4}f}"
        if used.requests and not used.input_tokens:
            tokens = "tokens not reported"
        yield f"{safe(name)}: {plural(used.requests, 'request')}, {tokens}, {cost}."


def estimate(result: "Estimate") -> Iterator[str]:
    yield bold(f"{plural(result.documents, 'document')} to grade. Nothing was asked or written.")
    yield from usage(result.usage, about="about ")
    if result.documents:
        extras = [f"up to {plural(result.second_looks, 'second look')}"] if result.second_looks else []
        extras += [f"up to {plural(result.rounds - 1, 'more round')}"] if result.rounds > 1 else []
        yield dim(f"Not included: {', '.join([*extras, 'retries', 'reasoning tokens'])}. --max-cost sets a hard limit.")


def plan(project: Project, result: PlanResult) -> Iterator[str]:
    for task in result.tasks:
        carried = dim(f"  ({plural(len(task.previous), 'previous finding')})") if task.previous else ""
        yield _name(project, str(task.task)) + carried
    yield f"\n{bold(plural(len(result.tasks), 'task'))} for {plural(len(result.documents), 'document')}."
    if result.tasks:
        yield "Answer each NAME.task.md in NAME.answer.json beside it, then run `grade apply`."


def strip(project: Project, result: StripResult, dry_run: bool) -> Iterator[str]:
    yield from (_name(project, path) for path in result.stripped)
    done = "would be stripped" if dry_run else "stripped"
    yield f"{bold(plural(len(result.stripped), 'document'))} {done}; {len(result.untouched):,} held nothing of ours."


def _diff_line(line: str) -> str:
    colour = {"+": "green", "-": "red", "@": "cyan"}.get(line[:1])
    return click.style(safe(line), fg=colour) if colour else safe(line)


def fix(project: Project, result: "FixResult", severity: Severity) -> Iterator[str]:
    for document in result.documents:
        name = _name(project, document.path)
        yield from _paragraph(line for finding in document.mended for line in _finding(name, finding))
        yield from _paragraph(map(_diff_line, document.diff.split("\n")) if document.diff else ())
        for finding, question in document.questions:
            yield from _paragraph(_finding(name, finding._replace(message=question), bold("question for the author")))
    if result.regrade:
        yield from grades(project, result.regrade)
    elif any(document.diff and not document.written for document in result.documents):
        yield "Nothing was written. Add --write to apply this diff and regrade."
    elif not result.documents:
        yield f"Nothing to fix: no finding is {severity} or worse."
    if any(document.questions for document in result.documents):
        yield "Answer the questions in the text, or with --fact TEXT."
    yield from usage(result.usage)
