"""Export a gradebook: check that it is ready, write the files, and say what was left out."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pengrade.classroom.batch.run import refresh_outputs
from pengrade.classroom.export.plain import plain_upload
from pengrade.classroom.export.readiness import check_graded, check_ready, unmarked_lines
from pengrade.classroom.export.recipients import grades_for, with_feedback
from pengrade.classroom.feedback.pages import PublishedPages, unpublished_page
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.listed_times import note_times, with_newer_work
from pengrade.classroom.lms.feedback_zip import write_feedback_zip
from pengrade.classroom.lms.grades import Grade, Target, Upload
from pengrade.classroom.lms.people import Roster
from pengrade.classroom.lms.registry import LMS_BY_NAME
from pengrade.classroom.roster.class_list import read_roster
from pengrade.classroom.standing import final_grades
from pengrade.classroom.standing.causes import held_listing
from pengrade.classroom.standing.concerns import open_reason
from pengrade.classroom.standing.course_place import named_policy, note_place, place_of, policy_for
from pengrade.classroom.standing.lateness import LateClock
from pengrade.classroom.standing.scale import set_scale
from pengrade.classroom.standing.sentences import (
    NEWER_WORK,
    decisions_text,
    named_lines,
    newer_work_lines,
    stale_lines,
)
from pengrade.classroom.standing.totals import Standing, standings, total_possible
from pengrade.errors import PengradeError
from pengrade.system.advice import Advice
from pengrade.system.files import replacing
from pengrade.system.sheets import write_csv
from pengrade.system.terminal import counted, listing


@dataclass(frozen=True)
class ExportOptions:
    # An LMS's name, or "csv".
    to: str
    output: Path
    roster: Path | None = None
    assignment: str | None = None
    late: Path | None = None
    allow_unmarked: bool = False
    feedback: Path | None = None
    show_hidden: bool = False
    show_tests: bool = False


def export_grades(folder: Path, options: ExportOptions) -> str:
    """All of `pengrade export`. Returns its closing words. A refusal writes no file."""
    roster = read_roster(options.roster) if options.roster else None
    with Gradebook.open(folder) as book:
        clock = LateClock(policy_for(book, options.late))
        _check_outputs(book, clock, options)
        if roster:
            _take_roster(book, roster, options)
        # One moment's state, even while TAs are marking.
        with book.database.transaction(write=False):
            rows = standings(book, clock=clock)
            upload, grades = _upload(book, rows, clock, options)
            newer = with_newer_work(book.register)
        dropped = None if options.late else named_policy(book)
        with book.database.transaction():
            book.database.set_fact("late_policy", options.late and str(options.late.resolve()))
            note_place(book)
            if options.to != "csv":
                book.database.set_fact("last_upload", (options.to, options.assignment))
                set_scale(book, options.to, upload.out_of)
        with replacing(options.output) as sheet:
            if options.to == "csv":
                write_csv(sheet, upload.rows)
            else:
                LMS_BY_NAME[options.to].write(upload, sheet)
            delivered, undelivered = _write_feedback(book, rows, grades, options)

    sections = [
        _headline(upload, options, delivered),
        f"The last export had --late {dropped}, and this one does not." if dropped else "",
        _late_summary(rows, clock),
        listing("No score written for", upload.left_out, in_full=True),
        *_worth_a_look(rows, newer),
        listing("The LMS could not deliver feedback to these, so the zip has none", undelivered),
    ]
    return "\n\n".join(filter(None, sections))


def _check_outputs(book: Gradebook, clock: LateClock, options: ExportOptions) -> None:
    if (options.show_hidden or options.show_tests) and not options.feedback:
        flag = "--show-hidden" if options.show_hidden else "--show-tests"
        raise PengradeError(f"{flag} changes the feedback pages. Add --feedback ZIP.")
    if options.show_tests and not options.show_hidden:
        raise PengradeError("--show-tests adds to the pages of --show-hidden. Give both.")
    inputs = [options.roster, book.database.path, book.folder / final_grades.FILE_NAME]
    inputs += [each.path for each in (clock.policy, clock.times) if each]
    if place := place_of(book):
        inputs += [place.course.path, place.course.roster]
    check_writable([options.output, options.feedback], inputs)


def check_writable(outputs: Sequence[Path | None], inputs: Sequence[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise PengradeError(f"Writing {path} would replace a file in use. Choose another name.")
        if path.is_dir():
            raise PengradeError(f"{path} is a folder. Name a file to write.")
        taken.add(path.resolve())


def _take_roster(book: Gradebook, roster: Roster, options: ExportOptions) -> None:
    """It is remembered even if the export then has to wait, unless it is some other class's."""
    check_graded(book)
    with book.database.transaction():
        book.register.remember(roster, only_adds=True)
        scored = [each for each in book.members() if each.counted]
        theirs = set(book.register.rosters[0].ids.values())
        if scored and options.to != "csv" and not any(each.id in theirs for each in scored):
            raise PengradeError(
                f"There is no score to upload: nobody on {roster.sheet.path} has handed in work. "
                "It may be another class's sheet, or another assignment's."
            )
        note_times(book.register, just_given=True)
    refresh_outputs(book)


def _upload(
    book: Gradebook, rows: list[Standing], clock: LateClock, options: ExportOptions
) -> tuple[Upload, list[Grade]]:
    release = book.release
    grades, roster = grades_for(book, rows, options.to)
    pairs = list(zip(rows, grades, strict=True))
    # Work that the LMS's sheet has no row for holds nothing up.
    by_sheet = roster and roster.lms == options.to
    written = [row for row, grade in pairs if grade.person or not by_sheet]
    check_ready(book, written, clock, allow_unmarked=options.allow_unmarked, everyone=rows)
    if options.to == "csv":
        return plain_upload(rows, release, has_roster=book.has_roster), grades
    # Those with neither work nor a decision have a list of their own.
    known = [grade for row, grade in pairs if row.entry or row.override]
    target = Target(release.name, total_possible(release), options.assignment)
    upload = LMS_BY_NAME[options.to].upload(known, target, roster)
    if not upload.count:
        raise PengradeError(f"There is no score to upload.\n{listing('Left out', upload.left_out)}")
    return upload, grades


def _write_feedback(
    book: Gradebook, rows: list[Standing], grades: list[Grade], options: ExportOptions
) -> tuple[int, list[str]]:
    """How many pages there are, and the students who cannot be given one."""
    if not options.feedback:
        return 0, []
    readers = [
        pair
        for pair in with_feedback(rows, grades, options.to)
        if pair[0].entry or options.show_hidden
    ]

    def pages() -> Iterator[tuple[Grade, str]]:
        published = PublishedPages(book, show_tests=options.show_tests)
        for row, grade in readers:
            if options.show_hidden:
                yield grade, published.page(row)
            elif row.entry:
                result = book.result(row.entry.id)
                yield grade, unpublished_page(book.release, row.entry.handin, result)

    with replacing(options.feedback) as archive:
        undelivered = write_feedback_zip(archive, options.to, pages())
        with zipfile.ZipFile(archive) as written:
            return len(written.namelist()), undelivered


def _headline(upload: Upload, options: ExportOptions, pages: int) -> str:
    lms = LMS_BY_NAME.get(options.to)

    def where(place: str) -> str:
        return f' In {lms.title}: "{place}".' if lms and place else ""

    scores = counted(upload.count, "score")
    lines = [f"Wrote {scores} to {options.output}.{where(lms.grades_go_to if lms else '')}"]
    lines += upload.notes
    if options.feedback:
        place = where(lms.feedback_goes_to if lms else "")
        lines.append(f"Wrote {counted(pages, 'feedback page')} to {options.feedback}.{place}")
        if not options.show_hidden:
            until = Advice(" until --show-hidden", page="")
            lines.append(f"They leave out hidden tests, marks and totals{until}.")
    return "\n".join(lines)


def _late_summary(rows: Sequence[Standing], clock: LateClock) -> str:
    if clock.policy is None or not clock.penalises:
        late = (
            row for row in rows if row.late.charged_days or (row.entry and row.entry.handin.late)
        )
        flagged = list(dict.fromkeys(row.label for row in late))
        policy = Advice("--late policy", page="late policy")
        return listing(f"Flagged as late, but not penalised, as there is no {policy}", flagged)
    lines = named_lines(rows, _penalty_text)
    slipped = [f"{row.member.name}: {row.late.slip_days}" for row in rows if row.late.slip_days]
    where = clock.policy.where
    penalised = listing(f"Late, under {where}", lines) or f"Nobody is penalised under {where}."
    return "\n\n".join(filter(None, [penalised, listing("Slip days spent", slipped)]))


def _penalty_text(row: Standing) -> str:
    days = row.late.charged_days
    return f"{counted(days, 'day')}, -{row.late.penalty:g}" if days else ""


def _worth_a_look(rows: Sequence[Standing], newer: set[int]) -> list[str]:
    missing = [row.label for row in rows if not row.entry and not row.override]
    scored = [row for row in rows if row.total is not None]
    return [
        listing(NEWER_WORK, newer_work_lines(rows, newer), in_full=True),
        listing("Nothing handed in, so no score written", missing, in_full=True),
        listing(
            "Decided by a person", named_lines(rows, partial(decisions_text, for_student=True))
        ),
        listing(
            "Check which attempt counts", named_lines(scored, partial(open_reason, key="attempts"))
        ),
        held_listing(rows, "written with provisional scores"),
        listing("Unmarked answers counted as 0", unmarked_lines(rows)),
        listing("Changed since it was marked; the earlier mark was used", stale_lines(rows)),
    ]
