"""Spectral indices as data: spyndex's catalogue, with band letters turned into common names."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, TypeVar

from tiepoint.contracts.formula import Formula

T = TypeVar("T")

_BAND_OF_LETTER = {
    "A": "coastal", "B": "blue", "G": "green", "G1": "green05", "Y": "yellow", "R": "red", "RE1": "rededge1",
    "RE2": "rededge2", "RE3": "rededge3", "N": "nir", "N2": "nir08", "WV": "nir09", "S1": "swir16", "S2": "swir22",
    "VV": "vv", "VH": "vh", "HH": "hh", "HV": "hv",
}  # fmt: skip

STAND_INS = {"nir": ("nir08",), "nir08": ("nir",)}
"""Bands close enough to serve for one that is missing. The answer says when one did."""

_CENTRES_NM = {
    "coastal": 443, "blue": 480, "green05": 531, "green": 560, "yellow": 605, "red": 665, "rededge1": 705,
    "rededge2": 740, "rededge3": 783, "nir": 842, "nir08": 865, "nir09": 945, "swir16": 1610, "swir22": 2200,
}  # fmt: skip

# Not in the catalogue. The two NWIs are IC-EO's; crop spectroscopy gives the same names to ratios around 970 nm.
_OTHERS = {
    "WBI": ("Water Band Index", "nm_900 / nm_970"),
    "NWI-1": ("Normalized Water Index 1", "(nir - swir16) / (nir + swir16)"),
    "NWI-2": ("Normalized Water Index 2", "(nir - swir22) / (nir + swir22)"),
}

# The catalogue shares one default of L among all indices; these are their authors' values.
_CONSTANTS = {"SAVI": {"L": 0.5}, "GSAVI": {"L": 0.5}, "SARVI": {"L": 0.5}, "MNLI": {"L": 0.5}, "IBI": {"L": 0.5}}

# Half-vegetated land, at which an index's sensitivity to its bands is taken.
_TYPICAL = {
    "coastal": 0.04, "blue": 0.05, "green05": 0.07, "green": 0.08, "yellow": 0.078, "red": 0.075, "rededge1": 0.12,
    "rededge2": 0.22, "rededge3": 0.27, "nir": 0.3, "nir08": 0.31, "nir09": 0.31, "swir16": 0.22, "swir22": 0.14,
    "vv": 0.1, "hh": 0.1, "vh": 0.02, "hv": 0.02,
}  # fmt: skip


@dataclass(frozen=True)
class Index:
    name: str
    long_name: str
    formula: Formula
    domain: str | None = None
    """What the catalogue says it is for: water, burn, vegetation and so on."""

    @property
    def bands(self) -> tuple[str, ...]:
        return self.formula.names

    @property
    def limits(self) -> tuple[float, float] | None:
        """The values that it can take, where its form bounds them."""
        return (-1.0, 1.0) if self.formula.is_normalised_difference else None

    def tolerance(self, per_band: float) -> float:
        """How far the index moves over typical land when each band is off by `per_band`."""
        typical = {band: _TYPICAL.get(band, 0.3) for band in self.bands}
        centre = self.formula(typical)
        moves = [float(self.formula({**typical, band: typical[band] + per_band}) - centre) for band in self.bands]
        return math.hypot(*(move for move in moves if math.isfinite(move)))


@cache
def catalogue() -> Mapping[str, Index]:
    """Every index that reflectance or backscatter alone can give, by name."""
    import spyndex

    defaults: dict[str, Any] = {name: constant.default for name, constant in spyndex.constants.items()}
    indices = {}
    for name, entry in spyndex.indices.items():
        meanings = {**defaults, **_CONSTANTS.get(name, {}), **_BAND_OF_LETTER}
        if all(meanings.get(symbol) is not None for symbol in entry.bands):
            indices[name] = Index(
                name, entry.long_name, Formula.parse(entry.formula, meanings), entry.application_domain
            )
    return indices | {name: Index(name, long, Formula.parse(text)) for name, (long, text) in _OTHERS.items()}


@lru_cache(maxsize=256)
def find_index(name: str) -> Index | None:
    """By exact name or, failing that, in any letter case."""
    indices = catalogue()
    return indices.get(name) or next((index for key, index in indices.items() if key.lower() == name.lower()), None)


def band_for(wanted: str, available: Iterable[str]) -> str | None:
    """The band itself, its stand-in or, among narrow bands named `nm_970`, the one nearest in wavelength."""
    return _band_for(wanted, tuple(available))


@lru_cache(maxsize=1024)
def _band_for(wanted: str, names: tuple[str, ...]) -> str | None:
    if wanted in names:
        return wanted
    if found := next((name for name in STAND_INS.get(wanted, ()) if name in names), None):
        return found
    centre, reach = (_nanometres(wanted), 10) if wanted.startswith("nm_") else (_CENTRES_NM.get(wanted), 25)
    narrow = [(abs(nm - centre), name) for name in names if centre and (nm := _nanometres(name))]
    return min(narrow)[1] if narrow and min(narrow)[0] <= reach else None


def _nanometres(name: str) -> int | None:
    return int(name[3:]) if name.startswith("nm_") and name[3:].isdecimal() else None


def by_common_name(names: Sequence[str], values: Iterable[T]) -> dict[str, T]:
    """Values by their bands' names, and by every common name that one of them can serve as."""
    named = dict(zip(names, values, strict=True))
    return {**{common: named[found] for common, found in _serving(tuple(names))}, **named}


@lru_cache(maxsize=256)
def _serving(names: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    return tuple((common, found) for common in _CENTRES_NM if (found := band_for(common, names)))
