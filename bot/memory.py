"""Has glibc give freed memory back to the system. Elsewhere these do nothing. Only for processes of our own."""

import ctypes
import gc
from contextlib import suppress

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
