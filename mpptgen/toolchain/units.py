"""How the controller's C is split into translation units for this computer."""

from collections.abc import Mapping
from functools import cache

from mpptgen._support.rendering import FIRMWARE_DIR
from mpptgen.control.plugin import HEADER, reserved_file_names

MAX_STATE_BYTES = 65_536

# All that the core needs to know of a tracker is how much room to leave, and when it is busy.
_OPAQUE_TRACKER = f"""#pragma once
#include "mppt_tracking.h"
struct mppt_tracker {{ uint64_t room[{MAX_STATE_BYTES // 8}]; }};
bool mppt_opaque_is_busy(const mppt_tracker_t *t);
#define MPPT_TRACKER_IS_BUSY mppt_opaque_is_busy
"""
_ASSERTION = f"""#include "{HEADER}"
#include "mppt_tracking.h"
_Static_assert(sizeof(mppt_tracker_t) <= {MAX_STATE_BYTES}, "the tracker's state is too large");
"""
STATE_FITS = {"mppt_state_size.c": _ASSERTION}
_IS_BUSY = """#include "mppt.h"
bool mppt_opaque_is_busy(const mppt_tracker_t *t) { return (void)t, MPPT_TRACKER_IS_BUSY(t); }
"""


def translation_units(sources: Mapping[str, str], appendix: str) -> dict[str, str]:
    """Our C becomes one unit, with `appendix`: the simulator gains from inlining across files.

    A tracker that is not ours is compiled file by file, as for the chip. The unit does not even
    see its header, so none of its static names, types or macros can clash.
    """
    tracker = {name for name in sources if name not in reserved_file_names()}
    if {sources[name] for name in tracker} <= _shipped_trackers():
        return _one_unit(sources, appendix)
    headers = {name: text for name, text in sources.items() if not name.endswith(".c")}
    core = headers | {name: sources[name] for name in sources.keys() - tracker}
    own = headers | {name: sources[name] for name in tracker} | STATE_FITS
    own["mppt_is_busy.c"] = _IS_BUSY
    folders = {"core": _one_unit(core | {HEADER: _OPAQUE_TRACKER}, appendix), "own": own}
    return {f"{at}/{name}": text for at, files in folders.items() for name, text in files.items()}


def _one_unit(sources: Mapping[str, str], appendix: str) -> dict[str, str]:
    files = {name + ".h" * name.endswith(".c"): text for name, text in sources.items()}
    unit = "".join(f'#include "{name}"\n' for name in sorted(files) if name.endswith(".c.h"))
    return files | {"unit.c": unit + appendix}


@cache
def _shipped_trackers() -> set[str]:
    return {path.read_text(encoding="utf-8") for path in FIRMWARE_DIR.glob("trackers/*/*.[ch]")}
