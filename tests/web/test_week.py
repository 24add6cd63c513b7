"""A TA's week through the real commands and real Chromium: grade, mark, regrade, export."""

import csv
import json
import subprocess
import zipfile

import pytest
from playwright.sync_api import expect

from tests.helpers.commands import PENGRADE, served
from tests.helpers.masters import cell, config, question, release_master, write_master

WRITTEN = question(
    "why",
    cell("markdown", "Grams swamp millimetres."),
    tests=(),
    keys="""
    manual: true
    points: 3
    rubric: [{points: 2, text: Mass dominates}, {points: 1, text: Names the units}]
    """,
)


def pengrade(*arguments):
    return subprocess.run([*PENGRADE, *arguments], capture_output=True, text=True)


@pytest.mark.slow
def test_marks_made_by_keyboard_survive_a_reload_a_regrade_and_an_export(tmp_path, open_page):
    release, download, grades = (tmp_path / name for name in ("release", "download", "grades"))
    download.mkdir()

    def publish(test):
        master = config() + question("total", tests=(test,)) + WRITTEN
        release_master(write_master(tmp_path / "course", master), release)

    def hand_in(number, attempt, code, answer):
        notebook = json.loads((release / "student" / "hw.ipynb").read_text(encoding="utf-8"))
        for each in notebook["cells"]:
            if "otter_answer_cell" in each["metadata"].get("tags", ()):
                each["source"] = code if each["cell_type"] == "code" else answer or each["source"]
        for earlier in download.glob(f"student00{number}_*"):
            earlier.unlink()
        name = f"student00{number}_10{number}_{attempt}{number}_hw.ipynb"
        (download / name).write_text(json.dumps(notebook))

    def grade():
        run = pengrade("grade", release, download, "-o", grades, "--jobs", "1")
        assert run.returncode == 0, run.stderr

    def export():
        feedback = ["--feedback", tmp_path / "feedback.zip", "--show-hidden"]
        return pengrade("export", grades, "--to", "canvas", "-o", tmp_path / "up.csv", *feedback)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("body")).to_have_attribute("aria-busy", "false")

    publish("str(total) == '42'")
    hand_in(1, 1, "total = 42", "Mass is in grams.")
    hand_in(2, 1, "total = 42.0", "Mass is in grams.")
    hand_in(3, 1, "total = 0", "No idea.")
    hand_in(4, 1, "total = 42", None)
    grade()
    assert "unmarked" in export().stderr

    with served(grades) as url:
        page = open_page(url)
        page.get_by_role("link", name="Mark why").click()
        page.get_by_role("link", name="Mass is in grams.").click()
        expect(page.locator("#answer")).to_contain_text("2 students, marked together")
        press("1", "2", "c", *"Well put", "Escape")
        page.reload()
        expect(page.locator("#points")).to_have_text("3")
        expect(page.get_by_label("Comment", exact=True)).to_have_value("Well put")
        press("Enter", "0")
        expect(page.locator("#left")).to_have_text("All marked")

        hand_in(3, 2, "total = 42", "Mass dominates, I now see.")
        publish("total == 42")
        grade()
        page.reload()
        expect(page.locator("#stale")).to_contain_text("changed since it was marked")
        assert "Changed since it was marked" in export().stderr
        expect(page.locator("#left")).to_have_text("1 of 3 left")
        press("s", "w")
        expect(page.locator("#left")).to_have_text("All marked")
        expect(page.locator("#whole")).to_contain_text("total = 42")
        press("1")
        run = export()
        assert run.returncode == 0, run.stderr

    with open(tmp_path / "up.csv", encoding="utf-8") as file:
        totals = {row[1]: float(row[-1]) for row in csv.reader(file) if row[1].isdigit()}
    assert totals == {"101": 4, "102": 4, "103": 3, "104": 1}
    with zipfile.ZipFile(tmp_path / "feedback.zip") as pages:
        assert sum(b"Well put" in pages.read(name) for name in pages.namelist()) == 2
