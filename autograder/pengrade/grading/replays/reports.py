"""Grade one submission: the full report, and a public one that no hidden test has touched."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import NoReturn

from msgspec import json
from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.file_holds import file_holds
from pengrade.grading.locate.screening import suspicions, why_ungradable
from pengrade.grading.locate.written_answers import written_answers
from pengrade.grading.replay import CaseOutcome, Perform, Replay
from pengrade.grading.replays.accidents import Accidents
from pengrade.grading.replays.evidence import with_evidence
from pengrade.grading.replays.explanation import explain
from pengrade.grading.replays.journal import Journal, has_same_tests
from pengrade.grading.replays.openings import Openings
from pengrade.grading.replays.scoring import score_check
from pengrade.grading.replays.search import Search
from pengrade.grading.replays.strategies import LONG_SHOTS, nothing_skipped
from pengrade.grading.replays.trials import TrialRunner
from pengrade.notebooks.ipynb import MAX_CELLS
from pengrade.records import Job, Report, Result, Submission
from pengrade.system.scratch import with_relative_paths

_OUT_OF_BUDGET = (
    "The notebook used up its total running time. It keeps the points that it had earned by then."
)


def grade(homework: Homework, job: Job, new_budget: Callable[[], Perform]) -> Result:
    """`new_budget` gives a way to perform replays, with a submission's whole time to spend."""
    openings = Openings(homework)

    def sparing() -> Perform:
        return partial(openings.perform, new_budget())

    if job.journal is None:
        return _for_readers(_grade(homework, job, sparing))
    journal = Journal(homework, job.submission, job.journal)
    result = _grade(homework, job, lambda: partial(journal.perform, sparing()))
    return replace(_for_readers(result), journal=journal.saved())


def recall(homework: Homework, job: Job) -> Result | None:
    """The result, if the job's journal has every replay that it takes."""

    def refuse(_replay: Replay) -> NoReturn:
        raise _NotRecordedError

    if job.journal and has_same_tests(homework, job.journal):
        with suppress(_NotRecordedError):
            return grade(homework, job, lambda: refuse)
    return None


class _NotRecordedError(Exception):
    pass


def _for_readers(result: Result) -> Result:
    """An error, a warning or a value may name the grader's own folders, in any of its texts."""
    text = json.encode(result).decode()
    shown = with_relative_paths(text)
    return result if shown == text else json.decode(shown, type=Result)


def _grade(homework: Homework, job: Job, new_budget: Callable[[], Perform]) -> Result:
    submission = job.submission
    if len(submission.cells) > MAX_CELLS:
        return Result("ungradable", f"The notebook has more than {MAX_CELLS:,} cells.")
    layout = Layout(homework, submission)
    if cause := why_ungradable(layout, submission):
        return Result("ungradable", cause)
    graded = _graded_layout(layout, submission)
    grading = _Grading(graded, job, new_budget)
    if job.only:
        return Result("graded", full=_report(graded, grading.full_search(job.only)))
    if job.public_first:
        public = grading.public_report(homework.questions)
        search = grading.full_search(homework.questions)
    else:
        search = grading.full_search(homework.questions)
        public = grading.public_report(grading.public_failures, search)
    full = _report(graded, search)
    full, public = (
        replace(each, holds=file_holds(layout, each) + each.holds) for each in (full, public)
    )
    written, unclaimed = written_answers(layout)
    return Result(
        "graded",
        full=replace(full, errors=public.errors, holds=full.holds + unclaimed),
        public=replace(public, holds=public.holds + unclaimed),
        written=written,
        suspicions=suspicions(layout),
        explanation=explain(layout, search) if job.explain else None,
    )


def _graded_layout(layout: Layout, submission: Submission) -> Layout:
    """With no answer in it, a notebook earns just what the handout does, however it was edited."""
    homework = layout.homework
    answers = (layout.answers[q.name] for q in homework.questions.values() if q.is_open)
    if not homework.blank_passes_something or any(answer.readings for answer in answers):
        return layout
    return Layout(homework, replace(submission, cells=tuple(c.handout for c in homework.cells)))


class _Grading:
    def __init__(self, layout: Layout, job: Job, new_budget: Callable[[], Perform]) -> None:
        self._layout, self._job, self._new_budget = layout, job, new_budget
        self._questions = layout.homework.release.autograded
        self._accidents = Accidents(layout.homework)
        self.public_failures: list[str] = []

    def full_search(self, names: Collection[str]) -> Search:
        cases = {q.name: q.cases for q in self._questions if q.name in names}
        search = Search(self._layout, self._runner(), cases)
        search.run_as_written(find_errors=not self._job.only, until_failure=self._job.until_failure)
        self.public_failures = [
            name
            for name, result in search.results.items()
            if result.repairs or any(not (case.passed or case.hidden) for case in result.cases)
        ]
        if not self._job.until_failure:
            search.repair()
        return search

    def public_report(self, names: Collection[str], full: Search | None = None) -> Report:
        """Run these questions' public cases afresh. The others passed theirs in the full search."""
        find_errors = full is None or bool(full.errors)
        helpful = set() if full is None else full.helpful
        cases = {q.name: [case for case in q.cases if not case.hidden] for q in self._questions}
        passed = CaseOutcome(passed=True)
        results = {
            q.name: replace(
                score_check(q, cases[q.name], {case.name: passed for case in cases[q.name]}),
                answered=self._layout.answers[q.name].is_attempted,
            )
            for q in self._questions
        }
        if not names and not find_errors:
            return Report(tuple(results.values()))
        # A timeout is not worth a second wait. Any other accident must show itself again.
        self._accidents = self._accidents.only_timeouts()
        unproven = {q.name for q in self._questions if len(cases[q.name]) < len(q.cases)}
        wanted = {name: cases[name] for name in cases if name in names}
        search = Search(self._layout, self._runner(), wanted, unproven)
        search.run_as_written(find_errors=find_errors, skip_nothing=nothing_skipped in helpful)
        search.repair(without=() if full is None else LONG_SHOTS - helpful)
        report = _report(self._layout, search)
        results |= {result.name: result for result in report.questions}
        return replace(report, questions=tuple(results.values()))

    def _runner(self) -> TrialRunner:
        files, slots = self._layout.files, {cell.slot for cell in self._layout.code}
        return TrialRunner(
            self._layout.homework,
            self._new_budget(),
            files,
            self._accidents,
            (*self._layout.modules,),
            (*(run.slot for run in self._layout.homework.setup if run.slot not in slots),),
            # What a watched check shows can spare repairs.
            watched=self._job.slow_seconds < math.inf and not self._job.until_failure,
        )


def _report(layout: Layout, search: Search) -> Report:
    notes = (_OUT_OF_BUDGET,) if search.out_of_budget else ()
    results = (
        with_evidence(layout, result, search.best.get(name), search.load_errors)
        for name, result in search.results.items()
    )
    return Report(tuple(results), search.errors, notes, search.doubts.holds(search.results))
