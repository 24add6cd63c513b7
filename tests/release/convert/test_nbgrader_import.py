"""What `pengrade import` makes of a course on disk. Nothing is run but the autotests."""

import json

import nbformat
import pytest
from typer.testing import CliRunner

from pengrade.cli import app
from pengrade.errors import PengradeError
from pengrade.grading.homework import Homework
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.written_answers import written_answers
from pengrade.notebooks.ipynb import read_submission
from pengrade.release.convert.commands import import_all
from pengrade.release.pack import build_release
from pengrade.system.files import write_files
from tests.helpers.masters import contents
from tests.helpers.nbgrader_courses import handed_in, save, source_notebook

SUM = """\
--- markdown
## Add them up
--- code answer=total
def total(values):
    ### BEGIN SOLUTION
    return sum(value for value in values)
    ### END SOLUTION
--- code test=adds points=2
assert total([1, 2]) == 3
### BEGIN HIDDEN TESTS
assert total([40, 2]) == 42
### END HIDDEN TESTS
"""
WRITTEN = """\
--- markdown
## Why does the order of the values not matter?
--- markdown manual=why points=3
Addition is commutative and associative.
--- markdown
## Use it
--- code manual=use points=1
print(total(range(101)))
--- code test=runs points=1
assert total([]) == 0
--- markdown task=style points=2
## Style
Your code is easy to read.
=== BEGIN MARK SCHEME ===
Take a point off for names of one letter.
=== END MARK SCHEME ===
"""


@pytest.fixture
def imported(tmp_path):
    def convert(text, files=None, name="source/ps/hw.ipynb"):
        write_files(tmp_path, {path: data.encode() for path, data in (files or {}).items()})
        source = save(tmp_path / name, source_notebook(text) if isinstance(text, str) else text)
        [outcome] = import_all(source, tmp_path / "out")
        return outcome

    return convert


def master_text(outcome):
    return "\n".join(cell["source"] for cell in outcome.converted.cells)


def test_a_hidden_region_makes_one_mark_and_a_public_check(imported, prover):
    built = build_release(imported(SUM).master, prover)
    [question] = built.release.questions
    assert (question.name, question.prompt) == ("q1_total", "## Add them up")
    assert [(case.points, case.hidden) for case in question.cases] == [(0, False), (2, True)]
    assert "== 3" in question.cases[1].source
    handout = built.student["hw.ipynb"].decode()
    assert "raise NotImplementedError()" in handout
    assert "[40, 2]" not in handout
    assert "for value in" not in handout


def test_the_master_is_a_valid_notebook_and_the_same_each_time(imported):
    first = imported(SUM + WRITTEN).master.read_bytes()
    nbformat.validate(json.loads(first))
    assert imported(SUM + WRITTEN).master.read_bytes() == first


def test_a_masters_edits_are_never_replaced(imported):
    master = imported(SUM).master
    master.write_text("edited")
    with pytest.raises(PengradeError, match=r"(?s)Nothing was written.*hw\.ipynb"):
        imported(SUM, {"source/ps/new.csv": "1"})
    assert master.read_text() == "edited"
    assert not master.with_name("new.csv").exists()


def test_model_answers_and_mark_schemes_reach_only_the_marker(imported, prover):
    built = build_release(imported(SUM + WRITTEN).master, prover)
    assert [(q.name, q.manual_points, q.model_answer) for q in built.release.written] == [
        ("q2_why", 3, "Addition is commutative and associative."),
        ("q3_use", 1, "```python\nprint(total(range(101)))\n```"),
        ("q4_style", 2, "Take a point off for names of one letter."),
    ]
    for secret in (b"commutative", b"101", b"one letter"):
        assert secret not in built.student["hw.ipynb"]


def test_a_mark_scheme_that_adds_up_is_a_rubric(imported, prover):
    scheme = "- Good names (1.5 points)\n- 0.5 pt for comments"
    text = SUM + WRITTEN.replace("Take a point off for names of one letter.", scheme)
    rubric = build_release(imported(text).master, prover).release.written[-1].rubric
    assert [(item.points, item.text) for item in rubric] == [(1.5, "Good names"), (0.5, "comments")]


def test_a_notebook_of_written_questions_alone_is_released(imported, prover):
    text = "--- markdown\nWhy?\n--- markdown manual=why points=3\nBecause it is so."
    assert build_release(imported(text).master, prover).release.written[0].manual_points == 3


@pytest.mark.parametrize("keeps_metadata", [True, False])
def test_written_answers_are_found_in_nbgraders_handout(imported, prover, keeps_metadata):
    homework = Homework(build_release(imported(SUM + WRITTEN).master, prover).release)

    def found(answers, *added):
        notebook = handed_in(source_notebook(SUM + WRITTEN), answers, blank=True)
        notebook["cells"] += [{"cell_type": "markdown", "source": text} for text in added]
        for cell in () if keeps_metadata else notebook["cells"]:
            cell["metadata"] = {}
        layout = Layout(homework, read_submission(json.dumps(notebook).encode()))
        answers, holds = written_answers(layout)
        assert not holds
        return [answer.text or answer.state for answer in answers]

    assert found({}) == ["untouched"] * 3
    assert found({"runs": "assert total([]) == 1"})[:2] == ["untouched"] * 2
    # A task may be about work that lies anywhere, so a person has to look.
    assert found({"why": "It commutes."}) == ["It commutes.", "untouched", "unlocated"]
    assert found({"use": "total([7])"}, "See above.") == ["untouched", "total([7])", "See above."]


@pytest.mark.parametrize("version", [3, 4])
def test_the_oldest_metadata_and_notebook_formats_are_read(imported, prover, version):
    notebook = source_notebook(SUM + "--- code test=free points=0\nassert total([1])")
    fields = [
        {},
        {"solution": True},
        {"grade": True, "points": "1.5"},
        {"grade": True, "points": ""},
    ]
    for cell, own in zip(notebook["cells"], fields, strict=True):
        cell["metadata"] = {"nbgrader": own}
    notebook = nbformat.convert(nbformat.from_dict(notebook), version)
    [question] = build_release(imported(notebook).master, prover).release.questions
    assert [case.points for case in question.cases] == [0, 1.5, 0]


def test_a_course_is_imported_by_its_config_which_is_not_run(tmp_path, prover):
    config = f"""
import os
c = get_config()
open({str(tmp_path / "ran")!r}, "w")
mark = "#@"
c.ClearSolutions.begin_solution_delimeter = mark + " answer"
c.ClearSolutions.end_solution_delimeter = mark + " done"
c.ClearSolutions.code_stub = dict(python="pass  # TODO")
c.IncludeHeaderFooter.header = os.path.join("/srv/course", "work", "top.ipynb")
c.CourseDirectory.source_directory = "work"
c.CourseDirectory.ignore.append("*.key")
c.Execute.timeout = 90
"""
    course = tmp_path / "course"
    text = SUM.replace("### BEGIN SOLUTION", "#@ answer").replace("### END SOLUTION", "#@ done")
    for name in ("work/ps1/a", "work/ps1/b", "work/ps2/a", "submitted/s1/ps1/a"):
        save(course / f"{name}.ipynb", source_notebook(text))
    save(course / "work/top.ipynb", source_notebook("--- markdown\nWork alone."))
    files = {"data/rows.csv": b"1", "answers.key": b"42", "solved.py": b"#@ answer\nx = 1"}
    write_files(course / "work/ps1", files)
    write_files(course, {"nbgrader_config.py": config.encode()})

    outcomes = import_all(course, tmp_path / "out")
    masters = [each.master.relative_to(tmp_path / "out").as_posix() for each in outcomes]
    assert masters == ["ps1/a.ipynb", "ps1/b.ipynb", "ps2/a.ipynb"]
    assert not (tmp_path / "ran").exists()
    assert "answers.key" not in str(contents(tmp_path / "out").keys())
    built = build_release(outcomes[0].master, prover)
    assert built.student.keys() == {"a.ipynb", "data/rows.csv"}
    shown = [cell.handout.source for cell in built.release.cells if cell.role != "otter"]
    assert (shown[0], shown[-1]) == ("Work alone.", "def total(values):\n    pass  # TODO")
    assert built.release.limits.step_seconds == 90


def test_a_lone_notebook_takes_only_the_files_that_it_names(imported):
    files = {"tools.py": "open('rows.csv')", "rows.csv": "1", "exam.pdf": "secret"}
    outcome = imported(f"--- code\nimport tools\n{SUM}", files, name="hw.ipynb")
    assert outcome.converted.files.keys() == {"tools.py", "rows.csv", "pengrade.toml"}


def test_a_solution_inside_an_expression_is_blanked(imported, prover):
    answer = "sizes = [\n    ### BEGIN SOLUTION\n    31, 41,\n    ### END SOLUTION\n]"
    text = f"--- code answer=sizes\n{answer}\n--- code test=two points=1\nassert len(sizes) == 2"
    cells = build_release(imported(text).master, prover).release.cells
    assert [c.handout.source for c in cells if c.role == "answer"] == ["sizes = [\n    ...\n]"]


def test_a_test_above_its_answer_moves_below_it(imported, prover):
    outcome = imported(f"--- code test=early points=1\nassert total([5]) == 5\n{SUM}")
    assert "stood above its answer" in outcome.converted.notes[0]
    assert [q.points for q in build_release(outcome.master, prover).release.questions] == [3]


def test_a_check_that_cannot_fail_is_named_and_stays_harmless(imported, prover):
    outcome = imported(SUM.replace("assert total([1, 2]) == 3", "assert (total([1]) == 3, 'No')"))
    assert "cannot fail" in outcome.converted.notes[0]
    assert build_release(outcome.master, prover).release.questions[0].points == 2


def test_autotests_become_assertions_with_the_solutions_values(imported):
    templates = """
python3:
    setup: from hashlib import sha1
    hash: sha1({{snippet}}.encode() + b"{{salt}}").hexdigest()
    dispatch: type({{snippet}})
    normalize: str({{snippet}})
    check: assert {{snippet}} == "{{value}}", "{{message}}"
    templates:
        default: [{test: "{{snippet}}", fail: wrong}]
        float: [{test: "round({{snippet}}, 2)", fail: not close}]
"""
    autotests = "### AUTOTEST total([1, 2]); total([1 / 3])\n### HASHED AUTOTEST total([70, 7])"
    text = SUM.replace("assert total([1, 2]) == 3", autotests)
    master = master_text(imported(text, {"autotests.yml": templates}))
    assert 'assert str(total([1, 2])) == "3", "wrong"' in master
    assert 'assert str(round(total([1 / 3]), 2)) == "0.33", "not close"' in master
    assert "assert sha1(str(total([70, 7]))" in master
    assert '"77"' not in master


@pytest.mark.parametrize(
    ("text", "files", "cause"),
    [
        (SUM.replace("    ### END SOLUTION\n", ""), {}, "In cell 2, `BEGIN SOLUTION` is never"),
        (
            SUM.replace("assert total([1, 2])", "print total([])"),
            {},
            "cell 3 is not valid Python 3",
        ),
        (SUM + "### AUTOTEST total([])", {}, "put the course's autotests.yml beside it"),
        (SUM, {"nbgrader_config.py": "c.ClearHiddenTests.begin_test_delimeter = f()"}, "Line 1"),
        (SUM, {"nbgrader_config.py": "c = ("}, "is not valid Python"),
        ("--- code\nx = 1", {}, "has no cell that nbgrader grades"),
    ],
)
def test_what_cannot_be_converted_is_refused_with_its_cause(imported, tmp_path, text, files, cause):
    with pytest.raises(PengradeError, match=cause):
        imported(text, files)
    assert not (tmp_path / "out").exists()


def test_the_students_version_and_other_languages_are_refused(imported):
    handout = handed_in(source_notebook(SUM), {}, blank=True)
    handout["cells"][1]["metadata"]["nbgrader"]["checksum"] = "0"
    with pytest.raises(PengradeError, match="students' version"):
        imported(handout)
    with pytest.raises(PengradeError, match="language is R"):
        imported(source_notebook(SUM) | {"metadata": {"kernelspec": {"language": "R"}}})


@pytest.mark.parametrize("command", ["release", "audit"])
def test_an_nbgrader_source_is_named_with_the_command_that_converts_it(
    tmp_path, monkeypatch, command
):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "my hw.ipynb", source_notebook(SUM))
    result = CliRunner().invoke(app, [command, "my hw.ipynb"])
    assert result.exit_code == 1
    assert "is an nbgrader source" in result.output
    assert "pengrade import 'my hw.ipynb' -o 'solutions/my hw'" in result.output


def test_a_test_of_an_earlier_answer_names_its_question(imported, prover):
    twice = "--- code answer=twice\ntwice = 2 * total([2])\n--- code test=both points=1\n"
    master = imported(f"{SUM}{twice}assert twice == 4\nassert total([]) == 0").master
    questions = build_release(master, prover).release.questions
    assert [question.also_tests for question in questions] == [(), ("q1_total",)]
    master.write_text(master.read_text().replace("- q1_total", "- q1_sum"))
    with pytest.raises(PengradeError, match="`also_tests` names q1_sum, which is no question"):
        build_release(master, prover)


def test_tests_stay_hidden_when_the_config_with_their_delimiters_is_missing(imported, prover):
    text = SUM.replace("BEGIN HIDDEN TESTS", "Start secret").replace(
        "END HIDDEN TESTS", "End secret"
    )
    built = build_release(imported(text).master, prover)
    assert b"[40, 2]" not in built.student["hw.ipynb"]
    assert "[40, 2]" in built.release.questions[0].cases[-1].source


def test_a_test_of_a_cells_output_is_named(imported):
    outcome = imported(
        "--- code answer=product\n6 * 7\n--- code test=is_42 points=1\nassert _ == 42"
    )
    assert "reads Jupyter's `_`" in outcome.converted.notes[0]


def test_the_courses_header_stands_above_the_first_question(imported, tmp_path):
    save(tmp_path / "top.ipynb", source_notebook("--- markdown\n# Rules\n--- markdown\nBe fair."))
    config = {"nbgrader_config.py": "c.IncludeHeaderFooter.header = 'top.ipynb'"}
    master = master_text(imported(SUM.partition("up\n")[2], config))
    assert master.index("Be fair.") < master.index("# BEGIN QUESTION")


@pytest.mark.parametrize(
    "visible",
    [
        "score = int(total([1, 2]) == 3)",
        "try:\n    assert total([1, 2]) == 3\n    score = 1\nexcept Exception:\n    score = 0",
    ],
)
def test_partial_credit_with_no_public_check_is_named(imported, visible):
    outcome = imported(SUM.replace("assert total([1, 2]) == 3", visible) + "score + 1")
    assert "students get no public check" in outcome.converted.notes[0]
    assert "_visible" not in master_text(outcome)


@pytest.mark.parametrize(
    ("run", "note"),
    [
        ("doctest.testmod()", "cannot fail it"),
        ("print(doctest.testmod(verbose=True))", "cannot fail it"),
        ("doctest.run_docstring_examples(total, globals())", "cannot fail it"),
        ("unittest.TextTestRunner(sys.stdout).run(unittest.TestSuite())", "cannot fail it"),
        ("unittest.main(argv=[''], exit=False)", "gives everyone 0"),
        ("assert doctest.testmod().failed == 0", ""),
    ],
)
def test_a_runner_whose_outcome_nbgrader_ignores_is_named(imported, run, note):
    text = f"{SUM}--- code test=runs points=1\nimport doctest, sys, unittest\n{run}"
    assert [note in each for each in imported(text).converted.notes] == [True] * bool(note)


def test_a_later_test_reveals_no_hidden_line_that_it_repeats(imported):
    tally = SUM.replace("== 42\n", "== 42\nscore = 1\n").replace(
        "points=2\n", "points=2\nscore = 0\n"
    )
    cells = imported(f"{tally}--- code test=adds_up points=1\nscore").converted.cells
    holding = [cell["source"] for cell in cells if "[40, 2]" in cell["source"]]
    assert ["hidden: true" in source for source in holding] == [True, True]


SETUP = """\
--- code test=setup points=0
### BEGIN HIDDEN TESTS
verbose = False
### END HIDDEN TESTS
import math  # For floor.
RATE = 2
"""
LATER = """\
--- code test=more points=1
from statistics import mean
def halved(value):
    return value / 2
sample, other = [4, 6], [1]
unnamed = [7]
assert total(sample + other + unnamed) == 18
### BEGIN HIDDEN TESTS
import fractions
secret = [17, 23]
### END HIDDEN TESTS
--- markdown
Find the middle of `sample`.
--- code answer=middle
middle = 5
--- code test=is_five points=1
assert middle == 5
"""


def test_what_tests_show_for_later_use_is_handed_out(imported, prover):
    built = build_release(imported(SETUP + SUM + LATER).master, prover)
    assert [question.points for question in built.release.questions] == [3, 1]
    code = (c.handout for c in built.release.cells if c.role not in ("otter", "answer"))
    assert [cell.source for cell in code if cell.kind == "code"] == [
        "import math  # For floor.",
        "RATE = 2",
        "from statistics import mean",
        "def halved(value):\n    return value / 2\nsample, other = [4, 6], [1]",
    ]


def test_an_import_that_would_fail_in_the_handout_stays_in_its_test(imported):
    test = "import marking\nimport sys\nsys.path.append('lib')\nimport helper\nassert total"
    files = {"source/ps/marking.py": "### BEGIN HIDDEN TESTS\n### END HIDDEN TESTS"}
    cells = imported(SUM.replace("assert total", test, 1), files).converted.cells
    assert [c["source"] for c in cells if c["id"].endswith("-imports")] == ["import sys"]


def test_an_answer_that_reads_a_hidden_name_is_named(imported):
    outcome = imported(SUM + LATER.replace("middle = 5", "middle = len(secret) + 3"))
    [note] = outcome.converted.notes
    assert "cell 6 reads `secret`, which only a hidden test sets, in cell 4" in note


@pytest.mark.slow
def test_a_test_that_writes_to_stderr_fails_for_that_reason(imported, warm_prover):
    test = "import traceback\ntry:\n    unset\nexcept NameError:\n    traceback.print_exc()"
    outcome = imported(f"{SUM}--- code test=complains points=1\n{test}")
    assert outcome.converted.notes == []
    with pytest.raises(PengradeError, match="fails because it wrote to stderr"):
        build_release(outcome.master, warm_prover)


def test_a_file_outside_the_assignment_is_named(imported):
    text = f"--- code\nopen('../../style.css')\nprint('../nothing')\n{SUM}"
    [note] = imported(text, {"style.css": ""}).converted.notes
    assert note.startswith("Cell 1 names ../../style.css, which is outside")


@pytest.mark.parametrize("named", ["source", "source/hw.ipynb"])
def test_solution_markers_without_metadata_are_named(tmp_path, named):
    save(tmp_path / "source/hw.ipynb", source_notebook("--- code\n### BEGIN SOLUTION\nx = 1"))
    with pytest.raises(PengradeError, match="markers, as in cell 1, but no nbgrader metadata"):
        import_all(tmp_path / named, tmp_path / "out")


def test_nbgraders_test_cell_is_no_reading_of_an_answer(imported, prover):
    homework = Homework(build_release(imported(SUM).master, prover).release)
    notebook = json.dumps(handed_in(source_notebook(SUM), {})).encode()
    readings = Layout(homework, read_submission(notebook)).answers["q1_total"].readings
    assert [[cell.index for cell in reading] for reading in readings] == [[1]]
