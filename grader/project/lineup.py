"""The viewpoints that a project uses: the defaults or a catalogue, its own files, and its switches."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path

from grader.checks.catalog import CHECKS
from grader.errors import FileError, GradeError
from grader.grading.score import Rubric
from grader.grading.viewpoints import CHECKS_GROUP, Viewpoint
from grader.project.settings import FILE_NAME, Settings
from grader.project.validation import suggestion
from grader.project.viewpoint_files import DEFAULTS_FOLDER, default_viewpoints, read_viewpoint

DEFAULT_FOLDER = "viewpoints"


def _expand(names: Iterable[str]) -> list[str]:
    return [each for name in names for each in (CHECKS if name == CHECKS_GROUP else [name])]


def _require_known(names: Iterable[str], known: Collection[str], where: str) -> None:
    for name in names:
        if name not in known:
            raise GradeError(f"{where}: no viewpoint `{name}`; {suggestion(name, [*known, CHECKS_GROUP])}")


class Lineup:
    def __init__(self, root: Path, settings: Settings) -> None:
        chosen = settings.viewpoints
        built_in = {viewpoint.id: viewpoint for viewpoint in default_viewpoints()}
        built_in |= {name: Viewpoint(name, check.category, check.summary) for name, check in CHECKS.items()}
        only, enable, disable = _expand(chosen.only or ()), _expand(chosen.enable), _expand(chosen.disable)
        _require_known(enable, built_in, f"{FILE_NAME}: viewpoints.enable")

        known, rubrics = dict(built_in), {"": Rubric()}
        if chosen.catalogue:
            from grader.project.catalogue import read_catalogue

            listed, rubrics = read_catalogue(root, chosen.catalogue)
            known = {viewpoint.id: viewpoint for viewpoint in listed}
            known |= {name: built_in[name] for name in (*enable, *only) if name in built_in}
        self.rubrics = {target: settings.rubric.over(rubric) for target, rubric in rubrics.items()}

        self.files = self._own_files(root, chosen.folders)
        switched_off = set(disable) | self._add_own(root, known)
        _require_known(only, known, f"{FILE_NAME}: viewpoints.only")
        # `disable` may name a rule that no longer exists, to drop its findings; a near miss is a slip.
        slips = [name for name in disable if name not in built_in and get_close_matches(name, known, cutoff=0.8)]
        _require_known(slips, known, f"{FILE_NAME}: viewpoints.disable")
        if chosen.only is not None:
            switched_off |= known.keys() - set(only)

        self.active = {name: viewpoint for name, viewpoint in known.items() if name not in switched_off}
        self.known = {*known, *switched_off, *CHECKS}  # findings of any other rule are rechecked
        if not self.active:
            raise FileError(FILE_NAME, "every viewpoint is switched off")
        for viewpoint in self.active.values():
            self._require_weight(viewpoint)
        # A weight may wait for a viewpoint that is yet to be written; a near miss is a slip.
        categories = {viewpoint.category for viewpoint in (*built_in.values(), *known.values())}
        for name in settings.rubric.weights or ():
            if name not in categories and get_close_matches(name, categories, cutoff=0.8):
                raise FileError(FILE_NAME, f"rubric.weights: no category `{name}`; {suggestion(name, categories)}")

    def choose(self, names: Iterable[str]) -> frozenset[str]:
        """The viewpoints that `--viewpoint` names."""
        chosen = {each for name in names for each in _expand([name]) if name != CHECKS_GROUP or each in self.active}
        _require_known(sorted(chosen), self.active, "--viewpoint")
        if names and not chosen:
            raise GradeError("--viewpoint: the built-in checks are switched off")
        return frozenset(chosen)

    @staticmethod
    def _own_files(root: Path, folders: tuple[str, ...] | None) -> list[str]:
        for folder in folders or ():
            if not (root / folder).is_dir():
                raise FileError(FILE_NAME, f"viewpoints.folders: there is no folder `{folder}`")
        return [
            f"{Path(folder).as_posix()}/{file.name}"
            for folder in ((DEFAULT_FOLDER,) if folders is None else folders)
            for file in sorted((root / folder).glob("*.md"))
            if file.name.lower() != "readme.md"
        ]

    def _add_own(self, root: Path, known: dict[str, Viewpoint]) -> set[str]:
        """Adds and overrides viewpoints from the project's files, and returns those that they switch off."""
        defined: dict[str, str] = {}
        switched_off = set()
        for path in self.files:
            if (root / path).parent == DEFAULTS_FOLDER:
                continue
            header, viewpoint = read_viewpoint(root, path)
            if defined.setdefault(header.id, path) != path:
                raise FileError(path, f"`{header.id}` is already defined in {defined[header.id]}")
            if header.enabled:
                known[header.id] = viewpoint
            else:
                switched_off.add(header.id)
        return switched_off

    def _require_weight(self, viewpoint: Viewpoint) -> None:
        for target, rubric in self.rubrics.items():
            if viewpoint.category not in rubric.weights and (not viewpoint.targets or target in viewpoint.targets):
                raise GradeError(
                    f"viewpoint `{viewpoint.id}`: the category `{viewpoint.category}` has no weight; "
                    f"{suggestion(viewpoint.category, rubric.weights)} Or add it to rubric.weights in {FILE_NAME}."
                )
