"""What an export waits for, and what it refuses to guess."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.enrolment import decode_particulars
from pengrade.classroom.lms.directory import id_key
from pengrade.classroom.site import receipts, tasks
from pengrade.classroom.site.store import open_store, store_path
from pengrade.classroom.standing.causes import held_listing
from pengrade.classroom.standing.course_place import place_of
from pengrade.classroom.standing.course_roster import course_roster
from pengrade.classroom.standing.lateness import NO_TIME, LateClock
from pengrade.classroom.standing.sentences import stale_lines
from pengrade.classroom.standing.times_file import keys_of
from pengrade.classroom.standing.totals import Standing, one_for_each_attempt
from pengrade.errors import PengradeError, UnsettledError
from pengrade.system.advice import A_ROSTER, AS_ROSTER, GRADE_AGAIN, IN_REVIEW, Advice
from pengrade.system.terminal import counted, listing


def check_graded(book: Gradebook) -> None:
    if book.runs.unfinished:
        running = Advice(
            f"`pengrade grade` is still running on {book.folder}, or was stopped. "
            "Let it finish, or run it again",
            site="The class is still being graded, or that was stopped. "
            "Let it finish, or grade it again",
        )
        raise PengradeError(f"{running}, and then export.")
    if (place := place_of(book)) and store_path(folder := place.course.path.parent).exists():
        with closing(open_store(folder)) as store:
            count = len(receipts.outstanding(store, place.name, book))
            count += sum(bool(each.order.download) for each in tasks.waiting(store, place.name))
        if count:
            wait = Advice("Let `pengrade serve` run until its", site="Wait until the")
            raise PengradeError(
                f"The course site has yet to grade {counted(count, 'hand-in')} for {place.name}. "
                f"{wait} queue is empty, and then export."
            )


def check_ready(
    book: Gradebook,
    rows: Sequence[Standing],
    clock: LateClock,
    *,
    allow_unmarked: bool,
    everyone: Sequence[Standing] | None = None,
) -> None:
    """`rows` are to be written. `everyone` is the whole class, if that is more."""
    check_graded(book)
    if outdated := list(dict.fromkeys(row.label for row in rows if row.outdated)):
        raise PengradeError(
            f"{listing('Graded with an earlier release or pengrade than the rest', outdated)}\n"
            f"{GRADE_AGAIN}, or override their totals."
        )
    if not allow_unmarked:
        _check_marked(book, rows)
    _check_lateness(book, rows, everyone or rows, clock)


def unmarked_lines(rows: Sequence[Standing]) -> list[str]:
    waiting = (row for row in rows if row.unmarked)
    counts = Counter(name for _, row in one_for_each_attempt(waiting) for name in row.unmarked)
    return [f"{name}: {counted(count, 'answer')}" for name, count in counts.items()]


def _check_marked(book: Gradebook, rows: Sequence[Standing]) -> None:
    """All at once, since one option lets them all through."""
    waiting = [
        held_listing(rows, "waiting for a person"),
        listing("Questions with unmarked written answers", unmarked_lines(rows)),
        listing("Changed since it was marked or overridden", stale_lines(rows)),
    ]
    if any(waiting):
        advice = Advice(
            f"\nSettle and mark them with `pengrade review {book.folder}`. Or add "
            "--allow-unmarked, which keeps provisional scores and earlier marks, and counts "
            "unmarked answers as 0.",
            page="",
        )
        raise UnsettledError("\n".join(filter(None, waiting)) + str(advice))


def _check_lateness(
    book: Gradebook, rows: Sequence[Standing], everyone: Sequence[Standing], clock: LateClock
) -> None:
    policy = clock.policy
    for row in rows:
        if row.late.unknown not in ("", NO_TIME):
            raise PengradeError(row.late.unknown)
    if policy is None:
        return
    handins = [(row.member, row.entry.handin if row.entry else None) for row in everyone]
    if clock.times:
        lines = (clock.times.lines(handin, [member]) for member, handin in handins)
        clock.times.refuse_strangers({line for found in lines for line in found}, policy)
    if unknown := list(dict.fromkeys(row.label for row in rows if row.late.unknown)):
        raise PengradeError(
            f"{listing('The late policy needs to know when these came in', unknown)}\n"
            f"In {policy.where}, set `times` to a CSV with an ID column and a Submitted at or Days "
            "late column. For Canvas's LATE flag you may set `flagged_days` instead. For Moodle, "
            "download the work and the grading worksheet together, and grade the work with the "
            f"worksheet {AS_ROSTER}: a time is not used if an earlier attempt has it, or if it is "
            f"after the download was made. Or say how late each was {IN_REVIEW}."
        )
    # A mistyped id would silently cost a student their extension.
    if policy.extensions and any(row.late.penalty for row in rows):
        known = {key for member, handin in handins for key in keys_of(member, handin)}
        known |= _other_keys(book)
        if strangers := [key for key in policy.extensions if id_key(key) not in known]:
            raise PengradeError(
                f"{listing(f'Extensions for {policy.where} that match nobody', strangers)}\n"
                f"Correct or remove them, or give {A_ROSTER} that lists them."
            )


def _other_keys(book: Gradebook) -> set[str]:
    """Those of students who have left the class, or have joined the course since."""
    rows = book.database.run("SELECT particulars FROM students")
    keys = [key for (text,) in rows for key in decode_particulars(text).keys]
    place = place_of(book)
    if place and (course := course_roster(place.course)):
        keys += [key for person in course.roster.people for key in person.keys]
    return set(map(id_key, keys))
