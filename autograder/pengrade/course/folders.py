"""Make an instructor's course folder, start a homework in one, and refresh its shared files."""

import re
from contextlib import suppress
from pathlib import Path

from pengrade.course.bundle import bundled, bundled_files
from pengrade.errors import PengradeError
from pengrade.system.files import files_in, write_files
from pengrade.system.settings import parse_settings

# Otter packs only from a master's own folder, so a homework lists the files it has copies of.
_COPIES = "copies.txt"
_COURSE_FILE = "course.toml"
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
    # Under their real names, these would also govern the package that carries them.
    own |= {f".{name}": own.pop(name) for name in ("gitignore", "gitattributes")}
    copied = {name: bundled_files(name) for name in ("solutions", "data")}
    write_files(folder, own)
    for name, files in copied.items():
        write_files(folder / name, files)
    (folder / "assignments").mkdir()
    for homework in sorted(folder.glob("solutions/[!_]*/")):
        _list_homework(folder / _COURSE_FILE, homework.name)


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
    files = bundled_files("starter")
    files[f"{name}.ipynb"] = files.pop("master.ipynb")
    for source in _originals(bundled("starter") / _COPIES):
        files |= _contents(course / source if (course / source).exists() else bundled(source))
    named = {file: content.replace(_PLACEHOLDER, name.encode()) for file, content in files.items()}
    write_files(solutions / name, named)
    _list_homework(course / _COURSE_FILE, name)
    return solutions / name / f"{name}.ipynb"


def add_checks(folder: Path) -> None:
    """Put checks.py and checking/ beside a master that belongs to no course."""
    if not folder.is_dir():
        raise PengradeError(f"{folder} is not a folder. Name the one that holds your master.")
    shared = bundled("solutions/_shared")
    files = _contents(shared / "checks.py") | _contents(shared / "checking")
    if (folder / "checking").is_file():
        raise PengradeError(f"{folder / 'checking'} is a file. Rename it, and run this again.")
    for name, content in files.items():
        path = folder / name
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise PengradeError(
                f"{path} differs from this version's, so nothing is written. "
                "Move checks.py and checking/ away, and run this again."
            )
    write_files(folder, files)


def stale_copies(course: Path) -> dict[Path, bytes]:
    """Each homework's copy that differs from its original, with what it should hold."""
    listings = sorted(course.glob(f"solutions/*/{_COPIES}"))
    if not listings:
        raise PengradeError(f"There is no solutions/<hw>/{_COPIES} here to list the shared files.")
    stale = {}
    for listing in listings:
        for source in _originals(listing):
            if not (course / source).exists():
                raise PengradeError(f"{listing} names {source}, which is no file of this course.")
            for name, content in _contents(course / source).items():
                copy = listing.parent / name
                old = copy.read_bytes() if copy.exists() else b""
                new = content.replace(_PLACEHOLDER, listing.parent.name.encode())
                if name == "README.md" and old:
                    # Its first line is the homework's own title.
                    new = old.partition(b"\n")[0] + b"\n" + new.partition(b"\n")[2]
                if new != old or not copy.exists():
                    stale[copy] = new
    return stale


def refresh_copy(copy: Path, content: bytes) -> None:
    """Keep what it held, in case someone edited the copy in place of the original."""
    if copy.exists():
        copy.replace(copy.with_name(f".{copy.name}.bak"))
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(content)


def _list_homework(path: Path, name: str) -> None:
    """Unless the course has no such file, lists it already, or lists homeworks in another way."""
    if not path.is_file():
        return
    content = path.read_bytes() + f"\n[homeworks.{name}]\n# due = 2027-01-15 23:59:00\n".encode()
    with suppress(PengradeError):
        parse_settings(path, content)
        path.write_bytes(content)


def _contents(original: Path) -> dict[str, bytes]:
    """A file, or all of a folder's, by the path that it has in a homework."""
    paths = [original / path for path in files_in(original)] if original.is_dir() else [original]
    return {path.relative_to(original.parent).as_posix(): path.read_bytes() for path in paths}


def _originals(listing: Path) -> list[str]:
    lines = map(str.strip, listing.read_text("utf-8-sig", errors="replace").splitlines())
    return [line for line in lines if line and not line.startswith("#")]
