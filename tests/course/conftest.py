"""A student's kernel in this process, with the shared checks and stock Otter."""

import importlib
import json
import sys
from textwrap import dedent, indent

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from tests.helpers.classes import ROOT

_HANDED_OUT = ("checks", "checking", "figures")
_TEST_FILE = """from otter.test_files import test_case
OK_FORMAT = False
name = {name!r}
by_hand = {by_hand!r}
@test_case(points=1, success_message="Well done.")
def test_it({parameters}):
    import checks
    import numpy as np
{body}
"""


class Desk:
    def __init__(self, shell, folder):
        self.shell, self.folder = shell, folder

    def ask(self, name, parameters, body, by_hand=()):
        body = indent(dedent(body).strip(), "    ")
        text = _TEST_FILE.format(name=name, parameters=parameters, body=body, by_hand=by_hand)
        (self.folder / "tests" / f"{name}.py").write_text(text)

    def run(self, *cells):
        """The last cell's value, as text."""
        results = [self.shell.run_cell(dedent(cell), store_history=True) for cell in cells]
        return repr(results[-1].result)

    def save(self, name, *cells):
        """A cell is code, a heading, or ("written", its text)."""
        nodes = [
            {
                "cell_type": "markdown",
                "source": cell[1],
                "metadata": {"tags": ["otter_answer_cell"]},
            }
            if isinstance(cell, tuple)
            else {"cell_type": "markdown" if cell.startswith("##") else "code", "source": cell}
            for cell in (*cells, 'grader.check("q1")')
        ]
        (self.folder / name).write_text(json.dumps({"cells": nodes}))


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(ROOT / "solutions/_shared")
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tests").mkdir()
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.showtraceback = shell.showsyntaxerror = lambda *_arguments, **_keywords: None
    importlib.import_module("checking.grader").HOMEWORK = tmp_path
    desk = Desk(shell, tmp_path)
    desk.run("import numpy as np, checks\ngrader = checks.grader()")
    yield desk
    InteractiveShell.clear_instance()
    for name in [name for name in sys.modules if name.partition(".")[0] in _HANDED_OUT]:
        del sys.modules[name]
