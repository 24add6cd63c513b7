"""Carry a lane's conversation over a container's standard streams."""

import io
import socket
from contextlib import suppress
from typing import IO, cast

_CHUNK_BYTES = 2**16


def from_socket(source: socket.socket, stream: IO[bytes]) -> None:
    """Until either side ends."""
    with suppress(OSError, ValueError):
        while data := source.recv(_CHUNK_BYTES):
            stream.write(data)
            stream.flush()


def to_socket(stream: IO[bytes], target: socket.socket) -> None:
    with suppress(OSError):
        while data := cast(io.BufferedReader, stream).read1(_CHUNK_BYTES):
            target.sendall(data)
