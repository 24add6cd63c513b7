"""Keep what a submission's replays showed, so that a regrade performs only what has changed.

The search itself always runs afresh, so new points, prose and rubrics need no more than this.
Where q5's tests have changed, a recorded replay is brought up to date by a short one:

    recorded    a = 1   check q1   b = 2   check q5   c = b + a   check q6
    short                          b = 2   check q5

That stands only if q5's check finds the same values in both and leaves no trace in either, and if
its unchanged cases say what they said before. Otherwise the whole replay is performed.
"""

import hashlib
import os
import sys
from collections.abc import Iterable, Mapping
from functools import cache

import msgspec
from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.replay import CaseOutcome, Check, Perform, Replay, ReplayOutcome, Run, Step
from pengrade.grading.replays.slicing import positions_for
from pengrade.grading.replays.unseen import unseen_in
from pengrade.notebooks.cases import python_of, strings_in
from pengrade.records import Case, MasterRelease, Question, Record, Release, Submission


class Entry(Record, frozen=True, array_like=True):
    # A digest of the replay but for its cases, and by position the digests of those.
    outline: bytes
    cases: dict[int, list[bytes]]
    # Its failures' messages that stood word for word in some test, which made them hints.
    hints: frozenset[str]
    outcome: ReplayOutcome


class _Heading(Record, frozen=True, array_like=True):
    # Digests of the machine with the submission, and of all the tests.
    setting: bytes = b""
    tests: bytes = b""


class _Saved(_Heading, frozen=True, array_like=True):
    entries: tuple[Entry, ...] = ()


class Tests:
    """What a release's cases do, whatever they are worth."""

    def __init__(self, homework: Homework) -> None:
        cases = [(q, case) for q in homework.release.questions for case in q.cases]
        self.digests = {(q.name, case.name): _case_digest(q, case) for q, case in cases}
        self.digest = _digest([*self.digests.values()])
        self.hidden = {self.digests[q.name, case.name] for q, case in cases if case.hidden}
        self.sentences = strings_in(*(source for _, case in cases for source in python_of(case)))
        self.machine = _digest((sys.version, sorted(_installed())))


tests_of = cache(Tests)


def groundwork(release: Release) -> Release:
    """The part of a release that any replay may depend on. A journal lasts as long as this does."""
    # The worker watches every question's barred functions, and the judge runs the master's imports.
    barred = (Question("", by_hand=q.by_hand) for q in release.questions if q.by_hand)
    bare = replace(release, questions=(*barred,), points_possible=None, score_threshold=None)
    if isinstance(bare, MasterRelease):
        code = (c for c in bare.cells if c.handout.kind == "code" and c.role != "otter")
        bare = replace(
            bare, cells=(*(replace(c, handout=replace(c.handout, id="")) for c in code),)
        )
    return replace(bare, show_hidden=False)


def has_same_tests(homework: Homework, saved: bytes) -> bool:
    return msgspec.msgpack.decode(saved, type=_Heading).tests == tests_of(homework).digest


class Journal:
    def __init__(self, homework: Homework, submission: Submission, saved: bytes) -> None:
        self._homework, self._tests = homework, tests_of(homework)
        self._setting = _digest((self._tests.machine, submission))
        earlier = msgspec.msgpack.decode(saved, type=_Saved) if saved else _Saved()
        self._earlier = earlier.entries if earlier.setting == self._setting else ()
        self._entries: list[Entry] = []
        # Several recorded replays often need the same short one.
        self._short: dict[tuple[bool, bytes], ReplayOutcome] = {}

    def saved(self) -> bytes:
        # Recalled replays cost no time, so a regrade would get further than a first grading does.
        if any(e.outcome.fatal and e.outcome.fatal.cause == "budget" for e in self._entries):
            return b""
        return msgspec.msgpack.encode(_Saved(self._setting, self._tests.digest, (*self._entries,)))

    def perform(self, perform: Perform, replay: Replay) -> ReplayOutcome:
        replay, digests = replace(replay, watched=True), self._tests.digests
        cases = {
            position: [digests[step.question, name] for name in step.cases]
            for position, step in enumerate(replay.steps)
            if isinstance(step, Check)
        }
        # What a worker that saw a hidden input said must never pass for a public replay's word.
        is_public = all(map(self._tests.hidden.isdisjoint, cases.values()))
        outline = _digest(([*map(_outline, replay.steps)], replace(replay, steps=()), is_public))

        def changes(entry: Entry) -> list[int]:
            return [n for n in cases if n < entry.outcome.reached and entry.cases[n] != cases[n]]

        alike = (
            entry
            for entry in self._earlier
            if entry.outline == outline and entry.hints == self._hints_in(entry.outcome)
        )
        outcome = None
        if entry := min(alike, key=lambda entry: len(changes(entry)), default=None):
            outcome = self._updated(entry, changes(entry), replay, perform, is_public)
        outcome = outcome or perform(replay)
        self._entries.append(Entry(outline, cases, self._hints_in(outcome), outcome))
        return outcome

    def _updated(
        self, entry: Entry, changed: list[int], replay: Replay, perform: Perform, is_public: bool
    ) -> ReplayOutcome | None:
        """The outcome with these checks run again, unless anything else might have moved too."""
        earlier = entry.outcome
        if not changed:
            return earlier
        # Any case may have had a share in using up memory or the disk.
        if changed - earlier.traceless.keys() or (earlier.fatal and earlier.fatal.cause != "time"):
            return None
        # The time that a check or a skipped cell takes may lie between two readings of a clock.
        if unseen_in(self._homework).is_timed(replay):
            return None
        kept = positions_for(self._homework, replay.steps, changed)
        steps = tuple(replay.steps[position] for position in kept)
        key = (is_public, _digest(([*map(_gist, steps)], replay.files)))
        if key not in self._short:
            self._short[key] = perform(replace(replay, steps=steps, stop_after=""))
        short, cases, traceless = self._short[key], dict(earlier.cases), dict(earlier.traceless)
        for position in changed:
            place, before = kept.index(position), earlier.cases[position]
            if place not in short.traceless:
                return None
            cases[position], traceless[position] = short.cases[place], short.traceless[place]
            moved = (
                self._tests.digests[steps[place].question, name]
                for name, case in cases[position].items()
                if case != before.get(name)
            )
            if (
                not traceless[position].items() <= earlier.traceless[position].items()
                or any(digest in entry.cases[position] for digest in moved)
                or (replay.stop_after and _ending(cases[position]) != _ending(before))
            ):
                return None
        return replace(earlier, cases=cases, traceless=traceless)

    def _hints_in(self, outcome: ReplayOutcome) -> frozenset[str]:
        messages = (case.message for cases in outcome.cases.values() for case in cases.values())
        return frozenset(self._tests.sentences.intersection(messages))


def _ending(cases: Mapping[str, CaseOutcome]) -> tuple[bool, set[str]]:
    """All that decides whether a replay stops at a check."""
    barred = {entry for case in cases.values() for entry in case.barred}
    return all(case.passed for case in cases.values()), barred


def _gist(step: Step) -> Step:
    """Whether a cell went on after a failure shows in the fingerprints."""
    return replace(step, keeps_going=False) if isinstance(step, Run) else step


def _outline(step: Step) -> Step:
    # Prose that is added to the handout moves every later slot.
    return replace(step, slot=None) if isinstance(step, Run) else replace(step, cases=())


def _case_digest(question: Question, case: Case) -> bytes:
    supplied = question.trusted_source, question.trusted_names, question.changed_attributes
    rules = question.name, question.by_hand, question.in_process
    return _digest((case.name, case.kind, case.source, case.hidden, case.reach, rules, supplied))


def _installed() -> Iterable[str]:
    """Each library's name and version."""
    folders = (folder for folder in sys.path if folder.endswith("-packages"))
    listed = (os.listdir(folder) for folder in folders if os.access(folder, os.R_OK))
    return {name for names in listed for name in names if name.endswith("-info")}


def _digest(value: object) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(value, order="deterministic")).digest()[:12]
