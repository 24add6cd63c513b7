"""The judge's end of a worker: started and stopped by the spawner, and spoken to over a socket."""

from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle

import msgspec

from pengrade.grading.replay import Cause
from pengrade.sandbox.confinement.family import Family
from pengrade.sandbox.wire.messages import (
    MAX_REPLY_BYTES,
    Reply,
    StartWorker,
    StopWorker,
    WorkerEnd,
)

_REPLIES = msgspec.msgpack.Decoder(Reply)


class WorkerLost(BaseException):
    """Not an `Exception`, so that it passes through whatever a test catches."""


class GraderFaultError(Exception):
    """Something went wrong that is not the student's doing."""


class Worker:
    def __init__(self, spawner: Connection, request: StartWorker) -> None:
        self._spawner = spawner
        spawner.send_bytes(msgspec.msgpack.encode(request))
        answer: int | str = msgspec.msgpack.decode(spawner.recv_bytes())
        if isinstance(answer, str):
            raise GraderFaultError(f"no worker could be started: {answer}")
        self.pid = answer
        self._family = Family(answer)
        self._connection = Connection(recv_handle(spawner))
        self.lost: Cause | None = None
        self.awaited = self.hung_up = False
        try:
            # It speaks first once it is confined, before any student code exists in it.
            self._connection.recv_bytes()
        except (EOFError, OSError):
            self.stop()
            raise GraderFaultError("a worker died before it was given any code") from None

    def exchange(self, request: bytes) -> Reply:
        if self.lost:
            raise WorkerLost
        self.awaited = True
        try:
            self._connection.send_bytes(request)
            return _REPLIES.decode(self._connection.recv_bytes(MAX_REPLY_BYTES))
        except MemoryError:
            raise self.lose("memory") from None
        except (EOFError, ConnectionError):
            self.hung_up = True
            raise self.lose("crash") from None
        except (OSError, ValueError, RecursionError, msgspec.DecodeError):
            raise self.lose("crash") from None
        finally:
            self.awaited = False

    def lose(self, cause: Cause) -> WorkerLost:
        self.lost = self.lost or cause
        return WorkerLost()

    def hang_up(self) -> None:
        self._connection.close()

    def stop(self) -> WorkerEnd:
        counted = self.cpu_seconds()
        self._spawner.send_bytes(msgspec.msgpack.encode(StopWorker(self.pid)))
        end = msgspec.msgpack.decode(self._spawner.recv_bytes(), type=WorkerEnd)
        self.hang_up()
        # The kernel does not add up the time of children whose parent ignores their end.
        end.cpu_seconds = max(end.cpu_seconds, counted)
        return end

    def cpu_seconds(self) -> float:
        """Its own until now, and its descendants' as of the last `is_idle`."""
        return self._family.cpu_seconds()

    def is_idle(self) -> bool:
        """It owes a reply, and all its processes are asleep, not waiting for a core or the disk."""
        members = self._family.look()
        return self.awaited and all(each.asleep for each in members) and not self._connection.poll()
