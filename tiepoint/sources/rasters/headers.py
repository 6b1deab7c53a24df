"""Opening a raster, and what its header says."""

import math
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

import pyproj
import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.session import DummySession

from tiepoint.contracts import limits
from tiepoint.contracts.errors import Refusal
from tiepoint.sources import pointers, reach
from tiepoint.sources.arrays.dataset import ArrayDataset, holds_arrays
from tiepoint.sources.arrays.netcdf_pixels import read_better
from tiepoint.sources.files import Entry, file_name, on_disk, unreadable
from tiepoint.sources.formats import GRIB_SUFFIXES, HDF_SUFFIXES, NETCDF_SUFFIXES
from tiepoint.sources.rasters import vrt
from tiepoint.sources.remote import objects, sidecars
from tiepoint.sources.remote.addresses import is_url
from tiepoint.sources.remote.rasters import RemoteRaster
from tiepoint.state import Grid

T = TypeVar("T")

SIDECARS = (
    ".aux.xml", ".prj", ".msk", ".wld", ".tfw", ".tifw", ".pgw", ".pngw", ".jgw", ".jpgw", ".jpw", ".j2w",
    ".hdr", ".sgrd",
)  # fmt: skip
TIFF_SUFFIXES = (".tif", ".tiff")
_CROWD = 200
"""Among so many files, listing the folder takes longer than opening one."""
PIXELS_ONLY = (1.0, 0.0, 0.0, 0.0, -1.0, 0.0)

# Formats that hold their own pixels. A VRT or a service description can point anywhere, whatever its file is called.
_DRIVERS = [
    "GTiff",
    "JP2OpenJPEG",
    "PNG",
    "JPEG",
    "netCDF",
    "HFA",
    "AAIGrid",
    "GRIB",
    "ENVI",
    "EHdr",
    "SRTMHGT",
    "DTED",
    "SAGA",
]
_OPTIONS = {
    "CPL_VSIL_CURL_ALLOWED_FILENAME": "none",
    "GDAL_VRT_ENABLE_PYTHON": "NO",
    "CPL_VSIL_GZIP_WRITE_PROPERTIES": "NO",
    # GDAL would turn some kelvins into degrees Celsius, and label others so without turning them.
    "GRIB_NORMALIZE_UNITS": "NO",
    # Without these two, a truncated picture is padded out instead of failing.
    "GDAL_ERROR_ON_LIBJPEG_WARNING": "TRUE",
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": "NO",
}

# An image without georeferencing is an ordinary input, and catch_warnings cannot be used from many threads.
warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


@dataclass(frozen=True)
class BandHeader:
    index: int
    dtype: str
    description: str | None
    colour: str
    nodata: float | None
    scale: float
    offset: float
    unit: str | None
    wavelength_nm: float | None
    tags: dict[str, str]


@dataclass(frozen=True)
class Header:
    entry: Entry
    href: str
    grid: Grid
    bands: tuple[BandHeader, ...]
    tags: dict[str, str]
    has_mask: bool
    """It has a mask of its own, which is not an alpha band."""
    parts: tuple[str, ...]
    """The variables of a container."""
    driver: str = ""
    """GDAL's name for its format."""
    files: tuple[str, ...] = ()
    """Others that its pixels or their meaning come from, besides its sidecars."""


@contextmanager
def gdal(name: str, may_list: bool = True) -> Iterator[None]:
    """GDAL's settings for this thread, with any failure turned into one sentence about the file called `name`.

    Unless it `may_list` a folder, GDAL asks for each sidecar by its usual names.
    """
    unlisted = {} if may_list and not reach.is_confined() else {"GDAL_DISABLE_READDIR_ON_OPEN": "TRUE"}
    try:
        with rasterio.Env(session=DummySession(), **_OPTIONS, **unlisted):
            yield
    except (RasterioError, CPLE_BaseError) as error:
        foreign = "not recognized as" in str(error)
        why = "it is incomplete, or not imagery in a known format" if foreign else "it is damaged or incomplete"
        for cause in ("No such file", "Permission denied", "Too many open files"):
            why = cause.lower() if cause in str(error) else why
        raise unreadable(name, why) from error


class _Unplaced(rasterio.io.DatasetReader):  # type: ignore[misc]
    """For pixels alone. Looking up the CRS, and listing the folder for a world file, take most of the time."""

    def read_crs(self) -> None:
        return None

    def read_transform(self) -> list[float]:
        return [0, 1, 0, 0, 0, -1]


class LocalRaster:
    def __init__(self, href: str, is_placed: bool = True) -> None:
        if vrt.is_vrt(href):
            self._dataset = _open_vrt(Path(href))
        else:
            path = on_disk(href)
            self._dataset = ArrayDataset(path) if holds_arrays(href, path) else _open(path, is_placed)
            if not is_placed and not isinstance(self._dataset, ArrayDataset) and (own := read_better(self._dataset)):
                self._dataset.close()
                self._dataset = own

    def use(self, action: Callable[[Any], T]) -> T:
        return action(self._dataset)

    def close(self) -> None:
        self._dataset.close()


def is_read_from_disk(href: str) -> bool:
    """The libraries for NetCDF and HDF read only from a disk, and GRIB has no index to find a message by."""
    return not is_url(href) or file_name(href).lower().endswith(
        (*NETCDF_SUFFIXES, *GRIB_SUFFIXES, *HDF_SUFFIXES, ".vrt")
    )


def open_raster(href: str, beside: Iterable[str] = (), is_placed: bool = True) -> LocalRaster | RemoteRaster:
    """`beside` holds the URLs of a remote raster's sidecars, and may hold others. Only a header needs `is_placed`."""
    if not is_url(href):
        return LocalRaster(href, is_placed)
    file = objects.look(href)
    if is_read_from_disk(href):
        return LocalRaster(href, is_placed)
    others = [objects.look(url) for url in sidecars.possible(href) if url in beside]
    return RemoteRaster(file, others, _open)


def _open(path: str, is_placed: bool = True) -> Any:
    if reach.is_confined():
        return pointers.open_alone(path, _DRIVERS, _open_with)
    return _open_with(path, _DRIVERS) if is_placed else _Unplaced(path, driver=_DRIVERS, sharing=False)


def _open_vrt(path: Path) -> Any:
    vrt.files_behind(path)
    return _open_with(vrt.held_within_reach(path, _open_with) if reach.is_confined() else str(path), ["VRT"])


def _open_with(path: str, drivers: list[str]) -> Any:
    return rasterio.io.DatasetReader(path, driver=drivers, sharing=False)


def crs_text(definition: str) -> str | None:
    """EPSG:n where that is exactly the CRS, else WKT. None for one that has no place on the Earth."""
    pointers.check_crs(definition)
    return _crs_text(definition)


@lru_cache(maxsize=256)
def _crs_text(definition: str) -> str | None:
    crs = pyproj.CRS.from_user_input(definition)
    if crs.is_compound:
        crs = crs.sub_crs_list[0]
    if not (crs.is_geographic or crs.is_projected):
        return None
    if crs.equals("EPSG:4326", ignore_axis_order=True):
        return "EPSG:4326"
    # A CRS with its own datum shift is no EPSG code exactly, and searching for one takes over a second.
    code = None if crs.is_bound else crs.to_epsg(min_confidence=90)
    return f"EPSG:{code}" if code else crs.to_wkt()


def read_header(entry: Entry, href: str | None = None) -> Header:
    href = href or entry.href
    beside = [sidecar.file for sidecar in entry.sidecars(*SIDECARS)] if entry.url else []
    may_list = entry.suffix not in TIFF_SUFFIXES or entry.neighbours < _CROWD
    with gdal(entry.name, may_list), closing(open_raster(href, beside)) as raster:
        return raster.use(partial(_header, entry, href))


def _header(entry: Entry, href: str, dataset: Any) -> Header:
    if dataset.width * dataset.height > limits.RASTER_PIXELS:
        size = f"{dataset.width:,} × {dataset.height:,} pixels"
        raise Refusal("limit.pixels", f"{entry.name} has {size}; the limit is {limits.RASTER_PIXELS:,} in all.")
    if any(dtype.startswith("complex") for dtype in dataset.dtypes):
        raise Refusal("source.complex", f"{entry.name} holds complex radar samples: process it to backscatter.")
    flags = {flag.name for flag in dataset.mask_flag_enums[0]} if dataset.count else set()
    # With a mask of its own, nodata is one colour of all bands together, not a value of each.
    is_colour_key = {"per_dataset", "nodata"} <= flags
    columns = (dataset.descriptions, dataset.colorinterp, dataset.nodatavals, dataset.scales, dataset.offsets)
    bands = []
    for index, (description, colour, nodata, scale, offset), dtype, unit in zip(
        dataset.indexes, zip(*columns, strict=False), dataset.dtypes, dataset.units, strict=False
    ):
        tags = _lower({**dataset.tags(index, ns="IMAGERY"), **dataset.tags(index)})
        fill = None if is_colour_key or nodata is None or not math.isfinite(nodata) else nodata
        wavelength = _wavelength(tags, description)
        bands.append(BandHeader(index, dtype, description, colour.name, fill, scale, offset, unit, wavelength, tags))
    has_mask = "per_dataset" in flags and "alpha" not in flags
    grid = _grid(entry, dataset)
    tags, parts = _lower(dataset.tags()), tuple(dataset.subdatasets)
    return Header(entry, href, grid, tuple(bands), tags, has_mask, parts, dataset.driver)


def _lower(tags: dict[str, str]) -> dict[str, str]:
    return {key.lower(): value for key, value in tags.items()}


def _grid(entry: Entry, dataset: Any) -> Grid:
    transform = tuple(dataset.transform)[:6]
    if dataset.transform.is_identity or dataset.transform.is_degenerate or not all(map(math.isfinite, transform)):
        return Grid(crs=None, transform=PIXELS_ONLY, shape=dataset.shape)
    crs = None
    with suppress(pyproj.exceptions.CRSError):
        if dataset.crs:
            crs = crs_text(dataset.crs.to_wkt())
        elif beside := entry.sidecars(".prj"):  # GDAL reads the world file beside a picture, but not this
            crs = crs_text(beside[0].content().decode("utf-8-sig", "replace"))
    return Grid(crs=crs, transform=transform, shape=dataset.shape)


def _wavelength(tags: dict[str, str], description: str | None) -> float | None:
    stated = re.search(r"(\d+(?:\.\d+)?) ?(?:nm|nanomet|micromet|[µu]m)", description or "", re.IGNORECASE)
    try:
        value = float(tags.get("wavelength") or tags.get("central_wavelength_um") or (stated[1] if stated else ""))
    except ValueError:
        return None
    # No imager works below 100 nm or above 100 µm, so the size of the number gives its unit.
    return (value * 1000 if value < 100 else value) if 0.1 < value < 100_000 else None
