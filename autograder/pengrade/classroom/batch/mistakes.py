"""Refuse a download that was given by mistake, before it takes the place of anyone's work."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pengrade.classroom.batch.feed import read_work
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Entry
from pengrade.classroom.gradebook.packing import Code
from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.parcels import Parcel
from pengrade.errors import PengradeError, UngradableError
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.screening import why_ungradable

# Fewer may be students' own mistakes.
_LEAST_OF_A_CLASS = 3


def refuse_cut_off_download(path: Path, parcels: list[Parcel], gone: list[Entry]) -> None:
    """A cut-off class zip looks like one student's."""
    students = {entry.handin.identity for entry in gone}
    if [each.handin.file for each in parcels] == [path.name] and len(students) > 1:
        raise PengradeError(
            f"{path} held a class when it was last graded, and now does not. "
            "It may be cut off: download it again. No grade was changed."
        )


def refuse_another_homework(
    book: Gradebook, path: Path, parcels: list[Parcel], homework: LazyHomework
) -> None:
    has_scores = book.database.run("SELECT 1 FROM submissions WHERE graded LIMIT 1")
    if len(parcels) < _LEAST_OF_A_CLASS or not has_scores:
        return
    causes = []
    for cause in _causes(book, path.resolve().as_uri(), parcels, homework):
        if not cause:
            return
        causes.append(cause)
    if len(causes) >= _LEAST_OF_A_CLASS:
        raise PengradeError(
            f"No notebook in {path} is an attempt at {book.release.name}, so it may be another "
            f"homework's download. No grade was changed. The first says: {causes[0]}"
        )


def _causes(
    book: Gradebook, source: str, parcels: list[Parcel], homework: LazyHomework
) -> Iterator[str]:
    """For each notebook that can be read, why it is another homework's, or else an empty string."""
    for parcel in parcels:
        sighting = book.runs.sighting(source, parcel.handin.file)
        with suppress(UngradableError):
            if sighting and sighting.stamp == parcel.stamp():
                yield ""
            elif isinstance(code := read_work(parcel, homework)[1], Code):
                work = code.submission
                misnamed = work.assignment_name not in ("", book.release.assignment_name)
                yield why_ungradable(Layout(homework.indexed, work), work) if misnamed else ""
