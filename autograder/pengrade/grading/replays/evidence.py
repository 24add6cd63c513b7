"""Give a failed question the student's own code, for their feedback to show."""

from collections.abc import Sequence

from msgspec.structs import replace

from pengrade.failures import OwnError, own_error
from pengrade.grading.homework import HandoutQuestion
from pengrade.grading.locate.answers import Layout
from pengrade.grading.replays.file_needs import why_not_loaded
from pengrade.grading.replays.scoring import is_full, last_setters
from pengrade.grading.replays.slicing import runs_in
from pengrade.grading.replays.trials import Trial
from pengrade.notebooks.python import parse_cell
from pengrade.records import Excerpt, QuestionResult

_MOST_CELLS = 3
_MOST_LINES = 60
_WIDEST = 200


def with_evidence(
    layout: Layout, result: QuestionResult, trial: Trial | None, load_errors: Sequence[OwnError]
) -> QuestionResult:
    """`trial` is the one that gave the result."""
    if is_full(result) or not result.answered or trial is None:
        return result
    question = layout.homework.questions[result.name]
    (position,) = (p for p in trial.checks if trial.check_at(p).question == result.name)
    is_in_files = question.parts and not any(map(layout.is_in_a_cell, question.parts))
    if is_in_files and (cause := why_not_loaded(layout, question, load_errors)):
        # A test can only say that some name is missing.
        cases = (c if c.passed else replace(c, message=cause, is_hint=False) for c in result.cases)
        result = replace(result, cases=tuple(cases))
    errors = [*filter(None, (own_error(case.message) for case in result.cases))]
    places = sorted({(e.cell, e.line) for e in errors if 0 < e.cell <= len(layout.cells)})
    in_files = sorted({(e.file, e.line) for e in errors if e.file in layout.copies})
    cells = _answer_cells(layout, question, trial, position)[-_MOST_CELLS:]
    return replace(
        result,
        answer=(
            *(
                _file_excerpt(layout, *span)
                for span in layout.lines_in_files(question)[:_MOST_CELLS]
            ),
            *(_answer_excerpt(layout, question, index) for index in cells),
        ),
        raising_lines=(
            *(_excerpt(layout, cell, line, 1) for cell, line in places),
            *(_file_excerpt(layout, file, line, line) for file, line in in_files),
        ),
        interrupted=is_interrupted(layout, question, trial, position),
    )


def is_interrupted(layout: Layout, question: HandoutQuestion, trial: Trial, position: int) -> bool:
    """An error in the answer's cells kept one of its names from being set."""
    failed = [
        (run, error.statement)
        for error in (*trial.errors, *trial.cut)
        for run in runs_in([trial.steps[error.step]])
        if error.step < position and run.question == question.name
    ]
    runs = (run for run in runs_in(trial.steps[:position]) if run.question == question.name)
    if not failed and not any(r.cell is not None and layout.cells[r.cell].code.error for r in runs):
        return False
    setters = last_setters(question, trial, position)
    own = {name for name, (run, _) in setters.items() if run.question == question.name}
    return not question.answer_names <= own or any(
        statement.names.changes & question.answer_names
        for run, number in failed
        for statement in parse_cell(run.source).statements[number:][:1]
    )


def _answer_cells(
    layout: Layout, question: HandoutQuestion, trial: Trial, position: int
) -> Sequence[int]:
    if layout.homework.is_stock:
        # With no handout to go by, it is the last cell that set something which the tests read.
        setters = last_setters(question, trial, position).values()
        return sorted(r.cell for r, s in setters if r.cell is not None and not s.is_import)[-1:]
    ran = {run.cell for run in runs_in(trial.steps[:position])}
    return sorted(
        {
            cell.index
            for name in (question.name, *question.hosts)
            for reading in layout.answers[name].readings
            for cell in reading
            if cell.index in ran and not cell.unchanged
            if cell.code.error or cell.code.names.changes or cell.code.names.opaque
        }
    )


def _answer_excerpt(layout: Layout, question: HandoutQuestion, index: int) -> Excerpt:
    """A long cell may hold many answers, so it is shown from where this one starts."""
    code, first = layout.cells[index].code, 1
    if code.source.count("\n") >= _MOST_LINES:
        names = question.answer_names or question.tested
        first = next((s.first_line for s in code.readable_statements if s.names.changes & names), 1)
    return _excerpt(layout, index + 1, first, _MOST_LINES)


def _excerpt(layout: Layout, cell: int, first: int, count: int) -> Excerpt:
    located = layout.cells[cell - 1]
    source = located.cell.source if located.cell.kind == "code" else located.code.source
    return Excerpt(cell, first, _clipped(source.rstrip().split("\n")[first - 1 :], count))


def _file_excerpt(layout: Layout, file: str, first: int, last: int) -> Excerpt:
    lines = layout.copies[file].text_of(first, last).split("\n")
    return Excerpt(0, first, _clipped(lines, _MOST_LINES), file)


def _clipped(lines: list[str], count: int) -> str:
    kept = [line[:_WIDEST] + "…" * (len(line) > _WIDEST) for line in lines[:count]]
    return "\n".join(kept + ["…"] * (len(lines) > count > 1))
