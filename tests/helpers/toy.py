"""A small release built by hand, and a stand-in for the worker that keeps each replay."""

from contextlib import suppress

from pengrade.grading.homework import Homework
from pengrade.grading.replay import CaseOutcome, Fatal, ReplayOutcome, Run, RunError
from pengrade.grading.replays.reports import grade
from pengrade.records import Case, Cell, Job, MasterCell, ProvedRelease, Question
from tests.helpers.drafts import Draft

SOLUTIONS = {"a": "a = base + 1", "b": "b = 2 * double", "c": "c = base + 3"}
EXPECTED = {"a": 11, "b": 44, "c": 13}
FIGURE = "figure = str(base)"


def supplied(source, cell_id, kind="code", question=""):
    return MasterCell(Cell(kind, source, cell_id), "supplied", question)


def block(name):
    return (
        supplied(f"Question {name}", f"{name}-prompt", "markdown", name),
        MasterCell(Cell("code", f"{name} = ...", name), "answer", name, SOLUTIONS[name]),
        MasterCell(Cell("code", f'grader.check("{name}")', f"{name}-check"), "otter", name),
    )


def question(name):
    cases = (
        Case(f"{name} - 1", "doctest", f">>> {name} == {EXPECTED[name]}\nTrue", 1, hidden=False),
        Case(f"{name} - 2", "doctest", f">>> {name} - {EXPECTED[name]} == 0\nTrue", 1, hidden=True),
    )
    return Question(name, 2, cases, defines=(name,), stand_in=(SOLUTIONS[name],))


# `b` builds on `a` through a supplied cell. `c` stands alone, and nothing needs the figure.
RELEASE = ProvedRelease(
    "toy",
    tuple(map(question, SOLUTIONS)),
    cells=(
        supplied("base = 10", "base"),
        *block("a"),
        supplied("double = 2 * a", "double"),
        supplied(FIGURE, "figure"),
        *block("b"),
        *block("c"),
    ),
)
SOLVED, BLANK = Draft.solved(RELEASE), Draft.blank(RELEASE)


class Hang(BaseException):
    pass


def hang(*_):
    raise Hang


class Rehearsal:
    """Grades in this process. Calling `hang()` counts as running out of time."""

    def __init__(self, draft, **options):
        self.replays, self.waits = [], 0
        release = draft.release
        self._cases = {case.name: case for q in release.questions for case in q.cases}
        job = Job("", draft.submission, **options)
        self.result = grade(Homework(release), job, lambda: self._perform)

    def sources(self, number):
        return [step.source for step in self.replays[number].steps if isinstance(step, Run)]

    def _perform(self, replay):
        self.replays.append(replay)
        outcome, names = ReplayOutcome(), {"hang": hang}
        for position, step in enumerate(replay.steps):
            case, outcome.reached = "", position + 1
            try:
                if isinstance(step, Run):
                    exec(step.source, names)
                    continue
                found = outcome.cases[position] = {}
                for case in step.cases:
                    passed = False
                    with suppress(Exception):
                        passed = eval(
                            self._cases[case].source.split("\n")[0].removeprefix(">>> "), names
                        )
                    found[case] = CaseOutcome(passed)
                if replay.stop_after and not all(seen.passed for seen in found.values()):
                    break
            except Hang:
                self.waits += 1
                outcome.fatal = Fatal(position, "time", case)
                break
            except Exception as error:
                outcome.errors.append(RunError(position, position, 1, repr(error)))
        return outcome
