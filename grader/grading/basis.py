"""What a viewpoint's grade rests on, kept in pieces so that `check` can say which of them changed."""

from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

CONTENT_DIGITS = 8
DIGITS = 6


def digest(*texts: str) -> str:
    return sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()


class Basis(NamedTuple):
    content: str
    definition: str
    references: tuple[str, ...]

    @classmethod
    def of(cls, content_hash: str, definition: str, reference_hashes: Iterable[str] = ()) -> "Basis":
        references = tuple(sorted(reference[:DIGITS] for reference in reference_hashes))
        return cls(content_hash[:CONTENT_DIGITS], definition[:DIGITS], references)

    @classmethod
    def parse(cls, stored: str) -> "Basis":
        """Any other text gives a basis that equals no real one."""
        content, _, rest = stored.partition("-")
        definition, _, joined = rest.partition("-")
        return cls(content, definition, tuple(joined[at : at + DIGITS] for at in range(0, len(joined), DIGITS)))

    def __str__(self) -> str:
        return "-".join(filter(None, (self.content, self.definition, "".join(self.references))))

    def same_material(self, other: "Basis") -> bool:
        """Whether the document and its references are the same, whatever became of the viewpoint."""
        return (self.content, self.references) == (other.content, other.references)

    def has_read(self, reference_hash: str) -> bool:
        return reference_hash[:DIGITS] in self.references
