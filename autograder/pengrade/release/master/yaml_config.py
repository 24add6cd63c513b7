"""Read the YAML of an assignment's, a question's or a test's config."""

from collections.abc import Collection
from typing import Any

import msgspec
import yaml

from pengrade.release.master.parts import Piece
from pengrade.release.master.problems import Problems


def read_config(
    text: str, place: Piece, problems: Problems, as_typed: Collection[str] = ()
) -> dict[str, Any] | None:
    """The mapping in `text`. Keys in `as_typed` keep their text: YAML reads 3.10 as 3.1."""
    try:
        config = yaml.safe_load(text)
        tree = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = text.split("\n")[mark.line : mark.line + 1] if mark else []
        where = "".join(f" at `{typed.strip()}`" for typed in line)
        problems.block(
            place,
            f"The config is not valid YAML{where}: {getattr(error, 'problem', error)}.",
            "Indent with spaces, and put single quotes around text that holds a colon or quotes.",
        )
        return None
    if config is None:
        return {}
    if not isinstance(config, dict):
        problems.block(
            place, "The config is not a list of settings.", "Write `key: value`, with the space."
        )
        return None
    seen = set()
    for key, value in tree.value:
        if key.value in seen:
            problems.error(place, f"`{key.value}` is set twice.", "Keep one of the two lines.")
        seen.add(key.value)
        if key.value in as_typed and isinstance(config[key.value], int | float):
            config[key.value] = value.value
    return {str(key): value for key, value in config.items()}


def fits(value: Any, kind: Any) -> bool:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return False
    return True
