"""Kinds of document to which some checks don't apply, as told by a path or a title."""

import re

TEMPLATE = re.compile(
    r"template(?!s?[\w -])|templates/|boilerplate|skeleton|archetypes|テンプレート$|ひな形|雛形|ひな型", re.I
)
CHANGELOG = re.compile(
    r"change[-_ ]?log|(?:^|/)(?:changes|history|releases|news)(?:$|[./])|release[-_ ]?notes?"
    r"|(?:変更|更新|改訂)履歴|リリースノート",
    re.I,
)
# Only ever shown inside another page, from which its links start.
FRAGMENT = re.compile(r"(?:^|/)(?:_(?!index\.)[^/]*+$|_?(?:includes?|partials?|snippets?|fragments?|reusables)/)")
