"""Statistics of a raster's values, weighted by ground area."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tiepoint.contracts import geodesy
from tiepoint.contracts.call import Call, Pixels, Window
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.geodesy import Floats
from tiepoint.contracts.gives import value_from
from tiepoint.contracts.needs import Calibrated, Holds, OneBand, on_one_grid
from tiepoint.contracts.tool import tool
from tiepoint.contracts.words import coordinates
from tiepoint.queries.reducers import Along, reducer_called, unit_after
from tiepoint.state import CONTINUOUS, Grid, Layer, Range, Result
from tiepoint.tools.ground import asked_about, own_pixel, per_square_metre, summed_by, weights
from tiepoint.tools.thresholds import two_modes

# Quantiles come from bins that are a float32 less its last bits: one part in 16,000 wide at any magnitude.
_DROPPED_BITS = 9
SUMS = ("sum", "pixel_sum")
WITHOUT_BINS = ("mean", "std", "min", "max", "count", *SUMS)
_BOUNDS = {"max": 1, "range": 1, "min": -1}
"""The one way in which ground that was not seen could move these."""


@dataclass(slots=True)
class Tally:
    """Weighted values, boiled down so that two tallies merge into that of both."""

    bins: NDArray[np.int32]
    weight: Floats
    total: Floats
    squares: float
    count: int
    low: float
    high: float

    @classmethod
    def of(cls, values: Pixels, weight: Floats, binned: bool) -> Self:
        weighted = values * weight
        squares = float(np.einsum("i,i->", weighted, values))
        extremes = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
        if not binned:
            sums = np.array([weight.sum()]), np.array([weighted.sum()])
            return cls(np.zeros(1, np.int32), *sums, squares, values.size, *extremes)
        return cls(*_grouped(values.view(np.int32) >> _DROPPED_BITS, weight, weighted), squares, values.size, *extremes)

    def __add__(self, other: "Tally") -> "Tally":
        extremes = min(self.low, other.low), max(self.high, other.high)
        if len(self.bins) == len(other.bins) == 1 and self.bins[0] == other.bins[0]:
            sums = self.weight + other.weight, self.total + other.total
            return Tally(self.bins, *sums, self.squares + other.squares, self.count + other.count, *extremes)
        pairs = ((self.bins, other.bins), (self.weight, other.weight), (self.total, other.total))
        grouped = _grouped(*(np.concatenate(pair) for pair in pairs))
        return Tally(*grouped, self.squares + other.squares, self.count + other.count, *extremes)

    def value(self, statistic: str, percentile: float | None = None) -> float:
        is_one = len(self.weight) == 1
        weight, total = (self.weight.item(), self.total.item()) if is_one else (self.weight.sum(), self.total.sum())
        mean = float(total / weight) if weight else math.nan
        if statistic == "mean":
            return mean
        if statistic in ("median", "percentile"):
            values = self.total / self.weight
            order = np.argsort(values)
            below = np.cumsum(self.weight[order]) / weight
            share = 0.5 if percentile is None or statistic == "median" else percentile / 100
            # On the very boundary between two values, the one midway is meant.
            sides = np.searchsorted(below, [share - 1e-9, share + 1e-9]).clip(0, len(order) - 1)
            return float(values[order][sides].mean())
        if statistic not in WITHOUT_BINS:
            along = Along(self.weight, np.arange(len(self.weight), dtype=float))
            return float(reducer_called(statistic)(self.total / self.weight, along))
        deviation = math.sqrt(max(0, self.squares / weight - mean**2)) if statistic == "std" else 0
        plain = {"std": deviation, "min": self.low, "max": self.high, "count": self.count}
        return float(mean * weight) if statistic in SUMS else plain[statistic]


def _grouped(bins: NDArray[Any], weight: NDArray[Any], total: NDArray[Any]) -> tuple[NDArray[np.int32], Floats, Floats]:
    distinct, position = np.unique(bins, return_inverse=True)
    weight, total = (np.bincount(position, values).astype(np.float64) for values in (weight, total))
    return distinct, weight, total


class Extreme(NamedTuple):
    """The first pixel, row by row, that holds the least value or, with its sign turned, the greatest."""

    value: float
    row: int
    column: int
    pixels: int
    """How many hold it."""


def _more_extreme(one: Extreme | None, other: Extreme | None) -> Extreme | None:
    if one and other and one.value == other.value:
        return min(one, other)._replace(pixels=one.pixels + other.pixels)
    return min(filter(None, (one, other)), default=None)


@dataclass(slots=True)
class Partial:
    readings: tuple[Tally, ...]
    """Over the pixels counted and, if some are borderline, without them and with those that were left out."""
    ground: Floats
    """Observed, excluded, and on the grid."""
    extreme: Extreme | None = None

    def __add__(self, other: "Partial") -> "Partial":
        readings = tuple(map(Tally.__add__, self.readings, other.readings))
        return Partial(readings, self.ground + other.ground, _more_extreme(self.extreme, other.extreme))


def statistic_of(call: Call) -> Layer:
    layer, statistic = call.layer("layer"), call.params["statistic"]
    if statistic == "sum" and per_square_metre(layer):
        if geodesy.pixel_size(layer.raster_grid) is None:
            raise Refusal("geometric.scale_unknown", "A density is summed by area, so give the pixel size with --gsd.")
        amount = (layer.unit or "").rpartition("/")[0]
        layer = layer.but(quantity="count", in_space="count", unit=None if amount in ("", "1", "people") else amount)
    if statistic == "sum" and layer.quantity != "count":
        raise Refusal("statistic.not_summable", f"A sum of {layer.title} depends on the pixel size; ask for its mean.")
    reducer = reducer_called("median" if statistic == "percentile" else statistic)
    if reducer.only_in_time or reducer.gives in ("item", "truth"):
        raise Refusal("plan.invalid", f"“{statistic}” is no statistic of a layer's pixels.")
    unit, is_change = unit_after(reducer, layer.unit, layer.is_change)
    quantity = layer.quantity if reducer.gives in ("same", "spread") and statistic != "pixel_sum" else "variable"
    value = value_from([layer, *call.layers("within")], f"{statistic} of {layer.title}", quantity, unit)
    return value.but(times=layer.times, is_change=is_change)


def values_of(partial: Partial, call: Call) -> list[float]:
    """Under each reading. NaN where that holds no pixel."""
    statistic, percentile = call.params["statistic"], call.params["percentile"]
    return [float(one.value(statistic, percentile)) if one.count else math.nan for one in partial.readings]


def readings_of(values: Floats, ground: Floats, whole: Floats, call: Call) -> Floats:
    """The value, low, high and observed share of several groups, from their `values_of` and their `ground`.

    The groups run along the last axis. The value is NaN where nothing was observed.
    """
    statistic, (seen, excluded, _) = call.params["statistic"], ground
    if statistic == "count" and not (own := own_pixel(call, "layer"))[1]:
        values = values / values[0] * seen / own[0]  # Its own pixels, and not the grid's.
    # Half of a pixel's tolerance is taken as the bias that averaging does not remove.
    moves = statistic in ("mean", "median", "percentile", "min", "max", "mode")
    bias = call.layer("layer").tolerance / (1 if statistic in ("min", "max") else 2) if moves else 0
    value, low, high = values[0], np.fmin.reduce(values) - bias, np.fmax.reduce(values) + bias
    with np.errstate(all="ignore"):
        # Ground that is known to lie outside `within` adds nothing to a sum, and so was observed for it.
        observed = ((seen + excluded) / whole if statistic in SUMS else seen / (whole - excluded)).round(9)
        found = np.array([value, low, high, np.where(seen > 0, np.minimum(observed, 1), 0)])
        if statistic in SUMS and (is_nil := (seen == 0) & (excluded > 0)).any():
            share, zeros = np.where(excluded >= whole * 0.999, 1, excluded / whole), np.zeros(len(whole))
            found = np.where(is_nil, [zeros, zeros, np.nan_to_num(high), share], found)
    return found


def bound_of(call: Call) -> int:
    """With no place named and no cloud, what has no data is not part of the raster, as the sea is not of a DEM."""
    way, layer = _BOUNDS.get(call.params["statistic"], 0), call.layer("layer")
    return way if way and (layer.clouds or layer.region or len(call.derivation.parents) > 1) else 0


def measured(partial: Partial, whole: float, call: Call) -> Result:
    best, values = partial.readings[0], np.array(values_of(partial, call))
    found = readings_of(values[:, None], partial.ground[:, None], np.array([whole]), call)
    value, low, high, observed = found.ravel().tolist()
    if not best.count and math.isnan(value):
        facts = {"pixels": 0, "excluded": partial.ground[1] / whole if whole else 0}
        return Result(unit=call.layer("layer").unit, observed=0, facts=facts)
    plain = ("mean", "std", "min", "max")
    way = bound_of(call)
    bound = {"at_least" if way > 0 else "at_most": 1.0} if way else {}
    return Result(
        value=value,
        unit=statistic_of(call).unit,
        range=Range(low=low, high=high),
        observed=observed,
        facts={"pixels": best.count, **{name: best.value(name) for name in plain}} | modes_of(best, call) | bound
        if best.count
        else {},
        note=_place_of(partial.extreme, call.layer("layer").raster_grid) if partial.extreme else None,
    )


def _place_of(extreme: Extreme, grid: Grid) -> str:
    place = f"column {extreme.column}, row {extreme.row}"
    if geodesy.centre(grid):
        place = coordinates(*map(float, geodesy.to_lonlat(grid, extreme.column + 0.5, extreme.row + 0.5)))
    return (
        f"It lies at {place}." if extreme.pixels == 1 else f"{extreme.pixels:,} pixels hold it, the first at {place}."
    )


def modes_of(tally: Tally, call: Call) -> dict[str, float]:
    """For the audit of an automatic threshold."""
    if call.params["statistic"] != "otsu" or not tally.count:
        return {}
    span = tally.value("percentile", 0.1), tally.value("percentile", 99.9)
    return two_modes(tally.total / tally.weight, tally.weight * tally.count / tally.weight.sum(), span)


@tool(
    needs=[
        Calibrated("layer"),
        Holds("layer", *CONTINUOUS),
        OneBand("layer"),
        Holds("within", "mask"),
        Holds("clear", "mask"),
        *on_one_grid("layer", "within", "clear"),
    ],
    gives=statistic_of,
    finish=lambda partial, call: measured(partial, asked_about(call, partial.ground[-1]), call),
    cost=5,
    lossy=True,
)
def statistic(
    window: Window,
    layer: Pixels,
    statistic: str = "mean",
    percentile: Annotated[float, Field(ge=0, le=100)] | None = None,
    within: Pixels | None = None,
    clear: Pixels | None = None,
) -> Partial:
    """A statistic of the observed pixels where `within` is yes, each weighted by its ground area.

    It is a percentile or any reducer. The range covers leaving out the pixels that `within` or `clear` grade as
    borderline, and the layer's tolerance.
    """
    ground = weights(window)
    grades = (None if mask is None else mask[0, 0] for mask in (within, clear))
    values = layer[0, 0]
    partial = gathered(
        values, ground, summed_by(window, statistic) if statistic in SUMS else ground, statistic, *grades
    )
    if statistic not in ("min", "max") or not partial.readings[0].count:
        return partial
    value = partial.readings[0].value(statistic)
    holders = (values == value) & (ground > 0) & (True if within is None else within[0, 0] > 0.5)
    row, column = divmod(int(holders.argmax()), holders.shape[1])
    place = window.box.top + row, window.box.left + column
    return replace(partial, extreme=Extreme(value if statistic == "min" else -value, *place, int(holders.sum())))


def gathered(
    values: Pixels, ground: Floats, weight: Floats, statistic: str, within: Pixels | None, clear: Pixels | None
) -> Partial:
    seen = ~np.isnan(values) & (ground > 0)
    places = [seen] if within is None else [seen & (within > cut) for cut in (0.5, 0.9, 0.1)]
    if clear is not None:
        places.append(places[0] & (clear > 0.9))
    binned = statistic not in WITHOUT_BINS
    excluded = 0.0 if within is None else ground[within < 0.5].sum()
    tallies = tuple(Tally.of(values[place], weight[place], binned) for place in places)
    observed = tallies[0].weight.sum() if weight is ground else ground[places[0]].sum()
    return Partial(tallies, np.array([observed, excluded, ground.sum()]))
