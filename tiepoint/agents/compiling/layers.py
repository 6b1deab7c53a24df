"""Operations that give a layer from others, pixel by pixel or from each pixel's surroundings."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from tiepoint.agents.compiling.compiler import Compiler, writes
from tiepoint.agents.compiling.leaves import spoken
from tiepoint.agents.compiling.names import LAND_COVER
from tiepoint.agents.compiling.nesting import check_like_totals, layer_on_dates_of, lies_in, periods_by_date
from tiepoint.agents.compiling.rates import layer_as_rate, of_written_values, per_step
from tiepoint.agents.compiling.values import Context, Dates, LayerValue, Moment, check_same_steps, combined
from tiepoint.contracts import units
from tiepoint.contracts.analysis import Ref
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.words import number
from tiepoint.queries import Amount, Node, call
from tiepoint.queries.operations import LAYERS, QueryError
from tiepoint.queries.tree import items_of

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_MOST_BINS = 200
_LOWEST_KELVIN = 150
_LIKELY_FAHRENHEIT = 60
"""No temperature on the Earth is over this in °C, or under it in kelvin."""
_ENDS_THE_SERIES = ("over_time", "onset", "anomaly")


def metres(distance: Amount) -> float:
    return units.convert(distance.value, distance.unit or "m", "m")


def each_date(
    compiler: Compiler, layer: LayerValue, tool: str, argument: str, kind: Any = None, **more: Any
) -> LayerValue:
    """One tool applied to a layer, on whichever date it is wanted."""
    return combined(kind or layer.kind, [layer], lambda refs, _: compiler.step(tool, **{argument: refs[0]}, **more))


def _dates_behind(compiler: Compiler, node: Node, context: Context) -> Dates:
    """Those that a table would have, if it were measured on each."""
    if compiler.kind(node) in LAYERS:
        return compiler.layer(node, context).dates()
    inner = () if node.operation in _ENDS_THE_SERIES else node.children
    return next((dates for child in inner if (dates := _dates_behind(compiler, child, context)).moments), Dates())


@dataclass
class _Rows:
    """A table that meets a layer, date by date."""

    compiler: Compiler
    node: Node
    context: Context
    layer: LayerValue
    are_alike: bool

    @cached_property
    def _own_dates(self) -> set[Moment]:
        return set(_dates_behind(self.compiler, self.node, self.context).moments)

    @cached_property
    def _periods(self) -> dict[Moment, Moment]:
        fine, coarse = self.layer.dates(), self.compiler.table(self.node, self.context.but(each_date=False)).dates
        if not lies_in(fine, coarse):
            return {}
        if self.are_alike:
            check_like_totals(fine, coarse)
        return periods_by_date(fine, coarse)

    def on(self, moment: Moment | None) -> dict[str, Any]:
        """As a tool's argument: that date's own row if it is measured on the same dates, or else its period's."""
        is_dated = bool(moment) and len(self._own_dates) > 1 and moment in self._own_dates
        table = self.compiler.table(self.node, self.context.but(each_date=is_dated))
        if set(table.keys) - {table.time_key if moment else None}:
            text = "A table with rows meets a layer only once it is laid over the ground: write spread(TABLE)."
            raise QueryError(text)
        if not (moment and table.keys):
            return {"measured": table.ref, "row": None}
        return {"measured": table.ref, "row": (moment if is_dated else self._periods.get(moment, moment)).label}


def _beside(compiler: Compiler, layer: LayerValue, written: Amount) -> tuple[LayerValue, Amount]:
    """Totals and a rate, in units that can meet."""
    return layer_as_rate(compiler, layer, written.unit), per_step(written, layer.dates)


def arithmetic(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    is_swapped = compiler.kind(node["left"]) not in LAYERS
    first, second = (node["right"], node["left"]) if is_swapped else (node["left"], node["right"])
    layers = [spoken(compiler, compiler.layer(one, context)) for one in (first, second) if compiler.kind(one) in LAYERS]
    are_alike = node["operator"] in ("+", "-")
    if layers[1:]:
        layers = [layer_on_dates_of(one, other, are_alike) for one, other in (layers, layers[::-1])]
    elif isinstance(second, Amount) and are_alike:
        layers[0], second = _beside(compiler, layers[0], second)
    rows = _Rows(compiler, second, context, layers[0], are_alike)

    def write(refs: list[Ref], moment: Moment | None) -> Ref:
        if not moment and layers[1:] and all(layer.merges_dates() for layer in layers):
            check_same_steps([dates for layer in layers if (dates := layer.dates()).in_time == "accumulation"])
        other: dict[str, Any] = {"other": refs[-1]}
        if isinstance(second, Amount):
            other = {"number": second.value, "unit": second.unit}
        elif len(refs) == 1:
            other = rows.on(moment)
        return compiler.step("combine", layer=refs[0], operator=node["operator"], swapped=is_swapped or None, **other)

    return combined("values", layers, write)


def by_its_own_pixels(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    """For anything but a sum. Beside another raster, people are shared out over its pixels, which would thin them."""
    return compiler.layer(node, context.but(own_pixels=True))


def _tested(compiler: Compiler, layer: LayerValue, operator: str, limit: Amount) -> LayerValue:
    layer, limit = _beside(compiler, layer, limit)
    unit = limit.unit
    if layer.spoken_in == "°C" and unit is None:
        unit = "K" if limit.value > _LOWEST_KELVIN else "°C"
        text = f"The temperature {limit.value:g} is taken to be in {unit}."
        if unit == "°C" and limit.value >= _LIKELY_FAHRENHEIT:
            compiler.draft.assume("open.unit", f"{text} It may be in °F, so give its unit.")
        else:
            compiler.draft.assume("goal.unit", text)
    test: dict[str, Any] = {"operator": operator}
    if operator in ("==", "!="):
        test = {"operator": "between" if operator == "==" else "outside", "upper": limit.value, "spread": 0}
    layer = spoken(compiler, layer) if layer.spoken_in == "dB" else layer
    return each_date(compiler, layer, "threshold", "layer", "mask", value=limit.value, unit=unit, **test)


def as_a_buffer(node: Node) -> Node | None:
    """To be under some distance from something is to be in its buffer."""
    if node.operation != "compare" or node["operator"] in ("==", "!="):
        return None
    first, operator, second = node["left"], node["operator"], node["right"]
    if isinstance(first, Amount):
        first, operator, second = second, MIRRORED[operator], first
    if not (isinstance(first, Node) and first.operation == "distance" and isinstance(second, Amount)):
        return None
    near = call("buffer", first["to"], second)
    return None if metres(second) <= 0 else near if "<" in operator else call("opposite", near)


def compare(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    first, operator, second = node["left"], node["operator"], node["right"]
    if compiler.kind(first) not in LAYERS:
        first, operator, second = second, MIRRORED[operator], first
    if compiler.kind(first) == "classes":
        if first.operation == "layer" and compiler.names.subject(first["name"]) == LAND_COVER:
            mask = compiler.layer(first.but(name=f"class:{second}"), context)
        else:
            mask = each_date(compiler, compiler.layer(first, context), "is_called", "layer", "mask", name=second)
        return mask if operator == "==" else each_date(compiler, mask, "opposite", "mask")
    if isinstance(second, Amount):
        if near := as_a_buffer(node):
            return compiler.layer(near, context)
        return _tested(compiler, by_its_own_pixels(compiler, first, context.but(unit=second.unit)), operator, second)
    if compiler.kind(second) in LAYERS:
        excess = by_its_own_pixels(compiler, call("arithmetic", first, "-", second), context)
        return _tested(compiler, excess, operator, Amount(0))
    if operator in ("==", "!="):
        raise QueryError("A layer is compared with a measured value by <, <=, > or >=.")

    def write(refs: list[Ref], moment: Moment | None) -> Ref:
        return compiler.step("exceeds", layer=refs[0], operator=operator, **rows.on(moment))

    layer = spoken(compiler, by_its_own_pixels(compiler, first, context))
    rows = _Rows(compiler, second, context, layer, are_alike=True)
    return combined("mask", [layer], write)


def logic(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    masks = [compiler.layer(part, context) for part in node.children]
    if node.operation == "opposite":
        return each_date(compiler, masks[0], "opposite", "mask")
    tool = "all_of" if node.operation == "both" else "any_of"
    edges = next((way for way in ("biased", "unbiased") if any(mask.edges == way for mask in masks)), None)
    return combined("mask", masks, lambda refs, _: compiler.step(tool, masks=refs)).but(edges=edges)


def constant(like: Node, written: Amount | Node) -> Node:
    """A written value in the shape and the unit of `like`. Added to nothing, a temperature would convert as a step."""
    nothing = call("arithmetic", like, "*", 0)
    return nothing if written == Amount(0) else call("negative", call("arithmetic", nothing, "-", written))


def choose(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    measured = [one for one in (node["yes"], node["no"]) if compiler.kind(one) in LAYERS]
    like = measured[0] if measured else node["test"]
    sides = [one if one in measured else constant(like, one) for one in (node["yes"], node["no"])]
    are_written = isinstance(node["yes"], Amount) and isinstance(node["no"], Amount)
    if unit := are_written and (node["yes"].unit or node["no"].unit):
        ones = constant(like, Amount(1))
        sides = [
            call("arithmetic", ones, "*", Amount(node[side].value, node[side].unit or unit)) for side in ("yes", "no")
        ]
    # The test comes last, so that the dates add up as the values do.
    layers = [spoken(compiler, compiler.layer(one, context)) for one in (*sides, node["test"])]
    chosen = combined(
        compiler.kind(node),
        layers,
        lambda refs, _: compiler.step("choose_pixels", yes=refs[0], no=refs[1], test=refs[2]),
    )
    return chosen.but(dates=cache(lambda: of_written_values(chosen.dates(), unit or None))) if are_written else chosen


@writes("where")
def where(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    layer, mask = compiler.layer(node["of"], context), compiler.layer(node["mask"], context)
    kept = combined(layer.kind, [layer, mask], lambda refs, _: compiler.step("restrict", layer=refs[0], within=refs[1]))
    return kept.but(spoken_in=layer.spoken_in, edges=layer.edges, confined=(*kept.confined, node["mask"]))


@writes("observed")
def observed(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    """As the place to measure in, the rest stays unobserved, so that the answer says how much that is."""
    tool = "observed" if context.is_the_place else "was_seen"
    return each_date(compiler, compiler.layer(node["of"], context.but(is_the_place=False)), tool, "layer", "mask")


def _breaks(compiler: Compiler, node: Node, context: Context) -> list[float]:
    """Bins of equal width or of equal area take a stage, to measure the values first."""
    if sum(node[way] is not None for way in ("edges", "count", "quantiles", "width")) > 1:
        raise QueryError("bins takes one of edges, count, quantiles and width.")
    if node["edges"] is not None:
        return sorted({edge.value for edge in items_of(node["edges"]) if isinstance(edge, Amount)})
    count = (node["count"] or node["quantiles"] or Amount(10)).value
    if count != int(count) or not 2 <= count <= _MOST_BINS:
        raise QueryError(f"There may be from 2 to {_MOST_BINS} bins.")
    reducers = [f"p{100 * at / count:.4f}" for at in range(1, int(count))] if node["quantiles"] else ["min", "max"]
    whole = call("over_space", node["of"], [*reducers, "mean"], unit=node["width"] and node["width"].unit)
    values = [
        row.value or 0.0 for row in compiler.known(compiler.table(whole, context.but(each_date=False)).ref).rows[:-1]
    ]
    if width := node["width"] and node["width"].value:
        first, last = (math.floor(value / width) for value in values)
        if width < 0 or last - first >= _MOST_BINS:
            raise QueryError(f"Bins of that width would be more than {_MOST_BINS}, which is the most.")
        return [float(f"{at * width:.9g}") for at in range(first + 1, max(last, first + 1) + 1)]
    breaks = values if node["quantiles"] else np.linspace(values[0], values[1], int(count) + 1)[1:-1].tolist()
    return sorted({float(f"{edge:.6g}") for edge in breaks})


@writes("bins")
def bins(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    unit = next(
        (edge.unit for edge in items_of(node["edges"] or node["width"]) if isinstance(edge, Amount) and edge.unit), None
    )
    breaks = _breaks(compiler, node, context)
    shown = [number(edge) for edge in breaks]
    shown = shown if len(set(shown)) == len(shown) and node["edges"] is None else [f"{edge:g}" for edge in breaks]
    names = [f"under {shown[0]}", *(f"{low} to {high}" for low, high in pairwise(shown)), f"{shown[-1]} and over"]
    layer = spoken(compiler, by_its_own_pixels(compiler, node["of"], context.but(unit=unit)), unit)
    return each_date(compiler, layer, "classify", "layer", "classes", breaks=breaks, names=names)


@writes("focal")
def focal(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    if node["reducer"] not in ("mean", "min", "max", "std", "count"):
        raise Refusal("query.unsupported", "A focal statistic is the mean, min, max, std or count.")
    layer = by_its_own_pixels(compiler, node["of"], context)
    found = each_date(compiler, layer, "focal", "layer", statistic=node["reducer"], metres=metres(node["radius"]))
    return found.but(spoken_in=None if node["reducer"] == "count" else layer.spoken_in)


@writes("distance")
def distance(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    if compiler.kind(node["to"]) == "features" and (features := compiler.features(node["to"])).vector:
        vector = compiler.vector(features)
        return LayerValue(
            "values",
            lambda _: compiler.step("distance_to_features", features=compiler.read(vector), like=compiler.draft.grid()),
        )
    reach = metres(node["up_to"]) if node["up_to"] else None
    return each_date(compiler, compiler.layer(node["to"], context), "distance_to_mask", "mask", "values", metres=reach)


def widened(compiler: Compiler, mask: LayerValue, reach: float) -> LayerValue:
    """Shrinking a mask is widening the ground around it."""

    def write(refs: list[Ref], _: object) -> Ref:
        return compiler.step("widen", mask=refs[0], metres=reach, imagery=compiler.frame and compiler.frame.imagery)

    if reach >= 0:
        return combined("mask", [mask], write) if reach else mask
    around = each_date(compiler, each_date(compiler, mask, "opposite", "mask"), "widen", "mask", metres=-reach)
    return each_date(compiler, around, "opposite", "mask")


@writes("spread")
def spread(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    table = compiler.table(node["of"], context.but(each_date=False))
    if table.keys == ("class",) and table.classes:
        return each_date(
            compiler, replace(table.classes, dates=Dates), "spread_table", "classes", "values", table=table.ref
        )
    if table.keys != ("zone",) or not (zones := table.zones):
        raise QueryError("Only a table with one row for each zone, or for each class, can be spread over the ground.")
    return LayerValue(
        "values",
        lambda _: compiler.step(
            "spread_table", table=table.ref, zones=compiler.read(zones), like=compiler.draft.grid()
        ),
    )
