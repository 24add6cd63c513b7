"""Gather the signs that a lost point is not the student's doing, and hold the work that has one.

`from tqdm import tqdm` fails here, and q4's loop uses `tqdm`: q4 is held. Had only a scratch cell
used it, or had q4 earned every point in some replay, nothing would be.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from pengrade.grading.homework import BUILTINS, HandoutQuestion
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.by_products import sources_of_answer
from pengrade.grading.replay import CaseOutcome, Run
from pengrade.grading.replays.file_needs import Needs, loading_error
from pengrade.grading.replays.inheritance import Inheritance
from pengrade.grading.replays.scoring import is_full, score_check
from pengrade.grading.replays.slicing import feeding, names_in_run, slice_for
from pengrade.grading.replays.strategies import Plan
from pengrade.grading.replays.trials import Trial
from pengrade.notebooks.modules import module_name
from pengrade.notebooks.python import parse_cell
from pengrade.points import question_score
from pengrade.records import Case, Cell, Hold, QuestionResult
from pengrade.sandbox.wire.messages import Obstacle

_PYTHON = f"Python {sys.version_info.major}.{sys.version_info.minor}"
_BY_HAND = "Read the answer, and award what it deserves."
_EDITED = f"Grading takes the course's copy of that file. {_BY_HAND}"
_NO_FILE = "Add it to the student's folder or zip and grade again, or mark the answer by eye."
# The reason and the remedy for each kind of obstacle.
_OBSTACLES = {
    "module": (
        "needs {}",
        "Install {0}, or add it to their folder or zip if it is their own file, and grade again.",
    ),
    "file": ("needs the file {}", _NO_FILE),
    "some module": (
        "needs a module that is not installed",
        "`pengrade explain` names it. Install it, or add it if it is their own, and grade again.",
    ),
    "some file": (
        "needs a file that was not handed in",
        _NO_FILE,
    ),
    "network": ("needs the network", _BY_HAND),
    "refusal": ("needs something that the sandbox refuses", _BY_HAND),
    "library": (
        "raises {} in a library call that ran for its author",
        f"They may have another version of the library. {_BY_HAND}",
    ),
}
_UNNAMED = {"module": "some module", "file": "some file"}
_TOO_NEW = Hold(
    "environment", f"needs a newer Python than {_PYTHON[7:]}", "Grade again on a newer Python.", ()
)
_BOUNDARY = Hold(
    "boundary",
    "passes only when the test runs in the notebook's own process",
    "A notebook can forge such a pass. If the answer is honest, award the points.",
    (),
)
_MISFIT = Hold(
    "stand-in",
    "builds on its own version of a failed answer",
    f"The solution cannot stand in, so one mistake may be charged twice. {_BY_HAND}",
    (),
)
_GUESSES = Hold(
    "several answers",
    "gives several different answers",
    "The one that counts is wrong, and another is right. Decide which the student meant.",
    (),
)
_SPARE = Hold(
    "several answers",
    "has an answer that may be meant for either of two questions",
    "If it was meant for the later question, award its points.",
    (),
)


class Doubts:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._raised_as_written: dict[str, bool] = {}
        self._clear_as_written: dict[str, bool] = {}
        # By question: each possible hold, with its detail and the most that it could be worth.
        self._found: dict[str, dict[Hold, tuple[str, float]]] = defaultdict(dict)

    def observe(self, question: HandoutQuestion, plan: Plan, trial: Trial, position: int) -> None:
        saw_solutions = plan.shows_solutions(position)
        self._observe_fit(question, plan, trial, position)
        self._observe_mixture(question, plan, position)
        self._observe_edits(question, trial, position)
        met = [error.obstacle for error in trial.errors]
        met += [case.obstacle for case in trial.checks[position].values()]
        is_clear = all(each is None or each.kind == "library" for each in met)
        was_clear = self._clear_as_written.setdefault(question.name, is_clear)
        for obstacle, detail in self._obstacles(question, plan, trial, position):
            name = obstacle.name
            if obstacle.kind in ("module", "file") and (lacking := self._missing(name)):
                self._note_missing(question, lacking)
                continue
            # A repair has left out the call that makes this file.
            if obstacle.kind == "file" and was_clear and self._writes(name):
                continue
            # A name that the student did not write could carry a solution's text out to them.
            if saw_solutions and not any(name in cell.cell.source for cell in self._layout.code):
                if self._found[question.name]:
                    continue
                name = ""
            if obstacle.kind == "library":
                name = obstacle.error if obstacle.error in BUILTINS else "an error"
            kind = obstacle.kind if name else _UNNAMED.get(obstacle.kind, obstacle.kind)
            shown = re.sub(r"[^\w .()-]", "?", name[:60])
            reason, remedy = (text.format(shown) for text in _OBSTACLES[kind])
            self._note(question, Hold("environment", reason, remedy, ()), detail)
        outcomes = trial.checks[position]
        if plain := [name for name, case in outcomes.items() if case.passes_in_process]:
            passed = {*plain, *(name for name, case in outcomes.items() if case.passed)}
            detail = f"It concerns {', '.join(plain)}."
            self._note(question, _BOUNDARY, detail, question_score(question, passed))

    def observe_rival(self, question: HandoutQuestion, place: str, score: float) -> None:
        self._note(question, _GUESSES, f"The answer {place} would earn more.", score)

    def observe_inherited(
        self,
        question: HandoutQuestion,
        inherited: Inheritance,
        cases: Sequence[Case],
        outcomes: Mapping[str, CaseOutcome],
    ) -> None:
        result = score_check(question, cases, outcomes)
        if inherited.spare_cell is not None:
            detail = f"Cell {inherited.spare_cell + 1} lies between two questions."
            self._note(question, _SPARE, detail, result.score)
        elif inherited.is_claimed:
            # A value that passes only some of what a blank does is plainly not this answer.
            worth = score_check(question, cases, outcomes, needs_proof=not is_full(result)).score
            self._note(question, _SPARE, "Its cell uses another question's value as it is.", worth)

    def observe_early(
        self, question: HandoutQuestion, trial: Trial, position: int, failed: Collection[str]
    ) -> None:
        """No repair is tried for an answer that lies wholly in another question's cell."""
        used = slice_for(self._layout.homework, trial.steps, position)
        if name := next((run.question for run in used if run.question in failed), None):
            self._note(question, _MISFIT, f"It was computed ahead of time, and builds on {name}.")

    def holds(self, results: Mapping[str, QuestionResult]) -> tuple[Hold, ...]:
        merged: dict[Hold, Hold] = {}
        for name, result in results.items():
            if result.score < result.possible:
                question = self._layout.homework.questions[name]
                self._observe_syntax(question)
                for file in self._layout.homework.release.answer_files:
                    if name in file.needed_by and self._layout.copies[file.name].is_missing:
                        self._note_missing(question, file.name)
            for hold, (detail, worth) in self._found[name].items():
                if result.score < min(worth, result.possible):
                    so_far = merged.get(hold, replace(hold, detail=detail))
                    merged[hold] = replace(so_far, questions=(*so_far.questions, name))
        return tuple(merged.values())

    def _note(
        self, question: HandoutQuestion, hold: Hold, detail: str, worth: float | None = None
    ) -> None:
        found, worth = self._found[question.name], question.points if worth is None else worth
        if hold not in found or worth > found[hold][1]:
            found[hold] = detail[:300], worth

    def _missing(self, name: str) -> str:
        """The answer file that was not handed in, if this is its name or its module's."""
        files = (file for file, copy in self._layout.copies.items() if copy.is_missing)
        return next((f for f in files if name in (*f.split("/"), *module_name(f).split("."))), "")

    def _note_missing(self, question: HandoutQuestion, file: str) -> None:
        remedy = f"Ask for {file}, put it with the notebook, and grade again."
        hold = Hold("environment", f"was handed in without {file}", remedy, ())
        self._note(question, hold, f"Hand in {file} together with the notebook.")

    def _writes(self, file: str) -> bool:
        name = rf"""["']{re.escape(file)}["']"""
        writing = re.compile(rf"""open\({name},\s*(mode=)?["'][wax]|\.(to_|save)\w*\({name}""")
        return any(writing.search(cell.cell.source) for cell in self._layout.code)

    def _observe_edits(self, question: HandoutQuestion, trial: Trial, position: int) -> None:
        """This check, or their code behind it, uses what they changed in a supplied module."""
        if not any(self._layout.lost_edits.values()):
            return
        used = slice_for(self._layout.homework, trial.steps, position)
        own = [
            r
            for r in used
            if r.author == "student" and r.question in ("", question.name, *question.hosts)
        ]
        texts = [*(run.text for run in own), *question.changed_attributes]
        words = set(re.findall(r"\w+", " ".join(texts)))
        for file, names in self._layout.lost_edits.items():
            if changed := sorted(words.intersection(names)):
                hold = Hold("environment", f"relies on changes to {file}", _EDITED, ())
                self._note(question, hold, f"Its own copy differs in {', '.join(changed)}.")

    def _observe_fit(
        self, question: HandoutQuestion, plan: Plan, trial: Trial, position: int
    ) -> None:
        """An answer that ran on the student's own earlier one, and raises on its stand-in."""
        raised = any(outcome.raised for outcome in trial.checks[position].values()) or any(
            trial.steps[error.step].question == question.name for error in trial.errors
        )
        if not plan.shows_solutions(position):
            self._raised_as_written.setdefault(question.name, raised)
        elif raised and plan.trusts_slice and not self._raised_as_written.get(question.name, True):
            answers, used = (
                self._layout.answers,
                slice_for(self._layout.homework, plan.steps, position),
            )
            replaced = (run.question for run in used if run.author == "stand-in" and run.question)
            if name := next((name for name in replaced if answers[name].readings), None):
                self._note(question, _MISFIT, f"It raises an error with the solution to {name}.")

    def _observe_mixture(self, question: HandoutQuestion, plan: Plan, position: int) -> None:
        """An answer that reads both a stand-in and what the failed answer was computed from."""
        if not (plan.trusts_slice and plan.shows_solutions(position)):
            return
        homework = self._layout.homework
        used = slice_for(homework, plan.steps, position)
        own = (run for run in used if run.author == "student" and run.question == question.name)
        reads = {name for run in own for name in names_in_run(run).reads}
        for name in dict.fromkeys(run.question for run in used if run.author == "stand-in"):
            if name and (
                theirs := reads & sources_of_answer(self._layout, homework.questions[name])
            ):
                detail = f"It uses their own `{min(theirs)}` with the solution to {name}."
                self._note(question, _MISFIT, detail)

    def _obstacles(
        self, question: HandoutQuestion, plan: Plan, trial: Trial, position: int
    ) -> Iterator[tuple[Obstacle, str]]:
        def needs() -> Needs:
            used = slice_for(self._layout.homework, trial.steps, position)
            return Needs(self._layout, question, used)

        # As written, other cells may fail that a repair can do without.
        all_count = plan.in_handout_order or self._layout.homework.is_stock
        own = (question.name, *question.hosts)
        errors = [error for error in trial.errors if error.obstacle and error.step < position]
        fed = feeding(trial.steps[:position], question.tested) if errors else set()
        worked_for_them = set()
        for error in errors:
            run, obstacle = trial.steps[error.step], error.obstacle
            assert isinstance(run, Run) and obstacle is not None
            if error.file and run.cell is not None:
                saved = self._layout.cells[run.cell].cell
                is_needed = needs().has_line(error.file, error.file_line)
                if is_needed and _is_ours(obstacle, saved.ran, saved):
                    yield obstacle, f"{error.file}, line {error.file_line} raises an error."
                continue
            if run.cell is None or not (all_count or run.question in own):
                continue
            saved = self._layout.cells[run.cell].cell
            if saved.ran:
                worked_for_them.add(obstacle)
            statement = parse_cell(run.source).statements[error.statement]
            bears = (error.step, error.statement) in fed or "*" in statement.names.binds
            if bears and _is_ours(obstacle, saved.ran, saved):
                yield (
                    obstacle,
                    f"Cell {run.cell + 1}, line {trial.line_of(error)}: {statement.text}",
                )
        index = self._layout.checked_questions.get(question.name)
        check = Cell("code", "") if index is None else self._layout.cells[index].cell
        for case in question.cases:
            outcome = trial.checks[position].get(case.name)
            if outcome and outcome.obstacle:
                loading = loading_error(self._layout, outcome)
                if loading and not needs().has_line(loading.file, loading.line):
                    continue
                worked = outcome.obstacle in worked_for_them or (check.passed and not case.hidden)
                if _is_ours(outcome.obstacle, worked, check):
                    yield outcome.obstacle, f"The answer raises an error on {case.name}."

    def _observe_syntax(self, question: HandoutQuestion) -> None:
        """Follow the answer's names through the notebook's statements, readable or not."""
        layout, homework = self._layout, self._layout.homework
        sources = {f"Cell {cell.index + 1}": cell.code for cell in layout.code}
        sources |= {f"{name}.py": code for name, code in layout.modules.items()}
        too_new = {
            f"{place}, line {line}": names
            for place, code in sources.items()
            for line, names in code.too_new.items()
        }
        if not too_new:
            return
        readable = [s.names for code in sources.values() for s in code.readable_statements]
        wanted = set(question.tested if homework.is_stock else question.answer_names)
        wanted |= {part.name.partition(".")[0] for part in question.parts}
        others = homework.asked_by.keys() - wanted
        while more := {
            name
            for names in (*readable, *too_new.values())
            if names.changes & wanted
            for name in names.uses - wanted - others
        }:
            wanted |= more
        for place, names in too_new.items():
            if names.changes & wanted:
                self._note(question, _TOO_NEW, f"{place} cannot be read by {_PYTHON}.")


def _is_ours(obstacle: Obstacle, worked_for_them: bool, saved: Cell) -> bool:
    """A library's error is mostly the caller's mistake. No error is ours if they got it too."""
    return worked_for_them if obstacle.kind == "library" else saved.raised != obstacle.error
