import pytest

from tests.support.workspace import Scripted, finding, reviewer


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("paths: [.]\nexlude: [x]\n", "grade.yaml:2: unknown key `exlude`; did you mean `exclude`?"),
        ("agents:\n  a:\n    modle: x\n", "grade.yaml:3: unknown key `modle`; did you mean `model`?"),
        (
            "agents:\n  a:\n    model: x\n    price: {imput: 1}\n",
            "grade.yaml:4: unknown key `imput`; did you mean `input`?",
        ),
        ("rubric:\n\n  pas_score: 3\n", "grade.yaml:3: unknown key `pas_score`; did you mean `pass_score`?"),
        ("\npaths: docs\n", "grade.yaml:2: paths: expected a list"),
        ("agents:\n  a: {}\n", "grade.yaml:2: agents.a: an agent needs exactly one of"),
        ("\n\nnamespace: a b\n", "grade.yaml:3: namespace must"),
        ("rubric: {pass_score: 101}\n", "between 0 and 100"),
        ("paths: [a\nb: c\n", "grade.yaml:2: not valid YAML"),
        ("paths: []\npaths: []\n", "grade.yaml:2: not valid YAML"),
        ("2024: x\n", "grade.yaml:1: "),
        ("- a\n", "expected `key: value`"),
        ("viewpoints: {only: [clarty]}\n", "did you mean `clarity`?"),
        ("viewpoints: {disable: [clarty]}\n", "did you mean `clarity`?"),
        ("viewpoints: {only: []}\n", "every viewpoint is switched off"),
        ("viewpoints: {folders: [nowhere]}\n", "no folder `nowhere`"),
        ("viewpoints: {catalogue: doc.md}\n", "doc.md"),
        ("rubric: {weights: {qualty: 3}}\n", "did you mean `quality`?"),
        ("exclude:\n  - *.md\n", "put quotes around"),
        ("exclude:\n  - **/old.md\n", "put quotes around"),
        ("paths: [nowhere]\n", "grade.yaml: paths: nowhere: no such file"),
        ("glossary: [nowhere.md]\n", "`nowhere.md` is missing"),
    ],
)
def test_a_mistake_is_located_and_explained(space, text, message):
    space.write("grade.yaml", text)
    result = space.cli("check")
    assert message in result.stderr
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)


def test_a_file_saved_on_windows_with_empty_keys_is_read(space):
    space.write("grade.yaml", "\ufeffnamespace: review\r\nagents:\r\n#  a: {model: x}\r\nlanguage: Japanese\r\n")
    agent = Scripted(reviewer({"clarity": [finding("call them", "誰か。", "minor")]}))
    space.run(agent)
    assert "Write it in Japanese." in agent.asked[0].text
    assert "<!-- review:finding" in space.read()
    assert "specdojo" not in space.read()


def test_the_rubric_can_be_changed(space):
    space.run(Scripted(reviewer({"clarity": [finding("call them", "Who?", "minor")]})))
    space.configure(rubric={"pass_score": 98, "weights": {"usability": 75}})
    assert (space.checked()["score"], space.checked()["verdict"]) == (97, "needs-work")


def test_viewpoints_are_added_limited_and_switched_off_by_files(space):
    space.write("viewpoints/safety.md", "---\nid: safety\ncategory: quality\npaths: [ops/]\n---\nIs it safe?\n")
    space.write("viewpoints/focus.md", "\ufeff---\r\nid: focus\r\nenabled: false\r\n---\r\n")
    space.write("ops/run.md", "# Run\n\nGo.\n")
    tasks = {(task["document"], task["viewpoint"]) for task in space.json("plan")["tasks"]}
    assert {document for document, _ in tasks} == {"doc.md", "ops/run.md"}
    assert {task for task in tasks if task[1] in ("safety", "focus")} == {("ops/run.md", "safety")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "---\nid: x\ncatgory: quality\n---\nText",
            "viewpoints/x.md:3: unknown key `catgory`; did you mean `category`?",
        ),
        ("---\nid: x\ncategory: qualty\n---\nText", "did you mean `quality`?"),
        ("---\nid: x y\ncategory: quality\n---\nText", "viewpoints/x.md:2: id must"),
        ("---\nid: x\ncategory: quality\n---\n", "has no text"),
        ("---\nid: x\n", "never closed"),
        ("Just text", "starts with frontmatter"),
    ],
)
def test_a_bad_viewpoint_file_is_explained(space, text, message):
    space.write("viewpoints/x.md", text)
    assert message in space.cli("check").stderr


def test_changing_the_store_moves_the_findings_without_a_model(space):
    original = space.read()
    space.run(Scripted(reviewer({"clarity": [finding("call them", "Who?")]})))
    in_document = space.read()
    space.configure(sidecar=["*.md"])
    space.run()
    assert (space.read(), space.checked()["status"], space.messages()) == (original, "current", {"Who?": "major"})
    space.configure()
    space.run()
    assert space.read() == in_document


def test_a_nested_key_whose_items_are_commented_out_is_the_default(space):
    space.write("grade.yaml", "viewpoints:\n  disable:\n#    - focus\n")
    assert "focus" in space.checked()["outdated"]


def test_formatting_a_viewpoint_leaves_grades_current(space):
    head = "---\nid: safety\ncategory: quality\n---\n\n"
    space.write("viewpoints/safety.md", head + "*Warned*, 2 * 3?\n\n* One\n\n1) A\n1) B\n\n***\n\n|a|b|\n|-|:-|\n")
    space.run(Scripted())
    formatted = "_Warned_, 2 \\* 3?\n\n- One\n\n1. A\n2. B\n\n---\n\n| a   | b   |\n| --- | :-- |\n"
    space.write("viewpoints/safety.md", head + formatted)
    assert space.checked()["status"] == "current"
    space.edit("One", "Two", "viewpoints/safety.md")
    assert space.checked()["outdated"] == {"safety": "the viewpoint changed"}


def test_a_viewpoints_line_ends_and_normal_form_leave_grades_current(space):
    text = "---\nid: safety\ncategory: quality\n---\n\nIs the caf\u00e9 safe?\n"
    space.write("viewpoints/safety.md", text)
    space.run(Scripted())
    space.write("viewpoints/safety.md", text.replace("\u00e9", "e\u0301").replace("\n", "\r"))
    assert space.checked()["status"] == "current"
