"""The master's own notebooks as submissions: solved, blank, or with some answers swapped."""

from collections.abc import Iterable, Iterator, Mapping

from pengrade.grading.replay import Check, Run, Step
from pengrade.notebooks.modules import codes_in, placeholder, source_of, with_replaced
from pengrade.notebooks.python import parse_cell
from pengrade.records import Cell, Definition, MasterRelease, Release, Submission


def blank_submission(release: MasterRelease) -> Submission:
    files = {file.name: file.handout for file in release.answer_files if file.handout is not None}
    return Submission(tuple(cell.handout for cell in release.cells), release.assignment_name, files)


def solved_submission(
    release: MasterRelease, answers: Mapping[str, str] | None = None
) -> Submission:
    """The solution, but for `answers`: code that takes the place of a question's answer cells."""
    answers, placed = answers or {}, set()
    cells = []
    for cell in release.cells:
        source = cell.solved_source if cell.role == "answer" else cell.handout.source
        if cell.role == "answer" and cell.handout.kind == "code" and cell.question in answers:
            source = "" if cell.question in placed else answers[cell.question]
            placed.add(cell.question)
        cells.append(Cell(cell.handout.kind, source, cell.handout.id))
    return Submission(tuple(cells), release.assignment_name, solved_files(release))


def solved_files(release: Release, instead: Iterable[Definition] = ()) -> dict[str, bytes]:
    """The solved copy of each answer file, but for these definitions."""
    return with_replaced({file.name: file.solution for file in release.answer_files}, instead)


def blank_parts(release: Release, *questions: str) -> Iterator[Definition]:
    """These questions' parts of the answer files, as the handout has them."""
    for file in release.answer_files:
        given = codes_in(source_of(file.handout or b""))
        for part in file.parts:
            if not {*questions}.isdisjoint(part.questions):
                yield Definition(file.name, part.name, given.get(part.name, placeholder(part.name)))


def steps_of(release: MasterRelease, submission: Submission) -> list[Step]:
    """Every cell of a notebook laid out like the handout, and each check where Otter puts it."""
    checks = {
        q.name: Check(q.name, (*(case.name for case in q.cases),)) for q in release.autograded
    }
    ends = {cell.question: slot for slot, cell in enumerate(release.cells)}
    steps: list[Step] = []
    for slot, (original, cell) in enumerate(zip(release.cells, submission.cells, strict=True)):
        if cell.kind == "code" and original.role != "otter":
            source = parse_cell(cell.source).source
            if original.role == "answer":
                steps.append(Run(source, "student", slot, original.question, slot))
            else:
                steps.append(Run(source, "handout", slot, slot=slot))
        if original.question in checks and ends[original.question] == slot:
            steps.append(checks[original.question])
    return steps


def has_whole_solution(release: MasterRelease) -> bool:
    """Before format 3, a release did not hold the solved copies of its `student_files`."""
    return len(release.answer_files) == len(release.student_files)
