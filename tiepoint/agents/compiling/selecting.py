"""`select`: some of a series' dates."""

from dataclasses import replace
from datetime import date
from itertools import pairwise
from statistics import median

from tiepoint.agents.compiling.compiler import Compiler, Value, writes
from tiepoint.agents.compiling.leaves import at_the_hours, narrowed, span_of, written_period
from tiepoint.agents.compiling.series import on_dates, series
from tiepoint.agents.compiling.values import Context, Dates
from tiepoint.contracts.calendar import days_since_1970, moment_of
from tiepoint.contracts.errors import Refusal
from tiepoint.queries import Amount, Node
from tiepoint.queries.operations import LAYERS, QueryError
from tiepoint.queries.tree import items_of

Days = tuple[date, date]


def _as_far_as_recorded(compiler: Compiler, like: Days, dates: Dates) -> Days:
    """Where the record begins or ends inside the period, other years are set against only the days that it has."""
    first, last = map(days_since_1970, like)
    if not dates.moments[1:] or not any(first <= one.start < last + 1 for one in dates.moments):
        return like
    step = median(later.start - one.start for one, later in pairwise(dates.moments))
    begins, ends = dates.moments[0].start, max(dates.moments[-1].end - 1, dates.moments[-1].start + step / 2)
    recorded = (
        moment_of(begins).date() if begins > first + step else like[0],
        moment_of(ends).date() if ends < last - step / 2 else like[1],
    )
    if recorded != like:
        text = f"The inputs hold that period only from {recorded[0]} to {recorded[1]}, so those days are compared."
        compiler.draft.caveat("temporal.gaps", text, leads=True)
    return recorded


def _first_month(months: list[int], like: Days | None) -> int:
    """That of one stretch across New Year, and else January."""
    if like:
        return like[0].month if like[1].year > like[0].year else 1
    firsts = [month for month in months if (month - 2) % 12 + 1 not in months]
    return firsts[0] if len(firsts) == 1 and {12, 1} <= set(months) else 1


def _selected(compiler: Compiler, node: Node, dates: Dates) -> Dates:
    start, end = span_of(written_period(node["during"]) if node["during"] else None)
    months = sorted({int(month.value) for month in items_of(node["months"]) if isinstance(month, Amount)})
    if not set(months) <= set(range(1, 13)):
        raise QueryError("Months are numbered from 1 to 12.")
    like = None
    if node["same_days"]:
        period = written_period(node["same_days"])
        if not period.first or not period.last or (period.last - period.first).days > 365:
            raise QueryError("`same_days` is a period of up to a year.")
        like = _as_far_as_recorded(compiler, (period.first, period.last), dates)

    def is_selected(days: float) -> bool:
        day = moment_of(days)
        if like:
            first, this, last = ((one.month, one.day) for one in (like[0], day, like[1]))
            if not (first <= this <= last if first <= last else this >= first or this <= last):
                return False
        return (start is None or days >= start) and (end is None or days < end) and (not months or day.month in months)

    def is_whole(month: int) -> bool:
        years = {moment_of(moments[0].start).year + later for later in (0, 1)}
        return any(all(is_selected(days_since_1970(date(year, month, day))) for day in (1, 28)) for year in years)

    if not (moments := tuple(one for one in dates.moments if is_selected(one.start))):
        raise Refusal("temporal.window", "None of the dates lies in the period that is selected.")
    breaks = (
        one.start
        for one, later in pairwise(moments)
        if not all(map(is_selected, range(int(one.start) + 1, int(later.start))))
    )
    first_month = _first_month(months, like) if months or like else dates.first_month
    chosen = replace(
        dates, moments=moments, asked=(start, end), breaks=(*dates.breaks, *breaks), first_month=first_month
    )
    if like or months or chosen.every_year:
        # A month that is left out on purpose was not missed.
        chosen = replace(chosen, every_year=moments if like else dates.every_year)
        known = range(1, 13) if like else dates.whole_months
        chosen = replace(chosen, whole_months=tuple(month for month in known if is_whole(month)))
    return at_the_hours(chosen, node["during"])


@writes("select")
def select(compiler: Compiler, node: Node, context: Context) -> Value:
    if compiler.kind(node) in LAYERS:
        return narrowed(compiler.layer(node["of"], context), lambda dates: _selected(compiler, node, dates))
    table = series(compiler, node, context)
    return on_dates(compiler, table, _selected(compiler, node, table.dates))
