"""Release homeworks ahead of time, for the other benchmarks' `--releases FOLDER`.

python -m tests.bench.homeworks HOMEWORK ... --releases FOLDER
"""

import argparse
import ast
import json
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from pengrade.release_files import load_release
from tests.helpers.classes import master_of, mistaken_in, mistakes_of, write_class
from tests.helpers.commands import graded_rows
from tests.helpers.masters import release_master


class Homework:
    def __init__(self, name, scratch, releases):
        self.name, self.scratch, self.home = name, scratch, releases / name
        self.master = master_of(name, scratch / "master")
        self.folder = self.home / "release"
        if not self.folder.exists():
            release_master(self.master, self.folder)
        self.release, self.mistakes = load_release(self.folder), mistakes_of(self.master)
        self.questions = [question.name for question in self.release.autograded]

    def new_path(self):
        return Path(tempfile.mkdtemp(dir=self.scratch)) / "new"

    def new_class(self, size, each=None, mistakes=None):
        """A folder of notebooks with `each` mistakes, or else with one in three of every ten."""
        folder, spread = self.new_path(), (3, [1]) if each is None else (10, [each])
        write_class(folder, self.folder, self.release, mistakes or self.mistakes, size, *spread)
        return folder

    def check_scores(self, submissions, grades):
        """Each mistake must cost points in its own question, and in no other."""
        possible = {q.name: sum(case.points for case in q.cases) for q in self.release.autograded}
        rows = graded_rows(grades)
        assert len(rows) == len(list(submissions.iterdir()))
        for row in rows:
            lost = sorted(q for q in possible if float(row[q]) < possible[q] - 1e-3)
            mistaken = mistaken_in(submissions / row["file"])
            assert lost == mistaken, (
                f"{row['file']} got {mistaken} wrong, and lost points in {lost}"
            )

    def weakened(self, question=None):
        """A release in which one hidden test checks next to nothing. By default, a middle one."""
        question = question or self.questions[len(self.questions) // 2]
        folder = self.home / f"weak-{question}"
        if not folder.exists():
            master = shutil.copytree(self.master.parent, self.new_path()) / self.master.name
            cases = self.release.autograded[self.questions.index(question)].cases
            _weaken(master, ast.parse([c for c in cases if c.hidden][-1].source).body[-1].name)
            release_master(master, folder)
        return question, folder


def _weaken(master, test):
    notebook = json.loads(master.read_text(encoding="utf-8"))
    cell = next(cell for cell in notebook["cells"] if f"def {test}(" in "".join(cell["source"]))
    source = "".join(cell["source"])
    function = next(node for node in ast.parse(source).body if getattr(node, "name", "") == test)
    lines = source.splitlines()
    weak = f"    assert {function.args.args[0].arg} is not None, 'The answer is missing.'"
    lines[function.body[0].lineno - 1 : function.end_lineno] = [weak]
    cell["source"] = "\n".join(lines)
    master.write_text(json.dumps(notebook), encoding="utf-8")


def parser_for(description, *homeworks):
    parser = argparse.ArgumentParser(description=description)
    if homeworks:
        parser.add_argument("homeworks", nargs="*", default=homeworks)
    parser.add_argument("--releases", type=Path, help="keep the releases here, and reuse them")
    return parser


@contextmanager
def released(name, options):
    with tempfile.TemporaryDirectory() as scratch:
        yield Homework(name, Path(scratch), (options.releases or Path(scratch)).resolve())


if __name__ == "__main__":
    options = parser_for(__doc__, "light").parse_args()
    for name in options.homeworks:
        with released(name, options) as homework:
            homework.weakened()
