"""Read a TOML file that a person typed, and say which key is wrong and how to mend it."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec

from pengrade.errors import PengradeError
from pengrade.system.sheets import decoded

Shape = TypeVar("Shape", bound=msgspec.Struct)

# TOML 1.0 wants seconds, which nobody writes in a deadline.
_NO_SECONDS = re.compile(r"(?m)(=\s*\d{4}-\d\d-\d\d)[ Tt](\d\d?):(\d\d)(?![:\d])")


def parse_settings(path: Path, content: bytes) -> dict[str, Any]:
    text = decoded(path, content).replace("\N{NO-BREAK SPACE}", " ")
    text = _NO_SECONDS.sub(lambda m: f"{m[1]} {m[2]:0>2}:{m[3]}:00", text)
    lines = re.split(r"\r\n?|\n", text)
    try:
        return tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = lines[int(number[1]) - 1 if number else -1].strip()
        raise PengradeError(
            f"{path} cannot be read: {error}, in `{line[:200]}`. Give each key once. Write text "
            'in "straight quotes", with / in a path, a number as 2.5 with no %, and a time as '
            "2027-01-15 23:59."
        ) from error


def checked(
    table: Mapping[str, Any], shape: type[Shape], where: str, elsewhere: Mapping[str, str] = {}
) -> Shape:
    """The description in each field's annotation says what it must be.

    `elsewhere` gives the right place of each key that belongs in another table.
    """
    fields = {field.name: field for field in msgspec.structs.fields(shape)}
    values = {}
    for key, value in table.items():
        if key not in fields:
            raise PengradeError(f"In {where}, {_unknown(key, list(fields), elsewhere)}")
        try:
            values[key] = msgspec.convert(value, fields[key].type, strict=False)
        except msgspec.ValidationError as error:
            wanted = get_args(fields[key].type)[-1].description
            raise PengradeError(f"In {where}, `{key}` must be {wanted}.") from error
    return shape(**values)


def did_you_mean(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word.lower(), known, n=1, cutoff=0.55)
    return f" Did you mean `{close[0]}`?" if close else ""


def _unknown(key: str, known: list[str], elsewhere: Mapping[str, str]) -> str:
    if key in elsewhere:
        return f"`{key}` is in the wrong place. Move it {elsewhere[key]}."
    guess = did_you_mean(key, [*known, *elsewhere])
    return f"`{key}` is unknown.{guess} The keys here are {', '.join(known)}."
