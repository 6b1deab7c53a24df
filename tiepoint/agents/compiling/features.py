"""Features: which are meant, and their columns, number and sizes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import shapely

from tiepoint import sources
from tiepoint.agents.compiling import layers, measures, objects, overlays, patches
from tiepoint.agents.compiling.compiler import Compiler, Value, writes
from tiepoint.agents.compiling.measures import area_unit, clipped, conjuncts, extent, ground_of
from tiepoint.agents.compiling.outlines import as_outline, is_of_polygons, shared_shape
from tiepoint.agents.compiling.periods import without_dates
from tiepoint.agents.compiling.values import Context, Features, Patches, Table
from tiepoint.contracts import units
from tiepoint.contracts.analysis import Ref
from tiepoint.contracts.errors import Refusal
from tiepoint.drafting.roles import typed
from tiepoint.queries import Amount, Node, call
from tiepoint.queries.operations import QueryError
from tiepoint.queries.tree import items_of
from tiepoint.sources.vectors.zones import buffered, drawn
from tiepoint.state import Region, Vector
from tiepoint.tools.keyed.cells import Keyed
from tiepoint.tools.keyed.features import TOUCHING_METRES, centre_points, edge_lines, zone_names
from tiepoint.tools.keyed.grouping import PIXELS

HIT_PERCENT = 10.0
_FARTHEST_METRES = 2e6
_TOTALS = ("count", "sum")


@writes("features")
def features(compiler: Compiler, node: Node, context: Context) -> Features:
    return Features(compiler.names.features([str(name) for name in items_of(node["name"])]))


@writes("point", "box")
def written_out(compiler: Compiler, node: Node, context: Context) -> Features:
    degrees: Any = tuple(node[name].value for name, _ in node.arguments)
    if max(map(abs, degrees[::2])) > 180 or max(map(abs, degrees[1::2])) > 90 or degrees[1] > degrees[-1]:
        raise QueryError("Coordinates are in degrees, longitude first; a box is west, south, east, north.")
    return Features(typed(Region(point=degrees) if node.operation == "point" else Region(bbox=degrees)))


@writes("buffer")
def buffer(compiler: Compiler, node: Node, context: Context) -> Value:
    if abs(reach := layers.metres(node["distance"])) > _FARTHEST_METRES:
        raise QueryError(f"A buffer may be up to {_FARTHEST_METRES / 1000:,.0f} km.", "limit.distance")
    if compiler.kind(node["of"]) == "mask":
        return layers.widened(compiler, compiler.layer(node["of"], context), reach)
    vector = compiler.vector(compiler.features(node["of"]))
    if reach * (vector.buffer_m or reach) < 0 or (reach < 0 and vector.geometry != "polygon"):
        raise Refusal("query.unsupported", "Only polygons can be shrunk, and only those that were not widened.")
    return Features(buffered(vector.but(buffer_m=None), reach + (vector.buffer_m or 0)) if reach else vector)


def _kept(compiler: Compiler, table: Table, features: Features) -> Table:
    for test in features.tests:
        table = table.but(ref=compiler.step("keep_rows", table=table.ref, test=test.ref))
    return table


def _area_around(compiler: Compiler, vector: Vector | None) -> Ref | None:
    area = compiler.draft.roles.area
    return compiler.read(area) if area and vector and area.name != vector.name else None


def in_the_area(compiler: Compiler, features: Features) -> Features:
    if features.patches:
        return features  # They are traced inside it.
    vector = compiler.vector(replace(features, tests=()))
    if not (area := _area_around(compiler, vector)):
        return features
    compiler.draft.explain("A feature counts if it reaches into the area.")
    is_in = compiler.step("feature_places", features=compiler.read(vector), zones=area)
    return _passing(compiler, features, Table(is_in, "truth", ("zone",), vector))


def _each(compiler: Compiler, features: Features, tool: str, kind: Any = "number", **arguments: Any) -> Table:
    """A tool that gives a row for each feature that reaches into the area."""
    if features.patches:
        vector, traced = features.patches.outlines(features.tests)
        made = compiler.step(tool, features=compiler.read(vector), **arguments)
        return Table(compiler.step("under_key", table=made, key="patch"), kind, ("patch",), vector, traced=traced)
    features = in_the_area(compiler, features)
    vector = compiler.vector(replace(features, tests=()))
    made = compiler.step(tool, features=compiler.read(vector), **arguments)
    return _kept(compiler, Table(made, kind, ("zone",), vector), features)


@writes("column")
def column(compiler: Compiler, node: Node, context: Context) -> Table:
    features, kind = compiler.features(node["of"]), compiler.kind(node)
    name = sources.column_called(compiler.names.file_of(node["of"]), node["name"])
    if features.patches:
        raise QueryError("Patches have no columns.")
    features = in_the_area(compiler, features)
    vector = compiler.vector(replace(features, tests=()))
    return _kept(compiler, Table(compiler.column(vector, name, kind == "text"), kind, ("zone",), vector), features)


def keep(compiler: Compiler, node: Node, context: Context) -> Features:
    features, test = compiler.features(node["of"]), compiler.table(node["where"], Context())
    own = ("patch",) if features.patches else ("zone",)
    is_untraced = features.patches and not test.traced
    if (
        test.keys != own
        or is_untraced
        or (features.vector and (not test.zones or test.zones.name != features.vector.name))
    ):
        raise QueryError("Features are kept by a test with one row for each of them, as from column, hit or by=.")
    return _passing(compiler, features, test)


def _passing(compiler: Compiler, features: Features, test: Table) -> Features:
    if features.vector and (known := compiler.without_pixels(test.ref)):
        passed = [cell.about["feature"] for cell in Keyed.of(known).rows if cell.value]
        if passed:
            return replace(features, vector=compiler.some_of(features.vector, passed))
    return replace(features, tests=(*features.tests, test))


@writes("zones")
def zones(compiler: Compiler, node: Node, context: Context) -> Features:
    table = compiler.table(node["of"], Context())
    traced = table.traced if "patch" in table.keys else None
    if not traced and (not table.zones or "zone" not in table.keys):
        raise QueryError("Only a table with a row for each feature has zones.")
    if table.kind == "truth":
        some = patches.OfAMask(compiler, traced.mask) if traced else None
        return Features(None if some else table.zones, some, (table,))
    known = compiler.known(table.ref)
    if "Within the range" in (known.note or ""):
        compiler.draft.caveat("query.contenders", f"The zones chosen are not sure. {known.note}", leads=True)
    if traced:
        return patches.of_rows(compiler, traced, Keyed.of(known))
    assert table.zones
    rows = (cell for cell in Keyed.of(known).rows if cell.kept > 0.5)
    return Features(compiler.some_of(table.zones, [cell.about["feature"] for cell in rows]))


def _exact_outline(compiler: Compiler, parts: list[Node]) -> Vector | None:
    """Of logic on polygons, for what needs no pixels and so should not end with them."""
    if not parts or not all(is_of_polygons(compiler, part) for part in parts):
        return None
    return as_outline(shared_shape(compiler, parts, shapely.box(-180, -90, 180, 90)))


@writes("hit")
def hit(compiler: Compiler, node: Node, context: Context) -> Table:
    features = compiler.features(node["of"])
    if compiler.kind(node["by"]) == "features" and (others := compiler.features(node["by"])).vector:
        return _each(compiler, features, "feature_places", "truth", zones=compiler.read(compiler.vector(others)))
    if features.vector and features.vector.geometry == "point" and (outline := _exact_outline(compiler, [node["by"]])):
        return _each(compiler, features, "feature_places", "truth", zones=compiler.read(outline))
    is_polygon = not features.vector or features.vector.geometry == "polygon"
    least = node["at_least"].value if node["at_least"] else HIT_PERCENT * is_polygon
    if least:
        compiler.draft.explain(f"A feature is hit if at least {least:g}% of it is.")
    whole = node["of"]
    while whole.operation == "keep" and compiler.features(whole).tests:
        whole = whole["of"]
    mask = node["by"]["of"] if node["by"].operation == "patches" else node["by"]
    shares = extent(compiler, call("share", mask, by=whole), context, "%", "of zone", edges=False)
    test = compiler.step("compare_values", left=shares.ref, operator=">=" if least else ">", number=least)
    return _kept(compiler, shares.but(ref=test, kind="truth"), features)


def _of_patches(compiler: Compiler, node: Node, some: Patches, tests: tuple[Table, ...], what: str) -> Table:
    if node["by"]:
        raise Refusal("query.unsupported", "Patches cannot yet be counted or measured by zone.")
    if not patches.are_tests_of(traced := patches.trace(compiler, some.mask, node["within"]), tests):
        traced = patches.trace(compiler, some.ground(tests), node["within"])
    sizes = compiler.step("patch_sizes", mask=traced.shown, what=what)
    return Table(sizes, keys=() if what == "count" else ("patch",), map=lambda: traced.shown, traced=traced)


def _map_of_some(compiler: Compiler, kept: Node, every: Table) -> Callable[[], Ref] | None:
    """The patches that reach a least size. Any other choice of them has no map, since that of all would mislead."""
    test, mask = kept["where"], every.map
    is_denied = test.operation == "opposite"
    test = test["of"] if is_denied else test
    is_a_floor = str(test["operator"]).startswith("<" if is_denied else ">") and isinstance(test["right"], Amount)
    if not (mask and is_a_floor and test["left"].operation == "area" and kept["of"].operation == "patches"):
        return None
    least = units.convert(test["right"].value, units.spelt(test["right"].unit or area_unit(test["left"])), "ha")
    return lambda: compiler.step(
        "clean_up", mask=mask(), patches=compiler.step("find_patches", mask=mask(), min_ha=least)
    )


def _sizes(compiler: Compiler, node: Node, what: str, unit: str) -> Table:
    of = node["of"] if compiler.kind(node["of"]) == "features" else call("patches", node["of"])
    features = compiler.features(of)
    if features.patches:
        table = _of_patches(compiler, node, features.patches, features.tests, what)
        if table.traced and not patches.are_tests_of(table.traced, features.tests):
            features = replace(features, tests=())  # The mask holds only those that passed.
        table = table.but(map=_map_of_some(compiler, of, table)) if features.tests else table
    else:
        inside = _area_around(compiler, features.vector) if what == "area" else None
        table = _each(compiler, replace(features, tests=()), "feature_sizes", what=what, inside=inside)
    return _kept(compiler, table.but(ref=compiler.step("convert_table", table=table.ref, unit=unit)), features)


@writes("area")
def area(compiler: Compiler, node: Node, context: Context) -> Table:
    if compiler.kind(node["of"]) != "features":
        return overlays.area(compiler, node) or extent(compiler, node, context, area_unit(node, PIXELS))
    if area_unit(node, PIXELS) == PIXELS:
        raise QueryError(
            'Features have no pixels. Count a layer\'s: area(observed(LAYER), by=FEATURES, unit="pixels").'
        )
    if compiler.features(node["of"]).patches or not (node["within"] or node["by"]):
        return _sizes(compiler, node, "area", area_unit(node))
    by, own = node["by"], compiler.features(node["of"]).vector
    is_by_column = isinstance(by, Node) and by.operation == "column" and not node["within"]
    if is_by_column and own and compiler.names.file_of(by).name == own.name:
        vector = compiler.vector(in_the_area(compiler, compiler.features(node["of"])))
        column, inside = sources.column_called(vector, by["name"]), _area_around(compiler, vector)
        sizes = compiler.step("feature_sizes", features=compiler.read(vector), what="area", inside=inside, by=column)
        return Table(compiler.step("convert_table", table=sizes, unit=area_unit(node)), keys=(column,), zones=vector)
    if not by:
        node = node.but(of=node["within"], within=None, by=node["of"])  # Each feature has its row, as with no `within`.
    if exact := overlays.area(compiler, node):
        return exact
    if node["within"] and compiler.kind(node["within"]) == "mask":
        # So written, the features' edges are exact, and their ground beyond the imagery is unobserved.
        node = node.but(of=node["within"], within=node["of"])
    return extent(compiler, node, context, area_unit(node))


@writes("perimeter")
def perimeter(compiler: Compiler, node: Node, context: Context) -> Table:
    if compiler.kind(node["of"]) == "mask" or compiler.features(node["of"]).patches:
        compiler.draft.explain("A patch's perimeter is its outer edge, straightened to within a pixel.")
    return _sizes(compiler, node, "perimeter", units.spelt(node["unit"] or "m"))


@writes("length")
def length(compiler: Compiler, node: Node, context: Context) -> Table:
    features, unit = compiler.features(node["of"]), units.spelt(node["unit"] or "m")
    if not features.vector or features.vector.geometry != "line":
        raise QueryError("Only lines have a length. Polygons and patches have a perimeter.")
    by, outline = node["by"], compiler.draft.roles.area
    if by and compiler.kind(by) != "features":
        if by.operation != "column":
            raise QueryError("A length is by features, or by a column of them or of the lines.")
        is_own = compiler.names.file_of(by).name == features.vector.name
        rows = compiler.table(node.but(by=None if is_own else by["of"]), context)
        return reduce_rows(compiler, rows, "sum", by)
    if not node["within"] and not outline and not by:
        return _sizes(compiler, node, "length", unit)
    zones, parts = by and _enclosing(compiler, by), list(conjuncts(node["within"]))
    are_outlines = all(compiler.kind(part) == "features" and compiler.features(part).vector for part in parts)
    if (exact := None if are_outlines else _exact_outline(compiler, parts)) or are_outlines:
        lines = compiler.vector(features)
        outlines = [exact] if exact else [*(_enclosing(compiler, part) for part in parts), *filter(None, [outline])]
        places = {"zones": zones and compiler.read(zones), "within": list(map(compiler.read, outlines)) or None}
        lengths = compiler.step("length_by", lines=compiler.read(lines), **places)
        return Table(compiler.step("convert_table", table=lengths, unit=unit), keys=("zone",), zones=zones or lines)
    masks = [compiler.layer(part, context).at(None) for part in parts]
    masks += [compiler.inside(outline).at(None)] if outline else []
    mask = compiler.step("all_of", masks=masks) if masks[1:] else masks[0]
    lines = compiler.vector(features) if zones else features.vector
    lengths = compiler.step(
        "length_inside", mask=mask, lines=compiler.read(lines), zones=zones and compiler.read(zones)
    )
    table = Table(compiler.step("convert_table", table=lengths, unit=unit), keys=("zone",), map=lambda: mask)
    return table.but(zones=zones) if zones else _kept(compiler, table.but(zones=lines), features)


def _enclosing(compiler: Compiler, node: Node) -> Vector:
    vector = compiler.vector(compiler.features(node))
    compiler.inside(vector)  # refuses points and lines
    return vector


@writes("neighbours")
def neighbours(compiler: Compiler, node: Node, context: Context) -> Features:
    among, some = compiler.features(node["among"]), compiler.read(compiler.vector(compiler.features(node["of"])))
    compiler.draft.explain(f"Features adjoin if they come within {TOUCHING_METRES:g} m, if only at a corner.")
    return _passing(compiler, among, _each(compiler, replace(among, tests=()), "feature_neighbours", "truth", of=some))


@writes("centre")
def centre(compiler: Compiler, node: Node, context: Context) -> Table:
    compiler.draft.explain("A centroid is the centre of mass, which need not lie on the thing itself.")
    if compiler.kind(node["of"]) == "features" and (features := compiler.features(node["of"])).vector:
        vector = compiler.vector(in_the_area(compiler, features))
        return Table(compiler.step("feature_centres", features=compiler.read(vector)), "text", ("zone",), vector)
    mask = compiler.layer(node["of"], context)
    if mask.is_series or context.each_date:
        raise QueryError("A centre is of one date. Name one, or reduce them with over_time.")
    shown = clipped(compiler, mask.at(None), ground_of(compiler, node, context, mask))
    return Table(compiler.step("centre_of_mask", mask=shown), "text", map=lambda: shown)


def _drawn_from(compiler: Compiler, vector: Vector, what: str, shapes: Any) -> Features:
    made = drawn(f"{what} of {vector.name}", shapely.to_wkt(shapes, 7).tolist(), zone_names(vector))
    compiler.origins[made.name, made.wkt] = compiler.with_columns(vector)
    return Features(made)


@writes("centres")
def centres(compiler: Compiler, node: Node, context: Context) -> Features:
    vector = compiler.vector(compiler.features(node["of"]))
    return _drawn_from(compiler, vector, "centres", centre_points(vector))


@writes("edges")
def edges(compiler: Compiler, node: Node, context: Context) -> Features:
    vector = compiler.vector(compiler.features(node["of"]))
    if vector.geometry != "polygon":
        raise QueryError("Only polygons have edges.")
    return _drawn_from(compiler, vector, "edges", edge_lines(vector))


@writes("over_space")
def over_space(compiler: Compiler, node: Node, context: Context) -> Table:
    """The least distance between two sets of features takes no pixels, so it is exact and reaches past the imagery."""
    of, by = node["of"], node["by"]
    is_least = of.operation == "distance" and node["reducer"] == "min" and not (node["within"] or context.each_date)
    sides = (by, of["to"]) if is_least and isinstance(by, Node) and not compiler.draft.roles.area else ()
    if not sides or not all(compiler.kind(one) == "features" and compiler.features(one).vector for one in sides):
        return measures.over_space(compiler, node, context)
    others = compiler.read(compiler.vector(compiler.features(of["to"])))
    table = _each(compiler, compiler.features(by), "feature_distances", to=others)
    return table.but(ref=compiler.step("convert_table", table=table.ref, unit=units.spelt(node["unit"] or "m")))


@writes("count")
def count(compiler: Compiler, node: Node, context: Context) -> Table:
    of, by, kind = node["of"], node["by"], compiler.kind(node["of"])
    if kind == "mask":
        if not compiler.holds_objects(of):
            text = "A mask has no number. Count its patches(MASK), or features with count(FEATURES, within=MASK)."
            raise QueryError(text)
        return objects.counted(compiler, node, context)[0]
    if kind != "features":
        if node["within"]:
            raise QueryError("Rows are not within anything. Give `within` to the measure that makes them.")
        rows, blanks = compiler.table(of, context), of.operation != "column"
        return reduce_rows(compiler, rows, "count", by, each_date=context.each_date, blanks=blanks)
    features = compiler.features(of)
    if features.patches and not features.tests:
        return _of_patches(compiler, node, features.patches, (), "count")
    if features.patches:
        return reduce_rows(
            compiler, _sizes(compiler, call("area", of, within=node["within"]), "area", "ha"), "count", by
        )
    if node["within"]:
        features = compiler.features(call("keep", of, call("hit", of, node["within"])))
    table = _each(compiler, features, "feature_column")
    table = table.but(map=next((test.map for test in features.tests if test.map), None))
    return reduce_rows(compiler, table, "count", by)


def reduce_rows(
    compiler: Compiler,
    table: Table,
    reducer: str,
    by: Any = None,
    kind: Any = "number",
    each_date: bool = False,
    blanks: bool = True,
) -> Table:
    """`by` is a key to keep, a column of the table's zones, or other features that they lie in."""
    if not table.keys:
        raise QueryError('This is one value, and has no rows. Give it some with `by`, or by="date".')
    kept = [table.time_key] if table.time_key and by != table.time_key and table.keys[1:] and each_date else []
    arguments: dict[str, Any] = {}
    places = None
    if isinstance(by, str) and by in table.keys:
        kept = [by, *kept]
    elif by is not None:
        if not table.zones or table.keys[0] != "zone":
            raise QueryError(f"The table is by {' and '.join(table.keys)}, so its rows cannot be grouped in that way.")
        zones, own = compiler.read(table.zones), table.zones
        if isinstance(by, Node) and compiler.kind(by) == "features":
            places = compiler.vector(compiler.features(by))
            compiler.draft.explain(f"A feature goes with each of {places.name} that holds its middle, or with none.")
            arguments = {
                "groups": compiler.step("feature_places", features=zones, zones=compiler.read(places), as_names=True),
                "name": "place",
            }
        else:
            name = sources.column_called(compiler.with_columns(own), by if isinstance(by, str) else by["name"] or "")
            arguments = {
                "groups": compiler.column(own, name),
                "name": name,
            }
    table = table if table.time_key in kept else table.but(dates=without_dates(table.dates, reducer))
    how = {"reducer": reducer, "by": kept or None, "blanks": None if blanks else False}
    ref = compiler.step("reduce_rows", table=table.ref, **how, **arguments)
    if places and not kept:
        some = compiler.features(by) if compiler.features(by).patches else Features(places)
        every, of_nothing = _each(compiler, some, "feature_column"), 0 if reducer in _TOTALS else None
        ref = compiler.step("to_zones", table=ref, zones=every.ref, of_nothing=of_nothing)
        ref = compiler.step("under_key", table=ref, key="patch") if every.traced else ref
        return table.but(ref=ref, kind=kind, keys=every.keys, zones=every.zones, traced=every.traced)
    return table.but(ref=ref, kind=kind, keys=(*([arguments["name"]] if arguments else []), *kept))
