"""Decoded chunks of a file, shared by a pass's threads, for windows that do not lie on the file's own blocks.

A window with a margin touches nine blocks, and one of a striped file touches strips as wide as the scene. GDAL's cache
is of no use across threads, so each block would be decoded many times.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiepoint.state import Box

Numbers = NDArray[Any]

_SMALLEST_SIDE, _LARGEST_CHUNK_BYTES = 256, 32 * 2**20
_SPARE_BYTES = 96 * 2**20


class Spares:
    """Chunks that a rehearsal decoded, kept for the full pass to take."""

    def __init__(self) -> None:
        self.is_collecting = False
        self._chunks: dict[Hashable, Numbers] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._chunks

    def take(self, key: Hashable, decode: Callable[[], Numbers]) -> Numbers:
        numbers = self._chunks.pop(key, None)
        numbers = decode() if numbers is None else numbers
        if self.is_collecting and sum(one.nbytes for one in list(self._chunks.values())) < _SPARE_BYTES:
            self._chunks[key] = numbers
        return numbers

    def clear(self) -> None:
        self._chunks.clear()


class _Chunk:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.numbers: Numbers | None = None


class Chunks:
    """Windows come row by row, so this keeps the rows of chunks that one window touches, as far as `most_bytes` go."""

    def __init__(self, name: Hashable, whole: Box, block: tuple[int, int], pixel_bytes: int, spares: Spares) -> None:
        """`name` stands for the file's contents and the bands that are read."""
        self._name, self._whole, self._spares = name, whole, spares
        self._height, self._width = (-(-_SMALLEST_SIDE // side) * side for side in block)
        self._bytes = self._height * self._width * pixel_bytes
        self._kept: OrderedDict[Box, _Chunk] = OrderedDict()
        self._lock = threading.Lock()
        self._rows = 1
        self._threads: set[int] = set()

    def read(self, box: Box, decode: Callable[[Box], Numbers], most_bytes: int) -> Numbers:
        """`decode` gives band × row × column."""
        tops = range(box.top // self._height * self._height, box.bottom, self._height)
        lefts = range(box.left // self._width * self._width, box.right, self._width)
        parts = [Box(y, x, y + self._height, x + self._width).clipped(self._whole) for y in tops for x in lefts]
        is_aligned = parts[0].joined(parts[-1]) == box
        by_spares = self._spares.is_collecting or any((self._name, part) in self._spares for part in parts)
        if (is_aligned and not by_spares) or self._bytes > _LARGEST_CHUNK_BYTES:
            return decode(box)
        self._rows = max(self._rows, len(tops))
        across = -(-self._whole.right // self._width)
        self._threads.add(threading.get_ident())
        # Each thread may be working its way through a block of its own.
        most = max(
            len(parts),
            len(self._threads) + 1 if across > 1 else 0,
            min(self._rows * (across + 1), most_bytes // self._bytes),
        )
        pieces = [(part, self._decoded(part, decode, 0 if is_aligned else most)) for part in parts]
        if len(pieces) == 1:
            return pieces[0][1][(..., *box.within(parts[0]))]
        numbers = np.empty((len(pieces[0][1]), *box.shape), pieces[0][1].dtype)
        for part, values in pieces:
            common = part.clipped(box)
            numbers[(..., *common.within(box))] = values[(..., *common.within(part))]
        return numbers

    def _decoded(self, part: Box, decode: Callable[[Box], Numbers], most: int) -> Numbers:
        def fresh() -> Numbers:
            return self._spares.take((self._name, part), lambda: decode(part))

        if not most:
            return fresh()
        with self._lock:
            chunk = self._kept.setdefault(part, _Chunk())
            self._kept.move_to_end(part)
            while len(self._kept) > most:
                self._kept.popitem(last=False)
        with chunk.lock:
            if chunk.numbers is None:
                chunk.numbers = fresh()
            return chunk.numbers
