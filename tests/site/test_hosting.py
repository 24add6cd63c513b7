"""The commands of docs/hosting.md, as they are written there."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from pengrade.classroom.gradebook.book import Gradebook
from tests.helpers.live_site import make_course, serving

PAGE = Path(__file__).parents[2] / "docs" / "hosting.md"


@pytest.mark.slow
def test_a_backup_of_the_running_site_restores_it_or_one_gradebook(tmp_path, release_folder):
    page = PAGE.read_text().replace("/srv", str(tmp_path))
    backup, restore = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    course, release = tmp_path / "course", release_folder("hw02-knn")
    [token] = make_course(course, release, "hw02-knn", students=1)
    notebook = (release / "student" / "hw02-knn.ipynb").read_bytes()

    def hand_in(server):
        number = server.hand_in(token, "hw02-knn", notebook)
        assert server.outcome(token, number)["status"] == "graded"
        return number

    with serving(course, "--jobs=1") as server:
        first = hand_in(server)
        subprocess.run(["sh", "-c", backup], check=True)
    [saved] = (tmp_path / "backups").iterdir()
    assert saved.stat().st_mode & 0o077 == 0
    subprocess.run(["sh", "-ec", restore.replace("BACKUP", saved.name)], check=True)
    with serving(course, "--jobs=1") as server:
        assert server.outcome(token, first)["status"] == "graded"
        second = hand_in(server)

    (course / "grades").rename(tmp_path / "damaged-grades")
    shutil.copytree(saved / "grades", course / "grades")
    with serving(course, "--jobs=1") as server:
        assert server.outcome(token, second)["status"] == "graded"
    with Gradebook.open(course / "grades" / "hw02-knn") as book:
        assert [entry.handin.serial for entry in book.entries()] == [second]
