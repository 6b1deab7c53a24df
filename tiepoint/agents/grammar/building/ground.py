"""Places as ground to measure in: features where they are named, and otherwise masks."""

from tiepoint.agents.grammar.building.layers import all_of, names_in
from tiepoint.agents.grammar.building.places import describes_the_inputs, land_in
from tiepoint.agents.grammar.building.scope import Scope, builds
from tiepoint.agents.grammar.joining import THINGS, is_an_outline, is_plural
from tiepoint.agents.grammar.terms import Term, UnfitError, core, cover, term
from tiepoint.contracts.errors import NeedsInput
from tiepoint.queries import Amount, Node, call

_PERMANENT = Term("permanent")
_COLLECTIVE = ("property", "holding", "region", "catchment", "watershed", "lease", "neighbourhood", "zone")
_WRITTEN_PLACES = ("called", "point", "box")


def ground_of(scope: Scope, place: Term) -> Node:
    """Features where it names them, and otherwise a mask."""
    if place.head == "near":
        return call("buffer", ground_of(scope, place.parts[0]), _metres(place.parts[1]))
    if (raster := _raster_for(scope, place)) is not None:
        return raster
    return scope.build("features" if core(place).head in THINGS else "mask", place)


def _raster_for(scope: Scope, place: Term) -> Node | None:
    """A perimeter that no vector holds may be a raster of 1 and 0."""
    inputs = scope.inputs
    is_an_outline = place.head == "things" and place.parts[1] == "perimeter"
    if not is_an_outline or not inputs.mask_raster or any(vector.role != "area" for vector in inputs.vectors):
        return None
    return _raster(scope)


@builds("mask", "raster")
def _raster(scope: Scope) -> Node:
    if (raster := scope.inputs.mask_raster) is None:
        raise UnfitError
    mask = call("layer", f"file:{raster.name}")
    return call("compare", mask, "==", "1") if raster.is_timeless else call("compare", mask, ">", 0.5)


def _metres(length: Amount) -> Amount:
    return Amount(length.value) if length.unit == "m" else length


@builds("mask", "*")
def _as_ground(scope: Scope, place: Term) -> Node:
    if place.head not in (*THINGS, "near") or (place.has("objects") and place.head != "near"):
        raise UnfitError
    return ground_of(scope, place)


@builds("mask", "ring")
def _ring(scope: Scope, place: Term, width: Amount) -> Node:
    inside = ground_of(scope, place)
    return call("both", call("buffer", inside, _metres(width)), call("opposite", inside))


@builds("mask", "placed")
def _mask_placed(scope: Scope, of: Term) -> Node:
    scope.ledger.met.update(of.modifiers)
    own = scope.plain.setting(of.modifiers)
    parts = [] if of.head == "everywhere" else [own.plain.build("mask", of.bare)]
    if (found := all_of([*parts, *places_in(own)])) is None:
        raise UnfitError
    return found


def is_the_scene(scope: Scope, place: Term) -> bool:
    """ "The site", where no vector is given."""
    if place.head == "called":
        return describes_the_inputs(scope, place.parts[0])
    is_a_noun = place.head == "things" and place.parts[1] != "building" and _raster_for(scope, place) is None
    if not is_a_noun:
        return False
    vector, (noun, kind) = scope.inputs.vector_called(*place.parts), place.parts
    is_one_of_many = vector and vector.count > 1 and kind in ("zone", "town") and not is_plural(place)
    if (
        vector
        and is_one_of_many
        and noun not in _COLLECTIVE
        and scope.rows is None
        and not (scope.peek("by") or scope.request.has("named"))
    ):
        text = f"{vector.name} holds {vector.count} features. Name the {noun} meant, or ask for each or for all."
        choices = [scope.inputs.question.replace(f"the {noun}", one) for one in (f"each {noun}", *vector.labels[:20])]
        raise NeedsInput("region.which", text, None, choices if f"the {noun}" in scope.inputs.question else ())
    return vector is None


def _taken_apart(place: Term) -> tuple[Term, ...]:
    """With one feature there is nothing to pick: the people "of Newtown who were flooded" are in both."""
    some = place.parts[0] if place.head == "those" else None
    is_one = some and ((some.head == "named" and not some.parts[2:]) or is_an_outline(some))
    return place.parts if is_one else (place,)


def places_in(scope: Scope) -> list[Node]:
    def built(places: list[Term]) -> list[Node]:
        inner = scope.plain.but(dated=scope.dated)
        return [ground_of(inner.as_a_setting(place), place) for place in places]

    itself = scope.request.parts[:1] if scope.request.head == "area" else ()  # "Acres burned in the fire"
    places = [*scope.take("whole"), *(place for place in scope.take("within") if place not in itself)]
    places = [part for place in places for part in _taken_apart(place)]
    if any(place.head == "point" for place in places):  # A town's name beside its coordinates is the same place.
        places = [place for place in places if place.head != "called"]
    is_unplaced = not (scope.inputs.inventory.scenes or scope.inputs.vectors or scope.request.has(*_WRITTEN_PLACES))
    places += [Term("called", (name,)) for name in scope.peek("titled") if is_unplaced]
    if not places and scope.inputs.is_wide:  # "We have a claim in Leeds. Did it freeze?"
        places += [Term("called", (name,)) for name in scope.take("told of") if scope.inputs.is_a_place(name)]
    inside = [
        *built([place for place in places if not is_the_scene(scope, place)]),
        *land_in(scope, names_in(scope.request) or [name for place in places for name in names_in(place)]),
    ]
    outside = scope.take("without")
    if any(place.head == "things" and is_the_scene(scope, place) for place in outside):
        raise UnfitError
    if outside:
        scope.take("others")
    if _PERMANENT in outside:  # A flood is new water already.
        outside.remove(_PERMANENT)
        outside += [] if cover("flood") in scope.request.walk() else [term("quantified", "all", cover("water"))]
    return [*inside, *(call("opposite", place) for place in built(outside))]
