"""A plan while recipes are writing it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from tiepoint.contracts.analysis import Analysis, Ref
from tiepoint.contracts.errors import NeedsInput, Refusal, UsageError
from tiepoint.contracts.recipe import Recipe, recipes_for
from tiepoint.drafting import labels
from tiepoint.drafting.roles import Roles
from tiepoint.drafting.scenes import Choice, Overpass, Side
from tiepoint.state import Goal, Grid, Inventory, Note, Setting, Subject, Vector

T = TypeVar("T")
When = Literal["before", "after"]
"""Which date of a pair. A single date is `after`."""


@dataclass
class Needs:
    """What recipes asked of each kind of imagery. A plan is drafted twice, so that each scene is read once for all."""

    required: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)
    optional: dict[str, dict[str, None]] = field(default_factory=dict)
    lead: str | None = None
    """The first kind that is not a backdrop. It sets the grid and the dates."""
    viewers: dict[str, dict[Goal, "Draft"]] = field(default_factory=dict)
    """The scopes that asked for each kind."""


@dataclass
class Page:
    """What has been written, which every scope of a draft shares."""

    analysis: Analysis = field(default_factory=Analysis)
    frame: Ref | None = None
    in_place: dict[Ref, set[tuple[str, Grid, bool]]] = field(default_factory=dict)
    """By frame, the scenes that lie on it as they are: each one's name and grid, and whether it is a tile of it."""
    shows: dict[str, Ref] = field(default_factory=dict)
    used: list[Choice] = field(default_factory=list)
    combined: str = ""
    """How several dates became one, for the reading."""
    settings: dict[str, Setting] = field(default_factory=dict)
    aliased: dict[str, set[str]] = field(default_factory=dict)
    methods: dict[str, None] = field(default_factory=dict)
    caveats: dict[Note, bool] = field(default_factory=dict)
    """Each with whether it belongs in the answer's first sentence."""
    assumptions: list[Note] = field(default_factory=list)


@dataclass
class Choices:
    """The points at which recipes chose, so that the planner can come back and choose otherwise."""

    picks: Sequence[int] = ()
    options: list[int] = field(default_factory=list)
    decided: dict[str, int] = field(default_factory=dict)
    able: dict[str, list[Recipe]] = field(default_factory=dict)


@dataclass
class Draft:
    """A scope: a goal, its inputs, and perhaps one of its dates. `at` and `on` give another scope on the same page."""

    goal: Goal
    roles: Roles
    given: dict[str, str]
    choices: Choices = field(default_factory=Choices)
    needs: Needs = field(default_factory=Needs)
    page: Page = field(default_factory=Page)

    scope: str = ""
    suffix: str = ""
    chosen: dict[str, Choice] = field(default_factory=dict)
    clear: list[Ref] = field(default_factory=list)
    pinned: dict[When, Overpass] = field(default_factory=dict)
    every_date: bool = False
    """Take all the dates of the period, where one would otherwise be asked for."""
    peeking: bool = False
    """Only which scenes would be used matters, so one of them is enough to draft."""

    @property
    def inventory(self) -> Inventory:
        return self.roles.inventory

    @property
    def analysis(self) -> Analysis:
        return self.page.analysis

    @property
    def shows(self) -> dict[str, Ref]:
        return self.page.shows

    @property
    def assumptions(self) -> list[Note]:
        return self.page.assumptions

    @property
    def compares_dates(self) -> bool:
        """Whether the query takes its subject on two dates."""
        return self.goal.pair is not None

    @property
    def paired(self) -> bool:
        is_change = any(map(takes_a_pair, self.goal.subjects())) or labels.are_of_a_change(self.inventory, self.goal)
        return self.compares_dates or is_change

    def at(self, label: str, **changes: Any) -> "Draft":
        """A scope with another goal or other roles, which chooses its own scenes."""
        return replace(self, scope=f"{self.scope}/{label}", suffix=_suffix(label), chosen={}, clear=[], **changes)

    def on(self, overpass: Overpass, when: When = "after") -> "Draft":
        """A scope that sees only one of this one's dates."""
        suffix = self.suffix + _suffix(overpass.label)
        return replace(self, pinned={**self.pinned, when: overpass}, suffix=suffix, clear=[])

    def dates(self, write: Callable[["Draft"], object], when: When = "after") -> Side:
        """The overpasses that `write` would use."""
        if when in self.pinned:
            return (self.pinned[when],)
        write(replace(self, page=Page(), clear=[], peeking=True))
        choice = self.chosen.get(self.needs.lead or "") or next(iter(self.chosen.values()))
        return choice.before if when == "before" and choice.before else choice.after

    def step(self, name: str, tool: str, /, **arguments: Any) -> Ref:
        return self.analysis.step(name.replace(self.suffix, "") + self.suffix, tool, **arguments)

    def read(self, name: str, vector: Vector, by: str | None = None) -> Ref:
        which: dict[str, Any] = {"wkt": vector.wkt, "labels": vector.labels} if vector.wkt else {}
        which["features"] = vector.only
        return self.analysis.step(name, "read", source=vector.name, buffer_m=vector.buffer_m, by=by, **which)

    def grid(self) -> Ref:
        """The grid that the plan works on, which the first imagery that it reads has set."""
        if self.page.frame is None:
            raise Refusal("plan.no_grid", "Nothing here reads a raster, so there are no pixels to measure.")
        return self.page.frame

    def named(self, name: str, when: When) -> str:
        return f"{name}_{when}" if self.paired else name

    def choose(self, what: str, options: Sequence[T]) -> T:
        """The first option, or another if the verifier sends the planner back. Asking again gives the same one."""
        choices = self.choices
        if what not in choices.decided:
            position = len(choices.options)
            choices.decided[what] = choices.picks[position] if position < len(choices.picks) else 0
            choices.options.append(len(options))
        return options[min(choices.decided[what], len(options) - 1)]

    def setting(self, name: str, default: T, about: str, kind: Any = None, alias: str | None = None) -> T:
        """A parameter of the method, as the user set it or by default. A short `alias` serves if only one has it."""
        value, key = default, alias if alias in self.given and name not in self.given else name
        if key in self.given:
            self.page.aliased.setdefault(key, set()).add(name)
            text = self.given[key]
            try:
                parts = text.replace(",", " ").split() if isinstance(default, tuple) else text
                value = TypeAdapter(kind or type(default), config={"allow_inf_nan": False}).validate_python(parts)
            except ValidationError as error:
                raise UsageError("usage.set", f"--set {key}={text}: {error.errors()[0]['msg'].lower()}.") from error
        said = {"name": name, "value": to_jsonable_python(value), "about": about, "given": key in self.given}
        # Every date of a series asks again.
        if name not in self.page.settings or not said.items() <= vars(self.page.settings[name]).items():
            self.page.settings[name] = Setting.model_validate(said)
        return value

    def explain(self, method: str) -> None:
        self.page.methods[method] = None

    def caveat(self, code: str, text: str, leads: bool = False) -> None:
        self.page.caveats[Note(code=code, text=text)] = leads

    def assume(self, code: str, text: str) -> None:
        self.page.assumptions.append(Note(code=code, text=text))

    def subject(self, subject: Subject, when: When = "after") -> Ref:
        """The layer for a subject: from the user's labels if they are of it, and else by its own method."""
        if labels.are_of(self.inventory, subject, self.given.get("labels_of", "")):
            return recipes_for(labels.TAUGHT)[0].write(self, subject, when)
        return self.untaught(subject, when)

    def untaught(self, subject: Subject, when: When = "after") -> Ref:
        """By the best recipe that the inputs allow."""
        what = f"{self.scope} recipe for {subject.kind} {subject.name}"
        if what not in self.choices.able:
            self.choices.able[what] = self._able(subject, when)
        return self.choose(what, self.choices.able[what]).write(self, subject, when)

    def _able(self, subject: Subject, when: When) -> list[Recipe]:
        wanted = self.goal.modality
        recipes = [one for one in recipes_for(subject.kind) if not wanted or one.modality in (None, wanted)]
        if not recipes:
            what = f"{subject.name or subject.kind}{f' from {wanted}' if wanted else ''}"
            raise Refusal("subject.unsupported", f"Tiepoint has no method for mapping {what}.")
        if len(recipes) == 1:
            return recipes
        able, obstacles = [], []
        for recipe in recipes:
            try:
                trial = Draft(self.goal, self.roles, self.given, every_date=self.every_date, peeking=True)
                recipe.write(trial, subject, when)
                able.append(recipe)
            except (Refusal, NeedsInput) as obstacle:
                obstacles.append(obstacle)
        if not able:
            # The recipe that got furthest knows best what is wrong.
            raise min(obstacles, key=lambda obstacle: _HOW_FAR.get(obstacle.code, 0))
        return able


_HOW_FAR = {"bands.unnamed": 1, "physical.band_missing": 2, "imagery.none": 3, "imagery.apart": 4}


@lru_cache(maxsize=64)
def _suffix(label: str) -> str:
    return "_" + "_".join(re.findall(r"[a-z0-9]+", label.lower()))[:24]


def takes_a_pair(subject: Subject) -> bool:
    return any(recipe.paired(subject) for recipe in recipes_for(subject.kind))
