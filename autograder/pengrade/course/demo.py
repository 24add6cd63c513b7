"""Release a bundled homework, make a synthetic class from it, and grade that class."""

import tomllib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pengrade.backends.choose import usable_cores
from pengrade.backends.local import LocalGrader
from pengrade.classroom.batch.run import BatchReport, run_batch
from pengrade.course.bundle import bundled
from pengrade.course.demo_site import make_demo_course
from pengrade.course.folders import is_vacant
from pengrade.course.synthetic_class import SyntheticClass
from pengrade.errors import PengradeError
from pengrade.release.audit.catalogue import read_catalogue
from pengrade.release.commands import Destination, release_to
from pengrade.release.master.file import code_of
from pengrade.release.prove.prover import Prover
from pengrade.system.files import write_files

HOMEWORK = "hw02-knn"
_MARKER = ".pengrade-demo"


def run_demo(folder: Path, say: Callable[[str], None]) -> BatchReport:
    """A rerun goes as it would with a real class, so marks made in the meantime are kept."""
    master = bundled(f"solutions/{HOMEWORK}/{HOMEWORK}.ipynb")
    if not is_vacant(folder) and not (folder / _MARKER).is_file():
        raise PengradeError(
            f"{folder} is not from `pengrade demo`, so it is left alone. Name another with -o."
        )
    write_files(folder, {_MARKER: b"`pengrade demo` made this folder, and may write to it.\n"})
    with Prover(preload_from=code_of(master)) as prover, ThreadPoolExecutor() as pool:
        # Jupyter is imported, and its kernel runs, while the prover warms up.
        from pengrade.course.outputs import saved_outputs

        outputs = pool.submit(saved_outputs, master)
        say(f"1. Releasing {HOMEWORK} to {folder / 'release'}. The handout is in student/ there.")
        built = release_to(Destination(master, folder / "release"), prover)
        release = built.release

        say(f"2. Making a synthetic class in {folder / 'submissions'}.")
        written = tomllib.loads(bundled("demo.toml").read_text(encoding="utf-8"))
        students = SyntheticClass(
            release,
            built.student[master.name],
            read_catalogue(master, [question.name for question in release.autograded]),
            written["students"],
            written["recurring"],
            outputs.result(),
        )
        files = students.files()
        write_files(folder / "submissions", files)

        say("3. Grading it.\n")
        report = run_batch(
            release,
            folder / "submissions",
            folder / "grades",
            lambda most: LocalGrader(
                release, min(most, usable_cores()), policy="if available", warm=prover.warm
            ),
        )
    newcomer = len(files) + 1
    make_demo_course(folder, HOMEWORK, newcomer, students.two_tries(newcomer))
    return report
