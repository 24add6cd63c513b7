"""Run a draft release plainly and then through the real grader, and complete it from both."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import msgspec
from msgspec.structs import asdict, replace

from pengrade.backends.local import LocalGrader
from pengrade.errors import PengradeError
from pengrade.grading.homework import Homework
from pengrade.grading.master_notebooks import solved_submission, steps_of
from pengrade.grading.processes.client import Lane, LaneSource, WarmProcess
from pengrade.grading.replay import (
    Begun,
    CaseOutcome,
    Cause,
    Perform,
    Replay,
    ReplayOutcome,
    Run,
    Step,
)
from pengrade.grading.replays.accidents import Accidents
from pengrade.grading.replays.trials import TrialRunner
from pengrade.records import DraftRelease, Job, Limits, ProvedRelease, Reach
from pengrade.release.prove.answer_parts import unimportable_blanks, with_parts_placed
from pengrade.release.prove.blanks import cases_a_blank_passes
from pengrade.release.prove.limits import roomy, scaled
from pengrade.release.prove.preload import imported_modules, modules_of
from pengrade.release.prove.progress import Progress
from pengrade.release.prove.stand_ins import public_names, stand_ins
from pengrade.release.prove.supplied import trusted_for

Files = Mapping[str, bytes]

_MESSAGES = msgspec.msgpack.Decoder(ReplayOutcome | Begun)


@dataclass
class OverrunError(Exception):
    """The solution passed one of these limits. `place` is a cell's id or a case's name."""

    place: str
    cause: Cause
    limits: Limits


@dataclass(frozen=True)
class Finding:
    """A case that the solution does not pass."""

    case: str
    message: str
    fails: Literal["plainly", "across the boundary", "alone", "for a name"] = "plainly"
    imitated: str = ""
    # The errors of the cells above it, by cell id.
    raised: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PlainRun:
    """The solution and every test in one process, which is what a test means."""

    release: ProvedRelease
    files: Files
    cases: dict[str, CaseOutcome]
    # Each cell's first error, by cell id.
    raised: Mapping[str, str] = field(default_factory=dict)

    def output_of(self, case: str) -> str | None:
        """What a doctest printed, unless it raised."""
        outcome = self.cases.get(case)
        return None if not outcome or outcome.output.startswith("Traceback") else outcome.output


@dataclass
class Proof:
    release: ProvedRelease
    failures: list[Finding] = field(default_factory=list)
    passed_by_blank: list[str] = field(default_factory=list)
    # The file, line and error of each blank answer file that cannot be imported.
    broken_blanks: list[tuple[str, int, str]] = field(default_factory=list)
    # Beside answer files, the questions with no marked passage of their own.
    unasked: list[str] = field(default_factory=list)


class Prover:
    def __init__(self, preload_from: Iterable[str] = (), lanes: LaneSource | None = None) -> None:
        self.warm = lanes or WarmProcess(imported_modules(preload_from))
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self._cleanup.enter_context(self.warm)
        return self

    def __exit__(self, *_exception: object) -> None:
        self._cleanup.close()

    def run_plainly(
        self, draft: DraftRelease, student_files: Files, chosen: Collection[str], progress: Progress
    ) -> PlainRun:
        """The limits that the instructor has not `chosen` grow to fit the solution."""
        progress.begin("step 1 of 3, running the solution")
        release = replace(analysed(draft), limits=roomy(draft.limits, chosen))
        if any("while " in source for q in release.questions for source in q.trusted_source):
            # The judge runs these statements with no limit, so first see that they end.
            untrusting = (
                replace(q, trusted_source=(), trusted_names=()) for q in release.questions
            )
            self._survey(replace(release, questions=(*untrusting,)), student_files, progress, True)
        outcome = self._survey(release, student_files, progress, plain=True)
        if any(outcome.unlike.values()):
            release = _with_trusted(release, outcome.unlike)
        changed, loaded = outcome.changed_attributes, set(outcome.modules)
        release = replace(
            release,
            questions=tuple(
                replace(q, changed_attributes=tuple(changed.get(q.name, ())))
                for q in release.questions
            ),
            preload=tuple(module for module in release.preload if module in loaded),
            limits=scaled(draft.limits, chosen, outcome.needs_mb),
        )
        steps = steps_of(release, solved_submission(release))
        raised = {_cell_id(release, steps[e.step]): e.message for e in outcome.errors[::-1]}
        return PlainRun(release, student_files, _cases_of(outcome), raised)

    def prove(self, plain: PlainRun, settled: DraftRelease, progress: Progress) -> Proof:
        """`settled` has the tests as they are released, with their expectations."""
        tests = {case.name: case for question in settled.questions for case in question.cases}
        release = _with_cases(
            plain.release, lambda name: {"source": tests[name].source, "reach": Reach.ATTRIBUTES}
        )
        progress.begin("step 2 of 3, testing the solution")
        seen = _cases_of(self._survey(release, plain.files, progress))
        reaches = {name: case.reach for name, case in seen.items() if case.passed}
        release = _with_cases(release, lambda name: {"reach": reaches.get(name, Reach.OPERATORS)})
        broken: list[tuple[str, int, str]] = []
        unasked: list[str] = []
        if release.answer_files and all(case.passed for case in seen.values()):
            progress.begin("trying each part of the answer files blank")
            with self.performer(release) as perform:
                release, unasked = with_parts_placed(release, perform)
                broken += unimportable_blanks(release, perform)
        progress.begin("step 3 of 3, grading the solution and a blank notebook")
        with ThreadPoolExecutor(1) as beside:
            blanks = beside.submit(self._passed_by_blank, release)
            lost = self._lost_by_solution(release, plain.files)
        failed_plainly = any(
            plain.output_of(name) is None if case.kind == "doctest" else not _passed(plain, name)
            for name, case in tests.items()
        )
        if lost or failed_plainly:
            progress.begin("finding out why a test failed")
            outcome = self._survey(release, plain.files, progress, plain=True)
            if failures := _explained(release, outcome, seen, lost):
                return Proof(release, failures)
        passed = blanks.result()
        return Proof(
            _with_cases(release, lambda name: {"passes_blank": name in passed}),
            passed_by_blank=[name for name in tests if name in passed],
            broken_blanks=broken,
            unasked=unasked,
        )

    def _passed_by_blank(self, release: ProvedRelease) -> set[str]:
        with self.performer(release) as perform:
            homework = Homework(release)
            runner = TrialRunner(homework, perform, {}, Accidents(homework))
            return cases_a_blank_passes(homework, runner)

    @contextmanager
    def performer(
        self, release: ProvedRelease, begun: Callable[[int, str], None] | None = None
    ) -> Iterator[Perform]:
        def perform(replay: Replay) -> ReplayOutcome:
            try:
                lane.send(replay)
                while isinstance(message := _MESSAGES.decode(lane.connection.recv_bytes()), tuple):
                    if begun:
                        begun(*message)
                return message
            except (EOFError, ConnectionError) as error:
                raise PengradeError(f"The judge died while running {release.name}.") from error

        with closing(Lane(self.warm, release, "if available")) as lane:
            yield perform

    def _survey(
        self, release: ProvedRelease, files: Files, progress: Progress, plain: bool = False
    ) -> ReplayOutcome:
        steps = steps_of(release, solved_submission(release))

        def place(position: int, case: str) -> str:
            return case or _cell_id(release, steps[position])

        with self.performer(release, lambda *step: progress.reach(place(*step))) as perform:
            outcome = perform(Replay(tuple(steps), dict(files), survey=True, plain=plain))
        # A case that overruns across the boundary alone is the boundary's fault.
        if (fatal := outcome.fatal) and (plain or not fatal.case):
            raise OverrunError(place(fatal.step, fatal.case), fatal.cause, release.limits)
        return outcome

    def _lost_by_solution(self, release: ProvedRelease, files: Files) -> dict[str, str]:
        """Grade the solution exactly as a student's notebook would be. Messages by failed case."""
        solution = replace(solved_submission(release), files=dict(files))
        names = tuple(question.name for question in release.autograded)
        # Its limits would scale from a run of itself, so that run is spared.
        release = replace(release, limits=release.limits.for_solution())
        with LocalGrader(release, policy="if available", warm=self.warm) as grader:
            ((_, result),) = grader.grade([Job("", solution, only=names)])
        if result.status != "graded":
            raise PengradeError(f"The solution of {release.name} was not graded. {result.cause}")
        return {c.name: c.message for q in result.full.questions for c in q.cases if not c.passed}


def _explained(
    release: ProvedRelease,
    plainly: ReplayOutcome,
    seen: Mapping[str, CaseOutcome],
    lost: Mapping[str, str],
) -> list[Finding]:
    """Tell the master's faults from the boundary's, by a plain run of the finished tests."""
    steps, findings = steps_of(release, solved_submission(release)), []
    questions = {case.name: question for question in release.questions for case in question.cases}
    for position, cases in plainly.cases.items():
        raised = {
            _cell_id(release, steps[e.step]): e.message
            for e in plainly.errors[::-1]
            if e.step < position
        }
        for name, truth in cases.items():
            question, across = questions[name], seen.get(name, CaseOutcome(False))
            if not truth.passed and truth.lacks_a_name and not raised:
                findings.append(Finding(name, truth.message, "for a name"))
            elif not truth.passed:
                findings.append(Finding(name, truth.message, raised=raised))
            elif name not in lost:
                continue
            elif across.passed or set(question.by_hand) & set(across.barred):
                findings.append(Finding(name, lost[name], raised=raised))
            elif question.in_process:
                findings.append(Finding(name, across.message or lost[name], "alone"))
            else:
                findings.append(Finding(name, lost[name], "across the boundary", across.imitated))
    return findings


def _cell_id(release: ProvedRelease, step: Step) -> str:
    return (
        release.cells[step.slot].handout.id
        if isinstance(step, Run) and step.slot is not None
        else ""
    )


def _passed(plain: PlainRun, case: str) -> bool:
    return case in plain.cases and plain.cases[case].passed


def analysed(draft: DraftRelease) -> ProvedRelease:
    homework = Homework(draft)
    public = public_names(homework)
    prepared = stand_ins(homework, public)
    questions = tuple(
        replace(
            q,
            defines=tuple(sorted(homework.questions[q.name].solution.binds & public)),
            stand_in=prepared[q.name],
        )
        for q in draft.questions
    )
    candidate = ProvedRelease(**asdict(draft))
    return _with_trusted(replace(candidate, questions=questions, preload=(*modules_of(draft),)), {})


def _with_trusted(release: ProvedRelease, unlike: Mapping[str, list[str]]) -> ProvedRelease:
    homework = Homework(release)
    questions = []
    for question in release.questions:
        name = question.name
        source, names = trusted_for(homework, homework.questions[name], unlike.get(name, ()))
        trusting = replace(question, trusted_source=source, trusted_names=names)
        questions.append(question if question.in_process else trusting)
    return replace(release, questions=tuple(questions))


def _with_cases(release: ProvedRelease, changes: Any) -> ProvedRelease:
    questions = tuple(
        replace(q, cases=tuple(replace(case, **changes(case.name)) for case in q.cases))
        for q in release.questions
    )
    return replace(release, questions=questions)


def _cases_of(outcome: ReplayOutcome) -> dict[str, CaseOutcome]:
    return {name: case for cases in outcome.cases.values() for name, case in cases.items()}
