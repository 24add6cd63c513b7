"""When two written answers are the same, and so share a mark or keep one."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from pengrade.classroom.gradebook.database import Database
from pengrade.classroom.gradebook.packing import unpack_notebook
from pengrade.errors import UngradableError
from pengrade.notebooks.ipynb import read_submission, read_whole
from pengrade.records import Cell, WrittenAnswer

_CODE_BLOCK = re.compile(
    r"(?m)(```|~~~)(?s:.*?)(?:\1|\Z)|<pre\b(?s:.*?)(?:</pre>|\Z)|(?:^(?: {4}| *\t).*\n?)+"
)


class StoredWork:
    """One attempt's notebook, which is read only if an answer's text is not enough."""

    def __init__(self, database: Database, entry_id: int, digest: str) -> None:
        self._database, self._entry_id, self._digest = database, entry_id, digest

    def digest_of(self, answer: WrittenAnswer) -> str:
        """Of its words, the layout of its code, and its pasted pictures."""
        if answer.state == "untouched":
            return "untouched"
        words = " ".join(answer.text.split())
        if answer.state == "unlocated" or not words:
            parts = [words + self._digest]
        else:
            code = self._code(answer) if words != answer.text else ()
            # A block of one plainly spaced line has no layout to compare.
            laid_out = (each for each in map(_lines, code) if each != " ".join(each.split()))
            parts = [words, *laid_out, *self._pictures(answer)]
        return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:24]

    def _code(self, answer: WrittenAnswer) -> Iterator[str]:
        yield from (block[0] for block in _CODE_BLOCK.finditer(_lines(answer.text)))
        cells = (self._cells[index] for index in answer.cells if index < len(self._cells))
        yield from (cell.source for cell in cells if cell.kind == "code")

    def _pictures(self, answer: WrittenAnswer) -> Iterator[str]:
        if "attachment:" not in answer.text:
            return
        if not self._cells:
            yield self._digest
            return
        for index in answer.cells:
            match self._saved[index : index + 1]:
                case [{"attachments": dict(bundles)}]:
                    used = (name for name in bundles if name in answer.text + unquote(answer.text))
                    # Editors wrap the same picture's text in different ways.
                    yield from (
                        re.sub(r"\\n|[\s\[\]',]", "", str(bundles[n])) for n in sorted(used)
                    )

    @cached_property
    def _notebook(self) -> bytes:
        query = "SELECT notebook FROM work WHERE submission = ?"
        [(packed,)] = self._database.run(query, self._entry_id)
        return unpack_notebook(packed) if packed else b""

    @cached_property
    def _cells(self) -> tuple[Cell, ...]:
        with suppress(UngradableError):
            return read_submission(self._notebook).cells
        return ()

    @cached_property
    def _saved(self) -> list[Any]:
        with suppress(ValueError, RecursionError):
            return list(read_whole(self._notebook)["cells"])
        return []


def _lines(code: str) -> str:
    return "\n".join(line.rstrip() for line in code.splitlines() if line.strip())
