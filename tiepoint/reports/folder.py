"""A run's folder. `record.json` is written last, so a folder that has one is whole."""

import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

from filelock import FileLock, Timeout
from pydantic import ValidationError
from pydantic_core import to_json

from tiepoint.contracts.errors import TiepointError, UsageError
from tiepoint.contracts.home import home
from tiepoint.state import Record, RunState

RECORD = "record.json"
WORK = ".work"
"""The checkpoints and the store."""
START, LOCK = "start.json", "lock"
# Long enough to outlast another process that only looks whether the run is going on.
_PATIENCE_SECONDS = 1


def runs_folder() -> Path:
    return home() / "runs"


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def place(run: str, out: Path | None) -> Path:
    """A folder that already holds something is never written into: the run gets a folder inside it."""
    if out and out.exists() and not out.is_dir():
        raise UsageError("usage.out", f"--out must be a folder, and {out} is a file.")
    return (out if out and not (out.exists() and any(out.iterdir())) else (out or runs_folder()) / run).absolute()


def claim(run: str, out: Path | None) -> Path:
    """The run's folder. Of two runs that find the same one empty, only one gets it."""
    folder = place(run, out)
    try:
        (folder / WORK).mkdir(parents=True, exist_ok=folder.name == run)
    except FileExistsError:
        (folder := folder / run).joinpath(WORK).mkdir(parents=True)
    return folder


@contextmanager
def held(folder: Path, patience: float = _PATIENCE_SECONDS) -> Iterator[None]:
    """One process at a time works on a run. The system frees the lock when that process ends, however it does."""
    lock = FileLock(folder / WORK / LOCK, timeout=patience)
    try:
        lock.acquire()
    except Timeout:
        text = f"Another process is working on the run in {folder}, or is suspended in it: let it finish, or end it."
        raise TiepointError("run.busy", text) from None
    try:
        yield
    finally:
        lock.release()


def is_running(folder: Path) -> bool:
    try:
        if not (folder / RECORD).is_file():
            with held(folder, patience=0):
                pass
    except (TiepointError, OSError) as error:
        return isinstance(error, TiepointError)
    return False


def begin(start: RunState, folder: Path) -> None:
    """From here on the run can be found and resumed. One that is kept elsewhere is listed by a link, if one can be."""
    _write_whole(folder / WORK / START, to_json(start))
    if folder.parent != runs_folder():
        with suppress(OSError):
            runs_folder().mkdir(parents=True, exist_ok=True)
            (runs_folder() / start.run).symlink_to(folder, target_is_directory=True)


def discard(run: str, folder: Path, files: Iterable[str] = ()) -> None:
    """Remove a run that came to nothing. A folder that the user named stays, and so does whatever else is in it."""
    shutil.rmtree(folder / WORK, ignore_errors=True)
    with suppress(OSError):
        for file in files:
            Path(file).unlink()
        if folder.name == run:
            folder.rmdir()
    with suppress(OSError):
        (runs_folder() / run).unlink()


def _write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def start_of(folder: Path) -> RunState:
    try:
        return RunState.model_validate_json((folder / WORK / START).read_bytes())
    except ValidationError as error:
        raise TiepointError("record.damaged", f"The run in {folder} is damaged and cannot go on: ask again.") from error


def is_run(folder: Path) -> bool:
    return (folder / RECORD).is_file() or (folder / WORK / START).is_file()


def _is_listed(entry: Path) -> bool:
    """A link may outlive its run, and point at a folder that now holds another."""
    try:
        file = entry / RECORD if (entry / RECORD).is_file() else entry / WORK / START
        return entry.name.encode() in file.read_bytes() if entry.is_symlink() else file.is_file()
    except OSError:
        return False


def all_runs() -> list[Path]:
    """Oldest first."""
    return sorted(
        filter(_is_listed, runs_folder().glob("*")), key=lambda folder: (folder.name[:15], folder.stat().st_mtime)
    )


def find(run: str | os.PathLike[str], *, to_resume: bool = False) -> Path:
    """By its folder, its record, its id or a unique part of it, or `last`."""
    path = Path(run).expanduser()
    if is_run(folder := path.parent if path.name == RECORD else path):
        return folder.absolute()
    found = _last(to_resume) if str(run) == "last" else [folder for folder in all_runs() if str(run) in folder.name]
    if len(found) != 1:
        problem = f"{len(found)} runs match {run}" if found else f"There is no run {run}"
        raise UsageError("usage.run", f"{problem}; `tiepoint runs` lists them.")
    return found[0].readlink() if found[0].is_symlink() else found[0]


def _last(to_resume: bool) -> list[Path]:
    """The newest that has finished or, to resume, the newest that no process is working on."""
    for folder in reversed(all_runs()):
        if (folder / RECORD).is_file() or (to_resume and not is_running(folder)):
            return [folder]
    return []


def save(record: Record, folder: Path) -> None:
    _write_whole(folder / RECORD, to_json(record, indent=1))


def load(folder: Path) -> Record:
    if not (folder / RECORD).is_file():
        raise UsageError("usage.unfinished", f"The run in {folder} did not finish; `tiepoint resume` goes on with it.")
    try:
        data = json.loads((folder / RECORD).read_bytes())
        if isinstance(data, dict) and data.get("version", 1) not in get_args(Record.model_fields["version"].annotation):
            text = f"{folder / RECORD} is of format version {data['version']}, which needs a newer Tiepoint."
            raise TiepointError("record.version", text)
        return Record.model_validate(data)
    except (ValueError, ValidationError) as error:
        raise TiepointError("record.damaged", f"{folder / RECORD} is damaged, or is not a Tiepoint record.") from error
