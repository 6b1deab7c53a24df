"""The pixels of NetCDF variables that GDAL describes well, but reads wrongly or slowly.

Where a variable has no fill value, GDAL turns its NaN, and numbers outside its valid range, into 0.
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


def read_better(dataset: Any) -> ArrayDataset | None:
    """What to read in place of GDAL's dataset, if anything. Its bands, rows and columns are in GDAL's order."""
    if dataset.driver != "netCDF" or not dataset.count:
        return None
    tags, dtype = dataset.tags(1), dataset.dtypes[0]
    limits = [tags[name] for name in _LIMITS & tags.keys()]
    # A range with decimals, over whole numbers, is of the unpacked values.
    is_zeroed = dataset.nodata is None and ("float" in dtype or (limits and "." not in "".join(limits)))
    is_slow = dataset.block_shapes[0][0] == 1 and dataset.count * dataset.height >= _MANY_ROWS and not limits
    if not is_zeroed and not (is_slow and dataset.count > 1):
        return None
    import h5py

    if not h5py.is_hdf5(path := split_href(dataset.name)[0]):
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
