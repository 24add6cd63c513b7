"""Fetch a saved notebook, and the student's own files beside it."""

import io
import re
import zipfile
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from flask import abort

from pengrade.classroom.intake.own_files import MAX_OWN_BYTES, MAX_OWN_FILES, may_be_own
from pengrade.errors import UngradableError
from pengrade.notebooks.ipynb import MAX_NOTEBOOK_BYTES, read_submission
from pengrade.web.site.hub.copies import MOST_FOLDERS
from pengrade.web.site.hub.handout import Handout
from pengrade.web.site.hub.server_files import Entry, Saved, ServerFiles, is_plain


class Collected(NamedTuple):
    name: str
    notebook: Saved
    # By path from the notebook's folder.
    own: dict[str, bytes]
    too_large: list[str]

    def zipped(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in {self.name: self.notebook.content, **self.own}.items():
                archive.writestr(name, content)
        return packed.getvalue()


class _Mentions:
    """What their code imports, runs with %run, and has in its paths."""

    def __init__(self) -> None:
        self.imported: set[str] = set()
        self.run: set[str] = set()
        self.quoted: set[str] = set()

    def add(self, code: str) -> None:
        self.quoted.update(re.split("[\"'/\n]", code))
        for line in code.splitlines():
            if line.lstrip().startswith("%run"):
                self.run.update(re.findall(r"[\w-]+", line))
            elif "import " in line:
                self.imported.update(re.findall(r"\w+", line))

    def __contains__(self, entry: Entry) -> bool:
        module = entry.place.name.removesuffix(".py")
        return entry.place.name in self.quoted or module in self.imported or module in self.run


async def collect(server: ServerFiles, handout: Handout, path: str) -> Collected:
    entry = await server.entry(path) if is_plain(path) else None
    if entry and (entry.size or 0) > MAX_NOTEBOOK_BYTES:
        limit = f"the limit of {MAX_NOTEBOOK_BYTES >> 20} MB"
        abort(413, f"Your notebook is over {limit}. Clear its outputs, save it and try again.")
    saved = await server.read(path) if entry and entry.is_notebook else None
    if not saved:
        abort(404, f"There is no notebook at {path} now. If you have moved it, reload this page.")
    place, mentions = PurePosixPath(path), _Mentions()
    # The grader says what is wrong with one that cannot be read.
    with suppress(UngradableError):
        cells = read_submission(saved.content).cells
        mentions.add("\n".join(cell.source for cell in cells if cell.kind == "code"))
    own: dict[str, bytes] = {}
    too_large, room = [], MAX_OWN_BYTES
    for name in filter(is_plain, handout.asked_for):
        if found := await server.read(str(place.parent / name), room):
            own[name], room = found.content, room - len(found.content)
            mentions.add(found.content.decode(errors="replace") if name.endswith(".py") else "")
    async for each in _candidates(server, place, mentions):
        name = str(each.place.relative_to(place.parent))
        if name in own or not (
            each.place.stem in mentions.run if each.is_notebook else may_be_own(name)
        ):
            continue
        if len(own) == MAX_OWN_FILES or (each.size or 0) > room:
            if each.size != len(handout.files.get(name, b"")):
                too_large.append(name)
        elif (found := await server.read(each.path, room)) and _is_own(handout, name, found):
            own[name], room = found.content, room - len(found.content)
            mentions.add(found.content.decode(errors="replace") if name.endswith(".py") else "")
    return Collected(place.name, saved, own, too_large)


async def _candidates(
    server: ServerFiles, notebook: PurePosixPath, mentions: _Mentions
) -> AsyncIterator[Entry]:
    """Modules first, since each may add to `mentions`."""
    waiting = [each for each in await server.listing(notebook.parent) if each.place != notebook]
    exports = {notebook.stem, *(each.place.stem for each in waiting if each.is_notebook)}

    def is_wanted(entry: Entry) -> bool:
        if entry.place.parent != notebook.parent or entry.is_notebook or entry in mentions:
            return True
        # The top holds all that they own, and a script may be an older copy of the notebook.
        is_export = entry.place.suffix == ".py" and entry.place.stem in exports
        return not (entry.type == "directory" or is_export or len(notebook.parts) == 1)

    folders_left = MOST_FOLDERS
    while wanted := {each for each in waiting if is_wanted(each)}:
        waiting = [each for each in waiting if each not in wanted]
        for each in sorted(wanted, key=lambda e: (e.place.suffix != ".py", e.size or 0, e.path)):
            if each.type != "directory":
                yield each
            elif (folders_left := folders_left - 1) >= 0:
                waiting += await server.listing(each.place)


def _is_own(handout: Handout, name: str, found: Saved) -> bool:
    """Not as we supplied it, nor an archive of notebooks such as Otter's export."""
    is_export = name.lower().endswith(".zip") and b".ipynb" in found.content
    return not (is_export or handout.is_untouched(name, found.content))
