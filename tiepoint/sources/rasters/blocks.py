"""The blocks of a large local GeoTIFF in Deflate, decoded without GDAL.

That is how most products are stored, and it takes two thirds of GDAL's time, whose libtiff undoes the predictor slowly.
Any other file, and any block that gives trouble, is left to GDAL.
"""

import logging
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tiepoint.state import Box

SMALLEST_RASTER, _SMALLEST_BLOCK, _LARGEST_BLOCK_BYTES = 512**2, 256**2, 32 * 2**20
# Values of TIFF's tags for compression, photometric interpretation, planar configuration and predictor.
_DEFLATE, _PLAIN_COLOURS, _SEPARATE_PLANES, _BY_VALUE, _BY_BYTE = (8, 32946), (1, 2, 3), 2, 2, 3
_STRIP_ROWS = 128

# Its doubts about a file's tags are nothing to a user: GDAL reads those.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class Blocks:
    """Like a GDAL handle, it is for one thread at a time."""

    def __init__(self, file: Any) -> None:
        self._file, self._page = file, file.pages.first

    @classmethod
    def of(cls, dataset: Any) -> Self | None:
        """None unless tifffile sees in the file just what GDAL does."""
        if dataset.driver != "GTiff" or dataset.width * dataset.height < SMALLEST_RASTER:
            return None
        if not Path(dataset.name).is_file():
            return None
        import tifffile

        with suppress(Exception), ExitStack() as opened:
            file = opened.enter_context(tifffile.TiffFile(dataset.name))
            if _is_plain(file.pages.first, dataset):
                blocks = cls(file)
                opened.pop_all()
                return blocks
        return None

    def close(self) -> None:
        self._file.close()

    def read(self, bands: Sequence[int], box: Box) -> NDArray[Any] | None:
        """Band × row × column, with bands counted from 1. None if a block is absent or damaged."""
        height, width = self._page.tilelength, self._page.tilewidth
        tops = range(box.top // height * height, box.bottom, height)
        lefts = range(box.left // width * width, box.right, width)
        blocks = [Box(top, left, top + height, left + width) for top in tops for left in lefts]
        numbers = np.empty((len(bands), *box.shape), self._page.dtype)
        for block in blocks:
            if (planes := self._planes(bands, block)) is None:
                return None
            common = block.clipped(box)
            if len(blocks) == len(bands) == 1:
                return planes[0][None, *common.within(block)]
            for target, plane in zip(numbers, planes, strict=True):
                target[common.within(box)] = plane[common.within(block)]
        return numbers

    def _planes(self, bands: Sequence[int], block: Box) -> list[NDArray[Any]] | None:
        page = self._page
        down, across = -(-page.imagelength // page.tilelength), -(-page.imagewidth // page.tilewidth)
        place = block.top // page.tilelength * across + block.left // page.tilewidth
        with suppress(Exception):
            if page.planarconfig == _SEPARATE_PLANES:
                return [self._samples((band - 1) * down * across + place)[..., 0] for band in bands]
            samples = self._samples(place)
            return [samples[..., band - 1] for band in bands]
        return None

    def _samples(self, place: int) -> NDArray[Any]:
        """Row × column × sample."""
        page = self._page
        shape = (page.tilelength, page.tilewidth, 1 if page.planarconfig == _SEPARATE_PLANES else page.samplesperpixel)
        if not 0 < page.databytecounts[place] <= 2 * _LARGEST_BLOCK_BYTES:
            raise ValueError("the block is absent, or its size is false")
        self._file.filehandle.seek(page.dataoffsets[place])
        content = self._file.filehandle.read(page.databytecounts[place])
        if page.dtype.kind == "f":
            return _floats(content, *shape)
        if page.parent.byteorder != "<" or page.predictor not in (1, _BY_VALUE):
            return np.asarray(page.decode(content, place)[0]).reshape(shape)
        return _integers(content, shape, page.dtype, page.predictor == _BY_VALUE)


def _inflated(content: bytes, shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    import imagecodecs

    numbers = np.empty(shape, dtype)
    if len(imagecodecs.deflate_decode(content, out=numbers.data.cast("B"))) != numbers.nbytes:
        raise ValueError("the block is cut short")
    return numbers


def _integers(content: bytes, shape: tuple[int, ...], dtype: Any, are_differences: bool) -> NDArray[Any]:
    """In one array from start to end, where tifffile makes three."""
    import imagecodecs

    numbers = _inflated(content, shape, dtype)
    return np.asarray(imagecodecs.delta_decode(numbers, axis=1, out=numbers)) if are_differences else numbers


def _floats(content: bytes, height: int, width: int, samples: int) -> NDArray[np.float32]:
    """A row holds differences of bytes: each value's highest byte first, then each one's next. tifffile is slower."""
    import imagecodecs

    differences = _inflated(content, (height, 4 * width, samples), np.uint8)
    values = differences.reshape(height, -1).view(np.uint32)
    # A strip at a time, which stays in the processor's cache and is written back where it was.
    for top in range(0, height, _STRIP_ROWS):
        strip = imagecodecs.delta_decode(differences[top : top + _STRIP_ROWS], axis=1)
        planes, bits = strip.reshape(len(strip), 4, -1), values[top : top + _STRIP_ROWS]
        bits[...] = planes[:, 0]
        for lower in (1, 2, 3):
            bits <<= 8
            bits |= planes[:, lower]
    return values.view(np.float32).reshape(height, width, samples)


def _is_plain(page: Any, dataset: Any) -> bool:
    """Deflate carries a checksum, so a damaged block cannot pass for pixels."""
    dtype, block = np.dtype(dataset.dtypes[0]), (page.tilelength, page.tilewidth)
    ours = ((page.imagelength, page.imagewidth), page.samplesperpixel, block, page.dtype, page.bitspersample)
    return (
        ours == (dataset.shape, dataset.count, dataset.block_shapes[0], dtype, 8 * dtype.itemsize)
        and (dtype.kind in "iu" or (dtype, page.predictor, page.parent.byteorder) == (np.float32, _BY_BYTE, "<"))
        and page.compression in _DEFLATE
        and page.photometric in _PLAIN_COLOURS
        and page.imagedepth == 1
        and _SMALLEST_BLOCK <= block[0] * block[1] <= _LARGEST_BLOCK_BYTES // (dtype.itemsize * dataset.count)
    )
