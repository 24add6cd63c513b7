"""Tell the student where their notebook failed, and just what a repair did about it."""

from collections.abc import Collection, Iterator

from pengrade.grading.locate.answer_files import StudentsCopy
from pengrade.grading.locate.answers import Layout
from pengrade.grading.replay import Run, Step
from pengrade.grading.replays.slicing import exchanged_in, runs_in, slice_for
from pengrade.grading.replays.strategies import Plan
from pengrade.grading.replays.trials import Trial
from pengrade.notebooks.python import Code, parse_cell
from pengrade.records import CellError

_IN_ITS_PLACE = (
    "Your answer was run in its place in the handout, with the helpers that it needs and "
    "without other cells that had got in its way."
)
_TOO_NEW = "This needs a newer Python than the grader's."
_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
_MOST_LINES = 3
_MOST_NAMES = 4
_MAX_ERRORS = 20
_MAX_LINE_CHARACTERS = 200


def cell_errors(layout: Layout, trial: Trial) -> tuple[CellError, ...]:
    """Each cell's first error, at the line that raised it."""
    firsts = {error.step: error for error in reversed([*trial.errors, *trial.cut])}
    errors: dict[CellError, None] = {}
    for copy in layout.copies.values():
        if bad := copy.first_error:
            message = _TOO_NEW if _is_too_new(copy.code) else f"{type(bad).__name__}: {bad.msg}"
            errors[_file_error(copy, bad.lineno or 0, message)] = None
    is_unreadable = bool(errors)
    for _, error in sorted(firsts.items()):
        origin = trial.steps[error.origin]
        if is_unreadable and error.message.startswith(_SYNTAX_ERRORS) and _is_readable(origin):
            continue
        if error.file and len(errors) < _MAX_ERRORS:
            errors[_file_error(layout.copies[error.file], error.file_line, error.message)] = None
        elif isinstance(origin, Run) and origin.cell is not None and len(errors) < _MAX_ERRORS:
            code, message = layout.cells[origin.cell].code, error.message
            message = _TOO_NEW if _is_too_new(code) else message
            line = "".join(code.source.split("\n")[error.line - 1 : error.line]).strip()
            place = (origin.cell + 1, error.line, message, line[:_MAX_LINE_CHARACTERS])
            errors[CellError(*place, origin.question)] = None
    return tuple(errors)


def _is_too_new(code: Code) -> bool:
    return bool(code.error) and min(code.unreadable, default=0) in code.too_new


def _is_readable(step: Step) -> bool:
    """Its syntax error is then that of a file which it imports."""
    return isinstance(step, Run) and not parse_cell(step.source).error


def _file_error(copy: StudentsCopy, line: int, message: str) -> CellError:
    code = "".join(copy.source.split("\n")[line - 1 : line]).strip()[:_MAX_LINE_CHARACTERS]
    return CellError(0, line, message, code, copy.question_at(line), copy.name)


def describe_repairs(
    layout: Layout, plan: Plan, trial: Trial, position: int, failed: Collection[str]
) -> tuple[str, ...]:
    """For the check at this position. `failed` names the questions that have lost points."""
    used = slice_for(layout.homework, plan.steps, position)
    sentences = [
        *filter(None, [plan.note]),
        *_stand_ins(used, failed),
        *(_restored(layout, used) if plan.in_handout_order else ()),
        *_put_back(used),
        *[*_skipped_lines(layout, plan, trial, position, used)][:_MOST_LINES],
    ]
    if trial.mended_modules:
        sentences.append("Statements that fail in your own .py files were skipped.")
    if not sentences and plan.skip_nothing:
        sentences += _stand_ins(runs_in(plan.steps[:position]), failed)
    if not sentences and plan.in_handout_order:
        sentences.append(_IN_ITS_PLACE)
    return tuple(dict.fromkeys(sentences))


def _stand_ins(runs: list[Run], failed: Collection[str]) -> Iterator[str]:
    replaced = [*dict.fromkeys(r.question for r in runs if r.author == "stand-in" and r.question)]
    if names := [name for name in replaced if name in failed]:
        yield (
            f"Your answer to {_listed(names)} did not pass, so this one was checked with a "
            "correct version in place."
        )
    if names := [name for name in replaced if name not in failed]:
        yield f"It was checked with the instructor's version of {_listed(names)}."


def _restored(layout: Layout, used: list[Run]) -> Iterator[str]:
    intact = {cell.slot for cell in layout.code if cell.unchanged and cell.cell.kind == "code"}
    if {run.slot for run in used if run.author == "handout"} - intact - {None}:
        yield "Supplied cells that had been changed or deleted were put back."
    for run in used:
        if run.author == "student" and run.cell is not None:
            if layout.cells[run.cell].cell.kind != "code":
                yield f"Cell {run.cell + 1} is a text cell, but was run as code."
            binds = parse_cell(run.source).names.binds
            if copies := [f"`{name}`" for name, like in run.pins if name == like and name in binds]:
                yield f"Cell {run.cell + 1} sets {_listed(copies)} again, which was ignored."


def _put_back(used: list[Run]) -> Iterator[str]:
    exchanged = exchanged_in(run for run in used if run.author == "handout")
    for each in exchanged:
        if each.text:
            names = [*{f"`{d.name}`": 0 for d in exchanged if d.text and d.file == each.file}]
            if names[_MOST_NAMES + 1 :]:
                names[_MOST_NAMES:] = [f"{len(names) - _MOST_NAMES} others"]
            were, them = ("were", "them") if names[1:] else ("was", "it")
            yield (
                f"In {each.file}, {_listed(names)} {were} missing, changed or unreadable, so the "
                f"handout's version of {them} was used."
            )
        else:
            yield f"Statements in {each.file} that your answers do not need were left out."


def _skipped_lines(
    layout: Layout, plan: Plan, trial: Trial, position: int, used: list[Run]
) -> Iterator[str]:
    for step, run in enumerate(plan.steps[:position]):
        if not isinstance(run, Run) or not run.keeps_going or run.cell is None or run not in used:
            continue
        lines = dict.fromkeys(layout.cells[run.cell].code.unreadable, "cannot be read")
        ran = trial.steps[step]
        statements = parse_cell(ran.source).statements if isinstance(ran, Run) else ()
        for error in trial.errors:
            if error.step == step and error.statement < len(statements) - 1:
                lines[trial.line_of(error)] = "fails"
        lines |= {error.line: "fails" for error in trial.cut if error.step == step}
        for line, what in sorted(lines.items()):
            yield f"The statement at line {line} of cell {run.cell + 1} {what}, so it was skipped."


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
