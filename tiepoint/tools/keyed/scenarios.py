"""A reducer over cells that have ranges: every value low or every value high, with the borderline rows in or out."""

from collections.abc import Sequence
from itertools import compress, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiepoint.contracts.geodesy import Floats
from tiepoint.contracts.words import listed
from tiepoint.queries.reducers import Along, Reducer, reducer_called
from tiepoint.state import YES
from tiepoint.tools.keyed.cells import Cell, Columns

Flags = NDArray[np.bool_]

SLACK_DAYS = 1e-3
_SETTLED_BY = {"any": 1, "all": 0, "when_first": 1, "when_last": 1}


def counting(cells: Columns, reducer: Reducer) -> Flags:
    """The dates that count. What was found on one too cloudy for that is there all the same, and may be the most."""
    value, low, high, least, most = cells.numbers[:5]
    if reducer.name in ("max", "when_max"):
        tells = (most > high) & (least >= low)
    elif reducer.name in ("min", "when_min"):
        tells = (least < low) & (most <= high)
    else:
        tells = np.array(cells.noted("is_sure", False), bool) & (value == _SETTLED_BY.get(reducer.name))
    counts: Flags = ~np.isnan(value) & (np.array(cells.noted("used", True), bool) | tells)
    return counts


def along_time(starts: Floats, ends: Floats, weighted: bool) -> Along:
    spans = ends - starts
    weights = spans if weighted and spans.all() else np.ones(len(spans))
    return Along(weights, (starts + ends) / 2, spans if spans.all() else None)


def reduced_each(
    numbers: Floats, along: Along, reducer: Reducer, is_truth: bool, in_time: bool
) -> tuple[Floats, Flags]:
    """The `numbers` of `Columns`, from number × item × group to number × group; and where a run may have been longer.

    An item that is no part of a group has NaN for all its numbers there.
    """
    value, low, high, least, most, observed, kept = numbers
    is_total, is_counted = reducer.name in ("sum", "count"), reducer.name == "count" and not is_truth
    function = reducer_called("sum") if reducer.name == "count" and is_truth else reducer
    # Ground that was not seen has bounds, though it has no value.
    low, high = (np.where(np.isnan(value), np.nan, end) for end in (low, high))

    def under(values: Floats, members: Flags, through_gaps: bool = False) -> Floats:
        values = np.where(members, 1.0 if is_counted else values, np.nan)
        found: Floats = function(values, along._replace(through_gaps=through_gaps)).astype(float)
        return np.where(np.isnan(values).all(axis=0), 0, found) if is_total else found

    def spread(ends: tuple[Floats, ...], memberships: tuple[Flags, ...]) -> tuple[Floats, Floats]:
        distinct = {members.tobytes(): members for members in memberships}.values()
        found = [best, *(under(*scenario) for scenario in product(ends, distinct))]
        return np.fmin.reduce(found), np.fmax.reduce(found)

    best, is_broken = under(value, kept > 0.5), np.zeros(value.shape[1], bool)
    seen = (~np.isnan(observed)).sum(axis=0)
    share = np.where(seen, np.nansum(observed, axis=0) / seen.clip(1), np.nan)
    lowest, highest = (
        (best, best) if reducer.gives == "item" else spread((low, high), (kept == YES, kept > 0.5, kept > 0))
    )
    if reducer.stops_at_gaps:
        longest = under(high, kept > 0, through_gaps=True)
        highest = np.where(is_broken := longest > highest + SLACK_DAYS, longest, highest)
    # Ground that was not seen can add to a total, and can hold a yes or an extreme. An unseen date is left out.
    is_open = ((least < low) | (most > high)).any(axis=0) | (not in_time)
    bounds = lowest, highest
    if is_open.any() and (reducer.gives == "truth" or reducer.name in ("min", "max") or (is_total and not in_time)):
        lower, upper = spread((least, most), (kept == YES, kept >= 0))
        bounds = np.where(is_open, np.fmin(lower, lowest), lowest), np.where(is_open, np.fmax(upper, highest), highest)
    elif reducer.name in ("mean", "median") and not in_time and not is_truth:
        lower, upper = spread((least, most), (~np.isnan(value) & (kept > 0.5),))
        bounds = np.fmin(lower, lowest), np.fmax(upper, highest)
    ends = bounds if reducer.name == "count" and not in_time else (lowest, highest)
    unknown = Cell((), least=0, most=1) if reducer.gives == "truth" else Cell()
    found = [best, *ends, *bounds, share, np.full(len(best), YES)]
    return np.where(np.isnan(best), Columns.of([unknown]).numbers, found), is_broken & ~np.isnan(best)


def reduced(cells: Sequence[Cell], reducer: Reducer, is_truth: bool, weighted: bool, in_time: bool) -> Cell:
    """Of one group."""
    if in_time and reducer.stops_at_gaps:
        cells = [cell if cell.is_used else cell._replace(value=None) for cell in cells]
    elif in_time and not all(cell.is_used for cell in cells):
        cells = list(compress(cells, counting(Columns.of(cells), reducer)))
    if not cells:
        return Cell.exact((), 0.0 if reducer.name in ("sum", "count") and not in_time else None)
    *numbers, abouts = list(zip(*cells, strict=True))[1:]
    starts, ends = (np.array([about.get(end, 0) for about in abouts], float) for end in ("start", "end"))
    along = along_time(starts, ends, weighted)
    along = along if in_time else Along(along.weights, np.arange(len(cells), dtype=float))
    found, is_broken = reduced_each(np.array(numbers, float)[..., None], along, reducer, is_truth, in_time)
    [cell] = Columns([()], found, {})
    if reducer.gives == "item" and cell.value is not None:
        return _with_contenders(cell, along.days, cells, reducer)
    return cell.noting(partial=True, is_broken=True) if is_broken[0] else cell


def _with_contenders(reduced: Cell, days: Any, cells: Sequence[Cell], reducer: Reducer) -> Cell:
    found = cells[int(np.flatnonzero(days == reduced.value)[0])]
    is_extreme = reducer.name in ("when_max", "when_min")
    known = (cell for cell in cells if cell.value is not None and cell.kept > 0.5)
    level = [
        one for one in known if is_extreme and one is not found and one.low <= found.high and found.low <= one.high
    ]
    day = found.about.get("start", reduced.value)
    ends: list[Any] = [one.about.get("start", day) for one in (found, *level)]
    about = {"text": found.about["label"], "of": found.value if is_extreme else None}
    about |= {"contenders": listed((one.about["label"] for one in level), most=4)} if level else {}
    return reduced._replace(value=day, low=min(ends), high=max(ends), least=min(ends), most=max(ends), about=about)
