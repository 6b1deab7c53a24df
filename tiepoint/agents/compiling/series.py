"""Operations along time, on layers and on tables alike."""

from dataclasses import replace
from functools import cache
from typing import Any, get_args

from tiepoint.agents.compiling.compiler import Compiler, Value, writes
from tiepoint.agents.compiling.leaves import spoken, written_period
from tiepoint.agents.compiling.like_years import LikeYears
from tiepoint.agents.compiling.periods import (
    check_gaps,
    check_overhang,
    check_unbroken,
    check_years,
    periods_of,
    whole_ones,
    without_dates,
)
from tiepoint.agents.compiling.values import Context, Dates, LayerValue, Moment, Table
from tiepoint.contracts.analysis import Ref
from tiepoint.contracts.calendar import CYCLES, Per
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.words import listed
from tiepoint.queries import Amount, Node, call
from tiepoint.queries.operations import LAYERS, QueryError
from tiepoint.queries.reducers import reducer_called
from tiepoint.queries.tree import items_of
from tiepoint.tools.statistics import SUMS

_NO_DATES = "has no series: it compares two dates, or is one picture. Ask about water or an index over time."
_RUN = "A run ends at a date that was not seen, and at any time that the dates leave uncovered."
_TREND = "The trend is the Theil–Sen slope; over more than a year and a half, it compares only like months."


def adding_up(dates: Dates, reducer: str) -> dict[str, Any]:
    """How a quantity's dates are weighted, and what their sum is."""
    if reducer != "sum":
        return {"weighted": False} if dates.in_time == "accumulation" else {}
    if dates.in_time == "rate":
        return {"of_rates": True}
    if dates.in_time != "accumulation":
        text = 'A sum over time of a level depends on how many dates there are. Ask for its "integral" or its "mean".'
        raise QueryError(text)
    return {}


def _as_an_extreme(node: Node) -> Node | None:
    """To be ever above a limit is to have a maximum above it. So written, the same audits judge both."""
    test: Node = node["of"]
    is_any = node["reducer"] == "any"
    if node["reducer"] not in ("any", "all"):
        return None
    if test.operation == "opposite":
        return call("opposite", node.but(of=test["of"], reducer="all" if is_any else "any"))
    if test.operation == "compare" and isinstance(test["right"], Amount) and test["operator"][0] in "<>":
        return test.but(left=node.but(of=test["left"], reducer="max" if is_any == (">" in test["operator"]) else "min"))
    return None


def _of_a_layer(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    if (extreme := _as_an_extreme(node)) is not None:
        return compiler.layer(extreme, context)
    reducer, per = reducer_called(str(items_of(node["reducer"])[0])), node["per"]
    layer = compiler.layer(node["of"], context)
    layer = layer if reducer.gives == "same" else spoken(compiler, layer)
    if context.pair is not None:
        raise Refusal("query.unsupported", "A change is between two pictures. Subtract one over_time from another.")

    def counted() -> Dates:
        return whole_ones(compiler, layer.dates(), reducer.name)

    @cache
    def periods() -> tuple[Dates, dict[str, list[Moment]]]:
        return periods_of(counted(), per, reducer.name) if per else (without_dates(counted(), reducer.name), {})

    @cache
    def like_years() -> LikeYears:
        return LikeYears(compiler, layer, counted())

    def at(moment: Moment | None) -> Ref:
        dates = counted()
        if reducer.name == "trend":
            check_years(dates)
        if not dates.moments:
            if reducer.gives not in ("same", "truth") or reducer.name == "sum":
                raise QueryError(f"That {_NO_DATES}")
            return layer.at(None)
        if per and not moment and len(periods()[1]) > 1:
            raise QueryError(f"There is a map for each {per}. Reduce them with over_time, or measure them.")
        check_unbroken(dates, per, reducer.name)
        members = periods()[1][moment.label] if per and moment else list(dates.moments)
        if reducer.name == "sum":
            check_overhang(compiler, dates, per)
            check_gaps(compiler, members, *((moment.start, moment.end) if per and moment else dates.asked))
        if reducer.name == "trend":
            compiler.draft.explain(_TREND)
        if reducer.stops_at_gaps:
            compiler.draft.explain(_RUN)
        is_of_years = dates.every_year and dates.key == "date" and per in (None, "year") and layer.kind == "values"
        if reducer.name == "mean" and is_of_years and like_years().suits(members):
            return like_years().mean(members)
        each, spans = [layer.at(one) for one in members], [one[1:] for one in members]
        return compiler.step(
            "reduce_layers", layers=each, reducer=reducer.name, spans=spans, **adding_up(dates, reducer.name)
        )

    kept = {
        "spoken_in": layer.spoken_in,
        "confined": layer.confined,
        "edges": layer.edges if reducer.gives == "truth" else None,
    }
    return LayerValue(compiler.kind(node), at, lambda: periods()[0], is_series=bool(per), **kept)  # type: ignore[arg-type]


def series(compiler: Compiler, node: Node, context: Context) -> Table:
    table = compiler.table(node["of"], context.but(each_date=True))
    if not table.time_key:
        raise QueryError(f"What {node.operation} is given {_NO_DATES}")
    return table


def on_dates(compiler: Compiler, table: Table, dates: Dates) -> Table:
    """`dates` are some of its own."""
    if len(dates.moments) == len(table.dates.moments):
        return table.but(dates=dates)
    starts = [moment.start for moment in dates.moments]
    return table.but(ref=compiler.step("select_dates", table=table.ref, starts=starts), dates=dates)


def _converted_last(compiler: Compiler, node: Node, context: Context) -> Node | None:
    """A total of rates is in the unit that is asked for only once they are added up."""
    measure: Node = node["of"]
    if measure.operation != "over_space" or not measure["unit"]:
        return None
    is_a_rate = compiler.layer(measure["of"], context.but(each_date=True)).dates().in_time == "rate"
    return call("convert", node.but(of=measure.but(unit=None)), measure["unit"]) if is_a_rate else None


@writes("over_time")
def over_time(compiler: Compiler, node: Node, context: Context) -> Value:
    if (per := node["per"]) not in (None, *get_args(Per)):
        raise QueryError(f"`per` is {listed(get_args(Per), 'or')}.")
    if per in CYCLES and any(reducer_called(str(name)).stops_at_gaps for name in items_of(node["reducer"])):
        raise QueryError(f"A run is of dates that follow each other, and those of one {per} do not.")
    if compiler.kind(node) in LAYERS:
        return _of_a_layer(compiler, node, context)
    names = [str(name) for name in items_of(node["reducer"])]
    if len(names) > 1:
        return compiler.table(call("table", [node.but(reducer=name) for name in names], names), context)
    reducer = reducer_called(names[0]).name
    if reducer == "sum" and (moved := _converted_last(compiler, node, context)):
        return compiler.table(moved, context)
    table = series(compiler, node, context)
    table = on_dates(compiler, table, whole_ones(compiler, table.dates, reducer))
    if reducer == "trend":
        check_years(table.dates)
        compiler.draft.explain(_TREND)
    if reducer_called(reducer).stops_at_gaps:
        compiler.draft.explain(_RUN)
    check_unbroken(table.dates, per, reducer)
    how = adding_up(table.dates, reducer)
    if reducer == "sum":
        check_overhang(compiler, table.dates, per)
    how |= dict(zip(("start", "end"), table.dates.asked, strict=True)) if reducer == "sum" else {}
    how |= {"first_month": table.dates.first_month} if per == "year" and table.dates.first_month > 1 else {}
    ref = compiler.step("reduce_dates", table=table.ref, reducer=reducer, per=per, **how)
    reduced = table.without(
        table.time_key, ref=ref, kind=compiler.kind(node), dates=without_dates(table.dates, reducer)
    )
    return reduced.but(keys=(*reduced.keys, per), dates=periods_of(table.dates, per, reducer)[0]) if per else reduced


@writes("cumulative")
def cumulative(compiler: Compiler, node: Node, context: Context) -> Table:
    if moved := _converted_last(compiler, node, context):
        return compiler.table(moved, context)
    table = series(compiler, node, context)
    how = adding_up(table.dates, "sum")
    check_overhang(compiler, table.dates, None)
    ref = compiler.step("running_total", table=table.ref, start=table.dates.asked[0], **how)
    return table.but(ref=ref, dates=replace(table.dates, in_time="instant", total_of=None))


@writes("steps", "rolling", "envelope", "onset", "anomaly")
def along_a_series(compiler: Compiler, node: Node, context: Context) -> Table:
    if node["reducer"] == "sum" and (moved := _converted_last(compiler, node, context)):
        return compiler.table(moved, context)
    table = series(compiler, node, context)
    if node.operation == "steps":
        compiler.draft.explain("Each clear date is set against the one before it.")
        ref = compiler.step(
            "date_steps", table=table.ref, percent=node["percent"], days=node["days"] and node["days"].value
        )
        return table.but(ref=ref, dates=replace(table.dates, in_time="instant"))
    if node.operation == "envelope":
        return table.but(ref=compiler.step("fill_dips", table=table.ref))
    if node.operation == "rolling":
        dates = node["dates"] and node["dates"].value
        how = adding_up(table.dates, "sum") if node["reducer"] == "sum" and table.dates.in_time == "rate" else {}
        ref = compiler.step("roll_dates", table=table.ref, reducer=node["reducer"], dates=dates, **how)
        days, times = table.dates.days_in_a_total, (dates or 3) if node["reducer"] in SUMS else 1
        rolled = replace(table.dates, total_of=days and (days[0] * times, days[1] * times))
        return table.but(ref=ref, dates=replace(rolled, in_time="instant") if how else rolled)
    if node.operation == "onset":
        compiler.draft.explain(
            "An onset is where the series passes halfway between its low and its peak, once short dips are filled."
        )
        ref = compiler.step("onset_of_each", table=table.ref, falling=node["falling"])
    else:
        period = written_period(node["during"])
        if not period.first or not period.last or (period.last - period.first).days > 365:
            raise QueryError("An anomaly is of a period of up to a year.")
        compiler.draft.explain("The anomaly is the period's mean less that of the same days in other years.")
        if (days := table.dates.days_in_a_total) and (period.last - period.first).days > 1.5 * days[1]:
            step = "month" if days[0] >= 28 and days[1] <= 31 else "day" if days[1] == 1 else "step of the series"
            text = f"That is for each {step} of the period, and not its total."
            compiler.draft.caveat("temporal.mean_of_totals", text, leads=True)
        ref = compiler.step("anomaly_of_each", table=table.ref, first=period.first, last=period.last)
    return table.without(table.time_key, ref=ref, kind=compiler.kind(node), dates=Dates())
