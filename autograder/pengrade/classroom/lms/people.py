"""A class list, whichever sheet it was read from."""

from dataclasses import dataclass

from pengrade.records import Student
from pengrade.system.sheets import Row, Sheet


@dataclass(frozen=True, eq=False)
class Person:
    row: Row
    name: str
    email: str
    # What the LMS's downloads call this person, on that LMS's own sheet.
    lms_id: str
    # The institution's ids and logins.
    ids: tuple[str, ...]
    group: str
    # The file that the roster gives to this person.
    file: str

    @property
    def student(self) -> Student:
        return Student(self.lms_id or next(iter(self.ids), ""), self.name, self.email)

    @property
    def keys(self) -> list[str]:
        """Everything that another list may know this person by."""
        return [self.lms_id, *self.ids, self.email]


@dataclass(frozen=True)
class Columns:
    """Where a sheet keeps each part of a person."""

    ids: tuple[int, ...]
    name: int | None
    first_name: int | None
    last_name: int | None
    email: int | None
    group: int | None
    file: int | None
    # When their work came in.
    time: int | None
    lms_id: int | None = None


@dataclass(frozen=True)
class Roster:
    # The name of the LMS that wrote the sheet. Empty for any other table.
    lms: str
    sheet: Sheet
    people: tuple[Person, ...]
    has_groups: bool
    # When each person's work came in.
    time_column: int | None
