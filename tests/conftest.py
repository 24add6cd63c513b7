"""Releases and graders that the whole run shares, since each costs seconds to make."""

import os
from contextlib import ExitStack
from functools import cache, partial
from hashlib import sha256
from pathlib import Path

import pytest
from filelock import FileLock
from flask import Flask
from hypothesis import settings
from jinja2 import FileSystemBytecodeCache

from pengrade.backends.local import LocalGrader
from pengrade.records import Job
from pengrade.release_files import load_release
from tests.helpers.masters import release_master

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def release_folder(tmp_path_factory):
    """`release_folder("hw02-knn")`, or a master's path: released once, for all xdist workers."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def folder_of(master):
        if isinstance(master, str):
            master = ROOT / "solutions" / master / f"{master}.ipynb"
        place = sha256(bytes(master.resolve())).hexdigest()[:12]
        folder = shared / f"released-{master.stem}-{place}"
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                release_master(master, folder)
        return folder

    return folder_of


@pytest.fixture(scope="session")
def released(release_folder):
    """`released("hw02-knn")` is that homework's `Release`."""
    return cache(lambda master: load_release(release_folder(master)))


@pytest.fixture(scope="session")
def grade():
    """`grade(release, submission)` is its `Result`, from a confined grader that stays warm."""
    graders = []
    with ExitStack() as stack:

        def result_of(release, submission, **options):
            grader = next((grader for known, grader in graders if known == release), None)
            if grader is None:
                grader = stack.enter_context(LocalGrader(release))
                graders.append((release, grader))
            ((_, result),) = grader.grade([Job("", submission, **options)])
            return result

        yield result_of


@pytest.fixture(scope="session")
def template_cache(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def compiled_templates(template_cache, monkeypatch):
    """Compiling the templates takes longer than most tests."""
    environment = partial(Flask.jinja_environment, bytecode_cache=template_cache)
    monkeypatch.setattr(Flask, "jinja_environment", staticmethod(environment))
