"""Trend, peak, onset and anomaly of a series."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from statistics import fmean, stdev

import numpy as np

from tiepoint.contracts.call import Call
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.tool import tool
from tiepoint.contracts.words import amount, listed
from tiepoint.state import Layer, Range, Result, Row
from tiepoint.tools.series import Point, points_of, with_units
from tiepoint.tools.tables import verdict_on

_YEAR = 365.25
_Z95 = 1.959964
_ONE_SEASON_DAYS = 62
"""Within so long, any date stands for the whole period."""


def upper_envelope(values: Sequence[float]) -> list[int]:
    """For each value, the place of the one that stands for it once dips of one or two are filled (a closing)."""
    places = range(len(values))
    highest = [max(places[max(0, last - 2) : last + 1], key=values.__getitem__) for last in range(len(values) + 2)]
    return [min(highest[place : place + 3], key=values.__getitem__) for place in places]


def _per_year(unit: str | None) -> str:
    return f"{unit} per year" if unit else "per year"


def _trend_of(call: Call) -> Layer:
    series = call.layer("series")
    return series.but(
        title=f"trend in the {series.title}", quantity="variable", unit=_per_year(series.unit), is_change=True
    )


@tool(gives=_trend_of)
def trend(series: Result) -> Result:
    """The Theil–Sen slope with its 95% interval, and the Mann–Kendall test.

    Over more than a year and a half, only dates in the same month of different years are compared (Hirsch's seasonal
    form), so that the seasons do not pass for a trend.
    """
    from scipy.stats import kendalltau, norm

    points = points_of(series, 4, "A trend")
    years = np.array([(point.day - points[0].day).days / _YEAR for point in points])
    values = np.array([point.value for point in points])
    seasonal = years[-1] > 1.5
    groups = [np.stack([years, values])]
    if seasonal:
        months: dict[int, dict[int, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
        for point, year in zip(points, years, strict=True):
            months[point.day.month][point.day.year].append((year, point.value))
        groups = [np.array([np.mean(dates, axis=0) for dates in by_year.values()]).T for by_year in months.values()]
    slopes, variance = [], 0.0
    for times, levels in groups:
        first, second = np.triu_indices(len(times), 1)
        apart = times[second] != times[first]
        slopes += list((levels[second] - levels[first])[apart] / (times[second] - times[first])[apart])
        ties = np.unique(levels, return_counts=True)[1]
        variance += (
            len(times) * (len(times) - 1) * (2 * len(times) + 5) - (ties * (ties - 1) * (2 * ties + 5)).sum()
        ) / 18
    if len(slopes) < 3:
        raise Refusal(
            "statistical.few_dates", "A trend over years needs clear dates in the same month of several years."
        )
    ordered, reach = np.sort(slopes), _Z95 * variance**0.5
    low = ordered[max(round((len(ordered) - reach) / 2) - 1, 0)]
    high = ordered[min(round((len(ordered) + reach) / 2), len(ordered) - 1)]
    slope, score = float(np.median(ordered)), abs(np.sign(ordered).sum())
    chance = float(2 * norm.sf(max(score - 1, 0) / variance**0.5)) if variance else 1.0
    if not seasonal and variance:
        chance = float(kendalltau(years, values).pvalue)
    start = float(np.median(values - slope * years))
    residuals = values - start - slope * years
    persistence = (
        float(np.corrcoef(residuals[1:], residuals[:-1])[0, 1]) if residuals.std() > 1e-9 and not seasonal else 0
    )
    rows = (
        row.model_copy(update={"fitted": start + slope * (date.fromisoformat(row.label) - points[0].day).days / _YEAR})
        for row in with_units(series)
    )
    way = f"It is {'rising' if slope > 0 else 'falling'}, significantly" if chance < 0.05 else "No trend is significant"
    return Result(
        value=slope,
        unit=_per_year(series.unit),
        range=Range(low=float(low), high=float(high), kind="confidence"),
        observed=series.observed,
        rows=tuple(rows),
        note=f"{way} ({'seasonal ' * int(seasonal)}Mann–Kendall p = {chance:.2g}, from {len(points)} dates).",
        facts={"p": chance, "dates": len(points), "years": years[-1], "autocorrelation": np.nan_to_num(persistence)},
    )


def _extreme(points: list[Point], lowest: bool) -> int:
    return (min if lowest else max)(range(len(points)), key=lambda place: points[place].value)


@tool(gives=lambda call: verdict_on(call, "series").but(title="peak"))
def peak(series: Result, lowest: bool = False) -> Result:
    """The clear date with the highest value, or the lowest."""
    points = points_of(series, 3, "A peak")
    place = _extreme(points, lowest)
    top = points[place]
    note = f"The {'lowest' if lowest else 'highest'} value, of {top.label}, was {amount(top.value, series.unit)}"
    if 0 < place < len(points) - 1:
        note += f"; the clear dates either side are {points[place - 1].label} and {points[place + 1].label}."
    else:
        note += "; that is at the end of the series, so the true turn may lie beyond it."
    if level := [
        point.label for point in points if point is not top and point.low <= top.high and top.low <= point.high
    ]:
        note += f" Within its range too: {listed(level, most=4)}."
    return Result(value=top.label, observed=series.observed, rows=with_units(series), note=note)


@tool(gives=lambda call: verdict_on(call, "series").but(title="onset"))
def onset(series: Result, falling: bool = False) -> Result:
    """The day on which the series passes halfway from its low to its peak or, if `falling`, halfway down again.

    Dips of one or two dates are filled first, so that a missed cloud neither starts nor ends a season.
    """
    seen = points_of(series, 4, "An onset")
    filling = upper_envelope([point.value for point in seen])
    points = [replace(seen[at], label=point.label, day=point.day) for point, at in zip(seen, filling, strict=True)]
    place = _extreme(points, lowest=False)
    outward = points[place:] if falling else points[place::-1]
    bottom = outward[_extreme(outward, lowest=True)]
    # A season that is still under way has fallen a little, and that is not its end.
    is_slight = outward[0].value - bottom.value < (outward[0].value - min(point.value for point in points)) / 3
    if bottom.high >= outward[0].low or is_slight:
        side = "fall after" if falling else "rise before"
        raise Refusal("statistical.no_onset", f"The series shows no {side} its peak on {outward[0].day}.")
    half = (outward[0].value + bottom.value) / 2
    above, below = next(pair for pair in pairwise(outward) if pair[1].value <= half)
    day = above.day + timedelta(
        round((below.day - above.day).days * (above.value - half) / (above.value - below.value))
    )
    note = (
        f"It passed halfway {'down from' if falling else 'up to'} its peak ({amount(half, series.unit)}) about {day}, "
        f"between the clear dates {min(above.day, below.day)} and {max(above.day, below.day)}."
    )
    return Result(value=str(day), observed=series.observed, rows=with_units(series), note=note)


def _in_like_months(points: dict[int, list[Point]], own: int) -> dict[int, list[Point]]:
    """The months that the year `own` has, in the years that have them all or, if those are few, most of them."""
    months = {point.day.month for point in points.get(own, ())}
    alike = {year: [point for point in some if point.day.month in months] for year, some in points.items()}
    shares = {year: len({point.day.month for point in some}) / len(months) for year, some in alike.items() if some}
    least = 1 if sum(share == 1 for share in shares.values()) > 2 else 0.6
    return {year: alike[year] for year, share in shares.items() if share >= least} if months else points


@tool(gives=lambda call: call.layer("series").but(title="anomaly", is_change=True))
def anomaly(series: Result, first: date, last: date) -> Result:
    """The mean from `first` to `last`, less the mean of the same days in other years.

    The range is as wide as the other years vary, so one that holds zero is a normal year.
    """
    points: dict[int, list[Point]] = defaultdict(list)
    for point in points_of(series, 3, "An anomaly"):
        # By the calendar: counting days would lose a month that is dated by its first, around a leap year.
        day = point.day.month, point.day.day
        is_next_year = day < (first.month, first.day)
        if (is_next_year, *day) <= (last.year - first.year, last.month, last.day):
            points[point.day.year - is_next_year].append(point)
    alike = _in_like_months(points, first.year) if (last - first).days > _ONE_SEASON_DAYS else points
    by_year = {year: [point.value for point in some] for year, some in alike.items()}
    means = {year: fmean(values) for year, values in sorted(by_year.items())}
    others = [mean for year, mean in means.items() if year != first.year]
    if first.year not in means or len(others) < 2:
        text = f"An anomaly needs clear dates from {first} to {last}, and on those days of two other years."
        raise Refusal("statistical.few_dates", f"{text} There are such dates in: {listed(means) or 'no year'}.")
    departure, spread = means[first.year] - fmean(others), stdev(others)
    inside = min(others) <= means[first.year] <= max(others)
    where = "within the range of" if inside else "above all of" if departure > 0 else "below all of"
    rows = (
        Row.model_validate({"label": str(year), "value": mean, "dates": len(by_year[year])})
        for year, mean in means.items()
    )
    return Result(
        value=departure,
        unit=series.unit,
        range=Range(low=departure - spread, high=departure + spread),
        observed=series.observed,
        rows=tuple(rows),
        note=f"At {amount(means[first.year], series.unit)}, it is {where} the {len(others)} other years.",
        facts={"other_years": len(others)},
    )


@tool(gives=lambda call: call.layer("answer"))
def along_with(answer: Result, others: list[Result]) -> Result:
    """An answer, followed by what further measures of the same thing found."""
    return answer.but(note=" ".join(result.note for result in (answer, *others) if result.note))
