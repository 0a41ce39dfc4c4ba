"""Reading YAML that people write by hand, with errors that give the file, the line and the nearest valid key."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from grader.errors import FileError
from grader.project.shapes import exactly

T = TypeVar("T")
Location = Sequence[str | int]


def suggestion(wrong: str, valid: Iterable[str]) -> str:
    names = sorted(valid)
    nearest = get_close_matches(wrong, names, n=1, cutoff=0.5)
    return f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(names)}"


def decode(data: bytes, path: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise FileError(path, "not UTF-8; save it as UTF-8", data.count(b"\n", 0, error.start) + 1) from None


def load_yaml(text: str, path: str) -> Any:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import MarkedYAMLError, YAMLError

    try:
        return YAML().load(text)
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        hint = "; put quotes around a pattern that starts with `*`" if "alias" in str(error) else ""
        raise FileError(path, f"not valid YAML: {error.problem}{hint}", line) from None
    except (YAMLError, ValueError, RecursionError) as error:
        raise FileError(path, f"not valid YAML: {str(error).splitlines()[0]}") from None


def line_of(data: Any, location: Location) -> int | None:
    """The line of the deepest step of `location` that the loaded YAML has."""
    line = None
    for step in location:
        try:
            line = data.lc.data[step][0] + 1
            data = data[step]
        except (AttributeError, KeyError, IndexError, TypeError):
            break
    return line


def _dataclass_in(shape: Any) -> Any:
    """The dataclass that a type is, or that it holds as an option, an item or a value."""
    return shape if dataclasses.is_dataclass(shape) else next(filter(None, map(_dataclass_in, get_args(shape))), None)


def _keys_at(shape: Any, location: Location) -> list[str]:
    for step in location:
        is_container = get_origin(shape) in (dict, tuple, list)
        shape = _dataclass_in(shape) if is_container else get_type_hints(_dataclass_in(shape))[str(step)]
    return [field.name for field in dataclasses.fields(_dataclass_in(shape))]


def _without_empty_keys(shape: Any, data: Any) -> Any:
    """A key with nothing after it, as when its items are commented out, means the default."""
    if not (dataclasses.is_dataclass(shape) and isinstance(data, Mapping)):
        return data
    shapes = {field.name: field.type for field in dataclasses.fields(shape)}
    return {key: _without_empty_keys(shapes.get(key), value) for key, value in data.items() if value is not None}


def validated(shape: type[T], data: Any, path: str, source: Any = None) -> T:
    """`data` as the dataclass `shape`. `source` is the same data with positions, if `data` lacks them."""
    if not isinstance(data, Mapping):
        raise FileError(path, "expected `key: value` lines", 1)
    given = _without_empty_keys(shape, data)
    with suppress(TypeError, ValueError):
        return cast(T, exactly(shape, given))

    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(shape).validate_python(given, extra="forbid")
    except ValidationError as errors:
        # A misspelt key also makes the right one missing; the misspelling is the more useful to hear of.
        error = min(errors.errors(), key=lambda error: error["type"] != "unexpected_keyword_argument")
    location = error["loc"]
    if error["type"] == "unexpected_keyword_argument":
        cause = f"unknown key `{location[-1]}`; {suggestion(str(location[-1]), _keys_at(shape, location[:-1]))}"
    else:
        plain = {"tuple_type": "expected a list, such as [a, b]", "dataclass_type": "expected `key: value` lines"}
        cause = plain.get(error["type"], error["msg"].removeprefix("Value error, "))
        if location:
            cause = f"{'.'.join(map(str, location))}: {cause}"
    first_word = [cause.partition(" ")[0]]  # a check of the whole names the key that it is about first
    raise FileError(path, cause, line_of(source or data, location or first_word))
