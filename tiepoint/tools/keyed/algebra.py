"""Arithmetic, comparison and logic on keyed tables, joined on their keys. Ranges go along at their widest."""

import math
import operator as operators
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, Literal

import numpy as np

from tiepoint.contracts import unit_algebra, units
from tiepoint.contracts.call import Call
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.tool import tool
from tiepoint.contracts.unit_algebra import Measured
from tiepoint.contracts.words import listed
from tiepoint.state import Layer, Result
from tiepoint.tools.keyed.cells import ALL, Cell, Keyed, derived, described

Arithmetic = Literal["+", "-", "*", "/", "**"]
Comparison = Literal["<", "<=", ">", ">=", "==", "!="]
ARITHMETIC: dict[str, Any] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "**": np.power}
FUNCTIONS: dict[str, Any] = {"negative": np.negative, "abs": np.abs, "sqrt": np.sqrt, "log": np.log}
_ORDER = {"<": operators.lt, "<=": operators.le, ">": operators.gt, ">=": operators.ge}
_OF_THE_ROW = ("feature", "code", "covered", "partial", "used", "start", "end", "from", "to")
_ENDS = (("low", "high"), ("least", "most"))


def joined(left: Keyed, right: Keyed) -> tuple[tuple[str, ...], Iterator[tuple[Cell, Cell, Cell]]]:
    """The keys of both; and each pair of rows that agree on the keys they share, after a row that stands for both."""
    if not {*left.keys} <= {*right.keys} and not {*right.keys} <= {*left.keys}:
        text = f"A table by {listed(left.keys)} and one by {listed(right.keys)} cannot be matched row for row."
        raise Refusal("query.type", text)
    is_turned = len(right.keys) > len(left.keys)
    wide, narrow = (right, left) if is_turned else (left, right)
    places, by_keys = [wide.keys.index(key) for key in narrow.keys], {cell.keys: cell for cell in narrow.cells}

    def pairs() -> Iterator[tuple[Cell, Cell, Cell]]:
        for cell in wide.cells:
            if other := by_keys.get(tuple(cell.keys[place] for place in places)):
                seen = [one.observed for one in (cell, other) if one.observed is not None]
                about = {name: value for name, value in (other.about | cell.about).items() if name in _OF_THE_ROW}
                about |= {"used": False} if not (cell.about.get("used", True) and other.about.get("used", True)) else {}
                both = Cell(cell.keys, observed=min(seen, default=None), kept=min(cell.kept, other.kept), about=about)
                yield (both, other, cell) if is_turned else (both, cell, other)

    return wide.keys, pairs()


def _sides(call: Call) -> tuple[Measured, Measured]:
    """The number that is written stands on whichever side has no table."""
    written = Measured(call.params["unit"], is_written=True, number=call.params["number"])
    left, right = (call.optional(side) for side in ("left", "right"))
    return (
        Measured(left.unit, left.is_change) if left else written,
        Measured(right.unit, right.is_change) if right else written,
    )


def _operands(call: Call, left: Result | None, right: Result | None) -> tuple[Keyed, Keyed, Measured]:
    first, second = _sides(call)
    worked = unit_algebra.worked(first, call.params["operator"], second)
    written = Keyed((), [Cell.exact((), call.params["number"], text=call.params.get("text"))])
    tables = (Keyed.of(side) if side else written for side in (left, right))
    one, other = (
        table.but(cells=[cell.scaled(*scaling) for cell in table.cells])
        for table, scaling in zip(tables, worked[:2], strict=True)
    )
    return one, other, worked.gives


def _title(call: Call) -> str:
    sides = (
        layer.title if (layer := call.optional(side)) else f"{call.params['number'] or 0:g}"
        for side in ("left", "right")
    )
    return f" {call.params['operator']} ".join(sides)


def _calculated(call: Call) -> Layer:
    first, second = _sides(call)
    gives = unit_algebra.worked(first, call.params["operator"], second).gives
    return derived(call, _title(call), "days" if call.params["of_dates"] else gives.unit, gives.is_change)


def _through(function: Callable[..., Any], both: Cell, *cells: Cell, turns_at_zero: bool = False) -> Cell:
    """A function of values, and the least and the most that it gives at the corners of their ranges."""
    ends: dict[str, Any] = {}
    with np.errstate(all="ignore"):
        for names in _ENDS:
            spans = [[getattr(cell, name) for name in names] for cell in cells]
            spans[-1] += [-0.0, 0.0] * (turns_at_zero and spans[-1][0] <= 0 <= spans[-1][1])
            corners = [float(function(*corner)) for corner in product(*spans)]
            corners = [corner for corner in corners if not math.isnan(corner)] or [-math.inf, math.inf]
            ends |= dict(zip(names, (min(corners), max(corners)), strict=True))
        value = (
            math.nan if any(cell.value is None for cell in cells) else float(function(*(one.value for one in cells)))
        )
    return both._replace(value=value + 0.0 if math.isfinite(value) else None, **ends)


@tool(gives=_calculated)
def calculate(
    call: Call,
    operator: Arithmetic,
    left: Result | None = None,
    right: Result | None = None,
    number: float | None = None,
    unit: str | None = None,
    of_dates: bool = False,
) -> Result:
    """Arithmetic on two tables, row for row, or on a table and a `number` in `unit` that stands for the other side."""
    first, second, _ = _operands(call, left, right)
    keys, pairs = joined(first, second)
    cells = [_through(ARITHMETIC[operator], *pair, turns_at_zero=operator == "/") for pair in pairs]
    # A total survives only what would give the same if it were done to the whole.
    are_alike = first.keys == second.keys
    if not (operator in ("+", "-", "/") if are_alike else operator in ("*", "/") and not (first.keys and second.keys)):
        cells = [cell for cell in cells if ALL not in cell.keys]
    if not cells and first.rows and second.rows:
        raise Refusal("value.missing", "The two tables have no row in common.")
    table = Keyed(keys, cells, unit=_calculated(call).unit)
    if not keys and cells[0].value is None and None not in (first.cells[0].value, second.cells[0].value):
        raise Refusal("value.missing", f"There is no such value as {_title(call)}: it divides by zero.")
    return table.result(facts=_views(first.single, second.single) if operator == "-" else {})


def _views(*totals: Cell | None) -> dict[str, float]:
    """How much was observed of each of two totals, if ground that was not seen could add to either."""
    seen = [one.observed for one in totals if one and one.observed is not None]
    is_open = seen[1:] and any(one and one.most > one.high for one in totals)
    return {"least_seen": min(seen), "most_seen": max(seen)} if is_open else {}


def _holds(operator: str, left: tuple[float, float], right: tuple[float, float]) -> tuple[float, float]:
    """Whether it surely holds, and whether it may."""
    if operator in ("==", "!="):
        surely, perhaps = left[0] == left[1] == right[0] == right[1], left[0] <= right[1] and right[0] <= left[1]
        return (surely, perhaps) if operator == "==" else (not perhaps, not surely)
    verdicts = [_ORDER[operator](one, other) for one in left for other in right]
    return all(verdicts), any(verdicts)


def _compared(operator: str, both: Cell, left: Cell, right: Cell, by_text: bool) -> Cell:
    if by_text:
        one, other = (" ".join(str(cell.about.get("text") or "").casefold().split()) for cell in (left, right))
        return Cell.exact(both.keys, float((one == other) == (operator == "==")), **both.about)._replace(kept=both.kept)
    low, high, least, most = (
        float(verdict)
        for names in _ENDS
        for verdict in _holds(operator, *((getattr(cell, names[0]), getattr(cell, names[1])) for cell in (left, right)))
    )
    if left.value is None or right.value is None:
        return both._replace(low=least, high=most, least=least, most=most)
    best = _holds(operator, (left.value, left.value), (right.value, right.value))[0]
    return both._replace(value=float(best), low=low, high=high, least=least, most=most)


def _tested(call: Call) -> Layer:
    first, second = _sides(call)
    unit_algebra.worked(first, call.params["operator"], second)  # refuses while planning if the units do not match
    return derived(call, _title(call), None)


@tool(gives=_tested)
def compare_values(
    call: Call,
    operator: Comparison,
    left: Result | None = None,
    right: Result | None = None,
    number: float | None = None,
    unit: str | None = None,
    text: str | None = None,
    unseen_allowed: float = 0,
) -> Result:
    """Yes, no or untold for each row: the whole range must pass, with the ground that was not seen taken in.

    Up to the share `unseen_allowed` may go unseen without that.
    """
    first, second, gives = _operands(call, left, right)
    firm = (
        one._replace(least=one.low, most=one.high) if (one.observed or 0) > 1 - unseen_allowed else one
        for one in first.cells
    )
    keys, pairs = joined(first := first.but(cells=list(firm)), second)
    cells = []
    for both, one, other in (pair for pair in pairs if ALL not in pair[0].keys):
        cell = _compared(operator, both, one, other, "text" in (first.kind, second.kind))
        if first.kind == "number" and left:
            against = f", against {described(other, gives.unit)}" if right else ""
            note = f"It is {described(one, gives.unit)}{against}. {one.about.get('note') or ''}".strip()
            cell = cell.noting(note=note)
            cell = cell.noting(measured=one.value)
            if not cell.is_used and cell.least == cell.most and (one.least, one.most) != (one.low, one.high):
                cell = cell.noting(is_sure=True)  # The ground that was not seen has been allowed for.
        cells.append(cell)
    return Keyed(keys, cells, "truth").result()


@tool(
    gives=lambda call: derived(call, f" {call.params['joint']} ".join(one.title for one in call.layers("tests")), None)
)
def join_tests(tests: list[Result], joint: Literal["and", "or", "not"]) -> Result:
    """Kleene's logic on one table of yes and no, or on two."""
    first, pick = Keyed.of(tests[0]), min if joint == "and" else max
    if joint == "not":
        return first.but(cells=[_through(lambda truth: 1 - truth, cell, cell) for cell in first.cells]).result()
    keys, pairs = joined(first, Keyed.of(tests[1]))
    cells = []
    for both, one, other in pairs:
        cell = _through(pick, both, one, other)
        note = " ".join(filter(None, (side.about.get("note") for side in (one, other))))
        cells.append((cell._replace(value=cell.least) if cell.least == cell.most else cell).noting(note=note or None))
    return Keyed(keys, cells, "truth").result()


def _applied(call: Call) -> Layer:
    layer, name = call.layer("table"), call.params["function"]
    keeps_unit = name in ("negative", "abs")
    unit = layer.unit if keeps_unit else "m" if name == "sqrt" and layer.unit in units.AREA_UNITS else None
    return derived(call, f"{name} of {layer.title}", unit, layer.is_change)


@tool(gives=_applied)
def apply_to_values(call: Call, table: Result, function: Literal["negative", "abs", "sqrt", "log"]) -> Result:
    """A function of each row's value. The root of an area is in metres."""
    given = Keyed.of(table)
    if function == "sqrt" and (unit := call.layer("table").unit) in units.AREA_UNITS:
        given = given.but(cells=[cell.scaled(units.convert(1, unit, "m²")) for cell in given.cells])
    cells = [_through(FUNCTIONS[function], cell, cell, turns_at_zero=function != "negative") for cell in given.cells]
    return given.but(cells=cells, unit=_applied(call).unit).result()


def _in_unit(call: Call) -> Layer:
    layer, unit = call.layer("table"), call.params["unit"]
    if not (layer.quantity == "power" and unit == "dB"):
        unit_algebra.scaling(Measured(layer.unit, layer.is_change), unit)
    return derived(call, layer.title, unit, layer.is_change)


@tool(gives=_in_unit)
def convert_table(call: Call, table: Result, unit: str) -> Result:
    """The same table in another unit."""
    given, layer = Keyed.of(table), call.layer("table")
    if layer.quantity == "power" and unit == "dB":
        cells = [_through(lambda power: 10 * np.log10(max(power, 1e-12)), cell, cell) for cell in given.cells]
    else:
        scaling = unit_algebra.scaling(Measured(layer.unit, layer.is_change), unit)
        cells = [cell.scaled(*scaling) for cell in given.cells]
    if "pixels" in table.facts and table.note:  # Where an extreme lies holds in any unit.
        cells = [cell.noting(note=table.note) for cell in cells]
    return given.but(cells=cells, unit=unit).result(facts={"gap_days": table.facts.get("gap_days", 0)})
