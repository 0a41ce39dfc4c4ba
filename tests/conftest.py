import os
from pathlib import Path

import pytest

from tests.support.workspace import DOCUMENT, Workspace


@pytest.fixture
def space(tmp_path):
    """A project with one document, doc.md."""
    workspace = Workspace(tmp_path / "project")
    workspace.write("doc.md", DOCUMENT)
    workspace.write("grade.yaml", "")
    return workspace


@pytest.fixture
def shared_material():
    if not os.environ.get("GRADE_SHARED"):
        pytest.skip("set GRADE_SHARED to a folder of outside material")
    return Path(os.environ["GRADE_SHARED"])
