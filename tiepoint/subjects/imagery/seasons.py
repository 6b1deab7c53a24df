"""How far the mean of each year is off for the months that it missed."""

from collections.abc import Sequence

import numpy as np

from tiepoint.contracts.audit import Evidence, params_of, tool_of
from tiepoint.contracts.calendar import days_since_1970, period_around
from tiepoint.state import Layer, Result
from tiepoint.subjects.imagery.levelling import Numbers, fitted, thinning_for
from tiepoint.tools.keyed.cells import ALL, Cell, Keyed

_SEVERAL_MONTHS = 45
_OF_THE_SPREAD = 0.1
_MEANS = ("mean", "median")


def _biases(periods: Numbers, days: Numbers, levels: Numbers, weights: Numbers) -> Numbers:
    """For each period: its mean as seen, less that of all its months. A date that was not seen has no weight.

    A month with no date at all was missed if most periods have it, or if it lies between this one's first and last.
    """
    months, shape = days.astype("datetime64[D]").astype("datetime64[M]").astype(int), (periods.max() + 1, 12)
    cells, seen = periods * 12 + months % 12, np.where(np.isnan(levels), 0, weights)

    def summed(values: Numbers | None) -> Numbers:
        return np.bincount(cells, values, shape[0] * 12).reshape(shape)

    dates, weight, total = summed(None), summed(seen), summed(np.nan_to_num(levels) * seen)
    first, last = (
        np.array([end(months[periods == one]) for one in range(shape[0])])[:, None] for end in (np.min, np.max)
    )
    is_due = ((np.arange(12) - first) % 12 <= last - first) | (2 * (dates > 0).sum(axis=0) > shape[0])
    usual = dates.sum(axis=0) / (dates > 0).sum(axis=0).clip(1)
    means = total / weight
    of_periods, of_months = fitted(means.astype(np.float32))
    filled = np.where(np.isnan(means), of_periods[:, None] + of_months, means)
    wholes = np.where(dates > 0, dates, usual * is_due) * ~np.isnan(filled)
    biases: Numbers = total.sum(axis=1) / weight.sum(axis=1) - np.nansum(filled * wholes, 1) / wholes.sum(axis=1)
    return np.where(np.isnan(biases), 0, biases)


def is_yearly(layer: Layer) -> bool:
    """It is a table of each year's mean."""
    how = params_of(layer)
    return tool_of(layer) == "reduce_dates" and how.get("per") == "year" and how["reducer"] in _MEANS


def with_whole_years(seen: Evidence, yearly: Layer, changed: dict[str, Result]) -> Result | None:
    """Its table as it would be if no year had missed a month, or None if that is as it is."""
    result, dated = (changed.get(key) or seen.stored(key) for key in (yearly.id, yearly.parents[0]))
    if not result or not dated or (given := Keyed.of(dated)).kind != "number" or (at := given.time_key) is None:
        return None
    curves: dict[tuple[str, ...], list[Cell]] = {}
    for cell in (cell for cell in given.cells if cell.keys[at] != ALL):
        curves.setdefault(cell.keys[:at] + cell.keys[at + 1 :], []).append(cell)
    first_month, years = params_of(yearly).get("first_month", 1), dict[float, str]()
    shifts: dict[tuple[str, ...], float] = {}
    for keys, curve in curves.items():
        days = [(cell.about["start"] + cell.about["end"]) / 2 for cell in curve]
        years |= {day: period_around(day, "year", first_month)[0] for day in days if day not in years}
        labels, periods = np.unique([years[day] for day in days], return_inverse=True)
        levels = np.array([cell.value if cell.is_used else np.nan for cell in curve], float)
        found = _biases(periods, np.array(days), levels, np.ones(len(curve)))
        least = max(_OF_THE_SPREAD * float(np.nanstd(levels)), 1e-5 * float(np.nanmax(np.abs(levels))))
        shifts |= {
            (*keys, str(label)): -float(one) for label, one in zip(labels, found, strict=True) if abs(one) > least
        }
    if not shifts:
        return None
    table = Keyed.of(result)
    return table.but(cells=[cell.scaled(1, shifts.get(cell.keys, 0)) for cell in table.cells]).result(
        facts=result.facts
    )


def means_of_months(seen: Evidence) -> list[Layer]:
    """The plan's maps that are each pixel's mean or median of one band, over up to a year of several months."""
    found = []
    for layer in seen.table.values():
        if tool_of(layer) not in ("composite", "reduce_layers") or len(layer.bands) > 1 or not (span := layer.span):
            continue
        how = params_of(layer).get("reducer") or params_of(layer).get("method", "median")
        if how in _MEANS and _SEVERAL_MONTHS < (span.end - span.start).days <= 366 and layer.id in seen.summaries:
            found.append(layer)
    return found


def biases_of_maps(seen: Evidence, maps: Sequence[Layer]) -> tuple[Numbers, Numbers] | None:
    """Each map's mean over the ground, and how far that is off. None if no map missed anything."""
    dates = [(place, seen.table[parent]) for place, one in enumerate(maps) for parent in one.parents]
    spans = [span for _, date in dates if (span := date.span) and date.id in seen.summaries]
    valid = {seen.summaries[date.id].valid for _, date in dates if date.id in seen.summaries}
    if len(spans) < len(dates) or (len(valid) == 1 and len({len(one.parents) for one in maps}) == 1):
        return None
    step = thinning_for(seen.sample(dates[0][1])[0].size * len(dates))
    values = np.stack([seen.sample(date)[0, ::step, ::step].ravel() for _, date in dates])
    shares = (~np.isnan(values)).mean(axis=1)
    levels, periods = np.where(shares > 0, fitted(values)[0], np.nan), np.array([place for place, _ in dates])
    days = np.array([(days_since_1970(span.start) + days_since_1970(span.end)) / 2 for span in spans])
    means = np.bincount(periods, np.nan_to_num(levels) * shares) / np.bincount(periods, shares)
    return means, _biases(periods, days, levels, shares)
