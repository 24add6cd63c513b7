"""An answer file has broken statements, several versions or trial runs, or is left blank."""

import re

import pytest
from msgspec.structs import replace

from pengrade.grading.master_notebooks import blank_submission, solved_submission
from pengrade.records import Cell
from tests.helpers.knn_package import in_file
from tests.helpers.masters import cell, config, write_master

SOLVED = """\
LEAST = 2 # SOLUTION
STOP = set()
# BEGIN SOLUTION
for word in ("of", "the"):
    STOP.add(word)
# END SOLUTION

def keep(words):
    return [w for w in words if w not in STOP and len(w) >= LEAST] # SOLUTION

class Text:
    def __init__(self, words):
        self.words = words

    def slow(self):
        return sum(1 for _ in keep(self.words)) # SOLUTION

    def fast(self):
        return len(keep(self.words)) # SOLUTION

    def share(self):
        return self.slow() / len(self.words) # SOLUTION
"""
OWN = re.sub(r" ?# (BEGIN |END )?SOLUTION", "", SOLVED)
SLOW, FAST = "sum(1 for _ in keep(self.words))", "len(keep(self.words))"
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def release(released, tmp_path_factory):
    made = "text.Text(['a', 'cat', 'of', 'mine'])"
    master = (
        config("files: [text.py]")
        + cell("code", "import text")
        # It passes even a blank.
        + in_file("least", "text.LEAST is not None")
        + in_file("stop", "text.STOP == {'of', 'the'}")
        + in_file("keep", "text.keep(['a', 'cat', 'of']) == ['cat']")
        + in_file("slow", f"{made}.slow() == 2")
        + in_file("fast", f"{made}.fast() == 2")
        + in_file("share", f"{made}.share() == 0.5")
    )
    folder = tmp_path_factory.mktemp("text")
    release = released(write_master(folder, master, files={"text.py": SOLVED}))
    return replace(release, limits=replace(release.limits, step_seconds=0.4, slowdown=3))


@pytest.fixture
def graded(release, grade):
    def result_of(text, in_notebook="", **options):
        work = solved_submission(release)
        cells = (*work.cells, Cell("code", in_notebook))
        files = {"text.py": text.encode()}
        return grade(release, replace(work, cells=cells, files=files), **options)

    return result_of


def lost(result):
    assert result.status == "graded", result.cause
    return " ".join(each.name for each in result.full.questions if each.score < 2)


def held(result):
    return [(hold.reason, *hold.questions) for hold in result.full.holds]


def told(result, name):
    return next(each for each in result.public.questions if each.name == name).cases[0].message


@pytest.mark.parametrize(
    ("above", "error"),
    [
        ("from math import count", "ImportError: cannot import name 'count'"),
        ("def count(words)\n    return len(words)", "SyntaxError: expected ':'"),
    ],
)
def test_a_broken_statement_costs_only_those_that_need_it(graded, above, error):
    result = graded(f"{above}\n{OWN.replace(SLOW, 'count(keep(self.words))')}")
    assert (lost(result), held(result)) == ("slow", [])
    assert error in told(result, "slow") and told(result, "slow").endswith("(text.py, line 1)")


def test_explain_says_why_a_pass_does_not_count(graded):
    text = f"from math import count\n{OWN.replace(SLOW, 'count()')}"
    titles = [each.title for each in graded(text, explain=True).explanation.replays]
    assert any("fast does not count here, as the stand-in for slow" in each for each in titles)


def test_a_missing_library_is_seen_behind_another_error(graded):
    text = OWN.replace(SLOW, "count()").replace("    def fast", "    @jit\n    def fast")
    result = graded(f"from math import count\nfrom not_installed_anywhere import jit\n{text}")
    assert lost(result) == "slow fast"
    assert held(result) == [("needs not_installed_anywhere", "fast")]


def test_a_trial_run_s_missing_file_holds_nothing(graded):
    result = graded(OWN.replace(">= LEAST", "> 9") + "words = open('book.txt').read().split()")
    assert (lost(result), held(result)) == ("keep", [])


@pytest.mark.parametrize(
    ("old", "new", "costs"),
    [
        ('("of", "the")', '("cat",)', "stop"),
        ("LEAST = 2", "LEAST = 9", ""),
        ("def fast(self)", "def fast(self, limit=LIMIT)", "fast"),
        (
            f"    def slow(self):\n        return {SLOW}",
            f"def slow(self):\n    return {SLOW}",
            "slow",
        ),
    ],
    ids=["built in steps", "loosely tested", "fails its class", "not indented"],
)
def test_a_mistake_costs_no_other_question(graded, old, new, costs):
    assert old in OWN
    assert lost(graded(OWN.replace(old, new))) == costs


@pytest.mark.parametrize(
    ("below", "costs"),
    [
        ("    def fast(self):\n        ...", ""),
        ("def keep(words):\n    return words", ""),
        pytest.param("class Text:\n    def slow(self):\n        ...", "", marks=slow),
        pytest.param("len = len(keep([]))", "", marks=slow),
        ("words = ['a']\nwhile words:\n    w = keep(words)", ""),
        ("STOP = ...", ""),
        ("STOP = set()", ""),
    ],
)
def test_what_lies_below_the_answers(graded, below, costs):
    assert lost(graded(OWN + below)) == costs


@pytest.mark.parametrize(
    ("below", "is_held"),
    [
        ("STOP = {'cat'}", False),
        ("STOP = set(['cat'])", True),
        ("STOP = {'cat'}\nprint(keep(['cat']))", True),
        ("for STOP in [{'cat'}]:\n    print(keep(['cat']))", True),
        ("STOP.add('cat')", True),
    ],
)
def test_a_constant_s_earlier_value_earns_nothing(graded, below, is_held):
    result = graded(OWN + below)
    assert lost(result) == "stop"
    assert held(result) == [("gives several different answers", "stop")] * is_held


def test_a_constant_s_last_value_counts(graded):
    result = graded(OWN.replace('("of", "the")', "()") + "STOP = set(['of', 'the'])")
    assert (lost(result), held(result)) == ("", [])


@pytest.mark.parametrize(
    ("pasted", "costs"),
    [
        (OWN.replace(">= LEAST", "> 9"), "keep"),
        pytest.param(OWN.replace(SLOW, "0").replace(FAST, "self.slow()"), "slow fast", marks=slow),
    ],
    ids=["one mistake", "only calls a stand-in"],
)
def test_answers_in_the_notebook_beside_a_blank_file(release, graded, pasted, costs):
    assert lost(graded(blank_submission(release).files["text.py"].decode(), pasted)) == costs


def test_a_renamed_method_is_asked_for_by_name(graded):
    result = graded(OWN.replace("def fast", "def quick"))
    assert lost(result) == "fast" and all(each.answered for each in result.public.questions)
    assert told(result, "fast").startswith("text.py does not define `Text.fast`.")


def test_a_renamed_class_is_asked_for_by_name(graded):
    result = graded(OWN.replace("class Text", "class Words"))
    assert (lost(result), held(result)) == ("slow fast share", [])
    assert {told(result, name) for name in ("slow", "fast", "share")} == {
        "text.py does not define `Text`. Keep the name that the handout gives."
    }
    assert lost(graded(OWN.replace("class Text", "class Words") + "Text = Words")) == ""
