"""Terms as a yes or no: of the whole, of each feature, or of each date."""

from typing import Any

from tiepoint.agents.compiling.leaves import written_period
from tiepoint.agents.grammar.building import dates
from tiepoint.agents.grammar.building.features import file_of, grouping, narrowed, picked
from tiepoint.agents.grammar.building.ground import ground_of, places_in
from tiepoint.agents.grammar.building.layers import all_of, is_layer, is_series, names_in
from tiepoint.agents.grammar.building.objects import are_objects
from tiepoint.agents.grammar.building.reductions import keys_of, series_of, truth_by_date
from tiepoint.agents.grammar.building.scope import Scope, builds
from tiepoint.agents.grammar.building.tables import is_classes
from tiepoint.agents.grammar.building.thresholds import constant_for, in_its_unit, with_margin
from tiepoint.agents.grammar.terms import Term, UnfitError, core, term
from tiepoint.contracts.errors import NeedsInput
from tiepoint.queries import Amount, Node, call

_LAGGING_DEVIATIONS = 1
_LASTING_PERCENT = 75
_YEAR_DAYS = 366


def _is_of_numbers(test: Term) -> bool:
    """Whether its parts are tested one by one, and not joined on the ground first."""
    return test.has("test", "attribute", "lagging")


@builds("truth", "*")
def _of_ground(scope: Scope, ground: Term) -> Node:
    is_near_too = scope.rows is not None and ground.head == "both" and ground.has("near")
    if is_near_too and any(part.head == "not" and not part.has("near") for part in ground.parts):
        # One that is near a thing and not hit by it has no part in it, and is not merely partly outside.
        return call("both", *(scope.build("truth", part) for part in ground.parts))
    mask = ground_of(scope.plain.but(dated=scope.dated), ground)
    is_a_change = ground.has("change", "became")
    is_polygons = scope.rows is not None and _geometry(scope, scope.rows) == "polygon"
    if scope.rows is not None and not (is_a_change and is_polygons) and not scope.dated:
        return call("hit", scope.rows, mask, Amount(0) if is_polygons and scope.peek("at all") else None)
    scope.ledger.taken.add(("axis", "span"))
    return call("exists", mask, **grouping(scope))


@builds("truth", "meaning")
def _meant(scope: Scope, ground: Term, test: Term) -> Node:
    """ "Dry days (under 1 mm)": the test is of the date or the feature, as it would be alone."""
    if ground.head in ("test", "vague") and (scope.dated or scope.rows is not None):
        return scope.build("truth", test)
    return _of_ground(scope, Term("meaning", (ground, test)))


@builds("truth", "some")
def _some(scope: Scope, ground: Term) -> Node:
    """Whether there is any such ground, where a bare test would be of the mean."""
    if ground.head == "everywhere" and len(scope.peek("within")) > 1:
        return call("exists", all_of(places_in(scope)))
    return _of_ground(scope, ground)


def _geometry(scope: Scope, features: Node) -> str:
    has_file = any(node.operation == "features" for node in features.walk())
    return scope.inputs.names.file_of(features).geometry if has_file else "polygon"


def _joined(joint: str) -> None:
    def build(scope: Scope, left: Term, right: Term) -> Node:
        whole = Term(joint, (left, right))
        is_of_ground = not _is_of_numbers(whole) or (scope.rows is None and not scope.dated and whole.has("cover"))
        if is_of_ground and not whole.has("area", "share"):
            return _of_ground(scope, whole)
        return call(joint, scope.build("truth", left), scope.build("truth", right))

    builds("truth", joint)(build)


_joined("both")
_joined("either")


@builds("truth", "not")
def _not(scope: Scope, test: Term) -> Node:
    return call("opposite", scope.build("truth", test))


@builds("truth", "attribute")
def _attribute(scope: Scope, file: str, column: str, *values: str) -> Node:
    if scope.rows is None or scope.inputs.names.file_of(scope.rows).name != file:
        return _of_ground(scope, Term("attribute", (file, column, *values)))
    found = all_of([call("compare", call("column", scope.rows, column), "==", value) for value in values], "either")
    assert found is not None
    return found


@builds("truth", "quantified")
def _quantified(scope: Scope, which: str, test: Term) -> Node:
    if scope.peek("anywhere") and scope.rows is None:
        return _of_ground(scope, Term("quantified", (which, test)))
    found = call("over_time", truth_by_date(scope, test, "date"), "all" if which == "all" else "any")
    return call("opposite", found) if which == "never" else found


@builds("truth", "crossed")
def _crossed(scope: Scope, test: Term) -> Node:
    return _quantified(scope, "any", test) if is_series(scope, test) else scope.build("truth", test)


@builds("truth", "lagging")
def _lagging(scope: Scope, of: Term, way: str, is_lasting: bool = False) -> Node:
    side = "below" if way == "<" else "above"
    if is_lasting:
        scope.assume("definition", f"A zone stands out if {side} the zones' mean on {_LASTING_PERCENT}% of its dates.")
        curves = series_of(scope, of)
        is_apart = call("compare", curves, way, call("over_rows", curves, "mean"))
        return call("compare", call("over_time", is_apart, "mean"), ">=", Amount(_LASTING_PERCENT, "%"))
    text = f"A zone stands out if it is more than {_LAGGING_DEVIATIONS} standard deviation {side} the zones' mean."
    scope.assume("definition", text)
    table = scope.build("number", of)
    centre, deviation = (call("over_rows", table, how) for how in ("mean", "std"))
    return call("compare", table, way, call("arithmetic", centre, "-" if way == "<" else "+", deviation))


@builds("truth", "test")
def _test(scope: Scope, of: Term, operator: str, other: Term) -> Node:
    is_a_sign = other.head == "constant" and other.parts[0].value == 0 and of.head == "change"
    if scope.peek("anywhere") and is_layer(of) and scope.rows is None:
        return _of_ground(scope, Term("test", (of, operator, other)))
    is_open = all(stretch.lead for stretch in dates.stretches_in(scope.peek("time")))
    is_long = any(len(dates.dates_in_force(scope, name)) > 2 for name in names_in(of)) or "years" in scope.peek("axis")
    is_long = is_long or (not scope.inputs.inventory.scenes and is_series(scope, of.parts[0] if is_a_sign else of))
    if is_a_sign and is_open and is_long:
        operator = "<" if of.parts[1] < 0 else operator
        of = term("trend", of.parts[0])
    if of.head in ("area", "share") and is_classes(of.parts[0]):
        raise UnfitError  # One class's area is not that of every class.
    if is_layer(of) and core(other).head == "area":
        raise UnfitError
    if other.head == "usual":
        return call("compare", scope.build("number", term("anomaly", of)), operator, 0)
    if core(other).head == "same" and not scope.peek("time") and "time" in core(other).kinds:
        scope = scope.setting({("time", -1)})
    left = in_its_unit(scope, of, other).build("number", of)
    right = _held_against(scope, of, left, other)
    if of.head == "season" and of.parts[1] != "length":
        left, right = (_into_its_year(scope, side) for side in (left, right))
    return call("compare", left, operator, right)


def _into_its_year(scope: Scope, onset: Node) -> Node:
    """A season is later than another by its day of the year. A curve of several years has no one such day."""
    curve = next(node for node in onset.walk() if node.operation == "layer")
    period = written_period(curve["during"]) if isinstance(curve["during"], str) else None
    shown = [first for first, _ in scope.inputs.dates_of(curve["name"])]
    days = [period.first, period.last] if period and period.first and period.last else shown
    if not days or (max(days) - min(days)).days > _YEAR_DAYS:
        raise NeedsInput("question.year", "Which year's season is meant?", "--datetime")
    return call("arithmetic", onset, "-", f"{min(days).year}-01-01")


def _held_against(scope: Scope, of: Term, left: Node, other: Term) -> Any:
    def overall(how: str) -> Node:
        if scope.dated and not scope.rows:
            return call("over_time", left, how)
        if "rows" in keys_of(left):
            return call("over_rows", left, how)
        return scope.without("within").build("number", term("reduced", how, of))

    match other.head:
        case "constant":
            return constant_for(of, other.parts[0])
        case "overall":
            if not (scope.dated or "rows" in keys_of(left) or scope.peek("within")):
                raise UnfitError
            return overall(other.parts[0])
        case "margin":
            deviation = overall("std") if other.parts[1].unit == "std" else None
            return with_margin(_held_against(scope, of, left, other.parts[0]), other.parts[1], deviation)
    inner = core(other)
    is_one_place = "within" in inner.kinds or (inner.head == "reduced" and inner.bare == of)
    same = Term("bound", (of.plus(inner.modifiers),)) if inner.head == "same" else other
    if inner.head == "same" and of.head == "bound":
        same = Term("bound", (core(of).plus(inner.modifiers),))
    return (scope.but(rows=None).without("by") if is_one_place else scope).build("number", same)


@builds("truth", "any")
def _any(scope: Scope, things: Term, which: str) -> Node:
    """ "Did any parcel burn?", "Is F3 greener than F4?"."""
    if are_objects(things):
        return call("exists", scope.plain.build("mask", things), **grouping(scope))
    if things.has("top"):
        raise UnfitError
    if things.head != "those":
        if things.head == "things" and not (scope.peek("within") or scope.peek("without")):
            raise UnfitError  # The features are given, so nobody asks whether there are any.
        return call("compare", call("count", picked(scope, things)), ">", 0)
    some, test = things.parts
    is_one = core(some).head in ("named", "point", "box", "called", "furthest")
    if some.head == "named" and scope.inputs.vector(some.parts[0]).labels.count(some.parts[1]) > 1:
        is_one = which == "any" and not test.has("quantified")
    is_one = is_one or (some.head == "things" and ((vector := file_of(scope, some)) is None or vector.count == 1))
    if is_one or (which == "any" and not _is_of_numbers(test)):
        if test.head == "not" and not is_one:
            return call("compare", call("count", picked(scope, things)), ">", 0)
        return scope.but(modifiers=scope.modifiers | {("within", some)}).build("truth", test)
    features, scope = narrowed(scope, some)
    return call("over_rows", scope.but(rows=features).build("truth", test), which)


@builds("number", "which classes")
def _which_classes(scope: Scope, classes: Term, limit: Term) -> Node:
    if limit.head != "limit" or limit.parts[1].head != "constant":
        raise UnfitError
    number = limit.parts[1].parts[0]
    table = scope.build("number", term("share" if number.unit == "%" else "area", classes))
    return call("keep", table, call("compare", table, limit.parts[0], number))
