"""Summaries and samples on disk. A pass writes two files, however many layers it has."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import from_json, to_json

from tiepoint.contracts.call import Pixels
from tiepoint.state import Summary

_SMALL_BYTES, _BUFFER_BYTES = 2**14, 2**17


class _Entry(NamedTuple):
    batch: str
    offset: int
    shape: Sequence[int]
    summary: Summary | dict[str, Any]
    """One that an earlier process saved is validated only when it is asked for."""


class Samples:
    """A batch is its samples end to end, and an index that is written last. A later batch overrides an earlier."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._small: dict[str, Pixels] = {}
        """The last batch's small ones. Opening a file takes longer than auditing a small tile."""

    @cached_property
    def _entries(self) -> dict[str, _Entry]:
        return {
            layer: _Entry(index.stem, *entry)
            for index in sorted(self.folder.glob("*.json"))
            for layer, entry in from_json(index.read_bytes()).items()
        }

    def __contains__(self, layer: str) -> bool:
        return layer in self._entries

    def summary(self, layer: str) -> Summary:
        return Summary.model_validate(self._entries[layer].summary)

    def sample(self, layer: str) -> Pixels:
        if layer in self._small:
            return self._small[layer].copy()
        batch, offset, shape, _ = self._entries[layer]
        sample = np.empty(shape, np.float32)
        with open(f"{self.folder}/{batch}.samples", "rb", 0) as file:  # noqa: PTH123 (a path takes as long to make)
            file.seek(offset)
            if file.readinto(sample.reshape(-1).data) != sample.nbytes:
                raise OSError(f"{file.name} is cut short")
        return sample

    def save(self, found: Iterable[tuple[str, Summary, Pixels]]) -> dict[str, Summary]:
        self.folder.mkdir(parents=True, exist_ok=True)
        last = max((int(index.stem) for index in self.folder.glob("*.json")), default=0)
        known, summaries = self._entries, {}
        batch, entries, small, offset = f"{last + 1:06}", {}, {}, 0
        with (self.folder / f"{batch}.samples").open("wb", _BUFFER_BYTES) as file:
            for layer, summary, sample in found:
                entries[layer], summaries[layer] = _Entry(batch, offset, sample.shape, summary), summary
                offset += file.write(np.ascontiguousarray(sample, np.float32).reshape(-1).data)
                if sample.nbytes <= _SMALL_BYTES:
                    small[layer] = sample
        partial = self.folder / f"{batch}.partial"
        partial.write_bytes(to_json({layer: entry[1:] for layer, entry in entries.items()}))
        partial.replace(partial.with_suffix(".json"))
        known.update(entries)
        self._small = small
        return summaries

    def prune(self, keep: Collection[str]) -> None:
        """Delete the batches that none of these layers needs."""
        needed = {entry.batch for layer, entry in self._entries.items() if layer in keep}
        for file in list(self.folder.glob("*")):
            if file.stem not in needed:
                file.unlink()
        del self._entries
