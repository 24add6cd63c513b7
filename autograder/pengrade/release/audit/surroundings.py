"""The code around one answer cell. The prompt is never read, since its meaning would be a guess."""

import re
from dataclasses import dataclass

from pengrade.notebooks.modules import source_of
from pengrade.notebooks.python import parse_cell
from pengrade.records import ProvedRelease


@dataclass(frozen=True)
class Surroundings:
    # Each word of the tests and the other code cells. A test may read a global among them.
    mentioned: frozenset[str]
    # The notebook's solved code cells.
    code: tuple[str, ...]

    @classmethod
    def of(cls, release: ProvedRelease, cell: int) -> "Surroundings":
        code = {
            at: c.solved_source
            for at, c in enumerate(release.cells)
            if c.handout.kind == "code" and c.role != "otter"
        }
        others = [source for at, source in code.items() if at != cell]
        tests = [case.source for q in release.questions for case in q.cases]
        files = [source_of(file.handout or b"") for file in release.answer_files]
        words = re.findall(r"\w+", "\n".join([*others, *tests, *files]))
        return cls(frozenset(words), tuple(parse_cell(c).source for c in code.values()))
