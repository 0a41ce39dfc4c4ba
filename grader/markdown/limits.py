"""The stated limits. Real documents stay far below them."""

MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 50  # lists, quotes and the like inside each other; also YAML
MAX_ELEMENTS = 1_000_000  # parser tokens of the body; values of the frontmatter once aliases are followed

TOO_LARGE = f"the file is larger than the limit of {MAX_BYTES // 1024 // 1024} MiB; split it or exclude it"
TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"


class Unreadable(Exception):
    """A fault in some text, raised by code that doesn't know which file the text came from."""

    def __init__(self, cause: str, index: int) -> None:
        super().__init__(cause, index)
        self.cause = cause
        self.index = index  # of the line at fault, from 0, among those that the raiser was given
