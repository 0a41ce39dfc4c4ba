"""In each text, `§` marks the lines that get a finding."""

import pytest

from tests.checks.helpers import found


def sections(*headings):
    return "# Title\n\n" + "".join(f"{heading}\n\nText.\n\n" for heading in headings)


LONG = "Backups are encrypted before they leave the host, " * 3 + "and only the storage team holds the keys."
CASES = {
    "structure": [
        sections("## 1. A", "## 2. B", "§## 2. C"),
        sections("## 1. A", "§## 3. B", "## 4. C"),
        sections("## 1. A", "§## 4. B", "## 3. C"),
        sections("## 3. A", "### 3.1 B", "§### 2.2 C", "### 3.3 D"),
        sections("## 3. A", "§### 3.2 B"),
        sections("## Step 1: A", "§## Step 3: B"),
        sections("## 第１章 概要", "§## 第３章 設計"),
        sections("## 1. A", "## 2. B", "## 1. C", "## 2. D"),
        sections("## 1. A", "## 1. B", "## 1. C"),
        sections("## 1 week before", "## 1 day before"),
        sections("## 1.0.0", "## 1.0.2", "## 404 Not found", "## 406 Not acceptable"),
        sections("## A", "§#### B"),
        "§## Overview\n\nText.\n\n## B\n\nText.\n",
        "§Text.\n\n## A\n\nText.\n\n## B\n\nText.\n",
        "## Nightly export\n\nText.\n\n## B\n\nText.\n",
        sections("## (1), (2) A", "## (3)-(5) B"),
        "---\ntitle: T\n---\n## A\n\nText.\n\n## B\n\nText.\n",
        "# T\n\n§## A\n\n## B\n\n### C\n\nText.\n\n§## D\n",
        "# T\n\n## `a()`\n## `b()`\n\nText.\n\n## C\n\n<!-- filled by the build -->\n",
        "# T\n\n## Description\n\n### Lists users\n\n## Options\n\nNone.\n",
        "# Report template\n\n## A\n\n## B\n",
        "| a | b |\n|---|---|\n| 1 | 2 |\n§| 1 | 2 | 3 |\n§| 4 | 5 | 6 |\n| `a|b` | c \\| d |\n| 7 | 8 | |\n",
        "| a | b | c |\n|---|---|---|\n§| 1 | 2 |\n| Group |\n",
        "a | b | c\n---|---|---\n1 | 2 |\n",
        "§| a | b | c |\n|---|---|\n| 1 | 2 | 3 |\n",
        "# T\n\n§```sh\nls\n\n## Next\n",
        "# T\n\n§```sh\nls\n\nThen run the other one.\n\n```sh\npwd\n```\n",
        "````markdown\n```sh\nls\n```\n````\n",
        "# T\n\n{% highlight sh %}\n### a comment\n{% endhighlight %}\n",
    ],
    "placeholders": [
        "Text\n§and more. TODO: check\nthis.\n",
        "§Owner: TBD\n\n§Send it to [insert address].\n\n§Lorem ipsum dolor sit amet.\n",
        "| a | b |\n|---|---|\n§| Limit | TBD |\n| State | TODO |\n",
        "§期限：未定\n\n§保存期間は30日（要確認）。\n",
        "日程が未定の場合は TODO: で明示する。準備中の機能は使えない。\n",
        'Build a TODO app with context.TODO(). Write `TODO:` or "TBD".\n\n> TODO: quoted\n\n## TODO\n\n- Paint it\n',
        "# Report template\n\nOwner: TBD\n",
    ],
    "repetition": [
        "- Apples\n- Pears\n§- Apples\n",
        "- [Guide](a.md)\n- [Guide](b.md)\n\nText.\n\n- [Guide](a.md)\n",
        "1. Click Next.\n2. Accept.\n3. Click Next.\n",
        "- Linux\n  - Supported\n- macOS\n  - Supported\n",
        "| a | b |\n|---|---|\n| Free | Kept for just seven days |\n| Paid | 30 |\n"
        "§| Free | Kept for just seven days |\n",
        "| op | gas |\n|---|---|\n| LOAD | 3 |\n| ADD | 3 |\n| LOAD | 3 |\n",
        "## Message flow\n\n- Server sends a job\n- Client replies\n- Server sends a job\n",
        "| a | b |\n|---|---|\n| Read | |\n| Ann | yes |\n| Write | |\n| Ann | yes |\n",
        "1. Stop the job.\n§2. Stop the job.\n",
        "Backups run every night at two.\nThey are kept.\n§Backups run every night at two.\n",
        "バックアップは毎晩実行されます。\n§保存は30日です。バックアップは毎晩実行されます。\n",
        "You should see the following output.\n\n    a\n\nYou should see the following output.\n",
        f"## Storage\n\n{LONG}\n\n## Billing\n\n§{LONG}\n",
        f"## Daily backups\n\n{LONG}\n\n## Weekly backups\n\n{LONG}\n",
        "Open the\n§the file. Find someone to talk to to get it.\n",
        "# Changelog\n\n- Update dependencies\n- Update dependencies\n",
    ],
    "spelling-variants": [
        "Send an email.\n§The e-mail is short, as is\nthe other email.\n",
        "§E-mail is sent. We read email and more email.\n",
        "We organise it and\n§they organize it.\n",
        "The Labor Day behaviour of `behavior`, behavior.js and [behavior](https://example.com) is labour.\n",
        "Re-create it, or recreate. Use cri-o or crio.\n",
        "インターフェースと\n§インタフェイスがある。\n",
        "作業を行う。\n§確認を行ないます。\n",
        "問い合わせる。\n§問合せを受ける。\n",
        "サーバーの「サーバ設定」を開く。発表する内容を表わす。\n",
    ],
}


@pytest.mark.parametrize(("rule", "text"), [(rule, text) for rule, texts in CASES.items() for text in texts])
def test_findings_are_on_the_marked_lines(rule, text):
    marked = [number for number, line in enumerate(text.split("\n"), 1) if "§" in line]
    assert [problem.line for problem in found(text.replace("§", ""), rule)] == marked


@pytest.mark.parametrize(
    ("rule", "text", "severity"),
    [
        ("structure", "```sh\nls\n\n## Next\n", "major"),
        ("structure", "```sh\nls\n", "minor"),
        ("structure", "```sh\nls\n\nThen run the other one.\n", "major"),
        ("structure", "```\nDear all,\n\nThe new release is out today.\n", "minor"),
        ("structure", "Text.\n\n```\n", "minor"),
        ("placeholders", "## Restoring\n\nTBD\n", "major"),
        ("placeholders", "## Restoring\n\nTODO: add a picture\n\nPress Restore.\n", "minor"),
        ("placeholders", "## Restoring\n\nTODO: introduce\n\n### Files\n\nPress Restore.\n", "minor"),
    ],
)
def test_a_major_is_what_stops_a_reader(rule, text, severity):
    assert [problem.severity for problem in found(text, rule)] == [severity]
