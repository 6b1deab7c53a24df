"""An audit judges one step from its metadata, summary and sample. It knows nothing of the tool's code."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from tiepoint.contracts.call import Pixels
from tiepoint.contracts.indices import by_common_name
from tiepoint.contracts.registry import Registry
from tiepoint.contracts.verdicts import Check
from tiepoint.state import Box, Derivation, Finding, Goal, Inventory, Layer, Result, Summary

T = TypeVar("T")


@dataclass(frozen=True)
class Demands:
    """What the question wants of one of its values."""

    unit: str | None = None
    statistic: str | None = None
    tests: tuple[tuple[str, float], ...] = ()
    """The operator and the number of each test of pixels."""
    is_of_the_whole: bool = False
    """It reaches past any area that was given."""
    has_a_place: bool = False


@dataclass(frozen=True)
class Evidence:
    """A step's layer, and all that is known of the layers before it."""

    layer: Layer
    table: Mapping[str, Layer]
    goal: Goal | None
    """What the query's layer behind this step asks for: its subject, dates and sensor. None for a plan alone."""
    is_answer: bool
    indispensable: bool
    """With nothing observed in this layer there could be no answer."""
    given: Collection[str]
    """Settings that the user fixed, which no repair may change."""
    area_given: bool
    """The user asked about an outline or a box, and not about all of the imagery."""
    rehearsal: bool
    """Only a few windows have been seen, so it takes overwhelming evidence to propose a repair."""
    summaries: Mapping[str, Summary]
    results: Mapping[str, Result]
    samples: Callable[[str], Pixels]
    inventory: Inventory
    """All that the inputs hold, whether or not the plan reads it."""
    demands: Demands = Demands()
    is_compiled: bool = False
    """The recipes wrote the plan, and have given each input its role."""
    stored: Callable[[str], Result | None] = lambda _: None
    """A layer's result with its payload, which `results` leaves out."""
    of_the_plan: dict[object, Any] = field(default_factory=dict, repr=False, compare=False)
    """What `once` has found. The steps of one look share it."""
    of_the_samples: dict[Hashable, Any] = field(default_factory=dict, repr=False, compare=False)
    """What `kept` has found. It lasts as long as the samples do."""
    tool: str | None = field(init=False)
    """None for a source. Most audits ask for it first, and go no further."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "tool", tool_of(self.layer))

    def once(self, survey: Callable[["Evidence"], T]) -> T:
        """Something that is the same for every step. A long series is too long to go through again for each."""
        if survey not in self.of_the_plan:
            self.of_the_plan[survey] = survey(self)
        found: T = self.of_the_plan[survey]
        return found

    def kept(self, name: Hashable, of: Layer, find: Callable[[], T]) -> T:
        """Something small that follows from a layer's sample alone, which audits and premises both want."""
        key = name, of.id, of.id in self.summaries and self.stride(of)
        found: tuple[T] = self.of_the_samples.get(key) or self.of_the_samples.setdefault(key, (find(),))
        return found[0]

    def successors(self) -> list[Layer]:
        """The layers that have this one as their first input."""
        return self.once(_by_first_input).get(self.layer.id, [])

    @property
    def params(self) -> Mapping[str, Any]:
        return params_of(self.layer)

    @property
    def result(self) -> Result | None:
        return self.results.get(self.layer.id)

    @property
    def is_series(self) -> bool:
        """Whether the step gathers a value from each of several dates."""
        return self.tool in ("series", "by_date")

    @property
    def pair(self) -> tuple[Layer, Layer] | None:
        """The step's `before` and `after` arguments, if it has them."""
        before = self.input("before")
        return (before, after) if before and (after := self.input("after")) else None

    def input(self, argument: str, of: Layer | None = None) -> Layer | None:
        data = (of or self.layer).data
        found = data.inputs.get(argument) if type(data) is Derivation else None
        return self.table[found] if isinstance(found, str) else None

    def lineage(self, of: Layer | None = None) -> Iterator[Layer]:
        """A layer and all that its pixels come from, nearest first."""
        queue = [(of or self.layer).id]
        met = set(queue)
        for layer in queue:
            yield self.table[layer]
            queue += [parent for parent in self.table[layer].parents if parent not in met]
            met.update(self.table[layer].parents)

    def trunk(self, of: Layer | None = None) -> Iterator[Layer]:
        """A layer, its first input, that one's first input, and so on to a source."""
        layer = of or self.layer
        yield layer
        if layer.parents:
            yield from self.trunk(self.table[layer.parents[0]])

    def sample(self, of: Layer | None = None) -> Pixels:
        """Band × y × x on a regular lattice: every pixel of a small raster. Layers on one grid share the lattice."""
        key = (of or self.layer).id
        step = self.stride(of) // self.summaries[key].stride if key in self.summaries else 1
        sample: Pixels = self.samples(key)[0, :, ::step, ::step]
        return sample

    def stride(self, of: Layer | None = None) -> int:
        """From one row or column of the sample to the next, in the layer's pixels."""
        summary = self.summaries[(of or self.layer).id]
        return self.once(_widest_strides).get(summary.box, summary.stride)

    def bands(self, of: Layer | None = None) -> dict[str, Pixels]:
        """The sample by band name. Either near-infrared band answers to `nir`."""
        return by_common_name((of or self.layer).band_names, self.sample(of))

    def asked_about(self) -> NDArray[np.bool_]:
        """Which of the sample's observed pixels lie in the area asked about, where the plan clips this layer to one."""
        clips = (one for one in self.successors() if one.region and one.grid)
        clipped = next((one for one in clips if one.id in self.summaries), self.layer)
        inside: NDArray[np.bool_] = np.isfinite(self.sample(clipped)[0])
        return inside


def _by_first_input(seen: Evidence) -> dict[str, list[Layer]]:
    found: dict[str, list[Layer]] = {}
    for layer in seen.table.values():
        if layer.parents:
            found.setdefault(layer.parents[0], []).append(layer)
    return found


def _widest_strides(seen: Evidence) -> dict[Box, int]:
    """A long series' dates have thinner samples than what is made of them, and an audit must find both alike."""
    summaries = sorted((seen.summaries[key] for key in seen.table if key in seen.summaries), key=lambda one: one.stride)
    return {summary.box: summary.stride for summary in summaries}


def tool_of(layer: Layer) -> str | None:
    return data.tool if type(data := layer.data) is Derivation else None


def params_of(layer: Layer) -> Mapping[str, Any]:
    return layer.data.params if isinstance(layer.data, Derivation) else {}


Judge = Callable[[Evidence], Finding | None]
Look = Literal["plan", "rehearsal", "pass"]


@dataclass(frozen=True)
class Audit:
    check: Check
    judge: Judge
    look: Look


AUDITS: Registry[Audit] = Registry("audit")


def audit(code: str, *, remedy: str, look: Look = "pass") -> Callable[[Judge], Judge]:
    """Register a function as an audit. It sees every step, and returns None for those that it has no business with.

    Args:
        code: Stable, and starting with the family: `physical.false_offset`.
        remedy: What happens when it fires, for the docs.
        look: The earliest time at which it can judge: on the `plan`'s metadata, on a `rehearsal` of a few windows
            (and again afterwards), or on the finished `pass`.
    """

    def register(judge: Judge) -> Judge:
        AUDITS.add(code, Audit(Check.documented(code, judge, remedy), judge, look))
        return judge

    return register
