"""Tables along time, and reducers over a table's dates or rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tiepoint.contracts import units
from tiepoint.contracts.calendar import CYCLES, Per, days_since_1970, moment_of, period_around
from tiepoint.contracts.call import Call
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.needs import SameQuantity
from tiepoint.contracts.tool import tool
from tiepoint.contracts.words import amount
from tiepoint.queries.reducers import Reducer, reducer_called, unit_after
from tiepoint.state import Layer, Range, Result, Row
from tiepoint.tools import trends
from tiepoint.tools.keyed.cells import ALL, TIME_KEYS, WHOLE, Cell, Columns, Keyed, derived
from tiepoint.tools.keyed.scenarios import SLACK_DAYS, along_time, counting, reduced, reduced_each

_MOSTLY = 0.75
_OF_THE_ZONE = ("feature", "covered")
_BLANK = -1.0
"""As how surely a row is kept: under every scenario it is out."""


@tool(
    needs=[SameQuantity("values")],
    gives=lambda call: derived(call, (first := call.layers("values")[0]).title, first.unit, first.is_change),
    bridges_gaps=True,
    needs_rows=False,
)
def by_date(
    values: list[Result],
    dates: tuple[tuple[str, float, float], ...],
    min_observed: Annotated[float, Field(ge=0, le=1)] = 0.5,
    key: str = "date",
) -> Result:
    """One table for each of `dates` (a label, and a start and an end in days since 1970) as one with a date key.

    A row counts if its date saw `min_observed` of what the clearest date saw of the same zone. One curve's
    value is the mean of the dates that count.
    """
    tables = [Keyed.of(value) for value in values]
    every = Columns.joined([table.cells for table in tables])
    curve, observed = _numbered(every.keys), every.column("observed")
    best = np.zeros(len(every))
    np.fmax.at(best, curve, observed)
    used = ~np.isnan(every.column("value")) & ~(observed < min_observed * best[curve])
    if not used.any():
        raise Refusal("statistical.no_valid_pixels", "There are no valid pixels in the area on any date.")
    order = np.argsort(curve, kind="stable")
    on = np.repeat(np.arange(len(dates)), [len(table.cells) for table in tables])[order].tolist()
    labels, starts, ends = (list(map(column.__getitem__, on)) for column in zip(*dates, strict=True))
    cells = every.at(order).noting(start=starts, end=ends, used=used[order].tolist())
    cells = replace(cells, keys=list(map(tuple.__add__, cells.keys, zip(labels))))
    result = Keyed((*tables[0].keys, key), cells, tables[0].kind, tables[0].unit).result(is_listed=False, note=None)
    if tables[0].keys or tables[0].kind != "number" or len(cells) < 2:
        return result
    mean, clear = reduced(cells, reducer_called("mean"), False, True, True), sum(cell.is_used for cell in cells)
    left_out = f"; {len(cells) - clear:,} more had too little clear ground" * (clear < len(cells))
    note = f"That is the mean of {clear:,} {key}{'s' * (clear > 1)}{left_out}."
    return result.but(value=mean.value, range=Range(low=mean.low, high=mean.high), note=note)


def _numbered(keys: Sequence[tuple[str, ...]]) -> NDArray[np.intp]:
    """The same number for the same keys, counting up in the order that they first come."""
    numbers = {one: number for number, one in enumerate(dict.fromkeys(keys))}
    return np.fromiter(map(numbers.__getitem__, keys), np.intp, len(keys))


def _middle(cell: Cell) -> float:
    return float(cell.about.get("start", 0) + cell.about.get("end", 0)) / 2


def _span(cell: Cell) -> float:
    return float(cell.about.get("end", 0) - cell.about.get("start", 0))


def _gap_days(cells: Sequence[Cell], start: float | None, end: float | None) -> float:
    """How much of a period the spans of its dates leave uncovered."""
    spans = sorted((cell.about["start"], cell.about["end"]) for cell in cells if cell.is_used)
    reached = min(cell.about["start"] for cell in cells) if start is None else start
    gaps = 0.0
    for first, last in (*spans, (max(cell.about["end"] for cell in cells) if end is None else end,) * 2):
        gaps, reached = gaps + max(0.0, first - reached), max(reached, last)
    gaps += sum(cell.about.get("gap_days", 0) for cell in cells if cell.is_used)
    return gaps if gaps > SLACK_DAYS else 0.0


def as_series(cells: Sequence[Cell], unit: str | None, observed: float | None = None) -> Result:
    """One curve, in the form that the tools for trends take."""
    rows = (
        Row.model_validate(
            {"label": str(moment_of(cell.about["start"]).date()), "value": cell.value, "used": cell.is_used}
            | ({"low": cell.low, "high": cell.high} if cell.value is not None else {})
            | {"observed": cell.observed}
        )
        for cell in cells
    )
    return Result(unit=unit, observed=observed, rows=tuple(rows))


def curves_of(table: Keyed) -> tuple[int, dict[tuple[str, ...], list[Cell]]]:
    """The place of the time key, and the cells in order of time for each of the other keys."""
    if (at := table.time_key) is None:
        raise Refusal("query.type", "This takes a table with dates, and was given one without.")
    cells = table.with_zeros("class").columns  # A class that is gone on a date has 0 then, and is not merely unseen.
    labels, others = [keys[at] for keys in cells.keys], [keys[:at] + keys[at + 1 :] for keys in cells.keys]
    curve, dated = _numbered(others), np.flatnonzero([label != ALL for label in labels])
    order = dated[np.lexsort((np.array(cells.noted("start"), float)[dated], curve[dated]))]
    in_order, firsts = cells.noting(label=labels).at(order), np.flatnonzero(np.diff(curve[order], prepend=-1)).tolist()
    return at, {others[order[first]]: in_order[first:last] for first, last in pairwise([*firsts, len(order)])}


def _of_the_zone(cells: Sequence[Cell]) -> dict[str, object]:
    return {name: cells[0].about[name] for name in _OF_THE_ZONE if name in cells[0].about}


def _each_curve(table: Result, measure: Callable[[Result], Result], unit: str | None) -> Result:
    """A tool for one series, applied to each zone's. One that it refuses has no value, unless it is the only one."""
    given = Keyed.of(table)
    at, curves = curves_of(given)
    if len(given.keys) == 1:
        result = measure(
            as_series(curves[()], given.unit, reduced(curves[()], reducer_called("mean"), False, False, True).observed)
        )
        if all(cell.about["label"].isdigit() for cell in curves[()]):  # Years go by their numbers.
            result = result.but(
                rows=tuple(row.model_copy(update={"label": row.label.removesuffix("-01-01")}) for row in result.rows)
            )
        return result.but(payload=_as_table((), [_cell_of((), result).noting(note=result.note)], unit).result().payload)
    cells, facts = [], {}
    for keys, curve in curves.items():
        try:
            result = measure(as_series(curve, given.unit))
            cells.append(_cell_of(keys, result).noting(**_of_the_zone(curve)))
            facts = result.facts
        except Refusal:
            cells.append(Cell(keys, about=_of_the_zone(curve)))
    return _as_table(given.keys[:at] + given.keys[at + 1 :], cells, unit).result(facts=facts)


def _cell_of(keys: tuple[str, ...], result: Result) -> Cell:
    if isinstance(result.value, str):
        return Cell.exact(keys, days_since_1970(date.fromisoformat(result.value)), text=result.value)
    return Cell.of(keys, result)


def _as_table(keys: tuple[str, ...], cells: list[Cell], unit: str | None) -> Keyed:
    return Keyed(keys, cells, "date" if any("text" in cell.about for cell in cells) else "number", unit)


def _reduction(call: Call) -> Layer:
    table, reducer = call.layer("table"), reducer_called(call.params["reducer"])
    unit, is_change = unit_after(reducer, table.unit, table.is_change)
    return derived(call, f"{reducer.words} of {table.title}", summed_unit(call, table) or unit, is_change)


def summed_unit(call: Call, rates: Layer) -> str | None:
    return units.over_a_day(rates.unit or "")[1] if call.params.get("of_rates") else None


def in_a_day(call: Call, rates: Layer) -> float | None:
    """Where rates are added up, how many of their units of time a day holds."""
    return units.over_a_day(rates.unit or "")[0] if call.params.get("of_rates") else None


def _kind(reducer: Reducer, item: Literal["date", "text"]) -> Literal["number", "truth", "date", "text"]:
    return item if reducer.gives == "item" else "truth" if reducer.gives == "truth" else "number"


@tool(gives=_reduction, needs_rows=False)
def reduce_dates(
    call: Call,
    table: Result,
    reducer: str,
    per: Per | None = None,
    weighted: bool = True,
    start: float | None = None,
    end: float | None = None,
    of_rates: bool = False,
    first_month: Annotated[int, Field(ge=1, le=12)] = 1,
) -> Result:
    """A reducer of the dates that count, for each of the other keys and perhaps `per` period.

    Dates weigh as their spans unless `weighted` is off. A sum that leaves part of `start` to `end` uncovered is a
    lower bound. With `of_rates`, each value holds for its whole span, and the sum is of what they come to.
    A year begins in `first_month`.
    """
    function, given, unit = reducer_called(reducer), Keyed.of(table), _reduction(call).unit
    if reducer == "trend" and not per:
        return _each_curve(table, trends.trend, unit)
    is_plain = not (per or of_rates or function.only_in_time or reducer == "sum" or function.gives == "item")
    if is_plain and (at_once := _all_curves(given, function, weighted)):
        return at_once.but(unit=unit).result(facts={"gap_days": 0, "partial_periods": 0})
    at, curves = curves_of(given)
    cells, gaps, partial, per_day = [], 0.0, set(), in_a_day(call, call.layer("table"))
    for keys, curve in curves.items():
        curve = [cell.scaled(per_day * _span(cell)) for cell in curve] if per_day else curve
        periods: dict[tuple[str, float | None, float | None], list[Cell]] = {}
        for cell in curve if per else ():
            periods.setdefault(period_around(_middle(cell), per or "day", first_month), []).append(cell)
        for (label, first, last), members in (
            *sorted(periods.items(), key=lambda one: one[0][1] or 0),
            ((ALL, start, end), curve),
        ):
            cell = reduced(members, function, given.kind == "truth", weighted, True)
            about = _of_the_zone(members) | {"dates": sum(one.is_used for one in members)}
            if label != ALL:
                about |= {"start": first, "end": last, "used": cell.value is not None}
            if reducer == "sum" and per not in CYCLES and (gap := _gap_days(members, first, last)):
                cell, gaps = cell._replace(most=math.inf), max(gaps, gap if label == ALL else 0)
                about |= {"partial": True, "gap_days": gap}
            elif label != ALL and per not in CYCLES and _is_cut_short(curve, first or 0, last or 0):
                about |= {"partial": True}
            partial |= {one.about["label"] for one in members if given.keys[at] != "date" and one.about.get("partial")}
            cells.append(cell._replace(keys=(*keys, label) if per else keys).noting(**about))
    others = given.keys[:at] + given.keys[at + 1 :]
    each = Keyed((*others, per) if per else others, cells, _kind(function, "date"), unit)
    broken = {"broken_runs": 1} if any(cell.about.get("is_broken") for cell in cells) else {}
    result = each.result(facts={"gap_days": gaps, "partial_periods": len(partial), **broken})
    if each.keys:
        return result
    rows = tuple(row.model_copy(update={"unit": given.unit}) for row in given.shown())
    return result.but(rows=rows, note=_of_one_curve(cells[0], curves[()], given.unit))


def _all_curves(table: Keyed, reducer: Reducer, weighted: bool) -> Keyed | None:
    """A reducer of each zone's dates, for all zones at once. None unless each has every date, as `by_date` gives."""
    if table.keys[1:] != ("date",) or table.keys[0] == "class":
        return None
    cells = table.columns
    curve, starts = _numbered([keys[:1] for keys in cells.keys]), np.array(cells.noted("start"), float)
    count = int(np.count_nonzero(curve == 0))
    if not count or not np.array_equal(curve, np.arange(len(cells) // count).repeat(count)):
        return None
    if not (starts.reshape(-1, count) == starts[:count]).all() or not (np.diff(starts[:count]) >= 0).all():
        return None
    numbers = np.where(counting(cells, reducer), cells.numbers, np.nan).reshape(len(cells.numbers), -1, count)
    along = along_time(starts[:count], np.array(cells.noted("end")[:count], float), weighted)
    found, _ = reduced_each(numbers.swapaxes(1, 2), along, reducer, table.kind == "truth", True)
    is_used = np.array(cells.noted("used", True), bool) & ~np.isnan(cells.column("value"))
    about = {name: cells.about[name][::count] for name in _OF_THE_ZONE if name in cells.about}
    about["dates"] = is_used.reshape(-1, count).sum(axis=1).tolist()
    found[:, np.isnan(numbers[0]).all(axis=1)] = Columns.of([Cell()]).numbers
    return Keyed(
        table.keys[:1], Columns([keys[:1] for keys in cells.keys[::count]], found, about), _kind(reducer, "date")
    )


def _is_cut_short(curve: Sequence[Cell], first: float, last: float) -> bool:
    """The series begins or ends well inside the period, by more than the step between its dates."""
    step = float(np.median(np.diff([cell.about["start"] for cell in curve]))) if curve[1:] else 0
    covered = min(last, curve[-1].about["end"] + step) - max(first, curve[0].about["start"] - step)
    return bool(covered < _MOSTLY * (last - first))


def _of_one_curve(cell: Cell, curve: Sequence[Cell], unit: str | None) -> str:
    used = cell.about["dates"]
    note = f"That is from {used:,} date{'s' * (used != 1)}"
    note += f"; {len(curve) - used:,} more had too little clear ground." if used < len(curve) else "."
    if cell.about.get("of") is not None:
        note += f" The value then was {amount(cell.about['of'], unit)}."
    return note + (f" Within its range too: {cell.about['contenders']}." if "contenders" in cell.about else "")


def _totals_over(table: Keyed, places: list[int]) -> list[Cell]:
    """The rows for all of some keys together, each called by its other keys."""
    totals = (cell for cell in table.cells if all((key == ALL) == (at in places) for at, key in enumerate(cell.keys)))
    return [cell.noting(label=", ".join(key for key in cell.keys if key != ALL)) for cell in totals]


def _with_unseen_patches(cell: Cell, reducer: str) -> Cell:
    """There may be more of them, and larger ones."""
    if reducer in ("max", "sum", "count", "any"):
        return cell._replace(most=1 if reducer == "any" else math.inf)
    return cell._replace(least=0) if reducer in ("min", "all") else cell


def _has_value(cell: Cell) -> bool:
    return cell.value is not None or bool(str(cell.about.get("text") or "").strip())


@tool(gives=_reduction, needs_rows=False)
def reduce_rows(
    call: Call,
    table: Result,
    reducer: str,
    by: tuple[str, ...] = (),
    groups: Result | None = None,
    name: str = "group",
    of_totals: bool = False,
    blanks: bool = True,
) -> Result:
    """A reducer of the rows, for each value of the keys `by`, or for each of the `groups` that the zones are in.

    With `of_totals`, that of all together is of the table's own totals over `by`, and not of every row.
    Without `blanks`, a count is of the rows that hold a value.
    """
    function, given = reducer_called(reducer), Keyed.of(table)
    given = given.with_zeros("class") if "class" in by and reducer != "count" else given
    if not blanks and given.kind != "truth":
        marked = (cell if _has_value(cell) or not cell.kept else cell._replace(kept=_BLANK) for cell in given.cells)
        given = given.but(cells=list(marked))
    places = [given.keys.index(key) for key in by]
    grouped = {cell.keys[0]: cell.about for cell in Keyed.of(groups).rows} if groups else {}
    members: dict[tuple[str, ...], list[Cell]] = {}
    every: list[Cell] = []
    for cell in (cell for cell in given.rows if cell.about.get("used", True)):
        about = grouped.get(cell.keys[0], {}) if groups else {}
        own = [(one,) for one in about.get("groups", [about.get("text") or "(none)"])] if groups else [()]
        cell = cell.noting(label=", ".join(key for place, key in enumerate(cell.keys) if place not in places))
        every += [cell] * bool(own)
        for group in own:
            members.setdefault((*group, *(cell.keys[place] for place in places)), []).append(cell)
    names = (*[name] * bool(groups), *by)
    if not set(by) & set(TIME_KEYS):
        members[(ALL,) * len(names)] = _totals_over(given, places) if of_totals and by else every
    cells = []
    for keys, some in members.items():
        of_the_key: dict[str, Any] = {
            one: some[0].about[one] for one in ("start", "end") if some and one in some[0].about and by
        }
        of_the_key |= _of_the_zone(some) if some and "zone" in by and ALL not in keys else {}
        cells.append(
            reduced(some, function, given.kind == "truth", False, False)._replace(keys=keys).noting(**of_the_key)
        )
    if "patch" in given.keys and table.observed is not None and table.observed < WHOLE:
        cells = [_with_unseen_patches(cell, reducer) for cell in cells]
    result = Keyed(names, cells, _kind(function, "text"), _reduction(call).unit).result()
    if names:
        return result
    rows = tuple(row.model_copy(update={"unit": given.unit}) for row in given.shown())
    unknown = sum(not _has_value(cell) or not cell.kept for cell in given.rows)
    observed = table.observed if result.observed is None else result.observed
    return result.but(rows=rows, observed=observed, facts={"rows_unknown": unknown})


@tool(
    gives=lambda call: derived(
        call, f"steps of {(table := call.layer('table')).title}", "%" if call.params["percent"] else table.unit, True
    )
)
def date_steps(table: Result, percent: bool = False, days: float | None = None) -> Result:
    """The change from each date that counts to the next, if that is within so many `days`.

    The two err independently, so margins add in quadrature.
    """
    given = Keyed.of(table)
    at, curves = curves_of(given)
    cells = []
    for keys, curve in curves.items():
        for earlier, later in pairwise(cell for cell in curve if cell.is_used):
            if (earlier.value or not percent) and _middle(later) - _middle(earlier) <= (days or math.inf):
                factor = 100 / abs(earlier.value or 1) if percent else 1
                change = ((later.value or 0) - (earlier.value or 0)) * factor
                margin = factor * math.hypot(earlier.high - earlier.low, later.high - later.low) / 2
                label, ends = f"{earlier.about['label']} to {later.about['label']}", (change - margin, change + margin)
                about = _of_the_zone(curve) | {"start": later.about["start"], "end": later.about["end"]}
                cells.append(Cell((*keys[:at], label, *keys[at:]), change, *ends, *ends, later.observed, about=about))
    if not cells:
        raise Refusal(
            "statistical.few_dates",
            f"A change needs 2 clear dates{f' within {days:g} days' if days else ''}, and there are fewer.",
        )
    return given.but(cells=cells, unit="%" if percent else given.unit).result()


@tool(gives=_reduction)
def roll_dates(
    call: Call,
    table: Result,
    reducer: str,
    dates: Annotated[int, Field(ge=1, le=999)] = 3,
    of_rates: bool = False,
) -> Result:
    """A reducer of the so many `dates` that count around each one. A median of three takes out a missed cloud.

    Rates are added up as by `reduce_dates`.
    """
    given, function, cells = Keyed.of(table), reducer_called(reducer), []
    per_day = in_a_day(call, call.layer("table"))
    for curve in curves_of(given)[1].values():
        used = [cell.scaled(per_day * _span(cell)) if per_day else cell for cell in curve if cell.is_used]
        for place, cell in enumerate(used):
            first, last = place - (dates - 1) // 2, place + dates // 2
            # Near an end the window narrows on both sides, but a total of fewer dates is no such total.
            if (short := max(0, -first, last - len(used) + 1)) and reducer == "sum":
                continue
            window = used[min(place, first + short) : max(place, last - short) + 1]
            if reducer == "sum" and _span(cell) and _gap_days(window, None, None) > _span(cell) / 2:
                continue
            around = reduced(window, function, False, False, True)
            cells.append(around._replace(keys=cell.keys, observed=cell.observed, about=cell.about))
    return given.but(cells=cells, unit=_reduction(call).unit).result()


@tool(gives=lambda call: derived(call, (table := call.layer("table")).title, table.unit, table.is_change))
def fill_dips(table: Result) -> Result:
    """The dates that count, with each dip of one or two of them raised to the lower of its two sides."""
    given, cells = Keyed.of(table), []
    for curve in curves_of(given)[1].values():
        used = [cell for cell in curve if cell.is_used]
        for cell, place in zip(used, trends.upper_envelope([cell.value or 0 for cell in used]), strict=True):
            cells.append(used[place]._replace(keys=cell.keys, observed=cell.observed, about=cell.about))
    return given.but(cells=cells).result()


@tool(gives=lambda call: derived(call, "onset", None))
def onset_of_each(table: Result, falling: bool = False) -> Result:
    """As `onset`, for each curve of a table with dates."""
    return _each_curve(table, lambda series: trends.onset(series, falling), None)


@tool(gives=lambda call: derived(call, "anomaly", call.layer("table").unit, True))
def anomaly_of_each(table: Result, first: date, last: date) -> Result:
    """As `anomaly`, for each curve of a table with dates."""
    return _each_curve(table, lambda series: trends.anomaly(series, first, last), table.unit)
