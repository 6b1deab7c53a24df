"""Walks a query, and has each operation's writer add its steps to one draft."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

from tiepoint.agents.binding import bind
from tiepoint.agents.compiling.names import InputNames
from tiepoint.agents.compiling.values import Context, Features, LayerValue, Table
from tiepoint.contracts.analysis import Ref
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.registry import Registry
from tiepoint.contracts.tool import TOOLS
from tiepoint.contracts.words import listed
from tiepoint.drafting.draft import Draft
from tiepoint.engine.fused import plain_arguments
from tiepoint.queries import Expression, Node, kind_of
from tiepoint.queries.definitions import expanded
from tiepoint.queries.operations import LAYERS, OPERATIONS, Kind, QueryError
from tiepoint.state import NO, PERHAPS, PROBABLY, Derivation, Goal, Grid, Plan, Request, Result, Subject, Vector
from tiepoint.tools.keyed.cells import Cell, Keyed

T = TypeVar("T")
Value = LayerValue | Features | Table
Write = Callable[["Compiler", Node, Context], Value]
Writer = TypeVar("Writer", bound=Write)
WRITERS: Registry[Write] = Registry("writer")


def writes(*operations: str) -> Callable[[Writer], Writer]:
    def register(write: Writer) -> Writer:
        for name in operations:
            WRITERS.add(name, write)
        return write

    return register


def plain_goal(request: Request) -> Goal:
    """For a draft that no layer has asked anything of yet."""
    return Goal(subject=Subject(kind="imagery"), asked_on=request.asked_on)


Viewers = dict[str, dict[Goal, Draft]]
"""The scopes that asked for each kind of imagery."""


class Frame(NamedTuple):
    grid: Ref
    tiles: frozenset[Grid]
    """Those of the scenes that set it."""
    imagery: Ref | None = None
    """The part that the imagery covers, where the grid goes on beyond it only for a buffer's sake."""


class Waiting(Exception):
    """The rest of the plan depends on a value that has not been measured yet."""

    def __init__(self, value: Ref) -> None:
        self.value = value


@dataclass
class Compiler:
    draft: Draft
    request: Request
    names: InputNames
    measured: Sequence[Result]
    """The values that earlier stages gave, in the order in which they were waited for."""
    scopes: dict[Any, Draft] = field(default_factory=dict)
    """By what they choose their scenes for."""
    pointers: dict[Goal, Vector] = field(default_factory=dict)
    """The features that point at a layer's objects."""
    origins: dict[tuple[str, tuple[str, ...]], Vector] = field(default_factory=dict)
    """By the name and shapes of some centres or edges, the features that they are of, which hold their columns."""
    asked: dict[Goal, dict[str, None]] = field(default_factory=dict)
    """The steps that each of the query's layers gave."""
    used: list[Draft] = field(default_factory=list)
    """The scopes behind the output that is being written."""
    viewed: dict[int, dict[Node, Viewers]] = field(default_factory=dict)
    """By output, the imagery that each measure read itself. A trial finds it, for the grids to be chosen by."""
    frame_of: Callable[[int, Node], Frame | None] | None = None
    frame: Frame | None = None
    """That of the measure which is being written."""
    _output: int = 0
    _values: dict[tuple[Node, Context], Value] = field(default_factory=dict)
    _waited: dict[Ref, Result] = field(default_factory=dict)

    def begin_output(self) -> None:
        self._values, self.used, self.draft.page.combined = {}, [], ""
        self._output += 1

    @contextmanager
    def measuring(self, node: Node) -> Iterator[None]:
        """Layers are written on this measure's grid."""
        page, needs = self.draft.page, self.draft.needs
        outer, others = (page.frame, self.frame), needs.viewers
        if not self.frame_of:
            needs.viewers = self.viewed.setdefault(self._output, {}).setdefault(node, {})
        elif frame := self.frame_of(self._output, node):
            page.frame, self.frame = frame.grid, frame
        try:
            yield
        finally:
            page.frame, self.frame, needs.viewers = outer[0] or page.frame, outer[1], others

    def note_layer(self, scope: Draft, made: Ref) -> None:
        self.asked.setdefault(scope.goal, {})[made.name] = None
        self.used += [scope] * all(scope is not other for other in self.used)

    def holds_objects(self, node: Node) -> bool:
        leaves = (one for one in node.walk() if one.operation == "layer")
        return any(self.names.subject(one["name"]).kind == "objects" for one in leaves)

    def kind(self, value: Expression) -> Kind:
        return kind_of(value, self.names)

    def value(self, node: Node, context: Context) -> Value:
        if (node, context) not in self._values:
            if OPERATIONS[node.operation].body:
                self._values[node, context] = self.value(expanded(node), context)
            elif self.kind(node) in (*LAYERS, "picture", "features"):
                self._values[node, context] = WRITERS[node.operation](self, node, context)
            else:
                self._values[node, context] = self._measure(node, context)
        return self._values[node, context]

    def _measure(self, node: Node, context: Context) -> Value:
        def framed(write: Callable[[], T]) -> T:
            with self.measuring(node):
                return write()

        found = framed(partial(WRITERS[node.operation], self, node, context.but(own_pixels=False)))
        return found.but(map=partial(framed, found.map)) if isinstance(found, Table) and found.map else found

    def layer(self, node: Node, context: Context) -> LayerValue:
        """Features stand for the ground inside them."""
        value = self.value(node, context.but(each_date=False))
        if isinstance(value, Features):
            if value.patches and context.pair is not None and node.operation != "patches":
                raise QueryError("Patches are chosen on one date, so they have no change. Use them as `within`.")
            return value.patches.ground(value.tests) if value.patches else self.inside(self.vector(value))
        if not isinstance(value, LayerValue):
            raise QueryError(f"{node.operation} gives no layer.")
        return value

    def table(self, node: Node, context: Context) -> Table:
        if not isinstance(value := self.value(node, context), Table):
            raise QueryError(f"{node.operation} gives no table.")
        return value

    def features(self, node: Node) -> Features:
        if not isinstance(value := self.value(node, Context()), Features):
            raise QueryError(f"{node.operation} gives no features.")
        return value

    def inside(self, vector: Vector) -> LayerValue:
        if vector.geometry != "polygon":
            text = f"{vector.name} holds {vector.geometry}s, which enclose no ground. Give them a buffer."
            raise Refusal("region.unsupported", text)
        return LayerValue("mask", lambda _: self.step("inside", area=self.read(vector), like=self.draft.grid()))

    def vector(self, features: Features) -> Vector:
        """The very features, which may take a stage of its own to tell."""
        if features.patches:
            return features.patches.outlines(features.tests)[0]
        if (vector := features.vector) is None:
            raise QueryError("There are no such features.")
        for test in features.tests:
            rows = self.chosen(self.known(self.step("keep_rows", table=test.ref, test=test.ref)))
            vector = self.some_of(vector, [cell.about["feature"] for cell in rows])
        return vector

    def chosen(self, kept: Result) -> list[Cell]:
        """The rows that passed a test by their best values."""
        rows = Keyed.of(kept).rows
        if unsure := [cell.keys[0] for cell in rows if cell.kept in (NO, PERHAPS, PROBABLY)]:
            text = f"Whether {listed(unsure, most=5)} should be among the features chosen is not sure."
            self.draft.caveat("query.borderline_features", text, leads=True)
        return [cell for cell in rows if cell.kept > 0.5]

    def some_of(self, vector: Vector, positions: Sequence[int]) -> Vector:
        if not (only := tuple(sorted(at for at in set(positions) if vector.only is None or at in vector.only))):
            raise Refusal("region.empty", f"None of the features of {vector.name} passes the test.")
        return vector.but(only=only)

    def with_columns(self, vector: Vector) -> Vector:
        """The file's own features that these stand for."""
        if not (origin := self.origins.get((vector.name, vector.wkt))):
            return vector
        return (
            origin
            if vector.only is None
            else origin.but(only=tuple(origin.only[at] if origin.only else at for at in vector.only))
        )

    def column(self, vector: Vector, name: str, as_text: bool = True) -> Ref:
        origin = self.with_columns(vector)
        made = self.step("feature_column", features=self.read(origin), column=name, as_text=as_text or None)
        if origin is vector:
            return made
        return self.step("to_zones", table=made, zones=self.step("feature_column", features=self.read(vector)))

    def step(self, tool: str, /, **arguments: Any) -> Ref:
        return self.draft.analysis.step(tool, tool, **arguments)

    def read(self, vector: Vector, by: str | None = None) -> Ref:
        return self.draft.read("zones" if vector.count > 1 else "outline", vector, by)

    def rests_on(self, made: Ref, part: Ref) -> bool:
        return part.name in self.draft.analysis.plan(made).behind(made.name)

    def known(self, value: Ref) -> Result:
        """A value that the plan itself depends on. One that takes no pixels is worked out at once."""
        if value not in self._waited:
            if (result := self.without_pixels(value)) is not None:
                return result
            if len(self._waited) == len(self.measured):
                raise Waiting(value)
            self._waited[value] = self.measured[len(self._waited)]
        return self._waited[value]

    def without_pixels(self, value: Ref) -> Result | None:
        whole = self.draft.analysis.plan(value)
        behind = whole.behind(value.name)
        steps = tuple(step for step in whole.steps if step.name in behind)
        if any(step.params.get("bands") or step.tool == "common_grid" for step in steps):
            return None
        bound = bind(Plan(steps=steps, answer=value.name), self.draft.inventory)
        if stop := next((one for found in bound.findings.values() for one in found if one.fatal), None):
            raise Refusal(stop.code, stop.text)
        table, results = {layer.id: layer for layer in bound.layers.values()}, dict[str, Result]()
        for layer in table.values():
            if isinstance(layer.data, Derivation):
                tool = TOOLS[layer.data.tool]
                results[layer.id] = tool.kernel(**plain_arguments(tool, tool.call(layer.data, table, results), results))
        return results[bound.layers[value.name].id]
