"""All that pengrade knows of Otter Assign's insides. The contract tests compare it with the CLI.

It drives Otter's transformer, test formatter and zip generator in memory. Otter's own entry point
would change directory, run the solution, load plugins, export PDFs and log in to Gradescope.
"""

import copy
import json
import pprint
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import fica
import nbformat
import yaml
from otter import generate
from otter.assign import blocks, plugins, solutions, utils
from otter.assign.assignment import Assignment
from otter.assign.notebook_transformer import NotebookTransformer
from otter.assign.question_config import QuestionConfig
from otter.assign.tests_manager import AssignmentTestsManager
from otter.nbmeta_config import NBMetadataConfig
from otter.test_files.abstract_test import TestCase, TestFile

from pengrade.release.master.parts import CaseCell, Master, Piece
from pengrade.system.files import write_files

ANSWER_TAG = solutions.ANSWER_CELL_TAG
INCLUDE_TAG = solutions.OTTER_INCLUDE_TAG
QUESTION_KEYS = tuple(
    key for key, value in vars(QuestionConfig).items() if isinstance(value, fica.Key)
)

# Each question's test cells, with the doctest or the function that each one becomes.
Tests = Mapping[str, Sequence[tuple[CaseCell, str]]]


def setting_defaults(config: Any = Assignment) -> dict[str, Any]:
    """Every key of the assignment config with its default, nested as in the YAML."""
    return {
        name: setting_defaults(key.subkey_container) if key.subkey_container else key.get_value()
        for name, key in vars(config).items()
        if isinstance(key, fica.Key)
    }


def check_settings(config: dict[str, Any]) -> None:
    """Raise a ValueError for a config that Otter rejects."""
    try:
        Assignment().update(config)
    except fica.utils.ConfigProcessingException as error:
        raise ValueError(str(error)) from error


def split_fences(cell: Any) -> list[Any]:
    """Turn a cell's ```otter fences into raw cells. An unclosed one is a ValueError."""
    try:
        return list(blocks.extract_all_fenced_otter_cells([cell]))
    except utils.AssignNotebookFormatException as error:
        raise ValueError("unclosed fence") from error


def marker_of(cell: Any) -> str:
    if cell.cell_type != "raw":
        return ""
    if blocks.is_assignment_config_cell(cell):
        return "assignment config"
    for block in blocks.BlockType:
        for edge in ("begin", "end"):
            if blocks.is_block_boundary_cell(cell, block, end=edge == "end"):
                return f"{edge} {block.value}"
    return ""


def is_ignored(cell: Any) -> bool:
    return bool(utils.is_ignore_cell(cell))


def needs_seed(cell: Any) -> bool:
    return bool(solutions.has_seed(cell))


def has_sound_plugin_blocks(source: str) -> bool:
    try:
        plugins.replace_plugins(source.split("\n"))
    except (AssertionError, AttributeError, KeyError, TypeError, yaml.YAMLError):
        return False
    return True


def without_ignored_lines(source: str) -> str:
    """Unpaired markers are an AssertionError, here and in `without_solutions`."""
    return "\n".join(solutions.remove_ignored_lines(source.split("\n")))


def without_solutions(source: str) -> str:
    return "\n".join(solutions.replace_solutions(source.split("\n"), "python"))


def case_points(total: Any, cases: Sequence[CaseCell]) -> list[float]:
    """What each case is worth. Points that do not add up are a ValueError."""
    if isinstance(total, dict):
        total = total.get("each", 1) * len(cases)
    stated = [TestCase("", "", case.hidden, case.points, None, None) for case in cases]
    return [case.points for case in TestFile.resolve_test_file_points(total, stated)]


class Assigner:
    """One master, transformed. `solution` and `handout` are notebooks with no tests yet."""

    def __init__(self, master: Master, tests: Tests) -> None:
        self._master = master
        self._assignment = _assignment(master)
        transformer = NotebookTransformer(self._assignment, self._manager(tests))
        cells = [_for_otter(piece, master) for piece in master.pieces if _is_transformed(piece)]
        # Otter may note a question's check in the cell before it, so there must be one.
        cells.insert(0, nbformat.v4.new_raw_cell())
        notebook = nbformat.from_dict(
            {"nbformat": 4, "nbformat_minor": 5, "metadata": master.metadata, "cells": cells}
        )
        transformed = transformer.transform_notebook(notebook)
        nodes = transformed.transformed_nb.cells
        nodes[:] = [node for node in nodes if node.id != cells[0].id]
        self._metadata = transformed.nbmeta_config.get_user_config()
        self.solution = transformed.transformed_nb
        self.handout = transformed._get_sanitized_nb()

    def test_files(self, tests: Tests, *, hidden: bool) -> dict[str, bytes]:
        files = {}
        for name, test in self._formatted(tests, hidden).items():
            if isinstance(test, dict):
                test = f"OK_FORMAT = True\n\ntest = {pprint.pformat(test, indent=4, width=200)}\n"
            files[f"tests/{name}.py"] = test.encode()
        return files

    def folder(self, tests: Tests, *, staff: bool) -> dict[str, bytes]:
        """What Otter itself writes into autograder/ (for staff) or student/."""
        assignment, path = self._assignment, Path(self._master.notebook_name)
        notebook = copy.deepcopy(self.solution if staff else self.handout)
        metadata = dict(self._metadata)
        files = {}
        if assignment.tests.files:
            files = self.test_files(tests, hidden=staff)
        else:
            metadata["OK_FORMAT"] = assignment.tests.ok_format
            metadata["tests"] = self._formatted(tests, staff)
        if metadata:
            notebook.metadata["otter"] = metadata
        files[path.name] = (nbformat.writes(notebook) + "\n").encode()
        if assignment.save_environment:
            files[f"{path.stem}.otter"] = json.dumps(self._log_config(), indent=4).encode()
        if staff and assignment.generate and (config := assignment.get_otter_config()):
            files["otter_config.json"] = json.dumps(config, indent=2).encode()
        return files

    def zip_members(self, tests: Tests) -> dict[str, bytes]:
        assignment, support = self._assignment, self._master.support
        config = json.dumps(assignment.get_otter_config()).encode()
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            write_files(scratch, support.environment | {"config.json": config})
            given = {file: str(scratch / file) for file in support.environment}
            generate.main(
                tests_dir=name,
                output_path=str(scratch / "autograder.zip"),
                config=str(scratch / "config.json"),
                lang="python",
                requirements=given.get("requirements.txt"),
                no_requirements=True,
                overwrite_requirements=assignment.overwrite_requirements,
                environment=given.get("environment.yml"),
                no_environment=True,
                python_version=assignment.get_python_version(),
                channel_priority_strict=assignment.channel_priority_strict,
            )
            with zipfile.ZipFile(scratch / "autograder.zip") as archive:
                members = {member: archive.read(member) for member in archive.namelist()}
        files = {
            f"files/{file}": data for file, data in (support.supplied | support.secret).items()
        }
        return members | self.test_files(tests, hidden=True) | files

    def _manager(self, tests: Tests) -> Any:
        manager = AssignmentTestsManager(self._assignment)
        quote = (lambda text: text) if self._assignment.tests.ok_format else _escaped
        for block in self._master.questions:
            question = QuestionConfig(block.otter_config)
            for case, body in tests[block.name]:
                messages = map(quote, (case.success_message, case.failure_message))
                test_case = TestCase("", body, case.hidden, case.points, *messages)
                manager._add_test_case(question, test_case)
        return manager

    def _formatted(self, tests: Tests, hidden: bool) -> dict[str, Any]:
        # Otter writes files in the locale's encoding, so take the tests as if for the metadata.
        manager = self._manager(tests)
        manager.assignment = Assignment({"tests": {"ok_format": self._master.settings.doctests}})
        manager.assignment.lang = "python"
        collected = NBMetadataConfig({})
        manager.write_tests(collected, "", include_hidden=hidden)
        formatted = dict(collected.tests)
        for block in self._master.questions:
            # So that a public check can warn of a barred call, which the grader watches for itself.
            if block.by_hand and not hidden and isinstance(formatted.get(block.name), str):
                formatted[block.name] += f"\nby_hand = {list(block.by_hand)!r}\n"
        return formatted

    def _log_config(self) -> dict[str, Any]:
        config = {
            "notebook": self._master.notebook_name,
            "save_environment": True,
            "ignore_modules": self._assignment.ignore_modules,
        }
        if variables := self._master.settings.get("generate.serialized_variables"):
            config["variables"] = variables
        return config


def _assignment(master: Master) -> Any:
    assignment = Assignment()
    assignment.update(master.settings.config)
    assignment.master, assignment.lang = master.path.with_name(master.notebook_name), "python"
    assignment.student_files = master.support.handed_in
    # Otter writes only `name` into the handout, and its zip would then refuse the handout.
    assignment.name = assignment.name or master.settings.get("generate.assignment_name")
    edited = [f"`{file.name}`" for file in master.support.answers if file.handout is not None]
    if edited and assignment.export_cell:
        told = f"Save {', '.join(edited)} too, and hand in the zip, which holds all your work."
        assignment.export_cell.instructions = (
            f"{told} {assignment.export_cell.instructions}".strip()
        )
    if assignment.tests.url_prefix:
        assignment.tests.files = True
    if assignment.seed and assignment.seed.variable and assignment.generate:
        assignment.generate.seed = assignment.seed.autograder_value
        assignment.generate.seed_variable = assignment.seed.variable
    return assignment


def _is_transformed(piece: Piece) -> bool:
    """Settings and tests reach Otter already parsed, and not as cells."""
    return piece.marker != "assignment config" and (piece.block != "tests" or bool(piece.marker))


def _for_otter(piece: Piece, master: Master) -> Any:
    if piece.marker != "begin question":
        return piece.node
    (config,) = (block.otter_config for block in master.questions if block.opening is piece)
    return piece.node | {"source": f"# BEGIN QUESTION\n{yaml.safe_dump(config)}"}


def _escaped(message: str | None) -> str | None:
    """Otter pastes a message between double quotes in Python source, as it is."""
    if message is None:
        return None
    escaped = message.replace('\\"', '"').encode("unicode_escape").decode()
    return escaped.replace('"', '\\"')
