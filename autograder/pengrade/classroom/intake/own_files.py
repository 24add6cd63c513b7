"""Choose the modules and data of the student's own that their notebook may need."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from pengrade.classroom.intake.tree import File
from pengrade.classroom.intake.zips import read

MAX_OWN_FILES = 200
MAX_OWN_BYTES = 10 * 2**20

_SUFFIXES = {".py", ".txt", ".csv", ".tsv", ".dat", ".data", ".json", ".toml", ".yaml", ".yml"}
_SUFFIXES |= {".npy", ".npz", ".parquet", ".xlsx", ".gz", ".zip"}
# Otter's tests and settings, and anything that poses as a grader's output.
_NEVER = re.compile(r"(?i)(^|/)(tests/|results/|results?\.\w+$|otter_config\.json$)")
# Not a name that every file system takes as it stands.
_UNPORTABLE = re.compile(r"[\x00-\x1f\\:]")
_LONGEST_PATH_BYTES = 240


def own_files(
    candidates: Iterable[tuple[PurePosixPath, File]], homes: Sequence[PurePosixPath]
) -> tuple[dict[str, bytes], list[str]]:
    """The files by path relative to the notebook, and a note if some did not fit."""
    wanted: dict[str, File] = {}
    homes = list(dict.fromkeys(homes))[:MAX_OWN_FILES]
    for path, file in candidates:
        name = _name_beside_notebook(path, homes)
        if may_be_own(name):
            wanted.setdefault(name, file)
    folders = {str(parent) for name in wanted for parent in PurePosixPath(name).parents}
    files: dict[str, bytes] = {}
    left_out = []
    room = MAX_OWN_BYTES
    for name in sorted(wanted.keys() - folders, key=lambda name: _priority(name, wanted[name])):
        if len(files) < MAX_OWN_FILES and wanted[name].size <= room:
            files[name] = read(wanted[name])
            room -= wanted[name].size
        else:
            left_out.append(name)
    if not left_out:
        return files, []
    more = f" and {len(left_out) - 1} more" if len(left_out) > 1 else ""
    limit = f"{MAX_OWN_FILES} files and {MAX_OWN_BYTES >> 20} MB"
    return files, [f"Left out: {left_out[0]}{more}. Extra files are limited to {limit}."]


def may_be_own(name: str) -> bool:
    """By its path from the notebook's folder."""
    unusable = _UNPORTABLE.search(name) or len(name.encode()) > _LONGEST_PATH_BYTES
    is_wanted = PurePosixPath(name).suffix.lower() in _SUFFIXES
    return is_wanted and not (unusable or _NEVER.search(name))


def _name_beside_notebook(path: PurePosixPath, homes: Sequence[PurePosixPath]) -> str:
    for home in homes:
        if path.parts[: len(home.parts)] == home.parts:
            return "/".join(path.parts[len(home.parts) :])
    return ""


def _priority(name: str, file: File) -> tuple[int, bool, int, str]:
    return name.count("/"), not name.endswith(".py"), file.size, name
