"""The files on one person's Jupyter server. They control it, so no answer is trusted."""

import asyncio
import base64
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import PurePosixPath
from typing import Annotated, Any, NamedTuple, NoReturn, TypeVar
from urllib.parse import quote

import aiohttp
import msgspec
from flask import abort

from pengrade.notebooks.ipynb import MAX_NOTEBOOK_BYTES

Shape = TypeVar("Shape")
_Moment = Annotated[datetime, msgspec.Meta(tz=True)]

PATIENCE_SECONDS = 90
_LISTING_BYTES = 8 * 2**20
_MOST_ENTRIES = 2_000
_UNREADABLE = (400, 403, 404)


class Entry(msgspec.Struct, frozen=True):
    # From the top of their files.
    path: str
    type: str
    last_modified: _Moment
    size: int | None = None

    @property
    def place(self) -> PurePosixPath:
        return PurePosixPath(self.path)

    @property
    def is_notebook(self) -> bool:
        return self.type != "directory" and self.path.lower().endswith(".ipynb")


class Saved(NamedTuple):
    content: bytes
    at: datetime


class _Folder(msgspec.Struct):
    content: list[Entry] | str | dict[str, Any] | None = None


class _File(msgspec.Struct):
    content: str
    last_modified: _Moment


class _Kernel(msgspec.Struct):
    last_activity: _Moment | None = None


class _Session(msgspec.Struct):
    path: str | None = None
    kernel: _Kernel | None = None


class ServerFiles:
    def __init__(self, url: str, http: aiohttp.ClientSession) -> None:
        self.url, self._http = url, http

    def lab_address(self, path: str) -> str:
        return f"{self.url}lab/tree/{quote(path)}"

    async def entry(self, path: PurePosixPath | str) -> Entry | None:
        """None only if the server says that nothing is there."""
        return await self._get(f"{_contents(path)}?content=0", Entry)

    async def listing(self, folder: PurePosixPath) -> list[Entry]:
        """Empty for a folder that is missing, or that they may not read."""
        found = await self._get(_contents(folder), _Folder, absent=_UNREADABLE)
        entries = found.content if found and isinstance(found.content, list) else []
        inside = (each for each in entries[:_MOST_ENTRIES] if each.place.parent == folder)
        return [each for each in inside if is_plain(each.path)]

    async def read(self, path: PurePosixPath | str, most: int = MAX_NOTEBOOK_BYTES) -> Saved | None:
        """Its bytes as they are on their disk. None if it is missing, or they may not read it."""
        address = f"{_contents(path)}?type=file&format=base64"
        found = await self._get(address, _File, most * 3 // 2 + 2**16, _UNREADABLE)
        return Saved(base64.b64decode(found.content), found.last_modified) if found else None

    async def in_use(self) -> dict[str, datetime]:
        """When each notebook with a running kernel last used it."""
        sessions = await self._get("sessions", list[_Session]) or []
        used = ((each.path or "", each.kernel and each.kernel.last_activity) for each in sessions)
        return {path: at for path, at in used if at and is_plain(path)}

    async def write(self, path: PurePosixPath, content: bytes) -> None:
        encoded = base64.b64encode(content).decode()
        await self._put(path, {"type": "file", "format": "base64", "content": encoded})

    async def make_folder(self, path: PurePosixPath) -> None:
        found = await self.entry(path)
        if found and found.type != "directory":
            abort(409, f"Your file {path} is where a folder must go. Rename it, and try again.")
        if not found:
            await self._put(path, {"type": "directory"})

    async def _put(self, path: PurePosixPath, model: dict[str, str]) -> None:
        address = f"{self.url}api/{_contents(path)}"
        async with self._http.put(address, json=model, allow_redirects=False) as response:
            if response.status not in (200, 201):
                _refused(f"could not save {path}", response, "Check that its disk is not full.")

    async def _get(
        self,
        address: str,
        shape: type[Shape],
        most: int = _LISTING_BYTES,
        absent: tuple[int, ...] = (404,),
    ) -> Shape | None:
        async with self._http.get(f"{self.url}api/{address}", allow_redirects=False) as response:
            if response.status in absent:
                return None
            if response.status != 200:
                _refused("could not be read", response, "Check on the hub that it is running.")
            body = bytearray()
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > most:
                    abort(413, f"A file or folder on your server is over {most >> 20:,} MB.")
        return msgspec.json.decode(body, type=shape)


@asynccontextmanager
async def server_files(url: str, token: str) -> AsyncIterator[ServerFiles]:
    """Whatever goes wrong with the server becomes a refusal that says so."""
    try:
        async with (
            asyncio.timeout(PATIENCE_SECONDS),
            aiohttp.ClientSession(headers={"Authorization": f"token {token}"}) as http,
        ):
            yield ServerFiles(url, http)
    except TimeoutError:
        abort(504, f"Your server did not answer within {PATIENCE_SECONDS} seconds. Try again.")
    except aiohttp.ClientError as error:
        abort(502, f"The site could not reach your server ({error}). Tell the course staff.")
    except (ValueError, RecursionError):
        abort(502, "Your server's answer could not be read. Restart it from the hub's home page.")


def is_plain(path: str) -> bool:
    """It leads nowhere else, and Jupyter does not hide it."""
    return all(part and not part.startswith(".") for part in path.split("/"))


def _contents(path: PurePosixPath | str) -> str:
    return "/".join(["contents", *map(quote, PurePosixPath(path).parts)])


def _refused(what: str, response: aiohttp.ClientResponse, advice: str) -> NoReturn:
    abort(502, f"Your server {what}: it answered {response.status}. {advice}")
