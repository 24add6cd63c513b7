"""The keys of course.toml that only the course site reads."""

import re
from datetime import date, datetime, time
from itertools import pairwise
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from pengrade.classroom.standing.policy import Count, LatePolicy, Text
from pengrade.errors import PengradeError
from pengrade.system.settings import checked

_URL = r"(?ai)https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w~-][\w.~-]*)*/?"
_Positive = Annotated[int, Meta(ge=1, le=100_000)]
_Feedback = Annotated[Literal["public", "hints"], Meta(description='"public" or "hints"')]


class Staff(msgspec.Struct, frozen=True):
    role: Annotated[Literal["ta", "instructor"], Meta(description='"ta" or "instructor"')] = "ta"
    name: Text = ""


DEFAULT_INSTRUCTOR = Staff("instructor", "Instructor")


class HandinKeys(msgspec.Struct, frozen=True):
    """A homework's own, or under [site] every homework's."""

    feedback: _Feedback = "public"
    hints_per_day: Count = 3
    attempts_per_day: Annotated[_Positive, Meta(description="a whole number, 1 or more")] = 100


class SiteKeys(HandinKeys, frozen=True):
    # Where students' browsers find the site.
    url: Text = ""
    # The JupyterHub groups that give each role.
    hub_students: Text = ""
    hub_tas: Text = ""
    hub_instructors: Text = ""


def check_url(url: str, where: str) -> None:
    if url and not re.fullmatch(_URL, url):
        raise PengradeError(
            f"In {where}, `url` must be the site's whole address, with no ? or # part, such as "
            '"https://ml.example.edu".'
        )


def opening_times(
    opens: Any, closes: Any, policy: LatePolicy
) -> tuple[datetime | None, datetime | None]:
    """A date alone opens at the start of its day, and closes at the end."""
    start = datetime.combine(opens, time()) if type(opens) is date else opens
    first, last = _moment("opens", start, policy), _moment("closes", closes, policy)
    times = {"opens": first, "due": policy.due, "closes": last}
    for (one, earlier), (other, later) in pairwise((key, at) for key, at in times.items() if at):
        if later < earlier:
            raise PengradeError(f"In {policy.where}, `{other}` is before `{one}`.")
    return first, last


def staff_from(table: dict[str, Any], where: str) -> dict[str, Staff]:
    """A course that names no instructor has one all the same, or nobody could publish."""
    tables = {
        key: each if isinstance(each, dict) else {"role": each} for key, each in table.items()
    }
    staff = {key: checked(each, Staff, f"{where}, for {key}") for key, each in tables.items()}
    if all(each.role != "instructor" for each in staff.values()):
        return {"instructor": DEFAULT_INSTRUCTOR} | staff
    return staff


def _moment(key: str, value: object, policy: LatePolicy) -> datetime | None:
    try:
        moment = None if value is None else policy.moment(value)
    except ValueError as error:
        raise PengradeError(f"In {policy.where}, `{key}` cannot be used: {error}.") from error
    if moment and moment.tzinfo is None:
        raise PengradeError(
            f"In {policy.where}, `{key}` needs a zone. At the top, add a line such as "
            'timezone = "America/New_York".'
        )
    return moment
