"""Write masters as plain text. A line such as `--- code` starts each cell.

`--- output` gives the code cell above it a saved output. `--- code id=intro tags=a,b` sets
a cell's id and tags.
"""

import json
import re
import shutil
import tomllib
from pathlib import Path
from textwrap import dedent

from pengrade.grading.master_notebooks import solved_submission
from pengrade.release.commands import Destination, release_to
from pengrade.release.master.file import code_of
from pengrade.release.prove.prover import Prover

LABS_FOLDER = Path(__file__).parents[1] / "release" / "labs"
LABS = sorted(path.parent.name for path in LABS_FOLDER.glob("*/master.txt"))
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def notebook(text, minor=5):
    cells = []
    parts = re.split(r"(?m)^--- (code|markdown|raw|output)\b(.*)\n", text)
    for kind, options, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        source = body.rstrip("\n")
        if kind == "output":
            result = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
            cells[-1]["outputs"].append(result | {"data": {"text/plain": source}})
            continue
        options = dict(option.split("=") for option in options.split())
        cell = {"cell_type": kind, "metadata": {}, "source": source}
        if "tags" in options:
            cell["metadata"]["tags"] = options["tags"].split(",")
        if minor >= 5:
            cell["id"] = options.get("id", f"cell-{len(cells) + 1}")
        if kind == "code":
            cell |= {"execution_count": None, "outputs": []}
        cells.append(cell)
    metadata = {"kernelspec": dict(KERNEL)}
    return {"nbformat": 4, "nbformat_minor": minor, "metadata": metadata, "cells": cells}


def write_master(folder, master, name="hw", files=None):
    """Save a master, given as text or as a notebook, with its support files."""
    saved = notebook(master) if isinstance(master, str) else master
    for file, content in {f"{name}.ipynb": json.dumps(saved, indent=1), **(files or {})}.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / f"{name}.ipynb"


def cell(kind, source):
    return f"--- {kind}\n{dedent(source).strip()}\n"


def config(settings=""):
    return cell("raw", "# ASSIGNMENT CONFIG\n" + dedent(settings).strip())


def block(name, *cells):
    return cell("raw", f"# BEGIN {name}") + "".join(cells) + cell("raw", f"# END {name}")


def question(name="q1", solution="total = 40 + 2 # SOLUTION", tests=("total == 42",), keys=""):
    """Its cells: 1 opens it, 2 is the prompt, 4 the solution, and the tests start at 7."""
    return (
        cell("raw", f"# BEGIN QUESTION\nname: {name}\n{dedent(keys).strip()}")
        + cell("markdown", f"Question {name}.")
        + block("SOLUTION", solution if solution.startswith("--- ") else cell("code", solution))
        + (block("TESTS", *(cell("code", test) for test in tests)) if tests else "")
        + cell("raw", "# END QUESTION")
    )


def case(settings, code):
    block = f'""" # BEGIN TEST CONFIG\n{dedent(settings).strip()}\n""" # END TEST CONFIG'
    return f"{block}\n{dedent(code).strip()}"


def write_lab(name, folder):
    """Copy one of the labs into `folder`, with its master as a notebook."""
    shutil.copytree(LABS_FOLDER / name, folder, dirs_exist_ok=True)
    text = (LABS_FOLDER / name / "master.txt").read_text(encoding="utf-8")
    return write_master(folder, notebook(text, lab_settings(name).get("nbformat_minor", 5)), name)


def lab_settings(name):
    return tomllib.loads((LABS_FOLDER / name / "submissions.toml").read_text(encoding="utf-8"))


def filled_in(handout, release, answers):
    """The handout notebook's bytes, solved but for `answers`, which holds code by question."""
    filled = json.loads(handout)
    for shown, solved in zip(
        filled["cells"], solved_submission(release, answers).cells, strict=True
    ):
        shown["source"] = solved.source
    return json.dumps(filled).encode()


def release_master(master, output):
    with Prover(preload_from=code_of(master)) as prover:
        return release_to(Destination(master, output), prover)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
