"""Giving back to the system the memory that the server no longer uses.

Two things hold on to it. Streamlit leaves the state of a session that has ended in reference cycles, and Python's
collector counts objects and not bytes, so a few large photos never set it off. And glibc's malloc keeps what a thread
frees in an arena for that thread, while every run of a page has a new thread.
"""

import ctypes
import gc
import platform
import time
from threading import Event, Thread

import psutil

SLACK = 48 * 2**20  # The bytes by which the server may grow between two collections.
_PAUSE = 0.3  # Seconds in which a run's thread ends, and its page reaches the browser.
_M_ARENA_MAX = -8  # From <malloc.h>.
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_SWEEP_IS_DUE, _COLLECTION_IS_DUE = Event(), Event()


def use_one_arena() -> None:
    """Make all threads share the main arena, the only one whose end can be trimmed. Call it before any starts."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def start_sweeping() -> None:
    """Start the thread that serves `sweep_soon`. What is loaded by now stays, so no collection need look at it."""
    gc.collect()
    gc.freeze()
    Thread(target=_keep_sweeping, args=(_trimmed(),), name="sweeper", daemon=True).start()


def sweep_soon(collect: bool = False) -> None:
    """Ask for a sweep, and return at once. With `collect`, cycles are freed even if the server has not grown."""
    if collect:
        _COLLECTION_IS_DUE.set()
    _SWEEP_IS_DUE.set()


def sweep(level: int, collect: bool = False) -> int:
    """Free memory if the server has outgrown `level` by the slack, and return the next level, in resident bytes.

    A collection holds up every page, so it is left for when trimming is not enough.
    """
    if collect or (_resident() > level + SLACK and _trimmed() > level + SLACK):
        gc.collect()
        return _trimmed()
    return min(level, _resident())


def _keep_sweeping(level: int) -> None:
    while _SWEEP_IS_DUE.wait():
        time.sleep(_PAUSE)
        _SWEEP_IS_DUE.clear()
        if collect := _COLLECTION_IS_DUE.is_set():
            _COLLECTION_IS_DUE.clear()
        level = sweep(level, collect)


def _trimmed() -> int:
    """The resident bytes, once malloc has given back its free pages."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
    return _resident()


def _resident() -> int:
    """The resident bytes without mapped files, where the system tells them apart, since no sweep frees those."""
    memory = psutil.Process().memory_info()
    return memory.rss - getattr(memory, "shared", 0)
