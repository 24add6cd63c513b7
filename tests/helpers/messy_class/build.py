"""Messy synthetic submissions, each with its fair grade. The labels are model-labelled.

`<homework>.toml` has reusable answers, in `[right.q3]` and `[wrong.q3]`, and a table for each
student. A submission starts as the handout with the master's answers, and is changed by, in order:

    style   the name of a right answer, which is used for every question that has one of that name
    use     reusable answers to put in place, such as "q3.counter q5.percent q6.blank"
    edits   a list of [verb, arguments...]; the verbs are the public methods of `Submission`

A cell is "q3" (the answer), "q3.check", "q3.prompt", an id from the handout, "top" or "end". In any
text, `@q3` stands for the master's answer, `@q3.blank` for the handout's and `@q3.counter` for a
reusable one.

The fair grade: questions in `lost` earn 0, those in `partly` earn less than full marks, and every
other autograded question earns full marks. With `may_hold`, holding the work for a person is fair
too, though a hold never gives the points that `lost` and `partly` deny.
"""

import copy
import fnmatch
import io
import json
import re
import tomllib
import zipfile
from pathlib import Path

HERE = Path(__file__).parent
HOMEWORKS = ["hw01-data", "hw02-knn", "hw03-regression", "hw04-kmeans"]
PROSE = "I compared the numbers with the figure above, and they tell the same story."


def read_notebook(root, folder, homework):
    notebook = json.loads((root / folder / homework / f"{homework}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def notebook_bytes(notebook):
    cells = [cell | {"source": cell["source"].splitlines(True)} for cell in notebook["cells"]]
    return json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False).encode()


def make_cell(kind, source, cell_id):
    cell = {"cell_type": kind, "id": cell_id, "metadata": {}, "source": source}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})


class Homework:
    """A handout, where its questions are, and every answer that a submission can refer to."""

    def __init__(self, root, name):
        self.root, self.name = Path(root), name
        self.students = tomllib.loads((HERE / f"{name}.toml").read_text(encoding="utf-8"))
        self.handout = read_notebook(self.root, "assignments", name)
        self.questions, self.ids, self.answers = {}, {}, {}
        blanks = {cell["id"]: cell["source"] for cell in self.handout["cells"]}
        for cell in read_notebook(self.root, "solutions", name)["cells"]:
            if found := re.match(r"# BEGIN QUESTION\s+name: ((q\d+)\w*)", cell["source"]):
                full, short = found.groups()
                self.questions[short] = full
                self.ids[f"{short}.check"] = f"{full}-check"
                if f"{full}-response" in blanks:
                    self.ids[short] = f"{full}-response"
                    self.answers[short] = PROSE
                    self.answers[f"{short}.blank"] = blanks[self.ids[short]]
            elif cell["id"].endswith("-prompt"):
                self.ids[f"{short}.prompt"] = cell["id"]
            elif cell["id"].endswith("-answer") and cell["cell_type"] == "code":
                markers = r"(?m)^ *# (BEGIN|END) SOLUTION\n?| *# SOLUTION$"
                self.ids[short] = cell["id"]
                self.answers[short] = re.sub(markers, "", cell["source"]).rstrip()
                self.answers[f"{short}.blank"] = blanks[cell["id"]]
        for kind in ("right", "wrong"):
            for question, versions in self.students.pop(kind).items():
                self.answers |= {f"{question}.{k}": text.rstrip() for k, text in versions.items()}

    def expand(self, text):
        return re.sub(r"@(q\d+(?:\.\w+)?)", lambda found: self.answers[found[1]], text).rstrip()


class Submission:
    def __init__(self, homework, student):
        self._homework, self._added = homework, 0
        self._notebook = copy.deepcopy(homework.handout)
        self._cells = self._notebook["cells"]
        self._name, self._files, self._packaging = f"{homework.name}.ipynb", {}, {}
        for question in homework.questions:
            styled = f"{question}.{student.get('style')}"
            self.write(question, f"@{styled if styled in homework.answers else question}")
        for answer in student.get("use", "").split():
            self.write(answer.partition(".")[0], f"@{answer}")
        for verb, *arguments in student.get("edits", []):
            getattr(self, verb)(*arguments)

    def _index(self, where):
        if where in ("top", "end"):
            return 0 if where == "top" else len(self._cells) - 1
        return [cell["id"] for cell in self._cells].index(self._homework.ids.get(where, where))

    def _cell(self, where):
        return self._cells[self._index(where)]

    def _insert(self, index, kind, texts):
        for offset, text in enumerate(texts):
            self._added += 1
            cell = make_cell(kind, self._homework.expand(text), f"{0xC0DE0000 + self._added:x}")
            self._cells.insert(index + offset, cell)

    # The text of a cell.

    def write(self, where, text):
        self._cell(where)["source"] = self._homework.expand(text)

    def prepend(self, where, text):
        self.write(where, f"{text.rstrip()}\n{self._cell(where)['source']}")

    def append(self, where, text):
        self.write(where, f"{self._cell(where)['source']}\n{text}")

    def replace(self, where, old, new):
        source = self._cell(where)["source"]
        if old not in source:
            raise ValueError(f"{where} does not contain {old!r}")
        self.write(where, source.replace(old, new))

    def comment_out(self, where):
        self.write(where, re.sub(r"(?m)^", "# ", self._cell(where)["source"]))

    def output(self, where, text):
        """Saved output, which shows that the cell ran for the student."""
        stream = {"output_type": "stream", "name": "stdout", "text": text}
        self._cell(where).update(execution_count=self._index(where), outputs=[stream])

    # The cells.

    def above(self, where, *texts):
        self._insert(self._index(where), "code", texts)

    def below(self, where, *texts):
        self._insert(self._index(where) + 1, "code", texts)

    def note(self, where, text):
        """A Markdown cell below this one."""
        self._insert(self._index(where) + 1, "markdown", [text])

    def move(self, where, below):
        cell = self._cells.pop(self._index(where))
        self._cells.insert(self._index(below) + 1, cell)

    def delete(self, *patterns):
        """Each pattern is a cell, or a glob of ids such as "*-check"."""
        for pattern in patterns:
            ids = [cell["id"] for cell in self._cells]
            for cell_id in fnmatch.filter(ids, pattern) or [pattern]:
                del self._cells[self._index(cell_id)]

    def split(self, where, before):
        first, found, rest = self._cell(where)["source"].partition(before)
        if not found:
            raise ValueError(f"{where} does not contain {before!r}")
        self.write(where, first)
        self.below(where, found + rest)

    def merge(self, where, *others):
        for other in others:
            self.append(where, "\n" + self._cells.pop(self._index(other))["source"])

    def retype(self, where, kind):
        old = self._cell(where)
        new = make_cell(kind, old["source"], old["id"])
        self._cells[self._index(where)] = new | {"metadata": old["metadata"]}

    # The files. Whatever their place in the list, the last five apply after every other edit.

    def file(self, name, text):
        self._files[name] = (self._homework.expand(text) + "\n").encode()

    def handout(self, name, homework=None):
        """An untouched handout beside the work."""
        homework = homework or self._homework.name
        notebook = read_notebook(self._homework.root, "assignments", homework)
        self._files[name] = notebook_bytes(notebook)

    def snapshot(self, name):
        """A copy of the notebook as it is at this point in the edits."""
        self._files[name] = notebook_bytes(self._notebook)

    def scratch(self, name, *texts):
        """Another notebook, with these code cells."""
        cells = [make_cell("code", self._homework.expand(t), f"s{i}") for i, t in enumerate(texts)]
        self._files[name] = notebook_bytes(self._notebook | {"cells": cells, "metadata": {}})

    def rename(self, name):
        """A name that ends in .py makes it a script, in the format of Jupyter's export."""
        self._name = name

    def strip_ids(self):
        self._packaging["strip_ids"] = True

    def colab(self):
        self._packaging["colab"] = True

    def windows(self):
        """A byte-order mark, and CRLF line ends."""
        self._packaging["windows"] = True

    def zip(self, name, folder=""):
        self._packaging["zip"] = name, folder

    def _script(self):
        blocks = ["#!/usr/bin/env python\n# coding: utf-8"]
        for cell in self._cells:
            if cell["cell_type"] != "code":
                blocks.append(re.sub(r"(?m)^", "# ", cell["source"]))
                continue
            code = re.sub(
                r"(?m)^!(.*)", lambda m: f"get_ipython().system({m[1]!r})", cell["source"]
            )
            magic = "get_ipython().run_line_magic({!r}, {!r})".format
            code = re.sub(r"(?m)^%(\w+) ?(.*)", lambda m, f=magic: f(*m.groups()), code)
            blocks.append(f"# In[ ]:\n\n\n{code}\n")
        return ("\n\n".join(blocks) + "\n").encode()

    def _pack(self):
        packaging, notebook = self._packaging, self._notebook
        if "strip_ids" in packaging or "colab" in packaging:
            notebook.update(nbformat_minor=0, metadata={})
            for number, cell in enumerate(self._cells):
                del cell["id"]
                cell["metadata"] = {"id": f"Xk{number:04}aB_9qZ"} if "colab" in packaging else {}
        if "colab" in packaging:
            kernel = {"name": "python3", "display_name": "Python 3"}
            notebook["metadata"] = {"colab": {"provenance": []}, "kernelspec": kernel}
        data = self._script() if self._name.endswith(".py") else notebook_bytes(notebook)
        if "windows" in packaging:
            data = b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")
        files = {self._name: data} | self._files
        if "zip" not in packaging:
            return files
        (name, folder), buffer = packaging["zip"], io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for path, content in files.items():
                archive.writestr(zipfile.ZipInfo(folder + path), content, zipfile.ZIP_DEFLATED)
        return {name: buffer.getvalue()}


def submissions(root, homework):
    """Yield (student, {relative file name: bytes}, fair grade) for one homework's class."""
    course = Homework(root, homework)
    for name, student in course.students.items():
        expected = {"about": student["about"], "may_hold": student.get("may_hold", False)}
        for key in ("lost", "partly"):
            expected[key] = [course.questions[question] for question in student.get(key, [])]
        yield name, Submission(course, student)._pack(), expected
