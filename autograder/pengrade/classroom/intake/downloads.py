"""Sort a folder, an LMS download or one file into submissions, as far as can be by name."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from pengrade.classroom.intake.answer_files import is_named_like
from pengrade.classroom.intake.contents import worked_copies
from pengrade.classroom.intake.copies import LazyHomework, letters, name_rank, without_version
from pengrade.classroom.intake.nbgrader import collected
from pengrade.classroom.intake.own_files import MAX_OWN_BYTES
from pengrade.classroom.intake.parcels import (
    WORK_SUFFIXES,
    Parcel,
    each_attempt_once,
    holding,
    joined,
)
from pengrade.classroom.intake.tree import File, Folder, Node, Special, from_disk, loose
from pengrade.classroom.intake.zips import is_zip, read, unzip, unzip_in_memory
from pengrade.classroom.lms.registry import PLAIN_FOLDER, read_names, sources_for
from pengrade.classroom.lms.source import OTTER_EXPORT_TIME, Listing, Named, Reading
from pengrade.errors import PengradeError, UngradableError
from pengrade.grading.locate.students_modules import imported_by
from pengrade.notebooks.modules import source_of
from pengrade.records import Handin, Release
from pengrade.system.advice import Advice

__all__ = ["Parcel", "open_submissions"]

# An LMS's own list of what a download holds.
MAX_INDEX_BYTES = 500 * 2**20

_OTTER_EXPORT_MARKER = "__zip_filename__"
# Among more folders and zips than this, each is a student's and none is opened to check.
_MOST_DOWNLOADS = 20
_MOST_WRAPPERS = 4
# More notebooks and zips than this are a class, and none is read to check.
_MOST_OF_ONE_STUDENT = 5
_SAY_KIND = Advice(
    "add --from canvas for a download from Canvas, or --from folder if each file",
    site="set “From” to Canvas for a download from Canvas, or to a plain folder if each file",
)
_UNSAY_KIND = Advice("leave out --from", site="leave “From” unset")


@contextmanager
def open_submissions(
    path: Path, homework: LazyHomework, leave_out: Collection[Path] = (), kind: str | None = None
) -> Iterator[list[Parcel]]:
    """Every attempt at a path, apart from `leave_out`. Each has its own `handin.file`.

    `kind` is the value of `--from`.
    """
    if not path.exists():
        raise PengradeError(f"{path} does not exist. Name a folder, an LMS zip or one notebook.")
    with ExitStack() as open_zips:
        parcels = _Sorter(open_zips, homework, kind).sort_root(from_disk(path, leave_out))
        if not parcels:
            raise PengradeError(f"{path} holds no submissions.")
        if kind not in (None, PLAIN_FOLDER) and not any(each.handin.lms for each in parcels):
            raise PengradeError(
                f"Nothing in {path} is named as {sources_for(kind)[0].title} names its downloads. "
                f"Give the download as it came, or {_UNSAY_KIND}."
            )
        yield each_attempt_once(parcels, homework)


@dataclass
class _Sorter:
    open_zips: ExitStack
    homework: LazyHomework
    kind: str | None

    def sort_root(self, root: Node) -> list[Parcel]:
        if isinstance(root, Special):
            raise PengradeError(root.cause)
        named = self._read_names([root], [root]).named.get(root.name)
        # One student's folder, taken out of a download, is still theirs.
        if isinstance(root, Folder) and (named is None or named.originals):
            level = root.children()
            match level:
                case [Special(name=root.name, fatal=True) as unreadable]:
                    raise PengradeError(unreadable.cause)
            if not (_is_export(level) and len(_work(level)) == 1):
                return self._sort(level, zipped=False, wrappers=0)
        elif isinstance(root, File):
            level = self._inside(root, zipped=False)
            if self._is_class(level, 3 if named else 2, zipped=True, wrappers=0):
                return self._sort(level, zipped=True, wrappers=0)
        return [_parcel(root, named)]

    def _read_names(self, level: list[Node], work: list[Node]) -> Reading:
        names, work_names = ({node.name: None for node in each} for each in (level, work))
        listing = Listing(names, work_names, _read_index(level), told=self.kind is not None)
        return read_names(listing, sources_for(self.kind))

    def _sort(self, level: list[Node], *, zipped: bool, wrappers: int) -> list[Parcel]:
        work = _work(level)
        reading = self._read_names(level, work)
        named = reading.named
        if not named and (from_nbgrader := self._collected(level)):
            return from_nbgrader
        if reading.doubt:
            raise PengradeError(f"{reading.doubt} Say which: {_SAY_KIND} is one student's.")
        unnamed = [node for node in work if node.name not in named and _is_container(node)]
        may_be_classes = set(map(id, unnamed)) if len(unnamed) <= _MOST_DOWNLOADS else set()
        # One folder or zip on its own may only be the wrapping around a plain class.
        alone = len(work) == 1 and not named
        least = (2 if zipped else 3) if alone else None
        parcels, downloads = [], []
        for node in level:
            inner = []
            if id(node) in may_be_classes:
                inner = self._sort_if_class(node, least, zipped=zipped, wrappers=wrappers + 1)
            downloads += inner
            if not inner and node.name not in reading.paperwork:
                parcels.append(_parcel(node, named.get(node.name)))
        # Gradescope may list a submission that has no folder.
        present = {node.name for node in level}
        parcels += [Parcel(each.handin, ()) for name, each in named.items() if name not in present]
        return _with_answer_files(joined(parcels), self.homework.release) + downloads

    def _collected(self, level: list[Node]) -> list[Parcel]:
        handout = self.homework.release.former_handout
        return collected(level, handout) if handout and self.kind is None else []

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
        if {each.index_file for each in sources_for(self.kind)} & {node.name for node in level}:
            return True
        work = _work(level)
        students = {each.handin.identity for each in self._read_names(level, work).named.values()}
        # Beside other students' folders, one LMS name inside is only a file that was passed on.
        if len(students) > (0 if least else 1):
            return True
        if len(work) == 1 and _is_container(work[0]):
            inner = self._inside(work[0], zipped=zipped)
            zipped = zipped or isinstance(work[0], File)
            return self._is_class(inner, least, zipped=zipped, wrappers=wrappers + 1)
        return least is not None and self._count_students(level, least) >= least

    def _count_students(self, level: list[Node], least: int) -> int:
        """Names cannot tell a small class from one student's few files, so those are read."""
        names, work = [node.name for node in level], holding(level, WORK_SUFFIXES)
        exports_of_neighbours = sum(
            OTTER_EXPORT_TIME.sub("", node.name).removesuffix(".zip") + ".ipynb" in names
            for node in work[:_MOST_DOWNLOADS]
            if OTTER_EXPORT_TIME.search(node.name)
        )
        by_name = len(work) - exports_of_neighbours
        if by_name > _MOST_OF_ONE_STUDENT or (by_name < least and not holding(level, (".py",))):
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


def _with_answer_files(parcels: list[Parcel], release: Release) -> list[Parcel]:
    """`ana_knn.py` goes with `ana.ipynb`, and a bare `knn.py` or `lib/` with the only notebook."""
    if not release.student_files:
        return parcels
    tops = {name.partition("/")[0] for name in release.student_files}
    common = {letters(PurePosixPath(name).stem) for name in release.student_files}
    common = {*common, *map(letters, tops), letters(release.name)}

    def whose(path: PurePosixPath) -> str:
        owner = _owner(path)
        for word in sorted(common, key=lambda word: (-len(word), word)):
            owner = owner.removesuffix(word).removeprefix(word)
        return owner

    unnamed = [parcel for parcel in parcels if not parcel.handin.students]
    works = [parcel for parcel in unnamed if holding(parcel.nodes, WORK_SUFFIXES)]
    merged = {id(parcel): parcel for parcel in parcels}
    for parcel in unnamed:
        path = PurePosixPath(parcel.handin.file)
        is_asked_for = path.name in tops or any(
            is_named_like(path, n) for n in release.student_files
        )
        if not is_asked_for or holding(parcel.nodes, WORK_SUFFIXES):
            continue
        homes: list[Parcel] = []
        for owner in (whose(path), whose(PurePosixPath(without_version(path.stem)))):
            named = [w for w in works if owner and whose(PurePosixPath(w.handin.file)) == owner]
            homes = homes or (works if len(works) == 1 and not owner else named)
        if len(homes) == 1:
            home = merged[id(homes[0])]
            merged[id(homes[0])] = replace(home, nodes=(*home.nodes, *parcel.nodes))
            del merged[id(parcel)]
    if len(works) == 1:
        others = [parcel for parcel in unnamed if id(parcel) in merged and parcel is not works[0]]
        while helper := _imported(merged[id(works[0])], others):
            home = merged[id(works[0])]
            merged[id(works[0])] = replace(home, nodes=(*home.nodes, *helper.nodes))
            others.remove(merged.pop(id(helper)))
    return [*merged.values()]


def _imported(home: Parcel, others: list[Parcel]) -> Parcel | None:
    """A loose module that one of this parcel's loose modules imports."""
    modules = [n for n in home.nodes if isinstance(n, File) and n.name.endswith(".py")]
    try:
        sources = [source_of(read(file, MAX_OWN_BYTES)) for file in modules if others]
    except UngradableError:
        return None
    names = {f"{name.rpartition('.')[2]}.py" for each in sources for name in imported_by("", each)}
    return next((parcel for parcel in others if parcel.handin.file in names), None)


def _is_export(level: list[Node]) -> bool:
    return any(node.name == _OTTER_EXPORT_MARKER for node in level)


def _is_container(node: Node) -> bool:
    return isinstance(node, Folder) or node.name.lower().endswith(".zip")


def _work(level: list[Node]) -> list[Node]:
    """The notebooks and zips, or where there are none the scripts, and folders that hold one."""
    return holding(level, WORK_SUFFIXES) or holding(level, (".py",))


def _owner(top: PurePosixPath) -> str:
    """The same for a notebook and for its exports."""
    return letters(re.sub(r"(?i)\.(ipynb|zip|py)$", "", OTTER_EXPORT_TIME.sub("", top.name)))


def _read_index(level: list[Node]) -> Callable[[str], bytes]:
    files = {node.name: node for node in level if isinstance(node, File)}

    def read_index(name: str) -> bytes:
        if name in files and files[name].size > MAX_INDEX_BYTES:
            raise UngradableError(f"{name} is over the limit of {MAX_INDEX_BYTES >> 20} MB.")
        return read(files[name]) if name in files else b""

    return read_index


def _parcel(node: Node, named: Named | None) -> Parcel:
    if named is None or not named.originals:
        return Parcel(named.handin if named else Handin(node.name), loose(node))
    names = (name if name.strip(".") else node.name for name in named.originals)
    return Parcel(named.handin, tuple(replace(node, name=name) for name in names))
