import asyncio

from grader.agents.base import Request
from grader.agents.registry import open_agent
from grader.agents.spec import AgentSpec

SCHEMA = {
    "type": "object",
    "properties": {"findings": {"type": "array", "items": {"type": "string"}}},
    "required": ["findings"],
    "additionalProperties": False,
}
REQUEST = Request("Answer in JSON. The document.\n", "The viewpoint.\n", SCHEMA)


def agent_with(root=None, **settings):
    return open_agent("reviewer", {"reviewer": AgentSpec(**settings)}, root=root)


def model_at(server, **settings):
    return agent_with(**{"model": "openai/scripted", "api_base": server.api_base} | settings)


def run(agent, work):
    async def main():
        try:
            return await work
        finally:
            await agent.close()

    return asyncio.run(main())


def ask(agent, request=REQUEST):
    return run(agent, agent.ask(request))


def ask_all(agent, requests):
    """All at once. Gives each reply or error."""

    async def gathered():
        return await asyncio.gather(*map(agent.ask, requests), return_exceptions=True)

    return run(agent, gathered())


def ask_in_turn(agent, requests):
    async def one_by_one():
        return [await agent.ask(request) for request in requests]

    return run(agent, one_by_one())
