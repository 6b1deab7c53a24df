"""Is a change from date to date on the ground, or only in which ground was seen?"""

from collections.abc import Hashable, Iterator

import numpy as np

from tiepoint.contracts.audit import Evidence, audit, params_of, tool_of
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.tool import TOOLS
from tiepoint.contracts.verdicts import caveat, doubt, ok, unchecked
from tiepoint.contracts.words import amount, listed, when
from tiepoint.engine.fused import plain_arguments
from tiepoint.state import YES, Derivation, Finding, Layer, Result
from tiepoint.subjects.imagery.levelling import MEASURES, Levelling, over_pixels
from tiepoint.subjects.imagery.seasons import biases_of_maps, is_yearly, means_of_months, with_whole_years
from tiepoint.tools.keyed.cells import ALL, WHOLE, Cell, Keyed

_OF_THE_VALUE, _OF_THE_RANGE = 0.1, 0.35
"""A number is another if it moves by more than both these shares."""
_FEW_ROWS = 0.05
_OF_THE_SPREAD = 0.25
_VERDICTS: dict[object, str] = {True: "yes", False: "no", None: "too close to call"}


def _is_a_change(layer: Layer) -> bool:
    tool, how = tool_of(layer), params_of(layer)
    if tool in ("calculate", "compare_values"):
        return len(layer.parents) == 2 and how["operator"] not in ("+", "*", "**")
    if tool == "reduce_dates":
        return how["reducer"] in ("trend", "when_shift", "when_max", "when_min", "range")
    return tool in ("date_steps", "anomaly_of_each", "rank_rows")


def _under_a_change(seen: Evidence) -> Iterator[Layer]:
    """The series, single measures and tables of yearly means whose change the answer rests on."""
    queue, met = [(seen.layer, False)], set[tuple[str, bool]]()
    for layer, is_under in queue:
        if layer.kind != "value" or (layer.id, is_under) in met:
            continue
        met.add((layer.id, is_under))
        if tool_of(layer) in (*MEASURES, "by_date"):
            yield from [layer] * is_under
        else:
            yield from [layer] * (is_under and is_yearly(layer))
            queue += [(seen.table[parent], is_under or _is_a_change(layer)) for parent in layer.parents]


def _but_for_its_date(seen: Evidence, measure: Layer) -> Hashable:
    step = over_pixels(seen, measure)
    rasters = (seen.input(argument, step) for argument in ("layer", "mask", "within", "classes"))
    what = tuple(
        one and (one.band_names, one.quantity, one.means, one.region, one.quantity == "mask" and one.title)
        for one in rasters
    )
    zones = seen.input("zones", step)
    return tool_of(measure), measure.unit, repr(params_of(step)), zones and zones.id, what


def _dates_compared(seen: Evidence, compared: list[Layer]) -> Iterator[list[Layer]]:
    """Each list is of one measure on several dates, which may be those of several series."""
    alike: dict[Hashable, dict[str, Layer]] = {}
    for layer in compared:
        dates = [seen.table[parent] for parent in layer.parents] if tool_of(layer) == "by_date" else [layer]
        if tool_of(dates[0]) == "convert_table":
            dates = [seen.table[one.parents[0]] for one in dates]
        if tool_of(dates[0]) in MEASURES:
            alike.setdefault(_but_for_its_date(seen, dates[0]), {}).update({one.id: one for one in dates})
    lists = (list(some.values()) for some in alike.values())
    return (some for some in lists if len({one.provenance.scenes for one in some}) > 1)


def _answer_with(seen: Evidence, changed: dict[str, Result], yearly: set[str]) -> Result | None:
    """The tables that follow from these are worked out again, and the `yearly` ones get the months they missed."""
    behind, results = {seen.layer.id}, dict(changed)
    for layer in reversed(list(seen.table.values())):
        if layer.id in behind and layer.kind == "value" and tool_of(layer) not in MEASURES:
            behind.update(layer.parents)
    for key, layer in seen.table.items():
        if key not in behind or layer.kind != "value" or not isinstance(layer.data, Derivation):
            continue
        if (tool := TOOLS[layer.data.tool]).kind != "reduction" and any(one in results for one in layer.parents):
            given = {one: found for one in layer.parents if (found := results.get(one) or seen.stored(one))}
            results[key] = tool.kernel(**plain_arguments(tool, tool.call(layer.data, seen.table, given), given))
        if key in yearly and (whole := with_whole_years(seen, layer, results)):
            results[key] = whole
    return results.get(seen.layer.id)


def _differs(table: Keyed, ours: Cell | None, theirs: Cell | None) -> bool:
    """What was borderline or untold has been said to be unsure already."""
    if ours is None or theirs is None:
        return (ours or theirs or Cell()).kept == YES
    if table.kind == "date" and theirs.value is not None and ours.low <= theirs.value <= ours.high:
        return False
    if table.kind != "number":
        return table.said(ours) not in (None, table.said(theirs))
    if ours.value is None or theirs.value is None:
        return False
    least = max(_OF_THE_VALUE * abs(ours.value), _OF_THE_RANGE * (ours.high - ours.low), 1e-9)
    return abs(theirs.value - ours.value) > least or (ours.kept == YES and theirs.kept < 0.5)


def _what_differs(ours: Keyed, theirs: Keyed, worst: set[str]) -> tuple[str, bool] | None:
    """In words, and whether that is only a few rows. The `worst` zones were picked out, and are no part of a share."""
    given, other = ({cell.keys: cell for cell in table.cells} for table in (ours, theirs))
    moved = [keys for keys in given | other if _differs(ours, given.get(keys), other.get(keys))]
    if not moved:
        return None
    if ours.keys and (len(given) != 1 or given.keys() != other.keys()):
        labels = (", ".join(key for key in keys if key != ALL) or "the whole" for keys in moved)
        some, every = (sum(keys[0] not in worst for keys in rows) for rows in (moved, given | other))
        is_few = some <= _FEW_ROWS * every and not any(set(keys) == {ALL} for keys in moved)
        return f"the answer is another for {listed(labels, most=4)}", is_few
    said = theirs.said(other[moved[0]])
    words = f"about {amount(said, theirs.unit)}" if isinstance(said, float) else _VERDICTS.get(said, said)
    return f"it is {words}", False


def _over_like_ground(seen: Evidence, found: Levelling, yearly: set[str]) -> tuple[str, bool] | None:
    if not (found.levelled or yearly) or not (theirs := _answer_with(seen, found.levelled, yearly)):
        return None
    if not (ours := _answer_with(seen, found.as_seen, set()) if found.as_seen else seen.stored(seen.layer.id)):
        return None
    if seen.tool == "rank_rows":
        is_another = ours.value is not None and theirs.value not in (None, ours.value)
        differs = (f"it is {theirs.value}", False) if is_another else None
    else:
        differs = _what_differs(Keyed.of(ours), Keyed.of(theirs), found.worst)
    # A figure from some of the zones is not the answer's.
    return (
        ("the answer is another", differs[1]) if differs and found.as_seen and differs[0].startswith("it") else differs
    )


@audit("statistical.unlike_ground", remedy="Doubt the value; where it is under 5% of a table's rows, lead with those.")
def unlike_ground(seen: Evidence) -> Finding | None:
    """A trend, step, peak or difference stands when each date is given the ground, and each year the months, it missed.

    A cloud over the green half of a district is a fall in its mean NDVI, and a narrower map a fall in its people.
    """
    under = list(_under_a_change(seen)) if seen.is_answer and seen.result else []
    compared, yearly = list(_dates_compared(seen, under)), {layer.id for layer in under if is_yearly(layer)}
    if not compared and not yearly:
        return None
    found = Levelling(seen)
    for measures in compared:
        # One field in hundreds can be half hidden, and all together be as good as wholly seen.
        whole = 1 - 1e-6 if seen.input("zones", measures[0]) else WHOLE
        if any((seen.results[one.id].observed or 0) < whole for one in measures):
            found.add(measures)
    try:
        differs, is_few = _over_like_ground(seen, found, yearly) or ("", False)
    except Refusal as refusal:
        return unchecked(f"It could not be worked out over like ground. {refusal.text}")
    if not differs:
        return ok("What each date did not see makes no change of its own.")
    text = f"The dates saw different ground, and over like ground {differs}. Ask within ground that all of them saw."
    if not found.levelled:
        text = f"The years were seen in different months, and over like months {differs}. Select months that all have."
    if is_few:
        return caveat(text, 0.8, leads=True)
    # One date of a pair may have a clearer scene, where a series has taken them all.
    return doubt(text, 0.4, **({"replan": "futile"} if yearly or any(some[2:] for some in compared) else {}))


@audit("statistical.unlike_months", remedy="Doubt the value.")
def unlike_months(seen: Evidence) -> Finding | None:
    """Maps of several years' means differ on the ground, and not in which months were seen.

    A year whose summer was clouded is the mean of its spring and autumn, and passes for a poor one.
    """
    if not seen.is_answer or len(maps := seen.once(means_of_months)) < 2:
        return None
    behind = {layer.id for layer in seen.lineage()}
    alike: dict[Hashable, list[Layer]] = {}
    for one in (one for one in maps if one.id in behind):
        alike.setdefault((one.band_names, one.quantity, one.unit, one.grid, tool_of(one)), []).append(one)
    for some in (some for some in alike.values() if len({one.span for one in some}) > 1):
        if not (found := biases_of_maps(seen, some)):
            continue
        means, biases = found
        if np.std(biases) > max(some[0].tolerance / 2, _OF_THE_SPREAD * np.nanstd(means), 1e-5 * np.nanmax(abs(means))):
            worst = int(np.abs(biases).argmax())
            off = f"{amount(abs(biases[worst]), some[0].unit)} too {'high' if biases[worst] > 0 else 'low'}"
            text = f"The months that were missed make the mean of {when(some[worst])} about {off}."
            return doubt(f"{text} Select months that every year saw, or ask for a departure.", 0.4, replan="futile")
    return ok("The months that were missed make no change of their own.") if alike else None
