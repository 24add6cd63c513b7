"""Small masters in other courses' styles, with weak tests, and a label for each survivor.

Each is a TOML file in masters/. Masters and labels are model-written and model-labelled.
"""

import tomllib
from pathlib import Path

from tests.helpers.masters import cell, config, question, write_master

FOLDER = Path(__file__).with_name("masters")


def read_stranger(name):
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def write_stranger(name, folder):
    spec = read_stranger(name)
    text = config() + cell("code", spec["setup"])
    for q in spec["question"]:
        cells = question(q["name"], q["solution"], q["tests"], f"points: {q['points']}")
        text += cells.replace(f"Question {q['name']}.", q["prompt"])
    return write_master(folder, text, name)
