"""Send support files to a lane's disk in pieces, so that no process there holds one whole."""

from collections.abc import Iterable, Mapping
from multiprocessing.connection import Connection
from pathlib import Path

from pengrade.records import StoredFile
from pengrade.release_files import pieces_of


def send_files(lane: Connection, files: Mapping[str, bytes | StoredFile]) -> None:
    for file in files.values():
        for piece in pieces_of(file):
            lane.send_bytes(piece)
        lane.send_bytes(b"")


def receive_files(client: Connection, folder: Path, names: Iterable[str]) -> None:
    """All are read even if the disk is full, since the client only listens once it has sent all."""
    problem = None
    for name in names:
        pieces = iter(client.recv_bytes, b"")
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("wb") as stream:
                stream.writelines(pieces)
        except OSError as error:
            problem = error
            for _ in pieces:
                pass
    if problem:
        raise problem
