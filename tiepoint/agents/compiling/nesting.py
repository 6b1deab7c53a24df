"""A series beside its own months or years: each date meets the value of the period that it lies in."""

from dataclasses import replace
from functools import cache
from typing import Any

from tiepoint.agents.compiling.compiler import Compiler
from tiepoint.agents.compiling.values import LIKE_STEPS, Dates, LayerValue, Moment, Table
from tiepoint.contracts.analysis import Ref
from tiepoint.contracts.calendar import CYCLES, period_around
from tiepoint.queries.operations import QueryError

_MOST_OF_A_PERIOD = 0.6
"""A span that runs over a period's end goes with its middle, as in a reduction, if it is no longer than this."""
_SLACK_DAYS = 1e-3


def _period_of(moment: Moment, per: Any, first_month: int) -> tuple[str, float, float]:
    return period_around((moment.start + moment.end) / 2, per, first_month)


def lies_in(fine: Dates, coarse: Dates) -> bool:
    """Each of some dates lies in one period of the other's kind."""
    if coarse.key in ("date", fine.key) or fine.key in CYCLES or not (fine.moments[1:] and coarse.moments[1:]):
        return False
    if coarse.key == "hour of day":
        return all(":" in one.label and one.end - one.start < 1 / 24 + _SLACK_DAYS for one in fine.moments)

    def fits(one: Moment) -> bool:
        _, start, end = _period_of(one, "month" if coarse.key in CYCLES else coarse.key, coarse.first_month)
        is_inside = start - _SLACK_DAYS <= one.start and one.end <= end + _SLACK_DAYS
        return is_inside or one.end - one.start <= _MOST_OF_A_PERIOD * (end - start)

    return all(map(fits, fine.moments))


def check_like_totals(fine: Dates, coarse: Dates) -> None:
    """A month's rain less the usual day's would pass for an anomaly."""
    days = [sum(one) / 2 if (one := axis.days_in_a_total) else 0 for axis in (fine, coarse)]
    if not max(days) <= LIKE_STEPS * min(days):
        raise QueryError(
            f"The values by {fine.key} and those by {coarse.key} are not totals of the same length of time. "
            f'Reduce the very series that they are set against: over_time(SERIES, "mean", per="{coarse.key}").'
        )


def periods_by_date(fine: Dates, coarse: Dates) -> dict[Moment, Moment]:
    """Without the dates whose period is not there."""
    periods = {one.label: one for one in coarse.moments}
    labels = ((one, _period_of(one, coarse.key, coarse.first_month)[0]) for one in fine.moments)
    if not (found := {one: periods[label] for one, label in labels if label in periods}):
        raise QueryError(f"None of the dates lies in a {coarse.key} that the other series has.")
    return found


def table_on_dates_of(compiler: Compiler, table: Table, other: Table, are_alike: bool) -> Table:
    """The table as it is, unless the other's dates lie in its periods. With `are_alike`, they are to be compared."""
    if not (table.time_key and other.time_key and lies_in(other.dates, table.dates)):
        return table
    if are_alike:
        check_like_totals(other.dates, table.dates)
    periods_by_date(other.dates, table.dates)
    how = {"per": table.time_key, "first_month": table.dates.first_month}
    keys = tuple(other.time_key if key == table.time_key else key for key in table.keys)
    return table.but(
        ref=compiler.step("to_dates", table=table.ref, like=other.ref, **how), keys=keys, dates=other.dates
    )


def layer_on_dates_of(layer: LayerValue, other: LayerValue, are_alike: bool) -> LayerValue:
    """The same of layers."""
    if not layer.is_series:
        return layer

    @cache
    def paired() -> tuple[Dates, dict[Moment, Moment]]:
        if not lies_in(fine := other.dates(), coarse := layer.dates()):
            return coarse, {}
        if are_alike:
            check_like_totals(fine, coarse)
        periods = periods_by_date(fine, coarse)
        return replace(fine, moments=tuple(periods)), periods

    of_period = cache(layer.at)

    def at(moment: Moment | None) -> Ref:
        return of_period(paired()[1][moment]) if moment and paired()[1] else layer.at(moment)

    return layer.but(at=at, dates=lambda: paired()[0])
