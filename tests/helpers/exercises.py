"""A small master with right and wrong answers to each question, written as plain text.

The text begins with the supplied cell. `=== name` starts a question, whose parts each start with
`--- solution`, `--- test`, `--- right` or `--- wrong`. A wrong answer must lose a point.
"""

import re
from dataclasses import dataclass

from pengrade.grading.master_notebooks import solved_submission
from tests.helpers.drafts import lost, named
from tests.helpers.masters import cell, config, question, write_master


@dataclass
class Exercises:
    name: str
    supplied: str
    # By question, then by the kind of part.
    parts: dict[str, dict[str, list[str]]]

    @classmethod
    def read(cls, path):
        supplied, *rest = re.split(r"(?m)^=== (\w+)\n", path.read_text(encoding="utf-8"))
        parts = {}
        for name, text in zip(rest[::2], rest[1::2], strict=True):
            _, *pieces = re.split(r"(?m)^--- (\w+)\n", text)
            parts[name] = {kind: [] for kind in ("solution", "test", "right", "wrong")}
            for kind, code in zip(pieces[::2], pieces[1::2], strict=True):
                parts[name][kind].append(code.strip())
        return cls(path.stem, supplied, parts)

    def write(self, folder):
        master = config() + cell("code", self.supplied)
        for name, parts in self.parts.items():
            solution = f"# BEGIN SOLUTION\n{parts['solution'][0]}\n# END SOLUTION"
            master += question(name, solution, [f"# HIDDEN\n{test}" for test in parts["test"]])
        return write_master(folder, master, self.name)

    def misgraded(self, release, grade, kind):
        """The right answers that lose a point, or the wrong ones that lose none."""
        found = []
        for name, parts in self.parts.items():
            for code in parts[kind]:
                submission = solved_submission(release, {name: code})
                result = grade(release, submission, only=(name,))
                if bool(lost(result)) != (kind == "wrong"):
                    found.append((code, [case.message for case in named(result.full, name).cases]))
        return found
