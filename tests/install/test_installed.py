"""pengrade as users install it: from a wheel or a git URL, far from this checkout."""

import csv
import itertools
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")
LITTER = [
    "solutions/hw02-knn/.ipynb_checkpoints/hw02-knn-checkpoint.ipynb",
    "solutions/hw02-knn/__pycache__/checks.cpython-311.pyc",
    "solutions/hw02-knn/.OTTER_LOG",
    "solutions/hw02-knn/dist/student/hw02-knn.ipynb",
]


def run(*command, cwd):
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(requirement, folder):
    """A fresh environment's folder of programs."""
    run(UV, "venv", "--python", sys.executable, "venv", cwd=folder)
    programs = folder / "venv" / "bin"
    run(
        UV,
        "pip",
        "install",
        "--compile-bytecode",
        "-p",
        programs / "python",
        requirement,
        cwd=folder,
    )
    return programs


def totals(grades):
    with open(grades / "final_grades.csv", encoding="utf-8-sig") as file:
        return {row["file"]: row["total_points_earned"] for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A committed copy of the working tree, with the litter that working in it leaves."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("autograder", "solutions", "data"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        run("git", *identity, *command, cwd=folder)
    for name in LITTER:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def build_wheel(source, folder, *options):
    run(UV, "build", *options, "--out-dir", folder, source, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    return build_wheel(source, tmp_path_factory.mktemp("wheel"), "--wheel")


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("installed"))


@pytest.fixture(scope="module")
def course(programs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("teaching") / "my course"
    run(programs / "pengrade", "init", folder, cwd=folder.parent)
    run(programs / "pengrade", "init", ".", "--homework", "hw05-new", cwd=folder)
    run(programs / "pengrade", "release", cwd=folder)
    return folder


def members(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def test_the_wheel_carries_the_course_and_no_litter(source, wheel):
    committed = run("git", "ls-files", "solutions", "data", cwd=source).split()
    names = {name.removeprefix("pengrade/bundled/") for name in members(wheel)}
    assert {name for name in names if name.startswith(("solutions/", "data/"))} == set(committed)
    assert not any("__pycache__" in name for name in names)


def test_the_wheel_carries_the_pages_scripts_fonts_and_licences(source, wheel):
    static = run("git", "ls-files", "pengrade/web/static", cwd=source / "autograder").split()
    assert "pengrade/web/static/vendor/katex/LICENSE" in static
    assert set(static) <= set(members(wheel))


def test_a_wheel_built_from_the_sdist_is_the_same(source, wheel, tmp_path):
    assert members(build_wheel(source, tmp_path)) == members(wheel)


def test_the_demo_works_from_the_wheel(programs, tmp_path):
    assert "pengrade review pengrade-demo/grades" in run(
        programs / "pengrade", "demo", cwd=tmp_path
    )
    found = totals(tmp_path / "pengrade-demo" / "grades")
    assert found["student001-right.ipynb"] == found["points-per-question"]


def test_the_demo_works_from_a_git_url(source, tmp_path):
    programs = install(f"git+{source.as_uri()}", tmp_path)
    run(programs / "pengrade", "demo", "-o", "trial", cwd=tmp_path)
    found = totals(tmp_path / "trial" / "grades")
    assert found["student001-right.ipynb"] == found["points-per-question"]


def test_a_new_course_releases_every_homework(course):
    expected = {path.parent.name for path in ROOT.glob("solutions/*/*.ipynb")} | {"hw05-new"}
    assert {path.stem for path in course.glob("assignments/*/*.ipynb")} == expected
    assert not list(course.glob("solutions/*/__pycache__"))


def test_the_gradescope_zip_leaves_the_bundled_course_out(course):
    names = members(next(course.glob("dist/hw05-new/autograder/*.zip")))
    assert any(name.endswith("pengrade/records.py") for name in names)
    assert not any("bundled" in name for name in names)


def test_a_new_course_can_be_audited(programs, course):
    command = ("audit", "solutions/hw05-new/hw05-new.ipynb")
    assert "hw05-new passes" in run(programs / "pengrade", *command, cwd=course)


def test_a_submission_can_read_its_libraries_but_not_the_bundled_solutions(programs, course):
    packages = next(programs.parent.glob("lib/*/site-packages"))
    targets = {
        "library.ipynb": packages / "numpy" / "__init__.py",
        "solution.ipynb": packages / "pengrade/bundled/solutions/hw02-knn/hw02-knn.ipynb",
        "catalogue.ipynb": packages / "pengrade/bundled/starter/answers.toml",
    }
    (course / "submissions").mkdir()
    readers = {"": "open({!r}).read()", "program-": "subprocess.check_output(['cat', {!r}])"}
    names = []
    for (prefix, reader), (name, target) in itertools.product(readers.items(), targets.items()):
        assert target.read_bytes()
        names.append(prefix + name)
        notebook = json.loads((course / "assignments/hw05-new/hw05-new.ipynb").read_bytes())
        # The answer is only defined if the file opens.
        read = reader.format(str(target))
        answer = f"import subprocess\nspread = {read} and (lambda v: max(v) - min(v))"
        next(cell for cell in notebook["cells"] if cell["id"] == "q1-answer")["source"] = answer
        (course / "submissions" / names[-1]).write_text(json.dumps(notebook))
    run(programs / "pengrade", "grade", "dist/hw05-new", "submissions", "-o", "grades", cwd=course)
    found = totals(course / "grades")
    assert [float(found[name]) for name in names] == [5, 0, 0] * 2
    (page,) = course.glob("grades/feedback/solution*")
    assert "PermissionError" in page.read_text(encoding="utf-8")
