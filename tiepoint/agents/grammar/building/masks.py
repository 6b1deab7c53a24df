"""Terms as masks: covers, their combinations, and their changes."""

from tiepoint.agents.grammar.building import dates
from tiepoint.agents.grammar.building.layers import between_dates, leaf, names_in
from tiepoint.agents.grammar.building.scope import Scope, builds
from tiepoint.agents.grammar.building.thresholds import test_mask
from tiepoint.agents.grammar.joining import limit, tested
from tiepoint.agents.grammar.terms import Term, UnfitError, core, cover, layer, term
from tiepoint.agents.lexer.vocabulary.subjects import DEFINED_BY, USUAL_THRESHOLDS
from tiepoint.contracts.errors import NeedsInput
from tiepoint.contracts.subjects import subject_called
from tiepoint.queries import Amount, Node, call

_RADAR = ("vv", "vh", "hh", "hv")

_FOREST_CANOPY, _CANOPY_YEAR = 30, 2000
"""Global Forest Watch's default, on the map of Hansen et al. 2013."""
_VEGETATED_ABOVE = 0.3

_HOT_SPOT_DEVIATIONS = 2


def _definition_of(scope: Scope, name: str) -> Term | None:
    """The user's own test for a subject: "water using VV below -18 dB", "an NDWI threshold of 0.1"."""
    family = "water" if name == "flood" else name
    indices = (*DEFINED_BY.get(family, ()), *(("dNBR",) if name == "burn" else ()))
    is_open = not indices and not scope.inputs.has_class(name)
    for test in scope.peek("defined"):
        if is_open or set(names_in(test)) <= set(indices):
            scope.ledger.taken.add(("defined", test))
            return Term(test.head, test.parts)
    for index, number in scope.peek("threshold"):
        if index and index != "dNBR" and (is_open or (index in indices and name != "burn")):
            scope.ledger.taken.add(("threshold", (index, number)))
            return tested(layer(index), limit("<" if index in _RADAR else ">", number))
    for source in scope.peek("source"):
        subject, usual = USUAL_THRESHOLDS.get(source.parts[0], (None, 0))
        if subject and subject.kind == name:
            return tested(source, limit(">", Amount(usual)))
        if name == "burn" and source.parts[0] in ("NBR", "dNBR"):
            scope.ledger.taken.add(("source", source))
    return None


@builds("mask", "cover")
def _cover(scope: Scope, name: str) -> Node:
    if name in ("water", "flood", "burn") and scope.take("as labelled"):
        return scope.build("mask", Term("raster"))
    if name == "forest" and scope.inputs.holds("treecover2000") and not scope.paired:
        return _standing_forest(scope)
    if name == "flood" and scope.peek("new") and scope.inputs.has_one_scene:
        raise NeedsInput("scenes.one_date", "Telling new water from old needs an earlier scene. Which?", "--before")
    if own := _definition_of(scope, name):
        is_new_water = name == "flood" and not scope.inputs.has_one_scene and scope.inputs.count_of("water") != 1
        return scope.build("mask", term("change", own, 1, True) if is_new_water else own)
    has_method = subject_called(name) is not None
    limits = [
        one for one in scope.peek("threshold") if has_method and one[0] in (None, "dNBR" if name == "burn" else None)
    ]
    scope.ledger.taken.update(("threshold", one) for one in limits[:1])
    found = leaf(scope, name, threshold=limits[0][1] if limits else None)
    is_dated = scope.dated and not scope.inputs.is_map(name)
    return call("select", found, months=months) if is_dated and (months := scope.one("months")) else found


def _standing_forest(scope: Scope) -> Node:
    """From a map of canopy in 2000 and one of the year of loss. Neither shows regrowth."""
    limits = [number for index, number in scope.take("threshold") if index in (None, "treecover2000")]
    least = limits[0].value if limits else _FOREST_CANOPY
    if not limits:
        scope.assume("threshold", f"Forest is taken as {least}% canopy or more in 2000; name a threshold to change it.")
    first = call("compare", call("layer", "treecover2000"), ">=", least)
    times = scope.take("time")
    year = max((one.last.year for one in dates.stretches_in(times)), default=None)
    if year == _CANOPY_YEAR or times in ([], [0]):
        return first
    return call("both", first, call("opposite", call("layer", "forest loss", during=year and f"../{year}")))


@builds("mask", "vague")
def _vague(scope: Scope, word: str) -> Node:
    if word == "vegetation" and dates.has_event(scope) and not (scope.peek("time") or scope.peek("defined")):
        if cover("landslide") not in scope.request.walk():
            raise UnfitError  # That before the event, or what is left of it?
        return scope.build("mask", cover("landslide"))
    if word.startswith("vegetat") and (limits := [one for one in scope.peek("threshold") if one[0] is None]):
        scope.ledger.taken.add(("threshold", limits[0]))
        return scope.build("mask", tested(layer("NDVI"), limit(">", limits[0][1])))
    if word.startswith("vegetat") and not (scope.peek("defined") or scope.peek("threshold")):
        scope.assume(
            "threshold", f"Vegetation is taken as NDVI above {_VEGETATED_ABOVE}; name a threshold to change it."
        )
        return scope.build("mask", tested(layer("NDVI"), limit(">", Amount(_VEGETATED_ABOVE))))
    if (
        not (own := _definition_of(scope, word))
        or len({one for one in scope.request.walk() if one.head == "vague"}) > 1
    ):
        raise UnfitError
    return scope.build("mask", own)


@builds("mask", "meaning")
def _meaning(scope: Scope, ground: Term, test: Term) -> Node:
    """The test stands for the words, unless they name what the inputs map in their own way."""
    kept = [name for name in names_in(ground) if scope.inputs.has_class(name) or not _is_defined_by(name, test)]
    return scope.build("mask", term("both", ground, test) if kept else test)


def _is_defined_by(name: str, test: Term) -> bool:
    indices = DEFINED_BY.get("water" if name == "flood" else name)
    return not indices or set(names_in(test)) <= {*indices, "dNBR"}


@builds("mask", "severity")
def _severity(scope: Scope, grade: str) -> Node:
    return leaf(scope, "burn", severity=grade)


@builds("mask", "both")
def _both(scope: Scope, left: Term, right: Term) -> Node:
    return call("both", scope.build("mask", left), scope.build("mask", right))


@builds("mask", "either")
def _either(scope: Scope, left: Term, right: Term) -> Node:
    return call("either", scope.build("mask", left), scope.build("mask", right))


@builds("mask", "not")
def _not(scope: Scope, of: Term) -> Node:
    return call("opposite", scope.build("mask", of))


@builds("mask", "quantified")
def _quantified(scope: Scope, which: str, of: Term) -> Node:
    of = of.parts[0] if of.head == "crossed" else of
    scope.take_time_axis()
    if not names_in(of) or max(map(scope.inputs.count_of, names_in(of))) < 2 or of.has("change"):
        raise UnfitError
    found = call("over_time", scope.but(dated=True).build("mask", of), "all" if which == "all" else "any")
    return call("opposite", found) if which == "never" else found


@builds("mask", "crossed")
def _crossed(scope: Scope, test: Term) -> Node:
    """ "Fell below 0.4": on some date of a series, or between the two of a pair."""
    if scope.dated or any(isinstance(time, str) for time in scope.peek("time")):
        return scope.build("mask", test)
    counts = [len(dates.dates_in_force(scope, name)) or scope.inputs.count_of(name) for name in names_in(test)]
    if max(counts, default=0) > 2 and not any(
        len(one.ends) > 1 and one.in_full for one in dates.stretches_in(scope.peek("time"))
    ):
        return _quantified(scope, "any", test)
    return scope.build("mask", test if max(counts, default=0) < 2 else term("change", test, 1, True))


@builds("mask", "change")
def _lost_or_gained(scope: Scope, of: Term, way: int, is_gross: bool) -> Node:
    if way not in (-1, 1) or not is_gross:
        raise UnfitError
    own = subject_called(f"{of.parts[0]} loss") if way < 0 and of.head == "cover" else None
    has_maps = any("class" in scene.band_names for scene in scope.inputs.inventory.scenes)
    if own and not has_maps and not scope.peek("defined") and not scope.inputs.inventory.models:
        times = scope.take("time")
        during = dates.stretches_in(times)
        is_a_bare_side = scope.request.has("greater") and len(during) < len(times)
        if is_a_bare_side or len([time for time in times if isinstance(time, int | Term)]) == 1:
            raise UnfitError  # Loss in "the latest year" is not all of it.
        if scope.inputs.holds("lossyear"):  # "The year-2000 forest" is the map's baseline, and no year of loss.
            during = [one for one in during if one.lead or one.last.year != _CANOPY_YEAR]
        lost = call("layer", own.name, during=dates.text_of(dates.period_of(during)) if during else None)
        has_a_limit = scope.peek("threshold") and scope.inputs.holds("treecover2000")
        return call("both", lost, _standing_forest(scope.without("time"))) if has_a_limit else lost
    if way < 0 and scope.inputs.holds("lossyear") and of.head == "test" and "treecover" in names_in(of)[0]:
        return _both(scope, of, term("change", cover("forest"), way, True))
    events = [event for event in (*scope.peek("cause"), *scope.peek("topic")) if event.head == "cover"]
    is_green = of.head == "vague" and events == [cover("landslide")]  # That is how a landslide is mapped.
    if way < 0 and is_green:
        return scope.build("mask", events[0])
    if way < 0 and events and all(map(scope.inputs.is_backdrop, names_in(of))):
        return _both(scope, of, events[0])  # "Forest lost in the fire"
    return between_dates(scope, "lost" if way < 0 else "gained", of)


@builds("mask", "became")
def _became(scope: Scope, first: Term, second: Term) -> Node:
    if first.head == "change":
        first = first.parts[0]
    if core(second).head == "cover" and scope.inputs.is_event(core(second).parts[0]):
        return scope.build("mask", second) if first.head == "everywhere" else _both(scope, first, second)
    if second.head == "bound":
        scope = scope.setting({one for one in scope.modifiers | core(second).modifiers if one[0] == "time"})
        second = core(second).without("time")
    if first.head == "everywhere" and second == cover("water"):
        return scope.build("mask", cover("flood"))
    gained = between_dates(scope, "gained", second)
    return gained if first.head == "everywhere" else call("both", between_dates(scope, "lost", first), gained)


@builds("mask", "spots")
def _spots(scope: Scope, of: Term, way: str) -> Node:
    words = f"{_HOT_SPOT_DEVIATIONS} standard deviations {'above' if way == '>' else 'below'} the mean"
    scope.assume("definition", f"A {'hot' if way == '>' else 'cold'} spot is taken as ground more than {words}.")
    margin = Amount(_HOT_SPOT_DEVIATIONS if way == ">" else -_HOT_SPOT_DEVIATIONS, "std")
    return test_mask(scope, of, way, term("margin", term("overall", "mean"), margin))
