import codecs
import json
import sys

import msgspec
import pytest

from pengrade.errors import UngradableError
from pengrade.notebooks import ipynb
from pengrade.notebooks.ipynb import read_submission
from pengrade.records import Cell, Submission

CLEAN = {
    "cells": [
        {"cell_type": "markdown", "id": "a", "metadata": {}, "source": ["# Adélie\n", "text"]},
        {"cell_type": "code", "id": "b", "source": "x = 1\ny = 2", "outputs": [], "n": None},
    ],
    "metadata": {"otter": {"assignment_name": "hw"}, "kernelspec": {"name": "unheard-of"}},
    "nbformat": 4,
}
CELLS = (Cell("markdown", "# Adélie\ntext", "a"), Cell("code", "x = 1\ny = 2", "b"))
TEXT = json.dumps(CLEAN, indent=1).encode()


@pytest.mark.parametrize(
    "data",
    [
        TEXT,
        codecs.BOM_UTF8 + TEXT,
        b"\n" + TEXT.replace(b"\n", b"\r\n"),
        TEXT.replace(b"\\n", b"\\r\\n"),
        TEXT.replace(b'"outputs": []', b'"outputs": [{"data": {"application/json": [NaN]}}]'),
        TEXT.replace(b'"outputs": []', b'"outputs": [{"text": "\\ud83d \xff"}]'),
    ],
)
def test_a_notebook_reads_the_same_however_it_was_saved(data):
    read = read_submission(data)
    assert [Cell(cell.kind, cell.source, cell.id) for cell in read.cells] == list(CELLS)
    assert read.assignment_name == "hw"


@pytest.mark.parametrize(
    ("saved", "shown"),
    [
        ({"outputs": []}, (False, False, "")),
        ({"execution_count": 3, "source": "x = 1"}, (True, False, "")),
        ({"execution_count": 3, "source": "%%capture\nx"}, (True, False, "")),
        # A run would have left the value of `x`, or an error.
        ({"execution_count": 3, "source": "x = 1\nx  # Look at it.\n"}, (False, False, "")),
        ({"outputs": [{"text": "3"}]}, (True, False, "")),
        ({"execution_count": 3, "outputs": [{"ename": "KeyError"}]}, (False, False, "KeyError")),
        (
            {"outputs": [{"data": {"text/plain": ["q1 results: All test cases passed!"]}}]},
            (True, True, ""),
        ),
        ({"outputs": [3, [], {"data": 3}], "metadata": []}, (True, False, "")),
        ({"outputs": {"a": 1}, "metadata": 3}, (False, False, "")),
    ],
)
def test_what_saved_outputs_show(saved, shown):
    data = json.dumps({"cells": [{"cell_type": "code", "source": "x"} | saved]}).encode()
    (cell,) = read_submission(data).cells
    assert (cell.ran, cell.passed, cell.raised) == shown


@pytest.mark.parametrize(
    "metadata", [None, [], {}, {"otter": 3}, {"otter": {"assignment_name": 3}}]
)
def test_ids_and_metadata_may_be_missing(metadata):
    cells = [{"cell_type": "code", "source": "x"}, {"cell_type": "sql", "source": None, "id": 3}]
    data = json.dumps({"cells": cells, "metadata": metadata}).encode()
    assert read_submission(data) == Submission((Cell("code", "x"), Cell("raw", "")))


def format_3(*cells):
    return json.dumps({"worksheets": [{"cells": cells}], "nbformat": 3}).encode()


def test_nbformat_3():
    code = {"cell_type": "code", "input": ["x = 1\n", "x"], "outputs": ["damaged"]}
    data = format_3({"cell_type": "heading", "source": ["Q1"]}, code)
    assert read_submission(data).cells == (Cell("markdown", "# Q1"), Cell("code", "x = 1\nx"))


def test_nbformat_3_is_explained_where_its_library_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "nbformat", None)
    assert read_submission(TEXT).cells == CELLS
    with pytest.raises(UngradableError, match=r"old format 3.*Open it in Jupyter"):
        read_submission(format_3({"cell_type": "code", "input": "x"}))


def test_half_an_emoji_in_a_source_can_still_be_stored():
    submission = read_submission(TEXT.replace(b"y = 2", b"# \\ud83d"))
    assert b"x = 1\\n# ?" in msgspec.json.encode(submission)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "file is empty"),
        (b" \n\0\0", "file is empty"),
        (b'{"cells": []}', "notebook is empty"),
        (b"%PDF-1.7 ...", "is a PDF"),
        (b"\n<!DOCTYPE html><html>", "is an HTML page"),
        (b"import numpy", "not a notebook"),
        (b'{"name": 1}', "has no cells"),
        (format_3(), "notebook is empty"),
        (format_3(1), "not a valid notebook"),
        (b'{"cells": [1]}', "not a valid notebook"),
        (TEXT.replace(b'"id": "b",', b'"id" "b",'), "invalid at line 14"),
        (TEXT.replace(b'   "id": "b"', b'<<<<<<< HEAD\n "id": "b"'), "merge conflict"),
        (b'{"cells": [{"outputs": ' + b"[" * 200_000, "nested too deeply"),
        (json.dumps({"cells": [{}] * 5001}).encode(), "limit is 5,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(data, cause):
    with pytest.raises(UngradableError, match=cause):
        read_submission(data)


def test_a_file_cut_anywhere_is_called_cut_off():
    for length in range(1, len(TEXT)):
        with pytest.raises(UngradableError, match="cut off"):
            read_submission(TEXT[:length])


@pytest.mark.parametrize("limit", ["MAX_NOTEBOOK_BYTES", "MAX_CODE_CHARACTERS"])
def test_size_limits(monkeypatch, limit):
    monkeypatch.setattr(ipynb, limit, 5)
    with pytest.raises(UngradableError, match="over the limit"):
        read_submission(TEXT)
