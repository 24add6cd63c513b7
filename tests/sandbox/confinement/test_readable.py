import sys

import pytest

from pengrade.errors import PengradeError
from pengrade.records import Limits
from pengrade.sandbox.confinement import files
from pengrade.sandbox.confinement.readable import installation_roots, readable_files
from pengrade.sandbox.confinement.sandbox import Sandbox


def is_readable(path, allowed):
    return any(place == path or place in path.parents for place in allowed)


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


def test_an_installed_copys_solutions_are_left_out(tmp_path):
    packages = tmp_path / "lib" / "python3.12" / "site-packages"
    solution = touch(packages / "pengrade" / "bundled" / "solutions" / "hw.ipynb")
    library = touch(packages / "numpy" / "__init__.py")
    (tmp_path / "lib" / "shortcut").symlink_to(packages)
    allowed = [path.resolve() for path in readable_files([tmp_path / "lib"])]
    assert is_readable(library, allowed)
    assert not is_readable(solution, allowed)


@pytest.mark.parametrize("environment", [".venv", "."])
def test_the_checkout_around_an_environment_is_left_out(tmp_path, monkeypatch, environment):
    solution = touch(tmp_path / "solutions" / "hw.ipynb")
    library = touch(tmp_path / environment / "lib" / "python3.12" / "site-packages" / "six.py")
    data = touch(tmp_path / environment / "share" / "maps" / "providers.json")
    touch(tmp_path / environment / "pyvenv.cfg")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / environment))
    monkeypatch.syspath_prepend(tmp_path)
    allowed = list(readable_files(installation_roots()))
    assert is_readable(data, allowed)
    assert is_readable(library, allowed)
    assert not is_readable(solution, allowed)


def test_without_landlock_grading_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "has_landlock", lambda: False)
    with pytest.raises(PengradeError, match=r"no Landlock.*--container"):
        Sandbox("required", Limits(), tmp_path)
    assert not Sandbox("if available", Limits(), tmp_path).confines
