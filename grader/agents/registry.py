"""From the name after `--agent` to an agent."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from grader.agents.base import Agent, AgentUnusableError
from grader.agents.spec import AgentSpec


def presets() -> dict[str, list[str]]:
    table = tomllib.loads(files("grader.agents").joinpath("presets.toml").read_text(encoding="utf-8"))
    return {name: preset["command"] for name, preset in table.items()}


def open_agent(
    name: str, configured: Mapping[str, AgentSpec], *, concurrency: int | None = None, root: Path | None = None
) -> Agent:
    """A name in `grade.yaml`, else a preset, else a litellm model. Starts, imports and contacts nothing.

    `concurrency` replaces the agent's own cap. A command's relative paths start at `root`, or the working directory.
    """
    shipped = presets()
    try:
        spec = configured.get(name) or (AgentSpec(preset=name) if name in shipped else AgentSpec(model=name))
        if concurrency is not None:
            spec = replace(spec, concurrency=concurrency)
    except ValueError as error:
        raise AgentUnusableError(f"agent {name!r}: {error}") from None

    if spec.model:
        from grader.agents.model import ModelAgent

        return ModelAgent(name, spec, other_names=[*configured, *shipped])

    from grader.agents.command import CommandAgent

    if spec.preset and spec.preset not in shipped:
        raise AgentUnusableError(f"{name}: there is no preset {spec.preset!r}; choose from {', '.join(shipped)}")
    command = spec.command or [*shipped[str(spec.preset)], *spec.args]
    return CommandAgent(name, command, spec, (root or Path()).absolute())
