"""Export a gradebook: check that it is ready, apply the late policy, and write the files."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pengrade.classroom.batch.ledger import Ledger
from pengrade.classroom.export.lateness import apply_policy, late_note
from pengrade.classroom.export.plain import Grade, plain_upload
from pengrade.classroom.feedback.pages import PublishedPages, unpublished_page
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.lms import feedback_zip
from pengrade.classroom.lms import grades as lms
from pengrade.classroom.lms.grades import Upload
from pengrade.classroom.lms.registry import LMS_BY_NAME
from pengrade.classroom.roster.class_list import Person, read_roster
from pengrade.classroom.roster.matching import Matching, match
from pengrade.classroom.standing import final_grades
from pengrade.classroom.standing.causes import held_listing
from pengrade.classroom.standing.policy import DEFAULT_FILE_NAME, read_policy
from pengrade.classroom.standing.totals import Standing, stale_lines, standings, total_possible
from pengrade.errors import PengradeError
from pengrade.records import Student
from pengrade.system.files import replacing
from pengrade.system.sheets import write_csv
from pengrade.system.terminal import counted, listing


@dataclass(frozen=True)
class ExportOptions:
    # "canvas", "moodle" or "csv".
    to: str
    output: Path
    roster: Path | None = None
    assignment: str | None = None
    late: Path | None = None
    allow_unmarked: bool = False
    feedback: Path | None = None
    show_hidden: bool = False


def export_grades(folder: Path, options: ExportOptions) -> str:
    """All of `pengrade export`. Returns its closing words. A refusal writes nothing."""
    roster = read_roster(options.roster) if options.roster else None
    # One moment's state, even while TAs are marking.
    with Gradebook.open(folder) as book, book.database.transaction(write=False):
        release, rows = book.release, standings(book)
        policy_path = options.late or book.folder / DEFAULT_FILE_NAME
        policy = read_policy(policy_path) if options.late or policy_path.exists() else None
        own_sheet = book.folder / final_grades.FILE_NAME
        inputs = [options.roster, policy_path, book.database.path, own_sheet]
        if policy and policy.rules.times:
            inputs.append(policy_path.parent / policy.rules.times)
        _check_outputs(options, inputs)
        _check_ready(book, rows, options)

        handins = (row.entry.handin for row in rows)
        matching = match(handins, roster) if roster else Matching({}, [])
        grades = [Grade(row, tuple(matching.owners.get(row.entry.handin.file, ()))) for row in rows]
        if policy:
            grades = apply_policy(grades, policy, roster, total_possible(release))
        if options.to != "csv":
            each = [one for grade in grades for one in _by_student(grade)]
            upload = LMS_BY_NAME[options.to].upload(
                each, release.name, total_possible(release), roster, options.assignment
            )
        else:
            upload = plain_upload(grades, release, matching.missing, has_roster=bool(roster))
        if not upload.count and options.to != "csv":
            raise PengradeError(
                f"There is no score to upload.\n{listing('Left out', upload.left_out)}"
            )
        undelivered = _write(book, grades, upload, options)

    sections = [
        _headline(grades, upload, options, undelivered),
        _late_summary(grades, policy_path if policy else None),
        listing("No score written for", upload.left_out, in_full=True),
        listing(
            "Nothing handed in, so no score written",
            [str(person.student) for person in matching.missing],
            in_full=True,
        ),
        held_listing(rows, "written with provisional scores"),
        listing("Unmarked answers counted as 0", _unmarked(rows)),
        listing("Changed since it was marked; the earlier mark was used", stale_lines(rows)),
        listing("The LMS could not deliver feedback to these, so the zip has none", undelivered),
    ]
    return "\n\n".join(filter(None, sections))


def _check_outputs(options: ExportOptions, inputs: list[Path | None]) -> None:
    if options.show_hidden and not options.feedback:
        raise PengradeError("--show-hidden changes the feedback pages. Add --feedback ZIP.")
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, (options.output, options.feedback)):
        if path.resolve() in taken:
            raise PengradeError(f"Writing {path} would replace a file in use. Choose another name.")
        if path.is_dir():
            raise PengradeError(f"{path} is a folder. Name a file to write.")
        taken.add(path.resolve())


def _check_ready(book: Gradebook, rows: list[Standing], options: ExportOptions) -> None:
    if Ledger.load(book.folder).unfinished:
        raise PengradeError(
            f"`pengrade grade` is still running on {book.folder}, or was stopped. "
            "Let it finish, or run it again, and then export."
        )
    outdated = [row.entry.handin.file for row in rows if row.entry.outdated and not row.override]
    if outdated:
        raise PengradeError(
            f"{listing('Graded with an earlier release or pengrade than the rest', outdated)}\n"
            "Run `pengrade grade` on them again, or override their totals."
        )
    if any(row.held for row in rows) and not options.allow_unmarked:
        raise PengradeError(
            f"{held_listing(rows, 'waiting for a person')}\n"
            f"Settle them with `pengrade review {book.folder}`, or keep their provisional scores "
            "with --allow-unmarked."
        )
    unmarked = _unmarked(rows)
    if unmarked and not options.allow_unmarked:
        raise PengradeError(
            f"{listing('Questions with unmarked written answers', unmarked)}\n"
            f"Mark them with `pengrade review {book.folder}`, or count them as 0 with "
            "--allow-unmarked."
        )
    if stale_lines(rows) and not options.allow_unmarked:
        raise PengradeError(
            f"{listing('Changed since it was marked or overridden', stale_lines(rows))}\n"
            f"Look again with `pengrade review {book.folder}`, or keep the earlier marks with "
            "--allow-unmarked."
        )


def _unmarked(rows: list[Standing]) -> list[str]:
    counts = Counter(name for row in rows for name in row.unmarked)
    return [f"{name}: {counted(count, 'answer')}" for name, count in counts.items()]


def _write(
    book: Gradebook, grades: list[Grade], upload: Upload, options: ExportOptions
) -> list[str]:
    """Write both files or neither, and return the submissions that get no feedback."""
    with replacing(options.output) as sheet:
        write_csv(sheet, upload.rows)
        if not options.feedback:
            return []
        with replacing(options.feedback) as archive:
            page = _page_writer(book, show_hidden=options.show_hidden)
            pages = ((one, page(grade)) for grade in grades for one in _by_student(grade))
            return feedback_zip.write_feedback_zip(archive, options.to, pages)


def _by_student(grade: Grade) -> list[lms.Grade]:
    cause = grade.standing.entry.cause if grade.total is None else ""
    who: list[tuple[Student, Person | None]] = [(each.student, each) for each in grade.people] or [
        (next(iter(grade.handin.students), Student("")), None)
    ]
    return [lms.Grade(*each, grade.handin, grade.total, note=cause) for each in who]


def _page_writer(book: Gradebook, *, show_hidden: bool) -> Callable[[Grade], str]:
    if show_hidden:
        published = PublishedPages(book)
        return lambda grade: published.page(grade.standing, late_note(grade), grade.total)
    return lambda grade: unpublished_page(
        book.release, grade.handin, book.result(grade.standing.entry.id)
    )


def _headline(
    grades: list[Grade], upload: Upload, options: ExportOptions, undelivered: list[str]
) -> str:
    def where(place: str) -> str:
        to = LMS_BY_NAME.get(options.to)
        return f' In {to.title}: "{getattr(to, place)}".' if to else ""

    lines = [f"Wrote {counted(upload.count, 'score')} to {options.output}.{where('grades_go_to')}"]
    lines += upload.notes
    if options.feedback:
        pages = counted(len(grades) - len(undelivered), "feedback page")
        lines.append(f"Wrote {pages} to {options.feedback}.{where('feedback_goes_to')}")
        if not options.show_hidden:
            lines.append("They leave out hidden tests, marks and totals until --show-hidden.")
    return "\n".join(lines)


def _late_summary(grades: list[Grade], policy: Path | None) -> str:
    if policy is None:
        flagged = [grade.handin.file for grade in grades if grade.handin.late]
        return listing("Flagged as late, but not penalised, as there is no --late policy", flagged)
    lines = [
        f"{grade.handin.file}: {counted(grade.days_late, 'day')}, -{grade.penalty:g}"
        for grade in grades
        if grade.days_late
    ]
    return listing(f"Late, under {policy}", lines) or f"Nobody is late under {policy}."
