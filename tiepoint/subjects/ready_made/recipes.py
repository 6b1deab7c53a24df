"""A burn from dNBR, water from MNDWI, snow from NDSI, and any of them from its mask. Imagery is always preferred."""

import re
from collections.abc import Callable
from dataclasses import replace

from tiepoint.contracts.analysis import Ref
from tiepoint.contracts.errors import NeedsInput, Refusal
from tiepoint.contracts.recipe import subject_recipe
from tiepoint.contracts.subjects import subject_called, traits_of
from tiepoint.contracts.words import listed
from tiepoint.drafting.draft import Draft, When
from tiepoint.drafting.imagery import view
from tiepoint.state import REFLECTANCE, Scene, Subject
from tiepoint.subjects.burn.constants import CHANGED_DNBR, MODERATE_DNBR, SEVERITIES

NBR = Subject(kind="index", name="NBR")
_RAW = (*REFLECTANCE, "decibel", "power", "amplitude")
# The index, and the value over which a pixel is the subject.
_BY_INDEX = {"water": ("mndwi", 0.0), "snow": ("ndsi", 0.4)}
_LIKE_A_MASK = re.compile(r"_(?:mask|map|extent|area|scar|ground|edited|final|v\d+)(?=_|$)")


def _holding(draft: Draft, band: str) -> list[Scene]:
    scenes = draft.inventory.scenes
    if any(asset.encoding.quantity in _RAW for scene in scenes for asset in scene.assets):
        return []
    return [scene for scene in scenes if band in scene.band_names]


def _as_it_is(draft: Draft, scenes: list[Scene], band: str, natively: Callable[[Ref], Ref] = lambda ref: ref) -> Ref:
    """A layer of an event is one picture, though its subject takes two dates of imagery."""
    periods = [period.but(role="during") for period in draft.goal.periods] if len(scenes) > 1 else []
    goal = draft.goal.but(subject=Subject(kind="variable"), pair=None, periods=periods)
    scope = replace(draft, goal=goal, roles=replace(draft.roles, inventory=draft.inventory.but(scenes=scenes)))
    return view(scope, band, "after", f"reading {band}", [band], natively=natively).pixels


def ready_made_fall(draft: Draft, subject: Subject) -> Ref | None:
    """An input's own dNBR, if that is what is wanted and nothing else gives it."""
    scenes = _holding(draft, "dnbr") if subject == NBR and len(_holding(draft, "nbr")) < 2 else []
    if not scenes:
        return None
    draft.explain("dNBR is as the input holds it, taken to be before minus after.")
    return _as_it_is(draft, scenes, "dnbr")


@subject_recipe("burn")
def from_dnbr(draft: Draft, subject: Subject, when: When) -> Ref:
    if (dnbr := ready_made_fall(draft, NBR)) is None:
        raise Refusal("imagery.apart", "No input holds dNBR.")
    edge = draft.setting(
        "burn_threshold", CHANGED_DNBR, "The dNBR above which ground may be burned.", alias="threshold"
    )
    core = max(MODERATE_DNBR, edge)
    draft.explain(f"Burned is dNBR over {edge:g}, in patches that hold a hectare over {core:g}.")

    def test(name: str, operator: str, value: float) -> Ref:
        return draft.step(name, "threshold", layer=dnbr, operator=operator, value=value, spread=0.03)

    candidates = test("darkened", ">", edge)
    patches = draft.step("patches", "find_patches", mask=candidates, core=test("cores", ">", core), min_ha=1.0)
    burned = draft.step("burned", "clean_up", mask=candidates, patches=patches, title="burned ground", means="burn")
    if subject.name in (None, "low+"):
        return burned
    name, names, starts = subject.name or "", list(SEVERITIES), [*SEVERITIES.values(), None]
    if not (classes := [severity for severity in names if severity.startswith(name.rstrip("+"))]):
        raise Refusal("subject.unsupported", f"There is no burn severity called {name}.")
    start, end = SEVERITIES[classes[0]], None if name.endswith("+") else starts[names.index(classes[-1]) + 1]
    limits = [test("severity_limit", operator, limit) for operator, limit in ((">=", start), ("<", end)) if limit]
    return draft.step("severity", "all_of", masks=[burned, *limits], title=f"{name} severity")


@subject_recipe(*_BY_INDEX)
def from_its_index(draft: Draft, subject: Subject, when: When) -> Ref:
    band, usual = _BY_INDEX[subject.kind]
    if not _holding(draft, band):
        raise Refusal("imagery.apart", f"No input holds {band.upper()}.")
    about = f"The {band.upper()} above which a pixel is {subject.kind}."
    level = draft.setting(f"{subject.kind}_threshold", usual, about, alias="threshold")
    other = next(kind for kind in _BY_INDEX if kind != subject.kind)
    draft.explain(f"{subject.kind.capitalize()} is the input's {band.upper()} over {level:g}, as any {other} would be.")
    index = view(draft, band, when, f"mapping {subject.kind}", [band]).pixels
    return draft.step(draft.named(subject.kind, when), "threshold", layer=index, operator=">", value=level, spread=0.05)


def _is_a_mask_of(scene: Scene, subject: Subject) -> bool:
    """By the last word of its name, as in "ridge_burn_mask", or by the whole of its description."""
    (asset, *others) = scene.assets
    if others or not asset.is_unknown:
        return False
    name = _LIKE_A_MASK.sub("", asset.band.name)
    *before, last = name.split("_")
    traits = subject_called(name if asset.band.label or {"no", "non", "not", "land"} & set(before) else last)
    return traits is not None and traits.name == subject.kind


@subject_recipe("burn", "flood", "water", "snow")
def from_its_mask(draft: Draft, subject: Subject, when: When) -> Ref:
    masks = [one for one in draft.inventory.scenes if _is_a_mask_of(one, subject) and not subject.name]
    bands = list(dict.fromkeys(mask.band_names[0] for mask in masks))
    if not masks or not _holding(draft, bands[0]):
        raise Refusal("imagery.apart", f"No input is a map of {traits_of(subject).noun}.")
    if len(bands) > 1:
        text = f"{listed(mask.name for mask in masks)} could each be the map. Give only the one that is meant."
        raise NeedsInput("variable.which", text)
    noun = traits_of(subject).noun
    draft.explain(f"{noun.capitalize()} is where the input's map is 1; the map's own errors are not in the range.")

    def as_mask(layer: Ref) -> Ref:
        return draft.step(draft.named(subject.kind, when), "as_mask", layer=layer, title=noun)

    if traits_of(subject).is_event:
        return _as_it_is(draft, masks, bands[0], as_mask)
    return view(draft, bands[0], when, f"mapping {noun}", bands, natively=as_mask).pixels
