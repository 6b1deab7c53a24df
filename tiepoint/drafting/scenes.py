"""Choosing which scenes answer a goal, best first."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property, lru_cache
from itertools import product
from pathlib import Path

from tiepoint.contracts import footprints, geodesy, periods
from tiepoint.contracts.errors import NeedsInput, Refusal
from tiepoint.contracts.subjects import traits_of
from tiepoint.contracts.words import days_on_ground, listed, span
from tiepoint.state import Goal, Grid, Inventory, Note, Orbit, Period, Scene
from tiepoint.state.search import Search

BURNING_DAYS = 14
_ONE_PASS = timedelta(minutes=45)


@dataclass(frozen=True, eq=False)
class Overpass:
    """The tiles and versions of one acquisition, newest processing first."""

    scenes: tuple[Scene, ...]
    days: periods.Days | None

    @property
    def label(self) -> str:
        return span(*self.days) if self.days else self.scenes[0].name


Side = tuple[Overpass, ...]


@dataclass(frozen=True)
class Choice:
    after: Side
    before: Side = ()
    caveats: tuple[Note, ...] = ()
    repairs: tuple[Note, ...] = ()

    @cached_property
    def scenes(self) -> list[Scene]:
        return [scene for overpass in (*self.after, *self.before) for scene in overpass.scenes]

    @cached_property
    def kinds(self) -> list[Scene]:
        """The first scene with each sensor, bands and encoding. A long series seldom has more than a few."""
        first: dict[object, Scene] = {}
        for scene in self.scenes:
            encodings = (asset.encoding.model_dump_json() for asset in scene.assets)
            first.setdefault((scene.sensor, scene.band_names, *encodings), scene)
        return list(first.values())


def grid_of(scene: Scene) -> Grid:
    return scene.finest_grid


def days_of(scene: Scene) -> periods.Days | None:
    return days_on_ground(scene.time, grid_of(scene)) if scene.time else None


def instrument_of(sensor: str | None, radar_orbit: Orbit | None) -> object:
    """Scenes that share this measure alike, and may be composited. Radar sees differently from each orbit."""
    return (sensor or "").replace("landsat-9", "landsat-8").replace("hls-s30", "hls-l30"), radar_orbit


def _instrument(scene: Scene) -> object:
    hazy = any(asset.encoding.quantity == "toa_reflectance" for asset in scene.assets)
    return instrument_of(scene.sensor, scene.orbit if scene.modality == "sar" else None), hazy


def _shared(one: Grid, other: Grid, reach: int = 0) -> float:
    """The share of `one` that `other` covers, counting `reach` pixels around it."""
    if one.crs is None or other.crs is None or None in (geodesy.centre(one), geodesy.centre(other)):
        return 1.0
    return geodesy.overlap(one, other.part(other.box.grown(reach))).size / one.box.size


def _places(scenes: Sequence[Scene]) -> list[list[Scene]]:
    """Scenes that touch each other, directly or through others."""
    grids = tuple(map(grid_of, scenes))
    first_of, places = _first_of_its_place(grids), defaultdict[Grid, list[Scene]](list)
    for scene, grid in zip(scenes, grids, strict=True):
        places[first_of[grid]].append(scene)
    return list(places.values())


@lru_cache(maxsize=4)
def _first_of_its_place(grids: tuple[Grid, ...]) -> dict[Grid, Grid]:
    """Every recipe that is tried asks this again."""
    near, first_of = footprints.neighbours(grids), dict[Grid, Grid]()
    for first in near:
        reached = [] if first in first_of else [first_of.setdefault(first, first)]
        for grid in reached:
            touching = [one for one in near[grid] if one not in first_of and _shared(one, grid, reach=1)]
            first_of |= dict.fromkeys(touching, first)
            reached += touching
    return first_of


def _days_seen_again(scenes: Sequence[Scene], days_of_each: Sequence[object]) -> set[object]:
    """With their sensors, those on which one grid is there at several times. A satellite's strips are minutes apart."""
    times: dict[tuple[object, str | None, Grid], set[datetime]] = defaultdict(set)
    for scene, days in zip(scenes, days_of_each, strict=True):
        if scene.time and (not scene.sensor or scene.time.start == scene.time.end):
            times[days, scene.sensor, grid_of(scene)].add(scene.time.middle)
    spread = ((days, sensor, max(each) - min(each)) for (days, sensor, _), each in times.items())
    return {(days, sensor) for days, sensor, apart in spread if apart > _ONE_PASS * bool(sensor)}


def _hour_of(scene: Scene, is_seen_again: bool) -> object:
    """A satellite's tiles of one day are one picture. The hours of a model or a gridded record are each their own."""
    is_gridded = scene.modality == "reanalysis" or any(asset.encoding.in_time != "instant" for asset in scene.assets)
    return scene.time if is_gridded or is_seen_again else None


def overpasses(scenes: Sequence[Scene]) -> list[Overpass]:
    """In order of time, the undated last. Without a date, scenes side by side are tiles of one picture."""
    groups: dict[object, list[Scene]] = defaultdict(list)
    near = footprints.neighbours(grid_of(scene) for scene in scenes if not scene.time)
    taken: set[tuple[object, Grid]] = set()
    days_of_each = list(map(days_of, scenes))
    seen_again = _days_seen_again(scenes, days_of_each)
    for scene, days in zip(scenes, days_of_each, strict=True):
        key: object = (scene.role, days, _instrument(scene), _hour_of(scene, (days, scene.sensor) in seen_again))
        if not scene.time:
            grid = grid_of(scene)
            if any((key, other) in taken and _shared(grid, other) > 0.5 for other in near[grid]):
                key = scene.name
            taken.add((key, grid))
        groups[key].append(scene)
    found = [
        Overpass(tuple(sorted(group, key=lambda scene: scene.processed or "", reverse=True)), days_of(group[0]))
        for group in groups.values()
    ]
    return sorted(
        found, key=lambda one: (one.days is None, one.days or (), str(one.scenes[0].time and one.scenes[0].time.end))
    )


def choices(
    scenes: Sequence[Scene], goal: Goal, paired: bool, has_area: bool, every: bool, searches: Sequence[Search] = ()
) -> list[Choice]:
    names = {scene.name for scene in scenes}
    own = [one for one in searches if one.side != "backdrop" and names.intersection(one.named("chosen"))]
    caveats = tuple(dict.fromkeys(note for search in own for note in search.caveats))
    # A search for these very dates comes before one for whatever is latest.
    served = sorted((one for one in own if _serves(one, goal)), key=lambda one: one.serves is None)
    if not every and (searched := _as_searched(overpasses(scenes), served, paired)):
        return [Choice(after, before, caveats) for before, after in searched]
    if (
        not has_area
        and not own
        and not any(scene.role_basis == "user" for scene in scenes)
        and len(places := _places(scenes)) > 1
    ):
        firsts = [place[0].name for place in places]
        able = [place for place in places if not paired or len(overpasses(place)) > 1]
        if not able:
            raise Refusal("geometric.no_overlap", f"{listed(firsts)} cover different places: they do not overlap.")
        if len(able) > 1:
            text = f"The inputs show {len(places)} separate places. Name one, give only its files, or give an area."
            raise NeedsInput("scenes.which_place", text, "--aoi", firsts)
        unused = listed(scene.name for scene in scenes if scene not in able[0])
        scenes, caveats = (
            able[0],
            (Note(code="scenes.unused", text=f"{unused} shows another place, and was not used."),),
        )
    found = overpasses(scenes)
    if every and not paired:
        return [Choice(_every(found, goal), caveats=caveats)]
    options = _pairs(found, goal) if paired else [Choice(side) for side in _single(found, goal)]
    return [Choice(one.after, one.before, (*caveats, *one.caveats), one.repairs) for one in options]


def _serves(search: Search, goal: Goal) -> bool:
    return search.serves is None or search.serves.but(words="") in (period.but(words="") for period in goal.periods)


def _as_searched(found: list[Overpass], searches: list[Search], paired: bool) -> list[tuple[Side, Side]]:
    """What a search chose; then a scene from its reserve in place of that; then all of them as a composite."""
    by_name = {scene.name: one for one in found for scene in one.scenes}

    def lineups(side: str) -> list[Side]:
        search = next((one for one in searches if one.side == side), None)
        if search is None:
            return []
        chosen, reserves = (
            tuple(dict.fromkeys(by_name[name] for name in search.named(standing) if name in by_name))
            for standing in ("chosen", "reserve")
        )
        in_order = [tuple(one for one in found if one in group) for group in (chosen, chosen + reserves)]
        return list(dict.fromkeys([in_order[0], *((one,) for one in reserves[:1]), in_order[1], *zip(reserves)]))

    if not paired:
        return [((), side) for side in lineups("during")]
    pairs = product(enumerate(lineups("before")), enumerate(lineups("after")))
    ranked = sorted(pairs, key=lambda pair: (max(pair[0][0], pair[1][0]), pair[0][0] + pair[1][0], pair[0][0]))
    return [(before, after) for (_, before), (_, after) in ranked if _last(before) < _first(after)]


def _during(found: Sequence[Overpass], period: Period) -> list[Side]:
    """All of a period's overpasses together, sensor by sensor; or, for one day with none, each that is near."""
    gaps = {one: periods.days_outside(one.days, period) for one in found if one.days}
    if not gaps:
        return [_only(found)]
    if inside := [one for one, gap in gaps.items() if not gap]:
        kinds = dict.fromkeys(_instrument(one.scenes[0]) for one in inside)
        sides = (tuple(one for one in inside if _instrument(one.scenes[0]) == kind) for kind in kinds)
        return sorted(sides, key=len, reverse=True)
    if near := sorted((one for one, gap in gaps.items() if gap <= periods.allowance(period)), key=gaps.__getitem__):
        return [(one,) for one in near]
    raise Refusal(
        "temporal.window",
        f"There is no usable scene from {span(period.first, period.last)}. The scenes are from {_labels(found)}.",
    )


def _every(found: list[Overpass], goal: Goal) -> Side:
    """All the period's overpasses, from any sensor."""
    dated = [period for period in goal.periods if period.first or period.last]
    if not dated or not any(one.days for one in found):
        return tuple(found)
    period = periods.period_of(goal.but(periods=[one.but(role="during") for one in dated]), "during") or dated[0]
    inside = tuple(one for one in found if one.days and not periods.days_outside(one.days, period))
    return inside or _during(found, period)[0]


def _labels(found: Sequence[Overpass]) -> str:
    if all(one.days and one.days[0].year == 1 for one in found):
        return "a climatology, which has months and no years"
    return listed(dict.fromkeys(one.label for one in found))


def _only(found: Sequence[Overpass]) -> Side:
    if len(found) == 1 or (found[0].days and len({one.days for one in found}) == 1):
        return tuple(
            one
            for one in found
            if _instrument(one.scenes[0]) == _instrument(found[0].scenes[0])
            and one.scenes[0].role == found[0].scenes[0].role
        )
    dated = all(one.days for one in found)
    how = "Which date or period is meant?" if dated else "Give only the one that is meant."
    text = f"There are {len(found)} scenes: {_labels(found)}. {how}"
    raise NeedsInput(
        "scenes.which_date", text, "--datetime" if dated else None, dict.fromkeys(one.label for one in found)
    )


def _with_role(found: Sequence[Overpass], role: str | None) -> list[Overpass]:
    return [one for one in found if one.scenes[0].role == role]


def _single(found: list[Overpass], goal: Goal) -> list[Side]:
    for role, end in (("before", 0), ("after", -1)):
        if any(period.role == role and not (period.first or period.last) for period in goal.periods):
            found = _with_role(found, role) or ([found[end]] if len(found) == 2 and found[-1].days else found)
    period = next(
        (one for role in ("during", "event", "after", "before") if (one := periods.period_of(goal, role))), None
    )
    return _during(found, period) if period else [_only(found)]


def _pairs(found: list[Overpass], goal: Goal) -> list[Choice]:
    if len(found) < 2:
        hint = " With one date, ask for the water in it." if any(one.kind == "flood" for one in goal.subjects()) else ""
        if any(one.kind == "burn" for one in goal.subjects()):
            hint = " From one date, ask for the burned area alone, with no dates."
        text = f"This compares two dates, and there is only one ({_labels(found)}). Which is the other scene?{hint}"
        raise NeedsInput("scenes.one_date", text, "--after" if _with_role(found, "before") else "--before")
    before, after = _with_role(found, "before"), _with_role(found, "after")
    if before or after:
        rest = _with_role(found, None)
        return [_as_told(tuple(before or rest), tuple(after or rest))]
    dated = [one for one in found if one.days]
    if len(dated) < 2:
        text = f"Nothing says which of {_labels(found)} is the earlier. Which scene is before, and which after?"
        raise NeedsInput("scenes.order", text, "--before", (one.label for one in found))
    befores, afters, caveats = _sides(dated, goal)
    ranked = sorted(product(enumerate(befores), enumerate(afters)), key=lambda pair: pair[0][0] + pair[1][0])
    pairs = [Choice(later, earlier, caveats) for (_, earlier), (_, later) in ranked if _last(earlier) < _first(later)]
    if not pairs:
        asked = listed(span(one.first, one.last) for one in goal.periods) or "the dates given"
        raise Refusal(
            "temporal.window", f"No two scenes make a before and an after for {asked}. They are from {_labels(found)}."
        )
    return sorted(pairs, key=lambda pair: _instrument(pair.before[0].scenes[0]) != _instrument(pair.after[0].scenes[0]))


def _first(side: Side) -> str:
    return min(str(one.days[0]) for one in side if one.days)


def _last(side: Side) -> str:
    return max(str(one.days[1]) for one in side if one.days)


def _as_told(before: Side, after: Side) -> Choice:
    if not before or not after:
        missing = "after" if before else "before"
        raise NeedsInput("scenes.one_date", f"This compares two dates, and no scene is from {missing}.", f"--{missing}")
    for side in (before, after):
        if not all(one.days for one in side):
            _only(side)
    if all(one.days for one in (*before, *after)) and _last(after) < _first(before):
        text = f"The scene given as before ({_labels(before)}) is the later one, so the two were swapped."
        return Choice(before, after, repairs=(Note(code="temporal.order", text=text),))
    return Choice(after, before)


def _sides(dated: list[Overpass], goal: Goal) -> tuple[list[Side], list[Side], tuple[Note, ...]]:
    """Candidates for before and for after, each best first."""
    each: list[Side] = [(one,) for one in dated]
    before, after, during, event = (periods.period_of(goal, role) for role in ("before", "after", "during", "event"))
    if during:
        each = [side for side in each if side[0].days and not periods.days_outside(side[0].days, during)]
    if before or after:
        later = each[::-1] if goal.pair == "latest" else each
        return _during(dated, before) if before else each[::-1], _during(dated, after) if after else later, ()
    if event:
        return *_around(each, event, any(subject.kind == "flood" for subject in goal.subjects())), ()
    if len(each) <= 2:
        return each[:1], each[1:], ()
    if not during and any(traits_of(subject).is_event for subject in goal.subjects()):
        text = f"There are {len(each)} dates: {_labels(dated)}. When did it happen?"
        raise NeedsInput("scenes.which_event", text, "--set event=DATE")
    note = Note(code="scenes.unused", text=f"Of {len(each)} dates, only the two in the reading were compared.")
    return each[:2], each[:-3:-1], (note,)


def _around(each: list[Side], event: Period, floods: bool) -> tuple[list[Side], list[Side]]:
    """The scenes nearest to the event's ends, those outside it counting as half as far, since they miss none of it."""
    days = {side: side[0].days for side in each if side[0].days}
    first, last = event.first or event.last or date.min, event.last or event.first or date.max

    def distance(outward_days: int) -> float:
        return outward_days / 2 if outward_days >= 0 else -outward_days

    befores = sorted(
        (one for one in days if periods.can_precede(days[one], event)),
        key=lambda one: distance((first - days[one][1]).days),
    )
    later = [one for one in days if periods.can_follow(days[one], event)]
    if floods:
        # Flood water drains away, so every date of the period is looked at, and a later one only for want of any.
        within = [one[0] for one in later if days[one][0] <= last and one not in befores[:1]]
        together = tuple(
            one for one in within if befores and _instrument(one.scenes[0]) == _instrument(befores[0][0].scenes[0])
        )
        return befores, [together] * (len(together) > 1) + later
    # A fire goes on for days after the one that it started on.
    end = last + timedelta(BURNING_DAYS) if first == last else last
    return befores, sorted(later, key=lambda one: distance((days[one][0] - end).days))


def only_files_of(name: str, inventory: Inventory) -> Inventory:
    """With the imagery that has those words in its name, beside the maps and what the user gave a role."""

    def words(text: str) -> set[str]:
        return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", text.casefold())} - {"the", "fire", "lake"}

    wanted = words(Path(name).stem if "." in name else name)
    called = [one for one in inventory.scenes if wanted and wanted <= words(f"{one.name} {Path(one.origin).name}")]
    if not called:
        raise NeedsInput("scenes.unknown", f"No imagery has “{name}” in its name. Which is meant?")
    kept = [one for one in inventory.scenes if one in called or one.is_timeless or one.role_basis == "user"]
    return inventory.but(scenes=kept)
