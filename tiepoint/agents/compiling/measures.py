"""From layers to tables: areas, shares and statistics, where and by what they are asked for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

from tiepoint import sources
from tiepoint.agents.compiling.compiler import Compiler, writes
from tiepoint.agents.compiling.layers import by_its_own_pixels, each_date
from tiepoint.agents.compiling.leaves import spoken
from tiepoint.agents.compiling.outlines import as_outline, footprint, is_of_polygons, shared_shape
from tiepoint.agents.compiling.rates import layer_as_rate
from tiepoint.agents.compiling.sectors import sectors
from tiepoint.agents.compiling.values import (
    Context,
    LayerValue,
    Moment,
    Table,
    Traced,
    check_same_steps,
    combined,
    common_dates,
    one_picture,
)
from tiepoint.contracts import geodesy, units
from tiepoint.contracts.analysis import Ref
from tiepoint.contracts.errors import Refusal
from tiepoint.drafting.scenes import grid_of
from tiepoint.queries import Node, call, text_of
from tiepoint.queries.operations import QueryError
from tiepoint.queries.reducers import reducer_called
from tiepoint.queries.tree import items_of
from tiepoint.sources.vectors.features import on_globe
from tiepoint.state import Vector
from tiepoint.tools.keyed.grouping import PIXELS
from tiepoint.tools.statistics import SUMS

PLACES = ("features", "point", "box")
_UNSEEN_ALLOWED = 0.01
"""So little may go unseen, and there still be "none"."""
_SEEN_FOR_A_TOTAL = 0.9
"""Totals are only comparable between dates that saw nearly all the same ground; a share or a mean needs less."""
_CLEAR_ENOUGH = "A date counts if it saw this share of what the clearest one did."


@dataclass
class Ground:
    """Where a measure is taken, and what it is broken down by."""

    outline: Vector | None = None
    within: LayerValue | None = None
    zones: Vector | None = None
    column: str | None = None
    classes: LayerValue | None = None
    by_date: bool = False
    by_sector: bool = False
    traced: Traced | None = None
    """What the zones are of, if they are patches."""

    @property
    def keys(self) -> tuple[str, ...]:
        zone = "sector" if self.by_sector else "patch" if self.traced else self.column or "zone"
        return (*[zone] * bool(self.zones or self.by_sector), *["class"] * bool(self.classes))


def conjuncts(node: Node | None) -> Iterator[Node]:
    if node and node.operation == "both":
        yield from conjuncts(node["left"])
        yield from conjuncts(node["right"])
    elif node:
        yield node


def _group(compiler: Compiler, ground: Ground, key: Any, context: Context) -> None:
    if key in ("date", "image"):
        ground.by_date = True
        return
    key = call("column", call("features"), key) if isinstance(key, str) and key != "sector" else key
    kind = compiler.kind(key)
    if ground.classes if kind in ("classes", "mask") else ground.zones or ground.by_sector:
        raise Refusal("query.unsupported", "A table can be by one set of zones, one set of classes, and date.")
    if key == "sector":
        ground.by_sector = True
    elif kind == "classes":
        ground.classes = compiler.layer(key, context)
    elif kind == "mask":
        ones = compiler.layer(call("arithmetic", key, "*", 1), context)
        name = compiler.names.noun(key["name"]) if key.operation == "layer" else text_of(key)[:80]
        ground.classes = each_date(
            compiler, ones, "classify", "layer", "classes", breaks=[0.5], names=[f"not {name}", name]
        )
    elif kind == "features" and (patches := compiler.features(key).patches):
        ground.zones, ground.traced = patches.outlines(compiler.features(key).tests)
    elif kind == "features" or key.operation == "column":
        ground.zones = compiler.vector(compiler.features(key if kind == "features" else key["of"]))
        columns = compiler.with_columns(ground.zones)
        ground.column = None if kind == "features" else sources.column_called(columns, key["name"])
    else:
        raise QueryError('`by` takes features, a column of them, classes, a mask, "sector" or "date".')


def _outline_of(compiler: Compiler, node: Node, ground: Ground, polygons: list[Node]) -> Vector | None:
    """Several outlines as one, or the outside of one. A plain one is read from its file."""
    if not polygons:
        return None
    is_plain = not polygons[1:] and compiler.kind(polygons[0]) == "features"
    if is_plain and ground.outline in (None, compiler.vector(compiler.features(polygons[0]))):
        return None
    around = None
    if ground.zones and ground.zones.geometry == "polygon":
        around = on_globe(ground.zones)
    elif node["reducer"] in SUMS and compiler.frame:
        around = footprint(compiler.frame.tiles)
    return as_outline(shared_shape(compiler, polygons, around))


def ground_of(compiler: Compiler, node: Node, context: Context, *layers: LayerValue) -> Ground:
    ground = Ground(outline=compiler.draft.roles.area)
    for key in items_of(node["by"]):
        _group(compiler, ground, key, context)
    confined = (part for layer in (*layers, ground.classes) if layer for part in layer.confined)
    # The mask itself keeps the patches to their very pixels, and gives their range.
    masks = [one_picture(ground.traced.mask)] if ground.traced else []
    parts = list(dict.fromkeys(one for whole in (node["within"], *confined) for one in conjuncts(whole)))
    polygons = [part for part in parts if is_of_polygons(compiler, part)]
    if outline := _outline_of(compiler, node, ground, polygons):
        ground.outline, parts = outline, [part for part in parts if part not in polygons]
    for part in parts:
        vector = (
            compiler.features(part).vector and compiler.vector(compiler.features(part))
            if compiler.kind(part) == "features"
            else None
        )
        if vector and vector.geometry != "polygon" and not ground.zones:
            ground.zones = vector  # Points and lines enclose nothing, so each is measured where it lies.
        elif vector and ground.outline in (None, vector):
            ground.outline = vector
        else:
            masks.append(compiler.layer(part, context.but(is_the_place=part.operation == "observed")))
    ground.zones = ground.zones or compiler.draft.roles.spots
    if masks:
        ground.within = (
            masks[0]
            if len(masks) == 1
            else combined("mask", masks, lambda refs, _: compiler.step("all_of", masks=refs))
        )
    return ground


def clipped(compiler: Compiler, layer: Ref, ground: Ground) -> Ref:
    return compiler.step("clip", layer=layer, area=compiler.read(ground.outline)) if ground.outline else layer


def zones_of(compiler: Compiler, ground: Ground) -> Ref | None:
    zones = sectors(compiler.used[-1]) if ground.by_sector else ground.zones
    if zones and ground.column and (origin := compiler.origins.get((zones.name, zones.wkt))):
        return compiler.read(zones.but(labels=tuple(sources.texts(origin, ground.column))))
    return compiler.read(zones, ground.column) if zones else None


def _groups(compiler: Compiler, ground: Ground, classes: Ref | None) -> dict[str, Any]:
    labels = sources.texts(compiler.with_columns(ground.zones), ground.column) if ground.zones and ground.column else []
    return {
        "key_names": ground.keys,
        "zones": zones_of(compiler, ground),
        "classes": classes,
        "merged": len(set(labels)) < len(labels) or None,
        "to_edge": ground.by_sector or None,
    }


def measured(
    compiler: Compiler,
    layers: list[LayerValue],
    ground: Ground,
    context: Context,
    write: Callable[[list[Ref], Ref | None, dict[str, Any], Moment | None], Ref],
    least: float = 0.5,
) -> Table:
    """Once, or on each date. `write` is given the layers, where to measure, and the arguments that group the rows."""
    parts = [*layers, *filter(None, (ground.within, ground.classes))]

    def once(refs: list[Ref], moment: Moment | None) -> Ref:
        own, within = (
            [clipped(compiler, refs[0], ground), *refs[1 : len(layers)]],
            refs[len(layers)] if ground.within else None,
        )
        return write(
            own, within, _groups(compiler, ground, refs[-1] if ground.classes else None) if ground.keys else {}, moment
        )

    def picture() -> Ref:
        shown = ground.classes if ground.classes and not ground.zones and layers[0].kind == "mask" else layers[0]
        limits = [one.at(None) for one in (ground.within, layers[0] if shown is not layers[0] else None) if one]
        kept = shown.at(None)
        # Classes that were made from a mask, as severity is from a burn, already say where it is not.
        for limit in (one for one in limits if shown is layers[0] or not compiler.rests_on(kept, one)):
            kept = compiler.step("restrict", layer=kept, within=limit)
        return clipped(compiler, kept, ground)

    whole = combined("values", parts, once)
    table = {"keys": ground.keys, "zones": ground.zones, "classes": ground.classes, "traced": ground.traced}
    dates = common_dates(parts)[0] if context.each_date or ground.by_date or whole.is_series else None
    if not dates or not dates.moments:
        if ground.by_date:
            raise QueryError("This has no dates to go by: it compares two, or is one picture.")
        return Table(whole.at(None), map=picture, **table)  # type: ignore[arg-type]
    values = [whole.at(moment) for moment in dates.moments]
    least = compiler.draft.setting("min_observed", least, _CLEAR_ENOUGH)
    stacked = compiler.step("by_date", values=values, dates=dates.moments, min_observed=least, key=dates.key)
    return Table(stacked, dates=dates, **table | {"keys": (*ground.keys, dates.key)})  # type: ignore[arg-type]


def pictured(compiler: Compiler, node: Node) -> Table:
    """A picture, with words for what it shows."""
    picture = compiler.layer(node, Context())
    ground = ground_of(compiler, node, Context(), picture)
    shown = clipped(compiler, picture.at(None), ground)
    within = ground.within.at(None) if ground.within else None
    return Table(compiler.step("describe_picture", picture=shown, within=within), "text", map=lambda: shown)


def area_unit(node: Node, *others: str) -> str:
    if (unit := units.spelt(node["unit"] or "ha")) not in (*units.AREA_UNITS, *others):
        raise QueryError(
            f"An area is in {', '.join(units.AREA_UNITS)}, and not in {unit}. For a percentage, ask its share."
        )
    return unit


def _with_polygons_as_the_place(compiler: Compiler, node: Node) -> Node:
    """So written, their edges are exact, and their ground beyond the imagery is unobserved."""
    parts = list(conjuncts(node["of"]))
    polygons = [part for part in parts if is_of_polygons(compiler, part)]
    if len(polygons) == len(parts) or all(part.operation == "opposite" for part in polygons):
        return node
    masks = [part for part in parts if part not in polygons]
    if all(compiler.kind(part) == "features" for part in masks):
        return node
    both = partial(reduce, partial(call, "both"))
    return node.but(of=both(masks), within=both([*polygons, *conjuncts(node["within"])]))


def extent(
    compiler: Compiler, node: Node, context: Context, unit: str, percent: str = "of group", edges: bool = True
) -> Table:
    """The area of a mask or of each class, or with the unit % its share."""
    node = node if unit == "%" else _with_polygons_as_the_place(compiler, node)
    mask = compiler.layer(node["of"], context)
    ground = ground_of(compiler, node, context, mask)
    if mask.kind == "classes":
        if ground.classes:
            raise Refusal(
                "query.unsupported", "A table can be by one set of classes. For two dates, ask for transitions."
            )
        ground.classes, percent = mask, "of all classes"
        mask = each_date(compiler, mask, "observed", "layer", "mask")
    if unit == PIXELS:
        compiler.draft.explain("A pixel that an outline cuts counts by its part inside.")
    is_unscaled = unit == "%" and not any(geodesy.pixel_size(grid_of(one)) for one in compiler.draft.inventory.scenes)

    # Features that lie beyond the imagery are not empty, and a series sets its dates against each other by `observed`.
    parts = (part for whole in (node["within"], *mask.confined) for part in conjuncts(whole))
    masks = [
        part for part in parts if compiler.kind(part) == "mask" or ground.outline != compiler.features(part).vector
    ]
    may_be_empty = unit != "%" and not any(one.operation in PLACES for part in masks for one in part.walk())

    def write(refs: list[Ref], within: Ref | None, groups: dict[str, Any], moment: Moment | None) -> Ref:
        arguments: dict[str, Any] = {"mask": refs[0], "within": within}
        arguments |= {"may_be_empty": True} if within and may_be_empty and not moment else {}
        arguments |= {"in_pixels": True} if unit == PIXELS else {"edges": mask.edges if edges else None}
        if groups:
            how = {"percent": percent} if unit == "%" else {"unit": unit}
            return compiler.step("areas_by", **arguments, **groups, **how)
        area = compiler.step("area", **arguments, for_share=is_unscaled or None)
        return compiler.step("area_as_table", measured=area, unit=unit)

    return measured(compiler, [mask], ground, context, write, 0.5 if unit == "%" else _SEEN_FOR_A_TOTAL)


@writes("share")
def share(compiler: Compiler, node: Node, context: Context) -> Table:
    return extent(compiler, node, context, "%")


def _is_one_picture_of_many(compiler: Compiler, node: Node, context: Context) -> bool:
    is_by_date = context.each_date or "date" in items_of(node["by"])
    return not is_by_date and compiler.layer(node["of"], context).merges_dates()


@writes("exists")
def exists(compiler: Compiler, node: Node, context: Context) -> Table:
    context = context.but(use="presence")
    if compiler.holds_objects(node["of"]):
        found = compiler.table(call("count", **dict(node.arguments)), context)
    else:
        if _is_one_picture_of_many(compiler, node, context):
            node = node.but(of=call("over_time", node["of"], "any"))
        found = extent(compiler, node, context, "ha", edges=False)
    test = compiler.step("compare_values", left=found.ref, operator=">", number=0, unseen_allowed=_UNSEEN_ALLOWED)
    return found.but(ref=test, kind="truth")


def _is_a_second_outline(compiler: Compiler, node: Node) -> bool:
    """Beside the area it would be a mask of whole pixels, while zones take the exact part of each."""
    area, within = compiler.draft.roles.area, node["within"]
    if not (area and within and compiler.kind(within) == "features") or node["by"]:
        return False
    vector = compiler.features(within).vector
    return bool(vector and vector.geometry == "polygon" and vector != area)


def over_space(compiler: Compiler, node: Node, context: Context) -> Table:
    names = [str(name) for name in items_of(node["reducer"])]
    if len(names) > 1:
        return compiler.table(call("table", [node.but(reducer=name) for name in names], names), context)
    name = reducer_called(names[0]).name
    if compiler.kind(node["of"]) == "classes":
        areas = extent(compiler, node, context, "%")
        others = [key for key in areas.keys if key != "class"]
        ref = compiler.step("reduce_rows", table=areas.ref, reducer="when_max", by=others or None, of_totals=True)
        return areas.but(ref=ref, kind="text", keys=tuple(others))
    if name in ("min", "max", "range", *SUMS) and _is_one_picture_of_many(compiler, node, context):
        if name not in ("min", "max"):
            raise QueryError(f"There are several dates. Say how they become one before their {name}, with over_time.")
        node = node.but(of=call("over_time", node["of"], name))
    if name in SUMS and _is_a_second_outline(compiler, node):
        zoned = compiler.table(node.but(by=node["within"], within=None), context)
        return zoned.without("zone", ref=compiler.step("pick_row", table=zoned.ref, key="zone"), zones=None)
    unit = units.spelt(node["unit"]) if node["unit"] else None
    measured_as = Compiler.layer if name in SUMS else by_its_own_pixels
    layer = layer_as_rate(compiler, measured_as(compiler, node["of"], context.but(unit=unit)), unit)
    if layer.spoken_in == "dB" and reducer_called(name).gives != "same":
        # As plain numbers, since backscatter itself would be taken back to power, where only a mean belongs.
        layer = compiler.layer(call("arithmetic", node["of"], "+", 0), context)
    elif reducer_called(name).gives != "same" or name in SUMS:
        layer = spoken(compiler, layer)
    elif layer.spoken_in == "dB":
        compiler.draft.explain("Backscatter is averaged in linear power, and given in dB.")
    how = {"statistic": "percentile", "percentile": float(name[1:])} if name[1].isdigit() else {"statistic": name}
    ground = ground_of(compiler, node, context, layer)

    def write(refs: list[Ref], within: Ref | None, groups: dict[str, Any], moment: Moment | None) -> Ref:
        if groups:
            value = compiler.step("statistics_by", layer=refs[0], within=within, **groups, **how)
        else:
            value = compiler.step("statistic", layer=refs[0], within=within, clear=layer.clear(moment), **how)
            value = compiler.step("sum_as_table", measured=value) if name in SUMS else value
        return compiler.step("convert_table", table=value, unit="dB") if layer.spoken_in == "dB" else value

    table = measured(compiler, [layer], ground, context, write, _SEEN_FOR_A_TOTAL if name in SUMS else 0.5)
    unit = unit or (layer.spoken_in if layer.spoken_in != "dB" else None)
    return table.but(ref=compiler.step("convert_table", table=table.ref, unit=unit)) if unit else table


@writes("correlate", "fit")
def regress(compiler: Compiler, node: Node, context: Context) -> Table:
    wanted = "slope" if node.operation == "fit" else "correlation"
    if compiler.kind(node["x"]) == "number":
        if node["within"]:
            raise QueryError("`within` is for layers. Give it to the measures that make the tables.")
        tables = [compiler.table(node[name], context.but(each_date=False)) for name in "xy" if _has_rows(node[name])]
        x, y = (
            tables if len(tables) == 2 else (compiler.table(node[name], context.but(each_date=True)) for name in "xy")
        )
        check_same_steps([table.dates for table in (x, y) if table.time_key])
        return Table(compiler.step("regress_rows", x=x.ref, y=y.ref, wanted=wanted))
    layers = [spoken(compiler, by_its_own_pixels(compiler, node[name], context)) for name in "xy"]

    def write(refs: list[Ref], within: Ref | None, groups: dict[str, Any], _: object) -> Ref:
        if groups:
            raise QueryError("Layers are set against each other over ground, and points or lines enclose none.")
        return compiler.step("regress_layers", x=refs[0], y=refs[1], within=within, wanted=wanted)

    return measured(compiler, layers, ground_of(compiler, node, context, *layers), context, write)


def _has_rows(node: Node) -> bool:
    """Two tables with no rows of their own are set against each other date by date."""
    return any(one["by"] is not None or one["per"] or one.operation == "column" for one in node.walk())
