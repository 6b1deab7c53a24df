"""Does a reduction over dates or rows rest on enough of them?"""

import numpy as np

from tiepoint.contracts.audit import Evidence, audit, params_of, tool_of
from tiepoint.contracts.verdicts import Details, caveat, doubt, ok
from tiepoint.contracts.words import amount, number, percent
from tiepoint.queries.reducers import REDUCERS, Along, stretches
from tiepoint.state import Finding, Layer

_ORDER = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_MOST_MISSED = 0.1
_DECIDED = 0.25
"""The part of an answer that single dates may decide."""


@audit("temporal.gaps", remedy="Lead the answer with it.")
def gaps(seen: Evidence) -> Finding | None:
    """A total covers all of its period, and a figure over months or years takes in whole ones.

    Ten days of rain are not March's, and the peak of half a year is not that year's.
    """
    facts = seen.result.facts if seen.result else {}
    if "partial_periods" not in facts:
        return None
    if facts["gap_days"]:
        text = (
            f"The inputs leave {number(facts['gap_days'])} days of the period uncovered, so the total is a lower bound."
        )
        return caveat(text, 0.8, leads=True)
    if facts["partial_periods"]:
        return caveat(
            f"{facts['partial_periods']:.0f} of the periods taken in are only partly covered.", 0.8, leads=True
        )
    return ok("The dates cover the periods.")


@audit("temporal.broken_run", remedy="Lead the answer with it.")
def broken_run(seen: Evidence) -> Finding | None:
    """No date that is missing or was not seen could make a run longer.

    A dry spell that is counted through a missing week may have had rain in it, and one that is cut there may not.
    """
    name = seen.params.get("reducer")
    if not isinstance(name, str) or not (reducer := REDUCERS.get(name)) or not reducer.stops_at_gaps:
        return None
    if seen.layer.kind == "raster":
        starts, ends = np.array(seen.params["spans"]).T
        gaps = stretches(Along(starts, (starts + ends) / 2, ends - starts if (ends > starts).all() else None))[1]
        counts = [seen.summaries[one].valid for one in (seen.layer.id, *seen.layer.parents) if one in seen.summaries]
        is_broken = bool(gaps.any()) or min(counts) < counts[0]
    else:
        is_broken = seen.result is not None and "broken_runs" in seen.result.facts
    if is_broken:
        return caveat(
            "A run ends where a date is missing or was not seen, so the true one may be longer.", 0.8, leads=True
        )
    return ok("No gap could lengthen a run.")


@audit("statistical.unseen_rows", remedy="Doubt a ranking; lead a total with it.")
def unseen_rows(seen: Evidence) -> Finding | None:
    """What was not seen of some rows does not decide their order, and is not passed over in their total.

    A district that is mostly off the image has little water on the image.
    """
    facts = seen.result.facts if seen.result else {}
    if facts.get("could_be_passed") and seen.result and seen.result.value is not None:
        return doubt("Ground that was not seen could put another row ahead.", 0.4, replan="futile")
    if facts.get("rows_unknown"):
        return caveat(
            f"It leaves out {facts['rows_unknown']:,.0f} that had no value or could not be told.", 0.8, leads=True
        )
    return ok("Every row is accounted for.") if facts.keys() & {"could_be_passed", "rows_unknown"} else None


@audit("statistical.dates_missed", remedy="Lead the answer with it.")
def dates_missed(seen: Evidence) -> Finding | None:
    """Where the answer is that something never happened, or how often it did, each pixel was seen on most dates.

    A flood under cloud is on no date's map, though every pixel was seen on some other.
    """
    for layer in seen.trunk() if seen.is_answer and seen.result else ():
        reducer = params_of(layer).get("reducer")
        if layer.kind != "raster" or not reducer or not {layer.id, *layer.parents} <= seen.summaries.keys():
            continue
        is_a_no = reducer in ("min", "max", "any", "all") and seen.result and seen.result.value in (False, 0)
        if not is_a_no and not (reducer == "count" and seen.table[layer.parents[0]].quantity == "mask"):
            continue
        # A count of the dates on which something was seen at all misses none.
        if tool_of(seen.table[layer.parents[0]]) in ("observed", "was_seen"):
            return None
        valid = np.mean([seen.summaries[date].valid for date in layer.parents])
        if (missed := 1 - valid / max(1, seen.summaries[layer.id].valid)) > _MOST_MISSED:
            text = f"A pixel was unseen on {percent(missed)} of the dates, on average, and those are left out."
            return caveat(text, 0.8, leads=True)
        return ok("Each pixel was seen on most dates.")
    return None


def _lowest_over_time(seen: Evidence) -> Layer | None:
    """The step's input, if that is each pixel's minimum of something that a cloud lowers."""
    for layer in list(seen.trunk())[1:]:
        how = params_of(layer)
        if how.get("reducer", how.get("method")) == "min" and layer.kind == "raster":
            return layer if layer.quantity == "index" or (layer.quantity == "temperature" and layer.clouds) else None
        if layer.kind != "raster" or layer.quantity == "mask":
            break
    return None


@audit("statistical.one_date_decides", remedy="Doubt the value.")
def one_date_decides(seen: Evidence) -> Finding | None:
    """What is said of each pixel's lowest value over time holds without that pixel's single lowest date.

    One cloud that the mask missed is the lowest NDVI or temperature of a whole year.
    """
    is_test = seen.params.get("operator") in _ORDER and seen.params.get("value") is not None
    if (
        not (is_test or "statistic" in seen.params)
        or not (lowest := _lowest_over_time(seen))
        or len(lowest.parents) < 3
    ):
        return None
    first, second = np.sort([seen.sample(seen.table[date])[0] for date in lowest.parents], axis=0)[:2]
    first, second = first[np.isfinite(second)], second[np.isfinite(second)]
    if not first.size:
        return None
    if is_test:
        limit = seen.params["value"] + (273.15 if seen.params.get("unit") == "°C" and lowest.unit == "K" else 0)
        with_it, without = (float(_ORDER[seen.params["operator"]](one, limit).mean()) for one in (first, second))
        is_decided = abs(with_it - without) > max(0.01, _DECIDED * with_it)
        said = f"{percent(with_it)} of the ground passes, and {percent(without)} without each pixel's lowest date"
    else:
        gap = float((second - first).mean())
        is_decided = gap > max(2 * lowest.tolerance, _DECIDED * float(np.ptp(np.percentile(second, [2, 98]))))
        said = f"each pixel's lowest date is {amount(gap, lowest.unit)} below its next, on average"
    details: Details = {"measured": said}
    if is_decided:
        return doubt(
            f"One missed cloud could decide it: {said}. A cloud mask would settle it.", 0.4, replan="futile", **details
        )
    return ok("No single date decides it.", **details)
