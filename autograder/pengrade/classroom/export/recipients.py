"""Turn standings into what an LMS is told: each student's total, row and hand-in."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.decisions import ATTEMPT
from pengrade.classroom.lms.grades import Grade
from pengrade.classroom.lms.people import Roster
from pengrade.classroom.standing.sentences import decisions_text, no_score_text
from pengrade.classroom.standing.totals import Standing
from pengrade.records import Handin


def grades_for(
    book: Gradebook, rows: Sequence[Standing], to: str
) -> tuple[list[Grade], Roster | None]:
    """One for each row, with the roster that they refer to: the LMS's own, or else the newest."""
    rosters = sorted(book.register.rosters, key=lambda each: each.roster.lms != to)
    people = {number: person for each in rosters[:1] for person, number in each.ids.items()}
    grades = [
        Grade(
            row.member.student,
            people.get(row.member.id),
            _handin(book, row, to),
            row.total,
            row.excused,
            _note(row),
        )
        for row in rows
    ]
    return grades, rosters[0].roster if rosters else None


def with_feedback(
    rows: Sequence[Standing], grades: Sequence[Grade], to: str
) -> list[tuple[Standing, Grade]]:
    """Those who get a page. A team shares one, but only among those for whom it is true."""
    pairs = [pair for pair in zip(rows, grades, strict=True) if pair[0].entry or pair[0].override]
    teams = defaultdict(list)
    for row, grade in pairs:
        teams[grade.handin and grade.handin.identity].append(row)

    def is_apart(row: Standing, handin: Handin | None) -> bool:
        team = teams[handin.identity] if handin else []
        shared = set.intersection(*map(_told, team)) if team else set()
        usual = [each for each in team if _told(each) == shared]
        alike = [
            each for each in usual if (each.entry, each.late) == (usual[0].entry, usual[0].late)
        ]
        if to == "csv" and handin:
            # Its pages are handed out by their names, and a team's has everyone's.
            return len(alike) < max(len(team), len(handin.students))
        return len(team) > 1 and row not in alike

    return [
        (row, replace(grade, handin=None) if is_apart(row, grade.handin) else grade)
        for row, grade in pairs
    ]


def _told(row: Standing) -> set[int]:
    """The decisions that its page tells of."""
    return {each.id for each in (row.override, *row.overrides.values()) if each}


def _note(row: Standing) -> str:
    if row.total is None and not row.excused:
        return no_score_text(row)
    return decisions_text(row, for_student=True)


def _handin(book: Gradebook, row: Standing, to: str) -> Handin | None:
    """The LMS knows only the latest that came through it, whichever attempt counts."""
    if row.entry is None:
        return None
    handin = row.entry.handin
    if to == "csv" or (handin.lms == to and ATTEMPT not in row.decisions):
        return handin
    attempts = book.attempts(row.member.id)
    return next((each.handin for each in reversed(attempts) if each.handin.lms == to), handin)
