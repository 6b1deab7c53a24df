"""Which rasters set the grid of each measure, so that none is cut or resampled for the sake of another."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from tiepoint.agents.compiling.compiler import Compiler, Frame, Viewers
from tiepoint.agents.compiling.layers import as_a_buffer, metres
from tiepoint.agents.compiling.measures import conjuncts
from tiepoint.contracts import geodesy
from tiepoint.contracts.analysis import Ref
from tiepoint.contracts.subjects import traits_of
from tiepoint.drafting.draft import Draft
from tiepoint.drafting.imagery import set_grid
from tiepoint.drafting.scenes import Choice, Side, grid_of
from tiepoint.drafting.sourcing import OPTICAL, RADAR, chosen
from tiepoint.queries import Amount, Node
from tiepoint.state import Grid
from tiepoint.tools.alignment import CONTEXT_PIXELS

_MUCH_FINER = 1.5
_MUCH_FINER_THAN_IMAGERY = 4
"""Imagery is screened for cloud on the grid, so Landsat keeps its own beside a map of 10 m, and MODIS does not."""
_MOST_VALUES = 2e9
"""Pixels times dates. A pass over so many takes a minute or two."""
_SAME_GROUND = 0.9
_OF_GROUND = ("area", "share", "exists", "patches", "hit", "exposure", "transitions", "net_change", "agreement")
_FOUND = ("area", "exists")
_PLACES = ("features", "point", "box")


def _is_local(viewer: Draft) -> bool:
    return traits_of(viewer.goal.subject).is_local


def _foremost(viewers: Viewers) -> dict[str, Draft]:
    """The one scope of each kind that would set the grid."""
    firsts = {kind: min(some.values(), key=lambda one: not _is_local(one)) for kind, some in viewers.items()}
    return {kind: one for kind, one in firsts.items() if kind in one.chosen}


def _joined(several: Iterable[Viewers]) -> Viewers:
    whole: Viewers = {}
    for viewers in several:
        for kind, some in viewers.items():
            whole[kind] = whole.get(kind, {}) | {
                goal: one for goal, one in some.items() if goal not in whole.get(kind, ())
            }
    return whole


def _grid(viewer: Draft, kind: str) -> Grid:
    return grid_of(viewer.chosen[kind].scenes[0])


def _name(viewer: Draft, kind: str) -> str:
    return viewer.chosen[kind].scenes[0].name


def _pixel_size(viewer: Draft, kind: str) -> float:
    return geodesy.pixel_size(_grid(viewer, kind)) or math.nan


def _square_metres(viewer: Draft, kind: str) -> float:
    """Of its tiles, as far as the plan's grid would reach."""
    whole = sum(math.prod(grid.shape) for grid in set(map(grid_of, viewer.chosen[kind].scenes)))
    if not (extent := viewer.roles.extent):
        return whole * _pixel_size(viewer, kind) ** 2
    west, south, east, north = extent.bounds
    return min(whole * _pixel_size(viewer, kind) ** 2, (east - west) % 360 * (north - south) * 111_000**2)


def _grids_of(side: Side) -> frozenset[Grid]:
    return frozenset(asset.grid for overpass in side for scene in overpass.scenes for asset in scene.assets)


def _reached(one: Grid, other: Grid) -> float:
    """The share of one grid that the other reaches."""
    return geodesy.overlap(one, other).size / one.box.size if geodesy.centre(one) and geodesy.centre(other) else 1


@dataclass
class _Grids:
    compiler: Compiler
    trial: Compiler
    _anew: dict[tuple[str, int], Draft] = field(default_factory=dict)
    _written: dict[tuple[Any, bool], Ref] = field(default_factory=dict)

    def setter(self, firsts: dict[str, Draft], measure: Node | None = None) -> str:
        """The leading imagery, unless another layer is much finer: on coarse pixels a street would vanish."""
        dated = (kind for kind, one in firsts.items() if not one.chosen[kind].scenes[0].is_timeless)
        lead = next(kind for kind in (self.trial.draft.needs.lead, *dated, *firsts) if kind and kind in firsts)
        sizes = {kind: size for kind, one in firsts.items() if (size := _pixel_size(one, kind)) > 0}
        if lead not in sizes or _is_local(firsts[lead]):
            return lead
        fine = min(sizes, key=sizes.__getitem__)
        if sizes[lead] <= sizes[fine] * (_MUCH_FINER_THAN_IMAGERY if lead in (OPTICAL, RADAR) else _MUCH_FINER):
            return lead
        values = _square_metres(firsts[fine], fine) / sizes[fine] ** 2 * len(firsts[lead].chosen[lead].after)
        if values <= _MOST_VALUES:
            return fine
        if measure and any(
            one.operation in _OF_GROUND or (one.operation == "over_space" and (one["reducer"] == "sum" or one["by"]))
            for one in measure.walk()
        ):
            text = f"{_name(firsts[fine], fine)} was coarsened to {sizes[lead]:,.0f} m, where its small parts vanish."
            self.compiler.draft.assume("open.grid", f"{text} A smaller area, or fewer dates, would settle it.")
        return lead

    def _scope(self, viewer: Draft, kind: str) -> Draft:
        """Scenes are chosen anew, now that all the bands are known, unless a recipe made do with one date of a pair."""
        if (key := (kind, id(viewer.chosen))) not in self._anew:
            draft = self.compiler.draft
            kept = {name: choice for name, choice in viewer.chosen.items() if viewer.paired and not choice.before}
            self._anew[key] = replace(viewer, page=draft.page, choices=draft.choices, chosen=kept, pinned={}, suffix="")
        return self._anew[key]

    def written(self, viewer: Draft, kind: str, beside: Iterable[Draft] = ()) -> Ref:
        """One step serves all that have the same pixels. Dates that are set `beside` each other lie on one grid."""
        scope = self._scope(viewer, kind)
        choice = chosen(scope, kind, "this")
        for other in () if choice.before else beside:
            more = other.chosen[kind]
            is_new = not more.before and not _grids_of(more.after) <= _grids_of(choice.after)
            if is_new and _reached(_grid(other, kind), _grid(viewer, kind)):
                choice = Choice((*choice.after, *chosen(self._scope(other, kind), kind, "this").after))
        after, before, first = _grids_of(choice.after), _grids_of(choice.before), choice.after[0].scenes[0]
        own = {asset.grid for asset in first.assets}
        pixels = kind if len(own) > 1 else own.pop(), after, before if before and before != after else None
        is_wide = bool(viewer.roles.extent) and _is_local(viewer)
        if not (found := self._written.get((pixels, True)) or self._written.get((pixels, is_wide))):
            page = self.compiler.draft.page
            outer, page.frame = page.frame, None
            set_grid(replace(scope, chosen={kind: choice}), kind)
            found = self._written[pixels, is_wide] = self.compiler.draft.grid()
            page.frame = outer
        return found

    def _viewers(self, output: int, measure: Node) -> Viewers:
        """Patches are told apart by their numbers, so all that measure them must find the same."""
        of_output = self.trial.viewed[output]
        if of_output.get(measure) and _holds(measure, "patches"):
            return _joined(viewers for node, viewers in of_output.items() if _holds(node, "patches"))
        return of_output.get(measure, {})

    def frame(self, output: int, measure: Node) -> Frame | None:
        """None for one that reads no raster itself."""
        of_output = self.trial.viewed.get(output, {})
        if measure.operation in ("arithmetic", "compare") and measure.children[1:] and of_output:
            self._say_where_each_ends(output, measure)
        if measure not in of_output or not (firsts := _foremost(self._viewers(output, measure))):
            return None
        kind = self.setter(firsts, measure)
        beside = (one for one in _joined(of_output.values()).get(kind, {}).values() if kind in one.chosen)
        return self._reaching_out(self.written(firsts[kind], kind, beside), measure, firsts, kind)

    def _say_where_each_ends(self, output: int, whole: Node) -> None:
        """With no outline, each side is of all of its own raster, and may be wholly observed of other ground."""
        ends = {}
        for node in () if self.compiler.draft.roles.area else set(whole.walk()):
            if not _holds(node, *_PLACES) and (firsts := _foremost(self.trial.viewed[output].get(node, {}))):
                kind = self.setter(firsts)
                is_pair = bool(firsts[kind].chosen[kind].before)
                ends[kind, is_pair] = _square_metres(firsts[kind], kind), _name(firsts[kind], kind)
        if ends and (least := min(ends.values()))[0] < _SAME_GROUND * (most := max(ends.values()))[0]:
            text = f"One side is measured only as far as {least[1]} reaches, and the other over all of {most[1]}."
            self.compiler.draft.caveat("geometric.coverage", f"{text} An area would give both the same.", leads=True)

    def _reaches(self, nodes: Iterable[Node]) -> Iterator[float]:
        """The metres to which these take in what lies around a layer's pixels."""
        for node in nodes:
            distance = node["distance"] or node["up_to"] or node["radius"]
            if isinstance(distance, Amount) and _holds(node, "layer"):
                yield metres(distance)

    def _reaching_out(self, grid: Ref, measure: Node, firsts: dict[str, Draft], kind: str) -> Frame:
        """A buffer starts from ground well outside the area, and goes on over other rasters where the imagery ends."""
        draft, own = self.compiler.draft, _grid(firsts[kind], kind)
        limits = [*conjuncts(measure["within"]), *conjuncts(measure["of"] if measure.operation in _FOUND else None)]
        kept_near = (one for one in (as_a_buffer(one) or one for one in limits) if one.operation == "buffer")
        every = (part for one in measure.walk() for part in (as_a_buffer(one) or one).walk())
        wider = [name for name, one in firsts.items() if name != kind and _reached(_grid(one, name), own) < 1]
        beyond = wider if max(self._reaches(kept_near), default=0) > 0 else []
        tiles = _grids_of(firsts[kind].chosen[kind].after)
        reach = max(map(abs, self._reaches(every)), default=0)
        if not beyond and not (draft.roles.extent and reach > CONTEXT_PIXELS * _pixel_size(firsts[kind], kind)):
            return Frame(grid, tiles)
        step = draft.analysis.behind(grid)
        given = {name: Ref(one) if isinstance(one, str) else list(map(Ref, one)) for name, one in step.inputs.items()}
        others = [self.written(firsts[name], name) for name in beyond]
        grown = self.compiler.step("common_grid", **given, **step.params, beyond=others or None, reach_m=reach)
        # Of a place that was outlined, all that the imagery misses stays unobserved.
        return Frame(grown, tiles, None if draft.roles.extent or _holds(measure, *_PLACES) else grid)


def _holds(node: Node, *operations: str) -> bool:
    return any(one.operation in operations for one in node.walk())


def choose_grids(compiler: Compiler, trial: Compiler) -> None:
    """Each measure gets its own. That of all the query's rasters together serves whatever else needs pixels."""
    grids = _Grids(compiler, trial)
    compiler.frame_of = grids.frame
    if firsts := _foremost(_joined(viewers for some in trial.viewed.values() for viewers in some.values())):
        kind = grids.setter(firsts)
        compiler.draft.page.frame = grids.written(firsts[kind], kind)
    elif trial.draft.analysis.is_used(trial.draft.page.frame) and (scenes := compiler.draft.inventory.scenes):
        scene = compiler.draft.analysis.read("scene", scenes[0].name, scenes[0].band_names[:1])
        compiler.draft.page.frame = compiler.step("common_grid", scenes=[scene])
