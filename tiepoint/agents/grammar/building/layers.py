"""What a term rests on, and the `layer` that each of its names stands for."""

from functools import reduce
from typing import Any

from tiepoint.agents.grammar.building import dates
from tiepoint.agents.grammar.building.scope import Scope, builds
from tiepoint.agents.grammar.terms import Term, UnfitError, core, layer
from tiepoint.queries import Node, call

_LEAVES = ("layer", "cover", "severity", "classes", "objects")


def names_in(of: Term) -> list[str]:
    """The layers that a term rests on, leaving out those of its modifiers."""
    if of.head == "given":
        return [node["name"] for node in of.parts[0].walk() if node.operation == "layer"]
    if of.head in ("layer", "cover", "objects"):
        return [of.parts[0]]
    if of.head in ("severity", "classes"):
        return ["burn" if of.head == "severity" else of.parts[0] or "land cover"]
    return [name for part in of.parts if isinstance(part, Term) for name in names_in(part)]


def is_series(scope: Scope, of: Term) -> bool:
    inner = scope.setting(of.parts[0].modifiers) if of.head == "bound" else scope
    return not of.has("change", "became", "indexed", "degree days") and any(
        dates.is_series(inner, name) for name in names_in(of)
    )


def is_layer(of: Term) -> bool:
    """Whether it has a value at each pixel before anything is reduced."""
    of = core(of)
    if of.head == "arithmetic":
        return all(is_layer(side) or side.head == "constant" for side in of.parts[:2])
    if of.head == "change":
        return is_layer(of.parts[0])
    return of.head in ("layer", "distance", "indexed", "degree days", "definition", "given")


def all_of(parts: list[Node], joint: str = "both") -> Node | None:
    return reduce(lambda left, right: call(joint, left, right), parts) if parts else None


def leaf(scope: Scope, name: str, **more: Any) -> Node:
    inputs = scope.inputs
    scope.ledger.taken.update(("source", layer(one)) for one in (name, name.removeprefix("air ")))
    named = [name for part in scope.request.walk() if part.head in _LEAVES for name in names_in(part)]
    others = [one for one in named if inputs.scenes_of(one)[:1] != inputs.scenes_of(name)[:1]]
    is_a_map = bool(inputs.scenes_of(name)) and all(scene.is_timeless for scene in inputs.scenes_of(name))
    is_idle = inputs.is_backdrop(name) or (is_a_map and not dates.dates_in_force(scope, name))
    lies_under = inputs.is_map(name) and not scope.paired and not all(map(inputs.is_map, named))
    is_of_an_event = any(map(inputs.is_event, named))
    lies_under = lies_under and (not is_a_map or (is_of_an_event and not scope.has_own_time))
    if lies_under or (is_idle and (others or not inputs.inventory.scenes or name not in named) and name != "imagery"):
        return call("layer", name)
    more |= {"sensor": scope.one("sensor"), "modality": scope.one("modality"), "files": _files_named(scope)}
    if name == "severity" or more.get("severity"):
        more["graded_by"] = scope.one("graded by")
    if scope.paired:
        return call("layer", name, **more)
    return call(
        "layer", name, **(dates.of_an_event if inputs.is_event(name) else dates.of_a_layer)(scope, name), **more
    )


def _files_named(scope: Scope) -> str | None:
    """ "The Ridge fire", of a folder that holds several."""
    places = [one.parts[0] for one in scope.request.walk() if one.head == "called"]
    names = {name for name in (*scope.peek("titled"), *scope.peek("file"), *places) if scope.inputs.picks_files(name)}
    if len(names) > 1:
        raise UnfitError
    scope.ledger.taken.update(("file", name) for name in names)
    return next(iter(names), None)


def between_dates(scope: Scope, operation: str, of: Term, **more: Any) -> Node:
    if not (names := names_in(of)) or any(map(scope.inputs.is_event, names)) or of.has("change", "quantified"):
        raise UnfitError
    ends = dates.of_a_change(scope, names[0])
    inner = scope.but(paired=True).build("values" if operation == "change" else "mask", of)
    if during := ends.pop("during", None):
        inner = inner.rewritten(lambda node: node.but(during=during) if node.operation == "layer" else node)
    return call(operation, inner, **ends, **more)


@builds("values", "given")
@builds("mask", "given")
def _given(_: Scope, node: Node) -> Node:
    """A part of the query that is followed up."""
    return node
