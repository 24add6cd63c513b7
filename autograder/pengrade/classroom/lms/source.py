"""What the file of each LMS has to say."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pengrade.classroom.lms.directory import Directory
from pengrade.classroom.lms.grades import Grade, Target, Upload, other_scale
from pengrade.classroom.lms.people import Columns, Person, Roster
from pengrade.errors import PengradeError
from pengrade.records import Handin
from pengrade.system.sheets import Row, Sheet, write_csv

OTTER_EXPORT_TIME = re.compile(r"_\d{4}_\d\d_\d\dT\d\d_\d\d_\d\d_\d+")


@dataclass(frozen=True)
class Listing:
    """One folder of what may be a download."""

    names: Collection[str]
    # Its notebooks and zips, and the folders that hold one.
    work: Collection[str]
    read: Callable[[str], bytes]
    # Whether the user said which LMS it is from.
    told: bool = False


@dataclass(frozen=True, slots=True)
class Named:
    # The same for all the files of one attempt, apart from `file`.
    handin: Handin
    # What the student called the file. None for a folder of their files.
    originals: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    named: dict[str, Named] = field(default_factory=dict)
    # Receipts and indexes, which are nobody's work.
    paperwork: Collection[str] = ()
    # Why students may as well have typed these names.
    doubt: str = ""


class Source(ABC):
    """A service that hands out a class's work and a list of its students."""

    name: str
    title: str
    # A file that only a whole download holds.
    index_file = ""

    @abstractmethod
    def read_names(self, listing: Listing) -> Reading:
        """Whose each file is, for those of the names that this LMS gave."""

    def is_header(self, cells: Sequence[str]) -> bool:
        """Whether this is the header of its sheet, in a language whose headings are unknown."""
        return False

    @abstractmethod
    def columns(self, sheet: Sheet, usual: Columns) -> Columns | None:
        """None unless the sheet is this LMS's. `usual` is what common headings show."""

    def is_student(self, sheet: Sheet, row: Row) -> bool:
        return True

    def lms_id(self, cell: str) -> str:
        return cell

    @abstractmethod
    def owners(self, handin: Handin, directory: Directory) -> list[Person]:
        """Whose work one of its hand-ins is, on any roster. Nobody, where that is not certain."""


class Lms(Source):
    """One that also takes grades back."""

    # Where its menus take the upload, and the zip of feedback. Empty if it takes no such zip.
    grades_go_to: str
    feedback_goes_to = ""

    @abstractmethod
    def upload(self, grades: Sequence[Grade], target: Target, roster: Roster | None) -> Upload: ...

    def write(self, upload: Upload, path: Path) -> None:
        write_csv(path, upload.rows)

    def out_of(self, roster: Roster, target: Target) -> float | None:
        """The points that its own sheet gives the homework, where they are not ours."""
        try:
            return other_scale(target.possible, self.points(roster, target))
        except PengradeError:
            return None

    @abstractmethod
    def points(self, roster: Roster, target: Target) -> float | None:
        """What its own sheet says that the homework is out of."""

    def feedback_name(self, grade: Grade) -> str:
        """The name in a zip by which it hands a page to this student. Empty if there is none."""
        return ""

    def feedback_file(self, name: str, page: str) -> bytes:
        return page.encode()
