"""Gives memory back to the system after a large piece of work."""

import ctypes
import os
import platform
import re
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_M_ARENA_MAX = -8
# Only glibc hoards freed memory.
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_clear_each: list[Callable[[], None]] = []


def working_cache(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For what a digest looks up for each word or vendor. Its entries, left scattered, would pin all of that heap."""
    cached = lru_cache(20_000)(function)
    _clear_each.append(cached.cache_clear)
    return cast(Callable[Arguments, Result], cached)


def clear_working_caches() -> None:
    for clear in _clear_each:
        clear()
    re.purge()


def restart_on_plain_malloc() -> None:
    """Python's own allocator frees only wholly empty megabytes, and it can be turned off only as Python starts."""
    if _glibc and "PYTHONMALLOC" not in os.environ:
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONMALLOC": "malloc"})
    os.environ.pop("PYTHONMALLOC", None)  # Child processes are short-lived, and quicker with it.


def share_one_heap() -> None:
    """Call it before any thread starts. Otherwise each thread gets a heap that stays as large as it ever was."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def give_back_memory() -> None:
    """Takes a few milliseconds."""
    if _glibc:
        _glibc.malloc_trim(0)
