"""Decisions in words, for the history, the export and the LMS's comments."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from pengrade.classroom.gradebook import decisions
from pengrade.classroom.gradebook.decisions import Decision
from pengrade.classroom.standing.concerns import CONCERNS, DOUBTS
from pengrade.classroom.standing.totals import Standing
from pengrade.points import points_text
from pengrade.system.terminal import counted

NEWER_WORK = (
    "The LMS has newer work than was graded, so lateness may be wrong. Download the work and the "
    "sheet again and grade them together, or state the days late in review"
)
# What was accepted may be a suspicion, and a team shares an extension whose reason is private.
TOLD_TO_STUDENTS = ("zero", "excuse", "override")


def decision_text(decision: Decision) -> str:
    """Such as "Total set to 5: Read the PDF"."""
    return ": ".join(filter(None, (_deed(decision), decision.reason)))


def bearing(row: Standing) -> list[Decision]:
    """Every decision that bears on the standing as it is now, oldest first."""
    holds = {each.subject for each in row.holds}
    return [
        each
        for each in sorted(row.decisions.values(), key=lambda each: each.id)
        if not (each.subject.startswith(decisions.HOLD) and each.subject not in holds)
        and not (each.subject.startswith(decisions.CONCERN) and each.stale)
    ]


def decisions_text(row: Standing, *, for_student: bool = False) -> str:
    told = (each for each in bearing(row) if each.kind in TOLD_TO_STUDENTS or not for_student)
    return "; ".join(map(decision_text, told))


def named_lines(rows: Iterable[Standing], say: Callable[[Standing], str]) -> list[str]:
    """A line for each student of whom something is said. Teammates share one where they can."""
    told = defaultdict(list)
    for row in rows:
        if text := say(row):
            told[row.member.counted or -row.member.id, row.label, text].append(row.member)
    lines = []
    for (work, label, text), members in told.items():
        names = ", ".join(each.name for each in members if each.listed and each.name != label)
        lines.append(f"{names} ({label}): {text}" if names and work > 0 else f"{label}: {text}")
    return lines


def newer_work_lines(rows: Iterable[Standing], students: Collection[int]) -> list[str]:
    """Once a person has said how late the work was, or set its total, the time is no matter."""
    settled = {decisions.DAYS_LATE, decisions.TOTAL}
    waiting = (
        row for row in rows if row.member.id in students and settled.isdisjoint(row.decisions)
    )
    return list(dict.fromkeys(row.label for row in waiting))


def stale_lines(rows: Iterable[Standing]) -> list[str]:
    """Each file that has changed since it was marked or decided on, with the questions."""
    return list(dict.fromkeys(f"{row.label}: {', '.join(row.stale)}" for row in rows if row.stale))


def no_score_text(row: Standing) -> str:
    if row.excused:
        return "Excused."
    if row.entry is None:
        return "Nothing was handed in."
    return DOUBTS["tie"] if row.member.doubt == "tie" else row.entry.cause


def _deed(decision: Decision) -> str:
    value, (group, _, name) = decision.value, decision.subject.partition(":")
    match decision.kind:
        case "override":
            return f"{name or 'Total'} set to {points_text(value)}"
        case "zero":
            return "Zero"
        case "excuse":
            return "Excused"
        case "extend":
            days = isinstance(value, int)
            return f"Extension of {counted(value, 'day')}" if days else f"Extension until {value}"
        case "late":
            return f"Counted as {counted(value, 'day')} late" if value else "Counted as on time"
        case "pick":
            return "Attempt picked"
        case "match":
            return "File matched to this student" if value else "File matched to somebody new"
        case "award":
            return f"Hold awarded ({value})"
        case "accept" if group == "hold":
            return f"Hold accepted ({value})"
        case "accept":
            return f"Accepted ({CONCERNS[name].title.lower()})"
    return f"Took back the decision on {name if group == 'score' else f'the {group}'}"
