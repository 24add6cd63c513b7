"""pandas tables, indexes, arrays and scalars, of every dtype."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype
from pandas.api.types import pandas_dtype

from pengrade.sandbox.wire.kinds import Kind, State, summary


def _values(column: Any) -> Any:
    return np.asarray(column) if isinstance(column.dtype, np.dtype) else column.array


def _checked(values: Any) -> Any:
    """pandas constructors would stretch a scalar over an index of any length."""
    if not isinstance(values, np.ndarray | ExtensionArray) or values.ndim != 1:
        raise TypeError("a column must be a one-dimensional array")
    return values


def _dtype_parts(dtype: Any) -> tuple[Any, ...]:
    if isinstance(dtype, pd.CategoricalDtype):
        return "category", dtype.categories, dtype.ordered
    if isinstance(dtype, pd.SparseDtype):
        return "sparse", dtype.subtype, dtype.fill_value
    if isinstance(dtype, pd.StringDtype):
        return "string", dtype.storage, dtype.na_value is pd.NA
    return (str(dtype),)


def _dtype(name: str, *details: Any) -> Any:
    match name, *details:
        case "category", categories, ordered:
            return pd.CategoricalDtype(categories, ordered)
        case "sparse", subtype, fill:
            return pd.SparseDtype(subtype, fill)
        case "string", storage, uses_na:
            return pd.StringDtype(storage) if uses_na else pd.StringDtype(storage, np.nan)
    return pandas_dtype(str(name))


def _extension_parts(array: Any) -> tuple[Any, Any]:
    if isinstance(array, pd.Categorical):
        return array.dtype, np.asarray(array.codes)
    if isinstance(array, pd.arrays.DatetimeArray) and array.tz is not None:
        return array.dtype, np.asarray(array.tz_convert(None))
    if isinstance(array, pd.arrays.NumpyExtensionArray) and not isinstance(
        array.dtype, pd.StringDtype
    ):
        return array.dtype.numpy_dtype, array.to_numpy()
    return array.dtype, np.asarray(array, dtype=object)


def _extension(dtype: Any, values: Any) -> Any:
    if isinstance(dtype, pd.CategoricalDtype):
        return pd.Categorical.from_codes(_checked(values), dtype=dtype)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return pd.array(_checked(values)).tz_localize("UTC").tz_convert(dtype.tz)
    return pd.array(_checked(values), dtype=dtype)


def _index(values: Any, name: Any, frequency: str | None) -> Any:
    index = pd.Index(_checked(values), dtype=values.dtype, name=name, tupleize_cols=False)
    if frequency and isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        return type(index)(index, freq=frequency)
    return index


def _frame(index: Any, columns: Any, *arrays: Any) -> Any:
    # Series keep each dtype as it is, where bare object arrays would be inferred anew.
    by_position = {
        position: pd.Series(array, dtype=object, copy=False) if array.dtype == object else array
        for position, array in enumerate(map(_checked, arrays))
    }
    frame = pd.DataFrame(by_position, index=pd.RangeIndex(len(index)))
    frame.index, frame.columns = index, columns
    return frame


def _timestamp(utc: Any, zone: str | None) -> Any:
    moment = pd.Timestamp(utc)
    return moment if zone is None else moment.tz_localize("UTC").tz_convert(str(zone))


KINDS = {
    "frame": Kind(
        pd.DataFrame,
        lambda frame: (frame.index, frame.columns, *(_values(c) for _, c in frame.items())),
        _frame,
    ),
    "series": Kind(
        pd.Series,
        lambda series: (_values(series), series.index, series.name),
        lambda values, index, name: pd.Series(_checked(values), index, values.dtype, name),
    ),
    "index": Kind(
        pd.Index,
        lambda index: (_values(index), index.name, getattr(index, "freqstr", None)),
        _index,
        family=True,
    ),
    "rangeindex": Kind(
        pd.RangeIndex,
        lambda index: (range(index.start, index.stop, index.step), index.name),
        pd.RangeIndex.from_range,
    ),
    "multiindex": Kind(
        pd.MultiIndex,
        lambda index: (list(index.levels), list(map(np.asarray, index.codes)), list(index.names)),
        lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names),
    ),
    "extension": Kind(ExtensionArray, _extension_parts, _extension, family=True),
    "dtype": Kind(ExtensionDtype, _dtype_parts, _dtype, family=True),
    "na": Kind(type(pd.NA), lambda _: (), lambda: pd.NA),
    "nat": Kind(type(pd.NaT), lambda _: (), lambda: pd.NaT),
    "timestamp": Kind(
        pd.Timestamp,
        lambda moment: (moment.to_datetime64(), moment.tz and str(moment.tz)),
        _timestamp,
    ),
    "timedelta": Kind(pd.Timedelta, lambda span: [span.to_timedelta64()], pd.Timedelta),
    "period": Kind(
        pd.Period,
        lambda period: (period.ordinal, period.freqstr),
        lambda ordinal, frequency: pd.Period(ordinal=ordinal, freq=frequency),
    ),
    "interval": Kind(pd.Interval, lambda i: (i.left, i.right, i.closed), pd.Interval),
}
_STATE = State(lambda value: value.copy(), lambda value, new: value.__init__(new), summary)
STATES = {pd.DataFrame: _STATE, pd.Series: _STATE}
