"""Time the last homework's pages and the term's export, with 10 homeworks and 10 attempts each.

    python -m tests.bench.term [STUDENTS]      2,000 unless given

Every homework is hw02-knn, with made-up results. One gradebook is filled and then copied, a month
later each time. So the same 15% of the class is late every time, and their slip days depend on all
nine earlier homeworks. Pages are whole HTTP requests to the real command, the first one included.
They are timed again after each mark, and each decision, that this process saves in homework 1.
"""

import random
import shutil
import sys
import tempfile
import time
import urllib.request
from collections import defaultdict
from pathlib import Path
from statistics import median
from urllib.parse import urljoin

from pengrade.classroom.gradebook.book import NEW, Gradebook
from pengrade.classroom.gradebook.marks import save_mark
from pengrade.classroom.gradebook.rubric import rubric
from pengrade.classroom.standing.totals import standings
from pengrade.classroom.standing.written import written_standings
from pengrade.records import Result, WrittenAnswer
from pengrade.release_files import load_release
from tests.bench.review import EXPORT_TARGET, HOMEWORK, REQUEST_TARGET, made_up_report
from tests.helpers.commands import PENGRADE, run, served
from tests.helpers.gradebooks import notebook, rule
from tests.helpers.masters import release_master
from tests.helpers.terms import LATE, Term, due, timed_handin

HOMEWORKS, ATTEMPTS, REPEATS = 10, 10, 8


def give_mark(book, question, entry, answer, chance):
    items = chance.sample([item.id for item in rubric(book.database, question.name)], 2)
    seen = {entry: answer.mark and answer.mark.id}
    save_mark(book.database, question.name, seen, answer.digest, who="ta", items=items)


def fill(term, release, size, chance):
    reports = [made_up_report(release, chance, held=False) for _ in range(50)]
    with term.grading(1, release) as book, book.database.transaction():
        for student in range(1, size + 1):
            days = chance.choice([1, 1, 2]) if student % 20 < 3 else 0
            written = tuple(
                WrittenAnswer(each.name, "answered", f"Answer {student}", (1,))
                for each in release.written
            )
            for attempt in range(ATTEMPTS):
                who, report = timed_handin(1, [student], days, attempt), chance.choice(reports)
                outcome = Result("graded", "", report, report, written)
                book.store(who, f"{student} {attempt}", outcome, notebook(), into=NEW)
        for question in release.written:
            for entry, answer in list(written_standings(book, question)):
                give_mark(book, question, entry, answer, chance)


def copy_homeworks(term):
    for number in range(HOMEWORKS, 1, -1):
        month = f"2020-{number:02}-"
        term.edit(f"due = {due(number):%Y-%m-%d}", f"due = {month}{due(1):%d}")
        shutil.copytree(term.grades(1), term.grades(number))
        with Gradebook.open(term.grades(number)) as book:
            book.database.run(
                "UPDATE submissions SET handin = replace(handin, '2020-01-', ?)", month
            )


def time_pages(term, chance):
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    times = defaultdict(list)
    with served(term.grades(HOMEWORKS)) as url, Gradebook.open(term.grades(1)) as first:

        def timed(label, path):
            start = time.perf_counter()
            browser.open(urljoin(url, path)).read()
            times[label].append(time.perf_counter() - start)

        late = [row for row in standings(first) if row.late.days]
        timed("class", url)
        for row in late[:REPEATS]:
            timed("class", "/")
            timed("students", "/students?order=total")
            timed("one student", f"/students/{row.member.id}")
            timed("feedback", f"/students/{row.member.id}/feedback?published=1")
            give_mark(first, first.release.written[0], row.entry.id, row.written[0], chance)
            timed("class, after a mark", "/")
            rule(first, row.member.id, "extend", days=1)
            timed("class, after a decision", "/")
    return times


def main(size):
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        release_master(HOMEWORK / f"{HOMEWORK.name}.ipynb", Path(scratch, "release"))
        release = load_release(Path(scratch, "release"))
        top, weights = f"slip_days = 12\ndrop_lowest = 2\n{LATE}", {3: "weight = 2"}
        term = Term(Path(scratch, "course"), top, homeworks=HOMEWORKS, students=size, own=weights)
        start = time.perf_counter()
        fill(term, release, size, chance)
        copy_homeworks(term)
        print(f"Made {HOMEWORKS} gradebooks of {size} in {time.perf_counter() - start:.0f} s.")
        times = time_pages(term, chance)
        start = time.perf_counter()
        run(*PENGRADE, "export", term.folder, "--to", "csv", "-o", term.output)
        times["export"] = [time.perf_counter() - start]

    print(f"{'ms':24}{'median':>8}{'slowest':>9}")
    for label, taken in times.items():
        print(f"{label:24}{1000 * median(taken):8.0f}{1000 * max(taken):9.0f}")
    targets = dict.fromkeys(times, REQUEST_TARGET) | {"export": EXPORT_TARGET}
    missed = [label for label, taken in times.items() if max(taken) > targets[label]]
    sys.exit(f"Over the target: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
