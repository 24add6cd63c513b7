"""Run a draft release plainly and then through the real grader, and complete it from both."""

from collections.abc import Iterable, Iterator, Mapping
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
from pengrade.grading.replay import CaseOutcome, Check, Perform, Replay, ReplayOutcome
from pengrade.grading.replays.accidents import EXPLANATIONS, Accidents
from pengrade.grading.replays.trials import TrialRunner
from pengrade.records import DraftRelease, Job, ProvedRelease, Reach
from pengrade.release.prove.blanks import cases_a_blank_passes
from pengrade.release.prove.preload import imported_modules, modules_of
from pengrade.release.prove.stand_ins import public_names, stand_ins
from pengrade.release.prove.supplied import trusted_for

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Finding:
    """A case that the solution does not pass."""

    case: str
    message: str
    fails: Literal["plainly", "across the boundary", "alone", "for a name"] = "plainly"
    imitated: str = ""


@dataclass(frozen=True)
class PlainRun:
    """The solution and every test in one process, which is what a test means."""

    release: ProvedRelease
    files: Files
    cases: dict[str, CaseOutcome]

    def output_of(self, case: str) -> str | None:
        """What a doctest printed, unless it raised."""
        outcome = self.cases.get(case)
        return None if not outcome or outcome.output.startswith("Traceback") else outcome.output


@dataclass
class Proof:
    release: ProvedRelease
    failures: list[Finding] = field(default_factory=list)
    passed_by_blank: list[str] = field(default_factory=list)


class Prover:
    def __init__(self, preload_from: Iterable[str] = (), lanes: LaneSource | None = None) -> None:
        self.warm = lanes or WarmProcess(imported_modules(preload_from))
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self._cleanup.enter_context(self.warm)
        return self

    def __exit__(self, *_exception: object) -> None:
        self._cleanup.close()

    def run_plainly(self, draft: DraftRelease, student_files: Files) -> PlainRun:
        release = _analysed(draft)
        outcome = self._survey(release, student_files, plain=True)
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
        )
        return PlainRun(release, student_files, _cases_of(outcome))

    def prove(self, plain: PlainRun, settled: DraftRelease) -> Proof:
        """`settled` has the tests as they are released, with their expectations."""
        tests = {case.name: case for question in settled.questions for case in question.cases}
        release = _with_cases(
            plain.release, lambda name: {"source": tests[name].source, "reach": Reach.ATTRIBUTES}
        )
        seen = _cases_of(self._survey(release, plain.files))
        reaches = {name: case.reach for name, case in seen.items() if case.passed}
        release = _with_cases(release, lambda name: {"reach": reaches.get(name, Reach.OPERATORS)})
        with ThreadPoolExecutor(1) as beside:
            blanks = beside.submit(self._passed_by_blank, release)
            lost = self._lost_by_solution(release, plain.files)
        failed_plainly = any(
            plain.output_of(name) is None if case.kind == "doctest" else not _passed(plain, name)
            for name, case in tests.items()
        )
        if (lost or failed_plainly) and (failures := self._explained(release, plain, seen, lost)):
            return Proof(release, failures)
        passed = blanks.result()
        return Proof(
            _with_cases(release, lambda name: {"passes_blank": name in passed}),
            passed_by_blank=[name for name in tests if name in passed],
        )

    def _passed_by_blank(self, release: ProvedRelease) -> set[str]:
        with self._performer(release) as perform:
            homework = Homework(release)
            runner = TrialRunner(homework, perform, {}, Accidents(homework))
            return cases_a_blank_passes(homework, runner)

    @contextmanager
    def _performer(self, release: ProvedRelease) -> Iterator[Perform]:
        def perform(replay: Replay) -> ReplayOutcome:
            try:
                lane.send(replay)
                return msgspec.msgpack.decode(lane.connection.recv_bytes(), type=ReplayOutcome)
            except (EOFError, ConnectionError) as error:
                raise PengradeError(f"The judge died while running {release.name}.") from error

        with closing(Lane(self.warm, release, "if available")) as lane:
            yield perform

    def _survey(self, release: ProvedRelease, files: Files, plain: bool = False) -> ReplayOutcome:
        steps = steps_of(release, solved_submission(release))
        with self._performer(release) as perform:
            outcome = perform(Replay(tuple(steps), dict(files), survey=True, plain=plain))
        if outcome.fatal:
            step = steps[outcome.fatal.step]
            if not isinstance(step, Check):
                first_line = step.source.strip().partition("\n")[0]
                raise PengradeError(
                    f"The solution of {release.name} {EXPLANATIONS[outcome.fatal.cause]} in the "
                    f"cell that begins {first_line!r}. Mend it, or raise [limits] in pengrade.toml."
                )
        return outcome

    def _lost_by_solution(self, release: ProvedRelease, files: Files) -> dict[str, str]:
        """Grade the solution exactly as a student's notebook would be. Messages by failed case."""
        solution = replace(solved_submission(release), files=dict(files))
        names = tuple(question.name for question in release.autograded)
        with LocalGrader(release, policy="if available", warm=self.warm) as grader:
            ((_, result),) = grader.grade([Job("", solution, only=names)])
        if result.status != "graded":
            raise PengradeError(f"The solution of {release.name} was not graded. {result.cause}")
        return {c.name: c.message for q in result.full.questions for c in q.cases if not c.passed}

    def _explained(
        self,
        release: ProvedRelease,
        plain: PlainRun,
        seen: Mapping[str, CaseOutcome],
        lost: Mapping[str, str],
    ) -> list[Finding]:
        """Run the finished tests plainly, to tell the master's faults from the boundary's."""
        outcome = self._survey(release, plain.files, plain=True)
        plainly, findings = _cases_of(outcome), []
        errors = "".join(f"\nAn earlier cell raised {e.message}" for e in outcome.errors[:1])
        for question, name in ((q, case.name) for q in release.questions for case in q.cases):
            truth, across = plainly.get(name), seen.get(name, CaseOutcome(False))
            if outcome.fatal and outcome.fatal.case == name:
                findings.append(Finding(name, f"It {EXPLANATIONS[outcome.fatal.cause]}."))
            elif truth and not truth.passed:
                lacks = truth.lacks_a_name and not errors
                message = truth.message + errors
                findings.append(Finding(name, message, "for a name" if lacks else "plainly"))
            elif not truth or name not in lost:
                continue
            elif across.passed or set(question.by_hand) & set(across.barred):
                findings.append(Finding(name, lost[name] + errors))
            elif question.in_process:
                findings.append(Finding(name, across.message or lost[name], "alone"))
            else:
                findings.append(Finding(name, lost[name], "across the boundary", across.imitated))
        return findings


def _passed(plain: PlainRun, case: str) -> bool:
    return case in plain.cases and plain.cases[case].passed


def _analysed(draft: DraftRelease) -> ProvedRelease:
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
