"""Sort a folder, an LMS download or one file into submissions, as far as can be by name."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import msgspec

from pengrade.classroom.intake.contents import Contents, read_contents, worked_copies
from pengrade.classroom.intake.copies import LazyHomework, letters, name_rank
from pengrade.classroom.intake.gradescope_export import METADATA_FILE, read_metadata
from pengrade.classroom.intake.lms_names import OTTER_EXPORT_TIME, LmsName, read_name, read_names
from pengrade.classroom.intake.tree import File, Folder, Node, Special, from_disk, loose, walk
from pengrade.classroom.intake.zips import is_zip, read, unzip, unzip_in_memory
from pengrade.errors import PengradeError, UngradableError
from pengrade.records import Handin

_OTTER_EXPORT_MARKER = "__zip_filename__"
_WORK_SUFFIXES = (".ipynb", ".zip")
# Among more folders and zips than this, each is a student's and none is opened to check.
_MOST_DOWNLOADS = 20
_MOST_WRAPPERS = 4
# More notebooks and zips than this are a class, and none is read to check.
_MOST_OF_ONE_STUDENT = 5


@dataclass(frozen=True)
class Parcel:
    """All that one student or group handed in, still unread."""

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


@contextmanager
def open_submissions(
    path: Path, homework: LazyHomework, leave_out: Collection[Path] = ()
) -> Iterator[list[Parcel]]:
    """List what lies at a path, apart from `leave_out`. Each parcel has its own `handin.file`."""
    if not path.exists():
        raise PengradeError(f"{path} does not exist. Name a folder, an LMS zip or one notebook.")
    with ExitStack() as open_zips:
        parcels = _Sorter(open_zips, homework).sort_root(from_disk(path, leave_out))
        if not parcels:
            raise PengradeError(f"{path} holds no submissions.")
        yield _distinctly_named(_one_per_student(parcels))


@dataclass
class _Sorter:
    open_zips: ExitStack
    homework: LazyHomework

    def sort_root(self, root: Node) -> list[Parcel]:
        if isinstance(root, Special):
            raise PengradeError(root.cause)
        if isinstance(root, Folder):
            level = root.children()
            match level:
                case [Special(name=root.name, fatal=True) as unreadable]:
                    raise PengradeError(unreadable.cause)
            if not (_is_export(level) and len(_work(level)) == 1):
                return self._sort(level, zipped=False, wrappers=0)
        else:
            level = self._inside(root, zipped=False)
            if self._is_class(level, 3 if read_name(root.name) else 2, zipped=True, wrappers=0):
                return self._sort(level, zipped=True, wrappers=0)
        return [_parcel(root, read_name(root.name))]

    def _sort(self, level: list[Node], *, zipped: bool, wrappers: int) -> list[Parcel]:
        parcels, rest = _gradescope_parcels(level)
        work = _work(rest)
        named = read_names([node.name for node in rest], {node.name for node in work})
        unnamed = [node for node in work if node.name not in named and _is_container(node)]
        may_be_classes = set(map(id, unnamed)) if len(unnamed) <= _MOST_DOWNLOADS else set()
        # One folder or zip on its own may only be the wrapping around a plain class.
        alone = len(work) == 1 and not named and not parcels
        least = (2 if zipped else 3) if alone else None
        for node in rest:
            inner = []
            if id(node) in may_be_classes:
                inner = self._sort_if_class(node, least, zipped=zipped, wrappers=wrappers + 1)
            parcels += inner or [_parcel(node, named.get(node.name))]
        return parcels

    def _sort_if_class(
        self, node: Node, least: int | None, *, zipped: bool, wrappers: int
    ) -> list[Parcel]:
        level = self._inside(node, zipped=zipped)
        zipped = zipped or isinstance(node, File)
        if not self._is_class(level, least, zipped=zipped, wrappers=wrappers):
            return []
        try:
            return self._sort(level, zipped=zipped, wrappers=wrappers)
        except UngradableError as error:
            if least:
                raise
            return [Parcel(Handin(node.name), (Special(node.name, str(error), fatal=True),))]

    def _is_class(
        self, level: list[Node], least: int | None, *, zipped: bool, wrappers: int
    ) -> bool:
        """Whether this is an LMS download, or else holds the work of at least `least` students."""
        if wrappers > _MOST_WRAPPERS or _is_export(level):
            return False
        work = _work(level)
        names = [node.name for node in level]
        named = read_names(names, {node.name for node in work})
        students = {found.student.id for found in named.values()}
        # Beside other students' folders, one LMS name inside is only a file that was passed on.
        if METADATA_FILE in names or len(students) > (0 if least else 1):
            return True
        if len(work) == 1 and _is_container(work[0]):
            inner = self._inside(work[0], zipped=zipped)
            zipped = zipped or isinstance(work[0], File)
            return self._is_class(inner, least, zipped=zipped, wrappers=wrappers + 1)
        return least is not None and self._count_students(level, least) >= least

    def _count_students(self, level: list[Node], least: int) -> int:
        """Names cannot tell a small class from one student's few files, so those are read."""
        names, work = [node.name for node in level], _holding(level, _WORK_SUFFIXES)
        exports_of_neighbours = sum(
            OTTER_EXPORT_TIME.sub("", node.name).removesuffix(".zip") + ".ipynb" in names
            for node in work[:_MOST_DOWNLOADS]
            if OTTER_EXPORT_TIME.search(node.name)
        )
        by_name = len(work) - exports_of_neighbours
        if by_name > _MOST_OF_ONE_STUDENT or (by_name < least and not _holding(level, (".py",))):
            return by_name
        try:
            copies = worked_copies(level, self.homework)
        except UngradableError:
            return by_name
        release = self.homework.release
        tops = {PurePosixPath((*copy.archives, copy.path)[0].parts[0]) for copy in copies}
        owners = {_owner(top) for top in tops if name_rank(top, release) >= 0}
        return 1 if owners == {letters(release.name)} else max(by_name, len(owners))

    def _inside(self, node: Node, *, zipped: bool) -> list[Node]:
        """What a folder or zip holds. If it cannot be opened, reading it later will say why."""
        if isinstance(node, Folder):
            return node.children()
        try:
            if isinstance(node, Special) or not is_zip(node.name, read(node, 4)):
                return []
            if zipped:
                return unzip_in_memory(node)
            return unzip(self.open_zips.enter_context(node.open()), node)
        except UngradableError:
            return []


def _is_export(level: list[Node]) -> bool:
    return any(node.name == _OTTER_EXPORT_MARKER for node in level)


def _is_container(node: Node) -> bool:
    return isinstance(node, Folder) or node.name.lower().endswith(".zip")


def _work(level: list[Node]) -> list[Node]:
    """The notebooks and zips, or where there are none the scripts, and folders that hold one."""
    return _holding(level, _WORK_SUFFIXES) or _holding(level, (".py",))


def _owner(top: PurePosixPath) -> str:
    """The same for a notebook and for its exports."""
    return letters(re.sub(r"(?i)\.(ipynb|zip|py)$", "", OTTER_EXPORT_TIME.sub("", top.name)))


def _holding(level: Iterable[Node], suffixes: tuple[str, ...]) -> list[Node]:
    return [node for node in level if _holds(node, suffixes)]


def _holds(node: Node, suffixes: tuple[str, ...]) -> bool:
    try:
        return any(file.name.lower().endswith(suffixes) for _, file in walk([node]))
    except UngradableError:
        return True


def _gradescope_parcels(level: list[Node]) -> tuple[list[Parcel], list[Node]]:
    """The parcels that Gradescope's metadata lists, and the nodes that it does not."""
    metadata = next((node for node in level if node.name == METADATA_FILE), None)
    if not isinstance(metadata, File):
        return [], level
    handins = read_metadata(metadata)
    nodes = {node.name: loose(node) for node in level}
    parcels = [Parcel(handin, nodes.get(name, ())) for name, handin in handins.items()]
    return parcels, [node for node in level if node is not metadata and node.name not in handins]


def _parcel(node: Node, named: LmsName | None) -> Parcel:
    if named is None:
        return Parcel(Handin(node.name), loose(node))
    handin = Handin(node.name, named.lms, (named.student,), late=named.late)
    if not named.original:
        return Parcel(handin, loose(node))
    names = [named.original if named.original.strip(".") else node.name]
    if named.lms == "canvas" and not node.name.lower().endswith(_WORK_SUFFIXES):
        # Canvas numbers a name that it has seen before, but the notebook still asks for helpers.py.
        names.append(re.sub(r"(?<=.)-\d+(?=\.\w+$)", "", names[0]))
    return Parcel(handin, tuple(replace(node, name=name) for name in dict.fromkeys(names)))


def _one_per_student(parcels: list[Parcel]) -> list[Parcel]:
    groups: dict[object, list[Parcel]] = {}
    for index, parcel in enumerate(parcels):
        # Two files of one name from unknown students are still two submissions.
        known = any(student.key for student in parcel.handin.students)
        groups.setdefault(parcel.handin.identity if known else index, []).append(parcel)
    return [_merged(group) for group in groups.values()]


def _merged(group: list[Parcel]) -> Parcel:
    if len(group) == 1:
        return group[0]

    def rank(parcel: Parcel) -> tuple[bool, ...]:
        is_notebook = parcel.handin.file.lower().endswith(".ipynb")
        return is_notebook, *(
            bool(_holding(parcel.nodes, each)) for each in (_WORK_SUFFIXES, (".py",))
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
