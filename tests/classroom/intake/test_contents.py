import io
import os
import stat
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pengrade.classroom.intake import contents, own_files, tree, zips
from pengrade.classroom.intake.copies import LazyHomework
from pengrade.errors import UngradableError
from tests.helpers.downloads import notebook, otter_export, written, zipped
from tests.helpers.toy import RELEASE

WORK = notebook("answer = 42")
FINDER = {
    "hw 2/hw.ipynb": WORK,
    "hw 2/.ipynb_checkpoints/hw-checkpoint.ipynb": notebook("older"),
    "hw 2/.DS_Store": b"\0",
    "__MACOSX/hw 2/._hw.ipynb": b"\0\5",
}


def read_one(path):
    return contents.read_one(path, RELEASE)


def unfinished_export():
    whole = otter_export(WORK)
    return whole[: whole.index(b"PK\x03\x04", 4)]


def link_in_zip(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({info: "/elsewhere/solution.ipynb"})


def locked_zip():
    data = bytearray(zipped({"hw.ipynb": WORK}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)}) if depth else WORK


@pytest.mark.parametrize(
    "files",
    [
        {"HW (1).IPYNB": WORK},
        {"hw.ipynb.txt": WORK},
        {"no extension": WORK},
        {".hw.ipynb": WORK},
        {"hw.zip": WORK},
        {"renamed.ipynb": otter_export(WORK)},
        {"hw.zip": unfinished_export()},
        {"hw.zip": zipped(FINDER)},
        {"hw.zip": zipped({"hw\\hw.ipynb": WORK, "hw\\": b""})},
        {"outer.zip": zipped({"a/inner.zip": otter_export(WORK)})},
        {"hw.ipynb": WORK, "hw.zip": otter_export(notebook("answer = 42\n", "other output"))},
        {"hw.ipynb": WORK, "hw.pdf": b"%PDF-1.4", "report.docx": zipped({"a.txt": b""})},
        {"hw.ipynb": WORK, "Untitled.ipynb": notebook(""), "Untitled1.ipynb": b'{"cells": []}'},
        FINDER,
    ],
    ids=lambda files: "+".join(files),
)
def test_packaging_makes_no_difference(tmp_path, files):
    found = read_one(written(tmp_path, files))
    assert [cell.source.strip() for cell in found.submission.cells] == ["answer = 42"]
    assert (found.submission.files, found.notes) == ({}, ())


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "holds no files"),
        ({"hw.ipynb": b""}, "hw.ipynb: The file is empty"),
        ({"hw.pdf": b"%PDF-1.4"}, "is a PDF"),
        ({"hw.pdf": b"%PDF", "hw.py": b"x = 1"}, "only hw.pdf, hw.py"),
        ({"hw.zip": zipped({})}, "holds no files"),
        ({"hw.zip": otter_export(WORK)[:60]}, "cut-off zip"),
        ({"hw.ipynb": WORK[:40], "handout.ipynb": notebook("...")}, "hw.ipynb: .* cut off"),
        ({"a.ipynb": WORK, "b.ipynb": notebook()}, "None of a.ipynb, b.ipynb is this homework"),
        ({"hw.zip": zipped({"hw.ipynb": WORK, "../x.py": b""})}, "outside its folder"),
        ({"hw.zip": zipped({"/tmp/hw.ipynb": WORK})}, "outside its folder"),
        ({"hw.zip": zipped({"..\\hw.ipynb": WORK})}, "outside its folder"),
        ({"hw.zip": zipped({"hw.ipynb": WORK}, zipfile.ZIP_BZIP2)}, "unusual compression"),
        ({"hw.zip": zipped({"a/" * 40 + "hw.ipynb": WORK})}, "nested past the limit"),
        ({"hw.zip": nested(5)}, "Zips are nested"),
        ({"hw.zip": link_in_zip("hw.ipynb")}, "symbolic link"),
        ({"hw.zip": locked_zip()}, "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(tmp_path, files, cause):
    with pytest.raises(UngradableError, match=cause):
        read_one(written(tmp_path, files))


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [
        (contents, "MAX_UNPACKED_BYTES", 5000),
        (contents, "MAX_NOTEBOOKS", 0),
        (zips, "MAX_ZIP_BYTES", 100),
        (zips, "MAX_FILES", 1),
        (tree, "MAX_FILES", 2),
    ],
)
def test_limits(tmp_path, monkeypatch, module, limit, value):
    written(tmp_path, {"hw.zip": zipped({"hw.ipynb": WORK, "padding": bytes(5000)})})
    assert read_one(tmp_path).notebook == WORK
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(UngradableError, match="over the limit"):
        read_one(tmp_path)


def test_links_and_pipes_are_never_opened(tmp_path):
    written(tmp_path, {"solution.ipynb": notebook("secret"), "secret.py": b"secret"})
    folder = written(tmp_path / "student", {})
    (folder / "a.ipynb").symlink_to(tmp_path / "solution.ipynb")
    with pytest.raises(UngradableError, match="symbolic link"):
        read_one(folder)
    (folder / "helper.py").symlink_to(tmp_path / "secret.py")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.csv")
    found = read_one(written(folder, {"hw.ipynb": WORK}))
    assert (found.notebook, found.submission.files, len(found.notes)) == (WORK, {}, 4)


def test_an_unreadable_file_names_the_cause():
    def denied():
        raise PermissionError(13, "Permission denied")

    with pytest.raises(UngradableError, match="cannot be read: Permission denied"):
        contents.read_contents([tree.File("hw.ipynb", 10, "", denied)], LazyHomework(RELEASE))


def test_own_modules_and_data_come_along_and_nothing_else(tmp_path):
    own = {"helpers.py": b"a = 1", "data/more.csv": b"1,2", "settings.json": b'{"k": 3}'}
    others = ["tests/q1.py", "results.json", "results/a.csv", ".OTTER_LOG", "a.pkl", "x.so"]
    others += ["__pycache__/a.py", "x" * 300 + ".py", "clash.py"]
    own["clash.py/inner.py"] = b""
    files = {"hw.ipynb": WORK} | own | dict.fromkeys(others, b"x")
    archive = zipped({f"hw/{name}": data for name, data in files.items()} | {"outside.py": b""})
    assert read_one(written(tmp_path, {"hw.zip": archive})).submission.files == own


def test_own_files_past_the_limit_are_left_out_and_the_student_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr(own_files, "MAX_OWN_BYTES", 10)
    found = read_one(written(tmp_path, {"hw.ipynb": WORK, "big.csv": b"1" * 11, "a.py": b"a"}))
    assert found.submission.files == {"a.py": b"a"}
    assert found.notes[0].startswith("Left out: big.csv.")


def test_the_digest_covers_outputs_and_own_files_but_not_packaging(tmp_path):
    versions = [
        {"hw.ipynb": WORK},
        {"other.zip": otter_export(WORK)},
        {"hw.ipynb": notebook("answer = 42", "a figure")},
        {"hw.ipynb": WORK, "a.py": b""},
    ]
    digests = [
        read_one(written(tmp_path / str(n), each)).digest() for n, each in enumerate(versions)
    ]
    assert digests[0] == digests[1]
    assert len(set(digests)) == 3


ARCHIVE = zipped({"hw/hw.ipynb": WORK, "hw/a.py": b"k = 1"})


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dictionaries(st.integers(4, len(ARCHIVE) - 1), st.integers(0, 255), max_size=4))
def test_a_corrupted_zip_gives_the_notebook_or_a_cause(changes):
    data = bytes(changes.get(place, byte) for place, byte in enumerate(ARCHIVE))
    try:
        found = contents.read_contents(
            [tree.File("hw.zip", len(data), "", lambda: io.BytesIO(data))], LazyHomework(RELEASE)
        )
    except UngradableError as error:
        assert data != ARCHIVE and str(error)
    else:
        assert found.notebook == WORK
