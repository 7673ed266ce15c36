"""Compile options shared by every numba kernel: cached on disk, and free of the GIL so that threads scale."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    return numba.njit(**_OPTIONS)(function)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered and fused, which lets them vectorise. Infinities keep their meaning."""
    return numba.njit(fastmath={"reassoc", "contract", "nsz", "arcp"}, **_OPTIONS)(function)


def ordered_kernel(function: Function) -> Function:
    """A kernel whose sums keep their order, even inside a `vector_kernel`, but may fuse with products."""
    return numba.njit(fastmath={"contract"}, **_OPTIONS)(function)
