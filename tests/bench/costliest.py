"""The CPU time of single submissions of heavy-answer, against Otter's and against the training's.

python -m tests.bench.costliest [--draws 2] [--only QUESTION ...]

Each notebook is a whole command. Start-up is what the untouched handout costs.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat

from tests.bench import graders
from tests.bench.homeworks import parser_for, released
from tests.helpers.classes import mistaken_in
from tests.helpers.commands import JOBS

TRAINING = "q2"


def training_seconds(release):
    namespace = {}
    for cell in release.cells:
        if cell.handout.kind == "code" and cell.role != "otter":
            started = time.process_time()
            exec(cell.solved_source if cell.role == "answer" else cell.handout.source, namespace)
            if cell.question == TRAINING:
                return time.process_time() - started


def classes_of_one(homework, options):
    """By label: no mistake, each mistake alone, and draws with every answer or all others wrong."""
    folders = {"correct": homework.new_class(1, 0)}
    for wrong in homework.mistakes:
        if wrong["question"] in (options.only or homework.questions):
            folders[f"{wrong['question']}: {wrong['name']}"] = homework.new_class(1, 1, [wrong])
    others = [wrong for wrong in homework.mistakes if wrong["question"] != TRAINING]
    for label, mistakes in {"all but the training": others, "all": homework.mistakes}.items():
        drawn = homework.new_class(options.draws, len(homework.questions), mistakes)
        for number, notebook in enumerate(sorted(drawn.iterdir()), 1):
            folder = folders[f"{label} wrong, draw {number}"] = homework.new_path()
            folder.mkdir()
            notebook.rename(folder / notebook.name)
    return folders


def compare(homework, options):
    folders, training = classes_of_one(homework, options), training_seconds(homework.release)
    handout = next(homework.folder.glob("student/*.ipynb"))
    inputs = [*folders.values(), handout]
    outputs = [homework.new_path() for _ in inputs]
    with ProcessPoolExecutor(JOBS) as pool:
        *timings, start = pool.map(graders.time_pengrade, repeat(homework.folder), inputs, outputs)
        cpu = {label: timing.cpu for label, timing in zip(folders, timings, strict=True)}
        notebooks = {label: next(folder.iterdir()) for label, folder in folders.items()}
        trained = [label for label in folders if TRAINING not in mistaken_in(notebooks[label])]
        worst = {
            "of all": max(cpu, key=cpu.get),
            "with the training right": max(trained, key=cpu.get),
        }
        otter = {
            title: pool.submit(
                graders.time_otter, homework.folder, [notebooks[label]], homework.new_path()
            )
            for title, label in worst.items()
        }

    print(f"The training takes {training:.2f} s of CPU, and start-up {start.cpu:.2f} s.")
    for label in sorted(cpu, key=cpu.get):
        multiple = (cpu[label] - start.cpu) / training
        print(f"  {label:<40}{cpu[label]:6.2f} s{multiple:6.2f} x the training, after start-up")
    for title, label in worst.items():
        theirs = otter[title].result().cpu
        print(
            f"The costliest {title} ({label}): {cpu[label] / theirs:.2f} x Otter's {theirs:.2f} s"
        )
    for folder, grades in zip(folders.values(), outputs[:-1], strict=True):
        homework.check_scores(folder, grades)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--draws", type=int, default=2, help="of each kind with many mistakes")
    parser.add_argument("--only", nargs="+", help="take single mistakes only from these questions")
    options = parser.parse_args()
    with released("heavy-answer", options) as homework:
        compare(homework, options)
