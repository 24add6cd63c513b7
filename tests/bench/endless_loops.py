"""The CPU time of one notebook with endless loops, in scratch cells and then in its answers.

python -m tests.bench.endless_loops [HOMEWORK ...] [--loops 10] [--where scratch answers]
    [--kinds repeating changing]

`otter run` never finishes such a notebook, so the measure is the time limit for one cell.
"""

import ast
import json
from itertools import cycle, product

from tests.bench.graders import time_pengrade
from tests.bench.homeworks import parser_for, released
from tests.helpers.commands import graded_rows

_K_MEANS = """\
spots = np.random.default_rng(0).normal(size=(60, 2))
means, rounds, moves = spots[:3], 0, []
while {}:
    nearest = ((spots[:, None] - means) ** 2).sum(axis=2).argmin(axis=1)
    moved = np.array([spots[nearest == j].mean(axis=0) for j in range(3)])
    shift, means = np.abs(moved - means).max(), moved
    rounds += 1
"""
LOOPS = {
    "repeating": ["steps_left = 3\nwhile steps_left > 0:\n    steps_left * 2"],
    "changing": [
        "at = 0\nwhile at != 7:\n    at += 2",
        "seen = [0]\nwhile len(seen) > 0:\n    seen.append(seen[-1] + 1)",
        _K_MEANS.format("True") + "    if rounds > 2 and shift < 0:\n        break",
        "at = 0\nwhile True:\n    at += 1\n    if at % 100 == 0:\n        print('round', at)",
        "at, squares = 0, 0\nwhile at < 10:\n    squares += at**2\n    at -= 1",
        "todo = [1]\nfor each in todo:\n    todo.append(each + 1)",
        _K_MEANS.format("rounds == 0 or shift >= 0") + "    moves.append((rounds, means.copy()))",
        "while True:\n    drawn = np.random.normal()\n    print(round(drawn, 2))",
        "left, drawn = 5, []\nwhile left > 0:\n    drawn.append(np.random.randint(9))",
        # Nothing short of waiting shows that this one never ends.
        "drawn = 0\nwhile drawn < 1:\n    drawn = np.random.random()",
    ],
}


def with_loop(source, loop):
    """The loop opens the answer's last function, or else the answer."""
    tree = ast.parse(source)
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    [tree, *functions][-1].body[:0] = ast.parse(loop).body
    return ast.unparse(tree)


def add_loops(homework, path, count, where, kind):
    """Put a loop in or above each of the first answers, and give those questions."""
    notebook = json.loads(path.read_text())
    answers = {
        cell.question: saved
        for cell, saved in zip(homework.release.cells, notebook["cells"], strict=True)
        if cell.role == "answer" and cell.handout.kind == "code"
    }
    questions = [question for question in homework.questions if question in answers][:count]
    loops = cycle(LOOPS[kind])
    for number, saved in enumerate(map(answers.get, questions)):
        loop = f"attempt = {number}\n{next(loops)}"
        if where == "answers":
            saved["source"] = with_loop(saved["source"], loop)
        else:
            scratch = saved | {"id": f"scratch-{number}", "metadata": {}, "source": loop}
            notebook["cells"].insert(notebook["cells"].index(saved), scratch)
    path.write_text(json.dumps(notebook))
    return questions


def compare(homework, count, where, kind):
    [notebook] = homework.new_class(1, 0).iterdir()
    correct = time_pengrade(homework.folder, notebook, right := homework.new_path())
    questions = add_loops(homework, notebook, count, where, kind)
    looping = time_pengrade(homework.folder, notebook, grades := homework.new_path())
    [full], [row] = graded_rows(right), graded_rows(grades)
    lost = {question for question in homework.questions if row[question] != full[question]}
    each = (looping.cpu - correct.cpu) / len(questions) / homework.release.limits.step_seconds
    print(
        f"{homework.name}, {len(questions)} {kind} loops in {where}: {looping.cpu:.1f} s of CPU, "
        f"against {correct.cpu:.1f} s with none. Each costs {each:.2f} x `step_seconds`. "
        f"Questions that lost points: {len(lost)}",
        flush=True,
    )
    assert lost <= set(questions if where == "answers" else ()), lost


if __name__ == "__main__":
    parser, places = parser_for(__doc__, "hw02-knn"), ["scratch", "answers"]
    parser.add_argument("--loops", type=int, default=10)
    parser.add_argument("--where", nargs="+", default=places, choices=places)
    parser.add_argument("--kinds", nargs="+", default=list(LOOPS), choices=LOOPS)
    options = parser.parse_args()
    for name in options.homeworks:
        with released(name, options) as homework:
            for kind, where in product(options.kinds, options.where):
                compare(homework, options.loops, where, kind)
