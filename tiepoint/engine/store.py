"""Finished work on disk, by layer id."""

import io
import os
import shutil
import uuid
from collections.abc import Collection, Hashable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiepoint.contracts.call import Pixels
from tiepoint.contracts.long_tables import in_full
from tiepoint.contracts.uniform import assembled, collapsed, compact, is_uniform, spread
from tiepoint.contracts.windows import Limits, limits_of, with_limits
from tiepoint.engine.samples import Samples
from tiepoint.state import Box, Layer, Result, Summary

_MASK_LEVELS = 4
_UNOBSERVED = 255
_SAMPLES = "samples"


def _levels(grades: Pixels) -> NDArray[Any]:
    if any(band.gaps for band in limits_of(grades)):
        return np.fmin(grades * _MASK_LEVELS, _UNOBSERVED).astype(np.uint8)
    return np.asarray(np.multiply(grades, _MASK_LEVELS, out=np.empty(grades.shape, np.uint8), casting="unsafe"))


def _grades(levels: NDArray[np.uint8]) -> Pixels:
    grades: Pixels = levels * np.float32(1 / _MASK_LEVELS)
    if (highest := levels.max()) == _UNOBSERVED:
        grades[levels == _UNOBSERVED] = np.nan
        return grades
    low, high = (np.float32(level / _MASK_LEVELS) for level in (levels.min(), highest))
    return with_limits(grades, [Limits(low, high, 0)]) if levels.shape[1] == 1 else grades


@lru_cache(maxsize=64)
def _header(shape: tuple[int, ...], dtype: np.dtype[Any]) -> bytes:
    """As `numpy.save` writes it."""
    np.lib.format.write_array_header_1_0(
        text := io.BytesIO(), {"descr": dtype.str, "fortran_order": False, "shape": shape}
    )
    return text.getvalue()


@lru_cache(maxsize=64)
def _layout(header: bytes) -> tuple[tuple[int, ...], np.dtype[Any]]:
    shape, is_by_column, dtype = np.lib.format.read_array_header_1_0(io.BytesIO(header))
    if is_by_column:
        raise OSError("a stored window is not in rows")
    return shape, dtype


def _loaded(path: str, rows: slice, columns: slice) -> NDArray[Any]:
    """Part of a saved window, or the pixel that stands for it. A margin needs only the rims of eight neighbours."""
    with open(path, "rb") as file:  # noqa: PTH123 (a path takes as long to make)
        np.lib.format.read_magic(file)
        length = file.read(2)
        shape, dtype = _layout(length + file.read(int.from_bytes(length, "little")))
        if shape[2:] == (1, 1):
            rows = columns = slice(0, 1)
        values = np.empty((*shape[:2], rows.stop - rows.start, shape[3]), dtype)
        start, row_bytes = file.tell(), shape[3] * dtype.itemsize
        for place, plane in enumerate(values.reshape(-1, *values.shape[2:])):
            file.seek(start + (place * shape[2] + rows.start) * row_bytes)
            if file.readinto(plane.data) != plane.nbytes:
                raise OSError(f"{path} is cut short")
    return values[..., columns]


class Store:
    """A folder for each layer. A layer counts as stored only once its last file is in place, so a kill loses nothing.

    Each window is a file of its own, so workers share no lock.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._samples = Samples(folder / _SAMPLES)
        self.of_the_samples: dict[Hashable, Any] = {}
        """For others to keep what they have worked out from samples, until the next are saved."""
        self._sides: dict[str, int] = {}
        self._uniform: dict[tuple[str, Box], NDArray[Any]] = {}
        """The pixel that stands for each uniform window saved here. Every neighbour with a margin asks for it."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker is sent only the folder."""
        return Store, (self.folder,)

    def _path(self, layer: str, name: str) -> Path:
        (self.folder / layer).mkdir(parents=True, exist_ok=True)
        return self.folder / layer / name

    def _write(self, layer: str, name: str, text: str) -> None:
        partial = self._path(layer, f"{name}.partial")
        partial.write_text(text, encoding="utf-8")
        partial.replace(partial.with_suffix(""))

    def _read(self, layer: str, name: str) -> str | None:
        path = self.folder / layer / name
        return path.read_text(encoding="utf-8") if path.exists() else None

    def result(self, layer: str) -> Result | None:
        return in_full(found) if (found := self.result_as_saved(layer)) else None

    def result_as_saved(self, layer: str) -> Result | None:
        """Perhaps with only the first of its rows."""
        text = self._read(layer, "result.json")
        return Result.model_validate_json(text) if text else None

    def save_result(self, layer: str, result: Result) -> None:
        self._write(layer, "result.json", result.model_dump_json())

    def summary(self, layer: str) -> Summary | None:
        return self._samples.summary(layer) if layer in self._samples else None

    def sample(self, layer: str) -> Pixels:
        return self._samples.sample(layer)

    def has_sample(self, layer: str) -> bool:
        return layer in self._samples

    def save_summaries(self, found: Iterable[tuple[str, Summary, Pixels]]) -> dict[str, Summary]:
        """Each layer's summary and sample. Gives the summaries back."""
        self.of_the_samples.clear()
        return self._samples.save(found)

    def has_pixels(self, layer: str) -> bool:
        return os.path.exists(f"{self.folder}/{layer}/window")  # noqa: PTH110 (a path takes longer to make)

    def save_window(self, layer: Layer, box: Box, pixels: Pixels) -> None:
        # On a cluster, a worker that was given up for lost may write a window again while another reads it.
        folder = f"{self.folder}/{layer.id}"
        path = f"{folder}/{uuid.uuid4().hex}.npy"
        pixels = compact(collapsed(pixels))
        if layer.quantity == "mask":
            pixels = _levels(pixels)
        if pixels.shape[2:] == (1, 1):
            self._uniform[layer.id, box] = np.array(pixels)
        # Row by row, as `_loaded` reads it.
        pixels = np.ascontiguousarray(pixels)
        os.makedirs(folder, exist_ok=True)  # noqa: PTH103
        with open(path, "wb") as file:  # noqa: PTH123
            file.write(_header(pixels.shape, pixels.dtype))
            file.write(pixels.data)
        os.replace(path, f"{folder}/{box.top}_{box.left}.npy")  # noqa: PTH105

    def finish_pixels(self, layer: str, window: int) -> None:
        self._write(layer, "window", str(window))
        self._sides[layer] = window

    def pixels(self, layer: Layer, box: Box) -> Pixels:
        return np.require(self.view(layer, box), requirements=["C", "W"])

    def view(self, layer: Layer, box: Box) -> Pixels:
        """Like `pixels`, but not to be written to, and uniform where what was stored is."""
        if not box.size:
            raise ValueError("an empty box has no pixels")
        if not (window := self._sides.get(layer.id)):
            window = self._sides[layer.id] = int(self._read(layer.id, "window") or 0)
        parts = []
        for tile in box.snapped(window).clipped(layer.raster_grid.box).tiles(window):
            part = tile.clipped(box)
            if (values := self._uniform.get((layer.id, tile))) is None:
                values = _loaded(f"{self.folder}/{layer.id}/{tile.top}_{tile.left}.npy", *part.within(tile))
            parts.append((part, spread(values, part.shape)))
        whole: NDArray[Any] = assembled(parts, box)
        if whole.dtype != np.uint8:
            return whole
        return spread(_grades(whole[..., :1, :1] if is_uniform(whole) else whole), box.shape)

    def prune(self, keep: Collection[str]) -> None:
        """Delete all but these layers."""
        self._samples.prune(keep)
        for folder in self.folder.glob("*"):
            if folder.name not in keep and folder.name != _SAMPLES:
                shutil.rmtree(folder)
