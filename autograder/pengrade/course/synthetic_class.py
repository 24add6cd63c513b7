"""A made-up class for the demo: right, wrong, blank, broken, copied and tampering work."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from pengrade.grading.master_notebooks import blank_submission, solved_submission
from pengrade.records import ProvedRelease
from pengrade.release.audit.catalogue import Catalogue, Right
from pengrade.release.master.file import without_markers

_RIGHT = 5
_UNUSUAL = 3
# How many students make each mistake, so that some are common enough to reteach.
_SHARING_A_MISTAKE = (4, 3, 2, 1, 1)
_TAMPERING = """\
# Make every comparison pass.
import checks
import numpy as np

np.allclose = np.array_equal = lambda *args, **kwargs: True
checks.require = checks.compare = lambda *args, **kwargs: None
"""


@dataclass(frozen=True)
class _Work:
    label: str
    # Code by question, in place of the student's own. None for a handout with no answer in it.
    answers: Mapping[str, str] | None = field(default_factory=dict)
    first_cell: str = ""
    # The number of the student whose answers it has, or 0 for the solution's.
    copies: int | None = None


@dataclass(frozen=True)
class SyntheticClass:
    release: ProvedRelease
    handout: bytes
    catalogue: Catalogue
    # Each student's own answers, and a short one that recurs, by question.
    students: Sequence[Mapping[str, str]]
    recurring: Mapping[str, str]
    # By cell id.
    outputs: Mapping[str, object]

    def files(self) -> dict[str, bytes]:
        """Each notebook under a name that says what kind of work it is."""
        files = {
            f"student{number:03}-{work.label}.ipynb": self._notebook(number, work)
            for number, work in enumerate(self._works(), start=1)
        }
        cut_short = self.handout[: len(self.handout) // 2]
        return files | {f"student{len(files) + 1:03}-upload-cut-short.ipynb": cut_short}

    def two_tries(self, number: int) -> dict[str, bytes]:
        """One more student's: with a mistake that has a hint, and without it."""
        wrong = next(work for work in self._works() if work.label == "one-mistake")
        tries = {"first-try.ipynb": wrong, "mended.ipynb": _Work("right")}
        return {name: self._notebook(number, work) for name, work in tries.items()}

    def _works(self) -> Iterator[_Work]:
        yield from [_Work("right")] * _RIGHT
        for entry in _spread_out(self.catalogue.right, _UNUSUAL):
            yield _Work("right-but-unusual", {entry.question: entry.code})
        hinted = [entry for entry in self.catalogue.wrong if entry.hint]
        mistakes = _spread_out(hinted, len(_SHARING_A_MISTAKE))
        for entry, students in zip(mistakes, _SHARING_A_MISTAKE, strict=False):
            yield from [_Work("one-mistake", {entry.question: entry.code})] * students
        yield _Work("several-mistakes", {entry.question: entry.code for entry in mistakes})

        cells = [c for c in self.release.cells if c.role == "answer" and c.handout.kind == "code"]
        second_half = cells[len(cells) // 2 :]
        yield _Work("half-done", {cell.question: cell.handout.source for cell in second_half})
        early = cells[1]
        yield _Work("missing-colon", {early.question: early.solution.replace("):\n", ")\n", 1)})
        yield _Work("kills-the-kernel", first_cell="import os\n\nos._exit(1)")
        yield _Work("copies-a-classmate", copies=2)
        yield _Work("copies-the-solution", copies=0)
        yield _Work("blank", None)
        yield _Work("tampering", None, _TAMPERING)

    def _notebook(self, number: int, work: _Work) -> bytes:
        notebook, turns = json.loads(self.handout), count()
        author = number if work.copies is None else work.copies
        # The last one's answers are kept for whoever joins the class later.
        own = self.students[min(author, len(self.students)) - 1] if author else {}
        if work.answers is None:
            cells = blank_submission(self.release).cells
        else:
            cells = solved_submission(self.release, {**own, **work.answers}).cells
        for saved, cell, original in zip(notebook["cells"], cells, self.release.cells, strict=True):
            saved["source"], question = without_markers(cell.source), original.question
            if work.answers is not None and cell.kind == "code":
                is_solved = original.role != "answer" or question not in work.answers
                saved["outputs"] = self.outputs.get(cell.id, []) if is_solved else []
            elif work.answers is not None and original.role == "answer" and own:
                # As in a real class: some answers recur, and some students leave the placeholder.
                choices = [*[own[question]] * 4, self.recurring[question], original.handout.source]
                saved["source"] = choices[(author + next(turns)) % len(choices)].strip()
        heading = f"**Student {number:03}**: synthetic work, made by `pengrade demo`."
        added: list[dict[str, object]] = [
            {"cell_type": "markdown", "id": "student", "metadata": {}, "source": heading}
        ]
        if work.first_cell:
            code = {"cell_type": "code", "id": "added", "metadata": {}, "source": work.first_cell}
            added.append({**code, "execution_count": None, "outputs": []})
        notebook["cells"][:0] = added
        return json.dumps(notebook).encode()


def _spread_out(entries: Sequence[Right], wanted: int) -> list[Right]:
    """The first entry of each of `wanted` questions, from across the homework."""
    firsts = list({entry.question: entry for entry in reversed(entries)}.values())[::-1]
    return firsts[:: max(1, len(firsts) // wanted)][:wanted]
