"""What a source holds: the SHA-256 of a local file or folder, the ETag and size of a remote one, an image's version."""

import hashlib
import os
import stat
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tiepoint.contracts.errors import TiepointError
from tiepoint.contracts.hashing import digest_of
from tiepoint.sources import reach
from tiepoint.sources.earthengine.images import version_of
from tiepoint.sources.earthengine.service import is_image
from tiepoint.sources.files import files_under, unreadable
from tiepoint.sources.remote import objects
from tiepoint.sources.remote.addresses import is_url
from tiepoint.state import Fingerprint

_MOST_KNOWN = 4096

_known: dict[object, Fingerprint] = {}


def fingerprints(files: Iterable[str]) -> tuple[Fingerprint, ...]:
    """A file that has not changed is hashed only once."""
    unique = list(dict.fromkeys(files))
    objects.look_ahead(filter(is_url, unique))
    if len(unique) < 2 or sum(stamp(file) not in _known for file in unique if "://" not in file) < 2:
        return tuple(map(_fingerprint, unique))
    pool = ThreadPoolExecutor(4)
    try:
        return tuple(pool.map(_fingerprint, unique))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def changed_files(digests: Mapping[str, str]) -> list[str]:
    """Those that are gone, or no longer have these digests. A server that cannot be asked is an error."""
    objects.start_afresh()
    objects.look_ahead(filter(is_url, digests))
    now = {source.file: source.digest for source in fingerprints(filter(_exists, digests))}
    return [file for file, digest in digests.items() if now.get(file) != digest]


def first_unlike(sources: Collection[Fingerprint]) -> str | None:
    """A file that this machine lacks, or sees with other contents. One of the same size and time is not read."""
    objects.forget(source.file for source in sources)
    objects.look_ahead(source.file for source in sources if is_url(source.file))
    for source in sources:
        if not _exists(source.file):
            return source.file
        is_same = "://" not in source.file and is_untouched(source)
        if not is_same and _fingerprint(source.file).digest != source.digest:
            return source.file
    return None


def is_untouched(source: Fingerprint) -> bool:
    """Whether a local file or folder still has the size and time that it had."""
    try:
        return _size_and_time(source.file) == (source.size, source.modified_ns)
    except OSError:
        return False


def _size_and_time(file: str) -> tuple[int, int]:
    status = os.stat(file)  # noqa: PTH116 (a path takes longer to make, and every date of a series asks)
    statuses = [one.stat() for one in files_under(Path(file))] if stat.S_ISDIR(status.st_mode) else [status]
    return sum(status.st_size for status in statuses), max((status.st_mtime_ns for status in statuses), default=0)


def stamp(file: str) -> object:
    """Differs once the file has been written again."""
    if is_url(file):
        return objects.look(file)
    if is_image(file):
        return file, version_of(file)
    reach.check(file)
    try:
        if stat.S_ISDIR((status := os.stat(file)).st_mode):  # noqa: PTH116
            return file, hash(tuple(stamp(str(path)) for path in files_under(Path(file))))
    except OSError as error:
        raise unreadable(Path(file).name, error.strerror) from error
    return file, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _exists(file: str) -> bool:
    try:
        if is_image(file):
            return bool(version_of(file, afresh=True))
        reach.check(file)
        return bool(objects.look(file)) if is_url(file) else Path(file).is_file() or Path(file).is_dir()
    except TiepointError as error:
        if error.code != "source.missing":
            raise
        return False


def _fingerprint(file: str) -> Fingerprint:
    if isinstance(key := stamp(file), objects.RemoteFile):
        return Fingerprint(file=file, digest=key.digest, size=key.size, modified_ns=0)
    if is_image(file):
        return Fingerprint(file=file, digest=version_of(file), size=0, modified_ns=0)
    earlier = _known.pop(key, None)
    found = _known[key] = earlier or _hashed(Path(file))
    if len(_known) > _MOST_KNOWN:
        for oldest in list(_known)[: _MOST_KNOWN // 8]:
            _known.pop(oldest, None)
    return found


def _hashed(path: Path) -> Fingerprint:
    if path.is_dir():
        parts = {file.relative_to(path).as_posix(): _hashed(file) for file in files_under(path)}
        listing = "".join(f"{part.digest}  {name}\n" for name, part in parts.items())
        digest, size = hashlib.sha256(os.fsencode(listing)).hexdigest(), sum(part.size for part in parts.values())
        modified = max((part.modified_ns for part in parts.values()), default=0)
        return Fingerprint(file=str(path), digest=digest, size=size, modified_ns=modified)
    try:
        digest = digest_of(path, status := path.stat())
    except OSError as error:
        raise unreadable(path.name, error.strerror) from error
    return Fingerprint(file=str(path), digest=digest, size=status.st_size, modified_ns=status.st_mtime_ns)
