"""Choosing the grid to work on, and bringing layers onto it."""

import math
from functools import lru_cache, reduce
from typing import Annotated, Literal

import numpy as np
from affine import Affine
from pydantic import Field
from rasterio.crs import CRS
from rasterio.warp import Resampling, reproject

from tiepoint.contracts import footprints, geodesy
from tiepoint.contracts.call import Call, Pixels, Window
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.gives import mask_from, value_from
from tiepoint.contracts.needs import Located, Overlapping
from tiepoint.contracts.tool import tool
from tiepoint.contracts.uniform import compact, spread
from tiepoint.state import CATEGORICAL, NO, PERHAPS, PROBABLY, YES, Box, Grid, Layer, Provenance, Result, Vector
from tiepoint.tools.ground import coverage
from tiepoint.tools.neighbourhoods import MOST_REACH_PIXELS
from tiepoint.tools.resampling import resampled
from tiepoint.tools.terrain import spacing

CONTEXT_PIXELS = 128
_COARSER = 1.5
_LATTICE = 256


def _north_up(grid: Grid) -> Grid:
    if grid.crs is None or not grid.affine.is_rectilinear:
        return grid
    (rows, columns), affine = grid.shape, grid.affine
    if affine.e > 0:
        affine = affine @ Affine(1, 0, 0, 0, -1, rows)
    if affine.a < 0:
        affine = affine @ Affine(-1, 0, columns, 0, 1, 0)
    return grid.but(transform=tuple(affine)[:6])


def _size(layer: Layer) -> float:
    return geodesy.pixel_size(layer.raster_grid) or 1.0


def _extent(layers: tuple[Layer, ...], on: Grid) -> Box:
    return reduce(Box.joined, (geodesy.footprint(one.raster_grid, one.raster_grid.box, on) for one in layers))


def _common_grid(call: Call) -> Layer:
    scenes, others, area = call.layers("scenes"), call.layers("others"), call.optional("area")
    coarser = others and _size(others[0]) > _COARSER * _size(scenes[0])
    grid = _north_up((others if coarser else scenes)[0].raster_grid)
    box = _extent(scenes, grid)
    if others:
        box = box.clipped(_extent(others, grid))
    reach = 0
    if (metres := call.params["reach_m"]) and box.size and geodesy.pixel_size(grid):
        narrowest = min(float(side.min()) for side in spacing(grid.part(box), grid.part(box).box))
        reach = min(math.ceil(metres / max(narrowest, 1e-6)) + 1, MOST_REACH_PIXELS)
    grown = box.grown(reach)
    for layer in call.layers("beyond"):
        box = box.joined(Box(*np.add(geodesy.overlap(grid.part(grown), layer.raster_grid), grown[:2] * 2).tolist()))
    if area and isinstance(area.data, Vector):
        around = geodesy.bounds_on(grid.part(box), area.data.bounds).grown(max(call.params["context"], reach))
        box = box.clipped(Box(*np.add(around, box[:2] * 2).tolist()))
    return value_from([*scenes, *others], "analysis grid", "unknown", None).but(grid=grid.part(box))


@tool(needs=[Located("scenes", "others", "area"), Overlapping("scenes", "others", "area")], gives=_common_grid)
def common_grid(
    call: Call,
    scenes: list[Layer],
    others: list[Layer] | None = None,
    area: Layer | None = None,
    context: Annotated[int, Field(ge=0)] = CONTEXT_PIXELS,
    beyond: list[Layer] | None = None,
    reach_m: Annotated[float, Field(ge=0)] = 0,
) -> Result:
    """A north-up grid over the ground that `scenes` and `others` share, cut down to the surroundings of `area`.

    Its pixels are those of the first scene, unless the others are much coarser. It reaches `context` pixels beyond
    the area, since a scar's core, or the cloud that casts a shadow, may lie just outside. For a buffer it reaches
    `reach_m` beyond the area, and as far past the scenes where the layers `beyond` go on.
    """
    grid = _common_grid(call).raster_grid
    size = geodesy.pixel_size(grid)
    text = f"{grid.shape[1]} × {grid.shape[0]} pixels" + (f" of {size:.3g} m" if size else "")
    return Result(value=f"{text}, {geodesy.crs_name(grid.crs)}")


def _grids(call: Call) -> tuple[Grid, Grid]:
    return call.layer("layer").raster_grid, call.layer("like").raster_grid


@lru_cache(maxsize=8192)
def _nests(source: Grid, target: Grid, shift: tuple[float, float]) -> bool:
    """Whether each new pixel lies wholly inside one old one, so that copying is exact."""
    if not geodesy.same_crs(source.crs, target.crs):
        return False
    down, across = shift
    mapping = ~target.affine @ source.affine
    terms = np.array([mapping.a, mapping.e, mapping.c + across, mapping.f + down])
    reach = np.array([*source.shape[::-1], 1, 1])
    skew = max(abs(mapping.b), abs(mapping.d)) * max(source.shape)
    return bool(skew < 1e-3 and (np.abs(terms - terms.round()) * reach < 1e-3).all() and terms[:2].round().all())


def _method(call: Call) -> str:
    layer, like = call.layer("layer"), call.layer("like")
    ratio = _size(like) / _size(layer)
    nests = _nests(*_grids(call), tuple(call.params["shift"]))
    if nests and (layer.quantity != "count" or math.isclose(ratio, 1, rel_tol=0.1)):
        return "copy"
    if call.params["resampling"] != "auto":
        return str(call.params["resampling"])
    if layer.quantity in CATEGORICAL or layer.is_discrete:
        return "mode" if layer.quantity == "class" and ratio > _COARSER else "nearest"
    return "sum" if layer.quantity == "count" else "average" if ratio > _COARSER else "bilinear"


def _margin(call: Call) -> int:
    reach: float = max(map(abs, call.params["shift"])) + (0 if _method(call) == "copy" else 2)
    return math.ceil(reach * max(1, _size(call.layer("like")) / _size(call.layer("layer"))))


def _aligned(call: Call) -> Layer:
    layer = call.layer("layer")
    resamplings = layer.provenance.resamplings + (_method(call) != "copy")
    source, grid = _grids(call)
    if call.params["crop"]:
        box = footprints.reach(source, grid).grown(math.ceil(max(map(abs, call.params["shift"])))).clipped(grid.box)
        grid = grid.part(box if box.size else Box(0, 0, 1, 1))
    return layer.but(grid=grid, provenance=layer.provenance.but(resamplings=resamplings))


@lru_cache(maxsize=32)
def _gdal_crs(text: str | None) -> CRS:
    return CRS.from_user_input(text or "EPSG:3857")


@tool(
    needs=[Located("layer", "like")],
    gives=_aligned,
    version=2,
    margin=_margin,
    lattice=lambda call: None if _method(call) == "copy" else _LATTICE,
    cost=4,
    lossy=True,
)
def align(
    window: Window,
    layer: Pixels,
    like: Layer,
    resampling: Literal["auto", "nearest", "bilinear", "average", "mode", "min", "sum"] = "auto",
    shift: tuple[float, float] = (0, 0),
    crop: bool = False,
) -> Pixels:
    """Reproject onto the grid of `like`, moving the picture by `shift` (down, right) of its pixels.

    Where the grids nest, pixels are copied. Otherwise `auto` suits the quantity: nearest or mode for classes, sum for
    counts, and bilinear or average for the rest. With `crop`, only the part of that grid around the layer is kept.
    """
    if not any(shift) and geodesy.same_grid(window.call.layer("layer").raster_grid, window.grid):
        return layer
    method, shape = _method(window.call), window.box.shape
    if not layer.size:
        return spread(np.full((*layer.shape[:2], 1, 1), np.nan, np.float32), shape)
    if method == "copy":
        return _copied(layer, *_pieces(window, shift))
    # The margin is unobserved beyond the source's edge, so a piece with no gap covers all of the tile.
    few = compact(layer)
    is_whole = not np.isnan(low := few.min())
    if (method != "sum" and low == few.max()) if is_whole else np.isnan(few).all():
        return spread(layer[..., :1, :1].copy(), shape)
    # Left to itself, GDAL widens its kernel for a grid that is merely turned, which blurs and is five times slower.
    scale = min(1, round(_size(window.call.layer("layer")) / _size(like), 1))
    given = window.call.layer("layer").raster_grid, window.input_boxes["layer"]
    if scale == 1 and (quick := resampled(layer, method, window.grid, window.box, *given, shift)) is not None:
        return quick
    source, target = _pieces(window, shift)
    nodata = None if is_whole else np.nan
    result = np.full((layer.shape[0] * layer.shape[1], *target.shape), np.nan, np.float32)
    reproject(
        np.ascontiguousarray(layer).reshape(-1, *source.shape),
        result,
        src_transform=source.affine,
        src_crs=_gdal_crs(source.crs),
        src_nodata=nodata,
        dst_transform=target.affine,
        dst_crs=_gdal_crs(target.crs),
        dst_nodata=nodata,
        init_dest_nodata=False,
        resampling=Resampling[method],
        **({"XSCALE": scale or 0.1, "YSCALE": scale or 0.1} if method == "bilinear" else {}),
    )
    return result.reshape(*layer.shape[:2], *target.shape)


def _pieces(window: Window, shift: tuple[float, float]) -> tuple[Grid, Grid]:
    """The grids of what the kernel is given, and of what it gives."""
    source = window.call.layer("layer").raster_grid.part(window.input_boxes["layer"])
    target = window.grid.part(window.box)
    if any(shift):
        target = target.but(transform=tuple(target.affine @ Affine.translation(-shift[1], -shift[0]))[:6])
    return source, target


def _copied(pixels: Pixels, source: Grid, target: Grid) -> Pixels:
    height, width = target.shape
    columns = geodesy.to_pixels(source, *geodesy.to_map(target, np.arange(width) + 0.5, 0.5), target.crs)[0]
    rows = geodesy.to_pixels(source, *geodesy.to_map(target, 0.5, np.arange(height) + 0.5), target.crs)[1]
    covered = min(rows.min(), columns.min()) >= 0 and rows.max() < pixels.shape[2] and columns.max() < pixels.shape[3]
    if covered and (few := compact(pixels)).min() == few.max():
        return spread(few[..., :1, :1].copy(), target.shape)
    # Some AMD processors copy rows ten times as slowly into an array that was made straight after their source.
    whole = np.empty((*pixels.shape[:2], height, width), np.float32)
    for axis, wanted in ((3, np.floor(columns).astype(int)), (2, np.floor(rows).astype(int))):
        size = pixels.shape[axis]
        if not np.array_equal(wanted, np.arange(size)):
            pixels = np.take(pixels, wanted, axis, whole if axis == 2 else None, "clip")
            np.moveaxis(pixels, axis, 0)[(wanted < 0) | (wanted >= size)] = np.nan
    return pixels


def _clipped(call: Call) -> Layer:
    layer, area = call.layer("layer"), call.layer("area")
    if layer.region not in (None, area.id):
        raise Refusal("plan.invalid", f"{layer.title} is already clipped to another outline.")
    return layer.but(region=area.id)


@tool(
    needs=[Located("layer", "area"), Overlapping("layer", "area")],
    gives=_clipped,
    cost=2,
    lossy=True,
)
def clip(window: Window, layer: Pixels, area: Vector) -> Pixels:
    """Keep the pixels that an outline touches. Measures then weigh each by the exact part of it that is inside."""
    return np.where(coverage(area, window.grid, window.box) > 0, layer, np.float32("nan"))


@tool(
    needs=[Located("like", "area")],
    gives=lambda call: mask_from([call.layer("like")], f"inside {call.layer('area').title}").but(
        kind="raster", times=(), clouds=None, provenance=Provenance()
    ),
    cost=2,
)
def inside(window: Window, area: Vector, like: Layer) -> Pixels:
    """An outline as a mask on the grid of `like`. Pixels that it cuts are borderline, and go with their larger part."""
    part = coverage(area, window.grid, window.box)
    return np.select([part > 0.999, part >= 0.5, part > 0.001], [YES, PROBABLY, PERHAPS], NO)[None, None].astype(
        np.float32
    )
