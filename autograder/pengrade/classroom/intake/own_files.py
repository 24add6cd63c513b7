"""Choose the modules and data of the student's own that their notebook may need."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from pengrade.classroom.intake.tree import File, Found
from pengrade.classroom.intake.zips import read
from pengrade.grading.locate.students_modules import imported_by, with_packages
from pengrade.notebooks.modules import module_name, source_of
from pengrade.records import Release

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
    candidates: Iterable[Found], homes: Sequence[PurePosixPath]
) -> tuple[dict[str, bytes], list[str]]:
    """The files by path relative to the notebook, and a note if some did not fit."""
    wanted: dict[str, File] = {}
    homes = list(dict.fromkeys(homes))[:MAX_OWN_FILES]
    for path, _, file in candidates:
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


def displaced_helpers(
    release: Release,
    answers: Mapping[str, tuple[PurePosixPath, bytes]],
    code: Iterable[str],
    candidates: Sequence[Found],
    files: Mapping[str, bytes],
) -> dict[str, bytes]:
    """Own modules that an LMS took out of their folders, by the paths at which they are imported.

    `answers` has each answer file with the path that it came by, and `code` the notebook's cells.
    """
    modules = with_packages(map(module_name, (*files, *release.files, *release.student_files)))
    packages = {name.partition("/")[0] for name in (*release.files, *release.student_files)}
    users = [("", PurePosixPath(), source) for source in code]
    users += [(name, path, source_of(data)) for name, (path, data) in answers.items()]
    found: dict[str, bytes] = {}
    room = MAX_OWN_BYTES
    for user, came_by, source in users:
        for module in imported_by(user, source):
            name = f"{module.replace('.', '/')}.py"
            top, slash, _ = name.partition("/")
            # A library's module must not be shadowed by a namesake from some other folder.
            is_ours = top in packages if slash else bool(user) and "/" not in user
            namesakes = [
                each
                for each in (candidates if is_ours and module not in modules else ())
                if each.path.name == name.rpartition("/")[2]
                and (slash or each.path.parent == came_by.parent)
            ]
            best = max(namesakes, key=lambda e: (e.path.match(name), e.file.modified), default=None)
            if best and best.file.size <= room and may_be_own(name):
                found[name], room = read(best.file), room - best.file.size
                modules.add(module)
                users.append((name, best.path, source_of(found[name])))
    return found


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
