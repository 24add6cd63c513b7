"""Time the course site: a quiet hand-in, a class in one minute, and the same with three kills.

    python -m tests.bench.site [--students 500] [--homework hw02-knn] [--releases FOLDER]

Every notebook is distinct, and three in ten have a mistake. Each student loads the homework's page,
hands in, and asks for the result as the page does. A TA loads the class's pages meanwhile. The
clients share the machine's cores with the site.
"""

import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import cycle
from statistics import median, quantiles

import requests

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.site import links, receipts
from pengrade.classroom.site.accounts import Account
from pengrade.classroom.site.store import open_store
from tests.bench.homeworks import parser_for, released
from tests.helpers.live_site import make_course, serving

QUIET_TARGET, REQUEST_TARGET, CLASS_TARGET = 1.5, 0.5, 180
QUIET_COUNT, RUSH_SECONDS, KILLS = 20, 60, 3


class Trial:
    def __init__(self, server, name, tokens, notebooks):
        self.server, self.name = server, name
        self.students = list(zip(tokens, notebooks, strict=True))
        self.pages, self.receipts, self.feedback, self.numbers = [], [], [], []

    def timed(self, seconds, method, path, token, **options):
        """A request that finds the server down is sent again, as its student would."""
        while True:
            with suppress(requests.ConnectionError):
                started = time.perf_counter()
                response = self.server.call(method, path, token, **options)
                response.raise_for_status()
                seconds.append(time.perf_counter() - started)
                return response
            time.sleep(0.5)

    def student(self, token, notebook, delay=0):
        time.sleep(delay)
        self.timed(self.pages, "GET", f"/homeworks/{self.name}", token)
        started, path = time.perf_counter(), f"/api/homeworks/{self.name}/attempts"
        answer = self.timed(self.receipts, "POST", path, token, data=notebook.read_bytes())
        self.numbers.append(number := answer.json()["id"])
        while True:
            answer = self.timed([], "GET", f"/api/attempts/{number}", token)
            if (status := answer.json()["status"]) != "queued":
                break
            time.sleep(float(answer.json().get("ask_again_in", 1)))
        assert status == "graded", answer.json()
        self.feedback.append(time.perf_counter() - started)

    def rush(self, staff_token, kills):
        """How long it took from the first hand-in until all had feedback."""
        chance, started, over = random.Random(0), time.perf_counter(), threading.Event()
        with ThreadPoolExecutor(len(self.students) + 1) as pool:
            watcher = pool.submit(self.watch, staff_token, over)
            students = [
                pool.submit(self.student, *each, chance.uniform(0, RUSH_SECONDS))
                for each in self.students
            ]
            for _ in range(kills):
                time.sleep(RUSH_SECONDS / (kills + 1))
                self.server.kill()
                self.server.start()
            try:
                for each in students:
                    each.result()
            finally:
                over.set()
            watcher.result()
        return time.perf_counter() - started

    def watch(self, token, over):
        self.staff_pages, home = [], f"/staff/{self.name}"
        for path in cycle(["/staff/", f"{home}/", f"{home}/students", f"{home}/todo"]):
            if over.wait(2):
                return
            self.timed(self.staff_pages, "GET", path, token)


def spread(seconds):
    """The median, the 95th percentile and the slowest."""
    return median(seconds), quantiles(seconds, n=20, method="inclusive")[-1], max(seconds)


def report(what, seconds, target):
    middle, most, slowest = spread(seconds)
    print(f"{what}: median {middle:.3f} s, 95% {most:.3f} s, slowest {slowest:.3f} s", flush=True)
    return most <= target


def lost(course, name, numbers):
    with closing(open_store(course)) as store, Gradebook.open(course / "grades" / name) as book:
        absent = {number for number in numbers if not receipts.find(store, number)}
        return len(absent) + len(receipts.outstanding(store, name, book))


def measure(homework, size):
    name, met = homework.name, []
    notebooks = sorted(homework.new_class(size + QUIET_COUNT).iterdir())
    for kills in (0, KILLS):
        course = homework.new_path()
        tokens = make_course(course, homework.folder, name, len(notebooks))
        with closing(open_store(course)) as store:
            staff_token = links.issue(store, Account("instructor", "Instructor", "instructor"))
        with serving(course) as server:
            quiet = Trial(server, name, tokens[size:], notebooks[size:])
            time.sleep(15)
            for each in [] if kills else quiet.students:
                quiet.student(*each)
                time.sleep(1)
            if not kills:
                met.append(report("Feedback on a quiet site", quiet.feedback, QUIET_TARGET))
            trial = Trial(server, name, tokens[:size], notebooks[:size])
            seconds = trial.rush(staff_token, kills)
        print(f"\n{size} students in {RUSH_SECONDS} s, with {kills} kills")
        quick = [
            report("Receipts", trial.receipts, REQUEST_TARGET),
            report("Students' pages", trial.pages, REQUEST_TARGET),
            report("Staff's pages", trial.staff_pages, REQUEST_TARGET),
        ]
        report("Feedback", trial.feedback, CLASS_TARGET)
        missing = lost(course, name, trial.numbers)
        print(f"All graded after {seconds:.0f} s. Lost receipts: {missing}.")
        met += [not missing] if kills else [*quick, not missing, seconds <= CLASS_TARGET]
    return all(met)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--homework", default="hw02-knn")
    options = parser.parse_args()
    with released(options.homework, options) as homework:
        sys.exit(0 if measure(homework, options.students) else "A target was missed.")


if __name__ == "__main__":
    main()
