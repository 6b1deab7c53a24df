"""Is a change from date to date on the ground, or only in which ground was seen?"""

from collections.abc import Hashable, Iterator

from tiepoint.contracts.audit import Evidence, audit, params_of, tool_of
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.tool import TOOLS
from tiepoint.contracts.verdicts import doubt, ok
from tiepoint.contracts.words import amount, listed
from tiepoint.engine.fused import plain_arguments
from tiepoint.state import YES, Derivation, Finding, Layer, Result
from tiepoint.subjects.imagery.levelling import MEASURES, levelled, over_pixels
from tiepoint.tools.keyed.cells import ALL, WHOLE, Cell, Keyed

_OF_THE_VALUE, _OF_THE_RANGE = 0.1, 0.35
"""A number is another if it moves by more than both these shares."""
_VERDICTS: dict[object, str] = {True: "yes", False: "no", None: "too close to call"}


def _is_a_change(layer: Layer) -> bool:
    tool, how = tool_of(layer), params_of(layer)
    if tool in ("calculate", "compare_values"):
        return len(layer.parents) == 2 and how["operator"] not in ("+", "*", "**")
    return tool in ("date_steps", "anomaly_of_each") or how.get("reducer") in ("trend", "when_shift")


def _under_a_change(seen: Evidence) -> Iterator[Layer]:
    """The series and the single measures whose change the answer rests on."""
    queue, met = [(seen.layer, False)], set[tuple[str, bool]]()
    for layer, is_under in queue:
        if layer.kind != "value" or (layer.id, is_under) in met:
            continue
        met.add((layer.id, is_under))
        if tool_of(layer) in (*MEASURES, "by_date"):
            yield from [layer] * is_under
        else:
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


def _dates_compared(seen: Evidence) -> Iterator[list[Layer]]:
    """Each list is of one measure on several dates."""
    alike: dict[Hashable, list[Layer]] = {}
    for layer in _under_a_change(seen):
        if tool_of(layer) != "by_date":
            alike.setdefault(_but_for_its_date(seen, layer), []).append(layer)
            continue
        dates = [seen.table[parent] for parent in layer.parents]
        if tool_of(dates[0]) == "convert_table":
            dates = [seen.table[one.parents[0]] for one in dates]
        if tool_of(dates[0]) in MEASURES:
            yield dates
    yield from (some for some in alike.values() if len({one.provenance.scenes for one in some}) > 1)


def _answer_with(seen: Evidence, changed: dict[str, Result]) -> Result | None:
    """The tables that follow from these are worked out again."""
    behind, results = {seen.layer.id}, dict(changed)
    for layer in reversed(list(seen.table.values())):
        if layer.id in behind and layer.kind == "value" and tool_of(layer) not in MEASURES:
            behind.update(layer.parents)
    for key, layer in seen.table.items():
        if key in behind and isinstance(layer.data, Derivation) and not results.keys().isdisjoint(layer.parents):
            tool = TOOLS[layer.data.tool]
            if layer.kind != "value" or tool.kind == "reduction":
                continue
            given = {one: found for one in layer.parents if (found := results.get(one) or seen.stored(one))}
            results[key] = tool.kernel(**plain_arguments(tool, tool.call(layer.data, seen.table, given), given))
    return results.get(seen.layer.id)


def _differs(table: Keyed, ours: Cell | None, theirs: Cell | None) -> bool:
    """What was borderline or untold has been said to be unsure already."""
    if ours is None or theirs is None:
        return (ours or theirs or Cell()).kept == YES
    if table.kind != "number":
        return table.said(ours) not in (None, table.said(theirs))
    if ours.value is None or theirs.value is None:
        return False
    least = max(_OF_THE_VALUE * abs(ours.value), _OF_THE_RANGE * (ours.high - ours.low), 1e-9)
    return abs(theirs.value - ours.value) > least or (ours.kept == YES and theirs.kept < 0.5)


def _what_differs(ours: Keyed, theirs: Keyed) -> str | None:
    given, other = ({cell.keys: cell for cell in table.cells} for table in (ours, theirs))
    moved = [keys for keys in given | other if _differs(ours, given.get(keys), other.get(keys))]
    if not moved:
        return None
    if ours.keys and (len(given) != 1 or given.keys() != other.keys()):
        labels = (", ".join(key for key in keys if key != ALL) or "the whole" for keys in moved)
        return f"the answer is another for {listed(labels, most=4)}"
    said = theirs.said(other[moved[0]])
    if isinstance(said, float):
        return f"it is about {amount(said, theirs.unit)}"
    return f"it is {_VERDICTS.get(said, said)}"


@audit("statistical.unlike_ground", remedy="Doubt the value.")
def unlike_ground(seen: Evidence) -> Finding | None:
    """A trend, a step or a difference between dates stands when each date is given the ground that it did not see.

    A cloud over the green half of a district is a fall in its mean NDVI, and a narrower map a fall in its people.
    """
    if not seen.is_answer or not seen.result or not (compared := list(_dates_compared(seen))):
        return None
    changed: dict[str, Result] = {}
    for measures in compared:
        # One field in hundreds can be half hidden, and all together be as good as wholly seen.
        whole = 1 - 1e-6 if seen.input("zones", measures[0]) else WHOLE
        if any((seen.results[one.id].observed or 0) < whole for one in measures):
            changed |= levelled(seen, measures)
    try:
        ours, theirs = changed and seen.stored(seen.layer.id), changed and _answer_with(seen, changed)
        differs = _what_differs(Keyed.of(ours), Keyed.of(theirs)) if ours and theirs else None
    except Refusal:
        differs = "it has no value"
    if differs:
        text = f"The dates saw different ground, and over like ground {differs}."
        # One date of a pair may have a clearer scene, where a series has taken them all.
        how = {"replan": "futile"} if any(measures[2:] for measures in compared) else {}
        return doubt(f"{text} Ask within ground that all of them saw.", 0.4, **how)
    return ok("What each date did not see makes no change of its own.")
