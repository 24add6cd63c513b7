"""A regrade from a journal gives what grading afresh does, with less work."""

from contextlib import closing
from functools import partial

import msgspec
import pytest
from msgspec.structs import replace

from pengrade.backends.local import LocalGrader
from pengrade.grading.homework import Homework
from pengrade.grading.processes.client import Lane, WarmProcess
from pengrade.grading.replay import Check, ReplayOutcome
from pengrade.grading.replays.reports import grade, recall
from pengrade.records import Job
from tests.helpers import toy
from tests.helpers.changes import CHANGES, DRAFTS, RELEASE, SIDE_EFFECTS, SOLVED, with_case
from tests.helpers.drafts import Draft, lost


@pytest.fixture(scope="module")
def graded():
    """`graded(release, drafts, journals)` gives each result, with the replays that it took."""

    def perform(lane, replays, replay):
        replays.append(replay)
        lane.send(replay)
        return msgspec.msgpack.decode(lane.connection.recv_bytes(), type=ReplayOutcome)

    def results(release, jobs):
        with closing(Lane(warm, release, "required")) as lane:
            for draft, journal in jobs:
                replays, job = [], Job("", draft.submission, journal=journal)
                perform_here = partial(perform, lane, replays)
                yield grade(Homework(release), job, lambda p=perform_here: p), replays

    with WarmProcess(["numpy"]) as warm:
        yield lambda release, *jobs: list(results(release, jobs))


def regraded(graded, before, after, draft):
    [(first, _)] = graded(before, (draft, b""))
    (again, replays), (afresh, _) = graded(after, (draft, first.journal), (draft, None))
    assert replace(again, journal=b"") == afresh
    return first, again, replays


def checked(replays):
    return [[s.question for s in replay.steps if isinstance(s, Check)] for replay in replays]


def test_a_changed_test_runs_alone_on_the_cells_that_it_needs(graded):
    _, again, replays = regraded(graded, RELEASE, CHANGES["a stricter hidden test"], SOLVED)
    assert checked(replays) == [["half"]] and lost(again) == {}
    assert {"total", "mean", "last"}.isdisjoint(step.question for step in replays[0].steps)


@pytest.mark.slow
def test_a_mistake_elsewhere_is_not_searched_again(graded):
    draft, after = DRAFTS["a wrong total"], CHANGES["a stricter hidden test"]
    _, again, replays = regraded(graded, RELEASE, after, draft)
    assert checked(replays) == [["half"]] and lost(again) == {"total": 2}


@pytest.mark.slow
@pytest.mark.parametrize("change", ["points", "prose"])
def test_points_and_prose_need_no_replay(graded, change):
    draft, after = DRAFTS["a wrong total"], CHANGES[change]
    first, again, replays = regraded(graded, RELEASE, after, draft)
    assert replays == []
    assert recall(Homework(after), Job("", draft.submission, journal=first.journal)) == again
    assert recall(Homework(after), Job("", SOLVED.submission, journal=first.journal)) is None


@pytest.fixture(scope="module")
def first(graded):
    return [result for result, _ in graded(RELEASE, *((draft, b"") for draft in DRAFTS.values()))]


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES)
def test_any_change_and_its_undoing_give_what_grading_afresh_does(graded, first, change):
    drafts = DRAFTS.values()
    journals = [result.journal for result in first]
    again = graded(CHANGES[change], *zip(drafts, journals, strict=True))
    afresh = graded(CHANGES[change], *((draft, None) for draft in drafts))
    undone = graded(RELEASE, *zip(drafts, (result.journal for result, _ in again), strict=True))
    assert [replace(result, journal=b"") for result, _ in again] == [r for r, _ in afresh]
    assert [replace(r, journal=b"") for r, _ in undone] == [replace(r, journal=b"") for r in first]


@pytest.mark.slow
@pytest.mark.parametrize("effect", SIDE_EFFECTS)
def test_a_side_effect_on_a_later_question_is_seen_to_come_and_go(graded, effect):
    cause, witness = SIDE_EFFECTS[effect]
    quiet = with_case(RELEASE, "last", witness)
    noisy = with_case(quiet, "note", cause)
    for before, after in (quiet, noisy), (noisy, quiet):
        first, again, _ = regraded(graded, before, after, SOLVED)
        assert first.full != again.full
    # Nor may the later test, when it is the one to change, be run without its cause.
    regraded(graded, with_case(noisy, "last", "def test(last): pass"), noisy, SOLVED)


@pytest.mark.slow
def test_a_public_replay_is_never_recalled_from_one_that_had_a_hidden_case(graded):
    published = CHANGES["a hidden test made public"]
    _, _, replays = regraded(graded, RELEASE, published, DRAFTS["a wrong half"])
    assert ["half"] in checked(replays)
    [(first, _)] = graded(RELEASE, (DRAFTS["a spy"], b""))
    [(again, _)] = graded(CHANGES["a reworded hint"], (DRAFTS["a spy"], first.journal))
    assert "8642" in str(again.full) and "8642" not in str(again.public)


def test_what_a_check_found_does_not_depend_on_the_lanes_folder():
    cells = (toy.supplied("import aid", "imports"), *toy.RELEASE.cells)
    release = replace(toy.RELEASE, cells=cells, files={"aid.py": b"HERE = __file__"})
    journals = []
    for _ in range(2):
        with LocalGrader(release) as grader:
            ((_, result),) = grader.grade([Job("", Draft.solved(release).submission, journal=b"")])
        journals.append(result.journal)
    assert b"traceless" in journals[0]
    assert journals[0] == journals[1]
