"""A student's notebook, and the edits that students make to one."""

from dataclasses import dataclass, replace
from textwrap import dedent

from pengrade.grading.master_notebooks import blank_submission, solved_submission
from pengrade.records import Cell, Release, Submission


def code(source):
    return Cell("code", dedent(source).strip("\n"))


def text(source):
    return Cell("markdown", source)


@dataclass(frozen=True)
class Draft:
    """Each edit returns a new draft. A cell is named by its question, or by its index."""

    release: Release
    cells: tuple[Cell, ...]

    @classmethod
    def solved(cls, release, answers=None):
        return cls(release, solved_submission(release, answers).cells)

    @classmethod
    def blank(cls, release):
        return cls(release, blank_submission(release).cells)

    @property
    def submission(self):
        return Submission(self.cells)

    def places(self, question, role="answer"):
        ids = {
            cell.handout.id
            for cell in self.release.cells
            if cell.question == question and cell.role == role
        }
        return [index for index, cell in enumerate(self.cells) if cell.id in ids]

    def index(self, place):
        return self.places(place)[0] if isinstance(place, str) else place

    def holding(self, fragment):
        return next(
            n for n, c in enumerate(self.cells) if c.kind == "code" and fragment in c.source
        )

    def source(self, place):
        return self.cells[self.index(place)].source

    def splice(self, index, count, *cells):
        return replace(self, cells=(*self.cells[:index], *cells, *self.cells[index + count :]))

    def write(self, place, source):
        old = self.cells[self.index(place)]
        return self.splice(self.index(place), 1, Cell(old.kind, code(source).source, old.id))

    def append(self, place, source):
        return self.write(place, f"{self.source(place)}\n{code(source).source}")

    def prepend(self, place, source):
        return self.write(place, f"{code(source).source}\n{self.source(place)}")

    def retype(self, place, kind):
        old = self.cells[self.index(place)]
        return self.splice(self.index(place), 1, Cell(kind, old.source, old.id))

    def above(self, place, *cells):
        return self.splice(self.index(place), 0, *cells)

    def below(self, place, *cells):
        return self.splice(self.index(place) + 1, 0, *cells)

    def below_check(self, question, *cells):
        return self.below(self.places(question, "otter")[-1], *cells)

    def at_end(self, *cells):
        return self.splice(len(self.cells), 0, *cells)

    def delete(self, place):
        return self.splice(self.index(place), 1)

    def move(self, place, to):
        return self.delete(place).splice(to, 0, self.cells[self.index(place)])

    def unanswer(self, question):
        handout = {cell.handout.id: cell.handout for cell in self.release.cells}
        places = self.places(question)
        cells = (handout[c.id] if n in places else c for n, c in enumerate(self.cells))
        return replace(self, cells=tuple(cells))

    def keep(self, wanted):
        return replace(self, cells=tuple(filter(wanted, self.cells)))

    def without_ids(self):
        return replace(self, cells=tuple(Cell(cell.kind, cell.source) for cell in self.cells))


def lost(result):
    """The points lost, by question. Questions with full marks are left out."""
    assert result.status == "graded" and result.full.questions, result.cause
    return {q.name: q.possible - q.score for q in result.full.questions if q.score != q.possible}


def earned(result):
    assert result.status == "graded", result.cause
    return {question.name: question.score for question in result.full.questions if question.score}


def named(report, name):
    return next(question for question in report.questions if question.name == name)
