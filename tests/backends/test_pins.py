import tomllib
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement

from pengrade.backends.pins import requirements_text
from pengrade.backends.source import recipe_file
from pengrade.records import Release
from tests.helpers.classes import ROOT


def lines_for(*requirements, preload=()):
    release = Release("hw", (), requirements=requirements, preload=preload)
    return requirements_text(release).splitlines()


def pinned(name):
    return f"{name}=={version(name)}"


def test_a_requirement_and_its_dependencies_get_the_installed_versions():
    assert {pinned("scikit-learn"), pinned("scipy")} <= set(lines_for("Scikit_Learn>=1"))


def test_an_import_counts_as_a_requirement():
    assert pinned("scikit-learn") not in lines_for()
    assert pinned("scikit-learn") in lines_for(preload=("sklearn.cluster", "json"))


@pytest.mark.parametrize("line", ["not-installed>=2", "--prefer-binary", "plotly<1"])
def test_what_this_machine_does_not_meet_is_left_as_written(line):
    assert line in lines_for(line)


def test_the_masters_own_version_replaces_the_graders():
    assert [line for line in lines_for("numpy==1.0") if line.startswith("numpy")] == ["numpy==1.0"]


def test_what_no_grader_needs_is_left_out():
    needless = ["otter-grader>=7", "jupyterlab", "pengrade", "pywin32; sys_platform == 'win32'"]
    assert lines_for(*needless, preload=("pengrade", "otter")) == lines_for()


def test_the_pins_are_exact_and_meet_the_packages_own_ranges():
    lines = recipe_file("requirements.txt").decode().splitlines()[1:]
    here = [pin for pin in map(Requirement, lines) if not pin.marker or pin.marker.evaluate()]
    pins = dict(f"{pin.name}{pin.specifier}".split("==") for pin in here)
    assert len(pins) == len(here) == len({Requirement(line).name for line in lines})
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needs = [need for need in map(Requirement, project["dependencies"]) if need.name in pins]
    assert len(needs) > 10
    assert all(need.specifier.contains(pins[need.name], prereleases=True) for need in needs)
    assert pins.keys().isdisjoint({"otter-grader", "ipykernel", "flask", "distributed"})
