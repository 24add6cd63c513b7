"""Masters and synthetic classes for the benchmarks and the soak test.

python -m tests.helpers.classes HOMEWORK FOLDER [--size 12] [--mistakes 0 1 3]
"""

import argparse
import ast
import itertools
import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
from msgspec.structs import asdict

from pengrade.grading.master_notebooks import solved_submission
from pengrade.release.audit.catalogue import read_catalogue
from tests.helpers.masters import release_master, write_master

ROOT = Path(__file__).parents[2]
HOMEWORKS = sorted(path.stem for path in ROOT.glob("solutions/*/*.ipynb"))
LIGHT = Path(__file__).parent / "light"
HEAVY = ["heavy-setup", "heavy-answer", "heavy-data"]


def master_of(homework, scratch):
    """A shipped homework's master, or "light" or one of `HEAVY`, written into `scratch`."""
    if homework in HOMEWORKS:
        return ROOT / "solutions" / homework / f"{homework}.ipynb"
    source = Path(__file__).parent / homework
    master = write_master(scratch, (source / "master.txt").read_text(), homework)
    shutil.copy(source / "answers.toml", scratch)
    if homework == "light":
        shutil.copy(ROOT / "data" / "penguins.csv", scratch)
    if homework == "heavy-data":
        np.save(scratch / "trips.npy", taxi_trips())
    return master


def taxi_trips(rows=3_125_000):
    """200 MB of made-up trips, in the order of heavy-data's `COLUMNS`."""
    rng = np.random.default_rng(0)
    hour, zone, passengers = rng.integers([0, 0, 1], [24, 50, 5], (rows, 3)).T
    km = (0.5 + rng.gamma(2, 2.75, rows)).round(1)
    speed = (18 + abs(hour - 17)) * rng.uniform(0.7, 1.3, rows)
    minutes = np.ceil(60 * km / speed) * (rng.random(rows) > 0.01)
    fare = (3 + 2 * km + rng.normal(0, 0.5, rows)).round(1)
    by_card = rng.random(rows) < 0.7
    tip = (fare * rng.uniform(0, 0.3, rows) * by_card).round(1)
    return np.column_stack([hour, zone, passengers, km, minutes, fare, tip, by_card])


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


def own_version(source, number):
    """The same answer as other code: it sets a name of its own, and renames its local variables."""
    opening = f"draft_{number} = {number}\n"
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return opening + source
    for function in tree.body:
        nodes = list(ast.walk(function)) if isinstance(function, ast.FunctionDef) else []
        if any(isinstance(node, ast.Global | ast.Nonlocal | ast.ClassDef) for node in nodes):
            continue
        names = [node for node in nodes if isinstance(node, ast.Name)]
        local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        local -= {node.arg for node in nodes if isinstance(node, ast.arg)}
        for name in names:
            name.id += f"_{number}" if name.id in local else ""
    return opening + ast.unparse(tree)


def some_mistakes(mistakes, count, chance):
    """Wrong code for `count` questions, or for all that have any."""
    answers = {}
    while len(answers) < count and (left := [m for m in mistakes if m["question"] not in answers]):
        wrong = chance.choice(left)
        answers[wrong["question"]] = wrong["code"]
    return answers


def write_class(folder, release_folder, release, mistakes, size, wrong_in_ten=3, counts=(1,)):
    """`size` notebooks that share no answer's code, of which `wrong_in_ten` in every ten are wrong.

    `counts` says how many mistakes those hold, and is taken in turn.
    """
    folder.mkdir(parents=True)
    chance, counts = random.Random(size), itertools.cycle(counts)
    for number in range(size):
        # 7 is coprime to 10, which spreads the wrong ones evenly through any sample.
        count = next(counts) if (number * 7 + 9) % 10 < wrong_in_ten else 0
        answers = some_mistakes(mistakes, count, chance)
        notebook = notebook_with(release_folder, release, answers, f"Student {number:04}")
        for saved, original in zip(notebook["cells"], release.cells, strict=True):
            if original.role == "answer" and saved["cell_type"] == "code":
                saved["source"] = own_version(saved["source"], number)
        notebook["metadata"]["mistaken"] = sorted(answers)
        (folder / f"student{number:04}.ipynb").write_text(json.dumps(notebook))
    return sorted(folder.iterdir())


def mistaken_in(notebook):
    """The questions that `write_class` got wrong in this file."""
    return json.loads(notebook.read_text())["metadata"]["mistaken"]


def main():
    parser = argparse.ArgumentParser(description="Write FOLDER/master, release and class.")
    parser.add_argument("homework", choices=["light", *HEAVY, *HOMEWORKS])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=12)
    parser.add_argument("--mistakes", type=int, nargs="+", default=[3], help="taken in turn")
    options = parser.parse_args()
    master, folder = master_of(options.homework, options.folder / "master"), options.folder
    release = release_master(master, folder / "release").release
    mistakes, size, counts = mistakes_of(master), options.size, options.mistakes
    write_class(folder / "class", folder / "release", release, mistakes, size, 10, counts)


if __name__ == "__main__":
    main()
