"""Masks that hold a layer against a limit: a number, its own mean, or another layer."""

from typing import Any

from tiepoint.agents.grammar.building.ground import places_in
from tiepoint.agents.grammar.building.layers import all_of, is_layer, names_in
from tiepoint.agents.grammar.building.scope import Scope, builds
from tiepoint.agents.grammar.terms import Term, UnfitError, core, term
from tiepoint.contracts.errors import NeedsInput
from tiepoint.queries import Amount, Node, call


@builds("mask", "test")
def test_mask(scope: Scope, of: Term, operator: str, other: Term) -> Node:
    if core(other).head == "same" and "time" in core(other).kinds and is_layer(of) and not scope.peek("time"):
        raise UnfitError
    if (other.has("area", "share", "count") and not core(other).modifiers) or "vague" in core(other).parts:
        raise UnfitError
    if of.head == "change" and of.parts[2] and other == Term("constant", (Amount(0),)):
        if "vague" not in of.parts[0].parts:
            raise UnfitError
        choices = (f"area where NDVI {'fell' if of.parts[1] < 0 else 'rose'} by more than 0.2", "change in mean NDVI")
        raise NeedsInput(
            "question.threshold", "An area of vegetation needs a threshold. Which is meant?", None, choices
        )
    is_a_sign = of.head == "change" and other == Term("constant", (Amount(0),))
    if is_a_sign and not scope.peek("time") and any(scope.inputs.count_of(name) > 2 for name in names_in(of)):
        of, operator = term("trend", of.parts[0]), "<" if of.parts[1] < 0 else operator  # "Pixels that are greening"
    left = in_its_unit(scope, of, other).build("values", of)
    return call("compare", left, operator, _held_against(scope, of, left, other))


def in_its_unit(scope: Scope, of: Term, other: Term) -> Scope:
    """A change that is held against a percentage is one of percent."""
    is_percent = other.head == "constant" and other.parts[0].unit == "%" and of.head in ("change", "area")
    return scope.without("unit").setting({("unit", "%")} if is_percent else set())


def constant_for(of: Term, number: Amount) -> Amount:
    if of.head == "change":
        size = abs(number.value) if of.parts[1] else number.value
        return Amount(size, None if number.unit == "%" else number.unit)
    if (number.unit == "days" and of.head not in ("dates", "season")) or (
        of.head == "dates" and number.unit not in (None, "days", "%")
    ):
        raise UnfitError
    if number.unit == "°" and "temperature" in " ".join(names_in(of)):
        raise UnfitError  # It could be Celsius or Fahrenheit.
    return number


def _held_against(scope: Scope, of: Term, left: Node, other: Term) -> Any:
    match other.head:
        case "constant":
            return constant_for(of, other.parts[0])
        case "overall":
            return call("over_space", left, other.parts[0], within=all_of(places_in(scope)))
        case "usual":
            return call("over_time", scope.without("time").but(dated=True).build("values", of), "mean")
        case "margin":
            centre, margin = _held_against(scope, of, left, other.parts[0]), other.parts[1]
            is_in_time = other.parts[0].head == "usual"
            return with_margin(centre, margin, centre.but(reducer="std") if is_in_time or centre["reducer"] else None)
    inner = core(other)
    if inner.head == "same":
        return scope.build(
            "number" if "within" in inner.kinds else "values", Term("bound", (of.plus(inner.modifiers),))
        )
    return scope.without("by", "per", "unit").build("values" if is_layer(other) else "number", other)


def with_margin(centre: Node, margin: Amount, deviation: Node | None) -> Node:
    sign, size = "+" if margin.value >= 0 else "-", abs(margin.value)
    if margin.unit == "%":
        return call("arithmetic", centre, "*", round(1 + margin.value / 100, 9))
    if margin.unit != "std":
        return call("arithmetic", centre, sign, Amount(size, margin.unit))
    if deviation is None:
        raise UnfitError
    return call("arithmetic", centre, sign, deviation if size == 1 else call("arithmetic", deviation, "*", size))
