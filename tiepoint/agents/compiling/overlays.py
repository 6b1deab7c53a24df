"""The area of logic on polygons, which takes no pixels and so is exact and reaches past any imagery."""

from tiepoint import sources
from tiepoint.agents.compiling.compiler import Compiler
from tiepoint.agents.compiling.measures import area_unit, conjuncts
from tiepoint.agents.compiling.outlines import as_outline, is_of_polygons, shared_shape
from tiepoint.agents.compiling.values import Table
from tiepoint.queries import Node, call
from tiepoint.sources.vectors.features import on_globe
from tiepoint.state import Vector
from tiepoint.tools.keyed.grouping import PIXELS


def _zones(compiler: Compiler, by: Node) -> tuple[Vector, str | None] | None:
    """Polygons, and perhaps a column of their file that joins them."""
    places = by["of"] if by.operation == "column" else by
    if compiler.kind(places) != "features" or not is_of_polygons(compiler, places):
        return None
    zones = compiler.vector(compiler.features(places))
    if by is places:
        return zones, None
    return (zones, sources.column_called(zones, by["name"])) if compiler.with_columns(zones) is zones else None


def area(compiler: Compiler, node: Node) -> Table | None:
    """None unless all of it is of polygons."""
    parts, by = [*conjuncts(node["of"]), *conjuncts(node["within"])], node["by"]
    by = call("column", call("features"), by) if isinstance(by, str) and by not in ("date", "image", "sector") else by
    if not all(is_of_polygons(compiler, part) for part in parts) or area_unit(node, PIXELS) == PIXELS:
        return None
    grouped = _zones(compiler, by) if isinstance(by, Node) else None
    if by and not grouped:
        return None
    zones, column = grouped or (None, None)

    def vectors(some: list[Node]) -> list[Vector]:
        return [compiler.vector(compiler.features(one)) for one in some if compiler.kind(one) == "features"]

    def as_one() -> Vector | None:
        return as_outline(shared_shape(compiler, parts, zones and on_globe(zones)))

    inside, outside = vectors(parts), vectors([part["of"] for part in parts if part.operation == "opposite"])
    is_plain, has_pixels = len(inside) + len(outside) == len(parts), bool(compiler.draft.inventory.scenes)
    outline = as_one() if has_pixels or not is_plain else None
    # Plain files are read as they are, however many vertices they have, and may share no ground.
    limits = (*inside, compiler.draft.roles.area, None if inside else zones) if is_plain else (outline,)
    if not any(limits):
        return None
    areas = compiler.step(
        "shared_area",
        inside=[compiler.read(one) for one in limits if one],
        outside=[compiler.read(one) for one in outside if is_plain] or None,
        zones=zones and compiler.read(zones),
        by=column,
    )
    ref = compiler.step("convert_table", table=areas, unit=area_unit(node))
    shown = (lambda: compiler.inside(outline).at(None)) if outline and has_pixels else None
    return Table(ref, keys=(column or "zone",) if zones else (), zones=zones, map=shown)
