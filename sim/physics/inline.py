"""How the code of a tick is compiled.

It allocates nothing, so it need not count references to its arrays, which costs half a tick.
"""

from typing import Any

from mpptgen._support.jit import INNER, kernel

_TICK: dict[str, Any] = {"_nrt": False, "fastmath": {"contract", "nsz"}}

outlined = kernel(**_TICK)
inlined = kernel(**_TICK, forceinline=True)

# Python must never call these two kinds.
inner = kernel(**_TICK, **INNER, forceinline=True)
inner_outlined = kernel(**_TICK, **INNER)
