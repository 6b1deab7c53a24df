"""The pixels of NetCDF variables that GDAL describes well, but reads wrongly or slowly.

Where a variable has no fill value, GDAL turns its NaN, and numbers outside its valid range, into 0.
It ignores a range with one end, and holds packed numbers to one that is meant for their values.
Of a variable that is not chunked, it asks for each row of each date alone.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import rasterio
from numpy.typing import NDArray

from tiepoint.contracts.errors import TiepointError
from tiepoint.sources.arrays.dataset import ArrayDataset, Window, split_href
from tiepoint.sources.arrays.variables import safe_name

_MANY_ROWS = 5000
_LIMITS = {"valid_range", "valid_min", "valid_max"}


class _Numbers(ArrayDataset):
    """GDAL's account of the variable has no number for what is outside its valid range, so that is NaN."""

    def mirror(self) -> None:
        turned = set(self._place.reversed) ^ {self._place.across}
        self._place = replace(self._place, reversed=tuple(turned))

    def read(self, indexes: int | Sequence[int], window: Window | None = None, masked: bool = False) -> NDArray[Any]:
        numbers = super().read(indexes, window, masked)
        return np.where(numbers == self._fill, np.nan, numbers) if self._valid else numbers


def _is_hdf5(path: str) -> bool:
    import h5py

    return bool(h5py.is_hdf5(path))


def read_better(dataset: Any) -> ArrayDataset | None:
    """What to read in place of GDAL's dataset, if anything. Its bands, rows and columns are in GDAL's order."""
    if dataset.driver != "netCDF" or not dataset.count:
        return None
    tags, dtype = dataset.tags(1), dataset.dtypes[0]
    is_zeroed = dataset.nodata is None and "float" in dtype
    is_slow = dataset.block_shapes[0][0] == 1 and dataset.count > 1 and dataset.count * dataset.height >= _MANY_ROWS
    path = split_href(dataset.name)[0]
    if _LIMITS.isdisjoint(tags) and not ((is_zeroed or is_slow) and _is_hdf5(path)):
        return None
    _, across, _, _, _, down = rasterio.io.DatasetReader.read_transform(dataset)
    with suppress(TiepointError):
        own = _Numbers(f'NETCDF:"{path}":{safe_name(tags["NETCDF_VARNAME"])}')
        is_same = (own.shape, own.count, own.dtypes[:1]) == (dataset.shape, dataset.count, [dtype])
        if is_same and not own.transform.is_identity and down < 0:
            if across < 0:
                own.mirror()
            return own
        own.close()
    return None
