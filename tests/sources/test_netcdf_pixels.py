"""NetCDF variables whose pixels are not left to GDAL."""

import h5py
import numpy as np
import pytest

from tiepoint.api.options import make_request
from tiepoint.sources import Readers, discover, source_layer
from tiepoint.state import Box


def written(path, numbers, rows=-1, columns=1, west=0, chunks=None, **about):
    """Rows run north where `rows` is 1, and columns west where `columns` is -1."""
    days, height, width = numbers.shape
    axes = {
        "time": (np.arange(days), "days since 2020-01-01"),
        "lat": (np.arange(height)[::rows] / 4, "degrees_north"),
        "lon": (west + np.arange(width)[::columns] / 4, "degrees_east"),
    }
    with h5py.File(path, "w") as file:
        variable = file.create_dataset("haze", data=numbers[:, ::-rows, ::columns], chunks=chunks)
        variable.attrs.update(about)
        for dimension, (name, (values, unit)) in zip(variable.dims, axes.items(), strict=True):
            (axis := file.create_dataset(name, data=values)).attrs["units"] = np.bytes_(unit)
            axis.make_scale(name)
            dimension.attach_scale(axis)
    return path


def read(path):
    """Rows 1 to 5, and all but the westernmost column, with west on the left."""
    layers = [source_layer(scene) for scene in discover(make_request("", [path], {})).scenes]
    is_mirrored, width = layers[0].grid.transform[0] < 0, layers[0].grid.shape[1]
    with Readers() as readers:
        found = np.array([readers.read(one, Box(1, 1 - is_mirrored, 5, width - is_mirrored))[0, 0] for one in layers])
    return found[..., ::-1] if is_mirrored else found


@pytest.mark.parametrize(
    "layout", [{}, {"rows": 1}, {"columns": -1}, {"west": 200}, {"chunks": (3, 4, 4)}, {"_FillValue": np.float32(-9)}]
)
@pytest.mark.parametrize("days", [3, 130])
def test_nan_is_unobserved_though_there_is_no_fill_value(tmp_path, layout, days):
    numbers = np.random.default_rng(0).random((days, 40, 7), "f4")
    numbers[::3, 2, 1] = np.nan
    assert np.array_equal(read(written(tmp_path / "haze.nc", numbers, **layout)), numbers[:, 1:5, 1:], equal_nan=True)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4"])
def test_numbers_outside_the_valid_range_are_unobserved_though_there_is_no_fill_value(tmp_path, dtype):
    numbers = np.random.default_rng(0).integers(0, 130, (2, 6, 7)).astype(dtype)
    found = read(written(tmp_path / "haze.nc", numbers, valid_range=np.array([0, 100], dtype)))
    assert np.array_equal(found, np.where(numbers > 100, np.nan, numbers)[:, 1:5, 1:], equal_nan=True)


@pytest.mark.parametrize(
    ("about", "low", "high"),
    [
        ({"valid_range": np.float32([1, 10]), "scale_factor": np.float32(0.1)}, 10, 100),
        ({"valid_range": np.float32([202, 250]), "scale_factor": np.float32(0.5), "add_offset": 200.0}, 4, 100),
        ({"valid_range": np.int16([1, 10]), "scale_factor": np.float32(0.1)}, 1, 10),
        ({"valid_range": np.float32([0, 100]), "scale_factor": np.float32(1e-4)}, 0, 100),
        ({"valid_min": np.int16(30)}, 30, 130),
    ],
)
def test_a_valid_range_may_be_of_the_unpacked_values_or_have_one_end(tmp_path, about, low, high):
    numbers = np.random.default_rng(0).integers(0, 130, (2, 6, 7), "i2")
    found = read(written(tmp_path / "haze.nc", numbers, _FillValue=np.int16(-9999), **about))
    expected = np.where((low <= numbers) & (numbers <= high), numbers, np.nan)
    assert np.array_equal(found, expected[:, 1:5, 1:], equal_nan=True)
