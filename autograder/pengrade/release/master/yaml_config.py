"""Read the YAML of an assignment's, a question's or a test's config."""

import re
from collections.abc import Collection
from typing import Any

import msgspec
import yaml

from pengrade.release.master.parts import Piece
from pengrade.release.master.problems import Problems

# The keys, in any of the three configs, that a grade or a secret depends on. A slip in one of these
# stops the release, and a slip in any other is a warning.
DECISIVE = frozenset(
    {"files", "autograder_files", "student_files", "config_file", "strip_solutions_from_all_cells"}
    | {"generate", "grade_from_log", "plugins", "points_possible", "score_threshold"}
    | {"seed", "seed_variable", "variable", "autograder_value", "student_value"}
    | {"tests", "ok_format", "hidden", "points", "all_or_nothing", "manual"}
    | {"by_hand", "in_process", "rubric"}
)


def read_config(
    text: str, place: Piece, problems: Problems, as_typed: Collection[str] = (), file: str = ""
) -> dict[str, Any] | None:
    """The mapping in `text`. Keys in `as_typed` keep their text: YAML reads 3.10 as 3.1."""
    title = file or "The config"
    try:
        config = yaml.safe_load(text)
        tree = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = text.split("\n")[mark.line : mark.line + 1] if mark else []
        where = "".join(f" at `{typed.strip()}`" for typed in line)
        problems.block(
            place,
            f"{title} is not valid YAML{where}: {getattr(error, 'problem', error)}.",
            "Indent with spaces, and put single quotes around text that holds a colon or quotes.",
        )
        return None
    if config is None:
        return {}
    if not isinstance(config, dict):
        problems.block(
            place, f"{title} is not a list of settings.", "Write `key: value`, with the space."
        )
        return None
    earlier: dict[str, str] = {}
    for key, value in tree.value:
        typed = text[value.start_mark.index : value.end_mark.index].strip()
        if key.value in earlier:
            lost = earlier[key.value]
            words = {key.value} - {"generate", "tests"} | set(re.findall(r"(\w+):", lost))
            report = problems.error if lost != typed and words & DECISIVE else problems.warn
            cause = f"`{key.value}` is set twice{file and f' in {file}'}, and only the last counts."
            report(place, cause, "Keep one of the two.")
        earlier[key.value] = typed
    for key, value in {key.value: value for key, value in tree.value}.items():
        if key in as_typed and isinstance(value, yaml.ScalarNode) and config[key] is not None:
            config[key] = value.value
    return {str(key): value for key, value in config.items()}


def fits(value: Any, kind: Any) -> bool:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return False
    return True


def as_meant(value: Any, kind: Any) -> Any:
    """A switch such as `1` or `"true"` as true or false, where Otter reads it as it was meant."""
    if kind is bool and (value in (0, 1) or str(value).lower() in ("true", "yes")):
        return bool(value)
    return value
