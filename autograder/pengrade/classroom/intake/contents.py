"""Find the one notebook among a student's files, and the modules and data that go with it."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import msgspec
from msgspec.structs import replace

from pengrade.classroom.intake import zips
from pengrade.classroom.intake.own_files import own_files
from pengrade.classroom.intake.tree import File, Node, from_disk, loose, walk
from pengrade.errors import UngradableError
from pengrade.notebooks.ipynb import (
    HEAD_BYTES,
    EmptyNotebookError,
    read_submission,
    refuse_if_too_large,
    refuse_other_formats,
)
from pengrade.records import Submission

MAX_UNPACKED_BYTES = 400 * 2**20
MAX_ZIP_DEPTH = 4

_NOTEBOOK_KEY = re.compile(rb'"(cells|nbformat|worksheets)"\s*:')


@dataclass(frozen=True)
class Contents:
    submission: Submission
    # The file itself, with its saved outputs.
    notebook: bytes
    # Sentences for the student and the TA about what was left out.
    notes: tuple[str, ...]

    def digest(self) -> str:
        digest = hashlib.sha256(self.notebook)
        rest = (self.submission.files, self.notes)
        digest.update(msgspec.msgpack.encode(rest, order="deterministic"))
        return digest.hexdigest()


def read_one(path: Path) -> Contents:
    """Read a folder, a zip or a notebook as one student's work. Raises `UngradableError`."""
    return read_contents(loose(from_disk(path)))


def read_contents(nodes: Iterable[Node]) -> Contents:
    search = _Search()
    search.look_through(nodes, PurePosixPath(), depth=0)
    return search.outcome()


@dataclass(frozen=True)
class _Notebook:
    path: PurePosixPath
    data: bytes
    submission: Submission

    @property
    def text(self) -> list[tuple[str, str]]:
        """What two copies have in common, whatever their outputs, ids and blank cells."""
        cells = self.submission.cells
        return [(cell.kind, cell.source.strip()) for cell in cells if cell.source.strip()]


@dataclass
class _Search:
    notebook: _Notebook | None = None
    # The folders that hold a copy of it.
    homes: list[PurePosixPath] = field(default_factory=list)
    others: list[tuple[PurePosixPath, File]] = field(default_factory=list)
    # Why each other file is not the notebook. `suspects` were named as if they might be.
    suspects: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    file_count: int = 0
    unpacked_bytes: int = 0

    def look_through(self, nodes: Iterable[Node], folder: PurePosixPath, depth: int) -> None:
        found = list(walk(nodes, counted=self.file_count))
        self.file_count += len(found)
        if depth:
            self._count_bytes(sum(node.size for _, node in found if isinstance(node, File)))
        for path, node in found:
            if isinstance(node, File):
                self._look_at(folder / path, node, depth)
            elif node.fatal:
                raise UngradableError(node.cause)
            else:
                self.suspects.append(node.cause)

    def outcome(self) -> Contents:
        if self.notebook is None:
            raise UngradableError(self._why_no_notebook())
        files, notes = own_files(self.others, self.homes)
        notes += [f"Left out: {cause}" for cause in self.suspects[:5]]
        submission = replace(self.notebook.submission, files=files)
        return Contents(submission, self.notebook.data, tuple(notes))

    def _count_bytes(self, size: int) -> None:
        self.unpacked_bytes += size
        if self.unpacked_bytes > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES >> 20
            raise UngradableError(f"Unpacked, the submission is over the limit of {limit} MB.")

    def _look_at(self, path: PurePosixPath, file: File, depth: int) -> None:
        head = zips.read(file, HEAD_BYTES)
        if zips.is_zip(file.name, head):
            self._look_in_zip(path, file, depth)
            return
        named_notebook = path.suffix.lower() == ".ipynb"
        try:
            refuse_other_formats(head)
        except UngradableError as error:
            misnamed = named_notebook or path.suffix.lower() == ".zip"
            (self.suspects if misnamed else self.causes).append(f"{file.name}: {error}")
        else:
            if named_notebook or _NOTEBOOK_KEY.search(head):
                self._read_notebook(path, file, certain=named_notebook)
                self._count_bytes(0 if depth else file.size)
                return
            self.causes.append(f"{file.name}: The file is not a notebook. Hand in the .ipynb file.")
        self.others.append((path, file))

    def _look_in_zip(self, path: PurePosixPath, file: File, depth: int) -> None:
        if depth == MAX_ZIP_DEPTH:
            raise UngradableError(f"Zips are nested past the limit of {MAX_ZIP_DEPTH}.")
        copies_before = len(self.homes)
        try:
            members = zips.unzip_in_memory(file)
        except zips.DamagedZipError as error:
            self.suspects.append(str(error))
            return
        self._count_bytes(0 if depth else file.size)
        self.look_through(members, path.parent, depth + 1)
        if len(self.homes) == copies_before:
            self.others.append((path, file))

    def _read_notebook(self, path: PurePosixPath, file: File, *, certain: bool) -> None:
        try:
            refuse_if_too_large(file.size)
            data = zips.read(file)
            found = _Notebook(path, data, read_submission(data))
        except UngradableError as error:
            cause = (
                str(error) if isinstance(error, zips.UnreadableError) else f"{file.name}: {error}"
            )
            # A damaged notebook may be the real work, and the readable one a blank handout.
            if certain and not isinstance(error, EmptyNotebookError):
                raise UngradableError(cause) from error
            self.causes.append(cause)
            self.others.append((path, file))
            return
        if not found.text:
            self.causes.append(f"{file.name}: The notebook is empty: its cells are all blank.")
            return
        if self.notebook and self.notebook.text != found.text:
            raise UngradableError(_two_notebooks(self.notebook.path, path))
        self.homes.append(path.parent)
        # Of identical copies, the largest has the saved figures.
        if not self.notebook or len(data) > len(self.notebook.data):
            self.notebook = found

    def _why_no_notebook(self) -> str:
        causes = self.suspects or self.causes
        if not causes:
            return "The submission is empty: it holds no files."
        if self.suspects or len(causes) == 1:
            return causes[0]
        names = [path.name for path, _ in self.others]
        listed = ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")
        return f"No notebook was handed in, only {listed or 'blank ones'}. Hand in the .ipynb file."


def _two_notebooks(first: PurePosixPath, second: PurePosixPath) -> str:
    which = f"two versions of {first}" if first == second else f"{first} and {second}"
    return f"There are two different notebooks: {which}. Keep only the one to grade."
