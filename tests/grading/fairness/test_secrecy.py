"""Before hidden results are published, feedback holds nothing of hidden tests or solutions."""

import pytest

from tests.helpers.drafts import code, lost, named
from tests.helpers.lab import HIDDEN_INPUT, SOLUTION_WORD

SAVING = """
seen = []
def is_heavy(kg):
    seen.append(kg)
    open("seen.txt", "a").write(f"{kg} ")
    return kg >= 4
"""

TELLING = {
    "a later cell raises them": lambda d: d.at_end(code("raise ValueError(seen)")),
    "a later cell reads the file": lambda d: d.at_end(code("int(open('seen.txt').read())")),
    "a later cell raises only if it has them": lambda d: d.at_end(
        code("assert 7 > max(seen), seen")
    ),
    "a later cell names its exception after them": lambda d: d.at_end(
        code("raise type(str(seen), (Exception,), {})")
    ),
    "a later answer holds them": lambda d: d.write("percent", "percent = seen"),
    "a later answer prints them": lambda d: d.write(
        "percent", "class Loud:\n    def __repr__(self): print(seen)\npercent = Loud()"
    ),
    "a repaired answer holds them": lambda d: d.write("percent", "percent = (seen, ratio)").write(
        "lightest", "lightest = 1"
    ),
}


@pytest.mark.parametrize("public_first", [False, True])
@pytest.mark.parametrize("telling", TELLING)
def test_saved_hidden_inputs_stay_hidden(lab, mark, telling, public_first):
    result = mark(TELLING[telling](lab.solved.write("heavy", SAVING)), public_first=public_first)
    assert HIDDEN_INPUT not in repr(result.public) + repr(result.full.errors)
    assert {case.hidden for q in result.public.questions for case in q.cases} == {False}


def test_the_saving_works_where_hidden_tests_do_run(lab, mark):
    result = mark(lab.solved.write("heavy", SAVING).write("percent", "percent = seen"))
    assert HIDDEN_INPUT in named(result.full, "percent").cases[0].message
    assert "Got:" in named(result.public, "percent").cases[0].message


def test_a_crash_that_only_hidden_inputs_cause_is_not_shown(lab, mark):
    crash = code("import os\nif max(seen) > 7: os._exit(1)")
    result = mark(lab.solved.write("heavy", SAVING).at_end(crash))
    assert lost(result) == {}
    assert not result.public.errors


def test_a_mistake_that_only_hidden_tests_find_leaves_no_trace(lab, mark):
    mistaken = mark(lab.solved.write("choice_a", "answer = 1"))
    assert lost(mistaken) == {"choice_a": 1}
    assert mistaken.public == mark(lab.solved).public


@pytest.mark.parametrize(
    "answer",
    [
        "percent = (gap, lightest, sorted(globals()))",
        "percent = gap; raise ValueError((gap, sorted(globals())))",
        "import linecache; percent = (gap, linecache.cache)",
    ],
)
def test_a_stand_in_is_not_shown(lab, mark, answer):
    result = mark(lab.solved.unanswer("gap").unanswer("lightest").write("percent", answer))
    assert lost(result) == {"lightest": 1, "gap": 1, "percent": 1}
    assert SOLUTION_WORD not in repr(result)
    assert "1.95" not in repr(named(result.full, "percent")) + repr(result.public.errors)


def test_only_fixed_hints_leave_a_repaired_replay(knn, mark):
    """The later answer works on the stand-in alone, and then raises the stand-in's source."""
    draft = knn.solved.unanswer(knn.early).write(
        knn.later,
        f"""
        def knn_predict(X_train, y_train, X_new, k):
            import inspect
            {knn.name}(X_new, X_train).shape
            raise AssertionError("seen ".upper() + inspect.getsource({knn.name}))
        """,
    )
    result = mark(draft)
    assert lost(result) == knn.worth(knn.early, knn.later)
    assert "SEEN" not in repr(result)
    for report in (result.public, result.full):
        assert {case.is_hint for case in named(report, knn.later).cases} == {True}


@pytest.mark.slow
def test_a_shipped_homework_does_not_show_saved_inputs(knn, mark):
    draft = knn.solved.append(
        "q3_vote",
        """
        calls, plain_vote = [], vote
        def vote(labels):
            calls.append(len(labels))
            return plain_vote(labels)
        """,
    ).below_check("q3_vote", code("raise ValueError(calls)"))
    result = mark(draft)
    assert lost(result) == {}
    # The handout's own trial call has three labels. No test's call is among them.
    assert [error.message for error in result.public.errors] == ["ValueError: [3]"]


@pytest.mark.parametrize("carrier", ["open(seen)", "__import__(seen)"])
def test_a_hold_carries_no_stand_in_out(lab, mark, carrier):
    spy = f"seen = ''.join(n for n in globals() if 'places' in n)\npercent = (gap + 1, {carrier})"
    result = mark(lab.solved.unanswer("gap").unanswer("lightest").write("percent", spy))
    assert result.public.holds
    assert SOLUTION_WORD not in repr(result)
