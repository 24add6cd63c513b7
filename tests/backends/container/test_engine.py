"""The host's side, with scripts standing in for the engines."""

import subprocess
import sys

import pytest

from pengrade.backends.container import ContainerGrader
from pengrade.backends.container.engine import find_engine
from pengrade.errors import PengradeError
from pengrade.records import Job, Release, Submission


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("PENGRADE_ENGINE", "PENGRADE_WHEELS"):
        monkeypatch.delenv(name, raising=False)

    def script(name, body):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
        return str(tmp_path / name)

    return script


def grade_one():
    with ContainerGrader(Release("hw", ())) as grader:
        return list(grader.grade([Job("", Submission(()))]))


def test_with_no_engine_it_says_what_to_install(install):
    with pytest.raises(PengradeError, match="Install Docker Desktop"):
        find_engine()


def test_an_engine_that_is_not_running_is_quoted_or_passed_over(install):
    install("podman", "echo no machine >&2; exit 125")
    with pytest.raises(PengradeError, match=r"(?s)Start Docker Desktop.*no machine"):
        find_engine()
    docker = install("docker", "exit 0")
    assert find_engine() == docker


def test_a_failed_build_is_quoted(install):
    install("docker", 'case "$1" in image) exit 1;; build) echo no such wheel; exit 1;; esac')
    with pytest.raises(PengradeError, match=r"(?s)could not be built.*no such wheel"):
        grade_one()


def test_an_empty_wheel_folder_is_named(install, tmp_path, monkeypatch):
    install("docker", '[ "$1" != image ]')
    monkeypatch.setenv("PENGRADE_WHEELS", str(tmp_path))
    with pytest.raises(PengradeError, match="holds no wheels"):
        grade_one()


def test_a_container_that_dies_is_an_error_and_not_a_grade(install):
    install("docker", 'if [ "$1" = run ]; then echo out of memory >&2; exit 137; fi')
    with pytest.raises(PengradeError, match=r"(?s)exit status 137.*out of memory"):
        grade_one()


def test_the_host_side_needs_nothing_that_windows_lacks():
    code = """
import os, sys
import psutil  # On Windows it loads a backend of its own, which needs none of these.
sys.modules.update(dict.fromkeys(["fcntl", "resource", "termios", "_posixshmem", "pyseccomp"]))
del os.fork
import pengrade.backends.cluster, pengrade.backends.container, pengrade.backends.gradescope.package
import pengrade.release.audit.commands
from pengrade.errors import PengradeError
from pengrade.release.prove.prover import Prover
try:
    with Prover():
        raise AssertionError("it ran with no fork")
except PengradeError as error:
    assert "--container" in str(error) and "WSL" in str(error)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
