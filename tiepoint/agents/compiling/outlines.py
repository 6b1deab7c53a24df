"""Logic on polygons, worked out as one outline, so that a pixel which it cuts counts by its exact part."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import shapely

from tiepoint.agents.compiling.compiler import Compiler
from tiepoint.agents.compiling.layers import as_a_buffer
from tiepoint.contracts import geodesy
from tiepoint.queries import Node
from tiepoint.sources.vectors.features import on_globe, parts_of
from tiepoint.sources.vectors.zones import drawn
from tiepoint.state import Grid, Vector

_MOST_VERTICES = 50_000
"""The outline is written into the plan. A larger one stays a mask of whole pixels, whose range allows for that."""
_LOGIC = ("both", "either", "opposite")
_RIM_POINTS = 64


class _Ground(NamedTuple):
    shape: Any
    is_outside: bool = False

    def opposite(self) -> "_Ground":
        return _Ground(self.shape, not self.is_outside)

    def both(self, other: "_Ground") -> "_Ground":
        if self.is_outside and other.is_outside:
            return _Ground(self.shape.union(other.shape), True)
        if self.is_outside:
            return other.both(self)
        parts = parts_of((self.shape.difference if other.is_outside else self.shape.intersection)(other.shape))
        return _Ground(
            shapely.MultiPolygon(list(parts[(shapely.get_dimensions(parts) == 2) & ~shapely.is_empty(parts)]))
        )


def is_of_polygons(compiler: Compiler, node: Node) -> bool:
    """It is some polygons, or logic on nothing else."""
    node = as_a_buffer(node) or node
    if compiler.kind(node) == "features":
        vector = compiler.features(node).vector
        return vector is not None and vector.geometry == "polygon"
    return node.operation in _LOGIC and all(is_of_polygons(compiler, part) for part in node.children)


def _ground(compiler: Compiler, node: Node) -> _Ground:
    node = as_a_buffer(node) or node
    if node.operation not in _LOGIC:
        return _Ground(on_globe(compiler.vector(compiler.features(node))))
    first, *others = (_ground(compiler, part) for part in node.children)
    if node.operation == "either":
        return first.opposite().both(others[0].opposite()).opposite()
    return first.both(others[0]) if others else first.opposite()


def footprint(grids: Iterable[Grid]) -> Any:
    """None where one has no place on the globe, or goes too far round it to be a plain polygon."""
    shapes = []
    for grid in grids:
        if not geodesy.centre(grid):
            return None
        longitudes, latitudes = geodesy.to_lonlat(grid, *geodesy.rim(grid.box, _RIM_POINTS))
        if not (np.ptp(longitudes) < 180 and np.abs(longitudes).max() <= 180):
            return None
        shapes.append(shapely.make_valid(shapely.Polygon(np.c_[longitudes, latitudes])))
    return shapely.union_all(shapes) if shapes else None


def shared_shape(compiler: Compiler, parts: Sequence[Node], around: Any = None) -> Any:
    """The ground that is in all the `parts` and in the area. What is only outside things ends with `around`."""
    area = compiler.draft.roles.area
    grounds = [*(_ground(compiler, part) for part in parts), *([_Ground(on_globe(area))] if area else [])]
    whole = reduce(_Ground.both, grounds)
    if whole.is_outside and around is not None:
        whole = whole.both(_Ground(around))
    return None if whole.is_outside else whole.shape


def as_outline(shape: Any) -> Vector | None:
    if shape is None or shape.is_empty or shapely.get_num_coordinates(shape) > _MOST_VERTICES:
        return None
    return drawn("the ground asked about", [shapely.to_wkt(shape, 9)])
