"""A query's plans: the recipes' first choices and then their others, each in as many stages as its values need."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from tiepoint.agents.compiling import (  # noqa: F401
    about,
    drought,
    estimate,
    features,
    layers,
    leaves,
    measures,
    methods,
    objects,
    selecting,
    series,
    tables,
)
from tiepoint.agents.compiling.compiler import Compiler, Waiting, plain_goal
from tiepoint.agents.compiling.grids import choose_grids
from tiepoint.agents.compiling.names import InputNames
from tiepoint.agents.compiling.values import Context, Table
from tiepoint.contracts.analysis import Ref
from tiepoint.contracts.errors import NeedsInput, Refusal, UsageError
from tiepoint.drafting import labels
from tiepoint.drafting.draft import Choices, Draft, Needs, Page
from tiepoint.drafting.finishing import MOST_DRAFTS, dates_used, departures, note_settings, written
from tiepoint.drafting.roles import Roles, area_among
from tiepoint.queries import Node, Query, call, check, reading_of
from tiepoint.queries.operations import LAYERS, QueryError
from tiepoint.queries.tree import items_of
from tiepoint.state import Inventory, Note, Output, Plan, Request, Result, Scope, Vector

_WHOLE_YEARS = re.compile(r"(\d{4})-01-01 to (\d{4})-12-31")
_OVER_GROUND = ("area", "share", "exists", "over_space", "correlate", "fit", "transitions")


class Tried(NamedTuple):
    """What came of a plan that has been run. One that was stopped has no result."""

    result: Result | None


def next_plan(
    query: Query, request: Request, inventory: Inventory, tried: Callable[[Plan], Tried | None]
) -> Plan | None:
    """The best plan that has not been tried. One that `serves` a later stage gives a value for it."""
    planner = _Planner.of(query, request, inventory)
    queue: list[tuple[int, ...]] = [()]
    for picks in islice(queue, MOST_DRAFTS):
        measured: list[Result] = []
        while True:
            try:
                plan, options = planner.drafted(picks, measured)
            except (Refusal, NeedsInput):
                if not picks:
                    raise
                break
            if (outcome := tried(plan)) is None:
                return plan
            if plan.serves == "answer" or outcome.result is None:
                queue += departures(picks, options)
                break
            measured.append(outcome.result)
    return None


def blank_draft(query: Query | None, request: Request, inventory: Inventory, page: Page) -> Draft:
    """For a program's own steps. Its area is that of the question's query or, with none, the outline given."""
    if query:
        roles = _Planner.of(query, request, inventory).roles
    else:
        area = area_among([one for one in inventory.vectors if one.role != "reference"])
        roles = Roles(inventory, area) if area and area.geometry == "polygon" else Roles(inventory, zones=area)
    return Draft(plain_goal(request), roles, request.settings, page=page)


def onto_page(
    query: Query,
    request: Request,
    inventory: Inventory,
    page: Page,
    choices: Choices,
    measured: Sequence[Result],
    roles: Roles | None = None,
) -> tuple[Compiler, dict[str, Ref]]:
    """A query's steps among a program's own. A layer is given as it is. Raises `Waiting` for a value that it needs."""
    planner = _Planner.of(query, request, inventory)
    planner = replace(planner, roles=roles or planner.roles)
    trial = planner.compiler((), measured, Needs())
    trial.draft.choices, trial.draft.page.frame = replace(choices, able={}), trial.step("common_grid")
    planner._outputs(trial)
    compiler = planner.compiler((), measured, trial.draft.needs)
    compiler.draft.choices, compiler.draft.page, page.frame = replace(choices, able={}), page, None
    choose_grids(compiler, trial)
    made = {}
    for name, node in query.outputs:
        compiler.begin_output()
        if compiler.kind(node) in (*LAYERS, "picture"):
            layer = compiler.layer(node, Context())
            made[name] = measures.clipped(compiler, layer.at(None), measures.Ground(compiler.draft.roles.area))
        else:
            made[name] = _as_table(compiler, node)[0].ref
    return compiler, made


@dataclass(frozen=True)
class _Planner:
    query: Query
    request: Request
    names: InputNames
    roles: Roles

    @classmethod
    def of(cls, query: Query, request: Request, inventory: Inventory) -> "_Planner":
        names = InputNames(inventory)
        check(query, names)
        is_sampled = any(vector.role == "reference" for vector in inventory.vectors)
        if is_sampled and not any(node.operation == "estimate" for node in query.walk()):
            raise UsageError(
                "usage.reference", "--reference adjusts an area, which a query asks for with estimate(...)."
            )
        return cls(query, request, names, _roles(query, names, request))

    def compiler(self, picks: tuple[int, ...], measured: Sequence[Result], needs: Needs) -> Compiler:
        draft = Draft(plain_goal(self.request), self.roles, self.request.settings, Choices(picks), needs, Page())
        return Compiler(draft, self.request, self.names, measured)

    def drafted(self, picks: tuple[int, ...], measured: Sequence[Result]) -> tuple[Plan, list[int]]:
        """It is written twice. The first time finds the bands that it needs, and the imagery that sets its grid."""
        trial = self.compiler(picks, measured, Needs())
        trial.draft.page.frame = trial.step("common_grid")
        self._outputs(trial)
        compiler = self.compiler(picks, measured, trial.draft.needs)
        if any(pointing := [scope.roles.objects for scope in trial.scopes.values()]):
            compiler.draft.roles = _roles(self.query, self.names, self.request, pointing)
        choose_grids(compiler, trial)
        outputs, draft = self._outputs(compiler), compiler.draft
        is_whole = bool(outputs[0].name)
        note_settings(draft, check=is_whole and not picks)
        draft.shows.pop("map", None)
        if maps := sorted((output for output in outputs if output.map), key=lambda output: not output.is_map):
            draft.shows["map"] = Ref(maps[0].map or "")
        if maps and len(draft.roles.spare) == 1 and any(node["whole"] for node in self.query.walk()):
            draft.shows["outline"] = compiler.read(draft.roles.spare[0])
        plan = written(draft, Ref(outputs[0].step), "; ".join(output.reading for output in outputs))
        scopes = tuple(Scope(goal=goal, steps=tuple(steps)) for goal, steps in compiler.asked.items())
        plan = plan.but(scopes=scopes, outputs=outputs if is_whole else ())
        return plan if is_whole or self.request.dry_run else plan.but(serves="program"), draft.choices.options

    def _outputs(self, compiler: Compiler) -> list[Output]:
        """All of them or, with no name, the one value that the rest waits for."""
        outputs: list[Output] = []
        for name, node in self.query.outputs:
            compiler.begin_output()
            try:
                table, is_map = _as_table(compiler, node)
            except Waiting as waiting:
                return [Output(name="", step=waiting.value.name, reading=reading_of(node, self.names))]
            shown = table.map() if table.map and (is_map or not any(one.map for one in outputs)) else None
            if not outputs and table.zones and table.keys[:1] == ("zone",) and not table.keys[1:]:
                compiler.draft.shows["zones"] = compiler.read(table.zones)
            reading = reading_of(node, self.names)
            reading = reading if _describes(node) else _reading(compiler, reading)
            outputs.append(
                Output(name=name, step=table.ref.name, reading=reading, map=shown and shown.name, is_map=is_map)
            )
        return outputs


def _describes(node: Node) -> bool:
    """It tells of the inputs, and measures no ground."""
    return node.operation == "about"


def _as_table(compiler: Compiler, node: Node) -> tuple[Table, bool]:
    """A layer is given with its natural measure, and features with their number."""
    kind = compiler.kind(node)
    if kind == "features":
        return compiler.table(call("count", node), Context()), False
    if kind == "picture":
        with compiler.measuring(node):
            return measures.pictured(compiler, node), True
    if kind == "values":
        # The mean of December and January, as days of the year, is July.
        is_of_dates = node.operation == "over_time" and str(node["reducer"]).startswith("when_")
        return compiler.table(call("over_space", node, "mode" if is_of_dates else "mean"), Context()), True
    is_map = kind in ("mask", "classes")
    if is_map and objects.are_objects(compiler, node):
        with compiler.measuring(node):
            return objects.mapped(compiler, node), True
    table = compiler.table(call("area", node) if is_map else node, Context())
    if is_map and not table.map:
        layer = compiler.layer(node, Context())
        if layer.merges_dates() or not compiler.draft.inventory.scenes:
            layer.at(None)  # A map is of one date, and the recipe asks which. Features alone have no pixels for one.
    is_a_plain_measure = node.operation in ("area", "share", "over_space", "count") and not compiler.request.brief
    if is_a_plain_measure and table.keys in (("zone",), ("sector",)):
        table = table.but(ref=compiler.step("rank", table=table.ref))  # Of many rows, the largest are shown.
    return table, is_map


def _reading(compiler: Compiler, words: str) -> str:
    """With the area and the dates that it came to mean."""
    area, page = compiler.draft.roles.area, compiler.draft.page
    words += f", inside {area.name if area.href else 'the box'}" if area else ""
    used = [choice for scope in compiler.used for choice in scope.chosen.values()]
    dated = [one for one in used if one.before or not one.scenes[0].is_timeless] or used
    # Undated scenes go by their files' names, which the question's own inputs show.
    dated = [one for one in dated if one.after[0].days]
    said = [text for text in dict.fromkeys((*(dates_used([one]) for one in dated), page.combined)) if text]
    said = [brief for text in said if (brief := re.sub(r"^from (?=\d{4}$)", "in ", _in_years(text))) not in words]
    return f"{words} ({'; '.join(said[:4])})" if said else words


def _in_years(text: str) -> str:
    return _WHOLE_YEARS.sub(lambda years: " to ".join(dict.fromkeys(years.groups())), text)


def _roles(query: Query, names: InputNames, request: Request, pointing: Collection[Vector | None] = ()) -> Roles:
    """The area is the one flagged or, where the query names no features at all, a lone outline among the inputs.

    A file that is `pointing` at the objects meant is no area.
    """
    inventory = names.inventory
    if all(_describes(node) for _, node in query.outputs):
        return Roles(inventory)
    places = [node for node in query.walk() if node.operation in measures.PLACES]
    by_column = any(
        isinstance(key, str) and key not in ("date", "sector", "image")
        for node in query.walk()
        if node.operation in _OVER_GROUND
        for key in items_of(node["by"])
    )
    named = {
        names.file_of(node).name for node in (*places, *[call("features")] * by_column) if node.operation == "features"
    }
    subjects = (names.subject(node["name"]) for node in query.walk() if node.operation == "layer")
    if (
        not inventory.labels
        and (taught := labels.at_hand(inventory))
        and any(labels.are_of(inventory, subject) for subject in subjects)
    ):
        named.add(taught.vector.name)
    spare = [vector for vector in inventory.vectors if vector.role is None and vector.name not in named]
    spare = [] if request.brief else spare  # A brief has told what each input is for.
    spare, unnamed = [one for one in spare if one not in pointing], tuple(spare)
    is_lone = not (places or by_column) and [vector.geometry for vector in spare] == ["polygon"]
    flagged = [vector for vector in inventory.vectors if vector.role == "area" and vector.name not in named]
    area = area_among([*flagged, *spare * is_lone])
    if area and _is_of_the_whole(query, area):
        return Roles(inventory, spare=unnamed)
    idle = [one for one in (*flagged, *spare) if one != area]
    unused = tuple(
        Note(code="region.unused", text=f"{one.name} was not used; --aoi measures inside it.") for one in idle
    )
    is_overlooked = not (area or places) and [(one.geometry, one.count) for one in idle] == [("polygon", 1)]
    roles = Roles(inventory, spare=unnamed, unused=unused, overlooked=is_overlooked)
    if area and area.geometry != "polygon":
        return replace(roles, spots=None if area in pointing else area)
    return replace(roles, area=area, zones=None if area else _extent(query, names))


def _is_of_the_whole(query: Query, area: Vector) -> bool:
    """One plan has one area, so what is said of one output is said of them all."""
    leaves_of_each = ([one for one in node.walk() if one.operation == "layer"] for _, node in query.outputs)
    said = {any(one["whole"] for one in some) for some in leaves_of_each if some}
    if said == {True, False}:
        raise QueryError(f'Write whole=True in every output, and keep the others within features("{area.name}").')
    return True in said


def _extent(query: Query, names: InputNames) -> Vector | None:
    """The one file that holds every place measured, if there is one. The grid then need reach no further."""
    files = set()
    for node in query.walk():
        if node.operation in _OVER_GROUND:
            parts = (*items_of(node["by"]), *measures.conjuncts(node["within"]))
            kept = [
                part for part in parts if isinstance(part, Node) and part.operation in ("features", "keep", "column")
            ]
            if any(one.operation == "patches" for part in parts if isinstance(part, Node) for one in part.walk()):
                return None  # They would be cut at the grid's edge.
            if not kept or any(one.operation in ("buffer", "point", "box", "patches") for one in kept[0].walk()):
                return None
            files.add(names.file_of(kept[0]).but(only=None))
        elif node.operation in (
            "hit",
            "centre",
            "count",
            "length",
            "perimeter",
            "exposure",
            "agreement",
            "bins",
            "buffer",
            "distance",
        ):
            return None
    has_maps = any(
        node.operation not in _OVER_GROUND and not any(one.operation in _OVER_GROUND for one in node.walk())
        for _, node in query.outputs
    )
    return files.pop() if len(files) == 1 and not has_maps else None
