"""What students are given of a homework: dist/<hw>/student/, and nothing that leads out of it."""

import io
import os
import zipfile
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from pengrade.classroom.gradebook.book import refuse_another_release
from pengrade.classroom.gradebook.database import FILE_NAME, Database
from pengrade.classroom.standing.course_file import Homework
from pengrade.classroom.standing.course_place import roster_for
from pengrade.errors import PengradeError
from pengrade.release_files import load_release

_LEFT_BY_A_RUN = {"__pycache__", ".ipynb_checkpoints", ".OTTER_LOG", ".DS_Store"}


def handout_files(homework: Homework) -> dict[str, bytes]:
    """By relative POSIX path, and empty with no release. Ask first whether it has opened."""
    return {name: path.read_bytes() for name, path in _paths(homework).items()}


def helper_source(homework: Homework) -> str:
    paths = (path for name, path in _paths(homework).items() if name.endswith(".py"))
    return "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in paths)


def files_to_hand_in(homework: Homework) -> tuple[str, ...]:
    """Besides the notebook."""
    return (
        _student_files(homework.release, homework.release_stamp()) if has_handout(homework) else ()
    )


@lru_cache(maxsize=64)
def _student_files(folder: Path, _stamp: object) -> tuple[str, ...]:
    return load_release(folder).student_files


def has_handout(homework: Homework) -> bool:
    """A release that the grader would refuse may be next week's, so nobody is given its handout."""
    try:
        _require_right_release(homework.release, homework.grades, homework.release_stamp())
    except PengradeError:
        return False
    return (homework.release / "student").is_dir()


def handout_zip(homework: Homework) -> bytes:
    """It unpacks into one folder. A whole class asks at once, so it is packed once."""
    paths = _paths(homework).items()
    return _packed(tuple((f"{homework.name}/{n}", p, p.stat().st_ctime_ns) for n, p in paths))


@lru_cache(maxsize=2)
def _packed(files: tuple[tuple[str, Path, int], ...]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path, _changed in files:
            archive.write(path, name)
    return packed.getvalue()


@lru_cache(maxsize=64)
def _require_right_release(folder: Path, grades: Path, _stamp: object) -> None:
    """A refusal is not remembered, since the release may be on its way still."""
    release = load_release(folder)
    roster_for(grades, release)
    if (grades / FILE_NAME).exists():
        with closing(Database(grades / FILE_NAME)) as database:
            refuse_another_release(database, release)


def _paths(homework: Homework) -> dict[str, Path]:
    if not has_handout(homework):
        return {}
    top = homework.release / "student"
    found = (Path(folder, name) for folder, _, names in os.walk(top) for name in names)
    return {
        path.relative_to(top).as_posix(): path
        for path in sorted(found)
        if path.is_file()
        and not path.is_symlink()
        and _LEFT_BY_A_RUN.isdisjoint(path.relative_to(top).parts)
    }
