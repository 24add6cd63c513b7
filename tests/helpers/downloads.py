"""Notebooks, zips and LMS downloads, built from dictionaries of names and contents."""

import io
import json
import zipfile

from pengrade.system.files import write_files


def notebook(source="x = 1", output=""):
    outputs = [{"output_type": "stream", "name": "stdout", "text": output}]
    cell = {"cell_type": "code", "source": source, "outputs": outputs}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}).encode()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def otter_export(content, **more):
    files = {"hw.ipynb": content, ".OTTER_LOG": b"\x80\x04", "__zip_filename__": b"hw.zip"}
    return zipped(files | more, zipfile.ZIP_STORED)


def written(folder, files):
    folder.mkdir(exist_ok=True)
    write_files(folder, files)
    return folder


def gradescope_metadata(submissions):
    """As Ruby writes it, from {folder: (time, [student number, ...])}."""
    lines = ["---"]
    for folder, (time, numbers) in submissions.items():
        lines += [f"{folder}:", "  :submitters:"]
        for number in numbers:
            lines += [f"  - :name: Student {number:03}", f"    :sid: '{number:05}'"]
            lines += [f"    :email: student{number:03}@example.invalid"]
        lines += ["  :results:", "    output: 'two", "", "      :created_at: lines", "", "'"]
        lines += [f"  :created_at: {time}", "  :score: 0.0"]
        lines += ["  :history:", "  - :created_at: 2020-01-01 00:00:00.000000000 Z"]
    return "\n".join([*lines, ""]).encode()
