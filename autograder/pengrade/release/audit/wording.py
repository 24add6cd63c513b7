"""What the rest of a homework asks of one answer cell, as far as its words show."""

import re
from dataclasses import dataclass

from pengrade.grading.master_notebooks import blank_parts
from pengrade.notebooks.modules import source_of
from pengrade.notebooks.python import parse_cell
from pengrade.records import ProvedRelease


@dataclass(frozen=True)
class Wording:
    # The question as students get it, and the text that belongs to no question.
    prompt: str
    # Each word of the prompt, the tests and the other cells. A global among them is a result.
    visible: frozenset[str]
    # The notebook's solved code cells.
    code: tuple[str, ...]

    @classmethod
    def of(cls, release: ProvedRelease, question: str, cell: int | None = None) -> "Wording":
        """Without a `cell`, it is of all the question's answer cells together."""
        prompt = "\n".join(
            c.handout.source
            for c in release.cells
            if c.role != "otter"
            and (c.question == question or (not c.question and c.handout.kind == "markdown"))
        )
        # A function's docstring in an answer file says what is wanted of it.
        prompt += "".join(f"\n{each.text}" for each in blank_parts(release, question))
        code = {
            at: c.solved_source
            for at, c in enumerate(release.cells)
            if c.handout.kind == "code" and c.role != "otter"
        }
        own = [at for at in code if release.cells[at].question == question]
        others = [code[at] for at in code if at not in (own if cell is None else [cell])]
        tests = [case.source for q in release.questions for case in q.cases]
        files = [source_of(file.handout or b"") for file in release.answer_files]
        words = re.findall(r"\w+", "\n".join([prompt, *others, *tests, *files]))
        return cls(prompt, frozenset(words), tuple(parse_cell(c).source for c in code.values()))

    def asks_for(self, pattern: str) -> bool:
        return bool(re.search(rf"(?i)\b({pattern})\b", self.prompt))

    @property
    def asks_for_printing(self) -> bool:
        return self.asks_for(r"print\w*|display\w*|outputs?|stdout|logs|logging|verbose|warn\w*")
