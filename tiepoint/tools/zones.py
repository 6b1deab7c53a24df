"""Any measure for each feature of a vector or class of a map, with exact partial pixels, in one pass."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
import shapely
from pydantic import Field

from tiepoint import sources
from tiepoint.contracts.call import Call, Pixels, Window
from tiepoint.contracts.geodesy import Floats
from tiepoint.contracts.needs import Calibrated, Holds, Located, OneBand, Overlapping, Scaled, on_one_grid
from tiepoint.contracts.tool import tool
from tiepoint.sources.vectors.zones import Zones, zones_on
from tiepoint.state import CONTINUOUS, Layer, Result, Row, Statistic, Vector
from tiepoint.tools import areas, statistics
from tiepoint.tools.coverage import covered
from tiepoint.tools.ground import asked_about, fractions, region_of, summed_by, weights
from tiepoint.tools.values import row_of

EVERY_ZONE = -1
"""Stands for all the zones together, with ground that several share counted once."""
_NO_CLASS = 2**40
"""Stands for every class, and ground that has none. No map has this code."""
_WHOLE = 0.995
_ROUNDING = 1e-6
_OVERLAP = 1.2
"""Zones that cover a pixel so many times over share ground, and not only slivers along their edges."""


def zone_cells(zones: Zones, window: Window) -> Iterator[tuple[int, tuple[Any, Any], Floats]]:
    """For each zone in the window: an index of the window's pixels, and the part of each that the zone covers."""
    box = window.box
    left, top, right, bottom = zones.bounds.T
    here = np.flatnonzero((right >= box.left) & (left <= box.right) & (bottom >= box.top) & (top <= box.bottom))
    is_polygon = shapely.get_dimensions(zones.shapes[here]) == 2
    polygons, union = here[is_polygon], np.zeros(box.shape)
    for zone in here[~is_polygon]:
        # A point is the pixel that holds it, and a line the pixels along it.
        points = np.floor(shapely.get_coordinates(shapely.segmentize(zones.shapes[zone], 0.25))).astype(int)
        points = np.unique(points - (box.left, box.top), axis=0)
        columns, rows = points[((points >= 0) & (points < box.shape[::-1])).all(axis=1)].T
        union[rows, columns] = 1
        yield int(zone), (rows, columns), np.ones(len(rows))
    for place, pixels, parts in _covering(zones.shapes[polygons], window):
        union[pixels] += parts
        yield int(polygons[place]), pixels, parts
    if len(polygons) == len(here) and union.max() > _OVERLAP:
        union[:], together = 0, shapely.union_all(shapely.make_valid(zones.shapes[here]))
        for _, pixels, parts in _covering(np.array([together]), window):
            union[pixels] = parts
    yield EVERY_ZONE, box.within(box), np.minimum(union, 1)


def _covering(shapes: Any, window: Window) -> Iterator[tuple[int, tuple[Any, Any], Floats]]:
    """Of a pixel that the area's outline cuts, a shape's part is of what lies inside, which is all that is weighed."""
    region, box = region_of(window.call), window.box
    inside = fractions(window)
    for place, own, parts in covered(shapes, box):
        pixels = own.within(box)
        if not region or not (_is_cut(parts) & _is_cut(inside[pixels])).any():
            yield place, pixels, parts
            continue
        shared = shapely.intersection(shapely.make_valid(shapes[place]), sources.outline(region, window.grid))
        for _, kept, parts_inside in covered(np.array([shared]), box):
            pixels = kept.within(box)
            yield place, pixels, np.minimum(parts_inside / np.maximum(inside[pixels], _ROUNDING), 1)


def _is_cut(parts: Floats) -> Any:
    return (parts > _ROUNDING) & (parts < 1 - _ROUNDING)


def merge_by_key(total: dict[Any, Any], more: dict[Any, Any]) -> dict[Any, Any]:
    for zone, partial in more.items():
        total[zone] = total[zone] + partial if zone in total else partial
    return total


def _table(call: Call, layer: Layer, on_grid: dict[int, float], finish: Any) -> Result:
    """`finish(zone, whole)` gives a zone's result, given the square metres that it has in all."""
    vector = call.layer("zones").data
    if not isinstance(vector, Vector):
        raise TypeError("zones are features")
    zones = zones_on(vector, layer.raster_grid)
    bounded = not layer.region and not call.params["to_edge"]
    rows, beyond = [], 0.0
    for zone, (position, label) in enumerate(zip(zones.positions, zones.labels, strict=True)):
        reached = on_grid.get(zone, 0.0)
        whole = float(zones.areas[zone]) if bounded and zones.areas[zone] * _WHOLE > reached else reached
        beyond += whole - reached
        result: Result = finish(zone, whole) if reached else Result(observed=0)
        seen = result.observed or 0
        limits = result.range.model_dump(exclude={"kind"}) if result.range and seen else {}
        columns = {"feature": position, "observed": seen, "covered": reached / whole if whole else 0.0}
        extras = {"percent": result.facts["percent"]} if "percent" in result.facts and seen else {}
        value = result.value if seen else None
        rows.append(
            Row.model_validate(
                {"label": label, "value": value, **limits, **extras, **columns, "partial": seen < _WHOLE}
            )
        )
    total: Result = finish(EVERY_ZONE, on_grid.get(EVERY_ZONE, 0.0) + beyond)
    partial = sum(row.model_extra["partial"] for row in rows if row.model_extra)
    note = f"{partial:,} of the {len(rows):,} zones were not wholly observed, and are marked." if partial else None
    return total.but(rows=tuple(rows), note=note if len(rows) > 1 else None)


def _finish_areas(totals: dict[int, Floats], call: Call) -> Result:
    def finish(zone: int, whole: float) -> Result:
        result = areas.measured(totals[zone], whole, call)
        seen = result.facts["observed_m2"]
        if not seen or not result.range:
            return result
        share = 100 / seen
        if call.params["percent"]:
            limits = result.range.but(low=result.range.low * share, high=min(100, result.range.high * share))
            return result.but(value=result.facts["best_m2"] * share, range=limits, unit="%")
        return result.but(facts={**result.facts, "percent": result.facts["best_m2"] * share})

    return _table(call, call.layer("mask"), {zone: float(sums[-1]) for zone, sums in totals.items()}, finish)


def _zone_areas(call: Call) -> Layer:
    area = areas.area_of(call)
    return (
        area.but(quantity="share", unit="%", title=f"share of {call.layer('mask').title}")
        if call.params["percent"]
        else area
    )


@tool(
    needs=[
        Holds("mask", "mask"),
        Holds("within", "mask"),
        *on_one_grid("mask", "within"),
        Located("mask", "zones"),
        Overlapping("mask", "zones"),
        Scaled("mask"),
    ],
    gives=_zone_areas,
    margin=lambda call: int(bool(call.params["edges"])),
    merge=merge_by_key,
    finish=_finish_areas,
    cost=8,
    lossy=True,
)
def zone_areas(
    window: Window,
    mask: Pixels,
    zones: Vector,
    within: Pixels | None = None,
    edges: areas.Edges = None,
    percent: bool = False,
    to_edge: bool = False,
) -> dict[int, Floats]:
    """As `area`, with a row for each zone: in m² or, with `percent`, as a share of what was observed of it.

    With `to_edge` a zone ends where the imagery does, so that what lies beyond is not counted as unobserved.
    """
    # The places that a pixel belongs to are packed into a byte, so that one count by code serves for all of them.
    places = areas.places(window, mask, within, edges)
    codes = np.zeros(window.box.shape, np.uint8)
    for bit, place in enumerate(places):
        codes |= place.view(np.uint8) << bit
    members = np.array([*((np.arange(256) >> bit) & 1 for bit in range(len(places))), np.ones(256)])
    ground = weights(window)
    found = zone_cells(zones_on(zones, window.grid), window)
    return {
        zone: members @ np.bincount(codes[cells].ravel(), np.ravel(ground[cells] * part), 256)
        for zone, cells, part in found
    }


def _finish_statistics(totals: dict[int, statistics.Partial], call: Call) -> Result:
    on_grid = {zone: float(partial.ground[-1]) for zone, partial in totals.items()}
    return _table(
        call, call.layer("layer"), on_grid, lambda zone, whole: statistics.measured(totals[zone], whole, call)
    )


@tool(
    needs=[
        Calibrated("layer"),
        Holds("layer", *CONTINUOUS),
        OneBand("layer"),
        Holds("within", "mask"),
        *on_one_grid("layer", "within"),
        Located("layer", "zones"),
        Overlapping("layer", "zones"),
    ],
    gives=statistics.statistic_of,
    merge=merge_by_key,
    finish=_finish_statistics,
    cost=10,
    lossy=True,
)
def zone_statistics(
    window: Window,
    layer: Pixels,
    zones: Vector,
    statistic: Statistic = "mean",
    percentile: Annotated[float, Field(ge=0, le=100)] | None = None,
    within: Pixels | None = None,
    to_edge: bool = False,
) -> dict[int, statistics.Partial]:
    """As `statistic`, with a row for each zone."""
    values, ground = layer[0, 0], weights(window)
    grades = None if within is None else within[0, 0]
    # Counts are summed by the part of each pixel, and not by its area.
    summed = summed_by(window, statistic) if statistic == "sum" else ground
    partials = {}
    for zone, cells, part in zone_cells(zones_on(zones, window.grid), window):
        area = ground[cells] * part
        weight = summed[cells] * part
        inside = None if grades is None else grades[cells]
        partials[zone] = statistics.gathered(values[cells], area, weight, statistic, inside, None)
    return partials


def _finish_classes(totals: dict[int, statistics.Partial], call: Call) -> Result:
    def finish(code: int) -> Result:
        return statistics.measured(totals[code], float(totals[code].ground[-1]), call)

    names, results = call.layer("classes").classes, {code: finish(code) for code in sorted(totals) if code != _NO_CLASS}
    rows = (row_of(names.get(code, f"class {code}"), one, observed=one.observed) for code, one in results.items())
    whole = totals[_NO_CLASS]
    return statistics.measured(whole, asked_about(call, whole.ground[-1]), call).but(rows=tuple(rows))


@tool(
    needs=[
        Calibrated("layer"),
        Holds("layer", *CONTINUOUS),
        OneBand("layer"),
        Holds("classes", "class"),
        Holds("within", "mask"),
        *on_one_grid("layer", "classes", "within"),
    ],
    gives=statistics.statistic_of,
    merge=merge_by_key,
    finish=_finish_classes,
    cost=12,
    lossy=True,
)
def class_statistics(
    window: Window,
    layer: Pixels,
    classes: Pixels,
    statistic: Statistic = "mean",
    percentile: Annotated[float, Field(ge=0, le=100)] | None = None,
    within: Pixels | None = None,
) -> dict[int, statistics.Partial]:
    """As `statistic`, with a row for each class of a map."""
    codes, ground = classes[0, 0], weights(window)
    weight = summed_by(window, statistic) if statistic == "sum" else ground
    present = np.unique(codes[~np.isnan(codes) & (ground > 0)])
    places = {_NO_CLASS: ground > 0} | {int(code): codes == code for code in present}
    return {
        code: statistics.gathered(
            layer[0, 0][at], ground[at], weight[at], statistic, None if within is None else within[0, 0][at], None
        )
        for code, at in places.items()
    }
