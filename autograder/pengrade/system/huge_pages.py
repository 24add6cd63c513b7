"""Make a process cheaper to fork. Much of a fork's time, and of its end, goes on each page."""

import ctypes
import sys
from pathlib import Path

_HUGE_PAGE_BYTES = 2**21
# From <linux/mman.h>. A kernel before 6.1 refuses it, and nothing changes.
_MADV_COLLAPSE = 25
# A fork that gathered these again would stop sharing them with its parent.
_gathered: set[int] = set()


def gather_pages() -> None:
    """Move the memory that is new since the last call into huge pages."""
    if sys.platform != "linux":
        return
    advise = ctypes.CDLL(None).madvise
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        place, rights, _, _, _, *file = line.split()
        if rights == b"rw-p" and file in ([], [b"[heap]"]):
            start, end = (int(bound, 16) for bound in place.split(b"-"))
            for page in range(-(-start // _HUGE_PAGE_BYTES), end // _HUGE_PAGE_BYTES):
                if page not in _gathered:
                    _gathered.add(page)
                    where = page * _HUGE_PAGE_BYTES, _HUGE_PAGE_BYTES
                    advise(*map(ctypes.c_size_t, where), _MADV_COLLAPSE)
