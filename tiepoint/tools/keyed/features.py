"""Tables of features: their columns, their sizes, and how they lie on each other and on a mask."""

import math
from typing import Any, Literal

import numpy as np
import pyproj
import shapely

from tiepoint import sources
from tiepoint.contracts import geodesy
from tiepoint.contracts.call import Call, Pixels, Window
from tiepoint.contracts.geodesy import Floats
from tiepoint.contracts.needs import Holds, Located, Overlapping
from tiepoint.contracts.tool import tool
from tiepoint.contracts.words import coordinates
from tiepoint.sources.vectors.features import on_globe, parts_of
from tiepoint.sources.vectors.zones import labels_of, zones_on
from tiepoint.state import Layer, Result, Vector
from tiepoint.tools.keyed.cells import ALL, WHOLE, Cell, Keyed, derived, distinct
from tiepoint.tools.zones import merge_by_key

_STEP_PIXELS = 0.25
_SLIVER_M2 = 0.01
TOUCHING_METRES = 0.2
"""Rounded coordinates leave slivers between features that share an edge."""


def zone_names(features: Vector) -> list[str]:
    """Each different, and the same whichever of the file's features are meant."""
    names = distinct(labels_of(features, list(range(features.count))))
    return names if features.only is None else [names[at] for at in features.only]


def _table(features: Vector, values: list[Any], **fields: Any) -> Keyed:
    positions = list(range(features.count) if features.only is None else features.only)
    cells = [
        Cell((label,), about={"feature": at, "text": value})
        if isinstance(value, str)
        else Cell.exact((label,), value, feature=at)
        for at, label, value in zip(positions, zone_names(features), values, strict=True)
    ]
    return Keyed(("zone",), cells, **fields)


def _on_the_globe(features: Vector) -> Any:
    return sources.read_features(features).to_crs(geodesy.LONLAT).geometry.to_numpy()


def _column(call: Call) -> Layer:
    vector, name = call.layer("features").data, call.params["column"]
    is_number = isinstance(vector, Vector) and name and not call.params["as_text"]
    return derived(call, name or "features", sources.numbers(vector, name).currency if is_number else None)  # type: ignore[arg-type]


@tool(gives=_column)
def feature_column(call: Call, features: Vector, column: str | None = None, as_text: bool = False) -> Result:
    """A column of each feature, as numbers or as text. With no column, each is 1."""
    if column is None:
        return _table(features, [1.0] * len(features.only or range(features.count))).result()
    if as_text:
        return _table(features, [*sources.texts(features, column)], kind="text").result()
    values = [None if math.isnan(value) else value for value in sources.numbers(features, column).values.tolist()]
    return _table(features, values, unit=_column(call).unit).result()


def _size(shape: Any, what: str) -> float:
    if what == "length":
        return float(geodesy.WGS84.geometry_length(shape))
    if what == "perimeter":
        return sum(_size(ring, "length") for ring in shapely.get_rings(parts_of(shape)))
    return geodesy.area_and_perimeter(shape)[0]


@tool(gives=lambda call: derived(call, call.params["what"], "m²" if call.params["what"] == "area" else "m"))
def feature_sizes(
    features: Vector, what: Literal["area", "length", "perimeter"], inside: Vector | None = None, by: str | None = None
) -> Result:
    """Each feature's size on the ellipsoid, or that of its part `inside`, and their total.

    With `by`, a row is of all that have one value in that column. Shared ground counts once in it, and in the total.
    """
    shapes = _on_the_globe(features)
    if inside:
        shapes = shapely.intersection(
            shapely.make_valid(shapes), shapely.union_all(shapely.make_valid(_on_the_globe(inside)))
        )
    sizes = [_size(shape, what) for shape in shapes]
    total = sum(sizes)
    if what == "area":
        total = _size(shapely.union_all(shapes), what) if inside else sources.ground_area(features)
    table = _table(features, sizes, unit="m²" if what == "area" else "m")
    if by:
        members: dict[str, list[Any]] = {}
        for text, shape in zip(sources.texts(features, by), shapely.make_valid(shapes), strict=True):
            members.setdefault(text or "(none)", []).append(shape)
        cells = [Cell.exact((text,), _size(shapely.union_all(some), what)) for text, some in members.items()]
        table = table.but(keys=(by,), cells=cells)
    return table.but(cells=[*table.cells, Cell.exact((ALL,), total)]).result()


@tool(gives=lambda call: derived(call, f"place in {call.layer('zones').title}", None))
def feature_places(features: Vector, zones: Vector, as_names: bool = False) -> Result:
    """Whether each feature meets any of `zones` or, with `as_names`, the names of those that hold its middle.

    A middle on the line between two goes with the first alone.
    """
    shapes = _on_the_globe(features)
    shapes, tree = shapely.point_on_surface(shapes) if as_names else shapes, shapely.STRtree(_on_the_globe(zones))
    found = dict(tree.query(shapes, "intersects").T[::-1].tolist())
    if not as_names:
        return _table(features, [float(at in found) for at in range(len(shapes))], kind="truth").result()
    names = zone_names(zones)
    holding: dict[int, list[str]] = {}
    for at, zone in tree.query(shapes, "within").T.tolist():
        holding.setdefault(at, []).append(names[zone])
    groups = [holding.get(at) or ([names[found[at]]] if at in found else []) for at in range(len(shapes))]
    table = _table(features, [", ".join(some) for some in groups], kind="text")
    return table.but(cells=[cell.noting(groups=some) for cell, some in zip(table.cells, groups, strict=True)]).result()


@tool(gives=lambda call: derived(call, f"neighbours of {call.layer('of').title}", None))
def feature_neighbours(features: Vector, of: Vector) -> Result:
    """Whether each feature touches or overlaps any of `of`, and is not itself one of those."""
    shapes, others = _on_the_globe(features), _on_the_globe(of)
    reach = TOUCHING_METRES / 111_000
    near, other = shapely.STRtree(others).query(shapes, "dwithin", reach)
    if features.name == of.name:
        own = np.isin(features.only or range(features.count), of.only or range(of.count)).nonzero()[0]
    else:
        own = near[shapely.hausdorff_distance(shapes[near], others[other]) <= reach]
    found = set(near.tolist()) - set(own.tolist())
    return _table(features, [float(at in found) for at in range(len(shapes))], kind="truth").result()


def _finely(features: Vector) -> Any:
    """In degrees, with edges so short that they run as they did in the file's own CRS."""
    shapes = sources.read_features(features).geometry
    return (
        shapes.segmentize(0.01 if geodesy.crs_of(features.crs).is_geographic else 1000)
        .to_crs(geodesy.LONLAT)
        .to_numpy()
    )


def _cut(lines: Any, zones: Any) -> Any:
    """The parts of the lines in each zone, and last those in any zone."""
    inside, tree = [], shapely.STRtree(lines)
    for zone in (*zones, shapely.union_all(zones)):
        parts = parts_of(shapely.intersection(lines[tree.query(zone, "intersects")], zone))
        inside.append(shapely.MultiLineString(list(parts[shapely.get_dimensions(parts) == 1])))
    return np.array(inside, object)


@tool(gives=lambda call: derived(call, "length", "m"))
def length_by(lines: Vector, zones: Vector | None = None, within: list[Vector] | None = None) -> Result:
    """The length of the lines in each of `zones` or, with none, of each line; kept to what lies in all of `within`."""
    shapes = _finely(lines)
    for outline in within or ():
        shapes = shapely.intersection(shapes, shapely.union_all(_finely(outline)))
    sizes = [_size(shape, "length") for shape in (_cut(shapes, _finely(zones)) if zones else shapes)]
    total = sizes.pop() if zones else sum(sizes)
    table = _table(zones or lines, sizes, unit="m")
    return table.but(cells=[*table.cells, Cell.exact((ALL,), total)]).result()


def _polygons(features: Vector) -> Any:
    """As `_finely`, but valid, and cut in two where one lies across 180°."""
    shapes, positions = _finely(features).copy(), features.only or range(features.count)
    west, _, east, _ = shapely.bounds(shapes).T
    for at in np.flatnonzero((east - west > 180) | (east > 180) | (west < -180)):
        shapes[at] = on_globe(features.but(only=(positions[at],)))
    return shapely.make_valid(shapes, method="structure", keep_collapsed=False)


@tool(gives=lambda call: derived(call, "area", "m²"))
def shared_area(
    inside: list[Vector], outside: list[Vector] | None = None, zones: Vector | None = None, by: str | None = None
) -> Result:
    """The area on the ellipsoid of what lies in all of `inside` and none of `outside`: in all, or in each of `zones`.

    `by` joins the zones that share a value of that column. Ground that several features cover counts once.
    """
    ground = shapely.intersection_all([shapely.union_all(_polygons(one)) for one in inside])
    for other in outside or ():
        ground = shapely.difference(ground, shapely.union_all(_polygons(other)))
    parts = parts_of(ground)
    tree = shapely.STRtree(parts := parts[shapely.get_dimensions(parts) == 2])

    def square_metres(pieces: Any) -> float:
        # Where edges coincide, rounding leaves slivers of far less than this.
        area = sum(_size(piece, "area") for piece in parts_of(pieces))
        return area if area > _SLIVER_M2 else 0.0

    def area_in(zone: Any) -> float:
        return square_metres(shapely.intersection(parts[tree.query(zone, "intersects")], zone))

    if not zones:
        return Keyed((), [Cell.exact((), square_metres(parts))], unit="m²").result()
    shapes = _polygons(zones)
    if by:
        members: dict[str, list[Any]] = {}
        for text, shape in zip(sources.texts(zones, by), shapes, strict=True):
            members.setdefault(text or "(none)", []).append(shape)
        cells = [Cell.exact((text,), area_in(shapely.union_all(some))) for text, some in members.items()]
        table = Keyed((by,), cells, unit="m²")
    else:
        table = _table(zones, [area_in(shape) for shape in shapes], unit="m²")
    return table.but(cells=[*table.cells, Cell.exact((ALL,), area_in(shapely.union_all(shapes)))]).result()


def _centres(shapes: Any) -> Floats:
    """Each one's centroid as a direction from the Earth's centre, as long as the shape is large."""
    points, owner = shapely.get_coordinates(shapes, return_index=True)
    towards = geodesy.directions(*points.T)
    up: Floats = np.stack([np.bincount(owner, axis, len(shapes)) for axis in towards.T], axis=1)
    with np.errstate(invalid="ignore"):
        up /= np.linalg.norm(up, axis=1, keepdims=True)
    east = geodesy.directions(np.degrees(np.arctan2(up[:, 1], up[:, 0])) + 90, np.zeros(len(up)))
    north = np.cross(up, east)
    # Lambert's equal-area projection about each shape's own middle has no seam at 180°, and no trouble at a pole.
    x, y, z = (np.einsum("ij,ij->i", towards, axis[owner]) for axis in (east, north, up))
    flat = shapely.set_coordinates(shapes.copy(), (np.sqrt(2 / (1 + z)) * [x, y]).T)
    x, y = (shapely.bounds(shapely.centroid(flat))[:, axis, None] for axis in (0, 1))
    found = np.sqrt(1 - (x**2 + y**2) / 4) * (x * east + y * north) + (1 - (x**2 + y**2) / 2) * up
    sizes = next(
        size for size in (shapely.area(flat), shapely.length(flat), shapely.get_num_coordinates(flat)) if size.any()
    )
    weighted: Floats = np.nan_to_num(found * sizes[:, None])
    return weighted


def edge_lines(features: Vector) -> Any:
    return shapely.boundary(_finely(features))


def centre_points(features: Vector) -> Any:
    return shapely.points([geodesy.place_towards(one) for one in _centres(_finely(features))])


@tool(gives=lambda call: derived(call, f"distance to {call.layer('to').title}", "m"))
def feature_distances(features: Vector, to: Vector) -> Result:
    """Metres on the ellipsoid from each feature to the nearest of `to`, which is 0 where they touch."""
    shapes, others = _finely(features), _finely(to)
    middle = geodesy.place_towards(_centres(others).sum(axis=0))
    # A conformal map about the middle finds which points are nearest, and the ellipsoid how far apart those are.
    flat = pyproj.Proj(proj="stere", lon_0=middle[0], lat_0=middle[1], ellps="WGS84")
    shapes, others = (shapely.make_valid(shapely.transform(some, flat, interleaved=False)) for some in (shapes, others))
    own, nearest = shapely.STRtree(others).query_nearest(shapes, all_matches=False)
    ends = shapely.get_coordinates(shapely.shortest_line(shapes[own], others[nearest]))
    longitudes, latitudes = flat(ends[:, 0], ends[:, 1], inverse=True)
    metres = pyproj.Geod(ellps="WGS84").inv(longitudes[::2], latitudes[::2], longitudes[1::2], latitudes[1::2])[2]
    found = dict(zip(own.tolist(), metres.tolist(), strict=True))
    return _table(features, [found.get(at) for at in range(len(shapes))]).result()


@tool(gives=lambda call: derived(call, f"centre of {call.layer('features').title}", None))
def feature_centres(features: Vector) -> Result:
    """The centroid of each feature, and that of them all."""
    shapes = _finely(features)
    each = _centres(shapes)
    whole = (
        _centres(parts_of(shapely.union_all(shapely.make_valid(shapes)))) if features.geometry == "polygon" else each
    )
    places = [
        coordinates(*geodesy.place_towards(one)) if one.any() else "nowhere" for one in (*each, whole.sum(axis=0))
    ]
    table = _table(features, [*places[:-1]], kind="text")
    return table.but(cells=[*table.cells, Cell((ALL,), about={"text": places[-1]})]).result()


def _pieces(window: Window, lines: Vector, zones: Vector | None) -> Any:
    """What each row measures, in the grid's pixels, cut a little wide so that a line along the edge is kept."""
    box = window.box.grown(1)
    shapes = shapely.clip_by_rect(zones_on(lines, window.grid).shapes, box.left, box.top, box.right, box.bottom)
    if not zones:
        return shapes
    near = shapely.box(box.left - 1, box.top - 1, box.right + 1, box.bottom + 1)
    return _cut(shapes, shapely.intersection(shapely.make_valid(zones_on(zones, window.grid).shapes), near))


def _finish_lengths(totals: dict[int, Floats], call: Call) -> Result:
    lines: Any = call.layer("lines").data
    zones: Any = call.layer("zones").data if call.optional("zones") else None
    wholes = [
        _size(shape, "length") for shape in (_cut(_finely(lines), _finely(zones)) if zones else _on_the_globe(lines))
    ]
    sums = np.array([totals.get(line, np.zeros(4)) for line in range(len(wholes))])
    if not zones:
        wholes, sums = [*wholes, sum(wholes)], np.vstack([sums, sums.sum(axis=0)])

    def measured(cell: Cell, lengths: Floats, whole: float) -> Cell:
        low, value, high, seen = lengths.tolist()
        observed = min(1.0, seen / whole) if whole else float(bool(zones))
        most = high + (whole - seen) * (observed < WHOLE)
        return Cell(
            cell.keys,
            value if seen or observed else None,
            low,
            high,
            low,
            most,
            observed,
            about=cell.about | {"partial": observed < WHOLE},
        )

    table = _table(zones or lines, wholes[:-1], unit="m")
    return table.but(cells=[*map(measured, (*table.cells, Cell((ALL,))), sums, wholes)]).result()


@tool(
    needs=[Holds("mask", "mask"), Located("mask", "lines"), Overlapping("mask", "lines")],
    gives=lambda call: derived(call, f"length inside {call.layer('mask').title}", "m"),
    merge=merge_by_key,
    finish=_finish_lengths,
    cost=6,
    lossy=True,
)
def length_inside(window: Window, mask: Pixels, lines: Vector, zones: Vector | None = None) -> dict[int, Floats]:
    """The length of each line, or of the lines in each of `zones`, that lies where the mask is yes.

    It is taken on the mask's strict, best and loose readings. Each short piece goes with its middle.
    """
    box, found = window.box, {}
    for line, shape in enumerate(_pieces(window, lines, zones)):
        points, part = shapely.get_coordinates(
            shapely.get_parts(shapely.segmentize(shape, _STEP_PIXELS)), return_index=True
        )
        if len(points):
            longitudes, latitudes = geodesy.to_lonlat(window.grid, *points.T)
            metres = geodesy.WGS84.inv(longitudes[:-1], latitudes[:-1], longitudes[1:], latitudes[1:])[2]
            middles = np.floor((points[:-1] + points[1:]) / 2).astype(int) - (box.left, box.top)
            here = (part[1:] == part[:-1]) & ((middles >= 0) & (middles < box.shape[::-1])).all(axis=1)
            grades = mask[0, 0][middles[here, 1], middles[here, 0]]
            found[line] = np.array([metres[here][grades > cut].sum() for cut in (0.9, 0.5, 0.1, -1)])
    return found
