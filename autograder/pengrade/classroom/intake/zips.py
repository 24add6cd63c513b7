"""Read files, and open zips as folders, within limits that a hostile zip cannot get around."""

import io
import re
import stat
import struct
import time
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from pengrade.classroom.intake.tree import MAX_FILES, File, Folder, Node, Special, is_clutter, link
from pengrade.errors import UngradableError

MAX_ZIP_BYTES = 200 * 2**20

ZIP_START = b"PK\x03\x04"
_EMPTY_ZIP_START = b"PK\x05\x06"
_DIRECTORY_ENTRY = b"PK\x01\x02"
_LOCAL_HEADER = struct.Struct("<8xH4xIIIHH")
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
# Zips by format, but not something that a notebook is packed in.
_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".pages", ".npz", ".whl")


class UnreadableError(UngradableError):
    """A file's bytes cannot be had. The message names the file."""


class DamagedZipError(UnreadableError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is a damaged or cut-off zip. Hand in the .ipynb file.")


def read(file: File, most: int | None = None) -> bytes:
    """A file's bytes, and never more than the size that it declared."""
    with _explained(file.name), file.open() as stream:
        return stream.read(file.size if most is None else min(most, file.size))


def is_zip(name: str, head: bytes) -> bool:
    return head.startswith((ZIP_START, _EMPTY_ZIP_START)) and not name.lower().endswith(_DOCUMENTS)


def unzip_in_memory(file: File) -> list[Node]:
    if file.size > MAX_ZIP_BYTES:
        raise UngradableError(f"{file.name} is over the limit of {MAX_ZIP_BYTES // 2**20} MB.")
    data = read(file)
    # Listing a million entries would itself take seconds and gigabytes.
    if data.count(_DIRECTORY_ENTRY) > MAX_FILES:
        raise UngradableError(f"{file.name} is over the limit of {MAX_FILES:,} files.")
    return _unfinished_export(data, file) or unzip(io.BytesIO(data), file)


def unzip(stream: IO[bytes], file: File) -> list[Node]:
    """The top level of a zip. Its files can be read for as long as the stream is open."""
    with _explained(file.name):
        archive = zipfile.ZipFile(stream)
    members: list[tuple[list[str], File | Special]] = []
    for info in archive.infolist():
        path = _decoded_name(info).replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if ".." in parts or (parts and re.match(r"/|[A-Za-z]:/", path)):
            cause = f"{file.name} would unpack outside its folder, to {path}."
            owner = parts[: parts.index("..")] if ".." in parts else []
            members.append((owner, Special(path, cause, fatal=True)))
        elif parts and not path.endswith("/") and not any(map(is_clutter, parts)):
            members.append((parts[:-1], _member(archive, info, parts[-1], file)))
    return _level(members, 0)


def _level(members: list[tuple[list[str], File | Special]], depth: int) -> list[Node]:
    nodes: list[Node] = []
    below = defaultdict(list)
    for folders, member in members:
        if len(folders) == depth:
            nodes.append(member)
        else:
            below[folders[depth]].append((folders, member))
    nodes += [Folder(name, partial(_level, inner, depth + 1)) for name, inner in below.items()]
    return sorted(nodes, key=lambda node: node.name)


def _member(
    archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str, outer: File
) -> File | Special:
    if stat.S_ISLNK(info.external_attr >> 16):
        return link(name)
    if info.flag_bits & _ENCRYPTED:
        return Special(name, f"{outer.name} is locked with a password.", fatal=True)
    # Python puts no bound on what one block of the other methods unpacks to.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        cause = f"{outer.name} uses an unusual compression method. Zip it again with Deflate."
        return Special(name, cause, fatal=True)
    stamp = f"{outer.stamp} {info.header_offset}"
    modified = time.mktime((*info.date_time, 0, 0, -1))
    return File(name, info.file_size, stamp, partial(archive.open, info), modified)


def _decoded_name(info: zipfile.ZipInfo) -> str:
    # Finder writes UTF-8 names without the flag that says so.
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def _unfinished_export(data: bytes, file: File) -> list[Node]:
    """When its PDF step fails, Otter leaves a zip that stops right after the whole notebook."""
    if len(data) < _LOCAL_HEADER.size:
        return []
    method, checksum, _, size, name_length, extra_length = _LOCAL_HEADER.unpack_from(data)
    start = _LOCAL_HEADER.size + name_length + extra_length
    if method != zipfile.ZIP_STORED or start + size != len(data):
        return []
    if zlib.crc32(data[start:]) != checksum:
        return []
    return [File(f"{file.name}.ipynb", size, file.stamp, partial(io.BytesIO, data[start:]))]


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise DamagedZipError(name) from error
    except OSError as error:
        raise UnreadableError(f"{name} cannot be read: {error.strerror or error}.") from error
