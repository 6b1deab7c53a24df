"""A mask's patches as features: to measure, to choose among, and to measure other things in."""

from collections.abc import Collection
from dataclasses import dataclass

from tiepoint.agents.compiling.compiler import Compiler, Waiting, writes
from tiepoint.agents.compiling.measures import clipped, ground_of
from tiepoint.agents.compiling.values import ONE_PICTURE, Context, Features, LayerValue, Table, Traced, one_picture
from tiepoint.contracts.analysis import Ref
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.words import percent
from tiepoint.queries import Node
from tiepoint.queries.operations import QueryError
from tiepoint.sources.vectors.zones import drawn
from tiepoint.state import Vector
from tiepoint.tools.keyed.cells import WHOLE, Keyed

_MOST_CHARACTERS = 20_000_000
"""Of outlines that are written into a plan: some 700,000 vertices."""


@writes("patches")
def patches(compiler: Compiler, node: Node, context: Context) -> Features:
    return Features(patches=OfAMask(compiler, compiler.layer(node["of"], context)))


def trace(compiler: Compiler, mask: LayerValue, within: Node | None = None) -> Traced:
    ground = ground_of(compiler, Node("area", (("within", within),) if within else ()), Context(), mask)
    kept = mask.at(None)
    kept = compiler.step("restrict", layer=kept, within=ground.within.at(None)) if ground.within else kept
    if ground.outline:  # A patch is of whole pixels, and those that the outline only grazes are not inside it.
        kept = compiler.step("all_of", masks=[kept, compiler.inside(ground.outline).at(None)])
    return Traced(mask, clipped(compiler, kept, ground))


def are_tests_of(traced: Traced, tests: tuple[Table, ...]) -> bool:
    return all(test.traced and test.traced.shown == traced.shown for test in tests)


def _drawn(
    compiler: Compiler,
    traced: Traced,
    tests: tuple[Table, ...],
    labels: Collection[str] | None = None,
    are_rows: bool = False,
) -> tuple[Vector | None, float]:
    """The patches that pass the tests or have the labels, which takes a stage; and how much of the mask was seen.

    If they `are_rows`, their numbers must hold in the whole plan, whose grid a later stage could have changed.
    """
    if traced.mask.merges_dates():
        raise QueryError(ONE_PICTURE)
    table = compiler.step("patch_sizes", mask=traced.shown, what="area", outlines=True)
    for test in tests:
        table = compiler.step("keep_rows", table=table, test=test.ref)
    found = compiler.known(table)
    if not (rows := [cell for cell in compiler.chosen(found) if labels is None or cell.keys[0] in labels]):
        return None, 1
    if are_rows:
        compiler.step("same_patches", table=table, sizes={cell.keys[0]: cell.value for cell in rows})
    outlines = [cell.about["outline"] for cell in rows]
    if sum(map(len, outlines)) > _MOST_CHARACTERS:
        raise Refusal("limit.vertices", "The patches are too many to measure in. Keep only those over some area.")
    return drawn(f"patches of {traced.shown.name}", outlines, [cell.keys[0] for cell in rows]), rows[0].observed or 0


def _only(compiler: Compiler, mask: LayerValue, outlines: Vector | None) -> LayerValue:
    """Yes in some patches. Where the mask is unobserved or borderline it stays so, since more may lie there."""

    def at(_: object) -> Ref:
        kept = compiler.step("opposite", mask=(whole := mask.at(None)))
        kept = compiler.step("any_of", masks=[kept, compiler.inside(outlines).at(None)]) if outlines else kept
        return compiler.step("all_of", masks=[whole, kept], title="the patches chosen")

    return one_picture(mask).but(at=at)


@dataclass(frozen=True)
class OfAMask:
    compiler: Compiler
    mask: LayerValue

    def ground(self, tests: tuple[Table, ...]) -> LayerValue:
        """Each test chooses among the patches that it was measured on."""
        mask = self.mask
        for traced in {test.traced.shown: test.traced for test in tests if test.traced}.values():
            if traced.mask.at(None) != self.mask.at(None):
                raise QueryError("Patches are kept by a test of the same mask's patches.")
            own = tuple(test for test in tests if are_tests_of(traced, (test,)))
            mask = _only(self.compiler, mask, _drawn(self.compiler, traced, own)[0])
        return mask

    def outlines(self, tests: tuple[Table, ...]) -> tuple[Vector, Traced]:
        if not are_tests_of(traced := trace(self.compiler, self.mask), tests):
            traced, tests = trace(self.compiler, self.ground(tests)), ()
        try:
            vector, observed = _drawn(self.compiler, traced, tests, are_rows=True)
        except Waiting:
            if self.compiler.frame_of:
                raise
            # A trial goes on to find the other rasters, so that the patches are numbered on the grid that they set.
            return drawn("patches", ["POLYGON ((0 0, 0 1, 1 1, 0 0))"]), traced
        if not vector:
            raise Refusal("region.empty", "There is no such patch to measure in.")
        if observed < WHOLE:
            text = f"The patches are those of the {percent(observed)} of the area on which their mask was observed."
            self.compiler.draft.caveat("query.patches", text, leads=True)
        return vector, traced


def of_rows(compiler: Compiler, traced: Traced, rows: Keyed) -> Features:
    """The patches that a table has rows for."""
    labels = {cell.keys[rows.keys.index("patch")] for cell in rows.rows if cell.kept > 0.5}
    return Features(patches=OfAMask(compiler, _only(compiler, traced.mask, _drawn(compiler, traced, (), labels)[0])))
