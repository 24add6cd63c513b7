"""The shipped handouts in a student's kernel, where checks take another path than in the judge."""

import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from pengrade.release.audit.catalogue import read_catalogue
from tests.helpers.classes import HOMEWORKS, ROOT

DATA = np.ndarray | pd.DataFrame
pytestmark = [pytest.mark.slow, pytest.mark.parametrize("homework", HOMEWORKS)]


@pytest.fixture
def cells(homework, desk, release_folder, released, monkeypatch):
    """The handout's code cells, with its files on the desk."""
    shutil.copytree(release_folder(homework) / "student", desk.folder, dirs_exist_ok=True)
    monkeypatch.syspath_prepend(desk.folder)
    monkeypatch.setattr("plotly.basedatatypes.BaseFigure.show", lambda *_, **__: None)
    monkeypatch.setattr("plotly.io.templates.default", "plotly")
    return [cell for cell in released(homework).cells if cell.handout.kind == "code"]


def test_the_blank_handout_runs_to_its_end_and_lists_every_question(
    homework, desk, cells, released, capsys
):
    for cell in cells:
        capsys.readouterr()
        assert desk.shell.run_cell(cell.handout.source, store_history=True).success, cell.handout.id
    said = capsys.readouterr().out
    assert said.startswith(f"{len(released(homework).questions)} questions are unfinished.")


def test_public_checks_pass_right_answers_and_catch_most_wrong_ones(
    homework, desk, cells, released
):
    names = [question.name for question in released(homework).autograded]
    catalogue = read_catalogue(ROOT / "solutions" / homework / f"{homework}.ipynb", names)
    said, notebook = {}, desk.shell.user_ns
    history = sys.modules["checking.grader"].history
    for cell in cells:
        if cell.role == "otter" and cell.question:
            before, length = dict(notebook), len(history)
            for entry in (*catalogue.wrong, *catalogue.right):
                if entry.question == cell.question:
                    # Some answers change a supplied table or array in place.
                    notebook |= {k: v.copy() for k, v in before.items() if isinstance(v, DATA)}
                    said[entry] = desk.run(entry.code, cell.handout.source)
                    notebook.clear()
                    notebook |= before
                    del history[length:]
        desk.run(cell.solved_source)
    passed = {entry for entry, text in said.items() if text.split("\n")[0].endswith(" passed.")}
    assert "None" not in said.values()
    assert {e.name: said[e] for e in catalogue.right if e not in passed} == {}
    assert [e.name for e in catalogue.wrong if "by hand" in e.hint and e in passed] == []
    assert len(passed.intersection(catalogue.wrong)) <= len(catalogue.wrong) / 4


def test_one_cell_sets_colab_up(desk, cells, monkeypatch, tmp_path_factory):
    runtime = tmp_path_factory.mktemp("content")
    archive = shutil.make_archive(runtime / "hw", "zip", desk.folder.parent, desk.folder.name)
    colab = SimpleNamespace(files=SimpleNamespace(upload=lambda: {archive: b""}))
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    monkeypatch.chdir(runtime)
    installs = []
    desk.shell.register_magic_function(installs.append, magic_name="pip")
    desk.run(cells[0].handout.source, cells[0].handout.source)
    assert desk.run("os.path.isfile('penguins.csv') and os.path.isdir('tests')") == "True"
    assert len(installs) == 1 and "otter-grader" in installs[0]
