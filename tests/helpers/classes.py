"""Masters and synthetic classes for the benchmarks and the soak test."""

import json
import random
import re
import shutil
from pathlib import Path

from msgspec.structs import asdict

from pengrade.grading.master_notebooks import solved_submission
from pengrade.release.audit.catalogue import read_catalogue
from tests.helpers.masters import write_master

ROOT = Path(__file__).parents[2]
HOMEWORKS = sorted(path.stem for path in ROOT.glob("solutions/*/*.ipynb"))
LIGHT = Path(__file__).parent / "light"


def master_of(homework, scratch):
    """A shipped homework's master, or "light", which is written into `scratch`."""
    if homework != "light":
        return ROOT / "solutions" / homework / f"{homework}.ipynb"
    master = write_master(scratch, (LIGHT / "master.txt").read_text(), "light")
    shutil.copy(ROOT / "data" / "penguins.csv", scratch)
    shutil.copy(LIGHT / "answers.toml", scratch)
    return master


def mistakes_of(master):
    questions = re.findall(r"name: (\w+)", master.read_text(encoding="utf-8"))
    return [asdict(entry) for entry in read_catalogue(master, questions).wrong]


def notebook_with(release_folder, release, answers, signature):
    """The handout, filled in. Every answer carries `signature`, so no two notebooks share one."""
    notebook = json.loads(next((release_folder / "student").glob("*.ipynb")).read_text())
    filled = solved_submission(release, answers).cells
    for saved, cell, original in zip(notebook["cells"], filled, release.cells, strict=True):
        if original.role == "answer":
            saved["source"] = f"{cell.source}\n# {signature}" if cell.kind == "code" else signature
    return notebook


def write_class(folder, release_folder, release, mistakes, size, wrong_in_ten=3):
    """`size` distinct notebooks, of which `wrong_in_ten` in every ten hold one mistake."""
    folder.mkdir(parents=True)
    chance = random.Random(size)
    for number in range(size):
        # 7 is coprime to 10, which spreads the wrong ones evenly through any sample.
        wrong = chance.choice(mistakes) if (number * 7 + 9) % 10 < wrong_in_ten else None
        answers = {wrong["question"]: wrong["code"]} if wrong else {}
        notebook = notebook_with(release_folder, release, answers, f"Student {number:04}")
        (folder / f"student{number:04}.ipynb").write_text(json.dumps(notebook))
    return sorted(folder.iterdir())
