"""An agent that is a model, hosted or local, called through litellm."""

import asyncio
import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from grader.agents import library
from grader.agents.base import AgentError, AgentUnusableError, ContextExceededError, Price, Reply, Request, Usage
from grader.agents.endpoint import NO_KEY, OLLAMA, Endpoint, base_of, listed_price, locate, require_key, split_name
from grader.agents.exchange import FILTERED, FORMATS, arguments, reply_from
from grader.agents.faults import Fault, Kind, classify
from grader.agents.gate import Gate
from grader.agents.quoting import quotable
from grader.agents.retry import MAY_BE_BILLED, RETRIES, persist
from grader.agents.servers import Server, survey
from grader.agents.sizes import UNKNOWN_CONTEXT, CutDetector, prompt_room
from grader.agents.spec import AgentSpec
from grader.grading.tokens import estimate_tokens

_CONCURRENCY = 32


class ModelAgent:
    def __init__(self, name: str, spec: AgentSpec, other_names: Sequence[str] = ()) -> None:
        self.name = name
        self.caches_prefix = spec.prefix_cache is not False
        self.max_output_tokens = spec.max_output_tokens
        base = base_of(split_name(str(spec.model))[0] or "openai", spec)
        settings = json.dumps([base, spec.options, spec.context, spec.max_output_tokens], sort_keys=True, default=str)
        self.identity = f"{spec.model} {hashlib.sha256(settings.encode()).hexdigest()[:16]}"
        self._spec = spec
        self._other_names = other_names
        self._gate = Gate(name, spec.concurrency or _CONCURRENCY)
        self._server: Server | None = None
        self._surveying = asyncio.Lock()
        self._formats = FORMATS
        self._cuts = CutDetector()

    def price(self) -> Price | None:
        if given := self._spec.price:
            cached = given.input if given.cached_input is None else given.cached_input
            return Price(given.input / 1e6, cached / 1e6, given.output / 1e6)
        return listed_price(self._endpoint, self._spec.options.get("service_tier"))

    async def prompt_limit(self) -> int:
        context = self._spec.context
        if not context:
            server = await self._survey()
            context = server.context or server.endpoint.facts.get("max_input_tokens") or UNKNOWN_CONTEXT
        return prompt_room(context, self.max_output_tokens)

    async def ask(self, request: Request) -> Reply:
        litellm = await library.litellm_for(self)
        require_key(litellm, self.name, self._spec, self._endpoint)
        server = await self._survey()
        if server.endpoint.provider == OLLAMA and estimate_tokens(request.text) > (server.context or 0) * 7 / 8:
            # Older versions would cut it and answer.
            raise self._explain(Fault(Kind.TOO_LONG, f"Ollama holds {server.context} tokens"))
        retries = RETRIES if self._spec.retries is None else self._spec.retries
        return await persist(lambda: self._call(litellm, server, request), request, self._gate, retries, self._explain)

    async def close(self) -> None:
        await library.release(self)

    @cached_property
    def _endpoint(self) -> Endpoint:
        return locate(library.litellm_now(), self.name, self._spec, self._other_names)

    async def _survey(self) -> Server:
        async with self._surveying:
            if self._server is None:
                litellm = await library.litellm_for(self)
                self._server = await survey(self._endpoint, self._spec.context)
                self._gate.cap = self._spec.concurrency or self._server.concurrency or _CONCURRENCY
                if self._server.endpoint.provider == OLLAMA:
                    # Else litellm asks about the model at Ollama's default address, wherever the server is.
                    entry = {"litellm_provider": OLLAMA, "mode": "chat", **self._endpoint.facts}
                    litellm.model_cost.setdefault(f"{OLLAMA}/{self._endpoint.model}", entry)
        return self._server

    async def _call(self, litellm: Any, server: Server, request: Request) -> Reply | Fault:
        """One attempt, in the strictest format that the server takes."""
        formats = self._formats
        for position, reply_format in enumerate(formats):
            try:
                async with self._gate.deadline(self._spec.timeout, server_queues=server.endpoint.is_own_server):
                    sent = arguments(request, server, self._spec, reply_format)
                    response = await litellm.acompletion(**sent, timeout=self._spec.timeout * (self._gate.cap + 1))
            except TimeoutError:
                return Fault(Kind.DEADLINE)
            except Exception as error:  # litellm's errors have no common base
                fault = classify(error, server.endpoint.key)
                # Some servers don't say what they object to.
                if fault.kind is Kind.FORMAT or (fault.kind is Kind.REJECTED and not self._gate.replies):
                    continue
                return Reply("", Usage(requests=1), FILTERED) if fault.kind is Kind.FILTERED else fault
            self._formats = min(self._formats, formats[position:], key=len)
            return self._read(response, server, request)
        return fault

    def _read(self, response: Any, server: Server, request: Request) -> Reply:
        reply = reply_from(response, request, self.price(), price_is_listed=not self._spec.price)
        count = reply.usage.input_tokens
        if server.endpoint.is_own_server and self._cuts.was_cut(request.text, count):
            raise ContextExceededError(
                f"the server cut the prompt short, reading {count} tokens of about "
                f"{estimate_tokens(request.text)}; give it a larger context, or set the agent's context in grade.yaml",
                may_be_billed=True,
            )
        return reply

    def _explain(self, fault: Fault) -> AgentError | AgentUnusableError:
        endpoint, name, said = self._endpoint, self.name, fault.said
        place = quotable(endpoint.base or endpoint.provider)
        match fault.kind:
            case Kind.KEY:  # without the server's words, which often hold a part of the key
                cause = "wants a key" if endpoint.key == NO_KEY else "rejected the key, or its access to this model"
                return AgentUnusableError(f"{name}: {place} {cause}; {endpoint.key_advice}")
            case Kind.QUOTA:
                return AgentUnusableError(f"{name}: the quota is used up ({said}); add credit, or use another agent")
            case Kind.NO_MODEL:
                advice = "check the model's name" + (" and api_base" if endpoint.base else "")
                if endpoint.provider == OLLAMA:
                    advice = f"run `ollama pull {endpoint.model}`, or {advice}"
                return AgentUnusableError(f"{name}: {place} has no model {endpoint.model!r} ({said}); {advice}")
            case Kind.SETUP:
                return AgentUnusableError(f"{name}: the call can't be made ({said}); check the agent's settings")
            case Kind.UNREACHABLE:
                advice = "start the server, or correct api_base" if endpoint.base else "check the network and proxy"
                return AgentUnusableError(f"{name}: can't reach {place} ({said}); {advice}")
            case Kind.RATE_LIMIT:
                wait = f"in {fault.retry_after:.0f} s" if (fault.retry_after or 0) >= 60 else "later"
                return AgentUnusableError(f"{name}: the rate limit lets nothing through ({said}); run again {wait}")
            case Kind.TOO_LONG | Kind.FULL:
                return ContextExceededError(f"the prompt doesn't fit the model's context ({said})")
            case Kind.DEADLINE:
                cause = f"no reply within {self._spec.timeout:g} s; raise the agent's timeout if it needs longer"
            case Kind.DROPPED:
                cause = f"the reply from {place} was lost or unreadable ({said})"
            case Kind.SERVER:
                cause = f"{place} failed ({said})"
            case _:
                cause = f"{place} rejected the request ({said})"
        return AgentError(cause, may_be_billed=fault.kind in MAY_BE_BILLED)
