"""A real course folder, and `pengrade serve` running in it."""

import json
import re
import shutil
import subprocess
import time
from contextlib import closing, contextmanager

import psutil
import requests

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.site import links
from pengrade.classroom.site.accounts import accounts
from pengrade.classroom.site.store import open_store
from pengrade.classroom.standing.course_file import read_course
from pengrade.classroom.standing.totals import standings
from pengrade.points import autograded_possible
from tests.helpers.classes import notebook_with
from tests.helpers.commands import PENGRADE
from tests.helpers.terms import roster_text


def make_course(folder, release_folder, name, students=3, settings=""):
    """Returns each student's token, in the roster's order."""
    shutil.copytree(release_folder, folder / "dist" / name)
    (folder / "roster.csv").write_text(roster_text(range(1, students + 1)))
    (folder / "course.toml").write_text(
        f'name = "Machine learning"\ntimezone = "UTC"\nroster = "roster.csv"\n'
        f"[homeworks.{name}]\ndue = 2099-01-15 23:59:00\n{settings}"
    )
    with closing(open_store(folder)) as store, store.transaction():
        members = accounts(read_course(folder)).values()
        return [links.issue(store, each) for each in members if not each.is_staff]


class Server:
    def __init__(self, folder, *options, program=PENGRADE):
        self._command, self._folder = [*program, "serve", *options], folder
        self.port = 0
        self.start()

    def start(self):
        """On the same port, if it has run before."""
        self.process = subprocess.Popen(
            [*self._command, f"--port={self.port}"],
            cwd=self._folder,
            stdout=subprocess.PIPE,
            text=True,
        )
        found = (re.search(r"http://127.0.0.1:(\d+)", line) for line in self.process.stdout)
        self.port = int(next(filter(None, found))[1])

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def call(self, method, path, token, **options):
        headers = {"Authorization": f"Bearer {token}"}
        address = f"http://127.0.0.1:{self.port}{path}"
        return requests.request(method, address, headers=headers, timeout=60, **options)

    def hand_in(self, token, homework, content):
        response = self.call("POST", f"/api/homeworks/{homework}/attempts", token, data=content)
        response.raise_for_status()
        return response.json()["id"]

    def outcome(self, token, number, pause=0.05, patience=300):
        for _ in range(int(patience / pause)):
            answer = self.call("GET", f"/api/attempts/{number}", token).json()
            if answer["status"] != "queued":
                return answer
            time.sleep(pause)
        raise TimeoutError(f"Attempt {number} is still queued.")


@contextmanager
def serving(folder, *options, program=PENGRADE):
    server = Server(folder, *options, program=program)
    try:
        yield server
    finally:
        server.kill()


def points_lost_elsewhere(folder, release_folder, release, *options):
    """By four students who hand in together, and are not graded here. The last gets q2 wrong."""
    tokens = make_course(folder, release_folder, release.name, students=4)
    with serving(folder, "--jobs=2", *options) as server:
        given = []
        for token, answers in zip(tokens, [{}, {}, {}, {"q2": "1 / 0"}], strict=True):
            content = json.dumps(notebook_with(release_folder, release, answers, token))
            given.append((token, server.hand_in(token, release.name, content)))
        for each in given:
            server.outcome(*each)
        [grader] = psutil.Process(server.process.pid).children()
        programs = [" ".join(each.cmdline()) for each in grader.children()]
    assert not any("processes.warm" in each for each in programs), "it was graded here"
    with Gradebook.open(folder / "grades" / release.name) as book:
        return [autograded_possible(release) - row.autograded for row in standings(book)]
