"""Tasks and answers in the OpenAI batch format, for a provider's batch service or a vLLM cluster."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from grader.agents.base import Reply, Usage
from grader.errors import FileError
from grader.pipeline.replies import schema_of
from grader.pipeline.results import PlannedTask
from grader.pipeline.validate import Answer
from grader.project.tree import TASK_SUFFIX

# What OpenAI's batch service takes in one file.
MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000


def custom_id(stem: str) -> str:
    """The digest of the task's text, so that a result can't be taken for the answer to any other."""
    return f"task-{stem.rpartition('.')[2]}"


def _line(task: PlannedTask, model: str) -> bytes:
    schema = {"name": "answer", "strict": True, "schema": schema_of(Answer)}
    request = {
        "custom_id": custom_id(task.task.name.removesuffix(TASK_SUFFIX)),
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": {
            "model": model,
            "messages": [{"role": "user", "content": task.task.read_bytes().decode()}],
            "response_format": {"type": "json_schema", "json_schema": schema},
        },
    }
    return json.dumps(request, ensure_ascii=False).encode() + b"\n"


def export_batch(tasks: Iterable[PlannedTask], model: str, file: Path) -> list[Path]:
    """Writes the tasks that have no answer yet to `file`, going on in numbered files past the service's limits."""
    files = [file]
    count = size = 0
    try:
        output = file.open("wb")
        try:
            for line in (_line(task, model) for task in tasks if not task.answer.exists()):
                count, size = count + 1, size + len(line)
                if count > MOST_REQUESTS or size > MOST_BYTES:
                    output.close()
                    files.append(file.with_stem(f"{file.stem}-{len(files) + 1}"))
                    output, count, size = files[-1].open("wb"), 1, len(line)
                output.write(line)
        finally:
            output.close()
    except OSError as error:
        raise FileError(str(files[-1]), f"can't be written: {error.strerror}") from None
    return files


def _reply(result: dict[str, Any]) -> tuple[Reply, str]:
    response = result.get("response") or {}
    body = response.get("body") or {}
    error = result.get("error") or body.get("error")
    if error or response.get("status_code", 200) != 200 or not body.get("choices"):
        detail = error.get("message") if isinstance(error, dict) else error
        return Reply("", Usage(), f"the batch request failed: {detail or response.get('status_code')}"), ""
    choice = body["choices"][0]
    problems = {"length": "the reply was cut off", "content_filter": "the reply was filtered"}
    problem = "the model refused" if choice["message"].get("refusal") else problems.get(choice.get("finish_reason"), "")
    return Reply(str(choice["message"].get("content") or ""), Usage(), problem), str(body.get("model") or "")


def read_batch(files: Sequence[Path]) -> tuple[dict[str, Reply], list[str]]:
    """The replies by id, the last that succeeded for each, and the models that the service says gave them."""
    replies: dict[str, Reply] = {}
    models: dict[str, None] = {}
    for file in files:
        try:
            with file.open("rb") as lines:
                for number, line in enumerate(lines, 1):
                    if not line.strip():
                        continue
                    try:
                        result = json.loads(line)
                        if "response" not in result and "error" not in result:
                            raise KeyError("response")
                        reply, model = _reply(result)
                        if not reply.problem or result["custom_id"] not in replies:
                            replies[result["custom_id"]] = reply
                    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                        raise FileError(str(file), "not a result in the OpenAI batch format", number) from None
                    models[model] = None
        except OSError as error:
            raise FileError(str(file), f"can't be read: {error.strerror}") from None
    return replies, list(filter(None, models))
