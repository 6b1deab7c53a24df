"""`layer`, which the subjects' recipes write; and the operations that take a layer on two dates."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import cache, partial
from itertools import pairwise
from typing import Any, Literal

from tiepoint.agents.briefing import with_flags
from tiepoint.agents.compiling.compiler import Compiler, writes
from tiepoint.agents.compiling.values import Context, Dates, LayerValue, Moment
from tiepoint.agents.lexer import read_period, times_of
from tiepoint.contracts import periods
from tiepoint.contracts.analysis import Ref
from tiepoint.contracts.calendar import days_since_1970, moment_of, period_around
from tiepoint.contracts.errors import NeedsInput, Refusal, UsageError
from tiepoint.contracts.indices import band_for
from tiepoint.contracts.subjects import traits_of
from tiepoint.drafting.draft import Draft, When, takes_a_pair
from tiepoint.drafting.roles import pointing_at_objects
from tiepoint.drafting.scenes import Overpass, days_of, only_files_of, overpasses
from tiepoint.queries import Node
from tiepoint.queries.operations import Kind, QueryError
from tiepoint.state import Goal, Period, Subject
from tiepoint.subjects.spectral.recipes import is_backscatter
from tiepoint.subjects.variables.recipes import is_temperature
from tiepoint.tools.keyed.cells import Keyed, distinct

MOST_DATES = 10_000
_BACKDROPS = ("elevation", "slope", "population", "aspect", "facing", "latitude", "longitude", "hillshade")
Fixed = tuple[tuple[str, str], ...]
"""Settings of a method that one layer of the query fixes."""
_A_MOMENT = 1e-6
"""In days: a tenth of a second."""


def written_period(text: str, role: str = "during") -> Period:
    try:
        return read_period(text).but(role=role)
    except UsageError:
        problem = f"{text[:60]!r} is not a period. Write 2021, 2021-06, 2021-06-15 or START/END, the earlier first."
        raise QueryError(problem) from None


def span_of(period: Period | None) -> tuple[float | None, float | None]:
    first, last = (period.first, period.last) if period else (None, None)
    return first and days_since_1970(first), last and days_since_1970(last) + 1  # type: ignore[return-value]


def at_the_hours(dates: Dates, period: Any) -> Dates:
    """Where there are several readings a day, those at the times of day that a written period gives, if it does."""
    times = times_of(period) if isinstance(period, str) else (None, None)
    if not any(times) or not any(":" in one.label for one in dates.moments):
        return dates
    first, last = (days_since_1970(time) if time else None for time in times)

    def is_inside(one: Moment) -> bool:
        if first == last and one.start < one.end:
            return one.start - _A_MOMENT <= (first or 0) < one.end - _A_MOMENT
        middle = (one.start + one.end) / 2
        return (first is None or middle >= first - _A_MOMENT) and (last is None or middle <= last + _A_MOMENT)

    if not (moments := tuple(filter(is_inside, dates.moments))):
        raise Refusal("temporal.window", f"None of the readings is at {period}.")
    asked = (None, None) if first == last else (first or dates.asked[0], last or dates.asked[1])
    return replace(dates, moments=moments, asked=asked)


def narrowed(layer: LayerValue, select: Callable[[Dates], Dates]) -> LayerValue:
    """The same layer on some of its dates."""
    selected = cache(lambda: select(layer.dates()))

    def at(moment: Moment | None) -> Ref:
        if not moment and len(selected().moments) > 1:
            raise QueryError("Several dates are selected. Reduce them with over_time, or measure them.")
        return layer.at(moment or selected().moments[0])

    return layer.but(at=at, dates=selected, merges_dates=lambda: False, is_series=True)


def _period(compiler: Compiler, given: Any, role: str) -> Period:
    """Written out, or measured by an earlier stage."""
    if isinstance(given, str):
        return written_period(given, role)
    table = compiler.table(given, Context())
    if table.keys:
        raise QueryError("A period is one date, and this gives one for each row.")
    cell = Keyed.of(compiler.known(table.ref)).cells[0]
    if cell.value is None:
        raise Refusal("value.missing", "There is no such date.")
    if rivals := cell.about.get("contenders"):
        text = f"The date taken is {cell.about['text']}, though {rivals} came within its range."
        compiler.draft.caveat("query.contenders", text, leads=True)
    label = cell.about["text"]
    day = str(moment_of(cell.value).date())
    for name, start, end in (period_around(cell.value, per) for per in ("week", "month", "quarter", "season", "year")):
        if name == label:
            return written_period(f"{moment_of(start).date()}/{moment_of(end - 1).date()}", role).but(words=label)
    return written_period(label if "/" in label else day, role)


def _is_backdrop(compiler: Compiler, subject: Subject) -> bool:
    """It has one picture for any date, or is a map that lies under imagery."""
    inventory = compiler.draft.inventory
    if not inventory.scenes:
        return (subject.name or subject.kind) in _BACKDROPS  # A search is yet to find them.
    if subject.kind == "class" and not inventory.models and not inventory.labels:
        return len(overpasses([scene for scene in inventory.scenes if "class" in scene.band_names])) < 2
    return (subject.name or subject.kind) in _BACKDROPS and subject.name != "population"


def goal_of(compiler: Compiler, node: Node, context: Context) -> tuple[Goal, When]:
    """What one layer of the query asks of the recipes, and which date of its pair is meant."""
    subject, inventory = compiler.names.subject(node["name"]), compiler.draft.inventory
    for name, allowed in (("when", ("before", "after")), ("modality", ("optical", "radar"))):
        if node[name] not in (None, *allowed):
            raise QueryError(f'`{name}` is "{allowed[0]}" or "{allowed[1]}".')
    if node["severity"]:
        if subject.kind != "burn":
            raise QueryError("Only a burn has a severity.")
        subject = subject.but(name=node["severity"])
    if node["graded_by"] and not (node["severity"] or subject.kind == "severity"):
        raise QueryError("Only a severity is graded by an index.")
    named = [_period(compiler, node[role], role) for role in ("during", "event", "before", "after") if node[role]]
    side: When = node["when"] or context.side
    is_backdrop, has_imagery = _is_backdrop(compiler, subject), any(not one.is_timeless for one in inventory.scenes)
    is_paired = not is_backdrop and (context.pair is not None or bool(node["when"]))
    if node["when"] and context.pair is None and len(overpasses(inventory.scenes)) == 1:
        is_paired, named = False, [*named, Period(first=None, last=None, role=side)]
    if context.pair and not is_backdrop:
        named += context.pair
    roles = {period.role for period in named}
    # "Since" a date runs to the latest scene.
    later: Literal["next", "latest"] = "latest" if "after" not in roles and "before" in roles else "next"
    goal = Goal(
        subject=subject,
        pair=later if is_paired else None,
        use=context.use if subject.kind in ("objects", "class") else "area",
        is_pointed_at=bool(node["pointed"]),
        files=node["files"],
        periods=tuple(named),
        modality=node["modality"],
        unit=context.unit if subject.name == "slope" else None,
        asked_on=compiler.request.asked_on,
        sensor=node["sensor"] and node["sensor"].lower().replace(" ", "-"),
    )
    is_undated_map = (is_backdrop or subject.kind == "class") and has_imagery and not named and not is_paired
    goal = goal if is_undated_map else with_flags(goal, compiler.request, inventory)
    if isinstance(node["pointed"], Node):
        pointer = compiler.vector(compiler.features(node["pointed"]))
        if compiler.pointers.setdefault(goal, pointer) != pointer:
            raise Refusal("query.unsupported", "One kind of object can be pointed at in only one place for now.")
    return goal, side


def scope_of(compiler: Compiler, goal: Goal, fixed: Fixed = (), every_date: bool = False) -> Draft:
    """Layers of the same dates and sensor are read from the same scenes."""
    if (goal, fixed, every_date) not in compiler.scopes:
        base = compiler.draft
        is_paired = replace(base, goal=goal).paired
        label = f"{is_paired} {every_date} {goal.sensor} {[(one.first, one.last, one.role) for one in goal.periods]}"
        given = {**base.given, **dict(fixed)} if fixed else base.given
        roles = replace(base.roles, objects=compiler.pointers.get(goal) or pointing_at_objects(goal, base.roles))
        if goal.files:
            label, roles = f"{label} {goal.files}", replace(roles, inventory=only_files_of(goal.files, roles.inventory))
        scope = base.at(label, goal=goal, given=given, every_date=every_date, roles=roles)
        compiler.scopes[goal, fixed, every_date] = replace(scope, suffix="")
    return compiler.scopes[goal, fixed, every_date]


def _moments(found: tuple[Overpass, ...], has_spans: bool) -> dict[Moment, Overpass]:
    dated = [(one, one.scenes[0].time, one.days[0]) for one in found if one.scenes[0].time and one.days]
    if len(dated) < len(found):
        if len(found) == 1:
            return {}
        undated = next(one.label for one in found if not one.days)
        raise NeedsInput(
            "temporal.undated", f"{undated} has no date, which a series needs. When was it taken?", "--date"
        )
    has_spans = has_spans or (len(dated) > 1 and all(one[1].end == other[1].start for one, other in pairwise(dated)))
    by_the_hour = max(Counter(day for _, _, day in dated).values()) > 1
    labels = distinct(f"{time.start:%Y-%m-%d %H:%M}" if by_the_hour else str(day) for _, time, day in dated)
    if not by_the_hour and all(one.days == (date(day.year, 1, 1), date(day.year, 12, 31)) for one, _, day in dated):
        labels = [str(day.year) for _, _, day in dated]
    moments = {}
    for label, (overpass, time, day) in zip(labels, dated, strict=True):
        start = days_since_1970(time.start if by_the_hour or has_spans else day)
        moments[Moment(label, start, days_since_1970(time.end) if has_spans else start)] = overpass
    return moments


def _are_odd_days(moments: list[Moment]) -> bool:
    """Single days that lie apart, as a composite's stamps do, are samples of the time between them too."""
    is_apart = [later.start > one.end + _A_MOMENT for one, later in pairwise(moments)]
    return all(abs(one.end - one.start - 1) < _A_MOMENT for one in moments) and 2 * sum(is_apart) > len(is_apart)


def _without_running_totals(found: tuple[Overpass, ...]) -> tuple[Overpass, ...]:
    """Of totals that run from the same start, the last holds all the others."""
    latest = {}
    for one in sorted(found, key=lambda one: one.scenes[0].time.end if one.scenes[0].time else date.min):
        latest[one.scenes[0].time and one.scenes[0].time.start] = one
    return tuple(latest.values())


@writes("layer")
def layer(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    goal, side = goal_of(compiler, node, context)
    threshold = node["threshold"] and node["threshold"].value

    def write(scope: Draft) -> Ref:
        made = scope.subject(goal.subject, side)
        if threshold is not None and "threshold" not in scope.page.aliased:
            raise QueryError(f"{node['name']} has no threshold to fix. Compare it, as in layer(...) > {threshold:g}.")
        return made

    settings = {"threshold": None if threshold is None else repr(threshold), "severity_index": node["graded_by"]}
    fixed = tuple((name, value) for name, value in settings.items() if value)
    whole = from_recipes(compiler, goal, compiler.kind(node), write, fixed)
    if context.own_pixels and goal.subject.name == "population":
        whole = whole.but(at=partial(_per_own_pixel, compiler, whole))
    period = node["during"] or compiler.request.datetime
    if isinstance(period, str) and any(times_of(period)):
        timed = at_the_hours(whole.dates(), period)
        return whole if timed.moments == whole.dates().moments else narrowed(whole, lambda _: timed)
    return whole


def _per_own_pixel(compiler: Compiler, counts: LayerValue, moment: Moment | None) -> Ref:
    made = counts.at(moment)
    return compiler.step("per_own_pixel", layer=made) if len(compiler.draft.needs.required) > 1 else made


def from_recipes(
    compiler: Compiler, goal: Goal, kind: Kind, write: Callable[[Draft], Ref], fixed: Fixed = ()
) -> LayerValue:
    """The layer that `write` gives in a scope, on each date or as one picture."""
    subject = goal.subject
    single, every = (scope_of(compiler, goal, fixed, every_date) for every_date in (False, True))
    is_fixed = single.paired or (subject.name or subject.kind) in _BACKDROPS[3:]
    clears: dict[Moment | None, list[Ref]] = {}

    @cache
    def series() -> tuple[Dates, dict[str, Overpass]]:
        if is_fixed or (_is_backdrop(compiler, subject) and not goal.periods):
            return Dates(), {}
        found = every.dates(write)
        if len(found) > MOST_DATES:
            raise Refusal("limit.dates", f"There are {len(found):,} dates, and a series takes {MOST_DATES:,}.")
        scene = found[0].scenes[0]
        wanted = (band for kind in every.chosen for bands in every.needs.required[kind] for band in bands)
        band = next(filter(None, (band_for(band, scene.band_names) for band in wanted)), scene.band_names[0])
        encoding, in_time = scene.asset(band).encoding, scene.asset(band).encoding.in_time
        if in_time == "running_total":
            found, in_time = _without_running_totals(found), "accumulation"
        moments = _moments(found, in_time != "instant")
        if in_time == "mean" and _are_odd_days(list(moments)):
            moments, in_time = {one._replace(end=one.start): overpass for one, overpass in moments.items()}, "instant"
        by_label = {moment.label: overpass for moment, overpass in moments.items()}
        asked = span_of(periods.period_of(goal, "during"))
        return Dates(tuple(moments), "date", in_time, encoding.unit, asked, scene.is_timeless), by_label

    def at(moment: Moment | None) -> Ref:
        scope = every.on(series()[1][moment.label]) if moment and series()[1] else replace(single, clear=[])
        made = write(scope)
        compiler.note_layer(every if scope.every_date else single, made)
        clears[moment] = scope.clear
        return made

    def merges_dates() -> bool:
        return not is_fixed and len(single.dates(write)) > 1

    return LayerValue(
        kind,
        at,
        lambda: series()[0],
        merges_dates,
        is_series=traits_of(subject).is_of_the_sky and len(series()[0].moments) > 1,
        spoken_in="dB" if is_backscatter(subject) else "°C" if _is_temperature(compiler, subject) else None,
        edges=_edges_of(subject, any(card.task == "segmenter" for card in single.inventory.models.values())),
        clear=lambda moment: clears[moment][0] if len(clears.get(moment, ())) == 1 else None,
    )


def _edges_of(subject: Subject, is_learned: bool) -> str | None:
    """A lake's shore cuts through pixels. A test of values is of whole pixels, and has no such edge."""
    if (traits_of(subject).has_edges and not subject.name) or (is_learned and subject.kind in ("class", "objects")):
        return "biased"
    return "unbiased" if subject.kind == "class" else None


def _is_temperature(compiler: Compiler, subject: Subject) -> bool:
    scenes = (one for one in compiler.draft.inventory.scenes if subject.name in one.band_names)
    return is_temperature(subject) or any(
        one.asset(subject.name or "").encoding.quantity == "temperature" for one in scenes
    )


def _baseline(compiler: Compiler, since: Period, of: Node) -> Period:
    """A day is a cut-off: with no scene near it, the latest before it is the baseline."""
    on_maps = all(compiler.names.subject(one["name"]).kind == "class" for one in of.walk() if one.operation == "layer")
    scenes = (scene for scene in compiler.draft.inventory.scenes if scene.is_timeless == on_maps)
    days = sorted(days for scene in scenes if (days := days_of(scene)))
    earlier = [one for one in days if since.last and one[1] <= since.last]
    if (
        since.first != since.last
        or not earlier
        or any(periods.days_outside(one, since) <= periods.NEAREST_DAYS for one in days)
    ):
        return since
    text = f"The baseline is {earlier[-1][0]}, the latest before {since.last}, so what changed in between is counted."
    compiler.draft.caveat("query.baseline", text, leads=True)
    return since.but(first=earlier[-1][0], last=earlier[-1][1])


def two_dates(compiler: Compiler, node: Node, context: Context) -> dict[str, LayerValue]:
    """An operation's `of`, before and after."""
    leaves = [compiler.names.subject(one["name"]) for one in node["of"].walk() if one.operation == "layer"]
    if event := next((one for one in leaves if takes_a_pair(one) and one.kind != "objects"), None):
        raise QueryError(f"{traits_of(event).noun.capitalize()} is a change already, and has no {node.operation}.")
    pair = [_baseline(compiler, _period(compiler, node["since"], "before"), node["of"])] if node["since"] else []
    pair += [_period(compiler, node["until"], "after")] if node["until"] else []
    return {side: compiler.layer(node["of"], context.but(pair=tuple(pair), side=side)) for side in ("before", "after")}


def both_refs(dates: dict[str, LayerValue]) -> dict[str, Ref]:
    refs = {side: layer.at(None) for side, layer in dates.items()}
    if refs["before"] == refs["after"]:
        raise NeedsInput(
            "scenes.one_date", "This compares two dates, and there is only one. Which is the other?", "--before"
        )
    return refs


def spoken(compiler: Compiler, layer: LayerValue, unit: str | None = None) -> LayerValue:
    """In the unit that people state thresholds and differences in."""
    if not (unit := unit or layer.spoken_in):
        return layer

    def at(moment: Moment | None) -> Ref:
        if layer.spoken_in == "dB":
            return compiler.step("backscatter", layer=layer.at(moment))
        return compiler.step("convert_pixels", layer=layer.at(moment), unit=unit)

    return layer.but(at=at, spoken_in=None)


@writes("change", "lost", "gained")
def between_dates(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    dates = two_dates(compiler, node, context)
    if node.operation == "change":
        dates = {side: spoken(compiler, layer) for side, layer in dates.items()}
    tool = {"change": "difference", "lost": "vanished", "gained": "appeared"}[node.operation]
    return LayerValue(
        "values" if tool == "difference" else "mask",
        lambda _: compiler.step(tool, **both_refs(dates), **({"percent": True} if node["percent"] else {})),
        edges=dates["after"].edges,
        confined=dates["after"].confined,
    )


@writes("earlier")
def earlier(compiler: Compiler, node: Node, context: Context) -> LayerValue:
    return two_dates(compiler, node, context)["before"]
