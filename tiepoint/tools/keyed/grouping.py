"""Areas and statistics as keyed tables: for each zone, each class, or each of both, in one pass."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely

from tiepoint import sources
from tiepoint.contracts import units
from tiepoint.contracts.call import Call, Pixels, Window
from tiepoint.contracts.geodesy import Floats
from tiepoint.contracts.needs import Calibrated, Holds, Located, OneBand, Overlapping, Scaled, on_one_grid
from tiepoint.contracts.tool import tool
from tiepoint.sources.vectors.zones import Zones, zones_on
from tiepoint.state import CONTINUOUS, YES, Grid, Layer, Result, Vector
from tiepoint.tools import areas, statistics
from tiepoint.tools.ground import asked_about, region_of, summed_by, weights
from tiepoint.tools.keyed.cells import ALL, UNSAID, WHOLE, Cell, Columns, Keyed, derived, distinct
from tiepoint.tools.keyed.features import zone_names
from tiepoint.tools.zone_pixels import ZonePixels, ZoneSums
from tiepoint.tools.zones import EVERY_ZONE, merge_by_key, zone_cells

Group = tuple[int, int | None]
"""A zone's place, and a class's code or None for all classes."""
Totals = dict[Group, statistics.Partial] | ZoneSums
Percent = Literal["of group", "of zone", "of all classes"] | None
PIXELS = "pixels"
_GROUPS = [Holds("within", "mask"), Holds("classes", "class")]


@lru_cache(maxsize=8)
def _merged_zones(vector: Vector, grid: Grid, stamps: object) -> Zones:
    """Features that share a label as one zone, with ground that several cover counted once."""
    zones, members = zones_on(vector, grid), dict[str, list[int]]()
    for place, position in enumerate(zones.positions):
        members.setdefault(vector.labels[position] or "(none)", []).append(place)
    parts = [shapely.make_valid(zones.shapes[places]) for places in members.values()]
    shapes = np.array([shapely.union_all(some) for some in parts], object)
    overlaps = [shape.area / (shapely.area(some).sum() or 1) for shape, some in zip(shapes, parts, strict=True)]
    ground = np.array([zones.areas[places].sum() for places in members.values()]) * overlaps
    return Zones([-1] * len(members), list(members), shapes, shapely.bounds(shapes), ground)


def _zones(call: Call, grid: Grid) -> Zones | None:
    layer = call.optional("zones")
    if not layer or not isinstance(layer.data, Vector):
        return None
    return _merged_zones(layer.data, grid, layer.provenance) if call.params["merged"] else zones_on(layer.data, grid)


def _groups(window: Window, classes: Pixels | None) -> Iterator[tuple[Group, Any, Any, Floats | float]]:
    """Each group in the window: an index of its zone's pixels, which of those are in it, and the part of each."""
    zones = _zones(window.call, window.grid)
    codes = None if classes is None else window.core(classes[0, 0])
    for zone, pixels, part in zone_cells(zones, window) if zones else [(EVERY_ZONE, np.s_[:, :], 1.0)]:
        yield (zone, None), pixels, ..., part
        for code in () if codes is None else np.unique(codes[pixels]):
            if not np.isnan(code):
                yield (zone, int(code)), pixels, codes[pixels] == code, part  # type: ignore[index]


def _zone_pixels(window: Window, ground: Floats, weight: Floats) -> ZonePixels | None:
    """Worked out once in a window for all dates, which are given the very same arrays of weights."""
    if not (zones := _zones(window.call, window.grid)):
        return None
    name = window.call.layer("zones").id, window.call.params["merged"], id(ground), id(weight)
    # The arrays are kept too, so that no other can take their ids.
    return window.once(name, lambda: (ZonePixels.of(zones, window, ground, weight), ground, weight))[0]


def _inside(zones: Zones, region: Vector, grid: Grid) -> Floats:
    """The square metres of each zone that lie in the region, for those that reach off the grid. The rest have 0."""
    left, top, right, bottom = zones.bounds.T
    is_off = (left < 0) | (top < 0) | (right > grid.shape[1]) | (bottom > grid.shape[0])
    inside = np.zeros(len(zones.areas))
    if (off := np.flatnonzero(is_off & (zones.areas > 0))).size:
        inside[off] = zones.areas[off] * _parts_in(tuple(zones.shapes[off]), sources.outline(region, grid))
    return inside


@lru_cache(maxsize=4)
def _parts_in(shapes: tuple[Any, ...], outline: Any) -> Floats:
    whole = shapely.make_valid(np.array(shapes, object))
    parts: Floats = shapely.area(shapely.intersection(whole, outline)) / np.maximum(shapely.area(whole), 1e-12)
    return parts


class _Zoning(NamedTuple):
    """Of each zone and, last, of all together."""

    keys: list[tuple[str, ...]]
    wholes: Floats
    """The square metres that it has in all, on the grid or off it."""
    about: dict[str, list[Any]]
    """Of the zones alone."""


def _zoning(call: Call, layer: Layer, on_grid: Floats) -> _Zoning:
    if not (zones := _zones(call, layer.raster_grid)):
        return _Zoning([()], np.array([asked_about(call, float(on_grid[EVERY_ZONE]))]), {})
    vector: Any = call.layer("zones").data
    region, reached = region_of(call), on_grid[:EVERY_ZONE]
    asked = zones.areas if not region else _inside(zones, region, layer.raster_grid)
    wholes = reached if call.params["to_edge"] else np.where(asked * WHOLE > reached, asked, reached)
    about = {"covered": np.divide(reached, wholes, out=np.zeros(len(wholes)), where=wholes > 0).tolist()}
    about |= {} if call.params["merged"] else {"feature": zones.positions}
    labels = zones.labels if call.params["merged"] else zone_names(vector)
    return _Zoning([*zip(labels), (ALL,)], np.append(wholes, on_grid[EVERY_ZONE] + (wholes - reached).sum()), about)


def _count_of_zones(call: Call, layer: Layer) -> int:
    zones = _zones(call, layer.raster_grid)
    return len(zones.areas) if zones else 0


def _zoning_of(call: Call, layer: Layer, reached: dict[Group, float]) -> _Zoning:
    zones = (*range(_count_of_zones(call, layer)), EVERY_ZONE)
    return _zoning(call, layer, np.array([reached.get((zone, None), 0.0) for zone in zones]))


def _table(call: Call, zoning: _Zoning, reached: dict[Group, float], cell_of: Callable[[Group, float], Cell]) -> Keyed:
    """`cell_of` is given a group, and the square metres that its zone has in all."""
    classes, codes = call.optional("classes"), dict[int, list[int]]()
    for zone, code in sorted((zone, code) for (zone, code), ground in reached.items() if code is not None and ground):
        codes.setdefault(zone, []).append(code)
    cells = []
    for zone in (*range(len(zoning.keys) - 1), EVERY_ZONE):
        keys, whole = zoning.keys[zone], zoning.wholes.item(zone)
        about = {name: values[zone] for name, values in zoning.about.items() if zone != EVERY_ZONE}
        total = cell_of((zone, None), whole)
        about["partial"] = (total.observed or 0) < WHOLE
        labels = distinct(classes.classes.get(code, f"class {code}") for code in codes.get(zone, ())) if classes else []
        for code, label in zip(codes.get(zone, ()), labels, strict=True):
            cell = cell_of((zone, code), whole)
            cells += [cell.under((*keys, label), **about, code=code)] * cell.about.get("is_row", True)
        cells.append(total.under((*keys, ALL) if classes else keys, **about))
    return Keyed(tuple(call.params["key_names"]), cells)


def area_cell(result: Result, unit: str, whole_m2: float | None = None) -> Cell:
    """From what `area` measured. In percent, it is of the observed ground unless `whole_m2` is given."""
    facts = result.facts
    unseen = 0.0 if (result.observed or 0) >= WHOLE else max(0.0, facts["whole_m2"] - facts["observed_m2"])
    cell = Cell.of((), result if facts["observed_m2"] or result.observed else result.but(value=None))
    cell = cell._replace(least=max(cell.low, 0), most=(0 if cell.value is None else cell.high) + unseen)
    if unit == PIXELS:
        cell = cell.scaled(1 / facts["pixel_m2"])
        ends = {name: round(getattr(cell, name), 3) for name in ("low", "high", "least", "most")}
        note = "The layer was put on another's grid, so that is its area over the area of one of its own pixels."
        cell = cell._replace(value=cell.value and round(cell.value, 3), **ends)
        return cell if facts["is_own_grid"] else cell.noting(note=note)
    if unit != "%":
        return cell.scaled(units.convert(1, "m²", unit))
    if not (base := whole_m2 or facts["observed_m2"]) or cell.value is None:
        return Cell(least=0, most=100, observed=0)
    everything = whole_m2 or base + unseen
    shown = cell.scaled(100 / base)
    return shown._replace(
        high=min(100, shown.high), least=100 * cell.least / everything, most=min(100, 100 * cell.most / everything)
    )


@tool(
    needs=[Holds("measured", "area")],
    gives=lambda call: derived(call, call.layer("measured").title, call.params["unit"]),
)
def area_as_table(measured: Result, unit: str = "ha") -> Result:
    """What `area` measured, in a unit or as a share, with how much more the ground that was not seen could hold."""
    return Keyed((), [area_cell(measured, unit)], unit=unit).result()


def _finish_areas(totals: dict[Group, Floats], call: Call) -> Result:
    percent, nothing = call.params["percent"], np.zeros(9)
    unit = "%" if percent else call.params["unit"]

    def cell_of(group: Group, whole: float) -> Cell:
        zone = areas.measured(totals.get((group[0], None), nothing), whole, call)
        if group not in totals or not totals[group][-1]:
            most = 100 if percent else math.inf if unit == PIXELS else units.convert(whole, "m²", unit)
            return Cell(least=0, most=most or math.inf, observed=0)
        if group[1] is None:
            cell = area_cell(zone, unit, whole if percent == "of zone" else None)
            is_plain = percent or unit == PIXELS or not zone.facts["observed_m2"]
            cell = cell.noting(is_of_areas=True) if call.optional("classes") and percent != "of group" else cell
            return cell if is_plain else cell.noting(percent=area_cell(zone, "%").value)
        own = areas.measured(totals[group], float(totals[group][-1]), call)
        if own.range and percent != "of group" and (error := call.layer("classes").area_error):
            # Classes that were cut from the map itself, such as severity, can grow with it.
            high = max(own.range.high, min(zone.facts["observed_m2"], own.facts["best_m2"] * (1 + error)))
            own = own.but(range=own.range.but(high=high))
        if percent == "of group":
            return area_cell(own, unit).noting(is_row=bool(own.facts["observed_m2"]))
        # Ground that was not seen could be of any class.
        cell = area_cell(own.but(facts=zone.facts, observed=zone.observed), unit)
        share = {} if percent or not zone.value else {"percent": 100 * own.facts["best_m2"] / zone.facts["best_m2"]}
        return cell.noting(is_row=bool(own.value), **share)

    reached = {group: float(sums[-1]) for group, sums in totals.items()}
    table = _table(call, _zoning_of(call, call.layer("mask"), reached), reached, cell_of)
    return table.but(unit=unit).result(is_listed=False)


@tool(
    needs=[
        Holds("mask", "mask"),
        *_GROUPS,
        *on_one_grid("mask", "within", "classes"),
        Located("mask", "zones"),
        Overlapping("mask", "zones"),
        Scaled("mask"),
    ],
    gives=lambda call: areas.area_of(call).but(
        **({"quantity": "share", "unit": "%"} if call.params["percent"] else {"unit": call.params["unit"]})
    ),
    margin=lambda call: int(bool(call.params["edges"])),
    merge=merge_by_key,
    finish=_finish_areas,
    cost=10,
    lossy=True,
)
def areas_by(
    window: Window,
    mask: Pixels,
    key_names: tuple[str, ...],
    zones: Vector | None = None,
    classes: Pixels | None = None,
    within: Pixels | None = None,
    edges: areas.Edges = None,
    unit: str = "ha",
    percent: Percent = None,
    merged: bool = False,
    to_edge: bool = False,
    in_pixels: bool = False,
    may_be_empty: bool = False,
) -> dict[Group, Floats]:
    """As `area`, for each of the `zones`, of the `classes`, or of both; `key_names` names them.

    `merged` joins zones that share a label. `percent` gives a share: of what was observed of each group, of each whole
    zone, or of all the classes in a zone. With `to_edge` a zone ends where the imagery does.
    """
    # The places that a pixel belongs to are packed into a byte, so that one count by code serves for all of them.
    places, codes, ground = (
        areas.places(window, mask, within, edges),
        np.zeros(window.box.shape, np.uint8),
        weights(window),
    )
    for bit, place in enumerate(places):
        codes |= place.view(np.uint8) << bit
    members = np.array([*((np.arange(256) >> bit) & 1 for bit in range(len(places))), np.ones(256)])
    alike = areas.counted_weights(window) if in_pixels else None
    sums: dict[Group, Any] = {}
    for group, pixels, chosen, part in _groups(window, classes):
        own = codes[pixels][chosen].ravel()
        sums[group] = members @ np.bincount(own, (ground[pixels] * part)[chosen].ravel(), 256)
        if alike is not None:
            counts = members @ np.bincount(own, (alike[pixels] * part)[chosen].ravel(), 256)
            sums[group][: areas.OF_THE_MASK] = counts[: areas.OF_THE_MASK]
    return sums


def _statistic_cells(readings: Floats, is_sum: bool, is_change: bool, way: int = 0) -> Columns:
    """From `statistics.readings_of`, with what the ground that was not seen could do to each."""
    value, low, high, observed = readings
    is_known = ~np.isnan(value)
    low, high, is_partial = np.where(is_known, low, -np.inf), np.where(is_known, high, np.inf), observed < WHOLE
    # What was not seen of a change could be a loss.
    floor = np.where(is_change | (is_known & (low < 0)), -np.inf, low.clip(0))
    least = np.where(is_partial, floor if is_sum else -np.inf if way < 0 else low, low)
    most = np.where(is_partial & (is_sum or way > 0), np.inf, high)
    numbers = np.array([value, low, high, least, most, observed, np.full(len(value), YES)])
    return Columns([()] * len(value), numbers, {})


@tool(gives=lambda call: call.layer("measured"))
def sum_as_table(call: Call, measured: Result) -> Result:
    """What `statistic` added up, as a lower bound if some of the ground was not seen."""
    cell = Cell.of((), measured)
    readings = np.array([[cell.value], [cell.low], [cell.high], [cell.observed or 0]], float)
    return Keyed((), _statistic_cells(readings, True, call.layer("measured").is_change), unit=measured.unit).result()


def _cells_of(readings: Floats, call: Call) -> Columns:
    is_sum = call.params["statistic"] in statistics.SUMS
    return _statistic_cells(readings, is_sum, call.layer("layer").is_change, statistics.bound_of(call))


def _by_zone_alone(totals: ZoneSums, call: Call) -> Keyed:
    """With no step for each zone, since a series has a table of them for every date."""
    layer = call.layer("layer")
    totals = totals.complete(_count_of_zones(call, layer))
    zoning = _zoning(call, layer, totals.ground[-1])
    readings = statistics.readings_of(totals.values(), totals.ground, zoning.wholes, call)
    cells = _cells_of(readings, call)
    about = {name: [*values, UNSAID] for name, values in zoning.about.items()}
    about["partial"] = (cells.column("observed") < WHOLE).tolist()
    return Keyed(tuple(call.params["key_names"]), Columns(zoning.keys, cells.numbers, about))


def _by_group(totals: dict[Group, statistics.Partial], call: Call) -> Keyed:
    reached = {group: partial.ground.item(-1) for group, partial in totals.items()}
    zoning = _zoning_of(call, call.layer("layer"), reached)
    values = np.array([statistics.values_of(partial, call) for partial in totals.values()]).T
    ground = np.array([partial.ground for partial in totals.values()]).T
    wholes = np.array([zoning.wholes[zone] if code is None else own for (zone, code), own in reached.items()])
    readings = np.column_stack([statistics.readings_of(values, ground, wholes, call), np.array([np.nan, 0, 0, 0])])
    *cells, unseen = _cells_of(readings, call)
    found = dict(zip(totals, cells, strict=True))
    return _table(call, zoning, reached, lambda group, _: found.get(group, unseen))


def _finish_statistics(totals: Totals, call: Call) -> Result:
    if isinstance(totals, ZoneSums):
        table, facts = _by_zone_alone(totals, call), {}
    else:
        table, facts = _by_group(totals, call), statistics.modes_of(totals[EVERY_ZONE, None].readings[0], call)
    return table.but(unit=statistics.statistic_of(call).unit).result(is_listed=False, facts=facts)


@tool(
    needs=[
        Calibrated("layer"),
        Holds("layer", *CONTINUOUS),
        OneBand("layer"),
        *_GROUPS,
        *on_one_grid("layer", "within", "classes"),
        Located("layer", "zones"),
        Overlapping("layer", "zones"),
    ],
    gives=statistics.statistic_of,
    merge=lambda total, more: total + more if isinstance(total, ZoneSums) else merge_by_key(total, more),
    finish=_finish_statistics,
    cost=12,
    lossy=True,
)
def statistics_by(
    window: Window,
    layer: Pixels,
    key_names: tuple[str, ...],
    statistic: str = "mean",
    percentile: float | None = None,
    zones: Vector | None = None,
    classes: Pixels | None = None,
    within: Pixels | None = None,
    merged: bool = False,
    to_edge: bool = False,
) -> Totals:
    """As `statistic`, for each of the `zones`, of the `classes`, or of both, which are as for `areas_by`."""
    values, ground = layer[0, 0], weights(window)
    # Counts are summed by the part of each pixel, and not by its area.
    weight = summed_by(window, statistic) if statistic in statistics.SUMS else ground
    is_by_zone_alone = zones and classes is None and statistic in statistics.WITHOUT_BINS
    if is_by_zone_alone and (zoned := _zone_pixels(window, ground, weight)):
        return zoned.sums(values.ravel(), None if within is None else within[0, 0].ravel(), statistic)
    partials = {}
    for group, pixels, chosen, part in _groups(window, classes):
        area = (ground[pixels] * part)[chosen]
        own = area if weight is ground else (weight[pixels] * part)[chosen]
        grades = None if within is None else within[0, 0][pixels][chosen]
        partials[group] = statistics.gathered(values[pixels][chosen], area, own, statistic, grades, None)
    return ZoneSums.of({zone: one for (zone, _), one in partials.items()}, statistic) if is_by_zone_alone else partials
