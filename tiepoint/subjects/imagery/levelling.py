"""What a measure would have been on each date, had all of its dates seen the same ground.

Each sampled pixel is fitted as its own level plus its date's, and the fit stands in where it was not seen.
"""

from collections.abc import Iterator, Sequence
from math import ceil, sqrt
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from tiepoint.contracts import geodesy
from tiepoint.contracts.audit import Evidence, params_of, tool_of
from tiepoint.contracts.call import Pixels
from tiepoint.contracts.long_tables import FIRST_ROWS
from tiepoint.queries.reducers import Along, reducer_called
from tiepoint.sources.vectors.zones import zones_on
from tiepoint.state import Layer, Result, Vector
from tiepoint.tools.keyed.cells import ALL, Cell, Columns, Keyed
from tiepoint.tools.keyed.features import zone_names
from tiepoint.tools.statistics import SUMS

Numbers = NDArray[Any]
Shifts = dict[tuple[Any, ...], Numbers]
MEASURES = ("statistic", "statistics_by", "areas_by", "area_as_table", "sum_as_table")
_MOST_VALUES = 8e6
_FEWEST_PIXELS = 12
_MOST_ROWS, _FEWEST_ZONES = 3000, 24
_ROUNDS = 12
_OF_A_TOTAL, _OF_THE_SPREAD = 0.01, 0.1
"""A shift under these shares is what any scattered cloud leaves."""


def over_pixels(seen: Evidence, measure: Layer) -> Layer:
    """The step that a measure's pixels go into."""
    return seen.table[measure.parents[0]] if tool_of(measure) in ("area_as_table", "sum_as_table") else measure


def thinning_for(values: int) -> int:
    """The step through the rows and columns of samples that together hold so many."""
    return max(1, ceil(sqrt(values / _MOST_VALUES)))


def fitted(values: Pixels) -> tuple[Pixels, Pixels]:
    """The level of each date and of each pixel, by alternating least squares. A pixel that no date saw has none."""
    is_seen = (~np.isnan(values)).astype(np.float32)
    known = np.nan_to_num(values - np.nanmean(values))
    of_dates, of_pixels = is_seen.sum(axis=1).clip(1), is_seen.sum(axis=0)
    by_date, by_pixel, pixels = known.sum(axis=1), known.sum(axis=0), np.zeros(values.shape[1], np.float32)
    for _ in range(_ROUNDS):
        dates = (by_date - is_seen @ pixels) / of_dates
        pixels = (by_pixel - dates @ is_seen) / of_pixels.clip(1)
    return dates + np.nanmean(values), np.where(of_pixels > 0, pixels, np.nan)


def _filled(values: Pixels, is_unseen: Numbers) -> tuple[Pixels, float]:
    """And how much the ground differs from place to place."""
    dates, pixels = fitted(values)
    guesses = np.clip(dates[:, None] + pixels, np.nanmin(values), np.nanmax(values))
    return np.where(is_unseen, guesses, values), float(np.nanstd(pixels))


def _of_totals(values: Pixels, within: Pixels) -> Numbers:
    """In the units of the sample's own sum."""
    amounts = np.where(within < 0.5, 0, values + 0 * within)
    filled = np.nansum(_filled(amounts, np.isnan(amounts))[0], axis=1, dtype=float)
    shifts = filled - np.nansum(amounts, axis=1, dtype=float)
    return np.where(np.abs(shifts) > _OF_A_TOTAL * np.abs(filled), shifts, 0)


def _of_statistics(values: Pixels, within: Pixels, reducer: str, tolerance: float | None) -> Numbers:
    """From the view that is usual among the dates. With no `tolerance`, the values are a mask's."""
    kept = np.where(within > 0.5, values, np.nan)
    if np.isnan(kept).all():
        return np.zeros(len(values))
    belongs = np.where(np.isnan(within), np.nanmean(np.round(within), axis=0), within) > 0.5
    filled, spread = _filled(kept, np.isnan(kept) & belongs)
    along = Along(np.ones(values.shape[1]), np.arange(values.shape[1], dtype=float))
    whole, as_seen = (reducer_called(reducer)(one.T, along) for one in (filled, kept))
    shifts = whole - as_seen - np.nanmedian(whole - as_seen)
    least = (
        _OF_THE_SPREAD * np.minimum(spread, whole) if tolerance is None else max(tolerance / 2, _OF_THE_SPREAD * spread)
    )
    return np.where(np.abs(shifts) > least, shifts, 0)


def _labels(seen: Evidence, measure: Layer) -> list[str]:
    """The key of each of its zones' features."""
    vector: Any = seen.table[str(measure.data.inputs["zones"])].data  # type: ignore[union-attr]
    if params_of(measure).get("merged"):
        return [vector.labels[at] or "(none)" for at in vector.only or range(vector.count)]
    return zone_names(vector)


class _Samples:
    """Of one measure's rasters, as date × pixel."""

    def __init__(self, seen: Evidence, steps: Sequence[Layer]) -> None:
        self.seen, self.steps, self.raster = seen, steps, seen.table[steps[0].parents[0]]
        first = seen.sample(self.raster)[0]
        self.thinning = thinning_for(first.size * len(steps))
        self.stride = self.thinning * seen.stride(self.raster)
        self.shape = first[:: self.thinning, :: self.thinning].shape

    def of(self, argument: str) -> Pixels | None:
        layers = [self.seen.input(argument, step) for step in self.steps]
        if not layers[0]:
            return None
        return np.stack([self.seen.sample(one)[0, :: self.thinning, :: self.thinning].ravel() for one in layers])

    def zones(self) -> Iterator[tuple[tuple[str, ...], Any]]:
        """The key of each, and its pixels; then those of all together."""
        layer = self.seen.input("zones", self.steps[0])
        if not layer or not isinstance(vector := layer.data, Vector):
            yield (), np.s_[:]
            return
        zones, box = zones_on(vector, self.raster.raster_grid), self.seen.summaries[self.raster.id].box
        rows, columns = np.indices(self.shape).reshape(2, -1) * self.stride + 0.5
        owners, pixels = shapely.STRtree(shapely.points(columns + box.left, rows + box.top)).query(
            zones.shapes, "intersects"
        )
        names = _labels(self.seen, self.steps[0])
        found: dict[str, list[Any]] = {}
        for name, some in zip(names, np.split(pixels, np.searchsorted(owners, np.arange(1, len(names)))), strict=True):
            found.setdefault(name, []).append(some)
        for name, parts in (*found.items(), (ALL, [pixels])):
            if len(own := np.unique(np.concatenate(parts))) >= (_FEWEST_PIXELS if self.stride > 1 else 1):
                yield (name,), own


def _shifts(seen: Evidence, measures: Sequence[Layer]) -> Shifts:
    """For each zone and class code that some date saw unlike the others: what to add on each date."""
    steps = [over_pixels(seen, one) for one in measures]
    samples, how, unit = _Samples(seen, steps), params_of(steps[0]), measures[0].unit
    masks, codes, limits = samples.of("mask"), samples.of("classes"), samples.of("within")
    values = samples.of("layer") if masks is None else np.round(masks)
    if values is None:
        return {}
    limits = np.broadcast_to(np.float32(1), values.shape) if limits is None else limits
    reducer = f"p{how['percentile']:g}" if how.get("percentile") is not None else how.get("statistic", "mean")
    is_total = reducer in (*SUMS, "count") if masks is None else unit != "%"
    values = values * 0 + 1 if reducer == "count" else values
    shifts, scale = {}, 100.0 if masks is not None else 1.0
    for zone, pixels in samples.zones():
        own, within = values[:, pixels], limits[:, pixels]
        if is_total and ALL in (zone or [ALL]):
            measured = sum(float(seen.results[one.id].value or 0) for one in measures)
            scale = measured / (np.nansum(own * (within > 0.5), dtype=float) or np.inf)
        is_unseen = np.isnan(own + within + (0 if codes is None else codes[:, pixels]))
        if (is_unseen == is_unseen[0]).all():
            continue
        groups: dict[int | None, tuple[Pixels, Pixels]] = {None: (own, within)}
        for code in () if codes is None else np.unique(codes[:, pixels][~is_unseen]):
            is_of_it = np.where(is_unseen, np.float32("nan"), codes[:, pixels] == code)  # type: ignore[index]
            is_a_part = how.get("percent") == "of all classes"
            groups[int(code)] = (own * is_of_it, within) if is_a_part else (own, np.minimum(within, is_of_it))
        tolerance = samples.raster.tolerance if masks is None else None
        for kind, pair in groups.items():
            found = _of_totals(*pair) if is_total else _of_statistics(*pair, reducer, tolerance)
            if found.any():
                shifts[(*zone, kind)] = found
    return {key: scale * found for key, found in shifts.items()}


class Levelling:
    """The measures as they were `seen`, and as they would be over like ground.

    Of a long table only some zones are kept: those that the answer names, an even spread, and those that shift most.
    """

    def __init__(self, seen: Evidence) -> None:
        self.seen, self.kept = seen, dict[str, set[str]]()
        self.as_seen: dict[str, Result] = {}
        """Only where zones were left out."""
        self.levelled: dict[str, Result] = {}
        self.worst: set[str] = set()

    def _some_zones(self, zones: str, measure: Layer, shifts: Shifts, dates: int) -> set[str] | None:
        most = max(_FEWEST_ZONES, _MOST_ROWS // dates)
        if zones not in self.kept and len(names := list(dict.fromkeys(_labels(self.seen, measure)))) > 2 * most:
            rows = self.seen.result.rows if self.seen.result else ()
            named = {key for row in rows[:most] for key in row.keys.values()} if len(rows) < FIRST_ROWS else set()
            self.kept[zones] = {ALL, *named, *names[:: len(names) // most]}
            worst = sorted(shifts, key=lambda key: -np.abs(shifts[key]).max())[: most // 4]
            # What is worked out from all the rows together needs a fair sample of them.
            if rows and "zone" in rows[0].keys and self.seen.tool != "reduce_rows":
                self.worst |= {key[0] for key in worst} - self.kept[zones]
                self.kept[zones] |= self.worst
        return self.kept.get(zones)

    def add(self, measures: Sequence[Layer]) -> None:
        """They are of one thing on several dates."""
        seen = self.seen
        grids = [seen.table[over_pixels(seen, one).parents[0]].raster_grid for one in measures]
        if not all(geodesy.same_grid(grid, grids[0]) for grid in set(grids)) or not (shifts := _shifts(seen, measures)):
            return
        zones = seen.input("zones", measures[0])
        kept = self._some_zones(zones.id, measures[0], shifts, len(measures)) if zones else None

        def shifted(cell: Cell, date: int) -> Cell:
            found = shifts.get((*cell.keys[: bool(zones)], cell.about.get("code")))
            return cell if found is None or not found[date] else cell.scaled(1, float(found[date]))

        for date, is_moved in enumerate(np.any(list(shifts.values()), axis=0).tolist()):
            if (is_moved or kept) and (result := seen.stored(key := measures[date].id)):
                table = Keyed.of(result)
                if kept:
                    every = Columns.of(table.cells)
                    table = table.but(cells=every.at(np.flatnonzero([keys[0] in kept for keys in every.keys])))
                    self.as_seen[key] = table.result(is_listed=False, facts=result.facts)
                cells = [shifted(cell, date) for cell in table.cells]
                self.levelled[key] = table.but(cells=cells).result(is_listed=False, facts=result.facts)
