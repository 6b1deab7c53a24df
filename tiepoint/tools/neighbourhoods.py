"""What lies around each pixel: focal statistics, and the distance to a mask or to features."""

import math
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
import shapely
from pydantic import Field

from tiepoint import sources
from tiepoint.contracts import geodesy
from tiepoint.contracts.call import Call, Pixels, Window
from tiepoint.contracts.deferred import ndimage
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.geodesy import Floats
from tiepoint.contracts.gives import mask_from
from tiepoint.contracts.needs import Calibrated, Holds, Located, OneBand, Scaled
from tiepoint.contracts.tool import tool
from tiepoint.state import CONTINUOUS, Band, Grid, Layer, Provenance, Vector
from tiepoint.tools.ground import own_pixel
from tiepoint.tools.terrain import spacing

MOST_REACH_PIXELS = 2048
_TILE = 512
_MOST_POINTS = 4_000_000
Metres = Annotated[float, Field(gt=0)]


def _reach(call: Call) -> int:
    """In pixels. Those in degrees narrow towards the poles, so it is of the narrowest."""
    grid = call.table[call.derivation.parents[0]].raster_grid
    narrowest = min(float(side.min()) for side in spacing(grid, grid.box))
    pixels = math.ceil(min(max(grid.shape), (call.params["metres"] or math.inf) / max(narrowest, 1e-6) + 1))
    if pixels > MOST_REACH_PIXELS:
        text = (
            f"A distance can reach {MOST_REACH_PIXELS:,} pixels, which is {MOST_REACH_PIXELS * narrowest:,.0f} m here."
        )
        raise Refusal("limit.distance", f"{text} Give a shorter one.")
    return pixels


def _checked(call: Call, layer: Layer) -> Layer:
    _reach(call)
    return layer


def _metres_to(yes: np.ndarray, window: Window) -> Floats:
    """From each pixel's middle to the edge of the nearest that is yes."""
    if not yes.any():
        return np.full(yes.shape, np.inf)
    across, down = (float(side.mean()) for side in spacing(window.grid, window.box))
    between_middles: Floats = ndimage.distance_transform_edt(~yes, sampling=(down, across))
    return np.maximum(between_middles - min(across, down) / 2, 0)


@tool(
    needs=[Holds("mask", "mask"), Scaled("mask")],
    gives=lambda call: _checked(
        call, mask_from([mask := call.layer("mask")], f"within {call.params['metres']:g} m of {mask.title}")
    ),
    margin=_reach,
    lattice=_TILE,
    cost=20,
    lossy=True,
)
def widen(window: Window, mask: Pixels, metres: Metres, imagery: Layer | None = None) -> Pixels:
    """Yes within `metres` of the mask. Near ground that was not seen, a no is borderline.

    Ground beyond the grid of `imagery` is not asked about, so it is no unless the buffer reaches it.
    """
    grades, given = mask[0, 0], window.input_boxes["mask"]
    if imagery:
        own = imagery.raster_grid
        covered = geodesy.footprint(own, own.box, window.grid).clipped(given).within(given)
        grades = np.nan_to_num(grades)
        grades[covered] = mask[0, 0][covered]
    near = (
        sum((_metres_to(grades > cut, window) <= metres) * weight for cut, weight in ((0.1, 1), (0.5, 2), (0.9, 1))) / 4
    )
    unseen = np.zeros(grades.shape, bool)
    on_grid = given.clipped(window.grid.box).within(given)
    unseen[on_grid] = np.isnan(grades[on_grid])
    near = np.maximum(near, (_metres_to(unseen, window) <= metres) / 4)
    widened: Pixels = np.where(np.isnan(grades) & (near < 0.5), np.nan, near).astype(np.float32)
    return widened[None, None]


def _distances(like: Layer, to: str, pixels: float = 0.5) -> Layer:
    """Either end that is a pixel may be off by half of one."""
    plain = {"kind": "raster", "quantity": "variable", "bands": (Band(name="distance"),), "classes": {}}
    return like.but(
        title=f"distance to {to}", unit="m", tolerance=(geodesy.pixel_size(like.raster_grid) or 0) * pixels, **plain
    )


@tool(
    needs=[Holds("mask", "mask"), Scaled("mask")],
    gives=lambda call: _checked(call, _distances(mask := call.layer("mask"), mask.title, pixels=1)),
    margin=_reach,
    lattice=_TILE,
    cost=20,
    lossy=True,
)
def distance_to_mask(window: Window, mask: Pixels, metres: Metres | None = None) -> Pixels:
    """Metres to the nearest ground that is yes. Beyond `metres`, it is unobserved."""
    found = _metres_to(mask[0, 0] > 0.5, window)
    return np.where(found <= (metres or 1e12), found + 0 * mask, np.nan).astype(np.float32)


def _in_space(grid: Grid, columns: Any, rows: Any) -> Floats:
    """Geocentric metres, in which a short distance is the same as along the ground."""
    longitudes, latitudes = geodesy.to_lonlat(grid, columns, rows)
    return np.stack(geodesy.transformer("EPSG:4979", "EPSG:4978").transform(longitudes, latitudes, 0 * latitudes), -1)


@lru_cache(maxsize=4)
def _outline_points(vector: Vector, grid: Grid, provenance: Provenance) -> Any:
    from scipy.spatial import KDTree

    outline = sources.outline(vector, grid)
    points = shapely.get_coordinates(shapely.segmentize(outline, max(0.25, outline.length / _MOST_POINTS)))
    return KDTree(_in_space(grid, *points.T))


@tool(
    needs=[Located("like", "features")],
    gives=lambda call: _distances(call.layer("like"), call.layer("features").title).but(times=(), clouds=None),
    cost=20,
)
def distance_to_features(window: Window, features: Vector, like: Layer) -> Pixels:
    """Metres from each pixel's middle to the nearest feature, on the grid of `like`. Inside a polygon it is 0."""
    box = window.box
    rows, columns = np.mgrid[box.top : box.bottom, box.left : box.right] + 0.5
    points = _outline_points(features, window.grid, window.call.layer("features").provenance)
    metres = points.query(_in_space(window.grid, columns, rows))[0]
    inside = shapely.contains_xy(sources.outline(features, window.grid), columns, rows)
    return np.where(inside, 0, metres).astype(np.float32)[None, None]


def _focal(call: Call) -> Layer:
    layer, statistic = _checked(call, call.layer("layer")), call.params["statistic"]
    layer = layer.but(title=f"focal {statistic} of {layer.title}")
    if statistic == "count":
        return layer.but(quantity="variable", bands=(Band(name="value"),), unit=None, tolerance=0)
    return layer.but(quantity="variable", is_change=True) if statistic == "std" else layer


@tool(
    needs=[Calibrated("layer"), Holds("layer", *CONTINUOUS), OneBand("layer"), Scaled("layer")],
    gives=_focal,
    margin=_reach,
    lattice=_TILE,
    cost=12,
    lossy=True,
)
def focal(
    window: Window, layer: Pixels, statistic: Literal["mean", "min", "max", "std", "count"], metres: Metres
) -> Pixels:
    """A statistic of the observed pixels in the square that reaches `metres` from each."""
    values, seen = layer[0, 0].astype(float), ~np.isnan(layer[0, 0])
    across, down = (float(side.mean()) for side in spacing(window.grid, window.box))
    size = [2 * min(round(metres / side), window.margin) + 1 for side in (down, across)]
    if statistic in ("min", "max"):
        sign = 1 if statistic == "max" else -1
        found = sign * ndimage.maximum_filter(np.where(seen, sign * values, -np.inf), size)
    else:
        count, mean, squares = (ndimage.uniform_filter(np.where(seen, values**power, 0), size) for power in range(3))
        deviation = np.sqrt(np.maximum(squares / count - (mean / count) ** 2, 0))
        found = {"mean": mean / count, "std": deviation, "count": np.round(count * np.prod(size))}[statistic]
    if statistic == "count" and not (own := own_pixel(window.call, "layer"))[1]:
        found = found * across * down / own[0]  # Its own pixels, and not the grid's.
    return np.where(seen, found, np.nan).astype(np.float32)[None, None]
