"""Asking an agent until it gives a valid answer, and never paying twice for one."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from grader.agents.base import Agent, AgentError, AgentUnusableError, Reply, Request, Usage
from grader.errors import FileError
from grader.grading.basis import digest
from grader.pipeline.plan_files import ANSWER_SUFFIX, STEM_DIGITS, PlanFolder
from grader.pipeline.replies import RejectedError
from grader.project.tree import TASK_SUFFIX
from grader.prompts import render
from grader.tracing.spans import Value, span

ATTEMPTS = 3
_ECHOED_CHARACTERS = 3000
T = TypeVar("T")


class NoValidAnswerError(AgentError):
    """Every attempt was rejected."""


@dataclass(frozen=True)
class Ask(Generic[T]):
    name: str
    request: Request
    accept: Callable[[str], T]  # the validator; raises RejectedError
    attempts: int = ATTEMPTS
    occasion: str = ""  # tells apart equal tasks that must each be answered, as in two rounds
    attributes: Mapping[str, Value] = field(default_factory=dict)  # for the trace


def stem_of(name: str, request: Request, agent: Agent, occasion: str) -> str:
    """An answer belongs to one exact task text and one agent."""
    return f"{name}.{digest(request.text, agent.identity, occasion)[:STEM_DIGITS]}"


class Meter:
    """What a run has used, and whether it must stop."""

    def __init__(self) -> None:
        self.usage: defaultdict[str, Usage] = defaultdict(Usage)
        self.fatal: AgentUnusableError | None = None


class Asker:
    """Asks about one document. Valid answers are saved in `folder`, and taken from there if `reuse` is set."""

    def __init__(self, meter: Meter, folder: PlanFolder | None = None, *, reuse: bool = True) -> None:
        self._meter = meter
        self._folder = folder
        self._reuse = reuse
        self._prefix_sent: dict[tuple[str, str], asyncio.Event] = {}

    async def ask(self, agent: Agent, ask: Ask[T]) -> T:
        stem = stem_of(ask.name, ask.request, agent, ask.occasion)
        with span("task", {"grade.task": ask.name, "gen_ai.agent.name": agent.name, **ask.attributes}) as current:
            current.set({"grade.max_attempts": ask.attempts})
            if self._folder and self._reuse:
                with suppress(RejectedError, FileError):
                    if (saved := self._folder.read(stem + ANSWER_SUFFIX)) is not None:
                        current.set({"grade.reused": True, "grade.prompt": ask.request.text, "grade.answer": saved})
                        return _validated(ask, Reply(saved, Usage()))
            if self._folder:
                self._folder.write(stem + TASK_SUFFIX, ask.request.text)
            text, value = await self._attempts(agent, ask)
            if self._folder:
                self._folder.write(stem + ANSWER_SUFFIX, text)
            return value

    async def _attempts(self, agent: Agent, ask: Ask[T]) -> tuple[str, T]:
        request, last = ask.request, ""
        for number in range(1, ask.attempts + 1):
            with span("attempt", {"grade.attempt": number}) as current:
                current.set({"grade.prompt": request.text})
                reply = await self._send(agent, request)
                current.set({"grade.answer": reply.text, **_usage_attributes(reply.usage)})
                current.set({"grade.finish": "error" if reply.problem else "stop"})
                try:
                    return reply.text, _validated(ask, reply)
                except RejectedError as rejection:
                    feedback = render("rejection", reply=_echo(reply.text), reasons=rejection.reasons)
                    request, last = replace(ask.request, own=ask.request.own + feedback), str(rejection)
        tries = f" in {ask.attempts} attempts" if ask.attempts > 1 else ""
        raise NoValidAnswerError(f"no valid answer{tries}: {last}")

    async def _send(self, agent: Agent, request: Request) -> Reply:
        """The first request with a prefix goes ahead, so that the rest find it in the provider's cache."""
        mine = asyncio.Event()
        first = self._prefix_sent.setdefault((agent.identity, request.shared), mine)
        try:
            if first is not mine and agent.caches_prefix:
                await first.wait()
            if self._meter.fatal:
                raise self._meter.fatal
            reply = await agent.ask(request)
        except AgentUnusableError as error:
            self._meter.fatal = error
            raise
        finally:
            mine.set()
        self._meter.usage[agent.name] += reply.usage
        return reply


def _echo(text: str) -> str:
    return text[:_ECHOED_CHARACTERS].encode(errors="replace").decode()


def _validated(ask: Ask[T], reply: Reply) -> T:
    with span("validation", {"grade.valid": False}) as current:
        try:
            if reply.problem:
                raise RejectedError(reply.problem)
            value = ask.accept(reply.text)
        except RejectedError as rejection:
            current.set({"grade.rejections": list(rejection.reasons)})
            raise
        current.set({"grade.valid": True})
        return value


def _usage_attributes(usage: Usage) -> dict[str, Value]:
    return {
        "gen_ai.usage.input_tokens": usage.input_tokens,
        "gen_ai.usage.cache_read.input_tokens": usage.cached_tokens,
        "gen_ai.usage.output_tokens": usage.output_tokens,
    }
