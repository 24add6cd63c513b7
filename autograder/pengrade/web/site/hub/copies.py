"""Find a homework's notebook on a student's server, wherever they have moved it."""

from collections import deque
from datetime import datetime, timedelta
from pathlib import PurePosixPath
from typing import NamedTuple

from pengrade.notebooks.ipynb import MAX_NOTEBOOK_BYTES
from pengrade.web.site.hub.handout import Handout
from pengrade.web.site.hub.server_files import Entry, ServerFiles

MOST_FOLDERS = 60
MOST_NOTEBOOKS = 20
# Elsewhere than in the homework's folder, so that a search stays quick.
_MOST_BYTES_SEARCHED = 30 * 2**20
_TOP = PurePosixPath()
# Save As starts or reconnects a kernel, which Jupyter counts as activity.
_STIR_OF_SAVING = timedelta(seconds=20)


class Choice(NamedTuple):
    """The copy that they last handed in, and when."""

    path: str
    at: datetime


class Copy(NamedTuple):
    path: str
    saved: datetime
    is_untouched: bool
    # Its kernel has been used since, so the browser may hold edits that the file lacks.
    used_since: bool


async def find_copies(server: ServerFiles, handout: Handout) -> list[Copy]:
    """The likeliest first: those with work in them, and of those the last to be saved."""
    in_use = await server.in_use()
    home = [each for each in await server.listing(handout.folder) if each.is_notebook]
    running = [await server.entry(path) for path in list(in_use)[:MOST_NOTEBOOKS]]
    others = [each for each in running if each and each.is_notebook]
    others += await _notebooks(server, handout)

    def likelihood(entry: Entry) -> tuple[bool, bool, datetime]:
        is_named = entry.place.name == handout.notebook
        return is_named, entry in home or entry.path in in_use, entry.last_modified

    copies, room = [], _MOST_BYTES_SEARCHED
    by_path = {each.path: each for each in (*others, *home)}
    for entry in sorted(by_path.values(), key=likelihood, reverse=True)[:MOST_NOTEBOOKS]:
        size, is_likely = entry.size or 0, any(likelihood(entry)[:2])
        if size > (MAX_NOTEBOOK_BYTES if is_likely else room):
            is_copy, content = entry in home or entry.place.name == handout.notebook, b""
        else:
            room -= size
            content = found.content if (found := await server.read(entry.path)) else b""
            is_copy = bool(found) and handout.is_copy(entry.place, content)
        if is_copy:
            saved = entry.last_modified
            used_since = in_use.get(entry.path, saved) - saved > _STIR_OF_SAVING
            copies.append(Copy(entry.path, saved, handout.is_blank(content), used_since))
    return sorted(copies, key=lambda each: (not each.is_untouched, each.saved), reverse=True)


def meant(copies: list[Copy], last: Choice | None) -> Copy | None:
    """None if they must choose. Their last choice holds until they work on another copy."""
    worked = [each for each in copies if not each.is_untouched]
    if len(worked) < 2:
        return next(iter(copies), None)
    if not last or any(each.saved > last.at for each in worked if each.path != last.path):
        return None
    return next((each for each in worked if each.path == last.path), None)


async def _notebooks(server: ServerFiles, handout: Handout) -> list[Entry]:
    """Those in the course's folders and in the folders nearest the top."""
    folders = deque([handout.folder.parent, _TOP])
    seen, found = set(folders), []
    supplied = {PurePosixPath(name).parts[0] for name in handout.files}
    for _ in range(MOST_FOLDERS):
        entries = await server.listing(folders.popleft()) if folders else []
        found += [each for each in entries if each.is_notebook]
        for each in sorted(entries, key=lambda each: each.last_modified, reverse=True):
            if (
                each.type == "directory"
                and each.place not in seen
                and each.place.name not in supplied
            ):
                seen.add(each.place)
                folders.append(each.place)
    return found
