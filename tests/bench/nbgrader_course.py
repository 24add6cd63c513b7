"""pengrade and `nbgrader autograde` on nbgrader's own example course, once that is imported.

python -m tests.bench.nbgrader_course [--size 200] [--peer-sample 20]

The class is made of copies of the course's two sample students. Each hands in two notebooks, and
both graders grade both.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from tests.bench.graders import Timing, time_autograde, times_for
from tests.bench.throughput import report
from tests.helpers.commands import JOBS, PENGRADE, grade_command, graded_rows, run
from tests.helpers.nbgrader_courses import copy_example_course, save

NOTEBOOKS = ("problem1", "problem2")


def course_with(folder, numbers):
    submitted = copy_example_course(folder) / "submitted"
    samples = sorted(submitted.rename(folder / "samples").iterdir())
    for number in numbers:
        own = shutil.copytree(samples[number % len(samples)], submitted / f"student{number:04}")
        for path in own.glob("ps1/*.ipynb"):
            # No two notebooks are the same, so no result can be reused.
            notebook = json.loads(path.read_text(encoding="utf-8"))
            notebook["cells"][1]["source"] = f'NAME = "Student {number:04}"'
            save(path, notebook)
    return folder


def time_pengrade(scratch, size):
    course, seconds, cpu = course_with(scratch / "course", range(size)), 0, 0
    run(*PENGRADE, "import", course / "source" / "ps1", "-o", scratch / "masters")
    for name in NOTEBOOKS:
        release = scratch / f"release-{name}"
        run(*PENGRADE, "release", scratch / "masters" / f"{name}.ipynb", "-o", release)
        times = times_for(grade_command(release, course / "submitted", scratch / name))
        seconds, cpu = seconds + times[0], cpu + times[1]
    rows = graded_rows(scratch / NOTEBOOKS[0])
    assert len(rows) == size == len(graded_rows(scratch / NOTEBOOKS[1]))
    perfect = sum(float(row["q1_squares"]) + float(row["q2_sum_of_squares"]) == 3 for row in rows)
    return Timing(seconds, cpu, size, perfect)


def time_nbgrader(scratch, size):
    shares = [range(n * size // JOBS, (n + 1) * size // JOBS) for n in range(JOBS)]
    courses = [course_with(scratch / f"share{share.start}", share) for share in shares if share]
    return time_autograde(courses, "ps1", size, full_marks=3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--peer-sample", type=int, default=20, help="students for nbgrader")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(f"nbgrader's example course, class of {options.size}")
        ours = time_pengrade(Path(scratch), options.size)
        report("pengrade", ours, ours)
        report("nbgrader autograde", time_nbgrader(Path(scratch), options.peer_sample), ours)


if __name__ == "__main__":
    main()
