"""Tell a course folder from a GRADES folder, and say so when one is taken for the other."""

import shlex
from pathlib import Path

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.database import FILE_NAME as GRADEBOOK
from pengrade.classroom.standing.course_file import FILE_NAME, GRADES, Course
from pengrade.classroom.standing.course_place import note_place, place_of_folder
from pengrade.errors import PengradeError
from pengrade.system.settings import did_you_mean
from pengrade.system.terminal import listing

_HOMEWORK_FOLDERS = ("solutions", "dist", GRADES)


def is_course(folder: Path) -> bool:
    return (folder / FILE_NAME).is_file() and not (folder / GRADEBOOK).exists()


def graded_folders(grades: Path) -> list[Path]:
    return sorted(path.parent for path in grades.glob(f"*/{GRADEBOOK}"))


def before_review(folder: Path) -> None:
    if is_course(folder) or (folder.name == GRADES and not (folder / GRADEBOOK).exists()):
        graded = graded_folders(folder / GRADES if is_course(folder) else folder)
        commands = [f"pengrade review {shlex.quote(str(each))}" for each in graded]
        raise PengradeError(
            listing("Review one homework at a time. These are graded", commands, in_full=True)
            or f"{folder} holds no gradebook yet. In a course folder, make one with "
            f"`pengrade grade dist/<hw> SUBMISSIONS -o {GRADES}/<hw>`."
        )
    with Gradebook.open(folder) as book:
        note_place(book)


def check_homeworks_exist(course: Course) -> None:
    places = [course.path.parent / name for name in _HOMEWORK_FOLDERS]
    present = sorted({path.name for place in places for path in place.glob("*/")})
    for name, homework in course.homeworks.items():
        if not any((place / name).is_dir() for place in places):
            guess = did_you_mean(name, [each for each in present if each not in course.homeworks])
            raise PengradeError(
                f"In {homework.policy.where}, there is no such homework in solutions/, dist/ or "
                f"{GRADES}/.{guess} Correct its name, or take it out."
            )


def outside_course_note(folder: Path) -> str:
    """For grades that lie in a course folder, and are none of its homeworks'."""
    place = place_of_folder(folder)
    nearby = (each / FILE_NAME for each in folder.resolve().parents[:2])
    path = place.course.path if place else next(filter(Path.is_file, nearby), None)
    if path is None or (place and place.homework):
        return ""
    return f"{path} does not apply to {folder}, only to {GRADES}/<hw> for each homework it lists."
