"""Real Prettier, MDX and MkDocs, on files that have a comment in every place where one can go."""

import json
import os
import re
import shutil
import subprocess

import pytest

from grader.grading.findings import Record
from grader.storage.store import Store
from tests.markdown.support import AWKWARD, GRADE, finding, graded, node, on_every_line, read
from tests.markdown.test_places import ONE_PIECE, ONE_PIECE_IN_MDX

UNTIDY = """---
title:   'Nightly export'
tags: [a,b]
about: A long description that goes on well past the eightieth column so that it may be folded by the formatter.
---
Nightly export
==============
* The export runs __every__ night, *unless* the queue is longer than the limit that the operator set for the day.
* [X] See [the guide](<guide.md> 'Guide') and `code`.
    + nested ***deeply***

1) one
1) two

Step|Action
-|:-:
1|夜間に実行するAPIは、適宜再実行する。

> 夜間に実行するAPIは、問題がなさそうなら適宜再実行する。ただし、担当者に連絡してから再実行すること。

~~~sh
export-job   start
~~~
___
"""
MKDOCS = """site_name: Test
markdown_extensions: [admonition, attr_list, def_list, footnotes, md_in_html, tables, pymdownx.arithmatex,
  pymdownx.details, pymdownx.superfences, pymdownx.blocks.caption, pymdownx.blocks.tab, pymdownx.tabbed]
"""


def awkward():
    documents = [read(path.read_bytes(), path.name) for path in sorted(AWKWARD.glob("*.md*"))]
    return [(document.path, document.text) for document in documents if not document.unspliceable]


def pieces(texts, suffix):
    return [(f"piece{n}{suffix}", f"# Title\n\nFirst.\n\n{text}\n\nLast.\n") for n, text in enumerate(texts)]


def prettier(files, **options):
    return list(zip([path for path, _ in files], node("prettier", files, **options), strict=True))


@pytest.mark.parametrize("wrap", ["preserve", "always", "never"])
def test_prettier_leaves_our_output_alone(wrap):
    tidy = prettier(
        prettier([*awkward(), ("untidy.md", UNTIDY), ("bare.md", "# Title\n")], proseWrap=wrap), proseWrap=wrap
    )
    ours = [(path, graded(text, path).decode()) for path, text in tidy]
    assert prettier(ours, proseWrap=wrap) == ours


@pytest.mark.parametrize("options", [{}, {"proseWrap": "always", "printWidth": 40, "singleQuote": True, "tabWidth": 4}])
def test_prettiers_reformatting_leaves_a_grade_current(options):
    ours = [(path, graded(text, path).decode()) for path, text in [*awkward(), ("untidy.md", UNTIDY)]]
    for (path, old), (_, new) in zip(ours, prettier(ours, **options), strict=True):
        before, after = read(old, path), read(new, path)
        assert after.content_hash == before.content_hash, path
        assert after.record.grade == before.record.grade
        assert [found.carried for found in after.record.findings] == [found.carried for found in before.record.findings]
        assert after.render(after.record) == after.data


@pytest.mark.parametrize("sidecar", [False, True])
@pytest.mark.parametrize("options", [{}, {"singleQuote": True}, {"singleQuote": True, "tabWidth": 4}])
def test_our_yaml_follows_the_projects_prettier_settings(tmp_path, options, sidecar):
    (tmp_path / ".prettierrc").write_text(json.dumps(options))
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.md").write_text("---\ntitle: A\n---\n\nText.\n")
    store = Store(tmp_path, "specdojo", lambda path: False, lambda path: sidecar)
    messages = [
        "Plain words.",
        "It's so.",
        'Say "when".',
        'It\'s "both".',
        "C:\\temp isn't it.",
        "long words " * 30 + "end",
    ]
    store.save(store.load("docs/a.md"), Record(GRADE, tuple(finding(1, message) for message in messages)))
    raw = store.read("docs/a.md")
    ours = [("a.yaml", raw.sidecar.decode()) if sidecar else ("a.md", raw.data.decode())]
    assert prettier(ours, **options) == ours


def test_prettier_leaves_mdx_comments_alone_in_a_md_file():
    document = read("# Title\n\nOne\ntwo\nthree\n", "a.mdx")
    messages = ["Plain.", "a_b _c_ __d *e* 2 * 3 ~~f~~", "[a] [b](c) `d` ` <e> \\ \\n $a $$ #1 + x | y"]
    findings = on_every_line(document).findings + tuple(finding(3, message) for message in messages)
    ours = [("docusaurus.md", document.render(Record(None, findings)).decode())]
    assert prettier(ours) == ours


def test_mdx_compiles_to_the_same_page():
    # MDX knows neither HTML comments nor `...` as the end of frontmatter, and hides prose between two leading rules.
    files = [
        (path.rstrip("x") + "x", text) for path, text in awkward() if not re.search(r"<!--|\n\.\.\.|\A---\n\n", text)
    ]
    files += pieces(ONE_PIECE_IN_MDX, ".mdx")
    after = node("mdx", [(path, graded(text, path).decode()) for path, text in files])
    assert all(after)
    assert after == node("mdx", files)


def build_site(mkdocs, folder, files):
    (folder / "docs").mkdir(parents=True)
    (folder / "mkdocs.yml").write_text(MKDOCS)
    for path, data in files:
        (folder / "docs" / path).write_bytes(data)
    subprocess.run([mkdocs, "build", "--quiet"], cwd=folder, check=True)
    pages = {page.parent.name: page.read_text(encoding="utf-8") for page in folder.glob("site/*/index.html")}
    return {
        name: re.sub(r"<!-- specdojo:finding id=T.*? -->", "", page).replace("><", "> <").split()
        for name, page in pages.items()
    }


def test_mkdocs_builds_the_same_site(tmp_path):
    mkdocs = os.environ.get("GRADE_MKDOCS") or shutil.which("mkdocs")
    if not mkdocs:
        pytest.skip("needs mkdocs with pymdown-extensions, on PATH or named by GRADE_MKDOCS")
    # MkDocs shows an empty block, or one with an impossible date, as text: those pages are broken to begin with.
    unfit = ("component.mdx", "empty-frontmatter.md", "yaml-as-typed.md")
    files = [(path, text) for path, text in awkward() + pieces(ONE_PIECE, ".md") if path not in unfit]
    before = build_site(mkdocs, tmp_path / "before", [(path, text.encode()) for path, text in files])
    after = build_site(mkdocs, tmp_path / "after", [(path, graded(text)) for path, text in files])
    assert len(before) == len(files)
    assert [name for name in before if after[name] != before[name]] == []
