"""One word has one spelling throughout a document.

| Finds | Severity |
|---|---|
| With and without a hyphen: `e-mail` and `email` | minor |
| British and American: `colour` and `color`, `organise` and `organize` | minor |
| Katakana: `ユーザ` and `ユーザー`, `インタフェース` and `インターフェイス` | minor |
| Okurigana: `問合せ` and `問い合わせ`, `行なう` and `行う` | minor |

Either spelling is fine on its own. The finding stands at the first use of the rarer one. Code, names, link texts and
quotations are left out, and so are changelogs and pairs that differ in meaning, such as `re-sign` and `resign`.

Fails:

```markdown
# Alerts

Each alert is sent by email. The colour of the e-mail follows the color of the alert.
```

Fails:

```markdown
# 通知

ユーザーは通知を受け取ります。管理者はユーザを追加できます。ユーザー名は変更できません。
```

Passes:

```markdown
# Alerts

Set `color` to the colour that you want, then re-sign the message. Nobody need resign.
```
"""

import re
from collections.abc import Callable, Iterator

from grader.checks import spellings
from grader.checks.page import Page, is_quoted, located
from grader.checks.problem import Fault, Problem

VARIANT = Fault(
    "spelling-variants",
    "minor",
    'The document has both "{one}" and "{other}"; use one spelling throughout.',
    "「{one}」と「{other}」の表記が混在しています。どちらかに統一してください。",
)

_ENGLISH_WORD = re.compile(r"[A-Za-z][A-Za-z-]*+")
_KATAKANA_WORD = re.compile(r"[ァ-ヺ][ァ-ヺー]{2,}+")
_PART_OF_A_NAME = re.compile(r"[A-Za-z0-9_/@=<{$#\\-]$|\w[.:]$")
_NAME_GOES_ON = re.compile(r"[0-9_/@=>}(]|[.:]\w")
_SENTENCE_START = re.compile(r"(?:^|[.!?:] )$")
_REACH = 80


def check(page: Page) -> Iterator[Problem]:
    if page.is_changelog:
        return
    yield from _variants(page, _ENGLISH_WORD, spellings.english_key)
    if not page.prose.isascii():
        yield from _variants(page, _KATAKANA_WORD, spellings.katakana_key)
        yield from _variants(page, spellings.OKURIGANA, spellings.okurigana_key)


def _variants(page: Page, word: re.Pattern[str], key: Callable[[str], str]) -> Iterator[Problem]:
    forms: dict[str, set[str]] = {}
    for form in set(word.findall(page.prose)):
        forms.setdefault(key(form), set()).add(form.lower())
    suspects = {form for same in forms.values() if len(same) > 1 for form in same}
    if not suspects:
        return
    uses: dict[str, dict[str, list[int]]] = {}
    matches = (match for match in word.finditer(page.prose) if match[0].lower() in suspects)
    for line, match in located(page.prose, matches):
        if _is_own_word(match[0], *page.sides(match, _REACH)):
            uses.setdefault(key(match[0]), {}).setdefault(match[0].lower(), []).append(line)
    for lines in uses.values():
        usual, *others = sorted(lines, key=lambda form: (-len(lines[form]), lines[form][0]))
        for form in others:
            # In a fixed order, so that the message stays the same when the other spelling comes to prevail.
            one, other = sorted(spellings.DICTIONARY_FORMS.get(each, each) for each in (usual, form))
            yield VARIANT.at(lines[form][0], page.language, one=one, other=other)


def _is_own_word(word: str, before: str, after: str) -> bool:
    if is_quoted(before):
        return False
    if not word.isascii():
        return True
    is_name = not word.islower() and not (word[1:].islower() and _SENTENCE_START.search(before[-2:]))
    return not (is_name or _PART_OF_A_NAME.search(before[-2:]) or _NAME_GOES_ON.match(after))
