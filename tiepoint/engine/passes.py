"""Runs a stage: hands its windows to workers, and merges what they send back in a fixed order."""

import math
import os
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from tiepoint.contracts.call import Pixels
from tiepoint.contracts.errors import Refusal, TiepointError
from tiepoint.contracts.footprints import reach
from tiepoint.contracts.tool import TOOLS
from tiepoint.engine.cluster import on_cluster
from tiepoint.engine.fused import Job, WindowOutput, plain_arguments
from tiepoint.engine.schedule import LARGE_JOB_PIXELS, Stage, Table, pixels_read
from tiepoint.engine.store import Store
from tiepoint.engine.summaries import Partial, gathered, merged
from tiepoint.engine.threads import on_threads
from tiepoint.sources import Readers
from tiepoint.sources.rasters.chunks import Spares
from tiepoint.sources.remote.objects import take_traffic
from tiepoint.state import Box, Cost, Derivation, Layer, Result, Scene, Summary

REHEARSED_TILES, _REHEARSED_SIDE = 16, 512
_LARGEST_SIDE = 1024
_TILES_DEEP = 4
_SMALL_SAMPLE, _MOST_PARTIALS = 10_000, 64


def _rehearsed(whole: Box) -> list[Box]:
    """A spread of windows. Each is the middle of a larger tile, so that its margin seldom reaches another block."""
    tiles = whole.tiles(2 * _REHEARSED_SIDE)
    # Steps of the golden ratio fall in different rows and columns on a grid of any width.
    picks = {int((turn + 0.5) * 0.618034 % 1 * len(tiles)) for turn in range(REHEARSED_TILES)}
    middles = []
    for tile in (tiles[pick] for pick in sorted(picks)):
        top, left = (edge + max(0, side - _REHEARSED_SIDE) // 2 for edge, side in zip(tile, tile.shape, strict=False))
        middles.append(Box(top, left, top + _REHEARSED_SIDE, left + _REHEARSED_SIDE).clipped(tile))
    return middles


@contextmanager
def _working_out(layer: str) -> Iterator[None]:
    try:
        yield
    except TiepointError as error:
        error.layer = layer
        raise


def _presence(layer: Layer, stage: Stage) -> float:
    """How much of a window a layer may fill. The many small tiles of a mosaic together fill it only a few times."""
    if layer.kind != "raster" or stage.grid is None or layer.grid == stage.grid:
        return 1
    covered = reach(layer.raster_grid, stage.grid).clipped(stage.grid.box)
    return min(1, _TILES_DEEP * covered.size / stage.grid.box.size)


def _block_side(job: Job) -> int:
    """Of the blocks that the first source is stored in, or 0."""
    if not (sources := job.stage.sources(job.table)):
        return 0
    with Readers() as readers:
        return min(readers.block_side(sources[0]), _LARGEST_SIDE)


def _block_bytes(job: Job) -> int:
    """What a pixel of all the sources' decoded blocks takes."""
    scenes = (layer.data for layer in job.stage.sources(job.table) if isinstance(layer.data, Scene))
    return sum(np.dtype(asset.dtype).itemsize for scene in scenes for asset in scene.assets)


@dataclass(frozen=True)
class Outcome:
    summaries: dict[str, Summary] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)
    cost: Cost = field(default_factory=Cost)


@dataclass(frozen=True)
class Engine:
    store: Store
    workers: int = min(os.cpu_count() or 1, 16)
    window_bytes: int = 160 * 2**20
    """Memory that one worker may give to a window."""
    window: int | None = None
    """A window's side in pixels, in place of the one that fits `window_bytes`. No result depends on it."""
    progress: Callable[[int, int], None] = lambda done, total: None
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then take the windows in place of threads."""
    spares: Spares = field(default_factory=Spares, init=False, compare=False, repr=False)

    def window_side(self, stage: Stage, table: Table) -> int:
        # Layers are dropped after their last use, so about half are held at a time, at four bytes a value.
        layers = (table[key] for key in stage.computed)
        values = sum(len(one.bands) * max(1, len(one.times) // 2) * _presence(one, stage) for one in layers)
        fits = math.sqrt(self.window_bytes / (2 * max(values, 1)))
        return self.window or next((side for side in (_LARGEST_SIDE, 512) if side <= fits), 256)

    def windows(self, job: Job) -> tuple[int, list[list[Box]]]:
        """Their side; and themselves, with those in one block of the sources together, so that it is decoded once."""
        side = self.window_side(job.stage, job.table)
        block = _block_side(job) if side < min(_LARGEST_SIDE, max(job.grid.shape)) else 0
        if not block or block % side:
            block = side
        elif not self.window and job.most_held * 4 <= _block_bytes(job):
            # Smaller windows would keep a block of every date decoded, which takes more than the whole one does.
            side = block
        return side, [tile.tiles(side) for tile in job.grid.box.tiles(block)]

    def is_large(self, stage: Stage, table: Table) -> bool:
        """Worth a rehearsal, since a repair after the whole pass would cost as much again."""
        return stage.grid is not None and stage.grid.box.size >= LARGE_JOB_PIXELS and pixels_read(stage, table) > 0

    def run(self, stage: Stage, table: Table, *, rehearsal: bool = False, seconds: float = math.inf) -> Outcome:
        """Compute a stage's new layers. A rehearsal summarises a spread of windows, and keeps no result."""
        started = time.monotonic()
        needed = {parent for key in (*stage.new, *stage.computed) for parent in table[key].parents}
        values = (key for key in needed if table[key].kind == "value")
        results = {key: found for key in values if (found := self.store.result_as_saved(key))}
        if stage.grid is None:
            outcome = self._functions(stage, table, results)
        else:
            if rehearsal:
                rasters = tuple(key for key in stage.computed if table[key].kind == "raster")
                stage = replace(stage, computed=rasters, saved=frozenset())
            job = Job(stage, stage.grid or table[stage.new[0]].raster_grid, table, results, self.store)
            outcome = self._pass(job, rehearsal, deadline=started + seconds)
        fetched = take_traffic({source.file for key in stage.new for source in table[key].provenance.sources})
        return replace(outcome, cost=outcome.cost + Cost(seconds=time.monotonic() - started, bytes=fetched))

    def _functions(self, stage: Stage, table: Table, results: dict[str, Result]) -> Outcome:
        for key in stage.new:
            data = table[key].data
            if isinstance(data, Derivation):
                tool = TOOLS[data.tool]
                with _working_out(key):
                    results[key] = tool.kernel(**plain_arguments(tool, tool.call(data, table, results), results))
                self.store.save_result(key, results[key])
        return Outcome(results={key: results[key] for key in stage.new if key in results})

    def _pass(self, job: Job, rehearsal: bool, deadline: float) -> Outcome:
        side, groups = (0, [[window] for window in _rehearsed(job.grid.box)]) if rehearsal else self.windows(job)
        windows = [window for group in groups for window in group]
        self.spares.is_collecting = rehearsal
        seen: dict[str, list[Partial]] = {key: [] for key in job.used}
        totals: dict[str, Any] = {}
        with self._outputs(job, groups) as outputs:
            for done, output in enumerate(outputs, start=1):
                for key, summary in output.summaries.items():
                    seen[key].append(summary)
                    if len(seen[key]) > _MOST_PARTIALS:
                        seen[key] = [merged(job.table[key], seen[key], job.used[key], job.dates[key])]
                for key, partials in output.partials.items():
                    for partial in partials:
                        totals[key] = job.nodes[key].tool.merge(totals[key], partial) if key in totals else partial
                self.progress(done, len(windows))
                if time.monotonic() > deadline:
                    raise Refusal("budget.time", "The run's budget of time ran out before it had an answer.")

        if not rehearsal:
            self.spares.clear()
        summaries = self._summaries(job, seen) if seen else {}
        for key in job.stage.saved:
            self.store.finish_pixels(key, side)
        share = sum(window.size for window in windows) / job.grid.box.size
        cost = Cost(passes=not rehearsal, pixels=round(pixels_read(job.stage, job.table) * share))
        return Outcome(summaries, self._finish(job, totals), cost)

    def _summaries(self, job: Job, seen: dict[str, list[Partial]]) -> dict[str, Summary]:
        """Each sample is saved as it is made, so that a long series' are not all held twice."""

        def gather(key: str) -> tuple[str, Summary, Pixels]:
            return key, *gathered(job.table[key], seen.pop(key), job.used[key], job.dates[key])

        # Sorting a small sample takes less time than handing it to a thread.
        large = [key for key, used in job.used.items() if used.size > _SMALL_SAMPLE]
        with ThreadPoolExecutor(self.workers) as pool:
            small = [key for key, used in job.used.items() if used.size <= _SMALL_SAMPLE]
            made = self.store.save_summaries(chain(pool.map(gather, large), map(gather, small)))
        return {key: made[key] for key in job.used}

    def _outputs(self, job: Job, groups: list[list[Box]]) -> AbstractContextManager[Iterator[WindowOutput]]:
        if self.scheduler:
            return on_cluster(job, [window for group in groups for window in group], self.scheduler)
        # A window for each thread would hold every date of a long series as many times.
        is_deep = job.most_held * 4 * groups[0][0].size > self.window_bytes
        is_deep = is_deep and all(_presence(source, job.stage) == 1 for source in job.stage.sources(job.table)[:1])
        together = is_deep and len(job.branches) > self.workers and _block_side(job) > 0
        return on_threads(job, groups, self.workers, self.spares, together)

    def _finish(self, job: Job, totals: Mapping[str, Any]) -> dict[str, Result]:
        results = {}
        for key, total in totals.items():
            node = job.nodes[key]
            if node.tool.finish:
                with _working_out(key):
                    results[key] = node.tool.finish(total, node.call)
                self.store.save_result(key, results[key])
        return results
