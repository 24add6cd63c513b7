"""Find the statements that may reach what no value shows: a clock, or a library's settings.

    from time import perf_counter as tick
    def lap(): return tick() - START

Both `tick` and `lap` now *carry* the clock, and a statement that names either may read it. Names
are followed by their spelling alone, through the notebook, the helpers and the student's modules.
"""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, lru_cache

from pengrade.grading.homework import PLOTTING, Homework
from pengrade.grading.replay import Replay, Run, Step
from pengrade.notebooks.cases import python_of
from pengrade.notebooks.library_changes import (
    imports_in,
    leaves_libraries_alone,
    may_set_in_a_library,
    modules_reached,
    words_in,
)
from pengrade.notebooks.python import Statement, parse_cell
from pengrade.release_files import module_sources

# Gauges of memory count too, since a statement that is not run takes none.
_CLOCK = re.compile(
    r"^(time|times|timeit|now|utcnow|today|resource|tracemalloc|psutil|cProfile|format_dict)$"
    r"|perf_counter|monotonic|(process|thread)_time|time_ns|(gm|local|^c|_m|getm)time|rusage"
    r"|traced_memory|clock|Clock|[Tt]imer|[Ss]top[Ww]atch|elapsed"
)
_Homes = Mapping[Statement, str]


class Unseen:
    """For one release, whose modules are read once."""

    def __init__(self, homework: Homework) -> None:
        master = [each for slot in range(len(homework.cells)) for each in homework.solved(slot)]
        tests = {
            each: question.name
            for question in homework.questions.values()
            for case in question.cases
            for source in python_of(case)
            for each in parse_cell(source).statements
        }
        sources = module_sources(homework.release)
        homes = _homes(modules_reached(sources, [*master, *tests]))
        self._setup = statements_in(homework.setup)
        self._trusted = {*PLOTTING, "IPython", "otter", *map(_package_of, sources)}
        imports = imports_in(homes)
        self._acting = _carriers(
            homes,
            lambda each: not leaves_libraries_alone(each, imports, self._trusted),
            {"get_ipython"},
        )
        self._clocks = _carriers(homes, _names_a_clock, set())
        tools = [each for each in master if each.is_definition or each.is_import]
        timing = self._timing([*tools, *tests], {})
        # The questions whose tests measure time or memory, and so may pass on another try.
        self.timed = {name for each, name in tests.items() if each in timing}

    def touching_libraries(self, statements: Sequence[Statement]) -> set[Statement]:
        """Those that cannot be shown to leave every library as it was."""
        everything = dict.fromkeys([*self._setup, *statements], "")
        imports = imports_in(everything)
        direct = {
            each
            for each in everything
            if each.names.opaque
            or _sets_attributes(each)
            or not leaves_libraries_alone(each, imports, self._trusted)
        }
        acting = _carriers(everything, direct.__contains__, self._acting)
        return {each for each in statements if each in direct or acting & _words(each)}

    def reading_clocks(self, replay: Replay) -> set[Statement]:
        own = {
            name: data.decode(errors="replace")
            for name, data in replay.files.items()
            if name.endswith(".py")
        }
        return self._timing([*self._setup, *statements_in(replay.steps)], _homes(own))

    def is_timed(self, replay: Replay) -> bool:
        return not self.reading_clocks(replay).isdisjoint(statements_in(replay.steps))

    def being_timed(self, steps: Sequence[Step], kept: Iterable[int]) -> set[int]:
        """The positions between a kept reading of a clock and a later one that uses it."""
        own = [(at, each) for at in kept for each in statements_in(steps[at : at + 1])]
        if not any(_names_a_clock(each) or self._clocks & _words(each) for _, each in own):
            return set()
        timing = self._timing([each for _, each in own], {})
        began: dict[str, int] = {}
        between: set[int] = set()
        for at, each in own:
            if each in timing and not _only_defines(each):
                between.update(*(range(began[name], at) for name in began.keys() & _words(each)))
                began |= dict.fromkeys(each.names.binds, at)
        return between

    def times_across(self, setup: Sequence[Run], replay: Replay, done: int) -> bool:
        """Whether a reading in the set-up might be compared with one after its first steps."""
        reading, later = self.reading_clocks(replay), replay.steps[done:]
        if all(map(_only_defines, reading.intersection(statements_in(setup)))):
            return False
        checked = {step.question for step in later if not isinstance(step, Run)}
        return bool(checked & self.timed or reading.intersection(statements_in(later)))

    def _timing(self, statements: Sequence[Statement], modules: _Homes) -> set[Statement]:
        clocks = _carriers(
            {**dict.fromkeys(statements, ""), **modules}, _names_a_clock, self._clocks
        )
        return {each for each in statements if _names_a_clock(each) or clocks & _words(each)}


unseen_in = cache(Unseen)


def statements_in(steps: Iterable[Step]) -> list[Statement]:
    runs = (step for step in steps if isinstance(step, Run))
    return [each for run in runs for each in parse_cell(run.source).statements]


def _homes(sources: Mapping[str, str]) -> _Homes:
    """Each statement of these modules, with the name of its package."""
    return {
        each: _package_of(module)
        for module, source in sources.items()
        for each in parse_cell(source).readable_statements
    }


def _package_of(module: str) -> str:
    return re.split(r"[./]", module)[0]


def _carriers(
    homes: _Homes, is_source: Callable[[Statement], bool], known: Collection[str]
) -> set[str]:
    """The names that lead to a source, and "import m" for a module that runs one as it loads."""
    found, waiting = {*known}, {*homes}
    reached = {*filter(is_source, waiting)}
    renamed = [pair for each in homes for pair in _renamed(each)]
    while True:
        before = len(found)
        reached |= {each for each in waiting if not found.isdisjoint(_words(each))}
        for each in reached & waiting:
            found |= each.names.binds
            if homes[each] and not _only_defines(each):
                found.add(f"import {homes[each]}")
        waiting -= reached
        found |= {
            new
            for old, new in renamed
            if old in found or (is_source is _names_a_clock and _CLOCK.search(old))
        }
        if len(found) == before:
            return found


@lru_cache(2**12)
def _words(statement: Statement) -> frozenset[str]:
    """To import a name is not yet to use it, and to sleep is not to read the clock."""
    words = {f"import {name.partition('.')[0]}" for name in statement.modules}
    nodes = [] if statement.is_import else statement.nodes
    sleepers = {
        node.value for node in nodes if type(node) is ast.Attribute and node.attr == "sleep"
    }
    for text in (node.value for node in nodes if type(node) is ast.Constant):
        # As in `np.datetime64("now")`, and in code that is given as text.
        if isinstance(text, str) and (text in ("now", "today") or statement.names.opaque):
            words.update(re.findall(r"\w+", text))
            words.update(f"import {name}" for name in re.findall(r"(\w+)\.py", text))
    named = (n for n in nodes if n not in sleepers and type(n) not in (ast.alias, ast.ImportFrom))
    return frozenset(words | words_in(named))


@lru_cache(2**12)
def _renamed(statement: Statement) -> list[tuple[str, str]]:
    aliases = (node for node in statement.nodes if isinstance(node, ast.alias))
    return [(each.name.rpartition(".")[2], each.asname) for each in aliases if each.asname]


@lru_cache(2**12)
def _names_a_clock(statement: Statement) -> bool:
    return any(_CLOCK.search(word) for word in _words(statement) if " " not in word)


@lru_cache(2**12)
def _sets_attributes(statement: Statement) -> bool:
    return any(map(may_set_in_a_library, statement.nodes))


def _only_defines(statement: Statement) -> bool:
    """It calls nothing yet, as `def lap(start=time.time())` does."""
    waiting: list[ast.AST] = [statement.node]
    for node in waiting:
        if isinstance(node, ast.Call):
            return False
        waiting += [node.args] if isinstance(node, ast.FunctionDef) else ast.iter_child_nodes(node)
    return statement.is_definition
