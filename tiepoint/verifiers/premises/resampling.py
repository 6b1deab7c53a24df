"""What an earlier program's resampling or averaging did to a file: to its fill, its classes and its counts."""

import re

import numpy as np
from numpy.typing import NDArray

from tiepoint.contracts import geodesy
from tiepoint.contracts.audit import Evidence, audit
from tiepoint.contracts.call import Pixels
from tiepoint.contracts.deferred import ndimage
from tiepoint.contracts.premises import Alternative, Guess, premise
from tiepoint.contracts.verdicts import fatal, ok
from tiepoint.contracts.words import percent
from tiepoint.state import REFLECTANCE, Finding, Scene
from tiepoint.verifiers.calibration import Calibration

_RIM_PIXELS, _FEWEST_INNER, _LEAST_STRAY = 3, 200, 0.02
_SPREAD_WIDELY = (*REFLECTANCE, "count", "power", "amplitude", "brightness")
"""Their own values come as near to their fill as a mixture would."""
_STRETCHES = {"index": ((0, 1),), "elevation": ((0, 1), (0, 255), (1, 255))}
_MOST_TOUCHING = 0.002
_MOST_FRACTIONAL = 0.01
_FEWEST_SEAMS, _NEARLY_ALL = 20, 0.9
_FEWEST_BLOCKS = 4
_SIZE_IN_A_NAME = re.compile(r"(?<![^\W_])(\d+) ?(km|m)(?![^\W_])")
_MOST_RESIZED = 2.5


@premise("fill")
def smeared(seen: Evidence) -> Guess | None:
    """Interpolation mixes an undeclared fill into the pixels beside it, and no tag then finds them."""
    step = Calibration.at(seen)
    if not step or step.encoding.quantity in _SPREAD_WIDELY or step.is_given("fill"):
        return None
    fills = [*step.encoding.fill, *seen.params.get("fill", ())]
    if not fills or not (is_blank := np.isnan(seen.sample()[0])).any():
        return None
    stored = seen.sample(step.source)[0]
    is_near = ndimage.maximum_filter(is_blank, 2 * _RIM_PIXELS + 1)
    inner, rim = stored[~is_near], stored[is_near & ~is_blank]
    if inner.size < _FEWEST_INNER or not np.ptp(inner):
        return None
    low, high = float(inner.min() - np.ptp(inner) / 2), float(inner.max() + np.ptp(inner) / 2)
    is_stray = ((rim < low) & (rim > min(fills))) | ((rim > high) & (rim < max(fills)))
    if is_stray.sum() < max(_FEWEST_SEAMS, _LEAST_STRAY * rim.size):
        return None
    text = "they were mixed with fill when it was resampled (trim that rim, or keep it with --set fill=none)"
    rival = Alternative(text, params=(("valid", (float(inner.min()), float(inner.max()))),))
    return Guess("the pixels beside no data are measurements", "conventional", (rival,), is_local=True)


@premise("scale")
def stretched(seen: Evidence) -> Guess | None:
    """A layer that was stretched between two round numbers just touches each. A mask has nothing between them."""
    step = Calibration.at(seen, "index", "elevation")
    if not step or step.is_given("scale") or step.encoding.basis == "user":
        return None
    if step.declared and step.encoding.scale != 1:
        return None
    band = seen.summaries[step.source.id].bands[0]
    if (band.low, band.high) not in _STRETCHES[step.encoding.quantity] or not step.stored.size:
        return None
    at_an_end = float(np.isin(step.stored, (band.low or 0, band.high or 0)).mean())
    if _MOST_TOUCHING < at_an_end < 1 or (at_an_end == 1 and len(np.unique(step.stored)) != 2):
        return None
    how = "are only those, as in a mask" if at_an_end == 1 else "just touch both, as after a stretch"
    says = f"the numbers run from {band.low:g} to {band.high:g} and {how}. --set scale=1 says that they are true values"
    return Guess(says, "open")


@audit("physical.whole_classes", remedy="Refuse.")
def whole_classes(seen: Evidence) -> Finding | None:
    """A map of classes holds whole numbers.

    The mean of trees and crops is grass, and a probability is no class at all.
    """
    if not isinstance(seen.layer.data, Scene) or seen.layer.quantity != "class":
        return None
    codes = seen.sample()[np.isfinite(seen.sample())]
    if (share := float((codes != np.floor(codes)).mean()) if codes.size else 0) <= _MOST_FRACTIONAL:
        return ok("The classes are whole numbers.")
    return fatal(
        f"{percent(share)} of {seen.layer.title} is not whole numbers, so its classes were averaged or interpolated, "
        "or it holds something else. Make it again by the mode or the nearest neighbour.",
        replan="futile",
    )


def _is_between(codes: Pixels) -> NDArray[np.bool_]:
    """For each pixel in a row of three that all differ, whether its number lies between the others'."""
    before, this, after = codes[:, :-2], codes[:, 1:-1], codes[:, 2:]
    differ = (before != this) & (this != after) & (before != after) & np.isfinite(before + this + after)
    between: NDArray[np.bool_] = ((before < this) == (this < after))[differ]
    return between


@premise("legend")
def interpolated(seen: Evidence) -> Guess | None:
    """A published legend's numbers have no order, so chance puts a third of such pixels between their neighbours."""
    layer = seen.layer
    if not isinstance(layer.data, Scene) or all(note.code != "assumed.legend" for note in layer.assumptions):
        return None
    seams = [_is_between(codes) for codes in (seen.sample()[0], seen.sample()[0].T)]
    if not all(one.size >= _FEWEST_SEAMS and one.mean() > _NEARLY_ALL for one in seams):
        return None
    says = (
        "the classes along edges have numbers between their neighbours', so the map seems to have been interpolated. "
        "Resample it by the nearest neighbour"
    )
    return Guess(says, "open")


def _is_in_blocks(counts: Pixels) -> bool:
    """Its columns repeat in runs of one length, as they do when pixels are enlarged."""
    runs = np.diff(np.flatnonzero((counts[:, 1:] != counts[:, :-1]).any(axis=0)))
    return bool(runs.size >= _FEWEST_BLOCKS and runs.mean() > 1.2 and np.ptp(runs) <= 1)


@premise("unit")
def resized(seen: Evidence) -> Guess | None:
    """A count belongs to the pixel that it was made for, and resampling copies or averages it."""
    step = Calibration.at(seen, "count")
    size = step and geodesy.pixel_size(step.source.raster_grid)
    if not step or not size or step.encoding.basis == "user" or step.is_given("scale"):
        return None
    named = _SIZE_IN_A_NAME.findall(step.source.provenance.scenes[0].lower())
    sizes = [int(number) * (1000 if unit == "km" else 1) for number, unit in named if int(number)]
    counts = np.nan_to_num(seen.sample()[0], nan=-1)
    if sizes and all(max(one / size, size / one) > _MOST_RESIZED for one in sizes):
        why = f"its name says {sizes[0]:,} m and its pixels are {size:,.0f} m"
    elif _is_in_blocks(counts) and _is_in_blocks(counts.T):
        why = "its numbers repeat in regular blocks"
    else:
        return None
    says = f"each pixel holds its own count, though {why}, as after resampling. --quantity count says that it does"
    return Guess(says, "open")
