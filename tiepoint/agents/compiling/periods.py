"""A series' dates gathered into months, seasons or years, and whether they cover what they are said to."""

import math
from dataclasses import replace
from datetime import date
from itertools import pairwise
from statistics import median
from typing import Any

from tiepoint.agents.compiling.compiler import Compiler
from tiepoint.agents.compiling.values import Dates, Moment
from tiepoint.contracts.calendar import CYCLES, period_around
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.words import listed, number
from tiepoint.queries.operations import QueryError
from tiepoint.queries.reducers import reducer_called

_MOST_OVERHANG = 0.02
_MOSTLY = 0.75
_MOST_DAYS_MISSING = 20
_TOTALS = ("sum", "pixel_sum", "count", "duration", "integral")
_OF_ANY_PERIODS = (*_TOTALS, "any", "all", "first", "last", "when_first", "when_last", "longest_run", "longest_gap")


def periods_of(dates: Dates, per: Any, reducer: str) -> tuple[Dates, dict[str, list[Moment]]]:
    """The periods as a time axis, and the dates in each."""
    # A date that is alone on its day is labelled by the day, and holds no hour.
    if per == "hour of day" and any(":" not in one.label or one.end - one.start > 1.01 / 24 for one in dates.moments):
        raise QueryError("The hour of the day takes several readings a day, each of an instant or of an hour at most.")
    if dates.key in CYCLES and per != dates.key:
        raise QueryError(
            f"A {dates.key} lies in no one {per}. Select some of them, or gather the dates by {per} first."
        )
    members: dict[Moment, list[Moment]] = {}
    for moment in dates.moments:
        period = period_around((moment.start + moment.end) / 2, per, dates.first_month)
        members.setdefault(Moment(*period), []).append(moment)
    in_time: Any = "accumulation" if reducer in _TOTALS else "instant"
    # Each month's or year's figure counts the same, unless it is a mean of spans.
    in_time = "mean" if reducer == "mean" and dates.in_time == "mean" else in_time
    moments = tuple(sorted(members, key=lambda one: one.start))
    by_label = {one.label: members[one] for one in moments}
    partial = () if per in CYCLES or not moments[1:] else _partial(by_label, dates)
    periods = replace(dates, moments=moments, key=per, in_time=in_time, reduced_by=reducer, partial=partial)
    if reducer in _TOTALS:
        return replace(periods, total_of=(math.inf, math.inf) if per in CYCLES else None), by_label
    if reducer != "mean" or not _are_whole_totals(dates, per):
        return replace(periods, total_of=dates.days_in_a_total), by_label
    # The mean of some Januaries' totals is a January's total. Unless months were selected, they should make a year.
    year = (None, None) if dates.breaks else period_around(moments[0].start, "year")[1:]
    return replace(periods, in_time="accumulation", asked=year if per in CYCLES else dates.asked), by_label


def _are_whole_totals(dates: Dates, per: Any) -> bool:
    """Each date is the total of just one such period."""
    if dates.in_time != "accumulation" or dates.total_of or per == "hour of day" or not dates.moments:
        return False
    own: Any = "month" if per in CYCLES else per
    return all(one[1:] == period_around(one.start, own, dates.first_month)[1:] for one in dates.moments)


def without_dates(dates: Dates, reducer: str) -> Dates:
    """What is left of a time axis that is reduced to one value."""
    keeps_unit = reducer not in _TOTALS and reducer_called(reducer).gives in ("same", "level", "spread")
    return Dates(total_of=dates.days_in_a_total if keeps_unit else None)


def _partial(members: dict[str, list[Moment]], dates: Dates) -> tuple[str, ...]:
    """Against the other periods, since every year of a selection of summers is as whole as it can be."""
    step = median(later.start - one.start for one, later in pairwise(dates.moments))
    if has_spans := all(one.start < one.end for one in dates.moments):
        days = {label: sum(one.end - one.start for one in some) for label, some in members.items()}
    else:
        days = {label: some[-1].start - some[0].start + step for label, some in members.items()}
    usual, labels = sorted(days.values())[len(days) // 2], list(days)
    if has_spans:
        return tuple(
            one for one in labels if days[one] < max(_MOSTLY * usual, usual - max(_MOST_DAYS_MISSING, step / 2))
        )
    # Scenes come as they will, so only the record's own ends can be known to cut a period short.
    return tuple(one for one in (labels[0], labels[-1]) if days[one] < min(_MOSTLY * usual, usual - 2 * step))


def whole_ones(compiler: Compiler, dates: Dates, reducer: str) -> Dates:
    """Without the periods that would mislead a reducer: four months' mean is no year's, and their rain no dry year."""
    can_only_grow = reducer in ("max", "when_max") and dates.reduced_by in (*_TOTALS, "max", "longest_run")
    can_only_fall = reducer in ("min", "when_min") and dates.reduced_by == "min"
    whole = tuple(one for one in dates.moments if one.label not in dates.partial)
    if reducer in _OF_ANY_PERIODS or can_only_grow or can_only_fall or not whole[1:] or whole == dates.moments:
        return dates
    left_out = listed((one.label for one in dates.moments if one.label in dates.partial), most=5)
    compiler.draft.caveat("temporal.gaps", f"Left out, being only partly covered: {left_out}.", leads=True)
    return replace(dates, moments=whole, partial=())


def check_gaps(compiler: Compiler, moments: list[Moment], start: float | None, end: float | None) -> None:
    whole = (moments[-1].end if end is None else end) - (moments[0].start if start is None else start)
    if (gap := whole - sum(moment.end - moment.start for moment in moments)) > 1e-3:
        text = f"The inputs leave {number(gap)} of the {number(whole)} days uncovered, so the total is a lower bound."
        compiler.draft.caveat("temporal.gaps", text, leads=True)


def check_overhang(compiler: Compiler, dates: Dates, per: Any) -> None:
    """Eight days' total cannot be parted at the end of a month."""
    if per in CYCLES or not dates.moments:
        return
    periods, members = periods_of(dates, per, "sum") if per else (Dates(), {})
    parts: list[tuple[float | None, float | None, list[Moment]]]
    parts = [(one.start, one.end, members[one.label]) for one in periods.moments]
    for start, end, moments in parts or [(*dates.asked, list(dates.moments))]:
        first, last = min(one.start for one in moments), max(one.end for one in moments)
        beyond = max(0, (first if start is None else start) - first) + max(0, last - (last if end is None else end))
        if beyond > _MOST_OVERHANG * (last - first):
            text = (
                f"The total takes in {number(beyond)} days outside its period, since the inputs' spans run over its "
                "ends. A period that ends where they do would settle it."
            )
            compiler.draft.assume("open.span", text)
            return


def check_years(dates: Dates) -> None:
    """A climatology is dated in year 1."""
    if dates.moments and dates.moments[-1].start < (date(3, 1, 1) - date(1970, 1, 1)).days:
        text = "A climatology holds the usual months and no years, so it has no trend. Give a record of many years."
        raise Refusal("statistical.few_dates", text)


def check_unbroken(dates: Dates, per: Any, reducer: str) -> None:
    """Instants are joined up from the first to the last, which must not be across days that are not asked about."""
    are_instants = all(one.start == one.end for one in dates.moments)
    if not dates.moments or not (reducer == "longest_gap" or (reducer in ("integral", "duration") and are_instants)):
        return
    groups = periods_of(dates, per, reducer)[1].values() if per else [list(dates.moments)]
    if per not in (None, "year") and reducer != "longest_gap":
        raise QueryError(f"The dates are instants, so the time between two would fall in no {per}. Ask by year.")
    if per in CYCLES or any(one.start in dates.breaks for group in groups for one in group[:-1]):
        raise QueryError("That would count days that the selection leaves out. Ask for one season, or by year.")
