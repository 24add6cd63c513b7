"""Remember what the LMS's assignment is out of, so that pages can explain the uploaded number."""

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import LmsScale
from pengrade.classroom.lms.grades import Target
from pengrade.classroom.lms.people import Roster
from pengrade.classroom.lms.registry import LMS_BY_NAME
from pengrade.classroom.standing.totals import total_possible


def note_scale(book: Gradebook, roster: Roster) -> None:
    """What an LMS's sheet shows. An export knows better, as it may be told the assignment."""
    if (lms := LMS_BY_NAME.get(roster.lms)) and not book.lms_scale:
        target = Target(book.release.name, total_possible(book.release))
        set_scale(book, lms.name, lms.out_of(roster, target))


def set_scale(book: Gradebook, lms: str, out_of: float | None) -> None:
    book.database.set_fact(
        "lms_scale", LmsScale(LMS_BY_NAME[lms].title, out_of) if out_of else None
    )
