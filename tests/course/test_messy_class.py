"""Messy submissions, whose fair grades a model wrote down without sight of the grader."""

import csv

import pytest

from pengrade.system.files import write_files
from tests.helpers.classes import ROOT
from tests.helpers.commands import BIN, run
from tests.helpers.messy_class.build import HOMEWORKS, submissions

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("homework", HOMEWORKS)
def test_no_grade_is_unfair_unless_held_and_few_are_held(homework, release_folder, tmp_path):
    fair = {}
    for student, files, label in submissions(ROOT, homework):
        fair[student] = label
        write_files(tmp_path / "class" / student, files)
    run(
        BIN / "pengrade",
        "grade",
        release_folder(homework),
        tmp_path / "class",
        "-o",
        tmp_path / "g",
    )
    with open(tmp_path / "g" / "final_grades.csv", encoding="utf-8") as sheet:
        worth, *rows = csv.DictReader(sheet)
    assert [row["file"] for row in rows] == sorted(fair)
    unfair = {row["file"]: faults(row, worth, fair[row["file"]]) for row in rows}
    assert {student: found for student, found in unfair.items() if found} == {}


def faults(row, worth, fair):
    status = row["grading_status"]
    is_held = status.startswith("Held: ")
    if status != "Completed" and not (is_held and fair["may_hold"]):
        return [status]
    found = []
    for question in (column for column in row if column.startswith("q")):
        score, full = float(row[question]), float(worth[question])
        if question in fair["lost"]:
            is_fair = score == 0
        else:
            is_fair = score < full if question in fair["partly"] else score == full or is_held
        found += [] if is_fair else [f"{question}: {score:g} of {full:g}"]
    return found


def test_at_most_one_in_twenty_may_be_held():
    labels = [fair for homework in HOMEWORKS for _, _, fair in submissions(ROOT, homework)]
    assert 20 * sum(fair["may_hold"] for fair in labels) <= len(labels) >= 150
