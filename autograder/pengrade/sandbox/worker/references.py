"""What the judge holds handles to, and copies of, for the length of one test case."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Any, cast

from pengrade.sandbox.wire.codec import Tree, encode, state_kind
from pengrade.sandbox.wire.copies import MAX_TRACKED, Copies
from pengrade.sandbox.wire.messages import CLASS, COPY, OBJECT, PROTOCOLS, VIEW


class References:
    def __init__(self) -> None:
        self.objects: list[object] = []
        self._numbers: dict[int, int] = {}
        self.copies = Copies()
        self._copy_numbers = count()

    def encode(self, value: object) -> Tree:
        counts: dict[type, int] = defaultdict(int)
        added = []

        def track(item: Any, describe: Callable[[], Tree], lasting: bool) -> Tree:
            if id(item) in self.copies.numbers:
                return [COPY, self.copies.numbers[id(item)]]
            tree = describe()
            if not lasting or tree[0] == OBJECT or counts[type(item)] >= MAX_TRACKED:
                return tree
            counts[type(item)] += 1
            tree = self._as_view(item, tree)
            added.append(next(self._copy_numbers))
            self.copies.add(added[-1], item)
            return [COPY, added[-1], tree]

        tree = None
        try:
            tree = encode(value, self._refer, track)
        finally:
            # The judge never hears of the parts of a value that could not be described.
            if added and (tree is None or tree[0] == OBJECT):
                self.copies.drop(added)
        return tree

    def _as_view(self, array: Any, tree: Tree) -> Tree:
        if (kind := state_kind(array)) and kind.views:
            for number, base in self.copies.objects.items():
                if state_kind(base) is kind and (place := kind.views.place(base, array)):
                    return [VIEW, [COPY, number], tree, encode(place, self._refer)]
        return tree

    def _number(self, value: object) -> int:
        number = self._numbers.setdefault(id(value), len(self.objects))
        if number == len(self.objects):
            self.objects.append(value)
        return number

    def _refer(self, value: object) -> Tree:
        cls: type = type(value)
        if issubclass(cls, type):
            return self._describe(cast(type, value))
        protocols = _protocols_of(cast(Any, cls))
        return [OBJECT, self._number(value), protocols, self._describe(cls)]

    def _describe(self, cls: type) -> Tree:
        if id(cls) in self.copies.numbers:
            return [COPY, self.copies.numbers[id(cls)]]
        ancestry = [f"{base.__module__}:{base.__qualname__}" for base in cls.__mro__]
        return [CLASS, self._number(cls), *ancestry]


@cache
def _protocols_of(cls: type) -> int:
    members = {name: each for base in cls.__mro__[-2::-1] for name, each in vars(base).items()}
    return sum(
        1 << bit for bit, name in enumerate(PROTOCOLS) if members.get(f"__{name}__") is not None
    )
