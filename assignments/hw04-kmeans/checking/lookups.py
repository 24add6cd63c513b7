"""Explain a column or an attribute that was asked for and is not there."""

import sys
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import pandas as pd

from checking.report import listed

_MAX_COLUMNS = 10


def missing_column(error: BaseException, values: Mapping[str, Any]) -> str:
    """`values` holds the variables that the failing line reads."""
    key = error.args[0] if isinstance(error, KeyError) and error.args else None
    if not isinstance(key, str):
        return ""
    key = key.removeprefix("Column not found: ")
    tables = {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}
    # pandas also puts whole sentences in a KeyError.
    if not key.isidentifier() or any(key in table for table in tables.values()):
        return ""
    for name, table in tables.items():
        columns = [f"`{column}`" for column in table]
        if 1 < len(columns) <= _MAX_COLUMNS:
            return f"`{name}` has no column `{key}`. Its columns are {listed(columns)}."
    return ""


def missing_attribute(error: BaseException) -> str:
    if not isinstance(error, AttributeError) or not error.name or error.obj is None:
        return ""
    wanted, owner = error.name, error.obj
    for library, alias in (("pandas", "pd"), ("numpy", "np")):
        is_from_it = type(owner).__module__.partition(".")[0] == library
        if is_from_it and callable(vars(sys.modules[library]).get(wanted)):
            return f"`{wanted}` is a function, and not a method: `{alias}.{wanted}(...)`."
    names = [name for name in dir(owner) if not name.startswith("_")]
    close = get_close_matches(wanted, names, 1, 0.8) or [
        name for name in names if wanted.removesuffix("plot") == name
    ]
    return f"Did you mean `{close[0]}`?" if close else ""
