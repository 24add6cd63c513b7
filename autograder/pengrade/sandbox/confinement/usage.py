"""Measure what no kernel limit bounds: a folder's size, and one process's threads and writes."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

MAX_THREADS = 64
# Charging this much for each entry also bounds their number, and so the time to count them.
_ENTRY_BYTES = 2**15
# Files that are deleted but held open fill a disk unseen, so total writing has a limit too.
_REWRITES = 8


def holds_more_than(folder: Path, limit: int) -> bool:
    pending = [str(folder)]
    while pending and limit >= 0:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    limit -= max(entry.stat(follow_symlinks=False).st_size, _ENTRY_BYTES)
                    if limit < 0:
                        break
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            # A folder too deep or too private to list could hold anything.
            return True
    return limit < 0


def limit_far_exceeded(pid: int, folder: Path, disk_bytes: int) -> str:
    """A worker owns up at the limit itself. This is for one that does not, or is still writing."""
    if holds_more_than(folder, 2 * disk_bytes):
        return "disk"
    with suppress(psutil.Error, AttributeError):
        process = psutil.Process(pid)
        if process.num_threads() > 2 * MAX_THREADS:
            return "threads"
        written = process.io_counters()
        if max(written.write_bytes, written.write_chars) > _REWRITES * disk_bytes:
            return "disk"
    return ""
