"""From values to yes and no, or to classes."""

from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tiepoint.contracts import uniform, units
from tiepoint.contracts.call import Call, Pixels
from tiepoint.contracts.deferred import ndimage
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.geodesy import Floats
from tiepoint.contracts.gives import classes_from, mask_from, value_from
from tiepoint.contracts.needs import Calibrated, Holds, OneBand, SameUnit
from tiepoint.contracts.tool import tool
from tiepoint.contracts.windows import Limits, limits_of, with_limits
from tiepoint.state import CONTINUOUS, Layer, Result

_COMPARE = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_VALUES = [Calibrated("layer"), Holds("layer", *CONTINUOUS, "decibel"), OneBand("layer")]
_BINS, _STRIP_ROWS = 512, 128
_TWO_MODES = 0.3


def _in_own_unit(value: float, unit: str | None, layer: Layer) -> float:
    if unit == "%" and layer.unit is None:
        return value / 100
    if unit and layer.unit is None:
        raise Refusal(
            "unit.incompatible", f"{layer.title} has no unit, so it cannot be compared with a value in {unit}."
        )
    return units.convert(value, unit, layer.unit, difference=layer.is_change) if unit and layer.unit else value


def _tested(call: Call) -> Layer:
    _in_own_unit(0, call.params["unit"], call.layer("layer"))  # refuses while planning if the units do not match
    layer, operator, value = call.layer("layer"), call.params["operator"], call.params["value"]
    if operator not in _COMPARE and call.params["upper"] is None:
        raise Refusal("plan.invalid", f"A threshold that is {operator} two values needs `upper`.")
    limit = "its threshold" if value is None else f"{value + call.params['offset']:g}"
    upper = "" if operator in _COMPARE else f" and {call.params['upper']:g}"
    return mask_from([layer], f"{layer.title} {operator} {limit}{upper}")


@tool(needs=[*_VALUES, SameUnit("layer", "value", "upper")], gives=_tested, lossy=True)
def threshold(
    call: Call,
    layer: Pixels,
    operator: Literal["<", "<=", ">", ">=", "between", "outside"],
    value: float | None = None,
    upper: float | None = None,
    unit: str | None = None,
    offset: float = 0,
    spread: Annotated[float, Field(ge=0)] | None = None,
) -> Pixels:
    """Yes where the layer passes `value` + `offset`, which are in `unit` if one is given.

    Pixels within `spread` of that are graded borderline, and give the answer its range. It defaults to the layer's
    tolerance.
    """
    if value is None:
        raise Refusal("threshold.missing", f"There is no threshold to test {call.layer('layer').title} against.")
    reach = call.layer("layer").tolerance if spread is None else spread
    *ends, has_gaps = limits_of(layer)[0]
    extremes = np.array(ends)

    def graded(values: Pixels, comparison: str, limit: float) -> NDArray[np.uint8]:
        total: NDArray[np.uint8] = _COMPARE[comparison](values, limit).view(np.uint8) * np.uint8(2 if reach else 4)
        for move in (-reach, reach) if reach else ():
            total += _COMPARE[comparison](values, limit + move).view(np.uint8)
        return total

    def quarters(comparison: str, limit: float) -> NDArray[np.uint8]:
        """One pixel for all, where the least and the greatest get the same grade."""
        limit = _in_own_unit(limit, unit, call.layer("layer"))
        least, most = graded(extremes, comparison, limit)
        return graded(layer if has_gaps or least != most else layer[..., :1, :1], comparison, limit)

    if operator in _COMPARE:
        grade = quarters(operator, value + offset)
    else:
        inside = np.minimum(quarters(">=", value + offset), quarters("<=", (upper or 0) + offset))
        grade = inside if operator == "between" else 4 - inside
    mask = grade * np.float32(0.25)
    if has_gaps:
        np.copyto(mask, layer, where=np.isnan(layer))
    if operator not in _COMPARE or mask.shape != layer.shape or has_gaps == layer.size:
        return uniform.spread(mask, layer.shape)
    at_extremes = graded(extremes, operator, _in_own_unit(value + offset, unit, call.layer("layer")))
    low, high = np.sort(at_extremes) * np.float32(0.25)
    return with_limits(mask, [Limits(low, high, has_gaps)])


def valley(counts: NDArray[np.int64], centres: Floats) -> tuple[float | None, float, float]:
    """Otsu's threshold; and the deepest valley's depth, from 0 to 1, and place."""
    if np.count_nonzero(counts) < 2:
        return None, 0.0, 0.0
    smooth = ndimage.gaussian_filter1d(counts.astype(float), _BINS / 128)
    peak_below, peak_above = np.maximum.accumulate(smooth), np.maximum.accumulate(smooth[::-1])[::-1]
    below = np.cumsum(counts)
    # A valley counts only with a real population on each side: tails are full of chance dips.
    populated = np.minimum(below, below[-1] - below) >= max(100, 0.005 * below[-1])
    lesser_peak = np.maximum(np.minimum(peak_below, peak_above), 1e-9)
    depths = np.where(populated, 1 - smooth / lesser_peak, 0)
    floor = centres[depths >= 0.99 * depths.max()]
    return _otsu(counts, centres), float(depths.max()), float(np.median(floor))


def _otsu(counts: NDArray[np.int64], centres: Floats) -> float:
    """The last bin of the lower class. scikit-image has this too, and takes half a second to import."""
    below, total = np.cumsum(counts, dtype=float), counts.sum()
    moment = np.cumsum(counts * (centres - np.average(centres, weights=counts)))
    between = np.divide(moment**2, below * (total - below), out=np.zeros(len(counts)), where=below % total > 0)
    return float(centres[between.argmax()])


def two_modes(values: Floats, counts: Floats, span: tuple[float, float]) -> dict[str, float]:
    """The facts on whether values, each held by so many pixels, have a valley between two modes."""
    histogram, edges = np.histogram(values, _BINS, span, weights=counts)
    depth = valley(histogram.round().astype(np.int64), (edges[1:] + edges[:-1]) / 2)[1]
    return {"separation": depth, "two_modes": float(depth >= _TWO_MODES)}


def _split(counts: NDArray[np.int64], call: Call) -> Result:
    (low, high), limits = call.params["span"], call.params["limits"]
    centres = low + (np.arange(_BINS) + 0.5) * (high - low) / _BINS
    found, separation, floor = valley(counts, centres)
    if limits and found is not None and found > limits[1]:
        # Otsu has parted two large classes, such as fields and forest. A small one may lie below both.
        lower, depth, _ = valley(np.where(centres <= found, counts, 0), centres)
        if lower is not None and lower <= limits[1] and depth >= _TWO_MODES:
            found, separation = lower, depth
    two_modes = separation >= _TWO_MODES
    value = found if two_modes and found is not None else call.params["fallback"]
    if value is None:
        value = found
    if value is not None and limits:
        # Otsu leans into the larger class, and would take in its darkest fields.
        value = min(value, floor) if two_modes else value
        value = float(np.clip(value, *limits))
    facts = {"separation": separation, "two_modes": float(two_modes)}
    if found is not None:
        facts |= {"otsu": found, "lower_mode": centres[np.where(centres <= found, counts, 0).argmax()]}
    return Result(value=value, unit=call.layer("layer").unit, facts=facts)


@tool(
    needs=_VALUES,
    gives=lambda call: value_from([layer := call.layer("layer")], "threshold", layer.quantity, layer.unit).but(
        tolerance=0
    ),
    finish=_split,
    cost=3,
    lossy=True,
)
def find_threshold(
    layer: Pixels,
    span: tuple[float, float] = (-1, 1),
    limits: tuple[float, float] | None = None,
    fallback: float | None = None,
) -> NDArray[np.int64]:
    """Otsu's threshold of the histogram over `span` if there are two modes; else `fallback`.

    With `limits` it looks for a small dark class: it goes no higher than the valley's floor, and stays within them.
    """
    low, high = span
    if not low < high:
        raise Refusal("plan.invalid", "A histogram's `span` must run from a lower value to a higher one.")
    counts, (least, most, gaps) = np.zeros(_BINS + 2, np.int64), limits_of(layer)[0]
    # As `numpy.histogram`, in a third of its time. The outer two bins take whatever lies beyond the span, or is NaN.
    for top in range(0, layer.shape[2], _STRIP_ROWS):
        values = layer[..., top : top + _STRIP_ROWS, :]
        places = np.subtract(values, low, dtype=float)
        places /= (high - low) / _BINS
        places += 1
        if gaps or not (least >= low and most < high):
            places[values == high] = _BINS
            np.nan_to_num(places.clip(0, _BINS + 1, out=places), copy=False)
        counts += np.bincount(places.astype(np.intp).ravel(), minlength=_BINS + 2)
    return counts[1:-1]


def _classified(call: Call) -> Layer:
    if len(call.params["names"]) != len(call.params["breaks"]) + 1:
        raise Refusal("plan.invalid", "There must be one more class name than there are breaks.")
    names = dict(enumerate(call.params["names"], start=1))
    return classes_from([call.layer("layer")], call.params["title"], names)


@tool(needs=_VALUES, gives=_classified, lossy=True)
def classify(layer: Pixels, breaks: tuple[float, ...], names: tuple[str, ...], title: str = "classes") -> Pixels:
    """Classes 1, 2, … between `breaks`, which may rise or fall. A value on a break is in the later class."""
    falling = len(breaks) > 1 and breaks[0] > breaks[-1]
    codes = np.digitize(layer, np.array(breaks, np.float32), right=falling) + 1
    return np.where(np.isnan(layer), layer, codes.astype(np.float32))
