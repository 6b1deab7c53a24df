"""Settings for the whole process, which only a command may make: a library shares its process with others."""

import atexit
import ctypes
import gc
import os
import subprocess
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path

from tiepoint.contracts.hashing import hash_ahead

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -2, -3, -8
_MANY_FILES = 100
_READ_HEADERS = """
import gc, os, sys
gc.disable()
# The command itself comes first, if hashing has the other core.
if hasattr(os, "nice"):
    os.nice(10)
from tiepoint.sources.rasters.headers_ahead import write_headers
write_headers(sys.argv[1:])
sys.stdout.flush()
os._exit(0)
"""


def tune() -> None:
    # Importing makes a million objects that never die, and the collector would walk them again and again.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # A thread that is back from NumPy or GDAL would wait 5 ms, each time, for one that is importing or drawing.
    sys.setswitchinterval(0.0002)
    # A pass has threads of its own, and its matrices are small: those of OpenBLAS would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        # glibc hands each window's arrays back to the kernel, which must then clear them again for the next.
        for option, megabytes in ((_MMAP_THRESHOLD, 32), (_TRIM_THRESHOLD, 128), (_TOP_PAD, 64)):
            mallopt(option, megabytes * 2**20)
        # With a heap for each thread, what a pass has freed would be of no use to the report.
        mallopt(_ARENA_MAX, 1)


def read_while_importing(inputs: list[str]) -> None:
    """Hashes of large files, and headers of many. Only with a core to spare, since some of them may not be needed."""
    if (len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1) < 2:
        return
    hash_ahead(inputs)
    if reader := _header_reader(inputs):
        from tiepoint.sources.rasters import headers_ahead

        headers_ahead.expect(reader)


def _header_reader(inputs: list[str]) -> "subprocess.Popen[bytes] | None":
    """It starts before anything heavy is imported here, since it has its own imports to get through."""
    with suppress(OSError):
        folders = [Path(one) for one in inputs if "://" not in one and Path(one).is_dir()]
        files = islice((path for folder in folders for path in folder.rglob("*")), 10 * _MANY_FILES)
        if sum(path.suffix.lower() in (".tif", ".tiff") for path in files) >= _MANY_FILES:
            command = [sys.executable, "-P", "-c", _READ_HEADERS, *map(str, folders)]
            return subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
    return None
