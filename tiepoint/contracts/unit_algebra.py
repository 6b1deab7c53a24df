"""The unit of a sum, a product or a ratio, and what must be converted first."""

import re
from typing import NamedTuple

from tiepoint.contracts import units
from tiepoint.contracts.errors import Refusal

_ARBITRARY_ZERO = ("°C", "°F", "dB")


class Measured(NamedTuple):
    unit: str | None
    is_change: bool = False
    """A difference, which a temperature scale converts without its shift."""
    is_written: bool = False
    """A number in the query. With no unit, it takes that of what it meets."""
    number: float | None = None
    """Its value, if it is written."""


class Scaling(NamedTuple):
    factor: float = 1
    shift: float = 0


class Worked(NamedTuple):
    left: Scaling
    right: Scaling
    gives: Measured


def scaling(given: Measured, unit: str | None) -> Scaling:
    """What turns a value into `unit`. A percentage is a hundredth of a plain number."""
    if given.unit == unit or (given.unit is None and given.is_written):
        return Scaling()
    if {given.unit, unit} == {None, "%"}:
        return Scaling(100 if unit else 0.01)
    if given.unit is None or unit is None:
        raise Refusal("unit.incompatible", f"A value in {given.unit or unit} cannot be set against one with no unit.")
    # A kg on a m² is taken for water only where a volume is asked for.
    if len(sides := given.unit.split(" × ")) == 2 and (volume := _volume(*map(units.as_a_depth, sides))):
        return Scaling(volume[0] * scaling(Measured(volume[1]), unit).factor)
    (top, *per), (new_top, *new_per) = _parts(units.as_a_depth(given.unit)), _parts(units.as_a_depth(unit))
    if len(per) == len(new_per) == 1:
        rates = (units.convert(1, *pair, difference=True) for pair in ((top, new_top), (new_per[0], per[0])))
        return Scaling(next(rates) * next(rates))
    factor = units.convert(1, given.unit, unit, difference=True)
    return Scaling(factor, 0 if given.is_change else units.convert(0, given.unit, unit))


def _parts(unit: str) -> list[str]:
    return re.split(r"/| per ", unit)


def _converts(given: Measured, unit: str | None) -> Scaling | None:
    try:
        return scaling(given, unit) if given.unit and unit else None
    except Refusal:
        return None


def worked(left: Measured, operator: str, right: Measured) -> Worked:
    """For `+ - * / **`; any other operator is a comparison."""
    same = Scaling()
    if operator == "**":
        if right.unit:
            raise Refusal("unit.incompatible", f"A power cannot be in {right.unit}.")
        return Worked(same, same, Measured(left.unit and f"{left.unit} to a power"))
    if _undoes_a_percentage(left, operator, right) or (operator == "*" and _undoes_a_percentage(right, "*", left)):
        return Worked(same, same, Measured(None, left.is_change or right.is_change))
    if operator in ("*", "/"):
        return _multiplied(left, right) if operator == "*" else _divided(left, right)
    if left.is_written:
        turned = worked(right, operator, left)
        return Worked(turned.right, turned.left, turned.gives)
    is_step = right.is_change or (right.is_written and (left.is_change or operator == "+"))
    is_change = left.is_change and is_step if operator == "+" else left.is_change or not (is_step or right.is_written)
    return Worked(same, scaling(right._replace(is_change=is_step), left.unit), Measured(left.unit, is_change))


def _undoes_a_percentage(left: Measured, operator: str, right: Measured) -> bool:
    """Whoever divides a percentage by 100 makes a plain fraction of it, which must not be divided again."""
    return left.unit == "%" and right.unit is None and (operator, right.number) in (("/", 100), ("*", 0.01))


def _multiplied(left: Measured, right: Measured) -> Worked:
    for rate, other, is_left in ((left, right, True), (right, left, False)):
        top, *per = _parts(rate.unit or "")
        if rate.unit == "%" and other.unit != "%" and not (other.is_written and other.unit is None):
            steps, unit = (Scaling(0.01), Scaling()), other.unit
        elif len(per) == 1 and (converted := _converts(other, per[0])):
            steps, unit = (Scaling(), converted), top or None
        else:
            continue
        return Worked(*(steps if is_left else steps[::-1]), Measured(unit))
    product = " × ".join(filter(None, (left.unit, right.unit))) or None
    factor, unit = _volume(left.unit or "", right.unit or "") or (1, product)
    return Worked(Scaling(), Scaling(factor), Measured(unit, left.is_change or right.is_change))


def _volume(*sides: str) -> tuple[float, str] | None:
    """What turns a depth times an area into m³, or such a rate into so many m³ in its time."""
    for depth, area in (sides, sides[::-1]):
        top, *per = _parts(depth)
        if top in units.METRES and area in units.AREA_UNITS and (not per or units.is_a_rate(depth)):
            return units.METRES[top] * units.convert(1, area, "m²"), "/".join(("m³", *per))
    return None


def _divided(left: Measured, right: Measured) -> Worked:
    if right.unit in _ARBITRARY_ZERO and not right.is_change:
        raise Refusal(
            "unit.incompatible", f"Zero {right.unit} is not nothing, so dividing by a value in it has no meaning."
        )
    if converted := _converts(right._replace(is_change=True), left.unit):
        return Worked(Scaling(), converted, Measured(None))
    unit = f"{left.unit or ''}/{right.unit}" if right.unit else left.unit
    return Worked(Scaling(), Scaling(), Measured(unit, left.is_change))
