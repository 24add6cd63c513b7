"""Turn one check's outcomes into a question's result, by the rules that keep replays honest."""

from collections.abc import Collection, Mapping, Sequence
from textwrap import dedent

from pengrade.failures import INHERITED, NOT_RUN, PROVES_NOTHING
from pengrade.grading.homework import HandoutQuestion
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.calls import with_calls_followed
from pengrade.grading.locate.guesses import Guess
from pengrade.grading.replay import CaseOutcome, Run
from pengrade.grading.replays.slicing import exchanged_in, runs_in
from pengrade.grading.replays.trials import Trial
from pengrade.notebooks.names import Names
from pengrade.notebooks.python import Statement, parse_cell
from pengrade.points import add_points, question_score
from pengrade.records import Case, CaseResult, Question, QuestionResult


def score_check(
    question: Question,
    cases: Sequence[Case],
    outcomes: Mapping[str, CaseOutcome],
    *,
    needs_proof: bool = False,
    inherited: Collection[str] = (),
    saw_solutions: bool = False,
    repairs: tuple[str, ...] = (),
) -> QuestionResult:
    """With `needs_proof`, cases that a blank passes count only beside one that it does not.

    The `inherited` cases earn nothing, and read the same whether they passed or not.
    """
    outcomes = {name: outcome for name, outcome in outcomes.items() if name not in inherited}
    passed = [case for case in cases if case.name in outcomes and outcomes[case.name].passed]
    discounted = needs_proof and all(case.passes_blank for case in passed)
    results = []
    for case in cases:
        outcome = outcomes.get(case.name)
        if case.name in inherited:
            results.append(CaseResult(case.name, case.hidden, False, INHERITED))
        elif outcome is None or (outcome.passed and discounted):
            message = NOT_RUN if outcome is None else PROVES_NOTHING
            results.append(CaseResult(case.name, case.hidden, False, message))
        else:
            results.append(_case_result(case, outcome, saw_solutions))
    names = {result.name for result in results if result.passed}
    if len(cases) == len(question.cases):
        score, possible = question_score(question, names), question.points
    else:
        possible = round(sum(case.points for case in cases), 6)
        score = round(sum(case.points for case in cases if case.name in names), 6)
    failed = (case for case in cases if case.name in outcomes and case not in passed)
    partial = [min(outcomes[case.name].earned, case.points) for case in failed]
    if any(partial) and not question.all_or_nothing:
        score = add_points([score, *partial])
    return QuestionResult(question.name, score, possible, tuple(results), repairs=repairs)


def sets_what_the_blank_does(
    question: HandoutQuestion, cases: Sequence[Case], trial: Trial, position: int
) -> bool:
    """Where deleting the blank passes every case, this is the only proof of an answer."""
    wanted = question.blank.replaces & question.tested
    if not (wanted or question.parts) or not all(case.passes_blank for case in cases):
        return False
    own = (run.definition for run in runs_in(trial.steps[:position]) if run.author == "student")
    written = {(each.file, each.name) for each in own if each}
    return all((part.file, part.name) in written for part in question.parts) and wanted <= {
        name
        for run, statement in trial.finished_statements(position)
        if (run.author, run.question) == ("student", question.name)
        for name in statement.names.binds
    }


def last_setters(
    question: HandoutQuestion, trial: Trial, position: int
) -> dict[str, tuple[Run, Statement]]:
    lines = [*trial.finished_statements(position)]
    followed = with_calls_followed([statement for _, statement in lines])
    return {
        name: (run, statement)
        for (run, _), statement in zip(lines, followed, strict=True)
        for name in statement.names.changes & (question.answer_names or question.tested)
    }


def stands_alone(question: HandoutQuestion, trial: Trial, position: int) -> bool:
    """The student's own code set each answer name, with no stand-in's value and no error."""
    before = runs_in(trial.steps[:position])
    stood_in = {n for r in before if r.author == "stand-in" for n in parse_cell(r.text).names.binds}
    own = [run for run in before if (run.author, run.question) == ("student", question.name)]
    names = Names.of_sequence(parse_cell(run.text).names for run in own)
    return (
        question.answer_names <= names.changes
        and stood_in.isdisjoint(names.reads | names.reads_later)
        and not any(trial.steps[error.step] in own for error in (*trial.errors, *trial.cut))
    )


def rival_in(layout: Layout, question: HandoutQuestion, trial: Trial, position: int) -> str:
    """Where the guess that this check saw is, if it is not the one that counts."""
    if rivals := layout.answers[question.name].rivals:
        setters = last_setters(question, trial, position).values()
        if seen := rivals & {Guess(run.cell or 0, line.text) for run, line in setters}:
            return f"in cell {min(seen).cell + 1}"
    return _rival_in_file(layout, question, trial, position)


def _rival_in_file(layout: Layout, question: HandoutQuestion, trial: Trial, position: int) -> str:
    """A constant's last value counts, so it is a rival that shows when that one is left out."""
    left_out = {(d.file, d.name) for d in exchanged_in(trial.steps[:position]) if not d.text}
    own = {question.name, *question.hosts}
    for part in layout.homework.parts if left_out else ():
        solved = (parse_cell(dedent(each.text)) for each in part.stand_in if each.name == part.name)
        is_function = any(s.is_definition for code in solved for s in code.statements)
        if not (is_function or own.isdisjoint(part.questions)):
            for line in layout.copies[part.file].overwriting(part.name):
                if (part.file, f"line {line}") in left_out:
                    return f"that line {line} of {part.file} overwrites"
    return ""


def void(result: QuestionResult, why: str) -> QuestionResult:
    """A result that earns nothing, and reads the same whether its cases passed or not."""
    cases = tuple(CaseResult(case.name, case.hidden, False, why) for case in result.cases)
    return QuestionResult(result.name, 0, result.possible, cases)


def is_full(result: QuestionResult) -> bool:
    return all(case.passed for case in result.cases)


def rank(result: QuestionResult) -> tuple[float, int, int]:
    """Orders a question's results: by points, then cases passed, then how much they explain."""
    return (
        result.score,
        sum(case.passed for case in result.cases),
        sum(case.message != NOT_RUN for case in result.cases),
    )


def passes_more(result: QuestionResult, other: QuestionResult) -> bool:
    return rank(result)[:-1] > rank(other)[:-1]


def _case_result(case: Case, outcome: CaseOutcome, saw_solutions: bool) -> CaseResult:
    if outcome.passed:
        return CaseResult(case.name, case.hidden, passed=True)
    # Anything but a fixed string could carry a solution's text or values to the student.
    message = outcome.hint if saw_solutions else outcome.message
    parts = [part for part in (message, case.failure_message) if part]
    is_hint = bool(parts) and message == outcome.hint
    return CaseResult(case.name, case.hidden, False, "\n".join(parts), is_hint)
