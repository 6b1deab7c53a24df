"""A file of arrays, behind the part of rasterio's interface that the readers use."""

import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from affine import Affine
from numpy.typing import NDArray
from rasterio.enums import ColorInterp

from tiepoint.contracts.errors import Refusal, TiepointError
from tiepoint.sources.arrays import describing, eos, hdf4, netcdf3
from tiepoint.sources.arrays.hdf5 import open_hdf5
from tiepoint.sources.arrays.placing import Placement, placement_of
from tiepoint.sources.arrays.variables import Container, Variable
from tiepoint.sources.arrays.zarr_stores import open_zarr
from tiepoint.sources.files import unreadable
from tiepoint.sources.formats import HDF_SUFFIXES, NETCDF_SUFFIXES

_VARIABLE_IN = re.compile(r'NETCDF:"(.+)":([^":]*)', re.DOTALL)
_UNCHUNKED_ROWS = 512
# What the libraries raise on a file that is not as its format says.
_DAMAGE = (OSError, ValueError, LookupError, RuntimeError, TypeError, AttributeError, struct.error)

Window = tuple[tuple[int, int], tuple[int, int]]


def holds_arrays(href: str, on_disk: str) -> bool:
    """A downloaded copy may have lost its suffix, so that is taken from `href`."""
    name, path = split_href(href)[0].lower(), Path(split_href(on_disk)[0])
    if name.endswith(NETCDF_SUFFIXES) and path.is_file():
        return _is_transposed(path, path.stat().st_ctime_ns)
    return name.endswith((*HDF_SUFFIXES, ".zarr")) or path.is_dir()


@lru_cache(maxsize=4096)
def _is_transposed(path: Path, changed_ns: int) -> bool:
    """GDAL takes a variable's last dimension for x whatever it is, and IMERG's and PERSIANN's is latitude."""
    with suppress(*_DAMAGE), closing(_opened(path)) as container:
        places = ((variable, placement_of(container, variable)) for variable in container.variables.values())
        return any(place and variable.dimensions[-2:] != (place.down, place.across) for variable, place in places)
    return False


def split_href(href: str) -> tuple[str, str | None]:
    """Its file, and its variable if it names one."""
    match = _VARIABLE_IN.fullmatch(href)
    return (match[1], match[2]) if match else (href, None)


class ArrayDataset:
    """It looks as a NetCDF file does to GDAL: the whole lists its variables, each named `NETCDF:"file":variable`.

    A file that holds only an image has that image's bands instead.
    """

    mask_flag_enums = ((),)

    def __init__(self, href: str) -> None:
        self.name, wanted = split_href(href)
        self._path = Path(self.name)
        if self.name.startswith("/vsi"):
            raise Refusal("source.unsupported", f"{self._path.name} cannot be read inside an archive: unpack it.")
        with self._reading():
            self._container = container = _opened(self._path)
            try:
                self._choose(container, wanted)
            except BaseException:
                container.close()
                raise

    def _choose(self, container: Container, wanted: str | None) -> None:
        names = [wanted] if wanted else list(container.variables)
        placed = {name: place for name in names if (place := placement_of(container, container.variables[name]))}
        placed = {name: place for name, place in placed.items() if container.variables[name].dtype.kind in "iufb"}
        self.driver, self.subdatasets = container.format, [f'NETCDF:"{self.name}":{name}' for name in placed]
        name, place = next(iter(placed.items()), (wanted, None))
        variable = container.variables[name] if name else None
        if wanted and variable and place is None:  # Such as the bounds of its times.
            place = Placement(variable.dimensions[-1], variable.dimensions[-2], Affine.identity())
        self._tags, self._slices = dict[str, str](), list[describing.Slice]()
        self.crs: object = None
        self.transform, self.shape = Affine.identity(), (1, 1)
        if name and variable and place:
            others = [axis for axis in variable.dimensions if axis not in (place.across, place.down)]
            is_image = not wanted and len(placed) == 1 and describing.is_image(container, name, others)
            if wanted or is_image:
                described = describing.image_slices if is_image else describing.variable_slices
                self._tags, self._slices = described(container, name, others)
                self._take(variable, place)
        self.height, self.width = self.shape
        self.count = len(self._slices)
        self.indexes, self.descriptions = range(1, self.count + 1), [band.description for band in self._slices]
        attributes = variable.attributes if variable else {}
        self._valid, self._fills = _valid_range(variable) if variable else None, _fills(attributes)
        self._fill = self._fills[0] if self._fills else _spare_number(variable, self._valid)
        self.dtypes = [variable.dtype.name.replace("bool", "uint8")] * self.count if variable else []
        self.nodatavals, self.colorinterp = [self._fill] * self.count, [ColorInterp.undefined] * self.count
        # rioxarray lists them under another name where they differ between bands.
        self.scales = self._each(attributes.get("scales"), _number(attributes, "scale_factor") or 1.0)
        self.offsets = self._each(attributes.get("offsets"), _number(attributes, "add_offset") or 0.0)
        self.units = [unit if isinstance(unit := attributes.get("units"), str) else None] * self.count

    def _take(self, variable: Variable, place: Placement) -> None:
        self._variable, self._place, self.subdatasets = variable, place, []
        self.transform, self.crs = place.transform, place.crs
        down, across = (variable.dimensions.index(axis) for axis in (place.down, place.across))
        self.shape = variable.shape[down], variable.shape[across]
        chunks = variable.chunks
        block = (chunks[down], chunks[across]) if chunks else (min(_UNCHUNKED_ROWS, self.shape[0]), self.shape[1])
        self.block_shapes = [block] * len(self._slices)

    def _each(self, listed: object, usual: float) -> list[float]:
        if not isinstance(listed, list) or (band := self._container.variables.get("band")) is None:
            return [usual] * self.count
        numbers = np.atleast_1d(band.whole())
        return [float(listed[numbers[one.places.get("band", 0)] - 1]) for one in self._slices]

    def tags(self, index: int = 0, ns: str | None = None) -> dict[str, str]:
        return {} if ns else self._slices[index - 1].tags if index else self._tags

    def read(self, indexes: int | Sequence[int], window: Window | None = None, masked: bool = False) -> NDArray[Any]:
        window = window or ((0, self.height), (0, self.width))
        with self._reading():
            numbers = self._bands([self._slices[index - 1].places for index in np.atleast_1d(indexes)], window)
        if self._fill is not None and (self._valid or len(self._fills) > 1):
            low, high = self._valid or (-np.inf, np.inf)
            numbers[(numbers < low) | (numbers > high) | np.isin(numbers, self._fills)] = self._fill
        numbers = numbers[0] if isinstance(indexes, int) else numbers
        return np.ma.masked_equal(numbers, np.nan if self._fill is None else self._fill) if masked else numbers

    def _bands(self, places: list[dict[str, int]], window: Window) -> NDArray[Any]:
        """A run of dates is asked for in one piece, so that a chunk which holds many of them is decoded once."""
        axis = self._variable.dimensions[0]
        first = places[0].get(axis, 0)
        if places[1:] and places == [{axis: first + step} for step in range(len(places))]:
            return np.array(self._part({axis: slice(first, first + len(places))}, window))
        return np.stack([self._part(one, window) for one in places])

    def _part(self, others: Mapping[str, int | slice], window: Window) -> NDArray[Any]:
        place, dimensions, key = self._place, self._variable.dimensions, dict(others)
        for axis, (start, stop), side in zip((place.down, place.across), window, self.shape, strict=True):
            key[axis] = slice(side - stop, side - start) if axis in place.reversed else slice(start, stop)
        numbers = np.asarray(self._variable.read(tuple(map(key.__getitem__, dimensions))), self.dtypes[0])
        numbers = numbers.swapaxes(-1, -2) if dimensions.index(place.down) > dimensions.index(place.across) else numbers
        down, across = (-1 if axis in place.reversed else 1 for axis in (place.down, place.across))
        return numbers[..., ::down, ::across]

    def close(self) -> None:
        self._container.close()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except TiepointError:
            raise
        except _DAMAGE as error:
            raise unreadable(self._path.name, "it is damaged or incomplete") from error


def _opened(path: Path) -> Container:
    if path.is_dir():
        return open_zarr(path)
    with path.open("rb") as stream:
        signature = stream.read(len(hdf4.SIGNATURE))
    if signature in netcdf3.SIGNATURES:
        return netcdf3.open_netcdf3(path)
    container = hdf4.open_hdf4(path) if signature == hdf4.SIGNATURE else open_hdf5(path)
    return eos.as_cf(container, path.name) if eos.STRUCTURE in container.attributes else container


def _numbers(value: object) -> list[float]:
    """Of an attribute that is a number, a list of them, or text such as "-10000 - 10000"."""
    if isinstance(value, str):
        return list(map(float, re.findall(r"(?<![\d.])-?\d+\.?\d*(?:e[-+]?\d+)?", value, re.IGNORECASE)))
    return [float(one) for one in (value if isinstance(value, list) else [value]) if isinstance(one, int | float)]


def _number(attributes: dict[str, Any], name: str) -> float | None:
    return next(iter(_numbers(attributes.get(name))), None)


def _fills(attributes: dict[str, Any]) -> list[float]:
    stated = (_numbers(attributes.get(name)) for name in ("_FillValue", "nodata", "missing_value"))
    return list(dict.fromkeys(fill for fills in stated for fill in fills if np.isfinite(fill)))


def _valid_range(variable: Variable) -> tuple[float, float] | None:
    """In stored numbers. Products put their codes for cloud, water and the like outside it."""
    attributes = variable.attributes
    low, high = (_number(attributes, name) for name in ("valid_min", "valid_max"))
    apart = [-np.inf if low is None else low, np.inf if high is None else high]
    ends = np.array(_numbers(attributes.get("valid_range")) or apart)
    if len(ends) != 2 or not ends[0] < ends[1] or not np.isfinite(ends).any():
        return None
    stated = next(attributes[name] for name in ("valid_range", "valid_min", "valid_max") if name in attributes)
    if np.asarray(stated).dtype.kind == "f" and variable.dtype.kind in "iu":
        # Decimals over whole numbers are of the unpacked values, as NCEP has them, unless those could not be packed.
        packed = np.sort((ends - (_number(attributes, "add_offset") or 0)) / (_number(attributes, "scale_factor") or 1))
        if np.abs(packed[np.isfinite(packed)]).max() <= 2 * np.iinfo(variable.dtype).max:
            ends = packed.round()
    return float(ends[0]), float(ends[1])


def _spare_number(variable: Variable | None, valid: tuple[float, float] | None) -> float | None:
    """One that can stand for whatever is outside the valid range, where no fill is stated."""
    if variable is None or valid is None or variable.dtype.kind == "b":
        return None
    if variable.dtype.kind == "f":
        return np.nan
    ends = np.iinfo(variable.dtype)
    return next((end for end in (ends.min, ends.max) if not valid[0] <= end <= valid[1]), None)
