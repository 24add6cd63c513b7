"""The examples of docs/testing.md, read from the page itself, grade as the page says."""

import re
import shlex
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from pengrade.grading.master_notebooks import solved_submission
from pengrade.system.files import write_files
from tests.helpers.commands import run
from tests.helpers.drafts import lost, named
from tests.helpers.masters import cell, config, question, release_master, write_master

pytestmark = pytest.mark.slow

PAGE = Path(__file__).parents[2] / "docs" / "testing.md"
_PART = re.compile(r"(?m)^# (Supplied|Solution|Right|Wrong|Naive check)\b(.*)\n")


@dataclass
class Page:
    config: str = ""
    command: str = ""
    supplied: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    # By heading, then by kind: each piece of code, with the rest of the comment above it.
    examples: dict = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))

    @classmethod
    def read(cls):
        text, page = PAGE.read_text(encoding="utf-8"), cls()
        for name, lines in re.findall(r"(?m)^\| `(\w+\.csv)` \|.*\| (.*) \|$", text):
            page.files[name] = lines.replace("`", "").replace("<br>", "\n")
        tokens = MarkdownIt().parse(text)
        for token, following in pairwise(tokens):
            if token.type == "heading_open":
                heading = re.sub(r"\W", "_", following.content.lower())
            elif token.type in ("fence", "code_block"):
                page._add(heading, token.info, token.content)
        return page

    def _add(self, heading, language, code):
        """Every block must have a use, so that none goes untried."""
        if language == "yaml":
            self.config += code
        elif language == "sh":
            self.command += code
        elif module := re.match(r"# (\w+\.py)\n", code):
            self.files[module[1]] = code
        elif "def test_" in code:
            self.examples[heading]["Test"].append((code, ""))
        else:
            unlabelled, *parts = _PART.split(code)
            assert not unlabelled, code
            for kind, remark, piece in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
                if kind == "Supplied":
                    self.supplied.append(piece)
                else:
                    self.examples[heading][kind].append((piece.strip(), remark))

    def write(self, folder, settings, kind):
        """A master with a question for each example, whose tests are the code of that kind."""
        master = settings + "".join(cell("code", code) for code in self.supplied)
        for name, parts in self.examples.items():
            ((solution, _),), tests = parts["Solution"], [code for code, _ in parts[kind]]
            master += question(name, f"# BEGIN SOLUTION\n{solution}\n# END SOLUTION", tests)
        return write_master(folder, master, files=self.files)


page = Page.read()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """As an instructor makes it, in a folder that is no course's."""
    folder = tmp_path_factory.mktemp("own")
    master = page.write(folder, cell("raw", page.config), "Test")
    subprocess.run([sys.executable, "-m", *shlex.split(page.command)], cwd=folder, check=True)
    return release_master(master, tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def naive(tmp_path_factory):
    master = page.write(
        tmp_path_factory.mktemp("naive"), config("files: [train.csv]"), "Naive check"
    )
    return release_master(master, tmp_path_factory.mktemp("release")).release


def failures(grade, release, name, kind):
    """For each answer of that kind, what it is told if it loses a point, or else nothing."""
    told = []
    for code, _ in page.examples[name][kind]:
        result = grade(release, solved_submission(release, {name: code}), only=(name,))
        assert not result.full.holds, code
        told.append(
            [case.message for case in named(result.full, name).cases] if lost(result) else []
        )
    assert told, f"{name} has no {kind}"
    return told


@pytest.mark.parametrize("name", page.examples)
def test_the_test_accepts_right_answers_and_rejects_wrong_ones(name, built, grade):
    for kind in ("Solution", "Right"):
        assert not any(failures(grade, built.release, name, kind))
    assert all(failures(grade, built.release, name, "Wrong"))


@pytest.mark.parametrize("name", page.examples)
def test_the_naive_check_misgrades_as_the_page_says(name, naive, grade):
    ((_, claim),) = page.examples[name]["Naive check"]
    rejects = any(failures(grade, naive, name, "Right"))
    accepts = not all(failures(grade, naive, name, "Wrong"))
    assert rejects or accepts
    assert (rejects, accepts) == ("rejects" in claim, "accepts" in claim)


def test_a_student_with_stock_otter_gets_the_hint_that_the_page_quotes(built, tmp_path):
    write_files(tmp_path, built.student)
    ((code, remark),) = page.examples["checks_py"]["Wrong"]
    start = "import numpy as np, otter; grader = otter.Notebook()"
    (tmp_path / "cells.py").write_text(f"{start}\n{code}\nprint(repr(grader.check('checks_py')))")
    said = run(sys.executable, "-m", "IPython", "--no-term-title", "cells.py", cwd=tmp_path)
    hint = remark.split('"')[1]
    # Otter also quotes the test's code, which has the hint in it.
    assert re.search(rf'(?<!"){re.escape(hint)}', said) and "[16.]" in said, said
    assert not {"holdout.csv", "scoring.py"} & built.student.keys()
