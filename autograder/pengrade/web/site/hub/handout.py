"""A handout as it goes to a student's server, and every version that has gone before."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

import msgspec
from flask import abort

from pengrade.classroom.gradebook.database import Database
from pengrade.classroom.site.handouts import files_to_hand_in, handout_files
from pengrade.classroom.standing.course_file import Homework
from pengrade.errors import UngradableError
from pengrade.notebooks.ipynb import JUPYTER_JSON, read_submission, read_whole
from pengrade.web.site.hub.server_files import is_plain

# Above the first question, added text is no part of any answer.
_LINK_CELL = (
    "**To hand in:** save this notebook (Ctrl+S, or Cmd+S on a Mac), then go to "
    "[its page on the course site]({page}) and press **Hand in from the hub**."
)


class _Otter(msgspec.Struct):
    assignment_name: str = ""


class _Marks(msgspec.Struct):
    pengrade_folder: str = ""
    otter: _Otter | None = None


class _Marked(msgspec.Struct):
    metadata: _Marks


@dataclass(frozen=True)
class Handout:
    homework: str
    # Where it goes at first. Two courses on one hub may both have a hw01.
    folder: PurePosixPath
    notebook: str
    files: dict[str, bytes]
    # By file, the digest of each version that a student may have been given.
    versions: dict[str, list[str]]
    # The digest of each cell that any version of the notebook has had.
    cells: frozenset[str]
    # The files that go in with the notebook, even untouched.
    asked_for: tuple[str, ...] = ()

    def is_blank(self, content: bytes) -> bool:
        """Whether a notebook holds none of their work, however it was got, run or saved."""
        try:
            return _cell_digests(content) <= self.cells
        except UngradableError:
            return False

    def is_untouched(self, name: str, content: bytes) -> bool:
        return digest(content) in self.versions.get(name, ())

    def is_copy(self, path: PurePosixPath, content: bytes) -> bool:
        """Whether a notebook, under any name, began as this homework's."""
        marks = _marks(content)
        if marks.pengrade_folder:
            return marks.pengrade_folder == str(self.folder)
        named = marks.otter.assignment_name if marks.otter else ""
        return named == self.homework or path.name == self.notebook


def handout_of(store: Database, homework: Homework, service: str, page: str) -> Handout:
    """`page` is the address at which it is handed in."""
    folder = PurePosixPath(service, homework.name)
    files = {name: each for name, each in handout_files(homework).items() if is_plain(name)}
    notebooks = [name for name in files if re.fullmatch(r"[^/]+\.ipynb", name)]
    if not notebooks:
        abort(404, f"{homework.name} has no handout here. Ask the course staff for it.")
    notebook = max(notebooks, key=lambda name: name == f"{homework.name}.ipynb")
    files[notebook] = with_link(files[notebook], str(folder), page)
    now = {name: {digest(content)} for name, content in files.items()}
    versions = _with_earlier(store, f"hub handout {homework.name}", now)
    cells = _with_earlier(store, f"hub cells {homework.name}", {"": _cell_digests(files[notebook])})
    return Handout(
        homework.name,
        folder,
        notebook,
        files,
        versions,
        frozenset(cells[""]),
        files_to_hand_in(homework),
    )


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def with_link(content: bytes, folder: str, page: str) -> bytes:
    notebook = read_whole(content)
    cell = {"cell_type": "markdown", "source": _LINK_CELL.format(page=page)}
    # Older formats do not allow a cell to have an id.
    named = {"id": "pengrade-hand-in"} if notebook.get("nbformat_minor", 0) >= 5 else {}
    notebook["cells"].insert(0, cell | named | {"metadata": {"editable": False}})
    notebook["metadata"]["pengrade_folder"] = folder
    return json.dumps(notebook, indent=1).encode()


def _marks(content: bytes) -> _Marks:
    try:
        try:
            return msgspec.json.decode(content, type=_Marked).metadata
        except msgspec.DecodeError:
            whole = JUPYTER_JSON.decode(content.decode("utf-8-sig", errors="replace"))
            return msgspec.convert(whole, _Marked).metadata
    except (ValueError, RecursionError):
        return _Marks()


def _cell_digests(notebook: bytes) -> set[str]:
    texts = (" ".join(cell.source.split()) for cell in read_submission(notebook).cells)
    return {digest(text.encode(errors="replace")) for text in texts if text}


def _with_earlier(store: Database, fact: str, now: dict[str, set[str]]) -> dict[str, list[str]]:
    def stored() -> dict[str, list[str]]:
        return store.fact(fact, dict[str, list[str]]) or {}

    versions = stored()
    if any(not now[name].issubset(versions.get(name, ())) for name in now):
        with store.transaction():
            versions = stored()
            versions |= {name: sorted({*versions.get(name, ()), *now[name]}) for name in now}
            store.set_fact(fact, versions)
    return versions
