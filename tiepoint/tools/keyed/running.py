"""Running totals of a table's dates."""

import math

from tiepoint.contracts.calendar import CYCLES, moment_of
from tiepoint.contracts.call import Call
from tiepoint.contracts.tool import tool
from tiepoint.state import Layer, Result
from tiepoint.tools.keyed.cells import ALL, Cell, Keyed, derived
from tiepoint.tools.keyed.reductions import curves_of, in_a_day, summed_unit
from tiepoint.tools.keyed.scenarios import SLACK_DAYS


def _totalled(call: Call) -> Layer:
    table = call.layer("table")
    return derived(call, f"running total of {table.title}", summed_unit(call, table) or table.unit)


@tool(gives=_totalled)
def running_total(call: Call, table: Result, start: float | None = None, of_rates: bool = False) -> Result:
    """The total up to and with each date, for each of the other keys. The value is the last.

    From the first time since `start` that no date covers, it is a lower bound. The rest is as `reduce_dates`.
    """
    given, cells, most_gap = Keyed.of(table), [], 0.0
    (at, curves), per_day = curves_of(given), in_a_day(call, call.layer("table"))
    for keys, curve in curves.items():
        reached, gap = curve[0].about["start"] if start is None else start, 0.0
        value = low = high = 0.0
        is_begun, seen = False, [cell.observed for cell in curve if cell.observed is not None]
        for cell in curve:
            first, last = cell.about["start"], cell.about["end"]
            if given.keys[at] not in CYCLES:
                gap += max(0.0, (first if cell.is_used else last) - reached) + cell.about.get("gap_days", 0)
            reached = max(reached, last)
            if cell.is_used:
                part = cell.scaled(per_day * (last - first)) if per_day else cell
                value, low, high, is_begun = value + (part.value or 0), low + part.low, high + part.high, True
            is_short = gap > SLACK_DAYS
            total = Cell(
                cell.keys, value, low, high, low, math.inf if is_short else high, cell.observed, about=cell.about
            )
            total = total if is_begun else Cell(cell.keys, about=cell.about)
            cells.append(total.noting(used=is_begun, partial=is_short or bool(cell.about.get("partial"))))
        whole = (*keys[:at], ALL, *keys[at:])
        cells.append(cells[-1]._replace(keys=whole, observed=sum(seen) / len(seen) if seen else None, about={}))
        most_gap = max(most_gap, gap if gap > SLACK_DAYS else 0)
    result = given.but(cells=cells, unit=_totalled(call).unit).result(
        facts={"gap_days": most_gap, "partial_periods": 0}
    )
    first, last = cells[-2].about["start"], cells[-2].about["end"]
    is_long = last - first > 1 and given.keys == ("date",)
    until = moment_of(last - SLACK_DAYS).date() if is_long else cells[-2].keys[at]
    return result if given.keys[1:] else result.but(note=f"That is the total up to and with {until}.")
