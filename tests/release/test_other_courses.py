"""What `otter assign` accepts is released, but for a leak or a wrong grade, whose fix works."""

import json
import re

import pytest
from otter import assign

from pengrade.grading.master_notebooks import solved_submission
from pengrade.notebooks.ipynb import read_submission
from pengrade.release.master.parts import SHOWN_ON_PURPOSE
from tests.helpers.masters import block, case, cell, config, filled_in, notebook, question

pytestmark = pytest.mark.slow

Q1 = question()
FUNCTIONS = config("tests: {ok_format: false}")
EXPORTER = "class Export(AbstractOtterPlugin):\n    def notebook_export(self): ..."
FILES = {
    "data.csv": "x\n1\n",
    "twice.yml": "export_cell: false\nexport_cell: {pdf: false}",
    "odd.yml": "colab: true",
    "exporter.py": EXPORTER,
    "curve.py": EXPORTER.replace("notebook_export", "after_grading"),
    "nested.txt": "-r more/base.txt\n-c pins.txt\nnumpy",
    "more/base.txt": "pandas\n-r ../nested.txt",
    "keys/key.txt": "42",
}


def written(name):
    return question(name, cell("markdown", "Because."), (), "manual: true\npoints: 2")


def saved(test, output):
    return f"{test}\n--- output\n{output}"


def only_tests(name, test, keys=""):
    opening = cell("raw", f"# BEGIN QUESTION\nname: {name}\n{keys}")
    return opening + block("TESTS", cell("code", test)) + cell("raw", "# END QUESTION")


@pytest.mark.parametrize(
    ("master", "warning"),
    [
        (config("config_file: twice.yml") + Q1, "`export_cell` is set twice in twice.yml"),
        (config("config_file: odd.yml") + Q1, "dropped the setting `colab` in odd.yml"),
        (config("variables: {x: int}") + Q1, "dropped the setting `variables`"),
        (config("exclude_conda_defaults: true") + Q1, "dropped the setting"),
        (config("check_all_cel: true") + Q1, "Write `check_all_cell`"),
        (config("generate: {course: 12}") + Q1, "no setting `generate.course`"),
        (config("export_cell: {instructions: 5}") + Q1, "so it has its default"),
        (config("seed: {variable: s, student_value: 1}") + Q1, "sets no seed for grading"),
        (config("environment: data.csv") + Q1, "no list of `dependencies`"),
        (config("plugins: [exporter.Export]") + Q1, "these change no grade"),
        (config("plugins: [otter.plugins.builtin.RateLimiting: {}]") + Q1, "change no grade"),
        (
            config("files: [data.csv]\nautograder_files: [data.csv]")
            + cell("code", "open('data.csv')")
            + Q1,
            "hands it to students",
        ),
        (config() + cell("markdown", "A lecture."), "No question is worth any points"),
        (question(keys="points: 0"), "No question is worth any points"),
        (question(keys="points: 1\npoints: 1"), "set twice"),
        (question(keys="check_cel: false"), "Write `check_cell`"),
        (question(keys="rubric: {accuracy: 5}"), "so it is unused"),
        (question(tests=(), keys="manual: 1\npoints: 1\nby_hand: [math]"), "has none"),
        (question(tests=[case("hint: Add them.", "total")]), "no key `hint`"),
        (question(tests=[case("failure_message: [a]", "total")]), "cannot be ['a']"),
        (question(solution="if True: # SOLUTION\n    total = 42 # SOLUTION"), "not valid Python"),
        (question(solution="total = (40 + # SOLUTION\n  2) # SOLUTION"), "not valid Python"),
        (Q1.removesuffix(cell("raw", "# END QUESTION")), "never closed"),
        (written("why") + written("why"), "released as `why-2`"),
        (cell("code", "# HIDDEN\nimport math") + Q1, None),
        (cell("code", "# BEGIN PLUGIN\nplugin: a.B\n# END PLUGIN") + Q1, None),
        (question(keys="points: [2, null]", tests=["total", "# To do"]), None),
        (FUNCTIONS + question(tests=["def test_a(total):\n  assert total\ntest_b(total)"]), None),
    ],
    ids=lambda value: "master" if value and "---" in value else value,
)
def test_what_bears_on_no_grade_or_secret_is_released(build, master, warning):
    warnings = "\n".join(map(str, build(master, FILES).warnings))
    assert warning in warnings if warning else not warnings


def test_nested_requirements_are_taken_in(build):
    built = build(config("requirements: nested.txt") + Q1, FILES)
    assert built.release.requirements == ("pandas", "numpy")


def test_a_damaged_cell_loses_only_what_is_damaged(build):
    master = notebook(question(tests=[saved("total", "42")]))
    master["cells"][1]["metadata"] = {"tags": ["a", "a"], "name": 7, "editable": False}
    master["cells"][3]["outputs"] = [{"output_type": "unheard of"}]
    del master["cells"][6]["outputs"][0]["metadata"]
    built = build(master)
    assert [warning.cell for warning in built.warnings] == [2, 4]
    metadata = json.loads(built.student["hw.ipynb"])["cells"][1]["metadata"]
    assert (metadata["tags"], "name" in metadata) == (["a"], False)
    assert built.release.questions[0].cases[0].source == ">>> total\n42"


@pytest.mark.usefixtures("warm_prover")
def test_questions_of_tests_alone_and_of_one_name_each_earn_their_points(build, grade):
    built = build(
        config("init_cell: false")
        + only_tests("q0", "1", "check_cell: false")
        + question(tests=["total", saved("total in (41, 43)", "False")], keys="points: 2")
        + only_tests("q2", "# HIDDEN\ntotal + 1", "points: 4")
        + question("q1", "half = 21 # SOLUTION", ["half"], "points: 8")
    )
    for answers, earned in [({}, [1, 2, 4, 8]), ({"q1": "total = 41"}, [1, 0, 0, 8])]:
        handed_in = read_submission(filled_in(built.student["hw.ipynb"], built.release, answers))
        assert [q.score for q in grade(built.release, handed_in).full.questions] == earned


def test_written_questions_alone_are_released_and_graded(build, grade):
    plot = question("plot", "size = 3 # SOLUTION", (), "manual: true\npoints: 1")
    built = build(written("why") + written("why") + plot)
    assert [(q.name, q.manual_points) for q in built.release.written] == [
        ("why", 2),
        ("why-2", 2),
        ("plot", 1),
    ]
    assert grade(built.release, solved_submission(built.release)).status == "graded"


RATE = "interest_rate = 0.25 # SOLUTION"
SHOWS_RATE = saved("print('interest_rate =', interest_rate)", "interest_rate = 0.25")


@pytest.mark.parametrize(
    ("before", "shown", "after"),
    [
        question(
            solution=RATE, tests=["interest_rate", "@" + SHOWS_RATE.replace("\n", "@\n", 1)]
        ).split("@"),
        (
            config("tests: {files: true}")
            + question(solution=RATE, tests=["@assert interest_rate, 'interest_rate = 0.25'@"])
        ).split("@"),
        (
            question(solution=RATE, tests=["interest_rate"])
            + cell("code", "@interest_rate = 0.25@")
        ).split("@"),
        question(solution="@total = 42@").split("@"),
        question(solution="@total = sum([40,\n  2]) # SOLUTION@").split("@"),
        question(solution="@x = 2 # solution\ntotal = 42 # SOLUTION@").split("@"),
        (cell("markdown", "@A worked example. **SOLUTION:** add.@") + Q1).split("@"),
        (cell("code", "@# HIDDEN\n1 == 1@") + Q1).split("@"),
    ],
    ids=range(8),
)
def test_one_cell_may_show_an_answer_on_purpose(tmp_path, build, problems, before, shown, after):
    (text,) = problems(before + shown + after).values()
    number, line = re.search(r"end cell (\d+) with the line `(.+?)`", text).groups()
    master = notebook(before + shown + after)
    assert master["cells"][int(number) - 1]["source"] == shown
    master["cells"][int(number) - 1]["source"] += f"\n{line}"
    handouts = [b"".join(build(master).student.values())]
    assign.main(str(tmp_path / "hw.ipynb"), str(tmp_path / "stock"), no_run_tests=True)
    handouts.append((tmp_path / "stock/student/hw.ipynb").read_bytes())
    assert not [handout for handout in handouts if b"ON PURPOSE" in handout]


def test_allowing_one_test_allows_no_other(problems):
    allowed = SHOWS_RATE.replace("\n", f"\n{SHOWN_ON_PURPOSE}\n", 1)
    found = problems(question(solution=RATE, tests=[allowed, SHOWS_RATE]))
    assert "in cell 8, which is a public test" in found[4]


# Each master stops with this fix, which the edit from `old` to `new` carries out.
READ_STOPS = [
    (config("autograder_file: [keys]") + Q1, "Write `autograder_files`", "_file:", "_files:"),
    (config("generate: {points: 10}") + Q1, "Write `points_possible`", "points", "points_possible"),
    (config("generate: {seed: 1}\ngenerate: true") + Q1, "Keep one", "\ngenerate: true", ""),
    (config("seed: 42") + Q1, "`generate: {seed: 42}`", "seed: 42", "generate: {seed: 42}"),
    (config("files: data.csv") + Q1, "such as [data.csv]", "data.csv", "[data.csv]"),
    (config("files: [Data.csv]") + Q1, "Did you mean data.csv?", "Data", "data"),
    (config("files: [.]") + Q1, "list the other files one by one", "[.]", "[data.csv]"),
    (config("files: [keys]\nautograder_files: [keys]") + Q1, "in one list", "\nfiles: [keys]", ""),
    (config("plugins: [curve.Export]") + Q1, "Delete the setting", "plugins: [curve.Export]", ""),
    (
        config("runs_on: colab") + Q1,
        "`tests: {files: true}`",
        "colab",
        "colab\ntests: {files: true}",
    ),
    (
        config("generate: {points_possible: 5}") + written("why"),
        "Delete `points_possible`",
        "points_possible: 5",
        "",
    ),
    (
        config() + cell("code", "x = 1 # SEED") + Q1,
        "`generate: {seed: 42}`",
        "CONFIG",
        "CONFIG\ngenerate: {seed: 42}",
    ),
    (cell("code", "x = 1"), "begin it with a raw cell", "--- code", config() + "--- code"),
    (question(keys="point: 2"), "Write `points`", "point:", "points:"),
    (question(keys="points: [1, 2]"), "delete the question's `points`", "points: [1, 2]", ""),
    (question(keys="all_or_nothing: 'false'"), "without quotes", "'", ""),
    (
        question(keys="rubric: [{points: 0, text: A}]"),
        "Add `manual: true`",
        "rubric",
        "manual: true\nrubric",
    ),
    (question(tests=[case("private: true", "total")]), "Write `hidden`", "private", "hidden"),
    (question(tests=[case("pts: 2", "total")]), "Write `points`", "pts", "points"),
    (question(tests=["# HIDEN\ntotal"]), "Write `# HIDDEN`", "HIDEN", "HIDDEN"),
    (
        question(tests=["assert (total, 'Add.')"]),
        "Drop the brackets",
        "(total, 'Add.')",
        "total, 'Add.'",
    ),
    (
        question(tests=["def check(): assert total"]),
        "Call it",
        "assert total",
        "assert total\ncheck()",
    ),
    (
        FUNCTIONS + question(tests=["def test(total): return total == 1"]),
        "Use `assert`",
        "return",
        "assert",
    ),
    (
        question(solution="total = 42 # solution"),
        "exactly `# SOLUTION`",
        "# solution",
        "# SOLUTION",
    ),
    (
        question(solution="total = (40 +\n  2) # SOLUTION"),
        "around the whole statement",
        "total = (40 +\n  2) # SOLUTION",
        "# BEGIN SOLUTION\ntotal = (40 +\n  2)\n# END SOLUTION",
    ),
    (
        Q1.replace("raw\n# BEGIN TESTS", "code\n# BEGIN TESTS"),
        "Make it a raw cell",
        "code\n# BEGIN T",
        "raw\n# BEGIN T",
    ),
    (
        Q1.replace(cell("raw", "# END SOLUTION"), ""),
        "Add a raw cell `# END SOLUTION`",
        "# BEGIN TESTS",
        "# END SOLUTION\n--- raw\n# BEGIN TESTS",
    ),
]
READS = "total = len(open('{}').read()) # SOLUTION"
RUN_STOPS = [
    (question(tests=[saved("total", "41")]), "clear this cell's output", "--- output\n41\n", ""),
    (
        question(tests=[saved("total == 41", "False")]),
        "`not (...)` around it, and run the cell again",
        saved("total == 41", "False"),
        saved("not (total == 41)", "True"),
    ),
    (question(tests=["object()\ntotal"]), "Put `_ = ` before", "object()", "_ = object()"),
    (
        config() + question(solution=READS.format("data.csv"), tests=["total"]),
        "Add data.csv to `files`",
        "CONFIG",
        "CONFIG\nfiles: [data.csv]",
    ),
    (
        config("autograder_files: [data.csv]")
        + question(solution=READS.format("./data.csv"), tests=["total"]),
        "Move data.csv to `files`",
        "autograder_files",
        "files",
    ),
    (
        question(solution="class A: ... # SOLUTION", tests=["class B(A): ...\nB.__name__"]),
        "Add `in_process: true`",
        "name: q1",
        "name: q1\nin_process: true",
    ),
]


@pytest.fixture
def follow(build, problems):
    def check(master, fix, old, new):
        assert fix in "".join(problems(master, FILES).values())
        assert build(master.replace(old, new), FILES).student

    return check


@pytest.mark.parametrize("stop", READ_STOPS, ids=lambda stop: stop[1])
def test_the_fix_for_a_misread_master_works(follow, stop):
    follow(*stop)


@pytest.mark.usefixtures("warm_prover")
@pytest.mark.parametrize("stop", RUN_STOPS, ids=lambda stop: stop[1])
def test_the_fix_for_a_failed_run_works(follow, stop):
    follow(*stop)


@pytest.mark.usefixtures("warm_prover")
def test_a_missing_library_is_named_with_its_cell(problems):
    found = problems(cell("code", "import unheard_of") + question(tests=["unheard_of.f(total)"]))
    assert "Cell 1 raised ModuleNotFoundError" in found[8]
    assert "Install the library that provides `unheard_of`" in found[8]
