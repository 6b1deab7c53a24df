"""A graph of tool calls."""

from functools import cached_property
from typing import Literal, Self

from pydantic import JsonValue, model_validator

from tiepoint.state.base import Frozen, Note
from tiepoint.state.finding import Finding
from tiepoint.state.goal import Goal
from tiepoint.state.result import Result

READ = "read"
"""The step that names a source. Its parameters are `source`, a scene's or a vector's name, and a scene's `bands`."""


class Step(Frozen):
    name: str
    tool: str
    inputs: dict[str, str | tuple[str, ...]] = {}
    """Arguments that are earlier steps, by name. A parameter may be here too, to take an earlier step's value."""
    params: dict[str, JsonValue] = {}
    means: str | None = None

    @cached_property
    def parents(self) -> tuple[str, ...]:
        return tuple(name for names in self.inputs.values() for name in ((names,) if isinstance(names, str) else names))


class Setting(Frozen):
    """A parameter of the method that `--set` can fix."""

    name: str
    value: JsonValue
    about: str
    given: bool = False


class Output(Frozen):
    """One of the values that a plan gives."""

    name: str
    step: str
    reading: str = ""
    map: str | None = None
    """The step that is the raster behind it."""
    is_map: bool = False
    """The raster is what was asked for."""


class Scope(Frozen):
    """What one layer of a query asked of the recipes, which the audits hold its steps to."""

    goal: Goal
    steps: tuple[str, ...]


class Plan(Frozen):
    version: Literal[1, 2] = 2
    steps: tuple[Step, ...]
    answer: str
    """The step whose value is the answer."""
    outputs: tuple[Output, ...] = ()
    """Every value that was asked for, `answer` first. Without any, `answer` is the only one."""
    scopes: tuple[Scope, ...] = ()
    shows: dict[Literal["before", "after", "map", "zones", "outline"], str] = {}
    """Steps to picture. `map` is the raster behind the value; a single scene is `after`; `zones` has a row each;
    `outline` is only drawn."""
    reading: str = ""
    method: str = ""
    settings: tuple[Setting, ...] = ()
    caveats: tuple[Note, ...] = ()
    leading: tuple[Note, ...] = ()
    """Caveats that belong in the answer's first sentence."""
    assumptions: tuple[Note, ...] = ()
    repairs: tuple[Note, ...] = ()
    """What the planner put right while choosing the inputs."""
    serves: Literal["answer", "program", "second_route"] = "answer"
    """The other two give the planner a value: one that a program waits for, or one to hold a model's method against."""
    findings: tuple[Finding, ...] = ()
    """On what a model wrote. They count with those of the answer's step."""
    second_route: Result | None = None
    """What the recipes gave for the same query."""

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        known = self._by_name
        given = [name for output in self.outputs for name in (output.step, output.map) if name]
        if missing := [name for name in (self.answer, *self.shows.values(), *given) if name not in known]:
            raise ValueError(f"there is no step called {missing[0]!r}")
        if self.outputs and self.outputs[0].step != self.answer:
            raise ValueError("the first output must be the answer")
        return self

    @property
    def all_outputs(self) -> tuple[Output, ...]:
        return self.outputs or (
            Output(name="value", step=self.answer, reading=self.reading, map=self.shows.get("map")),
        )

    def rerouted(self, old: str, new: str) -> dict[str, object]:
        """The fields that name steps, with another step in place of one."""

        def renamed(name: str | None) -> str | None:
            return new if name == old else name

        return {
            "answer": renamed(self.answer),
            "outputs": [one.but(step=renamed(one.step), map=renamed(one.map)) for one in self.outputs],
            "scopes": [one.but(steps=[renamed(name) for name in one.steps]) for one in self.scopes],
            "shows": {role: renamed(name) for role, name in self.shows.items()},
        }

    def goals(self) -> dict[str, Goal]:
        """The goal that each step was written for or, failing that, the one of the first step that it uses."""
        found = {name: scope.goal for scope in reversed(self.scopes) for name in scope.steps}
        pairs = self._pairs()
        for step in reversed(self.steps):
            # The grid is shared, and the scenes that set it belong to one goal alone.
            if step.name in found and step.tool != "common_grid":
                found |= {parent: found[step.name] for parent in step.parents if parent not in found}
        for step in self.steps:
            if step.name not in found and (parent := next((one for one in step.parents if one in found), None)):
                own = pairs.get(step.name)
                found[step.name] = own[0] if own and found[parent] not in own else found[parent]
        return found

    def _pairs(self) -> dict[str, list[Goal]]:
        """For each step that compares two dates, the goals that asked for both. One date may be of several pairs."""
        paired = [scope for scope in self.scopes if scope.goal.pair]
        if not paired[1:]:
            return {}
        serves: dict[str, set[int]] = {name: set() for scope in self.scopes for name in scope.steps}
        for place, scope in enumerate(paired):
            for name in scope.steps:
                serves[name].add(place)
        steps, pairs = [step for step in self.steps if step.tool != "common_grid"], {}
        for step in reversed(steps):
            for parent in step.parents if step.name in serves else ():
                serves.setdefault(parent, set()).update(serves[step.name])
        serves |= {step.name: set() for step in self.steps if step.tool == "common_grid"}
        for step in (one for one in steps if one.name not in serves):
            serves[step.name] = {place for parent in step.parents for place in serves[parent]}
            before, after = step.inputs.get("before"), step.inputs.get("after")
            if isinstance(before, str) and isinstance(after, str):
                pairs[step.name] = [paired[place].goal for place in sorted(serves[before] & serves[after])]
        return pairs

    def behind(self, name: str) -> set[str]:
        """A step, and all the steps that it rests on."""
        found = {name}
        for step in reversed(self.steps):
            if step.name in found:
                found.update(step.parents)
        return found

    @cached_property
    def _by_name(self) -> dict[str, Step]:
        """The steps are gone through once, though a plan is validated again at each node of the graph."""
        known: dict[str, Step] = {}
        for step in self.steps:
            if step.name in known:
                raise ValueError(f"two steps are called {step.name!r}")
            if missing := [name for name in step.parents if name not in known]:
                raise ValueError(f"step {step.name!r} uses {missing[0]!r}, which is not an earlier step")
            known[step.name] = step
        return known

    def step(self, name: str) -> Step:
        return self._by_name[name]
