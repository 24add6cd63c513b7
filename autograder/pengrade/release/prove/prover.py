"""Run a draft release through the real grader, and complete it with what that shows."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec
from msgspec.structs import asdict, replace

from pengrade.backends.local import LocalGrader
from pengrade.errors import PengradeError
from pengrade.grading.homework import Homework
from pengrade.grading.master_notebooks import solved_submission, steps_of
from pengrade.grading.processes.client import Lane, WarmProcess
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
    question: str
    case: str
    message: str


@dataclass
class Proof:
    release: ProvedRelease
    # The cases that the solution does not pass, and those that a blank does.
    failures: list[Finding] = field(default_factory=list)
    passed_by_blank: list[Finding] = field(default_factory=list)


class Prover:
    def __init__(self, preload_from: Iterable[str] = ()) -> None:
        self.warm = WarmProcess(imported_modules(preload_from))
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self._cleanup.enter_context(self.warm)
        return self

    def __exit__(self, *_exception: object) -> None:
        self._cleanup.close()

    def doctest_outputs(
        self, draft: DraftRelease, student_files: Files | None = None
    ) -> dict[str, str]:
        """What each doctest prints on the solution. One that raises is left out."""
        release = _with_cases(
            _without_by_hand(_analysed(draft)), lambda _: {"reach": Reach.OPERATORS}
        )
        cases = _cases_of(self._settle_trust(release, student_files)[1])
        return {name: c.output for name, c in cases.items() if not c.output.startswith("Traceback")}

    def prove(self, draft: DraftRelease, student_files: Files | None = None) -> Proof:
        release = _with_cases(_analysed(draft), lambda _: {"reach": Reach.ATTRIBUTES})
        release, survey = self._settle_trust(release, student_files)
        seen = _cases_of(survey)
        reaches = {
            name: case.reach if case.passed else Reach.OPERATORS for name, case in seen.items()
        }
        release = _with_cases(release, lambda name: {"reach": reaches.get(name, Reach.OPERATORS)})
        loaded = set(survey.modules)
        release = replace(release, preload=tuple(m for m in release.preload if m in loaded))
        if failures := list(self._solution_failures(release, student_files, survey)):
            return Proof(release, failures)
        with self._performer(release) as perform:
            homework = Homework(release)
            passed = cases_a_blank_passes(
                homework, TrialRunner(homework, perform, {}, Accidents(homework))
            )
        findings = [
            Finding(question.name, case.name, "passes while the question is unanswered")
            for question in release.questions
            for case in question.cases
            if case.name in passed
        ]
        return Proof(
            _with_cases(release, lambda name: {"passes_blank": name in passed}),
            passed_by_blank=findings,
        )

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

    def _settle_trust(
        self, release: ProvedRelease, files: Files | None
    ) -> tuple[ProvedRelease, ReplayOutcome]:
        """Survey the solution, and stop trusting the names that the judge gets wrong."""
        survey = self._survey(release, files)
        if any(survey.unlike.values()):
            release = _with_trusted(release, survey.unlike)
            survey = self._survey(release, files)
        return release, survey

    def _survey(self, release: ProvedRelease, files: Files | None) -> ReplayOutcome:
        steps = steps_of(release, solved_submission(release))
        with self._performer(release) as perform:
            outcome = perform(Replay(tuple(steps), dict(files or {}), survey=True))
        if outcome.fatal:
            step = steps[outcome.fatal.step]
            if not isinstance(step, Check):
                first_line = step.source.strip().partition("\n")[0]
                raise PengradeError(
                    f"The solution of {release.name} {EXPLANATIONS[outcome.fatal.cause]} in the "
                    f"cell that begins {first_line!r}. Mend it, or raise [limits] in pengrade.toml."
                )
        return outcome

    def _solution_failures(
        self, release: ProvedRelease, files: Files | None, survey: ReplayOutcome
    ) -> Iterator[Finding]:
        """Grade the solution exactly as a student's notebook would be."""
        solution = replace(solved_submission(release), files=dict(files or {}))
        names = tuple(question.name for question in release.autograded)
        with LocalGrader(release, policy="if available", warm=self.warm) as grader:
            ((_, result),) = grader.grade([Job("", solution, only=names)])
        if result.status != "graded":
            raise PengradeError(f"The solution of {release.name} was not graded. {result.cause}")
        errors = "".join(f"\nAn earlier cell raised {error.message}" for error in survey.errors[:1])
        for question in result.full.questions:
            for case in question.cases:
                if not case.passed:
                    yield Finding(question.name, case.name, case.message + errors)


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
        questions.append(replace(question, trusted_source=source, trusted_names=names))
    return replace(release, questions=tuple(questions))


def _with_cases(release: ProvedRelease, changes: Any) -> ProvedRelease:
    questions = tuple(
        replace(q, cases=tuple(replace(case, **changes(case.name)) for case in q.cases))
        for q in release.questions
    )
    return replace(release, questions=questions)


def _without_by_hand(release: ProvedRelease) -> ProvedRelease:
    return replace(release, questions=tuple(replace(q, by_hand=()) for q in release.questions))


def _cases_of(outcome: ReplayOutcome) -> dict[str, CaseOutcome]:
    return {name: case for cases in outcome.cases.values() for name, case in cases.items()}
