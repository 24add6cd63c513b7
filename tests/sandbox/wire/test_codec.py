import datetime as dt
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import msgspec
import numpy as np
import pandas as pd
import plotly.express as px
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from plotly.subplots import make_subplots

from pengrade.sandbox.wire.codec import SUBCLASS, WireError, decode, encode, kinds_in
from pengrade.sandbox.wire.copies import overwrite

WELL_FORMED = ["python.list", 1, ["python.tuple", "a"]]
REFERENCES = {"object": lambda name: f"<{name}>", SUBCLASS: lambda plain, handle: (plain, handle)}
LIBRARIES = ("numpy", "pandas", "plotly", "scipy")
TAGS = [tag for library in ("python", *LIBRARIES) for tag in kinds_in(library)]


def across(value):
    tree = encode(value, lambda item: ["object", type(item).__name__])
    return decode(msgspec.msgpack.decode(msgspec.msgpack.encode(tree)), REFERENCES)


hashable = st.none() | st.booleans() | st.integers() | st.text(st.characters()) | st.binary()
plain = st.recursive(
    hashable | st.floats() | st.complex_numbers() | st.dates() | st.timedeltas() | st.fractions(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(hashable, inner),
    max_leaves=12,
)


@given(plain)
def test_plain_data_arrives_as_it_was(value):
    assert repr(across(value)) == repr(value)


@given(
    arrays.arrays(
        arrays.scalar_dtypes() | st.just(np.dtype([("a", "i1"), ("b", "f8", (2,))])),
        arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
    )
)
def test_arrays_arrive_as_they_were(array):
    copy = across(array.T)
    assert (copy.dtype, copy.shape, copy.tobytes()) == (
        array.dtype,
        array.T.shape,
        array.T.tobytes(),
    )
    assert copy.flags.writeable


@pytest.mark.parametrize(
    "value",
    [
        *(..., 2**200, "\ud800", range(1, 9, 2), slice(1, None), bytearray(b"a"), {1, 2}),
        *(
            frozenset("a"),
            deque([1], 3),
            Counter("aab"),
            OrderedDict(a=1),
            defaultdict(list, a=[1]),
        ),
        *({"a": 1}.keys(), {"a": 1}.values(), {"a": 1}.items(), Decimal("1.10"), Fraction(1, 3)),
        *(dt.datetime(2020, 1, 2, 3, tzinfo=ZoneInfo("Europe/Oslo")), dt.time(1, 2, tzinfo=dt.UTC)),
        *(
            np.float64(0.1),
            np.float32(2),
            np.True_,
            np.str_("a"),
            np.str_(""),
            np.datetime64("2020-01"),
        ),
        *(np.dtype("int8"), np.array([[1, "a"], [None, [2]]], object), np.eye(2).view(np.matrix)),
        np.array([[1, None]]).view(np.matrix),
        *(np.ma.array([1, 2], mask=[0, 1]), np.rec.array([(1, "a")]), np.array(["a"], "T")),
        *(pd.NA, pd.NaT, pd.Timestamp("2020-01-02", tz="Asia/Tokyo"), pd.Timedelta("1ns")),
        *(pd.Period("2020-03"), pd.Interval(0, 1.5), pd.CategoricalDtype(["b", "a"], True)),
        pd.date_range("2020", periods=2, freq="MS", name="month"),
        pd.Series(["a", "b"]).unique(),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_keeps_its_type_and_its_looks(value):
    copy = across(value)
    assert (type(copy), repr(copy)) == (type(value), repr(value))


COLUMNS = {
    "int": [1, 2, 3],
    "float": [0.5, np.nan, 2],
    "text": ["a", None, "c"],
    "objects": pd.Series(["a", "b", "c"], dtype=object),
    "mixed": [1, "a", (2,)],
    "string": pd.array(["a", None, "c"], "string"),
    "Int64": pd.array([1, None, 3], "Int64"),
    "Float32": pd.array([1.5, None, 3], "Float32"),
    "boolean": pd.array([True, None, False]),
    "category": pd.Categorical(["b", None, "a"], ["b", "a", "z"], ordered=True),
    "bins": pd.cut([1, 5, 9], 2),
    "moment": pd.to_datetime(["2020-01-01", None, "2021-01-01"]),
    "zoned": pd.date_range("2020", periods=3, tz="Europe/Oslo"),
    "span": pd.to_timedelta([1, None, 3], "s"),
    "period": pd.period_range("2020", periods=3, freq="M"),
    "interval": pd.interval_range(0, 3),
    "sparse": pd.arrays.SparseArray([0, 0, 1]),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_every_dtype_crosses_as_a_column_and_as_an_index(name):
    table = pd.DataFrame(COLUMNS)
    pd.testing.assert_series_equal(across(table[name]), table[name])
    indexed = table[[name, "int", "int"]].set_axis(pd.Index(table[name]))
    pd.testing.assert_frame_equal(across(indexed), indexed, check_index_type=True)


def test_grouped_and_empty_tables_cross():
    table = pd.DataFrame(COLUMNS)
    grouped = table.groupby(["text", "category"], dropna=False, observed=False).agg(
        {"int": ["min", "max"]}
    )
    for frame in (grouped, table.iloc[:0], table[[]], pd.DataFrame(), table.T):
        pd.testing.assert_frame_equal(across(frame), frame)


def test_a_figure_keeps_its_data_as_arrays():
    figure = px.scatter(x=np.array([1.0, 2]), y=[3, 4], animation_frame=[0, 1], title="T")
    copy = across(figure)
    assert copy == figure
    assert isinstance(copy.data[0].x, np.ndarray)
    assert (copy.layout.title.text, len(copy.frames)) == ("T", 2)


def test_a_figure_keeps_its_subplots():
    figure = make_subplots(2, 2, specs=[[{"colspan": 2}, None], [{}, {"secondary_y": True}]])
    figure.add_bar(y=[1], row=1, col=1).add_bar(y=[2], row=2, col=2, secondary_y=True)
    copy = across(figure)
    assert [trace.y[0] for trace in copy.select_traces(row=2, col=2, secondary_y=True)] == [2]
    assert copy.get_subplot(2, 1) == figure.get_subplot(2, 1)
    assert copy.get_subplot(1, 2) is None


def test_a_subclass_is_its_plain_value_and_a_reference():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    assert across(namedtuple("Pair", "a b")(1, 2)) == ((1, 2), "<Pair>")
    value, _ = across(Agreeable(1.5))
    assert (type(value), value) == (float, 1.5)


def test_what_is_not_plain_is_left_to_a_reference():
    loop = []
    loop.append(loop)
    assert across([len, range(10**12)]) == ["<builtin_function_or_method>", "<range>"]
    assert across(loop) == "<list>"


scalars = st.none() | st.booleans() | st.integers(-5, 2**40) | st.floats() | st.binary(max_size=16)
words = st.sampled_from(["O", "<f8", "T", "V9", "<U3", "category", "string", "M", "UTC", "x"])
valid = st.sampled_from([(2,), (0, 3), [1], {}, np.arange(2), pd.Index([1, 2]), np.dtype("O")])
trees = st.recursive(
    scalars | words | valid.map(lambda value: encode(value, str)),
    lambda inner: (
        st.builds(
            lambda tag, parts: [tag, *parts], st.sampled_from(TAGS), st.lists(inner, max_size=4)
        )
        | st.lists(inner, max_size=2)
    ),
    max_leaves=8,
)


@settings(max_examples=600)
@given(trees)
@example(WELL_FORMED)
@pytest.mark.filterwarnings("ignore")
def test_any_tree_is_plain_data_or_is_refused(tree):
    try:
        value = decode(tree, {})
    except WireError:
        assert tree is not WELL_FORMED
        return
    assert type(value).__module__.partition(".")[0] in {
        *("builtins", "collections", "datetime", "decimal", "fractions", "pathlib", *LIBRARIES)
    }
    assert not callable(value)


def nested(depth):
    tree = 1
    for _ in range(depth):
        tree = ["python.list", tree]
    return tree


@pytest.mark.parametrize(
    "tree",
    [
        nested(500),
        ["os.system", "true"],
        {"a": 1},
        ["python.range", 0, 10**15, 1],
        ["numpy.array", "O", ["python.tuple", 1], b"\x41" * 8],
        ["numpy.array", "<f8", ["python.tuple", 10**12, 0], b""],
        ["numpy.array", "<f8", ["python.tuple", 10**6], b""],
        ["pandas.series", 0, ["pandas.rangeindex", ["python.range", 0, 10**6, 1], None], None],
    ],
    ids=["deep", "tag", "map", "range", "pointers", "empty axis", "short", "stretched"],
)
def test_a_small_message_cannot_describe_a_costly_or_unsafe_value(tree):
    with pytest.raises(WireError):
        decode(tree, {})


@pytest.mark.parametrize(
    ("target", "value"),
    [
        ([2, 1], [1]),
        ({"a": 1}, {"b": 2}),
        (np.arange(4), np.ones((2, 2), int)),
        (pd.DataFrame({"a": [1, 2]}), pd.DataFrame({"b": ["x"]}, index=[7])),
        (pd.Series([2, 1], name="a"), pd.Series([0.5], name="b")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_overwriting_changes_the_object_itself(target, value):
    overwrite(target, value)
    assert repr(target) == repr(value)
