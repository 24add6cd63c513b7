"""Support files go from disk to disk in pieces."""

import os
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe

import pytest
from msgspec.structs import replace

from pengrade.errors import PengradeError
from pengrade.grading.judge.transfer import receive_files, send_files
from pengrade.records import ProvedRelease, StoredFile
from pengrade.release_files import (
    MANIFEST,
    content_of,
    load_release,
    manifest_bytes,
    release_digest,
)
from pengrade.system.files import write_files
from tests.helpers.masters import contents

FILES = {"data/large.bin": os.urandom(2**20 + 1), "empty": b"", "small.txt": b"given"}
RELEASE = ProvedRelease("hw", (), cells=(), files=FILES)


@pytest.fixture
def loaded(tmp_path):
    write_files(tmp_path / "release", FILES | {MANIFEST: manifest_bytes(RELEASE)})
    return load_release(tmp_path / "release")


def transfer(files, folder):
    client, lane = Pipe()
    with client, lane, ThreadPoolExecutor() as pool:
        sent = pool.submit(send_files, client, files)
        try:
            receive_files(lane, folder, files)
        finally:
            sent.result(timeout=60)


def test_large_files_stay_on_disk_and_arrive_whole(loaded, tmp_path):
    assert isinstance(loaded.files["data/large.bin"], StoredFile)
    transfer(loaded.files, tmp_path / "lane")
    assert contents(tmp_path / "lane") == FILES


def test_a_digest_is_of_the_content_wherever_that_is(loaded):
    other = replace(RELEASE, files=FILES | {"small.txt": b"other"})
    assert release_digest(loaded) == release_digest(RELEASE) != release_digest(other)


def test_a_lane_that_cannot_write_still_lets_the_client_finish(tmp_path):
    (tmp_path / "data").touch()
    with pytest.raises(OSError):
        transfer(FILES, tmp_path)


def test_a_file_that_changes_during_a_run_is_refused(loaded, tmp_path):
    (tmp_path / "release" / "small.txt").write_text("released again")
    with pytest.raises(PengradeError, match="has changed"):
        content_of(loaded.files["small.txt"])
