"""Keeps a process small. Only for processes of our own; without glibc, nothing is returned."""

import ctypes
import gc
import sys
from contextlib import suppress
from importlib import import_module

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_MORE_FOR_A_REPORT = 180 << 20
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


def prepare_for_a_report() -> None:
    """In a worker, whose limit this raises until the job ends: a report holds every message, with a vector for each."""
    import_nltk_alone()
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft != resource.RLIM_INFINITY:
            most = soft + _MORE_FOR_A_REPORT
            resource.setrlimit(
                resource.RLIMIT_DATA, (most if hard == resource.RLIM_INFINITY else min(most, hard), hard)
            )
