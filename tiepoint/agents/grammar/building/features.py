"""Terms as features, and where and by what a measure is taken."""

from typing import Any

from tiepoint.agents.compiling.measures import conjuncts
from tiepoint.agents.grammar.building.ground import ground_of, is_the_scene, places_in
from tiepoint.agents.grammar.building.layers import all_of
from tiepoint.agents.grammar.building.scope import Scope, builds
from tiepoint.agents.grammar.joining import THINGS, is_plural
from tiepoint.agents.grammar.terms import Term, UnfitError, core, term
from tiepoint.contracts.errors import NeedsInput
from tiepoint.queries import Node, call
from tiepoint.sources.vectors.columns import texts
from tiepoint.state import Vector


def file_of(scope: Scope, things: Term) -> Vector | None:
    """The vector that some features are from."""
    things = core(things)
    if things.head in ("those", "top", "counted", "furthest"):
        return file_of(scope, things.parts[0])
    if things.head == "things" and not (
        things.parts[1] == "perimeter" and scope.inputs.mask_raster and not scope.inputs.vectors
    ):
        try:
            return scope.inputs.vector_called(*things.parts)
        except NeedsInput:
            if things.parts[1] == "building":
                raise UnfitError from None  # A detector may find them, or a list of properties hold them.
            raise
    return scope.inputs.vector(things.parts[0]) if things.head in ("file", "named", "attribute", "column") else None


@builds("features", "file")
def _file(scope: Scope, name: str) -> Node:
    return scope.base or call("features", name)


@builds("features", "things")
def _things(scope: Scope, noun: str, kind: str) -> Node:
    if (vector := file_of(scope, Term("things", (noun, kind)))) is None:
        raise UnfitError
    return _file(scope, vector.name)


@builds("features", "counted")
def _counted(scope: Scope, things: Term, count: float) -> Node:
    """ "The 60 homes" are all of them, or else which is not known."""
    vector = file_of(scope, things)
    if vector and things.head == "attribute":
        vector = vector.but(count=sum(text in things.parts[2:] for text in texts(vector, things.parts[1])))
    if vector is None or vector.count != count:
        raise UnfitError
    return scope.build("features", things)


@builds("features", "named")
def _named(scope: Scope, file: str, *labels: str) -> Node:
    if scope.base and scope.base.operation != "features":
        raise UnfitError
    return call("features", file if scope.inputs.vector(file).count == 1 else list(labels) if labels[1:] else labels[0])


@builds("features", "centres")
def _centres(scope: Scope, things: Term) -> Node:
    return call("centres", scope.build("features", things))


@builds("features", "point")
def _point(_: Scope, *degrees: float) -> Node:
    return call("point", *degrees)


@builds("features", "box")
def _box(_: Scope, *degrees: float) -> Node:
    return call("box", *degrees)


@builds("features", "attribute")
def _with_attribute(scope: Scope, file: str, *rest: str) -> Node:
    return _those(scope, Term("file", (file,)), Term("attribute", (file, *rest)))


@builds("features", "those")
def _those(scope: Scope, things: Term, test: Term) -> Node:
    if test.head == "borders":
        some = scope.but(base=None).build("features", test.parts[0])
        return call("neighbours", _file(scope, scope.inputs.names.file_of(some).name), some)
    features = scope.build("features", things)
    if (
        things.head == "things"
        and (vector := file_of(scope, things))
        and vector.count == 1
        and test.has("layer", "not", "size")
    ):
        raise UnfitError  # There is nothing to pick from, so it is the ground inside that is tested.
    return call("keep", features, scope.plain.but(rows=features).build("truth", test))


@builds("features", "patches")
def _patches(scope: Scope, ground: Term) -> Node:
    patches = call("patches", scope.plain.build("mask", ground))
    if too_small := scope.one("least"):
        return call("keep", patches, call("opposite", scope.plain.but(rows=patches).build("truth", too_small)))
    return patches


def ranking(scope: Scope, features: Node, best: Term, count: float | None) -> Node:
    of, way = best.parts
    if count is not None and (count < 1 or count % 1):
        raise UnfitError
    return call("rank", scope.but(rows=features, base=None).build("number", of), top=count, lowest=way < 0)


@builds("features", "top")
def _top(scope: Scope, things: Term, best: Term, count: float | None) -> Node:
    if things.head == "top" and not things.parts[2]:
        raise UnfitError  # There is one left to pick from.
    return call("zones", ranking(scope.plain, scope.build("features", things), best, count or 1))


@builds("features", "placed")
def _placed(scope: Scope, things: Term) -> Node:
    scope.ledger.met.update(things.modifiers)
    return picked(scope.plain.setting(things.modifiers), things.bare)


def narrowed(scope: Scope, things: Term) -> tuple[Node, Scope]:
    """Features, less those that a modifier rules out by their own file; and the modifiers that remain."""
    vector = file_of(scope, things)
    own = [one for one in scope.peek("within") if core(one).head in THINGS and vector and file_of(scope, one) == vector]
    ruled_out = [one for one in scope.peek("without") if one.head == "attribute" and file_of(scope, one) == vector]
    inner, features = scope.plain, None
    for one in sorted([*own, things], key=lambda one: not one.has("named")):
        features = inner.but(base=features).build("features", one)
    for one in ruled_out:
        features = inner.but(base=features).build(
            "features", term("those", Term("file", one.parts[:1]), term("not", one))
        )
    settled = {*(("within", one) for one in own), *(("without", one) for one in ruled_out)}
    scope.ledger.taken.update(settled)
    assert features is not None
    return features, scope.but(modifiers=scope.modifiers - settled)


def picked(scope: Scope, things: Term) -> Node:
    """Only those that lie in the places named."""
    features, scope = narrowed(scope, things)
    ground = all_of(places_in(scope))
    if ground is None:
        return features
    if things.has("patches"):
        if any(
            one.operation == "features" and scope.inputs.names.file_of(one).geometry != "polygon"
            for one in conjuncts(ground)
            if scope.inputs.vectors
        ):
            raise UnfitError
        return features.rewritten(
            lambda one: one.but(of=call("both", one["of"], ground)) if one.operation == "patches" else one
        )
    if ground.operation == "opposite":  # Those outside it, and not those that reach outside it
        return call("keep", features, call("opposite", call("hit", features, ground["of"])))
    return call("keep", features, call("hit", features, ground))


def grouping(scope: Scope) -> dict[str, Any]:
    """A measure's `by` and `within`."""
    keys = scope.take("by")
    several = [one for one in scope.peek("within") if one.head == "named" and one.parts[2:]]
    if several and not scope.rows and not any(isinstance(key, Term) and file_of(scope, key) for key in keys):
        keys.append(Term("file", several[0].parts[:1]))
    whole_files = [one for one in scope.peek("within") if one.head == "things" and is_plural(one)]
    is_at_points = any(one.parts[1] == "point" for one in whole_files) and scope.request.head == "layer"
    if (scope.peek("plotted") or is_at_points) and not keys and not scope.rows:
        keys += whole_files[:1]  # "Plot the series for the fields" has a line for each.
    by: list[Any] = [scope.rows] if scope.rows else []
    for key in sorted(keys, key=lambda key: not isinstance(key, Term) or core(key).head not in (*THINGS, "column")):
        if isinstance(key, str):
            by.append(key)
        elif key.head == "near":
            by.append(ground_of(scope.plain, key))
        elif core(key).head in THINGS or key.head == "column":
            things = Term("file", key.parts[:1]) if key.head == "column" else key
            features, scope = narrowed(scope, things)
            by.append(call("column", features, key.parts[1]) if key.head == "column" else features)
        else:
            by.append(scope.plain.build("classes", key))
    named = [one for one in scope.peek("within") if core(one).head in THINGS and not is_the_scene(scope, one)]
    if len([one for one in named if one.head == "named"]) > len({one.parts[0] for one in named if one.head == "named"}):
        raise UnfitError  # No ground is in both of two fields.
    by = list(dict.fromkeys(by))
    if by and (reach := scope.one("reach")):  # "Each home's mean NDVI within 30 m"
        by[0] = call("buffer", by[0], reach)
    return {"by": by if by[1:] else by[0] if by else None, "within": all_of(places_in(scope))}


def features_in_force(scope: Scope, vector: Vector | None = None) -> Term | None:
    """The features that a column or a size is asked of."""
    keys = [one for one in (*scope.peek("by"), *scope.peek("within")) if isinstance(one, Term)]
    things = [one for one in keys if core(one).head in THINGS and not is_the_scene(scope, one)]
    return next((one for one in things if vector is None or file_of(scope, one) == vector), None)
