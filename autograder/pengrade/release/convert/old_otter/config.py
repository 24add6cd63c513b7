"""Carry the old `BEGIN ASSIGNMENT` settings over to today's, with the files that they name."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from pengrade.errors import PengradeError
from pengrade.release.master.otter_adapter import setting_defaults
from pengrade.system.files import files_in

# Where the old default differs from today's.
_OLD_DEFAULTS = {"check_all_cell": True, "test_files": True}
_RENAMED = {
    "seed": "generate.seed",
    "test_files": "tests.files",
    "variables": "generate.serialized_variables",
    "generate.points": "generate.points_possible",
    "generate.threshold": "generate.score_threshold",
}
_NAMING_FILES = ("files", "autograder_files", "requirements", "environment")


def parsed(text: str, place: str) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise PengradeError(f"{place}: the settings are not valid YAML. {error}") from error
    if not isinstance(settings, dict):
        raise PengradeError(f"{place}: write each setting as `key: value`, with the space.")
    return settings


def convert_config(
    configs: list[dict[str, Any]], folder: Path
) -> tuple[dict[str, Any], dict[str, bytes], list[str]]:
    """Today's config, its files, and notes on what was left out."""
    old = _OLD_DEFAULTS | {key: value for config in configs for key, value in config.items()}
    known = setting_defaults()
    config: dict[str, Any] = {}
    notes = []
    for path, value in _flattened(old):
        group, _, key = _RENAMED.get(path, path).rpartition(".")
        if path == "colab":
            config |= {"runs_on": "colab"} if value else {}
        elif key in ((known.get(group) or {}) if group else known):
            (config.setdefault(group, {}) if group else config)[key] = value
        elif value:
            notes.append(f"The setting `{path}` is left out, since Otter no longer has it.")
    files: dict[str, bytes] = {}
    for key in (key for key in _NAMING_FILES if isinstance(config.get(key), str | list)):
        if isinstance(config[key], str):
            config[key] = _carried(config[key], folder, files, notes)
        elif key.endswith("files"):
            config[key] = [_carried(str(entry), folder, files, notes) for entry in config[key]]
    return config, files, notes


def _flattened(old: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in old.items():
        if isinstance(value, dict) and key != "variables":
            yield from ((f"{key}.{inner}", each) for inner, each in value.items())
        # The zip is now made unless it is turned off.
        elif key != "generate" and value is not None:
            yield str(key), value


def _carried(entry: str, folder: Path, files: dict[str, bytes], notes: list[str]) -> str:
    """Add a listed file or folder to `files`, and give its path from the new master."""
    name = Path(os.path.relpath(folder / entry, folder))
    path = folder / name
    if ".." in name.parts:
        # Otter gave it its bare name in the handout.
        name = Path(path.resolve().name)
    if path.is_dir():
        files |= {(name / file).as_posix(): (path / file).read_bytes() for file in files_in(path)}
    elif path.is_file():
        files[name.as_posix()] = path.read_bytes()
    else:
        notes.append(f"{entry} is listed but is not there. Put it beside the master as {name}.")
    return name.as_posix()
