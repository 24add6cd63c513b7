"""course.toml: the homeworks with their deadlines and weights, and the rules of the term."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from pengrade.classroom.standing.last_good import read_or_last_good
from pengrade.classroom.standing.policy import (
    Count,
    LatePolicy,
    Rules,
    Table,
    Text,
    policy_from,
    read_keys,
    require_cost,
)
from pengrade.classroom.standing.site_keys import (
    HandinKeys,
    SiteKeys,
    Staff,
    check_url,
    opening_times,
    staff_from,
)
from pengrade.errors import PengradeError
from pengrade.release_files import MANIFEST
from pengrade.system.settings import checked, parse_settings

FILE_NAME = "course.toml"
GRADES = "grades"
RELEASES = "dist"

_UNDATED = datetime.max.replace(tzinfo=UTC)


class _Top(msgspec.Struct, frozen=True):
    name: Text = ""
    timezone: Text = ""
    roster: Text = ""
    slip_days: Count = 0
    drop_lowest: Count = 0
    late: Table = {}
    homeworks: Table = {}
    staff: Table = {}
    site: Table = {}


class _HomeworkKeys(Rules, frozen=True):
    weight: Annotated[float, Meta(ge=0, le=1e6, description="a number, 0 or more")] = 1
    opens: Any = None
    closes: Any = None


_OWN_KEYS = ("due", "times", "weight", "opens", "closes")
# Where each key belongs, for one that is found in another table.
_PLACES = (
    dict.fromkeys(Rules.__struct_fields__, "under [late]")
    | dict.fromkeys(SiteKeys.__struct_fields__, "under [site]")
    | dict.fromkeys(_OWN_KEYS, "under a homework's heading, such as [homeworks.hw02-knn]")
    | dict.fromkeys(_Top.__struct_fields__, "to the top, above the first [heading]")
    | {"extensions": "to a heading such as [homeworks.hw02-knn.extensions], or [late.extensions]"}
)


@dataclass(frozen=True)
class Homework:
    name: str
    weight: float
    grades: Path
    # The course's late keys, under the homework's own.
    keys: dict[str, Any]
    policy: LatePolicy
    # On the course site.
    opens: datetime | None
    closes: datetime | None
    handins: HandinKeys

    @property
    def release(self) -> Path:
        return self.grades.parents[1] / RELEASES / self.name

    def release_stamp(self) -> tuple[int, int] | None:
        """It changes with each release. None if there has been none."""
        with suppress(OSError):
            status = (self.release / "autograder" / MANIFEST).stat()
            return status.st_ino, status.st_mtime_ns
        return None

    def policy_with(self, path: Path) -> LatePolicy:
        """A policy file may add to the course's keys. Where the two disagree, neither is used."""
        own, where = read_keys(path), self.policy.where
        if times := checked(own, Rules, str(path)).times:
            own["times"] = str((path.parent / times).resolve())
        policy = policy_from(_over(self.keys, own), self.policy.path, f"{path} with {where}")
        require_cost(self.keys | own, str(path))
        ours, theirs = _settled(self.policy, self.keys), _settled(policy, self.keys)
        if clash := next((key for key in ours if ours[key] != theirs[key]), None):
            raise PengradeError(
                f"{path} and {where} disagree about {clash}. Keep it in {FILE_NAME} alone."
            )
        return policy


@dataclass(frozen=True, eq=False)
class Course:
    path: Path
    name: str
    roster: Path | None
    slip_days: int
    drop_lowest: int
    # In order of deadline, and otherwise as the file lists them.
    homeworks: dict[str, Homework]
    staff: dict[str, Staff]
    site: SiteKeys

    @property
    def penalises(self) -> bool:
        return any(each.policy.penalises for each in self.homeworks.values())

    def before(self, homework: Homework) -> list[Homework]:
        """Those that are due earlier, and those with no deadline, which may be."""
        place = list(self.homeworks).index(homework.name)
        numbered = enumerate(self.homeworks.values())
        return [each for at, each in numbered if at < place or (at > place and not each.policy.due)]


def read_course(folder: Path) -> Course:
    path = folder.resolve() / FILE_NAME
    return read_or_last_good(
        path.parent,
        FILE_NAME,
        partial(_content, path),
        partial(_parse, path),
        lambda course: "" if course.homeworks else f"{path} lists no homework.",
    )


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise PengradeError(
            f"There is no {FILE_NAME} in {path.parent}. Run this in a course folder, which "
            "`pengrade init` makes."
        )
    return path.read_bytes()


@lru_cache(maxsize=8)
def _parse(path: Path, content: bytes) -> Course:
    top = checked(parse_settings(path, content), _Top, str(path), _PLACES)
    shared = {"timezone": top.timezone} if top.timezone else {}
    policy_from(shared, path, str(path))
    if top.late:
        shared |= _late_keys(path, top.late)
    site = checked(top.site, SiteKeys, f"{path} [site]", _PLACES)
    check_url(site.url, f"{path} [site]")
    staff = staff_from(top.staff, f"{path} [staff]")
    homeworks = [_homework(path, name, own, shared, site) for name, own in top.homeworks.items()]
    homeworks.sort(key=lambda each: each.policy.due or _UNDATED)
    roster = path.parent / top.roster if top.roster else None
    by_name = {each.name: each for each in homeworks}
    course = Course(path, top.name, roster, top.slip_days, top.drop_lowest, by_name, staff, site)
    _check_term(course)
    return course


def _late_keys(path: Path, keys: dict[str, Any]) -> dict[str, Any]:
    where = f"{path} [late]"
    if own := next((key for key in _OWN_KEYS if key in keys), None):
        raise PengradeError(f"In {where}, `{own}` is in the wrong place. Move it {_PLACES[own]}.")
    for key, days in checked(keys, Rules, where, _PLACES).extensions.items():
        if not (isinstance(days, dict) or str(days).isdecimal()):
            raise PengradeError(
                f"In {where}, the extension for {key} holds for every homework, so it must be a "
                "whole number of days."
            )
    policy_from(keys, path, where)
    require_cost(keys, where)
    return keys


def _homework(
    path: Path, name: str, own: object, shared: dict[str, Any], site: SiteKeys
) -> Homework:
    where = f"{path} [homeworks.{name}]"
    if not isinstance(own, dict):
        raise PengradeError(
            f"In {path}, {name} needs a heading of its own, [homeworks.{name}], with `due` below."
        )
    if name in ("", "..") or Path(name).name != name:
        raise PengradeError(f"In {where}, name the homework as its folder in solutions/ is named.")
    usual = {key: getattr(site, key) for key in HandinKeys.__struct_fields__}
    handins = checked({key: own.get(key, usual[key]) for key in usual}, HandinKeys, where)
    rest = {key: own[key] for key in own if key not in usual}
    read = checked(rest, _HomeworkKeys, where, _PLACES)
    keys = _over(shared, {key: own[key] for key in own if key in Rules.__struct_fields__})
    if read.times:
        keys["times"] = str((path.parent / read.times).resolve())
    policy = policy_from(keys, path, where)
    times = opening_times(read.opens, read.closes, policy)
    return Homework(name, read.weight, path.parent / GRADES / name, keys, policy, *times, handins)


def _check_term(course: Course) -> None:
    path, homeworks = course.path, course.homeworks.values()
    if course.drop_lowest and course.drop_lowest >= len(homeworks):
        raise PengradeError(
            f"In {path}, drop_lowest = {course.drop_lowest} would leave no homework. "
            "Lower it, or list the term's other homeworks."
        )
    if not course.slip_days:
        return
    if not course.penalises:
        raise PengradeError(
            f"In {path}, slip_days would save nothing, as lateness costs nothing. "
            "Add [late], and below it a line such as percent_per_day = 10."
        )
    if course.roster is None:
        raise PengradeError(
            f"In {path}, slip_days needs a roster, to know a student from one homework to the "
            'next. At the top, add a line such as roster = "roster.csv".'
        )


def _over(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    extensions = below.get("extensions", {}) | above.get("extensions", {})
    return below | above | {"extensions": extensions}


def _settled(policy: LatePolicy, keys: dict[str, Any]) -> dict[str, object]:
    """What a policy makes of these keys, by the name that a message gives each."""
    plain = (key for key in keys if key != "extensions")
    values = {
        f"`{key}`": policy.due if key == "due" else getattr(policy.rules, key) for key in plain
    }
    return values | {
        f"the extension for {key}": policy.extensions[key] for key in keys["extensions"]
    }
