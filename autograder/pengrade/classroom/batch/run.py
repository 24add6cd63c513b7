"""Grade a class: from SUBMISSIONS to the gradebook, final_grades.csv and the feedback pages."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pengrade.classroom.batch import pages
from pengrade.classroom.batch.feed import Feed
from pengrade.classroom.batch.mistakes import refuse_another_homework, refuse_cut_off_download
from pengrade.classroom.batch.moves import Move, moves_since, scores_by_student, write_moves
from pengrade.classroom.batch.namesakes import told_apart
from pengrade.classroom.batch.progress import showing_progress
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Entry, GradedWith
from pengrade.classroom.gradebook.listed_times import note_download, note_times, with_newer_work
from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.downloads import open_submissions
from pengrade.classroom.intake.parcels import Parcel, last_modified
from pengrade.classroom.roster.class_list import read_roster
from pengrade.classroom.standing.course_place import note_place, roster_for
from pengrade.classroom.standing.course_roster import CourseRoster
from pengrade.classroom.standing.final_grades import write_final_grades
from pengrade.classroom.standing.scale import note_scale
from pengrade.classroom.standing.sentences import newer_work_lines
from pengrade.classroom.standing.totals import Standing, standings
from pengrade.errors import PengradeError
from pengrade.grading.grader import Grader
from pengrade.records import Release
from pengrade.system.files import remove_partial_files

_STORED = "gradebook:"

# Given how many workers could be kept busy.
OpenGrader = Callable[[int], AbstractContextManager[Grader]]


@dataclass(frozen=True)
class BatchReport:
    release: Release
    grades: Path
    # The whole class, not this run's part alone.
    standings: list[Standing]
    has_roster: bool
    # How many of this run's attempts were new or changed, and how many kept their results.
    stored: int
    unchanged: int
    # Unchanged, but graded again in case the cause of a fault or a hold has been mended.
    retried: int
    # Attempts that count, and that this run had no part in.
    elsewhere: int
    moves: list[Move]
    # File names: those that have left SUBMISSIONS, and those there that do not count.
    withdrawn: list[str]
    superseded: list[str]
    # Students: those whom this run's roster has dropped, and those with newer work in the LMS.
    dropped: list[str]
    not_downloaded: list[str]
    seconds: float


def run_batch(
    release: Release,
    submissions: Path,
    grades: Path,
    open_grader: OpenGrader,
    *,
    roster: Path | None = None,
    kind: str | None = None,
    graded_with: GradedWith | None = None,
) -> BatchReport:
    """Grade what has changed. The release, the roster and GRADES may lie among the submissions.

    `kind` is where the submissions are from, if the user said.
    """
    started = time.monotonic()
    _check_folders(submissions, grades)
    class_list = read_roster(roster) if roster else None
    of_course = roster_for(grades, release)
    ours = [grades, *filter(None, [roster, Path(graded_with.release) if graded_with else None])]
    ours += [of_course.roster.sheet.path] if of_course else []
    homework, source = LazyHomework(release), submissions.resolve().as_uri()
    with (
        open_submissions(submissions, homework, ours, kind) as found,
        Gradebook.for_grading(grades, release) as book,
    ):
        book.runs.follow_move(submissions)
        refuse_another_homework(book, submissions, found, homework)
        parcels = [
            told_apart(each, book, submissions, homework, alone=not found[1:]) for each in found
        ]
        leaving = _no_longer_handed_in(book, submissions, parcels)
        listed = {each.id: str(each.student) for each in book.members() if each.listed}
        take_course_roster(book, of_course)
        if class_list:
            book.register.remember(class_list)
            note_scale(book, class_list)
        book.database.set_fact("graded_with", graded_with or book.graded_with)
        for folder in (book.folder, book.folder / pages.FOLDER_NAME):
            remove_partial_files(folder)
        book.runs.begin(source, scores_by_student(book))
        feed = Feed(book, source, homework, leaving)
        _grade(feed, [*parcels, *_stored_work_to_grade(feed, parcels)], open_grader)

        gone = [entry for entry in leaving if entry.id not in feed.met]
        book.withdraw(entry.id for entry in gone)
        # Moodle's names have no time, and its worksheet may be newer than the download.
        undated = (each for each in parcels if each.handin.lms == "moodle")
        dates = {feed.attempt_in(each.handin.file): last_modified(each) for each in undated}
        note_download(book.database, dates, feed.fresh)
        note_times(book.register, just_given=bool(class_list), met=feed.met, fresh=feed.fresh)
        moves = moves_since(book.runs.scores_before or {}, book)
        _write_outputs(book, moves, has_changed=bool(feed.stored or gone))
        book.runs.finish()
        rows = standings(book)
        counting = {row.entry.id for row in rows if row.entry}
        still_listed = {row.member.id for row in rows if row.member.listed}
        return BatchReport(
            release,
            grades,
            rows,
            book.has_roster,
            stored=feed.stored,
            unchanged=feed.unchanged,
            retried=feed.retried,
            elsewhere=len(counting - feed.met),
            moves=moves,
            withdrawn=list(dict.fromkeys(entry.handin.file for entry in gone)),
            superseded=[e.handin.file for e in map(book.entry, sorted(feed.met - counting)) if e],
            dropped=[name for number, name in listed.items() if number not in still_listed],
            not_downloaded=newer_work_lines(rows, with_newer_work(book.register)),
            seconds=time.monotonic() - started,
        )


def regrade_stored(
    release: Release, grades: Path, open_grader: OpenGrader, graded_with: GradedWith
) -> tuple[int, list[Move]]:
    """With no download. Returns how many attempts had an older release, and which scores moved."""
    with Gradebook.for_grading(grades, release) as book:
        book.database.set_fact("graded_with", graded_with)
        feed = Feed(book, _STORED, LazyHomework(release))
        work, scores = _stored_work_to_grade(feed, []), scores_by_student(book)
        # Another run that was stopped stays unfinished, or export would miss the rest of its work.
        is_ours = book.runs.current()[1] == _STORED if book.runs.unfinished else bool(work)
        if is_ours:
            book.runs.begin(_STORED, scores)
            scores = book.runs.scores_before or scores
        had = {entry.handin.file for entry in book.entries()}
        _grade(feed, work, open_grader)
        # Work that came in meanwhile has not moved.
        moves = [each for each in moves_since(scores, book) if each.file in had]
        _write_outputs(book, moves, has_changed=bool(feed.stored))
        if is_ours:
            book.runs.finish()
        return feed.stored or len(moves), moves


def take_course_roster(book: Gradebook, roster: CourseRoster | None) -> None:
    note_place(book)
    if roster and roster.give_to(book):
        note_scale(book, roster.roster)


def refresh_outputs(book: Gradebook) -> None:
    """Make the files in GRADES agree with the gradebook."""
    with book.database.transaction():
        write_final_grades(book)
        pages.tidy_pages(book)


def _write_outputs(book: Gradebook, moves: list[Move], *, has_changed: bool) -> None:
    """A run that changed nothing leaves the last one's list of moves."""
    if has_changed or moves:
        write_moves(moves, book.folder)
    refresh_outputs(book)


def _check_folders(submissions: Path, grades: Path) -> None:
    if submissions.resolve() in (grades.resolve(), (grades / pages.FOLDER_NAME).resolve()):
        raise PengradeError(
            f"-o {grades} would write among the submissions. Give the grades a folder of their own."
        )
    if grades.exists() and not grades.is_dir():
        raise PengradeError(f"{grades} is a file. -o names a folder, for the grades and feedback.")


def _no_longer_handed_in(book: Gradebook, path: Path, parcels: list[Parcel]) -> list[Entry]:
    """Work that came from another path stays, so that one late file can be graded on its own."""
    handins = [parcel.handin for parcel in parcels]
    ids = book.runs.gone_from(path.resolve().as_uri(), handins)
    gone = [entry for entry in map(book.entry, ids) if entry]
    refuse_cut_off_download(path, parcels, gone)
    # An LMS gives another section's download the same name, so its zip takes nobody away.
    return [entry for entry in gone if path.is_dir() or not entry.handin.lms]


def _stored_work_to_grade(feed: Feed, parcels: list[Parcel]) -> list[Entry]:
    """What counts, is not in this download and needs grading again. The gradebook has its code."""
    sightings = (feed.book.runs.sighting(feed.source, each.handin.file) for each in parcels)
    here = {each.entry_id for each in sightings if each} | {each.id for each in feed.leaving}
    return [
        each for each in feed.book.entries() if each.id not in here and feed.needs_grading(each)
    ]


def _grade(feed: Feed, sources: Sequence[Parcel | Entry], open_grader: OpenGrader) -> None:
    jobs = feed.jobs(sources)
    first = next(jobs, None)
    if first is None:
        return
    # Stored work with a parcel's name is nearly always that parcel's, and costs nothing more.
    total = len({each.handin.file for each in sources})
    with open_grader(len(sources) - feed.done) as grader, showing_progress(total) as show:
        show(min(feed.done, total))
        pages.prepare_pages(feed.book)
        for key, result in grader.grade(chain([first], jobs)):
            feed.finish(key, result)
            show(min(feed.done, total))
    if feed.done < len(sources):
        raise PengradeError(
            f"The grader stopped after {feed.done} of {len(sources)} submissions. Those are "
            "saved: run the same command again to go on."
        )
