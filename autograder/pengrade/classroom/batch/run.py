"""Grade a class: from SUBMISSIONS to the gradebook, final_grades.csv and the feedback pages."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from pengrade.classroom.batch import pages
from pengrade.classroom.batch.feed import Feed
from pengrade.classroom.batch.ledger import Ledger
from pengrade.classroom.batch.moves import Move, moves_since, scores_of, write_moves
from pengrade.classroom.batch.progress import showing_progress
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Entry, RosterGaps
from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.downloads import Parcel, open_submissions
from pengrade.classroom.roster.class_list import Roster, read_roster
from pengrade.classroom.roster.matching import match
from pengrade.classroom.standing.final_grades import write_final_grades
from pengrade.classroom.standing.totals import Standing, standings
from pengrade.errors import PengradeError
from pengrade.grading.grader import Grader
from pengrade.records import Release
from pengrade.system.files import remove_partial_files

# Given how many workers could be kept busy.
OpenGrader = Callable[[int], AbstractContextManager[Grader]]


@dataclass(frozen=True)
class BatchReport:
    release: Release
    grades: Path
    # The whole gradebook, not this run's part alone.
    standings: list[Standing]
    # How many of this run's submissions were new or changed, and how many kept their results.
    stored: int
    unchanged: int
    # Unchanged, but graded again in case the cause of a fault or a hold has been mended.
    retried: int
    moves: list[Move]
    # File names that have left SUBMISSIONS since it was last graded.
    withdrawn: list[str]
    # None without a roster.
    roster_gaps: RosterGaps | None
    seconds: float


def run_batch(
    release: Release,
    submissions: Path,
    grades: Path,
    open_grader: OpenGrader,
    *,
    roster: Path | None = None,
    inputs: tuple[Path, ...] = (),
) -> BatchReport:
    """Grade what has changed. The roster, `inputs` and GRADES may lie among the submissions."""
    started = time.monotonic()
    _check_folders(submissions, grades)
    class_list = read_roster(roster) if roster else None
    not_submissions = [grades, *inputs, *([roster] if roster else [])]
    homework = LazyHomework(release)
    with (
        open_submissions(submissions, homework, not_submissions) as found,
        Gradebook.for_grading(grades, release) as book,
    ):
        parcels = _named(found, class_list) if class_list else found
        source = submissions.resolve().as_uri()
        ledger = Ledger.load(grades)
        if [parcel.handin.file for parcel in parcels] == [submissions.name]:
            _refuse_broken_download(
                submissions, _no_longer_handed_in(book, ledger, parcels, source)
            )
        _begin(book, ledger, parcels, source)
        feed = Feed(book, ledger, homework)
        _grade(feed, parcels, open_grader)

        gone = _no_longer_handed_in(book, ledger, parcels, source)
        book.withdraw(entry.id for entry in gone)
        moves = moves_since(ledger.scores_before or {}, book.entries())
        changed = bool(feed.stored or moves or gone)
        if changed:
            write_moves(moves, grades)
        gaps = _note_roster_gaps(book, class_list, changed=changed)
        write_final_grades(book)
        pages.tidy_pages(book)
        ledger.scores_before = None
        ledger.save(grades)
        return BatchReport(
            release,
            grades,
            standings(book),
            feed.stored,
            feed.unchanged,
            feed.retried,
            moves,
            [entry.handin.file for entry in gone],
            gaps,
            time.monotonic() - started,
        )


def _check_folders(submissions: Path, grades: Path) -> None:
    if submissions.resolve() in (grades.resolve(), (grades / pages.FOLDER_NAME).resolve()):
        raise PengradeError(
            f"-o {grades} would write among the submissions. Give the grades a folder of their own."
        )
    if grades.exists() and not grades.is_dir():
        raise PengradeError(f"{grades} is a file. -o names a folder, for the grades and feedback.")


def _named(parcels: list[Parcel], roster: Roster) -> list[Parcel]:
    matching = match((parcel.handin for parcel in parcels), roster)
    return [replace(parcel, handin=matching.named(parcel.handin)) for parcel in parcels]


def _refuse_broken_download(submissions: Path, gone: list[Entry]) -> None:
    """A cut-off class zip looks like one student's, and would push the whole class out."""
    if len(gone) > 1:
        raise PengradeError(
            f"{submissions} held a class when it was last graded, and now does not. "
            "It may be cut off: download it again. No grade was changed."
        )


def _begin(book: Gradebook, ledger: Ledger, parcels: list[Parcel], source: str) -> None:
    """Clear up after any run that was killed, and record that this one has begun."""
    for folder in (book.folder, book.folder / pages.FOLDER_NAME):
        remove_partial_files(folder)
    if not ledger.unfinished:
        ledger.scores_before = scores_of(book.entries())
    ledger.sources |= {parcel.handin.identity: source for parcel in parcels}
    ledger.save(book.folder)


def _grade(feed: Feed, parcels: list[Parcel], open_grader: OpenGrader) -> None:
    jobs = feed.jobs(parcels)
    first = next(jobs, None)
    if first is None:
        return
    with open_grader(len(parcels) - feed.done) as grader, showing_progress(len(parcels)) as show:
        show(feed.done)
        for key, result in grader.grade(chain([first], jobs)):
            feed.finish(key, result)
            show(feed.done)
    if feed.done < len(parcels):
        raise PengradeError(
            f"The grader stopped after {feed.done} of {len(parcels)} submissions. Those are "
            "saved: run the same command again to go on."
        )


def _no_longer_handed_in(
    book: Gradebook, ledger: Ledger, parcels: list[Parcel], source: str
) -> list[Entry]:
    """Rows that came from another path stay, so that one late file can be graded on its own."""
    present = {parcel.handin.identity for parcel in parcels}
    return [
        entry
        for entry in book.entries()
        if (key := entry.handin.identity) not in present and ledger.sources.get(key) == source
    ]


def _note_roster_gaps(
    book: Gradebook, roster: Roster | None, *, changed: bool
) -> RosterGaps | None:
    if roster is None:
        if changed:
            book.set_roster_gaps((), ())
        return None
    matching = match((entry.handin for entry in book.entries()), roster)
    book.set_roster_gaps((person.student for person in matching.missing), matching.unmatched)
    return book.roster_gaps()
