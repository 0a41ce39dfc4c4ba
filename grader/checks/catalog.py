"""Which checks there are. Each is the module of the same name, whose docstring is its manual."""

from typing import NamedTuple


class Check(NamedTuple):
    category: str
    summary: str


CHECKS: dict[str, Check] = {
    "structure": Check("architecture", "Title, heading levels, section numbers, empty sections, tables and fences"),
    "links": Check("consistency", "Links to files, anchors and labels that do not exist"),
    "placeholders": Check("quality", "TODO, TBD and other text that stands in for content"),
    "repetition": Check("usability", "A bullet, row, sentence or paragraph that stands twice"),
    "spelling-variants": Check("consistency", "One word spelt in two ways"),
}
