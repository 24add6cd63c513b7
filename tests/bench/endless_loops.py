"""The CPU time of one notebook with endless loops, in scratch cells and then in its answers.

python -m tests.bench.endless_loops [HOMEWORK ...] [--loops 10] [--where scratch answers]

`otter run` never finishes such a notebook, so the measure is the time limit for one cell.
"""

import ast
import json

from tests.bench.graders import time_pengrade
from tests.bench.homeworks import parser_for, released
from tests.helpers.commands import graded_rows


def with_loop(source, loop):
    """The loop opens the answer's last function, or else the answer."""
    tree = ast.parse(source)
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    [tree, *functions][-1].body[:0] = ast.parse(loop).body
    return ast.unparse(tree)


def add_loops(homework, path, count, where):
    """Put a loop in or above each of the first answers, and give those questions."""
    notebook = json.loads(path.read_text())
    answers = {
        cell.question: saved
        for cell, saved in zip(homework.release.cells, notebook["cells"], strict=True)
        if cell.role == "answer" and cell.handout.kind == "code"
    }
    questions = [question for question in homework.questions if question in answers][:count]
    for number, saved in enumerate(map(answers.get, questions)):
        loop = f"steps_left = {number + 1}\nwhile steps_left > 0:\n    steps_left * 2"
        if where == "answers":
            saved["source"] = with_loop(saved["source"], loop)
        else:
            scratch = saved | {"id": f"scratch-{number}", "metadata": {}, "source": loop}
            notebook["cells"].insert(notebook["cells"].index(saved), scratch)
    path.write_text(json.dumps(notebook))
    return questions


def compare(homework, count, where):
    [notebook] = homework.new_class(1, 0).iterdir()
    correct = time_pengrade(homework.folder, notebook, right := homework.new_path())
    questions = add_loops(homework, notebook, count, where)
    looping = time_pengrade(homework.folder, notebook, grades := homework.new_path())
    [full], [row] = graded_rows(right), graded_rows(grades)
    lost = {question for question in homework.questions if row[question] != full[question]}
    each = (looping.cpu - correct.cpu) / len(questions) / homework.release.limits.step_seconds
    print(
        f"{homework.name}, {len(questions)} loops in {where}: {looping.cpu:.1f} s of CPU, against "
        f"{correct.cpu:.1f} s with none. Each costs {each:.2f} x `step_seconds`. "
        f"Questions that lost points: {len(lost)}",
        flush=True,
    )
    assert lost <= set(questions if where == "answers" else ()), lost


if __name__ == "__main__":
    parser, places = parser_for(__doc__, "hw02-knn"), ["scratch", "answers"]
    parser.add_argument("--loops", type=int, default=10)
    parser.add_argument("--where", nargs="+", default=places, choices=places)
    options = parser.parse_args()
    for name in options.homeworks:
        with released(name, options) as homework:
            for where in options.where:
                compare(homework, options.loops, where)
