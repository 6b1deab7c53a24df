"""A mask's patches as outlines, to count and to measure."""

import math
import operator
from typing import Any, Literal

import numpy as np
import shapely
from affine import Affine
from rasterio import features

from tiepoint.contracts import geodesy
from tiepoint.contracts.call import Call, Pixels, Window
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.needs import Holds, Scaled
from tiepoint.contracts.tool import tool
from tiepoint.state import Grid, Result
from tiepoint.tools.ground import asked_about, weights
from tiepoint.tools.keyed.cells import ALL, WHOLE, Cell, Keyed, derived

_TILE = 512
_CUTS = (0.9, 0.5, 0.1)
_MOST_VERTICES = 5_000_000
_EDGE_METRES = 500
_UNITS = {"area": "m²", "perimeter": "m", "count": None}
Traced = tuple[list[list[Any]], float, float]
"""A tile's polygons on the strict, best and loose readings; and its ground that was observed, and all its ground."""


def _measured(patch: Any, grid: Grid) -> tuple[float, float]:
    """Its area, and the length of its outer edge."""
    if grid.crs is None:
        return patch.area * (grid.gsd or 1) ** 2, sum(one.exterior.length for one in shapely.get_parts(patch)) * (
            grid.gsd or 1
        )
    degrees = shapely.transform(patch.segmentize(64), lambda x, y: geodesy.to_lonlat(grid, x, y), interleaved=False)
    return geodesy.area_and_perimeter(degrees)


def _outline(patch: Any, grid: Grid) -> str:
    """As WKT in degrees, with no leap at 180° and edges so short that they still run along the pixels'."""
    if grid.crs is None:
        raise Refusal("source.no_crs", "The image has no CRS, so its patches cannot be used as places.")
    middle = float(geodesy.to_lonlat(grid, grid.shape[1] / 2, grid.shape[0] / 2)[0])

    def in_degrees(x: Any, y: Any) -> tuple[Any, Any]:
        longitudes, latitudes = geodesy.to_lonlat(grid, x, y)
        return longitudes - 360 * np.round((longitudes - middle) / 360.000001), latitudes

    dense = patch.segmentize(max(1, _EDGE_METRES / (geodesy.pixel_size(grid) or 1)))
    return str(shapely.to_wkt(shapely.transform(dense, in_degrees, interleaved=False), 10))


def _patches(pieces: list[Any]) -> Any:
    """Pieces that touch, if only at a corner, are one patch."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not pieces:
        return np.empty(0, object)
    parts = shapely.get_parts(shapely.union_all(pieces))
    touching = shapely.STRtree(parts).query(parts, "intersects")
    patch = connected_components(coo_array((np.ones(touching.shape[1]), tuple(touching))), directed=False)[1]
    order = np.argsort(patch, kind="stable")
    return shapely.multipolygons(parts[order], indices=patch[order])


def _finish(tiles: list[Traced], call: Call) -> Result:
    grid, what = call.layer("mask").raster_grid, call.params["what"]
    pieces = [[piece for tile, _, _ in tiles for piece in tile[reading]] for reading in range(len(_CUTS))]
    if sum(shapely.get_num_coordinates(some).sum() for some in pieces if some) > _MOST_VERTICES:
        raise Refusal("limit.vertices", f"The patches have over {_MOST_VERTICES:,} vertices. Ask about less ground.")
    strict, best, loose = map(_patches, pieces)
    observed = min(1.0, sum(tile[1] for tile in tiles) / asked_about(call, sum(tile[2] for tile in tiles)))
    if what == "count":
        counts = len(strict), len(best), len(loose)
        most = max(counts) if observed >= WHOLE else np.inf
        return Keyed((), [Cell((), len(best), min(counts), max(counts), min(counts), most, observed)]).result()
    (cores, neighbours, surrounds), cells = map(shapely.STRtree, (strict, best, loose)), []
    for place, patch in enumerate(sorted(best, key=lambda one: -_measured(one, grid)[0]), start=1):
        if what == "area":
            value = _measured(patch, grid)[0]
            low = value * sum(shapely.area(strict[cores.query(patch, "covers")])) / patch.area
            # Borderline ground that joins several patches is shared among them.
            around = loose[surrounds.query(patch, "covered_by")[0]]
            high = value * around.area / sum(shapely.area(best[neighbours.query(around, "covers")]))
        else:
            # Along pixels' edges a diagonal is a staircase, up to 41% too long.
            low, value, high = (_measured(patch.simplify(pixels), grid)[1] for pixels in (2, 1, 0))
        about = {"outline": _outline(patch, grid)} if call.params["outlines"] else {}
        cells.append(Cell((f"patch {place}",), value, low, high, low, high, observed, about=about))
    total, low, high = (sum(getattr(cell, name) for cell in cells) for name in ("value", "low", "high"))
    high = sum(_measured(one, grid)[0] for one in loose) if what == "area" else high
    cells.append(Cell((ALL,), total, low, high, low, high if observed >= WHOLE else np.inf, observed))
    return Keyed(("patch",), cells, unit=_UNITS[what]).result()


@tool(
    needs=[Holds("mask", "mask"), Scaled("mask")],
    gives=lambda call: derived(call, f"{call.params['what']} of the patches", _UNITS[call.params["what"]]),
    lattice=_TILE,
    merge=operator.iadd,
    finish=_finish,
    cost=12,
    lossy=True,
)
def patch_sizes(
    window: Window, mask: Pixels, what: Literal["area", "perimeter", "count"], outlines: bool = False
) -> list[Traced]:
    """How many patches there are, or each one's area or outer edge, largest first. `outlines` notes their shapes."""
    grades, corner, ground = mask[0, 0], Affine.translation(window.box.left, window.box.top), weights(window)
    readings = [
        [shapely.geometry.shape(outline) for outline, _ in features.shapes(yes.view(np.uint8), yes, transform=corner)]
        for yes in (np.ascontiguousarray(grades > cut) for cut in _CUTS)
    ]
    return [(readings, float(ground[~np.isnan(grades)].sum()), float(ground.sum()))]


@tool(gives=lambda call: derived(call, "number of patches", None), needs_rows=False)
def same_patches(table: Result, sizes: dict[str, float]) -> Result:
    """How many patches an earlier stage outlined, by their labels and `sizes`. They must still be those of `table`."""
    found = {cell.keys[0]: cell.value or 0 for cell in Keyed.of(table).rows}
    if not all(math.isclose(found.get(label, 0), size, rel_tol=1e-6) for label, size in sizes.items()):
        raise Refusal("query.unsupported", "The patches differ between the query's grids. Give an area that all cover.")
    return Keyed((), [Cell.exact((), float(len(sizes)))]).result()
