import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from pengrade.backends.local import LocalGrader
from pengrade.cli import app
from pengrade.grading.processes.client import WarmProcess
from pengrade.records import Result
from pengrade.release.audit.audit import audit_release
from pengrade.release.audit.catalogue import Catalogue, Equivalent, Right, Wrong
from pengrade.release.audit.commands import audit_masters
from pengrade.release.audit.report import report_text
from tests.helpers.knn_package import in_file
from tests.helpers.masters import case, cell, config, question, write_master

pytestmark = pytest.mark.slow


def check(name, parameter, condition, points=1):
    code = f"def {name}({parameter}):\n    assert {condition}, 'That is not the value.'"
    return case(f"points: {points}", f"{code}\n{name}({parameter})")


DOUBLE = "def double(x):\n    return x * 2 # SOLUTION"
CUBE_TEST = """
def test_two(cube):
    assert cube(2) != 4, "This is the square."
    assert cube(2) == 8, "That is not the value."
test_two(cube)
"""
SQUARES = Wrong("hinted", "squares", "cube = lambda x: x * x", "is the square")
DOUBLES = Wrong("hinted", "doubles", "cube = lambda x: x + x")
MASTER = (
    config("tests: {files: true, ok_format: false}")
    + question("strong", DOUBLE, [check("test_five", "double", "double(x=5) + double(x=0) == 10")])
    # Its examples cannot tell x * y from x / y.
    + question(
        "weak",
        "def area(x, y):\n    return x * y # SOLUTION",
        [check("test_unit", "area", "area(3, 1) == 3 and area(0, 3) == 0")],
    )
    + question(
        "uses_double",
        "ten = double(5) # SOLUTION",
        [check("test_ten", "ten", "ten == 10")],
    )
    + question(
        "unweighted",
        "def less(x, y):\n    return x - y # SOLUTION",
        [
            check("test_worth_nothing", "less", "less(3, 1) == 2", points=0),
            check("test_zeros", "less", "less(0, 0) == 0"),
        ],
    )
    + question(
        "hinted",
        "def cube(x):\n    return x**3 # SOLUTION",
        [
            check("test_one", "cube", "cube(1) == 1"),
            case("points: 1\nhidden: true", CUBE_TEST),
        ],
    )
    + question("gift", "answer = None # SOLUTION", [check("test_gift", "answer", "True")])
)


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    return write_master(tmp_path_factory.mktemp("audited"), MASTER, "audited")


@pytest.fixture(scope="module")
def audit(master, released):
    release = released(master)
    with WarmProcess(["pandas"]) as warm, LocalGrader(release, warm=warm) as real:

        def run(only, grader=real, **entries):
            catalogue = Catalogue(**entries)
            return audit_release(release, catalogue, grader, lanes=warm, only=[only])

        run.grader = real
        yield run


def complaints(audit):
    """Those about the question alone: the blank handout always earns the gift."""
    return {v.probe.name: v.complaint for v in audit.verdicts if v.complaint and v.probe.question}


def test_strong_tests_leave_nothing_to_report(audit):
    found = audit(
        "strong",
        wrong=(Wrong("strong", "squares", "double = lambda x: x * x", "not  the\nvalue"),),
        right=(Right("strong", "adds", "double = lambda x: x + x"),),
    )
    assert (complaints(found), found.remarks) == ({}, [])
    assert [v.probe.kind for v in found.verdicts] == [
        *("solution", "blank", "blank", "wrong", "right"),
        *["mutant"] * 3,
    ]
    assert "specific hint: 1 of 1 (100%)" in report_text(found)


def test_a_weak_test_is_reported_with_an_input_that_would_mend_it(audit):
    found = audit("weak")
    assert list(complaints(found)) == ["* to /: x * y"]
    shown = "area(3, 3)\n     # The solution gives 9\n   - * to /: x * y\n       gives 1.0"
    assert shown in report_text(found)


def test_each_way_of_failing_the_catalogue_is_reported(audit):
    found = audit(
        "strong",
        wrong=(
            Wrong("strong", "constant", "double = lambda x: x and 10"),
            Wrong("strong", "no hint", "double = lambda x: x", "You forgot to double."),
        ),
        right=(Right("strong", "rejected", "double = lambda x: 0"),),
    )
    told = complaints(found)
    assert "survived" in told["constant"]
    assert "without the hint" in told["no hint"] and "That is not the value." in told["no hint"]
    assert "strong earns only 0 of 1" in told["rejected"]
    assert "specific hint: 0 of 2" in report_text(found)


def test_a_hint_that_fires_for_another_mistake_is_reported(audit):
    told = complaints(audit("hinted", wrong=(SQUARES, DOUBLES)))
    assert list(told) == ["doubles"]
    assert "gives it the hint for 'squares': This is the square." in told["doubles"]


def test_another_mistakes_hint_may_be_claimed_too_but_must_then_be_shown(audit):
    true_of_both = replace(DOUBLES, also=("the square",))
    never = Wrong("hinted", "constant", "cube = lambda x: 1", also=("the square",))
    told = complaints(audit("hinted", wrong=(SQUARES, true_of_both, never)))
    assert list(told) == ["constant"] and "without the hint 'the square'" in told["constant"]


def test_the_share_that_public_checks_catch_is_reported_and_can_be_required(audit):
    found = audit("hinted", wrong=(SQUARES, replace(DOUBLES, also=("the square",))))
    assert "Wrong answers that public checks catch: 1 of 2 (50%)." in report_text(found)
    found.require_public_share(50)
    assert found.remarks == []
    found.require_public_share(51)
    assert "less than 51% of the wrong answers. They pass:\n  hinted: squares" in report_text(found)


def test_a_right_answer_must_also_suit_the_questions_that_use_it(audit):
    by_name = Right("strong", "keyword only", "double = lambda first=0, x=0: x * 2")
    told = complaints(audit("strong", right=(by_name,)))
    assert told["keyword only"].startswith("uses_double earns only 0 of 1")


def test_an_equivalent_mutant_is_set_aside(audit):
    found = audit("weak", equivalent=(Equivalent("weak", "* to /: x * y", "A reason."),))
    assert (complaints(found), found.remarks) == ({}, [])
    assert sum(verdict.set_aside for verdict in found.verdicts) == 1


def test_stale_equivalents_are_reported(audit):
    entries = [
        Equivalent("strong", name, "A reason.") for name in ("2 to 3: x * 2", "2 to 1: y * 2")
    ]
    found = audit("strong", equivalent=tuple(entries))
    assert "yet the tests reject it" in complaints(found)["2 to 3: x * 2"]
    ((_, remark),) = found.remarks
    assert "Did you mean '2 to 1: x * 2'" in remark


def test_failing_only_a_case_that_is_worth_nothing_is_surviving(audit):
    assert set(complaints(audit("unweighted"))) == {"- to +: x - y", "swap operands: x - y"}


def test_points_for_a_blank_are_reported(audit):
    text = report_text(audit("gift"))
    assert "passes with the question unanswered" in text
    assert "the blank handout\n  gift earns 1 of 1 with no answer." in text
    assert "gift, left blank\n  gift earns 1 of 1" in text


class Tampered:
    def __init__(self, grader, change):
        self.grader, self.change = grader, change

    def grade(self, jobs):
        jobs = {job.key: job for job in jobs}
        return [(key, self.change(jobs[key], r)) for key, r in self.grader.grade(jobs.values())]


def test_a_grader_fault_is_never_a_catch(audit):
    found = audit(
        "strong",
        Tampered(audit.grader, lambda job, result: Result("fault", "The disk is full.")),
        wrong=(Wrong("strong", "halves", "double = lambda x: x / 2"),),
        equivalent=(Equivalent("strong", "2 to 3: x * 2", "A reason."),),
    )
    assert all("The disk is full." in verdict.complaint for verdict in found.verdicts)
    assert found.problem_count == len(found.verdicts) == 7


def with_no_points(result, name):
    def lose(question):
        cases = tuple(replace(outcome, passed=False) for outcome in question.cases)
        return replace(question, score=0, cases=cases) if question.name == name else question

    return replace(
        result, full=replace(result.full, questions=(*map(lose, result.full.questions),))
    )


def test_a_quick_check_that_fails_the_solution_too_catches_nothing(audit):
    def change(job, result):
        return with_no_points(result, "weak") if job.until_failure else result

    assert list(complaints(audit("weak", Tampered(audit.grader, change)))) == ["* to /: x * y"]


def test_a_blank_that_costs_another_question_is_reported(audit):
    def change(job, result):
        return with_no_points(result, "uses_double")

    told = complaints(audit("strong", Tampered(audit.grader, change)))
    assert "uses_double earns only 0 of 1" in told["left blank"]


def test_a_file_that_students_hand_in_goes_with_the_solution_but_not_the_blank(tmp_path):
    text = config("tests: {files: true, ok_format: false}\nstudent_files: [units.py]") + question(
        "module",
        "from units import KILO # SOLUTION",
        [
            check("test_name", "KILO", "KILO == 1000"),
            case(
                "points: 1",
                "def test_file():\n    import units\n    assert units.KILO\ntest_file()",
            ),
        ],
    )
    master = write_master(tmp_path, text, files={"units.py": "KILO = 1000"})
    run = CliRunner().invoke(app, ["audit", str(master)])
    assert run.exit_code == 0, run.output


def test_the_command_fails_on_a_weak_test_and_writes_nothing(master):
    run = CliRunner().invoke(app, ["audit", str(master), "-q", "weak", "-q", "stronk"])
    assert run.exit_code == 1
    assert "- * to /: x * y" in run.stdout and "unweighted" not in run.stdout
    assert "Did you mean strong?" in run.stderr
    assert list(master.parent.iterdir()) == [master]


CATALOGUE = """
[[wrong]]
question = "size"
name = "keeps the sign"
code = "def size(self): return self.x"

[[right]]
question = "size"
name = "with a helper"
code = '''
import math
class Point:
    def size(self):
        return math.fabs(self.x)
'''
"""
POINT = """\
class Point(object):
    def __init__(self, x):
        self.x = x

    def size(self):
        return abs(self.x) # SOLUTION

def twice(point):
    return 2 * point.size() # SOLUTION
"""


def test_answers_in_a_file_are_audited_like_any_other(tmp_path):
    text = (
        config("files: [lib]")
        + cell("code", "from lib import Point\nimport lib.point")
        + in_file("size", "Point(3).size() == 3 < Point(4).size()")
        + in_file("twice", "lib.point.twice(Point(3)) == 6")
    )
    files = {"lib/point.py": POINT, "lib/__init__.py": "from .point import *"}
    master = write_master(tmp_path, text, files=files | {"answers.toml": CATALOGUE})
    (audit,) = audit_masters([master], jobs=1)
    told = {(v.probe.question, v.probe.kind, v.probe.name): v for v in audit.verdicts}
    assert {("size", "blank", "left blank"), ("twice", "blank", "left blank")} < told.keys()
    assert any(key[:2] == ("twice", "mutant") for key in told)
    wrong, mutant = (verdict for verdict in told.values() if verdict.complaint)
    assert wrong.probe.name == "keeps the sign"
    assert mutant.probe.mutant.file == "lib/point.py" and "abs" in mutant.probe.name
    assert "Point(-3)" in " ".join(each.code for each in mutant.survivor.differences)
