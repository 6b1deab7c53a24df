"""A request as a query's outputs."""

from typing import NamedTuple

from tiepoint.agents.grammar.building import dates
from tiepoint.agents.grammar.building.changes import net_of
from tiepoint.agents.grammar.building.features import picked
from tiepoint.agents.grammar.building.ground import ground_of, places_in
from tiepoint.agents.grammar.building.layers import all_of, is_layer, names_in
from tiepoint.agents.grammar.building.objects import are_objects
from tiepoint.agents.grammar.building.scope import Ledger, Scope
from tiepoint.agents.grammar.building.spelling_out import spelt_out
from tiepoint.agents.grammar.building.tables import listing
from tiepoint.agents.grammar.building.tidying import on_common_ground, tidied
from tiepoint.agents.grammar.building.values import usual_reducer
from tiepoint.agents.grammar.dated_columns import DATED, dated_columns
from tiepoint.agents.grammar.inputs import Inputs
from tiepoint.agents.grammar.joining import THINGS
from tiepoint.agents.grammar.terms import Modifiers, Term, UnfitError, core, cover, term
from tiepoint.agents.lexer.stretches import Stretch
from tiepoint.contracts.errors import NeedsInput
from tiepoint.drafting.labels import at_hand
from tiepoint.queries import Node, call, kind_of
from tiepoint.queries.operations import QueryError
from tiepoint.state import Note

_HARMLESS = (
    "new", "topic", "everywhere", "versus", "titled", "anywhere", "plotted", "land", "pointed", "pictures", "given",
    "claimed", "spoken of", "told of", "of it", "averaged", "at all",
)  # fmt: skip
_PICTURES = frozenset({"true colour", "false colour"})
_MOST_COMBINATIONS = 24


class Built(NamedTuple):
    asked: tuple[Node, ...]
    beside: tuple[tuple[str, Node], ...]
    """Not asked for, but needed to judge what was: the gain and the net of a loss."""
    notes: tuple[Note, ...]


def built(request: Term, inputs: Inputs, inherited: Modifiers = frozenset()) -> Built:
    """`inherited` are an earlier sentence's modifiers, which hold where they fit. Raises `UnfitError`."""
    asked: list[Node] = []
    beside: list[tuple[str, Node]] = []
    ledger = Ledger()
    try:
        is_taught = any(kind == "labelled" for kind, _ in request.modifiers | inherited)
        for at, one in enumerate(spelt_out(request.rewritten(_as_taught) if is_taught else request)):
            if at >= _MOST_COMBINATIONS:
                raise UnfitError
            one = _with_its_column(one, inputs, inherited)
            ledger.met.update(one.modifiers)
            scope = Scope(inputs, one, ledger, inherited).setting(one.modifiers)
            nodes = [tidied(node, inputs) for node in _outputs(scope, one.bare)]
            asked += (estimates := [_estimated(scope, node) for node in nodes])
            beside += ((name, tidied(node, inputs)) for name, node in _beside(scope, one.bare) if estimates == nodes)
            _settle_the_rest(scope)
        for node in asked:
            kind_of(node, inputs.names)
    except QueryError:
        raise UnfitError from None
    if any(kind not in _HARMLESS for kind, _ in ledger.met - ledger.taken):
        raise UnfitError
    return Built(
        tuple(dict.fromkeys(asked)), tuple(beside if len(asked) == 1 else ()), tuple(dict.fromkeys(ledger.notes))
    )


def _with_its_column(request: Term, inputs: Inputs, inherited: Modifiers) -> Term:
    """Of columns that are named by their dates, that of the date asked about."""
    dated = next((one for one in request.walk() if DATED in one.parts), None)
    if dated is None:
        return request
    columns = dated_columns(inputs.vector(dated.parts[0]))
    times = [[time for kind, time in some if kind == "time"] for some in (request.modifiers, inherited)]
    asked = dates.stretches_in(times[0] or times[1])
    held = [
        name for name, (first, last) in columns.items() if all(one.first <= last and first <= one.last for one in asked)
    ]
    if any("time" in one.kinds for one in list(request.walk())[1:]) or asked[1:] or not held:
        raise UnfitError
    if held[1:]:
        choices = [f"{inputs.question.rstrip('?. ')} in {name}" for name in held if not asked]
        raise NeedsInput("table.column", f"{dated.parts[0]} has a column for each date. Which is meant?", None, choices)

    def named(one: Term) -> Term:
        return one._replace(parts=tuple(held[0] if part == DATED else part for part in one.parts))

    return (request if inputs.inventory.scenes else request.without("time")).rewritten(named)


def _as_taught(one: Term) -> Term:
    """Where a map is learned from labelled features, their labels name its classes."""
    if one.head in ("attribute", "named") and len(one.parts) == 2 + (one.head == "attribute"):
        return cover(f"class:{one.parts[-1].lower()}").plus(one.modifiers)
    is_of_kinds = one.head == "column" or one.bare == Term("classes", (None,))
    return Term("classes", ("land cover",), one.modifiers) if is_of_kinds else one


def _outputs(scope: Scope, request: Term) -> list[Node]:
    head, parts = request.head, request.parts
    if head == "map" and parts[0].head == "perimeter" and parts[0].parts[1:]:
        head, parts = "perimeter", parts[0].parts
    if head == "perimeter" and parts[1:] and not scope.peek("unit"):
        head, parts = "map", (term("area", parts[0]),)
    if head == "map" and parts[0].head == "area" and scope.peek("least"):
        return [picked(scope, term("patches", parts[0].parts[0]))]
    if head == "map" or (
        scope.peek("pixels")
        and head in ("reduced", "trend", "dates", "when", "change", "usable")
        and not scope.peek("by")
        and not (head == "reduced" and not is_layer(parts[1]))
    ):
        return [_map(scope, parts[0] if head == "map" else request)]
    if head == "where":
        scope.ledger.taken.add(("axis", "span"))
    if head == "where" and parts[0].head == "area" and any(map(scope.inputs.is_event, names_in(parts[0]))):
        return [scope.setting({("by", "sector")}).build("number", term("rank", parts[0], parts[1] < 0, None))]
    if head == "where" and not is_layer(parts[0]):
        shown = _map(scope, parts[0])
        return [call("over_space", shown, "max" if parts[1] > 0 else "min"), shown]
    if head == "where":
        is_a_total = is_layer(parts[0]) and usual_reducer(scope, parts[0]) == "sum"
        of = term("reduced", "sum", parts[0]) if is_a_total else parts[0]
        extreme = scope.build("number", term("reduced", "max" if parts[1] > 0 else "min", of))
        shown = _map(scope, parts[0])
        return [extreme] if extreme["of"] == shown and shown.operation == "layer" else [extreme, shown]
    if head == "outlined":
        if not are_objects(parts[0]):
            return [picked(scope, parts[0]) if parts[0].head in ("things", "file") else listing(scope, parts[0])]
        return [_map(scope, term("area", parts[0]))]
    if head == "centre":
        return [call("centre", picked(scope, parts[0]) if parts[0].head in THINGS else _whole_of(scope, parts[0]))]
    if head == "about":
        return [call("about", parts[0])]
    if head == "list":
        return [listing(scope, parts[0])]
    if head in ("whether", "any"):
        return [scope.build("truth", parts[0] if head == "whether" else request)]
    if head == "compared":
        is_against_before = ("time", "before") in core(parts[1]).modifiers and not scope.peek("time")
        own = scope.setting({("time", "after")} if is_against_before else set())
        first, second = (own.build("number", side) for side in parts)
        return _side_by_side(scope, first, second)
    times = scope.peek("time")
    is_two_dates = len(times) == 2 and all(
        isinstance(time, str) or (isinstance(time, Stretch) and not time.lead) for time in times
    )
    takes_both = request.has("change", "became", "transitions") or any(map(scope.inputs.is_event, names_in(request)))
    if is_two_dates and scope.peek("versus") and not takes_both:
        scope.take("time")
        in_order: list[object] = [*dates.stretches_in(times)] or ["before", "after"]
        first, second = (
            scope.setting({("time", time)}).build("number", request) for time in in_order * (2 // len(in_order))
        )
        return _side_by_side(scope, first, second)
    return [scope.build("number", request)]


def _whole_of(scope: Scope, ground: Term) -> Node | None:
    return all_of([ground_of(scope.plain, ground), *places_in(scope)])


def _side_by_side(scope: Scope, first: Node, second: Node) -> list[Node]:
    """With their difference, which of two dates is the later less the earlier."""
    days = [
        [str(one["during"] or {"before": "a", "after": "b"}.get(one["when"], "")) for one in side.walk()]
        for side in (first, second)
    ]
    is_in_order = max(days[0]) < max(days[1])
    first, second = on_common_ground(first, second, scope.inputs) or (first, second)
    return [first, second, call("arithmetic", *((second, "-", first) if is_in_order else (first, "-", second)))]


def _estimated(scope: Scope, node: Node) -> Node:
    """An area as reference points correct it. On a map of change, what was lost is a class of its own."""
    is_asked = scope.inputs.is_sampled or scope.peek("corrected") or scope.peek("confidence")
    if not is_asked or node.operation not in ("area", "share") or node["by"]:
        return node
    of, change = node["of"], None
    if scope.inputs.is_sampled and len(scope.inputs.inventory.scenes) == 1 and of.operation in ("lost", "gained"):
        of, change = of["of"], "decrease" if of.operation == "lost" else "increase"
    scope.take("corrected")
    level = scope.one("confidence")
    unit = "%" if node.operation == "share" else node["unit"]
    return call("estimate", of, node["within"], unit, level and round(100 * level, 6), scope.one("design"), change)


def _map(scope: Scope, of: Term) -> Node:
    if of.head == "bound" and is_layer(of) and "per" in core(of).kinds:  # "A map of annual rain"
        of = Term("reduced", (usual_reducer(scope, of), core(of).bare), core(of).modifiers)
    if of.head == "layer" and of.parts[0] in _PICTURES:  # A picture of a fire shows the ground around it too.
        events = {one for one in scope.modifiers if one[0] == "within" and one[1].head == "cover"}
        scope.ledger.taken.update(events)
        scope = scope.but(modifiers=scope.modifiers - events)
    if of.head == "area":
        sort = "classes" if core(of.parts[0]).head in ("classes", "bins") else "mask"
        layer = scope.plain.build(sort, of.parts[0])  # type: ignore[arg-type]
    elif unit := scope.unit("°C", "°F", "K", "ft", "inch", "mm", "m", "°", *["%"] * (of.parts == ("slope",))):
        layer = call("convert", scope.without("within", "without", "unit").build("values", of), unit)
    else:
        layer = scope.without("within", "without").build("values", of)
    scope.take("pixels")
    if layer["per"]:
        raise UnfitError  # There would be a map for each period.
    if (ground := all_of(places_in(scope))) is None:
        return layer
    if layer.operation == "bins":
        return layer.but(of=call("where", layer["of"], ground))
    return call("where", layer, ground)


def _beside(scope: Scope, request: Term) -> list[tuple[str, Node]]:
    request = request.parts[1] if request.head == "reduced" and request.parts[0] == "sum" else request
    if request.head == "any" and request.parts[0].head == "those" and request.parts[0].parts[0].head == "named":
        some, test = request.parts[0].parts
        scope, request = scope.but(modifiers=scope.modifiers | {("within", some)}), term("whether", test)
    request = request.parts[0] if request.head == "whether" and request.parts[0].head == "some" else request
    if request.head == "change" and request.parts[0].head == "area" and scope.take("gross"):
        request = term("area", term("change", request.parts[0].parts[0], -1, True))
    if any(isinstance(key, Term) and key.has("classes") for key in scope.peek("by")):
        return []
    if (
        request.head not in ("area", "whether", "some")
        or (change := request.parts[0]).head != "change"
        or not change.parts[2]
    ):
        return []
    try:
        lost, gained = (
            scope.build("number", term("area", term("change", change.parts[0], way, True))) for way in (-1, 1)
        )
    except UnfitError:
        return []
    if lost.operation != "area" or (lost["of"].operation, gained["of"].operation) != ("lost", "gained"):
        return []
    return [("lost", lost), ("gained", gained), ("net", net_of(lost))]


def _settle_the_rest(scope: Scope) -> None:
    """Modifiers that only repeat what the inputs or the rest of the request say."""
    inputs = scope.inputs
    names = names_in(scope.request)
    for event in scope.peek("cause"):
        if (
            event in scope.request.bare.walk()
            or scope.request.has("change", "severity", "objects")
            or "severity" in names
            or not _PICTURES.isdisjoint(names)
        ):
            scope.take("cause")
    if scope.take("labelled") and not at_hand(inputs.inventory):
        raise NeedsInput(
            "labels.missing", "Which file holds the labelled points or polygons to learn from?", "--labels"
        )
    for count in scope.peek("dates counted"):
        if names and len(dates.dates_in_force(scope, names[0])) == count:
            scope.take("dates counted")
    for name in scope.peek("file"):
        if name in inputs.around.input_names and not inputs.picks_files(name):
            scope.take("file")
