"""Terms as measured numbers: areas, shares, counts, lengths, columns, changes and their arithmetic."""

from collections.abc import Callable

from tiepoint.agents.grammar.building.features import file_of, grouping, narrowed, picked, ranking
from tiepoint.agents.grammar.building.ground import ground_of, places_in
from tiepoint.agents.grammar.building.layers import all_of, is_layer, is_series, names_in
from tiepoint.agents.grammar.building.objects import are_objects, counted, located, sized
from tiepoint.agents.grammar.building.scope import Scope, builds
from tiepoint.agents.grammar.joining import THINGS
from tiepoint.agents.grammar.terms import EVERYWHERE, Term, UnfitError, core, cover, term
from tiepoint.contracts.units import AREA_UNITS
from tiepoint.drafting.labels import at_hand
from tiepoint.queries import Amount, Node, call, kind_of
from tiepoint.queries.tree import items_of

LENGTHS = ("m", "km", "mi", "ft")


def in_periods(scope: Scope, measure: Callable[[Scope], Node], how: str = "mean") -> Node:
    """With a row for each date or period, if that was asked for."""
    step = scope.one("per")
    if step is None and not scope.dated and "time" in scope.peek("axis") and scope.take("axis"):
        step = "date"
    if step is None and not scope.dated and "years" in scope.peek("axis") and scope.take("axis"):
        step = "year"
    if (
        step is None
        and not scope.dated
        and scope.peek("plotted")
        and not scope.peek("by")
        and is_series(scope, scope.request)
    ):
        step = "date"
    scope.ledger.taken.add(("axis", "span"))
    if step is None:
        return measure(scope)
    if step == "hour" or (scope.peek("averaged") and scope.request.head in ("area", "share")):
        raise UnfitError  # In "where the annual mean is below 0", the year is the mean's and not the area's.
    node = measure(scope.without("per").but(dated=True))
    if step not in ("date", "day"):
        return call("over_time", node, how, per=step)
    if step == "day" and _is_subdaily(scope):
        return call("over_time", node, how, per=step)
    return node if scope.dated else by_date(node)


def _is_subdaily(scope: Scope) -> bool:
    names = names_in(scope.request)
    return bool(names) and len(scope.inputs.scenes_of(names[0])) > 2 * len(scope.inputs.dates_of(names[0])) > 0


def by_date(node: Node) -> Node:
    if node.operation == "opposite":
        return node.but(of=by_date(node["of"]))
    if node.operation not in ("area", "share", "over_space", "exists", "count"):
        raise UnfitError
    return node.but(by=[*items_of(node["by"]), "date"] if node["by"] else "date")


def is_classes(of: Term) -> bool:
    return core(of).head in ("classes", "bins")


@builds("number", "area")
def _area(scope: Scope, of: Term) -> Node:
    if scope.unit("%") or (of == cover("cloud") and not scope.peek("unit")):
        return _share(scope, of, of.head in ("change", "became"))
    unit = scope.unit(*AREA_UNITS, "pixels")
    unit = None if unit == "ha" else unit
    if of.head == "everywhere":
        return _area_of_places(scope, unit)
    if of.head in THINGS:
        if scope.inputs.inventory.scenes and of.head in ("attribute", "named"):
            raise UnfitError  # The features may be samples of a class that the imagery holds more of.
        return scope.but(modifiers=scope.modifiers | {("within", of)}).build("number", term("area", EVERYWHERE))
    if of.head == "change" and scope.inputs.holds("lossyear") and scope.peek("per") == ["year"]:
        return _loss_by_year(scope, of)
    if scope.peek("least"):
        return call("over_rows", _area_of(scope, term("patches", of)), "sum")
    keys = [file_of(scope, key) for key in scope.peek("by") if isinstance(key, Term) and key.head in THINGS]
    if is_classes(of) and (
        any(vector and vector.geometry == "point" for vector in keys)
        or any(one.head == "point" for one in scope.peek("within"))
    ):
        return _dominant(scope, of)

    def measure(inner: Scope) -> Node:
        ground = inner.plain.but(dated=inner.dated).build("classes" if is_classes(of) else "mask", of)
        where = grouping(inner)
        lines = where["by"]
        if isinstance(lines, Node) and lines.operation in ("features", "keep") and _is_of_lines(scope, lines):
            if unit:
                raise UnfitError  # So much of a road is a length.
            return call("length", lines, all_of([ground, *filter(None, [where["within"]])]), scope.unit(*LENGTHS))
        return call("area", ground, **where, unit=unit)

    return in_periods(scope, measure)


@builds("number", "dominant")
def _dominant(scope: Scope, of: Term) -> Node:
    return call("over_space", scope.plain.build("classes", of), "mode", **grouping(scope))


def _loss_by_year(scope: Scope, of: Term) -> Node:
    scope.take("per")
    area = scope.without("per").build("number", term("area", of))
    years = call("layer", "year of loss")
    return area.but(by=[*items_of(area["by"]), years] if area["by"] else years)


@builds("number", "area of")
def _area_of(scope: Scope, things: Term) -> Node:
    unit = scope.unit(*AREA_UNITS)
    if are_objects(things):
        if things.head == "top":
            return sized(scope, things, "area")
        return call("area", scope.plain.build("mask", things), **grouping(scope), unit=None if unit == "ha" else unit)
    if things.head == "top" and things.parts[1].parts[0].head == "size":
        return listing(scope, things)
    return call("area", picked(scope, things), unit=None if unit == "ha" else unit)


def _area_of_places(scope: Scope, unit: str | None) -> Node:
    """ "The area of the maize fields", "the area above 500 m", "the area of each class"."""
    places = scope.peek("within")
    if found := next(filter(are_objects, places), None):
        scope.ledger.taken.add(("within", found))
        return _area_of(scope.but(modifiers=scope.modifiers - {("within", found)}), found)
    if not scope.peek("by") and (sized := [one for one in places if one.has("patches") or one.has("size")]):
        scope.ledger.taken.add(("within", sized[0]))
        return _area_of(scope.but(modifiers=scope.modifiers - {("within", sized[0])}), sized[0])
    keys = [key for key in scope.peek("by") if isinstance(key, Term)]
    scope.ledger.taken.add(("axis", "rows"))
    if (classes := [key for key in keys if is_classes(key)]) and len(keys) > len(classes) == 1:
        scope.ledger.taken.add(("by", classes[0]))
        return _area(scope.but(modifiers=scope.modifiers - {("by", classes[0])}), classes[0])
    where = grouping(scope)
    by, within = list(items_of(where["by"])), where["within"]
    if not by and within is None and scope.inputs.holds("elevation") and scope.peek("land"):
        scope.assume("land", "Land is taken as ground above 0 m, which leaves out the sea and any land below it.")
        within = call("compare", call("layer", "elevation"), ">", Amount(0, "m"))
    if not by and within is None and not scope.inputs.inventory.scenes and len(scope.inputs.vectors) == 1:
        within = call("features", scope.inputs.vectors[0].name)
    if not by and within is None:
        raise UnfitError
    if by and isinstance(by[0], Node) and by[0].operation == "column" and not within:
        return call("over_rows", call("area", by[0]["of"], unit=unit), "sum", by=by[0])
    named, *others = [*keys, *places] or [EVERYWHERE]
    kinds = file_of(scope, named) if named.head == "named" and named.parts[2:] and not others else None
    if kinds and kinds.label_column and any(kinds.labels.count(name) > 1 for name in named.parts[1:]):
        features = within or by[0]  # The names are of classes, each with many features.
        column = call("column", features, kinds.label_column)
        return call("over_rows", call("area", features, unit=unit), "sum", by=column)
    if by and isinstance(by[0], Node) and by[0].operation != "column":
        is_features = by[0].operation not in ("layer", "bins")
        if is_features and within is not None:
            return call("area", within, by=where["by"], unit=unit)
        return call("area", by[0], by=by[1:] if by[2:] else by[1] if by[1:] else None, within=within, unit=unit)
    if within is None:
        raise UnfitError
    return call("area", within, by=where["by"], unit=unit)


@builds("number", "size")
def _size(scope: Scope) -> Node:
    if scope.rows is None:
        raise UnfitError
    unit = scope.unit(*AREA_UNITS)
    is_line = scope.rows.operation != "patches" and _is_of_lines(scope, scope.rows)
    return call("length", scope.rows) if is_line else call("area", scope.rows, unit=None if unit == "ha" else unit)


def _is_of_lines(scope: Scope, features: Node) -> bool:
    has_file = any(node.operation == "features" for node in features.walk())
    return has_file and scope.inputs.names.file_of(features).geometry == "line"


@builds("number", "share")
def _share(scope: Scope, of: Term, of_itself: bool = False) -> Node:
    scope.unit("%")
    if of.head == "everywhere" or {"before", -1} <= set(scope.peek("time")):
        raise UnfitError
    if core(of).head in THINGS and not scope.peek("whole") and not scope.peek("by") and not scope.peek("within"):
        return _share_of_its_file(scope, of)

    def measure(inner: Scope) -> Node:
        part = inner.plain.but(dated=inner.dated).build("classes" if is_classes(of) else "mask", of)
        where = grouping(inner)
        if of_itself:
            where["within"] = all_of([_as_it_was(part), *items_of(where["within"])])  # type: ignore[list-item]
        is_a_place = kind_of(part, scope.inputs.names) == "features"
        if is_a_place and not scope.peek("whole"):
            raise UnfitError
        return call("share", call("both", where["within"], part) if is_a_place else part, **where)

    is_daily = of.head == "test" and is_layer(of.parts[0]) and core(of.parts[2]).head == "constant"
    is_daily = is_daily and not all(map(scope.inputs.accumulates, names_in(of)))
    is_daily = is_daily and not scope.peek("averaged")
    if is_daily and is_series(scope, of) and not (scope.dated or scope.peek("per") or scope.peek("axis")):
        return call("over_time", measure(scope.but(dated=True)), "mean")
    return in_periods(scope, measure)


def _share_of_its_file(scope: Scope, things: Term) -> Node:
    """The "share of the area" that some features take up is of all the features."""
    if things.head not in ("named", "attribute") or at_hand(scope.inputs.inventory) or scope.inputs.shows_objects:
        raise UnfitError
    part, whole = (
        call("over_rows", call("area", one), "sum")
        for one in (picked(scope, things), call("features", things.parts[0]))
    )
    return call("convert", call("arithmetic", part, "/", whole), "%")


@builds("number", "share of total")
def _share_of_total(scope: Scope, of: Term) -> Node:
    if not scope.peek("by"):
        raise UnfitError
    scope.unit("%")
    if is_layer(of):
        parts = scope.without("unit").build("number", term("reduced", "sum", of))
        return call("convert", call("arithmetic", parts, "/", call("over_rows", parts, "sum")), "%")
    parts = scope.without("unit").build("number", term("area", of))
    if isinstance(by := parts["by"], Node) and by.operation in ("layer", "bins"):
        return call("share", by, within=all_of([parts["of"], *filter(None, [parts["within"]])]))
    return call("convert", call("arithmetic", parts, "/", parts.but(by=None)), "%")


def _as_it_was(change: Node) -> Node:
    """The whole of which a loss is a share."""
    lost = next((node for node in change.walk() if node.operation == "lost"), None)
    if lost is None:
        raise UnfitError
    earlier = {"during": lost["since"]} if lost["since"] else {"when": "before"}
    whole: Node = lost["of"].rewritten(lambda node: node.but(**earlier) if node.operation == "layer" else node)
    return whole


def as_exposure(features: Node, column: str | None) -> Node | None:
    """Parcels that an event hit have a measure of their own, which also marks those that were not seen."""
    test = features["where"] if features.operation == "keep" else None
    if test is None or test.operation != "hit" or features["of"].operation != "features":
        return None
    is_event = test["by"].operation == "layer" and test["by"]["name"] in ("burn", "flood", "water", "landslide")
    return call("exposure", test["by"], features["of"], value=column) if is_event else None


def listing(scope: Scope, things: Term) -> Node:
    if things.head == "those" and things.parts[0].head == "top":  # "The nearest that is not inside"
        (some, *order), test = things.parts[0].parts, things.parts[1]
        things = Term("top", (Term("those", (some, test)), *order))
    if are_objects(things):
        is_one = {"top": lambda: sized(scope, things, "area"), "furthest": lambda: located(scope, things)}
        return is_one[things.head]() if things.head in is_one else counted(scope, things)
    if things.head == "top":
        if things.has("patches"):
            features, scope = picked(scope, things.parts[0]), scope.without("within", "without")
            return ranking(scope, features, things.parts[1], things.parts[2] or 1)
        is_of_columns = things.parts[1].has("column", "money") and scope.peek("within")
        features, scope = (
            (picked(scope, things.parts[0]), scope.without("within", "without"))
            if is_of_columns
            else narrowed(scope, things.parts[0])
        )
        return ranking(scope, features, *things.parts[1:])
    if things.head == "things" and not scope.peek("within") and not scope.peek("without"):
        raise UnfitError
    features = picked(scope, things)
    if features.operation != "keep":
        if features.operation == "neighbours":
            return features
        if features.operation != "patches":
            raise UnfitError
        return call("area", features)
    test = features["where"]
    if test.operation == "compare" and test["left"].operation != "column":
        return call("keep", test["left"], test)
    return as_exposure(features, None) or features


def key_of(scope: Scope, features: Node) -> Node | None:
    """What features are grouped by: a column of theirs, or other features."""
    key = scope.one("by")
    if key is None or not isinstance(key, Term):
        if key:
            raise UnfitError
        return None
    return call("column", features, key.parts[1]) if key.head == "column" else scope.plain.build("features", key)


@builds("number", "count")
def _count(scope: Scope, things: Term) -> Node:
    if things.head in ("objects", "new"):
        return counted(scope, things)
    if scope.dated or things.head == "top":
        raise UnfitError
    features = picked(scope, things)
    key = scope.rows or key_of(scope, features)
    if key and not scope.rows and scope.unit("%"):
        return call("convert", call("arithmetic", call("count", features, by=key), "/", call("count", features)), "%")
    return (None if key else as_exposure(features, None)) or call("count", features, by=key)


@builds("number", "share by number")
def _share_by_number(scope: Scope, some: Term, every: Term) -> Node:
    scope.unit("%")
    part, whole = (call("count", picked(scope, things)) for things in (some, every))
    return call("convert", call("arithmetic", part, "/", whole), "%")


@builds("number", "length")
def _length(scope: Scope, things: Term) -> Node:
    """Of "roads that flooded", it is the flooded part."""
    if things.head == "those" and not things.parts[1].has("attribute", "column", "size"):
        scope.ledger.met.add(("within", things.parts[1]))
        return _length(scope.but(modifiers=scope.modifiers | {("within", things.parts[1])}), things.parts[0])
    if things.head == "things" and things.parts[0] in ("perimeter", "boundary") and not scope.peek("within"):
        return _perimeter(scope, things)
    features, scope = narrowed(scope, things)
    if scope.dated or not _is_of_lines(scope, features):
        raise UnfitError
    if scope.unit("%"):
        places = frozenset(one for one in scope.modifiers if one[0] == "within")
        return _part_of(scope.without("within"), term("length", things), Term("everywhere", (), places))
    if [key for key in scope.peek("by") if isinstance(key, Term) and file_of(scope, key) == file_of(scope, things)]:
        scope.one("by")
        scope = scope.without("by")
    zones = key_of(scope, features) if scope.rows is None else None if scope.rows == features else scope.rows
    return call("length", features, all_of(places_in(scope)), scope.unit(*LENGTHS), **({"by": zones} if zones else {}))


@builds("number", "perimeter")
def _perimeter(scope: Scope, place: Term, *_: str) -> Node:
    of = (
        picked(scope, place)
        if core(place).head in THINGS
        else all_of([ground_of(scope.plain, place), *places_in(scope)])
    )
    return call("perimeter", of, scope.unit(*LENGTHS))


@builds("number", "part of")
def _part_of(scope: Scope, total: Term, part: Term) -> Node:
    scope.unit("%")
    whole = scope.without("unit").build("number", total)
    scope.ledger.met.update(part.modifiers)
    places = {one for one in scope.modifiers | part.modifiers if one[0] == "within"}
    some = scope.without("unit").setting(part.modifiers | places).build("number", total)
    if total.head == "length" and not some["by"]:
        some, whole = (call("over_rows", one, "sum") for one in (some, whole))
    return call("convert", call("arithmetic", some, "/", whole), "%")


@builds("number", "nearest")
def _nearest(scope: Scope, over: Term, to: Term) -> Node:
    if over.head not in THINGS:
        if "everywhere" in (over.head, to.head) or to.head in THINGS:
            raise UnfitError
        return scope.setting({("within", over)}).build("number", term("reduced", "min", term("distance", to)))
    to = to.parts[0] if to.head == "patches" else to
    distances = scope.setting({("by", over)}).build("number", term("reduced", "min", term("distance", to)))
    return call("rank", distances, top=1, lowest=True)
