"""Feedback pages, zipped under the names by which an LMS hands them to their students."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

from pengrade.classroom.lms.grades import Grade
from pengrade.classroom.lms.page_names import page_name
from pengrade.classroom.lms.registry import LMS_BY_NAME
from pengrade.records import Handin


def write_feedback_zip(path: Path, to: str, pages: Iterable[tuple[Grade, str]]) -> list[str]:
    """Write it for an LMS or for "csv", and return the students whom it has nothing for.

    Teammates share one file, which holds the first of their pages.
    """
    # Pages for an LMS that takes no zip are attached by hand.
    lms = LMS_BY_NAME[to] if to != "csv" and LMS_BY_NAME[to].feedback_goes_to else None
    undelivered, written = [], set()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade, page in pages:
            name = lms.feedback_name(grade) if lms else _plain_name(grade)
            if not name:
                undelivered.append(grade.label)
            elif name not in written:
                written.add(name)
                archive.writestr(name, lms.feedback_file(name, page) if lms else page)
    return undelivered


def _plain_name(grade: Grade) -> str:
    return page_name(grade.handin or Handin(grade.student.name, students=(grade.student,)))
