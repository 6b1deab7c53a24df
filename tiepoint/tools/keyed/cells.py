"""A keyed table, and how it travels between steps as a `Result`."""

import math
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, repeat
from operator import itemgetter
from typing import Any, Literal, NamedTuple, cast, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json, to_json

from tiepoint.contracts import limits
from tiepoint.contracts.calendar import Per
from tiepoint.contracts.call import Call
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.geodesy import Floats
from tiepoint.contracts.gives import merged
from tiepoint.contracts.long_tables import FIRST_ROWS, LISTERS, UNLISTED
from tiepoint.contracts.verdicts import CANNOT_TELL, TOO_CLOSE
from tiepoint.contracts.words import amount, listed, percent
from tiepoint.state import NO, PERHAPS, PROBABLY, YES, Layer, Range, Result, Row

ALL = "\0"
"""In place of a key: all of them together, as measured and not as added up."""
TIME_KEYS = ("date", *get_args(Per))
WHOLE = 0.995
"""Observed to this share, ground counts as wholly seen: outlines and pixels never agree exactly."""

_SHOWN = ("feature", "covered", "partial", "used", "rank", "percent", "dates", "from", "to", "contenders", "measured")


class Cell(NamedTuple):
    """One row. A yes or no is 1 or 0, so that ranges go through logic as they go through arithmetic."""

    keys: tuple[str, ...] = ()
    value: float | None = None
    low: float = -math.inf
    high: float = math.inf
    least: float = -math.inf
    most: float = math.inf
    """With `least`, the range once the ground that was not seen is taken in."""
    observed: float | None = None
    kept: float = YES
    """How surely it passed the filters so far, as a mask's grades. `NO` is a row that too little was seen of."""
    about: dict[str, Any] = {}
    """Its `text`, its `start` and `end` in days, and columns to show."""

    @classmethod
    def exact(cls, keys: tuple[str, ...], value: float | None, **about: Any) -> "Cell":
        return cls(keys, about=about) if value is None else cls(keys, value, value, value, value, value, about=about)

    @classmethod
    def of(cls, keys: tuple[str, ...], result: Result, **about: Any) -> "Cell":
        if isinstance(result.value, str) or result.value is None:
            return cls(keys, observed=result.observed, about=about | ({"text": result.value} if result.value else {}))
        value = float(result.value)
        low, high = (result.range.low, result.range.high) if result.range else (value, value)
        cell = cls(keys, value, low, high, low, high, result.observed, about=about)
        return cell.bounding(-1 if "at_most" in result.facts else "at_least" in result.facts)

    @property
    def is_used(self) -> bool:
        """It has a value, and its date was clear enough to count."""
        return self.value is not None and self.about.get("used", True)

    def bounding(self, way: int) -> "Cell":
        """Of a value that the ground which was not seen could only raise (1), or only lower (-1)."""
        if not way or (self.observed or 0) >= WHOLE:
            return self
        return self._replace(most=math.inf) if way > 0 else self._replace(least=-math.inf)

    def scaled(self, factor: float, shift: float = 0) -> "Cell":
        """`factor` is positive."""
        ends = {name: getattr(self, name) * factor + shift for name in ("low", "high", "least", "most")}
        return self._replace(value=None if self.value is None else self.value * factor + shift, **ends)

    def noting(self, **about: Any) -> "Cell":
        return tuple.__new__(Cell, (*self[:-1], self.about | about))

    def under(self, keys: tuple[str, ...], /, **about: Any) -> "Cell":
        """With other keys, and more noted."""
        return tuple.__new__(Cell, (keys, *self[1:-1], self.about | about))


_NUMBERS = Cell._fields[1:-1]
_MAY_BE_NONE = ("value", "observed")
UNSAID: Any = object()
"""In a column of what is noted: nothing, for this cell."""


@dataclass(frozen=True, eq=False)
class Columns(Sequence[Cell]):
    """Cells as arrays, so that a table of zones by dates is stored, joined and sorted without making each of them."""

    keys: list[tuple[str, ...]]
    numbers: Floats
    """A row for each of a cell's numbers, with NaN for None."""
    about: dict[str, list[Any]]

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> "Columns":
        if isinstance(cells, Columns):
            return cells
        keys, *numbers, abouts = zip(*cells, strict=True) if cells else [()] * len(Cell._fields)
        about = {name: [one.get(name, UNSAID) for one in abouts] for name in dict.fromkeys(chain(*abouts))}
        return cls(list(keys), np.array(numbers, float), about)

    @classmethod
    def joined(cls, parts: Sequence[Sequence[Cell]]) -> "Columns":
        if not any(isinstance(part, Columns) for part in parts):
            return cls.of(list(chain(*parts)))
        each = list(map(cls.of, parts))
        about = {
            name: list(chain(*(one.noted(name, UNSAID) for one in each)))
            for name in dict.fromkeys(chain(*(one.about for one in each)))
        }
        return cls(list(chain(*(one.keys for one in each))), np.hstack([one.numbers for one in each]), about)

    @classmethod
    def stored(cls, text: str, numbers: str) -> "Columns":
        keys, about, unsaid = from_json(text)
        for name, places in unsaid.items():
            for place in places:
                about[name][place] = UNSAID
        values = np.frombuffer(b64decode(numbers), "<f8").reshape(len(_NUMBERS), -1)
        return cls(list(zip(*keys, strict=True)) if keys else [()] * values.shape[1], values, about)

    def as_text(self) -> tuple[str, str]:
        """What `stored` takes."""
        about, unsaid = dict(self.about), {}
        for name, values in self.about.items():
            if UNSAID in values:
                unsaid[name] = [place for place, value in enumerate(values) if value is UNSAID]
                about[name] = [None if value is UNSAID else value for value in values]
        keys = [list(map(itemgetter(place), self.keys)) for place in range(len(self.keys[0]) if self.keys else 0)]
        return to_json([keys, about, unsaid]).decode(), b64encode(self.numbers.astype("<f8").tobytes()).decode()

    def column(self, name: str) -> Floats:
        numbers: Floats = self.numbers[_NUMBERS.index(name)]
        return numbers

    def noted(self, name: str, otherwise: Any = None) -> list[Any]:
        if (values := self.about.get(name)) is None:
            return [otherwise] * len(self)
        return [otherwise if value is UNSAID else value for value in values] if UNSAID in values else values

    def noting(self, **about: list[Any]) -> "Columns":
        return Columns(self.keys, self.numbers, self.about | about)

    def at(self, places: NDArray[np.intp]) -> "Columns":
        order = places.tolist()
        keys, *about = (list(map(values.__getitem__, order)) for values in (self.keys, *self.about.values()))
        return Columns(keys, self.numbers[:, places], dict(zip(self.about, about, strict=True)))

    @cached_property
    def _cells(self) -> list[Cell]:
        numbers = self.numbers.tolist()
        for name in _MAY_BE_NONE:
            for place in np.flatnonzero(np.isnan(self.column(name))).tolist():
                numbers[_NUMBERS.index(name)][place] = None
        abouts: list[dict[str, Any]] = [{} for _ in self.keys]
        for name, values in self.about.items():
            for about, value in zip(abouts, values, strict=True):
                if value is not UNSAID:
                    about[name] = value
        return list(map(tuple.__new__, repeat(Cell), zip(self.keys, *numbers, abouts, strict=True)))

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[Cell]:
        return iter(self._cells)

    def __getitem__(self, place: Any) -> Any:
        return self._cells[place]


@dataclass(frozen=True)
class Keyed:
    keys: tuple[str, ...]
    cells: Sequence[Cell]
    kind: Literal["number", "truth", "text", "date"] = "number"
    unit: str | None = None

    @classmethod
    def of(cls, result: Result) -> "Keyed":
        """What another tool gave is one value or, if its rows are of features, a table of zones."""
        if isinstance(result.payload, dict) and isinstance(stored := result.payload.get("keyed"), list):
            keys, kind, unit, *cells = cast(list[Any], stored)
            return cls(tuple(keys), Columns.stored(*cells), kind, unit)
        if not result.rows or not all(hasattr(row, "feature") for row in result.rows):
            kinds: Any = {str: "text", bool: "truth"}
            return cls((), [Cell.of((), result)], kinds.get(type(result.value), "number"), result.unit)
        names = distinct(row.label for row in result.rows)
        cells = [
            Cell.of((name,), as_result(row), **(row.model_extra or {}))
            for name, row in zip(names, result.rows, strict=True)
        ]
        return cls(("zone",), [*cells, Cell.of((ALL,), result)], "number", result.unit)

    @cached_property
    def rows(self) -> list[Cell]:
        """Without the totals."""
        return [cell for cell in self.cells if ALL not in cell.keys]

    @cached_property
    def columns(self) -> Columns:
        return Columns.of(self.cells)

    @cached_property
    def _is_row(self) -> NDArray[np.bool_]:
        return np.array([ALL not in keys for keys in self.columns.keys], bool)

    @cached_property
    def single(self) -> Cell | None:
        """The total of everything, or the only row."""
        keys = self.columns.keys
        totals = [at for at in np.flatnonzero(~self._is_row).tolist() if keys[at].count(ALL) == len(keys[at])]
        places = np.array(totals[:1] or ([0] if keys[:1] == [()] else np.flatnonzero(self._is_row)), np.intp)
        return self.columns.at(places)[0] if len(places) == 1 else None

    @property
    def time_key(self) -> int | None:
        return next((place for place, key in enumerate(self.keys) if key in TIME_KEYS), None)

    def but(self, **changes: Any) -> "Keyed":
        return replace(self, **changes)

    def with_zeros(self, key: str | None) -> "Keyed":
        """An area by class lists only the classes that are there. Here every zone and date has each one's row."""
        if key != "class" or key not in self.keys:
            return self
        place, held = self.keys.index(key), {cell.keys for cell in self.cells}
        labels = dict.fromkeys(cell.keys[place] for cell in self.cells)
        zeros = []
        for total in (cell for cell in self.cells if cell.keys[place] == ALL and cell.about.get("is_of_areas")):
            most = 0 if (total.observed or 0) >= WHOLE else math.inf
            zero = total if total.value is None else total._replace(value=0.0, low=0, high=0, least=0, most=most)
            about = {name: value for name, value in total.about.items() if name not in ("percent", "is_of_areas")}
            rows = ((*total.keys[:place], label, *total.keys[place + 1 :]) for label in labels)
            zeros += [zero._replace(keys=keys, about=about) for keys in rows if keys not in held]
        if not zeros:
            return self
        order = {cell.keys[:place] + cell.keys[place + 1 :]: at for at, cell in enumerate(self.cells)}
        cells = sorted((*self.cells, *zeros), key=lambda cell: order[cell.keys[:place] + cell.keys[place + 1 :]])
        return self.but(cells=cells)

    def said(self, cell: Cell) -> bool | float | str | None:
        if self.kind == "truth":
            return bool(cell.least) if cell.least == cell.most else None
        return cell.about.get("text") if self.kind in ("text", "date") else cell.value

    def shown(self, most: int | None = None) -> tuple[Row, ...]:
        """Rows that a filter left out for want of being seen are named in its note, and not listed."""
        places = np.flatnonzero(self._is_row & (self.columns.column("kept") != NO))[:most]
        return tuple(map(self._row, self.columns.at(places))) if self.keys else ()

    def _row(self, cell: Cell) -> Row:
        said, is_number = self.said(cell), self.kind == "number" and cell.value is not None
        more = {name: cell.about[name] for name in _SHOWN if name in cell.about}
        more |= {} if cell.observed is None else {"observed": cell.observed}
        more |= {"borderline": True} if cell.kept in (PERHAPS, PROBABLY) else {}
        if self.kind == "truth":
            more["verdict"] = {True: "yes", False: "no"}.get(said) or _why_untold(cell)[1]  # type: ignore[arg-type]
        elif self.kind != "number":
            more["answer"] = said
        return Row(
            label=", ".join(cell.keys),
            value=None if isinstance(said, str) else said,
            low=cell.low if is_number and math.isfinite(cell.low) else None,
            high=cell.high if is_number and math.isfinite(cell.high) else None,
            keys=dict(zip(self.keys, cell.keys, strict=True)),
            columns=cell.about.get("columns", {"value": said}),
            **more,
        )

    def result(self, *, is_listed: bool = True, **changes: Any) -> Result:
        """Unless it `is_listed`, a long table's later rows are made only when something needs them."""
        if len(self.cells) > limits.TABLE_ROWS:
            raise Refusal("limit.rows", f"The table would have over {limits.TABLE_ROWS:,} rows, the limit.")
        single, seen = self.single, self.columns.column("observed")[self._is_row]
        unlisted = {} if is_listed or len(seen) <= FIRST_ROWS else {UNLISTED: "keyed"}
        seen = seen[~np.isnan(seen)]
        result = Result(
            unit=self.unit,
            observed=single.observed if single else float(seen.mean()) if seen.size else None,
            rows=self.shown(FIRST_ROWS if unlisted else None),
            payload={"keyed": [list(self.keys), self.kind, self.unit, *self.columns.as_text()], **unlisted},
        )
        if single:
            is_ranged = self.kind == "number" and single.value is not None and math.isfinite(single.low + single.high)
            limit = Range(low=single.low, high=single.high) if is_ranged else None
            result = result.but(value=self.said(single), range=limit)
            if result.value is None:
                result = result.but(cause=_why_untold(single)[0])
        return result.but(**{"note": self._note(), **changes})

    def _note(self) -> str | None:
        rows, single = int(self._is_row.sum()), self.single
        if self.kind == "truth" and rows > 1:
            by_verdict: dict[str, list[str]] = {}
            for row in self.shown():
                by_verdict.setdefault(getattr(row, "verdict", ""), []).append(row.label)
            return " ".join(f"{verdict.capitalize()}: {listed(labels)}." for verdict, labels in by_verdict.items())
        if rows > 1:
            partial = sum(map(bool, compress(self.columns.noted("partial"), self._is_row.tolist())))
            whole = (
                f"That is for all together; the table has {rows:,} rows. "
                if single and single.value is not None
                else ""
            )
            return (whole + f"Not wholly observed, and marked: {partial:,}." * bool(partial)).strip() or None
        return single.about.get("note") if single else None


LISTERS.add("keyed", lambda result: Keyed.of(result).shown())


def as_result(row: Row) -> Result:
    limit = None if row.low is None or row.high is None else Range(low=row.low, high=row.high)
    return Result(value=row.value, range=limit, observed=getattr(row, "observed", None))


def _why_untold(cell: Cell) -> tuple[str, str]:
    is_close = cell.value is not None and cell.low != cell.high
    return (TOO_CLOSE, "too close to call") if is_close else (CANNOT_TELL, "cannot tell")


def described(cell: Cell, unit: str | None) -> str:
    """A value with its range and with what went unseen, to explain a verdict by."""
    if cell.value is None:
        return "unknown, since none of it was observed"
    text = amount(cell.value, unit)
    text += f" (range {amount(cell.low, None)} to {amount(cell.high, unit)})" * (cell.low != cell.high)
    if (cell.least, cell.most) != (cell.low, cell.high) and cell.observed is not None and cell.observed < WHOLE:
        text += f" on the ground that was seen, and {percent(1 - cell.observed)} is unseen"
    return text


def distinct(labels: Iterable[str]) -> list[str]:
    """A label that comes again gets a number, since it is to be a key."""
    counts: dict[str, int] = {}
    named = []
    for label in labels:
        counts[label] = counts.get(label, 0) + 1
        named.append(label if counts[label] == 1 else f"{label} ({counts[label]})")
    return named


def derived(call: Call, title: str, unit: str | None, is_change: bool = False) -> Layer:
    """The metadata of a table that is worked out from a call's other tables, or from its features."""
    parents = [call.table[parent] for parent in call.derivation.parents]
    plain: dict[str, Any] = {"kind": "value", "quantity": "variable", "grid": None, "bands": (), "classes": {}}
    return merged(parents, title=title[:200], unit=unit, is_change=is_change, **plain)
