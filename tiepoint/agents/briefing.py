"""Reading a question in the light of its inputs."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from tiepoint import sources
from tiepoint.agents.lexer import Surroundings, read_period
from tiepoint.contracts import geodesy, periods
from tiepoint.contracts.covers import classes_called
from tiepoint.contracts.errors import NeedsInput, Refusal, UsageError
from tiepoint.contracts.subjects import traits_of
from tiepoint.contracts.words import span
from tiepoint.drafting.scenes import days_of, grid_of, overpasses
from tiepoint.models.cards import plain
from tiepoint.state import Goal, Inventory, Request, Scene, Subject

_STEPS_OF_A_RECORD = 8
"""In a day. Satellites pass less often."""


def with_flags(goal: Goal, request: Request, inventory: Inventory) -> Goal:
    """A goal as it was read from the words alone, with what the flags and the inputs add."""
    flagged = [read_period(request.datetime)] if request.datetime else []
    if event := request.settings.get("event"):
        flagged.append(read_period(event).but(role="event"))
    for period in flagged:
        if (asked := periods.period_of(goal, period.role)) and (asked.first, asked.last) != (period.first, period.last):
            if periods.days_outside((period.first or request.asked_on.min, period.last or request.asked_on), asked):
                text = (
                    f"The question says {span(asked.first, asked.last)} and a flag {span(period.first, period.last)}."
                )
                raise NeedsInput("question.dates_conflict", f"{text} Which is meant?", "--datetime")
            firsts, lasts = (asked.first, period.first), (asked.last, period.last)
            period = period.but(
                first=max(filter(None, firsts), default=None), last=min(filter(None, lasts), default=None)
            )
        goal = goal.but(periods=(*(one for one in goal.periods if one.role != period.role), period))
    _check_mission(goal)
    return _with_event(_for_the_models(goal, inventory), inventory)


def _for_the_models(goal: Goal, inventory: Inventory) -> Goal:
    """The user's own model of burn scars maps one image."""
    cards, scenes = list(inventory.models.values()), [one for one in inventory.scenes if not one.is_timeless]
    if not cards or len(overpasses(scenes)) != 1:
        return goal
    if goal.subject == Subject(kind="burn") and any(classes_called("burn", card.classes) for card in cards):
        return goal.but(subject=Subject(kind="class", name="burn scar"))
    return goal


def _dates(scenes: Sequence[Scene]) -> tuple[date, ...]:
    """A record by the hour spills an hour or two into the day before or after it, by the local clock."""
    steps = {scene.time: days[0] for scene in scenes if (days := days_of(scene))}
    times = Counter(steps.values())
    usual = max(times.values(), default=0)
    return tuple(sorted(day for day, count in times.items() if usual < _STEPS_OF_A_RECORD or 2 * count >= usual))


def surroundings(request: Request, inventory: Inventory) -> Surroundings:
    scenes, vectors, cards = inventory.scenes, inventory.vectors, inventory.models.values()
    assets = [asset for scene in scenes for asset in scene.assets]
    latitudes = [middle[1] for scene in scenes[:1] if (middle := geodesy.centre(grid_of(scene)))]
    paths = [*request.inputs, *request.before, *request.after, *filter(None, [request.aoi, request.reference])]
    names = [*(Path(path).name for path in paths), *(one.name for one in scenes), *(one.name for one in vectors)]
    return Surroundings(
        today=request.asked_on,
        latitude=next(iter([*latitudes, *(vector.bounds[1] for vector in vectors)]), None),
        scene_dates=_dates(scenes),
        input_names=tuple(dict.fromkeys(names)),
        feature_names=tuple(dict.fromkeys(label for vector in vectors for label in vector.labels)),
        class_names=(
            *dict.fromkeys(name for asset in assets for name in asset.classes.values()),
            *(inventory.labels.names.values() if inventory.labels and not inventory.labels.is_yes_or_no else ()),
            *(plain(name) for card in cards if card.task not in ("detector", "damage") for name in card.classes),
        ),
        object_names=(
            *(
                re.sub(r"(?<!s)s$", "", plain(name))
                for card in cards
                if card.task == "detector"
                for name in card.classes
            ),
            *filter(None, [request.settings.get("find", "").lower()]),
        ),
        has_damage_model=any(card.task == "damage" for card in cards),
        band_names=tuple(dict.fromkeys(asset.band.name for asset in assets)),
        columns=tuple(dict.fromkeys(column for vector in vectors for column in vector.columns)),
        dates=read_period(request.datetime) if request.datetime else None,
        value_column=request.settings.get("value"),
        has_gsd=any(hints.gsd for hints in request.hints.values()),
        has_area=any(vector.role != "reference" for vector in vectors),
    )


def _check_mission(goal: Goal) -> None:
    sensor = sources.find_sensor(goal.sensor) if goal.sensor else None
    for period in goal.periods:
        if sensor and sensor.first_date and period.last and period.last < sensor.first_date:
            text = (
                f"{sensor.name} has no imagery before {sensor.first_date}. Landsat reaches back "
                "to 1982, and MODIS to 2000."
            )
            raise Refusal("temporal.before_mission", text)


def _with_event(goal: Goal, inventory: Inventory) -> Goal:
    """For a burn or a flood, a period that does not hold two dates of imagery can only be when it happened."""
    during = periods.period_of(goal, "during")
    if not during or periods.period_of(goal, "event") or not any(traits_of(one).is_event for one in goal.subjects()):
        return goal
    inside = {days for scene in inventory.scenes if (days := days_of(scene)) and not periods.days_outside(days, during)}
    if len(inside) > 1 and not inventory.searches:
        return goal
    return goal.but(periods=[one.but(role="event") if one.role == "during" else one for one in goal.periods])


def with_legend(inventory: Inventory, legend: str, of: str | None = None) -> Inventory:
    """Class maps with the names of `--set classes=1=crop,2=forest`, or just the scene that it is `of`."""
    pairs = [re.fullmatch(r"\s*(-?\d+)\s*[=:]\s*(\S.*?)\s*", pair) for pair in legend.split(",")]
    if not all(pairs):
        raise UsageError("usage.set", f"--set classes={legend}: write it as classes=1=crop,2=forest.")
    names = {int(pair[1]): pair[2] for pair in pairs if pair}
    if not of and (labels := inventory.labels):
        inventory = inventory.but(
            labels=labels.but(names={code: names.get(code, name) for code, name in labels.names.items()})
        )
    return inventory.but(
        scenes=[
            scene.but(
                assets=[
                    one.but(classes=one.classes | names) if one.band.name == "class" else one for one in scene.assets
                ]
            )
            if of in (None, scene.name)
            else scene
            for scene in inventory.scenes
        ]
    )
