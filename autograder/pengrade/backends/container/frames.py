"""Messages between the host and the container: msgpack, each behind its length.

The host sends the release and then jobs, with None after each batch. The container answers each
job with its key and result, or gives up with the text of an error.
"""

import struct
from collections.abc import Iterator
from typing import IO

import msgspec

_LENGTH = struct.Struct("!Q")


def write_frame(stream: IO[bytes], message: object) -> None:
    data = msgspec.msgpack.encode(message)
    stream.write(_LENGTH.pack(len(data)) + data)
    stream.flush()


def read_frames(stream: IO[bytes]) -> Iterator[bytes]:
    """Every whole frame, until the stream ends."""
    while len(header := stream.read(_LENGTH.size)) == _LENGTH.size:
        (length,) = _LENGTH.unpack(header)
        data = stream.read(length)
        if len(data) < length:
            return
        yield data
