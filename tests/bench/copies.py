"""How well `pengrade similar` finds planted copies, beside other tools, and what it costs.

python -m tests.bench.copies HOMEWORK FOLDER
python -m tests.bench.copies HOMEWORK FOLDER --copydetect PYTHON --dolos FOLDER
python -m tests.bench.copies HOMEWORK FOLDER --size 2000
"""

import argparse
import csv
import os
import random
import shutil
import subprocess
import time
from collections import defaultdict
from pathlib import Path

from pengrade.classroom.copies.master import Master
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.packing import Code
from pengrade.classroom.standing.totals import standings
from pengrade.grading.homework import Homework
from pengrade.notebooks.ipynb import read_submission
from pengrade.records import Handin, Result
from pengrade.release_files import load_release
from pengrade.system.files import write_files
from tests.bench import copies_peers
from tests.helpers.classes import master_of, own_version
from tests.helpers.commands import ENVIRONMENT, PENGRADE, run
from tests.helpers.masters import release_master
from tests.helpers.written_classes import (
    Writer,
    disguised,
    handout_of,
    notebook_of,
    padded,
    read_class,
    renamed,
    solution_cells,
)

_EACH = 8


def mechanical_copies(honest, release):
    solution = Writer("solution", solution_cells(release))
    levels = {"verbatim": None, "reformatted": [renamed], "padded": [renamed, padded]}
    sources, found = iter(random.Random(0).sample(honest, _EACH * len(levels))), []
    for level, disguises in levels.items():
        for source in [*(next(sources) for _ in range(_EACH)), solution]:
            cells = disguised(source.cells, *disguises) if disguises else source.cells
            label = "solution" if source is solution else level
            found.append(Writer(f"m{len(found):03}", cells, source.name, label))
    return found


def graded(folder, name, writers, handout, onto=None):
    """A GRADES with these writers, and with those of the one called `onto`."""
    grades = folder / f"grades-{name}"
    if onto and not grades.exists():
        shutil.copytree(folder / f"grades-{onto}", grades)
    files = {f"{each.name}.ipynb": notebook_of(handout, each.cells).encode() for each in writers}
    write_files(folder / name, files)
    run(*PENGRADE, "grade", folder / "release", folder / name, "-o", grades)
    return grades


def our_pairs(grades):
    run(*PENGRADE, "similar", grades, "-o", grades / "pairs.csv")
    with open(grades / "pairs.csv", encoding="utf-8") as sheet:
        return [
            (
                *(Path(row[side]).stem for side in ("file_a", "file_b")),
                float(row["score"]),
                row["flagged"] == "true",
            )
            for row in csv.DictReader(sheet)
        ]


def found_by_level(pairs, honest, copies):
    """By level: the copies that outrank every honest pair, those that are flagged, and all."""
    names = {each.name for each in honest}
    best = max((score for a, b, score, _ in pairs if {a, b} <= names), default=0)
    known = {frozenset((a, b)): rest for a, b, *rest in pairs}
    counts = defaultdict(lambda: [0, 0, 0])
    for copy in copies:
        score, flagged = known.get(frozenset((copy.name, copy.source)), (0, False))
        for level in (copy.level, "all"):
            for place, amount in enumerate((score > best, flagged, 1)):
                counts[level][place] += amount
    return dict(sorted(counts.items(), key=lambda each: each[0] == "all"))


def show(tool, pairs, honest, copies):
    names = {each.name for each in honest}
    accused = [(a, b) for a, b, _, flagged in pairs if flagged and {a, b} <= names | {"solution"}]
    print(f"  {tool}: {len(accused)} honest pairs flagged, of {len(set().union(*accused))} people")
    for level, (above, flagged, count) in found_by_level(pairs, honest, copies).items():
        print(f"    {level:<14}{above:3} of {count} above every honest pair, {flagged} flagged")


def show_peer(tool, settings, honest, copies):
    """As it comes, and with whichever of its settings does best on these very copies."""
    best = max(settings, key=lambda each: found_by_level(settings[each], honest, copies)["all"][0])
    for setting in dict.fromkeys([next(iter(settings)), best]):
        show(f"{tool}, {setting}", settings[setting], honest, copies)


def cost(folder, release, honest, handout, size):
    """Each student takes each answer from another writer, under names of their own. None is run."""
    grades, chance, master = (
        folder / f"grades-{size}",
        random.Random(size),
        Master(Homework(release)),
    )
    shutil.rmtree(grades, ignore_errors=True)
    keys, in_grade = sorted({key for each in honest for key in each.cells}), 0
    with Gradebook.for_grading(grades, release) as book, book.database.transaction():
        for number in range(size):
            cells = {key: chance.choice(honest).cells.get(key, "") for key in keys}
            for key, text in cells.items():
                words = [word for word in text.split() if chance.random() > 0.1]
                cells[key] = (
                    own_version(text, number) if key.endswith("-answer") else " ".join(words)
                )
            code = Code(read_submission(notebook_of(handout, cells).encode()))
            started = time.process_time()
            master.likeness(code.submission)
            in_grade += time.process_time() - started
            book.store(Handin(f"{number}.ipynb"), str(number), Result("graded"), code=code)
    for label in ("", " again"):
        started = time.perf_counter()
        command = [*PENGRADE, "similar", grades, "-o", grades / "pairs.csv"]
        process = subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        print(
            f"{size} students{label}: {time.perf_counter() - started:.1f} s "
            f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU), {usage.ru_maxrss >> 10} MB"
        )
    print(f"  grade's check of the master: {1000 * in_grade / size:.1f} ms a submission")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homework", choices=["hw02-knn", "hw03-regression", "hw04-kmeans"])
    parser.add_argument("folder", type=Path, help="keeps the release and the grades")
    parser.add_argument("--copydetect", help="a Python that has copydetect")
    parser.add_argument("--dolos", help="a folder in which npm has installed @dodona/dolos-lib")
    parser.add_argument("--size", type=int, nargs="+", default=[], help="measure the cost alone")
    options = parser.parse_args()
    folder, handout = options.folder, handout_of(options.homework)
    if not (folder / "release").exists():
        release_master(master_of(options.homework, None), folder / "release")
    release, everyone = load_release(folder / "release"), read_class(options.homework)
    honest = [each for each in everyone if not each.source]
    classes = {
        "honest": [],
        "written": [each for each in everyone if each.source],
        "mechanical": mechanical_copies(honest, release),
    }
    if options.size:
        for size in options.size:
            cost(folder, release, honest, handout, size)
    elif options.copydetect or options.dolos:
        writers = [*everyone, *classes["mechanical"], Writer("solution", solution_cells(release))]
        notebooks = {each.name: notebook_of(handout, each.cells) for each in writers}
        for tool, settings in copies_peers.rankings(
            options, folder / "scripts", handout, notebooks
        ):
            for name in ("written", "mechanical"):
                show_peer(f"{tool} ({name})", settings, honest, classes[name])
    else:
        for name, copies in classes.items():
            grades = graded(folder, name, copies or honest, handout, "honest" if copies else None)
            with Gradebook.open(grades) as book:
                listed = [row.label for row in standings(book) if row.from_master]
            print(f"{len(honest)} honest and {len(copies)} copies ({name}). grade lists: {listed}")
            show("pengrade", our_pairs(grades), honest, copies)


if __name__ == "__main__":
    main()
