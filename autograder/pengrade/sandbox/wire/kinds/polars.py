"""polars tables, series and dtypes. Its own serial form is never read, since it can hold code."""

import pickle
from typing import Any

import numpy as np
import polars as pl

from pengrade.sandbox.wire.kinds import Kind, NotPlainError, State

# Each dtype's arguments, by the attributes that hold them.
_ARGUMENTS = {
    "Array": ("inner", "size"),
    "Datetime": ("time_unit", "time_zone"),
    "Decimal": ("precision", "scale"),
    "Duration": ("time_unit",),
    "Enum": ("categories",),
    "List": ("inner",),
    "Struct": ("fields",),
}
_DTYPES = {
    name: cls
    for name, cls in vars(pl).items()
    if isinstance(cls, type)
    and issubclass(cls, pl.DataType)
    and name not in ("Object", "Extension")
}


def _dtype_parts(dtype: Any) -> tuple[Any, ...]:
    name = dtype.base_type().__name__
    if name not in _DTYPES:
        raise NotPlainError
    return name, *(getattr(dtype, argument) for argument in _ARGUMENTS.get(name, ()))


def _series_parts(series: Any) -> tuple[Any, ...]:
    _dtype_parts(series.dtype)
    # Python's own dates and times would lose the nanoseconds.
    values = series.to_physical() if series.dtype.is_temporal() else series
    is_dense = (values.dtype.is_integer() or values.dtype.is_float()) and not values.null_count()
    return series.name, series.dtype, values.to_numpy() if is_dense else values.to_list()


def _series(name: str, dtype: Any, values: Any) -> Any:
    if not isinstance(values, np.ndarray | list):
        raise TypeError("a column must be an array or a list")
    if dtype.is_temporal():
        return pl.Series(name, values, pl.Int64).cast(dtype)
    return pl.Series(name, values, dtype)


def _frame_parts(frame: Any) -> list[Any]:
    for dtype in frame.dtypes:
        _dtype_parts(dtype)
    return list(frame.get_columns())


_STATE = State(lambda value: value.clone(), lambda value, new: value.__init__(new), pickle.dumps)
KINDS = {
    "frame": Kind(pl.DataFrame, _frame_parts, lambda *columns: pl.DataFrame(list(columns))),
    "series": Kind(pl.Series, _series_parts, _series),
    "dtype": Kind(pl.DataType, _dtype_parts, lambda name, *rest: _DTYPES[name](*rest), family=True),
    "field": Kind(pl.Field, lambda field: (field.name, field.dtype), pl.Field),
    "schema": Kind(pl.Schema, lambda schema: schema.items(), lambda *fields: pl.Schema(fields)),
}
STATES = {pl.DataFrame: _STATE, pl.Series: _STATE}
