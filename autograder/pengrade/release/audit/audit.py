"""Audit one release: grade every probe, and keep what each one shows."""

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from msgspec.structs import replace

from pengrade.grading.grader import Grader
from pengrade.grading.processes.client import LaneSource
from pengrade.records import Job, ProvedRelease, Question, Report, Result
from pengrade.release.audit.catalogue import Catalogue, Equivalent
from pengrade.release.audit.mutants import Mutant, mutants_of
from pengrade.release.audit.probes import SURVIVED, Probe, Probes
from pengrade.release.audit.survivors import Survivor, examine


@dataclass(frozen=True)
class Verdict:
    probe: Probe
    # Empty when the grader did as it should.
    complaint: str = ""
    # There was no grade, so nothing is known about the tests.
    ungraded: bool = False
    # The catalogue names this mutant, or the untested thing that it alters.
    set_aside: bool = False
    # A public case failed, so a student would have been warned.
    caught_in_public: bool = False
    # For a mutant that kept full marks, and that the catalogue does not name.
    survivor: Survivor | None = None

    @property
    def is_left_out(self) -> bool:
        return bool(self.survivor and self.survivor.harmless)

    @property
    def untested(self) -> str:
        return self.survivor.untested if self.survivor else ""


@dataclass
class Audit:
    release: ProvedRelease
    questions: list[Question]
    verdicts: list[Verdict] = field(default_factory=list)
    # (question, sentence) for faults that no probe stands for, such as a stale entry.
    remarks: list[tuple[str, str]] = field(default_factory=list)
    has_mutated: bool = False

    @property
    def problem_count(self) -> int:
        faults = [verdict for verdict in self.verdicts if verdict.complaint]
        things = [(v.probe.question, v.untested) for v in faults if v.untested]
        return len(self.remarks) + len(faults) - len(things) + len(set(things))

    @property
    def unmutated(self) -> list[str]:
        """The questions with no mutant, or none but an answer dropped whole, which is a blank."""
        mutated = {
            verdict.probe.question
            for verdict in self.verdicts
            if (mutant := verdict.probe.mutant)
            and not isinstance(mutant.change.replacement, ast.Pass)
        }
        return [q.name for q in self.questions if self.has_mutated and q.name not in mutated]

    def require_public_share(self, percent: int) -> None:
        wrong = [verdict for verdict in self.verdicts if verdict.probe.kind == "wrong"]
        missed = [f"{v.probe.question}: {v.probe.name}" for v in wrong if not v.caught_in_public]
        if 100 * (len(wrong) - len(missed)) < percent * len(wrong):
            heading = f"Public checks catch less than {percent}% of the wrong answers. They pass:"
            self.remarks.append(("", "\n  ".join([heading, *missed])))


def audit_release(
    release: ProvedRelease,
    catalogue: Catalogue,
    grader: Grader,
    *,
    lanes: LaneSource,
    only: Collection[str] = (),
    solution_checks_only: bool = False,
) -> Audit:
    questions = [q for q in release.autograded if not only or q.name in only]
    audit, probes = Audit(release, questions), Probes(release)
    audit.remarks += [
        (question.name, f"{case.name} passes with the question unanswered.")
        for question in questions
        for case in question.cases
        if case.passes_blank
    ]
    batch = [probes.solution(), probes.blank_handout()]
    batch += [probe for question in questions for probe in probes.blank_alone(question)]
    if solution_checks_only:
        audit.verdicts += _verdicts(grader, batch)
        return audit
    names = {question.name for question in questions}
    batch += [
        probes.catalogued(entry, catalogue.wrong)
        for entry in (*catalogue.wrong, *catalogue.right)
        if entry.question in names
    ]
    audit.verdicts += _verdicts(grader, batch)

    mutants = [probes.mutant(q.name, m) for q in questions for m in mutants_of(release, q.name)]
    equivalents = [entry for entry in catalogue.equivalent if entry.question in names]
    untested = [(e.question, e.name) for e in catalogue.untested if e.question in names]
    survivors: dict[str, list[Probe]] = {}
    caught: list[Mutant] = []
    for verdict in _mutant_verdicts(grader, mutants, questions, probes.solution().job):
        if verdict.ungraded:
            audit.verdicts.append(verdict)
        elif any(_names(entry, verdict.probe) for entry in equivalents):
            stale = "It is listed as equivalent, yet the tests reject it. Mend them, or the entry."
            complaint = "" if verdict.complaint else stale
            audit.verdicts.append(Verdict(verdict.probe, complaint, set_aside=True))
        elif verdict.complaint:
            survivors.setdefault(verdict.probe.question, []).append(verdict.probe)
        else:
            audit.verdicts.append(verdict)
            caught += filter(None, [verdict.probe.mutant])
    for question in (q for q in questions if q.name in survivors):
        # In the order of the code, whichever was graded first.
        own = sorted(survivors[question.name], key=mutants.index)
        examined = examine(release, question, [p.mutant for p in own if p.mutant], caught, lanes)
        for probe, survivor in zip(own, examined, strict=True):
            set_aside = (question.name, survivor.untested) in untested
            complaint = "" if survivor.harmless or set_aside else SURVIVED
            audit.verdicts.append(Verdict(probe, complaint, set_aside=set_aside, survivor=survivor))
    audit.has_mutated = True
    audit.remarks += _vanished(equivalents, mutants)
    things = {(verdict.probe.question, verdict.untested) for verdict in audit.verdicts}
    audit.remarks += [
        (name, f"Stale [[untested]]: {thing} is tested now, or gone. Remove the entry.")
        for name, thing in untested
        if (name, thing) not in things
    ]
    return audit


def _names(entry: Equivalent, probe: Probe) -> bool:
    is_its_question = entry.question == probe.question
    return is_its_question and bool(probe.mutant and probe.mutant.is_called(entry.name, entry.line))


def _mutant_verdicts(
    grader: Grader, mutants: Sequence[Probe], questions: Sequence[Question], solution: Job
) -> Iterator[Verdict]:
    """Stop each at its first failed case, and grade it in full where that proves too little."""
    by_name = {question.name: question for question in questions}
    controls = [replace(solution, only=(name,)) for name in by_name]
    jobs = [replace(job, until_failure=True) for job in (*controls, *(m.job for m in mutants))]
    results = _results(grader, jobs)
    # A question whose very solution needs a repair would seem to catch every mutant.
    sound = {
        name
        for name, result in zip(by_name, results, strict=False)
        if result.status == "graded" and all(c.passed for c in result.full.questions[0].cases)
    }
    doubtful = []
    for mutant, result in zip(mutants, results[len(controls) :], strict=True):
        if result.status != "graded" or (
            mutant.question in sound and _is_conclusive(by_name[mutant.question], result.full)
        ):
            yield _verdict(mutant, result)
        else:
            doubtful.append(mutant)
    yield from _verdicts(grader, doubtful)


def _is_conclusive(question: Question, report: Report) -> bool:
    """Not if it stopped at a case that is worth nothing: the rest might all have passed."""
    if len(report.questions) > 1:
        return False
    outcomes = zip(question.cases, report.questions[0].cases, strict=True)
    failed = next((case for case, outcome in outcomes if not outcome.passed), None)
    return failed is None or failed.points > 0 or question.all_or_nothing


def _verdicts(grader: Grader, probes: Sequence[Probe]) -> list[Verdict]:
    return list(map(_verdict, probes, _results(grader, [probe.job for probe in probes])))


def _verdict(probe: Probe, result: Result) -> Verdict:
    if result.status != "graded":
        return Verdict(probe, f"It was not graded ({result.status}). {result.cause}", ungraded=True)
    cases = (case for question in result.full.questions for case in question.cases)
    warned = any(not case.passed and not case.hidden for case in cases)
    return Verdict(probe, probe.complaint(result.full), caught_in_public=warned)


def _results(grader: Grader, jobs: Sequence[Job]) -> list[Result]:
    keyed = (replace(job, key=str(number)) for number, job in enumerate(jobs))
    results = dict(grader.grade(keyed))
    return [results[str(number)] for number in range(len(jobs))]


def _vanished(entries: Sequence[Equivalent], mutants: Sequence[Probe]) -> Iterator[tuple[str, str]]:
    for entry in entries:
        names = [mutant.name for mutant in mutants if mutant.question == entry.question]
        if any(_names(entry, mutant) for mutant in mutants):
            continue
        if entry.name in names:
            yield entry.question, f"Stale [[equivalent]]: the line {entry.line!r} has changed."
        else:
            close = get_close_matches(entry.name, names, n=1)
            advice = f"Did you mean {close[0]!r}?" if close else "Remove the entry."
            yield entry.question, f"Stale [[equivalent]]: no mutant is {entry.name!r}. {advice}"
