"""The objects that the judge holds handles to, for the length of one test case."""

from typing import cast

from pengrade.sandbox.wire.changes import fingerprint
from pengrade.sandbox.wire.codec import Tree, encode
from pengrade.sandbox.wire.messages import CLASS, OBJECT, PROTOCOLS


class References:
    def __init__(self) -> None:
        self.objects: list[object] = []
        self._numbers: dict[int, int] = {}
        # Values that the judge has a copy of, as they were when it last heard.
        self._shared: dict[int, bytes] = {}

    def encode(self, value: object) -> Tree:
        return encode(value, self._refer)

    def holds(self, value: object) -> bool:
        return id(value) in self._numbers

    def share(self, value: object) -> int:
        number = self._number(value)
        self._shared[number] = fingerprint(value)
        return number

    def changed_shared(self) -> dict[int, Tree]:
        return {
            number: self.encode(self.objects[number])
            for number, before in list(self._shared.items())
            if self._shared[self.share(self.objects[number])] != before
        }

    def _number(self, value: object) -> int:
        number = self._numbers.setdefault(id(value), len(self.objects))
        if number == len(self.objects):
            self.objects.append(value)
        return number

    def _refer(self, value: object) -> Tree:
        cls = type(value)
        if issubclass(cls, type):
            return self._describe(cast(type, value))
        protocols = sum(
            1 << bit
            for bit, name in enumerate(PROTOCOLS)
            if any(name in vars(base) for base in cls.__mro__)
        )
        return [OBJECT, self._number(value), protocols, self._describe(cls)]

    def _describe(self, cls: type) -> Tree:
        ancestry = [f"{base.__module__}:{base.__qualname__}" for base in cls.__mro__]
        return [CLASS, self._number(cls), *ancestry]
