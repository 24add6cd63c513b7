"""One worker's way through a replay: each cell in turn, and the cases at each check point."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import msgspec

from pengrade.failures import place_text
from pengrade.grading.judge.cases import Secrets, fixed_hints, run_case, run_plain_case
from pengrade.grading.judge.clock import Budget
from pengrade.grading.judge.compiling import compile_cell
from pengrade.grading.judge.forwarding import forward_stateful_libraries
from pengrade.grading.judge.link import Link
from pengrade.grading.judge.plain_cases import run_plainly
from pengrade.grading.judge.scope import Scope
from pengrade.grading.judge.seeds import Seeds
from pengrade.grading.judge.slow_cells import SlowCells, Sparer
from pengrade.grading.judge.surroundings import may_change_a_library
from pengrade.grading.judge.survey import attributes_unlike, loaded_modules, names_unlike
from pengrade.grading.judge.trusted import TrustedNames
from pengrade.grading.judge.watching import Watcher
from pengrade.grading.judge.workers import Worker, WorkerLost
from pengrade.grading.replay import (
    BarredCall,
    Begun,
    CaseOutcome,
    Check,
    Replay,
    ReplayOutcome,
    Run,
    RunError,
)
from pengrade.grading.replays.slicing import exchanged_in, runs_in
from pengrade.notebooks.python import parse_cell
from pengrade.records import Case, Question, Reach, Release
from pengrade.sandbox.wire.messages import CellFailure, CellRequest, Raised
from pengrade.sandbox.worker.cells import make_repeatable, seed_generators

# With this many requests to the worker, the time may have gone on the boundary itself.
_MANY_EXCHANGES = 1000


class Kit:
    """What the judge prepares once, for every replay of a release."""

    def __init__(self, release: Release) -> None:
        self.release = release
        self.questions = {question.name: question for question in release.questions}
        self.seeds = Seeds()
        forward_stateful_libraries()
        # A search with `n_jobs` would send handles to processes that have no link to the worker.
        if joblib := sys.modules.get("joblib"):
            joblib.parallel_config(backend="sequential")
        self.trusted = TrustedNames(release)
        # What one test sets in a library reaches the later ones unseen.
        self.can_watch = not may_change_a_library(release)
        self.secrets = Secrets(fixed_hints(release), frozenset(release.secret_files))


class Session:
    def __init__(
        self,
        kit: Kit,
        replay: Replay,
        worker: Worker,
        budget: Budget,
        slow_cells: SlowCells | None,
    ) -> None:
        self._kit, self._replay, self._worker, self._budget = kit, replay, worker, budget
        self._sparer = Sparer(slow_cells, replay) if slow_cells else None
        self.outcome = ReplayOutcome()
        self.forkable_after, self._seconds = 0, 0.0
        self.position, self.case = 0, ""
        self.announce: Callable[[Begun], None] | None = None
        self._latest_link: Link | None = None
        self._steps_by_file: dict[str, int] = {}
        self.watcher = Watcher(self._ask, replay.watched and kit.can_watch)
        release = kit.release
        self._seed = None if release.seed is None else (release.seed_variable, release.seed)

    def run_setup(self) -> None:
        """Stop at an error, since each student has to be told of it."""
        for self.position, step in enumerate(runs_in(self._replay.steps)):  # noqa: B020
            self._run_cell(step)
            if self.outcome.errors:
                return
            with suppress(Exception):
                if self._link().ask("can_be_forked"):
                    self.forkable_after = self.position + 1

    def run(self, done: int) -> None:
        """The worker has already run the first `done` steps."""
        for position, run in enumerate(runs_in(self._replay.steps[:done])):
            self._steps_by_file[compile_cell(run.source).file] = position
        self.outcome.reached = done
        release = self._kit.release
        protected = release.files.keys() - set(release.student_files)
        if files := {
            name: data for name, data in self._replay.files.items() if name not in protected
        }:
            with suppress(OSError):
                self._link().ask("write_files", files)
        for self.position, step in enumerate(self._replay.steps[done:], done):  # noqa: B020
            self.case, self.outcome.reached = "", self.position + 1
            if isinstance(step, Run):
                if step.definition is None:
                    self._run_cell(step)
            elif not self._check(step) and self._replay.stop_after:
                break
        if self._replay.survey:
            self.outcome.modules = loaded_modules(self._link())

    def was_chatty(self) -> bool:
        link = self._latest_link
        return bool(self.case and link and link.exchanges > _MANY_EXCHANGES)

    def _link(self, reach: Reach = Reach.CALLS, by_hand: tuple[str, ...] | None = None) -> Link:
        self._kit.seeds.forget()
        self._latest_link = Link(self._worker, self._kit.seeds, reach, by_hand)
        return self._latest_link

    def _ask(self, operation: str) -> object:
        with self._timed(f"case {self.case}"):
            return self._link().ask(operation)

    @contextmanager
    def _timed(self, key: str) -> Iterator[None]:
        if self.announce:
            self.announce((self.position, self.case))
        try:
            self._budget.begin(key)
            yield
        finally:
            self._seconds = self._budget.end()
        if self._worker.lost:
            raise WorkerLost
        if self._replay.survey:
            self.outcome.seconds[key] = self.outcome.seconds.get(key, 0) + self._seconds

    def _run_cell(self, run: Run) -> None:
        link, code, here = self._link(), parse_cell(run.source), self.position
        file, compiled = compile_cell(run.source)
        self._steps_by_file[file] = here
        passable = (n for n, s in enumerate(code.statements) if run.goes_past(s))
        modules = list(self._replay.own_modules) if run.pins else []
        sparer = None if run.author == "grader" else self._sparer
        slow = sparer.slow_cell(here) if sparer else None
        cell = CellRequest(
            file,
            run.source,
            compiled,
            frozenset(passable),
            self._seed,
            dict(run.pins),
            modules,
            slow,
            self.watcher.is_on,
        )
        with self._timed(f"answer {run.question}" if run.question else f"cell {run.slot}"):
            try:
                failures = msgspec.convert(link.ask("run_cell", cell), list[CellFailure])
            except WorkerLost:
                raise
            except BaseException as problem:
                raised = link.origin_of(problem) or Raised(None, "")
                failures = [CellFailure(0, type(problem).__name__, raised)]
        self.outcome.barred += [BarredCall(here, *call) for call in link.barred]
        self.outcome.had_hidden_effects |= bool(sparer and sparer.was_given_secrets)
        if sparer and not (sparer.was_spared or failures):
            sparer.cells.note(run, self._seconds)
        if run.author == "grader":
            return
        if error := code.error:
            message = f"{type(error).__name__}: {error.msg}"
            self.outcome.errors.append(RunError(here, here, error.lineno or 0, message))
        for failure in failures[: len(code.statements)]:
            raised, last = failure.raised, len(code.statements) - 1
            number = min(max(failure.statement, 0), last)
            message = f"{failure.kind[:100]}: {raised.message[:1000]}".rstrip(": ")
            line = max(raised.line, 0) or code.statements[number].first_line
            origin = self._steps_by_file.get(raised.file, here)
            self.outcome.errors.append(
                RunError(
                    here, origin, line, message, number, raised.obstacle, *self._in_file(raised)
                )
            )

    def _check(self, check: Check) -> bool:
        question, trusted = self._kit.questions[check.question], self._kit.trusted
        if not check.cases or (question.in_process and not self._replay.plain):
            return True
        compares = self._replay.survey and self._replay.plain and not question.in_process
        # Otter seeds the cell that holds a check, as it does every other.
        if self._seed is not None:
            self._run_cell(Run("", "grader"))
        seed = None if self._seed is None or self._seed[0] else self._seed[1]
        if seed is not None:
            seed_generators(seed)
        found = self.outcome.cases[self.position] = {}
        for case in question.cases:
            if case.name in check.cases:
                self.case = case.name
                if compares:
                    unlike = self.outcome.unlike.setdefault(question.name, [])
                    unlike += names_unlike(trusted, question, self._link())
                if seed is None:
                    make_repeatable()
                with self._timed(f"case {case.name}"):
                    outcome = self._run_case(question, case)
                found[case.name] = outcome
                if not outcome.passed and self._replay.stop_after == "failed case":
                    break
        self.watcher.after_check(self.position, question)
        if compares:
            changed = attributes_unlike(self._kit.release, trusted, question, self._link())
            self.outcome.changed_attributes[question.name] = changed
        return all(o.passed and set(question.by_hand).isdisjoint(o.barred) for o in found.values())

    def _run_case(self, question: Question, case: Case) -> CaseOutcome:
        kit, link = self._kit, self._link(case.reach, question.by_hand)
        if self._replay.plain:
            imported = kit.trusted.imported()
            run = partial(run_plainly, kit.release, question, case, imported, link)
            return run_plain_case(run, link)
        scope = Scope(kit.trusted, question, case, link)
        return run_case(case, scope, link, kit.secrets, self._locate)

    def _in_file(self, raised: Raised) -> tuple[str, int]:
        """The innermost line of an answer file, unless other code was put in and has moved it."""
        files = {file.name for file in self._kit.release.answer_files}
        moved = {each.file for each in exchanged_in(self._replay.steps) if each.text}
        places = (place for place in reversed(raised.within) if place[0] in files)
        file, line = next(places, ("", 0))
        return (file, line) if file not in moved and 0 < line < 10**9 else ("", 0)

    def _locate(self, raised: Raised) -> str:
        if (place := self._in_file(raised))[0]:
            return place_text(*place)
        position = self._steps_by_file.get(raised.file)
        step = None if position is None else self._replay.steps[position]
        if not isinstance(step, Run) or step.cell is None:
            return ""
        return place_text(step.cell + 1, raised.line)
