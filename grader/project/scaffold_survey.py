"""Where a project keeps its documents, and what its site generator would make of our comments."""

import re
from posixpath import dirname, normpath
from typing import NamedTuple

from grader.checks.files import Files, join
from grader.checks.generators import Build, build_of
from grader.project.tree import Tree

_USUAL_FOLDERS = ("docs", "doc", "documentation", "documents", "content", "src/content/docs")
_USUAL_HOMES = ("", "website", "site", "www")
# A generator's settings file, what in it names the folder of pages, and the folder if nothing does.
_CONFIGURED = (
    (r"mkdocs\.ya?ml", r"(?m)^docs_dir:\s*['\"]?([^'\"#\r\n]+)", "docs"),
    (r"book\.toml", r"(?m)^src\s*=\s*['\"]([^'\"]+)", "src"),
    (r"book\.json", r'"root"\s*:\s*"([^"]+)', None),
    (r"\.vitepress/config\.\w+", r"\bsrcDir['\"]?\s*:\s*['\"]([^'\"]+)", None),
)
_HISTORIES = re.compile(r"(?:changelog|changes|history|news|licen[cs]e)\.\w+", re.IGNORECASE)
_PUBLISH_THEIR_WHOLE_FOLDER = ("Jekyll", "docsify", "VitePress")
_DOCUSAURUS_FOLDERS = ("blog", "versioned_docs", "i18n", "src/pages")


class Survey(NamedTuple):
    paths: list[str]  # empty for the whole project
    exclude: list[str]
    mdx: list[str]
    sidecar: list[str]
    publishers: list[str]  # the generators that make `sidecar` necessary
    homes: list[str]  # the folders of the generators' settings
    documents: int  # how many will be graded
    elsewhere: int  # how many lie outside `paths`


def survey(tree: Tree) -> Survey:
    files = Files(tree.root)
    paths = _document_folders(files, tree.documents)
    chosen = [path for path in tree.documents if not paths or path.startswith(tuple(f"{each}/" for each in paths))]
    builds: dict[tuple[Build, str], None] = {}
    for folder in dict.fromkeys(map(dirname, chosen)):
        build = build_of(files, folder)
        pages = next((path for path in paths if f"{folder}/".startswith(f"{path}/")), "")
        # A generator found anywhere in one of `paths` speaks for all of it: translations often borrow its settings.
        built = build.folder if _holds(build.folder, folder) else join(dirname(build.folder), "docs")
        builds[build, pages or built] = None

    mdx: list[str] = []
    sidecar: list[str] = []
    publishers: set[str] = set()
    for build, pages in builds:
        if build.generator is None:
            continue
        name = build.generator.name
        if name == "Docusaurus" and not _predates_mdx_comments(files, build.folder):
            if not _reads_md_as_markdown(files, build.folder):
                mdx += [pages, *filter(files.find, (join(build.folder, each) for each in _DOCUSAURUS_FOLDERS))]
        else:
            publishers.add("the site generator" if name == "other" else name)
            sidecar.append(
                build.folder if name in _PUBLISH_THEIR_WHOLE_FOLDER and _holds(build.folder, pages) else pages
            )
    exclude = [f"/{path}" for path in chosen if _HISTORIES.fullmatch(path)]
    homes = sorted({build.folder for build, _ in builds})
    counts = len(chosen) - len(exclude), len(tree.documents) - len(chosen)
    return Survey(paths, exclude, _patterns(mdx), _patterns(sidecar), sorted(publishers), homes, *counts)


def _document_folders(files: Files, documents: list[str]) -> list[str]:
    def with_documents(folders: list[str]) -> list[str]:
        return _outermost([each for each in folders if any(path.startswith(f"{each}/") for path in documents)])

    configured = [
        normpath(join(home, found[1].strip() if found else default or "."))
        for home in _USUAL_HOMES
        for name, setting, default in _CONFIGURED
        for text in _settings(files, home, name)
        if (found := re.search(setting, text)) or default
    ]
    usual = [join(home, name) for home in _USUAL_HOMES for name in _USUAL_FOLDERS]
    return with_documents(configured) or with_documents(usual)


def _settings(files: Files, home: str, pattern: str) -> list[str]:
    """The texts of the files whose paths from `home` match."""
    inner, _, name = pattern.rpartition("/")
    folder = join(home, inner.replace("\\", "")) if inner else home
    return [files.text(join(folder, each)) for each in files.listing(folder) or () if re.fullmatch(name, each)]


def _predates_mdx_comments(files: Files, home: str) -> bool:
    """Docusaurus 2 uses MDX 1, which prints `{/* ... */}` as text."""
    return bool(re.search(r'"@docusaurus/core"\s*:\s*"[~^]?2\b', files.text(join(home, "package.json"))))


def _reads_md_as_markdown(files: Files, home: str) -> bool:
    texts = _settings(files, home, r"docusaurus\.config\.\w+")
    return any(re.search(r"(?m)^(?:(?!//).)*\bformat['\"]?\s*:\s*['\"](?:detect|md)['\"]", text) for text in texts)


def _holds(outer: str, inner: str) -> bool:
    return not outer or f"{inner}/".startswith(f"{outer}/")


def _outermost(folders: list[str]) -> list[str]:
    return sorted({each for each in folders if not any(other != each and _holds(other, each) for other in folders)})


def _patterns(folders: list[str]) -> list[str]:
    """In .gitignore syntax."""
    return ["/" + re.sub(r"[][*?\\]", r"\\\g<0>", each) + "/" if each else "*" for each in _outermost(folders)]
