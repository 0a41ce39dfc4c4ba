from grader.checks.inspection import inspect
from grader.checks.links import Site
from grader.markdown.document import parse


def inspection_of(text, path="guide.md", language=None):
    return inspect(parse(text.encode(), path, mdx=path.endswith(".mdx")), language)


def found(text, rule, path="guide.md"):
    return [problem for problem in inspection_of(text, path).problems if problem.rule == rule]


def site_with(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return Site(root, lambda path: inspection_of((root / path).read_text(encoding="utf-8"), path).anchors)


def all_problems(root, text, path="guide.md", others=None):
    inspection = inspection_of(text, path)
    site = site_with(root, {**(others or {}), path: text})
    problems = [problem for problem in inspection.problems if not site.excuses(path, problem)]
    problems += site.problems(path, inspection)
    return sorted(problems, key=lambda problem: problem.line)
