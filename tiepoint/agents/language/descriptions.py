"""Tools as a model or a person reads of them: purpose, parameters, an example, and a trained model's card."""

import inspect
import math
import re
from collections import Counter
from dataclasses import asdict, dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from tiepoint.agents.language.program_api import OWN_FUNCTIONS, ProgramApi
from tiepoint.contracts.tool import TOOLS, ModelCard, Tool

# For the tools whose required arguments do not say enough.
_EXAMPLES = {
    "find": 'find("NDVI", on="2021-06")',
    "query": 'query(\'area(layer("burn"), by=features("parcels"))\')',
    "source": 'source("after", ["red", "nir"])',
    "data": 'data("prices.json")',
    "anomaly": 'anomaly(series, "2022-06-01", "2022-06-30")',
    "as_colours": 'as_colours(scene, ["nir", "red", "green"])',
    "band": 'band(scene, "nir")',
    "classify": 'classify(layer, [0.2, 0.5], ["bare", "sparse", "dense"])',
    "compare": 'compare(first, second, ["after", "before"], claim="greater")',
    "convert": 'convert(measured, "ha")',
    "description": 'description("4 bands")',
    "find_patches": "find_patches(mask, min_ha=1)",
    "index": 'index(scene, "NDVI")',
    "is_class": "is_class(layer, [10, 95])",
    "mean_of_a_year": "mean_of_a_year(layers, usual, counts, months=[0, 1], weights=[1, 1], wholes=[30, 31])",
    "pixels_as_rate": 'pixels_as_rate(layer, "mm/day", days=8)',
    "same_patches": 'same_patches(table, {"patch 1": 22800})',
    "statistic": 'statistic(layer, statistic="max")',
    "tabulate": 'tabulate(total, parts, ["north", "south"])',
    "threshold": 'threshold(layer, ">", 0.4)',
    "written_value": 'written_value(like, 10, "mm")',
}
# For any other tool that requires a parameter of this name.
_EXAMPLE_VALUES = {
    "codes": '{"forest": 1, "other": 0}',
    "column": '"class"',
    "dates": '[["2021-06-01", 18779, 18779]]',
    "days": "[18779, 19144]",
    "first": '"2022-06-01"',
    "key": '"zone"',
    "key_names": '["zone"]',
    "label": '"north"',
    "labels": '["north", "south"]',
    "last": '"2022-06-30"',
    "metres": "100",
    "name": '"forest"',
    "names": '["mean", "max"]',
    "reducer": '"max"',
    "spans": "[[18779, 18780], [18780, 18781]]",
    "starts": "[18779]",
    "unit": '"°C"',
    "year": "0",
}
_ENDINGS = re.compile(r"(?<=\w{3})(ing|ed|es|s|e)$")


@dataclass(frozen=True)
class Description:
    name: str
    kind: str
    purpose: str
    parameters: tuple[str, ...]
    example: str
    model: ModelCard | None = None

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"

    def __str__(self) -> str:
        lines = [self.signature, self.purpose, f"Example: {self.example}"]
        for heading, value in asdict(self.model).items() if self.model else ():
            said = value if isinstance(value, str) else ", ".join(value)
            lines.append(f"{heading.replace('_', ' ').capitalize()}: {said}")
        return "\n  ".join(lines)


def _type(hint: Any) -> str:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _type(parts[0])
    if origin is Literal:
        return "|".join(f'"{part}"' for part in parts)
    if origin in (Union, UnionType):
        return "|".join(_type(part) for part in parts if part is not NoneType)
    return f"[{_type(parts[0])}]" if origin in (tuple, list) else "value" if hint is Any else str(hint.__name__)


def _parameter(name: str, kind: str, required: bool, default: object = None) -> str:
    return f"{name}: {kind}" + ("" if required else f" = {default!r}".replace("'", '"'))


def _of_tool(tool: Tool) -> Description:
    parameters, example = [], list[str]()
    for name in tool.arguments:
        if held := tool.inputs.get(name):
            parameters.append(_parameter(name, f"[{held.kind}]" if held.many else held.kind, held.required))
            is_by_name = any("=" in earlier for earlier in example)
            example += [f"{name}={name}" if is_by_name else name] * held.required
        else:
            field = tool.parameters.model_fields[name]
            parameters.append(_parameter(name, _type(field.annotation), field.is_required(), field.default))
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
            value = f'"{choices[0]}"' if choices else _EXAMPLE_VALUES.get(name, name)
            example += [f"{name}={value}"] * field.is_required()
    call = tool.example or _EXAMPLES.get(tool.name) or f"{tool.name}({', '.join(example)})"
    return Description(tool.name, tool.kind, " ".join(tool.doc.split()), tuple(parameters), call, tool.card)


def _of_own(name: str) -> Description:
    function = getattr(ProgramApi, name)
    _, *taken = inspect.signature(function).parameters.values()
    parameters = [_parameter(one.name, _type(one.annotation), one.default is one.empty, one.default) for one in taken]
    example = _EXAMPLES.get(name) or f"{name}({', '.join(one.name for one in taken if one.default is one.empty)})"
    return Description(name, "program", " ".join(function.__doc__.split()), tuple(parameters), example)


def described() -> dict[str, Description]:
    """A program's own functions, then the tools by name."""
    tools = map(_of_tool, sorted(TOOLS, key=lambda tool: tool.name))
    return {one.name: one for one in (*map(_of_own, OWN_FUNCTIONS), *tools)}


def _stems(text: str) -> set[str]:
    return {_ENDINGS.sub("", word) for word in re.findall(r"[a-z]{3,}", text.lower())}


def matching(words: str) -> list[tuple[float, Description]]:
    """Those that share words with the text, best first. A rare word counts for more, and one in the name for most."""
    tools = list(described().values())
    stems = {
        one.name: _stems(f"{one.name} {one.purpose} {' '.join(one.model.classes) if one.model else ''}")
        for one in tools
    }
    counts, wanted = Counter(stem for held in stems.values() for stem in held), _stems(words)

    def weight(one: Description) -> float:
        shared = wanted & stems[one.name]
        return sum(math.log(len(tools) / counts[stem]) * (1 + 2 * (stem in _stems(one.name))) for stem in shared)

    return sorted(((score, one) for one in tools if (score := weight(one))), key=lambda pair: -pair[0])
