"""Terms as what a trained model finds: objects, their number, sizes and places, and the kind of a scene."""

from tiepoint.agents.grammar.building.features import grouping
from tiepoint.agents.grammar.building.ground import places_in
from tiepoint.agents.grammar.building.layers import all_of, between_dates, leaf
from tiepoint.agents.grammar.building.scope import Scope, builds
from tiepoint.agents.grammar.joining import CLEAR_ENOUGH, CLOUDY_PERCENT
from tiepoint.agents.grammar.terms import Term, UnfitError, cover, term
from tiepoint.contracts.units import AREA_UNITS
from tiepoint.queries import Node, call
from tiepoint.state import Subject

_LENGTHS = ("m", "km", "mi", "ft")


def are_objects(things: Term) -> bool:
    return things.head in ("objects", "new") or (things.head in ("top", "furthest", "bound") and things.has("objects"))


@builds("mask", "objects")
def _objects(scope: Scope, name: str) -> Node:
    is_known = scope.inputs.names.subject(name) == Subject(kind="objects", name=name)
    return leaf(scope, name if is_known else f"objects:{name}", pointed=bool(scope.take("pointed")))


@builds("mask", "new")
def _new(scope: Scope, things: Term) -> Node:
    return between_dates(scope, "gained", things)


def counted(scope: Scope, things: Term) -> Node:
    where = grouping(scope)
    if scope.dated or scope.one("per") == "date":
        where["by"] = where["by"] or "image"
    return call("count", scope.plain.build("mask", things), **where)


def sized(scope: Scope, things: Term, dimension: str, how: str | None = None) -> Node:
    """Of the largest or smallest, of one that is pointed at, or a statistic of all."""
    pick = None
    if things.head == "top":
        things, best, count = things.parts
        if best.parts[0].head != "size" or count not in (None, 1):
            raise UnfitError
        pick = "largest" if best.parts[1] > 0 else "smallest"
    unit = scope.unit(*(AREA_UNITS if dimension == "area" else _LENGTHS))
    return call("size", scope.plain.build("mask", things), dimension, how, pick, all_of(places_in(scope)), unit)


builds("number", "dimension")(sized)


@builds("number", "share of objects")
def _share_of_buildings(scope: Scope, things: Term) -> Node:
    if not things.parts[0].endswith(" building"):
        raise UnfitError
    scope.unit("%")
    return call("share_of_buildings", scope.plain.build("mask", things), all_of(places_in(scope)))


@builds("number", "spacing")
def _spacing(scope: Scope, things: Term, is_farthest: bool) -> Node:
    if not are_objects(things):
        raise UnfitError
    mask = scope.plain.build("mask", things)
    return call("spacing", mask, is_farthest, all_of(places_in(scope)), scope.unit(*_LENGTHS))


@builds("number", "locate")
def located(scope: Scope, things: Term) -> Node:
    things, toward = things.parts if things.head == "furthest" else (things, None)
    if things.head != "objects":
        raise UnfitError
    scope.take("pointed")
    return call("locate", scope.plain.without("pointed").build("mask", things), toward, all_of(places_in(scope)))


def clear_enough(scope: Scope) -> Term:
    scope.assume("definition", f"A date counts as clear if under {CLOUDY_PERCENT}% of the ground is hidden by cloud.")
    return CLEAR_ENOUGH


@builds("number", "usable")
def _usable(scope: Scope) -> Node:
    if scope.peek("by") or scope.peek("per"):
        return scope.build("number", term("dates", clear_enough(scope), "date"))
    return call("usable_scenes", leaf(scope, "imagery"), all_of(places_in(scope)))


@builds("values", "usable")
def _clear_looks(scope: Scope) -> Node:
    return scope.build("values", term("dates", term("not", cover("cloud")), "date"))
