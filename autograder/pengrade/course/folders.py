"""Make an instructor's course folder, and start a new homework in one."""

import re
from pathlib import Path

from pengrade.course.bundle import bundled_files
from pengrade.errors import PengradeError
from pengrade.system.files import write_files

# A new homework borrows this one's data, helpers and guide for students.
_MODEL = "hw02-knn"
_BORROWED = ("README.md", "checks.py", "penguins.csv", "requirements.txt")
_PLACEHOLDER = b"HOMEWORK_NAME"
_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,63}", re.ASCII)
# A fresh clone, or a folder that Finder has shown, is empty to its owner.
_INVISIBLE = {".git", ".DS_Store"}


def is_vacant(folder: Path) -> bool:
    if folder.exists() and not folder.is_dir():
        raise PengradeError(f"{folder} is a file. Name a folder.")
    return not folder.exists() or all(path.name in _INVISIBLE for path in folder.iterdir())


def make_course(folder: Path) -> None:
    if not is_vacant(folder):
        raise PengradeError(
            f"{folder} is not empty, so it is left alone. Name a new folder, or use "
            "--homework NAME to add a homework to a course."
        )
    own = bundled_files("course")
    # Under its real name, it would also govern the package that carries it.
    own[".gitignore"] = own.pop("gitignore")
    copied = {name: bundled_files(name) for name in ("solutions", "data")}
    write_files(folder, own)
    for name, files in copied.items():
        write_files(folder / name, files)
    (folder / "assignments").mkdir()


def add_homework(course: Path, name: str) -> Path:
    """Write a starter, making the course first if need be, and return the master's path."""
    if not _NAME.fullmatch(name):
        raise PengradeError(
            f"{name!r} cannot name a homework. Use up to 64 letters, digits, - and _, "
            "as in hw05-trees."
        )
    if is_vacant(course):
        make_course(course)
    solutions = course / "solutions"
    if not solutions.is_dir():
        raise PengradeError(
            f"{course} is not a course folder: it has no solutions/. `pengrade init DIR` makes one."
        )
    for path in solutions.iterdir():
        # On macOS and Windows, names that differ only in case are one folder.
        if path.name.lower() == name.lower():
            raise PengradeError(f"{path} already exists. Choose another name.")
    write_files(solutions / name, _starter(name))
    return solutions / name / f"{name}.ipynb"


def _starter(name: str) -> dict[str, bytes]:
    model = bundled_files(f"solutions/{_MODEL}")
    files = {file: model[file] for file in _BORROWED} | bundled_files("starter")
    guide = files["README.md"].partition(b"\n")[2].replace(_MODEL.encode(), _PLACEHOLDER)
    files["README.md"] = b"# " + _PLACEHOLDER + b"\n" + guide
    files[f"{name}.ipynb"] = files.pop("master.ipynb")
    return {file: content.replace(_PLACEHOLDER, name.encode()) for file, content in files.items()}
