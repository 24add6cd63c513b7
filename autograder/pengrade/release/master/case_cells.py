"""Read a question's test cells: their code, their config and their saved output."""

import ast
import re
from dataclasses import replace
from itertools import count
from typing import Any

from pengrade.notebooks.python import parse_cell
from pengrade.release.master.case_faults import faults_in
from pengrade.release.master.parts import CaseCell, Piece, QuestionBlock
from pengrade.release.master.problems import Problems, nearest
from pengrade.release.master.question_config import Points
from pengrade.release.master.yaml_config import as_meant, fits, read_config

CONFIG_START = r"""^[ \t]*(?:\w[ \t]*=[ \t]*)?r?["']{1,3}[ \t]*#[ \t]*BEGIN[ \t]*TEST[ \t]*CONFIG"""
_CONFIG = re.compile(
    CONFIG_START + r"""(?P<after_start>[^\n]*)\n(?P<yaml>.*?)"""
    r"""^[ \t]*["']{1,3};?[ \t]*#[ \t]*END[ \t]*TEST[ \t]*CONFIG(?P<after_end>[^\n]*)""",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_HIDDEN = re.compile(r"(?m)#[# \t]*(HIDDEN\b(?! TESTS)|(?i:hidden([ _]?tests?)?)[#:. \t]*$)")
_MESSAGE = (str | None, "Put it in single quotes.")
_KEYS: dict[str, tuple[Any, str]] = {
    "hidden": (bool, "Write true or false, without quotes."),
    "points": (Points | None, "Give a number that is 0 or more."),
    "success_message": _MESSAGE,
    "failure_message": _MESSAGE,
}
# Other graders' words for the two keys that a grade or a secret depends on.
_FOR_HIDDEN = ("hidden", "hide", "private", "secret", "visible", "public")
_FOR_POINTS = ("points", "pts", "marks", "score", "weight")
# Otter's test files bind these themselves.
_TAKEN_NAMES = ("name", "points", "test_case", "all_or_nothing", "OK_FORMAT")


def read_cases(question: QuestionBlock, doctests: bool, problems: Problems) -> None:
    """Fill in the question's cases."""
    for piece in question.inside("tests", "markdown") + question.inside("tests", "raw"):
        if piece.source.strip():
            problems.error(
                piece, "Only code cells can be tests.", "Make it a code cell, or move it out."
            )
    cells = [piece for piece in question.inside("tests", "code") if piece.source.strip()]
    cases = [case for piece in cells if (case := _read(piece, doctests, problems))]
    if not doctests:
        cases = _with_distinct_names(cases, problems)
    # With a case missing, the question's points would seem wrong as well.
    question.cases = cases if len(cases) == len(cells) else []


def _read(piece: Piece, doctests: bool, problems: Problems) -> CaseCell | None:
    block = _CONFIG.search(piece.source)
    code, config = piece.source, {}
    if block:
        code = piece.source[: block.start()] + piece.source[block.end() :]
        config = _config(block["yaml"], piece, problems)
    try:
        tree = ast.parse(code)
    except RecursionError:
        problems.error(piece, "The test is nested too deeply for Python.", "Simplify it.")
        return None
    except SyntaxError as error:
        if not _has_stray_config(code, piece, problems):
            problems.error(
                piece,
                f"The test is not valid Python: {error.msg}, at `{(error.text or '').strip()}`.",
                "Correct it."
                if parse_cell(code).error
                else "Write it in plain Python: a test cannot use IPython's % or ! commands.",
            )
        return None
    if _has_stray_config(code, piece, problems):
        return None
    if doctests and not tree.body:
        # As under Otter, it has its share of the points, and any answer passes it.
        code += "\npass"
    faults = faults_in(tree, doctests)
    for cause, fix in faults:
        problems.error(piece, cause, fix)
    config["hidden"] = _is_hidden(piece, config, bool(block), problems)
    if faults:
        return None
    return CaseCell(piece, code, expected=_saved_output(piece) if doctests else "", **config)


def _config(text: str, piece: Piece, problems: Problems) -> dict[str, Any]:
    kept = {}
    messages = ("success_message", "failure_message")
    for key, value in (read_config(text, piece, problems, as_typed=messages) or {}).items():
        if key == "name":
            problems.warn(piece, "Nothing reads a test's `name`: tests are numbered.")
        elif key not in _KEYS:
            cause = f"A test's config has no key `{key}`."
            if nearest(key, _FOR_HIDDEN, 0.7) and str(value).lower() in ("true", "false"):
                problems.error(piece, cause, "Write `hidden`, with true for a hidden test.")
            elif nearest(key, _FOR_POINTS, 0.7) and fits(value, Points):
                problems.error(piece, cause, "Write `points`.")
            else:
                problems.warn(piece, cause, f"The keys are {', '.join(_KEYS)}.")
        elif fits(meant := as_meant(value, _KEYS[key][0]), _KEYS[key][0]):
            kept[key] = meant
        elif value is not None:
            report = problems.warn if key in messages else problems.error
            report(piece, f"`{key}` cannot be {value!r}.", _KEYS[key][1])
    return kept


def _has_stray_config(code: str, piece: Piece, problems: Problems) -> bool:
    opening = r"""\A(\s*#.*\n)*\s*(["']{3}.*\n\s*|#\s*)(points *: *\d|hidden *: *true)"""
    if not re.search(rf"(?i)#\s*(BEGIN|END)\s*(TESTS?\s*)?CONFIG|{opening}", code):
        return False
    problems.error(
        piece,
        "Otter would not read this test's config.",
        'Give the cell one block, from `""" # BEGIN TEST CONFIG` to `""" # END TEST CONFIG`.',
    )
    return True


def _is_hidden(piece: Piece, config: dict[str, Any], has_block: bool, problems: Problems) -> bool:
    first = piece.source.partition("\n")[0].lstrip()
    for_otter = first.startswith("#") and bool(re.search(r"(?i)\bhidden\b", first))
    marked = for_otter or bool(_HIDDEN.search(piece.source))
    if marked and config.get("hidden") is False:
        problems.error(
            piece, "The test has both `# HIDDEN` and `hidden: false`.", "Delete one of them."
        )
    elif marked and has_block and (for_otter or "hidden" not in config):
        problems.warn(
            piece,
            "pengrade honours both `# HIDDEN` and the config block, but `otter assign` would not.",
            "Write `hidden: true` in the block instead.",
        )
    elif marked and not has_block and not for_otter:
        problems.warn(
            piece,
            "pengrade hides this test, but `otter assign` would publish it.",
            "Make `# HIDDEN` the cell's first line.",
        )
    elif not marked and not config.get("hidden"):
        for word in re.findall(r"(?im)^[# \t]*#[ \t]*(h\w+)(?: test)?[# \t]*$", piece.source):
            if nearest(word, ["hidden", "hide"], 0.8):
                problems.error(piece, f"`# {word}` does not hide a test.", "Write `# HIDDEN`.")
    return marked or bool(config.get("hidden"))


def _saved_output(piece: Piece) -> str:
    """What the author saw, without warnings and figures, which a doctest never sees."""
    parts = []
    for output in piece.node.get("outputs", []):
        if output.get("name") == "stdout":
            parts.append(output["text"])
        elif output["output_type"] == "execute_result":
            parts.append(output["data"].get("text/plain", ""))
    return "".join(parts)


def _with_distinct_names(cases: list[CaseCell], problems: Problems) -> list[CaseCell]:
    """The functions share a file, where Otter would keep only the last of each name."""
    distinct, taken = [], set(_TAKEN_NAMES)
    for case in cases:
        function = ast.parse(case.code).body[0]
        assert isinstance(function, ast.FunctionDef)
        name = function.name
        if name in taken:
            name = next(new for n in count(2) if (new := f"{function.name}_{n}") not in taken)
            problems.warn(
                case.piece,
                f"The name `{function.name}` is taken in this question's test file. pengrade "
                f"calls this test `{name}`, but `otter assign` would keep only one of the two.",
                "Give this function a name of its own.",
            )
        taken.add(name)
        code = re.sub(rf"(?m)^def\s+{function.name}\b", f"def {name}", case.code, count=1)
        distinct.append(replace(case, code=code))
    return distinct
