"""A vector's features: as read, as an outline on a grid, and as an area on the ground."""

from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from shapely import affinity

from tiepoint.contracts import geodesy
from tiepoint.contracts.errors import NeedsInput, Refusal
from tiepoint.contracts.geodesy import LONLAT
from tiepoint.sources.vectors.frames import Frame, Stamp, as_stored, stamp_of
from tiepoint.state import Grid, Vector

Geometry = Any

DIMENSIONS = {"point": 0, "line": 1, "polygon": 2}
_EQUAL_AREA = "+proj=cea +datum=WGS84 +over"
# An edge of about a kilometre bends by a few centimetres in another projection.
_STEP_DEGREES, _STEP_METRES = 0.01, 1000
_MOST_ADDED_VERTICES = 2_000_000
# Projections fold over or fail far from home, so only ground within this many degrees of a grid is projected.
_REACH = 40


def read_features(vector: Vector) -> Frame:
    """A GeoDataFrame of valid 2D geometries, indexed by position in the file. A feature without one is empty."""
    return _features(vector, stamp_of(vector.files)).copy()


def outline(vector: Vector, grid: Grid) -> Geometry:
    """The union of the features, with x as the grid's column and y as its row. It is not clipped to the grid.

    Ground too far round the globe for the grid's projection is left out, so the result can be empty.
    """
    if grid.crs is None:
        raise NeedsInput(
            "source.no_crs", f"{vector.name} cannot be placed on an image that has no CRS. Which is it in?", "--crs"
        )
    return _outline(vector, grid, stamp_of(vector.files))


def ground_area(vector: Vector) -> float:
    """Square metres of the WGS 84 ellipsoid under the union of the features."""
    return _ground_area(vector, stamp_of(vector.files))


def on_globe(vector: Vector) -> Geometry:
    """The union of the features in longitude and latitude, with short edges, cut at 180°."""
    return _on_globe(vector, stamp_of(vector.files))


def parts_of(geometries: Any) -> Any:
    """Single points, lines and polygons, out of any collections."""
    parts = shapely.get_parts(geometries)
    while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():
        parts = shapely.get_parts(parts)
    return parts[~shapely.is_empty(parts)]


def _longest_step(geometry: Geometry) -> float:
    """The most longitude that one edge spans, apart from those that run exactly once round the world."""
    parts = parts_of(geometry)
    lines = [*shapely.get_rings(parts), *parts[shapely.get_dimensions(parts) == 1]]
    steps = [np.abs(np.diff(shapely.get_coordinates(line)[:, 0])) for line in lines]
    return max((float(step[step < 360 - 1e-9].max(initial=0)) for step in steps), default=0)


def _leaps_the_seam(geometry: Geometry) -> bool:
    """Whether an edge in degrees runs most of the way round the world, which means the short way across 180°."""
    if _longest_step(geometry) <= 270:
        return False
    # A box around most of the world has such edges too. Read the short way, it would be a tall sliver.
    west, south, east, north = _near(geometry, geometry.bounds[2]).bounds
    return bool(north - south < max(30, east - west))


def seam_crossers(geometries: Any) -> list[int]:
    west, _, east, _ = shapely.bounds(geometries).T
    return [int(place) for place in np.flatnonzero(east - west > 270) if _leaps_the_seam(geometries[place])]


@lru_cache(maxsize=8)
def _features(vector: Vector, stamp: Stamp) -> Frame:
    import geopandas

    if vector.buffer_m:
        features = _features(vector.but(buffer_m=None), stamp)
        west, south, east, north = vector.bounds
        local = f"+proj=aeqd +datum=WGS84 +lon_0={(west + east + 360 * (west > east)) / 2} +lat_0={(south + north) / 2}"
        return features.set_geometry(features.to_crs(local).buffer(vector.buffer_m, 32).to_crs(vector.crs))
    if vector.href is None:
        shapes = shapely.from_wkt(vector.wkt or [_typed_box(vector).wkt])
        frame = geopandas.GeoDataFrame(geometry=shapes, crs=vector.crs)
        return frame if vector.only is None else frame.iloc[list(vector.only)]
    frame = as_stored(vector)
    if vector.only is not None:
        frame = frame.iloc[list(vector.only)]
    shapes = frame.geometry.to_numpy().copy()
    shapes[shapely.is_missing(shapes)] = shapely.Polygon()
    if vector.latitude_first:
        shapes = shapely.transform(shapes, lambda points: points[:, ::-1])
    if geodesy.crs_of(vector.crs).is_geographic:
        for place in seam_crossers(shapes):
            shapes[place] = _near(shapes[place], shapes[place].bounds[2])
    columns = frame.drop(columns=frame.geometry.name)
    return geopandas.GeoDataFrame(columns, geometry=_valid(shapes), crs=vector.crs)


def _typed_box(vector: Vector) -> Geometry:
    west, south, east, north = vector.bounds
    return shapely.box(west, south, east + 360 * (west > east), north)


def _valid(shapes: Any) -> Any:
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    return shapes


def _merged(parts: Any) -> Geometry:
    return shapely.union_all(_valid(np.array(parts, dtype=object)))


@lru_cache(maxsize=32)
def _union(vector: Vector, stamp: Stamp) -> Geometry:
    if vector.href is None and not vector.wkt:
        return _typed_box(vector)
    parts = parts_of(_features(vector, stamp).geometry.to_numpy())
    return shapely.union_all(parts[shapely.get_dimensions(parts) == DIMENSIONS[vector.geometry]])


def _near(geometry: Geometry, longitude: float) -> Geometry:
    """With each longitude on the turn nearest to `longitude`."""
    return shapely.transform(geometry, lambda x, y: (x - 360 * np.round((x - longitude) / 360), y), interleaved=False)


def _projected(geometry: Geometry, source: str, target: str) -> Geometry:
    if geodesy.same_crs(source, target):
        return geometry
    keeps_turn = geodesy.crs_of(source).is_geographic and geodesy.crs_of(target).is_geographic

    def move(x: Any, y: Any) -> tuple[Any, Any]:
        new_x, new_y = geodesy.transformer(source, target).transform(x, y)
        return (new_x - 360 * np.round((new_x - x) / 360) if keeps_turn else new_x), new_y

    return shapely.transform(geometry, move, interleaved=False)


def _cut(geometry: Geometry, west: float, east: float, south: float = -91, north: float = 91) -> Geometry:
    """What lies in a window of degrees, on whichever turn of the globe it was drawn."""
    if geometry.is_empty:
        return geometry
    window = shapely.box(west, south, east, north)
    if window.covers(geometry.envelope):
        return geometry
    parts = parts_of([affinity.translate(geometry, turn * 360).intersection(window) for turn in (-2, -1, 0, 1, 2)])
    return _merged(parts[shapely.get_dimensions(parts) == shapely.get_dimensions(geometry)])


@lru_cache(maxsize=32)
def _on_globe(vector: Vector, stamp: Stamp) -> Geometry:
    shape = _union(vector, stamp)
    if shape.is_empty:
        return shape
    in_degrees = geodesy.crs_of(vector.crs).is_geographic
    step = max(_STEP_DEGREES if in_degrees else _STEP_METRES, shape.length / _MOST_ADDED_VERTICES)
    if not in_degrees and shape.length > 0:
        poles = shapely.points(*geodesy.transformer(LONLAT, vector.crs).transform([0, 0], [90, -90]))
        if shape.contains(poles[np.isfinite(shapely.get_coordinates(poles)).all(axis=1)]).any():
            raise Refusal("source.pole", f"{vector.name} surrounds a pole: give it in longitude and latitude instead.")
    shape = _projected(shapely.segmentize(shape, step), vector.crs, LONLAT)
    if not in_degrees and shape.bounds[2] - shape.bounds[0] > 180:
        parts = parts_of(shape)
        shape = _merged([_near(part, 180) if _longest_step(part) > 180 else part for part in parts])
    return _cut(_merged([shape]), -180, 180)


@lru_cache(maxsize=256)
def _ground_area(vector: Vector, stamp: Stamp) -> float:
    return float(_projected(_on_globe(vector, stamp), LONLAT, _EQUAL_AREA).area)


@lru_cache(maxsize=64)
def _outline(vector: Vector, grid: Grid, stamp: Stamp) -> Geometry:
    crs = grid.crs or LONLAT
    if geodesy.crs_of(crs).is_geographic:
        middle = float(geodesy.to_map(grid, grid.shape[1] / 2, grid.shape[0] / 2)[0])
        own = geodesy.same_crs(vector.crs, crs)
        shape = _union(vector, stamp) if own else _merged([_projected(_on_globe(vector, stamp), LONLAT, crs)])
        return _in_pixels(_cut(shape, middle - 180, middle + 180), grid)
    if geodesy.same_crs(vector.crs, crs):
        return _in_pixels(_union(vector, stamp), grid)
    whole = _on_globe(vector, stamp)
    west, south, east, north = geodesy.lonlat_bounds(grid)
    east += 360 * (west > east)
    near = whole
    if np.isfinite([west, south, east, north]).all():
        west, east = (west - _REACH, east + _REACH) if east - west + 2 * _REACH < 360 else (-180, 180)
        near = _cut(_cut(whole, west, east, south - _REACH, north + _REACH), -180, 180)
    if near.is_empty or near is whole:
        shape = _projected(whole, LONLAT, crs)
    else:
        shape = _projected(shapely.segmentize(near, 10 * _STEP_DEGREES), LONLAT, crs)
    if not np.isfinite(shapely.get_coordinates(shape)).all():
        return shapely.Polygon()
    shape = _in_pixels(_merged(parts_of(shape)), grid)
    is_folded = near.is_empty and shape.intersects(shapely.box(0, 0, grid.shape[1], grid.shape[0]))
    return shapely.Polygon() if is_folded else shape


def _in_pixels(shape: Geometry, grid: Grid) -> Geometry:
    return _merged([affinity.affine_transform(shape, (~grid.affine).to_shapely())])
