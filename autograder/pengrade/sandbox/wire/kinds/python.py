"""Built-in and standard-library values."""

import datetime as dt
import io
import random
from collections import Counter, OrderedDict, defaultdict, deque
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from pathlib import PurePosixPath
from types import EllipsisType, MappingProxyType
from typing import Any
from zoneinfo import ZoneInfo

from pengrade.sandbox.wire.kinds import Kind, NotPlainError, State

# A range is a few bytes on the wire, and a test may well turn it into a list.
_MAX_RANGE = 10_000_000
_FACTORIES = {factory.__name__: factory for factory in (int, float, str, list, set, dict)}


def _flat_items(mapping: Any) -> list[Any]:
    return list(chain.from_iterable(mapping.items()))


def _dict(*flat: Any) -> dict[Any, Any]:
    return dict(zip(flat[::2], flat[1::2], strict=True))


def _range(*bounds: int) -> range:
    numbers = range(*bounds)
    if numbers[_MAX_RANGE:]:
        raise NotPlainError
    return numbers


def _range_parts(numbers: range) -> tuple[int, int, int]:
    _range(numbers.start, numbers.stop, numbers.step)
    return numbers.start, numbers.stop, numbers.step


def _zone(moment: dt.datetime | dt.time) -> str | dt.timedelta | None:
    return getattr(moment.tzinfo, "key", None) or moment.utcoffset()


def _with_zone(naive: Any, zone: str | dt.timedelta | None) -> Any:
    if zone is None:
        return naive
    return naive.replace(tzinfo=ZoneInfo(zone) if isinstance(zone, str) else dt.timezone(zone))


def _moment(cls: Any) -> Kind:
    return Kind(
        cls,
        lambda value: (value.replace(tzinfo=None).isoformat(), _zone(value)),
        lambda text, zone: _with_zone(cls.fromisoformat(text), zone),
    )


def _collection(cls: Any) -> Kind:
    return Kind(cls, iter, lambda *items: cls(items), holds=True)


def _mapping(cls: Any) -> Kind:
    return Kind(cls, _flat_items, lambda *flat: cls(_dict(*flat)), holds=True)


def _contents(cls: Any, fill: str) -> State:
    def put(target: Any, contents: Any) -> None:
        contents = cls(contents)
        target.clear()
        getattr(target, fill)(contents)

    return State(cls, put)


def _rewrite(stream: Any, state: tuple[Any, int]) -> None:
    stream.seek(0)
    stream.truncate()
    stream.write(state[0])
    stream.seek(state[1])


KINDS = {
    # Only the numbers and strings that MessagePack cannot hold come this way.
    "int": Kind(int, lambda n: [format(n, "x")], lambda digits: int(digits, 16)),
    "float": Kind(float, lambda x: [float.hex(x)], float.fromhex),
    "str": Kind(
        str,
        lambda text: [str.encode(text, "utf-8", "surrogatepass")],
        lambda data: bytes.decode(data, "utf-8", "surrogatepass"),
    ),
    "bytearray": Kind(bytearray, lambda data: [data.hex()], bytearray.fromhex),
    "complex": Kind(complex, lambda z: (z.real, z.imag), complex),
    "ellipsis": Kind(EllipsisType, lambda _: (), lambda: ...),
    "range": Kind(range, _range_parts, _range),
    "slice": Kind(slice, lambda s: (s.start, s.stop, s.step), slice),
    "list": _collection(list),
    "tuple": _collection(tuple),
    "set": _collection(set),
    "frozenset": _collection(frozenset),
    "deque": Kind(
        deque, lambda d: (d.maxlen, *d), lambda size, *items: deque(items, size), holds=True
    ),
    "dict": Kind(dict, _flat_items, _dict, holds=True),
    "counter": _mapping(Counter),
    "ordereddict": _mapping(OrderedDict),
    "mappingproxy": _mapping(MappingProxyType),
    "defaultdict": Kind(
        defaultdict,
        lambda d: (getattr(d.default_factory, "__name__", ""), *_flat_items(d)),
        lambda factory, *flat: defaultdict(_FACTORIES.get(factory), _dict(*flat)),
        holds=True,
    ),
    "keys": Kind(type({}.keys()), iter, lambda *keys: dict.fromkeys(keys).keys(), family=True),
    "values": Kind(type({}.values()), iter, lambda *v: dict(enumerate(v)).values(), family=True),
    "items": Kind(type({}.items()), iter, lambda *pairs: dict(pairs).items(), family=True),
    "decimal": Kind(Decimal, lambda d: [str(d)], Decimal),
    "fraction": Kind(Fraction, Fraction.as_integer_ratio, lambda a, b: Fraction(a, int(b))),
    "purepath": Kind(PurePosixPath, lambda path: [str(path)], PurePosixPath),
    "date": Kind(dt.date, lambda day: [day.toordinal()], dt.date.fromordinal),
    "time": _moment(dt.time),
    "datetime": _moment(dt.datetime),
    "timedelta": Kind(dt.timedelta, lambda d: (d.days, d.seconds, d.microseconds), dt.timedelta),
}
_STREAM = State(lambda stream: (stream.getvalue(), stream.tell()), _rewrite)
STATES = {
    list: _contents(list, "extend"),
    deque: _contents(list, "extend"),
    bytearray: _contents(bytes, "extend"),
    dict: _contents(dict, "update"),
    set: _contents(set, "update"),
    random.Random: State(random.Random.getstate, random.Random.setstate),
    io.StringIO: _STREAM,
    io.BytesIO: _STREAM,
}
# For any other object that a test passes.
ATTRIBUTES = State(
    lambda value: dict(vars(value)), lambda value, state: STATES[dict].put(vars(value), state)
)
