"""A window's zones as runs of pixels, so that each date of a series is summed for all of them at once."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tiepoint.contracts.call import Pixels, Window
from tiepoint.contracts.geodesy import Floats
from tiepoint.sources.vectors.zones import Zones
from tiepoint.tools.statistics import SUMS, Partial, Tally
from tiepoint.tools.zones import EVERY_ZONE, zone_cells

Indices = NDArray[np.intp]

_DEEPEST, _SMALL_WINDOW = 8, 256**2
_STRIP_PIXELS = 2**17
_ALL, _NONE = 0, -1
"""As the owner of a pixel: all the zones together, and no zone."""
_JOINED_BY: dict[str, np.ufunc] = {"min": np.minimum, "max": np.maximum}
_NOTHING = {"min": np.inf, "max": -np.inf}


@dataclass
class ZoneSums:
    """What `statistics.gathered` gives, for many zones at once, as far as one statistic without bins needs it."""

    statistic: str
    zones: Indices
    sums: Floats
    """Reading × (weight, total, and whatever more the statistic needs) × zone."""
    ground: Floats
    """(Observed, excluded, on the grid) × zone."""
    is_complete: bool = False
    """Each zone's place is its own number, and all together come last."""

    @classmethod
    def of(cls, partials: Mapping[int, Partial], statistic: str) -> Self:
        def sums(tally: Tally) -> tuple[float, ...]:
            more = {"std": tally.squares, "min": tally.low, "max": tally.high, "count": tally.count}
            return tally.weight.item(), tally.total.item(), more.get(statistic, 0)

        each = np.array([list(map(sums, one.readings)) for one in partials.values()])
        ground = np.array([one.ground for one in partials.values()])
        return cls(statistic, np.array(list(partials)), np.moveaxis(each, 0, -1), ground.T)

    def complete(self, count: int) -> "ZoneSums":
        """With a place for at least so many zones."""
        if self.is_complete and len(self.zones) > count:
            return self
        count = max(count, self.zones.max() + 1)
        sums, ground = np.zeros((*self.sums.shape[:2], count + 1)), np.zeros((3, count + 1))
        sums[:, 2] = _NOTHING.get(self.statistic, 0)
        sums[..., self.zones], ground[:, self.zones] = self.sums, self.ground
        return ZoneSums(self.statistic, np.append(np.arange(count), EVERY_ZONE), sums, ground, is_complete=True)

    def __add__(self, other: "ZoneSums") -> "ZoneSums":
        total, at = self.complete(other.zones.max() + 1), other.zones
        total.sums[:, :2, at] += other.sums[:, :2]
        total.sums[:, 2, at] = _JOINED_BY.get(self.statistic, np.add)(total.sums[:, 2, at], other.sums[:, 2])
        total.ground[:, at] += other.ground
        return total

    def values(self) -> Floats:
        """Reading × zone, as `statistics.values_of`."""
        weight, total, more = self.sums.swapaxes(0, 1)
        with np.errstate(all="ignore"):
            mean = total / weight
            made = {"mean": mean, "std": np.sqrt((more / weight - mean**2).clip(0)), **dict.fromkeys(SUMS, total)}
        return np.where(weight > 0, made.get(self.statistic, more), np.nan)


class _Strip(NamedTuple):
    """Some pixels of a window, in runs that each belong to one zone."""

    places: slice | Indices
    """In the window, row by row."""
    starts: Indices
    owners: Indices
    """Of each run."""
    area: Floats
    weight: Floats
    is_unshared: bool
    """No other zone has these pixels, so they count as they are towards all the zones together."""

    def sums(self, values: NDArray[Any]) -> Floats:
        sums: Floats = np.add.reduceat(values, self.starts)
        return sums

    def tally(self, values: Pixels, chosen: NDArray[np.bool_], statistic: str) -> list[NDArray[Any]]:
        """For each run: its area, weight and total, and whatever more the statistic needs."""
        # A number's bits times one or zero: `where` takes three times as long.
        counted = (values.view(np.int32) * chosen).view(np.float32)
        weighted, weight = counted * self.weight, self.sums(self.weight * chosen)
        columns = [weight if self.area is self.weight else self.sums(self.area * chosen), weight, self.sums(weighted)]
        if join := _JOINED_BY.get(statistic):
            return [*columns, join.reduceat(np.where(chosen, values, np.float32(_NOTHING[statistic])), self.starts)]
        if statistic == "count":
            return [*columns, np.add.reduceat(chosen, self.starts, dtype=np.int32)]
        return [*columns, self.sums(weighted * counted)] if statistic == "std" else columns


@dataclass(frozen=True)
class ZonePixels:
    zones: list[int]
    """Those in the window. An owner is a place in this list."""
    strips: list[_Strip]

    @classmethod
    def of(cls, zones: Zones, window: Window, ground: Floats, weight: Floats) -> Self | None:
        """None if they have no pixel, or overlap so much that the lists would take many times the window's memory."""
        owners, depth = np.full(window.box.shape, _NONE, np.int32), np.zeros(window.box.shape, np.int32)
        names, cells, total, is_ground = [EVERY_ZONE], [], 0, ground > 0
        for zone, pixels, part in zone_cells(zones, window):
            if zone == EVERY_ZONE:
                union = part.ravel()
            elif (inside := (part > 0) & is_ground[pixels]).any():
                owners[pixels] = np.where(inside, len(names), owners[pixels])
                depth[pixels] += inside
                names.append(zone)
                cells.append((pixels, inside, part))
                if (total := total + part.size) > _DEEPEST * max(window.box.size, _SMALL_WINDOW):
                    return None

        def strips(places: Indices | None, owner: NDArray[Any], parts: Floats, is_unshared: bool) -> Iterator[_Strip]:
            for start in range(0, len(owner), _STRIP_PIXELS):
                cut = slice(start, start + _STRIP_PIXELS)
                at, starts = cut if places is None else places[cut], np.flatnonzero(np.diff(owner[cut], prepend=-2))
                area = parts[cut] * flat_ground[at]
                own = area if weight is ground else parts[cut] * flat_weight[at]
                yield _Strip(at, starts, owner[cut][starts], area, own, is_unshared)

        flat_ground, flat_weight, is_shared = ground.ravel(), weight.ravel(), depth > 1
        owner = np.where(is_shared, _NONE, owners).ravel()
        # Where zones fill most of the window, it is quicker to go over all of it than to pick their pixels out.
        if 2 * len(unshared := np.flatnonzero(owner != _NONE)) > window.box.size:
            found = list(strips(None, owner, union, True))
        else:
            found = list(strips(unshared, owner[unshared], union[unshared], True))
        if len(shared := np.flatnonzero(is_shared)):
            numbers, lists = np.arange(window.box.size).reshape(window.box.shape), [(shared, union[shared])]
            for pixels, inside, part in cells:
                there = inside & is_shared[pixels]
                lists.append((numbers[pixels][there], part[there]))
            owner = np.repeat(np.arange(len(names)), [len(places) for places, _ in lists])
            places, parts = map(np.concatenate, zip(*lists, strict=True))
            found += strips(places, owner, parts, False)
        return cls(names, found) if cells else None

    def sums(self, layer: Pixels, within: Pixels | None, statistic: str) -> ZoneSums:
        """The rasters are flat."""
        tallies, left_out = [], []
        for strip in self.strips:
            values = layer[strip.places]
            places = [seen := ~np.isnan(values)]
            if within is not None:
                grades = within[strip.places]
                places = [seen & (grades > cut) for cut in (0.5, 0.9, 0.1)]
                left_out.append(strip.sums(strip.area * (grades < 0.5)))
            tallies.append([strip.tally(values, place, statistic) for place in places])
        readings = np.array([self._tallies(each, statistic) for each in zip(*tallies, strict=True)])
        excluded = self._by_zone(left_out) if left_out else np.zeros(len(self.zones))
        ground = np.array([readings[0, 0], excluded, self._whole])
        return ZoneSums(statistic, np.array(self.zones), readings[:, 1:], ground)

    def _tallies(self, of_strips: tuple[list[NDArray[Any]], ...], statistic: str) -> list[Floats]:
        area, weight, total, *more = zip(*of_strips, strict=True)
        last = self._by_zone(more[0], _JOINED_BY.get(statistic, np.add)) if more else np.zeros(len(self.zones))
        weights = self._by_zone(weight)
        return [weights if area[0] is weight[0] else self._by_zone(area), weights, self._by_zone(total), last]

    @cached_property
    def _whole(self) -> Floats:
        return self._by_zone([strip.sums(strip.area) for strip in self.strips])

    @cached_property
    def _runs(self) -> tuple[Indices, Indices]:
        """Zone by zone, the runs that it is made of; and where each zone begins among them."""
        owners = np.concatenate([strip.owners for strip in self.strips])
        is_unshared = np.concatenate([np.full(len(strip.owners), strip.is_unshared) for strip in self.strips])
        owned, together = np.flatnonzero(owners != _NONE), np.flatnonzero((owners != _NONE) & is_unshared)
        runs, owners = np.append(together, owned), np.append(np.full(len(together), _ALL), owners[owned])
        order = np.argsort(owners, kind="stable")
        return runs[order], np.searchsorted(owners[order], np.arange(len(self.zones)))

    def _by_zone(self, of_strips: Any, join: np.ufunc = np.add) -> Floats:
        runs, firsts = self._runs
        joined: Floats = join.reduceat(np.concatenate(of_strips)[runs], firsts)
        return joined
