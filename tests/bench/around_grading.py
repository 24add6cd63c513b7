"""What `grade` and `export` cost apart from the grader, on a Canvas zip of plot-heavy notebooks.

python -m tests.bench.around_grading [KILOBYTES_OF_OUTPUT]

Each step runs in a process of its own, which reports its CPU time and its peak memory.
"""

import base64
import multiprocessing
import random
import resource
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from pengrade.classroom.export.run import ExportOptions, export_grades
from tests.helpers.batches import grade
from tests.helpers.downloads import notebook

SIZES = (200, 2000)


def write_download(folder, size, kilobytes):
    # About a fifth of saved plotly output is data, and the rest repeats.
    data = base64.b64encode(random.Random(0).randbytes(kilobytes * 150)).decode()
    output = data + "marker: {color: 636efa}, " * (kilobytes * 32)
    roster = ["Student,ID,SIS User ID,SIS Login ID,Section,hw (1)"]
    with zipfile.ZipFile(
        folder / "download.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for number in range(10_000, 10_000 + size):
            late = "" if number % 10 else "_LATE"
            archive.writestr(
                f"s{late}_{number}_9{number}_hw.ipynb", notebook("2", f"{number}{output}")
            )
            roster.append(f"Student {number},{number},0{number},s{number},A,")
    (folder / "roster.csv").write_text("\n".join(roster))
    (folder / "late.toml").write_text("percent_per_day = 10\nflagged_days = 1\n")


def grading(folder):
    grade(folder / "download.zip", folder / "grades", roster=folder / "roster.csv")


def exporting(folder):
    options = ExportOptions(
        "canvas",
        folder / "upload.csv",
        folder / "roster.csv",
        late=folder / "late.toml",
        allow_unmarked=True,
        feedback=folder / "feedback.zip",
        show_hidden=True,
    )
    export_grades(folder / "grades", options)


def measured(step, folder):
    started = time.process_time()
    step(folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.process_time() - started, peak


def main(kilobytes="2000"):
    steps = {"first run": grading, "rerun": grading, "export": exporting}
    found = {name: [] for name in steps}
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                pool.apply(write_download, (Path(folder), size, int(kilobytes)))
                for name, step in steps.items():
                    found[name].append(pool.apply(measured, (step, Path(folder))))
    for name, ((few_seconds, few_mb), (many_seconds, many_mb)) in found.items():
        print(
            f"{name}: {few_seconds:.2f} s for {SIZES[0]}, {many_seconds:.2f} s for {SIZES[1]} "
            f"({many_seconds / few_seconds:.1f} times); peak {few_mb:.0f} and {many_mb:.0f} MB"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
