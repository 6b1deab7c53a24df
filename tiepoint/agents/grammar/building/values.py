"""Terms as layers of values, and of classes."""

from typing import Any

from tiepoint.agents.grammar.building import dates
from tiepoint.agents.grammar.building.ground import ground_of
from tiepoint.agents.grammar.building.layers import between_dates, is_layer, is_series, leaf, names_in
from tiepoint.agents.grammar.building.scope import Scope, builds
from tiepoint.agents.grammar.joining import EITHER_WAY
from tiepoint.agents.grammar.terms import EDGE, Term, UnfitError, core, cover, layer
from tiepoint.contracts.errors import NeedsInput
from tiepoint.queries import Amount, Node, call
from tiepoint.queries.operations import OPERATIONS

_OF_TIME = {"peak": "max", "amplitude": "range", "cumulative": "integral"}
_HIGHEST_BASE_CELSIUS = 20
"""No crop's base is lower in Fahrenheit, or higher in Celsius."""
_YEAR_DAYS = 365


@builds("values", "layer")
def _values(scope: Scope, name: str, is_vague: str = "") -> Node:
    if name == "dNBR" and scope.inputs.holds("dnbr"):
        return call("layer", name)
    if name == "dNBR":
        return call("negative", between_dates(scope, "change", layer("NBR")))
    if is_vague:
        scope.assume("index", "Vegetation is measured by NDVI. Name another index to use it instead.")
    found = leaf(scope, "air temperature" if name == "temperature" and scope.inputs.has_only_air else name)
    if months := not scope.inputs.is_backdrop(name) and scope.one("months"):
        found = call("select", found, months=months)
    adds_up = scope.inputs.accumulates(name)
    is_merged = (adds_up or months) and not (scope.dated or scope.paired) and dates.is_series(scope, name)
    return call("over_time", found, "sum" if adds_up else "mean") if is_merged else found


@builds("values", "placed")
def _values_placed(scope: Scope, of: Term) -> Node:
    ground = scope.plain.build("mask", Term("bound", (Term("everywhere", (), of.modifiers),)))
    return call("where", scope.build("values", of.without("within", "without")), ground)


@builds("values", "arithmetic")
def _formula(scope: Scope, left: Term, right: Term, sign: str, *_: str) -> Node:
    sides = (side.parts[0] if side.head == "constant" else scope.build("values", side) for side in (left, right))
    return call("arithmetic", next(sides), sign, next(sides))


@builds("values", "change")
def _change(scope: Scope, of: Term, way: int, is_gross: bool) -> Node:
    if is_gross and "vague" in of.parts and not scope.request.has("best", "test"):
        raise UnfitError
    of = of.parts[1] if of.head == "reduced" and of.parts[0] == "mean" else of
    if any(name in ("latitude", "longitude") for name in names_in(of)):
        raise UnfitError
    change = between_dates(scope, "change", of, percent=bool(scope.unit("%")))
    return call("abs", change) if way == EITHER_WAY else call("negative", change) if way < 0 else change


def reducer_in_time(scope: Scope, how: str, of: Term) -> str:
    adds_up = all(map(scope.inputs.accumulates, names_in(of)))
    return "sum" if how == "cumulative" and adds_up else _OF_TIME.get(how, how)


def in_each_period(scope: Scope, of: Term) -> Node:
    """A layer as it is or, for "monthly rain", each period's total or mean."""
    step = next((value for kind, value in of.parts[0].modifiers if kind == "per"), None) if of.head == "bound" else None
    if step in (None, "date", "day") or not is_layer(of):
        scope.ledger.taken.update({("per", "date"), ("per", "day")})
        return scope.but(dated=True).build("values", of)
    return scope.build("values", Term("reduced", (usual_reducer(scope, of), core(of).bare), core(of).modifiers))


def usual_reducer(scope: Scope, of: Term) -> str:
    return "sum" if core(of).head == "layer" and scope.inputs.accumulates(names_in(of)[0]) else "mean"


@builds("values", "reduced")
def _over_time(scope: Scope, how: str, of: Term) -> Node:
    if not isinstance(how, str) or how == "iqr" or scope.peek("per") == ["hour"]:
        raise UnfitError
    scope.take("pixels")
    scope.take_time_axis()
    if not is_series(scope, of):
        if how not in ("mean", "median", "sum"):
            raise UnfitError
        return scope.build("values", of)
    step = scope.one("per")
    days = dates.dates_in_force(scope, names_in(of)[0])
    if step == "year" and days and (days[-1][0] - days[0][0]).days < _YEAR_DAYS:
        step = None
    if step == "month" and len({(first.year, first.month) for first, _ in days}) == 1:
        step = None
    inner = in_each_period(scope.without("per"), of)
    is_every_date = step == "date" or (step == "day" and not any(map(scope.inputs.is_hourly, names_in(of))))
    return call("over_time", inner, reducer_in_time(scope, how, of), per=None if is_every_date else step)


@builds("values", "trend", "rate")
def _trend(scope: Scope, of: Term) -> Node:
    scope.take("pixels")
    scope.take("axis")
    scope.ledger.taken.add(("per", "year"))
    return call("over_time", in_each_period(scope, of), "trend")


@builds("values", "dates")
def _dates(scope: Scope, test: Term, step: str, as_share: bool = False) -> Node:
    scope.take("pixels")
    mask = scope.but(dated=True).build("mask", test)
    return call("over_time", mask, counting(scope, test, step, as_share=as_share))


def counting(scope: Scope, test: Term, step: str, *, as_share: bool) -> str:
    """Days are counted where there is a value for each, and otherwise each date stands for those around it."""
    days = [first for name in names_in(test)[:1] for first, _ in dates.dates_in_force(scope, name)]
    is_daily = len(days) > 1 and (days[-1] - days[0]).days < 1.5 * len(set(days))
    if step == "hour" and not (names_in(test) and scope.inputs.is_hourly(names_in(test)[0])):
        raise UnfitError
    return "mean" if as_share else "duration" if step == "day" and not is_daily else "count"


@builds("values", "when")
def _when(scope: Scope, peak: Term) -> Node:
    of, way = peak.parts[0].parts
    scope.take("pixels")
    return call("over_time", scope.but(dated=True).build("values", of), "when_max" if way > 0 else "when_min")


@builds("values", "distance")
def _distance(scope: Scope, place: Term) -> Node:
    to = ground_of(scope.plain, place)
    return call("distance", call("edges", to) if place.bare == EDGE else to)


@builds("values", "indexed")
def _indexed(scope: Scope, name: str, *layers: Term) -> Node:
    """A definition. One that sets a period against the same days of other years takes the whole record."""
    if "during" not in OPERATIONS[name].takes:
        return call(name, *(scope.build("values", one) for one in layers))
    if not (stretches := dates.stretches_in(scope.take("time"))):
        raise NeedsInput("question.anomaly", "Which days should be set against other years?", "--datetime")
    record = scope.without("time").but(dated=True)
    return call(name, *(record.build("values", one) for one in layers), dates.text_of(dates.period_of(stretches)))


@builds("values", "degree days")
def _degree_days(scope: Scope, of: Term, base: Amount) -> Node:
    if base.unit in (None, "°") and base.value <= _HIGHEST_BASE_CELSIUS:
        scope.assume("unit", f"The base is taken as {base.value:g} °C.")
        base = Amount(base.value, "°C")
    if base.unit not in ("°C", "°F", "K"):
        raise UnfitError
    return call("growing_degree_days", scope.but(dated=True).build("values", of), base)


@builds("values", "definition")
def _definition(scope: Scope, name: str, of: Term) -> Node:
    return call(name, scope.build("values", of))


@builds("classes", "classes")
def _classes(scope: Scope, name: str | None) -> Node:
    if name is None:
        is_of_a_burn = cover("burn") in scope.request.walk() and not scope.inputs.around.class_names
        name = "severity" if is_of_a_burn else "land cover"
    return leaf(scope, name)


@builds("classes", "bins")
def _bins(scope: Scope, of: Term, how: str | None, size: Any) -> Node:
    if of == layer("aspect") and how is None:
        return leaf(scope, "facing")
    values = scope.build("values", of)
    if how == "width":
        return call("bins", values, width=Amount(size.value) if of.parts[0] in ("latitude", "longitude") else size)
    return call("bins", values, **({how: size or 3} if how and (size or how == "quantiles") else {}))
