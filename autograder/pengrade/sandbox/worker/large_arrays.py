"""Hold the set-up's large arrays once, however many lanes there are.

Every lane's snapshot maps the pieces of its arrays from one file in memory, where equal pieces are
stored once. The mappings are private, so an array stays where it is, and a change stays in the
process that makes it.
"""

import ctypes
import fcntl
import gc
import os
import resource
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from mmap import PAGESIZE
from typing import Any

from pengrade.sandbox.confinement.process import file_in_memory, map_over

_PIECE_BYTES = 2**21
# Loading may take several times the data's size for a moment, so lanes take turns at this much.
_LARGE_HANDOUT_BYTES = 2**25
_TURN_SECONDS = 2
# Each lock is one byte of the file. This one guards its content, and the later ones are the turns.
_CONTENT = 0


class ArrayStore:
    """Made by the warm process. Any that goes on to meet a student's code or values closes it."""

    def __init__(self) -> None:
        self.descriptors: list[int] = []
        with suppress(OSError):
            self.descriptors.append(file_in_memory())

    def close(self) -> None:
        while self.descriptors:
            os.close(self.descriptors.pop())

    def wait_for_turn(self, handout_bytes: int) -> None:
        """The turn lasts until `close`, but a slow set-up is not waited for."""
        if not self.descriptors or handout_bytes < _LARGE_HANDOUT_BYTES:
            return
        for turn in count(_CONTENT + 1):
            deadline = time.monotonic() + _TURN_SECONDS
            while time.monotonic() < deadline:
                with suppress(BlockingIOError, PermissionError):
                    fcntl.lockf(self.descriptors[0], fcntl.LOCK_EX | fcntl.LOCK_NB, 1, turn)
                    return
                time.sleep(0.02)

    def share(self, namespace: dict[str, Any]) -> None:
        if not self.descriptors or not (arrays := [*_large_arrays(namespace)]):
            return
        # That limit is for the folder's files. Each fork puts it back for good.
        most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
        [file] = self.descriptors
        fcntl.lockf(file, fcntl.LOCK_EX, 1, _CONTENT)
        end = os.fstat(file).st_size // _PIECE_BYTES * _PIECE_BYTES
        offsets = {zlib.crc32(_piece_at(file, at)): at for at in range(0, end, _PIECE_BYTES)}
        for address in (address for array in arrays for address in _pieces_of(array)):
            piece = ctypes.string_at(address, _PIECE_BYTES)
            checksum = zlib.crc32(piece)
            if checksum not in offsets or _piece_at(file, offsets[checksum]) != piece:
                if not _is_written(file, piece, end):
                    return
                offsets[checksum], end = end, end + _PIECE_BYTES
            map_over(address, _PIECE_BYTES, file, offsets[checksum])
            # Until a page has been read, no tool counts it as any process's memory.
            ctypes.string_at(address, _PIECE_BYTES)


def _piece_at(file: int, offset: int) -> bytes:
    return os.pread(file, _PIECE_BYTES, offset)


def _is_written(file: int, piece: bytes, offset: int) -> bool:
    try:
        return os.pwrite(file, piece, offset) == len(piece)
    except OSError:
        return False


def _pieces_of(array: Any) -> range:
    """Its first page is left out, so `realloc` cannot stretch the block past the file's end."""
    start = array.ctypes.data
    first = start - start % PAGESIZE + PAGESIZE
    return range(first, start + array.nbytes - _PIECE_BYTES, _PIECE_BYTES)


def _large_arrays(namespace: dict[str, Any]) -> Iterator[Any]:
    """Those that own their memory. The collector lists only what the set-up has made."""
    import numpy as np

    def is_unlisted(value: Any) -> bool:
        """That leaves out arrays, and containers of nothing but those, numbers and text."""
        return issubclass(type(value), (np.ndarray, dict, tuple)) and not gc.is_tracked(value)

    waiting: list[Any] = [namespace, *gc.get_objects()]
    seen: set[int] = set()
    while waiting:
        value = waiting.pop()
        parts = gc.get_referents(value)
        if type(value) is np.ndarray:
            parts, is_own = [value.base], value.flags.owndata and value.flags.forc
            if is_own and value.nbytes > _PIECE_BYTES and not value.dtype.hasobject:
                yield value
        new = {id(part): part for part in parts if is_unlisted(part) and id(part) not in seen}
        seen.update(new)
        waiting += new.values()
