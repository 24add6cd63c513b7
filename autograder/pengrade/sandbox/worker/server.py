"""Carry out the judge's requests: run a cell, fetch a name, or use an object on a test's behalf."""

import copy
import errno
import io
import operator
import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from importlib import import_module
from inspect import getsource
from mmap import mmap
from multiprocessing.connection import Connection
from pathlib import Path
from time import monotonic
from typing import Any, cast

import msgspec

from pengrade.sandbox.confinement.usage import MAX_THREADS, room_in
from pengrade.sandbox.wire import messages
from pengrade.sandbox.wire.digests import disturbed, module_digests
from pengrade.sandbox.wire.generators import generators, random_states
from pengrade.sandbox.wire.messages import (
    CELL_FILE_PREFIX,
    EXIT_CODES,
    MAX_REPLY_BYTES,
    CellFailure,
    CellRequest,
    Raised,
    Reply,
    Request,
)
from pengrade.sandbox.worker import barred
from pengrade.sandbox.worker.cells import Pins, execute, run_cell, seed_generators
from pengrade.sandbox.worker.effects import Shortcuts
from pengrade.sandbox.worker.endless import LoopWatch
from pengrade.sandbox.worker.obstacles import obstacle_behind
from pengrade.sandbox.worker.output import CapturedOutput
from pengrade.sandbox.worker.plain_tests import PlainTest
from pengrade.sandbox.worker.references import References
from pengrade.sandbox.worker.watch import Watch
from pengrade.system.files import write_files

_MAX_MESSAGE_CHARACTERS = 2000
_MOST_FRAMES = 20
_LONG_ENOUGH_TO_EXCEED = 0.003
# The folder is measured again only once it could have been filled, at this speed.
_MOST_BYTES_A_SECOND = 10 * 2**30
_BUILTIN_OPERATIONS = (
    *(
        getattr,
        hasattr,
        setattr,
        delattr,
        len,
        iter,
        next,
        reversed,
        dir,
        hash,
        isinstance,
        issubclass,
    ),
    *(
        str,
        repr,
        format,
        bool,
        int,
        float,
        round,
        divmod,
        copy.copy,
        copy.deepcopy,
        import_module,
        getsource,
    ),
)
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in operator.__all__},
    **{function.__name__: function for function in _BUILTIN_OPERATIONS},
    "module_attribute": lambda module, name: getattr(import_module(module), name),
    "and": operator.and_,
    "or": operator.or_,
    "enter": operator.methodcaller("__enter__"),
    "exit": lambda manager, kind, error: manager.__exit__(kind, error, None),
}
# Run with the notebook's globals, where DuckDB and `DataFrame.query` look for their caller's names.
_CALL = compile("_callee(*_arguments, **_keywords)", "<test>", "eval")


class _Unpickler(pickle.Unpickler):
    copies: dict[int, Any]

    def persistent_load(self, number: int) -> Any:
        return self.copies[number]


def _run_program(*arguments: Any, **keywords: Any) -> tuple[int, Any, Any]:
    done = subprocess.run(*arguments, **keywords)
    return done.returncode, done.stdout, done.stderr


class Server:
    def __init__(self, namespace: dict[str, Any], progress: mmap, disk_bytes: int) -> None:
        self._namespace, self._progress, self._disk_bytes = namespace, progress, disk_bytes
        self._folder, self._least_room = Path.cwd(), 0.0
        self._output, self._loops = CapturedOutput(), LoopWatch()
        self._watch = Watch(namespace)
        self._references = References()
        self._shown: dict[str, Any] = {}
        self._random_states: dict[str, bytes] | None = None
        self._statement = 0
        self._barred: list[tuple[int, str]] = []
        self._operations: dict[str, Callable[..., Any]] = {
            **_OPERATIONS,
            "call": self._call,
            "show_names": self._shown.update,
            "write_files": lambda files: write_files(self._folder, files),
            "run_program": _run_program,
            "read_file": lambda name: (self._folder / name).read_bytes(),
            "run_cell": self._run_cell,
            "names": lambda: [name for name in namespace if isinstance(name, str)],
            "get_name": self._watch.get,
            "set_name": self._watch.set,
            "delete_name": self._watch.delete,
            "end_check": self._watch.end,
            "modules": lambda: list(sys.modules),
            "module_digests": module_digests,
            "disturbed": partial(disturbed, namespace),
            "remove_files": lambda names: [(self._folder / name).unlink(True) for name in names],
            "begin_plain_test": partial(PlainTest, namespace, self._folder),
            "run_example": PlainTest.run_example,
            "run_function": PlainTest.run_function,
        }
        messages.RESOLVERS.update(
            handle=lambda number: self._references.objects[number], callback=self._callback
        )

    def attend(self, judge: Connection, **more_operations: Callable[..., Any]) -> None:
        """Say that this process is confined, and serve until the judge hangs up."""
        self._judge = judge
        self._operations |= more_operations
        with judge, suppress(EOFError, ConnectionError):
            judge.send_bytes(b"")
            self._serve()

    def _serve(self) -> Any:
        """Answer requests until the judge answers a callback of ours."""
        while True:
            data = self._judge.recv_bytes()
            try:
                request = self._receive(data)
            except Exception as error:
                self._send(Reply(raised=self._describe(error)))
                continue
            if request.operation == messages.RETURN:
                return request.arguments[0]
            if request.operation == messages.RAISE:
                raise request.arguments[0]
            asked = os.getpid()
            reply = self._perform(request)
            # A fork that student code made, and let run on, must not answer as well.
            if os.getpid() != asked:
                os._exit(0)
            # Or its arguments would seem to be held on to.
            del request
            self._send(reply)

    def _receive(self, data: bytes) -> Request:
        self._output.attach()
        stream = io.BytesIO(data)
        if stream.read(1) == messages.BEGINS:
            self._begin_case()
            self._output.take()
        copies = self._references.copies
        unpickler = _Unpickler(stream)
        unpickler.copies = copies.objects
        request = Request(*unpickler.load())
        barred.minded = request.by_hand
        for number, value in unpickler.load().items():
            copies.add(number, value)
        copies.apply(request.changes)
        copies.drop(request.dropped)
        copies.agree()
        if request.random_states is not None:
            for name, state in request.random_states.items():
                if generator := generators().get(name):
                    generator.put(state)
            self._random_states = random_states()
        return request

    def _call(self, callee: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        names = {**self._shown, "_callee": callee, "_arguments": arguments, "_keywords": keywords}
        self._shown.clear()
        return eval(_CALL, self._namespace, names)

    def _perform(self, request: Request) -> Reply:
        reply, started = Reply(), monotonic()
        try:
            torch = sys.modules.get("torch") if request.no_grad else None
            with torch.no_grad() if torch else nullcontext():
                value = self._operations[request.operation](*request.arguments, **request.keywords)
            given = [*request.arguments, *request.keywords.values()]
            reply.argument = next((p for p, passed in enumerate(given) if passed is value), None)
            if reply.argument is None:
                reply.value = self._references.encode(value)
        except BaseException as error:
            if isinstance(error, MemoryError) and request.operation == "run_cell":
                os._exit(EXIT_CODES["memory"])
            if isinstance(error, OSError) and error.errno == errno.EFBIG:
                os._exit(EXIT_CODES["disk"])
            reply.raised = self._describe(error)
            with suppress(Exception):
                public = {name: each for name, each in vars(error).items() if name[0] != "_"}
                reply.value = self._references.encode(public) if public else None
        # The spawner enforces these limits, but only here can the right cell be blamed.
        if (seconds := monotonic() - started) > _LONG_ENOUGH_TO_EXCEED:
            if len(sys._current_frames()) > MAX_THREADS:
                os._exit(EXIT_CODES["threads"])
            self._least_room -= seconds * _MOST_BYTES_A_SECOND
            if self._least_room < 0:
                self._least_room = room_in(self._folder, self._disk_bytes)
            if self._least_room < 0:
                os._exit(EXIT_CODES["disk"])
        return reply

    def _send(self, reply: Reply) -> None:
        self._note_barred()
        reply.printed = self._output.take()
        self._add_changes(reply)
        reply.barred, self._barred = self._barred, []
        data = msgspec.msgpack.encode(reply)
        if len(data) > MAX_REPLY_BYTES:
            error = ValueError(f"the value is over the limit of {MAX_REPLY_BYTES >> 20} MB")
            self._references.copies.drop(reply.held)
            data = msgspec.msgpack.encode(Reply(raised=self._describe(error)))
        self._judge.send_bytes(data)

    def _add_changes(self, reply: Reply) -> None:
        copies = self._references.copies
        reply.changes = {n: self._references.encode(state) for n, state in copies.changes().items()}
        copies.drop_unused()
        copies.agree()
        reply.held = list(copies.objects)
        if self._random_states is not None:
            used = random_states().items() - self._random_states.items()
            reply.upcoming = {name: generators()[name].peek() for name, _ in used}

    def _describe(self, error: BaseException) -> Raised:
        try:
            message = str(error)[:_MAX_MESSAGE_CHARACTERS].encode(errors="replace").decode()
        except Exception:
            message = ""
        raised = Raised(self._references.encode(type(error)), message)
        with suppress(Exception):
            raised.obstacle = obstacle_behind(error)
        for frame, line in traceback.walk_tb(error.__traceback__):
            file = frame.f_code.co_filename
            if file.startswith(CELL_FILE_PREFIX):
                raised.file, raised.line, raised.within = file, line or 0, []
            elif file.startswith(f"{self._folder}/"):
                place = os.path.relpath(file, self._folder), line or 0
                raised.within = [*raised.within[-_MOST_FRAMES:], place]
        return raised

    def _callback(self, number: int, name: str) -> Callable[..., Any]:
        def callback(*arguments: Any, **keywords: Any) -> Any:
            self._send(Reply(self._references.encode((arguments, keywords)), callback=number))
            return self._serve()

        callback.__name__ = callback.__qualname__ = name
        return callback

    def _run_cell(self, cell: CellRequest) -> list[Any]:
        self._watch.is_on = cell.watched
        if cell.seed and cell.seed[0]:
            self._namespace[cell.seed[0]] = cell.seed[1]
        elif cell.seed:
            seed_generators(cell.seed[1])
        pins, failures = Pins(self._namespace, cell.pins, cell.own_modules), []
        run: Callable[..., None] = lambda _number, code: execute(self._namespace, code)  # noqa: E731
        if cell.slow:
            run = Shortcuts(self._namespace, self._folder, cell.slow, cell.pins).execute
        try:
            pins.enforce()
            for number, error in enumerate(run_cell(*cell[:3], run)):
                pins.enforce()
                if isinstance(error, MemoryError) or getattr(error, "errno", 0) == errno.EFBIG:
                    raise cast(Exception, error)
                self._finish_statement()
                if error is not None:
                    raised = self._describe(error)
                    raised.cls = None
                    failures.append(CellFailure(number, type(error).__name__, raised))
                    if number not in cell.passable:
                        break
            return list(msgspec.to_builtins(failures))
        finally:
            self._output.take()
            # As Jupyter does after each cell, or one answer's plot would run into the next.
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")

    def _finish_statement(self) -> None:
        self._note_barred()
        self._count_statements(self._statement + 1)

    def _count_statements(self, finished: int) -> None:
        # In shared memory, so that the spawner can still read it if the next one ends the process.
        self._statement = finished
        self._progress[:4] = finished.to_bytes(4)

    def _note_barred(self) -> None:
        barred.gather()
        while barred.called:
            self._barred.append((self._statement, barred.called.pop()))

    def _begin_case(self) -> None:
        self._references, self._random_states = References(), None
        self._count_statements(0)
        self._loops.begin_step()
