"""A layer's summary and sample, gathered window by window so that each pixel counts once."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tiepoint.contracts import geodesy
from tiepoint.contracts.call import Pixels
from tiepoint.contracts.geodesy import Floats
from tiepoint.contracts.uniform import compact, is_uniform, spread
from tiepoint.contracts.windows import limits_of
from tiepoint.state import NO, PERHAPS, PROBABLY, YES, BandSummary, Box, Grid, Layer, Summary

SAMPLE_PIXELS = 300_000
SERIES_PIXELS, _FEWEST_PIXELS = 20 * SAMPLE_PIXELS, 16_000
_RIM_STEP = 32
PERCENTILES = (1, 5, 25, 50, 75, 95, 99)
_LOWEST, _HIGHEST = np.finfo(np.float32).min, np.finfo(np.float32).max


def stride_for(used: Box, dates: int = 1) -> int:
    """For one of so many `dates`. Those of a long series share a budget, and keep part of the usual lattice."""
    stride = max(1, math.ceil(math.sqrt(used.size / SAMPLE_PIXELS)))
    while (pixels := used.size / stride**2) * dates > SERIES_PIXELS and pixels / 4 >= _FEWEST_PIXELS:
        stride *= 2
    return stride


@dataclass(frozen=True)
class Share:
    """The pixels of a layer that one window answers for: those whose centres it covers."""

    box: Box
    veil: Pixels | None = None
    """Where that is not the whole box: 1 on those pixels, and NaN on the others."""

    @cached_property
    def size(self) -> int:
        return self.box.size if self.veil is None else int(np.count_nonzero(self.veil == 1))


def share_of(window: Box, grid: Grid, other: Grid) -> Share:
    if geodesy.same_grid(grid, other):
        return Share(window)
    is_square_on = geodesy.same_crs(grid.crs, other.crs) and grid.affine.is_rectilinear and other.affine.is_rectilinear
    # Neighbours share every vertex of their common edge, so no centre falls in both or in neither.
    columns, rows = np.asarray(
        (is_square_on and geodesy.corners_on(grid, window, other))
        or geodesy.to_pixels(other, *geodesy.to_map(grid, *_rim(window, grid, other)), grid.crs)
    )
    known = np.isfinite(columns) & np.isfinite(rows)
    if not known.any():
        return Share(Box(0, 0, 0, 0))
    columns, rows = np.round(columns[known], 6), np.round(rows[known], 6)
    if is_square_on:
        edges = (rows.min(), columns.min(), rows.max(), columns.max())
        return Share(Box(*(math.ceil(edge - 0.5) for edge in edges)).clipped(other.box))
    box = geodesy.box_around(columns, rows).clipped(other.box)
    if not box.size:
        return Share(box)
    return Share(box, _veil(columns, rows, box))


def _rim(window: Box, grid: Grid, other: Grid) -> tuple[Floats, Floats]:
    """Every pixel's corner around a window; or, where so short a line cannot bend, those on a lattice."""
    columns, rows = geodesy.rim(window, None)
    if not geodesy.is_nearly_straight(grid, _RIM_STEP, other):
        return columns, rows
    kept = ((columns % _RIM_STEP == 0) | np.isin(columns, window[1::2])) & (
        (rows % _RIM_STEP == 0) | np.isin(rows, window[::2])
    )
    return columns[kept], rows[kept]


def _veil(columns: Floats, rows: Floats, box: Box) -> Pixels:
    """Along each row of centres, every crossing of the ring leads in or out of it."""
    ends = np.array([[rows, columns], [np.roll(rows, 1), np.roll(columns, 1)]])
    # Each edge runs downward, so that both windows which share it work out the very same crossings.
    (top, start), (bottom, end) = np.where(ends[0, 0] < ends[1, 0], ends, ends[::-1])
    first, last = (np.ceil(side - 0.5).clip(box.top, box.bottom).astype(int) for side in (top, bottom))
    edge = np.repeat(np.arange(len(first)), last - first)
    row = last[edge] + np.arange(len(edge)) - np.cumsum(last - first)[edge]
    crossing = start[edge] + (row + 0.5 - top[edge]) / (bottom - top)[edge] * (end - start)[edge]
    column = np.ceil(crossing - 0.5).clip(box.left, box.right).astype(int)
    runs = np.diff(np.sort((row - box.top) * box.shape[1] + column - box.left), prepend=0, append=box.size)
    return np.repeat(np.resize(np.array([np.nan, 1], np.float32), len(runs)), runs).reshape(box.shape)


class _Band(NamedTuple):
    valid: int
    low: float
    high: float


class Partial(NamedTuple):
    """What one window found of a layer."""

    pixels: int
    bands: list[_Band]
    classes: Counter[str] | None
    sample: Pixels
    sample_box: Box
    """Where that lies in the layer's whole sample."""


def summarise(
    layer: Layer, pixels: Pixels, share: Share, used: Box, dates: int = 1, around: Pixels | None = None
) -> Partial:
    """`around` holds these pixels and perhaps others that the pass uses, so its limits do as well as their own."""
    stride = stride_for(used, dates)
    skip_rows, skip_columns = (used.top - share.box.top) % stride, (used.left - share.box.left) % stride
    sampled = np.s_[..., skip_rows::stride, skip_columns::stride]
    sample = pixels[sampled].copy() if share.veil is None else pixels[sampled] * share.veil[sampled]
    is_counted, size = layer.quantity in ("mask", "class"), pixels.shape[0] * share.size
    if is_uniform(pixels):
        pixels = spread(compact(pixels), (1, share.size)) if share.size else compact(pixels) * np.float32("nan")
    elif around is not None and size and not is_counted and not any(band.gaps for band in limits_of(around)):
        pixels = around
    elif share.veil is not None:
        pixels = pixels * share.veil
    each = pixels.size // pixels.shape[1]
    bands = [_Band(each - gaps if gaps else size, float(low), float(high)) for low, high, gaps in limits_of(pixels)]
    top, left = share.box.top + skip_rows - used.top, share.box.left + skip_columns - used.left
    top, left = top // stride, left // stride
    box = Box(top, left, top + sample.shape[2], left + sample.shape[3])
    return Partial(size, bands, _classes(layer, pixels, bands) if is_counted else None, sample, box)


def _classes(layer: Layer, pixels: Pixels, bands: Sequence[_Band]) -> Counter[str]:
    valid, low, high = _together(bands)
    if not valid:
        return Counter()
    codes: Iterable[float] = [grade for grade in (NO, PERHAPS, PROBABLY, YES) if low <= grade <= high]
    if low == high:
        return Counter({f"{code:g}": valid for code in (codes if layer.quantity == "mask" else [low])})
    if layer.quantity == "mask":
        counted: Counter[str] = Counter()
        # Most often there is nothing between no and yes.
        for grade in sorted(codes, key=lambda grade: grade not in (low, high)):
            if counted.total() < valid:
                counted[f"{grade:g}"] = int(np.count_nonzero(pixels == grade))
        return counted
    codes, counts = np.unique(pixels[~np.isnan(pixels)], return_counts=True)
    return Counter({f"{code:g}": int(count) for code, count in zip(codes, counts, strict=True)})


def percentiles(sample: Pixels) -> dict[int, float]:
    """Of the finite values."""
    ranked = sample.flatten()
    ranked.sort()
    # NaN is sorted last.
    values = ranked[ranked.searchsorted(_LOWEST) : ranked.searchsorted(_HIGHEST, "right")]
    count = values.size
    return {percent: values.item(percent * count // 100) for percent in PERCENTILES} if count else {}


def merged(layer: Layer, partials: Sequence[Partial], used: Box, dates: int = 1) -> Partial:
    """Those of several windows as one, whose sample is the layer's whole one."""
    stride, bands = stride_for(used, dates), len(layer.bands)
    whole = Box(0, 0, *(-(-side // stride) for side in used.shape))
    if len(partials) == 1 and partials[0].sample_box == whole:
        return partials[0]
    return Partial(
        pixels=sum(one.pixels for one in partials),
        bands=[_together([one.bands[band] for one in partials]) for band in range(bands)],
        classes=sum((one.classes for one in partials if one.classes), Counter()),
        sample=_assembled(partials, whole, bands),
        sample_box=whole,
    )


def gathered(layer: Layer, partials: Sequence[Partial], used: Box, dates: int = 1) -> tuple[Summary, Pixels]:
    """A layer's summary and sample, from what all its windows found."""
    pixels, bands, classes, sample, _ = merged(layer, partials, used, dates)
    each = (
        BandSummary(
            valid=valid,
            low=low if valid else None,
            high=high if valid else None,
            quantiles=percentiles(sample[:, band]),
        )
        for band, (valid, low, high) in enumerate(bands)
    )
    counts, stride = dict(sorted((+classes).items())) if classes else {}, stride_for(used, dates)
    return Summary(pixels=pixels, bands=tuple(each), classes=counts, box=used, stride=stride), sample


def _together(bands: Sequence[_Band]) -> _Band:
    valid, low, high = zip(*([band for band in bands if band.valid] or [_Band(0, math.nan, math.nan)]), strict=True)
    return _Band(sum(valid), min(low), max(high))


def _assembled(partials: Sequence[Partial], whole: Box, bands: int) -> Pixels:
    sample = np.full((len(partials[0].sample) if partials else 1, bands, *whole.shape), np.nan, np.float32)
    for partial in partials:
        part = partial.sample_box.clipped(whole)
        target = sample[(..., *part.within(whole))]
        np.fmax(target, partial.sample[(..., *part.within(partial.sample_box))], out=target)
    return sample
