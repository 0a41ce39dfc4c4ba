"""Dataclasses from data that needs no conversion, as nearly all does. Loading pydantic would double a short command."""

from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

_fields_of = cache(partial(get_type_hints, include_extras=True))  # a constrained field is left to pydantic


def exactly(shape: Any, value: Any) -> Any:
    """`value` as `shape`. Raises TypeError or ValueError where pydantic must convert it, or say what is wrong."""
    origin, parts = get_origin(shape), get_args(shape)
    if shape is Any or (shape in (str, int, bool, NoneType) and type(value) is shape):
        return value
    if shape is float and type(value) is not bool and isinstance(value, int | float) and abs(value) < 2**53:
        return float(value)
    if origin is Literal and any(type(value) is type(part) and value == part for part in parts):
        return value
    if (origin is list or (origin is tuple and parts[-1] is ...)) and isinstance(value, list):
        return origin(exactly(parts[0], item) for item in value)
    if origin is dict and isinstance(value, dict):
        return {exactly(parts[0], key): exactly(parts[1], item) for key, item in value.items()}
    if isinstance(shape, type) and is_dataclass(shape) and isinstance(value, dict):
        fields = _fields_of(shape)
        return shape(**{key: exactly(fields.get(key), item) for key, item in value.items()})
    if origin in (Union, UnionType):
        for part in sorted(parts, key=lambda part: part is float):  # an int stays one where it may
            with suppress(TypeError):
                return exactly(part, value)
    raise TypeError(f"not exactly {shape}")
