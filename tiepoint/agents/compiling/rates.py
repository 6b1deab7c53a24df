"""Totals where a rate is written: a day's rain against 10 mm/day."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from tiepoint.agents.compiling.compiler import Compiler
from tiepoint.agents.compiling.values import Dates, LayerValue, Moment, Table
from tiepoint.contracts import units
from tiepoint.contracts.analysis import Ref
from tiepoint.queries import Amount

_DAYS_IN = {"week": (7, 7), "month": (28, 31), "year": (365, 366), "yr": (365, 366)}
_SLACK_DAYS = 1e-3


def per_step(written: Amount, dates: Callable[[], Dates]) -> Amount:
    """100 mm/month is 100 mm of each month's total, however long the month is."""
    top, _, per = (written.unit or "").partition("/")
    if per not in _DAYS_IN or not (days := dates().days_in_a_total) or "/" in (dates().unit or ""):
        return written
    is_a_step = _DAYS_IN[per][0] - _SLACK_DAYS <= days[0] and days[1] <= _DAYS_IN[per][1] + _SLACK_DAYS
    return Amount(written.value, top) if is_a_step else written


def _days(dates: Dates) -> float | None:
    """Those that every value is the total of, if they are the same for all."""
    days = dates.days_in_a_total
    return days[0] if days and days[0] and days[1] - days[0] < _SLACK_DAYS else None


def _has_own_spans(dates: Dates) -> bool:
    return not dates.total_of and bool((days := dates.days_in_a_total) and days[0])


def _of_rates(dates: Dates, unit: str) -> Dates:
    """Those that stood for their spans still add up."""
    in_time: Any = "rate" if dates.in_time == "accumulation" else dates.in_time
    return replace(dates, in_time=in_time, unit=unit, total_of=None)


def table_as_rate(compiler: Compiler, table: Table, unit: str | None) -> Table:
    """Any but a table of totals, beside a rate, is left as it is."""
    if not unit or not units.is_a_rate(unit):
        return table
    if not (days := _days(table.dates)) and not (table.time_key and _has_own_spans(table.dates)):
        return table
    ref = compiler.step("values_as_rate", table=table.ref, unit=unit, days=days)
    return table.but(ref=ref, dates=_of_rates(table.dates, unit))


def layer_as_rate(compiler: Compiler, layer: LayerValue, unit: str | None) -> LayerValue:
    """Any but a layer of totals, beside a rate, is left as it is."""
    if not unit or not units.is_a_rate(unit):
        return layer

    @cache
    def steps() -> tuple[float | None, bool]:
        return _days(layer.dates()), _has_own_spans(layer.dates())

    def at(moment: Moment | None) -> Ref:
        days, has_own_spans = steps()
        days = moment.end - moment.start if moment and has_own_spans else days
        made = layer.at(moment)
        return compiler.step("pixels_as_rate", layer=made, unit=unit, days=days) if days else made

    return layer.but(at=at, dates=lambda: _of_rates(layer.dates(), unit) if any(steps()) else layer.dates())


def of_written_values(dates: Dates, unit: str | None) -> Dates:
    """The dates of a test, for numbers that it chooses between. Each is so much on its date, unless it is a rate."""
    has_spans = all(one.start < one.end for one in dates.moments)
    in_time: Any = "instant" if not has_spans else "rate" if units.is_a_rate(unit) else "accumulation"
    return replace(dates, in_time=in_time, unit=unit, total_of=None)
