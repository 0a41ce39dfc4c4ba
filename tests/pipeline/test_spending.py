import asyncio

from grader import api
from tests.support.server import ScriptedServer
from tests.support.workspace import DOCUMENT, Scripted, reviewer


class Timed(Scripted):
    """Notes, as each request starts, which documents have had a reply and how many requests are under way."""

    async def ask(self, request):
        log = vars(self).setdefault("log", {"answered": set(), "cold": 0, "open": 0, "most": 0})
        log["cold"] += request.shared not in log["answered"]
        log["open"] += 1
        log["most"] = max(log["most"], log["open"])
        await asyncio.sleep(0.01)
        log["open"] -= 1
        log["answered"].add(request.shared)
        return await super().ask(request)


def more_documents(space, count):
    for number in range(count):
        space.write(f"more-{number}.md", DOCUMENT)


def test_a_documents_first_task_goes_ahead_while_other_documents_keep_the_agent_busy(space):
    more_documents(space, 4)
    agent = Timed(caches_prefix=True)
    space.run(agent)
    assert (len(agent.asked), agent.log["cold"]) == (35, 5)
    assert agent.log["most"] > 7


def test_a_dry_run_predicts_the_requests_and_asks_nothing(space):
    more_documents(space, 1)
    space.run(Scripted(lambda asked: "?" if asked.viewpoint == "focus" else reviewer()(asked)), paths=["doc.md"])
    agent = Scripted(caches_prefix=True)
    usage = api.estimate(cwd=space.root, agents=[agent]).usage["scripted"]
    assert (agent.asked, space.read()) == ([], DOCUMENT)
    assert 0 < usage.cached_tokens < usage.input_tokens
    assert usage.cost > 0
    space.run(agent)
    assert usage.requests == len(agent.asked) == 8


def test_max_cost_stops_within_the_limit_and_the_next_run_asks_only_for_the_rest(space):
    more_documents(space, 5)
    with ScriptedServer() as server:
        agent = {"model": "openai/scripted", "api_base": server.api_base, "max_output_tokens": 500}
        space.configure(agents={"priced": agent | {"price": {"input": 10, "output": 10}}, "unpriced": agent})
        refused = space.cli("run", "--agent", "unpriced", "--max-cost", "1")
        assert (refused.exit_code, "price" in refused.stderr, server.requests) == (2, True, [])

        stopped = space.json("run", "--agent", "priced", "--max-cost", "0.2")
        assert "run again" in stopped["stopped"]
        assert 0.1 < stopped["usage"]["cost"] <= 0.2
        finished = space.cli("run", "--agent", "priced")
        assert len(server.requests) == 6 * 7
    assert "tokens in" in finished.stdout
    assert space.cli("check").exit_code == 0


def test_nothing_is_spent_on_a_document_that_cannot_be_written(space):
    (space.root / "doc.md").chmod(0o444)
    agent = Scripted()
    assert (space.run(agent).documents[0].error, agent.asked) == ("doc.md: is read-only", [])
