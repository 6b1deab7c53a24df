"""HDF5, in which VIIRS and IMERG products come."""

import math
from pathlib import Path
from typing import Any

from tiepoint.sources import pointers, reach
from tiepoint.sources.arrays.variables import Container, Variable, plain, safe_name

_LINKS = ("DIMENSION_LIST", "REFERENCE_LIST")
_EOS_STRUCTURE = "HDFEOS INFORMATION/StructMetadata.0"
_CACHE_BYTES = 96 * 2**20


def open_hdf5(path: Path, cache_bytes: int | None = None) -> Container:
    import h5py

    if reach.is_confined():
        pointers.check_hdf5(path)
    file = h5py.File(path, locking=False, rdcc_nbytes=cache_bytes)
    arrays: list[Any] = []
    file.visititems(lambda _, node: arrays.append(node) if isinstance(node, h5py.Dataset) else None)
    # A chunk of many dates would be decoded again for each of them.
    if cache_bytes is None and any(math.prod((array.chunks or ())[:-2]) > 1 for array in arrays):
        file.close()
        return open_hdf5(path, _CACHE_BYTES)
    arrays = [array for array in arrays if array.shape == () or (array.shape and array.dtype.kind in "iuf")]
    # NetCDF keeps a dimension that has no coordinates as an empty array.
    arrays = [array for array in arrays if "not a netCDF variable" not in str(array.attrs.get("NAME"))]
    attributes = _attributes(file)
    if _EOS_STRUCTURE in file:
        attributes |= plain({"StructMetadata.0": file[_EOS_STRUCTURE][()]})
    else:
        # Groups below that of the product's own grids hold the steps on the way to them.
        depth = min((array.name.count("/") for array in arrays if array.ndim > 1), default=0)
        arrays = [array for array in arrays if array.name.count("/") <= depth]
    variables = {}
    for array in arrays:
        name = safe_name(array.name.rpartition("/")[2])
        name = safe_name(array.name.strip("/")) if name in variables else name
        dtype, own = array.dtype.newbyteorder("="), _attributes(array)
        variables[name] = Variable(_dimensions(array, own), array.shape, dtype, own, array.__getitem__, array.chunks)
    return Container("HDF5", variables, attributes, file.close)


def _attributes(node: Any) -> dict[str, Any]:
    return plain({name: node.attrs[name] for name in node.attrs if name not in _LINKS})


def _dimensions(array: Any, attributes: dict[str, Any]) -> tuple[str, ...]:
    if len(listed := str(attributes.get("DimensionNames", "")).split(",")) == array.ndim and all(listed):
        return tuple(safe_name(name.strip()) for name in listed)
    if array.ndim == 1 and array.is_scale:
        return (safe_name(array.name.rpartition("/")[2]),)
    names = (axis[0].name.rpartition("/")[2] if len(axis) else axis.label for axis in array.dims)
    return tuple(safe_name(name) or f"axis_{place}" for place, name in enumerate(names))
