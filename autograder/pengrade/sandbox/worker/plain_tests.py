"""Run a test here, beside the notebook's variables. Such a worker is always thrown away after."""

import io
import marshal
import sys
import traceback
from collections.abc import Callable, Collection
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from pengrade.notebooks.cases import ALL_GLOBALS
from pengrade.sandbox.wire.messages import CELL_FILE_PREFIX, MAX_PRINTED_BYTES
from pengrade.sandbox.worker import barred

# A frame that counts as the notebook's, for an answer such as `median = np.median`.
_FROM_A_CELL = compile(
    "lambda f: lambda *a, **k: f(*a, **k)", f"{CELL_FILE_PREFIX}alias>", "eval", dont_inherit=True
)


class PlainTest:
    def __init__(
        self,
        notebook: dict[str, Any],
        folder: Path,
        imports: dict[str, Any],
        supplied_files: Collection[str],
        watched_names: Collection[str],
    ) -> None:
        """`imports` stand in for any that the notebook lacks."""
        self._notebook, self._folder = notebook, str(folder)
        self._supplied = {str(folder / name) for name in supplied_files}
        self._names = imports | notebook
        for name in self._names.keys() & watched_names:
            if self._is_borrowed_function(self._names[name]):
                self._names[name] = eval(_FROM_A_CELL)(self._names[name])
        self.failed_line = 0
        barred.counts = self._is_students_turn

    def run_example(self, code: bytes) -> str:
        """The part of what it printed that the test printed itself."""
        output = _Output(self._is_students_turn)
        sys.displayhook = sys.__displayhook__
        with redirect_stdout(output):
            exec(marshal.loads(code), self._names)
        return output.getvalue()

    def run_function(self, code: bytes, own: dict[str, Any], name: str, wanted: list[str]) -> None:
        module: CodeType = marshal.loads(code)
        given = {n: self._notebook if n == ALL_GLOBALS else self._names.get(n) for n in wanted}
        try:
            exec(module, own)
            own[name](**given)
        except BaseException as error:
            frames = traceback.walk_tb(error.__traceback__)
            lines = (line for f, line in frames if f.f_code.co_filename == module.co_filename)
            self.failed_line = next(lines, 0)
            raise

    def _is_borrowed_function(self, value: object) -> bool:
        if isinstance(value, FunctionType):
            return not self._is_students(value.__code__)
        return isinstance(value, partial | staticmethod)

    def _is_students_turn(self) -> bool:
        return any(self._is_students(frame.f_code) for frame, _ in traceback.walk_stack(None))

    def _is_students(self, code: CodeType) -> bool:
        file = code.co_filename
        return file.startswith((CELL_FILE_PREFIX, self._folder)) and file not in self._supplied


class _Output(io.StringIO):
    """Passes everything on, and keeps what the student's code did not print."""

    def __init__(self, is_students: Callable[[], bool]) -> None:
        super().__init__()
        self._stdout, self._is_students = sys.stdout, is_students

    def write(self, text: str) -> int:
        if not self._is_students():
            super().write(text[: MAX_PRINTED_BYTES - self.tell()])
        return self._stdout.write(text)
