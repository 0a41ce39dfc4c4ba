"""From a model's reply to checked data: finding the JSON in it, and describing its shape to providers."""

import json
import re
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError, model_validator

LONGEST_REPLY = 1_000_000
_MOST_REASONS = 20
_MOST_FALSE_STARTS = 1000
_OBJECT_START = re.compile(r'\{\s*"')
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


class RejectedError(Exception):
    """An answer can't be used, for reasons that its agent can act on."""

    def __init__(self, *reasons: str) -> None:
        super().__init__("; ".join(reasons[:_MOST_REASONS]))
        self.reasons: Sequence[str] = reasons[:_MOST_REASONS]


class Shape(BaseModel):
    """A JSON object in a reply."""

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


S = TypeVar("S", bound=Shape)


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise RejectedError("a key stands twice in one JSON object")
    return dict(pairs)


def _find_object(reply: str, keys: Sequence[str]) -> Any:
    """The one object with any of `keys`. A second one, or the wreck of one, leaves it open which was meant."""
    decoder = json.JSONDecoder(object_pairs_hook=_unique_keys, strict=False)
    found: list[Any] = []
    position = false_starts = 0
    while start := _OBJECT_START.search(reply, position):
        try:
            value, position = decoder.raw_decode(reply, start.start())
        except json.JSONDecodeError as error:
            position = max(error.pos, start.end())
            false_starts += 1
            if false_starts > _MOST_FALSE_STARTS or any(f'"{key}"' in reply[start.start() : position] for key in keys):
                raise RejectedError(f"the JSON is cut off or malformed: {error}") from None
        except (RecursionError, ValueError):
            raise RejectedError("the JSON is nested too deeply, or holds an absurd number") from None
        else:
            if any(key in value for key in keys) and value not in found[:2]:
                found.append(value)
    if len(found) > 1:
        raise RejectedError("the reply holds several different answers; send exactly one")
    if not found:
        raise RejectedError(f"the reply holds no JSON object with {' and '.join(f'`{key}`' for key in keys)}")
    return found[0]


def parse_reply(reply: str, shape: type[S]) -> S:
    """Accepts the object bare, in a code fence or among prose."""
    if not reply.strip():
        raise RejectedError("the reply is empty")
    if len(reply) > LONGEST_REPLY:
        raise RejectedError(f"the reply is longer than {LONGEST_REPLY:,} characters")
    value = _find_object(_THINKING.sub("", reply), list(shape.model_fields))
    try:
        # Through JSON again, so that text with half a surrogate pair is turned away here.
        return shape.model_validate_json(json.dumps(value))
    except ValidationError as errors:
        reasons = (f"{_place(error['loc'])}: {error['msg']}" for error in errors.errors())
        raise RejectedError(*reasons) from None


def _place(location: Sequence[str | int]) -> str:
    return " ".join(f"entry {step + 1}" if isinstance(step, int) else f"`{step}`" for step in location) or "the answer"


@cache
def schema_of(shape: type[Shape]) -> dict[str, Any]:
    """Flat, with every field required and no other constraint: the subset that all providers accept."""
    full = shape.model_json_schema()

    def flat(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return flat(full["$defs"][node["$ref"].rpartition("/")[2]])
        if "anyOf" in node:
            return flat(node["anyOf"][0])
        result: dict[str, Any] = {key: node[key] for key in ("type", "enum") if key in node}
        if "items" in node:
            result["items"] = flat(node["items"])
        if "properties" in node:
            properties = {name: flat(child) for name, child in node["properties"].items()}
            result |= {"properties": properties, "required": list(properties), "additionalProperties": False}
        return result

    return flat(full)
