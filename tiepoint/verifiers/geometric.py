"""Is everything where it is said to be, and as large?"""

import math
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from tiepoint import sources
from tiepoint.contracts import geodesy, units
from tiepoint.contracts.audit import Evidence, audit, params_of, tool_of
from tiepoint.contracts.verdicts import Details, caveat, fatal, ok, unchecked
from tiepoint.contracts.words import amount, percent
from tiepoint.state import (
    CATEGORICAL,
    CONTINUOUS,
    Beside,
    Derivation,
    Finding,
    Grid,
    Insert,
    Layer,
    Question,
    Repair,
    Scene,
    SetParams,
    Vector,
)

_ASTRAY_DEGREES = 15
_SHIFT_PIXELS = 0.4


@audit(
    "geometric.coordinates", look="plan", remedy="Read degrees as degrees where that is plain; else ask for `--crs`."
)
def coordinates(seen: Evidence) -> Finding | None:
    """A source's coordinates are plausible for its CRS.

    Assigning a CRS is not reprojecting: degrees labelled as metres make an area ten billion times too small.
    """
    grid = seen.layer.grid
    if not isinstance(seen.layer.data, Scene) or grid is None or grid.crs is None:
        return None
    if (middle := _plausible_middle(grid)) is not None:
        return ok("The coordinates suit the CRS.", measured=f"longitude {middle[0]:.3f}, latitude {middle[1]:.3f}")
    name, (x, y) = geodesy.crs_name(grid.crs), geodesy.to_map(grid, 0, 0)
    text = f"The coordinates of {seen.layer.title} ({x:.6g}, {y:.6g}) are not plausible in {name}."
    if _are_mislabelled_degrees(grid):
        repair = Repair(
            text=f"{seen.layer.title} is labelled {name} but its coordinates are degrees, so it was read as EPSG:4326.",
            edits=(SetParams(layer=seen.layer.id, params={"crs": geodesy.LONLAT}),),
        )
        return fatal(text, repair=repair)
    return fatal(text, question=Question(text=f"{text} Which CRS are they in?", flag="--crs"))


def _could_be_degrees(grid: Grid) -> bool:
    x, y = geodesy.to_map(grid, *geodesy.rim(grid.box, 1))
    step = math.sqrt(abs(grid.affine.determinant))
    return bool(np.abs(x).max() <= 360 + step and np.abs(y).max() <= 90 + step)


def _are_mislabelled_degrees(grid: Grid) -> bool:
    is_fine = math.sqrt(abs(grid.affine.determinant)) < 0.01
    return is_fine and not _facts_of(grid.crs or "")[0] and _could_be_degrees(grid)


@lru_cache(maxsize=64)
def _plausible_middle(grid: Grid) -> tuple[float, float] | None:
    """Its longitude and latitude, if the CRS is one for such coordinates and for that part of the world."""
    is_geographic, is_utm, home = _facts_of(grid.crs or "")
    if _could_be_degrees(grid) != is_geographic:
        return None
    if (middle := geodesy.centre(grid)) and home:
        width = (home.east - home.west) % 360 or 360
        astray = abs((middle[0] - home.west - width / 2 + 180) % 360 - 180) > width / 2 + _ASTRAY_DEGREES
        # Landsat keeps northern UTM zones south of the equator.
        astray |= not is_utm and not home.south - _ASTRAY_DEGREES <= middle[1] <= home.north + _ASTRAY_DEGREES
        return None if astray else middle
    return middle


@lru_cache(maxsize=64)
def _facts_of(text: str) -> tuple[bool, bool, Any]:
    crs = geodesy.crs_of(text)
    return crs.is_geographic, bool(crs.utm_zone), crs.area_of_use


@audit("geometric.resampling", look="plan", remedy="Resample in the way that suits the quantity.")
def resampling(seen: Evidence) -> Finding | None:
    """Classes are not interpolated, counts are summed, and backscatter is resampled in power.

    Halfway between urban (13) and water (17) lies snow (15).
    """
    source = seen.input("layer")
    if seen.tool != "align" or not source or source.provenance.resamplings == seen.layer.provenance.resamplings:
        return None
    method = seen.params.get("resampling", "auto")
    suits = ("nearest", "mode", "min") if source.quantity in CATEGORICAL else ("sum",)
    if method != "auto" and source.quantity in (*CATEGORICAL, "count") and method not in suits:
        edit = SetParams(layer=seen.layer.id, params={"resampling": "auto"})
        repair = Repair(text=f"{source.title} was resampled by {suits[0]} in place of {method}.", edits=(edit,))
        return fatal(f"{method} resampling invents values for {source.title}.", measured=method, repair=repair)
    if source.quantity == "decibel" and method != "nearest":
        return caveat("Backscatter was resampled in dB, which darkens edges a little.")
    return ok("The resampling suits the quantity.", measured=method)


@audit("geometric.misregistration", remedy="Move the later scene by the measured shift.")
def misregistration(seen: Evidence) -> Finding | None:
    """Two dates lie on each other to within 0.4 pixel, as measured from what they show.

    Georeferencing can be off by pixels, and then every edge in the scene looks like change.
    """
    if seen.tool != "measure_shift" or not seen.result or not seen.pair:
        return None
    facts = seen.result.facts
    if not facts["tiles"]:
        return unchecked("The dates share too little texture to measure their alignment.")
    down, right = facts["down"], facts["right"]
    distance = math.hypot(down, right)
    details: Details = {"measured": f"{distance:.2f} pixels", "expected": f"under {_SHIFT_PIXELS}"}
    if distance < _SHIFT_PIXELS or facts["correlation"] < 1.02 * facts["unshifted"]:
        return ok("The dates lie on each other.", **details)
    if facts["agreeing"] < 0.6:
        return caveat(f"The dates are out of line by about {distance:.1f} pixels, unevenly.", 0.8, **details)
    after = seen.pair[1]
    own = [layer for layer in seen.lineage(after) if tool_of(layer) == "align"]
    own = [layer for layer in own if geodesy.corner_in(layer.raster_grid, after.raster_grid)]
    own = [layer for layer in own if set(layer.times) <= set(after.times) and layer.role == after.role]
    own = [layer for layer in own if not set(layer.provenance.scenes) & _own_scenes(seen, "before")]
    edits: list[SetParams | Insert] = []
    for layer in own:
        was = params_of(layer).get("shift", (0, 0))
        edits.append(SetParams(layer=layer.id, params={"shift": [round(was[0] + down, 2), round(was[1] + right, 2)]}))
    if not edits:
        shift, like = {"shift": [round(down, 2), round(right, 2)]}, {"like": seen.pair[0].id}
        edits.append(
            Insert.model_validate(
                {"layer": after.id, "tool": "align", "params": shift, "inputs": like, "everywhere": True}
            )
        )
    text = f"The later scene lay {distance:.1f} pixels off the earlier one, and was moved onto it."
    return fatal(
        f"The dates are {distance:.1f} pixels out of line.", repair=Repair(text=text, edits=tuple(edits)), **details
    )


@audit("geometric.unregistered", look="plan", remedy="Add the step that measures it.")
def unregistered(seen: Evidence) -> Finding | None:
    """A plan that sets two dates against each other, pixel by pixel, measures whether they lie on each other.

    Being on one grid only says that the files claim to.
    """
    if not seen.pair or seen.layer.kind != "raster" or not seen.layer.raster_grid.crs:
        return None
    measured = {
        scene for one in seen.table.values() if tool_of(one) == "measure_shift" for scene in one.provenance.scenes
    }
    pairs = product(*(_pictures(seen, side) for side in seen.pair))
    before, after = next((pair for pair in pairs if len(pair[0].bands) == len(pair[1].bands)), (None, None))
    if not before or not after or all(measured & set(one.provenance.scenes) for one in (before, after)):
        return None
    edit = Beside(tool="measure_shift", inputs={"before": before.id, "after": after.id})
    repair = Repair(
        text="A step was added to measure whether the dates lie on each other.", edits=(edit,), settles=True
    )
    return fatal("Nothing measures whether the two dates lie on each other.", repair=repair)


def _pictures(seen: Evidence, layer: Layer) -> list[Layer]:
    """The values behind a layer, from when they were first on its grid and free of cloud."""
    *steps, source = seen.trunk(layer)
    if not isinstance(source.data, Scene) or source.data.is_timeless or source.modality == "reanalysis":
        return []
    values = [one for one in steps if one.grid == layer.grid and one.quantity in CONTINUOUS and not one.is_change]
    return [one for one in reversed(values) if one.clouds == layer.clouds]


@audit("geometric.unmeasured_shift", look="plan", remedy="Leave the scene where it is; in a plan alone, a caveat.")
def unmeasured_shift(seen: Evidence) -> Finding | None:
    """A scene is moved only onto another, and only where the plan then measures that they lie on each other.

    A scene that is moved for no reason no longer lies under its outlines.
    """
    if seen.tool != "align" or not any(shift := seen.params.get("shift") or ()):
        return None
    if any(set(seen.layer.provenance.scenes) <= measured for measured in seen.once(_measured_scenes)):
        return ok("The shift is measured again afterwards.")
    text = f"{seen.layer.title} is moved by {math.hypot(*shift):.1f} pixels, which nothing in the plan measures."
    if seen.goal is None:
        return caveat(text, 0.8, leads=True)
    edit = SetParams(layer=seen.layer.id, params={"shift": [0, 0]})
    return fatal(text, repair=Repair(text=f"{seen.layer.title} was left where its file puts it.", edits=(edit,)))


def _measured_scenes(seen: Evidence) -> list[set[str]]:
    """For each step that measures a shift, the scenes whose shift it measures."""
    found = []
    for step in seen.table.values():
        if tool_of(step) == "measure_shift":
            *_, fixed = seen.trunk(seen.input("before", step))
            moved = {scene for one in seen.lineage(seen.input("after", step)) for scene in one.provenance.scenes}
            found.append(moved - set(fixed.provenance.scenes))
    return found


def _own_scenes(seen: Evidence, argument: str) -> set[str]:
    """The scenes whose pixels a layer holds, as against those that only helped to screen it."""
    *_, source = seen.trunk(seen.input(argument))
    return set(source.provenance.scenes)


@audit("geometric.area", remedy="Refuse.")
def area_by_a_second_route(seen: Evidence) -> Finding | None:
    """An area agrees with the mask's pixel count times the geodesic area of its pixels, in the unit stated.

    Square degrees, Web Mercator metres, feet and a slipped unit all give areas that look fine.
    """
    layer, result = seen.layer, seen.result
    if layer.quantity != "area" or layer.is_change or not result or not isinstance(result.value, float):
        return None
    measuring = next((one for one in seen.trunk() if one.parents and seen.table[one.parents[0]].kind == "raster"), None)
    steps = [one for one in seen.trunk() if one.kind == "value"]
    if (
        not measuring
        or any(len(one.parents) > 1 for one in steps[:-1])
        or seen.table[measuring.parents[0]].quantity != "mask"
    ):
        return None
    mask = seen.table[measuring.parents[0]]
    if result.range and result.range.kind == "confidence":
        return None  # An estimate from a sample is meant to differ from the pixel count.
    count = sum(pixels for grade, pixels in seen.summaries[mask.id].classes.items() if float(grade) > 0.5)
    if result.unit == "pixels":
        return None  # They may be those of the layer's own grid, and not of this one.
    sizes = _geodesic_pixel_areas(mask.raster_grid)
    if not sizes:
        return unchecked("The grid has no place on the Earth.")
    square_metres = units.convert(result.value, result.unit or "m²", "m²")
    whole_pixels = not mask.region and len(measuring.parents) == 1 and mask.modality != "reanalysis"
    low, high = count * min(sizes) * whole_pixels, count * max(sizes)
    details: Details = {
        "measured": amount(square_metres, "m²"),
        "expected": f"{amount(low, None)} to {amount(high, 'm²')}",
    }
    if low * 0.995 <= square_metres <= high * (1.01 if mask.modality == "reanalysis" else 1.005):
        return ok("The area agrees with a geodesic measurement.", **details)
    return fatal(f"The area, {amount(result.value, result.unit)}, is not what its {count:,} pixels cover.", **details)


def _geodesic_pixel_areas(grid: Grid) -> list[float]:
    if grid.crs is None:
        return [grid.gsd**2] if grid.gsd else []
    areas = []
    for row in np.linspace(0, grid.shape[0] - 1, 9).round():
        for column in np.linspace(0, grid.shape[1] - 1, 3).round():
            longitudes, latitudes = geodesy.to_lonlat(
                grid, column + np.array([0, 1, 1, 0]), row + np.array([0, 0, 1, 1])
            )
            areas.append(abs(geodesy.WGS84.polygon_area_perimeter(longitudes, latitudes.clip(-90, 90))[0]))
    return [area for area in areas if math.isfinite(area)]


@audit("geometric.coverage", look="plan", remedy="A caveat.")
def coverage(seen: Evidence) -> Finding | None:
    """How much of the area of interest the imagery reaches, or how much of two scenes is common to both.

    A value for a third of a district reads like a value for the district.
    """
    data, grid = seen.layer.data, seen.layer.grid
    if not isinstance(data, Derivation) or grid is None or grid.crs is None:
        return None
    area = seen.input("area")
    if seen.tool == "clip" and area and isinstance(area.data, Vector):
        import shapely

        outline = shapely.intersection(sources.outline(area.data, grid), shapely.box(0, 0, *grid.shape[::-1]))
        if not outline.area:
            return fatal(f"{area.title} lies outside the imagery.")
        if area.data.geometry != "polygon":
            return fatal(f"{area.title} holds {area.data.geometry}s, which enclose no ground.")
        share = min(1, outline.area * (geodesy.pixel_size(grid) or 0) ** 2 / sources.ground_area(area.data))
        if share < 0.98:
            return caveat(f"The imagery reaches only {percent(share)} of {area.title}.", measured=percent(share))
        return ok("The imagery reaches all of the area.")
    if seen.tool == "common_grid" and "others" in data.references and "area" not in data.references:
        scenes = [seen.table[data.references[side][0]].raster_grid for side in ("scenes", "others")]
        ground = [one.box.size * (geodesy.pixel_size(one) or 1) ** 2 for one in (grid, *scenes)]
        if (share := ground[0] / max(ground[1:])) < 0.8:
            text = f"The two dates overlap on only {percent(share)} of the larger scene, and only that was measured."
            return caveat(text, measured=percent(share), leads=share < 0.5)
        return ok("The dates cover the same ground.", measured=percent(min(1, share)))
    return None


@audit("geometric.small_target", remedy="A caveat; refuse if the area is a sliver of one pixel.")
def small_target(seen: Evidence) -> Finding | None:
    """The area of interest, and what was found in it, span enough pixels.

    Where most pixels straddle an edge, they describe the surroundings as much as the target.
    """
    result, parents = seen.result, [seen.table[parent] for parent in seen.layer.parents]
    if not result or result.observed is None or not parents or parents[0].kind != "raster":
        return None
    size = geodesy.pixel_size(parents[0].raster_grid)
    if size is None or parents[0].modality == "reanalysis" or not seen.indispensable:
        return None
    region = seen.table[seen.layer.region].data if seen.layer.region else None
    if isinstance(region, Vector) and (pixels := sources.ground_area(region) / size**2) < 16:
        text = f"The area is only {pixels:.2g} pixels of {size:.3g} m, so its surroundings are mixed into the value."
        if pixels < 0.1:
            return fatal(f"The area is too small for pixels of {size:.3g} m. Finer imagery is needed.")
        return caveat(text, 0.8, measured=f"{pixels:.2g} pixels", expected="16 or more", leads=pixels < 4)
    if 0 < result.facts.get("best_m2", 0) < 16 * size**2 and not seen.input("zones"):
        return caveat(f"What was found is only a few pixels of {size:.3g} m, so its area is rough.", 0.8)
    return ok("The target spans enough pixels.")
