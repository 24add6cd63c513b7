"""Read a question's config: Otter's keys, and pengrade's `by_hand`, `in_process` and `rubric`."""

import math
import re
from typing import Annotated, Any, Literal

import msgspec

from pengrade.records import RubricItem
from pengrade.release.master import otter_adapter
from pengrade.release.master.parts import QuestionBlock
from pengrade.release.master.problems import Problems, nearest
from pengrade.release.master.yaml_config import fits, read_config

Points = Annotated[float, msgspec.Meta(ge=0, le=1e9)]

_KEYS = (*otter_adapter.QUESTION_KEYS, "by_hand", "in_process", "rubric")


class _RubricItem(msgspec.Struct, forbid_unknown_fields=True):
    text: Annotated[str, msgspec.Meta(pattern=r"\S")]
    points: Points


def read_question_configs(questions: list[QuestionBlock], problems: Problems) -> None:
    """Fill in each question's name and settings."""
    first_cells: dict[str, int] = {}
    for question in questions:
        opening = question.opening
        config = read_config(opening.source, opening, problems, as_typed=["name"])
        if config is None:
            continue
        name = _name(question, config, problems)
        for piece in question.pieces:
            piece.question = name
        # Each name becomes a file's, and Windows and macOS ignore letter case in those.
        if name and name.lower() in first_cells:
            problems.block(
                opening,
                f"The question in cell {first_cells[name.lower()]} has the same name.",
                "Give each question its own name.",
            )
        first_cells.setdefault(name.lower(), opening.number)
        question.otter_config = {"name": name} | _otter_config(question, config, problems)
        question.by_hand = _by_hand(question, config.get("by_hand"), problems)
        question.in_process = _in_process(question, config.get("in_process"), problems)
        question.rubric = _rubric(question, config.get("rubric"), problems)


def check_points(question: QuestionBlock, problems: Problems) -> None:
    opening, stated = question.opening, question.otter_config.get("points")
    worth = 0.0
    if question.cases:
        try:
            worth = round(sum(otter_adapter.case_points(stated, question.cases)), 6)
        except ValueError:
            claimed = sum(case.points or 0 for case in question.cases)
            problems.block(
                opening,
                f"`points: {stated}` does not fit its {len(question.cases)} tests, "
                f"which claim {claimed} points.",
                "Make them agree, or delete the question's `points`.",
            )
            return
    if question.manual:
        _check_written_points(question, worth, problems)
    elif not question.inside("tests", "code"):
        problems.warn(
            opening,
            "This question has no tests and is not `manual`, so nobody marks it.",
            "If it should earn points, add tests or `manual: true`.",
        )
    elif question.cases and isinstance(stated, int | float) and not math.isclose(worth, stated):
        problems.warn(
            opening,
            f"The question says `points: {stated}`, but is worth the {worth:g} of its tests.",
            "Make them agree.",
        )


def written_points(question: QuestionBlock, tested: float) -> float:
    """What a person awards: the rubric's sum, or else what the tests leave of `points`."""
    stated = question.otter_config.get("points")
    if question.rubric:
        return round(sum(item.points for item in question.rubric), 6)
    if isinstance(stated, int | float):
        return round(float(stated) - tested, 6)
    return 0.0 if question.cases else 1.0


def _check_written_points(question: QuestionBlock, tested: float, problems: Problems) -> None:
    stated = question.otter_config.get("points")
    written = written_points(question, tested)
    if not question.cases and isinstance(stated, list | dict):
        problems.block(question.opening, "`points` is per test, with no tests.", "Give one number.")
    elif isinstance(stated, int | float) and not math.isclose(written + tested, stated):
        tests = f" and the tests' {tested:g}" if tested else ""
        problems.error(
            question.opening,
            f"The rubric's {written:g} points{tests} do not add up to `points: {stated}`.",
            "Make them agree.",
        )
    elif question.cases and not written:
        problems.warn(
            question.opening,
            "The tests take all of this question's points, so a person has none to award.",
            "Give each test its own `points`, and the question more than their sum.",
        )
    elif stated is None and not question.rubric:
        problems.warn(
            question.opening,
            f"This written question states no points, so it is marked out of {written:g}.",
            "Add `points`.",
        )


def _name(question: QuestionBlock, config: dict[str, Any], problems: Problems) -> str:
    name = config.get("name")
    if isinstance(name, str) and re.fullmatch(r"\w[\w.()+ -]{0,99}", name):
        return name
    problems.block(
        question.opening,
        "This question has no name." if name is None else f"{name!r} cannot name a test file.",
        "Give it a line such as `name: q1`, with letters, digits, `_`, `-` or `.`.",
    )
    return ""


def _otter_config(
    question: QuestionBlock, config: dict[str, Any], problems: Problems
) -> dict[str, Any]:
    kept = {}
    for key, value in config.items():
        if key not in _KEYS:
            if meant := nearest(key, _KEYS):
                problems.error(question.opening, f"Nothing reads `{key}`.", f"Write `{meant}`.")
            else:
                problems.warn(question.opening, f"Neither Otter nor pengrade reads `{key}`.")
        elif key in otter_adapter.QUESTION_KEYS and key != "name" and value is not None:
            kind: Any = bool
            fix = "Write true or false, without quotes."
            if key == "points":
                kind = Points | list[Points] | dict[Literal["each"], Points]
                fix = "Give a number that is 0 or more, or a list with one for each test."
            if fits(value, kind):
                kept[key] = value
            else:
                problems.error(question.opening, f"`{key}` cannot be {value!r}.", fix)
    return kept


def _by_hand(question: QuestionBlock, value: Any, problems: Problems) -> tuple[str, ...]:
    """The prover, which has the libraries loaded, checks that the names exist."""
    if value is None:
        return ()
    names = [name.strip() for name in value.split(",")] if isinstance(value, str) else value
    if not fits(names, list[Annotated[str, msgspec.Meta(pattern=r"^\w+(\.\w+)*$")]]):
        problems.error(
            question.opening,
            f"`by_hand` cannot be {value!r}.",
            "List what is barred by dotted name: `by_hand: [sklearn.neighbors, numpy.median]`.",
        )
        return ()
    if not question.inside("tests", "code"):
        problems.error(
            question.opening,
            "`by_hand` is enforced while tests run, and this question has none.",
            "Delete it, or add a test.",
        )
    return tuple(dict.fromkeys(names))


def _in_process(question: QuestionBlock, value: Any, problems: Problems) -> bool | None:
    if value is None or isinstance(value, bool):
        return value
    fix = "Write true or false, without quotes."
    problems.error(question.opening, f"`in_process` cannot be {value!r}.", fix)
    return None


def _rubric(question: QuestionBlock, value: Any, problems: Problems) -> tuple[RubricItem, ...]:
    if value is None:
        return ()
    if not question.manual:
        problems.error(
            question.opening, "Only a written question has a rubric.", "Add `manual: true`."
        )
    try:
        items = msgspec.convert(value, list[_RubricItem])
    except msgspec.ValidationError as error:
        problems.error(
            question.opening,
            f"The rubric cannot be read: {error}.",
            "Write each item as `- {points: 1, text: 'What earns it'}`, with points of 0 or more.",
        )
        return ()
    return tuple(RubricItem(item.text.strip(), item.points) for item in items)
