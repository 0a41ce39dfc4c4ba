"""What is measured: an agent or a relay, with the viewpoints that it is given."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from grader.agents.base import Agent
from grader.errors import FileError, GradeError
from grader.evaluation.inputs import read_yaml
from grader.grading.viewpoints import Viewpoint
from grader.pipeline.relay import Panel
from grader.pipeline.run import RunOptions
from grader.pipeline.session import open_panel
from grader.project.project import Project
from grader.project.validation import suggestion, validated
from grader.project.viewpoint_files import read_viewpoint

CURRENT = "current"
Choice = str | Agent  # by name, or an object of the caller's


@dataclass(frozen=True)
class ConfigurationSpec:
    """A configuration's YAML file. What it leaves out is as on the command line, or else in grade.yaml."""

    name: str = ""
    agents: tuple[str, ...] = ()
    referee: str | Literal[False] | None = None
    rounds: int = 1
    viewpoints: tuple[str, ...] = ()
    viewpoint_files: tuple[str, ...] = ()  # from the folder of this file

    def __post_init__(self) -> None:
        if not 1 <= self.rounds <= 20:
            raise ValueError("rounds must be from 1 to 20")


@dataclass(frozen=True)
class Configuration:
    name: str
    agents: Sequence[Choice]
    referee: Choice | None
    viewpoints: Mapping[str, Viewpoint] = field(default_factory=dict)  # those that agents are asked about
    rounds: int = 1
    referee_named: bool = False

    def over(self, documents: Project, home: Project) -> Project:
        """`documents` as seen with these viewpoints and the rubric of `home`. It shares all that it has read."""
        view = copy(documents)
        view.lineup = copy(home.lineup)
        view.lineup.active = dict(self.viewpoints)
        view.lineup.known = {*home.lineup.known, *self.viewpoints}
        return view

    def describe(self) -> dict[str, object]:
        return {
            "name": self.name,
            "agents": [name_of(agent) for agent in self.agents],
            "referee": self.referee and name_of(self.referee),
            "rounds": self.rounds,
            "viewpoints": {name: each.definition[:8] for name, each in self.viewpoints.items()},
        }


def name_of(choice: Choice) -> str:
    return choice if isinstance(choice, str) else choice.name


def configuration(project: Project, word: str, options: RunOptions) -> Configuration:
    """`word` is `current`, a configuration's YAML file, a viewpoint file, or agents' names joined by commas."""
    suffix, folder = Path(word).suffix.lower(), Path()
    if word == CURRENT:
        spec = ConfigurationSpec()
    elif suffix in (".yaml", ".yml"):
        spec, folder = validated(ConfigurationSpec, read_yaml(project.start, word), word), Path(word).parent
        spec = replace(spec, name=spec.name or Path(word).stem)
    elif suffix == ".md":
        spec = ConfigurationSpec(Path(word).stem, viewpoint_files=(word,))
    else:
        spec = ConfigurationSpec(agents=tuple(name.strip() for name in word.split(",")))

    agents = spec.agents or options.agents or project.settings.default_agents
    if not agents:
        raise GradeError(f"`{word}` has no agent: add --agent MODEL, or set default_agents in grade.yaml")
    named = [each for each in (spec.referee, options.referee, project.settings.referee) if each is not None]
    referee = (named[0] or None) if named else agents[-1]

    viewpoints = dict(project.lineup.active)
    for name in spec.viewpoint_files:
        viewpoints |= _viewpoint_file(project, folder / name)
    viewpoints = {name: each for name, each in viewpoints.items() if each.by_agent}
    require_viewpoints(spec.viewpoints, list(viewpoints), word)
    chosen = {name: viewpoints[name] for name in spec.viewpoints or viewpoints}
    if not chosen:
        raise GradeError(f"`{word}` has no viewpoint that an agent is asked about")
    title = spec.name or ",".join(map(name_of, agents))
    return Configuration(title, agents, referee, chosen, spec.rounds, referee_named=bool(named))


def _viewpoint_file(project: Project, path: Path) -> dict[str, Viewpoint]:
    file = (project.start / path).resolve()
    try:
        header, viewpoint = read_viewpoint(file.parent, file.name)
    except FileError as error:
        raise FileError(str(path), error.cause, error.line) from None
    return {header.id: viewpoint if header.enabled else replace(viewpoint, text="")}


def require_viewpoints(names: Sequence[str], known: Sequence[str], where: str) -> None:
    for name in names:
        if name not in known:
            raise GradeError(f"{where}: no viewpoint `{name}` that an agent is asked about; {suggestion(name, known)}")


class Seats:
    """The agents of a command, each opened once, under one budget."""

    def __init__(self, choices: Sequence[Choice], agents: Sequence[Agent]) -> None:
        self._seats = list(zip(choices, agents, strict=True))

    def __getitem__(self, choice: Choice) -> Agent:
        return next(agent for each, agent in self._seats if each == choice)

    def panel(self, chosen: Configuration) -> Panel:
        referee = self[chosen.referee] if chosen.referee else None
        return Panel([self[agent] for agent in chosen.agents], referee, chosen.rounds, chosen.referee_named)


@asynccontextmanager
async def open_seats(
    project: Project, options: RunOptions, configurations: Sequence[Configuration], *others: Choice | None
) -> AsyncIterator[Seats]:
    named = [*(choice for each in configurations for choice in (*each.agents, each.referee)), *others]
    choices = [choice for choice in named if choice is not None]
    async with open_panel(project, replace(options, agents=choices, referee=False)) as panel:
        await panel.require_known()
        yield Seats(choices, panel.agents)
