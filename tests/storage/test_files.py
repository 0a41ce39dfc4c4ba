import errno
import os
import resource
import signal

import pytest

from grader.errors import FileError
from grader.markdown.limits import MAX_BYTES
from grader.storage.files import inside, project_lock, read_bytes, work_dir, write_bytes


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "a.md").write_bytes(b"old")
    (tmp_path / "project-other").mkdir()
    (tmp_path / "project-other" / "secret.md").write_bytes(b"secret")
    return tmp_path / "project"


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_write_keeps_the_mode(root, mode):
    (root / "a.md").chmod(mode)
    write_bytes(root, "a.md", b"new")
    assert (read_bytes(root, "a.md"), (root / "a.md").stat().st_mode & 0o777) == (b"new", mode)
    assert list(root.iterdir()) == [root / "a.md"]


def test_a_new_file_gets_its_folders_and_the_usual_mode(root):
    write_bytes(root, "設計 書/b.md", b"new", durable=False)
    assert (root / "設計 書" / "b.md").stat().st_mode == (root / "a.md").stat().st_mode


def test_a_write_goes_through_a_symlink(root):
    (root / "link.md").symlink_to("a.md")
    write_bytes(root, "link.md", b"new")
    assert (root / "link.md").is_symlink()
    assert (root / "a.md").read_bytes() == b"new"


@pytest.mark.parametrize(
    "path", ["../project-other/secret.md", "link.md", "folder/secret.md", "dangling.md", None, "a\0"]
)
def test_nothing_outside_the_root_is_read_or_written(root, path):
    other = root.with_name("project-other")
    (root / "link.md").symlink_to(other / "secret.md")
    (root / "dangling.md").symlink_to(other / "new.md")
    (root / "folder").symlink_to(other)
    path = path or str(other / "secret.md")
    assert not inside(root, path)
    with pytest.raises(FileError, match="outside the project root"):
        read_bytes(root, path)
    with pytest.raises(FileError, match="outside the project root"):
        write_bytes(root, path, b"new")
    assert {file.name: file.read_bytes() for file in other.iterdir()} == {"secret.md": b"secret"}


def test_a_root_behind_a_symlink(root):
    root.with_name("alias").symlink_to(root)
    assert read_bytes(root.with_name("alias"), "a.md") == b"old"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.mkfifo, "not a regular file"),
        (os.mkdir, "not a regular file"),
        (lambda path: None, "no such file"),
        (lambda path: path.symlink_to(path), "could not be read"),
        (lambda path: path.write_bytes(b"a" * (MAX_BYTES + 1)), "larger than the limit"),
    ],
)
def test_what_cannot_be_read(root, make, cause):
    make(root / "b.md")
    with pytest.raises(FileError, match=f"^b.md: .*{cause}"):
        read_bytes(root, "b.md")


def test_a_read_only_file_is_left_alone(root):
    (root / "a.md").chmod(0o444)
    with pytest.raises(FileError, match=r"a\.md: is read-only"):
        write_bytes(root, "a.md", b"new")
    assert (root / "a.md").read_bytes() == b"old"


def test_a_write_that_the_system_cuts_short_leaves_the_old_file(root):
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
    try:
        with pytest.raises(FileError, match="could not be written"):
            write_bytes(root, "a.md", b"n" * 2_000_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert {file.name: file.read_bytes() for file in root.iterdir()} == {"a.md": b"old"}


@pytest.mark.parametrize(
    ("fault", "raised"), [(OSError(errno.ENOSPC, "No space left"), FileError), (KeyboardInterrupt, KeyboardInterrupt)]
)
def test_a_full_disk_or_ctrl_c_at_the_last_moment(root, monkeypatch, fault, raised):
    def fail(descriptor):
        raise fault

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write_bytes(root, "a.md", b"new")
    assert {file.name: file.read_bytes() for file in root.iterdir()} == {"a.md": b"old"}


def test_the_work_folder_ignores_itself(root):
    assert (work_dir(root) / ".gitignore").read_text() == "*\n"


@pytest.mark.parametrize("target", ["../project-other", "."])
def test_a_work_folder_that_leads_elsewhere_is_refused(root, target):
    (root / ".grade").symlink_to(target)
    with pytest.raises(FileError, match=r"^\.grade: "):
        work_dir(root)
    assert not (root / target / ".gitignore").exists()


def test_the_lock_never_opens_another_file(root):
    (work_dir(root) / "save.lock").symlink_to(root / "a.md")
    with pytest.raises(FileError, match="symlink"), project_lock(root):
        pass
    assert (root / "a.md").read_bytes() == b"old"


def test_a_working_file_never_overwrites_another_file(root):
    (work_dir(root) / "cache.json").symlink_to(root / "a.md")
    with pytest.raises(FileError, match="symlink"):
        write_bytes(root, ".grade/cache.json", b"new")
    assert (root / "a.md").read_bytes() == b"old"
