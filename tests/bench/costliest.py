"""The CPU time of single submissions of heavy-answer, against Otter's and against the training's.

python -m tests.bench.costliest [--draws 2] [--only QUESTION ...]

Each notebook is a whole command. Start-up is what the correct one costs beyond its one training.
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
    notebooks = {label: next(folder.iterdir()) for label, folder in folders.items()}
    grades = {label: homework.new_path() for label in folders}
    with ProcessPoolExecutor(JOBS) as pool:

        def cpu_by_label(grader, inputs, outputs):
            timings = pool.map(grader, repeat(homework.folder), inputs.values(), outputs)
            return {label: timing.cpu for label, timing in zip(inputs, timings, strict=True)}

        ours = cpu_by_label(graders.time_pengrade, folders, grades.values())
        ranked = sorted(ours, key=ours.get)
        trained = [label for label in ranked if TRAINING not in mistaken_in(notebooks[label])]
        worst = {label: [notebooks[label]] for label in (trained[-1], ranked[-1])}
        otter = cpu_by_label(graders.time_otter, worst, [homework.new_path() for _ in worst])

    start_up = ours["correct"] - training
    print(f"The training takes {training:.2f} s of CPU, and start-up {start_up:.2f} s.")
    for label in ranked:
        print(
            f"  {label:<40}{ours[label]:6.2f} s{ours[label] / training:6.1f} x the training,"
            f"{(ours[label] - start_up) / training:5.1f} x without start-up"
        )
    for title, label in {"with the training right": trained[-1], "of all": ranked[-1]}.items():
        theirs = otter[label]
        print(f"The costliest {title}: {ours[label] / theirs:.2f} x Otter's {theirs:.2f} s")
    for label, folder in folders.items():
        homework.check_scores(folder, grades[label])


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--draws", type=int, default=2, help="of each kind with many mistakes")
    parser.add_argument("--only", nargs="+", help="take single mistakes only from these questions")
    options = parser.parse_args()
    with released("heavy-answer", options) as homework:
        compare(homework, options)
