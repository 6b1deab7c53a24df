"""Terms that hold one number against another: changes, rates, ratios and ranks."""

from collections.abc import Callable
from typing import Any

from tiepoint.agents.grammar.building import dates
from tiepoint.agents.grammar.building.columns import features_with, is_column
from tiepoint.agents.grammar.building.ground import ground_of, places_in
from tiepoint.agents.grammar.building.layers import all_of, is_layer, is_series, names_in
from tiepoint.agents.grammar.building.scope import Scope, builds
from tiepoint.agents.grammar.building.tables import is_classes
from tiepoint.agents.grammar.joining import EITHER_WAY
from tiepoint.agents.grammar.terms import Term, UnfitError, core, layer, term
from tiepoint.contracts.units import AREA_UNITS
from tiepoint.queries import Amount, Node, call


@builds("number", "change")
def _change(scope: Scope, of: Term, way: int, is_gross: bool) -> Node:
    """Later less earlier. Of an area it is the net change."""
    if of.head == "area" and is_classes(of.parts[0]) and not way and core(of.parts[0]).head == "classes":
        return _transitions(scope)
    if not (names := names_in(of)) or any(map(scope.inputs.is_event, names)) or of.has("change") or scope.dated:
        raise UnfitError
    if not way and not scope.peek("per") and is_series(scope, of) and _is_through_a_period(scope, names[0]):
        scope.take("axis")
        return scope.without("axis").setting({("per", "date")}).build("number", of)  # "How did it change over time?"
    if (
        scope.peek("per")
        or {"time", "years"} & {*scope.peek("axis")}
        or (is_gross and "vague" in of.parts and not scope.rows)
    ):
        raise UnfitError
    if way == EITHER_WAY:
        return call("abs", _change(scope, of, 0, is_gross))
    percent = scope.unit("%")
    scope = scope.without("unit") if percent else scope
    has_sides = any(scene.role for scene in scope.inputs.scenes_of(names[0]))
    if len(dates.dates_in_force(scope, names[0])) > 2 and not scope.peek("time") and not has_sides:
        raise UnfitError  # Which two dates? Its trend can be asked for.
    earlier, later = (_on_one_side(scope, of, names[0], side) for side in ("since", "until"))
    level = of.parts[1] if of.head == "reduced" and of.parts[0] == "mean" else of
    if is_layer(level) and not percent and not scope.inputs.accumulates(names[0]):
        return scope.build("number", term("reduced", "mean", term("change", level, way, is_gross)))
    if of.head == "area" and not percent:
        lost = scope.build("number", term("area", term("change", of.parts[0], -1, True)))
        return call("negative", net_of(lost)) if way < 0 else net_of(lost)
    change = call("arithmetic", *((earlier, "-", later) if way < 0 else (later, "-", earlier)))
    return call("convert", call("arithmetic", change, "/", call("abs", earlier)), "%") if percent else change


def _is_through_a_period(scope: Scope, name: str) -> bool:
    return bool({"time", "years"} & {*scope.peek("axis")}) or "during" in dates.of_a_change(scope, name)


def net_of(lost: Node) -> Node:
    """The net change that goes with an area lost."""
    if lost.operation != "area" or (change := lost["of"]).operation != "lost":
        raise UnfitError
    return call("net_change", change["of"], change["since"], change["until"], lost["by"], lost["within"], lost["unit"])


def _on_one_side(scope: Scope, of: Term, name: str, side: str) -> Node:
    ends = dates.of_a_change(scope, name)
    if "during" in ends:
        raise UnfitError
    stretches = dates.stretches_in(scope.peek("time"))
    time: Any = 0 if side == "since" else -1
    if side in ends and stretches:
        stretch = stretches[time]
        time = dates.stretch_of(stretch.ends[time] if len(stretches) == 1 else (stretch.first, stretch.last))
    return scope.setting({("time", time)}).build("number", of)


@builds("number", "transitions")
def _transitions(scope: Scope, of: Term | None = None) -> Node:
    name = of.parts[0] if of else "land cover"
    ends = dates.of_a_change(scope, name)
    classes = call("layer", name, during=ends.pop("during", None))
    unit = scope.unit("%", *AREA_UNITS)
    return call("transitions", classes, **ends, within=all_of(places_in(scope)), unit=unit)


@builds("number", "rate")
def _rate(scope: Scope, of: Term) -> Node:
    if not (of.head in ("area", "share") and of.parts[0].head in ("change", "became")):
        return scope.build("number", term("trend", of.parts[0] if of.head == "change" else of))
    if scope.one("per") not in (None, "year") or not (names := names_in(of)):
        raise UnfitError
    years = [first.year for first, _ in scope.inputs.dates_of(names[0])]
    ends = dates.of_a_change(scope, names[0])
    if "during" in ends or len(years) < 2:
        raise UnfitError
    span = int(ends.get("until", str(years[-1]))[:4]) - int(ends.get("since", str(years[0]))[:4])
    if span < 1:
        raise UnfitError
    return call("arithmetic", scope.without("per").build("number", of), "/", Amount(span, "year"))


@builds("number", "agreement")
def _agreement(scope: Scope, of: Term, reference: Term) -> Node:
    mask = all_of([scope.plain.build("mask", of), *places_in(scope)])
    return call("agreement", mask, ground_of(scope.plain, reference), scope.unit(*AREA_UNITS))


@builds("number", "greater")
def _greater(scope: Scope, first: Term, second: Term, lowest: bool) -> Node:
    return call("greater", scope.build("number", first), scope.build("number", second), lowest)


def _two_against_each_other(operation: str) -> Callable[..., Node]:
    def build(scope: Scope, first: Term, second: Term) -> Node:
        first, second = (layer("dNBR") if names_in(one) == ["severity"] else one for one in (first, second))
        if is_column(first) or is_column(second):
            features, scope = features_with(scope, term("both", first, second))
            return call(operation, *(scope.but(rows=features).build("number", one) for one in (first, second)))
        # Terrain has no dates, so what is set against it is a map.
        is_still = any(is_layer(one) and all(map(scope.inputs.is_backdrop, names_in(one))) for one in (first, second))
        is_by_pixel = (is_still or (is_layer(first) and is_layer(second))) and not any(
            map(scope.peek, ("by", "per", "axis"))
        )
        if is_by_pixel:
            return call(
                operation, *(scope.plain.build("values", one) for one in (first, second)), all_of(places_in(scope))
            )
        if "rows" in scope.peek("axis"):
            scope.take("axis")
        elif not any(map(scope.peek, ("by", "per", "axis"))):
            scope = scope.setting({("per", "date")})
        return call(operation, *(scope.build("number", one) for one in (first, second)))

    return build


builds("number", "correlate")(_two_against_each_other("correlate"))
builds("number", "fit")(_two_against_each_other("fit"))


@builds("number", "rank")
def _rank(scope: Scope, of: Term, lowest: bool, count: float | None) -> Node:
    if of.has("objects") and not scope.peek("by"):
        scope = scope.setting({("per", "date")})
    if not (scope.peek("by") or scope.peek("per") or of.has("bound", "classes", "bins")):
        raise UnfitError
    return call("rank", scope.build("number", of), top=count, lowest=lowest)


@builds("number", "score")
def _score(scope: Scope, name: str, of: Term, reference: Term) -> Node:
    return call("pick", _agreement(scope, of, reference), name)
