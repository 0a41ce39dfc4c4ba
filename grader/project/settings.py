"""What `grade.yaml` can say. Plain dataclasses, so that only a faulty file loads pydantic."""

from dataclasses import dataclass, field
from typing import Literal

from grader.agents.spec import AgentSpec
from grader.grading.score import DEFAULT_WEIGHTS, Rubric

FILE_NAME = "grade.yaml"


@dataclass(frozen=True)
class ViewpointSettings:
    """Which viewpoints apply."""

    only: tuple[str, ...] | None = None
    """Use these alone. `checks` names all built-in checks."""
    disable: tuple[str, ...] = ()
    """Switch these off. Their stored findings are dropped."""
    enable: tuple[str, ...] = ()
    """Default viewpoints or built-in checks to use beside a catalogue."""
    folders: tuple[str, ...] | None = None
    """Folders of your own viewpoint files. By default `viewpoints`, if it exists."""
    catalogue: str | None = None
    """A SpecDojo viewpoint catalogue, which replaces the default viewpoints and rubric."""


@dataclass(frozen=True)
class RubricSettings:
    """How findings become a score."""

    id: str | None = None
    """The name stored with each grade."""
    pass_score: int | None = None
    """A lower score gives `needs-work`. By default 70."""
    weights: dict[str, int] | None = None
    """The weight of each category. Those not named keep their default."""

    def __post_init__(self) -> None:
        if self.pass_score is not None and not 0 <= self.pass_score <= 100:
            raise ValueError("pass_score must be between 0 and 100")
        if any(weight <= 0 for weight in (self.weights or {}).values()):
            raise ValueError("weights must be above 0; to leave a category out, disable its viewpoints")

    def over(self, base: Rubric) -> Rubric:
        pass_score = base.pass_score if self.pass_score is None else self.pass_score
        return Rubric(self.id or base.id, pass_score, {**(base.weights or DEFAULT_WEIGHTS), **(self.weights or {})})


@dataclass(frozen=True)
class Settings:
    """Settings of `grade`. Every key is optional, and paths start from the folder of this file."""

    paths: tuple[str, ...] = ()
    """Files, folders or globs to grade when a command names none. By default the whole project."""
    exclude: tuple[str, ...] = ()
    """Documents never to grade or to send as references, in .gitignore syntax."""
    mdx: tuple[str, ...] = ()
    """`.md` files that are compiled as MDX, in .gitignore syntax."""
    sidecar: tuple[str, ...] = ()
    """Documents whose findings are kept in a separate file, in .gitignore syntax."""
    namespace: str = "specdojo"
    """The word that marks our comments and frontmatter."""
    language: str | None = None
    """The language of messages. By default each document's own."""
    agents: dict[str, AgentSpec] = field(default_factory=dict)
    """Agents that `--agent` can name."""
    default_agents: tuple[str, ...] = ()
    """The agents that take turns when `--agent` is not given. Documents are sent to them."""
    referee: str | Literal[False] | None = None
    """The agent that takes the second look, or false for none. By default the last agent of the run."""
    viewpoints: ViewpointSettings = ViewpointSettings()
    rubric: RubricSettings = RubricSettings()
    glossary: tuple[str, ...] | None = None
    """The glossary files. By default the nearest `glossary.md` or `用語集.md`."""
    reference_budget: int = 16_000
    """How many tokens of references one task may hold."""

    def __post_init__(self) -> None:
        letters = self.namespace.replace("-", "").replace("_", "")
        if not (letters.isascii() and letters.isalnum() and self.namespace[0].isalpha()) or "--" in self.namespace:
            raise ValueError("namespace must start with a letter and hold only letters, digits, `-` and `_`")
        if self.reference_budget < 0:
            raise ValueError("reference_budget can't be negative")
