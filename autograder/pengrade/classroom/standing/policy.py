"""The late policy file: the deadline, the penalty and each student's extension."""

import tomllib
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from pengrade.classroom.standing.times import in_zone, read_time
from pengrade.errors import PengradeError

DEFAULT_FILE_NAME = "late.toml"

_Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]
_Count = Annotated[int, msgspec.Meta(ge=0, le=100_000)]
_END_OF_DAY = time(23, 59)


class Rules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    percent_per_day: _Percent
    max_percent: _Percent = 100
    of: Literal["possible", "earned"] = "possible"
    grace_minutes: _Count = 0
    # How late a file that Canvas flags is taken to be, when nothing gives its time.
    flagged_days: _Count | None = None
    # A table of times or days, relative to the policy file.
    times: str = ""
    day_first: bool | None = None
    timezone: str = ""
    due: Any = None
    extensions: dict[str, Any] = {}


@dataclass(frozen=True)
class LatePolicy:
    path: Path
    rules: Rules
    # Every time is in this zone, so that a day stays a day when the clocks change.
    zone: tzinfo | None
    due: datetime | None
    # More days, or a new deadline, by a student's id, login, email or file name.
    extensions: dict[str, int | datetime]

    def deadline(self, text: str) -> datetime:
        """A date and time in ISO form. A date alone means 23:59."""
        day = len(text) == len("2027-01-15")
        return _deadline((date if day else datetime).fromisoformat(text), self.zone, self.rules)


def read_policy(path: Path) -> LatePolicy:
    if not path.is_file():
        raise PengradeError(f"The late policy {path} is not a file.")
    try:
        rules = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Rules)
        zone = _zone(rules)
        due = None if rules.due is None else _deadline(rules.due, zone, rules)
        extensions = {key: _extension(key, zone, rules) for key in rules.extensions}
    except (ValueError, msgspec.ValidationError) as error:
        raise PengradeError(f"The late policy {path} cannot be used: {error}.") from error
    if 0 < rules.percent_per_day < 1:
        raise PengradeError(
            f"In {path}, percent_per_day = {rules.percent_per_day} looks like a fraction. "
            "For a tenth of the points, write 10."
        )
    return LatePolicy(path, rules, zone, due, extensions)


def _zone(rules: Rules) -> tzinfo | None:
    if rules.timezone:
        try:
            return ZoneInfo(rules.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(
                f'timezone {rules.timezone!r} is unknown. Use a name such as "Europe/Berlin"'
            ) from None
    if rules.due is None:
        return None
    zone = _deadline(rules.due, None, rules).tzinfo
    if zone is None:
        raise ValueError('`due` needs a zone. Add a line such as timezone = "America/New_York"')
    return zone


def _deadline(value: object, zone: tzinfo | None, rules: Rules) -> datetime:
    if isinstance(value, datetime):
        return in_zone(value, zone)
    if isinstance(value, date):
        return datetime.combine(value, _END_OF_DAY, zone)
    return read_time(str(value), zone, day_first=rules.day_first)


def _extension(key: str, zone: tzinfo | None, rules: Rules) -> int | datetime:
    value = rules.extensions[key]
    if type(value) is int and 0 <= value <= 10_000:
        return value
    if isinstance(value, dict):
        raise ValueError(f"the extension that begins {key} needs quotes around its name")
    if not isinstance(value, date | str):
        raise ValueError(f"the extension for {key} must be a whole number of days, or a date")
    if rules.due is None:
        raise ValueError(f"the extension for {key} is a date, so the policy needs `due`")
    return _deadline(value, zone, rules)
