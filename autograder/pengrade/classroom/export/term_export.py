"""`pengrade export COURSE`: one CSV for the term, and a summary of what went into it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from pengrade.classroom.batch.run import refresh_outputs
from pengrade.classroom.export.readiness import check_graded, check_ready
from pengrade.classroom.export.run import ExportOptions, check_writable
from pengrade.classroom.export.term import Graded, Outcome, StudentTerm, student_terms
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.database import FILE_NAME as GRADEBOOK
from pengrade.classroom.standing import final_grades
from pengrade.classroom.standing.course_file import GRADES, Course, Homework, read_course
from pengrade.classroom.standing.course_place import gradebook_of
from pengrade.classroom.standing.course_roster import CourseRoster, course_roster, identities
from pengrade.classroom.standing.grades_folders import check_homeworks_exist, graded_folders
from pengrade.classroom.standing.lateness import LateClock
from pengrade.classroom.standing.policy import DEFAULT_FILE_NAME
from pengrade.classroom.standing.sentences import decisions_text
from pengrade.classroom.standing.totals import standings, total_possible
from pengrade.errors import PengradeError, UnsettledError
from pengrade.points import points_text
from pengrade.system.advice import Advice
from pengrade.system.files import replacing
from pengrade.system.sheets import Cells, write_csv
from pengrade.system.terminal import counted, listing

_SUMS = ["slip_days_used", "slip_days_left", "dropped", "total", "status", "decisions"]
_KIND_TEXTS = {"missing": "missing, counted as 0", "not due": "not due yet", "excused": "excused"}


def export_term(folder: Path, options: ExportOptions) -> str:
    """Returns its closing words. A refusal writes no file."""
    _check_options(folder, options)
    course = read_course(folder)
    check_homeworks_exist(course)
    roster = course_roster(course)
    graded = _read_all(course, roster, allow_unmarked=options.allow_unmarked)
    _check_output(course, graded, options.output)
    terms = list(student_terms(course, roster, graded, datetime.now(UTC)))
    header = ["id", "name", "email", *(each.homework.name for each in graded), *_SUMS]
    with replacing(options.output) as sheet:
        write_csv(sheet, [header, *(_cells(course, term) for term in terms)])
    return "\n\n".join(filter(None, _summary(course, graded, terms, options.output)))


def _check_options(folder: Path, options: ExportOptions) -> None:
    given = {
        f"--to {options.to}": options.to != "csv",
        "--roster": options.roster,
        "--assignment": options.assignment,
        "--late": options.late,
        "--feedback": options.feedback,
        "--show-hidden": options.show_hidden,
        "--show-tests": options.show_tests,
    }
    if flag := next((flag for flag, value in given.items() if value), None):
        raise PengradeError(
            f"{flag} is for one homework: name its folder, {folder / GRADES / '<hw>'}. The whole "
            "term is exported with --to csv, under the roster and the policy of course.toml."
        )


def _read_all(course: Course, roster: CourseRoster | None, *, allow_unmarked: bool) -> list[Graded]:
    found, refusals = [], {}
    for homework in course.homeworks.values():
        try:
            if roster:
                _match_afresh(homework, roster)
            with gradebook_of(homework) as book:
                if book:
                    found.append(_read(homework, book, roster, allow_unmarked=allow_unmarked))
        except PengradeError as error:
            refusals[homework.name] = error
    if refusals:
        may_go_on = any(isinstance(each, UnsettledError) for each in refusals.values())
        words = "\n\n".join(f"{name}: {why}" for name, why in refusals.items())
        raise (UnsettledError if may_go_on else PengradeError)(words)
    if not found:
        command = f"`pengrade grade dist/<hw> SUBMISSIONS -o {GRADES}/<hw>`"
        advice = Advice(f" Grade each into its own folder, with {command}.", site="")
        raise PengradeError(f"No homework that {course.path} lists is graded yet.{advice}")
    return found


def _match_afresh(homework: Homework, roster: CourseRoster) -> None:
    """The roster may have come, or gained a student, since some work matched nobody."""
    if (homework.grades / GRADEBOOK).exists():
        with Gradebook.open(homework.grades) as book:
            check_graded(book)
            if not all(each.listed for each in book.members()) and roster.give_to(book):
                refresh_outputs(book)


def _read(
    homework: Homework, book: Gradebook, roster: CourseRoster | None, *, allow_unmarked: bool
) -> Graded:
    clock = LateClock.sound(book)
    rows = standings(book, clock=clock)
    check_ready(book, rows, clock, allow_unmarked=allow_unmarked)
    known = identities(roster, book, [row.member for row in rows])
    return Graded(homework, clock, total_possible(book.release), rows, known)


def _check_output(course: Course, graded: Sequence[Graded], output: Path) -> None:
    own = (GRADEBOOK, final_grades.FILE_NAME, DEFAULT_FILE_NAME)
    inputs = [course.path, course.roster]
    inputs += [each.grades / name for each in course.homeworks.values() for name in own]
    inputs += [each.clock.times.path for each in graded if each.clock.times]
    check_writable([output], inputs)


def _cells(course: Course, term: StudentTerm) -> Cells:
    def text(points: float | None) -> str:
        return "" if points is None else points_text(points)

    student, used = term.member.student, term.slip_days_used
    notes = [f"{each.name}: {note}" for each in term.outcomes for note in _notes(each)]
    if course.roster and not term.on_roster:
        notes.insert(0, "Not on the roster")
    decided = ((each.name, decisions_text(each.row)) for each in term.outcomes if each.row)
    return [
        *(student.id, student.name or term.member.name, student.email),
        *(text(each.row.total if each.row else None) for each in term.outcomes),
        *(text(used), text(course.slip_days - used), ", ".join(term.dropped), text(term.total)),
        "; ".join(notes) or "Completed",
        "; ".join(f"{name}: {words}" for name, words in decided if words),
    ]


def _notes(outcome: Outcome) -> list[str]:
    if outcome.kind == "open":
        return [f"no score, so no total. {outcome.why_open}"]
    return [_KIND_TEXTS[outcome.kind]] if outcome.kind in _KIND_TEXTS else _provisional(outcome)


def _provisional(outcome: Outcome) -> list[str]:
    """What --allow-unmarked went past."""
    if (row := outcome.row) is None or outcome.kind != "scored":
        return []
    unmarked, stale = ", ".join(row.unmarked), ", ".join(row.stale)
    notes = [
        row.held_status,
        unmarked and f"Unmarked, counted as 0: {unmarked}",
        stale and f"Changed since it was marked: {stale}",
    ]
    return list(filter(None, notes))


def _summary(
    course: Course, graded: Sequence[Graded], terms: Sequence[StudentTerm], output: Path
) -> Iterator[str]:
    def lines(kind: str) -> list[str]:
        found = ((term.member.name, term.homeworks(kind)) for term in terms)
        return [f"{name}: {', '.join(homeworks)}" for name, homeworks in found if homeworks]

    totals = sum(term.total is not None for term in terms)
    yield f"Wrote {counted(totals, 'total')} to {output}. Each is a percentage."
    yield listing("Homeworks", [_homework_line(each, terms) for each in graded], in_full=True)
    done = {each.homework.name for each in graded}
    waiting = [name for name in course.homeworks if name not in done]
    yield listing("Not graded yet, so left out", waiting, in_full=True)
    folders = graded_folders(course.path.parent / GRADES)
    unlisted = [each.name for each in folders if each.name not in course.homeworks]
    yield listing(f"Graded, but not listed in {course.path.name}, so left out", unlisted)
    yield listing("Nothing handed in, counted as 0", lines("missing"))
    yield listing("Nothing handed in and not due yet, so left out", lines("not due"))
    if course.roster:
        strays = [f"{each.homework.name}: {row.label}" for each in graded for row in each.strays]
        yield listing(f"Work that matches nobody on {course.roster.name}", strays)
    if unfinished := listing("No total, for lack of a score", lines("open"), in_full=True):
        advice = "" if course.roster else f", or name a `roster` in {course.path.name}"
        review = Advice(f"`pengrade review {GRADES}/<hw>`", site="that homework's pages")
        yield (
            f"{unfinished}\nThe status column says why. Match, score or excuse each in "
            f"{review}{advice}."
        )


def _homework_line(graded: Graded, terms: Sequence[StudentTerm]) -> str:
    name = graded.homework.name
    line = f"{name}: out of {points_text(graded.possible)}, weight {graded.homework.weight:g}"
    own = (each for term in terms for each in term.outcomes if each.graded is graded)
    count = sum(bool(_provisional(each)) for each in own)
    return f"{line}; {count} held, unmarked or changed, and taken as they stand" if count else line
