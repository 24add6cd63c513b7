"""Who handed in each folder of Gradescope's "Export Submissions", and when."""

import re
from datetime import datetime
from typing import Any

import msgspec

from pengrade.classroom.intake.tree import File
from pengrade.classroom.intake.zips import read
from pengrade.errors import UngradableError
from pengrade.records import Handin, Student

METADATA_FILE = "submission_metadata.yml"
MAX_METADATA_BYTES = 500 * 2**20

# Every test's output for every attempt: nearly all of the file, and slow to parse as YAML.
_PAST_RESULTS = re.compile(rb"(?m)^  :(?:results|history):.*(?:\n(?:(?:  [ -]|['\"\r]).*)?$)*+")


class _Submitter(msgspec.Struct, rename=lambda name: f":{name}"):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Submission(msgspec.Struct, rename=lambda name: f":{name}"):
    submitters: list[_Submitter] = []
    created_at: str = ""


def read_metadata(file: File) -> dict[str, Handin]:
    """The hand-ins by the name of their folder."""
    import yaml

    if file.size > MAX_METADATA_BYTES:
        raise UngradableError(f"{file.name} is over the limit of {MAX_METADATA_BYTES >> 20} MB.")
    try:
        # This loader leaves every value as text, so an id keeps its leading zeros.
        loaded: Any = yaml.load(_PAST_RESULTS.sub(b"", read(file)), yaml.BaseLoader)
        listed = msgspec.convert(loaded, dict[str, _Submission])
        return {name: _handin(name, submission) for name, submission in listed.items()}
    except (yaml.YAMLError, msgspec.ValidationError, ValueError, RecursionError) as error:
        detail = " ".join(str(error).split())
        raise UngradableError(
            f"Gradescope's {file.name} cannot be read ({detail}). Export the submissions again."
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
