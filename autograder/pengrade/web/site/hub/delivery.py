"""Put a handout on a student's server. Nothing that they have changed is ever written over."""

from pathlib import PurePosixPath

from flask import abort

from pengrade.web.site.hub.copies import Choice, find_copies, meant
from pengrade.web.site.hub.handout import Handout
from pengrade.web.site.hub.server_files import ServerFiles

# A supplied file that they have made larger than this has been changed.
_LEAST_COMPARED_BYTES = 10 * 2**20


async def deliver(
    server: ServerFiles, handout: Handout, last: Choice | None
) -> tuple[str, list[str]]:
    """The notebook to open, and the files whose correction their own changes have kept out."""
    copies = await find_copies(server, handout)
    notebook = handout.folder / handout.notebook
    if copies:
        notebook = PurePosixPath((meant(copies, last) or copies[0]).path)
    support = {name: notebook.parent / name for name in handout.files if name != handout.notebook}
    folders = {folder for path in (notebook, *support.values()) for folder in path.parents[:-1]}
    for folder in sorted(folders):
        await server.make_folder(folder)
    kept = [
        name for name, path in support.items() if not await _supply(server, handout, name, path)
    ]
    if not copies:
        if await server.entry(notebook):
            abort(409, f"Your file {notebook} is not this homework. Rename it, and try again.")
        await server.write(notebook, handout.files[handout.notebook])
    return str(notebook), kept


async def _supply(server: ServerFiles, handout: Handout, name: str, path: PurePosixPath) -> bool:
    """Add it, or correct it if it is as we gave it. False if a correction had to be left out."""
    content = handout.files[name]
    if entry := await server.entry(path):
        if len(handout.versions[name]) == 1:
            return True
        most = max(_LEAST_COMPARED_BYTES, 4 * len(content))
        is_comparable = entry.type != "directory" and (entry.size or 0) <= most
        theirs = await server.read(path, most) if is_comparable else None
        if not theirs or not handout.is_untouched(name, theirs.content):
            return False
        if theirs.content == content:
            return True
    await server.write(path, content)
    return True
