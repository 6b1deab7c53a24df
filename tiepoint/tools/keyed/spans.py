"""Rows and the time that they span: totals as rates, and a period's value on each of its dates."""

from typing import Annotated

from pydantic import Field

from tiepoint.contracts import unit_algebra, units
from tiepoint.contracts.calendar import Per, period_around
from tiepoint.contracts.call import Call
from tiepoint.contracts.tool import tool
from tiepoint.contracts.unit_algebra import Measured
from tiepoint.state import Layer, Result
from tiepoint.tools.keyed.cells import ALL, Cell, Keyed, derived
from tiepoint.tools.keyed.reductions import curves_of

Days = Annotated[float, Field(gt=0)]
_OF_ANY_DATE = ("feature", "code", "covered", "partial", "used", "text")


def per_time(totals: Layer, rate: str, days: float) -> float:
    """What turns a total of so many days into a rate. One that is a rate already is only converted."""
    if units.as_a_depth(totals.unit or "").count("/") >= units.as_a_depth(rate).count("/"):
        return unit_algebra.scaling(Measured(totals.unit, True), rate).factor
    per_day, unit = units.over_a_day(rate)
    return unit_algebra.scaling(Measured(totals.unit, True), unit).factor / (per_day * days)


def _as_a_rate(call: Call) -> Layer:
    table = call.layer("table")
    per_time(table, call.params["unit"], 1)  # refuses while planning if the units do not match
    return derived(call, table.title, call.params["unit"], table.is_change)


@tool(gives=_as_a_rate, needs_rows=False)
def values_as_rate(call: Call, table: Result, unit: str, days: Days | None = None) -> Result:
    """Totals of so many `days`, or each of its own row's span, as a rate in `unit`, such as mm/day."""
    given, layer = Keyed.of(table), call.layer("table")
    spans = [days or cell.about.get("end", 0) - cell.about.get("start", 0) for cell in given.cells]
    factors = {span: per_time(layer, unit, span) for span in set(spans) if span}
    cells = [cell.scaled(factors[span]) for cell, span in zip(given.cells, spans, strict=True) if span]
    return given.but(cells=cells, unit=unit).result()


@tool(
    gives=lambda call: derived(call, (table := call.layer("table")).title, table.unit, table.is_change),
    needs_rows=False,
)
def to_dates(table: Result, like: Result, per: Per, first_month: Annotated[int, Field(ge=1, le=12)] = 1) -> Result:
    """A table `per` period, as one by the dates of `like`: each date gets the row of the period that it lies in."""
    given, fine = Keyed.of(table), Keyed.of(like)
    (at, curves), place = curves_of(given), fine.time_key or 0
    dates = {cell.keys[place]: cell.about for cell in fine.cells if cell.keys[place] != ALL}
    members: dict[str, list[tuple[str, float, float]]] = {}
    for label, about in dates.items():
        period = period_around((about["start"] + about["end"]) / 2, per, first_month)[0]
        members.setdefault(period, []).append((label, about["start"], about["end"]))
    cells: list[Cell] = []
    for keys, curve in curves.items():
        dated = []
        for cell in curve:
            bare = cell._replace(about={name: cell.about[name] for name in _OF_ANY_DATE if name in cell.about})
            dated += [
                bare.under((*keys[:at], label, *keys[at:]), start=start, end=end)
                for label, start, end in members.get(cell.keys[at], ())
            ]
        cells += sorted(dated, key=lambda cell: cell.about["start"])
    keys = (*given.keys[:at], fine.keys[place], *given.keys[at + 1 :])
    return given.but(keys=keys, cells=cells).result(is_listed=False)
