"""Reading a trace file back."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from grader.errors import FileError
from grader.tracing.conventions import ANSWER, PROMPT


class RecordedSpan(NamedTuple):
    kind: str
    id: str
    parent: str | None
    review: str | None  # the id of the enclosing `document` span
    start: int  # nanoseconds
    end: int
    attributes: dict[str, Any]
    pieces: tuple[str, ...]

    @property
    def prompt(self) -> str:
        return "".join(self.pieces)

    @property
    def answer(self) -> str | None:
        return self.attributes.get(ANSWER)

    @property
    def failed(self) -> bool:
        return "error.type" in self.attributes


@dataclass
class Trace:
    name: str
    command: str = ""
    namespace: str = ""
    spans: list[RecordedSpan] = field(default_factory=list)  # in the order in which they ended
    full: bool = False  # it reached the bound, and later spans are missing
    dropped: int = 0  # how many; known only if the run ended
    ended: bool = False
    damaged: int = 0  # lines that could not be read, besides a last one that was cut short


def read_trace(file: Path) -> Trace:
    trace, pieces = Trace(file.name), dict[int, str]()
    try:
        with file.open("rb") as lines:
            for line in lines:
                try:
                    _read_line(json.loads(line), trace, pieces)
                except (ValueError, LookupError, TypeError, RecursionError):
                    trace.damaged += line.endswith(b"\n")
    except OSError as error:
        raise FileError(str(file), f"can't be read: {error.strerror}") from None
    return trace


def _read_line(data: Any, trace: Trace, pieces: dict[int, str]) -> None:
    if "piece" in data:
        pieces[data["piece"]] = str(data["text"])
    elif "span" in data:
        attributes = dict(data["attributes"])
        prompt = tuple(pieces[number] for number in attributes.pop(PROMPT, ()))
        place = data["id"], data["parent"], data["review"], int(data["start"]), int(data["end"])
        trace.spans.append(RecordedSpan(data["span"], *place, attributes, prompt))
    elif "full" in data:
        trace.full = True
    elif "ended" in data:
        trace.ended, trace.dropped = True, int(data["dropped"])
    else:
        trace.command, trace.namespace = str(data["command"]), str(data["namespace"])
