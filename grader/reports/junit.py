"""JUnit XML: one test case for each document, which fails exactly when the gate does."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.pipeline.results import CheckedDocument, CheckResult
from grader.reports.problems import printable, problems, repository_folder


def render(result: CheckResult, root: Path) -> str:
    folder = repository_folder(root)
    cases = [_case(document, printable(folder + document.path)) for document in result.documents]
    totals = {
        "name": "grade",
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": str(sum(case.find("error") is not None for case in cases)),
    }
    suites = Element("testsuites", totals)
    SubElement(suites, "testsuite", totals).extend(cases)
    indent(suites)
    return tostring(suites, encoding="unicode")


def _case(document: CheckedDocument, path: str) -> Element:
    case = Element("testcase", classname="grade", name=path, file=path)
    found = problems([document])
    lines = [f"{path}:{problem.line}: {problem.title}: {problem.message}" for problem in found]
    if found:
        properties = SubElement(case, "properties")
        for problem in found:
            SubElement(properties, "property", name=f"fingerprint {problem.title}", value=problem.fingerprint)
    if document.failures:
        reasons = printable("; ".join(failure.reason for failure in document.failures))
        lines += [printable(f"To mend it: {f.remedy}") for f in document.failures if f.kind == "findings"]
        tag = "error" if document.status == "error" else "failure"
        SubElement(case, tag, message=reasons, type=document.status).text = "\n".join(lines)
    elif lines:
        SubElement(case, "system-out").text = "\n".join(lines)
    return case
