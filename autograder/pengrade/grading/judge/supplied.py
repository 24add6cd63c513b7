"""Run the supplied statements that questions trust, each once where that gives the same values."""

import copy
import pickle
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from mmap import ACCESS_COPY, mmap
from types import FunctionType, ModuleType
from typing import IO, Any

from pengrade.grading.judge.fingerprints import fingerprint
from pengrade.notebooks.names import Names
from pengrade.notebooks.python import parse_cell
from pengrade.sandbox.wire.copies import mutables_in, objects_in
from pengrade.sandbox.wire.generators import random_states
from pengrade.sandbox.wire.kinds import LARGE_BYTES

Sources = tuple[str, ...]
Namespace = dict[str, Any]

_ALIGNMENT = 64


def run_alone(sources: Sources, imports: Namespace) -> Namespace:
    namespace = dict(imports)
    for source in sources:
        _run(source, namespace, imports)
    return namespace


def run_together(
    wanted: Collection[Sources], master: Sequence[str], imports: Namespace
) -> Iterator[tuple[Sources, Namespace]]:
    """Run them all in the master's order. Gives those that the others' statements left alone."""
    places = {sources: found for sources in wanted if (found := _places(sources, master))}
    if len(places) < 2:
        return
    namespace = dict(imports)
    marks = {name: fingerprint(value) for name, value in imports.items()}
    changed: dict[int, set[str]] = {}
    for place in sorted(set().union(*places.values())):
        names = parse_cell(master[place]).names
        _run(master[place], namespace, imports)
        now = {name: fingerprint(namespace.get(name)) for name in names.reads | names.changes}
        # What changes in place may be part of anything else.
        if any(marks.get(name, now[name]) != now[name] for name in names.reads):
            now = {name: fingerprint(namespace.get(name)) for name in marks.keys() | now.keys()}
        changed[place] = names.binds | {
            n for n in now if not now[n] or marks.get(n, now[n]) != now[n]
        }
        marks |= now
    for sources, own in places.items():
        names = names_of(sources)
        theirs = set().union(*(changed[place] for place in changed.keys() - own))
        values = {name: namespace[name] for name in names.binds & namespace.keys()}
        if theirs.isdisjoint(names.uses | names.changes) and _helpers_are_simple(values):
            yield sources, imports | values


def make_private(
    namespace: Namespace, read: Collection[str], copy_of: Callable[[Any], Any]
) -> None:
    """Give its helpers these globals, and their own copies of what they read, and so may change."""
    for name, value in namespace.items():
        if type(value) is FunctionType and value.__globals__["__name__"] == "__main__":
            helper = FunctionType(value.__code__, namespace, value.__name__, value.__defaults__)
            helper.__kwdefaults__, helper.__annotations__ = (
                value.__kwdefaults__,
                value.__annotations__,
            )
            namespace[name] = helper
        elif name in read:
            namespace[name] = copy_of(value)


def names_of(sources: Sources) -> Names:
    return Names.of_sequence(parse_cell(source).names for source in sources)


def fresh_copy(value: Any) -> Any:
    return value if isinstance(value, FunctionType | ModuleType) else copy.deepcopy(value)


def copier(value: Any) -> Callable[[], Any]:
    """Large arrays go to a file. Each copy maps it, and pays only for the pages that it uses."""
    buffers: list[pickle.PickleBuffer] = []
    with suppress(Exception):
        # A deep copy is writable and has no gaps, as the copies must be.
        outline = pickle.dumps(fresh_copy(value), 5, buffer_callback=buffers.append)
        sizes = [buffer.raw().nbytes for buffer in buffers]
        if sum(sizes) > max(LARGE_BYTES, 10 * len(outline)):
            file, places = tempfile.TemporaryFile(), []  # noqa: SIM115
            for buffer in buffers:
                start = file.seek(-file.tell() % _ALIGNMENT, 1)
                places.append(slice(start, start + file.write(buffer.raw())))
            file.flush()
            return partial(_mapped, outline, file, places)
    return partial(fresh_copy, value)


def _mapped(outline: bytes, file: IO[bytes], places: list[slice]) -> Any:
    memory = memoryview(mmap(file.fileno(), 0, access=ACCESS_COPY))
    return pickle.loads(outline, buffers=[memory[place] for place in places])


def _run(source: str, namespace: Namespace, imports: Namespace) -> None:
    # What fails here, or depends on chance, is left to come from the worker.
    before = random_states()
    with suppress(Exception):
        exec(source, namespace)
    if random_states() != before:
        for name in parse_cell(source).names.changes - imports.keys():
            namespace.pop(name, None)


def _places(sources: Sources, master: Sequence[str]) -> set[int]:
    remaining = enumerate(master)
    found = [next((at for at, text in remaining if text == source), -1) for source in sources]
    return set() if -1 in found else set(found)


def _helpers_are_simple(values: Namespace) -> bool:
    """Each has a name of its own, and no state but its globals."""
    named = set(map(id, values.values()))
    return all(
        id(each) in named
        and not (each.__closure__ or vars(each))
        and not mutables_in([each.__defaults__, *(each.__kwdefaults__ or {}).values()])
        for each in objects_in(values.values())
        if type(each) is FunctionType
    )
