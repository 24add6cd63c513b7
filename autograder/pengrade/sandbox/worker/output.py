"""Standard output for student code: the start is kept, and any amount more is dropped cheaply."""

import io
import sys
from contextlib import suppress
from typing import Any

from pengrade.sandbox.wire.messages import MAX_PRINTED_BYTES


class _Head(io.RawIOBase):
    def __init__(self, descriptor: int) -> None:
        self.kept, self._descriptor = bytearray(), descriptor

    def fileno(self) -> int:
        """For code that hands the stream to a child process. What is written there is dropped."""
        return self._descriptor

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept += data[: MAX_PRINTED_BYTES - len(self.kept)]
        return len(data)

    def close(self) -> None:
        pass


class CapturedOutput:
    def __init__(self) -> None:
        self._head = _Head(1)
        self._stdout = _text_stream(self._head)
        self._stderr = _text_stream(_Head(2))

    def attach(self) -> None:
        """Undo whatever an earlier cell did to the streams."""
        sys.stdout, sys.stderr = self._stdout, self._stderr

    def take(self) -> str:
        with suppress(ValueError):
            self._stdout.flush()
        text = self._head.kept.decode(errors="replace")
        self._head.kept.clear()
        return text


def _text_stream(sink: _Head) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(sink, 2**16), "utf-8", errors="backslashreplace")
