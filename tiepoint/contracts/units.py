"""Units of metadata and measured values. Pixels never carry one themselves."""

import re
from functools import cache
from typing import Any

from tiepoint.contracts.errors import Refusal

# The spelling used in answers, what Pint calls it, and its name in a sentence.
_UNITS = {
    "ha": ("hectare", "hectares"),
    "km²": ("kilometer ** 2", "square kilometres"),
    "m²": ("meter ** 2", "square metres"),
    "acres": ("43560 * foot ** 2", "acres"),  # Pint's own acre is the US survey one
    "mi²": ("mile ** 2", "square miles"),
    "ft²": ("foot ** 2", "square feet"),
    "%": ("percent", "percent"),
    "°C": ("degC", "degrees Celsius"),
    "°F": ("degF", "degrees Fahrenheit"),
    "K": ("kelvin", "kelvin"),
    "°": ("degree", "degrees"),
    "m": ("meter", "metres"),
    "ft": ("foot", "feet"),
    "km": ("kilometer", "kilometres"),
    "mi": ("mile", "miles"),
}
_SPELLINGS = {
    "ha": "hectare|hectares", "km²": "km2|km^2|sq km|sqkm|square kilometres|square kilometers",
    "m²": "m2|m^2|sq m|sqm|square metres|square meters", "acres": "acre|ac", "mi²": "mi2|sq mi|square miles",
    "ft²": "ft2|sq ft|square feet", "%": "percent|per cent", "°C": "c|°c|degc|celsius", "°F": "f|°f|degf|fahrenheit",
    "K": "k|kelvin", "°": "deg|degree|degrees", "m": "metre|metres|meter|meters", "ft": "foot|feet",
    "km": "kilometre|kilometres|kilometer|kilometers", "mi": "mile|miles", "dB": "db", "days": "day", "USD": "$",
    "EUR": "€", "GBP": "£", "inch": "in|inches", "mm": "millimetres|millimeters", "pixels": "pixel|px",
    "m³": "m3|m^3|cubic metres|cubic meters", "km³": "km3|km^3",
}  # fmt: skip
# Exact by definition. Most answers are areas, and Pint takes longer to load than a small question does to answer.
_SQUARE_METRES = {"ha": 1e4, "km²": 1e6, "m²": 1.0, "acres": 4046.8564224, "mi²": 2_589_988.110336, "ft²": 0.09290304}
_PER_DAY = {"s": 86_400, "second": 86_400, "min": 1440, "h": 24, "hr": 24, "hour": 24, "d": 1, "day": 1, "days": 1}
_RATE = re.compile(r"(.+?)(?:\s*(?:/|per )\s*([a-z]+)|[ .]([a-z]+)(?:\*\*|\^)?-1)")
_KELVIN = {"K": (1.0, 0.0), "°C": (1.0, 273.15), "°F": (5 / 9, 459.67 * 5 / 9)}
"""The size of a degree, and where its scale begins."""
AREA_UNITS = tuple(_SQUARE_METRES)
METRES = {"mm": 1e-3, "cm": 1e-2, "m": 1.0, "km": 1e3, "inch": 0.0254, "ft": 0.3048}


def spelt(unit: str) -> str:
    """A unit as answers spell it, such as `USD/acres` for "$ per acre". One that is not known stays as it is."""
    parts = (part.strip() for part in re.split(r"/| per ", unit))
    return "/".join(
        next((own for own, others in _SPELLINGS.items() if part.lower() in others.split("|")), part) for part in parts
    )


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    registry.define(f"international_acre = {_UNITS['acres'][0]}")
    return registry


def _spelling(unit: str) -> str:
    return "international_acre" if unit == "acres" else _UNITS.get(unit, (unit,))[0]


def is_a_rate(unit: str | None) -> bool:
    """It is per second, minute, hour or day."""
    match = _RATE.fullmatch((unit or "").strip())
    return bool(match and (match[2] or match[3]) in _PER_DAY)


def over_a_day(rate: str) -> tuple[float, str]:
    """How many of a rate's units of time a day holds, and the unit of its sum."""
    match = _RATE.fullmatch(rate.strip())
    if not match or (per_day := _PER_DAY.get(match[2] or match[3])) is None:
        raise Refusal("unit.incompatible", f"{rate or 'A value with no unit'} is no rate in time, so it has no sum.")
    return per_day, as_a_depth(match[1])


def as_a_depth(unit: str) -> str:
    """A kg of water on a m² is a mm deep. A rate is written with a stroke, and any other unit stays as it is."""
    if (rate := _RATE.fullmatch(unit.strip())) and (per := rate[2] or rate[3]) in _PER_DAY:
        return f"{as_a_depth(rate[1])}/{'h' if per == 'hr' else per}"
    return "mm" if re.fullmatch(r"kg[ ./]*m(\*\*|\^)?(-?2|²)", unit, re.IGNORECASE) else unit


def unit_name(unit: str) -> str:
    return _UNITS[unit][1] if unit in _UNITS else unit


def convert(value: float, unit: str, to: str, *, difference: bool = False) -> float:
    """`value` in another unit. A difference of temperatures is scaled but not shifted."""
    if (unit := as_a_depth(unit)) == (to := as_a_depth(to)):
        return value
    if unit in _SQUARE_METRES and to in _SQUARE_METRES:
        return value * _SQUARE_METRES[unit] / _SQUARE_METRES[to]
    if unit in _KELVIN and to in _KELVIN:
        (step, zero), (new_step, new_zero) = _KELVIN[unit], _KELVIN[to]
        return value * step / new_step if difference else round((value * step + zero - new_zero) / new_step, 11)
    import pint

    def converted(number: float) -> float:
        return float(_registry().Quantity(number, _spelling(unit)).to(_spelling(to)).magnitude)

    try:
        return converted(value) - converted(0) if difference else converted(value)
    except (pint.PintError, ValueError, TypeError) as error:
        raise Refusal(
            "unit.incompatible", f"A value in {unit_name(unit)} cannot be given in {unit_name(to)}."
        ) from error
