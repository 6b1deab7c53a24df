"""What a statistic reduces: space, time or rows. The words seldom say, so the inputs and the grouping settle it."""

from typing import Any

from tiepoint.agents.grammar.building import dates
from tiepoint.agents.grammar.building.columns import is_column, of_columns
from tiepoint.agents.grammar.building.features import grouping
from tiepoint.agents.grammar.building.layers import is_layer, is_series, names_in
from tiepoint.agents.grammar.building.objects import are_objects, clear_enough, counted, sized
from tiepoint.agents.grammar.building.rates import VOLUMES
from tiepoint.agents.grammar.building.scope import Scope, builds
from tiepoint.agents.grammar.building.tables import by_date, in_periods
from tiepoint.agents.grammar.building.values import counting, reducer_in_time, usual_reducer
from tiepoint.agents.grammar.terms import EVERYWHERE, Term, UnfitError, core, cover, layer, term
from tiepoint.contracts.units import AREA_UNITS
from tiepoint.queries import Amount, Node, call
from tiepoint.queries.tree import items_of

_EXTREMES = ("max", "min", "peak")
_TOTALS = ("area", "count", "length", "perimeter", "price", "dates", "share")
_FOREST_LOST = term("change", cover("forest"), -1, True)
_MAPS_OF_TIME = ("trend", "dates", "when")


def keys_of(node: Any) -> set[str]:
    """Whether a table has rows for "time", and other "rows"."""
    if not isinstance(node, Node):
        return set()
    match node.operation:
        case "over_time":
            return keys_of(node["of"]) - {"time"} | ({"time"} if node["per"] else set())
        case "over_rows":
            return {"rows"} if node["by"] else set()
        case "column" | "hit" | "length" | "perimeter":
            return {"rows"}
        case "area" | "share" | "over_space" | "count" | "exists":
            own = (
                {"rows"}
                if node.operation == "area" and node["of"].operation in ("features", "keep", "patches")
                else set()
            )
            return own | {"time" if key == "date" else "rows" for key in items_of(node["by"])}
        case (
            "arithmetic"
            | "compare"
            | "convert"
            | "rank"
            | "keep"
            | "negative"
            | "abs"
            | "steps"
            | "rolling"
            | "both"
            | "either"
        ):
            return {key for child in node.children for key in keys_of(child)}
    return set()


def series_of(scope: Scope, of: Term) -> Node:
    """A measure on every date, or in every period."""
    scope.take_time_axis()
    if not is_series(scope, of):
        raise UnfitError
    return scope.without("axis").but(dated=True).build("number", of)


@builds("number", "*")
def _unreduced(scope: Scope, of: Term) -> Node:
    """With no statistic named: the total of what adds up, and otherwise the mean."""
    if is_column(of):
        return of_columns(scope, None, of)
    if not is_layer(of):
        raise UnfitError
    is_counted = of.head == "layer" and scope.inputs.is_counted(of.parts[0])
    if of.head == "distance":
        return _of_a_layer(scope, "min", of)
    return _of_a_layer(scope, "sum" if is_counted else usual_reducer(scope, of), of)


def _over_space(scope: Scope, how: Any, of: Term) -> Node:
    units = [
        unit
        for unit in scope.peek("unit")
        if unit not in (*AREA_UNITS, "per decade") and (unit != "%" or of.parts == ("slope",))
    ]
    inner = scope.plain.but(dated=scope.dated).setting({("unit", "%")} if "%" in scope.peek("unit") else set())
    return call("over_space", inner.build("values", of), how, **grouping(scope), unit=scope.unit(*units))


def _of_a_layer(scope: Scope, how: Any, of: Term) -> Node:
    names = names_in(of)
    adds_in_time = bool(names) and all(map(scope.inputs.accumulates, names))
    # Even on one date, the total of a rate is that rate times the date's length.
    series = is_series(scope, of) or (how in ("sum", "cumulative") and any(map(scope.inputs.is_a_rate, names)))
    scope.ledger.taken.add(("axis", "span"))
    if scope.peek("pixels") and series:
        return _over_space(scope.without("per"), "mean", Term("bound", (term("reduced", how, of).plus(_steps(scope)),)))
    if isinstance(how, tuple):
        return in_periods(scope, lambda inner: _over_space(inner, list(how), of))
    if how in ("sum", "cumulative") and not adds_in_time and (how == "sum" or not series):
        if of.head == "change" and scope.peek("unit") == ["%"]:
            raise UnfitError  # Percentages do not add up.
        is_counted = bool(names) and all(map(scope.inputs.is_counted, names))
        return in_periods(scope, lambda inner: _over_space(inner, "sum" if is_counted else "pixel_sum", of))
    in_time = reducer_in_time(scope, how, of)
    is_of_the_curve = (
        how in ("sum", "cumulative", "peak", "amplitude")
        or (how == "range" and bool(scope.peek("per")))
        or (how != "mean" and not (how in _EXTREMES and scope.peek("axis") == ["span"]) and scope.take_time_axis())
    )
    if is_of_the_curve and (series or how != "peak"):
        scope.take_time_axis()
        if scope.peek("per") or scope.dated or not series:
            return in_periods(scope, lambda inner: _over_space(inner, "mean", of), in_time)
        return call("over_time", _over_space(scope.but(dated=True), "mean", of), in_time)
    how = "max" if how == "peak" else how
    is_plotted = bool(scope.peek("plotted")) and not scope.peek("by")
    if scope.peek("per") or scope.dated or scope.peek("axis") == ["time"] or is_plotted or not series:
        return in_periods(scope, lambda inner: _over_space(inner, how, of), how if how in _EXTREMES else "mean")
    if scope.peek("months") and how == "mean":
        return call("over_time", _over_space(scope.but(dated=True), how, of), how)
    if how in _EXTREMES:
        return _over_space(scope, how, term("reduced", how, of))
    if how == "mean" and (adds_in_time or (scope.peek("axis") == ["span"] and not scope.peek("time"))):
        return call("over_time", _over_space(scope.but(dated=True), how, of), how)
    return _over_space(scope, how, of)


def _steps(scope: Scope) -> set[tuple[str, Any]]:
    return {("per", step) for step in scope.take("per")}


def _own_step(of: Term) -> str | None:
    return next((step for kind, step in core(of).modifiers if kind == "per"), None) if of.head == "bound" else None


@builds("number", "reduced")
def _reduced(scope: Scope, how: Any, of: Term) -> Node:
    if is_column(of):
        return of_columns(scope, list(how) if isinstance(how, tuple) else how, of)
    if of.head == "dimension":
        return sized(scope, of.parts[0], of.parts[1], how)
    if how == "sum" and of.bare == layer("precipitation") and set(scope.peek("unit")) & set(VOLUMES):
        return scope.build("number", term("volume", of))
    objects = [one for one in scope.peek("within") if are_objects(one)]
    if objects and of == term("area", EVERYWHERE) and how != "sum":
        scope.ledger.taken.add(("within", objects[0]))
        return sized(scope.but(modifiers=scope.modifiers - {("within", objects[0])}), objects[0], "area", how)
    if how == "mean" and of.head == "arithmetic" and any("within" in core(side).kinds for side in of.parts[:2]):
        return scope.build("number", of)  # Two places share no pixel, so it is their means that differ.
    if how == "iqr":
        return call("arithmetic", _reduced(scope, "p75", of), "-", _reduced(scope, "p25", of))
    step, inner = _own_step(of), core(of)
    if "rows" in scope.peek("axis") and step in ("date", "day") and how in _EXTREMES:
        scope.take("axis")
        each = call(
            "over_time", series_of(scope.without("axis"), inner.without("per")), reducer_in_time(scope, how, of)
        )
        scope.ledger.taken.add(("per", step))
        return call("over_rows", each, each["reducer"])
    if "rows" in scope.peek("axis") and of == term("area", EVERYWHERE) and isinstance(how, str):
        scope.take("axis")
        return call("over_rows", scope.without("axis").build("number", of), how)
    is_a_curve = scope.peek("plotted") or {step, *scope.peek("per")} & {"date", "day"}
    if how == "cumulative" and is_a_curve and reducer_in_time(scope, how, of) == "sum":
        scope.ledger.taken.update({("per", "date"), ("per", "day")})
        return call("cumulative", series_of(scope.without("per"), inner.without("per")))
    if "rows" in scope.peek("axis") and is_layer(of) and how not in ("mean", "sum"):
        of = inner = term("reduced", "mean", of)
    elif "rows" in scope.peek("axis") and (is_layer(of) or how == "sum"):
        return _pooled(scope, how, of)
    if of.head == "steps" and how in ("max", "min"):
        return call("rank", scope.build("number", of), lowest=how == "min")
    how = "max" if how == "peak" and scope.peek("anywhere") else how
    if is_layer(of) and not step:
        return _of_a_layer(scope, how, of)
    if isinstance(how, tuple):
        raise UnfitError
    if is_layer(of) and how in _EXTREMES and scope.peek("anywhere"):
        return _over_space(scope, how, term("reduced", how, of))
    if is_layer(of) and step == "day" and how in _EXTREMES and not (scope.peek("by") or scope.peek("within")):
        return _of_a_layer(scope, how, inner.bare)
    # "Mean monthly NDVI" is a mean for each month, but "mean monthly rain" is that of the months' totals.
    is_for_each = how in ("sum", "median") or (how == "mean" and usual_reducer(scope, of) != "sum")
    if is_layer(of) and is_for_each and step not in ("date", "day"):
        return scope.build("number", Term("bound", (Term("reduced", (how, inner.bare), inner.modifiers),)))
    if is_layer(of) and step in ("date", "day") and how in ("sum", "cumulative"):
        return scope.build("number", Term("reduced", (how, inner.bare), inner.without("per").modifiers))
    if how == "sum" and inner.head == "arithmetic" and inner.has("column", "money") and not scope.peek("by"):
        return call("over_rows", scope.build("number", of), "sum")
    if how == "sum" and inner.head in _TOTALS and of.head != "bound":
        return scope.build("number", of)
    is_a_map = inner.head == "reduced" and inner.parts[0] in (*_EXTREMES, "range") and is_layer(inner.parts[1])
    if _is_a_total_over_time(scope, of) and "rows" not in scope.peek("axis") and "by" not in inner.kinds:
        return _over_space(scope, "max" if how == "peak" else how, of)
    if is_a_map and how not in _EXTREMES and is_series(scope, of) and not scope.peek("by") and "by" not in inner.kinds:
        # "The mean annual maximum": each pixel's maximum, then their mean.
        found = _over_space(scope, how, of)
        return call("over_time", found, "mean") if any(node["per"] for node in found.walk()) else found
    if inner.head in _MAPS_OF_TIME and scope.peek("pixels"):
        return _over_space(scope, how, of)
    return _of_a_table(scope, how, of)


def _is_a_total_over_time(scope: Scope, of: Term) -> bool:
    inner = core(of)
    is_a_sum = (
        inner.head == "reduced" and inner.parts[0] in ("sum", "cumulative") and core(inner.parts[1]) == inner.parts[1]
    )
    is_whole = not scope.peek("per") and "per" not in inner.kinds and not scope.dated
    return is_a_sum and is_whole and is_layer(inner.parts[1]) and reducer_in_time(scope, "cumulative", of) == "sum"


def _pooled(scope: Scope, how: Any, of: Term) -> Node:
    """ "The mean across the fields" is of all their ground together."""
    scope.take("axis")
    places = {("within", key) for key in scope.take("by")}
    return _reduced(scope.without("axis", "by").but(modifiers=scope.without("axis", "by").modifiers | places), how, of)


def _of_a_table(scope: Scope, how: str, of: Term) -> Node:
    in_time = reducer_in_time(scope, how, of)
    across = "rows" in scope.peek("axis") and scope.take("axis")
    if core(of).head != "reduced" and of.head != "bound" and scope.peek("per"):
        return in_periods(scope, lambda inner: inner.build("number", of), in_time)
    own = core(of).kinds if of.head == "bound" else set()
    if is_series(scope, of) and not (across or "by" in own or scope.dated or _is_a_total_over_time(scope, of)):
        outer = scope.one("per") if "per" in own else None
        table = series_of(scope.without("per") if outer else scope, of)
        if not any(node.operation == "over_time" and not node["per"] for node in table.walk()):
            return call("over_time", table, in_time, per=outer)
    table = scope.without("axis").build("number", of)
    if of == term("area", EVERYWHERE) and table.operation == "over_rows" and table["by"] and how != "peak":
        return table.but(reducer=how)  # "The mean size for each crop"
    if "rows" in keys_of(table):
        return call("over_rows", table, "max" if how == "peak" else how)
    if how not in ("mean", "sum"):
        raise UnfitError
    return table


@builds("number", "trend")
def _trend(scope: Scope, of: Term) -> Node:
    if scope.peek("pixels"):
        return _over_space(scope, "mean", term("trend", of))
    if scope.peek("per") == ["year"] and not any(_own_step(one) for one in of.walk()):
        scope.take("per")  # A trend is given per year anyway.
        scope = scope.without("per")
    trend = call("over_time", series_of(scope.without("unit") if scope.unit("per decade") else scope, of), "trend")
    return call("arithmetic", trend, "*", Amount(10, "year")) if scope.unit("per decade") else trend


@builds("number", "when")
def _when(scope: Scope, peak: Term) -> Node:
    best, step = core(peak).parts
    if best.head != "best":
        raise UnfitError
    of, way = best.parts
    if of == term("area", _FOREST_LOST) and step == "year" and scope.inputs.holds("lossyear"):
        return call("rank", scope.setting({("per", "year")}).build("number", of), lowest=way < 0)
    if of.head == "count" and are_objects(of.parts[0]):
        return call("rank", counted(scope.but(dated=True), of.parts[0]), lowest=way < 0)
    of = of.parts[1] if of.head == "reduced" and of.parts[0] in _EXTREMES else of
    if of.head == "change":
        if not is_series(scope, of.parts[0]):
            raise UnfitError
        # "From the day before" says again what "the day of the biggest drop" does.
        of = of.rewritten(lambda one: one.parts[0] if one.head == "steps" and one.parts[1] is None else one)
        is_finer = step == "day" and any(map(scope.inputs.is_hourly, names_in(of)))
        steps = scope.build("number", term("steps", of, step if is_finer or step in ("month", "year") else None))
        return call("rank", steps, lowest=way < 0)
    is_finer = step == "day" and any(map(scope.inputs.is_hourly, names_in(of)))
    in_steps = {("per", step)} if is_finer or step not in ("date", "day", "hour") else set()
    yearly = None if in_steps else scope.one("per")
    series = series_of(scope.setting(in_steps) if in_steps else scope.without("per"), of)
    if in_steps and scope.request.head == "when" and not scope.peek("by"):
        return call("rank", series, lowest=way < 0)
    return call("over_time", series, "when_max" if way > 0 else "when_min", per=yearly)


@builds("number", "steps")
def _from_each_to_the_next(scope: Scope, of: Term, step: str | None) -> Node:
    if of.head == "reduced" and of.parts[1].head == "change":
        if of.parts[0] in ("max", "min"):
            return call("rank", _from_each_to_the_next(scope, of.parts[1], step), lowest=of.parts[0] == "min")
        return scope.build("number", term("reduced", of.parts[0], term("steps", of.parts[1], step)))
    of, way = of.parts[:2] if of.head == "change" else (of, 0)
    percent = scope.unit("%")
    inner = scope.without("unit") if percent else scope
    steps = call("steps", series_of(inner.setting({("per", step)} if step else set()), of), percent=bool(percent))
    return call("negative", steps) if way < 0 else steps


@builds("number", "running")
def _running(scope: Scope, of: Term, count: float | None, how: str) -> Node:
    days = [first for name in names_in(of)[:1] for first, _ in dates.dates_in_force(scope, name)]
    if how == "sum" and days and (days[-1] - days[0]).days >= 1.5 * len(days):
        raise UnfitError  # A total of so many days takes a value for each.
    is_hourly = how == "sum" and any(map(scope.inputs.is_hourly, names_in(of)))
    return call("rolling", series_of(scope.setting({("per", "day")} if is_hourly else set()), of), how, count)


@builds("number", "anomaly")
def _anomaly(scope: Scope, of: Term) -> Node:
    if not (stretches := dates.stretches_in(scope.take("time"))):
        raise UnfitError
    return call("anomaly", series_of(scope.without("time"), of), dates.text_of(dates.period_of(stretches)))


@builds("number", "season")
def _season(scope: Scope, of: Term, part: str) -> Node:
    curve = series_of(scope, of)
    start, end = call("onset", curve), call("onset", curve, falling=True)
    return {"start": start, "end": end}.get(part) or call("arithmetic", end, "-", start)


@builds("number", "shift")
def _shift(scope: Scope, of: Term) -> Node:
    of = of.parts[0] if of.head == "bound" else of
    scope.ledger.taken.add(("per", "date"))
    scope.assume("definition", "One change point is found: the date at which the mean level shifts most.")
    return call(
        "over_time", series_of(scope, of.without("per") if ("per", "date") in of.modifiers else of), "when_shift"
    )


@builds("number", "onset")
def _onset(scope: Scope, of: Term, is_falling: bool) -> Node:
    return call("onset", series_of(scope, of), falling=is_falling)


def truth_by_date(scope: Scope, test: Term, step: str) -> Node:
    test = test.parts[0] if test.head == "crossed" else test
    scope.take_time_axis()
    if not is_series(scope, test):
        raise UnfitError
    in_steps = {("per", step)} if step not in ("date", "day", "hour") else set()
    if step == "day" and any(map(scope.inputs.is_hourly, names_in(test))) and not test.has("reduced"):
        in_steps = {("per", step)}
    found = scope.without("per", "axis").setting(in_steps).but(dated=True).build("truth", test)
    is_on_every_date = bool(in_steps) and not any(node["per"] for node in found.walk())
    return call("over_time", found, "any", per=step) if is_on_every_date else found


@builds("number", "dates")
def _how_many_dates(scope: Scope, test: Term, step: str, as_share: bool = False) -> Node:
    if scope.peek("pixels"):
        return _over_space(scope, "mean", Term("dates", (test, step, as_share)))
    how = counting(scope, test, step, as_share=as_share)
    found = call("over_time", truth_by_date(scope, test, step), how, per=scope.one("per"))
    return call("convert", found, "%") if as_share else found


@builds("number", "first")
def _first_date(scope: Scope, test: Term, which: str) -> Node:
    return call("over_time", truth_by_date(scope, test, "date"), which, per=scope.one("per"))


@builds("number", "which dates")
def _which_dates(scope: Scope, test: Term, step: str) -> Node:
    if test == _FOREST_LOST and scope.inputs.holds("lossyear"):
        return scope.setting({("per", "year")}).build("number", term("area", test))
    truth = truth_by_date(scope, test, step)
    if truth.operation != "compare":
        return by_date(truth)
    table = truth["left"] if truth["left"]["per"] else by_date(truth["left"])
    return call("keep", table, truth.but(left=table))


@builds("number", "run")
def _longest_run(scope: Scope, test: Term) -> Node:
    return call("over_time", truth_by_date(scope, test, "day"), "longest_run")


@builds("number", "direction")
def _direction(scope: Scope, of: Term) -> Node:
    """ "Up or down?" is told by the change between two dates, or by the trend of more."""
    ends = [end for stretch in dates.stretches_in(scope.peek("time")) for end in stretch.ends if end[0] == end[1]]
    is_long = len(ends) != 2 and not scope.peek("versus") and is_series(scope, of)
    is_long = is_long and not any(len(dates.dates_in_force(scope, name)) == 2 for name in names_in(of))
    return scope.build("number", term("trend", of) if is_long else term("change", of, 0, False))


@builds("number", "longest gap")
def _longest_gap(scope: Scope) -> Node:
    scope.unit("days")
    return call("over_time", truth_by_date(scope, clear_enough(scope), "date"), "longest_gap")
