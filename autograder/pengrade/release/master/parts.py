"""The parts of a master, as the steps of a release pass them on."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pengrade.records import AnswerFile, Limits, RubricItem
from pengrade.release.master.file import notebook_name

Block = Literal["", "question", "prompt", "solution", "tests"]

# Otter drops a line that ends like this, so no student sees it.
SHOWN_ON_PURPOSE = "# SHOWN ON PURPOSE # IGNORE"


@dataclass
class Piece:
    """A cell of the master, or one stretch of a Markdown cell that holds ```otter fences."""

    # The master's cell, counted from 1.
    number: int
    node: Any
    # For a raw cell that Otter obeys: "assignment config", "begin question", "end tests"...
    marker: str = ""
    # The innermost block around it.
    block: Block = ""
    question: str = ""

    @property
    def kind(self) -> str:
        return str(self.node.cell_type)

    @property
    def source(self) -> str:
        return str(self.node.source)

    @property
    def is_shown_on_purpose(self) -> bool:
        return any(line.rstrip().endswith(SHOWN_ON_PURPOSE) for line in self.source.split("\n"))

    @property
    def label(self) -> str:
        return f"cell {self.number}" + (self.question and f" ({self.question})")

    @property
    def tags(self) -> list[str]:
        return list(self.node.metadata.get("tags", []))

    @property
    def excerpt(self) -> str:
        """Its first line that tells it from other cells, so no marker and no test config."""
        if self.marker:
            return ""
        body = self.source.rpartition("END TEST CONFIG")[2]
        lines = (line.strip() for line in body.split("\n"))
        return next((line for line in lines if line and not line.isupper()), "")[:80]


@dataclass(frozen=True)
class CaseCell:
    """A test cell, understood."""

    piece: Piece
    # The test's Python, without its config block.
    code: str
    hidden: bool
    points: float | None = None
    success_message: str | None = None
    failure_message: str | None = None
    # What a doctest must print.
    expected: str = ""


@dataclass
class QuestionBlock:
    opening: Piece
    pieces: list[Piece] = field(default_factory=list)
    # The keys of its config that Otter reads.
    otter_config: dict[str, Any] = field(default_factory=dict)
    by_hand: tuple[str, ...] = ()
    # None leaves it to pengrade.toml.
    in_process: bool | None = None
    also_tests: tuple[str, ...] = ()
    rubric: tuple[RubricItem, ...] = ()
    cases: list[CaseCell] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.opening.question

    @property
    def manual(self) -> bool:
        return bool(self.otter_config.get("manual"))

    @property
    def tested_words(self) -> set[str]:
        """Every word in its tests, and so every name of the student's that they use."""
        return set(re.findall(r"\w+", " ".join(case.code for case in self.cases)))

    def inside(self, block: Block, kind: str) -> list[Piece]:
        return [p for p in self.pieces if (p.block, p.kind, p.marker) == (block, kind, "")]


@dataclass(frozen=True)
class Settings:
    # The last `# ASSIGNMENT CONFIG` cell.
    piece: Piece | None
    # The assignment config, with its `config_file` folded in.
    config: dict[str, Any]
    limits: Limits
    # The limits that pengrade.toml sets, which do not grow to fit the solution.
    chosen_limits: frozenset[str]
    in_process: bool

    def get(self, path: str, default: Any = None) -> Any:
        """A setting by its dotted path, such as `generate.seed`."""
        value: Any = self.config
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return default if value is None else value

    @property
    def doctests(self) -> bool:
        return bool(self.get("tests.ok_format", True))


@dataclass(frozen=True)
class SupportFiles:
    """Contents by relative POSIX path."""

    handout: dict[str, bytes]
    secret: dict[str, bytes]
    # The author's own versions of the files that students hand in beside the notebook.
    student: dict[str, bytes]
    # requirements.txt and environment.yml, where the master has them.
    environment: dict[str, bytes]
    answers: tuple[AnswerFile, ...] = ()

    @property
    def supplied(self) -> dict[str, bytes]:
        """The handout's files that students are not to edit."""
        return {name: data for name, data in self.handout.items() if name not in self.student}

    @property
    def handed_in(self) -> list[str]:
        """Otter adds no file to a folder that was handed in, so a package goes in whole."""
        edited = (file.name for file in self.answers if file.handout is not None)
        packages = tuple({f"{name.partition('/')[0]}/" for name in edited})
        rest = (n for n in self.supplied if n.startswith(packages) and n.endswith(".py"))
        return [*self.student, *rest]


@dataclass(frozen=True)
class Master:
    path: Path
    metadata: dict[str, Any]
    pieces: list[Piece]
    questions: list[QuestionBlock]
    settings: Settings
    support: SupportFiles

    @property
    def notebook_name(self) -> str:
        return notebook_name(self.path)
