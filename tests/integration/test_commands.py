import json


def test_init_says_what_it_did_as_json(repository):
    repository.write("docs/a.md", "# A\n")
    assert json.loads(repository.run("grade", "init", "--format", "json"))["created"][0] == "grade.yaml"
    assert json.loads(repository.run("grade", "init", "--format", "json"))["created"] == []


def test_a_report_never_replaces_a_document(repository):
    repository.write("a.md", "# A\n")
    repository.write("b.md", "# B\n")
    assert "must end in .html" in repository.run("grade", "report", "--output", "a.md", "b.md", exits=2)
    assert repository.read("a.md") == "# A\n"


def test_a_report_is_written_though_one_document_is_unreadable(repository):
    repository.write("docs/a.md", "# Readable\n")
    (repository.root / "docs/b.md").write_bytes(b"\x00\xff\xfe\x81")
    assert "docs/b.md" in repository.run("grade", "report", "--output", "../out/new.html", folder="docs", exits=2)
    assert "Readable" in repository.read("out/new.html")
