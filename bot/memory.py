"""Keeps a process small. Only for processes of our own; without glibc, nothing is returned."""

import ctypes
import gc
import sys
from contextlib import suppress
from importlib import import_module

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_NO_GLIBC = (AttributeError, OSError, TypeError)


def return_large_blocks_when_freed() -> None:
    """By default, blocks of up to 32 MB come to be kept, which doubles what a large file takes."""
    with suppress(*_NO_GLIBC):
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 3 << 20)
        mallopt(_M_TRIM_THRESHOLD, 16 << 20)


def return_free_memory() -> None:
    gc.collect()
    with suppress(*_NO_GLIBC):
        ctypes.CDLL(None).malloc_trim(0)


def import_nltk_alone() -> None:
    """Where SciPy and scikit-learn are installed, nltk loads them for parts of it that we don't use: 1 s and 100 MB."""
    hidden = [name for name in ("scipy", "sklearn") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("nltk")
    finally:
        for name in hidden:
            del sys.modules[name]


def allow_more(extra_bytes: int) -> None:
    """For a job under a worker's limit, until that job ends."""
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft != resource.RLIM_INFINITY:
            most = soft + extra_bytes
            resource.setrlimit(
                resource.RLIMIT_DATA, (most if hard == resource.RLIM_INFINITY else min(most, hard), hard)
            )
