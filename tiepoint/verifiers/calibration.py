"""Metadata is a claim: does the declared fill, scale and unit fit the pixels?"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tiepoint.contracts import geodesy
from tiepoint.contracts.audit import Evidence, audit, params_of, tool_of
from tiepoint.contracts.call import Pixels
from tiepoint.contracts.encodings import encodings_of
from tiepoint.contracts.indices import by_common_name
from tiepoint.contracts.premises import is_given
from tiepoint.contracts.ranks import percentile
from tiepoint.contracts.verdicts import Details, fatal, ok, unchecked
from tiepoint.state import REFLECTANCE, Encoding, Finding, Layer, Question, Repair, Scene, SetParams
from tiepoint.verifiers.piles import Pile, level_pile, piles_in, piles_in_one_band
from tiepoint.verifiers.scales import (
    INDEX_SCALES,
    LANDSAT_PACKING,
    REFLECTANCE_SCALES,
    Fit,
    Scale,
    index_fit,
    is_telling,
    largest_index,
    reflectance_fit,
)

_USUAL_FILLS = (-9999, -999, -99999, -999999, -32768, -32767, 32767, 65535, -3000, 9999)
SENTINEL_2_OFFSET = -0.1
_LIFTED_NUMBERS = 6000
_FINEST_LANDSAT_M = 14
_FEWEST_WHOLE = 8
_LEAST_IN_RADAR = 0.02
_RADAR = ("decibel", "power", "amplitude")

PLAUSIBLE: dict[tuple[str, str | None], tuple[float, float]] = {
    **{(quantity, None): (-0.25, 2.0) for quantity in REFLECTANCE},
    ("index", None): (-1.05, 1.05),
    ("temperature", "K"): (150, 400),
    ("temperature", "°C"): (-123, 127),
    ("temperature", "°F"): (-190, 260),
    ("elevation", "m"): (-11_000, 9_000),
    ("count", None): (0, np.inf),
    ("decibel", None): (-60, 40),
    ("power", None): (-1, 1e4),
}


def is_whole(stored: Pixels, dtype: str) -> bool:
    """Packed numbers stay whole when an export makes floats of them."""
    return "int" in dtype or (bool((stored == np.floor(stored)).all()) and len(np.unique(stored)) > _FEWEST_WHOLE)


@dataclass(frozen=True)
class Calibration:
    """A calibration step with the numbers that went in and came out."""

    seen: Evidence
    layer: Layer
    source: Layer
    encoding: Encoding

    @classmethod
    def at(cls, seen: Evidence, *quantities: str, layer: Layer | None = None) -> "Calibration | None":
        layer = layer or seen.layer
        if tool_of(layer) != "calibrate" or (source := seen.input("scene", layer)) is None:
            return None
        # The audits of a step come one after another, and share what is worked out of its sample.
        step: Calibration | None = seen.of_the_plan.get(cls)
        if not (step and step.seen is seen and step.layer is layer):
            step = seen.of_the_plan[cls] = cls(seen, layer, source, encodings_of(source, params_of(layer))[0])
        return step if not quantities or step.encoding.quantity in quantities else None

    @cached_property
    def stored(self) -> Pixels:
        """Band × pixel, where every band is observed and none is fill."""
        sample = self.seen.sample(self.source)
        fill = params_of(self.layer).get("fill", ())
        kept = np.isfinite(sample).all(axis=0)
        if fill:
            kept &= ~np.isin(sample, fill).all(axis=0)
        return sample.reshape(len(sample), -1).compress(kept.ravel(), axis=1)

    @property
    def piles(self) -> list[Pile]:
        return self.seen.kept(("piles", self.layer.id), self.source, self._piles)

    def _piles(self) -> list[Pile]:
        """Of numbers that may be fill."""
        if not self.stored.size or self.has_limits or self.encoding.quantity == "brightness":
            return []
        if self.encoding.quantity in _RADAR:
            # Backscatter is often clipped at both ends.
            return [pile for pile in piles_in(self.stored[0]) if not pile.is_a_limit and pile.share > _LEAST_IN_RADAR]
        if self.encoding.quantity in REFLECTANCE:
            return [level] if (level := level_pile(self.stored)) else piles_in_one_band(self.stored)
        return piles_in(self.stored[0])

    @cached_property
    def bands(self) -> dict[str, Pixels]:
        sample = self.seen.sample(self.layer)
        observed = sample.reshape(len(sample), -1).compress(np.isfinite(sample).all(axis=0).ravel(), axis=1)
        return by_common_name(self.layer.band_names, observed)

    @property
    def declared(self) -> bool:
        return self.encoding.basis != "convention"

    @property
    def is_vouched(self) -> bool:
        """By a row of the table of products, which is also where a user keeps a reply."""
        return self.encoding.origin.startswith("the table of products")

    @property
    def has_a_unit(self) -> bool:
        """Of its own, and not only the one that it is taken to be in."""
        return isinstance(self.source.data, Scene) and self.source.data.assets[0].encoding.unit is not None

    @property
    def dtype(self) -> str:
        return self.source.data.assets[0].dtype if isinstance(self.source.data, Scene) else "float32"

    @property
    def has_sentinel_2_scale(self) -> bool:
        return abs(self.encoding.scale - 1e-4) <= 1.1e-8 and self.encoding.offset in (0, SENTINEL_2_OFFSET)

    @property
    def has_limits(self) -> bool:
        """Its product says which numbers are measurements."""
        return self.encoding.is_backdrop or (self.declared and self.encoding.valid is not None)

    @property
    def is_uniform(self) -> bool:
        """All its bands have one scale."""
        return len({one.scale for one in encodings_of(self.source, params_of(self.layer))}) == 1

    @property
    def scales(self) -> tuple[Scale, ...]:
        return INDEX_SCALES if self.encoding.quantity == "index" else REFLECTANCE_SCALES

    def under(self, scale: float, offset: float | None = None) -> dict[str, Pixels]:
        """The bands as they would be with another scale or offset."""
        values = self.stored * np.float32(scale) + np.float32(self.encoding.offset if offset is None else offset)
        return by_common_name(self.source.band_names, values)

    def fit(self, scale: float, dimmest: float | None = None) -> Fit:
        """How well a scale suits the pixels. Sentinel-2's offset is tested apart, so it may be there or not."""
        return self.seen.kept(("fit", self.layer.id, scale, dimmest), self.source, lambda: self._fit(scale, dimmest))

    def _fit(self, scale: float, dimmest: float | None) -> Fit:
        if self.encoding.quantity == "index":
            return index_fit(self.source.band_names[0], self.stored * scale + self.encoding.offset)
        if not self.is_uniform:
            return reflectance_fit(self.bands) if scale == self.encoding.scale else Fit.IMPOSSIBLE
        fit = reflectance_fit(self.under(scale), dimmest)
        if fit == Fit.LIKELY or self.encoding.offset != SENTINEL_2_OFFSET:
            return fit
        return max(fit, reflectance_fit(self.under(scale, 0), dimmest))

    def is_finer_than(self, metres: float) -> bool:
        return (geodesy.pixel_size(self.source.raster_grid) or math.inf) < metres

    def is_given(self, name: str) -> bool:
        return name in params_of(self.layer) and is_given(name, self.layer, self.seen.given)

    def mend(
        self, problem: str, mended: str, params: dict[str, Any], *, settles: bool = False, **details: Any
    ) -> Finding:
        """A fatal finding with its repair, unless that would overrule the user."""
        if fixed := [name for name in params if name != "fill" and self.is_given(name)]:
            return self.ask(problem, f"Is the {fixed[0]} that was set right?", f"--set {fixed[0]}=VALUE")
        repair = Repair(text=mended, edits=(SetParams(layer=self.layer.id, params=params),), settles=settles)
        return fatal(problem, repair=repair, **details)

    def ask(self, problem: str, question: str, flag: str, *choices: str) -> Finding:
        return fatal(problem, question=Question(text=f"{problem} {question}", flag=flag, choices=choices))


@audit("physical.undeclared_fill", look="rehearsal", remedy="Treat the value as no data.")
def undeclared_fill(seen: Evidence) -> Finding | None:
    """No fill value is being taken for data: −9999 and its kin, or a border of zeros.

    One −9999 among a thousand pixels ruins a mean, and zero backscatter is darker than any water.
    """
    if not (step := Calibration.at(seen)):
        return None
    encoding, known = step.encoding, list(seen.params.get("fill", ()))
    low, high = PLAUSIBLE.get(
        (encoding.quantity, encoding.unit if encoding.quantity != "decibel" else None), (-1e4, 1e12)
    )
    sample = seen.sample(step.source)
    observed = max(1, np.isfinite(sample).all(axis=0).sum())
    fills = set()
    is_bounded = encoding.quantity == "index" and largest_index(step.source.band_names[0]) == high
    for band, summary in zip(sample, seen.summaries[step.source.id].bands, strict=True):
        for extreme in {summary.low or 0.0, summary.high or 0.0} - {0.0}:
            impossible = not low <= extreme * encoding.scale + encoding.offset <= high
            usual = extreme in _USUAL_FILLS or abs(extreme) > 1e19
            if not (usual or impossible):
                continue
            others = band[np.isfinite(band) & (band != extreme)]
            # The scale may itself be wrong yet, so a fill must also stand well apart from the other values.
            apart = not others.size or np.abs(others - extreme).min() > 0.2 * abs(extreme)
            repeated = others.size and (band == extreme).sum() > max(20, 0.002 * observed) and np.ptp(others) > 0
            odd_one_out = others.size and low <= np.median(others) * encoding.scale + encoding.offset <= high
            if (usual and (impossible or (apart and extreme < 0))) or (
                apart and impossible and (repeated or is_bounded) and odd_one_out
            ):
                fills.add(extreme)
    top = step.stored.max(initial=0)
    is_kelvin = encoding.unit == "K" and (not step.stored.any() or top * encoding.scale + encoding.offset > low)
    zero_is_real = encoding.quantity not in (*REFLECTANCE, "decibel") and not is_kelvin
    zeros = (sample == 0).all(axis=0).sum() / observed
    if not zero_is_real and zeros > (0.002 if len(sample) == 1 else 0):
        fills.add(0.0)
    for pile in () if seen.rehearsal else step.piles:
        # No clipping could have made a pile that the other values do not run up to.
        is_stray_zero = pile.number == 0 and not pile.is_a_limit and encoding.quantity in ("index", "temperature")
        if is_stray_zero or (pile.is_apart and pile.is_all_nines):
            fills.add(pile.number)
    if step.is_given("fill"):
        fills.discard(0.0)
    if fills := fills - set(known):
        values = " and ".join(f"{value:g}" for value in sorted(fills))
        return step.mend(
            f"{step.source.title} holds {values}, which is fill that the file does not declare.",
            f"The undeclared fill value {values} in {step.source.title} was treated as no data.",
            {"fill": [*known, *sorted(fills)]},
        )
    return ok("No undeclared fill was found.")


@audit("physical.scale", look="rehearsal", remedy="Use a scale in real use that fits; if there is none, ask.")
def scale(seen: Evidence) -> Finding | None:
    """Scaled reflectance, or a ready-made index, has the size that it must have.

    A scale that is missed, or applied twice, cancels in NDVI but not in EVI or in any threshold.
    """
    step = Calibration.at(seen, *REFLECTANCE, "index")
    if not step or not step.stored.size:
        return None
    encoding, title = step.encoding, step.source.title
    top = float(percentile(np.abs(step.stored), 99, by_row=True).max())
    details: Details = {
        "measured": f"stored numbers up to {top:.4g}, × {encoding.scale:.4g}",
        "expected": "about 0 to 1",
    }
    is_index = encoding.quantity == "index"
    if is_index and not largest_index(step.source.band_names[0]):
        return unchecked("This index has no fixed range to test its scale against.")
    if step.dtype == "uint8" and not step.declared and "scale" not in seen.params:
        if is_index:
            return step.ask(f"{title} holds 8-bit numbers.", "What turns them into the index?", "--set scale=VALUE")
        text = f"{title} holds 8-bit numbers, which were taken as brightness and not as reflectance."
        return step.mend(
            f"{title} holds 8-bit numbers.", text, {"scale": 1 / 255, "quantity": "brightness"}, settles=True
        )
    darkest = float(percentile(step.stored, 1, by_row=True).min())
    landsat = (step.source.sensor or "").startswith("landsat") and encoding.scale in (1, 1e-4) and not is_index
    if not step.source.sensor and not step.declared and encoding.scale in (1, 1e-4) and not is_index:
        is_coarse = not step.is_finer_than(_FINEST_LANDSAT_M)
        landsat = is_coarse and reflectance_fit(step.under(*LANDSAT_PACKING)) == Fit.LIKELY and not _could_be_snow(step)
    # Zero reflectance is 7,273 in Collection 2, and nothing but snow is that bright in every band.
    if landsat and darkest > _LIFTED_NUMBERS and not (step.declared and _could_be_snow(step)):
        basis = "against its metadata" if step.declared else "going by their size"
        mended = f"The values of {title} are Landsat Collection 2 Level-2 numbers, {basis}."
        params = dict(zip(("scale", "offset"), LANDSAT_PACKING, strict=True))
        return step.mend(f"{title} is not reflectance × 10,000.", mended, params, settles=not step.declared, **details)
    vouched = is_index or step.declared or "scale" in seen.params
    is_dark_somewhere = vouched or darkest * encoding.scale + encoding.offset < 0.6
    if step.fit(encoding.scale) > Fit.IMPOSSIBLE and is_dark_somewhere:
        return ok("The scale fits the pixels.", **details)
    problem = f"{title} is not {'an index' if is_index else 'reflectance'} at a scale of {encoding.scale:.4g}."
    # Numbers that are nowhere small may hold an offset, which no scale alone would undo.
    can_be_scaled = (is_dark_somewhere or encoding.scale == 1) and (is_index or darkest <= _LIFTED_NUMBERS)
    fitting = _best_scale(step, top) if can_be_scaled else None
    if fitting is None:
        return step.ask(problem, "Which scale (and offset) turns its numbers into that?", "--set scale=VALUE")
    how = "already scaled" if fitting.times == 1 else f"stored × {fitting.times:,}"
    params = {"scale": fitting.factor, **({"offset": 0.0} if fitting.times == 1 and encoding.offset else {})}
    basis = "against its metadata" if step.declared else "going by their size"
    return step.mend(
        problem, f"The values of {title} are {how}, {basis}.", params, settles=not step.declared, **details
    )


def _best_scale(step: Calibration, top: float) -> Scale | None:
    """The first in use that suits the pixels. Any other that does is a rival, which the answer is tried under."""
    if top <= 2 and step.encoding.scale != 1:
        return step.scales[0]
    fits = {one: step.fit(one.factor) for one in step.scales[1:]}
    likely = [one for one, fit in fits.items() if fit == Fit.LIKELY]
    usual = step.scales[1]
    if step.source.sensor and fits[usual] > Fit.IMPOSSIBLE and top > 300 and not is_telling(step.under(usual.factor)):
        return usual  # Dark ground is no reason to leave the mission's own scale.
    return next(iter(likely), usual if fits[usual] > Fit.IMPOSSIBLE and top > 300 else None)


def _could_be_snow(step: Calibration) -> bool:
    """Snow is dark in the shortwave infrared, and no brighter in the near infrared than in visible light."""
    middle = {name: float(np.median(pixels)) for name, pixels in step.bands.items() if pixels.size}
    visible = max((middle.get(name, 0) for name in ("blue", "green", "red")), default=0)
    return 0 < visible < 1.2 and middle.get("nir", 0) <= visible and not {"swir16", "swir22"} & middle.keys()


@audit("physical.radar_unit", look="rehearsal", remedy="Read the numbers as what they are; ask if that is unclear.")
def radar_unit(seen: Evidence) -> Finding | None:
    """Radar numbers are in the unit that they are taken to be in: dB, linear power, or calibrated amplitude.

    Every power is above any threshold in dB, and uncalibrated amplitude is not backscatter at all.
    """
    step = Calibration.at(seen, *_RADAR)
    if not step or not step.stored.size:
        return None
    values = step.stored * step.encoding.scale + step.encoding.offset
    values = values[:, (values != 0).any(axis=0)]
    if not values.size:
        return None
    unit, title = step.encoding.quantity, step.source.title
    middle = float(np.median(values, axis=1).min())
    details: Details = {
        "measured": f"median {middle:.3g}",
        "expected": "about −30 to −5 in dB, or 0.001 to 0.3 in power",
    }
    if not -55 < middle < 3:
        text = f"{title} holds uncalibrated or rescaled radar numbers (median {middle:.4g}), not backscatter."
        return fatal(f"{text} Use a calibrated, terrain-corrected product, or give --set scale=VALUE.", **details)
    found = "decibel" if middle < -1 else "power" if unit == "decibel" else unit
    cross = any(band in ("vh", "hv") for band in step.source.band_names)
    if found == "power" and not step.declared and middle > (0.09 if cross else 0.5):
        problem = f"{title} is too bright for linear power, and could be amplitude."
        return step.ask(problem, "Which is it?", "--quantity", "power", "amplitude", "db")
    if found != unit:
        names = {"decibel": "dB", "power": "linear power", "amplitude": "amplitude"}
        mended = f"The values of {title} are {names[found]}" + (
            f", not {names[unit]} as stated." if step.declared else ", going by their size."
        )
        settles = not step.declared and "quantity" not in seen.params
        return step.mend(f"{title} is not in {names[unit]}.", mended, {"quantity": found}, settles=settles, **details)
    return ok("The radar unit fits the pixels.", **details)
