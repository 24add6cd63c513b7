"""The modules that hold a student's code, or import one that does. Only a worker can load them."""

import ast
from collections.abc import Collection, Iterable, Iterator

from pengrade.notebooks.modules import module_name
from pengrade.notebooks.python import Statement, parse_cell
from pengrade.records import Release
from pengrade.release_files import module_sources


def students_modules(release: Release) -> frozenset[str]:
    """With the packages around them, through which they can be reached."""
    found = {module_name(name) for name in release.student_files if name.endswith(".py")}
    if not found:
        return frozenset()
    return frozenset(with_packages(found | _importers(_loads(release, release.files), found)))


def secret_importers(release: Release) -> dict[str, frozenset[str]]:
    """The tests' own modules that import a student's, each with all that it loads."""
    if not (theirs := students_modules(release)):
        return {}
    loads = _loads(release, release.secret_files)
    found = {}
    for name in _importers(loads, theirs) - theirs:
        reached = {name}
        while more := set().union(*(loads.get(each, ()) for each in reached)) - reached:
            reached |= more
        found[name] = frozenset(reached)
    return found


def _loads(release: Release, files: Collection[str]) -> dict[str, set[str]]:
    # To import a module is to import its packages too.
    return {
        module_name(file): with_packages([module_name(file), *imported_by(file, source)])
        for file, source in module_sources(release).items()
        if file in files
    }


def _importers(loads: dict[str, set[str]], modules: Collection[str]) -> set[str]:
    found = set(modules)
    while more := {name for name in loads.keys() - found if not found.isdisjoint(loads[name])}:
        found |= more
    return found


def takes_from(statement: Statement, modules: Collection[str]) -> bool:
    """Whether this import binds one of these modules, or something of one's."""
    named = set(statement.modules)
    if isinstance(statement.node, ast.Import):
        named |= {each.name.partition(".")[0] for each in statement.node.names if not each.asname}
    return not named.isdisjoint(modules)


def with_packages(modules: Iterable[str]) -> set[str]:
    return {name.rsplit(".", up)[0] for name in modules for up in range(name.count(".") + 1)}


def imported_by(file: str, source: str) -> Iterator[str]:
    """The full name of every module that this file may import."""
    for statement in parse_cell(source).readable_statements:
        yield from statement.modules
        for node in statement.nodes:
            if isinstance(node, ast.ImportFrom) and node.level:
                base = [*file.split("/")[: -node.level], *filter(None, [node.module])]
                yield ".".join(base)
                yield from (".".join([*base, each.name]) for each in node.names)
