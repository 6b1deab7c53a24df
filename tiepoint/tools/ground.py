"""How much ground each pixel stands for."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from tiepoint import sources
from tiepoint.contracts import geodesy, units
from tiepoint.contracts.call import Call, Window
from tiepoint.contracts.geodesy import Floats
from tiepoint.state import Box, Grid, Layer, Scene, Vector
from tiepoint.tools.coverage import covered


def coverage(vector: Vector, grid: Grid, box: Box) -> Floats:
    """The exact part of each pixel that lies inside the vector's outline."""
    fractions = np.zeros(box.shape)
    for _, own, parts in covered(np.array([sources.outline(vector, grid)]), box):
        fractions[own.within(box)] = parts
    return fractions


def region_of(call: Call) -> Vector | None:
    """The outline that the call's inputs were clipped to."""
    layers = (call.table[parent] for parent in call.derivation.parents)
    data = next((call.table[layer.region].data for layer in layers if layer.region), None)
    return data if isinstance(data, Vector) else None


def fractions(window: Window) -> Floats:
    region = region_of(window.call)
    return coverage(region, window.grid, window.box) if region else np.broadcast_to(1.0, window.box.shape)


def _once(window: Window, name: Hashable, make: Callable[[], Floats]) -> Floats:
    """The same array, which cannot be written to, for every step that measures the same ground."""
    regions = (window.call.table[parent].region for parent in window.call.derivation.parents)
    ground = next(filter(None, regions), None), window.layer.modality == "reanalysis"
    return window.once(("ground", name, ground), lambda: np.broadcast_to(make(), window.box.shape))


def weights(window: Window) -> Floats:
    """Square metres of each pixel inside the region. Where the pixel size is unknown, a pixel is 1."""
    return _once(window, "weights", lambda: _weights(window))


def _weights(window: Window) -> Floats:
    if geodesy.pixel_size(window.grid) is None:
        return fractions(window)
    areas = geodesy.cell_areas(window.grid, window.box)
    if window.layer.modality == "reanalysis" and geodesy.crs_of(window.grid.crs or "").is_geographic:
        areas = np.broadcast_to(_on_a_sphere(window.grid)[window.box.top : window.box.bottom, None], areas.shape)
    return areas * fractions(window) if region_of(window.call) else areas


def _on_a_sphere(grid: Grid) -> Floats:
    """A cell's area in each row. Weather means are weighted on a sphere, here one that keeps the grid's area."""
    cosines = np.cos(np.radians(geodesy.to_map(grid, 0, np.arange(grid.shape[0]) + 0.5)[1])).clip(1e-12)
    areas: Floats = cosines * geodesy.box_area(grid, Box(0, 0, grid.shape[0], 1)) / cosines.sum()
    return areas


def whole_weight(window: Window) -> float:
    """The sum of `weights`."""
    return geodesy.box_area(window.grid, window.box) if _is_plain(window) else float(weights(window).sum())


def weights_where(window: Window, places: Sequence[NDArray[np.bool_]]) -> list[float]:
    """The sums of `weights` over each of these."""
    if _is_plain(window):
        return geodesy.areas_where(window.grid, window.box, places)
    return [float(weights(window)[place].sum()) for place in places]


def _is_plain(window: Window) -> bool:
    """Each pixel weighs its area on the ellipsoid."""
    has_size = geodesy.pixel_size(window.grid) is not None
    return has_size and window.layer.modality != "reanalysis" and not region_of(window.call)


def asked_about(call: Call, on_the_grid: float) -> float:
    """The whole area in question, which reaches beyond the grid if the region does."""
    region = region_of(call)
    whole = sources.ground_area(region) if region else on_the_grid
    return on_the_grid if whole < on_the_grid * 1.005 else whole


def pixels_for(metres: float, grid: Grid, most: int) -> int:
    size = geodesy.pixel_size(grid)
    return min(most, round(metres / size)) if size else 0


def per_square_metre(layer: Layer) -> float | None:
    """What turns a density into an amount on each square metre. None for a layer that is no density."""
    _, per, area = (layer.unit or "").rpartition("/")
    is_density = layer.in_space == "density" and per and area in units.AREA_UNITS
    return units.convert(1, "m²", area) if is_density else None


def own_pixel(call: Call, argument: str = "mask") -> tuple[float, bool]:
    """The square metres of a pixel of a layer's own rasters, and whether it is still on their grid."""
    own, grids, queue = call.layer(argument), set[Grid](), [call.layer(argument).id]
    for key in queue:
        layer = call.table[key]
        queue += [parent for parent in layer.parents if parent not in queue and call.table[parent].kind == "raster"]
        if isinstance(layer.data, Scene) and layer.quantity != "quality":
            grids.update(asset.grid for asset in layer.data.assets)
    if not grids or any(geodesy.corner_in(grid, own.raster_grid) for grid in grids):
        return (geodesy.pixel_size(own.raster_grid) or 1) ** 2, True
    return min(geodesy.pixel_size(grid) or 1 for grid in grids) ** 2, False


def summed_by(window: Window, statistic: str) -> Floats:
    """A pixel's weight in a sum: the part of it that is inside, and for a density its area too."""
    factor = per_square_metre(window.call.layer("layer")) if statistic == "sum" else None
    if statistic == "pixel_sum" and window.call.layer("layer").quantity != "count":
        # On another's grid, each of its own pixels must still count once.
        size, is_own = own_pixel(window.call, "layer")
        factor = None if is_own else 1 / size
    return _once(window, factor, lambda: weights(window) * factor if factor else fractions(window))
