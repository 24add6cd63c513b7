"""The master's own notebooks as submissions: solved, blank, or with some answers swapped."""

from collections.abc import Iterable, Iterator, Mapping

from pengrade.grading.replay import Check, Run, Step
from pengrade.notebooks.modules import codes_in, members_of, placeholder, source_of, with_replaced
from pengrade.notebooks.python import parse_cell
from pengrade.records import Cell, Definition, MasterRelease, Part, Release, Submission


def blank_submission(release: MasterRelease) -> Submission:
    files = {file.name: file.handout for file in release.answer_files if file.handout is not None}
    return Submission(tuple(cell.handout for cell in release.cells), release.assignment_name, files)


def solved_submission(
    release: MasterRelease, answers: Mapping[str, str] | None = None
) -> Submission:
    """The solution, but for `answers`: code that takes the place of a question's answer."""
    placed, instead, answers = set(), list[Definition](), dict(answers or {})
    for question, code in [*answers.items()]:
        if parts := [p for f in release.answer_files for p in f.parts if question in p.questions]:
            has_cell = any(c.question == question and c.role == "answer" for c in release.cells)
            answers[question], definitions = _divided(code, parts, has_cell)
            instead += definitions
            if not answers[question].strip():
                del answers[question]
    cells = []
    for cell in release.cells:
        source = cell.solved_source if cell.role == "answer" else cell.handout.source
        if cell.role == "answer" and cell.handout.kind == "code" and cell.question in answers:
            source = "" if cell.question in placed else answers[cell.question]
            placed.add(cell.question)
        cells.append(Cell(cell.handout.kind, source, cell.handout.id))
    return Submission(tuple(cells), release.assignment_name, solved_files(release, instead))


def _divided(code: str, parts: list[Part], has_cell: bool) -> tuple[str, list[Definition]]:
    """An answer, as what goes in its cell and what goes in its files.

    A method may be given without its class. Its helpers go with it unless there is a cell for them.
    """
    by_name = {p.name.rpartition(".")[2]: p for p in parts} | {p.name: p for p in parts}
    classes = {p.name.partition(".")[0]: p.file for p in parts if "." in p.name}
    rest, helpers, answers = [], [], []
    for member in members_of(code):
        owner = member.name.partition(".")[0]
        if member.name in classes:
            continue
        if part := by_name.get(member.name):
            answers.append(Definition(part.file, part.name, member.code))
        elif has_cell and owner not in classes:
            rest.append(member.text)
        else:
            name = member.name.replace("line ", "added ")
            helpers.append(Definition(classes.get(owner, parts[0].file), name, member.code))
    if has_cell and not (answers or helpers):
        return code, []
    return "\n".join(rest), helpers + answers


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


def files_unanswered(release: Release, *questions: str) -> dict[str, bytes]:
    """The solved files, but for these questions' answers. A file with no parts is one answer."""
    files = solved_files(release, blank_parts(release, *questions))
    for file in release.answer_files:
        if not file.parts and any(name in questions for name in file.needed_by[:1]):
            del files[file.name]
            files |= {} if file.handout is None else {file.name: file.handout}
    return files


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
