"""A late policy: the deadline, the penalty and each student's extension."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta

from pengrade.classroom.lms.times import in_zone, read_time
from pengrade.errors import PengradeError
from pengrade.system.settings import checked, parse_settings

DEFAULT_FILE_NAME = "late.toml"

Text = Annotated[str, Meta(description="text in quotes")]
_Count = Annotated[int, Meta(ge=0, le=100_000)]
Count = Annotated[_Count, Meta(description="a whole number, 0 or more")]
Table = Annotated[dict[str, Any], Meta(description="a [heading], with its keys on the lines below")]
_Percent = Annotated[float, Meta(ge=0, le=100, description="a number from 0 to 100, such as 10")]
_END_OF_DAY = time(23, 59)


class Rules(msgspec.Struct, frozen=True):
    percent_per_day: _Percent = 0
    max_percent: _Percent = 100
    of: Annotated[Literal["possible", "earned"], Meta(description='"possible" or "earned"')] = (
        "possible"
    )
    grace_minutes: Count = 0
    # How late a file that Canvas flags is taken to be, when nothing gives its time.
    flagged_days: Annotated[_Count | None, Meta(description="a whole number of days")] = None
    # A table of times or days, relative to the policy file.
    times: Text = ""
    day_first: Annotated[bool | None, Meta(description="true or false")] = None
    timezone: Text = ""
    due: Any = None
    extensions: Table = {}


@dataclass(frozen=True)
class LatePolicy:
    path: Path
    # The file, and the table in it, as a message names them.
    where: str
    rules: Rules
    # Every time is in this zone, so that a day stays a day when the clocks change.
    zone: tzinfo | None
    due: datetime | None
    # More days, or a new deadline, by a student's id, login, email or file name.
    extensions: dict[str, int | datetime]

    @property
    def penalises(self) -> bool:
        return bool(self.rules.percent_per_day and self.rules.max_percent)

    def deadline(self, text: str) -> datetime:
        """A date and time in ISO form. A date alone means 23:59."""
        day = len(text) == len("2027-01-15")
        return self.moment((date if day else datetime).fromisoformat(text))

    def moment(self, value: object) -> datetime:
        """A time as TOML gives it, or as a person typed it. Raises ValueError."""
        return _deadline(value, self.zone, self.rules)


def read_keys(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise PengradeError(f"The late policy {path} is not a file.")
    return parse_settings(path, path.read_bytes())


def read_policy(path: Path) -> LatePolicy:
    keys = read_keys(path)
    policy = policy_from(keys, path, str(path))
    require_cost(keys, str(path))
    return policy


def require_cost(keys: Mapping[str, Any], where: str) -> None:
    if "percent_per_day" not in keys:
        raise PengradeError(
            f"In {where}, nothing says what lateness costs. Add a line such as "
            "percent_per_day = 10."
        )


def policy_from(keys: Mapping[str, Any], path: Path, where: str) -> LatePolicy:
    rules = checked(keys, Rules, where)
    for key in ("percent_per_day", "max_percent"):
        if 0 < (share := getattr(rules, key)) < 1:
            raise PengradeError(
                f"In {where}, {key} = {share} looks like a fraction. "
                "For a tenth of the points, write 10."
            )
    try:
        due = _due(rules)
        zone = due.tzinfo if due else _zone(rules)
        extensions = {key: _extension(key, zone, rules) for key in rules.extensions}
    except ValueError as error:
        raise PengradeError(f"In {where}, {error}.") from error
    return LatePolicy(path, where, rules, zone, due, extensions)


def _zone(rules: Rules) -> tzinfo | None:
    try:
        return ZoneInfo(rules.timezone) if rules.timezone else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(
            f'timezone {rules.timezone!r} is unknown. Use a name such as "Europe/Berlin"'
        ) from None


def _due(rules: Rules) -> datetime | None:
    zone = _zone(rules)
    if rules.due is None:
        return None
    try:
        due = _deadline(rules.due, zone, rules)
    except ValueError as error:
        raise ValueError(f"`due` cannot be used: {error}") from error
    if due.tzinfo is None:
        raise ValueError(
            '`due` needs a zone. At the top, add a line such as timezone = "America/New_York"'
        )
    return due


def _deadline(value: object, zone: tzinfo | None, rules: Rules) -> datetime:
    if isinstance(value, datetime):
        return in_zone(value, zone)
    if isinstance(value, date):
        return datetime.combine(value, _END_OF_DAY, zone)
    return read_time(str(value), zone, day_first=rules.day_first)


def _extension(key: str, zone: tzinfo | None, rules: Rules) -> int | datetime:
    value = rules.extensions[key]
    if key in (*Rules.__struct_fields__, "weight", "slip_days", "drop_lowest"):
        raise ValueError(f"`{key}` is among the extensions. Move it above their heading")
    if isinstance(value, str) and value.isdecimal():
        value = int(value)
    if type(value) is int and 0 <= value <= 10_000:
        return value
    if isinstance(value, dict):
        raise ValueError(f"the extension that begins {key} needs quotes around its name")
    if not isinstance(value, date | str):
        raise ValueError(f"the extension for {key} must be a whole number of days, or a date")
    if rules.due is None:
        raise ValueError(f"the extension for {key} is a date, so the policy needs `due`")
    return _deadline(value, zone, rules)
