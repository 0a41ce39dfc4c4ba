"""Where tasks and answers are kept: a folder for each document, with a manifest of what was asked."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, StringConstraints, ValidationError

from grader.errors import FileError
from grader.grading.basis import digest
from grader.grading.findings import Carried, Record
from grader.pipeline.validate import Question
from grader.project.project import Project
from grader.project.tree import TASK_SUFFIX
from grader.storage.files import inside, read_bytes, work_dir, write_bytes

ANSWER_SUFFIX = ".answer.json"
MANIFEST = "plan.json"
_FOLDER_SUFFIX = ".plan"
STEM_DIGITS = 12


class PlanEntry(BaseModel):
    stem: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
    viewpoint: str
    previous: list[Carried]
    part: tuple[int, int] | None = None

    @property
    def question(self) -> Question:
        return Question(self.viewpoint, tuple(self.previous), range(*self.part) if self.part else None)


class Manifest(BaseModel):
    content_hash: str
    record: str  # a digest of what the document held, to tell a plan that has been applied
    bases: dict[str, str]
    tasks: list[PlanEntry]


def record_digest(record: Record) -> str:
    held = sorted((*finding.carried, finding.dismissed) for finding in record.findings)
    return digest(json.dumps([record.grade, held], sort_keys=True))[:STEM_DIGITS]


class PlanFolder:
    """The working files of one document. A file's name holds its task's digest, so no answer outlives its task."""

    def __init__(self, root: Path, folder: str) -> None:
        self._root = root
        self._folder = folder

    def file(self, name: str) -> Path:
        return self._root / self._folder / name

    def subfolder(self, name: str) -> "PlanFolder":
        return PlanFolder(self._root, f"{self._folder}/{name}")

    def write(self, name: str, text: str) -> None:
        write_bytes(self._root, f"{self._folder}/{name}", text.encode(errors="replace"), durable=False)

    def read(self, name: str) -> str | None:
        if not os.path.lexists(self.file(name)):
            return None
        data = read_bytes(self._root, f"{self._folder}/{name}")
        try:
            return data.decode(json.detect_encoding(data))  # a shell's redirection may add a mark, or write UTF-16
        except UnicodeDecodeError:
            raise FileError(str(self.file(name)), "not UTF-8; save it as UTF-8") from None

    def manifest(self) -> Manifest | None:
        text = self.read(MANIFEST)
        try:
            return None if text is None else Manifest.model_validate_json(text)
        except ValidationError:
            raise FileError(str(self.file(MANIFEST)), "damaged; run `grade plan` again") from None

    def clear(self, keep: Callable[[str], bool] = lambda name: False) -> None:
        """Deletes our own files only, since `--plans` may name any folder."""
        if not inside(self._root, self._folder):
            return
        with suppress(OSError):
            for file in list(self.file("").iterdir()):
                if (file.name == MANIFEST or file.name.endswith((TASK_SUFFIX, ANSWER_SUFFIX))) and not keep(file.name):
                    file.unlink(missing_ok=True)
            self.file("").rmdir()
            if not self._folder.endswith(_FOLDER_SUFFIX):
                self.file("").parent.rmdir()  # the document's folder, if this was all that it held


class Plans:
    def __init__(self, project: Project, directory: Path | None) -> None:
        if directory is None:
            work_dir(project.root)
        self._root = project.root if directory is None else (project.start / directory).resolve()
        self._prefix = ".grade/plans/" if directory is None else ""
        self.directory = self._root / self._prefix

    def of(self, path: str) -> PlanFolder:
        return PlanFolder(self._root, f"{self._prefix}{path}{_FOLDER_SUFFIX}")

    def documents(self) -> list[str]:
        """Those that have a plan. Only the place of a plan says which document it is for."""
        folders = (folder for folder, _, files in os.walk(self.directory) if MANIFEST in files)
        names = (Path(folder).relative_to(self.directory).as_posix() for folder in folders)
        return sorted(name.removesuffix(_FOLDER_SUFFIX) for name in names if name.endswith(_FOLDER_SUFFIX))
