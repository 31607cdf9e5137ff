"""How numba compiles the project's kernels."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any], forceinline: bool = False) -> Any:
    """Compile a function, serial and free of the GIL. Numba keeps the code beside the source or in the user's cache."""
    try:
        return njit(function, cache=True, nogil=True, forceinline=forceinline)
    except RuntimeError:  # It can write to neither, so each process compiles for itself.
        return njit(function, nogil=True, forceinline=forceinline)


inlined = partial(kernel, forceinline=True)
