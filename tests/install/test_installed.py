"""pengrade as users install it: from a wheel or a git URL, far from this checkout."""

import csv
import itertools
import json
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests

from tests.helpers.live_site import serving
from tests.helpers.masters import config, question, write_master
from tests.helpers.terms import roster_text

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")
NBGRADER_SOURCE = "docs/source/user_guide/source/ps1/problem1.ipynb"
LITTER = [
    "solutions/hw02-knn/.ipynb_checkpoints/hw02-knn-checkpoint.ipynb",
    "solutions/hw02-knn/__pycache__/checks.cpython-311.pyc",
    "solutions/hw02-knn/.OTTER_LOG",
    "solutions/hw02-knn/dist/student/hw02-knn.ipynb",
]


@pytest.fixture(scope="module", autouse=True)
def away_from_the_checkout():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("PYTHONPATH", "VIRTUAL_ENV"):
            patch.delenv(name, raising=False)
        yield


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Environment:
    """It has only what pengrade declares. That is slow to install, so it is done once, by uv."""

    def __init__(self, folder, wheel):
        self._folder, self._programs, self._held = folder, folder / "venv" / "bin", None
        run(UV, "venv", "--seed", "--python", sys.executable, "venv", cwd=folder)
        run(UV, "pip", "install", "--compile-bytecode", "-p", "venv", wheel, cwd=folder)

    def holding(self, requirement):
        """Its folder of programs, once pip has put this pengrade in the place of any other."""
        if requirement != self._held:
            self._held = None
            for command in (["uninstall", "--yes", "pengrade"], ["install", requirement]):
                run(self._programs / "pip", *command, cwd=self._folder)
            self._held = requirement
        return self._programs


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
def environment(wheel, tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("installed"), wheel)


@pytest.fixture
def programs(environment, wheel):
    return environment.holding(wheel)


@pytest.fixture(scope="module", params=["git URL", "wheel"])
def requirement(request, source, wheel):
    return wheel if request.param == "wheel" else f"git+{source.as_uri()}"


@pytest.fixture
def pengrade(environment, requirement):
    return environment.holding(requirement) / "pengrade"


@pytest.fixture(scope="module")
def demo(environment, requirement, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trying")
    said = run(environment.holding(requirement) / "pengrade", "demo", cwd=folder)
    assert "pengrade review pengrade-demo/grades" in said
    return folder / "pengrade-demo"


def first_steps():
    """The commands of "Your first homework", as the manual has them."""
    page = (ROOT / "docs" / "instructors.md").read_text(encoding="utf-8")
    return re.findall(r"(?m)^ {7}(\S.*)", page.split("\n## ")[1])


def follow(commands, programs, home, cwd):
    start = f'set -e; export HOME="{home}"; . "{programs}/activate"'
    return run("bash", "-c", "\n".join([start, *commands]), cwd=cwd)


@pytest.fixture(scope="module")
def course(environment, wheel, tmp_path_factory):
    """Made as in the manual, with a new homework added before the release."""
    home = tmp_path_factory.mktemp("teaching") / "my home"
    home.mkdir()
    *making, releasing = first_steps()[:3]
    commands = [*making, "pengrade init . --homework hw05-new", releasing]
    follow(commands, environment.holding(wheel), home, cwd=home)
    return home / "my-course"


def links_in(course):
    with open(course / "links.csv", encoding="utf-8-sig") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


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


def test_the_demo_works(demo):
    found = totals(demo / "grades")
    assert found["student001-right.ipynb"] == found["points-per-question"]


def test_the_demos_site_grades_what_is_handed_in(pengrade, demo):
    course = demo / "course"
    student = links_in(course)["student001"]
    token = student["token"]
    with serving(course, "--jobs=1", program=[pengrade]) as server:
        notebook = (course / "to-hand-in" / "mended.ipynb").read_bytes()
        outcome = server.outcome(token, server.hand_in(token, "hw02-knn", notebook))
        assert outcome["status"] == "graded"
        site = f"http://127.0.0.1:{server.port}"
        with requests.Session() as browser:
            page = browser.get(site + urlsplit(student["link"]).path).text
            assets = re.findall(r'"(/[^"]+\.(?:css|js))\b', page)
            assert assets and all(browser.get(site + path).ok for path in assets)


def test_an_nbgrader_source_is_imported_and_released(pengrade, tmp_path):
    source = Path(find_spec("nbgrader").origin).parent / NBGRADER_SOURCE
    run(pengrade, "import", source, "-o", "imported", cwd=tmp_path)
    said = run(pengrade, "release", "imported/problem1.ipynb", "-o", "release", cwd=tmp_path)
    assert "the solution earns all" in said
    solution = b"i ** 2 for i in range(1, n + 1)"
    assert solution in source.read_bytes()
    assert solution not in (tmp_path / "release/student/problem1.ipynb").read_bytes()


def test_a_master_in_a_text_file_is_released(pengrade, tmp_path):
    write_master(tmp_path, config() + question())
    run(pengrade.with_name("jupytext"), "--to", "py:percent", "hw.ipynb", cwd=tmp_path)
    (tmp_path / "hw.ipynb").unlink()
    assert "earns all 1 " in run(pengrade, "release", "hw.py", "-o", "release", cwd=tmp_path)
    assert "40 + 2" not in (tmp_path / "release/student/hw.ipynb").read_text(encoding="utf-8")


def test_checks_can_be_copied_beside_a_master(pengrade, tmp_path):
    run(pengrade, "init", ".", "--checks", cwd=tmp_path)
    run(pengrade.with_name("python"), "-c", "import checks, checking.grader", cwd=tmp_path)


def test_the_manuals_first_steps_lead_to_a_graded_and_served_homework(programs, course, tmp_path):
    course = shutil.copytree(course, tmp_path / course.name)
    (course / "roster.csv").write_text(roster_text([1, 2]))
    settings = course / "course.toml"
    settings.write_text(re.sub(r"(?m)^# (?=(roster|timezone|due) =)", "", settings.read_text()))
    settings.write_text(settings.read_text().replace("2027-", "2099-"))
    solved = course / "dist/hw02-knn/autograder/hw02-knn.ipynb"
    with zipfile.ZipFile(course / "submissions.zip", "w") as download:
        download.write(solved, "s1.ipynb")
        download.write(course / "assignments/hw02-knn/hw02-knn.ipynb", "s2.ipynb")
    posting, grading, reviewing, linking, serve = first_steps()[3:]
    follow([posting, grading, linking], programs, tmp_path, cwd=course)
    assert "hw02-knn/hw02-knn.ipynb" in members(course / "hw02-knn.zip")
    found = totals(course / "grades" / "hw02-knn")
    assert found["s1.ipynb"] == found["points-per-question"]
    assert float(found["s2.ipynb"]) == 0
    # These two do not end. The site holds the review's pages.
    assert (reviewing, serve) == ("pengrade review grades/hw02-knn", "pengrade serve")
    token = links_in(course)["s2"]["token"]
    with serving(course, "--jobs=1", program=[programs / "pengrade"]) as server:
        outcome = server.outcome(token, server.hand_in(token, "hw02-knn", solved.read_bytes()))
    assert outcome["status"] == "graded"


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
