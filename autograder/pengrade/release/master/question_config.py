"""Read a question's config: Otter's keys, and pengrade's `by_hand`, `in_process` and `rubric`."""

import math
import re
from itertools import count
from typing import Annotated, Any, Literal

import msgspec

from pengrade.records import RubricItem
from pengrade.release.master import otter_adapter
from pengrade.release.master.parts import QuestionBlock
from pengrade.release.master.problems import Problems, nearest
from pengrade.release.master.yaml_config import DECISIVE, as_meant, fits, read_config

Points = Annotated[float, msgspec.Meta(ge=0, le=1e9)]

_KEYS = (*otter_adapter.QUESTION_KEYS, "also_tests", "by_hand", "in_process", "rubric")


class _RubricItem(msgspec.Struct, forbid_unknown_fields=True):
    text: Annotated[str, msgspec.Meta(pattern=r"\S")]
    points: Points


def read_question_configs(questions: list[QuestionBlock], problems: Problems) -> None:
    """Fill in each question's name and settings."""
    configs = [read_config(q.opening.source, q.opening, problems, ["name"]) for q in questions]
    _name_questions(list(zip(questions, configs, strict=True)), problems)
    for question, config in zip(questions, configs, strict=True):
        if config is None:
            continue
        question.otter_config = {"name": question.name} | _otter_config(question, config, problems)
        question.by_hand = _by_hand(question, config.get("by_hand"), problems)
        question.in_process = _in_process(question, config.get("in_process"), problems)
        question.rubric = _rubric(question, config.get("rubric"), problems)
        earlier = [each.name for each in questions[: questions.index(question)]]
        question.also_tests = _also_tests(question, config.get("also_tests"), earlier, problems)


def check_points(question: QuestionBlock, is_tested_later: bool, problems: Problems) -> None:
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
    elif not (question.inside("tests", "code") or is_tested_later):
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


def _name_questions(
    configs: list[tuple[QuestionBlock, dict[str, Any] | None]], problems: Problems
) -> None:
    """Each name becomes a file's, and Windows and macOS ignore letter case in those."""
    typed = {str(config.get("name")).lower() for _, config in configs if config}
    first_cells: dict[str, int] = {}
    # Students' checks go by name, so a question with tests has the first claim on one.
    for question, config in sorted(configs, key=lambda pair: not pair[0].inside("tests", "code")):
        if config is None:
            continue
        opening, wanted = question.opening, config.get("name")
        if not isinstance(wanted, str) or not wanted.strip():
            fix = "Give it a line such as `name: q1`."
            problems.block(opening, "This question has no name.", fix)
            continue
        name = stem = re.sub(r"^\W|[^\w.()+ -]", "_", wanted)[:100]
        reason = f"{wanted!r} cannot name a test file"
        if name.lower() in first_cells:
            reason = f"The question in cell {first_cells[name.lower()]} has the same name"
            numbered = (f"{stem}-{number}" for number in count(2))
            name = next(n for n in numbered if n.lower() not in typed | first_cells.keys())
        first_cells[name.lower()] = opening.number
        for piece in question.pieces:
            piece.question = name
        if name != wanted:
            fix = "Give each question its own name, of letters, digits, `_`, `-` and `.`."
            problems.warn(opening, f"{reason}, so this question is released as `{name}`.", fix)


def _otter_config(
    question: QuestionBlock, config: dict[str, Any], problems: Problems
) -> dict[str, Any]:
    kept = {}
    for key, value in config.items():
        if key not in _KEYS:
            meant = nearest(key, (known for known in _KEYS if known not in config))
            report = problems.error if meant in DECISIVE else problems.warn
            cause = f"Neither Otter nor pengrade reads `{key}`."
            report(question.opening, cause, meant and f"Write `{meant}`.")
        elif key in otter_adapter.QUESTION_KEYS and key != "name" and value is not None:
            kind: Any = bool
            fix = "Write true or false, without quotes."
            if key == "points":
                kind = Points | list[Points | None] | dict[Literal["each"], Points]
                fix = "Give a number that is 0 or more, or a list with one for each test."
            if fits(as_meant(value, kind), kind):
                kept[key] = as_meant(value, kind)
            else:
                report = problems.error if key in DECISIVE else problems.warn
                report(question.opening, f"`{key}` cannot be {value!r}.", fix)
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
        problems.warn(
            question.opening,
            "`by_hand` is enforced while tests run, and this question has none.",
            "Delete it, or add a test.",
        )
        return ()
    return tuple(dict.fromkeys(names))


def _also_tests(
    question: QuestionBlock, value: Any, earlier: list[str], problems: Problems
) -> tuple[str, ...]:
    names = [str(name) for name in (value if isinstance(value, list) else [value]) if name]
    for name in names:
        if name not in earlier:
            problems.error(
                question.opening,
                f"`also_tests` names {name}, which is no question above this one.",
                "List earlier questions by name: `also_tests: [q1, q2]`.",
            )
    return tuple(name for name in names if name in earlier)


def _in_process(question: QuestionBlock, value: Any, problems: Problems) -> bool | None:
    if value is None or isinstance(value, bool):
        return value
    fix = "Write true or false, without quotes."
    problems.error(question.opening, f"`in_process` cannot be {value!r}.", fix)
    return None


def _rubric(question: QuestionBlock, value: Any, problems: Problems) -> tuple[RubricItem, ...]:
    if value is None:
        return ()
    fix = "Write each item as `- {points: 1, text: 'What earns it'}`, with points of 0 or more."
    # Otter ignores the key, so other courses keep notes of their own under it.
    if not (isinstance(value, list) and any(isinstance(i, dict) and "points" in i for i in value)):
        problems.warn(
            question.opening, "The rubric has no items with points, so it is unused.", fix
        )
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
            fix,
        )
        return ()
    return tuple(RubricItem(item.text.strip(), item.points) for item in items)
