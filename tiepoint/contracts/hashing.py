"""The SHA-256 of local files. It imports nothing heavy, so that a command can begin on them before anything else."""

import hashlib
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

# Large, since a thread waits for the interpreter after each piece.
_PIECE_AHEAD_BYTES, _LARGE_BYTES = 16 * 2**20, 2**20

_ahead: dict[object, str] = {}
_asked = threading.Event()


def hash_ahead(inputs: Iterable[str]) -> threading.Thread:
    """Hashes the large rasters among these files and folders on another core, until a digest is first asked for.

    A command spends its first second importing, on one core.
    """

    def work() -> None:
        with suppress(OSError):
            piece = memoryview(b"")
            for path in _large_rasters(inputs):
                key, digest = _key(path, path.stat()), hashlib.sha256()
                piece = piece if len(piece) else memoryview(bytearray(_PIECE_AHEAD_BYTES))
                with path.open("rb", buffering=0) as stream:
                    while count := stream.readinto(piece):
                        if _asked.is_set():
                            return
                        digest.update(piece[:count])
                _ahead[key] = digest.hexdigest()

    _asked.clear()
    thread = threading.Thread(target=work, name="tiepoint-hashing", daemon=True)
    thread.start()
    return thread


def _large_rasters(inputs: Iterable[str]) -> Iterator[Path]:
    for given in (Path(os.path.normpath(Path(one).absolute())) for one in inputs if "://" not in one):
        for path in given.rglob("*") if given.is_dir() else [given]:
            if _asked.is_set():
                return
            if path.suffix.lower() in (".tif", ".tiff", ".jp2") and path.stat().st_size >= _LARGE_BYTES:
                yield path


def _key(path: Path, status: os.stat_result) -> object:
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def digest_of(path: Path, status: os.stat_result) -> str:
    """Of the file as it was at `status`."""
    _asked.set()
    if (found := _ahead.pop(_key(path, status), None)) is not None:
        return found
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
