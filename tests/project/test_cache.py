import os
import random

import pytest

from grader.storage.store import Store
from tests.support.workspace import Scripted, finding, reviewer


@pytest.fixture
def cached(space):
    space.edit("Then call them.", "Then call them, or see [this](other.md#part).")
    space.write("other.md", "# Other\n\n## Part\n\nText.\n")
    space.run(Scripted(reviewer({"clarity": [finding("call them", "Who?")]})))
    space.cli("check")
    return space


def test_a_cached_check_parses_nothing_and_says_the_same(cached, monkeypatch):
    (cached.root / ".grade/cache.sqlite").unlink()
    fresh = cached.json("check")
    monkeypatch.setattr(Store, "parse", lambda *_: pytest.fail("parsed"))
    assert cached.json("check") == fresh


def test_an_edit_that_keeps_size_and_time_is_seen(cached):
    status = (cached.root / "doc.md").stat()
    cached.edit("02:00", "05:00")
    os.utime(cached.root / "doc.md", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert cached.checked()["status"] == "stale"


def test_a_change_to_another_file_or_to_the_settings_is_seen(cached):
    cached.edit("## Part", "## Piece", "other.md")
    assert any("#part" in message for message in cached.messages())
    cached.configure(language="ja")
    assert not all(message.isascii() for message in cached.messages())


def test_a_damaged_cache_never_changes_the_outcome(cached):
    expected, file = cached.json("check"), cached.root / ".grade/cache.sqlite"
    sound, chance = file.read_bytes(), random.Random(1)
    damaged = [b"", b"not a database" * 100, sound[: len(sound) // 2], sound.replace(b'"major"', b'"minor"')]
    for _ in range(40):
        data = bytearray(sound)
        for _ in range(30):
            data[chance.randrange(len(data))] = chance.randrange(256)
        damaged.append(bytes(data))
    assert sound not in damaged
    for data in damaged:
        file.write_bytes(data)
        assert cached.json("check") == expected


def test_check_works_where_no_cache_can_be_kept(space):
    space.write(".grade", "a file in the way")
    assert space.checked()["status"] == "ungraded"
