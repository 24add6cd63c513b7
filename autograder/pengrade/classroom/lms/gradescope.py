"""Gradescope: its "Export Submissions", and its roster or an assignment's grades as a CSV."""

import re
from datetime import datetime
from typing import Any

import msgspec

from pengrade.classroom.lms.directory import Directory
from pengrade.classroom.lms.people import Columns, Person
from pengrade.classroom.lms.source import Listing, Named, Reading, Source
from pengrade.errors import UngradableError
from pengrade.records import Handin, Student
from pengrade.system.sheets import Row, Sheet

_METADATA_FILE = "submission_metadata.yml"
_STAFF = ("ta", "instructor", "reader")

# Every test's output for every attempt: nearly all of the file, and slow to parse as YAML.
_PAST_RESULTS = re.compile(rb"(?m)^  :(?:results|history):.*(?:\n(?:(?:  [ -]|['\"\r]).*)?$)*+")


class _Submitter(msgspec.Struct, rename=lambda name: f":{name}"):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Submission(msgspec.Struct, rename=lambda name: f":{name}"):
    submitters: list[_Submitter] = []
    created_at: str = ""


class Gradescope(Source):
    name = "gradescope"
    title = "Gradescope"
    index_file = _METADATA_FILE

    def read_names(self, listing: Listing) -> Reading:
        if _METADATA_FILE not in listing.names:
            return Reading()
        handins = _read_metadata(listing.read(_METADATA_FILE))
        named = {name: Named(handin) for name, handin in handins.items()}
        return Reading(named, paperwork={_METADATA_FILE})

    def columns(self, sheet: Sheet, usual: Columns) -> Columns | None:
        own = sheet.column("role", "sections", "maxpoints")
        return None if None in (own, sheet.column("sid")) else usual

    def is_student(self, sheet: Sheet, row: Row) -> bool:
        return row.text(sheet.column("role")).casefold() not in _STAFF

    def owners(self, handin: Handin, directory: Directory) -> list[Person]:
        found = (directory.by_id.only(each.id, each.email) for each in handin.students)
        return list(dict.fromkeys(person for people in found for person in people))


def _read_metadata(data: bytes) -> dict[str, Handin]:
    """The hand-ins by the name of their folder."""
    import yaml

    try:
        # This loader leaves every value as text, so an id keeps its leading zeros.
        loaded: Any = yaml.load(_PAST_RESULTS.sub(b"", data), yaml.BaseLoader)
        listed = msgspec.convert(loaded, dict[str, _Submission])
        return {name: _handin(name, submission) for name, submission in listed.items()}
    except (yaml.YAMLError, msgspec.ValidationError, ValueError, RecursionError) as error:
        detail = " ".join(str(error).split())
        raise UngradableError(
            f"Gradescope's {_METADATA_FILE} cannot be read ({detail}). "
            "Export the submissions again."
        ) from error


def _handin(name: str, submission: _Submission) -> Handin:
    students = tuple(
        Student(_text(each.sid), _text(each.name), _text(each.email))
        for each in submission.submitters
    )
    return Handin(name, "gradescope", students, submitted_at=_time(_text(submission.created_at)))


def _text(value: str) -> str:
    return "" if value in ("~", "null") else value.strip()


def _time(text: str) -> str:
    if not text:
        return ""
    moment = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text.replace("UTC", "Z")))
    # A YAML time with no offset is in UTC.
    return moment.isoformat() + ("" if moment.tzinfo else "+00:00")
