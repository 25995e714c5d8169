"""Makes the C library give freed memory back to the system. Only glibc hoards it, so elsewhere this does nothing."""

import ctypes
import platform

_M_ARENA_MAX = -8
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Call it before any thread starts. Otherwise each thread gets a heap that stays as large as it ever was."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def give_back_memory() -> None:
    """Takes a few milliseconds."""
    if _glibc:
        _glibc.malloc_trim(0)
