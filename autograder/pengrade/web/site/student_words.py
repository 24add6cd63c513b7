"""The sentences that tell a student where their work stands."""

from datetime import datetime, timedelta
from typing import NamedTuple

from pengrade.classroom.feedback.arithmetic import moment_text
from pengrade.classroom.site.coursework import Attempt, Coursework
from pengrade.classroom.site.slip_balance import at_full_marks
from pengrade.classroom.standing.lateness import Lateness
from pengrade.classroom.standing.totals import total_possible
from pengrade.points import points_text
from pengrade.system.terminal import counted


class Tag(NamedTuple):
    words: str
    tone: str = ""


ATTEMPT_TAGS = {
    "queued": Tag("Being graded"),
    "graded": Tag("Graded", "good"),
    "ungradable": Tag("Could not be graded", "bad"),
    "fault": Tag("To be graded again", "part"),
}


def state(work: Coursework) -> Tag:
    if not work.is_visible:
        return Tag("Not open yet")
    if work.published:
        standing = work.standing
        if standing and standing.excused:
            return Tag("Excused")
        if work.book and standing and standing.total is not None:
            possible = total_possible(work.book.release)
            return Tag(f"{points_text(standing.total)} / {points_text(possible)}", "good")
        return Tag("No score yet" if work.attempts else "Nothing handed in", "part")
    if work.in_force:
        is_late = work.lateness_so_far.charged_days
        return Tag("Handed in late", "part") if is_late else Tag("Handed in", "good")
    if work.attempts:
        return ATTEMPT_TAGS["ungradable"]
    if work.has_closed:
        return Tag("Closed, with nothing handed in", "bad")
    return Tag("Overdue", "bad") if work.lateness_now.charged_days else Tag("To do")


def deadlines(work: Coursework) -> str:
    policy, opens = work.clock.policy, work.homework.opens
    parts = [f"Opens {when(work, opens)}."] if opens and not work.has_opened else []
    if work.deadline and policy and policy.due:
        grace = policy.rules.grace_minutes
        own = work.deadline - timedelta(minutes=grace)
        extended = ", with your extension" * (own > policy.due)
        parts.append(f"Due {when(work, own)}{extended}.")
        parts += [f"A grace of {counted(grace, 'minute')} follows."] * bool(grace)
    if work.closes and work.closes != work.deadline and not work.published:
        parts.append(f"{'Closed' if work.has_closed else 'Closes'} {when(work, work.closes)}.")
    return " ".join(parts) or "There is no deadline."


def when(work: Coursework, moment: datetime) -> str:
    local = moment.astimezone(work.zone)
    return f"{local:%a} {moment_text(local)}"


def received(work: Coursework, attempt: Attempt) -> str:
    if not (moment := work.time_of(attempt)):
        return "Not recorded"
    return f"{moment.day} {moment:%b %Y at %H:%M:%S %Z}"


def lateness(late: Lateness) -> str:
    if late.unknown:
        return "Lateness not known yet"
    if late.charged_days:
        return f"{counted(late.charged_days, 'day')} late"
    return "On time, with your extension" if late.days else "On time"


def late_warning(work: Coursework, slip_days_left: int | None) -> str:
    """What a hand-in would cost now. `slip_days_left` is before this homework, if known."""
    plain = work.lateness_now
    if not plain.charged_days:
        return ""
    late = at_full_marks(work, plain, slip_days_left or 0)
    costs = [f"use {counted(late.slip_days, 'slip day')}"] * bool(late.slip_days)
    costs += [f"cost {late.percent:g}% of the points {late.of}"] * bool(late.percent)
    words = f"Your deadline has passed. Work that you hand in now is {lateness(plain)}"
    words += f", and would {' and '.join(costs)}." if costs else ". There is no penalty for that."
    if slip_days_left is None and at_full_marks(work, plain, work.course.slip_days).slip_days:
        words += " Slip days may lessen that, but yours cannot be counted yet."
    if (earlier := work.in_force) and not work.is_picked:
        was = lateness(work.lateness_so_far).lower()
        words += f" It would replace attempt {earlier.number} ({was}), even if it scores less."
    return words


def what_counts(work: Coursework, attempt: Attempt) -> str:
    counts = work.counted
    if attempt.status == "queued":
        return ""
    if counts is None:
        return "You have no graded attempt yet."
    chosen = " The course staff chose it." * work.is_picked
    if counts == attempt:
        return f"This attempt counts.{chosen}"
    still = " still" * (counts.number < attempt.number)
    return f"Attempt {counts.number}{still} counts.{chosen}"
