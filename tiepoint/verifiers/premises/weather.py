"""The units of temperature and rain, which exports drop, and which outlive the arithmetic that makes them false."""

import math
import re
from dataclasses import dataclass

import numpy as np

from tiepoint.contracts import units
from tiepoint.contracts.audit import Evidence, audit, params_of, tool_of
from tiepoint.contracts.encodings import encodings_of
from tiepoint.contracts.premises import Alternative, Guess, choice_of, is_given, premise
from tiepoint.contracts.verdicts import ok
from tiepoint.contracts.weather import DEGREES, RAIN_UNITS, Degrees, days_in, is_rain, millimetres
from tiepoint.state import Asset, Finding, Layer, Scene
from tiepoint.verifiers.calibration import Calibration, is_whole

# For the middle of a scene. Single pixels of desert are hotter, and Antarctica's winter is colder.
_COLDEST_K, _HOTTEST_K = 215, 335
_HOTTEST_AIR_K = 327
_POSSIBLE_K = (150, 400)
_LEAST_DEGREES = 1
"""A packing that would leave everything at freezing point is no rival."""
_DEGREES_IN_A_NAME = {
    unit: re.compile(
        rf"{word}|(?<![a-z])(?:[ls]st|t2m|t[a-z]{{2,4}}|temp[a-z]*|deg|in)[ _-]?{unit[-1]}(?![a-z\d])", re.IGNORECASE
    )
    for unit, word in (("K", "kelvin"), ("°C", "celsius"), ("°F", "fahrenheit"))
}
_OF_A_CLIMATE_RECORD = re.compile(r"(?<![a-z])(?:t(?:as)?(?:max|min|mean|avg)|tas|tmm[nx]|t2m|sst)(?![a-z])")
"""The records that use these names are in kelvin or °C."""
_RAIN_IN_A_NAME = {
    "in": r"inch(?:es)?|(?:precip[a-z]*|rain[a-z]*|ppt|prcp) in$",
    "mm/h": r"mm ?(?:per )?h(?:r|our)?|rate",
    "mm/day": r"mm ?(?:per )?d(?:ay)?|rate",
    "mm/s": "flux|rate",
}
_RAIN_WORDS = {"mm": "mm over each step", "m": "metres", "in": "inches"}
# In mm a day, over an area. The wettest of a month or a day is higher by the square root of how much shorter it is.
_DRIEST, _DRY, _WET = 0.05, 0.5, 12
_WET_DAY, _DOWNPOUR, _WETTEST_DAY, _RECORD_DAY = 60, 200, 250, 600
_A_SEASON_DAYS, _TRACE_MM = 10, 1
_MOST_STEPS = 200


def _asset(source: Layer) -> Asset | None:
    return source.data.assets[0] if isinstance(source.data, Scene) else None


def _by_band(seen: Evidence) -> dict[object, list[tuple[Layer, Layer]]]:
    """The calibrations and their sources. One product's dates share a unit, and are judged together."""
    found: dict[object, list[tuple[Layer, Layer]]] = {}
    for layer in (one for one in seen.table.values() if tool_of(one) == "calibrate" and one.id in seen.summaries):
        if (source := seen.input("scene", layer)) and (asset := _asset(source)) and source.id in seen.summaries:
            found.setdefault(_kind(asset), []).append((layer, source))
    return found


def _kind(asset: Asset) -> object:
    return asset.band.name, asset.dtype, asset.encoding.unit, asset.encoding.scale, asset.encoding.origin


def _middle(stored: np.ndarray) -> float:
    """Of the distinct numbers, so that no pile of fill can move it."""
    distinct = np.unique(stored[np.isfinite(stored)])
    return float(distinct[len(distinct) // 2]) if distinct.any() else math.nan


def _middles(seen: Evidence) -> dict[object, list[float]]:
    return {}


def _kelvin(number: float, way: Degrees) -> float:
    return units.convert(number * (way.scale or 1) + (way.offset or 0), way.unit, "K")


def _ways_to_read(step: Calibration, asset: Asset) -> dict[str, Degrees]:
    """Those that leave ground or air that could exist, on every date. The plainest come first."""
    known, own = step.seen.once(_middles), asset.encoding
    if _kind(asset) not in known:
        sources = [source for _, source in step.seen.once(_by_band).get(_kind(asset), ())] or [step.source]
        known[_kind(asset)] = [one for source in sources if math.isfinite(one := _middle(step.seen.sample(source)))]
    middles = known[_kind(asset)]

    def fitting(ways: dict[str, Degrees]) -> dict[str, Degrees]:
        return {
            name: way
            for name, way in ways.items()
            if all(_COLDEST_K < _kelvin(one, way) < _HOTTEST_K for one in middles)
        }

    is_fixed = step.is_given("scale") or step.is_given("offset")
    own = step.encoding if is_fixed else own
    plain = {name: way for name, way in DEGREES.items() if way.scale is None}
    if is_given("degrees", step.layer, step.seen.given):
        plain = {name: way for name, way in plain.items() if way.unit == step.encoding.unit}
    scaled = fitting({name: Degrees(way.unit, own.scale, own.offset) for name, way in plain.items()})
    found = fitting({name: Degrees(way.unit, 1, 0) for name, way in plain.items()})
    # The mean of tenths of a degree is not whole, and looks like kelvin but for being hotter than any air.
    is_too_hot = not own.unit and step.source.modality == "reanalysis" and step.stored.max() > _HOTTEST_AIR_K
    is_packed = is_too_hot or is_whole(step.stored, step.dtype)
    if not is_fixed and not is_packed and (same := {name: way for name, way in found.items() if way.unit == own.unit}):
        return same
    if is_fixed or (scaled and (own.scale, own.offset) != (1, 0)):
        found = scaled
    elif is_packed or (not found and min(map(abs, middles), default=0) > _POSSIBLE_K[1]):
        packings = {name: way for name, way in DEGREES.items() if way.scale and own.unit in (None, way.unit)}
        top = max(map(abs, middles), default=0)
        found |= fitting({name: way for name, way in packings.items() if top * (way.scale or 1) > _LEAST_DEGREES})
    names = " ".join([*step.source.provenance.scenes, asset.band.name, asset.band.label or ""])
    named = {name: way for name, way in found.items() if _DEGREES_IN_A_NAME[way.unit].search(names)}
    if not own.unit and not named and "celsius" in found and _OF_A_CLIMATE_RECORD.search(asset.band.name):
        found.pop("fahrenheit", None)
    return named or found


def _said(way: Degrees) -> str:
    if way.offset:
        return f"kelvin is {way.scale:g} × the stored number + {way.offset:g}"
    return f"temperatures are in {way.unit}" + f" × {1 / (way.scale or 1):g}" * (way.scale != 1)


def _in_use(step: Calibration) -> Degrees:
    return Degrees(step.encoding.unit or "K", step.encoding.scale, step.encoding.offset)


def _lie_within(step: Calibration, coldest: float, hottest: float) -> bool:
    """All its pixels, in kelvin. The summary tells, where the sample would have to be sorted."""
    band, way = step.seen.summaries[step.source.id].bands[0], _in_use(step)
    ends = (band.low, band.high) if len(step.source.bands) == 1 else (None,)
    return all(end is not None and coldest < _kelvin(end, way) < hottest for end in ends)


@audit("physical.degrees", look="rehearsal", remedy="Use a unit and a scale in real use that fit; or ask.")
def possible_degrees(seen: Evidence) -> Finding | None:
    """Temperatures are in a unit and at a scale that leave ground or air that could exist.

    An export drops the unit, and a file keeps its kelvins or its scale after both were taken out of its numbers.
    """
    step = Calibration.at(seen, "temperature")
    if not step or not (asset := _asset(step.source)) or step.encoding.basis == "user":
        return None
    is_guessed = asset.encoding.unit is None
    if (not is_guessed and _lie_within(step, *_POSSIBLE_K)) or not step.stored.any():
        return None
    if not is_guessed and _POSSIBLE_K[0] < _kelvin(_middle(step.stored), _in_use(step)) < _POSSIBLE_K[1]:
        return None
    ways, title = _ways_to_read(step, asset), step.source.title
    is_said = is_given("degrees", step.layer, seen.given)
    if _in_use(step) in ways.values() or (is_said and ("scale" in seen.params or not ways)):
        return ok("The temperatures are possible in their unit.")
    if not ways:
        text = f"The numbers of {title} are temperatures in no usual unit."
        return step.ask(text, "What is their scale (and --quantity)?", "--set scale=VALUE") if is_guessed else None
    way = next(iter(ways.values()))
    params = {name: value for name, value in way.params.items() if value != getattr(step.encoding, name)}
    how = "going by their size" if is_guessed or not step.declared else "against its metadata"
    problem = f"It cannot be that {_said(_in_use(step))} in {title}."
    return step.mend(problem, f"In {title}, {_said(way)}, {how}.", params, settles=is_guessed or not step.declared)


@premise("unit")
def degrees(seen: Evidence) -> Guess | None:
    step = Calibration.at(seen, "temperature")
    if not step or not (asset := _asset(step.source)) or step.encoding.basis == "user":
        return None
    way, is_said = _in_use(step), is_given("degrees", step.layer, seen.given)
    is_declared = asset.encoding.unit and not seen.params.keys() & {"unit", "scale"}
    if (is_declared and not is_said and way.unit != "°C") or not step.stored.size:
        return None
    says = _said(way)
    if is_said:
        return Guess(f"{says}, as you said", "stated")
    if is_declared:
        if _kelvin(float(np.median(step.stored)), way) < _HOTTEST_K:
            return None
        return Guess(f"{says}, though hardly any ground is so hot. --set degrees would settle it", "open")
    ways = _ways_to_read(step, asset)
    own = next((name for name, other in ways.items() if other == way), None)
    if own and len(ways) > 1:
        rivals = tuple(Alternative(_said(other), name) for name, other in ways.items() if name != own)
        return Guess(says, "conventional", rivals, "degrees", own)
    # A thermal camera's raw counts are as large as packed temperatures.
    is_a_products = own in ("0.02k", "landsat") and "lst" in (asset.band.label or "").lower()
    if own and DEGREES[own].scale and not asset.encoding.unit and not is_a_products:
        return Guess(
            f"{says}, or they are packed otherwise, or raw counts. --set degrees={own} would settle it", "open"
        )
    return Guess(f"{says}, and no other unit in use fits the pixels", "tested") if own else None


def _negative_kinds(seen: Evidence) -> set[object]:
    middles = {
        kind: sum(seen.summaries[layer.id].bands[0].quantiles.get(50, 0) for layer, _ in steps)
        for kind, steps in seen.once(_by_band).items()
    }
    return {kind for kind, middle in middles.items() if middle < 0}


@premise("unit")
def sign(seen: Evidence) -> Guess | None:
    """ECMWF counts what leaves the ground as negative."""
    step = Calibration.at(seen, "variable")
    if not step or not (asset := _asset(step.source)) or "evapo" not in f"{asset.band.name} {asset.band.label}".lower():
        return None
    if step.encoding.offset or step.is_given("scale") or _kind(asset) not in seen.once(_negative_kinds):
        return None
    rival = Alternative("it is to be positive, as is usual", choice_of(-step.encoding.scale))
    return Guess("evaporation is negative, as stored", "stated", (rival,), "scale", choice_of(step.encoding.scale))


@dataclass(frozen=True)
class _Fall:
    """The rain of one step."""

    days: float
    mean: float
    most: float


def _as_read(seen: Evidence, steps: list[tuple[Layer, Layer]]) -> list[_Fall]:
    """In the files' own numbers."""
    spread = ((*pair, seen.summaries[pair[0].id].bands[0]) for pair in steps[:: len(steps) // _MOST_STEPS | 1])
    return [
        _Fall(days_in(source.span), float(np.nan_to_num(np.nanmean(seen.sample(layer)))), band.high or 0)
        for layer, source, band in spread
        if band.valid
    ]


def _under(read: list[_Fall], unit: str) -> list[_Fall]:
    """As they would be in mm, if the numbers were in this unit. Empty if it cannot apply."""
    depths = [millimetres(unit, fall.days) or 0 for fall in read]
    pairs = zip(read, depths, strict=True)
    return [_Fall(fall.days, fall.mean * depth, fall.most * depth) for fall, depth in pairs if all(depths)]


def _a_day(falls: list[_Fall]) -> tuple[float, float]:
    """Mean mm a day, and how much wetter than that the wettest day could be. What has no span is taken as a day's."""
    days = sum(fall.days or 1 for fall in falls)
    return sum(fall.mean for fall in falls) / days, math.sqrt(min(days, 365))


def _is_ordinary(falls: list[_Fall]) -> bool:
    if not falls:
        return False
    if not all(fall.days for fall in falls):
        return max(fall.most for fall in falls) > _TRACE_MM
    rate, spread = _a_day(falls)
    is_possible = all(fall.most < _DOWNPOUR * math.sqrt(max(1, fall.days)) for fall in falls)
    return is_possible and _DRIEST < rate < max(_WET, _WET_DAY / spread)


def _is_too_dry(falls: list[_Fall], is_stated: bool) -> bool:
    """Against a file's own unit, only long steps in which it rains a little everywhere, and nowhere a millimetre."""
    is_a_trace = max(fall.most for fall in falls) < _TRACE_MM
    if is_stated:
        return is_a_trace and all(fall.days >= _A_SEASON_DAYS and fall.mean > 0 for fall in falls)
    return _a_day(falls)[0] < _DRY if sum(fall.days for fall in falls) >= _A_SEASON_DAYS else is_a_trace


def _rain_guesses(seen: Evidence) -> dict[object, Guess | None]:
    return {}


@premise("unit")
def rain(seen: Evidence) -> Guess | None:
    step = Calibration.at(seen, "variable")
    if not step or not (asset := _asset(step.source)) or not is_rain(asset):
        return None
    if "rain" in seen.params:
        return Guess(f"rain is in {_RAIN_WORDS.get(seen.params['rain'], seen.params['rain'])}, as you said", "stated")
    known = seen.once(_rain_guesses)
    if _kind(asset) not in known:
        steps = [pair for pair in seen.once(_by_band).get(_kind(asset), ()) if "rain" not in params_of(pair[0])]
        known[_kind(asset)] = _rain_guess(seen, steps, asset) if steps else None
    return known[_kind(asset)]


def _rain_guess(seen: Evidence, steps: list[tuple[Layer, Layer]], asset: Asset) -> Guess | None:
    unit = encodings_of(steps[0][1], {})[0].unit or "mm"
    if not (falls := _under(read := _as_read(seen, steps), unit)):
        return None
    days, is_stated = days_in(steps[0][1].span), asset.encoding.unit is not None
    own = next((one for one in RAIN_UNITS if millimetres(one, days) == millimetres(unit, days)), None)
    by_depth = {millimetres(one, days): one for one in reversed(RAIN_UNITS)}
    others = [one for depth, one in reversed(by_depth.items()) if depth not in (None, millimetres(unit, days))]
    rate, spread = _a_day(falls)
    is_too_wet = bool(days) and rate * spread > _WETTEST_DAY
    is_odd = is_too_wet or _is_too_dry(falls, is_stated)
    name = re.sub(r"[\W\d_]+", " ", f"{steps[0][1].provenance.scenes[0]}").lower().strip()
    named = [one for one in others if re.search(rf"\b(?:{_RAIN_IN_A_NAME.get(one, '$^')})\b", name) and not is_stated]
    rivals = [one for one in others if one in named or (is_odd and _is_ordinary(_under(read, one)))]
    says = f"rain is in {_RAIN_WORDS.get(unit, unit)}"
    if rivals and own:
        alternatives = tuple(Alternative(f"it is in {_RAIN_WORDS.get(one, one)}", one) for one in rivals)
        return Guess(says, "conventional", alternatives, "rain", own)
    if rivals or (days and "scale" not in params_of(steps[0][0]) and rate * spread > _RECORD_DAY):
        return Guess(f"{says}, though it has hardly ever rained so much. --set rain or scale would settle it", "open")
    return None if is_stated else Guess(f"{says}, by convention, and its amounts are ordinary", "conventional")
