"""Time the other commands through the command line, beside Otter's where it has one.

python -m tests.bench.commands
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from pengrade.release_files import load_release
from tests.helpers.classes import ROOT, mistakes_of, write_class
from tests.helpers.commands import BIN, grade_command, run


def seconds(*command, cwd=None, repeats=1):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        run(*command, cwd=cwd)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def show(label, value, beside=None):
    ratio = f"   otter assign: {beside:.1f} s, {beside / value:.1f} times as long" if beside else ""
    print(f"{label:<44}{value:7.2f} s{ratio}", flush=True)


def main(course):
    pengrade = BIN / "pengrade"
    shutil.copytree(ROOT / "solutions", course / "solutions")
    show("--help", seconds(pengrade, "--help", repeats=9))
    masters = sorted(course.glob("solutions/*/*.ipynb"))
    assign = [seconds(BIN / "otter", "assign", m, course / "otter" / m.stem) for m in masters]
    for master, otter in zip(masters, assign, strict=True):
        output = course / "single" / master.stem
        show(f"release {master.stem}", seconds(pengrade, "release", master, "-o", output), otter)
    show("release, all four", seconds(pengrade, "release", cwd=course), sum(assign))

    folder, grades = course / "dist" / masters[0].stem, course / "grades"
    write_class(course / "class", folder, load_release(folder), mistakes_of(masters[0]), 200)
    grade = grade_command(folder, course / "class", grades)
    show(f"grade 200 of {masters[0].stem}", seconds(*grade))
    show("grade again, nothing changed", seconds(*grade, repeats=3))
    export = [
        pengrade,
        "export",
        grades,
        "--to",
        "csv",
        "-o",
        course / "out.csv",
        "--allow-unmarked",
    ]
    show("export 200 with feedback", seconds(*export, "--feedback", course / "feedback.zip"))
    show("demo", seconds(pengrade, "demo", cwd=course))
    show("init", seconds(pengrade, "init", course / "new"))
    show("audit, all four", seconds(pengrade, "audit", "--min-public", "75", cwd=course))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
