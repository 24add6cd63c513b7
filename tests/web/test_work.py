"""What a marker sees of real graded work: its figures, its code, its files and its grading."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.records import Submission
from pengrade.web.work import files_to_show, own_files
from tests.helpers.browser import cut_off, press
from tests.helpers.commands import PENGRADE, run
from tests.helpers.masters import cell, config, question, release_master, write_master

MASTER = (
    config()
    + question("total")
    + cell("code", "print('a figure')")
    + question("why", cell("markdown", "Grams."), tests=(), keys="manual: true\npoints: 3")
)


def code_cell(source):
    shown = {"output_type": "stream", "name": "stdout", "text": f"Output of {source}"}
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [shown]}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """One student, with a module of their own and scratch cells above the written question."""
    folder = tmp_path_factory.mktemp("work")
    release_master(write_master(folder / "course", MASTER), folder / "release")
    saved = json.loads((folder / "release" / "student" / "hw.ipynb").read_text(encoding="utf-8"))
    cells = []
    for each in saved["cells"]:
        if "otter_answer_cell" in each["metadata"].get("tags", ()):
            is_code = each["cell_type"] == "code"
            each["source"] = "import lib\ntotal = lib.add(40, 1)" if is_code else "One  \ntwo"
        cells.append(each)
        if "a figure" in "".join(each["source"]):
            each["outputs"] = code_cell("the figure")["outputs"]
            cells += [code_cell(f"scratch = {number}") for number in range(12)]
    student = folder / "download" / "student001"
    student.mkdir(parents=True)
    (student / "hw.ipynb").write_text(json.dumps(saved | {"cells": cells}))
    (student / "lib.py").write_text("def add(a, b):\n    return a + b  # <b>mine</b>\n")
    run(*PENGRADE, "grade", folder / "release", folder / "download", "-o", folder / "grades")
    return folder


@pytest.fixture
def book(graded, tmp_path):
    with Gradebook.open(shutil.copytree(graded / "grades", tmp_path / "grades")) as book:
        yield book


@pytest.mark.slow
def test_a_dispute_is_settled_from_the_marking_page(url, open_page):
    page = open_page(url, path="/mark/why")
    assert page.locator("#answer .rendered").inner_text().strip() == "One\ntwo"
    expect(page.locator("#context .output").first).to_have_text("Output of the figure")
    press(page, "a")
    expect(page.locator("#code")).to_contain_text("total = lib.add(40, 1)")
    expect(page.locator("#code")).not_to_contain_text("a figure")
    expect(page.locator("#files .code")).to_contain_text("return a + b  # <b>mine</b>")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Explain this score").click()
    expect(opened.value.locator("#explanation")).to_contain_text("total: 0 of 1, from replay 1")
    for each in (page, opened.value):
        for width in (768, 1024, 1366):
            each.set_viewport_size({"width": width, "height": 768})
            assert cut_off(each, "main :is(a, button, pre)") == []


def test_modules_come_first_and_data_is_shown_in_part():
    shown = own_files(
        {"a.csv": b"1," * 9000, "b.npy": b"\x93NUMPY\0", "z.py": b"\xef\xbb\xbfk = 1"}
    )
    assert [(each.name, each.cell and each.cell.source[:5], each.clipped) for each in shown] == [
        ("z.py", "k = 1", False),
        ("a.csv", "1,1,1", True),
        ("b.npy", None, False),
    ]


def test_a_spare_copy_is_shown_after_the_file_that_was_graded():
    files, spares = {"knn.py": b"k = 1", "mine.py": b""}, {"knn.py": {"knn (1).py": b"k = 2"}}
    shown = files_to_show(Submission((), files=files, spare_copies=spares))
    assert [(each.name, each.spare_of, each.cell.source) for each in shown] == [
        ("knn.py", "", "k = 1"),
        ("knn (1).py", "knn.py", "k = 2"),
        ("mine.py", "", ""),
    ]
