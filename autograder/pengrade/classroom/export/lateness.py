"""Apply a late policy: how many days late each submission is, and what that costs."""

import math
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from pengrade.classroom.export.plain import Grade
from pengrade.classroom.roster.class_list import Person, Roster, read_roster
from pengrade.classroom.roster.matching import id_key, match
from pengrade.classroom.standing.policy import LatePolicy
from pengrade.classroom.standing.times import in_zone, read_time
from pengrade.errors import PengradeError
from pengrade.points import points_text
from pengrade.records import Handin
from pengrade.system.sheets import number
from pengrade.system.terminal import counted, listing

# Headings as `folded` gives them.
_DAYS_HEADINGS = ("dayslate", "latedays", "days")
_TIME_HEADINGS = (
    "lastmodifiedsubmission",
    "submittedat",
    "submitted",
    "submissiontime",
    "submitteddate",
    "submissiondate",
)
_TIME_HEADINGS_OF_TIMES_FILE = ("time", "timestamp", "date")

# When a submission came in, or else how many days after the class's deadline.
Arrival = datetime | int


def apply_policy(
    grades: list[Grade], policy: LatePolicy, roster: Roster | None, possible: float
) -> list[Grade]:
    """The same grades, each with its penalty. Refuses where a penalty would be a guess."""
    listed = _arrivals_in_times_file(grades, policy) if policy.rules.times else {}
    if roster:
        unlisted = [grade.handin for grade in grades if grade.handin.file not in listed]
        listed |= _listed_arrivals(unlisted, roster, policy, _TIME_HEADINGS)
    extensions = {id_key(key): extension for key, extension in policy.extensions.items()}
    penalised, unknown = [], []
    for grade in grades:
        days = 0
        if grade.standing.total is not None:
            arrival = _arrival(grade.handin, listed, policy)
            if arrival is None:
                unknown.append(grade.handin.file)
                continue
            granted = [extensions[key] for key in _keys(grade) & extensions.keys()]
            days = min(_days_late(arrival, extension, policy) for extension in granted or [0])
        penalised.append(_penalised(grade, days, policy, possible))
    if unknown:
        raise PengradeError(
            f"{listing('The late policy needs to know when these came in', unknown)}\n"
            f"In {policy.path}, set `times` to a CSV with an ID column and a Submitted at or Days "
            "late column. For Canvas's LATE flag you may set `flagged_days` instead. For Moodle, "
            "give the grading worksheet as --roster."
        )
    if any(grade.penalty for grade in penalised):
        _check_extensions(policy, grades, roster)
    return penalised


def late_note(grade: Grade) -> str:
    if not grade.days_late:
        return ""
    days = counted(grade.days_late, "day")
    return f"Handed in {days} late, which costs {points_text(grade.penalty)} of your points."


def _arrival(handin: Handin, listed: dict[str, Arrival], policy: LatePolicy) -> Arrival | None:
    if handin.file in listed:
        return listed[handin.file]
    if handin.submitted_at:
        return in_zone(datetime.fromisoformat(handin.submitted_at), policy.zone)
    if handin.lms == "canvas":
        return policy.rules.flagged_days if handin.late else 0
    # A times file may list the late students alone.
    return 0 if policy.rules.times else None


def _days_late(arrival: Arrival, extension: int | datetime, policy: LatePolicy) -> int:
    if isinstance(arrival, int) and isinstance(extension, int):
        return max(0, arrival - extension)
    if policy.due is None:
        raise PengradeError(f"{policy.path} needs `due`, to compare the times of hand-in with.")
    due = policy.due + timedelta(days=extension) if isinstance(extension, int) else extension
    if isinstance(arrival, int):
        return max(0, arrival - _whole_days(due - policy.due))
    # Work that came in at 23:59:40 met a deadline of 23:59.
    overdue = arrival.replace(second=0, microsecond=0) - due
    return _whole_days(overdue - timedelta(minutes=policy.rules.grace_minutes))


def _whole_days(span: timedelta) -> int:
    return max(0, math.ceil(span / timedelta(days=1)))


def _penalised(grade: Grade, days: int, policy: LatePolicy, possible: float) -> Grade:
    rules, earned = policy.rules, grade.standing.total or 0.0
    share = min(days * rules.percent_per_day, rules.max_percent) / 100
    penalty = min(earned, share * (possible if rules.of == "possible" else earned))
    return replace(grade, days_late=days, penalty=round(penalty, 6))


def _arrivals_in_times_file(grades: list[Grade], policy: LatePolicy) -> dict[str, Arrival]:
    table = read_roster(policy.path.parent / policy.rules.times)
    headings = _TIME_HEADINGS + _TIME_HEADINGS_OF_TIMES_FILE
    if _columns(table, headings) == (None, None):
        raise PengradeError(f"{table.sheet.path} needs a column headed Submitted at or Days late.")
    # The times file may know a student by any of the ids that the class roster has.
    by_key = {key: grade.handin for grade in grades for key in _keys(grade)}
    arrivals = _listed_arrivals([grade.handin for grade in grades], table, policy, headings)
    for person in match((grade.handin for grade in grades), table).missing:
        arrival = _listed_arrival(person, table, policy, _columns(table, headings))
        files = {by_key[key].file for key in _person_keys(person) & by_key.keys()}
        if arrival is not None and len(files) == 1:
            arrivals.setdefault(files.pop(), arrival)
        elif arrival:
            raise PengradeError(
                f"{table.sheet.path}, line {person.row.line} matches no one submission. Correct "
                "its id, remove the line, or give a --roster that has that kind of id."
            )
    return arrivals


def _columns(table: Roster, time_headings: tuple[str, ...]) -> tuple[int | None, int | None]:
    """Where the days late are, and where the times are."""
    times = table.sheet.column(*time_headings)
    times = table.time_column if times is None else times
    return table.sheet.column(*_DAYS_HEADINGS), times


def _listed_arrivals(
    handins: list[Handin], table: Roster, policy: LatePolicy, time_headings: tuple[str, ...]
) -> dict[str, Arrival]:
    columns = _columns(table, time_headings)
    arrivals = {}
    for file, people in match(handins, table).owners.items():
        listed = (_listed_arrival(person, table, policy, columns) for person in people)
        arrival = next((each for each in listed if each is not None), None)
        if arrival is not None:
            arrivals[file] = arrival
    return arrivals


def _listed_arrival(
    person: Person, table: Roster, policy: LatePolicy, columns: tuple[int | None, int | None]
) -> Arrival | None:
    days, moment = (person.row.text(column).strip("'").removesuffix("-") for column in columns)
    try:
        if days:
            count = number(days)
            if count is None:
                raise ValueError(f"{days!r} is not a number of days")
            return math.ceil(count)
        return read_time(moment, policy.zone, day_first=policy.rules.day_first) if moment else None
    except ValueError as error:
        raise PengradeError(f"{table.sheet.path}, line {person.row.line}: {error}.") from error


def _check_extensions(policy: LatePolicy, grades: list[Grade], roster: Roster | None) -> None:
    """A mistyped id would silently cost a student their extension."""
    known = {key for grade in grades for key in _keys(grade)}
    known.update(*map(_person_keys, roster.people if roster else ()))
    strangers = [key for key in policy.extensions if id_key(key) not in known]
    if strangers:
        raise PengradeError(
            f"{listing(f'Extensions in {policy.path} that match nobody', strangers)}\n"
            "Correct or remove them, or give a --roster that lists them."
        )


def _keys(grade: Grade) -> set[str]:
    handin = grade.handin
    own = [key for student in handin.students for key in (student.id, student.email)]
    plain = [] if own else [handin.file.rpartition(".")[0]]
    return _key_set([handin.file, *own, *plain]).union(*map(_person_keys, grade.people))


def _person_keys(person: Person) -> set[str]:
    return _key_set([*person.keys, person.file])


def _key_set(keys: Iterable[str]) -> set[str]:
    return {id_key(key) for key in keys if key}
