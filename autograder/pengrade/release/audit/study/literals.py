"""Write a value as the Python that makes it, so that what is tried is what is printed."""

import math
from typing import Any

import numpy as np
import pandas as pd

_MOST_CELLS = 400


class UnwritableError(Exception):
    pass


def literal(value: Any) -> str:
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame) and value.size > _MOST_CELLS:
        raise UnwritableError
    match value:
        case np.number() | np.bool_() | np.str_():
            return literal(value.item())
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case None | bool() | int() | float() | complex() | str() | bytes() | range():
            return repr(value)
        case list() | tuple() | set() | dict() if len(value) <= _MOST_CELLS:
            return _collection(value)
        case np.ndarray():
            if not value.size:
                return f"np.zeros({value.shape})"
            usual = value.dtype == np.array(value.tolist()).dtype
            return f"np.array({literal(value.tolist())}{'' if usual else _dtype(value)})"
        case pd.Series():
            name = "" if value.name is None else f", name={literal(value.name)}"
            return f"pd.Series({literal(value.tolist())}{_index(value)}{name}{_dtype(value)})"
        case pd.DataFrame():
            return f"pd.DataFrame({literal(value.to_dict('list'))}{_index(value)})"
        case pd.Timestamp():
            return f"pd.Timestamp({str(value)!r})"
        case _ if value is pd.NA or value is pd.NaT:
            return "None"
    raise UnwritableError


def _collection(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    items = [literal(item) for item in value]
    if isinstance(value, set):
        return "{" + ", ".join(sorted(items)) + "}" if items else "set()"
    text = ", ".join(items)
    return f"[{text}]" if isinstance(value, list) else f"({text}{',' * (len(items) == 1)})"


def _index(table: Any) -> str:
    labels = table.index.tolist()
    return "" if labels == list(range(len(labels))) else f", index={literal(labels)}"


def _dtype(value: Any) -> str:
    is_usual = value.size and str(value.dtype) in ("int64", "float64", "bool", "object", "str")
    return "" if is_usual else f", dtype={str(value.dtype)!r}"
