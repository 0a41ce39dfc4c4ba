import unicodedata

import pytest

from tests.checks.helpers import all_problems, site_with

SETUP = {"docs/setup.md": "# Setup\n\n## First run\n\nText.\n", "docs/img/a.png": "", "docs/api/index.md": "# API\n"}


def severities(root, body, others=SETUP, path="docs/guide.md"):
    return [problem.severity for problem in all_problems(root, body, path, others) if problem.rule == "links"]


@pytest.mark.parametrize(
    "target",
    [
        *("setup.md", "./setup.md#first-run", "setup", "setup.html#first-run", "setup/", "api/", "api/index.html"),
        *("/docs/setup.md", "/setup#first-run", "img/a.png?raw=true", "img", "../docs/s%65tup.md", "setup.md#L3-L5"),
        *("https://example.com/none", "mailto:a@example.com", "//example.com/a", "/elsewhere/", "../../issues", "#"),
        *("{{site.url}}/a.md", "$BASE/a.md", "@site/a.md", "#top", "#/route", "?tab=1", "YOUR_URL", "later.md.nolink"),
    ],
)
def test_sound_or_unknowable_links(tmp_path, target):
    assert severities(tmp_path, f"[a]({target})") == []


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        ("[a](gone.md)", "major"),
        ("![a](img/b.png)", "major"),
        ("[a](Setup.md)", "major"),
        ("[a](IMG/a.png)", "major"),
        ("[a](setup.md/more.md)", "major"),
        ("[a][b]\n\n[b]: gone.md", "major"),
        ('<p>\n<img alt="" src="b.png">\n</p>', "major"),
        ("[a](gone%00.md)", "major"),
        ("[a](gone)", "minor"),
        ("[a](/docs/gone.md)", "minor"),
        ("[a](www.example.com)", "minor"),
        ("[a](setup.md#second-run)", "minor"),
        ("[a](setup#second-run)", "minor"),
        ("[a](#nowhere)", "minor"),
        ("See [the plan][plan].", "minor"),
        ("See [the plan][].", "minor"),
        ("See [the plan]().", "minor"),
        ("It is so.[^1]", "minor"),
    ],
)
def test_broken_links(tmp_path, body, severity):
    assert severities(tmp_path, body) == [severity]


@pytest.mark.parametrize(
    "body",
    [
        "`[a](gone.md)` and <!-- <a href='gone.md'> -->",
        "<!--\n<a href='gone.md'>\n-->",
        "{% highlight md %}\n[a](gone.md)\n{% endhighlight %}",
        "Use grid[row][column], [a-z][0-9] and [^a-z]+, as in [1][2].",
        r"Write \[text\]\[label\] or \[^1].",
        "It is so.[^1]\n\n[^1]: Or not.",
        'See [the plan][plan] and [a](#more).\n\n--8<-- "links.md"',
        "## A\n\n" + "".join(f"[a](#sec{number}) " for number in range(5)),
        "[a](#pkg.Client)\n\n::: pkg.Client",
    ],
)
def test_what_only_looks_like_a_broken_link(tmp_path, body):
    assert severities(tmp_path, body) == []


@pytest.mark.parametrize(
    ("heading", "fragment"),
    [
        ("## Q & A", "q--a"),
        ("## Q & A", "q-a"),
        ("## `run()` and *stop*", "run-and-stop"),
        ("## Café", "cafe"),
        ("## Café", "caf%C3%A9"),
        ("## 1.2 Limits", "12-limits"),
        ("## 1.2 Limits", "_1-2-limits"),
        ("## 1.2 Limits", "limits"),
        ("## 🚀 Launch", "-launch"),
        ("## :rocket: Launch", "-launch"),
        ("## 手順（バックアップ）", "手順バックアップ"),
        ("## 手順（バックアップ）", "手順-バックアップ"),
        ("## ガイド", unicodedata.normalize("NFD", "ガイド")),
        ("## Same\n\n## Same", "same-1"),
        ("## Same\n\n## Same", "same_1"),
        ("## Same\n\n## Same", "same-2"),
        ("## A\n\n### Use\n\n## B\n\n### Use", "b-use"),
        ("## Title {#own}", "own"),
        ("## Title {: .wide #own }", "own"),
        ("## Title {/* #own */}", "own"),
        ("## Title {/*own*/}", "own"),
        ("## Title [#own]", "own"),
        ("# [Linux](#tab/linux)", "tab/linux"),
        ('<Member permalink="own">', "own"),
        ("(own)=\n## Title", "own"),
        ('<a name="Own"></a>', "Own"),
        ("<h2>In <em>HTML</em></h2>", "in-html"),
        ('=== "Tab"\n\n    ## Inside', "inside"),
    ],
)
def test_anchors_by_each_rule(tmp_path, heading, fragment):
    assert severities(tmp_path, f"{heading}\n\n[a](#{fragment})") == []
    assert severities(tmp_path, f"{heading}\n\n[a](#{fragment}-7)") == ["minor"]


@pytest.mark.parametrize(
    ("files", "path", "body"),
    [
        ({"mkdocs.yml": ""}, "docs/guide.md", '<img src="../img/a.png">'),
        ({"mkdocs.yml": ""}, "docs/guide.md", "[a](../javadoc/Client.html)"),
        ({"mkdocs.yml": "plugins: [gen-files]"}, "docs/guide.md", "[a](reference/client.md)"),
        ({"mkdocs.yml": "plugins: [autorefs]"}, "docs/guide.md", "[the client][pkg.Client]"),
        ({"mkdocs.yml": "", "docs/faq.en.md": ""}, "docs/guide.md", "[a](faq.md)"),
        ({"mkdocs.yml": ""}, "docs/ja/guide.md", "[a](setup.md#初回)"),
        ({"docs/conf.py": ""}, "docs/guide.md", "[a](#label-on-another-page) [b](a-label)"),
        ({"website/docusaurus.config.js": ""}, "docs/deep/guide.md", "[a](api/index.md) [b](a-slug)"),
        ({".gitbook.yaml": "", "website/docusaurus.config.ts": ""}, "docs/deep/guide.md", "[a](api/index.md)"),
        ({"hugo.toml": "", "static/img/b.png": ""}, "docs/guide.md", "![a](../../img/b.png) [b](../slug/)"),
        ({"mkdocs.yml": ""}, "docs/guide.md", "[a](bundle.zip)"),
        ({"site/hugo.toml": '[[module.mounts]]\nsource = "../specs"'}, "specs/guide.md", "[a](overview.md)"),
        ({"docs/index.html": "<script src=docsify.js>"}, "docs/deep/guide.md", '<img src="img/a.png">'),
        ({"_config.yml": ""}, "docs/guide.md", "[a](../2020/01/post.html)"),
        ({".gitignore": "/docs/generated/\n"}, "docs/guide.md", "[a](generated/cli.md)"),
        ({".gitmodules": "[submodule]\n\tpath = docs/spec\n"}, "docs/guide.md", "[a](spec/README.md)"),
    ],
)
def test_what_a_build_may_provide(tmp_path, files, path, body):
    assert severities(tmp_path / "site", body, SETUP | files, path) == []
    assert severities(tmp_path / "plain", body, SETUP, path) != []


@pytest.mark.parametrize(
    "settings", ["mkdocs.yml", "book.toml", "hugo.toml", "_config.yml", "docs/.vitepress/config.js"]
)
def test_a_missing_source_or_image_is_missing_on_any_site(tmp_path, settings):
    assert severities(tmp_path, "[a](gone.md) ![b](gone.png)", SETUP | {settings: ""}) == ["major", "major"]


@pytest.mark.parametrize("path", ["docs/_partial.md", "docs/includes/a.md", ".github/PULL_REQUEST_TEMPLATE.md"])
def test_links_of_partials_and_templates_start_elsewhere(tmp_path, path):
    assert severities(tmp_path, "[a](gone.md)", path=path) == []


def test_a_site_gives_its_pages_titles(tmp_path):
    untitled = "Text.\n\n## One\n\nText.\n\n## Two\n\nText.\n"
    assert [problem.rule for problem in all_problems(tmp_path / "plain", untitled)] == ["structure"]
    assert all_problems(tmp_path / "site", untitled, others={"mkdocs.yml": ""}) == []


def test_resolve_gives_files_inside_the_root(tmp_path):
    decomposed = unicodedata.normalize("NFD", "ガイド.md")
    (tmp_path / "outside.md").write_text("# Outside\n")
    site = site_with(tmp_path / "root", SETUP | {decomposed: ""})
    (tmp_path / "root/out.md").symlink_to(tmp_path / "outside.md")
    (tmp_path / "root/in").symlink_to("docs")
    (tmp_path / "root/loop.md").symlink_to("loop.md")
    assert site.resolve("docs/guide.md", "setup#first-run") == "docs/setup.md"
    assert site.resolve("docs/guide.md", "api/") == "docs/api/index.md"
    assert site.resolve("guide.md", "in/setup.md") == "docs/setup.md"
    assert site.resolve("guide.md", "ガイド.md") == decomposed
    for target in (
        "../outside.md",
        "out.md",
        "loop.md",
        "docs/SETUP.md",
        "docs/img",
        "#a",
        str(tmp_path / "outside.md"),
    ):
        assert site.resolve("guide.md", target) is None
