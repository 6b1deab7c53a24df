"""The typed geospatial state. A layer says what its pixels mean and how to compute them, and holds none."""

import hashlib
import json
from functools import cached_property
from typing import Literal

from pydantic import JsonValue

from tiepoint.state.base import Frozen, Interval, Note
from tiepoint.state.grid import Grid
from tiepoint.state.scene import Band, InSpace, InTime, Modality, Orbit, Quantity, Scene, Vector

NO, PERHAPS, PROBABLY, YES = 0.0, 0.25, 0.75, 1.0
"""The grades of a mask. Over a half is yes; the middle two flip when a threshold moves within reason.

`and` is the minimum, `or` the maximum and `not` one minus, so a range follows any mask through any logic.
NaN is unobserved.
"""

_as_text = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class Derivation(Frozen):
    """A tool, its parameters and the ids of its inputs."""

    tool: str
    version: int
    params: dict[str, JsonValue]
    inputs: dict[str, str | tuple[str, ...]]
    references: dict[str, str | tuple[str, ...]] = {}
    """Layers of which only the metadata is used."""

    @cached_property
    def parents(self) -> tuple[str, ...]:
        groups = ((ids,) if isinstance(ids, str) else ids for ids in self.inputs.values())
        return tuple(dict.fromkeys(parent for group in groups for parent in group))


class Fingerprint(Frozen):
    """What a source held when it was used. Size and time reveal a change during the run without hashing again."""

    file: str
    digest: str
    """SHA-256, or the ETag and size of a remote file."""
    size: int
    modified_ns: int


class Provenance(Frozen):
    sources: tuple[Fingerprint, ...] = ()
    scenes: tuple[str, ...] = ()
    resamplings: int = 0
    """How often the pixels were resampled with loss."""


class Layer(Frozen):
    """A raster (time × band × y × x), a vector, or a measured value or table."""

    kind: Literal["raster", "vector", "value"]
    data: Scene | Vector | Derivation
    title: str
    """What it is, in a few words: "change in NBR"."""
    means: str | None = None
    """What the plan claims that it stands for, such as `burn`. Audits hold it to that."""

    grid: Grid | None = None
    region: str | None = None
    """Id of the vector layer that it was clipped to. Measures weigh each pixel by the part inside."""
    times: tuple[Interval, ...] = ()
    """Empty when unknown."""
    role: Literal["before", "after"] | None = None

    modality: Modality = "unknown"
    sensor: str | None = None
    orbit: Orbit | None = None
    bands: tuple[Band, ...] = ()
    quantity: Quantity = "unknown"
    unit: str | None = None
    in_time: InTime = "instant"
    in_space: InSpace = "level"
    is_discrete: bool = False
    is_change: bool = False
    classes: dict[int, str] = {}

    tolerance: float = 0.0
    """How far a pixel's value may be off for want of better calibration, in its own unit."""
    area_error: float = 0.0
    """For a mask: the share by which its method's area was found to be off on real events, beyond its grades."""
    clouds: Literal["unscreened", "quality_band", "pixels"] | None = None
    """How clouds were left out. None where they do not matter."""
    assumptions: tuple[Note, ...] = ()
    provenance: Provenance = Provenance()

    @cached_property
    def id(self) -> str:
        """A hash of the recipe and the sources' contents."""
        recipe = [self.data.model_dump(mode="json"), self.means, [file.digest for file in self.provenance.sources]]
        return hashlib.sha256(_as_text(recipe).encode()).hexdigest()[:16]

    @cached_property
    def parents(self) -> tuple[str, ...]:
        return self.data.parents if isinstance(self.data, Derivation) else ()

    @cached_property
    def band_names(self) -> tuple[str, ...]:
        return tuple(band.name for band in self.bands)

    @property
    def raster_grid(self) -> Grid:
        if self.grid is None:
            raise TypeError(f"{self.title} is not a raster")
        return self.grid

    @property
    def span(self) -> Interval | None:
        if not self.times:
            return None
        return Interval(start=min(time.start for time in self.times), end=max(time.end for time in self.times))
