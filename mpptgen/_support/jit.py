"""The one way in which numba is called: cached, without the GIL, and typed."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_USUAL = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

INNER: dict[str, Any] = {"no_cpython_wrapper": True, "cache": False}
"""For a kernel that Python never calls. With no entry for that, it compiles in half the time."""


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Function | None = None, /, **options: Any) -> Any:
    """Compile a function: `@kernel`, or `@kernel(fastmath=True)` with numba's options."""
    njit = cast(Any, numba.njit)
    compile_ = njit(**_USUAL | options)
    return compile_ if function is None else compile_(function)


def is_cached(compiled: Any) -> bool:
    """Whether a kernel has been compiled, by any process, since its file last changed."""
    source = Path(compiled.__code__.co_filename)
    indexes = Path(compiled.stats.cache_path).glob(f"{source.stem}.{compiled.__name__}-*.nbi")
    return any(index.stat().st_mtime >= source.stat().st_mtime for index in indexes)
