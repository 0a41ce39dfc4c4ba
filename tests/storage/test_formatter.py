from pathlib import Path

import pytest

from grader.storage.formatter import style_in


@pytest.mark.parametrize(
    ("name", "text", "style"),
    [
        (".prettierrc.yaml", "singleQuote: true\n# tabWidth: 8\n", ("'", 2)),
        ("docs/prettier.config.mjs", "export default { singleQuote: true, tabWidth: 4 };", ("'", 4)),
        ("package.json", '{"prettier": {"singleQuote": true}}', ("'", 2)),
        ("package.json", '{"devDependencies": {"prettier": "3"}, "other": {"singleQuote": true}}', ('"', 2)),
        (".prettierrc", '{"overrides": [{"files": "*.js", "options": {"singleQuote": true}}]}', ('"', 2)),
    ],
)
def test_the_nearest_settings_apply(tmp_path, name, text, style):
    (tmp_path / "docs").mkdir()
    (tmp_path / name).write_text(text)
    assert style_in(tmp_path, Path("docs/not/yet/there")) == style
