"""The work in a gradebook that is compared: this class's, or an earlier one's."""

import hashlib
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from pengrade.classroom.copies.pairs import Side
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Entry
from pengrade.errors import PengradeError, UngradableError
from pengrade.notebooks.ipynb import read_submission
from pengrade.records import Submission

# A roster's larger groups are taken for sections, whose members work apart.
LARGEST_TEAM = 5

_AGAINST = "against"


class Work(NamedTuple):
    side: Side
    entry: Entry
    # Two works that share one of these are the same person's, or teammates'.
    ties: set[str]


def works_in(book: Gradebook, folder: str = "") -> list[Work]:
    """The attempts that count, a team's once. `folder` is that of an earlier class."""
    prefix = folder and hashlib.sha256(folder.encode()).hexdigest()[:8] + "."
    members, ties = defaultdict(list), defaultdict(set)
    for member in book.members():
        members[member.counted].append(member)
    sizes = Counter(member.particulars.group for team in members.values() for member in team)
    shared = "SELECT counted, submission FROM owners JOIN students ON students.id = student"
    for counted, attempt in book.database.run(shared):
        ties[counted].add(f"attempt {prefix}{attempt}")
    found = []
    for entry in book.entries():
        team = members[entry.id]
        for member in team:
            # With the name, since an LMS's number may be someone else's in another year.
            ties[entry.id] |= {f"student {key} {member.student.name}" for key in member.keys}
            if (group := member.particulars.group) and sizes[group] <= LARGEST_TEAM:
                ties[entry.id].add(f"team {prefix}{group}")
        if entry.summary.status != "ungradable":
            key, name = f"{prefix}{team[0].id}", ", ".join(member.name for member in team)
            file = f"{folder}/{entry.handin.file}" if folder else entry.handin.file
            side = Side(key, name, file, entry.id, entry.digest, folder)
            found.append(Work(side, entry, ties[entry.id]))
    return found


def submission_in(book: Gradebook, attempt: int) -> Submission:
    """A gradebook from before schema 4 has only the notebook."""
    try:
        return book.submission(attempt) or read_submission(book.notebook(attempt))
    except UngradableError:
        return Submission(())


def earlier_classes(book: Gradebook) -> list[str]:
    return book.database.fact(_AGAINST, list[str]) or []


def name_earlier_classes(book: Gradebook, folders: list[Path]) -> None:
    """The review page compares with them too, until others are named."""
    names, found = {question.name for question in book.release.questions}, []
    for folder in folders:
        with Gradebook.open(folder) as old:
            if old.folder.resolve() == book.folder.resolve():
                raise PengradeError(f"--against {folder} is this class. Name an earlier one's.")
            if names.isdisjoint(question.name for question in old.release.questions):
                raise PengradeError(
                    f"--against {folder} holds {old.release.name}, which shares no question's name "
                    f"with {book.release.name}. Name an earlier class's grades for this homework."
                )
            found.append(old.folder.resolve().as_posix())
    book.database.set_fact(_AGAINST, list(dict.fromkeys(found)) or None)
