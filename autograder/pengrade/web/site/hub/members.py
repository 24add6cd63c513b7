"""Who a hub's user is in the course."""

from collections.abc import Collection

from pengrade.classroom.site.accounts import Account, Role, accounts
from pengrade.classroom.standing.course_file import Course
from pengrade.classroom.standing.course_roster import course_roster
from pengrade.classroom.standing.site_keys import DEFAULT_INSTRUCTOR


def account_of(course: Course, service: str, name: str, groups: Collection[str]) -> Account | None:
    """[staff] has the last word, then the staff's groups, the roster and the students' group."""
    for key, each in course.staff.items():
        # Anyone might be called "instructor" on a hub, unless course.toml itself says so.
        if key.casefold() == name.casefold() and each is not DEFAULT_INSTRUCTOR:
            return accounts(course)[f"staff:{key}"]
    by_group = group_names(course, service)
    role = next((role for role, group in by_group.items() if group in groups), None)
    if role in (None, "student") and (roster := course_roster(course)):
        if student := roster.key_of(name):
            return accounts(course)[f"student:{student}"]
        # Under this name, their work would go to somebody who is on the roster.
        if roster.mentions(name):
            return None
    return Account(name, name, role) if role else None


def group_names(course: Course, service: str) -> dict[Role, str]:
    """Named after the service, since on a shared hub "instructors" may mean every course's."""
    return {
        "instructor": course.site.hub_instructors or f"{service}-instructors",
        "ta": course.site.hub_tas or f"{service}-tas",
        "student": course.site.hub_students or f"{service}-students",
    }
