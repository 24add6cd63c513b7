"""Put the files of each attempt together, once, however many downloads hold them."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import msgspec

from pengrade.classroom.intake.contents import Contents, read_contents
from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.tree import File, Node, walk
from pengrade.errors import UngradableError
from pengrade.records import Handin

WORK_SUFFIXES = (".ipynb", ".zip")


@dataclass(frozen=True)
class Parcel:
    """One attempt of a student or a team, still unread."""

    handin: Handin
    nodes: tuple[Node, ...]

    def stamp(self) -> str:
        """A value that changes whenever the files do. Raises `UngradableError`, as `read` does."""
        files = [
            (str(path), node.stamp if isinstance(node, File) else node.cause)
            for path, node in walk(self.nodes)
        ]
        return hashlib.sha256(msgspec.json.encode(files)).hexdigest()[:32]

    def read(self, homework: LazyHomework) -> Contents:
        return read_contents(self.nodes, homework)


def holding(level: Iterable[Node], suffixes: tuple[str, ...]) -> list[Node]:
    return [node for node in level if _holds(node, suffixes)]


def _holds(node: Node, suffixes: tuple[str, ...]) -> bool:
    try:
        return any(file.name.lower().endswith(suffixes) for _, file in walk([node]))
    except UngradableError:
        return True


def joined(parcels: list[Parcel]) -> list[Parcel]:
    """One parcel for the files that an LMS gives the same student, time and serial."""
    attempts: dict[object, list[Parcel]] = {}
    for index, parcel in enumerate(parcels):
        attempts.setdefault(_attempt(parcel.handin) or index, []).append(parcel)
    return [_merged(files) for files in attempts.values()]


def each_attempt_once(parcels: list[Parcel], homework: LazyHomework) -> list[Parcel]:
    """From the parcels of every download. A student's attempts come together, the oldest first."""
    students: dict[object, list[Parcel]] = {}
    for index, parcel in enumerate(parcels):
        key = parcel.handin.identity if _attempt(parcel.handin) else index
        students.setdefault(key, []).append(parcel)
    attempts = (_in_order(own, homework) for own in students.values())
    return _distinctly_named([parcel for own in attempts for parcel in own])


def _attempt(handin: Handin) -> tuple[str, str, int] | None:
    # Two files of one name from unknown students are still two submissions.
    known = any(student.key for student in handin.students)
    return (handin.identity, handin.submitted_at, handin.serial) if known else None


def _in_order(own: list[Parcel], homework: LazyHomework) -> list[Parcel]:
    if len(own) == 1:
        return own
    if all(parcel.handin.submitted_at or parcel.handin.serial for parcel in own):
        return sorted(joined(own), key=lambda each: (each.handin.submitted_at, each.handin.serial))
    # Where names say nothing, as in Moodle's, the files' own times and contents have to.
    by_content = {_content(parcel, homework): parcel for parcel in sorted(own, key=last_modified)}
    return sorted(by_content.values(), key=last_modified)


def last_modified(parcel: Parcel) -> float:
    try:
        files = [file for _, file in walk(parcel.nodes) if isinstance(file, File)]
    except UngradableError:
        return 0
    return max((file.modified for file in files), default=0)


def _content(parcel: Parcel, homework: LazyHomework) -> str:
    try:
        return parcel.read(homework).digest()
    except UngradableError as error:
        return str(error)


def _merged(group: list[Parcel]) -> Parcel:
    if len(group) == 1:
        return group[0]

    def rank(parcel: Parcel) -> tuple[bool, ...]:
        is_notebook = parcel.handin.file.lower().endswith(".ipynb")
        return is_notebook, *(
            bool(holding(parcel.nodes, each)) for each in (WORK_SUFFIXES, (".py",))
        )

    nodes = tuple(node for parcel in group for node in parcel.nodes)
    return Parcel(max(group, key=rank).handin, nodes)


def _distinctly_named(parcels: list[Parcel]) -> list[Parcel]:
    taken = {parcel.handin.file for parcel in parcels}
    seen: Counter[str] = Counter()
    distinct = []
    for parcel in parcels:
        name = file = parcel.handin.file
        seen[file] += 1
        if seen[file] > 1:
            while (name := f"{file} ({seen[file]})") in taken:
                seen[file] += 1
        distinct.append(replace(parcel, handin=msgspec.structs.replace(parcel.handin, file=name)))
    return distinct
