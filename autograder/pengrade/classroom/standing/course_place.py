"""The course that a GRADES folder lies in, and so the late policy that it is under."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.database import FILE_NAME as GRADEBOOK
from pengrade.classroom.standing.course_file import FILE_NAME, GRADES, Course, Homework, read_course
from pengrade.classroom.standing.course_roster import CourseRoster, course_roster
from pengrade.classroom.standing.policy import DEFAULT_FILE_NAME, LatePolicy, read_policy
from pengrade.errors import PengradeError
from pengrade.records import Release
from pengrade.system.settings import did_you_mean

_FACT = "course_place"


class Place(NamedTuple):
    course: Course
    # The folder's name in grades/, which the course may not list.
    name: str

    @property
    def homework(self) -> Homework | None:
        return self.course.homeworks.get(self.name)


class _Noted(NamedTuple):
    folder: str
    penalised: bool


def place_of_folder(folder: Path) -> Place | None:
    # Not resolved at first, since grades/ may be a link to another disk.
    for path in (Path(os.path.normpath(folder.absolute())), folder.resolve()):
        if path.parent.name == GRADES and (path.parents[1] / FILE_NAME).is_file():
            return Place(read_course(path.parents[1]), path.name)
    return None


def place_of(book: Gradebook) -> Place | None:
    if place := place_of_folder(book.folder):
        return place
    noted = book.database.fact(_FACT, _Noted)
    if noted and Path(noted.folder).resolve() == book.folder.resolve():
        return place_of_folder(Path(noted.folder))
    return None


def note_place(book: Gradebook) -> None:
    """So that the course is found from the far side of a link, and missed by a folder that left."""
    if (place := place_of(book)) and (homework := place.homework):
        book.database.set_fact(_FACT, _Noted(str(homework.grades), homework.policy.penalises))


@contextmanager
def gradebook_of(homework: Homework) -> Iterator[Gradebook | None]:
    """One moment's state of its gradebook, unless there is nothing in it yet."""
    if not (homework.grades / GRADEBOOK).exists():
        yield None
        return
    with Gradebook.open(homework.grades) as book, book.database.transaction(write=False):
        query = "SELECT EXISTS (SELECT 1 FROM submissions) OR EXISTS (SELECT 1 FROM decisions)"
        yield book if book.database.run(query)[0][0] else None


def roster_for(folder: Path, release: Release) -> CourseRoster | None:
    """Of the course that `grade` is about to write in. Refuses another homework's folder."""
    place = place_of_folder(folder)
    if place is None:
        return None
    meant = place.course.homeworks.get(release.name)
    if place.homework and meant and meant is not place.homework:
        raise PengradeError(
            f"This release is {meant.name}, and {folder} has the deadline and weight of "
            f"{place.name}. Grade it with -o {meant.grades}."
        )
    return course_roster(place.course) if place.homework else None


def named_policy(book: Gradebook) -> Path | None:
    """The last export's --late."""
    named = book.database.fact("late_policy", str)
    return Path(named) if named else None


def policy_for(book: Gradebook, named: Path | None) -> LatePolicy | None:
    """`named` takes the place of the folder's late.toml."""
    path = named or book.folder / DEFAULT_FILE_NAME
    own, place = path if named or path.exists() else None, place_of(book)
    if place and (homework := place.homework):
        return homework.policy_with(own) if own else homework.policy
    if own:
        return read_policy(own)
    if place and place.course.penalises:
        raise PengradeError(
            f"{place.course.path} has a late policy, and no deadline for {place.name}."
            f"{did_you_mean(place.name, list(place.course.homeworks))} Rename the folder, or add "
            f"[homeworks.{place.name}] with its `due`."
        )
    if (noted := book.database.fact(_FACT, _Noted)) and noted.penalised:
        raise PengradeError(
            f"These grades were under a course's late policy, as {noted.folder}, and no "
            f"{FILE_NAME} lists them now. Put them back in the course, or give them "
            f"a {DEFAULT_FILE_NAME} of their own."
        )
    return None
