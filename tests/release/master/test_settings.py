import io
import json
import zipfile

import pytest

from pengrade.records import Limits, RubricItem
from tests.helpers.masters import case, cell, config, notebook, question

WRITTEN = cell("markdown", "Because mass, in grams, dwarfs every other feature.")


def autograder_zip(built):
    return zipfile.ZipFile(io.BytesIO(built.autograder["hw-autograder.zip"]))


def written(keys):
    return question("why", WRITTEN, (), f"manual: true\n{keys}")


def test_python_3_10_is_not_3_1(build):
    built = build(config("python_version: 3.10") + question())
    assert b"python=3.10\n" in autograder_zip(built).read("environment.yml")
    assert "`python_version` is not honoured" in built.warnings[0].cause


def test_names_that_look_like_numbers_keep_their_text(build):
    built = build(question("1.10") + question("1.1") + question("2"))
    assert [q.name for q in built.release.questions] == ["1.10", "1.1", "2"]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("file: [a.csv]", "Write `files`"),
        ("generate: {points_posible: 10}", "Write `points_possible`"),
        ("files: a.csv", "a list of paths"),
        ("tests: {ok_format: 'false'}", "true or false"),
        ("tests: true", "Otter rejects"),
        ("generate: {score_threshold: 70}", "from 0 to 1"),
        ("runs_on: colab", "tests: {files: true}"),
        ("config_file: gone.yml", "cannot be read"),
        ("requirements: gone.txt", "does not exist"),
        ("files: [Data.csv, gone.csv]", "Did you mean data.csv?"),
        ("files: [data.csv]\nautograder_files: [data.csv]", "hands it to students"),
        ("files: [.]", "hw.ipynb cannot be a support file"),
        ("plugins: [my.Plugin]", "`plugins` is not honoured"),
        ("generate: {grade_from_log: true}", "`generate.grade_from_log` is not honoured"),
        ("generate: {lang: r}", "R (`generate.lang`) is not honoured"),
    ],
)
def test_a_bad_setting(problems, settings, said):
    files = {"data.csv": "x\n1\n"}
    assert said in problems(config(settings) + question(), files)[1]


def test_pdfs_and_uploads_are_named_and_left_out(build):
    upload = "generate: {token: abc123, course_id: 1, assignment_id: 2, pdf: true}"
    built = build(config(f"solutions_pdf: true\nrun_tests: false\n{upload}") + question())
    assert {warning.cause.split("`")[1] for warning in built.warnings} == {
        "solutions_pdf",
        "run_tests",
        *(f"generate.{key}" for key in ["token", "course_id", "assignment_id", "pdf"]),
    }
    assert json.loads(autograder_zip(built).read("otter_config.json")) == {"lang": "python"}


def test_an_r_master_is_named(problems):
    master = notebook(question())
    master["metadata"]["kernelspec"] = {"name": "ir", "display_name": "R", "language": "R"}
    assert "kernel is R" in problems(master)[0]


def test_a_seed_line_needs_a_seed(problems):
    assert "# SEED" in problems(question(solution="import random # SEED\ntotal = 42 # SOLUTION"))[4]


def test_the_notebook_overrides_its_config_file(build):
    shared = "name: shared\ngenerate: {seed: 3, points_possible: 10}\nfiles: [a.txt]"
    master = config("config_file: base.yml\nname: own\ngenerate: {seed: 4}") + question()
    release = build(master, {"base.yml": shared, "a.txt": "a"}).release
    assert (release.name, release.seed, release.points_possible) == ("own", 4, 10)
    assert release.files == {"a.txt": b"a"}


def test_each_kind_of_file_goes_to_its_own_places(build):
    settings = """
        files: [data/raw, ./notes.txt]
        autograder_files: [keys]
        student_files: [mine.py]
        requirements: needs.txt
    """
    names = ["data/raw/2009/a.csv", "notes.txt", "keys/b.csv", "mine.py", "data/unlisted.csv"]
    litter = ["data/raw/__pycache__/a.pyc", "data/raw/.ipynb_checkpoints/a.csv"]
    files = dict.fromkeys(names + litter, "") | {"needs.txt": "# Why\nnumpy>=2  # arrays\n\n"}
    built = build(config(settings) + question(), files)
    assert set(built.student) == {"hw.ipynb", "data/raw/2009/a.csv", "notes.txt"}
    assert set(built.autograder) > {*names[:4], "requirements.txt", "release.json"}
    assert (list(built.release.secret_files), built.release.student_files) == (
        ["keys/b.csv"],
        ("mine.py",),
    )
    assert built.release.requirements == ("numpy>=2",)
    zipped = {name for name in autograder_zip(built).namelist() if name.startswith("files/")}
    assert zipped == {f"files/{name}" for name in names[:3]}


def test_generate_false_makes_no_zip(build):
    built = build(config("generate: false") + question())
    assert set(built.autograder) == {"hw.ipynb", "release.json"}


def test_limits(build, problems):
    built = build(question(), {"pengrade.toml": "[limits]\nmemory_mb = 2048\n"})
    assert built.release.limits == Limits(memory_mb=2048)
    for text in ["[limits]\nmemory = 1", "[limit]", "[limits]\nslowdown = 0", "[limits"]:
        assert "pengrade.toml" in problems(question(), {"pengrade.toml": text})[0]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("point: 2", "Write `points`"),
        ("Manual: true", "Write `manual`"),
        ("by-hand: [numpy.sum]", "Write `by_hand`"),
        ("all_or_none: true", "Write `all_or_nothing`"),
        ("points: two", "Give a number"),
        ("points: [1, 2]", "does not fit its 1 tests"),
        ("manual: 'no'", "without quotes"),
        ("by_hand: {numpy: sum}", "dotted name"),
        ("rubric: [{points: 1, text: Right}]", "Add `manual: true`"),
    ],
)
def test_a_bad_question_key(problems, keys, said):
    assert said in problems(question(keys=keys))[1]


def test_a_name_that_is_taken_or_cannot_name_a_file_is_changed(build, problems):
    names = ["Q1", "q1", "q1-2", "a/b"]
    built = build(
        question("q1", WRITTEN, (), "manual: true\npoints: 1") + "".join(map(question, names))
    )
    assert [q.name for q in built.release.questions] == ["q1-4", "Q1", "q1-3", "q1-2", "a_b"]
    assert [warning.cell for warning in built.warnings] == [1, 16, 34]
    assert "has no name" in problems(question(""))[1]


def test_points_that_do_not_add_up(build, problems):
    tests = [case("points: 2", "total == 42")]
    assert "claim 2 points" in problems(question(tests=tests, keys="points: 1"))[1]
    assert "worth the 2 of its tests" in str(
        *build(question(tests=tests, keys="points: 3")).warnings
    )


def test_a_written_question(build):
    rubric = "rubric: [{points: 1.5, text: Names mass}, {points: 0.5, text: Names its unit}]"
    release = build(question(keys="by_hand: [numpy.sum]") + written(rubric)).release
    first, why = release.questions
    assert first.by_hand == ("numpy.sum",)
    assert (why.manual_points, why.prompt) == (2, "Question why.")
    assert why.model_answer == "Because mass, in grams, dwarfs every other feature."
    assert why.rubric == (RubricItem("Names mass", 1.5), RubricItem("Names its unit", 0.5))


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("points: 3\nrubric: [{points: 2, text: Right}]", "do not add up"),
        ("rubric: [{points: 2}]", "missing required field `text`"),
    ],
)
def test_a_bad_written_question(problems, keys, said):
    assert said in problems(written(keys) + question())[1]
